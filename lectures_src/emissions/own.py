"""A reader's family of two methods, ``fit`` and ``logpdf``, made into an emission."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, Self

import numpy as np

from ..base import Array, Index, Mask
from ..base.checks import name_columns
from ..base.summary import SummaryTable
from ..data import Data
from ..data.blocks import Block, Layout
from ..em.coordinates import Path, arrays, at, from_vector, rebuilt, to_vectors
from .base import Emission

LOG_ZERO = -1e290  # far below any true log-density, and yet it can be summed
FEWEST_ROWS = 1.5  # a component with fewer can shrink onto its one row
SPIKE = 2  # a log-probability: a Gaussian whose deviation is a twentieth of the cell


@dataclass(frozen=True, eq=False)
class Own(Emission):
    """Each start is an instance of its own, since one may tie its K components."""

    kind: Any
    members: tuple[Any, ...]  # of each start; None until it is first fitted
    K: int
    d: int

    per_component, softness, impossible = (), 0.05, LOG_ZERO / 2

    def __post_init__(self) -> None:
        if not (is_dataclass(self.kind) and {"fit", "logpdf"} <= {*dir(self.kind)}):
            raise ValueError(
                f"A family of your own is a dataclass with the methods fit(X, r) and "
                f"logpdf(X), and {self.kind.__name__} is not."
            )

    def log_density(self, block: Block) -> tuple[Array, tuple[Array, Mask]]:
        """The family never sees a row in which all its columns are missing."""
        seen = block.patterns.max(axis=1)[block.pattern_of] > 0
        X, log_p = block.values(seen), np.zeros((len(self.members), self.K, len(seen)))
        X.flags.writeable = False
        for start, member in zip(log_p, self.members, strict=True):
            if member is not None and len(X):
                start[:, seen] = self._logpdf(member, X).T
        return log_p.reshape(-1, len(seen)), (X, seen)

    def _logpdf(self, member: Any, X: Array) -> Array:
        with np.errstate(all="ignore"):
            log_p, name = np.asarray(member.logpdf(X), float), self.kind.__name__
        if log_p.shape != (len(X), self.K):
            raise ValueError(
                f"{name}.logpdf must return n x K values, here {(len(X), self.K)}, not "
                f"{log_p.shape}. Its X is n x d, even if d is 1."
            )
        if np.isnan(log_p).any():
            by_column = "Name each column in families, so that it never sees a NaN."
            raise ValueError(
                f"{name}.logpdf returned NaN for {member}. "
                + (by_column if np.isnan(X).any() else "Can it generate these values?")
            )
        return np.asarray(np.maximum(log_p, LOG_ZERO))

    def sums(self, block: Block, cache: Any, r: Array) -> tuple[Any, ...]:
        """With no sufficient statistics known, the rows themselves, block by block."""
        return ((cache[0], r[:, cache[1]]),)

    def m_step(self, sums: tuple[Any, ...], held: Collection[str] = ()) -> Self:
        X, r = np.vstack([X for X, _ in sums]), np.hstack([r for _, r in sums])
        X.flags.writeable = False
        with np.errstate(all="ignore"):
            members = [self.kind.fit(X, own.T) for own in r.reshape(-1, self.K, len(X))]
        if not isinstance(members[0], self.kind):
            name = self.kind.__name__
            raise ValueError(f"{name}.fit must return a {name}, not {members[0]!r}.")
        return self._with(members=tuple(members))

    def started(self, data: Data, r: Array) -> Self:
        """A start has seen every row, so one that it rules out cannot be generated."""
        new = super().started(data, r)
        for block in data.blocks:
            if (never := new.log_density(block)[0].max(axis=0) < self.impossible).any():
                columns = name_columns(data.columns, range(self.d))
                raise ValueError(
                    f"{self.kind.__name__} cannot generate the row "
                    f"{block.values(never)[0].tolist()} of {columns}: its logpdf is "
                    "-inf. Make such values NaN, or choose another family."
                )
        return new

    def coordinates(self) -> list[Array]:
        return [np.array([to_vectors([m], None)[0] for m in self.members])]

    def at(self, coordinates: list[Array]) -> Self:
        pairs = zip(coordinates[0], self.members, strict=True)
        new = (from_vector(v, member, None) for v, member in pairs)
        return self._with(members=tuple(new))

    def with_floor(self, floor: float | None, held: Collection[str] = ()) -> Self:
        if floor is not None:
            raise ValueError("A family of your own keeps its floor in its fit.")
        return self

    def take(self, components: Index) -> Self:
        starts = components[:: self.K] // self.K
        return self._with(members=tuple(self.members[s] for s in starts))

    def joined(self, emissions: Sequence[Self]) -> Self:
        return self._with(members=tuple(m for e in emissions for m in e.members))

    def n_collapsed(self, N: Array, data: Data) -> Index:
        return np.asarray((N < FEWEST_ROWS) | self.spikes(N, data), int)

    def spikes(self, N: Array, data: Data) -> Mask:
        """The components, of N rows each, whose density is a spike at most of them.

        Give each row a cell that reaches to the nearest other value in each column. A
        density that would give it a probability far over 1 is narrower than the data
        can show. No side counts as more than 1, so a discrete family never qualifies.
        """
        (X, weights), log_cell = data.rows(), np.zeros(data.T)
        for x, seen in zip(X.T, ~np.isnan(X.T), strict=True):
            values, which = np.unique(x[seen], return_inverse=True)
            gaps = np.diff(values, prepend=-np.inf, append=np.inf).clip(max=1)
            log_cell[seen] += np.log(np.minimum(gaps[:-1], gaps[1:]))[which]
        on_spike = sum(
            (self.log_density(b)[0] + log_cell[b.rows] > SPIKE) @ b.weights
            for b in data.blocks
        )
        share_seen = np.average(~np.isnan(X).all(axis=1), weights=weights)
        return np.asarray(on_spike / data.weight_unit > N * share_seen / 2)

    @property
    def shape(self) -> tuple[int, int]:
        return self.K * len(self.members), self.d

    def layout(self) -> Layout:
        return Layout(self.K, gaussian=())

    def family(self) -> Any:
        return self.members[0]

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        count = getattr(self.family(), "n_parameters", None)
        if count is None:
            count = sum(map(_n_free, self._arrays().values()))
        return {"own": count() if callable(count) else count}

    def _arrays(self) -> dict[Path, Array]:
        return {place: at(self.family(), place) for place in arrays(self.family())}

    def on_floor(self) -> Mask:
        return np.zeros(self.shape, bool)

    def locations(self) -> Array:
        each = [v for v in self._arrays().values() if self._by_component(v)]
        return np.hstack(
            [np.empty((self.K, 0)), *(v.reshape(self.K, -1) for v in each)]
        )

    def _by_component(self, value: Array) -> bool:
        """An array of K rows is taken to have one for each, unless it is symmetric."""
        shared = value.ndim == 2 and is_symmetric(value)
        return value.shape[:1] == (self.K,) and not shared

    def canonical(self, order: Index) -> Self:
        def permuted(place: Any, value: Array) -> Array:
            return value[order] if self._by_component(value) else value

        return self._with(members=(rebuilt(self.family(), permuted),))

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        sample = self._optional("sample", "sample(c, n, rng): n rows of component c")
        return np.reshape(sample(c, n, rng), (n, self.d))

    def filled(self, block: Block, cache: Any, r: Array) -> Array:
        self._require_whole(block.patterns)
        means = self._optional("means", "means, the K x d expected values")
        return np.reshape(means, (self.K, self.d)).T @ r

    def over_missing(self, cache: Any, missing: Mask) -> Self:
        self._require_whole(missing[None])
        return self

    def _require_whole(self, patterns: Any) -> None:
        if (patterns.any(axis=1) != patterns.all(axis=1)).any():
            raise ValueError(
                f"{self.kind.__name__} does not say how some of its columns depend on "
                "the others. If they are independent, name each one in families."
            )

    def _optional(self, name: str, described: str) -> Any:
        if not hasattr(self.family(), name):
            raise ValueError(f"For this, give {self.kind.__name__} {described}.")
        return getattr(self.family(), name)

    def tables(self, columns: Sequence[str]) -> Iterator[SummaryTable]:
        for place, array in self._arrays().items():
            yield array_table(f"{place_name(place)} of {', '.join(columns)}", array)


def sums_to_one(value: Array) -> bool:
    """Whether an array's rows look like probabilities."""
    if not (value.ndim and value.shape[-1] > 1 and value.min() >= 0):
        return False
    return bool((abs(value.sum(axis=-1) - 1) < 1e-12).all())


def is_symmetric(value: Array) -> bool:
    square = value.ndim > 1 and value.shape[-1] == value.shape[-2]
    return square and np.allclose(value, value.mT, rtol=1e-9, atol=0)


def _n_free(value: Array) -> int:
    """The entries of a reader's array that the two usual constraints leave free."""
    if sums_to_one(value):
        return value[..., 1:].size
    return (
        int(np.tril(np.ones(value.shape)).sum()) if is_symmetric(value) else value.size
    )


def place_name(place: Path) -> str:
    return f"{place[0]}{''.join(f'[{key}]' for key in place[1:])}"


def array_table(name: str, array: Array) -> SummaryTable:
    """Entries are numbered, since a length does not tell components from columns."""
    if array.ndim < 2:
        return SummaryTable(name, range(array.size), ["value"], array)
    rows = [", ".join(map(str, index)) for index in np.ndindex(array.shape[:-1])]
    return SummaryTable(name, rows, range(array.shape[-1]), array)
