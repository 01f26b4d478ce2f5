"""The Gaussian, the Gaussian mixture, and the chain with a Gaussian in each state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import Array, Columns
from ..base.checks import as_parameter
from ..base.summary import Measured, SummaryTable, labels
from ..emissions.gaussian import Dense, covariance_table
from ..emissions.normal import GaussianFields, check_covariances
from . import fitted_by
from .structures import ChainModel, Independent, MixtureModel


@fitted_by("fit_gaussian(X)")
@dataclass(frozen=True, eq=False)
class Gaussian(Independent):
    """The distribution N(mean, covariance), with shapes d and d x d.

    >>> import numpy as np
    >>> import lectures_src as ls
    >>> model = ls.Gaussian([0, 0], [[1, 0.5], [0.5, 1]])
    >>> given = model.condition([2, np.nan])
    >>> print(given.mean.round(3), given.covariance.round(3))
    [1.] [[0.75]]
    """

    mean: Array
    covariance: Array
    columns: Columns = None

    def _check_emission(self, K: int) -> int:
        mean = as_parameter("mean", self.mean, (None,))
        covariance = as_parameter("covariance", self.covariance, mean.shape * 2)
        check_covariances("covariance", covariance)
        self._set(mean=mean, covariance=covariance)
        return len(mean)

    def _emission(self) -> Dense:
        roots = self._roots
        roots = np.linalg.cholesky(self.covariance[None]) if roots is None else roots
        return Dense(self.mean[None], roots)

    def _fields(self, emission: Dense, columns: Columns) -> dict[str, Any]:
        mean, covariance = emission.means[0], emission.covariances[0]
        return {"mean": mean, "covariance": covariance, "_roots": emission.roots}

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        S, names = self.covariance, labels(self.columns, len(self.mean))
        deviations, headings = np.sqrt(S.diagonal()), ("mean", "standard deviation")
        moments = np.column_stack([self.mean, deviations])
        yield SummaryTable("means", names, headings, moments, scales=deviations)
        yield covariance_table("covariance", names, S)
        correlations = S / deviations / deviations[:, None]
        yield SummaryTable("correlations", names, names, correlations, formats=".3f")


@fitted_by("fit_mixture(X, n_components)")
@dataclass(frozen=True, eq=False, repr=False)
class GaussianMixture(GaussianFields, MixtureModel):
    """Choose component c with probability ``weights[c]``, then draw from its Gaussian.

    ``means`` is K x d, and ``covariances`` is K x d x d for every ``covariance_type``:
    ``"full"``, ``"tied"`` (all equal), ``"diag"`` or ``"spherical"``, which EM keeps.

    >>> import lectures_src as ls
    >>> model = ls.GaussianMixture([0.5, 0.5], [[0], [2]], [[[1]], [[1]]])
    >>> model.responsibilities([0, 1]).round(3)
    array([[0.881, 0.119],
           [0.5  , 0.5  ]])
    """

    weights: Array
    means: Array
    covariances: Array
    covariance_type: str = "full"
    columns: Columns = None


@fitted_by("fit_hmm(X, n_states)")
@dataclass(frozen=True, eq=False, repr=False)
class GaussianHMM(GaussianFields, ChainModel):
    """A mixture with a memory: each step's state depends on the state before it.

    The first state is c with probability ``initial[c]``, and state a is followed by c
    with probability ``transitions[a, c]``. Each step's row is drawn from its
    state's Gaussian. The other fields are as in :class:`GaussianMixture`.

    Every method reads ``X`` and ``lengths`` as :func:`fit_hmm` does, and answers for
    the rows in the order that they were given.

    >>> import lectures_src as ls
    >>> sticky = [[0.9, 0.1], [0.1, 0.9]]
    >>> model = ls.GaussianHMM([0.5, 0.5], sticky, [[0], [2]], [[[1]], [[1]]])
    >>> model.responsibilities([0, 1.5, 0])[:, 0].round(2)
    array([0.91, 0.86, 0.91])
    >>> model.viterbi([0, 1.5, 0, 3, 3]).tolist()
    [0, 0, 0, 1, 1]
    """

    initial: Array
    transitions: Array
    means: Array
    covariances: Array
    covariance_type: str = "full"
    columns: Columns = None

    _memoryless = GaussianMixture

    def _tables(self, measured: Measured) -> Iterator[SummaryTable]:
        yield from super()._tables(measured)
        sd, names = np.sqrt(self.variances).T, labels(self.columns, self.means.shape[1])
        K, scales = range(len(self.means)), sd.max(axis=1)
        yield SummaryTable("standard deviations", names, K, sd, scales=scales)
