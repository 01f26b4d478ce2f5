"""Gaussians generated as x = mu + W z + e: a fast E-step for ``steps.factor_analysis``.

With no factors at all (k = 0) these are the diagonal and spherical mixtures.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..base import Array, Index, Mask
from ..base.checks import require_room
from ..base.linalg import centred_rows, leading_axes, positive_columns
from ..data import Data
from ..data.blocks import Block, Layout
from ..steps import factor_analysis
from ..steps.factor_analysis import COLUMNS, Moments, pooled_ratio
from ..steps.gaussian import LOG_2PI
from .base import ON_FLOOR
from .gaussian import Gaussians, Posterior, blended, least_variance

MOST_RANKED = 500  # loadings: the rank of a matrix with that many rows is quick


@dataclass(frozen=True, eq=False)
class LowRank(Gaussians):
    """Each covariance is W W' + Psi, with Psi diagonal."""

    means: Array  # K x d
    loadings: Array  # K x d x k
    noise: Array  # K x d: the diagonal of Psi
    K: int  # of each start, when several are side by side
    pooled: tuple[int, ...] = ()  # which of COMPONENTS and COLUMNS share a variance
    floor: float = 0.0

    per_component = "means", "loadings", "noise"

    @property
    def covariances(self) -> Array:
        """K x d x d, for the reader who asks. Fitting and scoring never do."""
        K, d = self.shape
        require_room(K, d)
        return self.loadings @ self.loadings.mT + self.noise[:, None, :] * np.eye(d)

    @property
    def variances(self) -> Array:
        return np.asarray(np.square(self.loadings).sum(axis=2) + self.noise)

    @cached_property
    def aligned(self) -> tuple[Array, Array]:
        """W R and R, for the rotation R that makes W' Psi^-1 W diagonal.

        The E-step works in this basis: a tiny psi_j then makes one entry of the
        precision of z huge, and does not swamp the digits of all the others.
        """
        W = self.loadings
        if W.shape[2] < 2:
            return W, np.ones((len(W), W.shape[2], W.shape[2]))
        R = np.linalg.eigh(W.mT @ (W / self.noise[:, :, None]))[1][:, :, ::-1]
        return W @ R, R

    def log_density(self, block: Block) -> tuple[Array, Posterior]:
        W, psi = self.aligned[0], self.noise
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
        return -(misfit + log_det) / 2, Posterior(z, e, block.x)

    def sums(self, block: Block, cache: Any, r: Array) -> list[Array]:
        """The M-step's A and B, but of the noise e = x - mu - W z in place of x.

        Then two K x d sums: the residual, of r E[e_j | o]^2, and what the model
        predicts for it, of r (psi_j - Var[e_j | o]).

        Where x_j is observed, e_j is uncertain only through z. Where it is missing,
        e_j is independent of all that was seen, and keeps its prior N(0, psi_j).
        """
        W, e, z = self.aligned[0], cache.residuals, cache.latent.mean
        K, d, k = W.shape
        counts = block.per_pattern(r)
        G = cache.latent.covariance * counts[:, :, None, None]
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
        predicted = self.noise * (counts @ block.patterns) - (WG * W).sum(axis=2)
        return [A, B, residual, predicted]

    def m_step(self, sums: list[Array], held: Collection[str] = ()) -> Self:
        """Regress e on (z, 1). The residuals are those of regressing x.

        The coefficients are the change in (W, mu). Being small, e loses no digits.
        """
        (A, B, residual, predicted), k = sums, self.loadings.shape[2]
        N, change = B[:, -1, -1], np.zeros(A.shape)
        ee = residual + self.noise * N[:, None] - predicted
        # A coefficient that may not change drops out of the regression.
        free = slice(k if "loadings" in held else 0, k if "means" in held else k + 1)
        s = Moments(*map(self._by_start, (N, A[..., free], B[:, free, free], ee)))
        self._by_start(change)[..., free], psi = factor_analysis.m_step(s, self.pooled)
        return self.fitted(
            self.means + change[:, :, k],
            self.loadings + change[:, :, :k] @ self.aligned[1].mT,
            self.noise if "variances" in held else psi.reshape(self.shape),
        )

    def score(self, sums: list[Array]) -> tuple[Array, Array]:
        """The log-likelihood's gradient in (W, mu), and in the K x d noise variances.

        It is that of the ELBO, which touches the log-likelihood here.
        """
        A, _, residual, predicted = sums
        by_W = A / self.noise[:, :, None]  # Psi^-1 sum E[e (z, 1)']
        by_W[:, :, :-1] = by_W[:, :, :-1] @ self.aligned[1].mT
        return by_W, (residual - predicted) / (2 * self.noise**2)

    def expanded_step(self, sums: Any, held: Collection[str], new: Any) -> Self | None:
        """A longer M-step with the same fixed points. The loop checks it before use.

        Parameter expansion: the inferred z may not be quite N(0, I), so move their
        mean and spread into mu and W. And scale psi_j by the residual seen over that
        predicted: plain EM makes only a part of that move, ever less as psi_j -> 0.
        """
        if not self.loadings.size:
            return None
        _, B, residual, predicted = sums
        new, R = new or self.m_step(sums, held), self.aligned[1]
        W, psi, zz = new.loadings, new.noise, B / B[:, -1:, -1:]
        centre = R @ zz[:, :-1, -1:]
        if "means" in held:
            centre[...] = 0
        means = new.means + (W @ centre)[:, :, 0]
        if "loadings" not in held:
            W = W @ np.linalg.cholesky(R @ zz[:, :-1, :-1] @ R.mT - centre @ centre.mT)
        if "variances" not in held:
            psi = self.noise * self.pool(residual, predicted).clip(0.01, 100)
        return self.fitted(means, W, psi)

    def fitted(self, means: Array, W: Array, noise: Array) -> Self:
        """Components with these parameters, their noise raised to the floor."""
        noise = np.maximum(noise, self.floor)
        return type(self)(means, W, noise, self.K, self.pooled, self.floor)

    def pool(self, above: Array, below: Array | float = 1) -> Array:
        """Divide K x d sums, after adding up those that belong to one variance."""
        above, below = map(self._by_start, np.broadcast_arrays(above, below))
        return pooled_ratio(above, below, self.pooled).reshape(-1, self.shape[1])

    def _by_start(self, array: Array) -> Array:
        return array.reshape(len(array) // self.K, self.K, *array.shape[1:])

    def coordinates(self) -> list[Array]:
        return [self.means, self.loadings, np.log(self.noise)]

    def at(self, coordinates: list[Array]) -> Self:
        means, W, log_noise = coordinates
        return self.fitted(means, W, np.exp(self.pool(log_noise)))

    def started(self, data: Data, r: Array) -> Self:
        """Loadings of 0 would never move, so give each cell its own principal axes."""
        if not (k := self.loadings.shape[2]):
            new = super().started(data, r)
            return new.fitted(new.means, new.loadings, blended(new.noise, r))
        (X, weights), r = data.rows(), r.reshape(-1, data.T)
        X, cells = np.nan_to_num(X, copy=False), r >= r.max(axis=1, keepdims=True)
        means, Ds = zip(*(centred_rows(X[c], weights[c]) for c in cells), strict=True)
        N, own = (cells @ weights)[:, None], [np.square(D).sum(axis=0) for D in Ds]
        # Starts that guess different amounts of noise lead to different maxima.
        fraction = np.resize([0.5, 0.2, 0.8], len(r) // self.K).repeat(self.K)[:, None]
        psi = np.maximum(fraction * self.pool(N * own, N), max(self.floor, 1e-10))
        W = [best_loadings(D, noise, k) for D, noise in zip(Ds, psi, strict=True)]
        return self.fitted(np.array(means), np.array(W), psi)

    def with_floor(self, floor: float | None, held: Collection[str] = ()) -> Self:
        floor = least_variance(floor, held)
        return replace(self, floor=floor, noise=np.maximum(self.noise, floor))

    def least_variances(self) -> Array:
        return self.noise

    def on_floor(self) -> Mask:
        return self.noise < ON_FLOOR * self.floor

    def n_collapsed(self, N: Array, data: Data) -> Index:
        """A column without noise is harmless while the factors give it variance."""
        low = self.on_floor()
        if not (low.any() and self.loadings.size):
            return np.asarray(low.sum(axis=1))
        spread = np.linalg.svd(self.loadings * low[:, :, None], compute_uv=False)
        return np.asarray(low.sum(axis=1) - (spread**2 > self.floor).sum(axis=1))

    def layout(self) -> Layout:
        k, one_scale = self.loadings.shape[2], COLUMNS in self.pooled
        return Layout(self.K, k, None, one_scale, constant_allowed=one_scale and k > 0)

    def n_free(self, data: Data | None = None) -> dict[str, int]:
        K, d, k = self.loadings.shape
        each = free_loadings(d, k)
        if data and k and COLUMNS not in self.pooled and d * k <= MOST_RANKED:
            each = seen_loadings(data.together, k)
        variances = self._by_start(self.noise).sum(axis=self.pooled).size
        return {"means": K * d, "loadings": K * each, "variances": variances}

    def latent_coordinates(self, posterior: Posterior) -> Array:
        """K x k x B: E[z | o, c], in the basis of the loadings."""
        assert posterior.latent is not None
        return np.asarray(self.aligned[1] @ posterior.latent.mean)

    def expected_rows(self, posterior: Posterior) -> Array:
        z = self.latent_coordinates(posterior)
        return self.means[:, :, None] + self.loadings @ z

    def over_missing(self, cache: Any, missing: Mask) -> Self:
        root = np.linalg.cholesky(cache.latent.covariance[:, 0])
        means, W = self.expected_rows(cache)[:, missing, 0], self.aligned[0][:, missing]
        return self._with(means=means, loadings=W @ root, noise=self.noise[:, missing])

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        return self.generate(c, rng.standard_normal((n, self.loadings.shape[2])), rng)

    def generate(self, c: int, z: Array, rng: np.random.Generator) -> Array:
        """The rows of component c for these n x k factors."""
        e = rng.standard_normal((len(z), self.shape[1])) * np.sqrt(self.noise[c])
        return np.asarray(self.means[c] + z @ self.loadings[c].T + e)

    def mapped(self, shift: Array, scale: Array) -> Self:
        means, W = shift + scale * self.means, scale[:, None] * self.loadings
        return self._with(means=means, loadings=W, noise=scale**2 * self.noise)

    def canonical(self, order: Index) -> Self:
        """Also rotate the factors, strongest first, as PCA orders its axes."""
        return self._with(loadings=positive_columns(self.aligned[0])).take(order)


def best_loadings(D: Array, psi: Array, k: int) -> Array:
    """The W that is best for a known Psi: PCA of the data in units of the noise."""
    variances, axes = leading_axes(D / np.sqrt(psi), k)
    # A column of zeros is a fixed point of EM, so leave every factor something.
    lengths = np.sqrt((variances - 1).clip(0.01))
    return np.asarray(np.sqrt(psi)[:, None] * axes * lengths)


def free_loadings(d: int, k: int) -> int:
    """W has d k entries, but k (k - 1) / 2 rotations leave W W' unchanged."""
    k = min(k, d)
    return d * k - k * (k - 1) // 2


def seen_loadings(together: Mask, k: int) -> int:
    """The ways in which W can move the covariances of the pairs seen ``together``.

    That is the rank of the derivative of those entries of W W' with respect to W, which
    is the same at almost every W.
    """
    d = len(together)
    if together.all():
        return free_loadings(d, k)
    pairs = together & ~np.eye(d, dtype=bool)
    W = np.random.default_rng(0).standard_normal((d, k))
    gram = np.einsum("jl,la,jb->jalb", pairs, W, W)
    gram[range(d), :, range(d)] = np.einsum("jl,la,lb->jab", pairs, W, W)
    return int(np.linalg.matrix_rank(gram.reshape(d * k, d * k), hermitian=True))
