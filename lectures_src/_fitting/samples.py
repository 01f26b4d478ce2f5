"""The rows on which a mixture's starts compete: all of them, or a weighted sample.

A sample is drawn a block at a time, so that it needs no second copy of the rows.
"""

from collections.abc import Iterable

import numpy as np

from .._base.types import Array, Index
from .._data.data import Data
from .._families.components import Components
from .kmeans import seed_cells


def _sample_size(data: Data) -> int:
    K, k = data.layout.K, data.layout.k
    return max(2000, 10 * K * (data.d if k is None else k))


def is_large(data: Data) -> bool:
    return data.n_rows > 2 * _sample_size(data)


def merged(data: Data) -> Data:
    """The same rows, with repeats merged, in an order of their own.

    Then neither the order of the rows, nor the choice between repeating a row and
    weighting it, can change which starts are drawn.
    """
    rows, weights = data.rows()
    as_bytes = np.ascontiguousarray(rows).view(f"V{8 * data.d}")[:, 0]
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    rows = rows[first]
    order = np.argsort(np.nansum(rows**2, axis=1).round(6), kind="stable")
    return data.with_rows(rows[order], 1.0 * np.bincount(which, weights)[order])


def first_sample(data: Data, rng: np.random.Generator) -> Data:
    """A uniform sample would miss a rare cluster.

    So cut the rows into many cells, and favour small cells and rows far from any seed.
    """
    parts, n_cells = [(b.x.T, b.weights) for b in data.blocks], 2 * data.layout.K + 16
    cells, nearest = seed_cells(parts, n_cells, 1.5, rng, np.float32)
    sizes = _sizes(data, cells, n_cells)
    spread = sum(b.weights @ far for b, far in zip(data.blocks, nearest, strict=True))

    def chance(weights: Array, cell: Index, far: Array) -> Array:
        odds = [weights / sizes.sum(), weights / sizes[cell] / np.count_nonzero(sizes)]
        if spread:
            odds.append(weights * far / spread)
        return np.asarray(_sample_size(data) * np.mean(odds, axis=0))

    return _draw(data, map(chance, (w for _, w in parts), cells, nearest), rng)


def second_sample(data: Data, model: Components, rng: np.random.Generator) -> Data:
    """Take every row that ``model`` explains worst, and a few of each component's.

    In many dimensions, distances alone do not single out a rare cluster. Misfit does.
    """
    size, K = _sample_size(data), data.layout.K
    cells, starts = [], np.cumsum([0, *(len(b.weights) for b in data.blocks)])
    worst, scores = np.empty(0, np.intp), np.empty(0)
    for block, start in zip(data.blocks, starts, strict=False):
        r, logpdf = model.responsibilities(model.infer(block))
        cells.append(r.argmax(axis=0).astype(np.min_scalar_type(K)))
        worst = np.r_[worst, start : start + len(logpdf)]
        scores = np.r_[scores, logpdf / block.observed.sum(axis=0)]
        if len(worst) > size // 4:
            kept = np.argpartition(scores, size // 4)[: size // 4]
            worst, scores = worst[kept], scores[kept]
    sizes = _sizes(data, cells, K)

    def chance(weights: Array, cell: Index, start: int) -> Array:
        chance = size * weights / sizes[cell] / np.count_nonzero(sizes)
        chance[worst[(start <= worst) & (worst < start + len(cell))] - start] = 1
        return np.asarray(chance)

    return _draw(
        data, map(chance, (b.weights for b in data.blocks), cells, starts), rng
    )


def _sizes(data: Data, cells: list[Index], n_cells: int) -> Array:
    """The total weight in each cell."""
    pairs = zip(cells, data.blocks, strict=True)
    return np.asarray(sum(np.bincount(cell, b.weights, n_cells) for cell, b in pairs))


def _draw(data: Data, chances: Iterable[Array], rng: np.random.Generator) -> Data:
    """Dividing a row's weight by its chance keeps every sum over the rows unbiased."""
    rows, weights = [], []
    for block, chance in zip(data.blocks, chances, strict=True):
        kept = rng.random(len(chance)) < chance
        rows.append(block.rows(kept))
        weights.append(block.weights[kept] / np.minimum(chance[kept], 1))
    return data.with_rows(np.concatenate(rows), np.concatenate(weights))
