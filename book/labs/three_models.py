"""Three instruments read one quantity, and three models say what each is worth."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import lectures_src as ls

from .lab import Lab, Slider, State, attempt, named
from .scene import (
    Array,
    Axis,
    Boxes,
    Dots,
    Line,
    Mark,
    Panel,
    Reading,
    Scene,
    Segments,
    ellipse,
    xy,
)

TONE = {"PCA": "orange", "probabilistic PCA": "red", "factor analysis": "blue"}
COLUMNS, PAIR = np.arange(1, 4), [0, 2]


class Account(NamedTuple):
    """A model's loadings and covariance, in the units in which the data were given."""

    w: Array
    Sigma: Array


@cache
def sources() -> Array:
    """500 draws of z and the three noises, made exactly uncorrelated and standard."""
    draws = np.random.default_rng(0).standard_normal((500, 4))
    return np.asarray(np.linalg.qr(draws - draws.mean(axis=0)).Q * np.sqrt(500))


def per_column(state: State, what: str) -> Array:
    return np.array([state[f"{what}{j}"] for j in COLUMNS], dtype=float)


def readings_of(state: State) -> Array:
    z, e = sources()[:, :1], sources()[:, 1:]
    return (z + per_column(state, "noise") * e) * per_column(state, "units")


def accounts(readings: Array) -> dict[str, Account]:
    X = named(readings, *map(str, COLUMNS))
    # Past 200 iterations a factor fit calls SciPy, which the browser lacks.
    brief: dict[str, Any] = {"n_starts": 1, "tol": 1e-5, "max_iter": 200}
    models = {
        "PCA": attempt(lambda: ls.OrthogonalNoisePCA.from_pca(ls.pca(X, 1))),
        "probabilistic PCA": attempt(lambda: ls.fit_ppca(X, 1, n_starts=1).model),
        "factor analysis": attempt(lambda: ls.fit_factor_analysis(X, 1, **brief).model),
    }
    return {
        name: Account(np.abs(model.loadings[:, 0]), model.covariance)
        for name, model in models.items()
        if model
    }


def bars(title: str, heights: Mapping[str, Array], truth: Array, high: float) -> Panel:
    marks: dict[str, Mark] = {}
    for place, name in zip([-0.36, -0.12, 0.12], TONE, strict=True):
        if name in heights:
            tops = xy(COLUMNS + place + 0.22, heights[name])
            marks[name] = Boxes(xy(COLUMNS + place, 0), tops, TONE[name])
    marks["truth"] = Segments(
        xy(COLUMNS - 0.42, truth), xy(COLUMNS + 0.4, truth), "ink", 2
    )
    across = Axis("", 0.4, 3.6, ticks=[(float(j), f"column {j}") for j in COLUMNS])
    high = max([high, *(np.ceil(h.max()) for h in heights.values())])
    return Panel(title, across, Axis("", 0, high), marks, 0.36)


def view(state: State) -> Scene:
    X, units = readings_of(state), per_column(state, "units")
    fitted, along = accounts(X), np.array([[-99], [99]])
    marks: dict[str, Mark] = {"points": Dots(X[:, PAIR], size=1.8)}
    for name, (w, Sigma) in fitted.items():
        width = 6 if name == "PCA" else 2  # it lies under probabilistic PCA's
        marks[name] = Line(along * w[PAIR], TONE[name], width, label=name)
        if name != "PCA":
            outline = ellipse(np.zeros(2), Sigma[np.ix_(PAIR, PAIR)])
            marks[f"{name} ellipse"] = Line(outline, TONE[name], 1.3)
    marks["truth"] = Line(along * units[PAIR], "ink", 1.5, True, label="truth")
    edge = 3.0 * max(2, np.ceil(X[:, PAIR].std(axis=0).max()))
    scatter = Panel(
        "Two of the three columns",
        Axis("column 1", -edge, edge),
        Axis("column 3", -edge, edge),
        marks,
    )
    loadings = {name: w / units for name, (w, _) in fitted.items()}
    noises = {
        name: np.sqrt((Sigma.diagonal() - w**2).clip(0)) / units
        for name, (w, Sigma) in fitted.items()
    }
    panels = [
        scatter,
        bars("Loadings, in the original units", loadings, np.ones(3), 2.5),
        bars(
            "Noise s.d., in the original units", noises, per_column(state, "noise"), 3
        ),
    ]
    readings = [
        Reading(f"{what} 3, {name}", values[2])
        for what, by_model in {"loading": loadings, "noise": noises}.items()
        for name, values in by_model.items()
    ]
    return Scene(
        panels, "Every true loading is 1. Level lines mark the truth.", readings
    )


LAB = Lab(
    "Three models",
    "A scatter plot in which factor analysis follows the true direction, while PCA and "
    "probabilistic PCA lean towards the noisy third column. Bar charts compare each "
    "model's loadings and noise with the truth.",
    {
        **{
            f"noise{j}": Slider(f"Noise of column {j}", 0, 3, 0.05, 0.6)
            for j in (1, 2, 3)
        },
        **{f"units{j}": Slider(f"Column {j} times", 0.2, 5, 0.1, 1) for j in (1, 2, 3)},
    },
    view,
    still={"noise3": 2},
)
