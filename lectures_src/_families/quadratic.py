"""A quicker E-step for a mixture of complete rows with few columns.

log P(c, x) is linear in the products x_j x_l, and so are the sufficient statistics.
Given those products, each is one matrix product, for all components at once.
"""

from collections.abc import Iterable
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from .._base.types import Array, Index
from .._data.blocks import Block
from .._data.data import MANY_ROWS, Data
from ..steps.mixture import Moments, responsibilities

MOST_COLUMNS = 16
MOST_KEPT = 2**18  # products, if they are to be kept between E-steps
# Expanding (x - mu)^2 / variance cancels terms of this size, and so loses three digits.
LARGEST_COEFFICIENT = 1e3

_kept: WeakKeyDictionary[Data, list[Array]] = WeakKeyDictionary()


def e_step(
    whiten: Array, log_det: Array, pi: Array, data: Data
) -> tuple[Moments, float] | None:
    """As ``Dense.e_step``; or None, if whitening is quicker or digits are at risk."""
    K, d = len(pi), data.d
    worthwhile = (d + 1) * (d + 2) <= 3 * K * d and d <= MOST_COLUMNS and K > 1
    if not (
        worthwhile and data.complete and (data.much_used or data.n_rows > MANY_ROWS)
    ):
        return None
    pairs, halves, place = _pairs(d)
    theta = (whiten.mT @ whiten).reshape(K, -1).take(pairs, axis=1)
    if not (theta.max() < LARGEST_COEFFICIENT and pi.min() > 0):
        return None
    theta *= halves
    theta[:, -1] += np.log(pi) - log_det[:, 0] / 2

    sums, log_likelihood = np.zeros(theta.shape[::-1]), 0.0
    for block, products in zip(data.blocks, _all_products(data), strict=True):
        r, logpdf = responsibilities(theta @ products, block.weights)
        log_likelihood += float(logpdf @ block.weights)
        sums += products @ r.T
    S = sums.T.take(place, axis=1)  # K x (d + 1) x (d + 1): the sum of r (x, 1) (x, 1)'
    N = S[:, d, d]
    mean = S[:, d, :d] / N[:, None]
    scatter = S[:, :d, :d] - S[:, :d, d:] * mean[:, None, :]
    moments = Moments(N, mean, scatter, np.zeros((K, 1, 1)))
    return moments, log_likelihood + data.log_jacobian


@lru_cache(maxsize=MOST_COLUMNS)
def _pairs(d: int) -> tuple[Index, Array, Index]:
    """The pairs j <= l: their flat positions, share of -x'Qx / 2, and numbers."""
    j, l = np.triu_indices(d + 1)
    place = np.empty((d + 1, d + 1), np.intp)
    place[j, l] = place[l, j] = np.arange(len(j))
    return (d + 1) * j + l, np.where(j == l, -0.5, -1.0), place


def _all_products(data: Data) -> Iterable[Array]:
    if data in _kept:
        return _kept[data]
    products = map(_products, data.blocks)
    if data.n_stored * len(_pairs(data.d)[0]) > MOST_KEPT:
        return products
    return _kept.setdefault(data, list(products))


def _products(block: Block) -> Array:
    """The upper triangle of (x, 1) (x, 1)', row by row, for each x in the block."""
    x, (d, B), start = block.x, block.x.shape, 0
    products = np.empty(((d + 1) * (d + 2) // 2, B))
    for j in range(d):
        stop = start + d - j
        np.multiply(x[j], x[j:], out=products[start:stop])
        products[stop], start = x[j], stop + 1
    products[-1] = 1
    return products
