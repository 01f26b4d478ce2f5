"""Completed tables: what they keep, how they vary, and the intervals they give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import lectures_src as ls
from lectures_src.data.blocks import make_block
from lectures_src.emissions import read_families
from lectures_src.emissions.gaussian import Dense
from lectures_src.inference import imputation
from tests.package.support import (
    REFERENCE,
    caught,
    hide,
    textbook_conditional,
    two_clusters,
)

AIR = ls.datasets.load("airquality").values


def pooled_means(tables):
    tables = np.array(tables)
    return ls.pool(tables.mean(axis=1), tables.var(axis=1, ddof=1) / tables.shape[1])


def test_pooled_errors_are_near_those_of_full_information():
    pooled = pooled_means(ls.multiple_imputations(AIR, 100, 0))
    expected = REFERENCE["standard_errors"]["airquality"]["mean"]
    assert_allclose(pooled.standard_error, expected, rtol=0.03)
    assert_allclose(pooled.estimate, ls.fit_gaussian(AIR).model.mean, rtol=0.01)


def test_intervals_cover_when_half_a_column_is_missing_at_random():
    rng, covered = np.random.default_rng(0), []
    for _ in range(120):
        X = rng.normal(size=(60, 2)) @ [[1, 0.6], [0, 0.8]]
        X[rng.random(60) < np.where(X[:, 0] > 0, 0.8, 0.2), 1] = np.nan
        low, high = pooled_means(ls.multiple_imputations(X, 4, rng)).interval()
        covered.append(low[1] < 0 < high[1])
    assert 0.89 < np.mean(covered) < 1  # three standard errors below 0.95


def test_each_table_has_its_own_parameters():
    x = np.r_[np.random.default_rng(0).normal(size=100), np.full(300, np.nan)]
    tables = ls.multiple_imputations(x, 150, 0)
    assert tables[0].shape == x.shape
    # From one fixed estimate, the variance would be 0.43 of this.
    expected = np.nanvar(x, ddof=1) / 100
    assert_allclose(pooled_means(tables).standard_error ** 2, expected, rtol=0.25)


def test_a_frame_keeps_its_index_names_types_and_cells():
    frame = pd.DataFrame(AIR, columns=["a", "b", "b", 7], index=np.arange(153) // 2)
    frame = frame.astype({"a": "Int64", 7: "int64"})
    frame[7] += 2**60 + 1000 * frame[7]  # more digits than a float holds
    before = frame.copy()
    first, second = ls.multiple_imputations(frame, 2, 0)
    pd.testing.assert_frame_equal(frame, before)
    assert first.index.equals(frame.index) and first.columns.equals(frame.columns)
    pd.testing.assert_series_equal(first[7], frame[7])
    seen = ~np.isnan(AIR[:, :3])
    a, b = first.iloc[:, :3].to_numpy(), second.iloc[:, :3].to_numpy()
    assert_array_equal(a[seen], AIR[:, :3][seen])
    assert np.isfinite(a).all() and (a != b)[~seen].all()
    (series,) = ls.multiple_imputations(frame["a"], 1)
    assert series.name == "a" and series.index.equals(frame.index)
    assert series.notna().all()


def test_the_seed_fixes_the_tables_and_a_complete_table_is_copied():
    first, again, other = (ls.multiple_imputations(AIR, 1, s)[0] for s in (0, 0, 1))
    assert (first == again).all() and (first != other).any()
    (copy,) = ls.multiple_imputations(first, 1)
    assert (copy == first).all() and not np.shares_memory(copy, first)


def test_units_origin_and_empty_rows_do_not_matter():
    X, scale = np.vstack([AIR, [np.nan] * 4]), np.array([1e-5, 1, 1e5, 1])
    shift = np.array([0, 1e8, 0, 0])
    plain = np.array(ls.multiple_imputations(X, 30, 0))
    moved = np.array(ls.multiple_imputations(X * scale + shift, 30, 0))
    assert_allclose((moved - shift) / scale, plain, atol=1e-4)
    assert_allclose(plain[:, -1].std(axis=0), np.nanstd(AIR, axis=0), rtol=0.4)


def test_a_total_stays_the_sum_of_its_parts():
    X = two_clusters(0, 100)
    X = hide(np.column_stack([X, X[:, :2].sum(axis=1)]), 0.1)
    with pytest.warns(ls.CollinearityWarning):
        (table,) = ls.multiple_imputations(X, 1, 0)
    assert_allclose(table[:, 4], table[:, :2].sum(axis=1), atol=1e-3)


def test_few_complete_rows_do_not_make_the_tables_agree():
    X = two_clusters(0, 16)
    X[np.arange(3, 16), np.arange(3, 16) % 4] = np.nan
    tables = np.array(ls.multiple_imputations(X, 30, 0))
    assert np.median(tables.std(axis=0)[np.isnan(X)]) > 0.3  # the truth is about 0.7


@pytest.mark.parametrize("skipped", [False, True])
def test_columns_that_never_vary_together_are_named(skipped):
    X = two_clusters(0, 40)[:, :3]
    X[:20, 0], X[20:, 1] = 1 if skipped else np.nan, np.nan
    (table,), said = caught(ls.multiple_imputations, X, 1, 0)
    assert "columns 0, 1" in said[ls.IdentifiabilityWarning]
    assert np.isfinite(table).all()


def test_a_chain_too_slow_to_trust_says_so():
    X = two_clusters(0, 2000)[:, :2]
    X[6:, 1] = np.nan
    with pytest.warns(ls.ConvergenceWarning, match="too alike"):
        ls.multiple_imputations(X, 1, 0)


@pytest.mark.parametrize(
    ("X", "m", "message"),
    [
        (pd.Series(AIR[:, 1] / 7, dtype=object).fillna("n/a"), 2, "'n/a' marks a miss"),
        (AIR, 0, "m must be an integer"),
        (AIR[:6], 2, "at least 6 rows.*columns 0, 1"),
        (AIR * [1, np.nan, 1, 1], 2, "Nothing is observed in column 1"),
        (AIR * [1, 1, 0, 1], 2, "same in column 2"),
        (
            pd.DataFrame({"a": AIR[:, 0]}).assign(
                b=lambda f: "no" + f.index.astype(str)
            ),
            2,
            "'b' looks like an id",
        ),
        (np.full((2, 301), np.nan), 2, "limit for multiple imputation is 300"),
    ],
)
def test_bad_input_is_named(X, m, message):
    with pytest.raises(ValueError, match=message):
        ls.multiple_imputations(X, m)


def test_progress_is_shown_on_request(capsys):
    ls.multiple_imputations(AIR, 2, progress=True)
    assert "Imputing table 2" in capsys.readouterr().err


def test_separate_calls_give_separate_tables():
    (first,), (second,) = (ls.multiple_imputations(AIR, 1) for _ in range(2))
    assert (first != second)[np.isnan(AIR)].all()


def test_a_seed_gives_the_tables_that_it_always_has():
    ozone = ls.multiple_imputations(AIR, 2, 0)[1][[4, 9], 0]
    assert_allclose(ozone, [-31.55067, 34.889806], rtol=1e-6)


def survey(rng, n):
    """A group of three shifts y, and y sets the log-odds of a yes."""
    group, x = rng.choice(3, n, p=[0.6, 0.3, 0.1]), rng.normal(size=n)
    y = x / 2 + group + rng.normal(size=n)
    return pd.DataFrame(
        {
            "x": x,
            "group": pd.Categorical.from_codes(group, ["low", "mid", "high"], True),
            "y": y,
            "yes": pd.array(rng.random(n) < special.expit(y - 2), "boolean"),
        }
    )


def with_gaps(whole, rng):
    """Missing at random: far more often where x is high."""
    gaps = rng.random(whole.shape) < np.where(whole[["x"]] > 0, 0.5, 0.1)
    return whole.mask(gaps & (whole.columns != "x"))


def analysis(frame):
    """Two shares, the gap in y between two groups, and a log odds ratio."""
    yes, group, n = frame["yes"].to_numpy(bool), frame["group"].cat.codes, len(frame)
    shares = np.array([yes.mean(), np.mean(group == 2)])
    mid, low = (frame["y"].to_numpy()[group == g] for g in (1, 0))
    cells = np.bincount(2 * (group > 0) + yes, minlength=4)
    estimates = [*shares, mid.mean() - low.mean(), np.log(cells) @ [1, -1, -1, 1]]
    of_gap = mid.var(ddof=1) / len(mid) + low.var(ddof=1) / len(low)
    return estimates, [*shares * (1 - shares) / n, of_gap, np.sum(1 / cells)]


def test_categories_are_drawn_without_bias_and_with_honest_errors():
    rng, z = np.random.default_rng(0), []
    truth = analysis(survey(rng, 400_000))[0]
    for _ in range(16):
        tables = ls.multiple_imputations(with_gaps(survey(rng, 600), rng), 4, rng)
        pooled = ls.pool(*zip(*map(analysis, tables), strict=True))
        z.append((pooled.estimate - truth) / pooled.standard_error)
    assert (abs(np.mean(z, axis=0)) < 0.85).all()  # three standard errors
    assert 0.75 < np.std(z) < 1.4


def test_each_table_has_its_own_share_of_a_category():
    x = pd.Series([True] * 15 + [False] * 35 + [None] * 450, dtype="boolean")
    pooled = pooled_means(
        [t.to_numpy(float) for t in ls.multiple_imputations(x, 80, 0)]
    )
    assert_allclose(pooled.estimate, 0.3, atol=0.025)
    assert_allclose(pooled.standard_error, (0.21 / 50) ** 0.5, rtol=0.2)


def test_a_column_gets_values_of_its_own_kind():
    rng = np.random.default_rng(0)
    whole = survey(rng, 150).assign(
        text=rng.choice(["é", "1", "two words"], 150),
        flag=(rng.random(150) < 0.5).astype(object),
        code=pd.Categorical(rng.choice([1.0, 2.5], 150), [7, 2.5, 1.0]),
        band=pd.cut(rng.random(150), 2),
        same="all",
    )
    frame = with_gaps(whole, rng).set_axis(np.arange(150) // 2)
    (table,) = ls.multiple_imputations(frame, 1, 0)
    pd.testing.assert_frame_equal(table.mask(frame.isna().to_numpy()), frame)
    for name in whole.columns.drop(["x", "y"]):
        assert set(table[name]) == set(whole[name])
    (cells,) = ls.multiple_imputations(frame[["text", "y"]].to_numpy(), 1, 0)
    assert set(cells[:, 0]) == set(whole["text"]) and np.isfinite([*cells[:, 1]]).all()


def test_a_category_and_its_numbers_are_drawn_together_and_afresh():
    rng = np.random.default_rng(0)
    big = rng.random(300) < 0.25
    frame = pd.DataFrame(
        {"big": big.astype(object), "y": 30 * big + rng.normal(size=300)}
    )
    frame[200:] = np.nan
    tables = ls.multiple_imputations(frame, 8, 0)
    drawn, y = np.array([t[200:].to_numpy(float) for t in tables]).T
    assert np.mean(abs(y - 30 * drawn) < 4) > 0.99
    assert_allclose(drawn.mean(), big[:200].mean(), atol=0.06)
    assert np.mean(drawn.std(axis=1) > 0) > 0.7


def test_a_category_never_seen_with_a_number_gives_it_a_sane_value():
    y = np.r_[np.nan, np.random.default_rng(0).normal(size=399)]
    frame = pd.DataFrame({"group": ["rare", "a"] + ["a", "b"] * 199, "y": y})
    tables, said = caught(ls.multiple_imputations, frame, 20, 0)
    assert "'group = rare', 'y'" in said[ls.IdentifiabilityWarning]
    assert 1 < np.std([table["y"][0] for table in tables]) < 4


def augmentation(X, rng=None):
    table, _ = read_families(X, "auto", 1, "diag")
    return imputation.Augmentation(imputation.Coding(table), rng)


def test_missing_values_are_drawn_from_their_conditional():
    rng = np.random.default_rng(0)
    root, mu = rng.normal(size=(4, 4)) + 2 * np.eye(4), rng.normal(size=4)
    rows = np.array([[1, np.nan, np.nan, 2], [np.nan, 0, 3, np.nan]])
    block = make_block(np.tile(rows, (20_000, 1)), np.ones(0))
    model = Dense(mu[None], root[None])
    drawn = imputation.draw_missing(model, block, rng)
    for i, row in enumerate(rows):
        mean, covariance = textbook_conditional(mu, root @ root.T, row)
        size = covariance.max()
        assert_allclose(drawn[:, i::2].mean(axis=1), mean, atol=0.03 * size**0.5)
        assert_allclose(np.cov(drawn[:, i::2]), covariance, atol=0.04 * size)


def test_a_regression_has_the_posterior_that_gives_t_intervals():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(14, 3)) @ np.triu(np.ones((3, 3)))
    X[9:, 2] = np.nan
    chain, models = augmentation(X, rng), []
    for _ in range(2400):
        chain.step()
        models.append(chain.model)
    data, models = chain.data, models[::3]
    S = np.array([model.covariances[0] for model in models])
    mu = np.array([model.means[0] for model in models])
    slopes = np.linalg.solve(S[:, :2, :2], S[:, :2, 2:])[:, :, 0]
    noise = S[:, 2, 2] - (slopes * S[:, 2, :2]).sum(axis=1)
    drawn = np.column_stack([mu[:, 2] - (slopes * mu[:, :2]).sum(axis=1), slopes])

    Z = ((X - data.origin) / data.scale)[:9]
    design = np.column_stack([np.ones(9), Z[:, :2]])
    fitted, (squares,), *_ = np.linalg.lstsq(design, Z[:, 2])
    errors = np.sqrt(squares / 6 * np.linalg.inv(design.T @ design).diagonal())
    assert stats.kstest(squares / noise, stats.chi2(6).cdf).statistic < 0.07
    for t in ((drawn - fitted) / errors).T:
        assert stats.kstest(t, stats.t(6).cdf).statistic < 0.07


def test_draws_are_further_apart_when_more_is_missing():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    for fraction in 0.5, 0.9, 0.97:
        X[: int(1000 * fraction), 1] = np.nan
        spacing = augmentation(X).spacing
        assert 1e-6 < fraction**spacing < 0.03  # what is left of the last draw
