"""Choosing, among loadings that fit equally well, ones that are easy to read."""

from typing import Any

import numpy as np

from ..base import Array
from ..base.linalg import positive_columns

MOST_STARTS = 100
MOST_WORK = 5e4  # products in a sweep of all starts, so large loadings get fewer
OVERSHOOT = 1.4  # under 2 it still gains, and where sweeps crawl it halves their number
MOST_FOR_NEWTON = 30  # factors: the step solves for the angles of all their pairs


def _arrangement(L: Array) -> Array:
    """The k x k matrix that puts large factors first and makes their sums positive."""
    order = np.argsort(-(L**2).sum(axis=0), kind="stable")
    return np.diag(np.where(L.sum(axis=0) < 0, -1.0, 1.0))[:, order]


def varimax(L: Array) -> Array:
    """Rotate to maximise the variance of the squared loadings, summed over factors.

    Rows are scaled to unit length meanwhile (Kaiser), so that each has an equal say.
    With three factors or more the criterion can have several maxima, so many starts
    climb side by side, and the highest is finished.
    """
    lengths = np.linalg.norm(L, axis=1, keepdims=True).clip(1e-300)
    A, (d, k) = L / lengths, L.shape
    if k > 2:
        # Turning from the principal axes gives the same starts however L was turned.
        axes = positive_columns(A @ np.linalg.eigh(A.T @ A)[1])
        n_starts = int(np.clip(MOST_WORK / (d * k * k), 4, MOST_STARTS))
        turns = np.linalg.qr(np.random.default_rng(0).normal(size=(n_starts, k, k))).Q
        tops = _climb(np.concatenate([A[None], axes @ turns]), 100, 1e-3)
        criteria = _criterion(tops)
        A = tops[np.argmax(criteria > criteria.max() - 1e-8)]
    L = nearest_varimax(A * lengths)
    return np.asarray(L @ _arrangement(L))


def nearest_varimax(L: Array) -> Array:
    """The maximum that is nearest, with the factors' order and signs unchanged."""
    lengths = np.linalg.norm(L, axis=1, keepdims=True).clip(1e-300)
    A = _newton(L / lengths) if 2 < L.shape[1] <= MOST_FOR_NEWTON else L / lengths
    return np.asarray(_climb(A[None], 1000, 1e-11)[0] * lengths)


def _criterion(A: Array) -> Array:
    return np.asarray(np.square(A).var(axis=-2).sum(axis=-1))


def _newton(A: Array) -> Array:
    """Near a maximum, where turning one pair at a time crawls, turn all at once."""
    (d, k), I = A.shape, np.eye(A.shape[1])
    a, b = np.triu_indices(k, 1)
    for _ in range(4):
        # A exp(S) gains sum(M * S), and S[:, c]' H[c] S[:, c] / 2 for each factor c.
        squares, C = A * A, A.T @ A
        M = A.T @ (A * (squares - squares.mean(axis=0)))
        H = (A.T * (3 * squares - squares.mean(axis=0)).T[:, None]) @ A
        H -= 2 / d * C[:, :, None] * C[:, None] + (M + M.T) / 2
        # S is antisymmetric, with an angle for each pair a < b.
        bend = H[b, a, :, None] * I[b, None] - H[a, b, :, None] * I[a, None]
        curvature, S = (bend.mT - bend)[:, a, b], np.zeros((k, k))
        if np.linalg.eigvalsh(curvature)[0] < 1e-9:
            break
        S[a, b] = np.linalg.solve(curvature, (M - M.T)[a, b])
        S = S - S.T
        turned = A @ np.linalg.solve(2 * I - S, 2 * I + S)  # a rotation, near exp(S)
        if _criterion(turned) < _criterion(A) - 1e-15:
            break
        A = turned
    return A


def _climb(starts: Array, most_sweeps: int, tol: float) -> Array:
    """Take each of a stack of d x k loadings to a maximum of the criterion.

    Write two factors' loadings as complex numbers u. Turning the pair by an angle
    changes the criterion by a sinusoid in four times that angle, whose peak is at the
    argument of sum((u^2 - mean(u^2))^2). Turn every pair in turn until none moves.
    """
    factors = starts.transpose(2, 0, 1).copy()  # k x starts x d
    share = np.full(starts.shape[1], 1 / starts.shape[1], complex)  # to take means
    moving, rounds = np.arange(len(starts)), _round_robin(len(factors))
    for sweep in range(most_sweeps):
        length = OVERSHOOT if sweep > 2 else 1
        A, moved = factors[:, moving], np.zeros(len(moving), bool)
        for a, b in rounds:
            u = A[a] + 1j * A[b]
            squares = u * u
            wave = np.square(squares) @ share - np.square(squares @ share)
            angle = np.angle(wave)
            turn = abs(wave * angle) > tol
            u *= np.exp(-0.25j * length * angle * turn)[..., None]
            A[a], A[b], moved = u.real, u.imag, moved | turn.any(axis=0)
        factors[:, moving], moving = A, moving[moved]
        if not moving.size:
            break
    return factors.transpose(1, 2, 0)


def _round_robin(k: int) -> list[Any]:
    """All pairs of k factors, in rounds in which none occurs twice."""
    a, b = np.triu_indices(k, 1)
    return [(a[own], b[own]) for i in range(k) if (own := (a + b) % k == i).any()]


def promax(L: Array, power: float) -> tuple[Array, Array]:
    """Shear the varimax loadings towards a power of themselves, by least squares.

    The power shrinks small loadings most. Returns loadings and factor correlations.
    """
    if np.linalg.matrix_rank(L) < L.shape[1]:
        raise ValueError("promax needs independent factors. Fit fewer of them.")
    L = varimax(L)
    T = np.linalg.lstsq(L, L * np.abs(L) ** (power - 1))[0]
    T *= np.sqrt(np.linalg.inv(T.T @ T).diagonal())  # factors of variance 1
    T = T @ _arrangement(L @ T)
    return L @ T, np.asarray(np.linalg.inv(T.T @ T))
