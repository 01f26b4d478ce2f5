"""What chooses each row's component: a mixture or a Markov chain.

A model is one of these two times an emission. Log-densities come in from the emission,
and responsibilities go back to it; neither knows what the other holds. This pair is
what the loop iterates, in standard units. With S starts side by side, each array here
has a first axis of length S.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..base import Array, Frozen, Index
from ..data import Data, standardise
from ..data.blocks import Block, Query
from ..data.table import Clock, Table, refuse_covariance_matrix
from ..emissions.base import Emission

EMPTY = 1e-3  # rows: a component with fewer is not in use
ALIKE = 0.05  # components whose log-densities never differ by more are copies
N_COMPARED = 200  # the rows on which that is tried


class Statistics(NamedTuple):
    """What an E-step found."""

    counts: Array  # the expected count behind each entry of ``Latent.table``
    N: Array  # each component's expected number of rows
    sums: Any  # the emission's own


class Inferred(NamedTuple):
    """What the data say about one block of rows."""

    block: Block
    cache: Any  # the emission's, if the block has missing values
    r: Array  # K x B
    logpdf: Array  # B


class Latent(Frozen, ABC):
    """What a mixture and a chain have in common."""

    names: ClassVar[tuple[str, ...]]  # of its probabilities
    emission: Emission

    @property
    @abstractmethod
    def table(self) -> Array:
        """Those probabilities, as rows of K that each sum to 1."""

    @abstractmethod
    def with_table(self, table: Array, emission: Emission) -> Self:
        """The model with this emission, and rows in proportion to these counts."""

    @abstractmethod
    def e_step(self, data: Data) -> tuple[Statistics, Any]:
        """The expected statistics, and the log-likelihood of each start."""

    @abstractmethod
    def infer(self, rows: Data | Query) -> Iterator[Inferred]:
        """The responsibilities and log-densities of all the rows, a block at a time."""

    @abstractmethod
    def counted(self, r: Array, data: Data) -> Array:
        """A ``table`` of counts, for S x K x T guesses at each row's component."""

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Index:
        """The components of n new rows."""

    @abstractmethod
    def _to_coordinates(self, table: Array) -> Array: ...

    @abstractmethod
    def _from_coordinates(self, coordinates: Array) -> Array: ...

    def m_step(
        self, s: Statistics, held: Collection[str] = (), emission: Any = None
    ) -> Self:
        """The two parts of the ELBO share no parameter, so each is maximised alone."""
        if "emissions" in held:
            emission = self.emission
        new = self.with_table(s.counts, emission or self.emission.m_step(s.sums, held))
        kept = {name: getattr(self, name) for name in self.names if name in held}
        return new._with(**kept) if kept else new

    def expanded_step(
        self, s: Statistics, held: Collection[str] = (), plain: Self | None = None
    ) -> Self | None:
        emission = self.emission.expanded_step(s.sums, held, plain and plain.emission)
        return self.m_step(s, held, emission) if emission else None

    def to_vector(self) -> Array:
        table = self._to_coordinates(self.table)
        parts, S = [table, *self.emission.coordinates()], table.shape[:-2]
        return np.concatenate([part.reshape(*S, -1) for part in parts], axis=-1)

    def from_vector(self, vector: Array) -> Self:
        parts, S = [], vector[..., 0].size
        for like in self.table, *self.emission.coordinates():
            parts.append(vector[..., : like.size // S].reshape(like.shape))
            vector = vector[..., like.size // S :]
        table = self._from_coordinates(parts[0])
        return self.with_table(table, self.emission.at(parts[1:]))

    @property
    def K(self) -> int:
        return int(getattr(self, self.names[0]).shape[-1])

    def ordered(self, table: Table, lengths: Any, clock: Clock = None) -> Table:
        """The rows, checked, in the order that the model needs."""
        self.emission.check(table.values, table.columns)
        return table

    def arranged(self, table: Table, sample_weight: Any) -> Data:
        """The rows as the E-step reads them."""
        if table.starts is not None and sample_weight is not None:
            raise ValueError(
                "sample_weight has no meaning in a chain, where a row is a step in "
                "time. To leave one out, make it NaN; to count a sequence twice, "
                "repeat it and pass lengths."
            )
        refuse_covariance_matrix(table)
        return standardise(table, sample_weight, self.emission.layout())

    def constrained(self, data: Data, floor: Any, held: Collection[str]) -> Self:
        """The nearest model that an M-step on these data could give."""
        if "emissions" in held:
            return self
        return self._with(emission=self.emission.with_floor(floor, held))

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        """How many parameters of each kind there are that ``data`` could fix."""
        rows = {name: getattr(self, name).size // self.K for name in self.names}
        own = {name: n * (self.K - 1) for name, n in rows.items()}
        return own | self.emission.n_free(data)

    def smoothed(self, amount: float) -> Self:
        """EM never moves a probability of 0, and is slow to move one near it."""
        emission = self.emission.smoothed(amount)
        return self.with_table(self.table + amount / self.K, emission)

    def variations(self, data: Data) -> list[Self]:
        """Starts near this maximum from which EM may find a higher one."""
        return [self.smoothed(0.05)] if self.emission.has_zeros else []

    def mapped(self, shift: Array, scale: Array) -> Self:
        """The distribution of shift + scale * x."""
        return self._with(emission=self.emission.mapped(shift, scale))

    def reordered(self, order: Index) -> Self:
        """The same distribution in its standard form, with components in this order."""
        own = {name: getattr(self, name) for name in self.names}
        own = {name: p[np.ix_(*[order] * p.ndim)] for name, p in own.items()}
        return self._with(emission=self.emission.canonical(order), **own)

    def joined(self, models: Sequence[Self]) -> Self:
        """Models like this one, each of one start or of several, side by side."""
        own, several = {}, self.table.ndim - 2
        for name in self.names:
            shape = -1, *getattr(self, name).shape[several:]
            each = [getattr(model, name).reshape(shape) for model in models]
            own[name] = np.concatenate(each)
        emission = self.emission.joined([m.emission for m in models])
        return self._with(emission=emission, **own)

    def take(self, starts: Any) -> Self:
        """One of the starts that are side by side, or an array of them."""
        components = np.add.outer(self.K * starts, np.arange(self.K)).ravel()
        own = {name: getattr(self, name)[starts] for name in self.names}
        return self._with(emission=self.emission.take(components), **own)

    def degeneracy(self, data: Data, N: Array) -> tuple[Index, Index]:
        """Each start's empty or copied components, and its collapsed directions.

        The first mark a saddle, and the second gain only by the floor.
        """
        N = N.reshape(-1, self.K) / data.weight_unit
        if self.K == 1:
            return np.zeros(len(N), int), np.zeros(len(N), int)
        block = max(data.blocks, key=lambda block: len(block.weights))
        log_p = self.emission.log_density(block)[0].reshape(*N.shape, -1)
        log_p, redundant = log_p[..., :: 1 + log_p.shape[-1] // N_COMPARED], N < EMPTY
        for c in range(1, self.K):
            distance = np.abs(log_p[:, :c] - log_p[:, c, None]).max(axis=-1)
            redundant[:, c] |= (distance < ALIKE).any(axis=-1)
        collapsed = self.emission.n_collapsed(N.ravel(), data).reshape(N.shape)
        return redundant.sum(axis=1), collapsed.sum(axis=1)

    def _exact(self, logpdf: Array) -> Array:
        """Minus infinity, where a very low number has stood for it."""
        if (level := self.emission.impossible) > -np.inf:
            return np.where(logpdf < level, -np.inf, logpdf)
        return logpdf
