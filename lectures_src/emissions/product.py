"""Several families, each for some columns, and independent given the component."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from ..base import Array, Categories, Columns, Index, Mask
from ..base.summary import SummaryTable
from ..data import Data
from ..data.blocks import Block, Layout
from .base import Emission
from .gaussian import Gaussians


@dataclass(frozen=True, eq=False)
class Product(Emission):
    """Log-densities add, so each family takes its own steps with the same r."""

    columns: tuple[tuple[int, ...], ...]  # of each family
    emissions: tuple[Emission, ...]

    @property
    def has_zeros(self) -> bool:  # type: ignore[override]
        return any(e.has_zeros for e in self.emissions)

    @property
    def impossible(self) -> float:
        return max(e.impossible for e in self.emissions)

    def parts(self) -> list[tuple[tuple[int, ...], Emission]]:
        return list(zip(self.columns, self.emissions, strict=True))

    def _of(self, emissions: Iterable[Emission]) -> Self:
        return type(self)(self.columns, tuple(emissions))

    def _each(self, values: Iterable[Any]) -> Iterator[tuple[Any, Emission, Any]]:
        return zip(self.columns, self.emissions, values, strict=True)

    def _gathered(self, arrays: Iterable[Any]) -> Any:
        """Put each family's columns, on the last axis, in the table's order."""
        order = np.argsort(np.concatenate(self.columns))
        return np.concatenate(list(arrays), axis=-1)[..., order]

    def log_density(self, block: Block) -> tuple[Array, tuple[Any, ...]]:
        each = (e.log_density(block.of_columns(j)) for j, e in self.parts())
        log_p, caches = zip(*each, strict=True)
        return sum(log_p[1:], log_p[0]), caches

    def sums(self, block: Block, cache: Any, r: Array) -> list[Any]:
        return [e.sums(block.of_columns(j), own, r) for j, e, own in self._each(cache)]

    def m_step(self, sums: list[Any], held: Collection[str] = ()) -> Self:
        return self._of(e.m_step(own, held) for _, e, own in self._each(sums))

    def coordinates(self) -> list[Array]:
        return [array for e in self.emissions for array in e.coordinates()]

    def at(self, coordinates: list[Array]) -> Self:
        rest, sizes = iter(coordinates), (len(e.coordinates()) for e in self.emissions)
        return self._of(e.at([*islice(rest, n)]) for _, e, n in self._each(sizes))

    def with_floor(self, floor: float | None, held: Collection[str] = ()) -> Self:
        """If some columns are Gaussian, the floor is that of their variances."""
        takes = [isinstance(e, Gaussians) for e in self.emissions]
        return self._of(
            e.with_floor(floor if it_does or not any(takes) else None, held)
            for _, e, it_does in self._each(takes)
        )

    def started(self, data: Data, r: Array) -> Self:
        return self._of(e.started(data.of_columns(j), r) for j, e in self.parts())

    def smoothed(self, amount: float) -> Self:
        return self._of(e.smoothed(amount) for e in self.emissions)

    def take(self, components: Index) -> Self:
        return self._of(e.take(components) for e in self.emissions)

    def joined(self, emissions: Sequence[Self]) -> Self:
        alike = zip(*(other.emissions for other in emissions), strict=True)
        return self._of(e.joined(others) for _, e, others in self._each(alike))

    def n_collapsed(self, N: Array, data: Data) -> Index:
        each = [e.n_collapsed(N, data.of_columns(j)) for j, e in self.parts()]
        return np.asarray(sum(each))

    @property
    def shape(self) -> tuple[int, int]:
        return self.emissions[0].shape[0], sum(map(len, self.columns))

    def layout(self) -> Layout:
        for j, e in self.parts():
            if isinstance(e, Gaussians):
                return replace(e.layout(), gaussian=j)
        discrete = all(e.layout().discrete for e in self.emissions)
        return replace(self.emissions[0].layout(), discrete=discrete)

    def column_categories(self) -> Categories:
        known = [own for e in self.emissions for own in e.column_categories()]
        return tuple(known[i] for i in np.argsort(np.concatenate(self.columns)))

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        each = (e.n_free(data and data.of_columns(j)) for j, e in self.parts())
        return {"emissions": sum(sum(counts.values()) for counts in each)}

    def check(self, values: Array, columns: Columns) -> None:
        for j, e in self.parts():
            e.check(values[:, j], tuple(columns[i] if columns else str(i) for i in j))

    def locations(self) -> Array:
        return np.hstack([e.locations() for e in self.emissions])

    def canonical(self, order: Index) -> Self:
        return self._of(e.canonical(order) for e in self.emissions)

    def mapped(self, shift: Array, scale: Array) -> Self:
        return self._of(e.mapped(shift[..., j], scale[[*j]]) for j, e in self.parts())

    def centres(self) -> Array:
        return np.asarray(self._gathered(e.centres() for e in self.emissions))

    def on_floor(self) -> Mask:
        return np.asarray(self._gathered(e.on_floor() for e in self.emissions))

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        return np.asarray(self._gathered(e.draw(c, n, rng) for e in self.emissions))

    def filled(self, block: Block, cache: Any, r: Array) -> Array:
        x = block.x.copy()
        for j, e, own in self._each(cache):
            if not (part := block.of_columns(j)).complete:
                x[[*j]] = e.filled(part, own, r)
        return x

    def over_missing(self, cache: Any, missing: Mask) -> Emission:
        place, parts = missing.cumsum() - 1, []
        for j, e, own in self._each(cache):
            if (lacking := missing[[*j]]).any():
                columns = tuple(place[[*j]][lacking].tolist())
                parts.append((columns, e.over_missing(own, lacking)))
        return product_of(parts)

    def tables(self, columns: Sequence[str]) -> Iterator[SummaryTable]:
        for j, e in self.parts():
            yield from e.tables([columns[i] for i in j])


def product_of(parts: Sequence[tuple[tuple[int, ...], Emission]]) -> Emission:
    """One emission for families that each have these columns."""
    columns, emissions = zip(*parts, strict=True)
    alone = columns == (tuple(range(len(columns[0]))),)
    return parts[0][1] if alone else Product(columns, emissions)
