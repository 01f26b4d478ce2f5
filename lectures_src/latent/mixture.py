"""A mixture: every row chooses its component afresh. A single model has K = 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..base import Array, Index
from ..base.linalg import log
from ..data import Data
from ..data.blocks import Query
from ..emissions.base import Emission, added
from ..steps.mixture import mixing_weights, responsibilities
from . import Inferred, Latent, Statistics


@dataclass(frozen=True, eq=False)
class Mixing(Latent):
    """Component c is chosen with probability ``weights[c]``."""

    weights: Array
    emission: Emission

    names = ("weights",)

    def e_step(self, data: Data) -> tuple[Statistics, Any]:
        N, sums, total = np.zeros(self.weights.shape), None, np.array(data.log_jacobian)
        log_pi = log(self.weights)[..., None]
        for block in data.blocks:
            log_p, cache = self.emission.log_density(block)
            log_joint = log_p.reshape(*N.shape, -1)
            log_joint += log_pi
            r, logpdf = responsibilities(log_joint, block.weights)
            new = self.emission.sums(block, cache, r.reshape(log_p.shape))
            N, sums = N + r.sum(axis=-1), added(sums, new)
            total = total + self._exact(logpdf) @ block.weights
        return Statistics(N[..., None, :], N, sums), total

    def infer(self, rows: Data | Query) -> Iterator[Inferred]:
        for block in rows.blocks:
            log_p, cache = self.emission.log_density(block)
            r, logpdf = responsibilities(log_p + log(self.weights)[:, None])
            yield Inferred(block, cache, r, self._exact(logpdf))

    @property
    def table(self) -> Array:
        return self.weights[..., None, :]

    def with_table(self, table: Array, emission: Emission) -> Self:
        return type(self)(mixing_weights(table[..., 0, :]), emission)

    def counted(self, r: Array, data: Data) -> Array:
        N = sum(r[..., block.rows] @ block.weights for block in data.blocks)
        return np.asarray(N + data.weight_unit / self.K)[..., None, :]

    def draw(self, n: int, rng: np.random.Generator) -> Index:
        return rng.choice(self.K, size=n, p=mixing_weights(self.weights))

    def _to_coordinates(self, table: Array) -> Array:
        return np.log(np.maximum(table, 1e-300))

    def _from_coordinates(self, coordinates: Array) -> Array:
        return responsibilities(coordinates.mT)[0].mT
