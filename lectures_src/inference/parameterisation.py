"""Coordinates t about a fitted model, in which to measure the likelihood's curvature.

The fit is at t = 0. Every small t is a valid model, and a change of 1 in a coordinate
is about one standard deviation of the data. So neither units nor origin matter.

The package's families give their score exactly, by "Fisher's identity"
(``fisher-identity``): it is the gradient of the complete-data log-likelihood, with the
E-step's expected statistics in place of the real ones. A reader's own family
or model gives it by differences.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base import Array, Mask
from ..data import Data
from ..em import coordinates
from ..em.coordinates import Path, arrays, at, has_coordinates, rebuilt
from ..em.protocol import Steps
from ..emissions.base import ON_FLOOR, Emission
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
Objective = Callable[[Any], float]


class Precision(NamedTuple):
    """What the accuracy of a score allows."""

    step: float  # for differences of it
    resolution: float  # a smaller fraction of the information counts as none
    reach: float  # in standard errors: how far from the maximum the fit may be


EXACT, BY_DIFFERENCES = Precision(3e-5, 1e-8, 0.3), Precision(2e-4, 1e-5, 0.01)


class Parts:
    """The coordinates of several parts of a model, end to end."""

    size: Array  # roughly each one's information, if nothing were latent
    free: Mask  # False if it is fixed, or pressed against a limit
    edge: Mask  # True if a limit, and not the data, sets its value

    def __init__(self, parts: Iterable[Any]) -> None:
        self.parts = list(parts)
        self.size = np.concatenate([part.size for part in self.parts])
        self.free = np.concatenate([part.free for part in self.parts])
        self.edge = np.concatenate([part.edge for part in self.parts])
        self._cuts = np.cumsum([len(part.size) for part in self.parts])[:-1]

    def at(self, t: Array) -> Any:
        each = zip(self.parts, np.split(t, self._cuts), strict=True)
        return [part.at(u) for part, u in each]

    def scores(self, t: Array, statistics: Iterable[Any]) -> Array:
        each = zip(self.parts, np.split(t, self._cuts), statistics, strict=True)
        return np.concatenate([part.score(u, own) for part, u, own in each])


class Parameterisation(Parts, ABC):
    """All of a model's coordinates, and the score in them."""

    precision: Precision
    slack = 0.0  # how much rounding the parameters can alter the log-likelihood
    rounding = 0.0  # of the reader's parameters, in units of t
    log_likelihood: float

    @abstractmethod
    def score(self, t: Array) -> Array:
        """The gradient of the log-likelihood."""

    @abstractmethod
    def model(self, t: Array, centred: bool = False) -> Any:
        """The model there. If ``centred``, less any origin that would cost digits."""


class Probabilities:
    """Rows that each sum to 1. A row's largest entry gives what the others gain."""

    def __init__(
        self, p: Array, N: Array, n_rows: Any, held: Any = False, floor: Any = 0
    ) -> None:
        """``N`` is each row's expected count, and ``n_rows`` is the size of X.

        All but ``N`` may be columns, with an entry for each row of ``p``.
        """
        self.p, self.largest = p, np.arange(p.shape[-1]) == p.argmax(axis=-1)[..., None]
        self.used = ~self.largest & np.logical_not(held)
        self.unit = np.maximum(p, 1e-9)[self.used]
        self.size = (N.clip(1e-9)[..., None] * np.maximum(p, 1e-9))[self.used]
        self.edge = (p <= np.maximum(1e-3 / n_rows, ON_FLOOR * floor))[self.used]
        self.free = ~self.edge

    def release(self, counts: Array, n_rows: float) -> None:
        """Free any entry that rests on its limit with no slope, just off the limit.

        It may be the end of a ridge. To hold it would hide that, and give errors to
        parameters that are not identified.
        """
        t, least = np.zeros(len(self.size)), min(1e-4, 0.01 / np.sqrt(n_rows))
        resting = self.edge & (abs(self.score(t, counts)) < 1e-4 * self.size)
        resting &= self.p[self.used] > 0
        unit = np.where(resting, np.maximum(self.unit, least), self.unit)
        self.p = self.at(resting * (unit - self.p[self.used]) / self.unit)
        self.size, self.unit = self.size * unit / self.unit, unit
        self.free = self.free | resting

    def at(self, t: Array) -> Array:
        gain = np.zeros(self.p.shape)
        gain[self.used] = self.unit * t
        return np.asarray(self.p + gain - self.largest * gain.sum(-1, keepdims=True))

    def score(self, t: Array, counts: Array) -> Array:
        """The gradient of sum counts log p, for the counts that the E-step expects."""
        slopes = counts / np.maximum(self.at(t), 1e-100)
        given = slopes.sum(axis=-1, keepdims=True, where=self.largest)
        return np.asarray(self.unit * (slopes - given)[self.used])


class AtFit(NamedTuple):
    """What a family's coordinates depend on, besides its parameters."""

    N: Array
    sums: Any
    held: Collection[str]
    n_rows: float


class CategoricalPart(Parts):
    """One table of probabilities for each column."""

    def __init__(self, start: Categorical, fit: AtFit) -> None:
        self.start, floor = start, start.floor and start.p.min()
        limits = fit.n_rows, "probabilities" in fit.held, floor
        tables = [Probabilities(p, fit.N, *limits) for p in start.probabilities]
        for table, counts in zip(tables, start.by_column(fit.sums[0]), strict=True):
            table.release(counts, fit.n_rows)
        super().__init__(tables)

    def at(self, t: Array) -> Categorical:
        return self.start._with(p=np.hstack(super().at(t)))

    def score(self, t: Array, found: tuple[Categorical, Any]) -> Array:
        model, sums = found
        return self.scores(t, model.by_column(sums[0]))


class PositivePart:
    """Any family with one array, of rates say, and a ``score``.

    Each entry moves in proportion to itself, or to its root if that is less.
    """

    def __init__(self, start: Emission, fit: AtFit) -> None:
        self.start, [self.name] = start, start.per_component
        rates = np.maximum(getattr(start, self.name), 1e-9)
        self.unit = np.minimum(rates, np.sqrt(rates))
        self.size = (fit.N[:, None] * self.unit**2 / rates).ravel()
        least = max(1e-3 / fit.n_rows, ON_FLOOR * start.floor)
        low, loose = (rates <= least).ravel(), self.name not in fit.held
        self.edge, self.free = loose & low, loose & ~low

    def at(self, t: Array) -> Emission:
        change = self.unit * t.reshape(self.unit.shape)
        return self.start._with(**{self.name: getattr(self.start, self.name) + change})

    def score(self, t: Array, found: tuple[Any, Any]) -> Array:
        return np.ravel(self.unit * found[0].score(found[1]))


class DensePart:
    """With Sigma = L L' at the fit, the mean is mu + L a and the root is L (I + A).

    A is lower triangular, and one serves all components if they are tied.
    """

    def __init__(self, start: Dense, fit: AtFit) -> None:
        axes, sd, _ = np.linalg.svd(start.roots)
        self.start, self.L = start, axes * sd[:, None, :]
        self.lower = i, j = np.tril_indices(sd.shape[1])
        low, own = sd**2 < ON_FLOOR * start.floor, slice(1 if start.tied else None)
        shared = fit.N.sum(keepdims=True) if start.tied else fit.N
        self.size = np.r_[fit.N.repeat(sd.shape[1]), shared.repeat(len(i))]
        loose = np.repeat(
            ["means" not in fit.held, "variances" not in fit.held],
            [sd.size, len(shared) * len(i)],
        )
        self.edge = loose & np.r_[low.ravel(), low[own, i].ravel()]
        pressed = (low[own, i] & low[own, j]).ravel()
        self.free = loose & ~np.r_[np.zeros(sd.size, bool), pressed]

    def _moves(self, t: Array) -> tuple[Array, Array]:
        K, d = self.start.means.shape
        entries = t[K * d :].reshape(-1, len(self.lower[0]))
        A = np.zeros((len(entries), d, d))
        A[:, *self.lower] = entries
        return t[: K * d].reshape(K, d, 1), np.eye(d) + A

    def at(self, t: Array) -> Dense:
        a, stretch = self._moves(t)
        means = self.start.means + (self.L @ a)[:, :, 0]
        return replace(self.start, means=means, roots=self.L @ stretch, on_axes=False)

    def score(self, t: Array, found: tuple[Dense, Any]) -> Array:
        model, sums = found
        s = model.moments(sums)
        back = np.linalg.inv(self._moves(t)[1]).mT
        whiten, N = np.linalg.inv(model.roots), s.N[:, None, None]
        scatter = mixture.about(model.means, s).scatter + s.C
        by_a = back @ whiten @ (N * (s.mean - model.means)[:, :, None])
        by_A = back @ (whiten @ scatter @ whiten.mT - N * np.eye(back.shape[-1]))
        by_A = by_A.sum(axis=0, keepdims=True) if model.tied else by_A
        return np.concatenate([by_a, by_A[:, *self.lower]], axis=None)


class LowRankPart:
    """With Sigma = L L' at the fit, (W, mu) moves by L B, and each noise by its own t.

    The unit of a noise variance is the variance that the other columns leave
    unexplained, since that stays positive as the noise goes to 0.
    """

    def __init__(self, start: LowRank, fit: AtFit) -> None:
        (K, d, k), psi, self.pooled = start.loadings.shape, start.noise, start.pooled
        U, s, _ = np.linalg.svd(start.loadings / np.sqrt(psi)[:, :, None])
        stretch = np.sqrt(1 + np.pad(s, [(0, 0), (0, d - s.shape[1])]) ** 2)[:, None]
        self.L = np.sqrt(psi)[:, :, None] * U * stretch
        precision = np.square(U / stretch).sum(axis=2) / psi
        rows = self._pool(fit.N[:, None] * np.ones(d))
        self.unit = np.sqrt(rows / self._pool(fit.N[:, None] * precision**2))
        least = NO_NOISE * self.unit
        self.start = replace(start, noise=np.maximum(psi, least))

        self.size = np.r_[fit.N.repeat(d * (k + 1)), rows.ravel()]
        loose = ["loadings" not in fit.held] * k + ["means" not in fit.held]
        loose_noise = np.full(rows.size, "variances" not in fit.held)
        self.free = np.r_[np.tile(loose, K * d), loose_noise]
        thin = np.square(self.L).sum(axis=1) < ON_FLOOR * start.floor
        self.low: Mask = self._pool(start.on_floor() | (psi < least)).ravel() > 0
        self.edge = self.free & np.r_[thin.repeat(k + 1), self.low]

    def hold_pressed(self, sums: Any) -> None:
        """A variance that only rests on the floor may be free to leave it."""
        score = self.score(np.zeros(len(self.size)), (self.start, sums))
        noise = slice(-len(self.low), None)
        self.free[noise] &= ~(self.low & (score < -1e-5 * self.size)[noise])

    def _pool(self, values: Any) -> Array:
        return np.asarray(values.sum(axis=self.pooled, keepdims=True))

    def at(self, t: Array) -> LowRank:
        m, n = self.start, self.unit.size
        change = self.L @ t[:-n].reshape(*m.means.shape, -1)
        return replace(
            m,
            means=m.means + change[:, :, -1],
            loadings=m.loadings + change[:, :, :-1],
            noise=m.noise + self.unit * t[-n:].reshape(self.unit.shape),
        )

    def score(self, t: Array, found: tuple[LowRank, Any]) -> Array:
        by_W, by_psi = found[0].score(found[1])
        return np.concatenate([self.L.mT @ by_W, self.unit * self._pool(by_psi)], None)


class _Entries:
    """An array's own numbers, on its own scale; of symmetric matrices, one triangle."""

    def __init__(self, value: Array) -> None:
        self.value, self.used = value, np.ones(value.shape, bool)
        if is_symmetric(value):
            self.used = np.tril(self.used)
        largest = abs(value).max(initial=0) or 1
        self.unit = np.where(value, abs(value), largest)[self.used]
        self.size = np.ones(self.used.sum())
        self.free, self.edge = self.size > 0, self.size < 0

    def at(self, t: Array) -> Array:
        change = np.zeros(self.value.shape)
        change[self.used] = self.unit * t
        if not self.used.all():
            change += np.tril(change, -1).mT
        return np.asarray(self.value + change)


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
        if self.by_vector:
            parts = [_Entries(coordinates.to_vectors([thing], data)[0].ravel())]
        else:
            parts = [*map(self._part, places)]
        super().__init__([*parts, _Entries(np.zeros(0))])
        if len(self.size) > MOST_OWN:
            raise ValueError(
                f"{type(thing).__name__} has {len(self.size)} parameters; the limit "
                f"for a model of your own is {MOST_OWN}. Use a bootstrap."
            )
        top = objective(thing)
        n = max(abs(top), 100)  # this scale balances the two kinds of error
        self.units, self.size = np.ones(len(self.size)), np.full(len(self.size), n)
        for j in np.flatnonzero(self.free).tolist():
            self._find_unit(j, objective, top)

    def _part(self, place: Path) -> Any:
        if sums_to_one(value := at(self.thing, place)):
            return Probabilities(value, np.ones(value.shape[:-1]), 1e3)
        return _Entries(value)

    def _find_unit(self, j: int, objective: Objective, top: float) -> None:
        """Scale coordinate j until its curvature is about its ``size``."""
        wanted = self.size[j] * BY_DIFFERENCES.step**2
        for _ in range(60):
            bend = abs(sum(self._either_side(0, j, objective)) - 2 * top)
            if wanted / 2 < bend < 2 * wanted:
                return
            if math.isfinite(bend) and self.units[j] < FINEST:
                raise ValueError(
                    f"A parameter of {type(self.thing).__name__} is so far from zero "
                    "that rounding hides its error. Subtract a constant from the data."
                )
            ratio = wanted / max(bend, wanted / 1e4) if math.isfinite(bend) else 1e-2
            self.units[j] *= math.sqrt(max(ratio, 1e-4))
        self.units[j] = 1  # nothing depends on it, or it cannot move

    def _either_side(self, t: Any, j: int, objective: Objective) -> list[float]:
        step = BY_DIFFERENCES.step * (np.arange(len(self.size)) == j)
        try:
            with np.errstate(all="ignore"):
                return [objective(self.moved(u)) for u in (t + step, t - step)]
        except (ValueError, ArithmeticError):
            return [math.nan] * 2

    def gradient(self, t: Array, objective: Objective) -> Array:
        rise = np.zeros(len(t))
        for j in np.flatnonzero(self.free).tolist():
            ahead, behind = self._either_side(t, j, objective)
            rise[j] = ahead - behind
        return rise / (2 * BY_DIFFERENCES.step)

    def moved(self, t: Array) -> Any:
        *new, _ = super().at(t * self.units)
        if self.by_vector:
            return coordinates.from_vector(new[0], self.thing, self.data)
        return rebuilt(self.thing, dict(zip(self.places, new, strict=True)).get)


class OwnPart(ReadersNumbers):
    """A reader's family. A field that still has its default value is a setting."""

    def __init__(self, start: Own, fit: AtFit) -> None:
        self.start, family = start, start.family()
        defaults = {p: getattr(type(family), p[0], ()) for p in arrays(family)}
        places = [
            p for p, v in defaults.items() if not np.array_equal(v, at(family, p))
        ]
        super().__init__(family, places, partial(_expected_log_density, fit.sums))
        self.free &= "own" not in fit.held

    def at(self, t: Array) -> Own:
        return self.start._with(members=(self.moved(t),))

    def score(self, t: Array, found: tuple[Own, Any]) -> Array:
        return self.gradient(t, partial(_expected_log_density, found[1]))


def _expected_log_density(sums: Any, family: Any) -> float:
    with np.errstate(all="ignore"):  # a row may be impossible where it has no weight
        seen = ((X, r.T) for X, r in sums if len(X))
        return float(
            sum(np.sum(r * family.logpdf(X), where=r > 1e-20) for X, r in seen)
        )


PARTS: dict[type, Any] = {
    Categorical: CategoricalPart,
    Dense: DensePart,
    LowRank: LowRankPart,
    Own: OwnPart,
}


class ExactScore(Parameterisation):
    """The structure's probabilities, then a part for each family, in standard units."""

    def __init__(
        self, model: Model, data: Data, at_floor: bool, fixed: tuple[str, ...]
    ) -> None:
        self.fitted, self.data, start = model, data, model._in_units_of(data)
        floor = at_floor * (model._floor or model._default_floor or FLOOR)
        self.start, emissions = start, [e for _, e in start.emission.parts()]
        if "emissions" in (names := held(fixed)):
            names += [name for e in emissions for name in e.n_free()]
        start = self._with([e._with(floor=floor) for e in emissions])
        s, self.log_likelihood = start.e_step(data)
        N, n_rows = np.maximum(s.N, 1e-3 * data.weight_unit), max(data.n, data.n_rows)
        parts = [
            PARTS.get(type(e), PositivePart)(e, AtFit(N, sums, names, n_rows))
            for e, sums in _each(start, s)
        ]
        for i, part in enumerate(parts):
            if isinstance(part, LowRankPart):
                raised = self._with([part.start for part in parts])
                part.hold_pressed(_each(raised, raised.e_step(data)[0])[i][1])
        super().__init__([self._table(s.counts, names, n_rows), *parts])
        self.precision = BY_DIFFERENCES if Own in map(type, emissions) else EXACT
        gaussians = (e for e in emissions if isinstance(e, Gaussians))
        lost = np.spacing(np.abs(model._latent.emission.centres())) / data.scale
        lost /= np.sqrt(min((e.least_variances().min() for e in gaussians), default=1))
        self.slack, self.rounding = data.n * np.square(lost).sum(), float(lost.max())

    def _table(self, counts: Array, held: list[str], n_rows: float) -> Probabilities:
        """A row of weights; or the initial probabilities, and then the transitions."""
        start, starts = self.start, self.data.starts
        known = [name in held or not start.n_free()[name] for name in start.names]
        first = np.arange(len(counts))[:, None] == 0
        table = Probabilities(
            start.table,
            counts.sum(axis=1),
            n_rows if starts is None else np.where(first, len(starts), n_rows),
            np.where(first, known[0], known[-1]),
            first * (getattr(start, "initial_floor", None) or 0),
        )
        if starts is None:
            table.release(counts, n_rows)
        return table

    def _with(self, emissions: list[Any]) -> Latent:
        columns = (own for own, _ in self.start.emission.parts())
        parts = [*zip(columns, emissions, strict=True)]
        return self.start._with(emission=product_of(parts))

    def _latent(self, t: Array) -> Latent:
        p, *emissions = self.at(t)
        named = zip(self.start.names, (p[0], p[1:]), strict=False)
        return self._with(emissions)._with(**dict(named))

    def score(self, t: Array) -> Array:
        s = (model := self._latent(t)).e_step(self.data)[0]
        return self.scores(t, [s.counts, *_each(model, s)])

    def model(self, t: Array, centred: bool = False) -> Any:
        data = replace(self.data, origin=0 * self.data.origin) if centred else self.data
        return self.fitted._from_standard_units(self._latent(t), data)


def _each(model: Latent, s: Any) -> list[tuple[Any, Any]]:
    """Each family, with its sums."""
    sums = s.sums if isinstance(model.emission, Product) else [s.sums]
    return [(e, own) for (_, e), own in zip(model.emission.parts(), sums, strict=True)]


class ByDifferences(ReadersNumbers, Parameterisation):
    """A reader's own model, of which only the log-likelihood is known."""

    def __init__(self, model: Any, data: Any, fixed: tuple[str, ...]) -> None:
        self.fitted, self.steps = model, Steps(data, fixed)
        self.precision = BY_DIFFERENCES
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

    def score(self, t: Array) -> Array:
        return self.gradient(t, self._objective)

    def model(self, t: Array, centred: bool = False) -> Any:
        return self.steps.hold(self.moved(t), self.fitted)
