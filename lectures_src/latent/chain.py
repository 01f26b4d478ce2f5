"""A Markov chain: each row's state depends on the state of the row before it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..base import Array, Index
from ..data import Data
from ..data.blocks import BLOCK_ENTRIES, Query
from ..data.sequences import in_time_order
from ..data.table import Clock, Table
from ..emissions.base import Emission, added
from ..steps import hmm
from ..steps.latent_classes import floored
from ..steps.mixture import mixing_weights
from . import Inferred, Latent, Statistics, scan

LEAST_R = 1e-30  # a state that is never visited then gets the mean of all the rows
MOST_CACHED = 8 * BLOCK_ENTRIES  # of the emission's work; more is done again


@dataclass(frozen=True, eq=False)
class Chain(Latent):
    """The first state comes from ``initial``, and the next from ``transitions``."""

    initial: Array
    transitions: Array
    emission: Emission
    # A few first steps cannot show that a state never comes first. So unless this is
    # None, ``constrained`` sets a floor under ``initial`` that falls as they add up.
    initial_floor: float | None = None

    names = "initial", "transitions"

    def e_step(self, data: Data) -> tuple[Statistics, Any]:
        emission, blocks = self.emission, data.blocks
        small = data.T * np.prod(emission.shape) <= MOST_CACHED
        kept = [*map(emission.log_density, blocks)] if small else None
        r, pairs, logpdf = scan.smooth(*self.evidence(data, kept))
        first = r[..., data.starts].sum(axis=-1) * (self.initial > 0)
        N, sums, r = np.zeros(first.size), None, r.reshape(first.size, -1)
        each = zip(blocks, kept or map(emission.log_density, blocks), strict=True)
        for block, (_, cache) in each:
            own = np.maximum(r[:, block.rows], LEAST_R)
            N += own.sum(axis=1)
            sums = added(sums, emission.sums(block, cache, own))
        counts = np.concatenate([first[..., None, :], pairs], axis=-2)
        statistics = Statistics(counts, N.reshape(first.shape), sums)
        return statistics, self._exact(logpdf).sum(axis=-1) + data.log_jacobian

    def with_table(self, table: Array, emission: Emission) -> Self:
        s = hmm.Counts(table[..., 0, :], table[..., 1:, :])
        pi, A = hmm.m_step(s, np.broadcast_to(self.transitions, s.pairs.shape))
        return type(self)(self._raised(pi), A, emission, self.initial_floor)

    def _raised(self, pi: Array) -> Array:
        if not self.initial_floor:
            return pi
        if self.initial_floor == 1 / self.K:
            return np.full(pi.shape, 1 / self.K)
        rows = floored(pi.reshape(-1, self.K), np.zeros(1, int), self.initial_floor)
        return rows.reshape(pi.shape)

    def evidence(
        self, rows: Data | Query, known: list[tuple[Array, Any]] | None = None
    ) -> tuple[Array, Array, Array, Index]:
        """What a scan needs: pi, A, K x T log-densities, and where sequences begin.

        A step with nothing observed has density 1 in every state.
        """
        assert rows.starts is not None
        log_b = np.zeros((self.initial.size, rows.T))
        for i, block in enumerate(rows.blocks):
            log_p, _ = known[i] if known else self.emission.log_density(block)
            log_b[:, block.rows] = log_p
        log_b = log_b.reshape(*self.initial.shape, -1)
        return self.initial, self.transitions, log_b, rows.starts

    def infer(self, rows: Data | Query) -> Iterator[Inferred]:
        r, _, logpdf = scan.smooth(*self.evidence(rows))
        for block in rows.blocks:
            cache = None if block.complete else self.emission.log_density(block)[1]
            t = block.rows
            yield Inferred(block, cache, r[:, t], self._exact(logpdf[t]))

    @property
    def table(self) -> Array:
        return np.concatenate([self.initial[..., None, :], self.transitions], axis=-2)

    def ordered(self, table: Table, lengths: Any, clock: Clock = None) -> Table:
        return in_time_order(super().ordered(table, lengths), lengths, clock)

    def constrained(self, data: Data, floor: Any, held: Collection[str]) -> Self:
        new = super().constrained(data, floor, held)
        if self.initial_floor is None or "initial" in held or data.starts is None:
            return new
        new = new._with(initial_floor=1 / (len(data.starts) + self.K - 1))
        return new._with(initial=new._raised(self.initial))

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        uniform = self.initial_floor == 1 / self.K
        return super().n_free(data) | ({"initial": 0} if uniform else {})

    def counted(self, r: Array, data: Data) -> Array:
        assert data.starts is not None
        ahead = r[..., 1:] * ~np.isin(np.arange(1, data.T), data.starts)
        A = mixing_weights(r[..., :-1] @ ahead.mT + 1 / self.K) + 0.02 / self.K
        return np.concatenate([np.ones_like(A[..., :1, :]), A], axis=-2)

    def variations(self, data: Data) -> list[Self]:
        """One sequence has a maximum for each first state, if that is estimated."""
        near = self.smoothed(0.05)
        if self.initial_floor or data.starts is None or len(data.starts) > 1:
            return [near]
        return [near, *(near._with(initial=first) for first in np.eye(self.K)[:8])]

    def draw(self, n: int, rng: np.random.Generator) -> Index:
        return scan.draw(self.initial, self.transitions, n, rng)

    def _to_coordinates(self, table: Array) -> Array:
        """Many transitions tend to 0. A jump in their logarithms would put them so
        close to it that EM could not bring back one that was needed after all."""
        return np.sqrt(table)

    def _from_coordinates(self, coordinates: Array) -> Array:
        return np.square(coordinates)
