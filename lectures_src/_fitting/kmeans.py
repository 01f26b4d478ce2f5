"""Cheap partitions of the rows, from which mixtures start."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, product

import numpy as np

from .._base.types import Array, Index


def _draw(odds: Array, rng: np.random.Generator) -> int:
    cumulative = odds.cumsum()
    return int(cumulative.searchsorted(rng.random() * cumulative[-1]))


def _draw_among(
    odds: Callable[[int], Array], n_parts: int, rng: np.random.Generator
) -> tuple[int, int] | None:
    """A part and a row of it, holding one part's odds at a time. None if all are 0."""
    if n_parts == 1:
        only = odds(0)
        return (0, _draw(only, rng)) if only.any() else None
    ends = np.cumsum([0, *(odds(p).sum() for p in range(n_parts))])
    if not ends[-1]:
        return None
    target = rng.random() * ends[-1]
    p = int(ends[1:].searchsorted(target))
    return p, int(odds(p).cumsum()[:-1].searchsorted(target - ends[p]))


def seed_cells(
    parts: Sequence[tuple[Array, Array]],
    K: int,
    power: float,
    rng: np.random.Generator,
    dtype: type = float,
) -> tuple[list[Index], list[Array]]:
    """Pick K rows, and give each row's nearest one and its squared distance.

    Rows and their weights come in ``parts``, and so do the answers. A row's chance
    grows as that distance to ``power``: 1 is k-means++.
    """
    cells = [np.zeros(len(X), np.min_scalar_type(K)) for X, _ in parts]
    nearest: list[Array] = [np.full(len(X), np.inf, dtype) for X, _ in parts]

    def weights(p: int) -> Array:
        return parts[p][1]

    def odds(p: int) -> Array:
        return np.asarray(weights(p) * (nearest[p] > 1e-12) * nearest[p] ** power)

    for c in range(K):
        drawn = _draw_among(odds, len(parts), rng) if c else None
        drawn = drawn or _draw_among(weights, len(parts), rng)
        assert drawn is not None
        seed = parts[drawn[0]][0][drawn[1]]
        square = np.einsum("j,j->", seed, seed)
        for (X, _), cell, least in zip(parts, cells, nearest, strict=True):
            distance = np.einsum("ij,ij->i", X, X) - 2 * (X @ seed) + square
            distance = np.maximum(distance, 0, dtype=dtype)
            cell[distance < least] = c
            np.minimum(least, distance, out=least)
    return cells, nearest


def _lloyd(X: Array, weights: Array, cells: Index, K: int, rounds: int) -> Index:
    for _ in range(rounds):
        r = (cells == np.arange(K)[:, None]) * weights
        if not r.any(axis=1).all():
            break
        centres = r @ X / r.sum(axis=1, keepdims=True)
        new = (X @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        if (new == cells).all():
            break
        cells = new
    return cells


def partitions(
    X: Array, weights: Array, K: int, rng: np.random.Generator
) -> Iterator[Index]:
    """An endless supply of partitions of different kinds.

    No one kind suits all data. Sphering reveals clusters that differ along a thin
    direction; rough partitions keep small clusters that k-means would swallow; and
    seeds far from the others find rare ones.
    """
    views = [X]
    if len(X) > 2 * X.shape[1]:
        variances, axes = np.linalg.eigh((X.T * weights) @ X / weights.sum())
        keep = variances > 1e-9 * variances[-1]
        views.append(X @ (axes[:, keep] / np.sqrt(variances[keep])))
    kinds = [(1, 30), (1, 0), (2, 2), (0, 0)]  # (power, rounds of k-means)
    for (power, rounds), view in cycle(product(kinds, views)):
        (cells,), _ = seed_cells([(view, weights)], K, power, rng)
        yield _lloyd(view, weights, cells, K, rounds)


def variations(
    X: Array, weights: Array, scores: Array, rng: np.random.Generator
) -> Iterator[Index]:
    """Partitions near the one in which each row joins its best of K x n ``scores``.

    Each dissolves one cell, and makes a new one: by cutting some cell in two, or
    around a row that no cell explains well.
    """
    K, surprise = len(scores), scores.max() - scores.max(axis=0)
    order = rng.permutation(K)
    for i in count():
        freed = order[i // 2 % K]
        cells = np.where(np.arange(K)[:, None] == freed, -np.inf, scores).argmax(axis=0)
        if i % 2:
            row = _draw(surprise**4 + 1e-12, rng)  # in a sample, odd rows weigh little
            # Its neighbours, but not those that are well explained where they are.
            odd = np.flatnonzero(surprise >= surprise[row] / 2)
            nearest = np.argsort(((X[odd] - X[row]) ** 2).sum(axis=1))
            size = 2 * X.shape[1] * np.exp(rng.uniform(0, np.log(1 + len(odd) / K)))
            cells[odd[nearest[: int(size)]]] = freed
        else:
            rows = np.flatnonzero(cells == cells[_draw(weights, rng)])
            (halves,), _ = seed_cells([(X[rows], weights[rows])], 2, 1, rng)
            cells[rows[_lloyd(X[rows], weights[rows], halves, 2, 3) == 1]] = freed
        yield cells
