"""The test of fit, where it cannot or should not be made."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from tests.package.support import two_clusters

TESTS = ls.datasets.load("holzinger_swineford").values


def test_a_model_that_was_not_fitted_to_these_rows():
    model = ls.FactorAnalysis(np.zeros(4), np.ones((4, 1)), np.ones(4))
    with pytest.warns(ls.FitWarning, match="not at its optimum"):
        model.test_of_fit(two_clusters())


def test_the_test_of_fit_says_when_it_cannot_be_made():
    X = ls.datasets.load("holzinger_swineford").values
    with pytest.raises(ValueError, match="0 degrees of freedom"):
        ls.fit_factor_analysis(X[:, :3], 1).model.test_of_fit(X[:, :3])
    with pytest.raises(ValueError, match="pass its sample size as n"):
        ls.fit_factor_analysis(X, 2).model.test_of_fit(np.cov(X.T))


def test_the_test_of_fit_takes_weights_and_notices_other_data():
    counts = np.random.default_rng(0).integers(1, 4, len(TESTS))
    model = ls.fit_factor_analysis(TESTS, 3, sample_weight=counts).model
    repeated = model.test_of_fit(TESTS.repeat(counts, axis=0))
    assert_allclose(model.test_of_fit(TESTS, sample_weight=counts), repeated)
    for other in (TESTS,), (np.corrcoef(TESTS.T), 301):
        with pytest.warns(ls.FitWarning, match="not at its optimum"):
            model.test_of_fit(*other)
