from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mammoview.detection.marks import HeatMap, Mark, Search
from mammoview.detection.views import breast_score, join_views
from mammoview.gui.review.marks import prompts
from mammoview.imaging.geometry import Box
from mammoview.studies.model_reader import search_records
from mammoview.studies.scoring import model_opinion
from tests.support.review_documents import exam_of

BOX = Box(0, 0, 10, 10)


def mark(score=0.6, from_nipple=40.0, kind="mass", size=15.0):
    return Mark(kind, BOX, score, size, from_nipple)


def view(name, *marks, side="L"):
    return Search(marks, HeatMap(BOX, np.zeros((1, 1), np.float32)), side, name)


def test_marks_equally_far_from_the_nipple_are_paired_and_count_for_more():
    above, aside = join_views([view("CC", mark(0.62, 95), mark()), view("MLO", mark(from_nipple=43))])
    assert [found.from_nipple_mm for found in above.marks] == [40, 95]
    assert above.marks[0].pair == aside.marks[0].pair is not None
    assert above.marks[1].pair is None
    assert breast_score([above, aside]) > 0.62


@pytest.mark.parametrize(
    "other",
    [
        view("MLO", mark(), side="R"),
        view("CC", mark()),
        view(None, mark()),
        view("MLO", mark(kind="calcifications")),
        view("MLO", mark(from_nipple=90)),
        view("MLO", mark(from_nipple=None)),
    ],
)
def test_marks_that_cannot_be_one_lesion_stay_apart(other):
    assert [found.pair for joined in join_views([view("CC", mark()), other]) for found in joined.marks] == [None, None]


def test_a_mark_that_only_one_view_shows_keeps_its_score():
    above, _ = join_views([view("CC", mark(0.6)), view("MLO", mark(0.99, from_nipple=110))])
    assert above.marks[0].score == pytest.approx(0.6)


def test_a_doubtful_cancer_outranks_a_plain_benign_mass():
    benign = [view(name, replace(mark(0.98), malignancy=chance)) for name, chance in (("CC", 0.3), ("MLO", 0.1))]
    assert breast_score(join_views(benign)) == pytest.approx(0.2, abs=0.01)
    assert breast_score([view("CC", replace(mark(0.6), malignancy=0.9))]) == pytest.approx(0.54)


marks = st.lists(st.builds(mark, st.floats(0, 1), st.floats(0, 120), size=st.floats(3, 60)), max_size=5)


@given(marks, marks)
def test_joining_keeps_every_mark_and_pairs_each_at_most_once(above, aside):
    joined = join_views([view("CC", *above), view("MLO", *aside)])
    assert [len(search.marks) for search in joined] == [len(above), len(aside)]
    first, second = (sorted(found.pair for found in search.marks if found.pair) for search in joined)
    assert first == second == sorted(set(first))
    assert all(0 <= found.score <= 1 for search in joined for found in search.marks)


def test_a_review_scores_a_breast_and_a_study_rates_it_as_the_command_does():
    exam = exam_of(titles=("L CC", "L MLO"))
    views = [view(name, replace(mark(0.9), malignancy=chance)) for name, chance in (("CC", 0.3), ("MLO", 0.1))]
    exam = replace(exam, searches=search_records(dict(zip(exam.images, views, strict=True))))
    expected = breast_score(join_views(views))
    assert expected < 0.2
    assert prompts.breast_score(exam, "L") == model_opinion(exam).breasts["L"].rating == expected
