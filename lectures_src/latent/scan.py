"""Forward–backward and Viterbi on a long chain, with no Python loop over its steps.

The T steps are cut into P chunks of L steps. What a chunk does to a message is one
K x K matrix, and products of those give the messages at every cut. Then the chunks are
independent chains, which the equations of ``steps.hmm`` take side by side.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..base import Array, Index
from ..base.linalg import log
from ..steps import hmm, mixture

LEAK = 1e-50  # with no transition rarer than this, whatever underflows is negligible
MOST_ENTRIES = 2**15  # of the chunks' matrices, so that they stay in the cache
FEW_STATES = 8  # with more, repeating a pass until it settles is quicker than matrices


class LogSemiring(np.ndarray[Any, np.dtype[np.float64]]):
    """Probabilities stored as logarithms. Make one with ``logs.view(LogSemiring)``.

    The equations of ``steps.hmm`` use only ``*``, ``/``, ``+``, ``@`` and ``sum``. With
    these arrays the same lines run with no underflow. No other operation knows that
    the entries are logarithms.
    """

    plus: ClassVar[np.ufunc] = np.logaddexp

    def __mul__(self, other: Any) -> Any:
        return np.add(self, other)

    def __truediv__(self, other: Any) -> Any:
        return np.subtract(self, other)

    def __add__(self, other: Any) -> Any:
        return self.plus(self, other)

    def __matmul__(self, other: Any) -> Any:
        return (self[..., None] * other[..., None, :, :]).sum(axis=-2)

    def sum(self, axis: Any, keepdims: bool = False) -> Any:  # type: ignore[override]
        return self.plus.reduce(self, axis, keepdims=keepdims, initial=-np.inf)


class MaxPlus(LogSemiring):
    """A "sum" over paths keeps only the likeliest, which turns forward into Viterbi."""

    plus = np.maximum


# A matrix costs K times as much as a message. With more states, one chunk is quicker.
MOST_STATES = {np.ndarray: 40, MaxPlus: 14, LogSemiring: 10}


def smooth(pi: Array, A: Array, log_b: Array, starts: Index) -> tuple[Array, ...]:
    """Forward–backward, on K x T log-densities, which it overwrites.

    It gives the K x T responsibilities, the K x K expected transitions, and the
    log-density of each observation given those before it.

    Plain numbers are quick, but a state can underflow to 0 and be needed later, if the
    transitions into it are 0. So let those leak a little. If the posterior then makes
    no use of the leaks, they have changed nothing; if it does, work in logarithms.
    """
    log_b[..., starts] += log(pi)[..., None]
    leaky = np.maximum(A, LEAK)
    chunks = Chunks.of(log_b, starts, np.ndarray, A.shape[-1] > FEW_STATES)
    top = _exponentiate(chunks.b)
    if (messages := chunks.settled(leaky)) is None and A.shape[-1] > FEW_STATES:
        chunks = Chunks.of(log_b, starts, np.ndarray)
        top = _exponentiate(chunks.b)
    r, pairs, s = chunks.forward_backward(leaky, messages)
    if pairs[A < LEAK].sum() < 1e-16:
        top += np.log(s, out=s)
        logpdf = chunks.joined(top)[..., 0, :]
        return chunks.joined(r, log_b), pairs * (A / leaky), logpdf
    del chunks, r
    log_b -= (top := log_b.max(axis=-2, keepdims=True))
    chunks = Chunks.of(log_b, starts, LogSemiring)
    r, pairs, s = map(np.asarray, chunks.forward_backward(log(A).view(LogSemiring)))
    pairs = np.exp(np.minimum(pairs, np.log(chunks.T)))  # huge logs round coarsely
    r = mixture.responsibilities(chunks.joined(r, log_b))[0]
    return r, pairs, (chunks.joined(s) + top)[..., 0, :]


def _exponentiate(log_b: Array) -> Array:
    """Turn L x K x P logarithms into densities, in place, and give each step's scale.

    Any scale will do for a step, so its largest density becomes 1. None becomes 0.
    """
    top = np.empty_like(log_b[..., :1, :])
    step = max(MOST_ENTRIES // log_b[0].size, 1)
    for t in range(0, len(log_b), step):
        part = log_b[t : t + step]
        part -= part.max(axis=-2, keepdims=True, out=top[t : t + step])
        np.exp(np.maximum(part, -300, out=part), out=part)
    return top


def _forward(kind: Any, pi: Array, A: Array, log_b: Array, starts: Index) -> Array:
    """The logarithms of the K x T forward messages, in one of the two semirings."""
    log_b[:, starts] += log(pi)[:, None]
    log_b -= log_b.max(axis=0)
    chunks, log_A = Chunks.of(log_b, starts, kind), log(A).view(kind)
    alpha, _ = hmm.forward(log_A, chunks.b, chunks.first, chunks.messages(log_A)[0])
    return chunks.joined(alpha[1:], log_b)


def filtered(pi: Array, A: Array, log_b: Array, starts: Index) -> Array:
    """K x T: each state's probability, given the observations up to that step."""
    return mixture.responsibilities(_forward(LogSemiring, pi, A, log_b, starts))[0]


def viterbi(pi: Array, A: Array, log_b: Array, starts: Index) -> Index:
    """The likeliest path, from K x T log-densities, which it overwrites."""
    delta, log_A = _forward(MaxPlus, pi, A, log_b, starts), log(A)
    # came_from[t, c] is the best state at step t, for a path in c at step t + 1.
    came_from = np.empty(delta.shape[::-1], np.min_scalar_type(len(A)))
    for c in range(len(A)):
        came_from[:, c] = (delta + log_A[:, c, None]).argmax(axis=0)
    last = starts - 1
    came_from[last] = delta[:, last].argmax(axis=0)[:, None]
    return _follow(came_from[::-1])[::-1].copy()


def draw(pi: Array, A: Array, n: int, rng: np.random.Generator) -> Index:
    """A path of n states. One uniform number decides each step, from any state."""
    u, goes_to = rng.random(n), np.empty((n, len(A)), np.min_scalar_type(len(A)))
    for a, ends in enumerate(A.cumsum(axis=1)):
        goes_to[:, a] = ends.searchsorted(u * ends[-1], side="right")
    goes_to[:1] = rng.choice(len(pi), p=pi)
    return _follow(goes_to)


def power(A: Array, n: int) -> Array:
    """The transitions over n steps. Rows are rescaled, or rounding would compound."""
    moves = np.eye(len(A))
    for bit in f"{n:b}":
        moves = moves @ moves @ A if bit == "1" else moves @ moves
        moves /= moves.sum(axis=1, keepdims=True)
    return moves


def _follow(table: Index) -> Index:
    """The path whose state at step t is ``table[t, the state before]``, from 0."""
    state, cells = 0, np.ascontiguousarray(table).ravel().data
    rows = range(0, table.size, table.shape[1])
    return np.fromiter((state := cells[row + state] for row in rows), np.intp)


class Chunks(NamedTuple):
    """A chain's log-densities, cut up. Each step of padding is its own sequence."""

    b: Array  # L x K x P
    first: list[Index]  # for each of the L steps, the chunks where a sequence begins
    T: int

    @classmethod
    def of(
        cls, b: Array, starts: Index, kind: Any, to_settle: bool = False
    ) -> "Chunks":
        *middle, T = b.shape
        P = min(int(2 * math.sqrt(T)), MOST_ENTRIES // middle[-1] ** 2)
        P = P if MOST_STATES[kind] >= middle[-1] else 1
        L = math.isqrt(T) if to_settle else -(-T // P)
        whole, rest = divmod(T, L)
        cut = np.empty((L, *middle, whole + bool(rest)))
        in_order = np.moveaxis(cut, 0, -1)
        in_order[..., :whole, :] = b[..., : whole * L].reshape(*middle, whole, L)
        in_order[..., -1, :rest] = b[..., whole * L :]
        in_order[..., -1, rest or L :] = 0
        chunk, step = np.divmod(np.append(starts, np.arange(T, L * cut.shape[-1])), L)
        first = [chunk[:0]] * L
        for t in set(step.tolist()):
            first[t] = chunk[step == t]
        return cls(cut.view(kind), first, T)

    def joined(self, values: Array, out: Array | None = None) -> Array:
        """Put L x ... x P values back in the order of time, on the last axis.

        An ``out`` that is already in use is quicker to fill than fresh memory.
        """
        L, *middle, _ = values.shape
        whole, rest = divmod(self.T, L)
        out = np.empty((*middle, self.T)) if out is None else out
        in_order = values.transpose(*range(1, values.ndim), 0)
        out[..., : whole * L].reshape(*middle, whole, L)[...] = in_order[..., :whole, :]
        out[..., whole * L :] = in_order[..., -1, :rest]
        return out

    def forward_backward(
        self, A: Array, messages: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array, Array]:
        """Posteriors, in place of b; the expected transitions; and the scales s."""
        before, beta = messages or self.messages(A)
        alpha, s = hmm.forward(A, self.b, self.first, before)
        beta = beta / (alpha[-1] * beta).sum(axis=-2, keepdims=True)
        return *hmm.backward(A, self.b, self.first, alpha, s, beta, out=self.b), s

    def messages(self, A: Array) -> tuple[Array, Array]:
        """K x P: alpha just before each chunk, and a multiple of beta at its end."""
        *middle, K, P = self.b.shape[1:]
        # Going backwards is going forwards through the transposes, in reverse.
        both = np.empty_like(self.b, shape=(P - 1, 2, *middle, K, K), order="C")
        if P > 1:
            G = self._matrices(A)
            both[:, 0], both[:, 1] = G[:-1], G[:0:-1].mT
        v = _scan(both)[..., 0, :]
        v = (v / v.sum(axis=-1, keepdims=True)).transpose(*range(1, v.ndim), 0)
        return v[0].copy(), v[1, ..., ::-1].copy()

    def _matrices(self, A: Array) -> Array:
        """P x K x K: the forward pass through each chunk, from each state before it."""
        G = np.empty_like(self.b, shape=(A.shape[-1], *self.b.shape[1:]))
        G[...] = np.moveaxis(A, -2, 0)[..., None]
        G[..., self.first[0]] = 1  # any constant: a new sequence forgets
        for t, (b, first) in enumerate(zip(self.b, self.first, strict=True)):
            G = (hmm.move(A.mT, G, first) if t else G) * b
            if t % 3 == 2 or t == len(self.b) - 1:  # a step can shrink it by LEAK
                G = G / G.sum(axis=(0, -2), keepdims=True)
        return G.transpose(-1, *range(1, G.ndim - 2), 0, -2)

    def settled(self, A: Array) -> tuple[Array, Array] | None:
        """The ``messages`` of a chain with many states, if it soon forgets its past.

        Guess them, pass them through all chunks at once, and hand each result to the
        neighbour. When that changes nothing they are exact.
        """
        K, steps = A.shape[-1], list(zip(self.b, self.first, strict=True))
        if K <= FEW_STATES:
            return None
        v = np.full((2, *self.b.shape[1:]), 1 / K)
        for _ in range(max(3, min(K // 4, 8))):
            (alpha, beta), old = v, v.copy()
            for (b, first), (b_back, first_back) in zip(
                steps, steps[::-1], strict=True
            ):
                alpha = hmm.move(A.mT, alpha, first) * b
                alpha /= alpha.sum(axis=-2, keepdims=True)
                beta = hmm.move(A, b_back * beta, first_back)
                beta /= beta.sum(axis=-2, keepdims=True)
            v[0, ..., 1:], v[1, ..., :-1] = alpha[..., :-1], beta[..., 1:]
            if np.allclose(v, old, rtol=1e-13, atol=0):
                return v[0], v[1]
        return None


def _scan(G: Array) -> Array:
    """A row of ones, and then that row times the first 1, 2, ... matrices, to scale.

    Multiplying neighbours halves the problem, and gives every other answer.
    """
    v = np.ones_like(G, shape=(len(G) + 1, *G.shape[1:-2], 1, G.shape[-1]))
    if len(G) > 1:
        pairs = G[:-1:2] @ G[1::2]
        v[::2] = _scan(pairs / pairs.sum(axis=(-2, -1), keepdims=True))
    after = v[:-1:2] @ G[::2]
    v[1::2] = after / after.sum(axis=-1, keepdims=True)
    return v
