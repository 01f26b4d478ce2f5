"""Rows cut into blocks that fit the cache, and grouped by their missing values."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base.types import Array, Index, Mask
from .table import Table

BLOCK_ENTRIES = 2**16  # a few arrays of this size fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Block:
    """B rows, stored as columns: each is then the vector x of the book's formulas."""

    x: Array  # d x B, with 0 for a missing value
    weights: Array  # B
    patterns: Array  # P x d: each distinct pattern, 1 for observed and 0 for missing
    pattern_of: Index  # B: which pattern each row has

    def with_ones(self) -> Array:
        """(d + 1) x B: the vectors (x, 1), on which an affine map is one product."""
        x1 = np.empty((len(self.x) + 1, self.x.shape[1]))
        x1[:-1], x1[-1] = self.x, 1
        return x1

    def rows(self, which: Mask | slice = slice(None)) -> Array:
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

    def per_pattern(self, r: Array) -> Array:
        """Add up K x B values over the rows of each pattern, giving K x P."""
        if len(self.patterns) == 1:
            return np.asarray(r.sum(axis=1, keepdims=True))
        return np.array([np.bincount(self.pattern_of, r_c) for r_c in r])


@dataclass(frozen=True)
class Layout:
    """What a model needs of its blocks."""

    K: int = 1
    k: int | None = None  # None: missing values are solved for, so their number matters

    def split(self, n_missing: Index, d: int, used: Mask | bool) -> Iterator[Index]:
        """Cut the rows ``used`` into groups that one batched computation can serve."""
        kind = n_missing if self.k is None else np.minimum(n_missing, 1)
        for m in range(int(kind.min()), int(kind.max()) + 1):
            rows = _compact(np.flatnonzero((kind == m) & used), len(kind))
            size = max(BLOCK_ENTRIES // (self.K * d), 256 if d <= 1024 else 32)
            if m:  # every row brings a matrix of its own
                side = self.k or m
                size = max(min(size, 8 * BLOCK_ENTRIES // (self.K * side**2)), 1)
            if len(rows):
                yield from np.array_split(rows, -(-len(rows) // size))


def _compact(indices: Index, limit: int) -> Index:
    """Beside a table of few columns, even one index for each row is large."""
    return indices.astype(np.min_scalar_type(limit))


def make_block(rows: Array, weights: Array) -> Block:
    """Copy B x d rows into a block."""
    (B, d), x, missing = rows.shape, rows.T.copy(), np.isnan(rows)
    if not missing.any():
        return Block(x, weights, np.ones((1, d)), np.broadcast_to(np.uint8(0), B))
    x[missing.T] = 0
    bits = np.ascontiguousarray(np.packbits(missing, axis=1))
    keys = bits.view(f"V{bits.shape[1]}")[:, 0]
    _, first, pattern_of = np.unique(keys, return_index=True, return_inverse=True)
    return Block(x, weights, ~missing[first], _compact(pattern_of, len(first)))


def usable(table: Table, weights: Array) -> Mask:
    """The rows that carry information: some weight, and something observed."""
    return np.asarray((weights > 0) & (table.n_missing < table.values.shape[1]))


def make_blocks(table: Table, weights: Array, layout: Layout) -> list[Block]:
    """Arrange the usable rows. Blocks whose weights are all 1 share one array."""
    X = table.values
    groups = list(layout.split(table.n_missing, X.shape[1], usable(table, weights)))
    if (weights == 1).all():
        ones = np.ones(max(map(len, groups), default=0))
        return [make_block(_take(X, g), ones[: len(g)]) for g in groups]
    return [make_block(_take(X, g), weights[g]) for g in groups]


def _take(X: Array, rows: Index) -> Array:
    """``take`` is quicker than indexing, but first copies a table stored by columns."""
    return X.take(rows, axis=0) if X.flags.c_contiguous else X[rows]
