"""EM, and the generative models that the book fits with it.

Every model is fitted by one loop::

    model --e_step(data)--> expected statistics, log-likelihood --m_step--> new model

The names below, ``datasets`` and ``plots`` are public. To see how a fit is made, read
the folders ``em`` and ``steps``; what is inside any folder may change.
"""

from . import _compat, datasets  # noqa: F401
from ._base.warnings import (
    CollinearityWarning,
    ConvergenceWarning,
    FitWarning,
    FloorWarning,
    IdentifiabilityWarning,
)
from ._fitting.fits import (
    fit_factor_analysis,
    fit_factor_analysis_cov,
    fit_factor_mixture,
    fit_gaussian,
    fit_mixture,
    fit_ppca,
)
from ._fitting.result import Fit
from ._fitting.run import fit_em, run_em
from .models.factors import (
    FactorAnalysis,
    FactorMixture,
    ObliqueFactors,
    ProbabilisticPCA,
)
from .models.gaussians import Gaussian, GaussianMixture
from .models.likelihood_ratio import FitTest
from .projections.autoencoder import LinearAutoencoder, train_autoencoder
from .projections.orthogonal import OrthogonalNoisePCA
from .projections.pca import PrincipalComponents, pca

__all__ = [
    "CollinearityWarning",
    "ConvergenceWarning",
    "FactorAnalysis",
    "FactorMixture",
    "Fit",
    "FitTest",
    "FitWarning",
    "FloorWarning",
    "Gaussian",
    "GaussianMixture",
    "IdentifiabilityWarning",
    "LinearAutoencoder",
    "ObliqueFactors",
    "OrthogonalNoisePCA",
    "PrincipalComponents",
    "ProbabilisticPCA",
    "datasets",
    "fit_em",
    "fit_factor_analysis",
    "fit_factor_analysis_cov",
    "fit_factor_mixture",
    "fit_gaussian",
    "fit_mixture",
    "fit_ppca",
    "pca",
    "run_em",
    "train_autoencoder",
]
