"""BIC chooses among the fits that can be believed, and the table says why."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src import plots
from tests.package.support import SHAPES, caught, hide, two_clusters


def noise(seed):
    return np.random.default_rng(seed).normal(size=(40, 4))


def size(selection):
    return len(selection.best.model.weights)


@pytest.fixture(scope="module")
def judged():
    X = ls.datasets.load("judges")
    return caught(ls.select_mixture, X, [1, 4, 50], n_starts=200)


def test_a_spurious_fit_with_the_lowest_bic_is_passed_over(judged):
    judges, warned = judged
    assert not warned
    assert judges.fits[4, "full"].bic < judges.best.bic
    assert judges.best is judges.fits[1, "full"]
    chosen, spurious, impossible = judges.table["verdict"]
    assert chosen == "chosen" and spurious.startswith("too few rows in component")
    assert impossible == "more components than rows"
    assert judges.table["full, K = 4", "BIC"] == judges.fits[4, "full"].bic
    assert spurious in repr(judges) and spurious in judges._repr_html_()
    assert repr(pickle.loads(pickle.dumps(judges))) == repr(judges)


def test_the_plot_rings_the_choice_and_not_the_lowest(judged):
    judges, _ = judged
    ax = plots.bic(judges)
    lines = {line.get_label(): line.get_xydata() for line in ax.lines}
    (hollow,) = (line for line in ax.lines if line.get_markerfacecolor() == "white")
    plt.close(ax.figure)
    assert_allclose(lines["chosen"], [[1, judges.best.bic]])
    assert_allclose(hollow.get_xydata(), [[4, judges.fits[4, "full"].bic]])
    assert "passed over" in lines and "lowest" not in lines


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_one_cluster(seed):
    assert size(ls.select_mixture(noise(seed), range(1, 4), n_starts=8)) == 1


@pytest.mark.parametrize(("rows", "spread"), [(6, 1), (8, 0.3)])
def test_a_small_cluster_that_is_real_is_chosen_without_a_warning(rows, spread):
    X = noise(0)
    X[:rows] = spread * X[:rows] + 5
    selection = ls.select_mixture(X, range(1, 4), n_starts=8)
    assert_allclose(40 * selection.best.model.weights, [40 - rows, rows], atol=0.01)


def test_a_fit_on_the_floor_is_passed_over_and_its_warning_withheld():
    x = np.r_[two_clusters(n=100)[:, 0], [40] * 10]
    selection = ls.select_mixture(x, [1, 3], n_starts=4)
    assert selection.passed_over[3, "full"] == "a variance is on the floor"
    assert selection.fits[3, "full"].bic < selection.best.bic


def test_with_no_sound_candidate_the_simplest_is_chosen_and_warns():
    X = two_clusters(n=60)[:, [0, 1, 1]]
    selection, said = caught(ls.select_mixture, X, [2, 1], n_starts=2)
    assert size(selection) == 1 and "No candidate is sound" in said[ls.FitWarning]
    assert ls.CollinearityWarning in said
    assert selection.table["full, K = 1", "verdict"].startswith("chosen, but")


def test_every_type_competes_with_weights_and_missing_values():
    X = np.random.default_rng(0).normal(size=(120, 3))
    X[:50, 0] += 9
    X, keywords = hide(X, 0.05), {"sample_weight": [1, 2] * 60, "n_starts": 2}
    selection = ls.select_mixture(X, [1, 2], SHAPES, **keywords)
    bic = {(K, s): ls.fit_mixture(X, K, s, **keywords).bic for K, s in selection.fits}
    assert len(bic) == 8 and size(selection) == 2
    assert selection.best is selection.fits[min(bic, key=bic.get)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3,), "use fit_mixture"),
        (([],), "must not be empty"),
        (([1, 0],), "Each of n_components"),
        (([1], ["full", "round"]), "round"),
        (([41, 42],), "more than the 40 usable"),
    ],
)
def test_bad_candidates_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ls.select_mixture(noise(0), *arguments)


def test_a_spurious_maximum_does_not_hide_a_real_cluster(monkeypatch):
    X = noise(3)
    X[:8, 0] += 6
    thin = np.isin(range(40), [0, 2, 4, 5, 6])  # five rows that nearly lie in a plane
    means, covariances = zip(
        *((X[r].mean(0), np.cov(X[r].T)) for r in (~thin, thin)), strict=True
    )
    start = ls.GaussianMixture([7 / 8, 1 / 8], means, covariances)

    def unlucky(X, K, covariance_type, **keywords):
        if (K, covariance_type) == (2, "full"):
            return ls.run_em(start, X)
        return ls.fit_mixture(X, K, covariance_type, **keywords)

    monkeypatch.setattr("lectures_src.inference.selection.fit_mixture", unlucky)
    spurious, said = caught(ls.run_em, start, X)
    best = ls.select_mixture(X, [1, 2]).best
    assert ls.SmallComponentWarning in said and spurious.bic < best.bic
    assert list(best.model.predict(X)) == [1] * 8 + [0] * 32


def test_the_default_range_goes_on_to_nine_clusters_and_a_given_one_names_its_edge():
    centres = 8.0 * np.array([*np.ndindex(3, 3)])
    X = centres.repeat(30, axis=0) + np.random.default_rng(0).normal(size=(270, 2))
    selection = ls.select_mixture(X, n_starts=4)
    assert size(selection) == 9 and len(selection.fits) == 12
    assert selection.table["full, K = 9", "verdict"] == "chosen"
    for sizes, K, why in ([3, 6], 6, "BIC was still falling"), ([9, 10], 9, "no small"):
        table = ls.select_mixture(X, sizes, n_starts=4).table
        assert table[f"full, K = {K}", "verdict"].startswith(f"chosen, but {why}")


TESTS = ls.datasets.load("holzinger_swineford")
COAL = ls.datasets.load("coal")


@pytest.mark.parametrize(
    ("fit", "X", "keywords", "K"),
    [
        (ls.fit_mixture, two_clusters(n=120), {"covariance_type": "tied"}, 2),
        (ls.fit_hmm, COAL, {"families": "poisson"}, 2),
        (ls.fit_latent_classes, ls.datasets.load("role_conflict"), {}, 2),
        (ls.fit_factor_analysis, TESTS, {}, 3),
        (ls.fit_ppca, two_clusters(0), {}, 1),
        (ls.fit_factor_mixture, two_clusters(n=120), {"n_factors": 1}, 2),
    ],
)
def test_every_fit_function_is_compared_by_its_own_bic(fit, X, keywords, K):
    selection, _ = caught(ls.select, fit, X, [1, K, K + 1], **keywords)
    assert selection.best is selection.fits[K]
    assert selection.best.bic == fit(X, K, **keywords).bic


def test_factors_are_tried_until_there_are_too_many():
    selection = ls.select(ls.fit_factor_analysis, two_clusters(0), n_starts=1)
    assert selection.best is selection.fits[1]
    assert selection.passed_over == {
        2: "not identified",
        3: "not identified",
        4: "as many factors as columns",
    }


def test_a_readers_function_needs_no_keywords():
    table = ls.datasets.load("ability_cov")
    selection = ls.select(
        lambda S, k: ls.fit_factor_analysis_cov(S, S.n, k, n_starts=2), table, [1, 2, 3]
    )
    assert selection.best is selection.fits[2]
    with pytest.raises(ValueError, match="fits with a BIC"):
        ls.select(ls.pca, TESTS)


def test_a_collapsed_fit_is_given_up_unless_it_is_chosen(monkeypatch):
    monkeypatch.setattr("lectures_src.inference.selection.FIRST_LOOK", 1)
    x = np.r_[two_clusters(2, 100)[:, 0], [40] * 10]
    selection, _ = caught(ls.select_mixture, x, [1, 3], n_starts=2)
    assert selection.fits[3, "full"].n_iter == 1 and selection.best.converged
    assert caught(ls.select_mixture, x, [3], n_starts=2)[0].best.converged


def test_the_size_is_the_one_that_no_keyword_gives():
    S = ls.datasets.load("ability_cov")
    selection = ls.select(ls.fit_factor_analysis_cov, S, [1, 2], n=S.n)
    assert selection.best.bic == ls.fit_factor_analysis_cov(S, S.n, 2).bic
    X, quick = ls.datasets.load("holzinger_swineford"), {"n_starts": 1, "tol": 1}
    for given, shapes in ("n_components", [(1, 9, 2)]), ("n_factors", [(2, 9, 1)]):
        fits = ls.select(ls.fit_factor_mixture, X, [2], **{given: 1}, **quick).fits
        assert [fit.model.loadings.shape for fit in fits.values()] == shapes
