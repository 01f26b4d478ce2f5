"""Principal components, by eigenvectors or by iteration, and as a generator."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Columns, Seed
from ..base.checks import as_count, not_negative
from ..base.linalg import leading_axes, positive_columns
from ..base.messages import ConvergenceWarning, warn
from ..base.summary import Summary, SummaryTable, labels
from ..data.table import as_table, matched
from ..diagnostics.gaussians import repeated, warn_of_collinear
from ..models.factors import ProbabilisticPCA, explained, numbered
from ..models.gaussians import Gaussian
from . import Centred, require_complete

SPARE = 2  # axes beyond those asked for, so that a near tie at the last does no harm
FEWEST_ROUNDS, LEAST_SIDE = 6, 300  # below either, solving exactly is as quick
TOL = 1e-10


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """The best k-dimensional subspace for some data.

    Attributes:
        mean: The d column means.
        components: k x d orthonormal axes, each with its largest entry positive.
        variances: The variance (1/n) along each axis, largest first.
        total_variance: The sum of the variances of all d columns.
        columns: The names of the columns, if the data had any.
        n_iter: The rounds of iteration that found the axes; 0 if none did.
    """

    mean: Array
    components: Array
    variances: Array
    total_variance: float
    columns: Columns = None
    n_iter: int = 0

    @property
    def explained(self) -> Array:
        """The fraction of the total variance along each axis."""
        return self.variances / (self.total_variance or 1.0)

    def summary(self) -> Summary:
        """The tables "variance explained" and "axes", with the columns' names."""
        axes, total = self.components.T, self.total_variance or 1.0
        names, components = labels(self.columns, len(axes)), numbered("component", axes)
        note = "Each axis has length one. The columns of the data were not rescaled."
        tables = [
            explained(components, "variance", self.variances, total, ""),
            SummaryTable("axes", names, components, axes, formats=".3f", note=note),
        ]
        return Summary("Principal components", tables)

    def transform(self, X: ArrayLike) -> Array:
        """n x k: the latent coordinates of each row's projection."""
        table = require_complete(matched(X, self.columns, len(self.mean)), "PCA")
        return (table.values - self.mean) @ self.components.T

    def inverse_transform(self, Z: ArrayLike) -> Array:
        """n x d: the points of the subspace at the latent coordinates Z."""
        Z = matched(Z, None, len(self.variances)).values
        return self.mean + Z @ self.components


def _alternate(
    D: Array, k: int, max_iter: int, tol: float, rng: Seed
) -> tuple[Array, Array, int]:
    """Solve in turn for coordinates Z and loadings W, to bring Z W' near D.

    Only the span of W matters, so it is kept orthonormal. Then the best Z is D W, and
    the best W for that Z has the span of D' Z.
    """
    W = np.random.default_rng(rng).standard_normal((D.shape[1], k))
    for n_iter in range(1, max_iter + 1):
        axes = np.linalg.qr(W).Q
        Z = D @ axes
        variances, R = leading_axes(Z, k)  # ordered axes within the subspace
        axes, W = axes @ R, ((Z @ R).T @ D).T
        # W is now S axes. How nearly the eigen equation holds bounds the distance to
        # the limit, however slowly the iteration moves.
        misfit = np.hypot.reduce(W - axes @ (axes.T @ W))
        rounding = 1e-14 * variances[0] ** 0.5 * variances**0.5 + 1e-28 * variances[0]
        if tol and (misfit <= tol * variances + rounding).all():
            return variances, axes, n_iter
    if tol:
        warn(
            f"The iteration had not converged after max_iter={max_iter} rounds: the "
            "last variance kept is close to the next. Raise max_iter, or use "
            "method='eigen'.",
            ConvergenceWarning,
        )
    return variances, axes, max_iter


def pca(
    X: ArrayLike,
    n_components: int,
    method: str = "auto",
    *,
    sample_weight: ArrayLike | None = None,
    max_iter: int = 10_000,
    tol: float = 1e-10,
    rng: Seed = 0,
) -> PrincipalComponents:
    """Find the subspace that leaves the least squared error. ``X`` must be complete.

    ``method="eigen"`` solves the eigen equation, on the n x n side if there are more
    columns than rows. ``"iterative"`` alternates least squares from a random start
    until every axis satisfies that equation to a relative error of ``tol``;
    ``max_iter``, ``tol`` and ``rng`` apply to it alone.

    ``"auto"`` gives the answer of ``"eigen"``, often much sooner. For a few axes of a
    table with hundreds of rows and of columns, it iterates to a relative error of
    1e-10. It solves exactly for any other, and if the variances lie too close together.
    Where variances are equal, any axes in their span will do, and methods may differ.

    >>> import lectures_src as ls
    >>> result = ls.pca([[6, 8], [-6, -8], [4, -3], [-4, 3]], 1)
    >>> print(result.components.round(3), result.variances.round(3))
    [[0.6 0.8]] [50.]
    """
    if method not in ("auto", "eigen", "iterative"):
        raise ValueError(
            f"method must be 'auto', 'eigen' or 'iterative', not {method!r}."
        )
    max_iter, tol = as_count("max_iter", max_iter), not_negative("tol", tol)
    table = require_complete(as_table(X), "pca")
    k = as_count("n_components", n_components)
    side, d = min(table.values.shape), table.values.shape[1]
    # About as many rounds as cost half of what all the eigenvectors would.
    rounds = int(side * (1 + 5 * side**2 / table.values.size) / (24 * (k + SPARE)))
    few = method == "auto" and rounds >= FEWEST_ROUNDS and side >= LEAST_SIDE
    # An iteration's point is to need no covariance, unless Z would be nearly as large.
    iterates = few or (method == "iterative" and d > 8 * k)
    rows = Centred(table, k, sample_weight, summarise=not iterates)
    warn_of_collinear(table.columns, repeated(rows.prints.T, rows.variances, rows.n))
    if method == "iterative":
        variances, axes, n_iter = _alternate(rows.root(), k, max_iter, tol, rng)
    elif few and rows.variances.any() and (found := _krylov(rows, k, rounds)):
        variances, axes, n_iter = found
    else:
        (variances, axes), n_iter = leading_axes(rows.root(), k), 0
    components, total = positive_columns(axes).T, float(rows.variances.sum())
    return PrincipalComponents(
        rows.mean, components, variances, total, table.columns, n_iter
    )


def _krylov(rows: Centred, k: int, most: int) -> tuple[Array, Array, int] | None:
    """Variances, axes and rounds; or None, once ``most`` rounds seem too few.

    ``_alternate`` multiplies some axes by the covariance S again and again, and keeps
    the last product. This keeps them all, and takes the best axes in their joint span.
    Lanczos's method, in SciPy's ``eigsh``, has one axis and can miss an equal variance.
    """
    new: Array = np.random.default_rng(0).normal(size=(k + SPARE, len(rows.mean)))
    Q, QS, before = new[:0], new[:0], np.inf
    for n_iter in range(1, most + 1):
        for _ in range(2):  # once leaves a nearly dependent row far from orthogonal
            new = np.linalg.qr((new - new @ Q.T @ Q).T).Q.T
        Q, new = np.vstack([Q, new]), rows.times_covariance(new)
        QS = np.vstack([QS, new])
        variances, R = np.linalg.eigh(QS @ Q.T)
        variances, R = variances[::-1][:k], R.T[::-1][:k]
        if variances[-1] <= 1e-8 * variances[0]:  # squaring has lost the small ones
            return None
        # How nearly the eigen equation holds bounds the error, whatever the spectrum.
        axes = R @ Q
        misfit = np.hypot.reduce(R @ QS - variances[:, None] * axes, axis=1)
        excess = (misfit / (TOL * variances + 1e-14 * variances[0])).max()
        if excess <= 1:
            return variances, axes.T, n_iter
        # The pace quickens as the span grows, so allow it twice the rounds left.
        pace, before = np.log(before / excess), excess
        if n_iter > 4 and np.log(excess) > 2 * (most - n_iter) * pace:
            return None
    return None


@dataclass(frozen=True, eq=False)
class OrthogonalNoisePCA:
    """x = mean + W z + e, with noise only at right angles to the columns of W.

    Here ``z ~ N(0, I)`` and ``e ~ N(0, noise_variance (I - W W^+))``.
    EM cannot move this model: make it with ``from_pca``.

    >>> import lectures_src as ls
    >>> ls.OrthogonalNoisePCA([0, 0], [[2], [0]], 1).transform([[5, 3]]).round(3)
    array([[2.5]])
    """

    mean: Array
    loadings: Array
    noise_variance: float
    columns: Columns = None
    _same: ProbabilisticPCA | Gaussian = field(init=False, repr=False)

    def __post_init__(self) -> None:
        m = ProbabilisticPCA(
            self.mean, self.loadings, self.noise_variance, self.columns
        )
        (d, k), noise = m.loadings.shape, m.noise_variance
        if k >= d or np.linalg.matrix_rank(m.loadings) < k:
            raise ValueError(f"loadings must have fewer than {d} columns, independent.")
        U, s, _ = np.linalg.svd(m.loadings, full_matrices=False)
        same: ProbabilisticPCA | Gaussian  # the same distribution of x
        if s[-1] ** 2 >= noise * (1 - 1e-12):
            W = U * np.sqrt((s**2 - noise).clip(0))
            same = ProbabilisticPCA(m.mean, W, noise, m.columns)
        else:  # an axis thinner than the noise is beyond probabilistic PCA
            same = Gaussian(m.mean, m.covariance - noise * U @ U.T, m.columns)
        vars(self).update(mean=m.mean, loadings=m.loadings, noise_variance=noise)
        vars(self).update(columns=m.columns, _same=same)

    @classmethod
    def from_pca(cls, result: PrincipalComponents) -> Self:
        """``W = U_k Lambda_k^(1/2)``; the noise has the mean discarded variance."""
        (k, d), total = result.components.shape, result.total_variance
        left = total - result.variances.sum()
        if left <= 1e-12 * total:
            raise ValueError("No variance is left for the noise. Use fewer components.")
        W = result.components.T * np.sqrt(result.variances)
        return cls(result.mean, W, left / (d - k), result.columns)

    @property
    def covariance(self) -> Array:
        """The d x d matrix ``W W^T + noise_variance (I - W W^+)``."""
        return self._same.covariance

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, less the rotations of W."""
        return ProbabilisticPCA(self.mean, self.loadings, 1).n_parameters

    def transform(self, X: ArrayLike) -> Array:
        """n x k: exactly ``z = W^+ (x - mean)``; if values are missing, E[z | o]."""
        # z is linear in x, so its mean needs only that of x.
        filled = self._same.impute(matched(X, self.columns, len(self.mean)).values)
        return np.asarray((filled - self.mean) @ np.linalg.pinv(self.loadings).T)

    def logpdf(self, X: ArrayLike) -> Array:
        """The log-density of each row's observed entries; 0 for a row of NaN only."""
        return self._same.logpdf(X)

    def log_likelihood(self, X: ArrayLike) -> float:
        """The log-density of all the rows together: the sum of ``logpdf``."""
        return self._same.log_likelihood(X)

    def impute(self, X: ArrayLike) -> Array:
        """A copy of ``X``, in its own column order, with E[m | o] for every NaN."""
        return np.asarray(self._same.impute(X))

    def condition(self, x: ArrayLike) -> Gaussian:
        """P(m | o) over x's NaN entries. Its noise is no longer orthogonal."""
        given = self._same.condition(x)
        return Gaussian(given.mean, given.covariance, given.columns)

    def sample(self, n: int, rng: Seed = None, *, return_states: bool = False) -> Any:
        """Generate n rows, repeatably with ``rng``; with ``return_states``, z too."""
        X = self._same.sample(n, rng)
        if return_states:  # the noise has no part along W, so x gives z away
            return X, (X - self.mean) @ np.linalg.pinv(self.loadings).T
        return X
