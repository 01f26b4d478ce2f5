"""Pictures of a table's rows, alone or under a model."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike, NDArray

import lectures_src as ls

from ..base import Array, Columns, Mask
from ..data.categories import encode
from ..data.table import split_columns
from ..emissions import column_number
from ..emissions.gaussian import Dense
from ._style import (
    COLOURS,
    MOST_LABELS,
    column_names,
    label_ticks,
    legend_beside,
    new_axes,
    wrong_model,
)

_MOST_PATTERNS = 15
_TIME_TICKS = 6
_PITCH = 1.12  # from one image to the next, in image widths
_SHADES = mpl.colors.LinearSegmentedColormap.from_list("gaps", ["0.93", "#003A5C"])


def _read(X: Any) -> tuple[Columns, list[Any], Mask]:
    """Any table's names and columns, and which of its n x d cells are missing."""
    columns, cells = split_columns(X)
    codes = [
        c if c.dtype == float else encode(c, "X", (), True, False)[0] for c in cells
    ]
    return columns, cells, np.isnan(np.column_stack(codes))


def gaps(X: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw the patterns of missing values, commonest first, with their counts.

    A line is a pattern, and a dark cell a missing value. After fifteen patterns the
    rest share one line, shaded by the fraction missing. Each column's name is followed
    by its number of missing values. Columns may be of any type; blank text is missing.

    >>> from lectures_src import datasets, plots
    >>> ax = plots.gaps(datasets.load("airquality"))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['111', '35', '5', '2']
    """
    columns, _, missing = _read(X)
    d = missing.shape[1]
    bits = np.ascontiguousarray(np.packbits(missing, axis=1))
    keys = bits.view(f"V{bits.shape[1]}")[:, 0]  # one sortable value for each row
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    shown = np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]
    cells, counts = missing[first[shown]].astype(float), counts[shown]
    labels, totals = [f"{count:,}" for count in counts], missing.sum(axis=0)
    if others := len(missing) - counts.sum():
        cells = np.vstack([cells, (totals - counts @ cells) / others])
        labels.append(f"other {others:,}")

    names = column_names(columns, d)
    names = [f"{name} ({total:,})" for name, total in zip(names, totals, strict=True)]
    height = 1.3 + 0.2 * len(cells) + 0.07 * max(map(len, names))
    ax = ax or new_axes((min(3.5 + 0.25 * d, 7.5), height))
    blend = "nearest" if d <= 400 else "antialiased"  # or a thin column could vanish
    ax.imshow(cells, _SHADES, vmin=0, vmax=1, aspect="auto", interpolation=blend)
    ax.hlines(np.arange(len(cells) - 1) + 0.5, -0.5, d - 0.5, "white", linewidth=1)
    if d <= MOST_LABELS:
        ax.vlines(np.arange(d - 1) + 0.5, -0.5, len(cells) - 0.5, "white", linewidth=1)
    label_ticks(ax.xaxis, names, rotation=90)
    label_ticks(ax.yaxis, labels)
    ax.set(xlabel="Column (number missing)", ylabel="Rows")
    ax.set_title("Dark cells are missing" if totals.any() else "No missing values")
    ax.set_frame_on(False)
    return ax


def image_grid(
    rows_of_images: Sequence[ArrayLike] | NDArray[Any],
    row_labels: Sequence[str] = (),
    column_labels: Sequence[str] = (),
    *,
    ax: Axes | None = None,
    cmap: str = "gray_r",
    vmin: float | None = None,
    vmax: float | None = None,
) -> Axes:
    """Draw each item of ``rows_of_images`` as one row of pictures.

    A picture is a matrix, or a square one flattened, as a row of the digits is. All
    share the colour scale from ``vmin`` to ``vmax``, by default their whole range.
    Missing pixels (NaN) are sky blue. Without ``ax``, a figure is made to fit.

    >>> from lectures_src import datasets, plots
    >>> X = datasets.load("digits").values
    >>> ax = plots.image_grid([X[:8], 16 - X[:8]], row_labels=["ink", "paper"])
    >>> len(ax.images)
    16
    """
    rows = [[_as_matrix(image) for image in np.asarray(row)] for row in rows_of_images]
    n_columns = max(map(len, rows), default=0)
    if n_columns == 0:
        raise ValueError("There are no images to draw.")
    for labels, count in (row_labels, len(rows)), (column_labels, n_columns):
        if len(labels) not in (0, count):
            raise ValueError(f"Got {len(labels)} labels where {count} are needed.")
    if ax is None:
        side = min(0.7, 6.2 / n_columns)
        ax = plt.figure(figsize=(side * n_columns + 1.3, side * len(rows) + 0.4)).gca()

    pixels = np.concatenate([image.ravel() for row in rows for image in row])
    scale = mpl.colors.Normalize(vmin, vmax)
    scale.autoscale_None(np.ma.masked_invalid(pixels))
    colours = mpl.colormaps[cmap].with_extremes(bad=COLOURS[5])
    for i, row in enumerate(rows):
        for j, image in enumerate(row):
            x, y = j * _PITCH - 0.5, i * _PITCH - 0.5
            box = (x, x + 1, y + 1, y)
            ax.imshow(image, colours, scale, extent=box, interpolation="nearest")
            ax.add_patch(mpl.patches.Rectangle((x, y), 1, 1, fill=False, ec="0.8"))

    ax.set_xlim(-0.55, (n_columns - 1) * _PITCH + 0.55)
    ax.set_ylim((len(rows) - 1) * _PITCH + 0.55, -0.55)
    ax.xaxis.tick_top()
    for axis, labels in (ax.yaxis, row_labels), (ax.xaxis, column_labels):
        axis.set_ticks(_PITCH * np.arange(len(labels)), labels, parse_math=False)
    ax.tick_params(length=0)
    ax.set_frame_on(False)
    return ax


def _as_matrix(image: ArrayLike) -> Array:
    pixels = np.asarray(image, float)
    if pixels.ndim == 2:
        return pixels
    side = isqrt(pixels.size)
    if pixels.shape != (side * side,):
        raise ValueError(
            "Each row must hold images, as matrices or flattened squares, but one has "
            f"shape {pixels.shape}. For a single row of images, pass [images]."
        )
    return pixels.reshape(side, side)


def ellipse(
    mean: ArrayLike,
    covariance: ArrayLike,
    *,
    ax: Axes | None = None,
    n_sd: float = 2,
    **patch_style: Any,
) -> Ellipse:
    """Draw the points that lie ``n_sd`` standard deviations from a Gaussian's mean.

    The half-axes point along the eigenvectors of the 2 × 2 ``covariance``, and are
    ``n_sd`` times the square roots of its eigenvalues. ``patch_style`` goes to
    Matplotlib's ``Ellipse``; without ``facecolor`` or ``fill`` you get an outline.

    >>> from lectures_src import plots
    >>> patch = plots.ellipse([0, 0], [[9, 0], [0, 1]], n_sd=1, color="C1")
    >>> float(patch.width), float(patch.height)
    (6.0, 2.0)
    """
    centre, matrix = np.asarray(mean, float), np.asarray(covariance, float)
    if centre.shape != (2,) or matrix.shape != (2, 2):
        raise ValueError(
            "An ellipse needs a mean of 2 entries and a 2 × 2 covariance, not shapes "
            f"{centre.shape} and {matrix.shape}. Pick two columns first."
        )
    variances, axes = np.linalg.eigh(matrix)
    if not variances[0] >= -1e-10 * variances[1]:
        raise ValueError("The covariance must be finite and positive semi-definite.")
    height, width = 2 * n_sd * np.sqrt(variances.clip(min=0))
    angle = np.degrees(np.arctan2(axes[1, 1], axes[0, 1]))
    patch = Ellipse((centre[0], centre[1]), width, height, angle=angle, linewidth=1.8)
    patch.set(fill=bool({"facecolor", "fc"} & patch_style.keys()), edgecolor="C0")
    # `color` sets both edge and face, so it goes first and the specific ones win.
    patch.update(dict(sorted(patch_style.items(), key=lambda kv: kv[0] != "color")))
    ax = ax or plt.gca()
    ax.add_patch(patch)
    ax.autoscale_view()
    return patch


def mixture_ellipses(
    model: ls.GaussianMixture | ls.FactorMixture,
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
    if not isinstance(model, ls.GaussianMixture | ls.FactorMixture):
        raise wrong_model("a mixture whose columns are all Gaussian", model)
    (K, d), table = model.means.shape, model._table(X)
    gaussians: Any = model._emission()
    if columns is None:  # the most variance between the components, for that within
        between = model.weights @ np.square(model.means - model.weights @ model.means)
        ratio = between / (model.weights @ gaussians.variances)
        which = sorted(np.argsort(-ratio, kind="stable")[:2].tolist())
    else:
        chosen = [columns] if isinstance(columns, str) else columns
        which = [column_number(key, table.columns, d, "columns=") for key in chosen]
    if len(which) not in (1, 2):
        raise ValueError(f"Choose one or two of the model's columns, not {columns!r}.")
    # Without forming d x d: only the noise is missing from a product of loadings.
    roots = gaussians.roots if isinstance(gaussians, Dense) else gaussians.loadings
    means, covariances = model.means[:, which], roots[:, which] @ roots[:, which].mT
    diagonal = range(len(which))
    covariances[:, diagonal, diagonal] = gaussians.variances[:, which]
    labels = [f"component {c} ({weight:.0%})" for c, weight in enumerate(model.weights)]
    names, points = column_names(table.columns, d), model.impute(table.values)[:, which]
    hollow = np.isnan(table.values[:, which]).any(axis=1)

    ax = ax or new_axes()
    if len(which) == 1:
        sds = covariances[:, 0] ** 0.5
        _densities(ax, points[~hollow, 0], model.weights, means, sds, labels)
    else:
        colours = np.char.add("C", model.predict(table.values).astype(str))
        x, y = points.T
        ax.scatter(x[~hollow], y[~hollow], s=10, c=colours[~hollow], alpha=0.5, lw=0)
        if hollow.any():
            ax.scatter(x[hollow], y[hollow], 16, fc="none", ec=colours[hollow], lw=0.7)
            ax.scatter([], [], s=16, fc="none", ec="0.3", label="imputed")
        for c in range(K):
            ellipse(means[c], covariances[c], ax=ax, color=f"C{c}", label=labels[c])
        ax.set_ylabel(names[which[1]], parse_math=False)
    ax.set_xlabel(names[which[0]], parse_math=False)
    legend_beside(ax, K)
    return ax


def _densities(
    ax: Axes, x: Array, weights: Array, means: Array, sds: Array, labels: list[str]
) -> None:
    if x.size:
        bins = min(int(2 * x.size ** (1 / 3)) + 5, 100)
        ax.hist(x, bins, density=True, color="0.85")
    # Each component brings its own grid, so that a narrow one is not stepped over.
    grid = np.sort(means + sds * np.linspace(-4, 4, 161), axis=None)
    curves = np.exp(-0.5 * ((grid - means) / sds) ** 2) / (sds * np.sqrt(2 * np.pi))
    for c, label in enumerate(labels):
        ax.plot(grid, weights[c] * curves[c], color=f"C{c}", label=label)
    ax.plot(grid, weights @ curves, "k--", linewidth=1, label="mixture")
    ax.set_ylabel("Density")


def states(
    model: Any,
    X: ArrayLike,
    *,
    column: str | int = 0,
    lengths: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot one column over time, coloured by the state on a chain's likeliest path.

    The band above shows each state's probability at each step. Both use all of ``X``,
    whichever ``column`` is drawn, by name or position. Time is the index of a DataFrame
    or Series. ``lengths`` is as for ``viterbi``, and a line parts the sequences.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> X = datasets.load("geyser")
    >>> plots.states(ls.fit_hmm(X, 2).model, X, column="duration").get_ylabel()
    'duration'
    """
    if not hasattr(model, "viterbi"):
        raise wrong_model("a hidden Markov model", model)
    path, r = model.viterbi(X, lengths), model.responsibilities(X, lengths)
    given, cells, missing = _read(X)
    known, d, K = given or model.columns, len(cells), r.shape[1]
    j = column_number(column, known, d, "column=")
    values = np.asarray(cells[j])[seen := ~missing[:, j]]

    ax = ax or new_axes((7.5, 3.6))
    t, y = _time_axis(ax, X, len(path)), np.full(len(path), np.nan)
    if any(isinstance(cell, str | bool | np.bool_) for cell in values):
        categories, y[seen] = np.unique(values.astype(str), return_inverse=True)
        label_ticks(ax.yaxis, column_names(categories.tolist(), len(categories)))
    else:
        y[seen] = values
        ax.plot(t, y, color="0.8", linewidth=0.6)
    for c in range(K):
        ax.plot(t[path == c], y[path == c], ".", color=f"C{c}", label=f"state {c}")
    band = ax.inset_axes((0, 1.06, 1, 0.22), sharex=ax)
    band.set(ylim=(0, 1), yticks=(0, 1), ylabel="P(state)")
    band.stackplot(t, r.T, colors=[f"C{c}" for c in range(K)], step="mid", linewidth=0)
    band.tick_params(labelbottom=False)
    if lengths is not None:
        for start in np.cumsum(np.asarray(lengths, int))[:-1]:
            ax.axvline(t[start], color="0.35", linewidth=0.8)
    ax.set_ylabel(column_names(known, d)[j], parse_math=False)
    legend_beside(ax, K)
    return ax


def _time_axis(ax: Axes, X: Any, T: int) -> Any:
    """Label the axis, and give each step's place on it."""
    ax.set_xlabel("Step")
    if not hasattr(X, "iloc"):
        return np.arange(T)
    index = X.index.to_timestamp() if hasattr(X.index, "to_timestamp") else X.index
    if index.dtype.kind == "M":
        ax.set_xlabel("Time")
        ax.tick_params("x", rotation=30)
    if any(index.names):
        ax.set_xlabel(", ".join(map(str, filter(None, index.names))), parse_math=False)
    if index.dtype.kind in "iufM" and index.is_monotonic_increasing and index.is_unique:
        return index
    # Text, or times that begin again with each sequence, can only label the steps.
    ticks = np.unique(np.linspace(0, T - 1, _TIME_TICKS).astype(int))
    levels = index[ticks].to_frame().astype(str).values
    labels = column_names([", ".join(map(str, row)) for row in levels], len(ticks))
    ax.set_xticks(ticks, labels, rotation=30, ha="right", parse_math=False)
    return np.arange(T)
