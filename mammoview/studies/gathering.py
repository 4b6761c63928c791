"""Gathers the readers' files of one study, and scores them against its truth."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mammoview.core.errors import InputError
from mammoview.datasets.wording import examples
from mammoview.reviews.document import Exam, Reading, Review
from mammoview.reviews.review_file import REVIEW_SUFFIX, load_review
from mammoview.reviews.wording import counted
from mammoview.studies.design import ARMS, DESIGN_SUFFIX, Design, StudyPlan, describe_truth, load_design
from mammoview.studies.handouts import SECOND_SITTING, readers_folder
from mammoview.studies.ratings import AIDED, BY_BREAST, BY_LESION, BY_WOMAN, MODEL_ALONE, UNAIDED, Rating, StudyRatings
from mammoview.studies.scoring import model_opinion, rate, reader_opinion
from mammoview.studies.truth import Truth, truth_in


class _Read(NamedTuple):
    case: str
    arm: str
    exam: Exam
    reading: Reading
    seconds: float | None


def is_study_file(path: Path) -> bool:
    return path.suffix.lower() in (REVIEW_SUFFIX, DESIGN_SUFFIX) or path.is_dir()


def gather(paths: Sequence[Path], *, by_place: bool = True) -> StudyRatings:
    """`paths` are readers' files, folders of them, and the design. Either is found from the other if they lie together.

    Reviews that come from no design, as those of format 1, are scored against the pathology that they hold.
    """
    files = list(dict.fromkeys(file.resolve() for path in paths for file in _files(path)))
    designs = [path for path in files if path.suffix.lower() == DESIGN_SUFFIX]
    if len(designs) > 1:
        raise InputError(f"{designs[0]} and {designs[1]} are different studies. Analyse one at a time.")
    review_paths = [path for path in files if path not in designs]
    if designs and not review_paths:
        review_paths = [path for path in _files(readers_folder(designs[0])) if path.suffix.lower() == REVIEW_SUFFIX]
    if not review_paths:
        raise InputError(f"{paths[0]}: no reader's file was found. Give the readers' files too.")
    reviews = {path: load_review(path) for path in review_paths}
    design_path, design = _design_of(reviews, designs)
    readers = _by_reader(reviews)

    numbers = {key: str(number) for number, key in enumerate(design.truths, 1)}
    levels: dict[str, list[Rating]] = {BY_BREAST: [], BY_WOMAN: [], BY_LESION: []}
    for level, rating in _ratings(design, readers, numbers, by_place=by_place):
        levels[level].append(rating)
    if not any(truth.lesions for truth in design.truths.values()):
        del levels[BY_LESION]
    exams = {number: design.exams[key] for key, number in numbers.items()}
    return StudyRatings(
        name=design_path.stem if design_path else "Reader study",
        levels=levels,
        inputs=(*filter(None, [design_path]), *reviews),
        about=tuple(_about(design, readers, by_place=by_place)),
        notes=tuple(_notes(design, readers)),
        identities={number: f"{e.patient or e.images[0].path.name} {e.date}".strip() for number, e in exams.items()},
    )


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        return [file for file in sorted(path.iterdir()) if file.is_file() and is_study_file(file)]
    return [path] if path.exists() or is_study_file(path) else []


def _design_of(reviews: Mapping[Path, Review], given: Sequence[Path]) -> tuple[Path | None, Design]:
    ids = {path: review.study.design_id if review.study else "" for path, review in reviews.items()}
    (first, design_id), *others = ids.items()
    for path, its_id in others:
        if its_id != design_id:
            raise InputError(f"{first} and {path} belong to different studies.")
    if given:
        if (design := load_design(given[0])).id != design_id:
            raise InputError(f"{given[0]} and {first} belong to different studies.")
        return given[0], design
    if not design_id:
        return None, _implied_design(reviews)
    for path in (path for folder in first.parents[:2] for path in folder.glob(f"*{DESIGN_SUFFIX}")):
        with suppress(InputError, OSError):  # it is another study's
            if (design := load_design(path)).id == design_id:
                return path, design
    raise InputError(f"{first}: a reader's file holds no truth. Give the organiser's {DESIGN_SUFFIX} file too.")


def _implied_design(reviews: Mapping[Path, Review]) -> Design:
    (first, review), *_ = reviews.items()
    truths: dict[str, Truth] = {}
    for path, other in reviews.items():
        if other.exams.keys() != review.exams.keys() or _is_blinded(other) != _is_blinded(review):
            raise InputError(f"{first} and {path} belong to different studies: their cases or their blinding differ.")
        for key, truth in truth_in(other).items():
            known = truths.get(key, truth).cancer
            if any(known.get(side, ill) != ill for side, ill in truth.cancer.items()):
                raise InputError(
                    f"{path}: its pathology for {other.exams[key].patient} is not that of the other files."
                )
            truths[key] = Truth(truth.woman, {**known, **truth.cancer})  # a reader's own marks are no truth
    if not truths:
        raise InputError(f"{first}: holds no pathology. Add it with Study › Join pathology from a table.")
    return Design("", StudyPlan(tuple(_by_reader(reviews))), review.exams, dict(sorted(truths.items())))


def _is_blinded(review: Review) -> bool:
    return bool(review.study and review.study.blinded)


def _by_reader(reviews: Mapping[Path, Review]) -> dict[str, Review]:
    paths: dict[str, Path] = {}
    for path, review in reviews.items():
        if (other := paths.setdefault(reader := review.reader or path.stem, path)) != path:
            raise InputError(f"{other} and {path} are both {reader}'s. Give one file for each reader.")
    return {reader: reviews[path] for reader, path in paths.items()}


def _reads(review: Review, design: Design) -> Iterator[_Read]:
    for exam in review.exams.values():
        case = exam.key.removesuffix(SECOND_SITTING)
        if not (exam.read and case in design.truths and _is_as_designed(exam, design)):
            continue
        aid = review.study.aid(exam.key) if review.study else "from the start"
        if aid == "after the first call" and exam.blind_reading:
            yield _Read(case, UNAIDED, exam, exam.blind_reading, exam.blind_seconds or None)
        yield _Read(case, UNAIDED if aid == "never" else AIDED, exam, exam.reading, exam.seconds or None)


def _uses_scores(reads: Sequence[_Read]) -> bool:
    return bool(reads) and all(r.reading.breast(side).suspicion is not None for r in reads for side in r.exam.sides)


def _ratings(
    design: Design, readers: Mapping[str, Review], numbers: Mapping[str, str], *, by_place: bool
) -> Iterator[tuple[str, Rating]]:
    women: dict[str, str] = {}
    patients = {key: women.setdefault(truth.woman, numbers[key]) for key, truth in design.truths.items()}
    for reader, review in readers.items():
        reads = sorted(_reads(review, design), key=lambda read: (read.arm, int(numbers[read.case])))
        by_score = _uses_scores(reads)
        for read in reads:
            exam = replace(read.exam, images=design.exams[read.case].images)
            blank = Rating(reader, read.arm, numbers[read.case], False, 0, patients[read.case], seconds=read.seconds)
            opinion = reader_opinion(exam, read.reading, by_score=by_score)
            yield from rate(exam, design.truths[read.case], opinion, blank, by_place=by_place)
    for key in design.model_cases:
        exam, blank = design.exams[key], Rating(design.model, MODEL_ALONE, numbers[key], False, 0, patients[key])
        yield from rate(exam, design.truths[key], model_opinion(exam), blank, by_place=by_place)


def _is_as_designed(exam: Exam, design: Design) -> bool:
    """False if the reader has added an image or changed one's side, so that calls and truth may not match."""
    designed = design.exams[exam.key.removesuffix(SECOND_SITTING)]
    return {(image.key, image.side) for image in exam.images} == {(image.key, image.side) for image in designed.images}


def _about(design: Design, readers: Mapping[str, Review], *, by_place: bool) -> Iterator[str]:
    plan = design.plan
    if design.id:
        washout = f", at least {plan.washout_days} days apart" * (plan.arms == "crossed")
        yield f"{ARMS[plan.arms]}{washout}. Orders were drawn from seed {plan.seed}. Practice cases: {plan.practice}."
    yield describe_truth(list(design.truths.values()))
    if design.model:
        yield f"The model is {design.model}; its recalls are the marks that it shows."
    scales = defaultdict(list)
    for reader, review in readers.items():
        by_score = _uses_scores(list(_reads(review, design)))
        scales["suspicion scores" if by_score else "BI-RADS categories"].append(reader)
    for scale, names in scales.items():
        yield f"Ratings are {scale}" + f" for {', '.join(names)}" * (len(scales) > 1) + "."
    yield "BI-RADS 0, 4, 5 and 6 are recalls. A woman's two breasts are resampled together."
    if by_place and any(truth.lesions for truth in design.truths.values()):
        yield "A cancer is rated by the marks whose centre lies in its box; with none, it gets the lowest rating."
    else:
        yield "By breast and by woman, a call counts wherever it was marked."


def _notes(design: Design, readers: Mapping[str, Review]) -> Iterator[str]:
    if absent := [reader for reader in design.plan.readers if reader not in readers]:
        yield f"No file was given for {examples(absent)}."
    for reader, review in readers.items():
        due = [exam for exam in review.exams.values() if exam.key.removesuffix(SECOND_SITTING) in design.truths]
        if (read := sum(exam.read for exam in due)) < len(due):
            yield f"{reader} has not finished: {read:,} of {len(due):,} readings are done."
        if changed := sum(not _is_as_designed(exam, design) for exam in due):
            yield f"{reader} changed the images or sides of {counted(changed, 'case')}. Those readings are left out."
    if design.trained_on:
        yield (
            f"The model was trained on the patients of {counted(len(design.trained_on), 'case')}. "
            "It is not scored on those, and its help with them flatters the aided arm."
        )
    if design.model and (unread := len(design.truths) - len(design.model_cases) - len(design.trained_on)):
        yield f"The model could not search {counted(unread, 'case')}."
