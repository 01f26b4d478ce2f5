"""Arguments and sizes that are refused."""

import numpy as np
import pytest

from lectures_src._base.checks import (
    as_parameter,
    as_weights,
    require_fittable,
    require_room,
)
from tests.package.support import FITS


def test_a_negative_weight_and_a_nan_parameter_are_refused():
    with pytest.raises(ValueError, match="negative in row 1"):
        as_weights([1, -0.5], 2)
    with pytest.raises(ValueError, match="holds NaN"):
        as_parameter("mean", [1, np.nan], (2,))


def test_a_refusal_never_quotes_the_limit_as_the_size():
    require_room(1, 5792)
    with pytest.raises(ValueError, match="257 MiB of memory; the limit is 256 MiB"):
        require_room(1, 5793)


def test_a_full_covariance_too_slow_to_fit_is_refused():
    require_fittable(1, 2000)
    with pytest.raises(ValueError, match=r"2,001 columns.*limit is 2,000.*fit_ppca"):
        require_fittable(1, 2001)


@pytest.mark.parametrize("kind", ["gaussian", "full", "tied"])
@pytest.mark.parametrize(
    ("d", "limit"), [(200_000, "256 MiB"), (4000, "2,000 columns")]
)
def test_covariances_past_a_limit_are_refused(kind, d, limit):
    with pytest.raises(ValueError, match=f"limit is {limit}.*fit_ppca"):
        FITS[kind](np.zeros((3, d)))
