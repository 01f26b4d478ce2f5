"""Coordinates t about a fitted model, in which to measure the likelihood's curvature.

The fit is at t = 0. Every small t is a valid model, and a change of 1 in a coordinate
is about one standard deviation of the data. So neither units nor origin matter.

The package's families give their score exactly, by "Fisher's identity"
(``fisher-identity``): it is the gradient of the complete-data log-likelihood, with the
E-step's expected statistics in place of the real ones. Every array moves linearly with
t, so the chain rule is short. A reader's own family or model gives it by differences.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..base import Array
from ..data import Data
from ..em import coordinates
from ..em.coordinates import Path, arrays, at, has_coordinates, rebuilt
from ..em.protocol import Steps
from ..emissions.base import ON_FLOOR
from ..emissions.categorical import Categorical
from ..emissions.gaussian import FLOOR, Dense, Gaussians
from ..emissions.low_rank import LowRank
from ..emissions.own import Own, is_symmetric, sums_to_one
from ..emissions.product import Product, product_of
from ..latent import Latent
from ..models import Model, held
from ..steps import mixture

NO_NOISE = 2e-4  # of what the other columns leave unexplained
MOST_OWN = 60  # parameters of a reader's model, since p of them cost 4 p^2 E-steps
FINEST = 2e-10  # of a reader's number: the shortest unit that rounding leaves usable
STEP = 2e-4  # in t, for a score by differences
Objective = Callable[[Any], float]


@dataclass
class Moves:
    """The coordinates of one array. Each entry changes by ``unit`` times its own.

    Along an axis that has only one coordinate, all the entries share it.
    """

    start: Array
    unit: Array
    size: Any  # roughly each one's information, if nothing were latent
    edge: Any = False  # True if a limit, and not the data, sets its value
    free: Any = True  # False if it is fixed, or pressed against a limit
    resting: Any = False  # True if only its slope can tell whether it is pressed

    def __post_init__(self) -> None:
        each = np.broadcast_arrays(self.size, self.edge, self.free, self.resting)
        self.size, self.edge, self.free, self.resting = each

    def at(self, t: Array) -> Array:
        return self.start + self.unit * t.reshape(self.size.shape)

    def score(self, t: Array, gradient: Array) -> Any:
        """The gradient in t, from that in the array's own entries."""
        shared = tuple(axis for axis, n in enumerate(self.size.shape) if n == 1)
        return np.sum(self.unit * gradient, axis=shared)


class Whitened(Moves):
    """K arrays of d rows that change by L t. The ``unit`` L is a root of Sigma."""

    def at(self, t: Array) -> Array:
        change = self.unit @ t.reshape(self.size.shape)
        return self.start + change.reshape(self.start.shape)

    def score(self, t: Array, gradient: Array) -> Any:
        by_t = self.unit.mT @ gradient
        return by_t if len(self.size) > 1 else by_t.sum(axis=0)


class Probabilities(Moves):
    """Rows that each sum to 1. A row's largest entry gives what the others gain."""

    def __init__(self, p: Array, N: Any, least: Any, held: Any = False) -> None:
        """``N`` is a row's expected count. An entry up to ``least`` is on its limit."""
        self.largest = np.arange(p.shape[-1]) == p.argmax(axis=-1)[..., None]
        unit, used = np.maximum(p, 1e-9), ~(self.largest | held)
        super().__init__(p, unit, N * unit, used & (p <= least), used & (p > least))

    def release(self, counts: Array, n_rows: float) -> None:
        """Free any entry that rests on its limit with no slope, just off the limit.

        It may be the end of a ridge. To hold it would hide that, and give errors to
        parameters that are not identified.
        """
        flat = abs(self.score(0 * self.size, counts)) < 1e-4 * self.size
        freed = self.edge & flat & (self.start > 0)
        unit = np.maximum(self.unit, freed * min(1e-4, 0.01 / np.sqrt(n_rows)))
        self.start = self.at(freed * (unit - self.start) / self.unit)
        self.size, self.unit = self.size * unit / self.unit, unit
        self.free = self.free | freed

    def at(self, t: Array) -> Array:
        gain = self.unit * t.reshape(self.size.shape)
        return np.asarray(self.start + gain - self.largest * gain.sum(-1)[..., None])

    def score(self, t: Array, counts: Array) -> Any:
        """The gradient of sum counts log p, for the counts that the E-step expects."""
        slopes = counts / np.maximum(self.at(t), 1e-100)
        given = slopes.sum(axis=-1, keepdims=True, where=self.largest)
        return self.unit * (slopes - given)


class Entries(Moves):
    """A reader's numbers, on their own scale; of symmetric matrices, one triangle."""

    def __init__(self, value: Array) -> None:
        unit = np.where(value, abs(value), abs(value).max(initial=0) or 1)
        free = np.tri(value.shape[-1], dtype=bool) if is_symmetric(value) else True
        super().__init__(value, unit, np.ones(value.shape), free=free)

    def at(self, t: Array) -> Array:
        new = super().at(t)
        return new if self.free.all() else np.where(self.free, new, new.mT)


class Parts:
    """The coordinates of several parts of a model, end to end."""

    def __init__(self, parts: Sequence[Any]) -> None:
        self.parts = parts
        self.size = np.concatenate([part.size for part in parts], None)
        self.edge = np.concatenate([part.edge for part in parts], None)
        self.free = np.concatenate([part.free for part in parts], None)
        self.resting = np.concatenate([part.resting for part in parts], None)
        self._cuts = np.cumsum([part.size.size for part in parts])[:-1]

    def at(self, t: Array) -> Any:
        each = zip(self.parts, np.split(t, self._cuts), strict=True)
        return tuple(part.at(u) for part, u in each)

    def score(self, t: Array, found: Any) -> Array:
        """``found`` has, for each part, what its own ``score`` needs."""
        each = zip(self.parts, np.split(t, self._cuts), found, strict=True)
        return np.concatenate([part.score(u, own) for part, u, own in each], None)


class ReadersNumbers(Parts):
    """A reader's model or family: its ``to_vector``, or its arrays at ``places``.

    Its constraints are not declared. The two usual ones are recognised: probabilities
    that sum to 1, and symmetric matrices. Any other leaves a slope, which is refused.
    """

    def __init__(
        self, thing: Any, places: list[Path], objective: Objective, data: Any = None
    ) -> None:
        self.thing, self.places, self.data = thing, places, data
        # The vectors of the package's own models are for SQUAREM alone.
        self.by_vector = has_coordinates(thing) and not isinstance(thing, Model)
        parts: list[Moves] = [
            Probabilities(value, 1, 1e-6) if sums_to_one(value) else Entries(value)
            for value in (at(thing, place) for place in places)
        ]
        if self.by_vector:
            parts = [Entries(coordinates.to_vectors([thing], data)[0].ravel())]
        super().__init__([*parts, Entries(np.zeros(0))])
        if (count := np.sum(self.free | self.edge)) > MOST_OWN:
            raise ValueError(
                f"{type(thing).__name__} has {count} parameters; the limit "
                f"for a model of your own is {MOST_OWN}. Use a bootstrap."
            )
        top = objective(thing)
        n = max(abs(top), 100)  # this scale balances the two kinds of error
        self.units, self.size = np.ones(len(self.size)), np.full(len(self.size), n)
        for j in np.flatnonzero(self.free).tolist():
            self._find_unit(j, objective, top)

    def _find_unit(self, j: int, objective: Objective, top: float) -> None:
        """Scale coordinate j until its curvature is about its ``size``."""
        wanted = self.size[j] * STEP**2
        for _ in range(60):
            bend = abs(sum(self._either_side(0, j, objective)) - 2 * top)
            if wanted / 2 < bend < 2 * wanted:
                # Four times the step bends a parabola 16 times as far, and a V 4 times.
                if abs(sum(self._either_side(0, j, objective, 4)) - 2 * top) < 8 * bend:
                    raise ValueError(
                        f"The log-density of {type(self.thing).__name__} has a corner "
                        "at the fit, as |x - mu| has at a median, so it has no "
                        "curvature to give standard errors. Use a bootstrap."
                    )
                return
            if math.isfinite(bend) and self.units[j] < FINEST:
                raise ValueError(
                    f"A parameter of {type(self.thing).__name__} is so far from zero "
                    "that rounding hides its error. Subtract a constant from the data."
                )
            ratio = wanted / max(bend, wanted / 1e4) if math.isfinite(bend) else 1e-2
            self.units[j] *= math.sqrt(max(ratio, 1e-4))
        self.units[j] = 1  # nothing depends on it, or it cannot move

    def _either_side(
        self, t: Any, j: int, objective: Objective, steps: int = 1
    ) -> list[float]:
        step = steps * STEP * (np.arange(len(self.size)) == j)
        try:
            with np.errstate(all="ignore"):
                return [objective(self.at(u)) for u in (t + step, t - step)]
        except (ValueError, ArithmeticError):
            return [math.nan] * 2

    def at(self, t: Array) -> Any:
        *new, _ = super().at(t * self.units)
        if self.by_vector:
            return coordinates.from_vector(new[0], self.thing, self.data)
        return rebuilt(self.thing, dict(zip(self.places, new, strict=True)).get)

    def score(self, t: Array, objective: Objective) -> Array:
        rise = np.zeros(len(t))
        for j in np.flatnonzero(self.free).tolist():
            ahead, behind = self._either_side(t, j, objective)
            rise[j] = ahead - behind
        return rise / (2 * STEP)


class Family(Parts):
    """An emission's arrays, by name. ``N`` is each component's expected count."""

    def __init__(
        self, start: Any, N: Array, sums: Any, n_rows: float, held: list[str]
    ) -> None:
        moves: dict[str, Any]
        if isinstance(start, Dense):
            moves = _dense(start, N[:, :, None])
        elif isinstance(start, LowRank):
            moves = _low_rank(start, N)
        elif isinstance(start, Own):
            moves = {"members": Parts([_readers_family(start.family(), sums)])}
        elif isinstance(start, Categorical):
            least = max(1e-3 / n_rows, ON_FLOOR * (start.floor and start.p.min()))
            known = "probabilities" in held
            tables = [Probabilities(p, N, least, known) for p in start.probabilities]
            for table, counts in zip(tables, start.by_column(sums[0]), strict=True):
                table.release(counts, n_rows)
            moves = {"probabilities": Parts(tables)}
        else:  # rates, say: each moves in proportion to itself, or to its root if less
            [name] = start.per_component
            rates = np.maximum(value := getattr(start, name), 1e-9)
            unit = np.minimum(rates, np.sqrt(rates))
            low = rates <= max(1e-3 / n_rows, ON_FLOOR * start.floor)
            moves = {name: Moves(value, unit, N * unit**2 / rates, low, ~low)}
        for role, own in zip(start.n_free(), moves.values(), strict=True):
            if role in held:
                own.edge = own.free = np.zeros(own.size.shape, bool)
        self.start, self.names = start, list(moves)
        super().__init__(list(moves.values()))

    def at(self, t: Array) -> Any:
        return self.start._with(**dict(zip(self.names, super().at(t), strict=True)))

    def score(self, t: Array, found: tuple[Any, Any]) -> Array:
        model, sums = found
        if isinstance(model, Dense):
            s, whiten = model.moments(sums), np.linalg.inv(model.roots)
            N, scatter = s.N[:, None, None], mixture.about(model.means, s).scatter + s.C
            drift = whiten @ (N * (s.mean - model.means)[:, :, None])
            excess = whiten @ scatter @ whiten.mT - N * np.eye(model.shape[1])
            return super().score(t, [whiten.mT @ drift, whiten.mT @ excess])
        if isinstance(model, LowRank):
            by_W, by_psi = model.score(sums)
            return super().score(t, [by_W[:, :, -1:], by_W[:, :, :-1], by_psi])
        if isinstance(model, Own):
            return super().score(t, [[partial(_expected_log_density, sums)]])
        if isinstance(model, Categorical):
            return super().score(t, [model.by_column(sums[0])])
        return super().score(t, [model.score(sums)])


def _dense(start: Dense, N: Array) -> dict[str, Moves]:
    """The root is L (I + A). A is lower triangular, and tied components share one."""
    axes, sd, _ = np.linalg.svd(start.roots)
    L, thin = axes * sd[:, None, :], sd[:, :, None] ** 2 < ON_FLOOR * start.floor
    means, lower = Whitened(start.means, L, N, thin), np.tri(sd.shape[1], dtype=bool)
    if start.tied:
        N, thin = N.sum(keepdims=True), thin[:1]
    roots = Whitened(L, L, N, lower & thin, lower & ~(thin & thin.mT))
    return {"means": means, "roots": roots}


def _low_rank(start: LowRank, N: Array) -> dict[str, Moves]:
    """The unit of a noise variance is the variance that the other columns leave
    unexplained, since that stays positive as the noise goes to 0."""
    (_, d, k), psi = start.loadings.shape, start.noise
    U, s, _ = np.linalg.svd(start.loadings / np.sqrt(psi)[:, :, None])
    stretch = np.sqrt(1 + np.pad(s, [(0, 0), (0, d - s.shape[1])]) ** 2)[:, None]
    L = np.sqrt(psi)[:, :, None] * U * stretch
    thin = np.square(L).sum(axis=1)[:, :, None] < ON_FLOOR * start.floor
    pool = partial(np.sum, axis=start.pooled, keepdims=True)
    rows, precision = pool(N * np.ones(d)), np.square(U / stretch).sum(axis=2) / psi
    unit = np.sqrt(rows / pool(N * precision**2))
    low = pool(start.on_floor() | (psi < NO_NOISE * unit)) > 0
    return {
        "means": Whitened(start.means, L, N[:, :, None], thin),
        "loadings": Whitened(start.loadings, L, N[:, :, None] * np.ones(k), thin),
        "noise": Moves(np.maximum(psi, NO_NOISE * unit), unit, rows, low, resting=low),
    }


def _readers_family(family: Any, sums: Any) -> ReadersNumbers:
    """A field that still has its default value is a setting."""
    defaults = {p: getattr(type(family), p[0], ()) for p in arrays(family)}
    places = [p for p, v in defaults.items() if not np.array_equal(v, at(family, p))]
    return ReadersNumbers(family, places, partial(_expected_log_density, sums))


def _expected_log_density(sums: Any, family: Any) -> float:
    with np.errstate(all="ignore"):  # a row may be impossible where it has no weight
        seen = ((X, r.T) for X, r in sums if len(X))
        return float(
            sum(np.sum(r * family.logpdf(X), where=r > 1e-20) for X, r in seen)
        )


class ByFisher(Parts):
    """The structure's probabilities, then each family's arrays, in standard units."""

    def __init__(
        self, model: Model, data: Data, at_floor: bool, fixed: tuple[str, ...]
    ) -> None:
        self.fitted, self.data, self.start = model, data, model._in_units_of(data)
        floor = at_floor * (model._floor or model._default_floor or FLOOR)
        emissions = [e._with(floor=floor) for _, e in self.start.emission.parts()]
        if "emissions" in (names := held(fixed)):
            names += [name for e in emissions for name in e.n_free()]
        s, self.log_likelihood = self.start.e_step(data)
        N, n_rows = np.maximum(s.N, 1e-3 * data.weight_unit), max(data.n, data.n_rows)
        families = [
            Family(e, N[:, None], sums, n_rows, names)
            for e, sums in self._each(emissions, s)
        ]
        super().__init__([self._table(s.counts, names, n_rows), *families])
        pressed = self.gradient(0 * self.size) < -1e-5 * self.size
        self.free &= ~(self.resting & pressed)
        self.exact = Own not in map(type, emissions)
        gaussians = (e for e in emissions if isinstance(e, Gaussians))
        lost = np.spacing(np.abs(model._latent.emission.centres())) / data.scale
        lost /= np.sqrt(min((e.least_variances().min() for e in gaussians), default=1))
        # What rounding the reader's means can do to the log-likelihood, and to t.
        self.slack, self.rounding = data.n * np.square(lost).sum(), float(lost.max())

    def _table(self, counts: Array, held: list[str], n_rows: float) -> Probabilities:
        """A row of weights; or the initial probabilities, and then the transitions."""
        start, starts = self.start, self.data.starts
        known = [name in held or not start.n_free()[name] for name in start.names]
        first = np.arange(len(counts))[:, None] == 0
        floor = first * (getattr(start, "initial_floor", None) or 0)
        seen = n_rows if starts is None else np.where(first, len(starts), n_rows)
        table = Probabilities(
            start.table,
            counts.sum(axis=1, keepdims=True).clip(1e-9),
            np.maximum(1e-3 / seen, ON_FLOOR * floor),
            np.where(first, known[0], known[-1]),
        )
        if starts is None:
            table.release(counts, n_rows)
        return table

    def _each(self, emissions: list[Any], s: Any) -> list[tuple[Any, Any]]:
        """Each family, with its sums."""
        sums = s.sums if isinstance(self.start.emission, Product) else [s.sums]
        return list(zip(emissions, sums, strict=True))

    def _latent(self, p: Array, emissions: list[Any]) -> Latent:
        columns = (own for own, _ in self.start.emission.parts())
        emission = product_of([*zip(columns, emissions, strict=True)])
        named = zip(self.start.names, (p[0], p[1:]), strict=False)
        return self.start._with(emission=emission, **dict(named))

    def gradient(self, t: Array) -> Array:
        """That of the log-likelihood."""
        p, *emissions = self.at(t)
        s = self._latent(p, emissions).e_step(self.data)[0]
        return self.score(t, [s.counts, *self._each(emissions, s)])

    def model(self, t: Array, centred: bool = False) -> Any:
        """The model there. If ``centred``, less any origin that would cost digits."""
        p, *emissions = self.at(t)
        data = replace(self.data, origin=0 * self.data.origin) if centred else self.data
        return self.fitted._from_standard_units(self._latent(p, emissions), data)


class ByDifferences(ReadersNumbers):
    """The same for a reader's own model, of which only the log-likelihood is known."""

    exact, slack, rounding = False, 0.0, 0.0

    def __init__(self, model: Any, data: Any, fixed: tuple[str, ...]) -> None:
        self.fitted, self.steps = model, Steps(data, fixed)
        if not (places := [*arrays(model)]):
            raise ValueError(
                f"{type(model).__name__} is not a dataclass with fields of floats or "
                "arrays, so its parameters have no names. Make it one."
            )
        here = self.steps.e_step(model)
        self.log_likelihood = here.objective - here.log_prior
        places = [p for p in places if p[0] not in fixed and not self._is_setting(p)]
        super().__init__(model, places, self._objective, data)

    def _is_setting(self, place: Path) -> bool:
        """Whether the M-step hands this array back as it found it."""
        value = at(self.fitted, place)
        nudged = np.asarray(value * (1 - 1e-7) if value.any() else value + 1e-7)
        try:
            moved = rebuilt(self.fitted, {place: nudged}.get)
            new = self.steps.m_step(self.steps.e_step(moved))
        except (ValueError, ArithmeticError):
            return False
        return np.array_equal(at(new, place), nudged)

    def _objective(self, model: Any) -> float:
        return self.steps.e_step(self.steps.hold(model, self.fitted)).objective

    def gradient(self, t: Array) -> Array:
        return self.score(t, self._objective)

    def model(self, t: Array, centred: bool = False) -> Any:
        return self.steps.hold(self.at(t), self.fitted)
