"""Finishing a factor model that is crawling along a ridge of the likelihood.

Where a factor rests on one or two columns, their loadings and noise can trade places at
almost no cost, often until one noise reaches the floor (a Heywood case). EM, even
accelerated, may need many thousands of steps for that. But each E-step also gives the
gradient of the log-likelihood, and a quasi-Newton method (L-BFGS) learns from a few
gradients which way the ridge runs.
"""

from contextlib import suppress

import numpy as np

from ..base import Array
from ..em.protocol import Iterate, Steps
from ..emissions.low_rank import LowRank
from ..latent.mixture import Mixing

PATIENCE = 200  # iterations of EM before each climb
MOST_STEPS = 600  # so that a climb costs about as much as those did
OPTIONS = {"maxfun": MOST_STEPS, "maxcor": 30, "ftol": 0, "gtol": 0}


def climb(steps: Steps, here: Iterate) -> Iterate:
    """The highest point that L-BFGS reaches, with the noise kept above its floor."""
    from scipy import optimize

    model, curvature, last = here.model, slopes(here)[1], steps.n_e_steps + MOST_STEPS
    unit = np.sqrt(curvature.clip(1e-12 * curvature.max()))
    lowest = np.full(len(unit), -np.inf)
    lowest[-model.emission.noise.size :] = model.emission.floor
    bounds, before = optimize.Bounds(lowest * unit), None

    def cost(scaled: Array) -> tuple[float, Array]:
        nonlocal here
        new = steps.e_step(_at(scaled / unit, model))
        here = max(here, new, key=lambda point: point.objective)
        return -new.objective, -slopes(new)[0] / unit

    # It also stops when what it has learnt of the curvature is stale, so begin again.
    while here is not before and steps.n_e_steps < last:
        before, start = here, _as_vector(here.model) * unit
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            optimize.minimize(cost, start, jac=True, bounds=bounds, options=OPTIONS)
    return here


def slopes(here: Iterate) -> tuple[Array, Array]:
    """The log-likelihood's gradient, and roughly its curvature in each coordinate."""
    model: LowRank = here.model.emission
    N, sums = here.statistics.N, here.statistics.sums
    (by_W, by_psi), predicted = model.score(sums), sums[-1]
    by_weights = N - N.sum() * here.model.weights
    gradient = by_weights, by_W[:, :, -1], by_W[:, :, :-1], model.pool(by_psi)
    precision = predicted / model.noise**2  # N diag(Sigma^-1)
    of_W = precision.repeat(model.loadings.shape[2])
    curvature = N, precision, of_W, model.pool(precision**2 / N[:, None] / 2)
    return np.concatenate(gradient, axis=None), np.concatenate(curvature, axis=None)


def _as_vector(model: Mixing) -> Array:
    """The noise is not on a log scale, where the floor would be a long way off."""
    v, n = model.to_vector(), model.emission.centres().size
    return np.append(v[:-n], np.exp(v[-n:]))


def _at(vector: Array, like: Mixing) -> Mixing:
    n = like.emission.centres().size
    return like.from_vector(np.append(vector[:-n], np.log(vector[-n:])))
