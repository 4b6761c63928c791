"""One folder for each class, `[train or test/]class/[patient/]image`, of ready patches or of films with masks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mammoview.core.labels import NORMAL, class_label
from mammoview.core.progress import Progress
from mammoview.datasets.cases import Case, Collection, Skipped
from mammoview.datasets.extraction.normals import place_normals
from mammoview.datasets.importers.discovery import files_in, header_if_readable, patient_in, stand_in_patient
from mammoview.datasets.importers.importer import Importer
from mammoview.datasets.importers.masks import IMAGE_FOLDER, Mask, Outlines, masks_among, on_film
from mammoview.datasets.options import DataOptions
from mammoview.datasets.tables.vocabulary import translate_assessments, translate_densities, translate_splits
from mammoview.datasets.wording import examples
from mammoview.imaging.discovery import find_images


def _read(path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection:
    cases, notes = _cases(path.absolute(), options, progress.part(0, 0.3)), []
    masks = masks_among(cases, jobs, progress.part(0.3, 0.6))
    skipped: Sequence[Skipped] = ()
    if masks:
        lesions, normal_films, skipped = _outlined(cases, masks)
        normals, unplaced = place_normals(normal_films, lesions, options.placement_seed, jobs, progress.part(0.6, 1))
        cases, skipped = sorted(lesions + normals, key=lambda case: case.id), (*skipped, *unplaced)
        notes.append(f"{len(masks):,} images are masks. They are no cases, but give the boxes on their films.")
    if sheets := [file.name for file in files_in(path, r".*\.(csv|xlsx?)", depth=1)]:
        notes.append(f"Not read: {examples(sheets)}. To use a manifest, give it in place of its folder.")
    return Collection(path.resolve().name, tuple(cases), tuple(skipped), notes=tuple(notes))


def _cases(root: Path, options: DataOptions, progress: Progress) -> list[Case]:
    names = {image: image.relative_to(root).as_posix() for image in find_images([root])}
    above = {image: IMAGE_FOLDER.sub("", name).split("/")[:-1] for image, name in names.items()}
    splits = translate_splits(folders[0] for folders in above.values() if folders)
    sides = {image: splits[folders.pop(0)] for image, folders in above.items() if folders and folders[0] in splits}
    labels = _labels({folders[0] for folders in above.values() if folders}, options)
    cases = []
    for done, (image, folders) in enumerate(above.items()):
        progress.check()
        progress.report(done / len(above), "Reading headers")
        density, assessment, label = labels[folders[0]] if folders else ("", "", "")
        header = header_if_readable(image)
        patient = patient_in(header) or "".join(folders[1:2])
        # Two classes may each have an image `1.png`, and so copies of one name.
        patient = patient or stand_in_patient(image, root, header) + (f" ({label})" if ".rf." in image.name else "")
        side = sides.get(image, "")
        cases.append(
            Case(names[image], image, None, patient, density, assessment, split=side, carried={"class": label})
        )
    return cases


def _outlined(cases: Sequence[Case], masks: Outlines) -> tuple[list[Case], list[Case], list[Skipped]]:
    """A lesion for each region of each mask; the normal films; and what is neither."""
    results: list[Case | Skipped] = []
    for case in (case for case in cases if case.image in masks):
        mask, film = masks[case.image]
        if film is None:
            results.append(Skipped(case.id, "it is a mask, and its film is not there"))
        elif film.assessment != NORMAL and isinstance(mask, Mask):
            results += [on_film(film, region) for region in mask.apart()]
        elif film.assessment != NORMAL and isinstance(mask, Skipped):
            results.append(replace(mask, where=film.id))
    settled = {result.id if isinstance(result, Case) else result.where for result in results}
    rest = [film for film in cases if film.image not in masks and film.id not in settled]
    results += [
        Skipped(film.id, "no mask outlines a lesion on this film") for film in rest if film.assessment != NORMAL
    ]
    return (
        [result for result in results if isinstance(result, Case)],
        [film for film in rest if film.assessment == NORMAL],
        [result for result in results if isinstance(result, Skipped)],
    )


def _labels(folders: set[str], options: DataOptions) -> dict[str, tuple[str, str, str]]:
    """The density, assessment and class of names such as `benign`, `III_malignant` and `cyst`."""
    halves = {folder: [*re.split(r"[\s_\-]+", folder.strip(), maxsplit=1), ""] for folder in folders}
    densities = translate_densities((words[0] for words in halves.values()), options.densities)
    assessments = translate_assessments(folders, options.assessments)
    second_words = translate_assessments((words[1] for words in halves.values()), options.assessments)
    labels = {}
    for folder, (first, second, *_) in halves.items():
        if densities.get(first) and second_words.get(second):
            labels[folder] = densities[first], second_words[second], class_label(densities[first], second_words[second])
        else:
            labels[folder] = "", assessments.get(folder, ""), assessments.get(folder, folder.strip())
    return labels


IMPORTER = Importer(lambda path: path.is_dir() and any(find_images([path])), _read)
