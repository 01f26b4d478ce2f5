"""Are k factors enough? The likelihood-ratio test against a free covariance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._base.checks import as_weights, require_room
from .._base.progress import Progress
from .._base.types import Array
from .._base.warnings import ConvergenceWarning, FitWarning, warn
from .._data.blocks import Layout, usable
from .._data.covariance_input import rows_for_covariance
from .._data.data import standardise
from .._data.table import as_table
from .._families.dense import Dense
from .._families.diagnostics import check_data, check_fit
from .._families.low_rank import LowRank, degrees_of_freedom
from ..em.loop import Run
from ..em.stopping import TOL
from .model import Model
from .prepared import Prepared


class FitTest(NamedTuple):
    """A likelihood-ratio test. A small ``p_value`` says that k factors are too few."""

    chi_square: float
    dof: int
    p_value: float


def likelihood_ratio(
    model: Model,
    least_uniqueness: float,
    X: ArrayLike,
    n: float | None,
    sample_weight: ArrayLike | None,
) -> FitTest:
    from scipy.special import chdtrc

    factors = model._components
    assert isinstance(factors, LowRank)
    _, d, k = factors.loadings.shape
    dof = degrees_of_freedom(d, k)
    if dof <= 0:
        raise ValueError(
            f"{k} factor(s) for {d} columns leave {dof} degrees of freedom, so there "
            "is nothing to test. Fit fewer factors."
        )
    n = getattr(X, "n", None) if n is None and hasattr(X, "matrix") else n
    if n is None:
        table = model._table(X)
        rows, weights = table.values, as_weights(sample_weight, len(table.values))
        weights = weights * usable(table, weights)
    else:
        table, weights = rows_for_covariance(X, n, sample_weight)
        rows = model._table(table).values + factors.means
    n = weights.sum()
    if n <= d:
        raise ValueError(
            f"The test needs more rows than columns, but has {n:g} for {d}. If X is a "
            "covariance matrix, pass its sample size as n."
        )
    if _gain_of_one_step(model, rows, weights, min(least_uniqueness, 0.5)) > 0.5:
        warn(
            "This model is not at its optimum for X, so the test is too harsh. Give it "
            "the data, in the units and with the weights, that it was fitted to.",
            FitWarning,
        )
    free = _free_log_likelihood(factors, rows, weights)
    chi_square = max(2 * float(free - weights @ model.logpdf(rows)), 0.0)
    if not table.n_missing[weights > 0].any():
        chi_square *= (n - 1 - (2 * d + 5) / 6 - 2 * k / 3) / n  # Bartlett
    return FitTest(float(chi_square), dof, float(chdtrc(dof, chi_square)))


def _gain_of_one_step(model: Model, rows: Array, weights: Array, floor: float) -> float:
    data = model._standardise(rows, weights)
    start = model._standardised(Prepared(rows, floor=floor), data)
    before, after = Run(start, data).advance(max_iter=1, tol=0).history
    return after - before


def _free_log_likelihood(factors: LowRank, rows: Array, weights: Array) -> float:
    """Fit a Gaussian with any covariance, starting from the factor model's."""
    require_room(1, d := rows.shape[1])
    data, floor = standardise(as_table(rows), weights, Layout()), Model._floor(None)
    check_data(data, isotropic=False)
    m = factors.mapped(-data.origin, np.ones(d)).mapped(np.zeros(d), 1 / data.scale)
    start = Dense.of(m.weights, m.means, m.covariances, floor)
    with Progress(None, rows.size) as progress:
        run = Run(start, data, accelerate=True, report=progress.report)
        run.advance(2000, TOL * data.weight_unit)
    if not run.converged:
        warn(
            "EM had not converged for the Gaussian with a free covariance, so the test "
            "is too lenient. Look for columns that are seldom observed together.",
            ConvergenceWarning,
        )
    check_fit(data, run.current.model, run.converged)
    return run.history[-1]
