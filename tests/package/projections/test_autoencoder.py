"""The linear autoencoder, and the four routes to the principal subspace."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.optimize import approx_fprime

import lectures_src as ls

TESTS = ls.datasets.load("holzinger_swineford")
DIGITS = ls.datasets.load("digits").values


def eigen(X, k):
    variances, axes = np.linalg.eigh(np.cov(np.asarray(X).T, bias=True))
    return variances[::-1], axes[:, ::-1][:, :k]


def rebuild(network, X):
    return network.inverse_transform(network.transform(X))


def test_too_much_weight_decay_says_how_many_units_it_switched_off():
    variances, _ = eigen(TESTS, 3)
    with pytest.warns(ls.FitWarning, match="switched off 2 of the 3"):
        ls.train_autoencoder(TESTS, 3, weight_decay=variances[:2].mean())


def test_running_out_of_steps_warns_unless_tol_is_zero():
    with pytest.warns(ls.ConvergenceWarning, match="Raise max_iter"):
        warned = ls.train_autoencoder(TESTS, 3, max_iter=3)
    silent = ls.train_autoencoder(TESTS, 3, max_iter=3, tol=0)
    assert_array_equal(warned.decoder, silent.decoder)


@pytest.mark.parametrize(("k", "seed"), [(2, 0), (5, 1), (10, 2)])
def test_four_methods_find_one_subspace_of_the_digits(k, seed):
    rng = np.random.default_rng(seed)
    X = DIGITS + rng.uniform(size=DIGITS.shape)  # as for every likelihood on digits
    start = ls.ProbabilisticPCA(np.zeros(64), rng.normal(size=(64, k)), 1.0)
    subspaces = {
        "eigenvectors": ls.pca(X, k).components.T,
        "iteration": ls.pca(X, k, method="iterative", rng=seed).components.T,
        "autoencoder": ls.train_autoencoder(X, k, rng=seed).decoder,
        "EM": ls.run_em(start, X, accelerate=True).model.loadings,
    }
    assert subspace_angles(start.loadings, subspaces["eigenvectors"])[0] > 1
    for a, b in combinations(subspaces, 2):
        assert subspace_angles(subspaces[a], subspaces[b])[0] < 1e-4, (a, b)


@pytest.mark.parametrize("gamma", [0, 0.7])
def test_loss_and_gradients_match_the_definition(gamma):
    rng = np.random.default_rng(0)
    X, mean, weights = rng.normal(size=(7, 4)), rng.normal(size=4), rng.normal(size=16)

    def definition(weights):
        V, W = weights[:8].reshape(2, 4), weights[8:].reshape(4, 2)
        errors = [np.sum((x - mean - W @ V @ (x - mean)) ** 2) for x in X]
        return np.mean(errors) + gamma * weights @ weights

    V, W = weights[:8].reshape(2, 4), weights[8:].reshape(4, 2)
    network = ls.LinearAutoencoder(mean, V, W)
    # The loss is quadratic in any one weight, so central differences are exact.
    slopes = sum(approx_fprime(weights, definition, h) for h in (0.1, -0.1)) / 2
    assert_allclose(network.loss(X, gamma), definition(weights), rtol=1e-12)
    assert_allclose(np.append(*network.gradients(X, gamma)), slopes, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "k"), [("digits", 13), ("wine", 2), ("faithful", 1)])
def test_defaults_reach_the_least_error_on_unscaled_data(name, k, seed):
    X = ls.datasets.load(name).values
    variances, axes = eigen(X, k)
    network = ls.train_autoencoder(X, k, rng=seed)
    assert subspace_angles(network.decoder, axes)[0] < 1e-3
    assert_allclose(network.loss(X), variances[k:].sum(), rtol=1e-5)


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e8), (1e-9, 0), (1e9, -1e12)])
@pytest.mark.parametrize("gamma", [0, 0.5])
def test_origin_and_overall_scale_do_not_matter(scale, shift, gamma):
    X = scale * TESTS.values + shift
    moved = ls.train_autoencoder(X, 3, weight_decay=gamma * scale**2)
    network = ls.train_autoencoder(TESTS, 3, weight_decay=gamma)
    moved_back = (rebuild(moved, X) - shift) / scale
    assert_allclose(moved_back, rebuild(network, TESTS), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_weight_decay_gives_the_axes_and_their_variances(seed):
    variances, axes = eigen(DIGITS, 4)
    network = ls.train_autoencoder(DIGITS, 4, weight_decay=20, rng=seed)
    left, s, _ = np.linalg.svd(network.decoder, full_matrices=False)
    assert_allclose(np.abs(left.T @ axes), np.eye(4), atol=1e-3)
    assert_allclose(20 / (1 - s**2), variances[:4], rtol=1e-3)
    assert_allclose(network.encoder, network.decoder.T, atol=1e-4)


@pytest.mark.parametrize("largest", [1e9, 1e14])
def test_an_axis_too_faint_to_learn_is_not_called_converged(largest):
    X = np.random.default_rng(0).normal(size=(200, 4)) * [largest, 3, 2, 1]
    with pytest.warns(ls.ConvergenceWarning, match="similar scales"):
        ls.train_autoencoder(X, 2, max_iter=300)


def test_a_decay_too_small_to_sort_the_axes_warns():
    with pytest.warns(ls.ConvergenceWarning, match="weight_decay"):
        ls.train_autoencoder(TESTS, 3, weight_decay=1e-9, max_iter=300)


@pytest.mark.parametrize(("n", "d", "rank"), [(50, 6, 2), (4, 300, 2), (5, 3, 0)])
def test_more_units_than_dimensions_rebuild_the_data(n, d, rank):
    rng = np.random.default_rng(0)
    X = 0.1 + rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d))
    assert_allclose(rebuild(ls.train_autoencoder(X, 3), X), X, atol=1e-8)


def test_the_encoder_ignores_constant_columns():
    network = ls.train_autoencoder(DIGITS + 0.1, 2)
    assert_allclose(network.encoder[:, DIGITS.std(axis=0) == 0], 0, atol=1e-12)


def test_weights_count_as_repeated_rows():
    X, counts = TESTS.values[:40], np.arange(40) % 4
    weighted = ls.train_autoencoder(X, 2, weight_decay=0.3, sample_weight=counts)
    repeated = ls.train_autoencoder(X.repeat(counts, axis=0), 2, weight_decay=0.3)
    assert_allclose(rebuild(weighted, X), rebuild(repeated, X), atol=1e-3)


def test_a_network_is_repeatable_frozen_and_matches_columns_by_name():
    frame = pd.DataFrame(TESTS.values, columns=TESTS.columns)
    network = pickle.loads(pickle.dumps(ls.train_autoencoder(frame, 2)))
    again = ls.train_autoencoder(frame, 2)
    assert_array_equal(frame, TESTS.values)
    assert_array_equal(network.decoder, again.decoder)
    assert_allclose(network.transform(frame.iloc[:, ::-1]), again.transform(frame))
    with pytest.raises(ValueError, match="read-only"):
        again.decoder[0, 0] = 1


NETWORK = ls.LinearAutoencoder([0, 0], [[1, 0]], [[1], [0]])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ls.train_autoencoder([[1, np.nan], [2, 3]], 1), "missing"),
        (lambda: ls.train_autoencoder([[1, np.inf], [2, 3]], 1), "infinite"),
        (lambda: ls.train_autoencoder(TESTS, 0), "n_components"),
        (lambda: ls.train_autoencoder(TESTS, 10), "at most 9"),
        (lambda: ls.train_autoencoder(TESTS, 2, weight_decay=-1), "weight_decay"),
        (lambda: ls.train_autoencoder(TESTS, 2, tol=np.nan), "tol"),
        (lambda: ls.train_autoencoder(TESTS, 2, max_iter=0), "max_iter"),
        (lambda: ls.LinearAutoencoder([0, 0], [[1, 0]], [[1, 0]]), "decoder"),
        (lambda: ls.LinearAutoencoder([0], [[1]], [[1]], ("a", "b")), "2 names"),
        (lambda: NETWORK.transform([[1, 2, 3]]), "3 column"),
        (lambda: NETWORK.inverse_transform([[1, 2]]), "2 column"),
        (lambda: NETWORK.loss([[1, np.nan], [2, 3]]), "missing"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
