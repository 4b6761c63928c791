"""What the formats of object detectors share: boxes with class names, on images in folders."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from mammoview.core.errors import InputError
from mammoview.core.progress import Progress
from mammoview.datasets.cases import ABSENT, Case, Collection, Skipped
from mammoview.datasets.importers.boxes import are_shares, fitted, from_shares
from mammoview.datasets.importers.discovery import files_in, images_by_name, patient_in, relative_name, stand_in_patient
from mammoview.datasets.importers.importer import Importer, LabelMeanings
from mammoview.datasets.options import DataOptions
from mammoview.datasets.tables.vocabulary import translate_assessments, translate_splits
from mammoview.imaging.discovery import IMAGE_SUFFIXES, find_images
from mammoview.imaging.geometry import Box
from mammoview.imaging.reading import read_header


class Annotation(NamedTuple):
    """A box in pixels or in shares. `size` is the width and height that its file states for the image."""

    image: Path
    label: str
    box: Box
    size: tuple[float, float] | None = None
    patient: str = ""
    split: str = ""  # where the image's folder may not say


Reader = Callable[[Path], Iterable[Annotation | Skipped]]


def annotation_importer(recognises: Callable[[Path], bool], annotations: Reader) -> Importer:
    return Importer(recognises, partial(_read, annotations), partial(_labels, annotations))


def root_of(path: Path) -> Path:
    """The folder of a collection, given it or one of its files."""
    folder = path.absolute() if path.is_dir() else path.absolute().parent
    return folder.parent if folder.name.lower() in ("annotations", "labels") else folder


def side_named_in(path: Path, root: Path) -> str:
    """The side of a split that names such as `valid/images` and `instances_train2017.json` speak of, if any."""
    words = [*re.findall(r"[a-z]+", relative_name(path, root).lower()), root.name]
    return next(filter(None, map(translate_splits(words).get, words)), "")


class ImageFinder:
    """Finds the images that files of boxes name, wherever they lie below the collection's folder."""

    def __init__(self, root: Path) -> None:
        self._root, self._by_name = root, cache(partial(images_by_name, root))

    def find(self, listed_in: Path, side: str, *names: str) -> Path:
        """The image whose path ends as the first possible name does, or else the path at which it is missed.

        Of several, it is the one nearest to the list, or in a folder of images. None is on another side of the split.
        """
        near = {*listed_in.parent.parts, listed_in.stem.split("_")[-1], "images", "JPEGImages"}
        for name in names:
            for folder in listed_in.parent, self._root:
                if (folder / name).is_file():
                    return folder / name
            written = Path(name).parts
            found = [
                image
                for image in self._by_name().get(written[-1] if written else "", ())
                if image.parts[-len(written) : -1] == written[:-1]
                and (not side or side_named_in(image.parent, self._root) in ("", side))
            ]
            nearness = [len(near.intersection(image.parent.parts)) for image in found]
            if found and nearness.count(max(nearness)) == 1:
                return found[nearness.index(max(nearness))]
        return self._root / names[0]


def listed_sides(folder: Path) -> dict[str, str]:
    """The side of each image that the folder's `train.txt`, `val.txt` and `test.txt` list, by its name without ending.

    A name that stands in two lists has none.
    """
    sides: dict[str, set[str]] = {}
    for listing in files_in(folder, r"(train|val|valid|test)\.txt", depth=0):
        side = side_named_in(listing, folder)
        for line in listing.read_text("utf-8-sig", "replace").splitlines():
            name = PureWindowsPath(line.strip())
            sides.setdefault(name.stem if name.suffix.lower() in IMAGE_SUFFIXES else name.name, set()).add(side)
    return {name: found.pop() for name, found in sides.items() if len(found) == 1}


def _labels(annotations: Reader, path: Path, options: DataOptions) -> LabelMeanings:
    names = sorted({one.label for one in annotations(path) if isinstance(one, Annotation)})
    meanings = translate_assessments(names, options.assessments)
    return {"assessment": {name: meanings.get(name) for name in names}}


def _read(annotations: Reader, path: Path, options: DataOptions, progress: Progress, jobs: int) -> Collection:
    root, listed = root_of(path), list(annotations(path))
    marks = [one for one in listed if isinstance(one, Annotation)]
    skipped = [one for one in listed if isinstance(one, Skipped)]
    meanings = translate_assessments((mark.label for mark in marks), options.assessments)
    cases, header_of = [], cache(read_header)
    for done, mark in enumerate(marks):
        progress.check()
        progress.report(done / len(marks), "Reading boxes")
        name = relative_name(mark.image, root)
        try:
            if not mark.image.is_file():
                raise InputError(ABSENT)
            header = header_of(mark.image)
            if in_shares := are_shares(*vars(mark.box).values()):
                box = from_shares(mark.box, header)
            else:
                box = fitted(mark.box, *mark.size, header) if mark.size else mark.box
        except (InputError, OSError) as error:
            skipped.append(Skipped.after(error, name))
            continue
        cases.append(
            Case(
                id=name,
                image=mark.image,
                box=box,
                patient=mark.patient or patient_in(header) or stand_in_patient(mark.image, root, header),
                assessment=meanings.get(mark.label, ""),
                split=mark.split or side_named_in(mark.image.parent, root),
                carried={"class": meanings.get(mark.label, mark.label)},
                rescaled=not in_shares and box != mark.box,
            )
        )
    if path.is_dir():
        seen = {mark.image.resolve() for mark in marks}
        bare = (image for image in find_images([root]) if image.resolve() not in seen)
        skipped += [Skipped(relative_name(image, root), "no box is given for the image") for image in bare]
    return Collection(root.name, tuple(cases), tuple(skipped))
