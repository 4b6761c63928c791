"""How a reader's calls compare, breast by breast, with the truth, the model or another reader."""

import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan, nan

import numpy as np

from mammoview.core.labels import MALIGNANT
from mammoview.reviews.document import Exam, Review
from mammoview.reviews.prediction import Prediction
from mammoview.studies.scoring import Call, breast_call, highest
from mammoview.validation.metrics import linear_kappa, roc_curve

Calls = Mapping[tuple[str, str], Call]  # by exam and side


@dataclass(frozen=True)
class Agreement:
    """Over the breasts that both sides have called. NaN stands for a figure that those breasts cannot give."""

    name: str
    breasts: int
    positives: int
    agreement: float = nan
    kappa: float = nan
    sensitivity: float = nan
    specificity: float = nan
    auc: float = nan
    roc: tuple[np.ndarray, np.ndarray] | None = None  # false and true positive rates


def reader_calls(review: Review, *, blind: bool = False, among: Calls | None = None) -> Calls:
    """The calls on exams that are marked read; with `blind`, those made before the model's answers were shown.

    They are rated by score if each has one. `among` limits them to the breasts that it has.
    """
    breasts = [
        (exam, side, reading)
        for exam, side in _breasts(review)
        if (among is None or (exam.key, side) in among)
        and (reading := exam.blind_reading if blind else exam.reading if exam.read else None)
    ]

    def calls(*, by_score: bool) -> Calls:
        each = (((exam.key, side), breast_call(exam, side, read, by_score=by_score)) for exam, side, read in breasts)
        return {breast: call for breast, call in each if call}

    return calls(by_score=not any(isnan(call.rating) for call in calls(by_score=True).values()))


def model_calls(review: Review) -> Calls:
    """The model judges only what the reader marked, so a breast without a classified ROI has no call."""
    calls = {}
    for exam, side in _breasts(review):
        findings = [] if review.hides_predictions(exam) else exam.findings_in(side)
        if answers := [call for finding in findings if (call := _model_call(finding.prediction))]:
            calls[exam.key, side] = highest(answers)
    return calls


def true_calls(review: Review) -> Calls:
    known = ((exam.key, side, exam.pathology_of(side)) for exam, side in _breasts(review))
    return {(key, side): Call(nan, pathology == MALIGNANT) for key, side, pathology in known if pathology}


def compare(name: str, calls: Calls, reference: Calls) -> Agreement:
    shared = [key for key in calls if key in reference]
    if not shared:
        return Agreement(name, 0, 0)
    truth = np.array([reference[key].recalled for key in shared])
    called = np.array([calls[key].recalled for key in shared])
    ratings = np.array([calls[key].rating for key in shared])
    roc = roc_curve(truth, ratings) if 0 < truth.sum() < len(truth) and not np.isnan(ratings).any() else None
    return Agreement(
        name,
        breasts=len(shared),
        positives=int(truth.sum()),
        agreement=float(np.mean(truth == called)),
        kappa=linear_kappa(truth.astype(int), called.astype(int), 2),
        sensitivity=float(called[truth].mean()) if truth.any() else nan,
        specificity=nan if truth.all() else float(1 - called[~truth].mean()),
        auc=float(np.trapezoid(roc[1], roc[0])) if roc else nan,
        roc=roc,
    )


def comparisons(review: Review, reference: Calls, *, with_model: bool) -> list[Agreement]:
    blind, final = (reader_calls(review, blind=blind, among=reference) for blind in (True, False))
    sides = {"Blind call": blind, "Final call": final} if reader_calls(review, blind=True) else {"Reader": final}
    if with_model:
        sides["Model, on the ROIs"] = model_calls(review)
    return [compare(name, calls, reference) for name, calls in sides.items()]


def progress_text(review: Review) -> str:
    read = [exam for exam in review.exams.values() if exam.read]
    sentences = [f"{len(read):,} of {len(review.exams):,} exams read{f' by {review.reader}' * bool(review.reader)}."]
    if times := [exam.seconds for exam in read if exam.seconds]:
        sentences.append(f"Median reading time: {statistics.median(times):.0f} s.")
    blind, final = reader_calls(review, blind=True), reader_calls(review)
    if both := blind.keys() & final.keys():
        changed = sum(_was_changed(review.exams[key], side) for key, side in both)
        sentences.append(f"Changed after seeing the model: {changed:,} of {len(both):,} breasts.")
    return " ".join(sentences)


def _breasts(review: Review) -> Iterator[tuple[Exam, str]]:
    return ((exam, side) for exam in review.exams.values() for side in exam.sides)


def _was_changed(exam: Exam, side: str) -> bool:
    readings = filter(None, (exam.blind_reading, exam.reading))
    return len({(exam.category_of(side, reading), reading.breast(side).suspicion) for reading in readings}) > 1


def _model_call(prediction: Prediction | None) -> Call | None:
    if not prediction or prediction.label is None or prediction.probability_malignant is None:
        return None
    return Call(prediction.probability_malignant, (prediction.assessment_label or prediction.label) == MALIGNANT)
