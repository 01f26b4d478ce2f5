"""What a component generates: a file for each family. ``base`` says what one needs.

Here the families get their names, and ``families=`` gives each column its own.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base import Columns
from ..data.categories import check_categorical, is_blank, is_declared
from ..data.table import Table, as_table, mixed_table, split_columns
from .base import Emission
from .categorical import Categorical
from .normal import Normal, check_covariance_type
from .own import Own
from .poisson import Poisson
from .product import product_of

FAMILIES = {"gaussian": Normal, "categorical": Categorical, "poisson": Poisson}
ANSWERS = object()  # every column is categorical, though the reader has not said so


def read_families(
    X: Any,
    families: Any,
    K: int,
    covariance_type: str,
    sample_weight: Any = None,
    in_order: bool = False,
) -> tuple[Table, Emission]:
    """Read X for these ``families``, and make K components yet to be fitted."""
    check_covariance_type(covariance_type)
    if families is Normal or (isinstance(families, str) and families == "gaussian"):
        table = as_table(X)
        return table, Normal.blank(K, ((),) * table.values.shape[1], covariance_type)
    columns, cells = split_columns(X)
    named = _by_column("auto" if families is ANSWERS else families, columns, len(cells))
    guess = (lambda cells: Categorical) if families is ANSWERS else _automatic
    kinds = [kind or guess(own) for kind, own in zip(named, cells, strict=True)]
    categorical = [j for j, kind in enumerate(kinds) if kind is Categorical]
    table = mixed_table(X, columns, cells, categorical, (), sample_weight, in_order)
    declared = [bool(named[j]) or is_declared(own) for j, own in enumerate(cells)]
    check_categorical(table.values, table.categories, columns, declared)
    groups: dict[Any, list[int]] = {}
    for j, kind in enumerate(kinds):  # a reader's class, named by column, gets just one
        alone = isinstance(families, Mapping) and kind not in FAMILIES.values()
        groups.setdefault((kind, alone and j), []).append(j)
    parts = []
    for (kind, _), own in groups.items():
        known = tuple(table.categories[j] or (0,) for j in own)
        if kind in FAMILIES.values():
            parts.append((tuple(own), kind.blank(K, known, covariance_type)))
        else:
            parts.append((tuple(own), Own(kind, (None,), K, len(own))))
    return table, product_of(parts)


def _by_column(families: Any, columns: Columns, d: int) -> list[Any]:
    """The class that each column was given, or None."""
    if not isinstance(families, Mapping):
        return [_as_family(families)] * d
    kinds = [None] * d
    for key, family in families.items():
        kinds[column_number(key, columns, d, "families")] = _as_family(family)
    return kinds


def column_number(key: Any, columns: Columns, d: int, where: str) -> int:
    """Find a column by its name, or else by its position."""
    if columns and str(key) in columns:
        return columns.index(str(key))
    if isinstance(key, int | np.integer) and 0 <= key < d:
        return int(key)
    known = ", ".join(map(repr, columns[:20])) if columns else f"0 to {d - 1}"
    raise ValueError(f"{where} names {key!r}, but the columns are {known}.")


def _as_family(family: Any) -> Any:
    if isinstance(family, type):
        return family
    if isinstance(family, str) and family.lower() in ("auto", *FAMILIES):
        return FAMILIES.get(family.lower())
    raise ValueError(
        f"families must be 'auto', {', '.join(map(repr, FAMILIES))}, a class of your "
        f"own, or a dict that gives these by column, not {family!r}."
    )


def _automatic(cells: Any) -> Any:
    """Text, Boolean and pandas categorical columns are categorical."""
    kind, labels = cells.dtype.kind, str | bytes | bool | np.bool_
    words = (isinstance(cell, labels) and not is_blank(cell) for cell in cells)
    text = kind in "bUS" or (kind == "O" and any(words))
    return Categorical if text or is_declared(cells) else Normal
