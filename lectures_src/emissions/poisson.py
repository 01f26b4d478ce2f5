"""Columns of counts, independent given the component (chapter 5)."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..base import Array, Categories, Columns
from ..base.checks import as_parameter, name_columns
from ..base.linalg import log
from ..data.blocks import Block
from ..steps.latent_classes import LOG_ZERO
from .base import Emission


@dataclass(frozen=True, eq=False)
class Poisson(Emission):
    """The family ``"poisson"``: counts, whose K x d means are ``rates``.

    >>> import lectures_src as ls
    >>> model = ls.Mixture([0.5, 0.5], ls.Poisson([[1], [4]]))
    >>> model.responsibilities([2]).round(2)
    array([[0.56, 0.44]])
    """

    rates: Array

    per_component = ("rates",)

    def __post_init__(self) -> None:
        vars(self)["rates"] = rates = as_parameter("rates", self.rates, (None, None))
        if rates.min() < 0:
            raise ValueError(f"rates cannot be negative, but one is {rates.min():g}.")

    @classmethod
    def blank(cls, K: int, categories: Categories, covariance_type: str) -> Self:
        return cls(np.ones((K, len(categories))))

    def check(self, values: Array, columns: Columns) -> None:
        if (bad := np.argwhere((values < 0) | (values % 1 > 0))).size:
            i, j = bad[0]
            raise ValueError(
                f"Row {i} of {name_columns(columns, [j])} is {values[i, j]:.15g}, but "
                "a Poisson count is a whole number, 0 or more. Use NaN for a missing "
                "one, or another family."
            )

    def log_density(self, block: Block) -> tuple[Array, None]:
        log_p = np.maximum(log(self.rates), LOG_ZERO) @ block.x
        log_p -= self.rates @ block.observed
        return log_p - block.derived("log x!", _log_factorials), None

    def sums(self, block: Block, cache: None, r: Array) -> list[Array]:
        """Each column's total, and the number of rows in which it is seen."""
        return [r @ block.x.T, block.per_pattern(r) @ block.patterns]

    def m_step(self, sums: list[Array], held: Collection[str] = ()) -> Self:
        return self if "rates" in held else self._raised(sums[0] / sums[1])

    def score(self, sums: list[Array]) -> Array:
        """The log-likelihood's gradient in the rates, for their standard errors."""
        return np.asarray(sums[0] / self.rates.clip(1e-100) - sums[1])

    @property
    def means(self) -> Array:
        return self.rates

    def draw(self, c: int, n: int, rng: np.random.Generator) -> Array:
        return rng.poisson(self.rates[c], (n, self.shape[1])).astype(float)

    def filled(self, block: Block, cache: Any, r: Array) -> Array:
        return self.rates.T @ r


def _log_factorials(block: Block) -> Array:
    distinct, which = np.unique(block.x, return_inverse=True)
    logs = np.array([math.lgamma(x + 1) for x in distinct.tolist()])
    return np.asarray(logs[which].reshape(block.x.shape).sum(axis=0))
