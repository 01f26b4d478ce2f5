"""Multiple imputation, by data augmentation: EM with a random draw for each step.

Draw the missing values given the parameters, then the parameters given the completed
table. In the long run the parameters are draws from their posterior given what was
observed. All of it happens in standard units, with categories as dummy columns.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ..base import Array, Seed
from ..base.checks import as_count, name_columns
from ..base.messages import ConvergenceWarning, IdentifiabilityWarning, Progress, warn
from ..data import standardise
from ..data.blocks import Block, Layout, make_block
from ..data.categories import decode
from ..data.table import Table, as_table
from ..diagnostics.gaussians import check_collinearity, shared_sums
from ..emissions import read_families
from ..emissions.gaussian import Dense
from ..latent.mixture import Mixing

MOST_COLUMNS = 300
LEAST_STEPS, MOST_STEPS = 10, 500  # between one draw that is kept and the next
SWEEPS = 5  # over the columns of categories, for each table; as many as R's mice takes
UNSEEN_EFFECT = 2  # prior deviation, in residual deviations, of a category's effect
LOG_ODDS = 5  # prior deviation of a logistic coefficient, so that none is infinite


def multiple_imputations(
    X: Any, m: int, rng: Seed = None, *, progress: bool | None = None
) -> list[Any]:
    """Make m completed copies of ``X``, each from its own draw of the parameters.

    Analyse each as if it were data, and give the m results to :func:`pool`.

    The rows are taken to be independent, with values missing at random. Numbers are
    drawn from one Gaussian, whose mean depends on the categories and whose parameters
    come from their posterior, under a weak prior. They may be fractional or negative.
    In a text, Boolean or pandas categorical column, one of the values that occur there
    is drawn, from a logistic regression on the other columns. Only such additive
    relations are kept. So put into ``X`` every column that the analysis will use, take
    the logarithm of a skewed one, and make a column of codes a categorical.

    Args:
        X: n x d, with NaN or ``None`` for a missing value. There may be up to 300
            columns, where c categories count as c - 1, and each must be seen in at
            least d + 2 rows.
        m: The number of tables. 20 is common; use more if much is missing.
        rng: A seed or a NumPy Generator. By default every call draws afresh.
        progress: As in :func:`run_em`.

    Returns:
        A list of arrays; or, for a pandas DataFrame or Series, of those, with its index
        and names. Observed values are unchanged. A column of numbers with missing
        values becomes floating point, and the others keep their type.

    >>> import lectures_src as ls
    >>> tables = ls.multiple_imputations(ls.datasets.load("airquality"), 50, rng=0)
    >>> ozone = [table[:, 0] for table in tables]
    >>> pooled = ls.pool([x.mean() for x in ozone], [x.var() / len(x) for x in ozone])
    >>> print(f"{pooled.estimate:.0f} +/- {pooled.standard_error:.0f}")
    42 +/- 3
    """
    m, rng = as_count("m", m), np.random.default_rng(rng)
    coding = Coding(table := read_families(X, "auto", 1, "diag")[0])
    if not coding.numbers.n_missing.any():
        return [coding.like(X, coding.numbers.values) for _ in range(m)]
    with Progress(progress, table.values.size) as line:
        return [coding.like(X, x) for x in Augmentation(coding, rng).tables(m, line)]


class Coding:
    """A table as numbers: a column of c categories becomes c - 1 dummies, 0 or 1."""

    def __init__(self, table: Table) -> None:
        codes = [range(1, len(known)) if known else [0] for known in table.categories]
        if (d := sum(map(len, codes))) > MOST_COLUMNS:
            raise ValueError(
                f"X has {d:,} columns, with c - 1 for c categories, and the "
                f"limit for multiple imputation is {MOST_COLUMNS}. Keep those that the "
                "analysis uses, and those that best predict their missing values."
            )
        # Of each new column: the reader's column, and the category that it marks.
        new = [(j, code) for j, own in enumerate(codes) for code in own]
        self.source, self.code = np.array(new, int).reshape(d, 2).T
        self.is_dummy, values = self.code > 0, table.values[:, self.source]
        dummies = self.is_dummy & ~np.isnan(values)
        values[dummies] = (values == self.code)[dummies]
        names: Any = table.columns or range(len(codes))
        columns = tuple(
            f"{names[j]} = {table.categories[j][code]}" if code else names[j]
            for j, code in new
        )
        self.given = table
        self.numbers = Table(values, columns, np.isnan(values).sum(axis=1))

    def like(self, X: Any, numbers: Array) -> Any:
        """Completed numbers, in the kind of table that the reader gave."""
        missing, categories = np.isnan(self.given.values), self.given.categories
        values = np.zeros(missing.shape)
        codes = np.where(self.is_dummy, (numbers > 0.5) * self.code, numbers)
        np.add.at(values.T, self.source, codes.T)
        if not hasattr(X, "iloc"):
            cells = decode(values, categories)
            return cells[:, 0] if np.ndim(X) == 1 else cells
        frame = (X.to_frame() if X.ndim == 1 else X).copy()
        for j in np.flatnonzero(missing.any(axis=0)):
            if known := categories[j]:
                drawn = decode(values[missing[:, j]][:, [j]], (known,))
                frame.iloc[missing[:, j], j] = drawn[:, 0]
            else:
                frame.isetitem(j, values[:, j])
        return frame.iloc[:, 0].rename(X.name) if X.ndim == 1 else frame


class Augmentation:
    """The prior is flat for the mean, and inverse-Wishart(df, diag(ridge)) for Sigma.

    With df = 1 - d, each column's regression on the others has the posterior that gives
    the usual t intervals. A column seen in few rows needs more, or its variance could
    run off to infinity. And some plane passes through any d complete rows, so with so
    few it takes a ridge to keep the covariance from collapsing onto that plane.
    """

    def __init__(self, coding: Coding, rng: Generator) -> None:
        self.coding, self.rng, table = coding, rng, coding.numbers
        seen, d = np.isfinite(table.values).sum(axis=0), len(coding.code)
        if seen.all() and (rare := np.flatnonzero(seen < d + 2)).size:
            raise ValueError(
                f"With {d} column(s), each must be seen in at least {d + 2} rows to "
                "learn how it depends on the others. That fails for "
                f"{name_columns(table.columns, rare)}. Use fewer columns or categories."
            )
        self.data = data = standardise(table, None, Layout())
        self.whole = sum(_sums(b.x) for b in data.blocks if b.complete)
        check_collinearity(data, pairs_only=False)
        n, sums, squares, _ = shared_sums(data)
        # Pairs of columns of which the first does not vary in the rows that have both.
        apart = n * squares - sums**2 <= 1e-12 * n * squares
        enough = not apart.any() and np.sum(table.n_missing == 0) > d + 1
        self.df = max(1 - d, d + 2 - seen.min())
        self.ridge = np.full(d, 1e-9 if enough else 0.1)
        unseen = coding.is_dummy & (apart | apart.T).any(axis=1)
        self.ridge[unseen] += (UNSEEN_EFFECT * data.scale[unseen]) ** -2
        self.model, self.spacing = self._posterior_mode()
        if apart.any():
            warn(
                f"No rows show {name_columns(table.columns, np.argwhere(apart)[0])} "
                "varying together, so the data do not say how they relate, and the "
                "imputed tables only guess. Trust no result that depends on it.",
                IdentifiabilityWarning,
            )
        elif self.spacing == MOST_STEPS:
            warn(
                "Nearly all the information about some parameter is missing, so the "
                "tables may be too alike, and pooled intervals too short. Leave out "
                "the columns that are seen least.",
                ConvergenceWarning,
            )

    def _posterior_mode(self) -> tuple[Dense, int]:
        """Run EM with the ridge, and count its steps.

        The chain forgets its past at the rate at which EM converges, since the fraction
        of missing information sets both. The start is poor on purpose, to show that.
        """
        data, identity, size = self.data, np.eye(self.data.d), np.inf
        root, floor = np.linalg.cholesky(identity + 1), self.ridge.min() / data.n
        model = Dense(np.ones((1, data.d)), root[None], floor=floor)
        for steps in range(1, MOST_STEPS + 1):  # noqa: B007
            s = model.moments(Mixing(np.ones(1), model).e_step(data)[0].sums)
            Sigma = (s.scatter + s.C + np.diag(self.ridge)) / data.n
            old, model = model, model.at([s.mean, Sigma])
            moved = np.column_stack([model.roots[0], (model.means - old.means)[0]])
            moved = np.linalg.solve(old.roots[0], moved)
            spread = moved[:, :-1] @ moved[:, :-1].T - identity
            before, size = size, max(abs(spread).max(), abs(moved[:, -1]).max())
            if size <= min(2e-4, 0.99 * before):  # small, and not merely slow
                break
        return model, max(steps, LEAST_STEPS)

    def tables(self, m: int, line: Progress) -> Iterator[Array]:
        values, data = self.coding.numbers.values, self.data
        z, missing = (values - data.origin) / data.scale, np.isnan(values)
        form = "Imputing table {2}: {0} passes over the data in {1:.0f} s"
        for i in range(1, m + 1):
            for _ in range(self.spacing):
                self.step()
                line.tick(form, i)
            if missing[:, self.coding.is_dummy].any():
                x = self._with_categories(z)
            else:
                x = _completed(z, self.model, self.rng)
            yield np.where(missing, data.origin + data.scale * x, values)

    def step(self) -> None:
        """Draw the missing values, and then the next ``model``."""
        incomplete = (b for b in self.data.blocks if not b.complete)
        sums = sum(_sums(draw_missing(self.model, b, self.rng)) for b in incomplete)
        self.model = self._draw_parameters(self.whole + sums, self.data.n)

    def _draw_parameters(self, sums: Any, n: float) -> Dense:
        """Sigma ~ inverse-Wishart, by Bartlett's factor; mu ~ N(mean, Sigma / n)."""
        d, mean, least, rng = len(sums), sums[:, -1] / n, self.ridge.min(), self.rng
        scatter = sums[:, :-1] - n * np.outer(mean, mean) + np.diag(self.ridge - least)
        variances, axes = np.linalg.eigh(scatter)
        # The symmetric root, so that no draw depends on the signs that eigh chose.
        root = axes * np.sqrt(variances.clip(1e-12 * n) + least) @ axes.T
        bartlett = np.tril(rng.standard_normal((d, d)), -1)
        bartlett += np.diag(np.sqrt(rng.chisquare(self.df + n - 1 - np.arange(d))))
        root = np.linalg.solve(bartlett, root.T).T
        mean += root @ rng.standard_normal(d) / np.sqrt(n)
        return Dense(mean[None], root[None])

    def _with_categories(self, z: Array) -> Array:
        """Complete z by chained equations: each column of categories, then all numbers.

        The Gaussian's expected dummies give the first probabilities. Each table starts
        afresh, since a category and its numbers can hold each other fast.
        """
        coding, model, rng = self.coding, self.model, self.rng
        origin, scale = self.data.origin, self.data.scale
        x, missing = _completed(z, model, None), np.isnan(z)
        gappy = np.unique(coding.source[coding.is_dummy & missing.any(axis=0)])
        for sweep in range(1 + SWEEPS):
            for own in coding.source == gappy[:, None]:
                gaps = missing[:, own].any(axis=1)
                p = origin[own] + scale[own] * x[:, own]
                p = np.column_stack([1 - p.sum(axis=1), p]).clip(0)
                if sweep:
                    others = (x * np.where(coding.is_dummy, scale, 1))[:, ~own]
                    p[gaps] = _logistic(others[~gaps], p[~gaps], others[gaps], rng)
                drawn = rng.multinomial(1, p[gaps] / p[gaps].sum(axis=1, keepdims=True))
                x[np.ix_(gaps, own)] = (drawn[:, 1:] - origin[own]) / scale[own]
            x[missing & ~coding.is_dummy] = np.nan
            x = _completed(x, model, rng)
            model = self._draw_parameters(_sums(x.T), len(x))
        return x


def draw_missing(model: Dense, block: Block, rng: Generator | None) -> Array:
    """d x B: the block's rows, with a draw from P(m | o) or, with no rng, its mean."""
    posterior: Any = model.log_density(block)[1]
    x: Array = model.expected_rows(posterior)[0]
    if rng is not None:
        missing = block.missing[block.pattern_of]
        roots = np.linalg.cholesky(posterior.latent.covariance[0])[block.pattern_of]
        noise = np.einsum("ijk,ik->ij", roots, rng.standard_normal(missing.shape))
        x[missing, np.arange(len(missing))[:, None]] += noise
    return x


def _completed(z: Array, model: Dense, rng: Generator | None) -> Array:
    table, x = as_table(z), z.copy()
    for rows in Layout().split(table, table.n_missing > 0):
        x[rows] = draw_missing(model, make_block(z[rows], np.ones(0)), rng).T
    return x


def _sums(x: Array) -> Array:
    """The sum of x (x, 1)' over the rows."""
    return np.column_stack([x @ x.T, x.sum(axis=1)])


def _logistic(X: Array, Y: Array, new: Array, rng: Generator) -> Array:
    """The probabilities of each category at the rows ``new``, learnt from X and Y.

    Random weights on the rows, the Bayesian bootstrap, make the fit a posterior draw.
    """
    from scipy import optimize, special

    X, new = (np.column_stack([np.ones(len(rows)), rows]) for rows in (X, new))
    weights, shape = rng.exponential(size=(len(X), 1)), (X.shape[1], Y.shape[1])
    precision = 2 / LOG_ODDS**2  # a log-odds is the difference of two coefficients

    def cost(B: Array) -> tuple[float, Array]:
        log_p = special.log_softmax(X @ B.reshape(shape), axis=1)
        slope = X.T @ (weights * (np.exp(log_p) - Y))
        total = precision * B @ B / 2 - np.sum(weights * Y * log_p)
        return total, precision * B + slope.ravel()

    start = np.zeros(shape).ravel()
    B = optimize.minimize(cost, start, method="L-BFGS-B", jac=True, tol=1e-6).x
    return np.asarray(special.softmax(new @ B.reshape(shape), axis=1))
