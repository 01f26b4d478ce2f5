"""A reader's family: what two methods give, and what is said when they fall short."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lectures_src as ls
from tests.package.cases import Bells, Case, Waits, fitted
from tests.package.support import caught

both = pytest.mark.parametrize("fit", [ls.fit_mixture, ls.fit_hmm])
X = Case("mixture", "shared").rows(missing=0)


@both
def test_a_tied_parameter_reaches_the_maximum_of_the_built_in_family(fit):
    own, tied = fit(X[:, 0], 2, families=Bells), fit(X[:, 0], 2, "tied", n_starts=2)
    assert_allclose([own.log_likelihood, own.bic], [tied.log_likelihood, tied.bic])
    assert_allclose(own.model.means, tied.model.means[:, 0], atol=1e-4)
    assert_allclose(own.model.spread**2, tied.model.variances, atol=1e-4)


@both
def test_it_may_stand_beside_built_in_families(fit):
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 2], "c": X[:, 0] + X[:, 1] > 3})
    own = fit(frame, 2, "tied", families={"a": Bells}, n_starts=2).model
    assert [type(f) for f in own.emissions.values()] == [
        Bells,
        ls.Normal,
        ls.Categorical,
    ]
    assert {*own.sample(50, 0)[:, 2]} == {False, True}


@both
def test_a_matrix_is_not_taken_apart_because_it_has_as_many_rows_as_components(fit):
    @dataclass(frozen=True)
    class Tied:
        means: np.ndarray
        covariance: np.ndarray

        @classmethod
        def fit(cls, X, r):
            means = r.T @ X / np.c_[r.sum(axis=0)]
            return cls(means, (X.T @ X - means.T * r.sum(axis=0) @ means) / r.sum())

        def logpdf(self, X):
            normal = stats.multivariate_normal(cov=self.covariance)
            return np.reshape(normal.logpdf(X[:, None] - self.means), (len(X), -1))

    for Y in X[:, :2] * [1, 9], X[:, :2] * [-1, 9]:
        own, tied = fit(Y, 2, families=Tied, n_starts=2), fit(Y, 2, "tied", n_starts=2)
        assert_allclose(own.model.log_likelihood(Y), tied.log_likelihood)
        assert_allclose(own.bic, tied.bic)


@pytest.mark.parametrize("structure", ["mixture", "chain"])
def test_a_question_that_needs_more_says_what_to_add(structure):
    model = fitted(Case(structure, "own")).model
    with pytest.raises(ValueError, match=r"give Waits sample\(c, n, rng\)"):
        model.sample(3)
    with pytest.raises(ValueError, match="give Waits means"):
        model.impute([[np.nan] * 4])
    with pytest.raises(ValueError, match="name each one in families"):
        model.impute([[1, 2, 3, np.nan]])


class Transposed(Waits):
    def logpdf(self, X):
        return super().logpdf(X).T


class Forgetful(Waits):
    @classmethod
    def fit(cls, X, r):
        super().fit(X, r)


class Unprepared(Waits):
    def logpdf(self, X):
        return stats.expon.logpdf(X[:, None], scale=self.scales).sum(axis=2)


@both
@pytest.mark.parametrize(
    ("family", "message"),
    [
        (Transposed, "Transposed.logpdf must return n x K"),
        (Forgetful, "Forgetful.fit must return a Forgetful"),
        (Unprepared, "Name each column in families"),
        (dict, r"dataclass with the methods fit\(X, r\) and logpdf"),
        ("student", "families must be"),
        ({"e": "poisson"}, "families names 'e', but the columns are 0 to 3"),
    ],
)
def test_a_readers_slips_are_named(fit, family, message):
    with pytest.raises(ValueError, match=message):
        fit(Case("mixture", "own").rows(), 2, families=family, n_starts=2)


@dataclass(frozen=True)
class Bell:
    means: np.ndarray
    deviations: np.ndarray

    @classmethod
    def fit(cls, X, r):
        means = X[:, 0] @ r / r.sum(axis=0)
        return cls(means, np.sqrt(np.average((X - means) ** 2, 0, r)))

    def logpdf(self, X):
        return stats.norm.logpdf(X, self.means, self.deviations)


class FlooredBell(Bell):
    floor = 1e-3

    @classmethod
    def fit(cls, X, r):
        free = Bell.fit(X, r)
        return cls(free.means, free.deviations.clip(cls.floor))


class WideBell(FlooredBell):
    floor = 0.06


@dataclass(frozen=True)
class Laplace:
    medians: np.ndarray
    scales: np.ndarray

    @classmethod
    def fit(cls, X, r):
        x = np.broadcast_to(X, r.shape)
        medians = np.quantile(x, 0.5, axis=0, weights=r, method="inverted_cdf")
        return cls(medians, np.average(abs(X - medians), 0, r))

    def logpdf(self, X):
        return stats.laplace.logpdf(X, self.medians, self.scales)


@dataclass(frozen=True)
class Tens:
    """Counts of packs of ten."""

    rates: np.ndarray

    @classmethod
    def fit(cls, X, r):
        return cls(X[:, 0] / 10 @ r / r.sum(axis=0))

    def logpdf(self, X):
        return stats.poisson.logpmf(X / 10, self.rates)


PAIR = np.random.default_rng(0).normal(np.repeat([0, 4], 60))


@both
@pytest.mark.parametrize("family", [Bell, FlooredBell])
@pytest.mark.parametrize("decimals", [0, 1])
def test_select_passes_over_a_spike_on_rounded_values(fit, family, decimals):
    chosen = ls.select(fit, PAIR.round(decimals), range(1, 5), families=family).best
    built_in = fit(PAIR.round(decimals), 2)
    assert_allclose(chosen.bic, built_in.bic, atol=1e-3)


@pytest.mark.parametrize("rows", [[9.0], [9.0] * 20])
def test_a_collapse_is_named(rows):
    family = FlooredBell(np.array([0.0, 4, 9]), np.array([1, 1, 0.1]))
    start = ls.Mixture([0.4, 0.4, 0.2], family, ["x"])
    with pytest.warns(ls.FloorWarning, match="collapsed .* 'x', in component 2"):
        ls.run_em(start, np.r_[PAIR.round(1), rows])


def test_a_class_of_zeros_is_no_collapse():
    packs = np.r_[np.zeros(80), np.random.default_rng(0).poisson(5, 120)]
    own = ls.select(ls.fit_mixture, 10 * packs, [1, 2], families=Tens).best
    built_in = ls.fit_mixture(packs, 2, families="poisson")
    assert_allclose(own.bic, built_in.bic, atol=1e-3)


@both
def test_a_density_with_a_corner_has_no_standard_errors(fit):
    x = np.random.default_rng(0).laplace(np.repeat([0, 8], 100))
    with pytest.raises(ValueError, match="Laplace has a corner"):
        ls.standard_errors(fit(x, 2, families=Laplace, n_starts=2), x)


@both
def test_a_value_that_the_family_cannot_generate_is_named(fit):
    frame = pd.DataFrame({"x": PAIR[:6], "sold": [0, 10, 20, 25, 50, 60]})
    with pytest.raises(ValueError, match=r"Tens cannot .* \[25\.0\] of column 'sold'"):
        fit(frame, 2, families={"sold": Tens})


def test_a_component_of_one_row_does_not_win_the_search():
    for seed in range(6):
        x = np.random.default_rng(seed).standard_t(5, 100)
        fit, _ = caught(ls.fit_mixture, x, 3, families=WideBell)
        assert 100 * fit.model.weights.min() > 1.5


def test_a_collapse_is_found_in_a_column_that_is_mostly_missing():
    x = np.r_[PAIR.round(1), [9.0] * 20, [np.nan] * 280]
    family = FlooredBell(np.array([0.0, 4, 9]), np.array([1, 1, 0.1]))
    beside = ls.Poisson([[3]] * 3)
    start = ls.Mixture([0.4, 0.4, 0.2], {"x": family, "k": beside})
    _, said = caught(ls.run_em, start, np.c_[x, np.resize([2, 3, 4], 420)])
    assert "in component 2. That inflates" in str(said)
