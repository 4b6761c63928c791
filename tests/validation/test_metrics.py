import numpy as np
import pytest
from sklearn import metrics as oracle

from mammoview.validation import metrics
from mammoview.validation.intervals import Bootstrap, holm
from mammoview.validation.validity import Distances, validity_indices
from tests.support.experiments import weka_iris


@pytest.fixture(params=[2, 5])
def predictions(request):
    """With many ties, as k-NN's votes have."""
    generator = np.random.default_rng(request.param)
    truth = generator.integers(request.param, size=200)
    votes = generator.integers(1, 5, (200, request.param)) + np.eye(request.param)[truth]
    return truth, votes / votes.sum(axis=1, keepdims=True)


def test_weighted_scores_equal_scikit_learns(predictions):
    truth, probabilities = predictions
    weights = np.random.default_rng(0).integers(0, 3, len(truth))
    predicted, one_hot = probabilities.argmax(axis=1), np.eye(probabilities.shape[1])[truth]
    expected = [
        oracle.accuracy_score(truth, predicted, sample_weight=weights),
        oracle.balanced_accuracy_score(truth, predicted, sample_weight=weights),
        oracle.roc_auc_score(one_hot, probabilities, sample_weight=weights),
        oracle.average_precision_score(one_hot, probabilities, sample_weight=weights),
        oracle.f1_score(truth, predicted, average="macro", sample_weight=weights),
    ]
    ours = [metrics.weighted_scores(name, truth, probabilities, weights[:, np.newaxis])[0] for name in metrics.METRICS]
    assert ours == pytest.approx(expected)


def test_roc_curve_and_kappa_equal_scikit_learns(predictions):
    truth, probabilities = predictions
    positive, scores, predicted = truth == 1, probabilities[:, 1], probabilities.argmax(axis=1)
    np.testing.assert_allclose(
        metrics.roc_curve(positive, scores), oracle.roc_curve(positive, scores, drop_intermediate=False)[:2]
    )
    assert metrics.auroc(positive, scores) == pytest.approx(oracle.roc_auc_score(positive, scores))
    classes = probabilities.shape[1]
    assert metrics.linear_kappa(truth, predicted, classes) == pytest.approx(
        oracle.cohen_kappa_score(truth, predicted, weights="linear")
    )


def test_one_class_alone_has_an_accuracy_and_no_auroc():
    scores = metrics.score_all(np.zeros(4, int), np.array([[0.9, 0.1]] * 3 + [[0.2, 0.8]]))
    assert scores["accuracy"] == 0.75
    assert np.isnan(scores["auroc"])


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.95, 0.05]] * 4 + [[0.35, 0.65]] * 4)
    assert metrics.calibration_error(np.array([0, 0, 0, 1, 1, 1, 1, 0]), probabilities) == pytest.approx(0.15)


def test_copies_of_a_patients_row_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=100)
    once = Bootstrap(np.arange(100)).statistic(lambda rows: values[rows].mean())
    copied = Bootstrap(np.repeat(np.arange(100), 9)).statistic(lambda rows: np.repeat(values, 9)[rows].mean())
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_an_roc_band_follows_scikit_learns_curve_and_holds_it():
    generator = np.random.default_rng(0)
    truth = generator.integers(2, size=300)
    scores = np.round(generator.normal(size=300) + truth, 1)
    x, y, low, high = Bootstrap(np.arange(300)).roc(truth, np.column_stack([-scores, scores]))
    assert np.trapezoid(y, x) == pytest.approx(oracle.roc_auc_score(truth, scores), abs=0.002)
    assert (low[20:-40] < y[20:-40]).all()
    assert (y[20:-40] < high[20:-40]).all()
    false_rates, true_rates, thresholds = oracle.roc_curve(truth, scores)
    best = thresholds[(true_rates - false_rates).argmax()]
    assert metrics.youden_cutoff(truth == 1, scores) == pytest.approx(best - 0.05)


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_validity_indices_on_iris():
    assert validity_indices(*weka_iris()) == pytest.approx((0.05848053, 0.00013812, 0.22692903), abs=1e-8)


def test_shared_distances_give_the_same_indices_in_any_order_of_d():
    points, clusters = weka_iris()
    shared = Distances(len(points))
    for dim in (2, 4, 4, 3):
        assert validity_indices(points[:, :dim], clusters, shared) == validity_indices(points[:, :dim], clusters)


def test_validity_ignores_empty_clusters_and_is_undefined_for_one():
    points, clusters = weka_iris()
    assert validity_indices(points, clusters * 2 + 1) == validity_indices(points, clusters)
    assert np.isnan(validity_indices(points, clusters * 0)).all()
    assert np.isnan(validity_indices(points * 0, clusters)).all()


def test_a_share_of_one_still_has_wilsons_interval():
    share = Bootstrap(np.arange(20)).share(np.ones(20, bool))
    assert (share.value, share.low, share.high) == pytest.approx((1, 0.8389, 1), abs=1e-4)
