"""Linear algebra, arranged so that NumPy does it quickly and keeps its digits."""

import numpy as np

from . import Array, Index


def product(A: Array, B: Array) -> Array:
    """A @ B. If the whole stack A meets one matrix B, that is one large product."""
    if B.ndim > 2:
        return A @ B
    return (A.reshape(-1, len(B)) @ B).reshape(*A.shape[:-1], -1)


def log(p: Array) -> Array:
    """The logarithm of probabilities, of which some may be 0."""
    with np.errstate(divide="ignore"):
        return np.log(p)


def times(A: Array, v: Array, pattern_of: Index) -> Array:
    """Multiply each of K x m x n vectors by its own pattern's K x P x m x m matrix."""
    if A.shape[1] == 1:
        return A[:, 0] @ v
    return np.asarray(np.einsum("cbij,cjb->cib", A[:, pattern_of], v))


def invert(A: Array) -> tuple[Array, Array]:
    """The inverses and log-determinants of a stack of positive definite matrices.

    Both go through a triangular factor. A general inverse would blur a variance of
    1e-10 beside one of 1, and the likelihood of a nearly singular fit could then fall.
    """
    m = A.shape[-1]
    if m > 24 or A.size <= 8 * m**3:
        root = np.linalg.cholesky(A)
        M = np.linalg.inv(root)
        return M.mT @ M, 2 * np.log(root.diagonal(0, -2, -1)).sum(axis=-1)
    # A library call for each of many small matrices is mostly overhead, so eliminate
    # in all at once. The row operations M make M A M' diagonal, with the pivots on it.
    A = np.moveaxis(A, (-2, -1), (0, 1)).copy()
    M, inverse, log_det = np.zeros_like(A), np.zeros_like(A), np.zeros(A.shape[2:])
    for j in range(m):
        done, rest, M[j, j] = slice(j + 1), slice(j + 1, m), 1
        multipliers = A[rest, j, None] / A[j, j]
        A[rest, rest] -= multipliers * A[j, rest]
        M[rest, done] -= multipliers * M[j, done]
        inverse[done, done] += M[j, done, None] / A[j, j] * M[j, done]
        log_det += np.log(A[j, j])
    return np.moveaxis(inverse, (0, 1), (-2, -1)), log_det


def leading_axes(D: Array, k: int) -> tuple[Array, Array]:
    """The top k eigenvalues and d x k eigenvectors of D' D, from D's smaller side."""
    D = np.vstack([D, np.zeros((k - len(D), D.shape[1]))]) if len(D) < k else D
    wide = len(D) < D.shape[1]
    variances, V = np.linalg.eigh(D @ D.T if wide else D.T @ D)
    variances, V = variances[::-1][:k], V[:, ::-1][:, :k]
    if variances[-1] > 1e-8 * variances[0]:
        # If D D' v = lambda v, then D' v is an eigenvector of D' D, of the same lambda.
        return variances, np.linalg.qr(D.T @ V).Q if wide else V
    # Squaring D has lost the small variances. The SVD keeps them, large columns first.
    order = np.argsort(-np.linalg.norm(D, axis=0))
    _, deviations, axes = np.linalg.svd(D[:, order], full_matrices=False)
    return deviations[:k] ** 2, axes[:k, np.argsort(order)].T


def positive_columns(W: Array) -> Array:
    """Fix the arbitrary signs: make the largest entry of each column positive."""
    # Rounding lets the first entry win a tie, whatever the last bits say.
    size = np.abs(W) / np.abs(W).max(axis=-2, keepdims=True).clip(1e-300)
    largest = np.take_along_axis(W, size.round(8).argmax(axis=-2, keepdims=True), -2)
    return np.where(largest < 0, -W, W)


def centred_rows(X: Array, weights: Array) -> tuple[Array, Array]:
    """The weighted mean, and rows D in place of X, with the covariance D' D."""
    X -= (mean := weights @ X / weights.sum())
    X *= np.sqrt(weights / weights.sum())[:, None]
    return mean, X
