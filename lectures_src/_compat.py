"""What serves only earlier releases.

A pickle names the module of each class in it. These are the modules of release 1.0,
and where their classes are now.
"""

import sys

from ._base import warnings
from ._families import dense, low_rank
from ._fitting import result
from .models import factors, gaussians
from .projections import autoencoder, orthogonal, pca

_MOVED = {
    "_autoencoder": autoencoder,
    "_dense": dense,
    "_factors": factors,
    "_fit": result,
    "_gaussians": gaussians,
    "_low_rank": low_rank,
    "_orthogonal": orthogonal,
    "_pca": pca,
    "_warnings": warnings,
}
sys.modules.update({f"{__package__}.{old}": new for old, new in _MOVED.items()})
