"""The forms of PCA that EM does not fit. All start from complete, centred rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array
from ..base.checks import as_weights, name_columns
from ..data import LONG, count_usable, is_constant, summarised
from ..data.blocks import BLOCK_ENTRIES
from ..data.table import Table, refuse_covariance_matrix
from ..diagnostics.gaussians import N_PRINTS


class Centred:
    """A table's rows, which are copied only if all of them are asked for."""

    def __init__(
        self, table: Table, k: int, sample_weight: ArrayLike | None, summarise: bool
    ) -> None:
        """Check a request for the best subspace of k dimensions."""
        refuse_covariance_matrix(table)
        weights = as_weights(sample_weight, len(table.values), table, counted=False)
        self.n, d = count_usable(table, weights), table.values.shape[1]
        if k > (most := min(self.n, d)):
            raise ValueError(
                f"n_components={k} is more than {self.n} row(s) of {d} column(s) can "
                f"give. Ask for at most {most}."
            )
        shift: Array = np.zeros(d)
        if summarise and self.n > LONG * d:
            shift, table, weights = summarised(table, weights)
        self.X, self.shares = table.values, weights / weights.sum()
        self.origin, rng = self.shares @ self.X, np.random.default_rng(0)
        # The drift is the rounding error of the origin.
        self.drift, squares = np.zeros((2, d))
        self.prints = np.zeros((N_PRINTS, d))  # random projections of the columns
        for D, share in self._pieces(moved=True):
            self.drift += share @ D
            self.prints += (rng.normal(size=(N_PRINTS, len(D))) * np.sqrt(share)) @ D
            squares += share @ np.square(D, out=D)
        self.mean = shift + self.origin + self.drift
        self.variances = (squares - self.drift**2).clip(0)
        self.variances[is_constant(self.mean, np.sqrt(self.variances))] = 0

    def _pieces(self, moved: bool) -> Iterator[tuple[Array, Array]]:
        """Rows are moved to the origin in the cache, each time that they are used."""
        step = max(BLOCK_ENTRIES // self.X.shape[1], 32)
        for i in range(0, len(self.X), step):
            rows = self.X[i : i + step]
            yield rows - self.origin if moved else rows, self.shares[i : i + step]

    def root(self) -> Array:
        """The rows D such that the covariance S is D' D."""
        D: Array = self.X - self.origin
        D -= self.drift
        D *= np.sqrt(self.shares)[:, None]
        D[:, self.variances == 0] = 0  # not the rounding left over from centring
        return D

    def times_covariance(self, V: Array) -> Array:
        """V S. A mean within the spread can be taken off after, and lose no digits."""
        far = bool(self.origin @ self.origin > self.variances.sum())
        left = self.drift if far else self.origin + self.drift
        W = -np.outer(V @ left, left)
        for D, share in self._pieces(moved=far):
            W += (V @ D.T * share) @ D
        return W


def require_complete(table: Table, caller: str) -> Table:
    """Refuse missing values for a method with no probability model to fill them."""
    if not table.n_missing.any():
        return table
    missing = np.isnan(table.values)
    message = (
        f"{caller} cannot take missing entries, and X has NaN in "
        f"{name_columns(table.columns, np.flatnonzero(missing.any(axis=0)))}. Use "
        "fit_ppca, which can, or drop the incomplete rows."
    )
    if len(missing) > 1 and (empty := np.flatnonzero(missing.all(axis=0))).size:
        message += f" Nothing is observed in {name_columns(table.columns, empty)}."
    raise ValueError(message)
