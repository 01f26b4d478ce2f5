"""The Gaussian family as a reader writes it, and the emission that each shape needs."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..base import Array, Categories, Columns, Frozen
from ..base.checks import as_parameter, has_room, require_fittable, require_room
from ..steps.factor_analysis import COLUMNS
from .gaussian import Dense, Gaussians
from .low_rank import LowRank

_SHAPES = {
    "full": "symmetric",
    "tied": "all equal",
    "diag": "diagonal",
    "spherical": "multiples of the identity",
}


def check_covariance_type(covariance_type: str) -> None:
    if covariance_type not in tuple(_SHAPES):
        raise ValueError(
            f"covariance_type must be one of {', '.join(map(repr, _SHAPES))}, "
            f"not {covariance_type!r}."
        )


class GaussianFields(Frozen):
    """The three fields that describe Gaussian components, in a family or a model."""

    means: Array
    covariances: Array
    covariance_type: str
    # A fit also keeps what the covariances were made from, which has more digits.
    _roots = _noise = None

    @cached_property
    def variances(self) -> Array:
        """K x d: the diagonals of ``covariances``.

        A fitted diagonal or spherical model holds only these, however large d is.
        """
        if self._noise is None:
            return self.covariances.diagonal(0, 1, 2)
        return self._noise

    def _check_emission(self, K: int | None) -> int:
        """Check the fields of K components, and count their columns."""
        check_covariance_type(shape := self.covariance_type)
        K, d = (means := as_parameter("means", self.means, (K, None))).shape
        Sigma = as_parameter("covariances", self.covariances, (K, d, d))
        vars(self).update(means=means, covariances=Sigma)
        check_covariances("covariances", Sigma)
        if not _agree(Sigma, self._emission().covariances):
            raise ValueError(
                f"With covariance_type={shape!r} the covariances must be "
                f"{_SHAPES[shape]}. Change them, or use 'full'."
            )
        return int(d)

    def _emission(self) -> Gaussians:
        if self.covariance_type in ("diag", "spherical"):
            return _diagonal(self.means, self.variances, self.covariance_type)
        tied, roots = len(self.means) * (self.covariance_type == "tied"), self._roots
        if roots is None:
            roots = np.linalg.cholesky(self.covariances[[0] * tied or slice(None)])
        return Dense(self.means, roots, tied)

    def _fields(self, emission: Any, columns: Columns = None) -> dict[str, Any]:
        if isinstance(emission, LowRank):
            shape = "spherical" if emission.pooled else "diag"
            own = {"_noise": emission.noise}
        else:
            shape = "tied" if emission.tied else "full"
            own = {"_roots": emission.roots, "covariances": emission.covariances}
        return {"means": emission.means, "covariance_type": shape, **own}

    def _with(self, **changes: Any) -> Self:
        new = super()._with(**changes)
        if "_noise" in changes:  # d may be large, so they are made on request
            vars(new).pop("covariances", None)
        return new

    @cached_property
    def _covariances(self) -> Array:
        K, d = self.means.shape
        require_room(K, d, "These are diagonal: ask for variances.")
        return as_parameter("covariances", self._emission().covariances, (K, d, d))

    if not TYPE_CHECKING:  # or mypy would accept any misspelt attribute

        def __getattr__(self, name: str) -> Any:
            if name == "covariances" and self._noise is not None:
                return self._covariances
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        shown = [f.name for f in fields(self)]  # type: ignore[arg-type]
        if "covariances" not in vars(self) and not has_room(*self.means.shape):
            shown[shown.index("covariances")] = "variances"
        listed = ", ".join(f"{name}={getattr(self, name)!r}" for name in shown)
        return f"{type(self).__qualname__}({listed})"


@dataclass(frozen=True, eq=False, repr=False)
class Normal(GaussianFields):
    """The family ``"gaussian"``. Its fields are as in :class:`GaussianMixture`."""

    means: Array
    covariances: Array
    covariance_type: str = "full"

    def __post_init__(self) -> None:
        self._check_emission(None)

    @classmethod
    def blank(cls, K: int, categories: Categories, covariance_type: str) -> Gaussians:
        d = len(categories)
        if covariance_type in ("diag", "spherical"):
            return _diagonal(np.zeros((K, d)), np.ones((K, d)), covariance_type)
        require_fittable(K, d)
        roots, tied = np.tile(np.eye(d), (K, 1, 1)), K * (covariance_type == "tied")
        return Dense(np.zeros((K, d)), roots, tied, on_axes=True)


def _diagonal(means: Array, noise: Array, shape: str) -> LowRank:
    """Diagonal components are factor models with no factors."""
    pooled = (COLUMNS,) if shape == "spherical" else ()
    noise = np.zeros(means.shape) + noise.mean(axis=pooled, keepdims=True)
    return LowRank(means, np.zeros((*means.shape, 0)), noise, len(means), pooled)


def _agree(A: Array, B: Array) -> bool:
    """Are two stacks of covariances equal to rounding, whatever their units?"""
    deviations = np.sqrt(np.abs(A.diagonal(0, -2, -1)))
    units = deviations[..., :, None] * deviations[..., None, :]
    return bool((np.abs(A - B) <= 1e-6 * units).all())


def check_covariances(name: str, covariances: Array) -> None:
    if not _agree(covariances, covariances.mT):
        raise ValueError(f"{name} must be symmetric. Fill in both triangles.")
    try:
        np.linalg.cholesky(covariances)
    except np.linalg.LinAlgError:
        raise ValueError(
            f"{name} must be positive definite: as given, some combination of the "
            "columns has a variance of zero or less. Check for a repeated column or a "
            "mistyped entry."
        ) from None
