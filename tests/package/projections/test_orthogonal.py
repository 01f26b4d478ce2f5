"""The orthogonal-noise generator, against its definition written out with SciPy."""

import dataclasses
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, stats

import lectures_src as ls
from lectures_src import datasets

MEAN = np.array([1.0, -2.0, 3.0, 0.5])
W = np.array([[2.0, 0.3], [1.0, -1.0], [0.0, 1.5], [-1.0, 0.2]])
NAMES = ("a", "b", "c", "d")


@pytest.fixture(params=[0.3, 4.0, 50.0], ids=["small", "between", "large"])
def model(request):
    """Noise below both kept variances, between them, and above both."""
    return ls.OrthogonalNoisePCA(MEAN, W, request.param, NAMES)


def mixing(model):
    """The matrix A with x = mean + A u for standard normal u, whose head is z."""
    across = np.sqrt(model.noise_variance) * linalg.null_space(W.T)
    return np.hstack([W, across])


def test_covariance_and_density_follow_the_definition(model):
    Sigma = mixing(model) @ mixing(model).T
    X = np.random.default_rng(0).normal(size=(5, 4))
    assert_allclose(model.covariance, Sigma, atol=1e-12)
    assert_allclose(model.logpdf(X), stats.multivariate_normal(MEAN, Sigma).logpdf(X))


def test_transform_recovers_the_position_exactly(model):
    u = np.random.default_rng(0).normal(size=(20, 4))
    assert_allclose(model.transform(MEAN + u @ mixing(model).T), u[:, :2], atol=1e-12)


def test_gaps_are_conditioned_on(model):
    A, x = mixing(model), np.array([0.5, np.nan, 2.0, np.nan])
    o, m = [0, 2], [1, 3]
    u = np.linalg.pinv(A[o]) @ (x - MEAN)[o]  # the posterior mean of u
    free = A[m] @ linalg.null_space(A[o])
    given = model.condition(x)
    assert isinstance(given, ls.Gaussian)
    assert given.columns == ("b", "d")
    assert_allclose(given.mean, (MEAN + A @ u)[m])
    assert_allclose(given.covariance, free @ free.T)
    assert_allclose(model.impute([x]), [MEAN + A @ u])
    assert_allclose(model.transform([x]), [u[:2]])
    marginal = stats.multivariate_normal(MEAN[o], A[o] @ A[o].T)
    assert_allclose(model.logpdf([x]), marginal.logpdf(x[o]))


def test_a_row_of_gaps_says_nothing(model):
    empty = [[np.nan] * 4]
    assert_array_equal(model.logpdf(empty), [0])
    assert_allclose(model.impute(empty), [MEAN])
    assert_allclose(model.transform(empty), [[0, 0]], atol=1e-12)


def test_samples_have_standard_positions_and_independent_noise(model):
    u = np.linalg.solve(mixing(model), (model.sample(40_000, rng=0) - MEAN).T)
    assert_allclose(u.mean(axis=1), 0, atol=0.03)
    assert_allclose(np.cov(u), np.eye(4), atol=0.04)
    assert_array_equal(model.sample(3, rng=1), model.sample(3, rng=1))


def test_columns_are_matched_by_name(model):
    X = np.array([[1.0, 2.0, 3.0, 4.0], [0.0, np.nan, 1.0, -1.0]])
    frame = pd.DataFrame(X, columns=NAMES)[["c", "a", "d", "b"]]
    assert_allclose(model.transform(frame), model.transform(X))
    assert_allclose(model.logpdf(frame), model.logpdf(X))
    assert_allclose(model.impute(frame), model.impute(X)[:, [2, 0, 3, 1]])


def test_it_is_frozen_and_pickles(model):
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.noise_variance = 1.0
    assert not model.loadings.flags.writeable
    assert_array_equal(pickle.loads(pickle.dumps(model)).covariance, model.covariance)
    changed = dataclasses.replace(model, noise_variance=1.0)
    assert_allclose(changed.covariance, mixing(changed) @ mixing(changed).T, atol=1e-12)
    assert model.n_parameters == 4 + (8 - 1) + 1


@pytest.mark.parametrize("k", [1, 3, 8])
def test_from_pca_is_the_distribution_that_em_finds(k):
    data = datasets.load("holzinger_swineford")
    model = ls.OrthogonalNoisePCA.from_pca(ls.pca(data, k))
    assert model.columns == data.columns
    assert_allclose(model.covariance, ls.fit_ppca(data, k).model.covariance, atol=1e-4)
    Z = model.transform(data)
    assert_allclose(Z.T @ Z / len(Z), np.eye(k), atol=1e-10)


def test_from_pca_with_tied_eigenvalues():
    X = np.vstack([np.eye(5), -np.eye(5)]) @ stats.ortho_group.rvs(5, random_state=0)
    model = ls.OrthogonalNoisePCA.from_pca(ls.pca(X, 2))
    assert_allclose(model.covariance, np.eye(5) / 5, atol=1e-12)


def test_wide_data_count_zero_eigenvalues_and_need_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(10, 3000))
    result = ls.pca(X, 2)
    tracemalloc.start()
    model = ls.OrthogonalNoisePCA.from_pca(result)
    model.logpdf(X), model.transform(X), model.sample(2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 3000**2 / 10
    discarded = linalg.svdvals(X - X.mean(axis=0))[2:] ** 2 / 10
    assert_allclose(model.noise_variance, discarded.sum() / 2998)


@pytest.mark.parametrize(
    ("loadings", "noise", "cause"),
    [
        (W[:, [0, 0]], 1, "independent"),
        (np.eye(4), 1, "fewer than 4"),
        (W.T, 1, "loadings must have shape"),
        (W * np.nan, 1, "NaN"),
        (W, 0, "noise_variance must be positive"),
    ],
)
def test_bad_parameters_are_named(loadings, noise, cause):
    with pytest.raises(ValueError, match=cause):
        ls.OrthogonalNoisePCA(MEAN, loadings, noise)


@pytest.mark.parametrize(("shape", "k"), [((20, 3), 3), ((3, 6), 2)])
def test_from_pca_needs_some_variance_left(shape, k):
    result = ls.pca(np.random.default_rng(0).normal(size=shape), k)
    with pytest.raises(ValueError, match="fewer components"):
        ls.OrthogonalNoisePCA.from_pca(result)


def test_a_wrong_width_is_refused(model):
    with pytest.raises(ValueError, match="3 column"):
        model.transform(np.ones((2, 3)))


def test_it_gives_its_latent_values_and_total_as_its_siblings_do(model):
    X, z = model.sample(5, rng=0, return_states=True)
    u = np.linalg.solve(mixing(model), (X - MEAN).T)
    assert_allclose(z, u[: z.shape[1]].T, atol=1e-12)
    normal = stats.multivariate_normal(MEAN, mixing(model) @ mixing(model).T)
    assert_allclose(model.log_likelihood(X), normal.logpdf(X).sum())
