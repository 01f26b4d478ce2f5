"""Gaussians generated as x = mu + W z + e: a fast E-step for ``steps.factor_analysis``.

With no factors at all (k = 0) these are the diagonal and spherical mixtures.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._base.checks import require_room
from .._base.linalg import positive_columns
from .._base.types import Array, Mask
from .._data.blocks import Block, Layout
from ..steps import factor_analysis
from ..steps.factor_analysis import Moments, pooled_ratio
from ..steps.gaussian import LOG_2PI
from .components import ON_FLOOR, Components, Posterior, split_vector


class Statistics(NamedTuple):
    """The M-step's moments, but of the noise e = x - mu - W z in place of x.

    Regressing e on (z, 1) leaves the same residuals as regressing x, and its
    coefficients are the change in (W, mu). Being small, e loses no digits on the way.
    """

    moments: Moments
    residual: Array  # K x d: the sum of r E[e_j | o]^2
    predicted: (
        Array  # what the model expects of it: the sum of r (psi_j - Var[e_j | o])
    )


@dataclass(frozen=True, eq=False)
class LowRank(Components):
    """Each covariance is W W' + Psi, with Psi diagonal."""

    loadings: Array  # K x d x k
    noise: Array  # K x d: the diagonal of Psi
    pooled: tuple[int, ...] = ()  # which of COMPONENTS and COLUMNS share a variance

    @property
    def layout(self) -> Layout:
        return Layout(len(self.weights), self.loadings.shape[2])

    @property
    def covariances(self) -> Array:
        """K x d x d, for the reader who asks. Fitting and scoring never do."""
        K, d = self.means.shape
        require_room(K, d)
        return self.loadings @ self.loadings.mT + self.noise[:, None, :] * np.eye(d)

    @cached_property
    def _aligned(self) -> tuple[Array, Array]:
        """W R and R, for the rotation R that makes W' Psi^-1 W diagonal.

        The E-step works in this basis: a tiny psi_j then makes one entry of the
        precision of z huge, and does not swamp the digits of all the others.
        """
        W = self.loadings
        if W.shape[2] < 2:
            return W, np.ones((len(W), W.shape[2], W.shape[2]))
        R = np.linalg.eigh(W.mT @ (W / self.noise[:, :, None]))[1][:, :, ::-1]
        return W @ R, R

    def infer(self, block: Block) -> Posterior:
        W, psi = self._aligned[0], self.noise
        e = block.x - self.means[:, :, None]
        observed = block.observed
        if not block.complete:
            e *= observed
        z = factor_analysis.posterior(W, psi, e, block.patterns, block.pattern_of)
        if W.size:
            e -= W @ z.mean
            if not block.complete:
                e *= observed
        # P(o) = P(o | z) P(z) / P(z | o) for any z, and so at z = E[z | o].
        misfit = ((1 / psi)[:, None] @ np.square(e))[:, 0] + np.square(z.mean).sum(1)
        log_det = z.log_det + (LOG_2PI + np.log(psi)) @ observed
        return Posterior(-(misfit + log_det) / 2, z, e, block.x)

    def sums(self, block: Block, posterior: Posterior, r: Array) -> list[Array]:
        """A, B, and the residual and predicted sums of ``Statistics``.

        Where x_j is observed, e_j is uncertain only through z. Where it is missing,
        e_j is independent of all that was seen, and keeps its prior N(0, psi_j).
        """
        assert posterior.latent is not None
        W, e, z = self._aligned[0], posterior.residuals, posterior.latent.mean
        K, d, k = W.shape
        share = block.per_pattern(r)
        G = posterior.latent.covariance * share[:, :, None, None]
        if block.complete:
            WG = W @ G[:, 0]
        else:
            by_column = block.patterns.T @ G.reshape(K, len(block.patterns), -1)
            WG = np.einsum("cji,cjil->cjl", W, by_column.reshape(K, d, k, k))
        z1 = np.concatenate([z, np.ones((K, 1, z.shape[2]))], axis=1)
        weighted = (z1 * r[:, None, :]).mT
        A, B = e @ weighted, z1 @ weighted
        A[:, :, :k] -= WG
        B[:, :k, :k] += G.sum(axis=1)
        residual = (np.square(e) @ r[:, :, None])[:, :, 0]
        predicted = self.noise * (share @ block.patterns) - (WG * W).sum(axis=2)
        return [A, B, residual, predicted]

    def statistics(self, *sums: Array) -> Statistics:
        A, B, residual, predicted = sums
        N = B[:, -1, -1]
        ee = residual + self.noise * N[:, None] - predicted
        return Statistics(Moments(N, A, B, ee), residual, predicted)

    def m_step(self, statistics: Statistics, held: Collection[str] = ()) -> Self:
        s, k = statistics.moments, self.loadings.shape[2]
        # A coefficient that may not change drops out of the regression.
        free = slice(k if "loadings" in held else 0, k if "means" in held else k + 1)
        s = Moments(s.N, s.A[:, :, free], s.B[:, free, free], s.xx)
        change = np.zeros(statistics.moments.A.shape)
        pi, change[:, :, free], psi = factor_analysis.m_step(s, self.pooled)
        return self._with(
            self.weights if "weights" in held else pi,
            self.means + change[:, :, k],
            self.loadings + change[:, :, :k] @ self._aligned[1].mT,
            self.noise if "variances" in held else psi,
        )

    def _expanded_step(
        self, statistics: Statistics, held: Collection[str] = ()
    ) -> Self | None:
        """A longer M-step with the same fixed points. The loop checks it before use.

        Parameter expansion: the inferred z may not be quite N(0, I), so move their
        mean and spread into mu and W. And scale psi_j by the residual seen over that
        predicted: plain EM makes only a part of that move, ever less as psi_j -> 0.
        """
        if not self.loadings.size:
            return None
        s, residual, predicted = statistics
        new, R = self.m_step(statistics, held), self._aligned[1]
        W, psi, zz = new.loadings, new.noise, s.B / s.N[:, None, None]
        centre = R @ zz[:, :-1, -1:]
        if "means" in held:
            centre[...] = 0
        means = new.means + (W @ centre)[:, :, 0]
        if "loadings" not in held:
            W = W @ np.linalg.cholesky(R @ zz[:, :-1, :-1] @ R.mT - centre @ centre.mT)
        if "variances" not in held:
            growth = pooled_ratio(residual, predicted, self.pooled)
            psi = self.noise * growth.clip(0.01, 100)
        return self._with(new.weights, means, W, psi)

    def _with(self, weights: Array, means: Array, W: Array, noise: Array) -> Self:
        noise = np.maximum(noise, self.floor)
        return type(self)(weights, means, self.floor, W, noise, self.pooled)

    def latent_coordinates(self, posterior: Posterior) -> Array:
        """K x k x B: E[z | o, c], in the basis of the loadings."""
        assert posterior.latent is not None
        return np.asarray(self._aligned[1] @ posterior.latent.mean)

    def expected_rows(self, posterior: Posterior) -> Array:
        z = self.latent_coordinates(posterior)
        return self.means[:, :, None] + self.loadings @ z

    def over_missing(self, posterior: Posterior, missing: Mask) -> Self:
        assert posterior.latent is not None
        root = np.linalg.cholesky(posterior.latent.covariance[:, 0])
        return replace(
            self,
            weights=self.responsibilities(posterior)[0][:, 0],
            means=self.expected_rows(posterior)[:, missing, 0],
            loadings=self._aligned[0][:, missing] @ root,
            noise=self.noise[:, missing],
        )

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        _, d, k = self.loadings.shape
        z, e = rng.standard_normal((n, k)), rng.standard_normal((n, d))
        x = self.means[c] + z @ self.loadings[c].T + e * np.sqrt(self.noise[c])
        return np.asarray(x)

    def mapped(self, shift: Array, scale: Array) -> Self:
        means, W = shift + scale * self.means, scale[:, None] * self.loadings
        noise = scale**2 * self.noise
        return type(self)(self.weights, means, self.floor, W, noise, self.pooled)

    def with_floor(self, floor: float) -> Self:
        return replace(self, floor=floor, noise=np.maximum(self.noise, floor))

    def least_variances(self) -> Array:
        return self.noise

    def on_floor(self) -> Mask:
        return self.noise < ON_FLOOR * self.floor

    def n_collapsed(self) -> int:
        """A column without noise is harmless while the factors give it variance."""
        if not self.on_floor().any():
            return 0
        count = 0
        for W, low in zip(self.loadings, self.on_floor(), strict=True):
            spanned = np.linalg.svd(W[low], compute_uv=False) ** 2 > self.floor
            count += int(low.sum() - spanned.sum())
        return count

    def tidied(self, like: Self) -> Self:
        """Also rotate the factors, strongest first, as PCA orders its axes."""
        c = np.lexsort(like.means.T[::-1])
        W = positive_columns(self._aligned[0])
        return self._with(self.weights[c], self.means[c], W[c], self.noise[c])

    def to_vector(self) -> Array:
        log_weights, log_noise = np.log(self.weights.clip(1e-300)), np.log(self.noise)
        return np.concatenate([log_weights, self.means, self.loadings, log_noise], None)

    def from_vector(self, vector: Array) -> Self:
        parts = (self.weights, self.means, self.loadings, self.noise)
        weights, means, W, log_noise = split_vector(vector, *parts)
        noise = np.exp(pooled_ratio(log_noise, np.ones(1), self.pooled))
        return self._with(weights, means, W, noise)


def free_loadings(d: int, k: int) -> int:
    """W has d k entries, but k (k - 1) / 2 rotations leave W W' unchanged."""
    k = min(k, d)
    return d * k - k * (k - 1) // 2


def degrees_of_freedom(d: int, k: int) -> int:
    """How many fewer numbers W W' + Psi has than a free covariance."""
    return d * (d + 1) // 2 - free_loadings(d, k) - d
