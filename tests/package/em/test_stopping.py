"""The stopping rule, on histories whose limits are known."""

import math

import numpy as np
import pytest

from lectures_src.em.stopping import gain_to_come, has_fallen


@pytest.mark.parametrize("rate", [0.1, 0.9, 0.999])
def test_a_geometric_history_gives_its_distance_from_the_limit(rate):
    history = [7 - rate**t for t in range(6)]
    assert gain_to_come(history) == pytest.approx(7 - history[-2], rel=1e-6)


@pytest.mark.parametrize("gains", [(10, 9, 0.09), (900, 9, 8.1)])
def test_the_slower_of_the_last_two_rates_is_believed(gains):
    assert gain_to_come(list(np.cumsum([0, *gains]))) == pytest.approx(gains[-1] / 0.1)


@pytest.mark.parametrize(
    "history", [[0, 1, 1.1], [0, 1, 3, 7], [0, 1, 1, 1], [1, 0, 2, 3]]
)
def test_a_history_that_is_not_settling_gives_no_estimate(history):
    assert gain_to_come(history) == math.inf


def test_rounding_is_not_a_fall():
    assert not has_fallen(-1e6, -1e6 - 1e-3)
    assert not has_fallen(0, -1e-9)
    assert has_fallen(-1e6, -1e6 - 10)
    assert has_fallen(0, -1e-3)
