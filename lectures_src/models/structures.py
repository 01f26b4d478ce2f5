"""What mixtures and chains add to a model: probabilities, questions and tables."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Columns, Index
from ..base.checks import as_count, as_probabilities, plural
from ..base.summary import Measured, SummaryTable
from ..data.sequences import refuse_unstacked
from ..data.table import Table
from ..diagnostics import noun_for
from ..latent import Latent, scan
from ..latent.chain import Chain
from ..latent.mixture import Mixing
from ..steps.mixture import mixing_weights
from . import Model, Statistics, column_names


class Independent(Model):
    """A model whose rows are drawn independently of each other."""

    def condition(self, x: ArrayLike) -> Self:
        """P(m | o): a model of the same kind over the NaN entries of the one row x."""
        if hasattr(x, "to_frame"):  # a Series, whose index may hold the column names
            labels = {*map(str, getattr(x, "index", ()))}
            named = column_names(x, "index") or labels == {*(self.columns or ())}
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


class Discrete(Model):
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


class MixtureModel(Discrete, Independent):
    """Each row chooses component c with probability ``weights[c]``."""

    weights: Array
    _probabilities = Mixing.names

    def _check_probabilities(self) -> int:
        self._set(weights=as_probabilities("weights", self.weights, (None,)))
        return len(self.weights)

    @cached_property
    def _latent(self) -> Latent:
        return Mixing(self.weights, self._emission())

    def _measure(self, s: Statistics, at_optimum: bool) -> Measured:
        """How many rows each component claims, and how surely."""
        sizes, certainty = np.zeros((2, s.start.K))
        log_certainty = entropy = 0.0
        for block, _, r, _ in s.start.infer(s.data):
            likeliest, highest, weights = r.argmax(axis=0), r.max(axis=0), block.weights
            sizes += np.bincount(likeliest, weights, len(r))
            certainty += np.bincount(likeliest, weights * highest, len(r))
            log_certainty += float(weights @ np.log(highest))
            entropy -= float(np.einsum("cb,cb->b", r, np.log(r.clip(1e-300))) @ weights)
        totals = {"log_certainty": log_certainty, "entropy": entropy}
        return {"sizes": sizes, "certainty": certainty, **totals}

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        """ICL is BIC - 2 sum_i log max_c r_ic, which is mclust's but for the sign."""
        name, K = plural(noun_for(self._latent)), len(weights := self.weights)
        if (sizes := measured.get("sizes")) is None:
            yield SummaryTable(name, range(K), ["weight"], weights, formats=".3f")
        else:
            facts = []
            if not math.isnan(bic := measured["bic"]):
                facts.append(("ICL", bic - 2 * measured["log_certainty"], ".2f"))
            if K > 1:
                separation = 1 - measured["entropy"] / (sizes.sum() * math.log(K))
                facts.append(("relative entropy", separation, ".3f"))
            yield SummaryTable.of_facts("fit", facts)
            certainty = measured["certainty"] / np.where(sizes > 0, sizes, np.nan)
            yield SummaryTable(
                name,
                range(K),
                ["weight", "size", "certainty"],
                np.column_stack([weights, sizes, certainty]),
                formats=[".3f", ".10g" if (sizes % 1 == 0).all() else ".2f", ".3f"],
                note="Size counts the rows for which it is the likeliest, and "
                "certainty is its mean responsibility for them.",
            )
        yield from super()._tables(measured)


class ChainModel(Discrete):
    """Each row's state depends on the state of the row before it."""

    initial: Array
    transitions: Array
    _centred: Chain
    _probabilities = Chain.names
    _memoryless: ClassVar[type[MixtureModel]]  # the mixture with the same emission
    _initial_floor: float | None = None  # as in ``Chain``
    _forbidden = 0, 0  # the zeros that a reader wrote in initial and in transitions

    def viterbi(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Index:
        """The states of the likeliest path, which need not each be the likeliest."""
        rows = self._query(X, lengths)
        return scan.viterbi(*self._centred.evidence(rows))[rows.table.given_rows]

    def filter(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """n x K: the probability of each state, given only the rows up to that one."""
        rows = self._query(X, lengths)
        return scan.filtered(*self._centred.evidence(rows)).T[rows.table.given_rows]

    def forecast(
        self, X: ArrayLike, ahead: int = 1, *, lengths: ArrayLike | None = None
    ) -> Any:
        """The distribution of the row ``ahead`` steps after the last of ``X``.

        It is a mixture, whose weights are the states' probabilities then. Its
        ``impute`` of a row of NaN is the expected row: ``weights @ means``, if all
        columns are Gaussian or all Poisson. Of several sequences, it follows the last.
        """
        moves = scan.power(self._centred.transitions, as_count("ahead", ahead))
        r, _, _ = scan.smooth(*self._centred.evidence(self._query(X, lengths)))
        mixture = Mixing(mixing_weights(r[:, -1] @ moves), self._latent.emission)
        blank = object.__new__(self._memoryless)
        return blank._like(mixture, self.columns, _remainder=self._remainder)

    def _check_probabilities(self) -> int:
        initial = as_probabilities("initial", self.initial, (None,))
        A = as_probabilities("transitions", self.transitions, initial.shape * 2)
        zeros = int((initial == 0).sum()), int((A == 0).sum())
        self._set(initial=initial, transitions=A, _forbidden=zeros)
        return len(initial)

    @cached_property
    def _latent(self) -> Latent:
        pi, A = map(mixing_weights, (self.initial, self.transitions))  # typed roughly
        return Chain(pi, A, self._emission(), self._initial_floor)

    def _like(self, latent: Any, columns: Columns, **known: Any) -> Self:
        known["_initial_floor"] = latent.initial_floor
        return super()._like(latent, columns, **known)

    def _counts(self, data: Any = None) -> dict[str, int]:
        counts = super()._counts(data)
        for name, zeros in zip(Chain.names, self._forbidden, strict=True):
            counts[name] -= zeros
        return counts

    def _table(self, X: Any, sample_weight: Any = None) -> Table:
        refuse_unstacked(X)
        return super()._table(X)

    def _measure(self, s: Statistics, at_optimum: bool) -> Measured:
        m, shares = round(s.sums.counts[0].sum()), mixing_weights(s.sums.counts.sum(0))
        return {"steps": s.data.T, "sequences": m, "shares": shares}

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        A, K, T = self.transitions, len(self.initial), measured.get("steps", math.inf)
        facts = [(k, measured[k], "") for k in ("steps", "sequences") if k in measured]
        yield SummaryTable.of_facts("fit", facts)
        with np.errstate(divide="ignore"):
            stay = 1 / (A * (1 - np.eye(K))).sum(axis=1)
        stay[stay > 1e3 * T] = np.inf
        yield SummaryTable(
            "states",
            range(K),
            ["initial", "share", "mean stay"],
            np.column_stack([self.initial, measured.get("shares", np.zeros(K)), stay]),
            formats=[".3f", ".3f", ".2f"],
            note="Share is the expected fraction of the steps. Mean stay is in steps, "
            "and inf if the chain all but never leaves.",
        )
        rows, columns = ([f"{word} {c}" for c in range(K)] for word in ("from", "to"))
        yield SummaryTable("transitions", rows, columns, A, formats=".3f")
        yield from super()._tables(measured)
