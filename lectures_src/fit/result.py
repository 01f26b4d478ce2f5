"""The result of a fit."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Real
from typing import Any, Generic, TypeVar

import numpy as np

from ..base import Array
from ..base.messages import FitWarning, warn
from ..base.summary import Measured, Summary, SummaryTable
from ..diagnostics import check_fit
from ..em import protocol
from ..em.loop import Run
from ..emissions.own import array_table
from ..latent import Latent
from ..models import Model, Statistics, column_names
from ..models.rotation import varimax
from . import Settings

M = TypeVar("M", bound=protocol.Model)


class StandardErrors(dict[str, Any]):
    """What :func:`standard_errors` returns: a dict that ``fit.summary`` takes."""

    _log_likelihood: float  # of the fit that they belong to
    _of_tables: dict[str, dict[str, Array]]  # by the summary's tables and columns
    _derived: dict[str, Any]  # the estimates of the reader's own quantities

    def __missing__(self, name: str) -> Any:
        """The errors of the one family that has this parameter, as in the model."""
        held = self.get("emissions", {})
        having = [
            e for e in (held, *held.values()) if isinstance(e, dict) and name in e
        ]
        if len(having) != 1:
            raise KeyError(name)
        return having[0][name]


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Generic[M]):
    """A fitted model, and how it was reached. Printing it gives the main facts.

    Attributes:
        model: The fitted model.
        history: The log-likelihood of the start, then one per iteration. For a
            model with a ``log_prior`` it is the sum of the two, which EM raises.
        converged: Whether less than ``tol`` was estimated to be left to gain. That
            marks a point where the likelihood is flat, which need not be the highest.
        n_e_steps: The cost of ``history``; an accelerated iteration takes about three.
        at_floor: Whether a variance ended on the floor.
        bic: ``-2 * log_likelihood + n_parameters * log(n)``, lower being better. n is
            the total weight of the rows that are not empty. For a model of your own it
            is NaN without ``n_parameters``, or if fields were ``fixed``.
        models: With ``keep_models``, the model behind each entry of ``history``.
        log_prior: The log-prior of ``model``, or 0 if it has none.
    """

    model: M
    history: Array
    converged: bool
    n_e_steps: int
    at_floor: bool = False
    bic: float = math.nan
    models: tuple[M, ...] | None = None
    log_prior: float = 0.0
    _measured: Measured | None = field(default=None, kw_only=True)  # never any rows

    @property
    def log_likelihood(self) -> float:
        """The total log-likelihood of ``model``."""
        return float(self.history[-1] - self.log_prior)

    @property
    def n_iter(self) -> int:
        """The number of iterations."""
        return len(self.history) - 1

    def summary(self, errors: StandardErrors | None = None) -> Summary:
        """What goes into a report, as named tables with the data's column names.

        The table "fit" has n, the log-likelihood and the information criteria, of which
        lower values are better. A mixture adds ICL, which is BIC less twice the sum of
        the logarithms of each row's largest responsibility, and the relative entropy,
        which is 1 if no row's component is in doubt and 0 if all are equally likely.
        Then come its "components", "means" and "variances". Factor analysis has its
        "loadings", "communalities", "variance explained" and the "test of fit", which
        :class:`FitTest` explains.

        Given the ``errors`` of :func:`standard_errors`, each column of estimates is
        followed by one of their standard errors, such as "mean SE" after "mean".
        Derived quantities then have tables too.

        A model of your own has a table for each field. A pandas field keeps its labels.
        An array's entries are numbered, since its length does not tell components from
        columns, and the table "columns" gives the number of each column of the data.

        A fit keeps no rows. It makes the test of fit as it ends, unless so many values
        are missing that this would be slow; the table then says how to get it.

        >>> import lectures_src as ls
        >>> fit = ls.fit_factor_analysis(ls.datasets.load("holzinger_swineford"), 3)
        >>> fit.summary()["variance explained"]
        variance explained
                    sum of squares  proportion  cumulative
          factor 1           2.184       0.243       0.243
          factor 2           1.343       0.149       0.392
          factor 3           1.328       0.148       0.539
        """
        measured = {**(self._measured or {"n": self._n_in_bic()}), "bic": self.bic}
        tables = [self._facts(measured["n"]), *tables_of(self.model, measured)]
        if errors is None:
            return Summary(self._title, tables)
        if getattr(errors, "_log_likelihood", None) != self.log_likelihood:
            raise ValueError("errors must be what standard_errors gave for this fit.")
        shown = tables[:1]
        for table in tables[1:]:
            own = errors._of_tables.get(table.name, {})
            if table.name == "fit" and own:  # that list has no room for errors
                table.name = ", ".join(table.rows)
            shown.append(table._beside(own))
        for name, value in errors._derived.items():
            title = f"{name} (derived)" if name in {t.name for t in shown} else name
            for table in _array_tables(title, value):
                cells = np.reshape(errors[name], (len(table.rows), -1))
                shown.append(
                    table._beside(dict(zip(table.columns, cells.T, strict=True)))
                )
        return Summary(self._title, shown)

    def _n_in_bic(self) -> float:
        """A fit that an earlier release stored has no other record of n."""
        penalty = self.bic + 2 * self.log_likelihood
        n = math.exp(penalty / (_n_parameters(self.model) or math.nan))
        return float(f"{n:.8g}")

    def _facts(self, n: float) -> SummaryTable:
        """A fact that does not apply is NaN, and is left out."""
        count = math.nan if math.isnan(self.bic) else _n_parameters(self.model)
        facts = [
            ("converged", self.converged, ""),
            ("at floor", self.at_floor or math.nan, ""),
            ("n", n, ".10g"),
            ("log-likelihood", self.log_likelihood, ".3f"),
            ("log-prior", self.log_prior or math.nan, ".3f"),
            ("parameters", count, ".10g"),
            ("AIC", 2 * count - 2 * self.log_likelihood, ".2f"),
            ("BIC", self.bic, ".2f"),
        ]
        return SummaryTable.of_facts("fit", [f for f in facts if not math.isnan(f[1])])

    @property
    def _title(self) -> str:
        title = type(self.model).__name__
        if isinstance(self.model, Model):
            title += ": " + ", ".join(self.model._describe())
        return title

    def __repr__(self) -> str:
        title, lines = self._title, []
        if isinstance(self.model, Model) and (names := self.model.columns):
            shown = [*names[:8], "..."] if len(names) > 8 else names
            lines.append(("columns", ", ".join(shown)))
        lines.append(("log-likelihood", f"{self.log_likelihood:.3f}"))
        if self.log_prior:
            lines.append(("log-prior", f"{self.log_prior:.3f}"))
        if not math.isnan(self.bic):
            lines.append(("BIC", f"{self.bic:.2f}"))
        state = "yes" if self.converged else f"no, after {self.n_iter} iteration(s)"
        lines.append(("converged", state))
        if self.at_floor:
            lines.append(("at floor", "yes"))
        return "\n".join([title, *(f"  {name:<16}{text}" for name, text in lines)])


def _n_parameters(model: Any) -> Any:
    count = getattr(model, "n_parameters", math.nan)
    return count() if callable(count) else count


def result(
    run: Run, settings: Settings, like: Any, n: float, searched: bool = False
) -> Fit[Any]:
    """Every run ends here: warn, measure, and give its models the class of ``like``."""
    path, s, fixed = run.models or [run.current.model], found_by(run), settings.fixed
    at_floor = bool(s and s.start.emission.on_floor().any())
    settings.warn_if_unfinished(run, at_floor)
    if s and isinstance(path[-1], Latent):
        check_fit(s.start, s.data, run.converged)
        path = [like._from_standard_units(model, s.data) for model in path]
    else:
        _diagnose(run)
    measured: dict[str, Any] = {"n": n, "fixed": fixed, "rotation": settings.rotation}
    if s:
        path[-1] = path[-1]._as_fitted(s.data, fixed)
        measured |= path[-1]._measure(s, (searched or run.converged) and not fixed)
    elif not isinstance(like, Model):
        measured["columns"] = column_names(path[-1]) or column_names(run.steps.data)
    if settings.rotation:
        path = [model._rotated(varimax) for model in path]
    model, log_prior = path[-1], run.current.log_prior
    # Only the package's own count knows which parameters a fixed field takes away.
    knows = getattr(type(model), "n_parameters", None) is Model.n_parameters
    count = _n_parameters(model) if knows or not fixed else math.nan
    bic = -2 * (run.history[-1] - log_prior) + count * math.log(n)
    return Fit(
        model,
        np.array(run.history),
        run.converged,
        run.steps.n_e_steps,
        at_floor,
        bic,
        tuple(path) if run.keep_models else None,
        log_prior,
        _measured=measured,
    )


def found_by(run: Run) -> Statistics | None:
    """What the package's own E-step says of a run's model, if it has a say."""
    model, s, data = run.current.model, run.current.statistics, run.steps.data
    if isinstance(model, Latent):
        return Statistics(s, model, data, ())
    if not (isinstance(model, Model) and (rows := model._rows_of(data))):
        return None
    start = model._in_standard_units(data, rows)
    # A subclass may have wrapped the statistics.
    sums = s.sums if isinstance(s, Statistics) else start.e_step(rows)[0]
    return Statistics(sums, start, rows.spare(), data.fixed)


def _diagnose(run: Run) -> None:
    """Let the model warn, or warn of whatever messages it returns."""
    if not hasattr(model := run.current.model, "diagnose"):
        return
    if protocol.takes(model.diagnose, "converged"):
        said = model.diagnose(run.steps.data, converged=run.converged)
    else:
        said = model.diagnose(run.steps.data)
    several = isinstance(said, Iterable) and not isinstance(said, str)
    for message in said if several else [said]:
        if isinstance(message, str | Warning):
            kind = type(message) if isinstance(message, FitWarning) else FitWarning
            warn(str(message), kind)


def tables_of(model: Any, measured: Measured) -> Iterator[SummaryTable]:
    """The package's tables; then a reader's single values, and each of their arrays."""
    names = _fields(model)
    if isinstance(model, Model):
        yield from model._tables(measured)
        ours = next(c for c in type(model).__mro__ if c.__module__ == "lectures_src")
        names = [
            name for name in names if name not in getattr(ours, "__annotations__", ())
        ]
    named = {name: _plain(getattr(model, name)) for name in names}
    single = {k: v for k, v in named.items() if isinstance(v, Real | str | np.bool_)}
    if single:
        yield SummaryTable.of_facts(
            "parameters", [(k, v, "") for k, v in single.items()]
        )
    for name, value in named.items():
        if name not in single:
            taken = name in ("fit", "parameters", "columns")
            yield from _array_tables(f"{name} (field)" if taken else name, value)
    if columns := measured.get("columns"):
        yield SummaryTable("columns", range(len(columns)), ["name"], columns)


def _fields(model: Any) -> list[str]:
    if is_dataclass(model):
        names = [f.name for f in fields(model) if f.repr]
    else:
        slots = (getattr(c, "__slots__", ()) for c in type(model).__mro__)
        names = [*getattr(model, "_fields", ()), *getattr(model, "__dict__", ())]
        names += [name for some in slots for name in some if hasattr(model, name)]
    return [name for name in names if not name.startswith("_")]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and not value.ndim else value


def _array_tables(name: str, value: Any) -> Iterator[SummaryTable]:
    if is_dataclass(value) and not isinstance(value, type):  # a model within the model
        value = {part: getattr(value, part) for part in _fields(value)}
    try:
        array = np.asarray(value)
    except ValueError:  # parts of different shapes
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        parts = enumerate(value) if isinstance(value, list | tuple) else ()
        for key, part in value.items() if isinstance(value, Mapping) else parts:
            yield from _array_tables(f"{name}[{key}]", part)
    elif hasattr(value, "iloc"):  # pandas, whose labels say what each entry is
        yield SummaryTable(
            name, value.index, getattr(value, "columns", ["value"]), array
        )
    elif array.size:
        yield array_table(name, array)
