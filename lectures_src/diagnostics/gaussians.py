"""The reasons to distrust a fit that are particular to Gaussian columns."""

import numpy as np

from ..base import Array, Columns, Index
from ..base.checks import name_columns
from ..base.messages import CollinearityWarning, IdentifiabilityWarning, warn
from ..data import Data
from ..emissions.gaussian import Dense, Gaussians
from ..emissions.low_rank import LowRank, free_loadings

N_PRINTS = 4  # columns that agree in so many random projections agree in every row
FEW_ROWS = 10  # in one or two columns, chance gathers more rows than parameters


def check_data(data: Data) -> None:
    """Warn about what the data cannot determine in a model of this shape."""
    if not data.deviations.any():
        raise ValueError("Every column of X is constant, so there is nothing to model.")
    isotropic = data.layout.constant_allowed
    check_collinearity(data, pairs_only=isotropic)
    _check_seen_enough(data)
    if data.layout.k is None:
        _check_overlap(data)
    elif data.layout.k:
        _check_linked(data)
        if not isotropic:
            _check_factor_count(data.d, data.layout.k, data.layout.K)


def _check_seen_enough(data: Data) -> None:
    """The M-step is a regression for each column, which fits so few values exactly."""
    if data.complete:
        return
    K, k = data.layout.K, data.layout.k
    coefficients = K + data.d - 1 if k is None else K * (k + 1)
    seen = sum(np.bincount(b.pattern_of) @ b.patterns for b in data.blocks)
    seldom = np.flatnonzero((seen <= coefficients) & (seen < data.n_stored))
    if seldom.size:
        what = "covariances" if k is None else "loadings" if k else "variances"
        warn(
            f"Too few values are seen in {name_columns(data.columns, seldom, 30)} to "
            f"fix the {what} there: {coefficients} or fewer can be fitted exactly, "
            "whatever they are. Do not trust the values filled in for them. Drop "
            "such a column, or fit a smaller model.",
            IdentifiabilityWarning,
        )


def _check_overlap(data: Data) -> None:
    if not data.together.all():
        apart = np.argwhere(~data.together)
        warn(
            f"No row has both {name_columns(data.columns, apart[0])}, so their "
            "covariance is not identified: its value comes from the start.",
            IdentifiabilityWarning,
        )


def _check_linked(data: Data) -> None:
    """Factors relate columns never seen together, but only through a chain of rows."""
    linked, n_linked = data.blocks[0].patterns[0] > 0, 0
    while n_linked < linked.sum() < data.d:
        n_linked = linked.sum()
        for patterns in (b.patterns > 0 for b in data.blocks):
            linked |= patterns[(patterns & linked).any(axis=1)].any(axis=0)
    if not linked.all():
        warn(
            f"No row links {name_columns(data.columns, np.flatnonzero(linked))} to the "
            "rest, so how they relate is not identified. Fit the two groups apart.",
            IdentifiabilityWarning,
        )


def _check_factor_count(d: int, k: int, K: int) -> None:
    def identified(k: int) -> bool:  # K covariances share the cost of one Psi
        return K * (d * (d + 1) // 2 - free_loadings(d, k)) >= d

    if not identified(k):
        most = max(j for j in range(k) if identified(j))
        warn(
            f"A model with {k} factor(s) for {d} columns is not identified: it has "
            "more parameters than the covariance has entries, so different loadings "
            f"fit equally well. The largest identified number of factors is {most}.",
            IdentifiabilityWarning,
            "not identified",
        )


def check_collinearity(data: Data, pairs_only: bool) -> None:
    """Warn of redundant columns. For PCA, meant for low rank, only repeats count."""
    found = None if pairs_only else _dependent(data)
    if found is None and not data.complete and data.d <= 1000:
        found = _correlated(data)
    elif found is None:
        rng = np.random.default_rng(0)
        prints = (b.x @ rng.normal(size=(b.x.shape[1], N_PRINTS)) for b in data.blocks)
        found = repeated(np.asarray(sum(prints)), data.deviations, data.n_rows)
    warn_of_collinear(data.columns, found)


def warn_of_collinear(columns: Columns, found: Index) -> None:
    if len(found) > 1:
        warn(
            f"Collinear {name_columns(columns, found)}: one repeats another in "
            "some unit, or is a sum of others. The same information counts twice, and "
            "can inflate the likelihood without limit. Drop the redundant column.",
            CollinearityWarning,
        )


def _dependent(data: Data) -> Index | None:
    """The columns in some combination that has no variance in the complete rows.

    None if those rows are too few to tell: any d of them have such a combination.
    """
    distinct: set[int] = set()
    for x in (x for b in data.blocks if b.complete for x in b.x.T):
        distinct.add(hash(x.tobytes()))
        if len(distinct) > data.d:
            break
    else:
        return None
    S = data.complete_covariance()
    varying = np.flatnonzero(S.diagonal() > 1e-12 * data.deviations**2)
    deviations = np.sqrt(S.diagonal()[varying])
    correlations = S[np.ix_(varying, varying)] / np.outer(deviations, deviations)
    variances, axes = np.linalg.eigh(correlations)
    involved = np.square(axes[:, variances < 1e-10]).sum(axis=1) > 1e-6
    return np.asarray(varying[involved])


def shared_sums(data: Data) -> tuple[Array, Array, Array, Array]:
    """For each pair j, l of columns, over the rows that have both: the number of rows,
    and the sums of x_j, of its square, and of x_j x_l."""
    n, sums, squares, products = np.zeros((4, data.d, data.d))
    for b in data.blocks:
        seen = np.broadcast_to(b.observed, b.x.shape).T.astype(float)
        n, sums = n + seen.T @ seen, sums + b.x @ seen
        squares, products = squares + b.x**2 @ seen, products + b.x @ b.x.T
    return n, sums, squares, products


def _correlated(data: Data) -> Index:
    """The columns with a correlation of 1 or -1 in the rows that they share."""
    n, sums, squares, products = shared_sums(data)
    variances, covariances = n * squares - sums**2, n * products - sums * sums.T
    varies = (n >= 10) & (variances > 1e-6 * n * squares) & ~np.eye(data.d, dtype=bool)
    perfect = covariances**2 > (1 - 1e-10) * variances * variances.T
    return np.flatnonzero((perfect & varies & varies.T).any(axis=0))


def repeated(prints: Array, spreads: Array, n_rows: int) -> Index:
    """The columns equal to another but for units, found without a d x d matrix.

    Once they are centred, their random projections ``prints`` are in proportion.
    """
    varying = np.flatnonzero(spreads * (n_rows > 3))  # fewer leave no room to differ
    prints = prints[varying]
    prints /= np.linalg.norm(prints, axis=1, keepdims=True) * np.sign(prints[:, :1])
    order = np.argsort(prints[:, 0])
    alike = np.abs(np.diff(prints[order], axis=0)).max(axis=1) < 1e-6
    return np.union1d(varying[order[:-1][alike]], varying[order[1:][alike]])


def has_vanished_factor(model: object) -> bool:
    if not (isinstance(model, LowRank) and model.loadings.size):
        return False
    signal = model.loadings / np.sqrt(model.noise)[:, :, None]
    return bool(np.linalg.svd(signal, compute_uv=False).min() < 1e-5)


def spurious(model: Gaussians, N: Array) -> Index:
    """The components, of N rows each, that have few rows and do not stand apart.

    Among many rows, some few always lie close to a line or a plane. A thin component
    laid over them can have a higher likelihood than any honest fit, and a good search
    finds it. A real cluster stands apart even without a shape of its own.
    """
    few = np.flatnonzero(rows_needed(model) > N + 1e-6)
    if len(N) == 1 or not few.size:
        return few[:0]
    N = N.clip(1e-9)
    means, spreads = _in_common_units(model, N / N.sum())
    return few[[_separation(c, N, means, spreads) <= 0 for c in few.tolist()]]


def rows_needed(model: Gaussians) -> int:
    """As many as a component has parameters of its own, within two limits.

    Any k + 1 rows fit a shape of rank k exactly. Five times as many do not line up by
    chance, however many columns, and so parameters, there are.
    """
    d, k = model.means.shape[1], model.layout().k
    if getattr(model, "tied", False):  # with no shape of its own, it cannot be thin
        return min(d + 1, 5)
    k = d if k is None else k
    return max(FEW_ROWS, min(d + free_loadings(d, k), 5 * (k + 1)))


def _in_common_units(model: Gaussians, pi: Array) -> tuple[Array, Array]:
    """The means, and each mean variance, in units where the pooled covariance is I."""
    d, means = model.shape[1], model.means - pi @ model.means
    if isinstance(model, Dense):
        stacked = np.concatenate(model.roots.mT * np.sqrt(pi)[:, None, None])
        whiten = np.linalg.inv(np.asarray(np.linalg.qr(stacked, mode="r")))
        return means @ whiten, np.square(whiten.T @ model.roots).sum(axis=(1, 2)) / d
    assert isinstance(model, LowRank)
    psi = pi @ model.noise
    W = np.hstack([*(model.loadings * np.sqrt(pi[:, None, None] / psi[:, None]))])
    axes, lengths, _ = np.linalg.svd(W, full_matrices=False)
    means = means / np.sqrt(psi)
    means -= means @ axes * (1 - 1 / np.hypot(1, lengths)) @ axes.T
    return means, (model.noise / psi).mean(axis=1)


def _separation(c: int, N: Array, means: Array, spreads: Array) -> float:
    """The least log-likelihood lost, net of costs, by merging c with another component.

    Both keep their centre and their size, but take the pooled shape. Keeping them
    apart costs the labels of their rows, and BIC's price for a weight, mean and size.
    """
    d, other = means.shape[1], np.arange(len(N)) != c
    a, b, s_a, s_b = N[c], N[other], spreads[c], spreads[other]
    n = a + b
    s = (a * s_a + b * s_b) / n
    distances = np.square(means[other] - means[c]).sum(axis=1)
    gain = n / 2 * np.log1p(a / n * b / n * distances / s)
    # One row of each goes on fixing its centre, and says nothing about its size.
    spare_a, spare_b = np.maximum(a - 1, 1e-9), np.maximum(b - 1, 1e-9)
    s_a, s_b = s_a * np.maximum(a, 1) / spare_a, s_b * np.maximum(b, 1) / spare_b
    s = (spare_a * s_a + spare_b * s_b) / (spare_a + spare_b)
    gain += d / 2 * (spare_a * np.log(s / s_a) + spare_b * np.log(s / s_b))
    labels = a * np.log(n / a) + b * np.log(n / b)
    return float((gain - labels - (d + 2) / 2 * np.log(np.maximum(n, 1))).min())
