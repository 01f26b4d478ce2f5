"""The loop, run on a reader's own models: the classic examples, and faulty ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src.em.loop import Run
from tests.package.classics import (
    CLASSIC,
    COUNTS,
    DEATHS,
    Halving,
    Linkage,
    TwoCoins,
    TwoPoissons,
)


def test_a_run_can_be_paused_and_resumed():
    seen = []
    run = Run(Halving(8.0), None, keep_models=True, report=seen.append).advance(2, 1e-3)
    assert (run.history, run.n_iter, run.converged) == ([-64, -16, -4], 2, False)
    assert run.advance(100, 1e-3).converged
    assert run.history[-3] <= -1e-3 < run.history[-2]
    assert seen == run.history == [-(model.x**2) for model in run.models]
    assert not run.advance(run.n_iter, 1e-9).converged


def test_a_loss_by_rounding_ends_the_run_where_it_was():
    start = Halving(1e-5, rate=2.0)
    run = Run(start, None).advance(10, 1e-9)
    assert run.converged
    assert run.current.model is start


def test_tol_zero_goes_on_through_falls():
    assert Run(Halving(1.0, rate=2.0), None).advance(2, 0).history == [-1, -4, -16]


def test_an_accelerated_run_allows_for_how_slow_plain_em_is():
    run = Run(Halving(8.0), None, accelerate=True)
    run.history = [-64.0, -16, -4, -1]  # 4 was left to gain, if these were plain steps
    run.squarem.longest_success = 10
    assert not run.advance(0, 39).converged
    assert run.advance(0, 41).converged


def test_a_faulty_m_step_is_reported_and_not_called_converged():
    class Faulty(Linkage):
        def m_step(self, counts):
            return Faulty(counts[1] / sum(counts))

    with pytest.warns(ls.ConvergenceWarning, match="fell by"):
        assert not ls.run_em(Faulty(0.5), COUNTS).converged
    with np.errstate(all="ignore"), pytest.raises(ValueError, match="is nan"):
        ls.run_em(Linkage(2.0), COUNTS)


def test_linkage_iterates_and_rate():
    entry = CLASSIC["linkage"]
    fit = ls.run_em(Linkage(0.5), COUNTS, max_iter=8, tol=0, keep_models=True)
    path = np.array([model.theta for model in fit.models])
    assert_allclose(path, entry["iterates"], atol=1e-14)
    errors = entry["limit"] - path
    assert errors[7] / errors[6] == pytest.approx(entry["rate"], abs=1e-6)
    assert np.isnan(fit.bic)
    assert "Linkage" in str(fit)


def test_two_coins():
    entry = CLASSIC["two_coins"]
    start, heads = TwoCoins(np.array(entry["start"])), np.array(entry["heads"])
    fit = ls.run_em(start, heads, keep_models=True)
    assert_allclose([m.p for m in fit.models[:11]], entry["iterates"], atol=1e-13)
    assert_allclose(fit.model.p, entry["limit"], atol=1e-5)
    expected = entry["loglik_with_binomial_coefficients"]
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("end", ["saddle", "maximum_positive", "maximum_negative"])
def test_murray_ends_where_its_start_leads(end):
    entry = CLASSIC["murray"]
    X = np.array([entry["x1"], entry["x2"]], dtype=float).T
    (a, b, c), (A, B, C) = entry[end]["start"], entry[end]["limit"]
    fit = ls.run_em(ls.Gaussian([0, 0], [[a, c], [c, b]]), X)
    assert_allclose(fit.model.covariance, [[A, C], [C, B]], atol=2e-4)
    assert fit.log_likelihood == pytest.approx(entry[end]["loglik"], abs=2e-9)


@pytest.mark.parametrize("accelerate", [False, True])
@pytest.mark.parametrize("tol", [1e-3, 1e-5, 1e-7])
def test_tol_is_a_distance_to_the_limit_and_not_a_step(accelerate, tol):
    start = TwoPoissons(np.array(DEATHS["simple_start"]["start"]))
    fit = ls.run_em(start, DEATHS["days"], accelerate, tol=tol)
    # Stopping on one step this small would leave about 115 times tol.
    assert DEATHS["loglik"] - fit.log_likelihood < 2 * tol
