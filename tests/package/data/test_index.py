"""A chain believes the ids and times in a pandas index."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lectures_src as ls
from tests.package.chains import on_a_line

MODEL = on_a_line([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [0, 2])
x = MODEL.sample(60, 0)[:, 0]
KEPT = np.r_[True, True, np.random.default_rng(0).random(57) < 0.6, True]


def dates(freq, start="2021-03-01", **keywords):
    return pd.date_range(start, periods=60, freq=freq, **keywords)


CLOCKS = {
    **{freq: dates(freq) for freq in ("ns", "ms", "s", "15min", "h", "D", "B", "W")},
    **{freq: dates(freq) for freq in ("MS", "ME", "BME", "QS", "YS")},
    "days at noon": dates("D", "2021-03-01 12:00"),
    "weekdays at the close": dates("B", "2021-03-01 16:00"),
    "weekdays in New York": dates("B", tz="America/New_York"),
    "weekdays in Tokyo at eight": dates("B", "2021-03-01 08:00", tz="Asia/Tokyo"),
    "days into summer time": dates("D", tz="Europe/London"),
    "hours out of summer time": dates("h", "2021-10-30", tz="Europe/London"),
    "dates": pd.Index(dates("D").date),
    "dates as text": dates("D").strftime("%Y-%m-%d").rename("date"),
    **{f"periods {f}": pd.period_range("2021", periods=60, freq=f) for f in "hDWMQY"},
    "yyyymm": dates("MS").strftime("%Y%m").astype(int).rename("month"),
    "yyyymmdd": dates("D").strftime("%Y%m%d").astype(int).rename("date"),
    "periods of weekdays": dates("B").to_period("D"),
    "durations": pd.to_timedelta(np.arange(60) * 30, "s"),
    "years": pd.Index(1900 + np.arange(60), name="Year"),
    "nullable years": pd.Index(1900 + np.arange(60), dtype="Int64", name="year"),
    "unsigned steps": pd.Index(np.arange(60, dtype="u1"), name="step"),
    "tenths": pd.Index(np.arange(60) / 10, name="t"),
    "year and month": pd.MultiIndex.from_product(
        [range(2000, 2005), range(1, 13)], names=["year", "month"]
    ),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_rows_are_put_in_order_and_answered_as_they_were_given(clock):
    series = pd.Series(x, CLOCKS[clock])
    for order in np.s_[:], np.s_[::-1], np.random.default_rng(0).permutation(60):
        assert_allclose(MODEL.logpdf(series.iloc[order]), MODEL.logpdf(x)[order])


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_skipped_time_is_a_step(clock):
    series, holed = pd.Series(x, CLOCKS[clock])[KEPT], np.where(KEPT, x, np.nan)
    assert_allclose(MODEL.logpdf(series), MODEL.logpdf(holed)[KEPT])


def test_every_question_reads_the_index_alike():
    holed = np.where(KEPT & (np.arange(60) % 7 != 3), x, np.nan)
    newest_first = pd.Series(holed, dates("D"))[KEPT][::-1]
    for ask in MODEL.viterbi, MODEL.filter, MODEL.responsibilities, MODEL.impute:
        assert_allclose(ask(newest_first), ask(holed)[KEPT][::-1])
    assert_allclose(MODEL.forecast(newest_first).weights, MODEL.forecast(holed).weights)
    a, b = (ls.run_em(MODEL, X, max_iter=3, tol=0) for X in (newest_first, holed))
    assert_allclose([*a.history, a.bic], [*b.history, b.bic])


@pytest.mark.parametrize("families", ["gaussian", "poisson", "categorical"])
def test_half_of_the_hours_give_the_hourly_probability_of_a_switch(families):
    rng = np.random.default_rng(0)
    state = np.cumsum(rng.random(3000) < 0.1) % 2
    y = pd.Series(rng.poisson(2 + 20 * state), pd.date_range("2021", None, 3000, "h"))
    y = (y > 10 if families == "categorical" else y)[rng.random(3000) < 0.5]
    A = ls.fit_hmm(y, 2, families=families, n_starts=2).model.transitions
    assert_allclose([A[0, 1], A[1, 0]], 0.1, atol=0.025)


def test_events_at_any_time_are_one_step_each():
    waits = pd.to_timedelta(np.random.default_rng(0).exponential(size=60).cumsum(), "h")
    events = pd.Series(x, pd.Timestamp("2021") + waits)
    assert_allclose(MODEL.logpdf(events[::-1]), MODEL.logpdf(x)[::-1])


PANEL = pd.Series(
    x, pd.MultiIndex.from_product([[*"cab"], dates("D")[:20]], names=["id", "date"])
)
PANELS = {
    "by id": PANEL,
    "by date": PANEL.swaplevel().sort_index(),
    "newest first": PANEL.sort_index(level="date", ascending=False),
    "shuffled": PANEL.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("form", PANELS)
def test_ids_tell_the_sequences_apart(form):
    panel = PANELS[form]
    expected = pd.Series(MODEL.logpdf(x, [20] * 3), x)[panel]
    assert_allclose(MODEL.logpdf(panel), expected)
    assert_allclose(
        MODEL.logpdf(panel, panel.groupby("id", sort=False).size()), expected
    )


def test_an_interleaved_panel_gives_each_ids_probability_of_a_switch():
    rng = np.random.default_rng(0)
    state = np.cumsum(rng.random((100, 6)) < 0.05, axis=0) % 2
    days = pd.date_range("2021", periods=100)
    index = pd.MultiIndex.from_product([days, range(6)], names=["date", "id"])
    y = pd.Series(rng.normal(12 * state).ravel(), index)
    fit = ls.fit_hmm(y, 2, lengths=y.groupby("id", sort=False).size(), n_starts=2)
    switched = [state[1:][state[:-1] == c].mean() for c in (0, 1)]
    assert_allclose(fit.model.transitions[:, 1], switched, atol=1e-6)


def test_each_id_may_begin_end_and_skip_where_it_likes():
    kept = KEPT & ~np.isin(range(60), [19, 20, 21])
    expected = np.hstack(
        [
            MODEL.logpdf(np.where(k, y, np.nan)[k.argmax() :])[k[k.argmax() :]]
            for y, k in zip(x.reshape(3, 20), kept.reshape(3, 20), strict=True)
        ]
    )
    assert_allclose(MODEL.logpdf(PANEL[kept]), expected)


def test_a_level_named_id_is_the_id():
    expected, ids = (
        MODEL.logpdf(x, [20] * 3),
        pd.Index(np.repeat([*"cab"], 20), name="id"),
    )
    assert_allclose(MODEL.logpdf(pd.Series(x, ids)), expected)
    visits = pd.Series(x, [pd.Index([*range(20)] * 3, name="visit"), ids]).sort_index()
    assert_allclose(MODEL.logpdf(visits), pd.Series(expected, x)[visits])


def test_keys_of_concat_are_ids():
    stacked = pd.concat({"b": pd.Series(x[:25]), "a": pd.Series(x[25:])})
    assert_array_equal(MODEL.logpdf(stacked), MODEL.logpdf(x, [25, 35]))


@pytest.mark.parametrize(
    ("X", "lengths", "message"),
    [
        (PANEL, [25, 35], "lengths disagrees with the ids"),
        (pd.Series(x[:3], pd.to_datetime(["2021", None, "2022"])), None, "is missing"),
        (pd.Series(x[:3], pd.Index([0, 1, 10**9], name="t")), None, "Pass lengths"),
        (PANELS["by date"].droplevel("id"), [20] * 3, "put their id in the index"),
    ],
    ids=["lengths", "no time", "vast gap", "no ids"],
)
def test_an_index_that_cannot_be_believed_is_refused(X, lengths, message):
    with pytest.raises(ValueError, match=message):
        MODEL.logpdf(X, lengths)


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_fitted_model_reads_a_few_rows_by_its_own_clock(clock):
    series = pd.Series(x, CLOCKS[clock])
    model = ls.run_em(MODEL, series, max_iter=1, tol=0).model
    model = pickle.loads(pickle.dumps(model))
    for rows in [3, 4, 7], [1, 3, 5], [0, 24], [8]:  # the first: Thursday to Monday
        holed = np.where(np.isin(range(60), rows), x, np.nan)[rows[0] :]
        expected = model.filter(holed)[np.subtract(rows, rows[0])]
        assert_allclose(model.filter(series.iloc[rows]), expected)


def test_a_model_of_events_adds_no_steps():
    times = pd.Index(np.random.default_rng(0).exponential(size=60).cumsum(), name="t")
    model = ls.run_em(MODEL, pd.Series(x, times), max_iter=1, tol=0).model
    later = pd.Series(x[:3], pd.Index([70, 71, 73], name="t"))
    assert_allclose(model.filter(later), model.filter(x[:3]))


def test_times_finer_than_a_models_steps_are_refused():
    model = ls.run_em(MODEL, pd.Series(x, dates("D")), max_iter=1, tol=0).model
    with pytest.raises(ValueError, match="closer together than the steps"):
        model.filter(hourly := pd.Series(x, dates("h")))
    again = ls.run_em(model, hourly, max_iter=0, tol=0)
    assert_allclose(again.log_likelihood, model.log_likelihood(x))


def test_a_late_reading_goes_to_the_nearest_step():
    model = ls.run_em(MODEL, pd.Series(x, dates("h")), max_iter=1, tol=0).model
    times = dates("h") + pd.to_timedelta(15 * (np.arange(60) == 7), "min")
    with pytest.warns(ls.FitWarning, match="07:15:00 in the index of X falls between"):
        assert_allclose(model.logpdf(pd.Series(x, times)), model.logpdf(x))


def test_a_clock_says_nothing_of_times_by_another_name():
    model = ls.run_em(MODEL, pd.Series(x, CLOCKS["tenths"]), max_iter=1, tol=0).model
    assert_allclose(model.logpdf(pd.Series(x, CLOCKS["years"])), model.logpdf(x))
