"""An emission is what each of K components generates, in a mixture or in a chain.

It sees a block of rows and their responsibilities, and never what chose the component.
S starts run side by side as one emission of S K components.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ..base import Array, Categories, Columns, Frozen, Index, Mask
from ..base.checks import not_negative
from ..base.summary import SummaryTable
from ..data import Data
from ..data.blocks import Block, Layout
from ..steps.latent_classes import LOG_ZERO

ON_FLOOR = 1.01  # a value within this factor of its floor counts as on it
FLOOR = 1e-12  # of a probability or a rate: it only keeps new rows possible


class Emission(Frozen, ABC):
    """A family writes the abstract methods.

    The others suit one whose parameters are K x d numbers that cannot be negative.
    """

    per_component: ClassVar[tuple[str, ...]]  # the names of its arrays of K rows
    # A start gives this much of each row to all components alike. A family that can
    # call a row impossible needs some, or EM could never move that row again.
    softness: ClassVar[float] = 0.3
    has_zeros: ClassVar[bool] = True
    floor: float = 0.0

    @abstractmethod
    def log_density(self, block: Block) -> tuple[Array, Any]:
        """K x B values of log P(o | c), and any work that ``sums`` can use again."""

    @abstractmethod
    def sums(self, block: Block, cache: Any, r: Array) -> Any:
        """The block's part of the expected sufficient statistics, for K x B r."""

    @abstractmethod
    def m_step(self, sums: Any, held: Collection[str] = ()) -> Self:
        """The best parameters above the floor. ``held`` names keys of ``n_free``."""

    @abstractmethod
    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        """n x d rows from component c."""

    @abstractmethod
    def filled(self, block: Block, cache: Any, r: Array) -> Array:
        """d x B: the best guess at each missing value, given the responsibilities."""

    # The steps, and their acceleration

    def expanded_step(self, sums: Any, held: Collection[str], new: Any) -> Self | None:
        """A longer M-step with the same fixed points, if the family has one.

        ``new`` is what the plain one gave, or None if it has not been taken.
        """
        return None

    @property
    def _array(self) -> Array:
        return np.asarray(getattr(self, self.per_component[0]))

    @property
    def impossible(self) -> float:
        """A log-density below this stands for log 0."""
        return LOG_ZERO / 2 if self.has_zeros and not self._array.all() else -np.inf

    def _raised(self, array: Array) -> Self:
        """The family with these parameters, made valid and raised to the floor."""
        return self._with(**{self.per_component[0]: np.maximum(array, self.floor)})

    def coordinates(self) -> list[Array]:
        """The parameters as arrays of K rows, in which a path can be extrapolated.

        These are square roots, since many maxima have a 0, which logs never reach.
        """
        return [np.sqrt(self._array)]

    def at(self, coordinates: list[Array]) -> Self:
        """The valid parameters that any such arrays stand for."""
        return self._raised(np.square(coordinates[0]))

    def with_floor(self, floor: float | None, held: Collection[str] = ()) -> Self:
        """Raised to this floor or else the family's own, unless it is ``held``."""
        new = self._with(floor=FLOOR if floor is None else not_negative("floor", floor))
        return new if self.n_free().keys() & held else new._raised(self._array)

    # Starts, alone and side by side

    def started(self, data: Data, r: Array) -> Self:
        """S starts: the M-step for S x K x T guesses at the responsibilities."""
        S, K, T = r.shape
        r = (1 - self.softness) * r + self.softness * r.mean(2, keepdims=True) + 1e-30
        new, r = self.take(np.tile(np.arange(K), S)), r.reshape(S * K, T)
        for _ in range(1 if data.complete else 2):  # gaps are first filled from self
            total = None
            for block in data.blocks:
                cache = new.log_density(block)[1]
                sums = new.sums(block, cache, r[:, block.rows] * block.weights)
                total = added(total, sums)
            new = new.m_step(total)
        return new

    def smoothed(self, amount: float) -> Self:
        """Moved away from 0, from which EM returns slowly or never."""
        if not (self.has_zeros and self.per_component):
            return self
        return self._raised(self._array + amount * self._array.mean(axis=0))

    def take(self, components: Index) -> Self:
        """These components, in this order."""
        arrays = {name: getattr(self, name)[components] for name in self.per_component}
        return self._with(**arrays)

    def joined(self, emissions: Sequence[Self]) -> Self:
        """The components of several emissions that are like this one."""
        each = {k: [getattr(e, k) for e in emissions] for k in self.per_component}
        return self._with(**{k: np.concatenate(arrays) for k, arrays in each.items()})

    def n_collapsed(self, N: Array, data: Data) -> Index:
        """The directions in which each component, of N rows, has shrunk to nothing."""
        return np.zeros(len(N), int)

    # What a model asks

    @property
    def shape(self) -> tuple[int, int]:
        """K and d."""
        K, d = self._array.shape
        return K, d

    def layout(self) -> Layout:
        return Layout(self.shape[0], gaussian=(), discrete=True)

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        """How many parameters of each kind there are that ``data`` could fix."""
        return {self.per_component[0]: self._array.size}

    def over_missing(self, cache: Any, missing: Mask) -> "Emission":
        """The distribution of the missing values of a block of one row."""
        return self._with(**{self.per_component[0]: self._array[:, missing]})

    def tables(self, columns: Sequence[str]) -> Iterator[SummaryTable]:
        """The parameters, for a summary."""
        [name], K, cells = self.per_component, range(len(self._array)), self._array.T
        yield SummaryTable(name, columns, K, cells, scales=cells.max(axis=1))

    def column_categories(self) -> Categories:
        return ((),) * self.shape[1]

    def parts(self) -> list[tuple[tuple[int, ...], "Emission"]]:
        """Each family in it, with the columns that it generates."""
        return [(tuple(range(self.shape[1])), self)]

    def check(self, values: Array, columns: Columns) -> None:
        """Refuse values that the family cannot generate."""

    def locations(self) -> Array:
        """K x any: the numbers by which to sort the components; by size, if none."""
        return self._array

    def canonical(self, order: Index) -> Self:
        """The same distribution in its standard form, with components in this order."""
        return self.take(order)

    def mapped(self, shift: Array, scale: Array) -> Self:
        """The distribution of shift + scale * x. Only Gaussian columns have units."""
        return self

    def centres(self) -> Array:
        """K x d: the means of the Gaussian columns, and 0 in the others."""
        return np.zeros(self.shape)

    def on_floor(self) -> Mask:
        """K x d: where a floor high enough to matter holds a parameter up."""
        return (self._array < ON_FLOOR * self.floor) & (self.floor > FLOOR)


def added(total: Any, sums: Any) -> Any:
    """The sums so far, if any, with those of one more block. Lists add part by part."""
    if total is None:
        return sums
    return [*map(added, total, sums)] if isinstance(sums, list) else total + sums
