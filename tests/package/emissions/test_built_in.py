"""A family that is added as CONTRIBUTING.md says needs no change anywhere else."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src import emissions


@dataclass(frozen=True, eq=False)
class Exponential(ls.Poisson):
    def check(self, values, columns):
        assert not (values < 0).any()

    def log_density(self, block):
        return np.log(self.rates) @ block.observed - self.rates @ block.x, None

    def m_step(self, sums, held=()):
        return self._raised(sums[1] / sums[0])

    def score(self, sums):
        return sums[1] / self.rates - sums[0]


@pytest.mark.parametrize("fit", [ls.fit_mixture, ls.fit_hmm])
def test_its_rates_and_their_errors_are_those_of_the_two_groups_apart(monkeypatch, fit):
    monkeypatch.setitem(emissions.FAMILIES, "exponential", Exponential)
    rng, group = np.random.default_rng(0), np.arange(400) // 50 % 2
    X = pd.DataFrame({"x": rng.normal(50 * group), "wait": rng.exponential(1 + group)})
    found = fit(X, 2, families={"wait": "exponential"})
    rates = 1 / X["wait"].groupby(group).mean().to_numpy()
    assert_allclose(found.model.rates[:, 0], rates)
    errors = ls.standard_errors(found, X)
    assert_allclose(errors["rates"][:, 0], rates / np.sqrt(200), rtol=1e-6)


def test_a_wide_diagonal_family_makes_no_covariances():
    X = np.random.default_rng(0).normal(size=(30, 6000)) + 3 * np.c_[np.arange(30) % 2]
    X[:, 0] = np.arange(30) % 2 * 5
    model = ls.fit_mixture(X, 2, "diag", families={0: "poisson"}, n_starts=1).model
    assert_allclose(model.variances, [X[c::2, 1:].var(axis=0) for c in (0, 1)])
    with pytest.raises(ValueError, match="ask for variances"):
        _ = model.covariances
