"""Rows cut into blocks that fit the cache, and grouped by their missing values."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..base import Array, Index, Mask
from .table import Table

BLOCK_ENTRIES = 2**16  # a few arrays of this size fit in the processor's cache
KEPT_ENTRIES = 2**22  # 32 MiB: the most that a fit keeps of what it derives from rows


@dataclass(frozen=True, eq=False)
class Block:
    """B rows, stored as columns: each is then the vector x of the book's formulas."""

    x: Array  # d x B, with 0 for a missing value
    weights: Array  # B
    patterns: Array  # P x d: each distinct pattern, 1 for observed and 0 for missing
    pattern_of: Index  # B: which pattern each row has
    rows: Index | slice  # B: where they are in the table
    room: int = 0  # for entries that are derived from x, and kept between E-steps
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def derived(
        self, name: Hashable, make: Callable[["Block"], Array], share: float = 1
    ) -> Array:
        """What ``make`` gives for this block, kept if it fits a ``share`` of room."""
        if (array := self._kept.get(name)) is None:
            array = make(self)
            if array.size <= share * self.room:
                self._kept[name] = array
        return array

    def of_columns(self, columns: tuple[int, ...]) -> "Block":
        """The same rows, in some of the columns."""
        if columns not in self._kept:
            values = self.values()[:, columns]
            room = self.room * len(columns) // len(self.x)
            self._kept[columns] = make_block(values, self.weights, self.rows, room)
        part: Block = self._kept[columns]
        return part

    def with_ones(self) -> Array:
        """(d + 1) x B: the vectors (x, 1), on which an affine map is one product."""
        x1 = np.empty((len(self.x) + 1, self.x.shape[1]))
        x1[:-1], x1[-1] = self.x, 1
        return x1

    def values(self, which: Mask | slice = slice(None)) -> Array:
        """Rows as a reader has them: B x d, with NaN for a missing value."""
        seen = self.patterns[self.pattern_of[which]]
        return np.where(seen, self.x.T[which], np.nan)

    @cached_property
    def complete(self) -> bool:
        return bool(self.patterns.all())

    @cached_property
    def missing(self) -> Index:
        """P x m: each pattern's missing columns, when all have equally many."""
        columns = np.nonzero(self.patterns == 0)[1]
        return _compact(columns, len(self.x)).reshape(len(self.patterns), -1)

    @property
    def observed(self) -> Array:
        """d x B, or d x 1 if all rows have one pattern."""
        one = len(self.patterns) == 1
        return (self.patterns if one else self.patterns[self.pattern_of]).T

    @property
    def seen(self) -> Array:
        """d: the total weight of the rows in which each column is observed."""
        return np.asarray(self.per_pattern(self.weights[None])[0] @ self.patterns)

    def per_pattern(self, r: Array) -> Array:
        """Add up K x B values over the rows of each pattern, giving K x P."""
        if len(self.patterns) == 1:
            return np.asarray(r.sum(axis=1, keepdims=True))
        return np.array([np.bincount(self.pattern_of, r_c) for r_c in r])


@dataclass(frozen=True)
class Layout:
    """What a model needs of its data."""

    K: int = 1
    k: int | None = None  # None: missing values are solved for, so their number matters
    gaussian: tuple[int, ...] | None = None  # the columns to standardise; None for all
    one_scale: bool = False  # as a model with one variance for all columns needs
    constant_allowed: bool = False
    discrete: bool = False  # then rows repeat, and merging them saves much work

    def split(self, table: Table, used: Mask | bool) -> Iterator[Index]:
        """Cut the rows ``used`` into groups that one batched computation can serve."""
        n_missing, d = table.n_missing, table.values.shape[1]
        size = max(BLOCK_ENTRIES // (self.K * d), 256 if d <= 1024 else 32)
        if self.gaussian is not None:
            n_missing = np.isnan(table.values[:, self.gaussian]).sum(axis=1)
            width = d + sum(map(len, table.categories))
            size = BLOCK_ENTRIES // (self.K * max(len(self.gaussian), 1))
            size = max(min(size, 2 * BLOCK_ENTRIES // width), 16)
        kind = n_missing if self.k is None else np.minimum(n_missing, 1)
        for m in range(int(kind.min()), int(kind.max()) + 1):
            rows, most = _compact(np.flatnonzero((kind == m) & used), len(kind)), size
            if not len(rows):
                continue
            if m and not _share_a_pattern(table, rows):  # each brings its own matrix
                side = self.k or m
                most = max(min(size, 8 * BLOCK_ENTRIES // (self.K * side**2)), 1)
            yield from np.array_split(rows, -(-len(rows) // most))


def _share_a_pattern(table: Table, rows: Index) -> bool:
    gaps = np.flatnonzero(np.isnan(table.values[rows[0]]))
    as_many = bool((table.n_missing[rows] == len(gaps)).all())
    return as_many and all(np.isnan(table.values[rows, j]).all() for j in gaps)


def _compact(indices: Index, limit: int) -> Index:
    """Beside a table of few columns, even one index for each row is large."""
    return indices.astype(np.min_scalar_type(limit))


def make_block(
    values: Array, weights: Array, rows: Index | slice = slice(None), room: int = 0
) -> Block:
    """Copy B x d values into a block."""
    (B, d), x, missing = values.shape, values.T.copy(), np.isnan(values)
    if not missing.any():
        one = np.broadcast_to(np.uint8(0), B)
        return Block(x, weights, np.ones((1, d)), one, rows, room)
    x[missing.T] = 0
    bits = np.ascontiguousarray(np.packbits(missing, axis=1))
    keys = bits.view(f"V{bits.shape[1]}")[:, 0]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return Block(x, weights, ~missing[first], _compact(which, len(first)), rows, room)


def usable(table: Table, weights: Array) -> Mask:
    """The rows that carry information: some weight, and something observed."""
    return np.asarray((weights > 0) & (table.n_missing < table.values.shape[1]))


def make_blocks(table: Table, weights: Array, layout: Layout) -> list[Block]:
    """Arrange the usable rows. Blocks whose weights are all 1 share one array."""
    groups, X = list(layout.split(table, usable(table, weights))), table.values
    ones = np.ones(max(map(len, groups), default=0)) if (weights == 1).all() else None
    blocks = []
    for group in groups:
        rows, room = _as_slice(group), KEPT_ENTRIES * len(group) // len(X)
        counts = weights[rows].copy() if ones is None else ones[: len(group)]
        blocks.append(make_block(_take(X, rows), counts, rows, room))
    return blocks


@dataclass(frozen=True)
class Query:
    """Rows that a model is asked about, made into blocks only as they are needed."""

    table: Table
    layout: Layout
    origin: Array

    @property
    def starts(self) -> Index | None:
        return self.table.starts

    @property
    def T(self) -> int:
        return len(self.table.values)

    @property
    def blocks(self) -> Iterator[Block]:
        for rows in map(_as_slice, self.layout.split(self.table, True)):
            values = _take(self.table.values, rows) - self.origin
            yield make_block(values, np.ones(len(values)), rows)


def _as_slice(rows: Index) -> Index | slice:
    low, high = int(rows[0]), int(rows[-1]) + 1
    return slice(low, high) if high - low == len(rows) else rows


def _take(X: Array, rows: Index | slice) -> Array:
    """``take`` is quicker than indexing, but first copies a table stored by columns."""
    quick = X.flags.c_contiguous and not isinstance(rows, slice)
    return X.take(rows, axis=0) if quick else X[rows]  # type: ignore[arg-type]
