"""What a reader can ask of a model: densities, imputations, samples and posteriors."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._migration import migrated
from ..base import Array, Columns, Frozen, Index, Seed
from ..base.checks import as_columns, as_count
from ..data.blocks import Query
from ..data.categories import decode
from ..data.table import Table, matched
from ..emissions.base import Emission
from ..latent import Latent
from ..latent.mixture import Mixing


class Distribution(Frozen, ABC):
    """A latent structure times an emission. Subclasses only name the parameters."""

    columns: Columns
    # What a fit knows besides its fields. Rounding takes ``_remainder`` from the means:
    # near 1.7e9 up to 1e-7, which can be many deviations of a narrow component.
    _remainder: Array | float = 0.0
    _roots = _noise = None  # as in ``GaussianFields``
    _floor = 0.0
    _n_free: int | None = None

    @abstractmethod
    def _emission(self) -> Emission:
        """The emission that the fields describe."""

    @abstractmethod
    def _fields(self, emission: Any, columns: Columns) -> dict[str, Any]:
        """The fields that describe this emission."""

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, as BIC counts them.

        Rotations of the loadings are not counted, nor transitions that a start gave as
        0. In a fitted model, nor is what was held, or what no row could show.
        """
        return sum(self._counts().values()) if self._n_free is None else self._n_free

    def logpdf(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """The log-density of each row's observed entries; 0 for a row of NaN only.

        In a chain it is given the rows before it in its sequence, and so scores a
        forecast one step ahead. ``lengths`` matters only there.
        """
        rows = self._query(X, lengths)
        logpdf = np.empty(rows.T)
        for block, _, _, own in self._centred.infer(rows):
            logpdf[block.rows] = own
        logpdf[rows.table.n_missing == len(self._centre)] = 0
        return logpdf[rows.table.given_rows]

    def log_likelihood(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-density of all the rows together: the sum of ``logpdf``."""
        return float(self.logpdf(X, lengths).sum())

    def impute(self, X: ArrayLike, lengths: ArrayLike | None = None) -> NDArray[Any]:
        """A copy of ``X``, in its own column order, with E[m | o] for every NaN.

        A missing category gets its likeliest value. Filled values suit prediction, but
        vary less than real ones: to analyse them, use :func:`multiple_imputations`.
        """
        table = (rows := self._query(X, lengths)).table
        values, emission = table.values.copy(), self._centred.emission
        for block, cache, r, _ in self._centred.infer(rows):
            if not block.complete:
                given, guess = values[block.rows], emission.filled(block, cache, r).T
                guess = guess + self._centre
                values[block.rows] = np.where(np.isnan(given), guess, given)
        filled = decode(values, table.categories)[table.given_rows]
        filled = filled[:, table.given_columns]
        return filled[:, 0] if filled.shape[1] == 1 and np.ndim(X) == 1 else filled

    def sample(self, n: int, rng: Seed = None, *, return_states: bool = False) -> Any:
        """Generate n rows; from a chain, one sequence. ``rng`` makes it repeatable.

        With ``return_states`` the latent values come too: each row's component or
        state, or in factor analysis and probabilistic PCA its factors.
        """
        n, rng = as_count("n", n, 0), np.random.default_rng(rng)
        X, latent = self._draw(self._latent.draw(n, rng), rng)
        cells = decode(X, self._latent.emission.column_categories())
        return (cells, latent) if return_states else cells

    def _draw(self, states: Index, rng: np.random.Generator) -> tuple[Array, Any]:
        emission, X = self._latent.emission, np.empty((len(states), len(self._centre)))
        for c, n in enumerate(np.bincount(states, minlength=self._latent.K).tolist()):
            X[states == c] = emission.draw(c, n, rng)
        return X, states

    @cached_property
    def _latent(self) -> Latent:
        return Mixing(np.ones(1), self._emission())

    def _counts(self, data: Any = None) -> dict[str, int]:
        return self._latent.n_free(data)

    @cached_property
    def _centre(self) -> Array:
        model = self._latent
        return np.asarray(model.table.mean(axis=0) @ model.emission.centres())

    @cached_property
    def _centred(self) -> Latent:
        return self._about(self._centre)

    def _about(self, origin: Array) -> Latent:
        """The distribution of x - origin, with all the digits of its means."""
        ones = np.ones_like(origin)
        return self._latent.mapped(-origin, ones).mapped(self._remainder * ones, ones)

    def _table(self, X: Any, lengths: Any = None, sample_weight: Any = None) -> Table:
        """The rows and the columns, in the order in which this model reads them."""
        known = self._latent.emission.column_categories()
        table = matched(X, self.columns, len(known), known, sample_weight)
        return self._latent.ordered(table, lengths)

    def _query(self, X: Any, lengths: Any = None) -> Query:
        layout = self._latent.emission.layout()
        return Query(self._table(X, lengths), layout, self._centre)

    def _like(self, latent: Latent, columns: Columns, **known: Any) -> Self:
        """This model with other parameters, keeping any fields of a subclass."""
        new = {"_remainder": 0.0, "_n_free": None, "columns": columns, **known}
        if isinstance(self, Discrete):
            new |= {name: getattr(latent, name) for name in latent.names}
        return self._with(**new, **self._fields(latent.emission, columns))

    def _with(self, **changes: Any) -> Self:
        return super()._with()._set(**changes)

    def _set(self, **fields: Any) -> Self:
        _freeze(fields)
        vars(self).update(fields)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**migrated(state))  # a pickle forgets that arrays were read-only

    def _check_columns(self, d: int, labels: Any = None) -> None:
        """``labels`` are the means' own, if they came from pandas."""
        self._set(columns=as_columns(self.columns, d) or _as_names(labels))


class Independent(Distribution):
    """A model whose rows are drawn independently of each other."""

    def condition(self, x: ArrayLike) -> Self:
        """P(m | o): a model of the same kind over the NaN entries of the one row x."""
        if hasattr(x, "to_frame"):  # a Series, whose index may hold the column names
            labels = list(getattr(x, "index", ()))
            named = _as_names(labels) or {*map(str, labels)} == {*(self.columns or ())}
            x = x.to_frame().T if named else np.asarray(x)[None]
        elif np.ndim(x) == 1:
            x = [x] if isinstance(x, list | tuple) else np.asanyarray(x)[None]
        table = (rows := self._query(x)).table
        missing = np.isnan(table.values[0])
        if len(table.values) > 1 or not missing.any():
            raise ValueError(
                "condition takes one row, with NaN in the entries to predict, but got "
                f"{len(table.values)} row(s) with {table.n_missing.sum()} NaN."
            )
        [(_, cache, r, _)] = self._centred.infer(rows)
        given = Mixing(r[:, 0], self._centred.emission.over_missing(cache, missing))
        given = given.mapped(self._centre[missing], np.ones(missing.sum()))
        names = table.columns and tuple(compress(table.columns, missing))
        return self._like(given, names)


class Discrete(Distribution):
    """A model whose rows each come from one of K components or states."""

    def responsibilities(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """n x K: the probability of each component, given what is observed.

        In a chain that is all of the row's sequence. A row that no component could give
        goes to those for which it has the fewest impossible values.
        """
        rows = self._query(X, lengths)
        r = np.empty((rows.T, self._latent.K))
        for block, _, own, _ in self._centred.infer(rows):
            r[block.rows] = own.T
        return r[rows.table.given_rows]

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Index:
        """Each row's likeliest component, counted from 0, whatever values it lacks."""
        return np.asarray(self.responsibilities(X, lengths).argmax(axis=1))


def _freeze(value: Any) -> None:
    """Make arrays read-only, in the package's families too."""
    value = vars(value) if isinstance(value, Frozen) else value
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, dict | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            _freeze(part)


def _as_names(labels: Any) -> Columns:
    """A pandas index as column names, if it holds any."""
    named = isinstance(labels, Iterable) and all(isinstance(n, str) for n in labels)
    return tuple(labels) if named else None
