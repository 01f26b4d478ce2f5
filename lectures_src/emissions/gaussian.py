"""Gaussians with any covariance: a fast E-step for ``steps.mixture``."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from ..base import Array, Index, Mask
from ..base.checks import as_parameter
from ..base.linalg import product
from ..base.summary import SummaryTable
from ..data import Data
from ..data.blocks import Block, Layout
from ..steps import gaussian, mixture
from ..steps.gaussian import LOG_2PI, Conditional
from .base import ON_FLOOR, Emission

FLOOR = 1e-10  # of a column's variance: clusters 10,000 deviations apart stay above it
LEAST_FLOOR = 1e-14  # a smaller variance is lost in the rounding of the others
FEW_COLUMNS = 16  # with more, there are too many products of two columns to be quick
# Expanding (x - mu)^2 / variance cancels terms of this size, and so loses three digits.
LARGEST_COEFFICIENT = 1e3


class Posterior(NamedTuple):
    """What one block of rows says under each component."""

    latent: Conditional | None  # the missing values, or the factors
    residuals: Array  # K x d x B
    rows: Array  # a dense model completes them, once per component, and appends a 1


class Gaussians(Emission):
    """What dense and low-rank covariances have in common."""

    softness, has_zeros = 0.0, False
    means: Array

    @property
    @abstractmethod
    def covariances(self) -> Array:
        """K x d x d."""

    @property
    @abstractmethod
    def variances(self) -> Array:
        """K x d: their diagonals."""

    @abstractmethod
    def least_variances(self) -> Array:
        """K x d: the variances that the floor holds up."""

    @abstractmethod
    def expected_rows(self, posterior: Posterior) -> Array:
        """K x d x B values whose missing entries are E[m | o, c]."""

    def filled(self, block: Block, cache: Any, r: Array) -> Array:
        return np.asarray((self.expected_rows(cache) * r[:, None, :]).sum(axis=0))

    def centres(self) -> Array:
        return self.means

    def tables(self, columns: Sequence[str]) -> Iterator[SummaryTable]:
        K, variances = range(len(self.means)), self.variances.T
        least = variances.min(axis=1)
        yield SummaryTable("means", columns, K, self.means.T, scales=np.sqrt(least))
        yield SummaryTable("variances", columns, K, variances, scales=least)


@dataclass(frozen=True, eq=False)
class Dense(Gaussians):
    """Each covariance is kept as a root, Sigma = root root'.

    A variance of 1e-10 beside one of 1 keeps six digits in Sigma, and more in a root.
    """

    means: Array  # K x d
    roots: Array  # K x d x d
    tied: int = 0  # so many components in a row share one covariance
    floor: float = 0.0
    on_axes: bool = False  # whether each root's columns are its principal axes

    per_component = "means", "roots"

    def fitted(self, N: Array, mu: Array, Sigma: Array) -> Self:
        """Components with these covariances, or their average, raised to the floor."""
        if K := self.tied:
            by_start = Sigma.reshape(-1, K, *Sigma.shape[1:])
            Sigma = mixture.tied(N.reshape(-1, K), by_start)
        variances, axes = gaussian.floored(Sigma, self.floor)
        roots = axes * np.sqrt(variances)[:, None, :]
        roots = roots.repeat(K, axis=0) if K else roots
        return type(self)(mu, roots, K, self.floor, on_axes=True)

    @property
    def covariances(self) -> Array:
        return self.roots @ self.roots.mT

    @property
    def variances(self) -> Array:
        return np.asarray(np.square(self.roots).sum(axis=2))

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """Each covariance's principal axes, and the standard deviations along them."""
        if not self.on_axes:
            return np.linalg.svd(self.roots)[:2]
        deviations = np.sqrt(np.einsum("cij,cij->cj", self.roots, self.roots))
        return self.roots / deviations[:, None, :], deviations

    @cached_property
    def _whitening(self) -> tuple[Array, Array]:
        """The K maps from (x, 1) to y = root^-1 (x - mu), and log det(2 pi Sigma)."""
        A: Array
        if self.on_axes:
            axes, sd = self.spectrum
            A, log_det = axes.mT / sd[:, :, None], np.log(sd).sum(axis=1)
        else:
            A, log_det = np.linalg.inv(self.roots), np.linalg.slogdet(self.roots)[1]
        A1 = np.concatenate([A, A @ -self.means[:, :, None]], axis=2)
        return A1, (2 * log_det + self.means.shape[1] * LOG_2PI)[:, None]

    @cached_property
    def _precision(self) -> Array:
        """K x d x (d + 1): takes (x, 1) to Sigma^-1 (x - mu)."""
        whiten = self._whitening[0]
        return whiten[:, :, :-1].mT @ whiten

    @cached_property
    def _quadratic(self) -> Array | None:
        """log P(x | c) is linear in the products x_j x_l. These are its coefficients.

        With few columns, one matrix product then serves all components, in each step.
        None if whitening is quicker, or if digits are at risk.
        """
        (K, d), (whiten, log_det) = self.shape, self._whitening
        if K == 1 or d > FEW_COLUMNS or (d + 1) * (d + 2) > 3 * K * d:
            return None
        pairs, halves, _ = _pairs(d)
        theta = (whiten.mT @ whiten).reshape(K, -1).take(pairs, axis=1)
        if not theta.max() < LARGEST_COEFFICIENT:
            return None
        theta *= halves
        theta[:, -1:] -= log_det / 2
        return theta

    def log_density(self, block: Block) -> tuple[Array, Posterior | Array]:
        # Only a fit's blocks have room, and only they are in standard units.
        if block.room and block.complete and self._quadratic is not None:
            # Once they outgrow the cache, to make them again is quicker than to fetch.
            products = block.derived("products", _products, share=1 / 16)
            return self._quadratic @ products, products
        x1, latent, (whiten, log_det) = block.with_ones(), None, self._whitening
        if not block.complete:
            m = block.missing.astype(np.intp)
            entries = (slice(None), m[block.pattern_of].T, np.arange(x1.shape[1]))
            latent = gaussian.condition(
                self._precision[:, m[:, :, None], m[:, None, :]],
                -product(self._precision, x1)[entries],
                block.pattern_of,
            )
            K = len(self.means)
            x1 = x1[None].repeat(K, axis=0) if K > 1 else x1[None]
            x1[entries] = latent.mean
            # P(o) = P(o, m) / P(m | o) for any m, and so at m = E[m | o].
            log_det = log_det + (latent.log_det - m.shape[1] * LOG_2PI)
        y = product(whiten, x1)
        return gaussian.log_density(y, log_det), Posterior(latent, y, x1)

    def sums(self, block: Block, cache: Posterior | Array, r: Array) -> list[Any]:
        """N, the sum of r y (x, 1)', and C; or else the sum of r times the products."""
        if not isinstance(cache, Posterior):
            return [0, 0, 0, cache @ r.T]
        (K, d), y = self.shape, cache.residuals
        C = np.zeros((K, 1, 1))
        y *= r[:, None, :]  # in place, to stay in the cache: this is y's last use
        if cache.latent is not None:
            m = block.missing.astype(np.intp)
            cell = (d * m[:, :, None] + m[:, None, :]).ravel()
            terms = cache.latent.covariance * block.per_pattern(r)[:, :, None, None]
            sums = [np.bincount(cell, term.ravel(), d * d) for term in terms]
            C = np.reshape(sums, (K, d, d))
        return [r.sum(axis=1), product(y, cache.rows.mT), C, 0]

    def moments(self, sums: list[Array]) -> mixture.Moments:
        N, yx, C, products = sums
        if np.ndim(products):
            xx = products.T.take(_pairs(self.shape[1])[2], axis=1)
            N, yx = N + xx[:, -1, -1], yx + self._whitening[0] @ xx
            C = C + np.zeros((len(N), 1, 1))
        # Sums about the current means are small, so subtracting loses no digits.
        about_mu = self.roots @ yx  # the sum of r (x - mu) (x, 1)'
        drift = about_mu[:, :, -1]
        mean = self.means + drift / N[:, None]
        scatter = about_mu[:, :, :-1] - drift[:, :, None] * mean[:, None, :]
        return mixture.Moments(N, mean, (scatter + scatter.mT) / 2, C)

    def m_step(self, sums: list[Array], held: Collection[str] = ()) -> Self:
        s = self.moments(sums)
        s = mixture.about(self.means, s) if "means" in held else s
        mu, Sigma = mixture.m_step(s)
        if "variances" in held:
            return self._with(means=mu)
        return self.fitted(s.N, mu, Sigma)

    def started(self, data: Data, r: Array) -> Self:
        new = super().started(data, r)
        return new.at([new.means, blended(new.covariances, r)])

    def coordinates(self) -> list[Array]:
        return [self.means, self.covariances]

    def at(self, coordinates: list[Array]) -> Self:
        return self.fitted(np.ones(len(self.means)), *coordinates)

    def with_floor(self, floor: float | None, held: Collection[str] = ()) -> Self:
        (axes, sd), floor = self.spectrum, least_variance(floor, held)
        roots = axes * np.maximum(sd, np.sqrt(floor))[:, None, :]
        return self._with(roots=roots, floor=floor, on_axes=True)

    def least_variances(self) -> Array:
        return self.spectrum[1] ** 2

    def on_floor(self) -> Mask:
        low = self.least_variances() < ON_FLOOR * self.floor
        part = np.square(self.spectrum[0]) @ low[:, :, None].astype(float)
        return np.asarray(part[:, :, 0] > 1e-6)

    def n_collapsed(self, N: Array, data: Data) -> Index:
        return np.asarray((self.least_variances() < ON_FLOOR * self.floor).sum(axis=1))

    def layout(self) -> Layout:
        return Layout(len(self.means))

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        K, d = self.shape
        entries = (d + (int(data.together.sum()) if data else d * d)) // 2
        return {"means": K * d, "variances": entries * (1 if self.tied else K)}

    def expected_rows(self, posterior: Posterior) -> Array:
        return posterior.rows[..., :-1, :]

    def over_missing(self, cache: Any, missing: Mask) -> Self:
        roots = np.linalg.cholesky(cache.latent.covariance[:, 0])
        return self._with(means=cache.latent.mean[:, :, 0], roots=roots, on_axes=False)

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        y = rng.standard_normal((n, self.means.shape[1]))
        return np.asarray(self.means[c] + y @ self.roots[c].T)

    def mapped(self, shift: Array, scale: Array) -> Self:
        means, roots = shift + scale * self.means, scale[:, None] * self.roots
        return type(self)(means, roots, self.tied, self.floor)

    def tables(self, columns: Sequence[str]) -> Iterator[SummaryTable]:
        yield from super().tables(columns)
        if len(columns) > 1 and self.tied:
            yield covariance_table("covariance", columns, self.covariances[0])
        elif len(columns) > 1:
            for c, S in enumerate(self.covariances):
                yield covariance_table(f"covariance {c}", columns, S)


def least_variance(floor: float | None, held: Collection[str]) -> float:
    """The floor that applies when a reader gives this one."""
    if floor is not None and not 0 <= as_parameter("floor", floor, ()) < 1:
        raise ValueError(
            f"floor is a fraction of each column's variance, so it must be at least 0 "
            f"and below 1, not {floor!r}."
        )
    floor = FLOOR if floor is None else max(float(floor), LEAST_FLOOR)
    return 0.0 if "variances" in held else floor


def blended(spreads: Array, r: Array) -> Array:
    """Each cell gets one more row with the pooled spread, or it might collapse."""
    N = r.sum(axis=2, keepdims=True)
    own = N * spreads.reshape(*r.shape[:2], -1)
    pooled = own.sum(axis=1, keepdims=True) / N.sum(axis=1, keepdims=True)
    return np.reshape((own + pooled) / (N + 1), spreads.shape)


def covariance_table(name: str, columns: Sequence[str], S: Array) -> SummaryTable:
    scales = np.outer(np.sqrt(S.diagonal()), np.sqrt(S.diagonal()))
    return SummaryTable(name, columns, columns, S, scales=scales)


@lru_cache(maxsize=FEW_COLUMNS)
def _pairs(d: int) -> tuple[Index, Array, Index]:
    """The pairs j <= l: their flat positions, factor in -x'Qx / 2, and numbers."""
    j, l = np.triu_indices(d + 1)
    place = np.empty((d + 1, d + 1), np.intp)
    place[j, l] = place[l, j] = np.arange(len(j))
    return (d + 1) * j + l, np.where(j == l, -0.5, -1.0), place


def _products(block: Block) -> Array:
    """The upper triangle of (x, 1) (x, 1)', row by row, for each x in the block."""
    x, (d, B), start = block.x, block.x.shape, 0
    products = np.empty(((d + 1) * (d + 2) // 2, B))
    for j in range(d):
        stop = start + d - j
        np.multiply(x[j], x[j:], out=products[start:stop])
        products[stop], start = x[j], stop + 1
    products[-1] = 1
    return products
