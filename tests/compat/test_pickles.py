"""Models and fits that a release pickled open whole."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from tests.compat.answers import answers

KEPT = Path(__file__).parent / "kept" / "2828a21"
RECORD = json.loads((KEPT / "answers.json").read_text())
ROWS = np.array(RECORD["rows"])
every_file = pytest.mark.parametrize("file", ["fresh.pickle", "used.pickle"])


def assert_answers_as_it_did(name, thing):
    said, kept = answers(thing, ROWS), RECORD["answers"][name]
    assert said.keys() == kept.keys()
    # A variance of 1e-14 beside one of 1 leaves fewer digits.
    tol = 1e-6 if name == "on_the_floor" else 1e-9
    for question, expected in kept.items():
        if np.asarray(expected).dtype.kind == "f":
            assert_allclose(said[question], expected, tol, tol, err_msg=question)
        else:
            assert np.array_equal(said[question], expected), question


@every_file
@pytest.mark.parametrize("name", RECORD["answers"])
def test_it_answers_as_it_did_and_can_be_stored_again(file, name):
    thing = pickle.loads((KEPT / file).read_bytes())[name]
    assert isinstance(thing, getattr(ls, RECORD["answers"][name]["type"]))
    assert_answers_as_it_did(name, thing)
    assert_answers_as_it_did(name, pickle.loads(pickle.dumps(thing)))


@every_file
@pytest.mark.filterwarnings("ignore:Heywood")
@pytest.mark.parametrize(
    "name", ["gaussian", "tied", "diag", "ppca", "factor_analysis", "factor_mixture"]
)
def test_em_goes_on_from_a_stored_fit(file, name):
    fit = pickle.loads((KEPT / file).read_bytes())[name]
    again = ls.run_em(fit.model, ls.datasets.load("penguins"), max_iter=2, tol=0)
    assert_allclose(again.history, fit.log_likelihood, atol=1e-6, rtol=0)
