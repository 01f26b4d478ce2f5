"""The tables of a reader's model, however it keeps its parameters."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import lectures_src as ls
from lectures_src.models import column_names


@dataclass(slots=True)
class Data:
    rate: float


class Named(NamedTuple):
    rate: float


class Slotted:
    __slots__ = ("rate", "unset")

    def __init__(self, rate):
        self.rate = rate


class Plain:
    def __init__(self, rate):
        self.rate, self._rows = np.array(rate), np.ones(9)


def field_tables(model):
    summary = ls.Fit(model, np.zeros(1), True, 1).summary()
    return [summary[name] for name in summary if name != "fit"]


@pytest.mark.parametrize("kind", [Data, Named, Slotted, Plain])
def test_every_kind_of_class(kind):
    (table,) = field_tables(kind(0.25))
    assert table.rows == ("rate",) and table["rate"] == 0.25


def test_every_kind_of_field():
    model = SimpleNamespace(
        stack=np.arange(8).reshape(2, 2, 2),
        ragged=[np.ones(1), np.arange(2)],
        inner=Data(0.5),
        fit=[1.0],
        link=np.exp,
        nothing=None,
    )
    tables = {table.name: table for table in field_tables(model)}
    assert [*tables] == [
        "stack",
        "ragged[0]",
        "ragged[1]",
        "inner[rate]",
        "fit (field)",
    ]
    assert tables["stack"]["1, 0", 1] == 5 and tables["inner[rate]"][0] == 0.5


@pytest.mark.parametrize("columns", [3, "ab", [0, 1], np.eye(2), None])
def test_only_names_are_taken_for_names(columns):
    assert column_names(SimpleNamespace(columns=columns)) is None
