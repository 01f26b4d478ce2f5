"""The models that generate x = mu + W z + e from latent coordinates z ~ N(0, I)."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base.checks import as_parameter
from .._base.types import Array, Columns
from .._families.low_rank import LowRank, free_loadings
from ..steps.factor_analysis import COLUMNS, COMPONENTS
from . import rotation
from .likelihood_ratio import FitTest, likelihood_ratio
from .model import Mixture, Model


class ObliqueFactors(NamedTuple):
    """Correlated factors: d x k standardised ``loadings``, k x k ``correlations``."""

    loadings: Array
    correlations: Array


def _variances(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    variances = as_parameter(name, value, shape)
    if variances.min() <= 0:
        raise ValueError(f"{name} must be positive, but holds {variances.min():g}.")
    return variances


class _LinearGaussian(Model):
    """What probabilistic PCA and factor analysis share: all but the shape of Psi."""

    mean: Array
    loadings: Array

    @property
    def covariance(self) -> Array:
        """The d x d matrix ``W W^T + Psi``."""
        return np.asarray(self._stack().covariances[0])

    @property
    def posterior_covariance(self) -> Array:
        """The k x k covariance of z given a complete row, ``(I + W^T Psi^-1 W)^-1``."""
        W, psi = self.loadings, self._stack().noise.T
        return np.asarray(np.linalg.inv(np.eye(W.shape[1]) + W.T @ (W / psi)))

    def transform(self, X: ArrayLike) -> Array:
        """n x k scores: E[z | o] for each row, whatever values it lacks."""
        return self._by_row(self._table(X), lambda m, p: m.latent_coordinates(p)[0])

    def _stack(self) -> LowRank:
        raise NotImplementedError

    def _check_loadings(self) -> None:
        mean = as_parameter("mean", self.mean, (None,))
        loadings = as_parameter("loadings", self.loadings, (len(mean), None))
        self._check_columns(len(mean), getattr(self.mean, "index", None))
        self._set(mean=mean, loadings=loadings)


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
    _isotropic: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._check_loadings()
        noise = _variances("noise_variance", self.noise_variance, ())
        self._set(noise_variance=float(noise))

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, less the rotations of W."""
        return len(self.mean) + free_loadings(*self.loadings.shape) + 1

    def _stack(self) -> LowRank:
        noise = np.full((1, len(self.mean)), self.noise_variance)
        W = self.loadings[None]
        return LowRank(
            np.ones(1), self.mean[None], 0.0, W, noise, (COMPONENTS, COLUMNS)
        )

    @classmethod
    def _unstack(cls, components: LowRank) -> dict[str, Any]:
        return {
            "mean": components.means[0],
            "loadings": components.loadings[0],
            "noise_variance": float(components.noise[0, 0]),
        }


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
    _default_floor: ClassVar[float] = 0.005

    def __post_init__(self) -> None:
        self._check_loadings()
        noise = _variances("noise_variances", self.noise_variances, self.mean.shape)
        self._set(noise_variances=noise)

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, less the rotations of W."""
        return 2 * len(self.mean) + free_loadings(*self.loadings.shape)

    @property
    def uniquenesses(self) -> Array:
        """The fraction of each column's variance that is noise: 1 - its communality."""
        return self.noise_variances / self._deviations**2

    @property
    def standardised_loadings(self) -> Array:
        """The d x k correlations of the columns with the factors."""
        return self.loadings / self._deviations[:, None]

    def varimax(self) -> Self:
        """The same distribution, its factors turned so that each loads on few columns.

        Rows are Kaiser-normalised, and factors sorted by size, as in R's ``factanal``.
        By default R stops turning sooner, so its third decimal can differ.
        """
        rotated = rotation.varimax(self.standardised_loadings)
        return replace(self, loadings=rotated * self._deviations[:, None])

    def promax(self, power: float = 4) -> ObliqueFactors:
        """Simpler loadings still, at the price of correlated factors, as in R."""
        if not power > 1:
            raise ValueError(f"power must be greater than 1, not {power!r}.")
        return ObliqueFactors(*rotation.promax(self.standardised_loadings, power))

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
        unless values are missing.
        """
        return likelihood_ratio(
            self, float(self.uniquenesses.min()), X, n, sample_weight
        )

    @property
    def _deviations(self) -> Array:
        return np.asarray(np.sqrt((self.loadings**2).sum(1) + self.noise_variances))

    def _stack(self) -> LowRank:
        W, noise = self.loadings[None], self.noise_variances[None]
        return LowRank(np.ones(1), self.mean[None], 0.0, W, noise, (COMPONENTS,))

    @classmethod
    def _unstack(cls, components: LowRank) -> dict[str, Any]:
        return {
            "mean": components.means[0],
            "loadings": components.loadings[0],
            "noise_variances": components.noise[0],
        }


@dataclass(frozen=True, eq=False)
class FactorMixture(Mixture):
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

    def __post_init__(self) -> None:
        K, d = self._check_components()
        self._set(
            loadings=as_parameter("loadings", self.loadings, (K, d, None)),
            noise_variances=_variances("noise_variances", self.noise_variances, (d,)),
        )

    @property
    def n_parameters(self) -> int:
        """The number of free parameters, less the rotations of each W."""
        K, d, k = map(int, self.loadings.shape)
        return K - 1 + K * (d + free_loadings(d, k)) + d

    @property
    def covariances(self) -> Array:
        """The K matrices ``W_c W_c^T + Psi``, each d x d."""
        return self._stack().covariances

    def _stack(self) -> LowRank:
        noise = np.tile(self.noise_variances, (len(self.weights), 1))
        return LowRank(
            self.weights, self.means, 0.0, self.loadings, noise, (COMPONENTS,)
        )

    @classmethod
    def _unstack(cls, components: LowRank) -> dict[str, Any]:
        return {
            "weights": components.weights,
            "means": components.means,
            "loadings": components.loadings,
            "noise_variances": components.noise[0],
        }
