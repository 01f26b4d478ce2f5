"""The package's models as EM sees them: the protocol of ``em``, in full.

A model holds its parameters in the reader's units, and takes its steps in the data's
standard units. A subclass may replace any one method, and keeps all the others.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from inspect import signature
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import latent
from ..base import Array
from ..base.summary import Measured, SummaryTable, labels
from ..data import Data
from ..diagnostics import check_data, check_fit, noun_for
from ..latent import Latent
from .distribution import Distribution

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


class Model(Distribution):
    """A distribution that EM can fit."""

    _default_floor: ClassVar[float | None] = None  # None: the emission's own

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if cls._has_own_e_step():
            cls.e_step = _given_its_own_rows(cls.e_step)  # type: ignore[method-assign]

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
            counts = {name: counts[name] for name in self._latent.names}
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
        if hasattr(self, "responsibilities"):
            noun = noun_for(model)
            words.append(f"{model.K} {noun}({'es' if noun == 'class' else 's'})")
        if k := model.emission.layout().k:
            words.append(f"{k} factor(s)")
        if hasattr(self, "covariance_type"):
            words.append(self.covariance_type)
        return [*words, f"{model.emission.shape[1]} column(s)"]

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
        table = self._table(X, lengths, sample_weight)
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
        model = self._like(new, data.columns, _remainder=remainder, _floor=floor)
        exactly = {name: getattr(self, name) for name in fixed}
        vars(model).update(exactly, _standard=(data.origin, standard))
        return model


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
