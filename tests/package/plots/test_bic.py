"""BIC is drawn for classes and states as it is for components."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src import plots
from tests.package.chains import on_a_line
from tests.package.support import caught

X = np.repeat([-1, 3, -1, 3], 15)[:, None] + np.random.default_rng(0).normal(
    size=(60, 4)
)


@pytest.mark.parametrize(
    ("fit", "rows", "unit"),
    [(ls.fit_latent_classes, X > 1, "classes"), (ls.fit_hmm, X[:, :2], "states")],
)
def test_two_groups_are_ringed(fit, rows, unit):
    fits = [caught(fit, rows, K, n_starts=2)[0] for K in (1, 2)]
    ax = plots.bic(fits)
    plt.close(ax.figure)
    assert ax.get_xlabel() == f"Number of {unit}"
    assert_allclose(ax.lines[-1].get_xydata(), [[2, fits[1].bic]])


def test_a_selections_verdicts_choose_the_markers():
    fits = {
        K: ls.Fit(
            on_a_line(np.eye(K)[0], np.eye(K), range(K)), np.zeros(1), True, 1, bic=bic
        )
        for K, bic in enumerate([30, 20, 10, 5], 1)
    }
    faults = {3: "too few rows", 4: "on the floor", 100: "too large"}
    ax = plots.bic(ls.Selection(fits[2], fits, faults))
    plt.close(ax.figure)
    line, hollow, cross, _, ring = (line.get_xydata() for line in ax.lines)
    assert_allclose(line, [[1, 30], [2, 20], [3, 10], [4, np.nan]])
    assert_allclose([*hollow, *ring], [[3, 10], [2, 20]])
    assert cross[0, 0] == 4 and ax.get_xlabel() == "Number of states"


def test_a_factor_mixture_is_drawn_against_the_size_that_varies():
    quick = {"n_components": 2, "n_starts": 1, "tol": 1}
    selection = caught(ls.select, ls.fit_factor_mixture, X, [1, 2], **quick)[0]
    ax = plots.bic(selection)
    plt.close(ax.figure)
    assert ax.get_xlabel() == "Number of factors"
    assert [*ax.lines[0].get_xdata()] == [1, 2]
