"""Gaussians with any covariance: a fast E-step for ``steps.mixture``."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._base.linalg import product
from .._base.types import Array, Mask
from .._data.blocks import Block, Layout
from .._data.data import Data
from ..steps import gaussian, mixture
from ..steps.gaussian import LOG_2PI
from ..steps.mixture import Moments
from . import quadratic
from .components import ON_FLOOR, Components, Posterior, split_vector


@dataclass(frozen=True, eq=False)
class Dense(Components):
    """Each covariance is kept as a root, Sigma = root root'.

    A variance of 1e-10 beside one of 1 keeps six digits in Sigma, and more in a root.
    """

    roots: Array  # K x d x d
    tied: bool = False

    @classmethod
    def of(
        cls, pi: Array, mu: Array, Sigma: Array, floor: float, tied: bool = False
    ) -> Self:
        """Components with these covariances, or their average, raised to the floor."""
        if tied:
            one = gaussian.floored(mixture.tied(pi, Sigma)[None], floor)
            variances, axes = (part.repeat(len(pi), axis=0) for part in one)
        else:
            variances, axes = gaussian.floored(Sigma, floor)
        return cls._along(axes, np.sqrt(variances), pi, mu, floor, tied)

    @classmethod
    def _along(
        cls, axes: Array, sd: Array, pi: Array, mu: Array, floor: float, tied: bool
    ) -> Self:
        """Known axes and standard deviations save every later decomposition."""
        new = cls(pi, mu, floor, axes * sd[:, None, :], tied)
        vars(new)["_own_spectrum"] = axes, sd
        return new

    @property
    def layout(self) -> Layout:
        return Layout(len(self.weights))

    @property
    def covariances(self) -> Array:
        return self.roots @ self.roots.mT

    @cached_property
    def _spectrum(self) -> tuple[Array, Array]:
        """Each covariance's principal axes, and the standard deviations along them."""
        return vars(self).get("_own_spectrum") or np.linalg.svd(self.roots)[:2]

    @cached_property
    def _whitening(self) -> tuple[Array, Array]:
        """The K maps from (x, 1) to y = root^-1 (x - mu), and log det(2 pi Sigma)."""
        if "_own_spectrum" in vars(self):  # root = axes diag(sd)
            axes, sd = vars(self)["_own_spectrum"]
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

    def e_step(self, data: Data) -> tuple[Moments, float]:
        quick = quadratic.e_step(*self._whitening, self.weights, data)
        return quick or super().e_step(data)

    def infer(self, block: Block) -> Posterior:
        x1, latent, (whiten, log_det) = block.with_ones(), None, self._whitening
        if not block.complete:
            m = block.missing.astype(np.intp)
            entries = (slice(None), m[block.pattern_of].T, np.arange(x1.shape[1]))
            latent = gaussian.condition(
                self._precision[:, m[:, :, None], m[:, None, :]],
                -product(self._precision, x1)[entries],
                block.pattern_of,
            )
            K = len(self.weights)
            x1 = x1[None].repeat(K, axis=0) if K > 1 else x1[None]
            x1[entries] = latent.mean
            # P(o) = P(o, m) / P(m | o) for any m, and so at m = E[m | o].
            log_det = log_det + (latent.log_det - m.shape[1] * LOG_2PI)
        y = product(whiten, x1)
        return Posterior(gaussian.log_density(y, log_det), latent, y, x1)

    def sums(self, block: Block, posterior: Posterior, r: Array) -> list[Array]:
        """N, the sum of r y (x, 1)', and C."""
        K, d = self.means.shape
        y = posterior.residuals
        y *= r[:, None, :]  # in place, to stay in the cache: this is y's last use
        yx = product(y, posterior.rows.mT)
        C = np.zeros((K, 1, 1))
        if posterior.latent is not None:
            m = block.missing.astype(np.intp)
            cell = (d * m[:, :, None] + m[:, None, :]).ravel()
            terms = posterior.latent.covariance * block.per_pattern(r)[:, :, None, None]
            sums = [np.bincount(cell, term.ravel(), d * d) for term in terms]
            C = np.reshape(sums, (K, d, d))
        return [r.sum(axis=1), yx, C]

    def statistics(self, *sums: Array) -> Moments:
        N, yx, C = sums
        # Sums about the current means are small, so subtracting loses no digits.
        about_mu = self.roots @ yx  # the sum of r (x - mu) (x, 1)'
        drift = about_mu[:, :, -1]
        mean = self.means + drift / N[:, None]
        scatter = about_mu[:, :, :-1] - drift[:, :, None] * mean[:, None, :]
        return Moments(N, mean, (scatter + scatter.mT) / 2, C)

    def m_step(self, statistics: Moments, held: Collection[str] = ()) -> Self:
        if "means" in held:
            statistics = mixture.about(self.means, statistics)
        pi, mu, Sigma = mixture.m_step(statistics)
        if "variances" in held:
            new = replace(self, weights=pi, means=mu)
        else:
            new = self.of(pi, mu, Sigma, self.floor, self.tied)
        return replace(new, weights=self.weights) if "weights" in held else new

    def expected_rows(self, posterior: Posterior) -> Array:
        return posterior.rows[..., :-1, :]

    def over_missing(self, posterior: Posterior, missing: Mask) -> Self:
        assert posterior.latent is not None
        return replace(
            self,
            weights=self.responsibilities(posterior)[0][:, 0],
            means=posterior.latent.mean[:, :, 0],
            roots=np.linalg.cholesky(posterior.latent.covariance[:, 0]),
        )

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        y = rng.standard_normal((n, self.means.shape[1]))
        return np.asarray(self.means[c] + y @ self.roots[c].T)

    def mapped(self, shift: Array, scale: Array) -> Self:
        means, roots = shift + scale * self.means, scale[:, None] * self.roots
        return type(self)(self.weights, means, self.floor, roots, self.tied)

    def with_floor(self, floor: float) -> Self:
        axes, sd = self._spectrum
        sd = np.maximum(sd, np.sqrt(floor))
        return self._along(axes, sd, self.weights, self.means, floor, self.tied)

    def least_variances(self) -> Array:
        return self._spectrum[1] ** 2

    def on_floor(self) -> Mask:
        low = self.least_variances() < ON_FLOOR * self.floor
        share = np.square(self._spectrum[0]) @ low[:, :, None].astype(float)
        return np.asarray(share[:, :, 0] > 1e-6)

    def n_collapsed(self) -> int:
        return int((self.least_variances() < ON_FLOOR * self.floor).sum())

    def tidied(self, like: Self) -> Self:
        c = np.lexsort(like.means.T[::-1])
        (axes, sd), pi, mu = self._spectrum, self.weights[c], self.means[c]
        return self._along(axes[c], sd[c], pi, mu, self.floor, self.tied)

    def to_vector(self) -> Array:
        parts = (np.log(np.maximum(self.weights, 1e-300)), self.means, self.covariances)
        return np.concatenate(parts, axis=None)

    def from_vector(self, vector: Array) -> Self:
        pi, mu, Sigma = split_vector(vector, self.weights, self.means, self.roots)
        return self.of(pi, mu, Sigma, self.floor, self.tied)
