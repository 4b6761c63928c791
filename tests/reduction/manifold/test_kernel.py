import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.estimator_checks import parametrize_with_checks

from mammoview.reduction.manifold.kernel import KernelSpectralRegression


@parametrize_with_checks([KernelSpectralRegression()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_codes_are_kernel_ridge_regression_and_part_two_circles():
    (rows, labels), (new, truth) = (make_circles(600, noise=0.05, factor=0.4, random_state=seed) for seed in (0, 1))
    codes = KernelSpectralRegression().fit(rows, labels).transform(new)[:, 0]
    oracle = KernelRidge(alpha=0.5, kernel="rbf", gamma=0.5 / rows.var(axis=0).sum()).fit(rows, 2.0 * labels - 1)
    codes *= np.sign(codes @ oracle.predict(new))
    assert codes == pytest.approx(oracle.predict(new), abs=1e-5)
    assert ((codes > 0) == truth).mean() > 0.99
