"""The one-call pictures draw the right numbers, whatever the table looks like."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import lectures_src as ls
from lectures_src import datasets, plots

NAMES = ["from $\\oops to $", "why " * 60 + "first", "why " * 60 + "last", "a\nb"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 1)) + rng.normal(size=(120, 4))
    X[:40, [0, 2]] += 9
    return pd.DataFrame(X, columns=NAMES)


@pytest.fixture(scope="module")
def mixture(table):
    return ls.fit_mixture(table, 2, n_starts=2)


def texts(labels):
    return [label.get_text() for label in labels]


def lines(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_every_picture_uses_the_axes_given_or_a_new_figure(table, mixture):
    for picture, *arguments in [
        (plots.convergence, mixture),
        (plots.mixture_ellipses, mixture.model, table),
        (plots.bic, [mixture]),
        (plots.scree, ls.pca(table, 3)),
        (plots.loadings, ls.fit_ppca(table, 2).model),
        (plots.gaps, table),
        (plots.profiles, ls.fit_latent_classes(table > 2, 1).model),
        (plots.states, ls.fit_hmm(table, 1).model, table),
    ]:
        _, (given, current) = plt.subplots(2)
        assert picture(*arguments, ax=given) is given
        assert given.has_data() and given.get_xlabel()
        fresh = picture(*arguments)
        assert not current.has_data()
        fresh.figure.canvas.draw()  # fails on mathtext, or names too long to lay out


def test_convergence_shows_the_history_and_admits_an_early_stop(table, mixture):
    start = ls.GaussianMixture([0.5, 0.5], np.eye(2, 4), [np.eye(4)] * 2)
    fit = ls.run_em(start, table, max_iter=2, tol=0)
    ((label, points),) = lines(plots.convergence(fit)).items()
    assert_array_equal(points.T, [[0, 1, 2], fit.history])
    assert label.startswith("not converged")
    assert next(iter(lines(plots.convergence(mixture)))).startswith("converged")


def assert_is_contour(patch, mean, covariance):
    angles = np.linspace(0, 6, 7)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = patch.get_patch_transform().transform(circle) - mean
    assert_allclose(np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1), 4)


def test_ellipses_are_marginals_on_the_columns_that_separate(table, mixture):
    for model in mixture.model, ls.fit_factor_mixture(table, 2, 1, n_starts=2).model:
        ax = plots.mixture_ellipses(model, table[NAMES[::-1]])
        assert_array_equal(ax.collections[0].get_offsets(), table.iloc[:, [0, 2]])
        assert ax.get_xlabel() == NAMES[0]
        assert len(ax.patches) == 2
        for c, patch in enumerate(ax.patches):
            assert_is_contour(
                patch, model.means[c, ::2], model.covariances[c, ::2, ::2]
            )
        colours = ax.collections[0].get_facecolors()[:, :3]
        assert (colours[:40] == ax.patches[1].get_edgecolor()[:3]).all()
        assert (colours[40:] == ax.patches[0].get_edgecolor()[:3]).all()


def test_columns_are_chosen_by_name_or_position(table, mixture):
    ax = plots.mixture_ellipses(mixture.model, table, columns=[NAMES[3], 1])
    assert_array_equal(ax.collections[0].get_offsets(), table.iloc[:, [3, 1]])
    for columns in ["absent", 0], [0, 4], [0, 1, 2], []:
        with pytest.raises(ValueError, match=r"one or two|but the columns are"):
            plots.mixture_ellipses(mixture.model, table, columns=columns)


def test_a_row_with_a_missing_value_is_drawn_hollow_at_its_conditional_mean():
    model = ls.GaussianMixture([1], [[0, 0]], [[[1, 0.5], [0.5, 1]]])
    ax = plots.mixture_ellipses(model, [[1, 1], [2, np.nan]])
    solid, hollow = ax.collections[:2]
    assert_allclose(solid.get_offsets(), [[1, 1]])
    assert_allclose(hollow.get_offsets(), [[2, 1]])
    assert hollow.get_facecolors().size == 0
    plots.mixture_ellipses(model, [[2, np.nan]]).figure.canvas.draw()


def test_one_column_gives_densities_that_miss_no_narrow_component():
    model = ls.GaussianMixture([0.25, 0.75], [[0], [50]], [[[1e-4]], [[9]]])
    x, density = lines(plots.mixture_ellipses(model, [0, 49, np.nan]))["mixture"].T
    expected = 0.25 * stats.norm(0, 0.01).pdf(x) + 0.75 * stats.norm(50, 3).pdf(x)
    assert_allclose(density, expected, atol=1e-12)
    assert density.max() == pytest.approx(0.25 * stats.norm(0, 0.01).pdf(0))


def test_a_wide_factor_mixture_is_drawn_without_its_covariances(monkeypatch):
    monkeypatch.delattr(ls.FactorMixture, "covariances")
    rng, d = np.random.default_rng(0), 3000
    W = rng.normal(size=(12, d, 2))
    model = ls.FactorMixture(np.full(12, 1 / 12), W[:, :, 0], W, np.ones(d))
    assert len(plots.mixture_ellipses(model, model.sample(5, rng)).patches) == 12


def test_bic_sorts_each_kind_and_rings_the_lowest(table, mixture):
    one, tied = ls.fit_mixture(table, 1), ls.fit_mixture(table, 2, "tied", n_starts=2)
    low_rank = ls.fit_ppca(table, 3)
    drawn = lines(plots.bic(dict(enumerate([mixture, tied, low_rank, one]))))
    assert_array_equal(drawn["mixture, full"], [[1, one.bic], [2, mixture.bic]])
    assert_array_equal(drawn["probabilistic PCA"], [[3, low_rank.bic]])
    assert_array_equal(drawn["lowest"], [[2, tied.bic]])


def test_a_collapsed_mixture_cannot_win():
    x = np.r_[np.zeros(30), np.random.default_rng(0).normal(5, 1, 30)]
    start = ls.GaussianMixture([0.5, 0.5], [[0], [5]], [[[1]], [[1]]])
    with pytest.warns(ls.FloorWarning):
        collapsed = ls.run_em(start, x)
    sound = ls.fit_mixture(x, 1)
    assert collapsed.bic < sound.bic
    ax = plots.bic([sound, collapsed])
    assert_array_equal(lines(ax)["lowest"], [[1, sound.bic]])
    assert lines(ax)["mixture, full: on the floor"][0, 0] == 2
    assert ax.get_xlim()[1] >= 2
    assert "lowest" not in lines(plots.bic([collapsed]))


def test_scree_shows_shares_of_the_whole_variance():
    X = np.vstack([np.diag([4, 2, 1, 2]), -np.diag([4, 2, 1, 2])])
    ((label, points),) = lines(plots.scree(ls.pca(X, 2))).items()
    assert_allclose(points, [[1, 64], [2, 16]])
    assert label.endswith("80%")


def test_loadings_are_on_the_scale_that_the_picture_names():
    model = ls.FactorAnalysis([0, 0], [[30], [-4]], [1600, 9], ["x", "y"])
    ax = plots.loadings(model)
    assert_allclose(ax.images[0].get_array(), [[0.6], [-0.8]])
    assert ax.images[0].get_clim() == (-1, 1)
    assert texts(ax.texts) == ["0.60", "-0.80"]
    assert texts(ax.get_yticklabels()) == ["x", "y"]
    ax = plots.loadings(model.promax(), names=model.columns)
    assert_allclose(np.abs(ax.images[0].get_array()), [[0.6], [0.8]])
    assert ax.images[0].colorbar.ax.get_ylabel() == "Loading (pattern coefficient)"
    ax = plots.loadings(ls.ProbabilisticPCA([0, 0], [[30], [-4]], 1))
    assert ax.images[0].get_clim() == (-30, 30)


def test_long_names_stay_distinct(table):
    names = texts(plots.loadings(ls.pca(table, 2)).get_yticklabels())
    assert names[0] == NAMES[0] and names[3] == "a b"
    assert names[1].endswith("first") and names[2].endswith("last")


def test_many_columns_get_fewer_labels_each_in_its_place():
    X = np.random.default_rng(0).normal(size=(10, 2000))
    for axis in plots.loadings(ls.pca(X, 3)).yaxis, plots.gaps(X).xaxis:
        labels = texts(axis.get_ticklabels())
        assert 10 < len(labels) <= 50
        assert [int(label.split()[1]) for label in labels] == list(axis.get_ticklocs())


def test_gaps_counts_the_patterns():
    ax = plots.gaps(datasets.load("airquality"))
    patterns = [[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0]]
    assert_array_equal(ax.images[0].get_array(), patterns)
    assert texts(ax.get_yticklabels()) == ["111", "35", "5", "2"]
    assert texts(ax.get_xticklabels())[:2] == ["Ozone (37)", "Solar.R (7)"]
    assert plots.gaps([1, 2]).get_title() == "No missing values"


MIXED = pd.DataFrame(
    {
        "text": ["nan", None, " ", "b"],
        "category": pd.Categorical([None, "x", "y", "x"]),
        "count": pd.array([1, 2, None, 0], "Int64"),
        "flag": pd.array([True, False, None, False], "boolean"),
        "day": pd.to_datetime(["2020-01-01", None, None, None]),
    }
)


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        (MIXED, ["text (2)", "category (1)", "count (1)", "flag (1)", "day (3)"]),
        (MIXED["count"], ["count (1)"]),
        (MIXED["day"], ["day (3)"]),
        ([["a", np.nan], [None, np.nan]], ["column 0 (1)", "column 1 (2)"]),
        (np.ma.masked_equal([[1, -9], [2, 3]], -9), ["column 0 (0)", "column 1 (1)"]),
        (datasets.load("house_votes")[["V1"]], ["V1 (12)"]),
    ],
)
def test_gaps_takes_columns_of_any_type(X, labels):
    assert texts(plots.gaps(X).get_xticklabels()) == labels


def test_profiles_put_each_probability_beside_its_answer():
    tables = [[[0.9, 0.1], [0.3, 0.7]], [[0.6, 0.3, 0.1], [0.1, 0.1, 0.8]]]
    categories = [["no", "yes"], ["bus", "bike", NAMES[0]]]
    ax = plots.profiles(ls.LatentClasses([0.25, 0.75], tables, categories, ["a", "b"]))
    answers = ["a: yes", "b: bus", "b: bike", f"b: {NAMES[0]}"]
    assert texts(ax.get_yticklabels()) == answers
    assert_allclose(lines(ax)["class 1 (75%)"].T, [[0.7, 0.1, 0.1, 0.8], range(4)])
    ax.figure.canvas.draw()


def test_gaps_loses_no_row_among_rare_patterns():
    missing = np.random.default_rng(0).uniform(size=(300, 12)) < 0.2
    missing[:, 5] = True
    ax = plots.gaps(np.where(missing, np.nan, 1))
    counts = [int(label.split()[-1]) for label in texts(ax.get_yticklabels())]
    assert len(counts) == 16 and sum(counts) == 300
    assert_allclose(counts @ np.asarray(ax.images[0].get_array()), missing.sum(axis=0))


def test_the_wrong_object_gets_a_message_and_no_empty_figure(table, mixture):
    for message, picture, *arguments in [
        ("pass fit.model", plots.mixture_ellipses, mixture, table),
        ("pass fit.model", plots.loadings, mixture),
        ("result of pca", plots.scree, mixture),
        ("not its model", plots.convergence, mixture.model),
        ("not their models", plots.bic, [mixture.model]),
        ("no fits", plots.bic, []),
        ("'kind'", plots.mixture_ellipses, mixture.model, table.assign(kind="text")),
        ("pass fit.model", plots.profiles, mixture),
        ("pass fit.model", plots.states, mixture.model, table),
        ("has no rows", plots.gaps, []),
        ("has 3 dimensions", plots.gaps, np.ones((2, 2, 2))),
        ("differ in length", plots.gaps, [[1, 2], [3]]),
    ]:
        with pytest.raises(ValueError, match=message):
            picture(*arguments)
    assert not plt.get_fignums()
