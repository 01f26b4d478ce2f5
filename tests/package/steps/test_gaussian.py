"""One Gaussian, against SciPy and the textbook formulas."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from lectures_src.steps import gaussian
from tests.package import support


def test_the_log_density_is_scipys():
    rng = np.random.default_rng(0)
    root, X = rng.normal(size=(3, 3)), rng.normal(size=(5, 3))
    Sigma = root @ root.T
    log_det = np.linalg.slogdet(2 * np.pi * Sigma).logabsdet
    got = gaussian.log_density(np.linalg.solve(root, X.T)[None], log_det)
    assert_allclose(got[0], stats.multivariate_normal(cov=Sigma).logpdf(X))


def test_conditioning_through_the_precision_is_the_theorems():
    rng = np.random.default_rng(0)
    mu, root, X = rng.normal(size=4), rng.normal(size=(4, 6)), rng.normal(size=(3, 4))
    Sigma, missing, pattern_of = root @ root.T, [[0, 1], [1, 3]], np.array([1, 0, 1])
    L = np.linalg.inv(Sigma)
    for x, p in zip(X, pattern_of, strict=True):
        x[missing[p]] = np.nan
    b = [(L @ (mu - np.nan_to_num(x)))[np.isnan(x)] for x in X]
    blocks = np.array([L[np.ix_(m, m)] for m in missing])
    got = gaussian.condition(blocks[None], np.transpose(b)[None], pattern_of)
    for i, (x, m) in enumerate(zip(X, np.isnan(X), strict=True)):
        mean, covariance = support.textbook_conditional(mu, Sigma, x)
        assert_allclose(got.mean[0, :, i], mean[m])
        assert_allclose(got.covariance[0, pattern_of[i]], covariance[m][:, m])
        assert_allclose(got.log_det[0, i], -np.log(np.linalg.det(covariance[m][:, m])))


def test_a_nearly_singular_precision_still_solves_its_equation():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(3, 3))).Q
    precision = axes * [1e10, 1, 1] @ axes.T
    b = precision @ rng.normal(size=(3, 20))
    mean = gaussian.condition(precision[None, None], b[None], np.zeros(20, int)).mean
    # An error e costs e' precision e / 2 of log-density.
    error = np.linalg.solve(precision, b) - mean[0]
    assert (error * (precision @ error)).sum(axis=0).max() < 1e-9


def test_the_floored_covariance_is_the_best_that_the_floor_allows():
    rng = np.random.default_rng(0)
    S = np.array([[1, 0.95], [0.95, 1]])
    variances, axes = gaussian.floored(S, 0.3)
    assert_allclose(variances, [0.3, 1.95])

    def elbo(Sigma):
        return -np.linalg.slogdet(Sigma).logabsdet - np.trace(np.linalg.solve(Sigma, S))

    others = [0.3 * np.eye(2) + A @ A.T for A in rng.normal(size=(300, 2, 2))]
    assert elbo(axes * variances @ axes.T) > max(map(elbo, others))
