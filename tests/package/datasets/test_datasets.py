"""The data sets that ship with the package."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import lectures_src as ls


@pytest.mark.parametrize("name", ls.datasets.names())
def test_data_sets_hold_what_their_files_do(name):
    data = ls.datasets.load(name)
    frame = pd.read_csv(data.path)
    is_matrix = isinstance(data, ls.datasets.CovarianceTable)
    assert_array_equal(data.matrix if is_matrix else data, frame[list(data.columns)])
    assert {*data.columns, *getattr(data, "labels", ())} == set(frame.columns)
