"""A chain's states are drawn at the times, and under the names, that the user gave."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src import plots

AWKWARD = "from $\\oops to $"
STICKY = [[0.99, 0.01], [0.01, 0.99]]
CHAIN = ls.GaussianHMM([0.5, 0.5], STICKY, [[0], [2]], [[[1]], [[1]]])
LEVELS = [0, -1, 0, 1.5, 4, 3]
DAYS = pd.date_range("2020-01-01", periods=6)


def draw(model, X, **options):
    ax = plots.states(model, X, ax=Figure().subplots(), **options)
    ax.figure.draw_without_rendering()  # fails on mathtext
    return ax


def points(ax, state):
    (line,) = (line for line in ax.lines if line.get_label() == f"state {state}")
    return line.get_xydata()


def test_points_follow_the_path_and_the_band_the_probabilities():
    ax = draw(CHAIN, LEVELS)
    assert_allclose(points(ax, 1), [[3, 1.5], [4, 4], [5, 3]])
    first = ax.child_axes[0].collections[0].get_paths()[0]
    for t, p in enumerate(CHAIN.responsibilities(LEVELS)[:, 0]):
        x = np.clip(t, 0.1, 4.9)
        assert not first.contains_point((x, p + 1e-3))
        assert p < 1e-3 or first.contains_point((x, p - 1e-3))


def test_each_sequence_starts_afresh():
    assert_allclose(points(draw(CHAIN, LEVELS, lengths=[4, 2]), 1)[:, 0], [4, 5])


@pytest.mark.parametrize(
    ("index", "times"),
    [
        (pd.Index([1900, 1901, 1902, 1910, 1911, 1912]), [1910, 1911, 1912]),
        (DAYS, date2num(DAYS[3:])),
        (DAYS.tz_localize("UTC"), date2num(DAYS[3:])),
        (DAYS.to_period(), date2num(DAYS[3:])),
    ],
)
def test_time_is_the_index(index, times):
    ax = draw(CHAIN, pd.Series(LEVELS, index.rename(AWKWARD), name=AWKWARD))
    assert_allclose(points(ax, 1)[:, 0], times, rtol=0, atol=1e-6)
    assert ax.get_xlabel() == ax.get_ylabel() == AWKWARD


def test_an_index_that_is_no_scale_labels_the_steps():
    index = pd.MultiIndex.from_product([["a", AWKWARD], [1, 2, 3]], names=["id", "day"])
    ax = draw(CHAIN, pd.Series(LEVELS, index), lengths=[3, 3])
    assert ax.get_xticklabels()[3].get_text() == f"{AWKWARD}, 1"
    assert ax.get_xlabel() == "id, day"


def test_a_chain_needs_only_two_methods_and_may_emit_letters():
    path = np.array([0, 1, 1, 0])
    chain = SimpleNamespace(
        viterbi=lambda X, lengths: path,
        responsibilities=lambda X, lengths: np.eye(2)[path],
    )
    X = pd.DataFrame({"n": [5, 6, 7, 8], "letter": ["z", AWKWARD, None, "z"]})
    ax = draw(chain, X, column="letter")
    assert [label.get_text() for label in ax.get_yticklabels()] == [AWKWARD, "z"]
    assert_allclose(points(ax, 1), [[1, 0], [2, np.nan]])
    with pytest.raises(ValueError, match="'word', but the columns are"):
        draw(chain, X, column="word")
