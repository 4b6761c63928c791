"""A study's design: its cases, their truth, its arms and its readers. Only the organiser keeps this file."""

import random
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mammoview.core.errors import InputError
from mammoview.core.formats import FileFormat, as_document, from_document
from mammoview.reviews.document import Exam
from mammoview.reviews.wording import counted
from mammoview.studies.truth import Material, Truth

DESIGN_SUFFIX = ".mvstudy"
_FORMAT = FileFormat("study", 1)
DESIGN_OUTPUT = _FORMAT.output

Arms = Literal["sequential", "crossed", "unaided", "aided"]
ARMS: dict[Arms, str] = {
    "sequential": "Unaided, then aided after the first call",
    "crossed": "Crossed: unaided and aided, in two sittings",
    "unaided": "Unaided throughout",
    "aided": "Aided from the start",
}


@dataclass(frozen=True)
class StudyPlan:
    """What the organiser chooses. `cases` is the most to score, drawn by the seed; 0 takes all."""

    readers: tuple[str, ...]
    arms: Arms = "sequential"
    cases: int = 0
    practice: int = 0
    washout_days: int = 28
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.readers:
            raise InputError("Name at least one reader.")
        if len({reader.casefold() for reader in self.readers}) < len(self.readers):
            raise InputError("Two readers have the same name.")


@dataclass(frozen=True)
class Design:
    """`exams` holds the cases, the practice cases and their priors, with no reader's marks. `truths` goes by case.

    `model` names what searched the cases, if anything did. It is not scored on those in `trained_on`.
    """

    id: str
    plan: StudyPlan
    exams: Mapping[str, Exam]
    truths: Mapping[str, Truth]
    practice: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    model: str = ""
    trained_on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.exams.keys() >= {*self.truths, *self.practice}:
            raise ValueError("a case is not among the exams")

    @property
    def model_cases(self) -> list[str]:
        """Those on which the model alone is scored."""
        return [key for key in self.truths if self.exams[key].searches and key not in self.trained_on]


def candidate_cases(material: Material) -> list[str]:
    """The whole exams with a known truth that are no prior of another such exam."""
    exams = [material.review.exams[key] for key in material.truths if not material.review.exams[key].incomplete]
    by_patient: dict[str, list[Exam]] = {}
    for exam in exams:
        by_patient.setdefault(exam.patient, []).append(exam)
    return [exam.key for exam in exams if not (exam.patient and any(map(exam.is_prior_of, by_patient[exam.patient])))]


def design_study(material: Material, plan: StudyPlan) -> Design:
    """The same material and plan always give the same cases and practice cases."""
    review, candidates = material.review, candidate_cases(material)
    drawn = random.Random(plan.seed).sample(sorted(candidates), len(candidates))
    practice = drawn[: plan.practice]
    practised = {material.truths[key].woman for key in practice}
    scored = set([key for key in drawn if material.truths[key].woman not in practised][: plan.cases or None])
    if not scored:
        raise InputError(f"No case is left to score, of {counted(len(candidates), 'exam')} with a known pathology.")
    truths = {key: material.truths[key] for key in candidates if key in scored}
    cases = [review.exams[key] for key in (*truths, *practice)]
    exams = [*cases, *(prior for case in cases for prior in review.priors_of(case))]
    return Design(
        id=secrets.token_hex(8),
        plan=plan,
        exams={exam.key: _unread(exam) for exam in exams},
        truths=truths,
        practice=tuple(practice),
        notes=material.notes,
    )


def describe_truth(truths: Sequence[Truth]) -> str:
    ill = [truth for truth in truths if any(truth.cancer.values())]
    placed = sum(len(truth.lesions) for truth in ill)
    text = (
        f"{counted(len(truths), 'exam')}, {len(ill):,} with cancer. The place of {counted(placed, 'cancer')} is known."
    )
    if unplaced := sum(not truth.located for truth in ill):
        text += f" In {counted(unplaced, 'exam')} it is not, so any call on that breast counts."
    return text


def save_design(design: Design, path: Path) -> None:
    _FORMAT.save_json(path, as_document(design))


def load_design(path: Path) -> Design:
    return _FORMAT.load_json(path, lambda document: from_document(Design, document))


def _unread(exam: Exam) -> Exam:
    return Exam(key=exam.key, patient=exam.patient, namesake=exam.namesake, date=exam.date, images=exam.images)
