"""A published covariance matrix, turned into rows that any fit can take."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.checks import as_parameter, name_columns
from .._base.types import Array
from .data import rows_with_covariance
from .table import Table, as_table


def rows_for_covariance(S: Any, n: float, sample_weight: object) -> tuple[Table, Array]:
    """Weighted rows with mean 0, 1/n covariance S and total weight n."""
    if sample_weight is not None:
        raise ValueError("A matrix has no rows to weight. Leave out sample_weight.")
    if hasattr(S, "matrix"):
        table = replace(as_table(S.matrix), columns=S.columns)
    else:
        table = as_table(S)
    S, d = table.values, table.values.shape[1]
    if len(S) != d:
        raise ValueError(
            f"S must be a square covariance or correlation matrix, not {len(S)} x {d}. "
            "For rows of data, use fit_factor_analysis."
        )
    if table.n_missing.any():
        raise ValueError("S holds NaN. Fill in both triangles and the diagonal.")
    if not as_parameter("n", n, ()) > 1:
        raise ValueError(f"n is the sample size behind S, so more than 1, not {n!r}.")
    if (flat := np.flatnonzero(S.diagonal() <= 0)).size:
        raise ValueError(
            f"S gives {name_columns(table.columns, flat)} a variance of zero or less. "
            "Drop a constant column, or correct the entry."
        )
    deviations = np.sqrt(S.diagonal())
    correlations = S / np.outer(deviations, deviations)
    if (lopsided := np.argwhere(np.abs(correlations - correlations.T) > 1e-6)).size:
        raise ValueError(
            f"S is not symmetric in {name_columns(table.columns, lopsided[0])}. Fill "
            "in both triangles alike."
        )
    if np.linalg.eigvalsh(correlations)[0] < -1e-8:
        raise ValueError(
            "S is not positive semi-definite, so no data have it as their covariance. "
            "Look for a mistyped entry; if it was computed pairwise from rows with "
            "missing values, give those rows to fit_factor_analysis instead."
        )
    rows, weights = rows_with_covariance(S, n)
    return replace(as_table(rows), columns=table.columns), weights
