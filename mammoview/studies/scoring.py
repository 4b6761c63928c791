"""From one reading of an exam and its truth to ratings by breast, by woman and by lesion."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan, nan
from typing import NamedTuple

from mammoview.reviews.document import Exam, Reading, Roi, is_recall, suspicion_rank
from mammoview.studies.ratings import BY_BREAST, BY_LESION, BY_WOMAN, Rating
from mammoview.studies.truth import Lesion, Truth

_LEAST_RECALLED = "0"
_SCORE_RECALLED = 50
# The highest chance of cancer, in percent, for which each rank of BI-RADS stands: 1, 2, 3, 0, 4A, 4B, 4C, 5, 6.
_HIGHEST_SCORES = 0, 0, 2, 10, 10, 50, 95, 100, 100


class Call(NamedTuple):
    """How suspicious a breast or a mark is taken to be, and whether it is recalled. No rating is below NO_CALL's."""

    rating: float
    recalled: bool


NO_CALL = Call(0, False)


@dataclass(frozen=True)
class ScoredMark:
    side: str
    rois: tuple[Roi, ...]
    call: Call


@dataclass(frozen=True)
class Opinion:
    """What a reader or the model said of one exam. `breasts` lacks those that were not called."""

    breasts: Mapping[str, Call]
    marks: Sequence[ScoredMark]


def breast_call(exam: Exam, side: str, reading: Reading, *, by_score: bool) -> Call | None:
    """The rating is the suspicion score, or else 0 to 8 for BI-RADS 1, 2, 3, 0, 4A, 4 or 4B, 4C, 5 and 6.

    It is NaN if the breast was not rated on that scale. There is no call if it was rated on neither.
    """
    category, score = exam.category_of(side, reading), reading.breast(side).suspicion
    rating = score if by_score else suspicion_rank(category) if category else None
    recalled = is_recall(category) if category else None if score is None else score >= _SCORE_RECALLED
    return None if recalled is None else Call(nan if rating is None else rating, recalled)


def reader_opinion(exam: Exam, reading: Reading, *, by_score: bool) -> Opinion:
    """The calls on breasts and findings. The most suspicious findings carry their breast's, as do uncalled ones."""
    breasts, marks = {}, []
    for side in exam.sides:
        if not (call := breast_call(exam, side, reading, by_score=by_score)) or isnan(call.rating):
            continue
        breasts[side], category = call, exam.category_of(side, reading)
        findings = exam.findings_in(side, reading)
        ranks = [suspicion_rank(finding.category or category or _LEAST_RECALLED) for finding in findings]
        for finding, rank in zip(findings, ranks, strict=True):
            own = Call(
                min(call.rating, _HIGHEST_SCORES[rank]) if by_score else rank,
                is_recall(finding.category or _LEAST_RECALLED),
            )
            marks.append(ScoredMark(side, finding.rois, call if rank == max(ranks) else own))
    return Opinion(breasts, marks)


def model_opinion(exam: Exam) -> Opinion:
    """From the exam's searches. A mark that readers are shown is a recall, and a pair in two views is one mark."""
    marks = []
    for views in exam.marked_lesions():
        rois, calls = tuple(roi for _, roi in views), [Call(mark.suspicion, mark.shown) for mark, _ in views]
        marks.append(ScoredMark(exam.image(rois[0].image).side, rois, highest(calls)))
    breasts = {side: highest([mark.call for mark in marks if mark.side == side]) for side in exam.sides}
    return Opinion(breasts, marks)


def rate(exam: Exam, truth: Truth, opinion: Opinion, blank: Rating, *, by_place: bool) -> Iterator[tuple[str, Rating]]:
    """Each rating with its level. `blank` gives the reader, arm, case, patient and time.

    With `by_place`, a cancer whose place is known is rated by the marks on it alone.
    """

    def on(lesions: Sequence[Lesion]) -> Call:
        return highest([mark.call for mark in opinion.marks if any(one.is_hit(mark.rois, exam) for one in lesions)])

    def rating(part: str, ill: bool, counted: Call, recalled: bool) -> Rating:
        case, detected = blank.case + part, counted.recalled if ill else None
        return replace(blank, case=case, truth=ill, rating=counted.rating, recalled=recalled, detected=detected)

    counted = {
        side: on(truth.lesions_in(side)) if by_place and truth.lesions_in(side) else call
        for side, call in opinion.breasts.items()
        if side in truth.cancer
    }
    for side, call in counted.items():
        yield BY_BREAST, rating(side, truth.cancer[side], call, opinion.breasts[side].recalled)

    ill_sides, whole = [side for side, ill in truth.cancer.items() if ill], len(truth.cancer) == len(exam.sides)
    if len(opinion.breasts) < len(exam.sides) or not (ill_sides or whole):
        return
    overall = highest(list(opinion.breasts.values()))
    for_woman = highest([counted[side] for side in ill_sides]) if ill_sides and by_place else overall
    yield BY_WOMAN, rating("", bool(ill_sides), for_woman, overall.recalled)

    if truth.located:
        known = [mark for mark in opinion.marks if mark.side in truth.cancer]
        false = [mark.call for mark in known if not any(one.is_hit(mark.rois, exam) for one in truth.lesions)]
        # A recall with nothing marked is a false mark too, or not marking would pay.
        false += [opinion.breasts[side] for side in truth.cancer if all(mark.side != side for mark in known)]
        hits = [on([lesion]) for lesion in truth.lesions]
        rows = [rating(f".{number}", True, hit, hit.recalled) for number, hit in enumerate(hits, 1)]
        first, *others = rows or [rating("", False, overall, overall.recalled)]
        false_marks = tuple(call for call in false if call != NO_CALL)
        yield from ((BY_LESION, row) for row in (replace(first, false_marks=false_marks), *others))


def highest(calls: Sequence[Call]) -> Call:
    return Call(max((call.rating for call in calls), default=NO_CALL.rating), any(call.recalled for call in calls))
