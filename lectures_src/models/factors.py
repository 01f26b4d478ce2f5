"""The models that generate x = mu + W z + e from latent coordinates z ~ N(0, I)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Columns, Index
from ..base.checks import as_parameter
from ..base.summary import Measured, Summary, SummaryTable, labels
from ..emissions.low_rank import LowRank
from ..steps.factor_analysis import COLUMNS, COMPONENTS
from . import Model, Statistics, fitted_by, goodness, rotation
from .goodness import FitTest
from .structures import Independent, MixtureModel


class _Oblique(NamedTuple):
    loadings: Array
    correlations: Array


class ObliqueFactors(_Oblique):
    """Correlated factors: d x k standardised ``loadings``, k x k ``correlations``.

    It unpacks as those two. One from ``promax`` can also score rows.

    >>> import lectures_src as ls
    >>> tests = ls.datasets.load("holzinger_swineford")
    >>> ls.fit_factor_analysis(tests, 3).model.promax().transform(tests)[1].round(2)
    array([-1.01,  0.4 ,  0.74])
    """

    _model: "FactorAnalysis | None" = None

    @property
    def columns(self) -> Columns:
        """The name of each row of ``loadings``, if the data had names."""
        return self._model.columns if self._model else None

    def transform(self, X: ArrayLike) -> Array:
        """n x k scores: the expected factors of each row, whatever values it lacks."""
        if self._model is None:
            raise ValueError(
                "Scores need the means and variances of the columns too. Take these "
                "factors afresh from model.promax()."
            )
        # Both sets of factors make the same signal: loadings f = L z.
        T = np.linalg.lstsq(self.loadings, self._model.standardised_loadings)[0]
        return np.asarray(self._model.transform(X) @ T.T)

    def summary(self) -> Summary:
        """The "pattern" and "structure" matrices, and the "factor correlations"."""
        L, Phi = self
        names, factors = labels(self.columns, len(L)), numbered("factor", L)
        pattern = (
            "These are the coefficients of the standardised columns on the factors. "
            "They are not correlations, and can exceed 1."
        )
        tables = [
            SummaryTable("pattern", names, factors, L, formats=".3f", note=pattern),
            _loadings("structure", names, L @ Phi, {}),
            SummaryTable("factor correlations", factors, factors, Phi, formats=".3f"),
            _communalities(names, (L @ Phi * L).sum(axis=1)),
        ]
        return Summary("Oblique factors", tables)

    def _replace(self, /, **changes: Any) -> Self:
        vars(new := super()._replace(**changes)).update(vars(self))
        return new


class _Factors(Model):
    """What the three models share. They differ in K, and in the shape of Psi."""

    loadings: Array
    _mean_name: ClassVar[str] = "mean"  # the names of their other two fields
    _noise_name: ClassVar[str] = "noise_variances"
    _pooled: ClassVar[tuple[int, ...]] = (COMPONENTS,)

    def _check_emission(self, K: int) -> int:
        name, each = self._mean_name, (K,) if self._probabilities else ()
        mean = as_parameter(name, getattr(self, name), (*each, None))
        W = as_parameter("loadings", self.loadings, (*mean.shape, None))
        name, d = self._noise_name, int(mean.shape[-1])
        shape = () if COLUMNS in self._pooled else (d,)
        if (noise := as_parameter(name, getattr(self, name), shape)).min() <= 0:
            raise ValueError(f"{name} must be positive, but holds {noise.min():g}.")
        self._set(**self._named(mean, W, noise))
        return d

    def _named(self, mean: Array, W: Array, psi: Array) -> dict[str, Any]:
        noise = float(psi.flat[0]) if COLUMNS in self._pooled else psi
        return {self._mean_name: mean, "loadings": W, self._noise_name: noise}

    def _emission(self) -> LowRank:
        means = np.atleast_2d(getattr(self, self._mean_name))
        noise = np.full(means.shape, getattr(self, self._noise_name))
        W = self.loadings.reshape(*means.shape, -1)
        return LowRank(means, W, noise, len(means), self._pooled)

    def _fields(self, emission: LowRank, columns: Columns) -> dict[str, Any]:
        c = slice(None) if self._probabilities else 0
        return self._named(emission.means[c], emission.loadings[c], emission.noise[0])

    def _rotated(self, turn: Callable[[Array], Array]) -> Self:
        """With each component's standardised loadings turned."""
        factors = self._emission()
        each = zip(factors.loadings, np.sqrt(factors.variances)[..., None], strict=True)
        turned = [turn(W / deviations) * deviations for W, deviations in each]
        return self._with(loadings=np.reshape(turned, self.loadings.shape))


class _LinearGaussian(_Factors, Independent):
    """Probabilistic PCA and factor analysis, which have one component."""

    mean: Array

    @property
    def covariance(self) -> Array:
        """The d x d matrix ``W W^T + Psi``."""
        return np.asarray(self._emission().covariances[0])

    @property
    def posterior_covariance(self) -> Array:
        """The k x k covariance of z given a complete row, ``(I + W^T Psi^-1 W)^-1``."""
        W, psi = self.loadings, self._emission().noise.T
        return np.asarray(np.linalg.inv(np.eye(W.shape[1]) + W.T @ (W / psi)))

    def transform(self, X: ArrayLike) -> Array:
        """n x k scores: E[z | o] for each row, whatever values it lacks."""
        rows, factors = self._query(X), self._centred.emission
        assert isinstance(factors, LowRank)
        Z = np.empty((rows.T, self.loadings.shape[1]))
        for block, posterior, _, _ in self._centred.infer(rows):
            Z[block.rows] = factors.latent_coordinates(posterior)[0].T
        return Z

    def _draw(self, states: Index, rng: np.random.Generator) -> tuple[Array, Array]:
        z = rng.standard_normal((len(states), self.loadings.shape[1]))
        return self._emission().generate(0, z, rng), z


@fitted_by("fit_ppca(X, n_components)")
@dataclass(frozen=True, eq=False)
class ProbabilisticPCA(_LinearGaussian):
    """x = mean + W z + e, with one ``noise_variance`` for all columns. W is d x k.

    >>> import lectures_src as ls
    >>> model = ls.ProbabilisticPCA([0, 0], [[2], [0]], 1)
    >>> model.transform([[5, 3]]).round(3)
    array([[2.]])
    """

    mean: Array
    loadings: Array
    noise_variance: float
    columns: Columns = None
    _noise_name, _pooled = "noise_variance", (COMPONENTS, COLUMNS)

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        W, noise = self.loadings, self.noise_variance
        names, signal = labels(self.columns, len(W)), (W**2).sum(axis=1)
        components, scales = numbered("component", W), np.sqrt(signal + noise)
        yield SummaryTable.of_facts("fit", [("noise variance", noise, "")])
        note = "These are in the units of the data."
        yield SummaryTable("loadings", names, components, W, scales=scales, note=note)
        yield _communalities(names, signal / scales**2)
        # The variance along a principal axis has its noise, and so is PCA's eigenvalue.
        variances = np.linalg.svd(W, compute_uv=False) ** 2 + noise
        yield explained(components, "variance", variances, scales @ scales, "")


@fitted_by("fit_factor_analysis(X, n_factors)")
@dataclass(frozen=True, eq=False)
class FactorAnalysis(_LinearGaussian):
    """x = mean + W z + e, with a noise variance for each column. W is d x k.

    >>> import lectures_src as ls
    >>> model = ls.FactorAnalysis([0, 0, 0], [[3], [2], [1]], [1, 1, 1])
    >>> model.uniquenesses
    array([0.1, 0.2, 0.5])
    """

    mean: Array
    loadings: Array
    noise_variances: Array
    columns: Columns = None
    _default_floor: ClassVar[float | None] = 0.005

    @property
    def uniquenesses(self) -> Array:
        """The fraction of each column's variance that is noise: 1 - its communality."""
        return self.noise_variances / self._deviations**2

    @property
    def communalities(self) -> Array:
        """The fraction of each column's variance that the factors account for."""
        return np.asarray((self.standardised_loadings**2).sum(axis=1))

    @property
    def standardised_loadings(self) -> Array:
        """The d x k correlations of the columns with the factors."""
        return self.loadings / self._deviations[:, None]

    def varimax(self) -> Self:
        """The same distribution, its factors turned so that each loads on few columns.

        Rows are Kaiser-normalised, and factors sorted by size, as in R's ``factanal``.
        R turns from one start and by default stops sooner. Often only its third decimal
        differs, but where the criterion is nearly flat, or has several maxima, a
        loading can differ by 0.3 or more. The result's ``transform`` gives the scores
        of the turned factors.
        """
        return self._rotated(rotation.varimax)

    def promax(self, power: float = 4) -> ObliqueFactors:
        """Simpler loadings still, at the price of correlated factors.

        This is R's ``stats::promax``, which ``factanal`` uses: the target is a power of
        the varimax loadings, with no Kaiser normalisation at that stage. Programs that
        normalise there too give somewhat different loadings under the same name.
        """
        if not power > 1:
            raise ValueError(f"power must be greater than 1, not {power!r}.")
        oblique = ObliqueFactors(*rotation.promax(self.standardised_loadings, power))
        oblique._model = self
        return oblique

    def test_of_fit(
        self,
        X: ArrayLike,
        n: float | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> FitTest:
        """Test this fitted model against a Gaussian with a free covariance.

        ``X`` holds the rows that the model was fitted to, with their ``sample_weight``,
        or, if ``n`` is given, their covariance matrix. Bartlett's correction is applied
        unless values are missing. Two columns that no row holds together say nothing
        about their covariance, so they add no degree of freedom.
        """
        return goodness.likelihood_ratio(self, X, n, sample_weight)

    def _measure(self, s: Statistics, at_optimum: bool) -> Measured:
        changed = hasattr(self, "log_prior") or any(
            getattr(type(self), name) is not getattr(FactorAnalysis, name)
            for name in ("e_step", "m_step", "n_parameters")
        )
        if changed:  # by a subclass, as by constraining W
            why = "The test of fit is that of plain factor analysis, which this is not."
            return {"discrepancy": why}
        if not at_optimum:
            return {}
        return {"discrepancy": goodness.measure_discrepancy(s.start, s.data)}

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        """What R's ``factanal`` prints, and more."""
        L = self.standardised_loadings
        names, sums = labels(self.columns, len(L)), (L**2).sum(axis=0)
        if measured.get("rotation") == "promax":  # as an estimator may ask
            pattern, *others = self.promax().summary().values()
            pattern.name = "loadings"
            yield from (pattern, *others)
        else:
            yield _loadings("loadings", names, L, measured)
            yield _communalities(names, self.communalities)
            factors = numbered("factor", L)
            yield explained(factors, "sum of squares", sums, len(L), ".3f")
        held = "There is no test of fit for a fit with fixed fields."
        otherwise = held if measured.get("fixed") else goodness.LATER
        yield goodness.summary_table(measured.get("discrepancy", otherwise), *L.shape)

    @property
    def _deviations(self) -> Array:
        return np.asarray(np.sqrt(self._emission().variances[0]))


@fitted_by("fit_factor_mixture(X, n_components, n_factors)")
@dataclass(frozen=True, eq=False)
class FactorMixture(_Factors, MixtureModel):
    """Choose a component c, then x = ``means[c]`` + ``loadings[c]`` z + e.

    ``loadings`` is K x d x k. The d ``noise_variances`` are shared by the components.

    >>> import lectures_src as ls
    >>> W = [[[1], [1]], [[1], [-1]]]
    >>> cross = ls.FactorMixture([0.5, 0.5], [[0, 0], [0, 0]], W, [0.1, 0.1])
    >>> cross.responsibilities([[1, 1], [1, 0]]).round(3)
    array([[1. , 0. ],
           [0.5, 0.5]])
    """

    weights: Array
    means: Array
    loadings: Array
    noise_variances: Array
    columns: Columns = None
    _mean_name = "means"

    @property
    def covariances(self) -> Array:
        """The K matrices ``W_c W_c^T + Psi``, each d x d."""
        return self._emission().covariances

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        yield from super()._tables(measured)
        noise, variances = self.noise_variances, self._emission().variances
        names, K = labels(self.columns, len(noise)), range(len(variances))
        yield SummaryTable("noise variances", names, ["value"], noise)
        communalities = (1 - noise / variances).T
        yield SummaryTable("communalities", names, K, communalities, formats=".3f")
        for c, L in enumerate(self.loadings / np.sqrt(variances)[:, :, None]):
            yield _loadings(f"loadings {c}", names, L, measured)


def _loadings(
    name: str, rows: Sequence[str], L: Array, measured: Measured
) -> SummaryTable:
    after = ", after varimax" if measured.get("rotation") and L.shape[1] > 1 else ""
    note = f"These are the correlations of the columns with the factors{after}."
    return SummaryTable(name, rows, numbered("factor", L), L, formats=".3f", note=note)


def _communalities(rows: Sequence[str], communalities: Array) -> SummaryTable:
    headings = "communality", "uniqueness"
    cells = np.column_stack([communalities, 1 - communalities])
    return SummaryTable("communalities", rows, headings, cells, formats=".3f")


def numbered(noun: str, W: Array) -> list[str]:
    return [f"{noun} {a + 1}" for a in range(W.shape[1])]


def explained(
    rows: Iterable[str], heading: str, parts: Array, total: float, form: str
) -> SummaryTable:
    return SummaryTable(
        "variance explained",
        rows,
        [heading, "proportion", "cumulative"],
        np.column_stack([parts, parts / total, parts.cumsum() / total]),
        formats=[form, ".3f", ".3f"],
    )
