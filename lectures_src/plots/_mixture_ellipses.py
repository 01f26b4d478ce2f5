"""A mixture's components, drawn over its data."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lectures_src import FactorMixture, GaussianMixture
from lectures_src._base.types import Array
from lectures_src._data.table import as_table, matched
from lectures_src.plots._ellipse import ellipse
from lectures_src.plots._labels import column_names

_MOST_IN_LEGEND = 8


def mixture_ellipses(
    model: GaussianMixture | FactorMixture,
    X: ArrayLike,
    *,
    columns: Sequence[str | int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows, and each component's ellipse at two standard deviations.

    ``columns`` picks two of the model's columns, by name or position; by default, the
    two along which the components lie furthest apart. A row is coloured by its most
    probable component, given all its entries. If it lacks a value that is drawn, it is
    a hollow point at its imputed value. One column gives a histogram and densities.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> X = datasets.load("faithful")
    >>> ax = plots.mixture_ellipses(ls.fit_mixture(X, 2).model, X)
    >>> ax.get_legend_handles_labels()[1]
    ['component 0 (36%)', 'component 1 (64%)']
    """
    if not isinstance(model, GaussianMixture | FactorMixture):
        raise ValueError(
            f"Expected a mixture, not a {type(model).__name__}. For a fit, pass "
            "fit.model."
        )
    K, d = model.means.shape
    table, _ = matched(as_table(X), model.columns, d)
    known = model.columns or table.columns
    which = _best_apart(model) if columns is None else _positions(columns, known, d)
    means, covariances = model.means[:, which], _covariances(model, which)
    labels = [f"component {c} ({weight:.0%})" for c, weight in enumerate(model.weights)]
    values, names = table.values[:, which], column_names(known, d)

    ax = ax or plt.figure(layout="constrained").gca()
    if len(which) == 1:
        _densities(ax, values, model.weights, means, covariances[:, 0] ** 0.5, labels)
    else:
        points = model.impute(table.values)[:, which]
        owner = model.responsibilities(table.values).argmax(axis=1)
        colours, hollow = np.char.add("C", owner.astype(str)), np.isnan(values).any(1)
        x, y = points.T
        ax.scatter(x[~hollow], y[~hollow], s=10, c=colours[~hollow], alpha=0.5, lw=0)
        if hollow.any():
            ax.scatter(
                x[hollow], y[hollow], s=16, fc="none", ec=colours[hollow], lw=0.7
            )
            ax.scatter([], [], s=16, fc="none", ec="0.3", label="imputed")
        for c in range(K):
            ellipse(means[c], covariances[c], ax=ax, color=f"C{c}", label=labels[c])
        ax.set_ylabel(names[which[1]], parse_math=False)
    ax.set_xlabel(names[which[0]], parse_math=False)
    if K <= _MOST_IN_LEGEND:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _positions(
    columns: Sequence[str | int], known: tuple[str, ...] | None, d: int
) -> list[int]:
    columns = [columns] if isinstance(columns, str) else columns
    position: dict[str | int, int] = {j: j for j in range(d)}
    position.update({name: j for j, name in enumerate(known or ())})
    if len(columns) not in (1, 2) or any(name not in position for name in columns):
        raise ValueError(
            f"columns must be one or two of the model's column names, or positions "
            f"from 0 to {d - 1}, not {columns!r}."
        )
    return [position[name] for name in columns]


def _best_apart(model: GaussianMixture | FactorMixture) -> list[int]:
    """The two columns with the most variance between components, for that within."""
    if isinstance(model, FactorMixture):
        within = np.square(model.loadings).sum(axis=2) + model.noise_variances
    else:
        within = model.variances
    between = np.square(model.means - model.weights @ model.means)
    ratio = (model.weights @ between) / (model.weights @ within)
    return sorted(np.argsort(-ratio, kind="stable")[:2].tolist())


def _covariances(model: GaussianMixture | FactorMixture, which: list[int]) -> Array:
    """The components' covariances in these columns, without forming d x d."""
    if isinstance(model, GaussianMixture):
        if model.covariance_type in ("diag", "spherical"):
            return model.variances[:, None, which] * np.eye(len(which))
        return model.covariances[:, which][:, :, which]
    W = model.loadings[:, which]
    return W @ W.mT + np.diag(model.noise_variances[which])


def _densities(
    ax: Axes, x: Array, weights: Array, means: Array, sds: Array, labels: list[str]
) -> None:
    seen = x[~np.isnan(x)]
    if seen.size:
        bins = min(int(2 * seen.size ** (1 / 3)) + 5, 100)
        ax.hist(seen, bins, density=True, color="0.85")
    # Each component brings its own grid, so that a narrow one is not stepped over.
    grid = np.sort(means + sds * np.linspace(-4, 4, 161), axis=None)
    curves = np.exp(-0.5 * ((grid - means) / sds) ** 2) / (sds * np.sqrt(2 * np.pi))
    for c, label in enumerate(labels):
        ax.plot(grid, weights[c] * curves[c], color=f"C{c}", label=label)
    ax.plot(grid, weights @ curves, "k--", linewidth=1, label="mixture")
    ax.set_ylabel("Density")
