import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist
from sklearn import decomposition, manifold
from sklearn.datasets import make_swiss_roll
from sklearn.linear_model import Ridge
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from mammoview.core.errors import Cancelled, InputError
from mammoview.core.progress import Progress
from mammoview.reduction.errors import DimensionUnavailable
from mammoview.reduction.manifold import cholesky, eigen, linear
from mammoview.reduction.manifold.graph import MAX_QUADRATIC_ROWS
from mammoview.reduction.manifold.isomap import Isomap
from mammoview.reduction.manifold.kernel import KernelSpectralRegression
from mammoview.reduction.manifold.linear import LPP, PCA, Identity, SpectralRegression, SupervisedSpectralRegression
from mammoview.reduction.manifold.lle import LLE
from tests.support.experiments import weka_iris

REDUCERS = [PCA, LPP, LLE, Isomap, SpectralRegression, SupervisedSpectralRegression, KernelSpectralRegression]


def assert_equal_up_to_sign(ours, theirs, tolerance=1e-6):
    signs = np.sign((ours * theirs).sum(axis=0))
    np.testing.assert_allclose(ours * signs, theirs, atol=tolerance * np.abs(theirs).max())


def rolled(rows, seed):
    points, _ = make_swiss_roll(rows, noise=0.3, random_state=seed)
    return np.column_stack([points, np.random.default_rng(seed).normal(size=(rows, 3))])


@pytest.fixture(params=["dense", "iterative"])
def _either_solver(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(eigen, "DENSE_ROWS", 10)
        monkeypatch.setattr(linear, "DENSE_GRAPH_ROWS", 10)
        monkeypatch.setattr(cholesky, "PANEL_ROWS", 64)


@parametrize_with_checks(
    [Identity(), *(reducer(n_components=1) for reducer in REDUCERS if reducer is not KernelSpectralRegression)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.usefixtures("_either_solver")
@pytest.mark.parametrize(
    ("ours", "theirs", "scale"),
    [
        (PCA(4), decomposition.PCA(4), 1),
        (Isomap(4, 10), manifold.Isomap(n_components=4, n_neighbors=10), 1),
        (LLE(4, 10), manifold.LocallyLinearEmbedding(n_components=4, n_neighbors=10, eigen_solver="dense"), 300**0.5),
    ],
)
def test_old_and_new_rows_get_scikit_learns_codes(ours, theirs, scale):
    old, new = rolled(300, 0), rolled(40, 1)
    codes = [np.vstack([reducer.fit_transform(old), reducer.transform(new)]) for reducer in (ours, theirs)]
    assert_equal_up_to_sign(codes[0], codes[1] * scale, 1e-4)


def test_pca_of_more_features_than_rows():
    values = np.random.default_rng(0).normal(size=(12, 40))
    assert_equal_up_to_sign(PCA(11).fit_transform(values), decomposition.PCA(11).fit_transform(values))


def test_lpp_gives_cais_values_on_iris():
    values, _ = weka_iris()
    fitted = LPP(3, graph_neighbors=149).fit(values)
    assert fitted.locality_ == pytest.approx([0.49495653, 0.05459313, 0.00450149], abs=1e-8)
    assert fitted.directions_[:, 0] == pytest.approx([0.194794, -0.280278, 0.868908, 0.358467], abs=1e-6)
    with pytest.raises(DimensionUnavailable, match=r"d = 4 is not available.*at most 3"):
        LPP(4, graph_neighbors=149).fit(values)


def test_supervised_sr_gives_cais_values_and_one_dimension_for_two_classes():
    values, labels = (part[50:] for part in weka_iris())
    direction = SupervisedSpectralRegression(1).fit(values, labels).directions_[:, 0]
    assert direction == pytest.approx([-0.229912, -0.351256, 0.453386, 0.786257], abs=1e-6)
    with pytest.raises(DimensionUnavailable, match="2 classes"):
        SupervisedSpectralRegression(2).fit(values, labels)


def test_supervised_sr_spans_the_ridge_regressions_of_the_classes():
    values, labels = weka_iris()
    theirs = Ridge(alpha=0.1).fit(values, np.eye(3)[labels]).coef_.T[:, :2]
    assert subspace_angles(SupervisedSpectralRegression(2).fit(values, labels).directions_, theirs).max() < 1e-8


@pytest.mark.usefixtures("_either_solver")
def test_sr_and_lpp_solve_their_eigenproblems_on_the_neighbour_graph():
    values = rolled(200, 0)
    centred, distances = values - values.mean(axis=0), cdist(values, values)
    picks = kneighbors_graph(values, 5).toarray()
    weights = np.maximum(picks, picks.T) * np.exp(-(distances**2) / (2 * distances.mean() ** 2))
    degrees = np.diag(weights.sum(axis=1))
    expected = {
        SpectralRegression: Ridge(alpha=0.1).fit(values, eigh(weights, degrees)[1][:, -2:-5:-1]).coef_.T,
        LPP: eigh(centred.T @ weights @ centred, centred.T @ degrees @ centred)[1][:, :-4:-1],
    }
    for reducer, directions in expected.items():
        assert_equal_up_to_sign(reducer(3).fit(values).directions_, directions / np.linalg.norm(directions, axis=0))


@pytest.mark.usefixtures("_either_solver")
@pytest.mark.parametrize("reducer", REDUCERS)
def test_one_fit_serves_every_smaller_d(reducer):
    values, labels = rolled(150, 2), np.arange(150) % 6
    larger, smaller = (reducer(dim).fit(values, labels).transform(rolled(20, 3)) for dim in (5, 2))
    np.testing.assert_allclose(larger[:, :2], smaller, atol=1e-9)


def degenerate_tables():
    cloud = np.random.default_rng(0).normal(size=(60, 5))
    return {
        "duplicate rows": np.repeat(cloud[:6], 10, axis=0),
        "constant and copied columns": np.column_stack([cloud, np.ones(60), cloud[:, 0]]),
        "disconnected graph": cloud + 100 * np.eye(5)[np.arange(60) % 4],
        "an outlier": np.vstack([cloud[1:], np.full(5, 300)]),
    }


@pytest.mark.usefixtures("_either_solver")
@pytest.mark.parametrize("reducer", REDUCERS)
@pytest.mark.parametrize("kind", degenerate_tables())
def test_degenerate_data_gives_codes_that_vary_and_map_new_rows(reducer, kind):
    values = degenerate_tables()[kind]
    fitted = reducer(2)
    codes = fitted.fit_transform(values, np.arange(60) // 20)
    assert (codes.std(axis=0) > 1e-6).all()
    np.testing.assert_allclose(fitted.transform(values), codes, atol=1e-3 * np.abs(codes).max())
    assert np.isfinite(fitted.transform(values + 0.5)).all()


@pytest.mark.parametrize("reducer", REDUCERS[1:])
def test_rows_that_are_all_equal_give_no_dimension(reducer):
    with pytest.raises(DimensionUnavailable, match="at most 0"):
        reducer(1).fit(np.ones((20, 3)), np.arange(20) % 2)


def test_isomap_joins_a_graphs_pieces_by_their_shortest_gaps():
    line = np.concatenate([np.arange(5), 100 + np.arange(5), 300 + np.arange(5)]).astype(float)
    codes = Isomap(1, 2).fit_transform(np.column_stack([line, line]) / 2**0.5)
    assert_equal_up_to_sign(codes[:, 0], line - line.mean(), 1e-5)


def test_isomap_refuses_a_damaged_graph():
    fitted = Isomap().fit(rolled(50, 0))
    fitted.edge_ends_[3] = 10**9
    with pytest.raises(ValueError, match="damaged"):
        fitted.transform(rolled(2, 1))


@pytest.mark.parametrize("reducer", [LLE, Isomap])
def test_quadratic_methods_refuse_too_many_rows(reducer):
    with pytest.raises(InputError, match="at most 15,000 training rows"):
        reducer().fit(np.random.default_rng(0).normal(size=(MAX_QUADRATIC_ROWS + 1, 2)))


@pytest.mark.parametrize("reducer", [LPP, LLE, Isomap, SpectralRegression])
def test_graph_methods_can_be_stopped(reducer):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        reducer().fit(rolled(50, 0), progress=progress)
