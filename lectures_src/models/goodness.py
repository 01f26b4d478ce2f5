"""Tests of fit: how far a model falls short of one with nothing constrained."""

import math
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array
from ..base.checks import MOST_DENSE_COLUMNS, require_room
from ..base.messages import ConvergenceWarning, FitWarning, Progress, warn
from ..base.summary import Measured, SummaryTable
from ..data import Data, rows_for_covariance
from ..data.blocks import Layout, make_blocks
from ..data.table import as_table
from ..diagnostics import check_fit
from ..diagnostics.gaussians import check_collinearity
from ..em.loop import Run
from ..em.stopping import TOL
from ..emissions.gaussian import FLOOR, Dense
from ..emissions.low_rank import MOST_RANKED, free_loadings, seen_loadings
from ..latent import Latent
from ..steps.gaussian import LOG_2PI
from . import Model

BRIEF = 5e5  # an amount of ``_is_cheap``'s work that takes a fraction of a second
LATER = "For the test of fit, RMSEA, TLI and SRMR, call fit.model.test_of_fit(X)."
MOST_COMPLETIONS = 2_000_000  # of the incomplete rows of answers, in all


class _Test(NamedTuple):
    chi_square: float
    dof: int
    p_value: float


class FitTest(_Test):
    """A likelihood-ratio test. A small ``p_value`` says that the model is too small.

    It unpacks as ``chi_square, dof, p_value``. The indices are those of R's lavaan,
    and all come from the uncorrected statistic T. They are ``None`` for latent classes,
    and in a test that was stored without them.

    Attributes:
        bartlett: Whether ``chi_square`` has Bartlett's correction, as in R's
            ``factanal``. It has unless values are missing.
        uncorrected: T, twice the log-likelihood that a free covariance gains.
        rmsea: ``sqrt(max(T - dof, 0) / (dof * n))``.
        rmsea_interval: Its 90% confidence interval.
        cfi: The fraction of ``T - dof`` that the factors remove, from its value when
            the columns are taken as independent.
        tli: The same for ``T / dof - 1``. It can exceed 1.
        srmr: The root mean square of the errors in the variances and covariances, on
            the correlation scale. Errors in the means are not counted.
    """

    bartlett: bool | None = None
    uncorrected: float | None = None
    rmsea: float | None = None
    rmsea_interval: tuple[float, float] | None = None
    cfi: float | None = None
    tli: float | None = None
    srmr: float | None = None

    def _replace(self, /, **changes: Any) -> Self:
        vars(new := super()._replace(**changes)).update(vars(self))
        return new

    __replace__ = _replace

    def __repr__(self) -> str:
        said = "" if self.bartlett is None else f", bartlett={self.bartlett}"
        return f"{super().__repr__()[:-1]}{said})"


def g_squared(model: Model, data: Data) -> FitTest:
    """Latent classes against a free probability for every pattern of answers."""
    from scipy.special import chdtrc

    sizes = [len(known) for known in data.categories]
    dof = (n_patterns := math.prod(sizes)) - 1 - model.n_parameters
    _require_dof(dof, f"{model._latent.K} class(es) for these questions", "classes")
    if not any(block.patterns.all(axis=1).any() for block in data.blocks):
        raise ValueError("The test needs some rows in which no answer is missing.")
    _check_optimum(model._latent.constrained(data, None, ()), data)
    G2 = max(2 * float(_saturated(data, sizes) - model._latent.e_step(data)[1]), 0.0)
    if n_patterns > data.n / 5:
        warn(
            f"There are {data.n:,.0f} rows for {n_patterns:,} possible patterns of "
            "answers. With fewer than 5 to a pattern, G squared does not follow the "
            "chi-square distribution: compare models by BIC, or simulate the p-value.",
            FitWarning,
        )
    return FitTest(G2, dof, float(chdtrc(float(dof), G2)))


def _saturated(data: Data, sizes: list[int]) -> float:
    """The highest log-likelihood of all. EM shares each row among its completions."""
    codes, counts = data.rows()
    codes, counts = codes[counts > 0], counts[counts > 0]
    if np.where(np.isnan(codes), sizes, 1.0).prod(axis=1).sum() > MOST_COMPLETIONS:
        raise ValueError(
            f"The rows can be completed in more than {MOST_COMPLETIONS:,} ways, which "
            "is the limit for this test. Compare models by BIC."
        )
    cells: dict[tuple[int, ...], int] = {}
    pairs = [
        (i, cells.setdefault(cell, len(cells)))
        for i, x in enumerate(codes.tolist())
        for cell in product(
            *(range(m) if math.isnan(v) else [v] for v, m in zip(x, sizes, strict=True))
        )
    ]
    start = _Cells(np.full(len(cells), 1 / len(cells)))
    return Run(start, (*np.transpose(pairs), counts)).advance(5000, 1e-6).history[-1]


class _Cells(NamedTuple):
    """Any distribution of the answers. Its data pair each row with its completions."""

    p: Array

    def e_step(self, data: Any) -> tuple[Array, float]:
        row, cell, counts = data
        likelihoods = np.bincount(row, self.p[cell])
        expected = self.p * np.bincount(cell, (counts / likelihoods)[row])
        return expected, counts @ np.log(likelihoods)

    def m_step(self, expected: Array) -> "_Cells":
        return _Cells(expected / expected.sum())


def likelihood_ratio(
    model: Any, X: Any, n: float | None, sample_weight: ArrayLike | None
) -> FitTest:
    """Factor analysis against a Gaussian with a free covariance."""
    d, k = model.loadings.shape
    dof = d * (d - 1) // 2 - free_loadings(d, k)
    _require_dof(dof, f"{k} factor(s) for {d} columns")
    n = getattr(X, "n", None) if n is None and hasattr(X, "matrix") else n
    if n is not None:
        table, sample_weight = rows_for_covariance(X, n, sample_weight)
        X = model._table(table).values + model.mean
    table = model._table(X)
    n = len(table.values) if sample_weight is None else np.sum(sample_weight)
    if n > d:  # and else X may be a covariance matrix, which has its own refusal
        n = (data := model._latent.arranged(table, sample_weight)).n
    if n <= d:
        raise ValueError(
            f"The test needs more rows than columns, but has {n:g} for {d}. If X is a "
            "covariance matrix, pass its sample size as n."
        )
    require_room(1, d)
    dof = _count_dof(data, k)
    _require_dof(dof, f"{k} factor(s) for the pairs of columns that are seen together")
    factors = model._in_units_of(data)
    _check_optimum(factors.constrained(data, min(*model.uniquenesses, 0.5), ()), data)
    check_collinearity(data := _regrouped(data), pairs_only=False)
    with Progress(None, data.n_stored * data.d) as progress:
        run = _fit_free(factors, data, 2000, TOL, progress)
    if not run.converged:
        warn(
            "EM had not converged for the Gaussian with a free covariance, so the test "
            "is too lenient. Look for columns that are seldom observed together.",
            ConvergenceWarning,
        )
    check_fit(free := run.current.model, data, run.converged)
    found = _discrepancy(factors, data, free.emission.covariances[0], run.history[-1])
    return _as_test({"dof": dof, **found}, d, k)


def _check_optimum(model: Latent, data: Data) -> None:
    before, after = Run(model, data).advance(max_iter=1, tol=0).history
    if after - before > 0.5:
        warn(
            "This model is not at its optimum for X, so the test is too harsh. Give it "
            "the data, in the units and with the weights, that it was fitted to.",
            FitWarning,
        )


def _require_dof(dof: int, model: str, parts: str = "factors") -> None:
    if dof <= 0:
        raise ValueError(
            f"{model} leave {dof} degrees of freedom, so there is nothing to test. Fit "
            f"fewer {parts}."
        )


def measure_discrepancy(factors: Latent, data: Data) -> Measured | str:
    """The numbers for a summary's test, or why there are none.

    Every fit calls this as it ends, so it gives up rather than be slow or warn.
    """
    d, k = data.d, data.layout.k or 0
    if data.n <= d:
        return "There is no test of fit, which needs more rows than columns."
    slow = f"The test of fit would have slowed this fit, and was left out. {LATER}"
    if d > MOST_DENSE_COLUMNS or not _is_cheap(data):
        return slow
    if d * k > MOST_RANKED and not data.together.all():
        return slow
    if (dof := _count_dof(data, k)) <= 0:
        return f"The model has {dof} degrees of freedom, so there is nothing to test."
    singular = (
        "There is no test of fit, because the columns' own covariance is singular: one "
        "is redundant, or too few rows hold some of them together."
    )
    if data.complete:
        S = data.complete_covariance()
        try:
            pivots = np.linalg.cholesky(S).diagonal() ** 2
        except np.linalg.LinAlgError:
            return singular
        if pivots.min() < FLOOR:
            return singular
        free = data.log_jacobian - data.n * (np.log(pivots) + LOG_2PI + 1).sum() / 2
    else:
        run = _fit_free(factors, data := _regrouped(data), 30, 1e-4, Progress(False))
        if run.current.model.emission.on_floor().any():
            return singular
        if not run.converged:
            return slow
        S, free = run.current.model.emission.covariances[0], run.history[-1]
    return {"dof": dof, **_discrepancy(factors, data, S, free)}


def _is_cheap(data: Data) -> bool:
    """A step costs about d + 2 m^2 for a row that lacks m values; with factors, d."""
    m2 = sum(((b.patterns == 0).sum(1) ** 2)[b.pattern_of].sum() for b in data.blocks)
    entries = data.n_stored * data.d
    return bool(3 * m2 <= entries or entries + 2 * m2 <= BRIEF)


def _count_dof(data: Data, k: int) -> int:
    """The covariances that the data show, less the ways in which W can move them."""
    return (int(data.together.sum()) - data.d) // 2 - seen_loadings(data.together, k)


def _regrouped(data: Data) -> Data:
    """The rows, arranged for a free covariance. This uses up the blocks of ``data``."""
    blocks = [b for b in data.blocks if b.complete]
    data.blocks[:] = [b for b in data.blocks if not b.complete]
    while some := data.blocks[-8:]:  # a few at a time, so that memory does not double
        del data.blocks[-8:]
        table = as_table(np.concatenate([b.values() for b in some]))
        weights = np.concatenate([b.weights for b in some])
        blocks += make_blocks(table, weights, Layout())
    return replace(data, blocks=blocks, layout=Layout())


def _fit_free(model: Any, data: Data, max_iter: int, tol: float, line: Progress) -> Run:
    """Fit a Gaussian with any covariance, starting from the factor model's."""
    means, Sigma = model.emission.means, model.emission.covariances
    start = model._with(emission=Dense(means, Sigma, 0, FLOOR).at([means, Sigma]))
    tol *= data.weight_unit
    # With few missing values, plain EM is done before acceleration would pay.
    run = Run(start, data, report=line.report).advance(6, tol)
    if run.converged:
        return run
    run = Run(run.current.model, data, accelerate=True, report=line.report)
    return run.advance(max_iter, tol)


def _discrepancy(factors: Any, data: Data, S: Array, free: float) -> dict[str, Any]:
    """The few numbers behind every index. The free Gaussian has S, and ``free``.

    The baseline is the model with no factor, whose columns are independent.
    """
    seen = sum(b.seen for b in data.blocks)
    spread = LOG_2PI + 1 + 2 * np.log(data.deviations)
    independent = data.log_jacobian - np.dot(seen, spread) / 2
    deviations = np.sqrt(S.diagonal())
    residuals = (S - factors.emission.covariances[0]) / deviations / deviations[:, None]
    return {
        "chi_square": max(2 * float(free - factors.e_step(data)[1]), 0.0),
        "baseline": 2 * float(free - independent),
        "baseline_dof": int(data.together.sum() - data.d) // 2,
        "srmr": float(np.sqrt(np.mean(residuals[np.tril(data.together)] ** 2))),
        "n": data.n,
        "complete": data.complete,
    }


def _as_test(found: Measured, d: int, k: int) -> FitTest:
    """The test and the indices that a discrepancy and its ``dof`` give."""
    from scipy.special import chdtrc

    T, dof, n = found["chi_square"], found["dof"], found["n"]
    T0, dof0 = found["baseline"], found["baseline_dof"]
    bartlett = (n - 1 - (2 * d + 5) / 6 - 2 * k / 3) / n if found["complete"] else 1
    test = FitTest(T * bartlett, dof, float(chdtrc(dof, T * bartlett)))
    test.bartlett, test.uncorrected, test.srmr = found["complete"], T, found["srmr"]
    excess = max(T - dof, 0.0)
    values = excess, _noncentrality(T, dof, 0.95), _noncentrality(T, dof, 0.05)
    test.rmsea, low, high = (math.sqrt(value / (dof * n)) for value in values)
    test.rmsea_interval = low, high
    test.cfi = 1 - excess / max(T0 - dof0, excess) if excess else 1.0
    test.tli = 1 - (T / dof - 1) / (T0 / dof0 - 1) if T0 - dof0 else math.nan
    return test


def _noncentrality(T: float, dof: int, below: float) -> float:
    """That of the chi-square distribution which falls below T with this probability."""
    from scipy.optimize import brentq
    from scipy.special import chndtr, ndtri

    if T > 1e6:  # the distribution is by now normal, and its series very long
        return max(T - dof - float(ndtri(below)) * math.sqrt(abs(4 * T - 2 * dof)), 0)
    if chndtr(T, dof, 0) <= below:
        return 0.0
    most = T + 10 * math.sqrt(T) + 100
    return float(brentq(lambda value: chndtr(T, dof, value) - below, 0, most))


def summary_table(found: Measured | str, d: int, k: int) -> SummaryTable:
    if isinstance(found, str):
        return SummaryTable.of_facts("test of fit", [], found)
    test = _as_test(found, d, k)
    assert test.rmsea_interval is not None
    facts = [
        ("chi-square", test.chi_square, ".2f"),
        ("degrees of freedom", test.dof, ""),
        ("p-value", test.p_value, ".3g"),
        ("Bartlett's correction", test.bartlett, ""),
        ("uncorrected chi-square", test.uncorrected, ".2f"),
        ("RMSEA", test.rmsea, ".3f"),
        ("RMSEA, 90% from", test.rmsea_interval[0], ".3f"),
        ("RMSEA, 90% to", test.rmsea_interval[1], ".3f"),
        ("CFI", test.cfi, ".3f"),
        ("TLI", test.tli, ".3f"),
        ("SRMR", test.srmr, ".3f"),
    ]
    note = "RMSEA, CFI and TLI come from the uncorrected chi-square."
    if unseen := d * (d - 1) // 2 - found["baseline_dof"]:
        note += f" {unseen} pair(s) of columns are never seen together, and not tested."
    return SummaryTable.of_facts("test of fit", facts, note)
