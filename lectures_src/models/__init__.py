"""The one base of the package's models: a reader's questions, and EM's protocol.

A model holds its parameters in the reader's units, and takes its steps in the data's
standard units. A subclass may replace any one method, and keeps all the others.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from inspect import signature
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import latent
from .._migration import migrated
from ..base import Array, Columns, Frozen, Index, Seed
from ..base.checks import as_columns, as_count
from ..base.summary import Measured, SummaryTable, labels
from ..data import Data
from ..data.blocks import Query
from ..data.categories import decode
from ..data.table import Clock, Table, matched
from ..diagnostics import check_data, check_fit, noun_for
from ..emissions.base import Emission
from ..latent import Latent
from ..latent.mixture import Mixing

T = TypeVar("T")
# The fields that an emission knows by another name.
_ROLES = dict.fromkeys(
    ["covariance", "covariances", "noise_variance", "noise_variances"], "variances"
) | {"mean": "means"}


def held(fixed: tuple[str, ...]) -> list[str]:
    return [_ROLES.get(name, name) for name in fixed]


@dataclass(eq=False)
class Prepared:
    """What ``prepare`` returns: the rows of one run, with that run's constraints."""

    X: Any
    sample_weight: ArrayLike | None = None
    lengths: ArrayLike | None = None
    floor: float | None = None
    fixed: tuple[str, ...] = ()
    # For each shape of model, the rows that it last read and their arrangement.
    arranged: dict[Hashable, tuple[Any, Data]] = field(default_factory=dict)


class Statistics(NamedTuple):
    """Sums from an E-step, with the parameters and units that they were taken in."""

    sums: latent.Statistics
    start: Latent
    data: Data
    fixed: tuple[str, ...]
    expanded: Latent | None = None  # a longer step to take in place of EM's own

    @property
    def N(self) -> Array:
        return self.sums.N

    @property
    def pairs(self) -> Array:
        return self.sums.counts[1:]


# The run whose rows a subclass's own ``e_step`` is working on, if there is one.
_in_use: ContextVar[Prepared | None] = ContextVar("in_use", default=None)


class Model(Frozen, ABC):
    """A latent structure times an emission. Subclasses only name the parameters."""

    columns: Columns
    # What a fit knows besides its fields. Rounding takes ``_remainder`` from the means:
    # near 1.7e9 up to 1e-7, which can be many deviations of a narrow component.
    _remainder: Array | float = 0.0
    _roots = None  # as in ``GaussianFields``
    _floor = 0.0
    _n_free: int | None = None
    _clock: Clock = None
    _default_floor: ClassVar[float | None] = None  # None: the emission's own
    _probabilities: ClassVar[tuple[str, ...]] = ()  # the fields of the structure

    @abstractmethod
    def _check_emission(self, K: int) -> int:
        """Check the fields of K components, and count their columns."""

    @abstractmethod
    def _emission(self) -> Emission:
        """The emission that the fields describe."""

    @abstractmethod
    def _fields(self, emission: Any, columns: Columns) -> dict[str, Any]:
        """The fields that describe this emission."""

    def __post_init__(self) -> None:
        given = vars(self)  # pandas parameters bring the names of the columns
        names = column_names(given.get("mean"), "index")
        names = names or column_names(given.get("means"))
        d = self._check_emission(self._check_probabilities())
        self._set(columns=as_columns(self.columns, d) or names)

    def _check_probabilities(self) -> int:
        """Check the fields of the structure, and count the components."""
        return 1

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls._has_own_e_step():
            cls.e_step = _given_its_own_rows(cls.e_step)  # type: ignore[method-assign]

    # What a reader asks

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, as BIC counts them.

        Rotations of the loadings are not counted, nor transitions that a start gave as
        0. In a fitted model, nor is what was held, or what no row could show.
        """
        return sum(self._counts().values()) if self._n_free is None else self._n_free

    def logpdf(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """The log-density of each row's observed entries; 0 for a row of NaN only.

        In a chain it is given the rows before it in its sequence, and so scores a
        forecast one step ahead. ``lengths`` matters only there.
        """
        rows = self._query(X, lengths)
        logpdf = np.empty(rows.T)
        for block, _, _, own in self._centred.infer(rows):
            logpdf[block.rows] = own
        logpdf[rows.table.n_missing == len(self._centre)] = 0
        return logpdf[rows.table.given_rows]

    def log_likelihood(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-density of all the rows together: the sum of ``logpdf``."""
        return float(self.logpdf(X, lengths).sum())

    def impute(self, X: ArrayLike, lengths: ArrayLike | None = None) -> NDArray[Any]:
        """A copy of ``X``, in its own column order, with E[m | o] for every NaN.

        A missing category gets its likeliest value. Filled values suit prediction, but
        vary less than real ones: to analyse them, use :func:`multiple_imputations`.
        """
        table = (rows := self._query(X, lengths)).table
        values, emission = table.values.copy(), self._centred.emission
        for block, cache, r, _ in self._centred.infer(rows):
            if not block.complete:
                given, guess = values[block.rows], emission.filled(block, cache, r).T
                guess = guess + self._centre
                values[block.rows] = np.where(np.isnan(given), guess, given)
        filled = decode(values, table.categories)[table.given_rows]
        filled = filled[:, table.given_columns]
        return filled[:, 0] if filled.shape[1] == 1 and np.ndim(X) == 1 else filled

    def sample(self, n: int, rng: Seed = None, *, return_states: bool = False) -> Any:
        """Generate n rows; from a chain, one sequence. ``rng`` makes it repeatable.

        With ``return_states`` the latent values come too: each row's component or
        state, or in factor analysis and probabilistic PCA its factors.
        """
        n, rng = as_count("n", n, 0), np.random.default_rng(rng)
        X, latent = self._draw(self._latent.draw(n, rng), rng)
        cells = decode(X, self._latent.emission.column_categories())
        return (cells, latent) if return_states else cells

    def _draw(self, states: Index, rng: np.random.Generator) -> tuple[Array, Any]:
        emission, X = self._latent.emission, np.empty((len(states), len(self._centre)))
        for c, n in enumerate(np.bincount(states, minlength=self._latent.K).tolist()):
            X[states == c] = emission.draw(c, n, rng)
        return X, states

    # What EM asks

    def prepare(
        self,
        X: Any,
        sample_weight: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
    ) -> Any:
        """Check and arrange the rows once, for many calls of ``e_step``.

        This is also how ``run_em`` and ``fit_em`` take several sequences: give them
        ``model.prepare(X, lengths=lengths)`` in place of ``X``.
        """
        if not isinstance(X, Prepared):
            X = Prepared(X, sample_weight, lengths)
        elif sample_weight is not None or lengths is not None:
            X = Prepared(X.X, sample_weight, X.lengths if lengths is None else lengths)
        if not self._has_own_e_step():  # else X may be anything that it understands
            self._arranged(X, X.X)
        return X

    def e_step(self, X: ArrayLike) -> tuple[Any, float]:
        """Expected statistics, to be handed to ``m_step``, and the log-likelihood.

        ``X`` is rows, or what ``prepare`` made of them. Of the statistics, ``.N`` is
        public: each component's expected number of rows. So, in a chain, is ``.pairs``:
        the expected number of each transition.
        """
        if isinstance(X, Prepared):
            prepared, data = X, self._arranged(X, X.X)
        elif run := _in_use.get():
            prepared, data = run, self._arranged(run, X)
        else:
            data = self._read(X)  # outside a run, an impossible row stays impossible
            prepared = Prepared(X, floor=0 if data.layout.discrete else None)
        start = self._in_standard_units(prepared, data)
        sums, log_likelihood = start.e_step(data)
        return Statistics(sums, start, data, prepared.fixed), float(log_likelihood)

    def m_step(self, statistics: Any, fixed: tuple[str, ...] = ()) -> Self:
        """The model re-estimated from the statistics of ``e_step``."""
        sums, start, data, of_run, expanded = statistics
        fixed = *of_run, *fixed
        new = expanded or start.m_step(sums, held(fixed))
        return self._from_standard_units(new, data, fixed)

    def expanded_step(self, statistics: Any) -> Self | None:
        """A longer M-step, by parameter expansion, if the model has factors."""
        if not isinstance(s := statistics, Statistics):
            return None
        longer = s.start.expanded_step(s.sums, held(s.fixed))
        # It goes through m_step, to which a subclass may have added.
        return self.m_step(s._replace(expanded=longer)) if longer else None

    def to_vector(self, data: Any = None) -> Array:
        """The parameters as one vector; in the standard units of prepared ``data``."""
        if rows := self._rows_of(data):
            return self._in_standard_units(data, rows).to_vector()
        return self._latent.to_vector()

    def from_vector(self, vector: Array, data: Any = None) -> Self:
        """A model of this shape with the parameters in ``vector``."""
        vector = np.asarray(vector, float)
        if rows := self._rows_of(data):
            new = self._in_standard_units(data, rows).from_vector(vector)
            return self._from_standard_units(new, rows, data.fixed)
        return self._like(self._latent.from_vector(vector), self.columns)

    def n_observations(self, data: Any) -> float:
        """The n of BIC: the total weight of the rows that are not empty."""
        rows = self._rows_of(self._as_prepared(data))
        return rows.n if rows else math.nan

    def diagnose(self, data: Any, converged: bool = True) -> None:
        """Warn of variances on the floor, and of parts that the data did not shape."""
        if rows := self._rows_of(data := self._as_prepared(data)):
            model = self._in_standard_units(data, rows)
            check_fit(model, rows, converged, held(data.fixed))

    def _constrained(
        self, data: Any, floor: float | None, fixed: tuple[str, ...]
    ) -> tuple[Self, Any]:
        """This start and its data, for a run with a floor and with fields held."""
        if not isinstance(data := self._as_prepared(data), Prepared):
            if floor is not None:
                raise ValueError("With your own prepare, put the floor in your m_step.")
            return self, data
        data = replace(data, floor=floor, fixed=fixed)
        if self._has_own_e_step():
            return self._with(), data
        rows = self._arranged(data, data.X)
        start = self._with()._in_standard_units(data, rows)
        return self._from_standard_units(start, rows, fixed), data

    def _as_fitted(self, data: Data, fixed: tuple[str, ...]) -> Self:
        """With only those parameters counted that this fit was free to find."""
        counts, names = self._counts(data), held(fixed)
        if "emissions" in names:
            counts = {name: counts[name] for name in self._probabilities}
        return self._with(_n_free=sum(n for k, n in counts.items() if k not in names))

    def _measure(self, s: Statistics, at_optimum: bool) -> Measured:
        """What a summary needs to know of the rows. It may use up their blocks."""
        return {}

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        """The summary. ``measured`` may be empty, as it is in the oldest pickles."""
        emission = self._latent.emission
        return emission.tables(labels(self.columns, emission.shape[1]))

    def _describe(self) -> list[str]:
        """The model's sizes, in words."""
        model, words = self._latent, []
        if self._probabilities:
            noun = noun_for(model)
            words.append(f"{model.K} {noun}({'es' if noun == 'class' else 's'})")
        if k := model.emission.layout().k:
            words.append(f"{k} factor(s)")
        if hasattr(self, "covariance_type"):
            words.append(self.covariance_type)
        return [*words, f"{model.emission.shape[1]} column(s)"]

    # From the fields to a latent pair and back, and from X to the rows that it reads

    @cached_property
    def _latent(self) -> Latent:
        return Mixing(np.ones(1), self._emission())

    def _counts(self, data: Any = None) -> dict[str, int]:
        return self._latent.n_free(data)

    @cached_property
    def _centre(self) -> Array:
        model = self._latent
        return np.asarray(model.table.mean(axis=0) @ model.emission.centres())

    @cached_property
    def _centred(self) -> Latent:
        return self._about(self._centre)

    def _about(self, origin: Array) -> Latent:
        """The distribution of x - origin, with all the digits of its means."""
        ones = np.ones_like(origin)
        return self._latent.mapped(-origin, ones).mapped(self._remainder * ones, ones)

    def _table(self, X: Any, sample_weight: Any = None) -> Table:
        """The table, with its columns in the order in which this model reads them."""
        known = self._latent.emission.column_categories()
        return matched(X, self.columns, len(known), known, sample_weight)

    def _query(self, X: Any, lengths: Any = None) -> Query:
        table = self._latent.ordered(self._table(X), lengths, self._clock)
        return Query(table, self._latent.emission.layout(), self._centre)

    def _like(self, latent: Latent, columns: Columns, **known: Any) -> Self:
        """This model with other parameters, keeping any fields of a subclass."""
        new = {"_remainder": 0.0, "_n_free": None, "columns": columns, **known}
        new |= {name: getattr(latent, name) for name in self._probabilities}
        return self._with(**new, **self._fields(latent.emission, columns))

    def _with(self, **changes: Any) -> Self:
        return super()._with()._set(**changes)

    def _set(self, **fields: Any) -> Self:
        _freeze(fields)
        vars(self).update(fields)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**migrated(state))  # a pickle forgets that arrays were read-only

    @classmethod
    def _has_own_e_step(cls) -> bool:
        return cls.e_step is not Model.e_step

    def _as_prepared(self, data: Any) -> Any:
        ready = isinstance(data, Prepared) or self._has_own_e_step()
        return data if ready else Model.prepare(self, data)

    def _rows_of(self, data: Any) -> Data | None:
        """The rows that the inherited E-step has been given, if it has been used."""
        found = isinstance(data, Prepared) and data.arranged.get(self._shape)
        return found[1] if found else None

    @cached_property
    def _shape(self) -> Any:
        """Models that agree in this can share one arrangement of the rows."""
        model = self._standard[1] or self._latent
        return type(model), model.emission.layout(), model.emission.column_categories()

    def _arranged(self, prepared: Prepared, X: Any) -> Data:
        source, data = prepared.arranged.get(self._shape, (None, None))
        if data and self.columns and data.columns not in (None, self.columns):
            raise ValueError(
                f"The rows were prepared for the columns {data.columns}, not "
                f"{self.columns}. Give every start the same columns, in one order."
            )
        if data and X is prepared.X is source:
            return data
        new = self._read(X, prepared.sample_weight, prepared.lengths)
        if data is None:
            check_data(self._latent, new)
        prepared.arranged[self._shape] = X, new
        return new

    def _read(self, X: Any, sample_weight: Any = None, lengths: Any = None) -> Data:
        table = self._latent.ordered(self._table(X, sample_weight), lengths)
        return self._latent.arranged(table, sample_weight)

    @cached_property
    def _standard(self) -> tuple[Any, Any]:
        """A model that a step has made remembers it, and so loses no digits."""
        return None, None

    def _in_standard_units(self, prepared: Prepared, data: Data) -> Latent:
        origin, model = self._standard
        if origin is not data.origin:
            floor = self._default_floor if prepared.floor is None else prepared.floor
            model = self._in_units_of(data)
            model = model.constrained(data, floor, held(prepared.fixed))
            vars(self)["_standard"] = data.origin, model
        assert isinstance(model, Latent)
        return model

    def _in_units_of(self, data: Data) -> Latent:
        return self._about(data.origin).mapped(np.zeros(data.d), 1 / data.scale)

    def _from_standard_units(
        self, standard: Latent, data: Data, fixed: tuple[str, ...] = ()
    ) -> Self:
        new = standard.mapped(data.origin, data.scale)
        centres = standard.emission.centres()
        remainder = (data.origin - new.emission.centres()) + data.scale * centres
        floor = max(emission.floor for _, emission in standard.emission.parts())
        known = {"_remainder": remainder, "_floor": floor, "_clock": data.clock}
        model = self._like(new, data.columns, **known)
        exactly = {name: getattr(self, name) for name in fixed}
        vars(model).update(exactly, _standard=(data.origin, standard))
        return model


def _freeze(value: Any) -> None:
    """Make arrays read-only, in the package's families too."""
    value = vars(value) if isinstance(value, Frozen) else value
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            _freeze(part)


def column_names(thing: Any, attribute: str = "columns") -> Columns:
    """Its ``columns`` or other labels, if they are names. They may be anything."""
    names = getattr(thing, attribute, None)
    if not isinstance(names, Collection) or isinstance(names, str):
        return None
    return tuple(map(str, names)) if all(isinstance(n, str) for n in names) else None


def _given_its_own_rows(e_step: Callable[..., Any]) -> Callable[..., Any]:
    """Let a subclass's ``e_step`` see X as the reader passed it, whatever X is.

    When it calls the inherited ``e_step``, that finds the run's weights, lengths, floor
    and arranged rows through ``_in_use``.
    """

    @wraps(e_step)
    def unwrapping(self: Any, *args: Any, **keywords: Any) -> Any:
        if not (args and isinstance(data := args[0], Prepared)):
            return e_step(self, *args, **keywords)
        token = _in_use.set(data)
        try:
            result = e_step(self, data.X)
        finally:
            _in_use.reset(token)
        if not data.arranged and not (data.sample_weight is data.floor is None):
            raise ValueError(
                f"{type(self).__name__}.e_step does not call the inherited e_step, so "
                "sample_weight and floor would be ignored. Give it a prepare of its "
                "own for the weights, and put the floor in its m_step."
            )
        return result

    return unwrapping


def fitted_by(call: str) -> Callable[[type[T]], type[T]]:
    """Make a model that is given settings, not parameters, name the call to use."""

    def decorate(cls: type[T]) -> type[T]:
        init = cls.__init__

        @wraps(init)
        def checked(*args: Any, **keywords: Any) -> None:
            try:
                expected.bind(*args, **keywords)
            except TypeError as error:
                raise TypeError(
                    f"{cls.__name__} holds parameters that are already known, and "
                    f"these arguments do not give them: {error}. To fit one to data, "
                    f"call {call}.model."
                ) from None
            init(*args, **keywords)

        expected = signature(init)
        cls.__init__ = checked  # type: ignore[method-assign]
        return cls

    return decorate
