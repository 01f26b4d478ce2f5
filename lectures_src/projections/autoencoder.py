"""A linear autoencoder, trained by hand-written backpropagation (chapter 8)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Array, Columns, Seed
from ..base.checks import as_columns, as_count, as_parameter, not_negative
from ..base.messages import ConvergenceWarning, FitWarning, warn
from ..data.table import as_table, matched
from . import Centred, require_complete


@dataclass(frozen=True, eq=False)
class LinearAutoencoder:
    """A network that encodes x as z = V (x - mean), and decodes z as mean + W z.

    Attributes:
        mean: The d column means.
        encoder: V, k x d.
        decoder: W, d x k.
        columns: The names of the columns, if the data had any.

    >>> import lectures_src as ls
    >>> network = ls.LinearAutoencoder([0, 0], [[1, 0]], [[1], [0]])
    >>> network.inverse_transform(network.transform([[3, 4]]))
    array([[3., 0.]])
    >>> network.loss([[3, 4]])
    16.0
    """

    mean: Array
    encoder: Array
    decoder: Array
    columns: Columns = None

    def __post_init__(self) -> None:
        mean = as_parameter("mean", self.mean, (None,))
        V = as_parameter("encoder", self.encoder, (None, len(mean)))
        W = as_parameter("decoder", self.decoder, (len(mean), len(V)))
        columns = as_columns(self.columns, len(mean))
        vars(self).update(mean=mean, encoder=V, decoder=W, columns=columns)

    def transform(self, X: ArrayLike) -> Array:
        """n x k: the code z of each row."""
        return self._centre(X) @ self.encoder.T

    def inverse_transform(self, Z: ArrayLike) -> Array:
        """n x d: the points that the codes Z decode to."""
        return self.mean + matched(Z, None, len(self.encoder)).values @ self.decoder.T

    def loss(self, X: ArrayLike, weight_decay: float = 0) -> float:
        """The mean of ``|x - W V x|^2`` over centred rows, plus the penalty.

        That is ``weight_decay`` times the sum of the squares of all of V and W.
        """
        return self._evaluate(X, weight_decay)[0]

    def gradients(self, X: ArrayLike, weight_decay: float = 0) -> tuple[Array, Array]:
        """The gradients of ``loss`` in the encoder and in the decoder."""
        return self._evaluate(X, weight_decay)[1:]

    def _evaluate(self, X: ArrayLike, decay: float) -> tuple[float, Array, Array]:
        D, gamma = self._centre(X), not_negative("weight_decay", decay)
        return _backpropagate(D / np.sqrt(len(D)), self.encoder, self.decoder, gamma)

    def _centre(self, X: ArrayLike) -> Array:
        table = matched(X, self.columns, len(self.mean))
        return require_complete(table, "An autoencoder").values - self.mean


def _backpropagate(
    D: Array, V: Array, W: Array, gamma: float
) -> tuple[float, Array, Array]:
    """The loss and its gradients in V and W, for rows D whose covariance is D' D."""
    Z = D @ V.T
    residuals = Z @ W.T - D
    loss = np.sum(residuals**2) + gamma * (np.sum(V**2) + np.sum(W**2))
    grad_W = 2 * (residuals.T @ Z + gamma * W)
    grad_V = 2 * ((residuals @ W).T @ D + gamma * V)
    return float(loss), grad_V, grad_W


def _settled(D: Array, V: Array, W: Array, gamma: float, tol: float) -> bool:
    """Whether the gradient is small beside the weakest force that shapes the answer.

    That is the weight decay, or without it the least variance in the decoder's span.
    Beside the largest variance, a plateau with one axis unlearnt would look settled.
    """
    _, grad_V, grad_W = _backpropagate(D, V, W, gamma)
    weakest = gamma or np.linalg.svd(D @ np.linalg.qr(W).Q, compute_uv=False)[-1] ** 2
    slope = np.hypot(np.linalg.norm(grad_V), np.linalg.norm(grad_W))
    # With more units than the data have dimensions that variance is 0, but then every
    # column is rebuilt exactly.
    sizes, misses = np.linalg.norm([D, D - D @ V.T @ W.T], axis=1)
    exact = not gamma and (misses <= 1e-10 * np.where(sizes, sizes, 1)).all()
    return tol > 0 and bool(slope <= tol * weakest or exact)


def train_autoencoder(
    X: ArrayLike,
    n_components: int,
    *,
    weight_decay: float = 0,
    sample_weight: ArrayLike | None = None,
    max_iter: int = 10_000,
    tol: float = 1e-5,
    rng: Seed = 0,
) -> LinearAutoencoder:
    """Train a linear autoencoder from a random start. ``X`` must be complete.

    Backpropagation gives the gradient, and L-BFGS chooses the steps, to minimise::

        mean_i |x_i - W V x_i|^2 + weight_decay * (sum V^2 + sum W^2)

    over the centred rows x_i. The decoder W then spans the principal subspace, in an
    arbitrary basis. If ``weight_decay``, a variance in the units of ``X``, lies between
    0 and the last variance kept, W's left singular vectors are the principal axes.

    Training stops when the gradient is ``tol`` times the weight decay or, with none,
    times the least variance kept; ``tol=0`` never tests. It warns if it cannot get
    there, as when that variance is tiny beside the largest. ``pca`` has no such limit.

    >>> import lectures_src as ls
    >>> network = ls.train_autoencoder([[0, 0], [3, 4], [6, 8], [3, 4]], 1)
    >>> print(network.inverse_transform(network.transform([[9, 12]])).round(2))
    [[ 9. 12.]]
    """
    max_iter, tol = as_count("max_iter", max_iter), not_negative("tol", tol)
    k = as_count("n_components", n_components)
    table = require_complete(as_table(X), "train_autoencoder")
    rows = Centred(table, k, sample_weight, summarise=True)
    unit = rows.variances.max() or 1.0
    gamma = not_negative("weight_decay", weight_decay) / unit
    D, d = rows.root() / np.sqrt(unit), len(rows.mean)
    if len(D) > d:
        D = np.linalg.qr(D).R  # d rows with the same D' D, so the same loss

    def unpack(weights: Array) -> tuple[Array, Array]:
        return weights[: k * d].reshape(k, d), weights[k * d :].reshape(d, k)

    def objective(weights: Array) -> tuple[float, Array]:
        loss, grad_V, grad_W = _backpropagate(D, *unpack(weights), gamma)
        return loss, np.append(grad_V, grad_W)

    def stop_if_settled(weights: Array) -> None:
        if _settled(D, *unpack(weights), gamma, tol):
            raise StopIteration

    from scipy import optimize  # slow to import, and needed only here

    # An encoder that starts at zero never responds to a direction the data lack.
    W = np.linalg.qr(np.random.default_rng(rng).standard_normal((d, k))).Q
    result = optimize.minimize(
        objective,
        np.append(np.zeros((k, d)), W),
        method="L-BFGS-B",
        jac=True,
        callback=stop_if_settled,
        options={"maxiter": max_iter, "maxfun": 25 * max_iter, "ftol": 0, "gtol": 0},
    )
    V, W = unpack(result.x)
    if tol and not _settled(D, V, W, gamma, tol):
        spent = result.nit >= max_iter
        warn(
            f"Training had not converged when {'max_iter' if spent else 'rounding'} "
            "ended it. It is slow when the last variance kept, or a positive "
            "weight_decay, is tiny beside the first variance. "
            f"{'Raise max_iter, put' if spent else 'Put'} the columns on similar "
            "scales, use a larger weight_decay, or use pca.",
            ConvergenceWarning,
        )
    elif gamma and (alive := np.linalg.matrix_rank(W, tol=0.01)) < k:
        warn(
            f"weight_decay={weight_decay:g} has switched off {k - alive} of the {k} "
            "units: only axes with a larger variance than that are learnt. Lower it.",
            FitWarning,
        )
    return LinearAutoencoder(rows.mean, V, W, table.columns)
