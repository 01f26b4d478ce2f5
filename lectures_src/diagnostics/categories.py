"""The reasons to distrust a fit that are particular to columns of categories."""

import math
from collections.abc import Sequence

import numpy as np

from ..base import Array, Mask
from ..base.checks import name_columns
from ..base.messages import CollinearityWarning, IdentifiabilityWarning, warn
from ..data import Data

ENOUGH_ROWS = 20  # for a class, however many parameters it has
MOST_WORK = 2e9  # on the rank of a Jacobian: about a second


def check_independence(data: Data) -> None:
    """Warn of categories or counts that cannot be independent within a class."""
    values, weights = data.rows()
    codes = np.nan_to_num(values.T, nan=-1)
    _check_repeats(data, codes, weights / data.weight_unit)
    if any(data.categories):
        _check_dummies(data, codes, weights / data.weight_unit)


def _check_repeats(data: Data, table: Array, counts: Array) -> None:
    """Warn of a column that is another one again, perhaps in other words."""
    seen: dict[bytes, int] = {}
    for j, codes in enumerate(table):
        _, one, which = np.unique(codes, return_index=True, return_inverse=True)
        totals = np.bincount(which, counts * (codes >= 0))
        if totals.sum() - totals.max() < ENOUGH_ROWS:
            continue  # two columns that hardly vary can agree by chance
        key = one[which] if any(data.categories) else codes
        if (twin := seen.setdefault(key.tobytes(), j)) != j:
            warn(
                f"The {name_columns(data.columns, [twin, j])} repeat each "
                "other. The model takes them to be independent within a class, so the "
                "classes will split on them. Drop one.",
                CollinearityWarning,
            )
            return


def _check_dummies(data: Data, table: Array, counts: Array) -> None:
    """Warn of one question spread over 0-or-1 columns, named as by ``get_dummies``."""
    columns = data.columns
    questions: dict[str, list[int]] = {}
    for j, name in enumerate(columns or ()):
        if "_" in name and data.categories[j] == (0, 1):
            questions.setdefault(name.rpartition("_")[0], []).append(j)
    for group in questions.values():
        ticked = table[group] == 1
        rates = ticked @ counts / counts.sum()
        # How often two would be ticked together, if they were independent.
        expected = counts.sum() * (rates.sum() ** 2 - rates @ rates) / 2
        if expected > 5 and ticked.sum(axis=0).max() == 1:
            warn(
                f"No row has a 1 in two of the {name_columns(columns, group)}, so they "
                "look like one question, one-hot encoded. The model takes them to be "
                "independent within a class, so the classes will split on them. Pass "
                "the question as one column.",
                CollinearityWarning,
            )
            return


def check_identified(data: Data, K: int) -> bool:
    """Warn if no number of rows like these could fix the parameters of K classes."""
    sizes = [len(known) for known in data.categories]
    patterns = np.vstack([block.patterns for block in data.blocks]) > 0
    if patterns.all(axis=1).any():
        patterns = np.ones((1, len(sizes)), bool)
    if not (lost := _n_undetermined(K, sizes, patterns)):
        return True
    P, fewer = _n_parameters(K, sizes), range(K - 1, 0, -1)
    most = next(k for k in fewer if not _n_undetermined(k, sizes, patterns))
    together = "" if patterns.all() else ", as they occur together in the rows,"
    warn(
        f"A model with {K} classes for {len(sizes)} column(s) is not identified: it "
        f"has {P} parameters, and these questions{together} can determine at most "
        f"{P - lost}, so different classes fit equally well. The largest identified "
        f"number of classes is {most}.",
        IdentifiabilityWarning,
        "not identified",
    )
    return False


def _n_undetermined(K: int, sizes: Sequence[int], patterns: Mask) -> int:
    """The rank that the map from typical parameters to the rows' probabilities lacks.

    Counting is not enough: three classes on four yes-or-no questions have 14
    parameters for 15 frequencies, and yet the rank is 13.
    """
    P, m = _n_parameters(K, sizes), np.array(sizes)
    if K == 1 or _kruskal(K, m[patterns[(patterns @ np.log(m)).argmax()]].tolist()):
        return 0
    patterns = np.unique(patterns, axis=0)
    cells = [math.prod(m[pattern].tolist()) for pattern in patterns]
    repeats = [min(n, P) + 2 for n in cells]
    if sum(repeats) * P**2 > MOST_WORK:
        return max(P - sum(cells) + len(cells), 0)
    J = _jacobian(K, sizes, patterns.repeat(repeats, axis=0))
    J /= np.linalg.norm(J, axis=1, keepdims=True).clip(1e-300)
    return P - int(np.linalg.matrix_rank(J, rtol=1e-11))


def _kruskal(K: int, sizes: list[int]) -> bool:
    """Kruskal's sufficient condition, on three groups of questions of similar size."""
    groups = [1, 1, 1]
    for m in sorted(sizes, reverse=True):
        groups[0] = min(groups[0] * m, K)
        groups.sort()
    return sum(groups) >= 2 * K + 2


def _jacobian(K: int, sizes: Sequence[int], patterns: Mask) -> Array:
    """Derivatives of sum_c pi_c prod_j (1 + p_cj . u_j), for one random u to a row.

    That is a random combination of the probabilities of a pattern's answers. The rank
    is the same at almost all parameters, even negative ones, which keep more digits.
    """
    rng, n = np.random.default_rng(0), len(patterns)
    us = [rng.normal(size=(n, m - 1)) * patterns[:, [j]] for j, m in enumerate(sizes)]
    factors = [1 + u @ rng.normal(size=(u.shape[1], K)) for u in us]
    products = np.prod(factors, axis=0)
    by_answer = (
        ((products / factor)[:, :, None] * u[:, None]).reshape(n, -1)
        for factor, u in zip(factors, us, strict=True)
    )
    return np.hstack([products[:, 1:] - products[:, :1], *by_answer])


def _n_parameters(K: int, sizes: Sequence[int]) -> int:
    return K - 1 + K * sum(m - 1 for m in sizes)
