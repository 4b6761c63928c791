"""Which breasts have cancer, and where it lies: from a review, a manifest or a collection."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mammoview.core.errors import InputError
from mammoview.core.labels import MALIGNANT
from mammoview.core.parallel import default_jobs
from mammoview.core.progress import Progress
from mammoview.datasets.cases import NO_PATIENT, Case, Collection
from mammoview.reviews.document import Exam, ImageRecord, Review, Roi, Side
from mammoview.reviews.listing import list_images, with_images
from mammoview.reviews.review_file import REVIEW_SUFFIX, load_review
from mammoview.reviews.shapes import Shape

_SMALLEST_TARGET_MM, _FIELD_MM = 10.0, 204.8  # the field stands in where an image has no spacing


@dataclass(frozen=True)
class Lesion:
    """A cancer, with an ROI in each view in which its place is known."""

    side: Side
    rois: tuple[Roi, ...]

    def is_hit(self, marks: Sequence[Roi], exam: Exam) -> bool:
        """Whether the centre of any mark lies in the lesion's box, taken as at least 10 mm wide and high."""
        for mark, roi in ((mark, roi) for mark in marks for roi in self.rois if mark.image == roi.image):
            image, box, (x, y) = exam.image(roi.image), roi.shape.box, mark.shape.box.centre
            down, across = image.spacing_mm or (_FIELD_MM / image.rows, _FIELD_MM / image.rows / (image.aspect or 1))
            width, height = max(box.width, _SMALLEST_TARGET_MM / across), max(box.height, _SMALLEST_TARGET_MM / down)
            if abs(x - box.centre[0]) <= width / 2 and abs(y - box.centre[1]) <= height / 2:
                return True
        return False


@dataclass(frozen=True)
class Truth:
    """One exam's. `cancer` lacks the breasts of which nothing is known. Exams with an equal `woman` are one woman's."""

    woman: str
    cancer: Mapping[Side, bool]
    lesions: tuple[Lesion, ...] = ()

    def lesions_in(self, side: str) -> list[Lesion]:
        return [lesion for lesion in self.lesions if lesion.side == side]

    @property
    def located(self) -> bool:
        """Whether every breast with cancer has a lesion's place."""
        return all(self.lesions_in(side) for side, ill in self.cancer.items() if ill)


@dataclass(frozen=True)
class Material:
    """The exams from which a study can be made, and the truth of those that have one."""

    review: Review
    truths: Mapping[str, Truth]
    notes: tuple[str, ...] = ()


def truth_in(review: Review) -> dict[str, Truth]:
    """The pathology that a review holds. Its findings with malignant pathology give the places."""
    truths = {}
    for exam in review.exams.values():
        cancer = {side: exam.pathology_of(side) == MALIGNANT for side in exam.sides if exam.pathology_of(side)}
        findings = (finding for finding in exam.reading.findings if finding.pathology == MALIGNANT)
        if cancer:
            lesions = tuple(Lesion(exam.side_of(finding), finding.rois) for finding in findings)
            truths[exam.key] = Truth(_woman(exam), cancer, lesions)
    return truths


def read_material(source: Path, worklist: Review, progress: Progress) -> Material:
    """The worklist's exams with the truth that `source` gives for their images. An empty worklist takes all of its."""
    if source.suffix.lower() == REVIEW_SUFFIX:
        review = load_review(source)
        shared = [exam for exam in review.exams.values() if exam.key in worklist.exams or not worklist.exams]
        return Material(chosen := Review().with_exams(*shared), truth_in(chosen))

    from mammoview.datasets.checks.summary import skipped_by_reason
    from mammoview.datasets.loading import load_data

    collection = load_data([source], progress=progress, jobs=default_jobs())
    if not isinstance(collection, Collection):
        raise InputError(
            f"{source}: this is a table of features. Truth needs images: a review, manifest or collection."
        )
    listed: list[Any] = []
    paths = list(dict.fromkeys(case.image for case in collection.cases))
    problems = list_images(paths, Review(), replace(progress.silent(), on_publish=listed.append))
    # A file that the worklist has keeps its key there; any other matches as a copy, by content.
    images = *(found.image for found in listed), *(image for exam in worklist.exams.values() for image in exam.images)
    keys = {image.path.resolve(): image.key for image in images}
    cases = defaultdict(list)
    for case in collection.cases:
        cases[keys.get(case.image.resolve(), "")].append(case)
    review = worklist if worklist.exams else with_images(Review(), listed)
    exams = [
        replace(exam, images=tuple(_shaped(image, cases[image.key]) for image in exam.images))
        for exam in _joined_by_patient(review, cases)
    ]
    truths = {exam.key: truth for exam in exams if (truth := _truth_of(exam, cases)).cancer}
    return Material(Review().with_exams(*exams), truths, (*skipped_by_reason(collection.skipped), *problems))


def _joined_by_patient(review: Review, cases: Mapping[str, Sequence[Case]]) -> Iterator[Exam]:
    """Images that only the manifest gives a patient form one exam, if they are different views of known sides."""
    hers = defaultdict(list)
    for exam in review.exams.values():
        if not (exam.patient or exam.date) and (patient := _patient_of(cases[exam.images[0].key])):
            hers[patient].append(exam)
        else:
            yield exam
    for patient, exams in hers.items():
        images = tuple(image for exam in exams for image in exam.images)
        views = {(image.side, image.view) for image in images if image.side}
        yield from [Exam(key=exams[0].key, patient=patient, images=images)] if len(views) == len(images) else exams


def _patient_of(cases: Sequence[Case]) -> str:
    return next((case.patient for case in cases if case.patient and not case.patient.startswith(NO_PATIENT)), "")


def _truth_of(exam: Exam, cases: Mapping[str, Sequence[Case]]) -> Truth:
    cancer: dict[str, bool] = {}
    lesions: dict[tuple[str, str], list[Roi]] = defaultdict(list)
    labelled = [(image, case) for image in exam.images for case in cases[image.key] if case.assessment]
    for image, case in labelled:
        cancer[image.side] = cancer.get(image.side, False) or case.assessment == MALIGNANT
        if case.assessment == MALIGNANT and case.box:
            lesions[image.side, case.lesion or case.id].append(Roi(image.key, Shape.filling(case.box), case.frame))
    placed = tuple(Lesion(side, tuple(rois)) for (side, _), rois in lesions.items())
    return Truth(_patient_of([case for _, case in labelled]) or _woman(exam), cancer, placed)


def _shaped(image: ImageRecord, cases: Sequence[Case]) -> ImageRecord:
    return image.changed(aspect=image.aspect or next((case.aspect for case in cases), None))


def _woman(exam: Exam) -> str:
    return f"{exam.patient} {exam.namesake}" if exam.patient else exam.key
