"""A table in standard units, where every fit takes place.

``table`` reads what a reader passes, and ``blocks`` cuts it up for the E-step.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Categories, Columns, Index, Mask
from ..base.checks import as_parameter, as_weights, name_columns
from ..base.linalg import centred_rows
from .blocks import BLOCK_ENTRIES, Block, Layout, make_blocks, usable
from .table import LARGEST, Clock, Table, as_table, checked

LONG = 4  # rows for each column: with more, their covariance is the smaller to work on


@dataclass(frozen=True, eq=False)
class Data:
    """Blocks of rows, each Gaussian column as (x - origin) / scale.

    That is why no result depends on the origin, and why a floor is a single number.
    """

    blocks: list[Block]
    layout: Layout
    columns: Columns
    categories: Categories
    origin: Array
    scale: Array
    deviations: Array  # of each column, in standard units; 0 if it is constant
    n: float  # the total weight
    n_rows: int
    log_jacobian: float  # added to a log-likelihood, gives it in the table's units
    T: int  # the rows that the blocks came from. An empty one is in no block
    starts: Index | None = None  # for a chain, the row at which each sequence begins
    clock: Clock = None

    @property
    def d(self) -> int:
        return len(self.origin)

    @cached_property
    def complete(self) -> bool:
        return all(b.complete for b in self.blocks)

    @property
    def weight_unit(self) -> float:
        """Small row weights shrink the log-likelihood, so its tolerances shrink too."""
        return min(1.0, self.n / self.n_rows)

    @property
    def n_stored(self) -> int:
        """The rows in the blocks, which may be a few that stand for many."""
        return sum(len(b.weights) for b in self.blocks)

    @cached_property
    def together(self) -> Mask:
        """d x d: the pairs of columns that some row holds both of."""
        if any(b.complete for b in self.blocks):
            return np.broadcast_to(True, (self.d, self.d))
        return np.asarray(sum(b.patterns.T @ b.patterns for b in self.blocks) > 0)

    def steps(self) -> Index:
        """Which of the T rows are in some block, in order."""
        seen = np.zeros(self.T, bool)
        for block in self.blocks:
            seen[block.rows] = True
        return np.flatnonzero(seen)

    def rows(self, kept: Mask | None = None) -> tuple[Array, Array]:
        """A copy of the T rows or those ``kept``, with NaN for gaps, and weights."""
        kept = np.ones(self.T, bool) if kept is None else kept
        place = kept.cumsum(dtype=np.min_scalar_type(self.T))
        values, weights = np.full((place[-1], self.d), np.nan), np.zeros(place[-1])
        for block in self.blocks:
            rows = place[block.rows][own := kept[block.rows]] - 1
            values[rows], weights[rows] = block.values(own), block.weights[own]
        return values, weights

    def spare(self) -> "Data":
        """The same rows, for work that uses up its list of blocks."""
        return replace(self, blocks=list(self.blocks))

    def with_rows(self, values: Array, weights: Array) -> "Data":
        """Let other weighted rows, in the same units, stand for these."""
        table = checked(values, categories=self.categories)
        blocks = make_blocks(table, weights, self.layout)
        return replace(self, blocks=blocks, T=len(values))

    def of_columns(self, columns: tuple[int, ...]) -> "Data":
        """The same rows in some of the columns, as one family sees them."""
        if (j := list(columns)) == [*range(self.d)]:
            return self
        return replace(
            self,
            blocks=[block.of_columns(columns) for block in self.blocks],
            columns=tuple(self.columns[i] if self.columns else str(i) for i in j),
            categories=self.categories and tuple(self.categories[i] for i in j),
            origin=self.origin[j],
            scale=self.scale[j],
            deviations=self.deviations[j],
        )

    def complete_covariance(self) -> Array:
        """The 1/n covariance of the complete rows."""
        return _moments((b.x.T, b.weights) for b in self.blocks if b.complete)[1]

    def covariance_root(self) -> tuple[Array, Array]:
        """The mean, and a matrix D such that the covariance is D' D.

        A missing value counts as its column's mean. Of a long table, D has d rows.
        """
        if self.n_stored > LONG * self.d:
            mean, S = _moments((b.x.T, b.weights) for b in self.blocks)
            return mean, _root(S)
        weights = np.concatenate([b.weights for b in self.blocks])
        return centred_rows(np.hstack([b.x for b in self.blocks]).T, weights)


def _moments(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The mean and the 1/n covariance of weighted, roughly centred rows."""
    n, first, second = 0.0, np.zeros(()), np.zeros(())
    for rows, weights in parts:
        n, first = n + weights.sum(), first + weights @ rows
        rows = rows if (weights == 1).all() else rows * np.sqrt(weights)[:, None]
        second = second + rows.T @ rows
    return first / n, second / n - np.outer(first / n, first / n)


def _root(S: Array) -> Array:
    """A d x d matrix D with D' D = S, which may be singular."""
    deviations = np.sqrt(S.diagonal().clip(0))
    units = np.where(deviations > 0, deviations, 1)  # so small columns keep digits
    variances, axes = np.linalg.eigh(S / units / units[:, None])
    variances[variances < 1e-15 * len(S)] = 0
    return np.asarray((axes * np.sqrt(variances)).T * deviations)


def _rows_with_covariance(S: Array, n: float, columns: Columns) -> tuple[Table, Array]:
    """d + 1 rows with mean 0 and 1/n covariance S, and weights that add up to n."""
    m = len(S) + 1
    # Orthonormal columns that each sum to zero: the corners of a regular simplex.
    corners = np.linalg.qr(np.ones((m, 1)), mode="complete").Q[:, 1:]
    return checked(np.sqrt(m) * corners @ _root(S), columns), np.full(m, n / m)


def summarised(table: Table, weights: Array) -> tuple[Array, Table, Array]:
    """The mean of many complete rows, and a few centred rows to stand for them.

    A single Gaussian sees only the mean and covariance of its data. So its likelihood
    and its EM steps are unchanged, but no longer cost more for more rows.
    """
    X, n = table.values, weights.sum()
    step = max(BLOCK_ENTRIES // X.shape[1], 512)
    # Any origin near the mean keeps the digits, so a few rows can choose it.
    few = np.r_[0 : len(X) : 1 + len(X) // 256, weights.argmax()]
    origin = np.average(X[few], axis=0, weights=weights[few])
    spread = np.average(np.abs(X[few] - origin), axis=0, weights=weights[few])
    if not (far := (np.abs(origin) > spread).any()):
        origin[:] = 0  # which is near enough, and saves a copy
    pieces = (slice(i, i + step) for i in range(0, len(X), step))
    drift, S = _moments(
        (X[i] - origin if far else X[i], weights[i].copy()) for i in pieces
    )
    return origin + drift, *_rows_with_covariance(S, n, table.columns)


def is_constant(means: Array, deviations: Array) -> Mask:
    """The columns that vary by no more than rounding does."""
    return deviations <= 2 * np.finfo(float).eps * np.abs(means) + 1 / LARGEST


def merged(values: Array, weights: Array) -> tuple[Array, Array]:
    """Each distinct row once, with its total weight, in an order of their own.

    Then neither the order of the rows, nor the choice between repeating a row and
    weighting it, can change a fit.
    """
    key, factors = np.zeros(len(values)), np.random.default_rng(0).random(len(values.T))
    for column, factor in zip(values.T, factors, strict=True):
        key += np.where(np.isnan(column), -np.pi, column) * factor
    order = np.flatnonzero(weights)
    order, is_new = order[np.argsort(key[order])], np.arange(len(order)) == 0
    for column in values.T:  # equal rows now lie together
        x = column[order]
        is_new[1:] |= (x[1:] != x[:-1]) & ~(np.isnan(x[1:]) & np.isnan(x[:-1]))
    first = np.flatnonzero(is_new)
    return values[order[first]], np.add.reduceat(weights[order], first)


def count_usable(table: Table, weights: Array) -> int:
    if not (n_rows := int(np.count_nonzero(usable(table, weights)))):
        raise ValueError(
            "X has no rows to fit: every row is empty or has weight 0. "
            "Check how it was read or filtered."
        )
    return n_rows


def standardise(table: Table, sample_weight: ArrayLike | None, layout: Layout) -> Data:
    """Centre and scale the Gaussian columns of a table, and cut it into blocks.

    Where columns have ``one_scale`` it is the largest, so that a floor is at least its
    fraction of every column's variance.
    """
    d = table.values.shape[1]
    weights = as_weights(sample_weight, len(table.values), table)
    n_rows = count_usable(table, weights)
    shift: Array = np.zeros(d)
    one_gaussian = layout.K == 1 and layout.gaussian is None and table.starts is None
    if one_gaussian and n_rows > LONG * d and not table.n_missing.any():
        shift, table, weights = summarised(table, weights)
    elif layout.discrete and table.starts is None:
        values, weights = merged(table.values, weights)
        table = checked(values, table.columns, categories=table.categories)
    blocks = make_blocks(table, weights, layout)
    n = float(sum(b.weights.sum() for b in blocks))
    seen = np.sum([b.seen for b in blocks], 0)
    if (empty := np.flatnonzero(seen == 0)).size:
        raise ValueError(
            f"Nothing is observed in {name_columns(table.columns, empty)}: it is "
            "empty, so nothing can be learnt about it. Drop it."
        )
    gaussian = np.isin(np.arange(d), layout.gaussian or ()) | (layout.gaussian is None)
    origin = gaussian * sum(b.x @ b.weights for b in blocks) / seen
    drift, squares = np.zeros((2, d))
    for b in blocks:
        b.x[...] -= origin[:, None] * b.observed
        drift += b.x @ b.weights / seen  # the rounding error of the origin
        squares += np.square(b.x) @ b.weights / seen
    origin, deviations = origin + shift, np.sqrt((squares - drift**2).clip(0))
    constant = is_constant(origin, deviations) & gaussian
    if constant.any() and not layout.constant_allowed:
        if n_rows == 1:
            raise ValueError(
                "X has only one usable row. A variance needs at least two."
            )
        raise ValueError(
            f"Every observed value is the same in "
            f"{name_columns(table.columns, np.flatnonzero(constant))}. A constant "
            "column has variance 0, so the likelihood has no maximum. Drop it."
        )
    deviations[constant] = 0
    largest = deviations[gaussian].max(initial=0) or 1.0
    scale = np.where(gaussian, largest if layout.one_scale else deviations, 1.0)
    for b in blocks:
        b.x[...] *= 1 / scale[:, None]
    names = table.columns, table.categories
    units = origin, scale, deviations / scale
    jacobian, T = -float(seen @ np.log(scale)), len(table.values)
    sizes = n, n_rows, jacobian, T
    return Data(blocks, layout, *names, *units, *sizes, table.starts, table.clock)


def rows_for_covariance(S: Any, n: float, sample_weight: object) -> tuple[Table, Array]:
    """Weighted rows with mean 0, 1/n covariance S and total weight n."""
    if sample_weight is not None:
        raise ValueError("A matrix has no rows to weight. Leave out sample_weight.")
    if hasattr(S, "matrix"):
        table = replace(as_table(S.matrix), columns=S.columns)
    else:
        table = as_table(S)
    S, d = table.values, table.values.shape[1]
    if len(S) != d:
        raise ValueError(
            f"S must be a square covariance or correlation matrix, not {len(S)} x {d}. "
            "For rows of data, use fit_factor_analysis."
        )
    if table.n_missing.any():
        raise ValueError("S holds NaN. Fill in both triangles and the diagonal.")
    if not as_parameter("n", n, ()) > 1:
        raise ValueError(f"n is the sample size behind S, so more than 1, not {n!r}.")
    if (flat := np.flatnonzero(S.diagonal() <= 0)).size:
        raise ValueError(
            f"S gives {name_columns(table.columns, flat)} a variance of zero or less. "
            "Drop a constant column, or correct the entry."
        )
    deviations = np.sqrt(S.diagonal())
    correlations = S / np.outer(deviations, deviations)
    if (lopsided := np.argwhere(np.abs(correlations - correlations.T) > 1e-6)).size:
        raise ValueError(
            f"S is not symmetric in {name_columns(table.columns, lopsided[0])}. Fill "
            "in both triangles alike."
        )
    if np.linalg.eigvalsh(correlations)[0] < -1e-8:
        raise ValueError(
            "S is not positive semi-definite, so no data have it as their covariance. "
            "Look for a mistyped entry; if it was computed pairwise from rows with "
            "missing values, give those rows to fit_factor_analysis instead."
        )
    return _rows_with_covariance(S, n, table.columns)
