"""A matrix that no data could have given is refused."""

import numpy as np
import pytest

import lectures_src as ls


@pytest.mark.parametrize(
    ("S", "message"),
    [
        (np.eye(3) + np.eye(3, k=1) / 2, "not symmetric"),
        (1.8 * np.eye(3) - 0.8, "semi-definite"),
    ],
)
def test_an_impossible_matrix(S, message):
    with pytest.raises(ValueError, match=message):
        ls.fit_factor_analysis_cov(S, 50, 1, n_starts=1)
