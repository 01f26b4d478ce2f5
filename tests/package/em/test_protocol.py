"""What the loop asks of a model, and what it says when that is not given."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import lectures_src as ls
from lectures_src.em.protocol import Steps, takes
from tests.package.classics import Halving


@dataclass(frozen=True)
class Normal:
    mean: float
    variance: float

    def e_step(self, x):
        return x, np.array(stats.norm(self.mean, self.variance**0.5).logpdf(x).sum())

    def m_step(self, x, fixed=()):
        mean = self.mean if "mean" in fixed else np.mean(x)
        return Normal(mean, np.mean((np.array(x) - mean) ** 2))


def test_an_iteration_evaluates_the_model_that_the_m_step_made():
    steps = Steps(None)
    after = steps.em_step(steps.e_step(Halving(4.0)))
    assert (after.model.x, after.objective, steps.n_e_steps) == (2, -4, 2)


def test_the_objective_includes_the_prior():
    class WithPrior(Halving):
        def log_prior(self):
            return -3

    assert Steps(None).e_step(WithPrior(2.0))[2:] == (-3, -7)


def test_a_fixed_field_is_put_back():
    steps = Steps([1, 3], fixed=("variance",))
    assert steps.m_step(steps.e_step(Normal(0.0, 9.0))) == Normal(2, 9)
    assert steps.has_put_back


def test_an_m_step_that_asks_is_told_what_is_fixed():
    steps = Steps([1, 3], fixed=("mean",))
    assert steps.m_step(steps.e_step(Normal(0.0, 9.0))) == Normal(0, 5)
    assert not steps.has_put_back
    assert not takes(Halving(1).m_step, "fixed")


@pytest.mark.parametrize(
    ("result", "message"),
    [((0.0, (1, 2)), "e_step"), ((1, np.zeros(3)), "e_step"), ((1, 0.0), "m_step")],
)
def test_a_readers_slips_are_named(result, message):
    class Slip:
        def e_step(self, data):
            return result

        def m_step(self, statistics):
            pass

    with pytest.raises(ValueError, match=f"{message} must return"):
        ls.run_em(Slip(), None)
