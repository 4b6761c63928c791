from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.core.errors import InputError
from mammoview.imaging.geometry import Box
from mammoview.imaging.landmarks import Landmarks
from mammoview.reviews import editing, report
from mammoview.reviews.document import Review
from mammoview.reviews.exports.release import for_report
from mammoview.reviews.label_layout import place_labels
from mammoview.reviews.lexicon import lesion_phrase
from mammoview.reviews.report_text import compose
from mammoview.reviews.review_file import load_review, save_review
from tests.support.review_documents import exam_of, roi_on

NOON = datetime(2025, 1, 2, 12, 0, tzinfo=UTC)


def finding(exam, number=1):
    return exam.reading.finding(number)


@pytest.fixture
def exam():
    """A described mass in two views of the left breast, and a negative right one."""
    exam = exam_of(date="2024-03-01", compared_with=("2022-03-01",))
    exam = replace(exam, images=tuple(image.changed(spacing_mm=(0.5, 0.5)) for image in exam.images))
    exam = editing.add_roi(exam, roi_on("L CC"))
    exam = editing.accept_mark(exam, [roi_on("L MLO")], "mass", "Finder")
    exam = editing.join_findings(exam, *exam.reading.findings)
    exam = editing.describe_finding(exam, finding(exam), "mass", shape="irregular", margin="spiculated", change="new")
    exam = editing.label_finding(exam, finding(exam), category="5", note="palpable")
    return editing.label_breast(editing.label_breast(exam, "R", category="1", density="III"), "L", density="III")


def test_the_text_says_what_was_entered(exam):
    assert compose(exam) == {
        "Views": "R CC, R MLO, L CC, L MLO.",
        "Composition": "Heterogeneously dense (c).",
        "Comparison": "Compared with 2022-03-01.",
        "Findings": "Right breast: no abnormality.\nLeft breast, finding 1: New irregular, spiculated mass. "
        "15.0 × 20.0 mm on L CC; marked on L MLO. Palpable. First marked by the model Finder. "
        "BI-RADS 5, highly suggestive of malignancy.",
        "Assessment": "Right breast: BI-RADS 1, negative.\nLeft breast: BI-RADS 5, highly suggestive of malignancy.",
        "Recommendation": "Tissue diagnosis: finding 1 (left breast).",
    }


def test_the_text_gives_the_location(exam):
    exam = replace(exam, landmarks={"L CC": Landmarks((300, 200), ((0, 0), (0, 400)))})
    assert "Outer half, posterior third, 159 mm from the nipple." in compose(exam)["Findings"]


def test_nothing_is_claimed_of_an_exam_that_was_not_read():
    text = compose(exam_of())
    assert (text["Comparison"], text["Recommendation"]) == ("None.", "None yet.")
    assert "no abnormality" not in text["Findings"]
    with pytest.raises(InputError, match="the right breast, the left breast"):
        report.sign(exam_of(), "Ana", NOON)


@pytest.mark.parametrize(
    ("category", "right", "advice"),
    [
        ("2", "1", "Routine screening."),
        ("", "1", "None yet."),
        ("3", "4A", "Tissue diagnosis: right breast.\nFollow-up in six months: finding 1 (left breast)."),
    ],
)
def test_each_call_gets_its_next_step(exam, category, right, advice):
    exam = editing.label_breast(editing.label_finding(exam, finding(exam), category=category), "R", category=right)
    assert compose(exam)["Recommendation"] == advice


def test_another_type_drops_the_descriptors_that_do_not_fit_it(exam):
    exam = editing.describe_finding(
        exam, finding(exam), "calcifications", morphology="amorphous", distribution="linear"
    )
    assert lesion_phrase("calcifications", finding(exam).descriptors) == "new linear, amorphous calcifications"


def test_wording_that_the_entries_have_overtaken_is_neither_signed_nor_exported(exam):
    exam = report.reword(exam, "Recommendation", "Biopsy.")
    assert report.draft(for_report(exam))["Recommendation"] == "Biopsy."
    exam = editing.label_finding(exam, finding(exam), category="2")
    for step in (lambda: report.sign(exam, "Ana", NOON), lambda: for_report(exam)):
        with pytest.raises(InputError, match="Recommendation"):
            step()
    assert report.sign(report.confirm_wording(exam, "Recommendation"), "Ana", NOON).read


def test_signing_freezes_the_report_and_a_change_needs_an_addendum(exam, tmp_path):
    signed = report.sign(exam, "Ana", NOON)
    text = report.plain_text(signed, "")
    assert text.endswith("Signed by Ana, 2025-01-02 12:00.")
    biopsied = editing.label_finding(signed, finding(signed), pathology="benign")
    assert report.as_signed(biopsied) is biopsied
    changed = editing.label_finding(signed, finding(signed), category="2")
    assert (report.plain_text(changed, ""), for_report(changed).category_of("L")) == (text, "5")
    assert "Recommendation, revised:\nRoutine screening." in report.proposed_addendum(changed)
    added = report.sign(changed, "Ben", NOON, "A cyst on ultrasound.")
    assert report.plain_text(added, "").startswith(text + "\n\nADDENDUM\nA cyst on ultrasound.\n\nASSESSMENT")
    assert for_report(added).category_of("L") == "2"
    save_review(review := Review().with_exams(added), tmp_path / "r")
    assert load_review(tmp_path / "r") == review


def test_an_addendum_signed_while_the_report_was_on_its_way_is_not_taken_as_sent(exam):
    signed = report.sign(exam, "Ana", NOON)
    added = report.as_sent(report.sign(signed, "Ben", NOON, "A cyst on ultrasound."), signed)
    assert [signature.sent for signature in added.signatures] == [True, False]


def test_a_finding_from_a_mark_in_two_views_names_them_in_one_phrase():
    exam = editing.accept_mark(exam_of(), [roi_on("L CC"), roi_on("L MLO")], "mass", "Finder")
    assert "Mass. Marked on L CC and L MLO. First" in compose(exam)["Findings"]


def test_a_withdrawn_findings_number_is_not_used_again(exam):
    exam = report.sign(exam, "Ana", NOON)
    for roi in finding(exam).rois:
        exam = editing.reshape_roi(exam, roi, None)
    exam = editing.add_roi(exam, roi_on("R CC"))
    assert [each.number for each in exam.reading.findings] == [2]
    assert report.proposed_addendum(exam).startswith("Finding 1 is withdrawn.")


def test_a_corrected_side_does_not_change_a_signed_report(exam):
    corrected = editing.relabel_image(report.sign(exam, "Ana", NOON), "L CC", "R", "CC")
    assert [for_report(corrected).category_of(side) for side in "RL"] == ["1", "5"]


def test_an_incomplete_exam_is_not_signed(exam):
    with pytest.raises(InputError, match="exam is incomplete"):
        report.sign(replace(exam, incomplete=True), "Ana", NOON)


@given(st.lists(st.tuples(st.floats(-20, 170), st.floats(-20, 300), st.floats(1, 200)), max_size=12))
def test_labels_never_cover_each_other(marks):
    area = Box(0, 0, 170, 300)
    places = place_labels([Box(x, y, side, side) for x, y, side in marks], [(70, 12)] * len(marks), area)
    assert not any(one.overlaps(other) for n, one in enumerate(places) for other in places[:n])
    assert all(area.contains(place.x, place.y) and area.contains(place.right, place.bottom) for place in places)
