"""Choosing, among loadings that fit equally well, ones that are easy to read."""

from itertools import combinations

import numpy as np

from .._base.types import Array


def _arrangement(L: Array) -> Array:
    """The k x k matrix that puts large factors first and makes their sums positive."""
    order = np.argsort(-(L**2).sum(axis=0), kind="stable")
    return np.diag(np.where(L.sum(axis=0) < 0, -1.0, 1.0))[:, order]


def varimax(L: Array) -> Array:
    """Rotate to maximise the variance of the squared loadings, summed over factors.

    Rows are scaled to unit length meanwhile (Kaiser), so that each has an equal say.
    Write two factors' loadings as complex numbers u. Turning the pair by an angle
    changes the criterion by a sinusoid in four times that angle, whose peak is at the
    argument of sum((u^2 - mean(u^2))^2). Turn every pair in turn until none moves.
    """
    lengths = np.linalg.norm(L, axis=1, keepdims=True).clip(1e-300)
    A = L / lengths
    for _ in range(1000):
        moved = False
        for a, b in combinations(range(L.shape[1]), 2):
            u = A[:, a] + 1j * A[:, b]
            wave = np.sum((u**2 - np.mean(u**2)) ** 2)
            if abs(wave) * abs(np.angle(wave)) > 1e-11 * len(L):
                u *= np.exp(-0.25j * np.angle(wave))
                A[:, a], A[:, b], moved = u.real, u.imag, True
        if not moved:
            break
    return np.asarray(A * lengths @ _arrangement(A * lengths))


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
