"""The edits that a reader makes to an exam. Each returns a new exam."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mammoview.reviews.document import Exam, Finding, Reading, Roi, worst_category, worst_pathology
from mammoview.reviews.lexicon import fitting
from mammoview.reviews.shapes import LINE, Shape


def add_roi(exam: Exam, roi: Roi, to: Finding | None = None) -> Exam:
    """Adds a line as a ruler, and any other shape as a new finding or as another view of the finding given."""
    reading = exam.reading
    if roi.shape.kind == LINE:
        return replace(exam, reading=replace(reading, rulers=(*reading.rulers, roi)))
    return _with_rois(exam, to, *to.rois, roi) if to else _with_finding(exam, Finding(_next_number(exam), (roi,)))


def add_finding(exam: Exam, finding: Finding) -> Exam:
    """Adds it under the exam's next number."""
    return _with_finding(exam, replace(finding, number=_next_number(exam)))


def accept_mark(exam: Exam, rois: Sequence[Roi], lesion_type: str, model: str) -> Exam:
    """Makes a finding of a mark of the machine's, which has an ROI in each view. Its boxes measure nothing."""
    placed = tuple(replace(roi, shape=replace(roi.shape, measured=False)) for roi in rois)
    return add_finding(exam, Finding(0, placed, lesion_type=lesion_type, marked_by=model))


def reshape_roi(exam: Exam, roi: Roi, shape: Shape | None) -> Exam:
    """Gives an ROI or ruler a new shape, or deletes it for None. A finding goes with its last ROI."""
    finding = exam.reading.owner_of(roi)
    rois = list(finding.rois if finding else exam.reading.rulers)
    place = rois.index(roi)
    rois[place : place + 1] = [replace(roi, shape=shape)] if shape else []
    if finding:
        return _with_rois(exam, finding, *rois)
    return replace(exam, reading=replace(exam.reading, rulers=tuple(rois)))


def may_hold(exam: Exam, finding: Finding, image: str) -> bool:
    """Whether an ROI on this image can be another view of the finding."""
    return exam.image(image).side == exam.side_of(finding) and all(roi.image != image for roi in finding.rois)


def partners(exam: Exam, finding: Finding) -> list[Finding]:
    """The findings that could be the same lesion in other views."""
    return [other for other in exam.reading.findings if all(may_hold(exam, other, roi.image) for roi in finding.rois)]


def join_findings(exam: Exam, one: Finding, other: Finding) -> Exam:
    """Makes one finding of two, with the earlier number, the worse category and pathology, and both notes."""
    first, second = sorted((one, other), key=lambda finding: finding.number)
    joined = replace(
        first,
        category=worst_category((first.category, second.category)),
        lesion_type=first.lesion_type or second.lesion_type,
        pathology=worst_pathology((first.pathology, second.pathology)),
        descriptors=fitting(first.lesion_type or second.lesion_type, {**second.descriptors, **first.descriptors}),
        marked_by=first.marked_by or second.marked_by,
        note="; ".join(dict.fromkeys(filter(None, (first.note, second.note)))),
    )
    return _with_rois(_with_rois(exam, second), joined, *first.rois, *second.rois)


def split_finding(exam: Exam, finding: Finding) -> Exam:
    """Makes its last ROI a finding of its own."""
    rest = _with_rois(exam, finding, *finding.rois[:-1])
    return add_finding(rest, Finding(0, finding.rois[-1:], marked_by=finding.marked_by))


def label_finding(exam: Exam, finding: Finding, **labels: Any) -> Exam:
    return _with_finding(exam, replace(finding, **labels))


def describe_finding(exam: Exam, finding: Finding, lesion_type: str, **words: str) -> Exam:
    """Sets the lesion's type and any descriptors; an empty word clears one. Those of another type are dropped."""
    descriptors = fitting(lesion_type, {**finding.descriptors, **words})
    described = replace(finding, lesion_type=lesion_type, descriptors=descriptors)
    same_answer = described.margin_and_shape == finding.margin_and_shape
    return _with_finding(exam, described if same_answer else replace(described, prediction=None))


def label_breast(exam: Exam, side: str, **labels: Any) -> Exam:
    return replace(exam, reading=exam.reading.with_breast(side, replace(exam.reading.breast(side), **labels)))


def relabel_image(exam: Exam, key: str, side: str, view: str) -> Exam:
    """Corrects an image's side and view. Its findings follow it; one that would span both breasts is split."""
    old_side, exam = exam.image(key).side, exam.with_image(exam.image(key).changed(side=side, view=view))
    for finding in exam.reading.findings if side != old_side else ():
        here = tuple(roi for roi in finding.rois if roi.image == key)
        if here and here != finding.rois:
            exam = _with_rois(exam, finding, *(roi for roi in finding.rois if roi.image != key))
            exam = _with_rois(exam, replace(finding, number=_next_number(exam)), *here)
    breasts = dict(exam.reading.breasts)
    if old_side in breasts and old_side not in exam.sides and side not in breasts:
        breasts[side] = breasts.pop(old_side)  # the call was made on this very image
    return replace(exam, reading=replace(exam.reading, breasts=breasts))


def _with_rois(exam: Exam, finding: Finding, *rois: Roi) -> Exam:
    return _with_finding(exam, replace(finding, rois=rois, prediction=None))


def _with_finding(exam: Exam, finding: Finding) -> Exam:
    return replace(exam, reading=exam.reading.with_finding(finding))


def _next_number(exam: Exam) -> int:
    """The next finding's number. One used in the blind call or a signed report never goes to another lesion."""
    readings = exam.reading, exam.blind_reading or Reading(), *(signed.reading for signed in exam.signatures)
    return max((finding.number for reading in readings for finding in reading.findings), default=0) + 1
