"""Standard errors, from the curvature of the log-likelihood at its maximum."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Mask
from ..base.messages import (
    FloorWarning,
    IdentifiabilityWarning,
    Progress,
    held_back,
    warn,
)
from ..data import rows_for_covariance
from ..em import coordinates
from ..emissions.base import Emission
from ..emissions.categorical import Categorical
from ..emissions.normal import Normal
from ..emissions.own import place_name
from ..fit.result import Fit, StandardErrors, tables_of
from ..fit.run import as_names, prepared
from ..models import Model
from ..models.factors import FactorAnalysis
from ..models.families import LatentClasses
from ..models.rotation import nearest_varimax
from ..models.structures import ChainModel
from .parameterisation import STEP, ByDifferences, ByFisher

MOST_PARAMETERS = 2000
MOVE, LONG_MOVE = 1e-4, 0.1  # for differences of a quantity; long if digits are short
CANCELLED = 1e-12  # a change in a quantity that may be all rounding
LEAK = 3e-4  # of a quantity's standard error; less is rounding
# What a score's accuracy allows: the step for differences of it, the fraction of the
# information that counts as none, and the standard errors by which a fit may be off.
EXACT, ROUGH = (3e-5, 1e-8, 0.3), (STEP, 1e-5, 0.01)
Parameterisation = ByFisher | ByDifferences
Quantities = Callable[[Array], dict[Any, Array]]  # at the coordinates t
_HIDDEN_CONSTRAINT = (
    " If it has converged, then it obeys a constraint that cannot be seen from "
    "outside, such as a floor or equal variances: name constant fields in fixed, or "
    "give it a to_vector and a from_vector in which every small move is allowed."
)
# The axes of each field that run over the columns of the data.
_COLUMN_AXES = {"covariance": [-2, -1], "covariances": [-2, -1], "loadings": [-2]}
_COLUMN_AXES |= {name: [-1] for name in ("mean", "means", "noise_variances", "rates")}


def standard_errors(
    fit: Fit[Any],
    X: Any,
    n: float | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    fixed: Iterable[str] = (),
    derived: Mapping[str, Callable[[Any], ArrayLike]] | None = None,
    progress: bool | None = None,
) -> StandardErrors:
    """The standard error of every parameter: ``{field: array of that field's shape}``.

    They come from the observed information, so they allow for missing values and
    unknown components. They assume that the model is right and the sample large. Pass
    the answer to ``fit.summary`` to see an error beside every estimate in its tables.
    A field with parts, such as ``emissions``, has errors of the same form, and
    ``errors["rates"]`` goes with ``model.rates``.

    An entry is NaN, with a warning that names it, if it is on the floor or is not
    identified, as the loadings of two or more factors never are. The other errors then
    take what is on the floor as known. An entry that is not estimated, such as the 0
    off a diagonal, has the error 0.

    p parameters cost from 2 p E-steps, and the limit is p = 2,000. Your own family or
    dataclass, whose ``e_step`` must return the exact log-likelihood, costs from 4 p^2,
    and the limit on its own is 60. If it has a ``log_prior``, that adds curvature.

    Args:
        fit: A converged fit.
        X: The data that it was fitted to. Other data are an error.
        n: After :func:`fit_factor_analysis_cov`, its n; ``X`` is then its matrix.
        sample_weight: The weights that it was fitted with. They count rows: survey
            weights need another method.
        lengths: After :func:`fit_hmm`, the lengths that it was given.
        fixed: Fields to take as known, besides any that were held in the fit.
        derived: Named, smooth functions of the model, such as
            ``{"uniquenesses": lambda model: model.uniquenesses}``. Their standard
            errors, by the delta method, are added to the answer.
        progress: As in :func:`run_em`.

    >>> import lectures_src as ls
    >>> air = ls.datasets.load("airquality")
    >>> slope = {"slope": lambda model: model.covariance[0, 3] / model.covariance[3, 3]}
    >>> errors = ls.standard_errors(ls.fit_gaussian(air), air, derived=slope)
    >>> print(errors["mean"].round(2), errors["slope"].round(2))
    [2.78 7.43 0.28 0.76] 0.23
    """
    if not isinstance(fit, Fit):
        raise ValueError(
            f"fit must be the result of a fit by EM, not a {type(fit).__name__}. "
            "Pass the fit itself, and not fit.model; of select_mixture's result, pass "
            "best. In place of pca, use fit_ppca."
        )
    if lengths is not None:
        if not isinstance(fit.model, ChainModel):
            raise ValueError("lengths goes only with a hidden Markov model.")
        X = fit.model.prepare(X, lengths=lengths)
    measured, derived = fit._measured or {}, {} if derived is None else derived
    fixed = *as_names(fixed), *measured.get("fixed", ())
    space = _parameterisation(fit, X, n, sample_weight, fixed)
    _require_same_data(fit, space)
    _check_derived(derived, space)
    with Progress(progress, math.prod(getattr(X, "shape", ()))) as line:
        form = "Standard errors: {} passes over the data in {:.0f} s"
        at = curvature(space, lambda: line.tick(form))
    rotation = measured.get("rotation")
    found = delta_method(_own_quantities(space, rotation), at, MOVE)
    for name, function in derived.items():
        found["derived", (name,)] = _of_derived(name, function, space, at)
    _explain(found, space, fit.model, rotation)
    return _gathered(found, fit, derived)


def _parameterisation(
    fit: Fit[Any], X: Any, n: float | None, sample_weight: Any, fixed: tuple[str, ...]
) -> Parameterisation:
    model = fit.model
    known = [f.name for f in fields(model)] if is_dataclass(model) else []
    if unknown := set(fixed) - set(known):
        raise ValueError(f"fixed names {min(unknown)!r}, which is not a field.")
    if n is not None and not isinstance(model, FactorAnalysis):
        raise ValueError("n goes only with a fit from fit_factor_analysis_cov.")
    exact = isinstance(model, Model) and not model._has_own_e_step()
    if not exact or hasattr(model, "log_prior"):
        [(_, data)] = prepared([model], X, sample_weight, None, fixed)
        return ByDifferences(model, data, fixed)
    if model.n_parameters > MOST_PARAMETERS:
        raise ValueError(
            f"The model has {model.n_parameters:,} parameters, and the limit for "
            f"standard errors is {MOST_PARAMETERS:,}. Use a bootstrap."
        )
    if math.isnan(fit.bic) and not fixed:
        raise ValueError(
            "Some fields were held in this fit, and that changes the errors of the "
            "others. Pass the same fixed to standard_errors."
        )
    if n is not None:
        X, sample_weight = rows_for_covariance(X, n, sample_weight)
        fixed += ("mean",)
    with held_back():  # the fit has said all that there is to say about the rows
        data = model._rows_of(model.prepare(X, sample_weight))
    return ByFisher(model, data, fit.at_floor, fixed)


def _require_same_data(fit: Fit[Any], space: Parameterisation) -> None:
    allowed = 1e-4 + 1e-8 * abs(fit.log_likelihood) + space.slack
    if not abs(space.log_likelihood - fit.log_likelihood) <= allowed:
        raise ValueError(
            f"X is not the data of this fit: its log-likelihood is "
            f"{space.log_likelihood:.4f}, and the fit's is {fit.log_likelihood:.4f}. "
            "Pass the same rows with the same sample_weight or lengths, or the same "
            "covariance matrix with its n."
        )


def _own_quantities(space: Parameterisation, rotation: str | None) -> Quantities:
    """The fields, by their places, and the columns of the summary's tables."""
    places = [*coordinates.arrays(space.model(0 * space.size))]

    def quantities(t: Array) -> dict[Any, Array]:
        model = space.model(t, centred=True)
        named: Any = {("field", p): coordinates.at(model, p) for p in places}
        shown = model._rotated(nearest_varimax) if rotation else model
        for table in tables_of(shown, {"rotation": rotation}):
            cells = table._cells
            if cells.dtype.kind != "f":  # words never change
                numbers = [c if isinstance(c, Real) else 0 for c in cells.flat]
                cells = np.array(numbers, float).reshape(cells.shape)
            for name, column in zip(table.columns, cells.T, strict=True):
                named["table", (table.name, name)] = column
        return dict(named)

    return quantities


def _check_derived(derived: Any, space: Parameterisation) -> None:
    """Early, so that a mistake costs no long wait."""
    if not isinstance(derived, Mapping) or not all(map(callable, derived.values())):
        raise ValueError("derived must map each name to a function of the model.")
    model = space.model(0 * space.size)
    if taken := derived.keys() & {place[0] for place in coordinates.arrays(model)}:
        raise ValueError(
            f"derived uses {min(taken)!r}, a field's name. Choose another."
        )
    if derived and space.rounding > LONG_MOVE / 5:
        raise ValueError(
            "The means are so far from zero that rounding hides how derived depends on "
            "them. Subtract a constant from such a column, and fit again."
        )
    for name, function in derived.items():
        _value(name, function, model)


def _value(name: str, function: Any, model: Any) -> dict[str, Array]:
    if not np.isfinite(value := np.array(function(model), dtype=float)).all():
        raise ValueError(f"derived[{name!r}] is not finite at or near the fit.")
    return {name: value}


class Curvature(NamedTuple):
    """Directions in the coordinates, one to a row, at the maximum ``top``."""

    top: Array
    curved: Array  # one standard error along each principal axis of the information
    flat: Array  # where it has none; each as long as if nothing were latent
    edge: Array  # the coordinates that a limit sets, on that same scale


class Uncertainty(NamedTuple):
    """A quantity's standard errors, and which of them mean nothing."""

    error: Array
    unidentified: Mask
    on_edge: Mask
    blurred: Mask  # its changes were not far above its rounding


def curvature(space: Parameterisation, tick: Callable[[], None]) -> Curvature:
    """Differentiate the score, and sort the directions by how much is known of them.

    Coordinates are scaled so that an eigenvalue is the fraction of the information that
    is observed. A curved ridge looks flat only from its very top, and EM stops just
    short of that, so Newton's method first takes the last step.
    """
    free, t = np.flatnonzero(space.free), np.zeros(len(space.size))
    h, resolution, reach = EXACT if space.exact else ROUGH
    unit, travelled = space.size[free] ** -0.5, 0.0

    def score(t: Array) -> Array:
        tick()
        with np.errstate(all="ignore"):  # far from a maximum, t may be no model
            return np.asarray(unit * space.gradient(t)[free])

    def directions(vectors: Array) -> Array:
        full = np.zeros((len(vectors), len(t)))
        full[:, free] = vectors * unit
        return full

    gradient = score(t)
    for _ in range(5):
        slope = np.abs(gradient * unit).max(initial=0)
        information = np.zeros((len(free), len(free)))
        for row, j in enumerate(free):
            step = h * (np.arange(len(t)) == j)
            change = score(t - step) - score(t + step)
            information[row] = change * unit[row] / (2 * h)
        if not np.isfinite(information).all():
            break
        # The exact matrix is symmetric, so what is not shows the rounding.
        noise = max(resolution, 10 * np.abs(information - information.T).max(initial=0))
        least = max(noise, min(30 * slope, 1e-3))
        fractions, axes = np.linalg.eigh((information + information.T) / 2)
        known, along = fractions > least, axes.T @ gradient
        travelled += np.sqrt(np.sum(along**2 / np.maximum(abs(fractions), least)))
        if travelled > reach:
            break
        if fractions.min(initial=0) < -max(noise, 100 * slope):
            raise ValueError(
                "The fit is on a saddle point of the likelihood, not a maximum, so it "
                "has no standard errors. Fit again from other starts."
            )
        # A slope that is left along a flat direction leads no higher.
        left = np.abs(axes[:, known] @ along[known] * unit).max(initial=0)
        if left < noise / 30 or slope < 1e-4 * fractions.min(initial=1):
            edge = np.eye(len(t))[space.edge] / np.sqrt(space.size)
            curved = axes.T[known] / np.sqrt(fractions[known])[:, None]
            return Curvature(t, directions(curved), directions(axes.T[~known]), edge)
        inverse = axes[:, known] / fractions[known] @ axes[:, known].T
        for _ in range(5):
            t[free] += unit * (inverse @ gradient)
            if not np.isfinite(gradient := score(t)).all():
                break
    hint = "" if space.exact else _HIDDEN_CONSTRAINT
    raise ValueError(
        "The fit is not at a maximum of the likelihood of X, where alone its curvature "
        f"gives standard errors. Fit it to convergence first, with a small tol.{hint}"
    )


def delta_method(
    quantities: Quantities, at: Curvature, move: float
) -> dict[Any, Uncertainty]:
    """Add the squares of each quantity's changes along independent directions."""
    centre, found = quantities(at.top), {}
    rounding = {key: 8 * np.spacing(np.abs(value)) for key, value in centre.items()}
    # Norms: of its slopes in each kind of direction, of its changes and of its bends.
    norms = {key: np.zeros((5, *value.shape)) for key, value in centre.items()}
    for kind, directions in enumerate([at.curved, at.flat, at.edge]):
        both_ways = directions is not at.edge
        for direction in directions:
            length = move / np.linalg.norm(direction)
            ahead = quantities(at.top + length * direction)
            behind = quantities(at.top - length * direction) if both_ways else centre
            for key, total in norms.items():
                with np.errstate(invalid="ignore"):  # a table may hold infinity
                    change = np.abs(ahead[key] - behind[key])
                    bend = both_ways * (ahead[key] + behind[key] - 2 * centre[key])
                slope = np.where(change <= rounding[key], 0, change / length)
                total[kind] = np.hypot(total[kind], slope / (1 + both_ways))
                total[3:] = np.hypot(total[3:], [change, bend])
    for key, (error, flat, edge, change, bend) in norms.items():
        # A difference of terms that cancel is rounding alone, as rough as it is large.
        varies = ~((bend > change / 10) & (change < CANCELLED))
        unidentified = varies & (flat > max(LEAK, 10 * move**2) * error)
        on_edge, blurred = varies & (edge > 0.3 * error), change < 1e3 * rounding[key]
        found[key] = Uncertainty(varies * error, unidentified, on_edge, blurred)
    return found


def _of_derived(
    name: str, function: Any, space: Parameterisation, at: Curvature
) -> Uncertainty:
    """Far from zero a short move is lost, in the model or in the reader's function."""

    def by(move: float) -> Uncertainty:
        found = delta_method(lambda t: _value(name, function, space.model(t)), at, move)
        return found[name]

    short = by(min(max(MOVE, space.rounding ** (1 / 3)), LONG_MOVE))
    long = by(LONG_MOVE) if short.blurred.any() else short
    pairs = zip(long, short, strict=True)
    return Uncertainty(*(np.where(short.blurred, a, b) for a, b in pairs))


def _gathered(
    found: dict[Any, Uncertainty], fit: Fit[Any], derived: Mapping[str, Any]
) -> StandardErrors:
    """The errors in the form of the model's own fields, and of its tables."""
    nested: dict[str, Any] = {"field": {}, "table": {}, "derived": {}}
    for (kind, place), each in found.items():
        error = np.where(each.unidentified | each.on_edge, np.nan, each.error)[()]
        if kind != "table" or error.any():
            branch = nested[kind]
            for key in place[:-1]:
                branch = branch.setdefault(key, {})
            branch[place[-1]] = error
    errors = StandardErrors(_like(fit.model, nested["field"]) | nested["derived"])
    errors._log_likelihood, errors._of_tables = fit.log_likelihood, nested["table"]
    errors._derived = {name: function(fit.model) for name, function in derived.items()}
    return errors


def _like(value: Any, errors: Any) -> Any:
    """Where a model holds a tuple or a list, its errors are one too."""
    if not isinstance(errors, dict):
        return errors
    if isinstance(value, tuple | list):
        return tuple(_like(value[i], part) for i, part in errors.items())
    own = value.get if isinstance(value, Mapping) else partial(getattr, value)
    return {key: _like(own(key), part) for key, part in errors.items()}


def _explain(
    found: dict[Any, Uncertainty],
    space: Parameterisation,
    model: Any,
    rotation: str | None,
) -> None:
    """Say why each NaN is there."""
    by_place = {place: each for (kind, place), each in found.items() if kind != "table"}
    if space.edge.any():
        names = _named({name: s.on_edge for name, s in by_place.items()}, model)
        what = "a variance on the floor, or a probability of 0"
        warn(
            f"No standard error for {names}: a limit sets the value ({what}). The "
            "other errors take that as known."
            if names
            else f"The fit is on a limit ({what}). The errors take that as known.",
            FloorWarning,
        )
    lost = {name: s.unidentified & ~s.on_edge for name, s in by_place.items()}
    if names := _named(lost, model):
        message = (
            f"No standard error for {names}: not identified, since other values fit "
            "the data equally well."
        )
        if isinstance(model, Model) and (model._latent.emission.layout().k or 0) > 1:
            message += (
                " Any rotation of the loadings does. For one chosen rotation, pass it "
                "as a function in derived."
            )
            if rotation:
                message += f" fit.summary(errors) shows those of {rotation}."
        warn(message, IdentifiabilityWarning)


def _named(masks: dict[coordinates.Path, Mask], model: Any) -> str:
    """Whole fields by name, and of the others their first few entries."""
    names = []
    for place, mask in masks.items():
        owner: Any = model if isinstance(model, Model) else None
        columns: Any = owner and owner.columns
        if owner and place[0] == "emissions":  # go by the family's own names
            owner, place = model.emissions, place[1:]
            if isinstance(owner, dict):
                owner, columns, place = owner[place[0]], place[0], place[1:]
        field, labels = place_name(place), np.argwhere(mask).tolist()
        if isinstance(owner, Categorical | LatentClasses) and len(place) == 2:
            field = f"probabilities[{columns[place[1]] if columns else place[1]!r}]"
            labels = [[c, owner.categories[place[1]][v]] for c, v in labels]
        elif owner and not isinstance(owner, Model | Normal | Emission):
            field, columns = f"{field} of {columns[0]!r}" if columns else field, ()
        for axis in _COLUMN_AXES.get(field, []) if columns else []:
            for index in labels:
                index[axis] = columns[index[axis]]
        if mask.all():
            names.append(field)
        elif mask.any():
            more = f" and {len(labels) - 6} more" if len(labels) > 6 else ""
            names.append(", ".join(f"{field}{label}" for label in labels[:6]) + more)
    return "; ".join(names)
