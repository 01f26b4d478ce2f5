"""Standard units, and stand-ins for the rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lectures_src as ls
from lectures_src.data import standardise
from lectures_src.data.blocks import Layout
from lectures_src.data.table import as_table
from tests.package.support import FITS, KINDS, hide, two_clusters

every_model = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize(
    ("column", "message"),
    [([0.1] * 7, "constant"), ([1e9 / 7] * 7, "constant"), ([np.nan] * 7, "empty")],
)
def test_a_column_with_nothing_to_model_is_refused(column, message):
    with pytest.raises(ValueError, match=f"column 1.*{message}"):
        standardise(as_table(np.c_[np.arange(7), column]), None, Layout())


def test_a_summary_far_from_the_origin_keeps_its_digits():
    far = two_clusters() + 1e8
    data = standardise(as_table(far), None, Layout())
    assert data.n_stored == 5
    assert_allclose(data.scale, (far - 1e8).std(axis=0), rtol=1e-12)


@pytest.mark.parametrize("n", [12, 30_000])
def test_the_root_of_the_covariance_counts_a_missing_value_as_the_mean(n):
    X, weights = hide(two_clusters(n=n), 0.05), 1 + np.arange(n) % 3
    data = standardise(as_table(X), weights, Layout(K=1, k=1))
    D = data.covariance_root()[1]
    filled = np.nan_to_num((X - data.origin) / data.scale)
    assert_allclose(D.T @ D, np.cov(filled.T, fweights=weights, ddof=0))
    assert len(D) == (4 if n > 12 else n)


@every_model
def test_a_constant_column(kind):
    X = pd.DataFrame(two_clusters(), columns=list("abcd")).assign(flat=0.1)
    if kind == "ppca":
        discarded = np.linalg.eigvalsh(X.cov(ddof=0))[:-1]
        assert FITS[kind](X).model.noise_variance == pytest.approx(discarded.mean())
        assert ls.pca(X, 5).variances[-1] == pytest.approx(0, abs=1e-12)
        return
    for rows in X, X.head(6), X.mask(np.eye(400, 5, 4) > 0), X.assign(flat=1e9 / 7):
        with pytest.raises(ValueError, match=r"column 'flat'.*constant"):
            FITS[kind](rows)


def test_uniquenesses_do_not_depend_on_units():
    w, units = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4]), np.r_[np.ones(5), 100]
    S = (np.outer(w, w) + np.diag(1 - w**2)) * np.outer(units, units)
    model = ls.fit_factor_analysis_cov(S, 1000, 1).model
    assert_allclose(model.noise_variances / units**2, 1 - w**2, atol=1e-6)


def test_rows_that_lack_the_same_columns_share_large_blocks():
    X = np.zeros((512, 72))
    X[:, :36] = np.nan
    assert [*map(len, Layout(20).split(as_table(X), True))] == [256, 256]
    X[7] = X[7, ::-1]  # as many gaps, in other columns
    assert max(map(len, Layout(20).split(as_table(X), True))) == 20
