"""The search finds the maximum that matters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import lectures_src as ls
from tests.package.classics import CLASSIC
from tests.package.support import FITS, MIXTURES, caught, two_clusters

every_mixture = pytest.mark.parametrize("kind", MIXTURES)


def test_a_gross_outlier_may_collapse_a_component():
    with pytest.warns(ls.FloorWarning, match="component 2"):
        fit = ls.fit_mixture(np.r_[two_clusters(n=100)[:, 0], [40] * 10], 3)
    assert_allclose(fit.model.weights * 110, [50, 50, 10], atol=0.5)


@pytest.mark.parametrize("shape", ["full", "diag", "spherical"])
@pytest.mark.parametrize(("count", "value"), [(100, 20), (10, 99), (1, 9999)])
def test_a_real_spike_gets_its_own_component(shape, count, value):
    X = np.r_[two_clusters(), np.full((count, 4), value)]
    with pytest.warns(ls.FloorWarning, match="component 2"):
        model = ls.fit_mixture(X, 3, shape).model
    assert_allclose(model.weights * len(X), [200, 200, count], atol=0.5)


def test_twins_do_not_win_merely_by_staying_off_the_floor():
    x = np.random.default_rng(0).normal(0, 1.5, 300).round()
    with pytest.warns(ls.FloorWarning):
        assert ls.fit_mixture(x, 8).at_floor


def test_the_default_fit_does_not_stop_on_murrays_saddle():
    entry = CLASSIC["murray"]
    fit = ls.fit_gaussian(np.array([entry["x1"], entry["x2"]], dtype=float).T)
    assert fit.log_likelihood >= entry["maximum_positive"]["loglik"] - 1e-8


def test_overlapping_pair_reaches_a_general_optimisers_answer():
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(0, 1, 4500), rng.normal(2.5, 1, 500)])

    def loss(t):
        p = special.expit(t[0])
        first, second = (stats.norm.pdf(x, m, np.exp(s)) for m, s in (t[1:3], t[3:]))
        return -np.log((1 - p) * first + p * second).sum()

    best = optimize.minimize(loss, [-2, 0, 0, 2.5, 0])
    assert ls.fit_mixture(x, 2).log_likelihood == pytest.approx(-best.fun, abs=1e-4)


@every_mixture
def test_distant_clusters_keep_their_own_variances(kind):
    fit = FITS[kind](two_clusters(gap=1e4))
    near = FITS[kind](two_clusters(gap=50))
    assert not fit.at_floor
    assert_allclose(fit.model.covariances, near.model.covariances, atol=1e-4)
    assert_allclose(fit.model.covariances[:, 0, 0], 1, atol=0.3)


@pytest.mark.parametrize("seed", range(3))
def test_rounded_data_collapse_loudly_and_bic_picks_one(seed):
    x = np.random.default_rng(seed).normal(0, 1.5, 300).round()
    bic = {}
    for K in range(1, 9):
        fit, said = caught(ls.fit_mixture, x, K)
        collapsed = fit.model.covariances.min() < 1e-6
        assert fit.at_floor == collapsed == (ls.FloorWarning in said)
        bic[K] = np.inf if collapsed else fit.bic
    assert min(bic, key=bic.get) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_cluster_in_large_data_is_found(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60_000, 3))
    X[:30_000, 0] += 7
    X[:30] += [0, 12, 0]
    weights = ls.fit_mixture(X, 3).model.weights
    assert_allclose(np.sort(weights), [0.0005, 0.4995, 0.5], atol=2e-4)


@pytest.mark.parametrize("seed", range(2))
def test_a_rare_cluster_in_many_dimensions_is_found(seed):
    X = np.random.default_rng(seed).normal(size=(30_000, 20))
    X[:15_000, 0] += 7
    X[:120] += 2 * np.r_[0, np.resize([1, -1], 19)]
    weights = ls.fit_mixture(X, 3).model.weights
    assert_allclose(np.sort(weights), [0.004, 0.496, 0.5], atol=5e-4)
