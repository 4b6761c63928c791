"""What the readers get: a review each, with its own order of cases and no truth, and copies of the images."""

import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

from mammoview.core.errors import InputError
from mammoview.core.files import atomic_write
from mammoview.core.outputs import guard_output
from mammoview.core.progress import Progress
from mammoview.reviews.document import Exam, ImageRecord, Review
from mammoview.reviews.identity import is_in_place
from mammoview.reviews.review_file import REVIEW_SUFFIX, save_review
from mammoview.reviews.study import Aid, Study
from mammoview.studies.design import DESIGN_OUTPUT, Design, save_design

SECOND_SITTING = " again"  # ends the key of a case's second reading
_AIDS: dict[str, Aid] = {
    "sequential": "after the first call",
    "crossed": "from the start",
    "unaided": "never",
    "aided": "from the start",
}


def readers_folder(design_path: Path) -> Path:
    return design_path.with_name(f"{design_path.stem} readers")


def guard_study(design_path: Path) -> None:
    """Refuses to replace an earlier study, without which its readers' work could not be scored."""
    guard_output(design_path, DESIGN_OUTPUT)
    for path in (design_path, readers_folder(design_path)):
        if path.exists():
            raise InputError(f"{path}: this exists, and a study is never replaced. Choose another name.")


def hand_out(design: Design, design_path: Path, progress: Progress) -> list[Path]:
    """Saves the design and, in a folder beside it, the readers' files, which it gives. A failure leaves neither."""
    guard_study(design_path)
    folder = readers_folder(design_path).absolute()
    images = {image.key: image for exam in design.exams.values() for image in exam.images}
    paths = [folder / _file_name(number, reader) for number, reader in enumerate(design.plan.readers, 1)]
    folder.mkdir(mode=0o700)
    try:
        (folder / "images").mkdir()
        # In the order of their digests, so that not even the files' times tell how the sources were sorted.
        for count, (_, image) in enumerate(sorted(images.items())):
            progress.check()
            progress.report(count / len(images), "Copying the images")
            _copy(image, _neutral(image, folder).path)
        for number, path in enumerate(paths):
            save_review(reader_review(design, number, folder), path)
        save_design(design, design_path)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return paths


def reader_review(design: Design, number: int, folder: Path) -> Review:
    """The unread review of the reader with this place in the plan. Its images lie in `folder`."""
    study = _study(design, number)
    all_exams, exams = Review(design.exams), {}
    for place, key in enumerate((*study.cases, *study.later_cases), 1):
        case = design.exams[key.removesuffix(SECOND_SITTING)]
        # An id or a folder's name may tell the diagnosis. A new one for each reading also hides that it is a repeat.
        for exam in (case, *all_exams.priors_of(case)):
            own_key = key if exam is case else f"{key} prior {exam.key}"
            images = tuple(_neutral(image, folder) for image in exam.images)
            exams[own_key] = Exam(key=own_key, patient=f"Study {place}", date=exam.date, images=images)
        if study.aid(key) != "never":
            exams[key] = replace(exams[key], searches=case.searches)
    return Review(exams, design.plan.readers[number], study)


def _study(design: Design, number: int) -> Study:
    plan, generator = design.plan, random.Random(f"{design.plan.seed} {number}")

    def shuffled(keys: list[str]) -> list[str]:
        return generator.sample(keys, len(keys))

    order, practice = shuffled(sorted(design.truths)), design.practice
    aids = dict.fromkeys((*practice, *order), _AIDS[plan.arms])
    if plan.arms != "crossed":
        return Study((*practice, *order), design_id=design.id, aids=aids, practice=practice)
    # Each sitting has a block in either arm, and each case changes arm. Every other reader starts aided.
    blocks = order[: len(order) // 2], order[len(order) // 2 :]
    later = [[key + SECOND_SITTING for key in shuffled(block)] for block in blocks]
    aids |= dict.fromkeys(later[0] + later[1], _AIDS["aided"])
    aids |= dict.fromkeys(blocks[number % 2] + later[1 - number % 2], _AIDS["unaided"])
    return Study(
        (*practice, *order),
        design_id=design.id,
        aids=aids,
        practice=practice,
        later_cases=(*later[0], *later[1]),
        washout_days=plan.washout_days,
    )


def _neutral(image: ImageRecord, folder: Path) -> ImageRecord:
    suffix = ".dcm" if image.sop_uid else image.path.suffix.lower()
    return image.changed(path=folder / "images" / (re.sub(r"\W", "_", image.key) + suffix), patient="")


def _copy(image: ImageRecord, path: Path) -> None:
    if not is_in_place(image):
        raise InputError(f"{image.path} is gone, or now holds another image.")
    with image.path.open("rb") as source, atomic_write(path) as copy:
        shutil.copyfileobj(source, copy)


def _file_name(number: int, reader: str) -> str:
    return " ".join((str(number), *re.findall(r"\w+", reader[:40]))) + REVIEW_SUFFIX
