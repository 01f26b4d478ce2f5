"""EM from starts that the reader gives: ``run_em`` and ``fit_em``."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from copy import copy
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.checks import as_weights
from ..base.messages import ConvergenceWarning, FitWarning, Progress, once_each, warn
from ..em.coordinates import arrays, from_vector, has_coordinates, to_vectors
from ..em.loop import Run
from ..em.protocol import Steps
from ..em.squarem import attempt
from ..em.stopping import TOL
from ..latent import Latent
from ..models import Model
from . import HOLDING, SAME, Settings
from .result import Fit, M, found_by, result

MOST_TRIED = 10  # columns of a reader's table, as its frequencies


def run_em(
    model: M,
    X: Any,
    accelerate: bool = False,
    *,
    sample_weight: ArrayLike | None = None,
    floor: float | None = None,
    fixed: Iterable[str] = (),
    max_iter: int = 10_000,
    tol: float = TOL,
    progress: bool | None = None,
    keep_models: bool = False,
) -> Fit[M]:
    """Run EM from a given start.

    ``model`` is one of the package's, a subclass of one, or your own: any object with
    ``e_step(data) -> (statistics, log_likelihood)`` and an ``m_step(statistics)`` that
    returns a new model, and leaves the old one as it was. The rest is optional:

    ``n_parameters``
        gives ``fit.bic``. Its n is ``n_observations(data)`` if the model has that
        method, and else the sum of ``sample_weight``. Failing that it is the sum of the
        data's frequencies, if doubling some whole numbers doubles the log-likelihood,
        and else the number of rows.
    ``log_prior()``
        gives a MAP estimate, if ``m_step`` maximises with that prior. The loop then
        watches the sum, and ``fit.log_likelihood`` is still the likelihood.
    ``prepare(X, sample_weight)``
        is called once, and returns the ``data`` that ``e_step`` gets. Without it,
        ``data`` is ``X`` as you passed it, and there can be no weights.
    ``to_vector()`` and ``from_vector(vector)``
        are the coordinates in which to accelerate. Choose ones, such as logarithms, in
        which every vector is a valid model, or raise ``ValueError`` when it is not. A
        dataclass of floats and arrays needs neither.
    ``expanded_step(statistics)``
        is a longer M-step with the same fixed points, or ``None``. An accelerated run
        tries it first, and keeps it if it gains.
    ``diagnose(data)``
        is called on the fitted model, to warn. It may instead return the messages.

    Args:
        model: The start. Any variance below the floor is first raised to it.
        X: n x d numbers, as an array-like or a DataFrame. NaN marks a missing value.
        accelerate: If false, an iteration is one textbook EM step. If true, it is one
            SQUAREM cycle.
        sample_weight: How many times each row counts, so their sum is the n of BIC. A
            pandas Series must have the index of ``X``, in the same order.
        floor: The least variance allowed, as a fraction of each column's variance (of
            the largest, where columns share one variance). By default 0.005 in factor
            analysis, as in R, and 1e-10 elsewhere. Less than 1e-14 counts as 1e-14.
            Your own model keeps its floor in its ``m_step``.
        fixed: The names of fields to hold at the start's values. The package's models
            take an exact M-step given them. Your own dataclass has them put back after
            each ``m_step``, which is exact if the other fields' updates do not use
            them. If they do, write ``m_step(self, statistics, fixed=())``.
        max_iter: The most iterations to run.
        tol: Stop when the total log-likelihood still to be gained is estimated to be
            less than this. With ``tol=0``, run exactly ``max_iter`` iterations.
        progress: Whether to show a line of progress. By default one appears after 30
            seconds; after 2 on a terminal, or if ``X`` has 500,000 entries or more;
            and as soon as one iteration takes 5.
        keep_models: Whether to keep the model of every iteration.

    >>> import numpy as np
    >>> import lectures_src as ls
    >>> start, X = ls.Gaussian([0, 0], np.eye(2)), [[0, 0], [1, 2], [2, 1], [5, np.nan]]
    >>> ls.run_em(start, X, accelerate=True).model.mean.round(3)
    array([2. , 1.5])
    >>> ls.run_em(ls.Gaussian([0], [[1]]), [1, 3], fixed=["mean"]).model.covariance
    array([[5.]])
    """
    keywords = sample_weight, floor, max_iter, tol, progress, keep_models
    return _fit([model], X, Settings(*keywords, accelerate, as_names(fixed)))


def fit_em(
    starts: Iterable[M],
    X: Any,
    accelerate: bool = False,
    *,
    sample_weight: ArrayLike | None = None,
    floor: float | None = None,
    fixed: Iterable[str] = (),
    max_iter: int = 10_000,
    tol: float = TOL,
    progress: bool | None = None,
    keep_models: bool = False,
) -> Fit[M]:
    """Run EM from each of several starts, and finish the best.

    The models and the keywords are those of :func:`run_em`. Each start runs until its
    local maximum can be told from the others, and only the highest goes on to ``tol``.
    Among the package's mixtures, one with a collapsed or redundant component comes
    last. A start that fails is reported in a warning, unless all do. ``prepare`` is
    called once for each class of start, and ``history`` is that of the start that won.

    >>> import lectures_src as ls
    >>> X = [0, 1, 2, 10, 11, 12, 30, 31, 32]
    >>> means = [[1], [20]], [[6], [31]]
    >>> starts = [ls.GaussianMixture([0.5, 0.5], mu, [[[4]], [[4]]]) for mu in means]
    >>> ls.fit_em(starts, X).model.means.round(1)
    array([[ 6.],
           [31.]])
    """
    if hasattr(starts, "e_step") or not isinstance(starts, Iterable):
        raise ValueError("starts must be a list of models. For one start, use run_em.")
    if not (starts := list(starts)):
        raise ValueError("starts is empty. Give at least one model.")
    keywords = sample_weight, floor, max_iter, tol, progress, keep_models
    return _fit(starts, X, Settings(*keywords, accelerate, as_names(fixed)))


def _fit(starts: list[Any], X: Any, settings: Settings) -> Fit[Any]:
    for start in starts:
        _check(start, settings)
    weights = settings.sample_weight
    with once_each():
        entries = prepared(starts, X, weights, settings.floor, settings.fixed)
        unit = _weight_unit(weights, X)
    with Progress(settings.progress, math.prod(getattr(X, "shape", ()))) as line:
        run, start = _best(entries, settings, unit, line)
        run.advance(settings.max_iter, settings.tol * unit)

    if settings.fixed and run.converged and run.steps.has_put_back:
        _check_free_fields(run, start, settings.tol * unit)
    return result(run, settings, start, _n_observations(run, start, X, weights))


def _begin(start: Any, data: Any, settings: Settings, line: Progress) -> Run:
    """Unless the reader has altered its steps, a model's latent pair takes them."""
    if type(start).__module__ == Fit.__module__ and not settings.fixed:
        rows = start._rows_of(data)
        start, data = start._in_standard_units(data, rows), rows.spare()
    return settings.begin(start, data, line)


def _best(
    entries: list[tuple[Any, Any]], settings: Settings, unit: float, line: Progress
) -> tuple[Run, Any]:
    """The run to finish, and its start. Each goes far enough to be told apart."""
    if len(entries) == 1:
        return _begin(*entries[0], settings, line), entries[0][0]
    rough = unit * max(settings.tol, SAME / 10) if settings.tol else 0
    runs: dict[Run, Any] = {}
    failures: dict[int, Exception] = {}
    for i, (start, data) in enumerate(entries):
        try:
            run = _begin(start, data, settings, line).advance(settings.max_iter, rough)
        except (ValueError, ArithmeticError) as error:
            failures[i] = error
            continue
        runs[run] = start
        if run.fell:
            failures[i] = ValueError("Its objective fell, which no exact EM step does.")
    if not runs:
        raise failures[0]
    if failures:
        warn(
            f"{len(failures)} of the {len(entries)} starts failed, the first being "
            f"start {min(failures)}. {failures[min(failures)]}",
            ConvergenceWarning,
        )

    def standing(run: Run) -> tuple[Any, ...]:
        s = found_by(run)
        redundant, collapsed = (
            np.ravel(s.start.degeneracy(s.data, s.N)) if s else (0, 0)
        )
        return bool(run.fell), bool(redundant), collapsed, -run.history[-1]

    return (best := min(runs, key=standing)), runs[best]


def as_names(fixed: Iterable[str]) -> tuple[str, ...]:
    if not isinstance(fixed, Iterable):
        raise ValueError(f"fixed must be a list of names of fields, not {fixed!r}.")
    return (fixed,) if isinstance(fixed, str) else tuple(fixed)


def _check(model: Any, settings: Settings) -> None:
    """Refuse a model that lacks what these settings need."""
    name = type(model).__name__
    if lacks := [step for step in ("e_step", "m_step") if not hasattr(model, step)]:
        hint = " Pass fit.model." if isinstance(model, Fit) else ""
        raise ValueError(
            f"{name} has no {' or '.join(lacks)}. A model needs e_step and "
            f"m_step.{hint}"
        )
    if settings.accelerate and not (has_coordinates(model) or is_dataclass(model)):
        raise ValueError(
            f"{name} has no to_vector or from_vector. For accelerate=True, give it "
            "both, or make it a dataclass of floats and arrays."
        )
    if settings.fixed and not is_dataclass(model):
        raise ValueError(f"fixed names fields of a dataclass, and {name} is not one.")
    for field in settings.fixed:
        if field not in (known := [f.name for f in fields(model) if f.init]):
            raise ValueError(
                f"fixed names {field!r}, but the fields of {name} are "
                f"{', '.join(known)}."
            )


def prepared(
    starts: list[Any],
    X: Any,
    sample_weight: ArrayLike | None,
    floor: float | None,
    fixed: tuple[str, ...],
) -> list[tuple[Any, Any]]:
    """Each start, with the data that its E-step is to get."""
    by_class: dict[type, Any] = {}
    entries = []
    for start in starts:
        kind = type(start)
        if kind not in by_class and hasattr(start, "prepare"):
            by_class[kind] = start.prepare(X, sample_weight)
        elif kind not in by_class and sample_weight is not None:
            raise ValueError(
                f"{kind.__name__} has no prepare(X, sample_weight), so it cannot take "
                "weights. Add one, which returns the weighted data for e_step."
            )
        data = by_class.get(kind, X)
        if isinstance(start, Model):
            start, data = start._constrained(data, floor, fixed)
        elif floor is not None:
            raise ValueError(
                "floor applies only to the package's models. Put the floor in your "
                "own model's m_step."
            )
        entries.append((start, data))
    return entries


def _weight_unit(sample_weight: Any, X: Any) -> float:
    """The mean weight of the rows in use, if that is less than 1."""
    if sample_weight is None:
        return 1.0
    # A model's own prepare may take a weight for each group of rows.
    n = np.size(sample_weight)
    same_length = hasattr(X, "iloc") and len(X) == n
    weights = as_weights(sample_weight, n, X if same_length else None)
    if not weights.any():
        raise ValueError("Every row has weight 0, so there is nothing to fit.")
    return min(1.0, float(weights.sum() / np.count_nonzero(weights)))


def _n_observations(run: Run, start: Any, X: Any, sample_weight: Any) -> float:
    """The n of BIC, or NaN and a warning rather than a guess."""
    model, data = run.current.model, run.steps.data
    if isinstance(model, Latent):
        return float(data.n)
    if not hasattr(model, "n_parameters"):
        return math.nan
    if hasattr(model, "n_observations"):
        return float(model.n_observations(data))
    if sample_weight is not None:
        return float(np.sum(sample_weight))
    once = run.current.objective - run.current.log_prior
    for counts, doubled in _possible_frequencies(data):
        # If the model cannot take them doubled, they are not frequencies.
        with suppress(Exception), np.errstate(all="ignore"):
            if math.isclose(twice := model.e_step(doubled)[1], 2 * once):
                return float(counts.sum())
            # A constant, such as a multinomial coefficient, drops out of a gain.
            gain = once - start.e_step(data)[1]
            if gain and math.isclose(twice - start.e_step(doubled)[1], 2 * gain):
                return float(counts.sum())
    for rows in data, X:
        parts = rows.values() if isinstance(rows, Mapping) else rows
        if not (isinstance(rows, Mapping) or _is_pair(rows)):
            parts = [rows]
        lengths = {len(part) for part in parts if _has_length(part)}
        if len(lengths) == 1 and (n := lengths.pop()):
            return n
    warn(
        "BIC needs the number of observations, which cannot be told from these data. "
        f"Give {type(model).__name__} a method n_observations(self, data) for it.",
        FitWarning,
    )
    return math.nan


def _has_length(part: Any) -> bool:
    return isinstance(part, Sized) and getattr(part, "ndim", 1) > 0


def _is_pair(data: Any) -> bool:
    """Whether these are parts such as (X, y), and not a tuple of rows."""
    return isinstance(data, tuple) and any(getattr(part, "ndim", 0) for part in data)


def _possible_frequencies(data: Any) -> Iterator[tuple[Any, Any]]:
    """Each part of the data that holds only counts, and the data with it doubled."""
    if type(data) is list and all(_has_length(p) and len(p) > len(data) for p in data):
        data = tuple(data)  # a few long columns, as in [values, counts]
    plain = isinstance(data, list | tuple) and not _is_pair(data)
    if plain and len({_has_length(row) and len(row) for row in data}) == 1:
        with suppress(ValueError):  # rows whose parts differ in shape
            data = np.array(data)
    places: list[Any] = []
    if isinstance(data, Mapping) and all(isinstance(n, Real) for n in data.values()):
        yield np.array([*data.values()]), {key: 2 * n for key, n in data.items()}
    elif isinstance(data, Mapping) or (hasattr(data, "iloc") and data.ndim == 2):
        places = list(data)
    elif _is_pair(data):
        places = [*range(len(data))]
    elif getattr(data, "ndim", 0):
        columns = range(data.shape[1] if data.ndim == 2 else 0)
        places = [np.s_[:], *(np.s_[:, j] for j in columns)]
    for place in places[:MOST_TRIED]:
        counts = np.asarray(data[place] if hasattr(data[place], "ndim") else None)
        numeric = counts.ndim and counts.dtype.kind in "iuf" and counts.any()
        if numeric and ((counts >= 0) & (counts % 1 == 0)).all():
            doubled = list(data) if _is_pair(data) else copy(data)
            doubled[place] = 2 * data[place]
            yield counts, tuple(doubled) if _is_pair(data) else doubled


def _check_free_fields(run: Run, start: Any, tol: float) -> None:
    """Warn if putting the fixed fields back has led somewhere short of a maximum.

    At a maximum no small move gains. The line through the start is one along which the
    free fields can move and still obey whatever constraints they have.
    """
    end, steps = run.current, Steps(run.steps.data, run.steps.fixed)
    if not (has_coordinates(end.model) or any(arrays(end.model))):
        return
    first, last = to_vectors([start, end.model], steps.data)

    def moved(fraction: float) -> Any:
        vector = last + fraction * (first - last)
        model = steps.hold(from_vector(vector, end.model, steps.data), end.model)
        if not np.allclose(to_vectors([model], steps.data)[0], vector):
            raise ValueError("The line has left the range of some parameter.")
        return model

    enough = max(100 * tol, 1e-8 * abs(end.objective))
    for fraction in 1e-2, -1e-2, 1e-4, -1e-4:
        better = attempt(steps, partial(moved, fraction), end)
        if better and better.objective - end.objective > enough:
            warn(
                "EM has come to rest short of a maximum for the fields that are not "
                f"fixed. {HOLDING}",
                ConvergenceWarning,
            )
            return
