"""Diagonal mixtures need no d x d matrix."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from benchmarks.measure import peak_bytes
from tests.package import support
from tests.package.support import SHAPES, two_clusters


@pytest.mark.parametrize("shape", ["diag", "spherical"])
def test_a_diagonal_mixture_of_any_width(shape):
    X = np.random.default_rng(0).normal(size=(20, 6000))
    X[10:] += 5
    fits = []
    assert (
        peak_bytes(lambda: fits.append(ls.fit_mixture(X, 2, shape, n_starts=1)))
        < 6000**2
    )
    model = pickle.loads(pickle.dumps(fits[0].model))
    expected = np.array([X[:10].var(axis=0), X[10:].var(axis=0)])
    if shape == "spherical":
        expected[:] = expected.mean(axis=1, keepdims=True)
    assert_allclose(model.variances, expected)
    assert model.logpdf(X).sum() == pytest.approx(fits[0].log_likelihood)
    assert ls.run_em(model, X).converged
    assert "variances=" in repr(model)
    with pytest.raises(ValueError, match=r"limit is 256 MiB.*variances"):
        _ = model.covariances


@pytest.mark.parametrize("shape", SHAPES)
def test_variances_are_the_diagonals_of_the_covariances(shape):
    start = support.random_model(shape, np.random.default_rng(0))
    model = ls.run_em(start, two_clusters(), max_iter=2, tol=0).model
    assert_allclose(model.variances, model.covariances.diagonal(0, 1, 2))
    assert not np.allclose(model.variances, start.variances)
