"""Looking for the reasons to distrust a fit, and saying them in the reader's terms."""

from collections.abc import Collection

import numpy as np

from ..base import Array, Index
from ..base.checks import listed, name_columns, plural
from ..base.messages import (
    FloorWarning,
    IdentifiabilityWarning,
    SmallComponentWarning,
    warn,
)
from ..data import Data
from ..emissions.categorical import Categorical
from ..emissions.gaussian import Dense, Gaussians
from ..emissions.own import Own
from ..emissions.poisson import Poisson
from ..latent import EMPTY, Latent
from ..latent.chain import Chain
from . import categories, gaussians


def noun_for(model: Latent) -> str:
    """What the field calls one of this model's components."""
    if isinstance(model, Chain):
        return "state"
    return "class" if isinstance(model.emission, Categorical) else "component"


def check_data(model: Latent, data: Data) -> None:
    """Warn about what the data cannot determine in a model of this shape."""
    for columns, emission in model.emission.parts():
        if isinstance(emission, Gaussians):
            gaussians.check_data(data.of_columns(columns))
        elif isinstance(emission, Categorical | Poisson) and model.K > 1:
            categories.check_independence(data.of_columns(columns))


def check_fit(
    model: Latent, data: Data, converged: bool, held: Collection[str] = ()
) -> None:
    """Warn of a collapse, and of the first part that the data have not shaped."""
    _warn_of_floor(model, data)
    _warn_of_spikes(model, data)
    classes = noun_for(model) == "class" and model.K > 1
    if classes and (held or not categories.check_identified(data, model.K)):
        return
    if not converged:
        return
    N, seen = _rows_seen(model, data)
    redundant, collapsed = (count[0] for count in model.degeneracy(data, N))
    N, seen = N / data.weight_unit, seen / data.weight_unit
    fault = _unshaped(model, data, N, seen, redundant)
    if isinstance(model, Chain) and model.K > 1 and "transitions" not in held:
        fault = fault or _unseen_transitions(model, data)
    if fault:
        warn(fault, IdentifiabilityWarning)
    if model.K > 1 and not (redundant or collapsed):
        _check_sizes(model, N)


def _rows_seen(model: Latent, data: Data) -> tuple[Array, Array]:
    """Each component's expected number of rows, and of values in each column."""
    if model.K == 1:
        return np.array([data.n]), np.full((1, data.d), data.n)
    N, seen = np.zeros(model.K), np.zeros(model.emission.shape)
    for block, _, r, _ in model.infer(data):
        counts = block.per_pattern(r * block.weights)
        N, seen = N + counts.sum(axis=1), seen + counts @ block.patterns
    return N, seen


def _warn_of_floor(model: Latent, data: Data) -> None:
    for j, emission in model.emission.parts():
        low, noun = emission.on_floor(), noun_for(model)
        if not (low.any() and isinstance(emission, Gaussians)):
            continue
        columns = name_columns(data.columns, np.array(j)[low.any(axis=0)])
        floor = f"the floor ({emission.floor:g} of the data's variance)"
        if data.layout.constant_allowed:
            message = (
                f"The noise variance is on {floor} in {columns}: either the rows lie "
                "in the fitted subspace, or one column dwarfs the rest. Use fewer "
                "components, or rescale the columns."
            )
        elif data.layout.k:
            message = (
                f"Heywood case: the noise variance of {columns} is on {floor}, as if "
                "measured without error. Try fewer factors, or look for a near-copy "
                "of it."
            )
        elif model.K > 1:
            message = (
                f"The variance of {listed(noun, np.flatnonzero(low.any(axis=1)))} has "
                f"collapsed to {floor} in {columns}. The floor now sets the "
                f"likelihood, so do not compare it or its BIC. Try fewer {noun}s, and "
                "look for tied values, outliers and redundant columns. If the "
                f"{'states' if noun == 'state' else 'clusters'} really are that "
                "narrow, lower floor."
            )
        else:
            message = (
                f"The covariance is on {floor} in some direction: there are too few "
                "rows, or a redundant column. Drop it, or use fit_ppca or "
                "fit_factor_analysis."
            )
            message += f" It involves {columns}." if data.n_rows > data.d else ""
        unbounded = emission.n_collapsed(np.ones(model.K), data).any()  # not Heywood
        warn(message, FloorWarning, "a variance is on the floor" if unbounded else "")


def _warn_of_spikes(model: Latent, data: Data) -> None:
    """A reader's family has no floor that the package can see."""
    own = [(j, e) for j, e in model.emission.parts() if isinstance(e, Own)]
    if model.K == 1 or not own:
        return
    N, noun = _rows_seen(model, data)[0] / data.weight_unit, noun_for(model)
    for j, emission in own:
        if (spikes := np.flatnonzero(emission.spikes(N, data.of_columns(j)))).size:
            warn(
                f"{emission.kind.__name__} has collapsed onto one row or onto tied "
                f"values of {name_columns(data.columns, j)}, in {listed(noun, spikes)}."
                " That inflates the likelihood, so do not compare it or its BIC. Try "
                f"fewer {noun}s, or give the family's scale a higher floor in its fit.",
                FloorWarning,
                f"a {noun} has collapsed",
            )


def _unshaped(model: Latent, data: Data, N: Array, seen: Array, redundant: int) -> str:
    """The first part of a converged model that the data say nothing about."""
    noun, K, emission = noun_for(model), model.K, model.emission
    saddle = (
        "Either fewer fit as well, or EM has come to rest on a saddle and another "
        "start would do better."
    )
    if noun == "state" and (unvisited := np.flatnonzero(N < EMPTY)).size:
        return (
            f"The chain never visits {listed('state', unvisited)}, so the parameters "
            "there are not identified. Use fewer states, or start from nearer means "
            "and from transitions that lead there."
        )
    if redundant:
        parts = f"{K - redundant} of the {K} {plural(noun)}"
        return f"Only {parts} are distinct and in use. {saddle}"
    vanished = gaussians.has_vanished_factor(emission)
    if vanished and not emission.n_collapsed(N, data).any():
        return f"A factor has vanished. {saddle}"
    if K > 1 and (unseen := np.argwhere(seen < 0.1 * np.minimum(N, 1)[:, None])).size:
        c, j = unseen[0]
        return (
            f"No row of {noun} {c} has {name_columns(data.columns, [j])}, so its "
            "values there are not identified: they come from the start."
        )
    return ""


def _unseen_transitions(model: Chain, data: Data) -> str:
    assert data.starts is not None
    steps = data.steps()
    together = np.diff(data.starts.searchsorted(steps, side="right")) == 0
    if not (g := np.gcd.reduce(np.diff(steps)[together])):
        return (
            "No sequence has more than one observation, so no transition is seen and "
            "the transitions are not identified. This is a mixture: use fit_mixture."
        )
    if g > 1:  # such observations can only show A^g
        return (
            f"The observations are always a multiple of {g} steps apart, so the "
            f"transitions of a single step may not be identified. Keep one row in {g}, "
            f"and read the transitions as those of {g} steps."
        )
    pairs = model.e_step(data)[0].counts[1:]
    if (final := np.flatnonzero(pairs.sum(axis=1) < 1e-3)).size:
        return (
            f"The chain is in {listed('state', final)} only at the end of a sequence, "
            "so the transitions from there are not identified, nor is a forecast."
        )
    return ""


def _check_sizes(model: Latent, N: Array) -> None:
    """Warn of components that rest on too few rows to be believed."""
    noun, parts = noun_for(model), [emission for _, emission in model.emission.parts()]
    gaussian = next((e for e in parts if isinstance(e, Gaussians)), None)
    small: Index
    if gaussian is None:
        each = sum(model.emission.n_free().values()) / model.K
        small = np.flatnonzero(N.round(1) < min(each, categories.ENOUGH_ROWS))
    else:
        small = gaussians.spurious(gaussian, N)
        if noun == "state":  # an outlier, stretched to its fewest possible companions
            own_shape = isinstance(gaussian, Dense) and not gaussian.tied
            fewest = 1 + (gaussian.shape[1] if own_shape else 1)
            small = np.union1d(small, np.flatnonzero(N.round() <= fewest))
    if not small.size:
        return
    which, rows = listed(noun, small), ", ".join(f"{n:.0f}" for n in N[small])
    if gaussian is None:  # its likelihood is bounded, so BIC may still be believed
        advice, verdict = f"and fit an accident. Try fewer {plural(noun)}.", ""
    else:
        verdict = f"too few rows in {which}"
        advice = (
            "and these do not stand apart from the rest, so the likelihood and BIC may "
            f"flatter this fit. Try fewer {noun}s or a simpler covariance, or let "
            f"{'select' if noun == 'state' else 'select_mixture'} choose."
        )
    warn(
        f"Too few rows support {which} (about {rows}). So few can line up by chance, "
        + advice,
        SmallComponentWarning,
        verdict,
    )
