import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.imaging.geometry import Box
from mammoview.reviews import editing
from mammoview.reviews.document import BreastCall, Review
from mammoview.reviews.history import History
from mammoview.reviews.shapes import BOX, ELLIPSE, FREEHAND, LINE, Shape
from tests.support.review_documents import FOUR_VIEWS, exam_of, full_review, roi_on


def marked(*images):
    exam = exam_of()
    for x, image in enumerate(images):
        exam = editing.add_roi(exam, roi_on(image, x))
    return exam


def views(exam):
    return {finding.number: [roi.image for roi in finding.rois] for finding in exam.reading.findings}


def test_sizes_and_areas():
    box = Box(5, 5, 30, 40)
    assert Shape.filling(box, LINE).size_text(None) == "50 px"
    assert Shape.filling(box, BOX).size_text((0.5, 0.1)) == "3.0 × 20.0 mm"
    assert Shape.filling(box, ELLIPSE).area() == pytest.approx(math.pi * 300)
    assert Shape(FREEHAND, ((0, 0), (30, 0), (0, 40))).fitted(Box(1, 1, 3, 4)).area() == pytest.approx(6)


def test_only_other_views_of_the_same_breast_can_be_joined():
    exam = marked("L CC", "L CC", "R MLO", "L MLO")
    assert [other.number for other in editing.partners(exam, exam.reading.finding(4))] == [1, 2]


def test_joining_keeps_what_was_said_of_either_and_splitting_parts_them():
    exam = marked("L CC", "L MLO")
    exam = editing.label_finding(exam, exam.reading.finding(1), note="one")
    exam = editing.label_finding(exam, exam.reading.finding(2), note="two", category="5")
    exam = editing.join_findings(exam, *exam.reading.findings[::-1])
    (finding,) = exam.reading.findings
    assert (finding.number, finding.note, finding.category, len(finding.rois)) == (1, "one; two", "5", 2)
    assert views(editing.split_finding(exam, finding)) == {1: ["L CC"], 2: ["L MLO"]}


def test_a_prediction_goes_with_a_change_of_shape_but_not_of_label():
    exam = full_review().exams["e1"]
    (finding,) = exam.reading.findings
    assert editing.label_finding(exam, finding, category="2").reading.findings[0].prediction
    assert not editing.reshape_roi(exam, finding.rois[0], None).reading.findings[0].prediction


def test_no_finding_spans_both_breasts_after_a_correction():
    exam = marked("L CC", "L MLO")
    exam = editing.relabel_image(editing.join_findings(exam, *exam.reading.findings), "L MLO", "R", "MLO")
    assert [(exam.side_of(finding), len(finding.rois)) for finding in exam.reading.findings] == [("L", 1), ("R", 1)]


def test_the_call_on_a_lone_image_follows_its_correction():
    exam = editing.label_breast(exam_of(titles=["- CC"]), "", category="2")
    assert editing.relabel_image(exam, "- CC", "L", "CC").reading.breasts == {"L": BreastCall(category="2")}


def test_a_breast_is_never_less_suspicious_than_its_findings():
    exam = marked("L CC", "L CC", "R CC")
    for finding, category in zip(exam.reading.findings, ("4A", "3", "2"), strict=True):
        exam = editing.label_finding(exam, finding, category=category)
    assert (exam.category_of("L"), exam.category_of("R")) == ("4A", "2")
    called = [editing.label_breast(exam, "L", category=own).category_of("L") for own in ("1", "0", "5")]
    assert called == ["4A", "4A", "5"]


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(FOUR_VIEWS)), max_size=12))
def test_undo_and_redo_retrace_any_edits(edits):
    history, states = History(), [Review().with_exams(exam_of())]
    for x, (kind, image) in enumerate(edits):
        exam = states[-1].exams.get("e1")
        if exam is None:
            break
        rois = exam.reading.rois()
        edited = [
            editing.add_roi(exam, roi_on(image, x)),
            editing.add_roi(exam, roi_on(image, x, LINE)),
            editing.reshape_roi(exam, rois[0], None) if rois else exam,
            editing.label_breast(exam, image[0], suspicion=x),
            editing.relabel_image(exam, image, "R", "ML"),
            None,
        ][kind]
        if edited != exam:
            states.append(history.apply(states[-1], "edit", {"e1": edited}))
    review = states[-1]
    for state in states[-2::-1]:
        assert (review := history.undo(review)) == state
    for state in states[1:]:
        assert (review := history.redo(review)) == state


def test_undo_leaves_the_blind_call_the_time_and_found_images():
    history, exam = History(), marked("L CC")
    history.apply(Review().with_exams(exam_of()), "drawing", {"e1": exam})
    images = tuple(image.changed(path=Path("/moved")) for image in exam.images)
    later = replace(exam, images=images, blind_reading=exam.reading, seconds=9.0, read=True)
    assert history.undo(Review().with_exams(later)).exams["e1"] == replace(later, reading=exam_of().reading)
