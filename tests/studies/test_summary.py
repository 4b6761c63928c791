from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, recall_score, roc_auc_score

from mammoview.reviews.document import BreastCall, Finding, Reading, Review
from mammoview.reviews.prediction import Prediction
from mammoview.studies.summary import compare, comparisons, model_calls, progress_text, reader_calls, true_calls
from tests.support.review_documents import exam_of, roi_on


def review_of(breasts):
    exams = (exam_of(f"e{n}", ["L CC"], reading=Reading((), {"L": one}), read=True) for n, one in enumerate(breasts))
    return Review().with_exams(*exams)


@pytest.mark.parametrize("scored", [True, False])
def test_figures_agree_with_scikit_learn(scored):
    generator = np.random.default_rng(0)
    truth = generator.random(60) < 0.4
    levels = np.clip(np.rint(generator.normal(1.5 + 2 * truth, 1.5)), 0, 5).astype(int)
    scores = np.clip(levels * 15 + generator.integers(0, 40, 60), 0, 100)
    review = review_of(
        BreastCall(
            "", ("1", "2", "3", "0", "4B", "5")[level], int(score) if scored else None, ("benign", "malignant")[ill]
        )
        for level, score, ill in zip(levels, scores, truth.tolist(), strict=True)
    )
    result = compare("reader", reader_calls(review), true_calls(review))
    assert (result.breasts, result.positives) == (60, truth.sum())
    assert result.agreement == pytest.approx(np.mean(truth == (levels >= 3)))
    assert result.kappa == pytest.approx(cohen_kappa_score(truth, levels >= 3))
    assert result.sensitivity == pytest.approx(recall_score(truth, levels >= 3))
    assert result.specificity == pytest.approx(recall_score(~truth, levels < 3))
    assert result.auc == pytest.approx(roc_auc_score(truth, scores if scored else levels))


def test_figures_that_the_breasts_cannot_give_are_left_out():
    review = review_of([BreastCall(category="1", pathology="normal"), BreastCall(category="5")])
    result = compare("reader", reader_calls(review), true_calls(review))
    assert (result.breasts, result.agreement) == (1, 1)
    assert np.isnan([result.kappa, result.sensitivity, result.auc]).all()


def test_a_breast_without_pathology_does_not_choose_the_scale_and_mixed_scales_give_no_curve():
    scored = [BreastCall("", "2", 40, "malignant"), BreastCall("", "2", 10, "benign"), BreastCall(category="1")]
    mixed = [BreastCall(suspicion=60, pathology="malignant"), BreastCall(category="2", pathology="benign")]
    (first,), (second,) = (
        comparisons(review, true_calls(review), with_model=False) for review in map(review_of, (scored, mixed))
    )
    assert (first.auc, second.agreement, second.roc) == (1, 1, None)


def test_blind_and_final_calls_are_counted_apart_and_the_model_only_where_asked():
    answer = Prediction("II malignant", assessment={"benign": 0.3, "malignant": 0.7})
    breasts = {"L": BreastCall(category="5", pathology="malignant"), "R": BreastCall(category="1", pathology="normal")}
    final = Reading((Finding(1, (roi_on("L CC"),), prediction=answer),), breasts)
    blind = replace(final, breasts=breasts | {"L": BreastCall(category="2")})
    review = Review().with_exams(exam_of(reading=final, blind_reading=blind, read=True, seconds=30))
    rows = comparisons(review, true_calls(review), with_model=True)
    assert [(row.breasts, row.agreement) for row in rows] == [(2, 0.5), (2, 1), (1, 1)]
    assert list(model_calls(review)) == [("e1", "L")]
    assert "30 s. Changed after seeing the model: 1 of 2 breasts" in progress_text(review)
