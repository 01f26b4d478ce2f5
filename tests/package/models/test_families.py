"""A table of numbers, counts and text, as an analyst brings it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lectures_src as ls
from tests.package.cases import Case, fitted

both = pytest.mark.parametrize("structure", ["mixture", "chain"])
X = Case("mixture", "mixed").rows()
PLAIN = pd.DataFrame(X, columns=["height", "travel", "weight", "visits"])
WORDS = ["bike", "bus", "car"]
FRAME = PLAIN.assign(
    travel=PLAIN.travel.map(dict(enumerate(WORDS))), visits=PLAIN.visits.astype("Int64")
)


def fit(structure, X, families):
    call = ls.fit_hmm if structure == "chain" else ls.fit_mixture
    return call(X, 2, families=families, n_starts=2)


@both
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_is_fitted_filled_and_drawn_as_text(structure, dtype):
    frame = FRAME.astype({"travel": dtype})
    found, coded = (
        fit(structure, frame, {"visits": "Poisson"}),
        fitted(Case(structure, "mixed")),
    )
    assert_allclose(found.bic, coded.bic)
    model = found.model
    assert model.categories == (tuple(WORDS),)
    assert_allclose(model.rates, coded.model.emissions[3,].rates)
    assert_allclose(model.means, coded.model.means)
    filled = [WORDS[int(code)] for code in coded.model.impute(X)[:, 1]]
    assert model.impute(frame)[:, 1].tolist() == filled
    drawn = model.sample(50, 0)
    assert {*drawn[:, 1]} == {*WORDS} and np.isfinite(model.logpdf(drawn)).all()
    assert_allclose(model.logpdf(frame.iloc[7]), model.logpdf(frame.iloc[7:8]))


def test_a_row_of_text_and_numbers_can_be_conditioned_on():
    model = fit("mixture", FRAME, {"visits": "poisson"}).model
    row = {"visits": None, "travel": "car", "height": 5.0, "weight": None}
    given = model.condition(pd.Series(row))
    assert given.columns == ("weight", "visits")
    assert_allclose(given.weights, model.responsibilities(pd.DataFrame([row]))[0])
    assert_allclose(model.condition([5, "car", None, None]).weights, given.weights)


@both
@pytest.mark.parametrize("families", ["auto", {"visits": "poisson"}])
def test_one_stray_word_does_not_make_numbers_categories(structure, families):
    frame = FRAME.assign(height=FRAME.height.astype(object).fillna("?"))
    with pytest.raises(ValueError, match="'height'"):
        fit(structure, frame, families)


@both
def test_a_floor_is_one_number_for_every_family(structure):
    found = Case(structure, "mixed").fit(X, floor=1e-4)
    assert_allclose(found.bic, fitted(Case(structure, "mixed")).bic)


def test_a_space_in_a_text_is_a_letter():
    model = ls.fit_hmm(
        list("a cat sat on a mat " * 9), 2, families="auto", n_starts=2
    ).model
    assert model.categories == (tuple(" acmnost"),)
    assert_allclose(
        np.exp(model.forecast(list("a cat")).logpdf([*" acmnost"])).sum(), 1
    )


def test_counts_of_zero_alone_and_huge_counts_keep_their_likelihood():
    counts = np.c_[np.zeros(50), np.random.default_rng(0).poisson(1e9, 50)]
    found = ls.fit_mixture(counts, 1, families="poisson")
    rate = counts[:, 1].mean()
    expected = stats.norm(rate, rate**0.5).logpdf(counts[:, 1]).sum()
    assert_allclose(found.model.rates, [[0, rate]], atol=1e-9)
    assert found.log_likelihood == pytest.approx(expected, abs=1e-2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ls.Poisson([[-1]]), "cannot be negative"),
        (lambda: ls.Poisson([1, 2]), "must have shape"),
        (lambda: ls.Mixture([1], ls.Poisson([[1], [2]])), r"needs 1 component"),
        (lambda: ls.Mixture([1], {(0, 1): ls.Poisson([[1]])}), r"for 2 column"),
        (lambda: ls.Mixture([1], {1: ls.Poisson([[1]])}), "emissions names 1"),
        (lambda: ls.Mixture([1], "poisson"), "family"),
        (lambda: ls.HMM([1], [[1]], ls.Poisson([[1]]), ["a", "b"]), "2 names"),
    ],
)
def test_bad_parameters_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    "family", [ls.Poisson([[1, 30]]), ls.Normal([[1, 30]], [np.eye(2)])]
)
def test_one_family_may_take_the_columns_in_another_order(family):
    frame = pd.DataFrame({"a": [30, 32, 34, 28], "b": [1, 2, 0, 3]})
    mixture = ls.Mixture([1], {("b", "a"): family}, ["a", "b"])
    chain = ls.HMM([1], [[1]], {("b", "a"): family}, ["a", "b"])
    for start in mixture, chain:
        fit = ls.run_em(start, frame)
        assert_allclose(fit.model.impute([[np.nan] * 2]), [frame.mean()])
        assert_allclose(fit.model.log_likelihood(frame), fit.log_likelihood)
    assert_allclose(chain.forecast(frame).impute([[np.nan] * 2]), [[30, 1]])


@pytest.mark.parametrize("families", ["auto", "gaussian"])
def test_blank_text_among_numbers_is_missing(families):
    fit = ls.fit_mixture([[1.0], [2.0], [""], [" "], [6.0]], 1, families=families)
    assert_allclose(fit.model.means, [[3]])
