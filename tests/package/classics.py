"""A reader's own models: the classic examples of EM."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from tests.package.support import REFERENCE

CLASSIC = REFERENCE["classic"]
COUNTS = CLASSIC["linkage"]["counts"]
DEATHS = CLASSIC["hasselblad"]


@dataclass(frozen=True)
class Linkage:
    theta: float

    def e_step(self, y):
        t = self.theta
        p = [2 + t, 1 - t, 1 - t, t]
        return (y[0] * t / (2 + t) + y[3], y[1] + y[2]), y @ np.log(p)

    def m_step(self, counts):
        return Linkage(counts[0] / sum(counts))


@dataclass(frozen=True)
class TwoCoins:
    p: np.ndarray

    def e_step(self, heads):
        joint = stats.binom.pmf(heads, 10, self.p[:, None]) / 2
        r = joint / joint.sum(axis=0)
        return (r @ heads, 10 * r.sum(axis=1)), np.log(joint.sum(axis=0)).sum()

    def m_step(self, counts):
        return TwoCoins(counts[0] / counts[1])


@dataclass(frozen=True)
class TwoPoissons:
    """Its vector is constrained, so extrapolation can leave the domain."""

    theta: np.ndarray

    def e_step(self, days):
        pi, deaths = np.array([self.theta[0], 1 - self.theta[0]]), np.arange(len(days))
        terms = np.log(pi)[:, None] + stats.poisson.logpmf(deaths, self.theta[1:, None])
        logpdf = special.logsumexp(terms, axis=0)
        r = np.exp(terms - logpdf) * days
        return (r.sum(axis=1), r @ deaths), logpdf @ days

    def m_step(self, sums):
        return TwoPoissons(np.r_[sums[0][0] / sums[0].sum(), sums[1] / sums[0]])

    def to_vector(self):
        return self.theta

    def from_vector(self, vector):
        return TwoPoissons(vector)


@dataclass(frozen=True)
class Halving:
    """Its objective is top - x^2, and a step multiplies x by ``rate``."""

    x: float
    top: int = 0
    rate: float = 0.5

    def e_step(self, data):
        return None, self.top - self.x**2

    def m_step(self, statistics):
        return type(self)(self.x * self.rate, self.top, self.rate)


@dataclass(frozen=True)
class Poissons:
    """A plain dataclass, with no help for acceleration. Its data are counts."""

    pi: np.ndarray
    rates: np.ndarray

    def e_step(self, x):
        terms = x * np.log(self.rates[:, None]) - special.gammaln(x + 1)
        joint = self.pi[:, None] * np.exp(terms - self.rates[:, None])
        r = joint / joint.sum(axis=0)
        return (r.sum(axis=1), r @ x), np.log(joint.sum(axis=0)).sum()

    def m_step(self, sums):
        N, total = sums
        return type(self)(N / N.sum(), total / N)


NOTICES = np.repeat(np.arange(len(DEATHS["days"])), DEATHS["days"])
