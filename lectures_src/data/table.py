"""Whatever the reader passes becomes one table of named columns, or an error."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Array, Categories, Columns, Index
from ..base.checks import name_columns, unmasked
from .categories import encode, is_blank

LARGEST = 1e140  # sums of squares must stay inside float64
# The unit of a chain's times, and the length of a step in it: None, between events.
Clock = tuple[str, float | None] | None


@dataclass(frozen=True, eq=False)
class Table:
    """Checked input. ``values`` may be the caller's own memory: never write to it."""

    values: Array  # n x d: numbers, or the codes of categories; NaN if missing
    columns: Columns
    n_missing: Index  # per row
    index: Any = None  # the rows' labels, if they came from pandas
    categories: Categories = ()  # empty if all columns are numbers
    starts: Index | None = None  # for a chain, the row at which each sequence begins
    clock: Clock = None
    # Where the rows and the columns that were given now are, if they have been moved.
    given_rows: Index | EllipsisType = ...
    given_columns: Index | EllipsisType = ...


def as_table(X: Any) -> Table:
    """Check an array-like or a DataFrame of numbers. One dimension means one column."""
    if isinstance(X, Table):
        return X
    columns, index = _labels(X)
    cells = _cells(X)
    if cells.dtype.kind not in "biuf":
        return mixed_table(X, *split_columns(X))
    _check_shape(X, cells, columns)
    return checked(
        cells.reshape(len(cells), -1).astype(float, copy=False), columns, index
    )


def split_columns(X: Any) -> tuple[Columns, list[Any]]:
    """The names of the columns, and their cells, each column with its own type."""
    columns, _ = _labels(X)
    if fields := getattr(getattr(X, "dtype", None), "names", None):
        columns, cells = fields, [unmasked(X[name]) for name in fields]
    elif hasattr(X, "iloc") or hasattr(X, "categories"):
        cells = [X] if X.ndim == 1 else [X.iloc[:, j] for j in range(X.shape[1])]
    else:
        # NumPy would turn a list's NaN into the word "nan", like the text beside it.
        whole = _cells(X, object if isinstance(X, list | tuple) else None)
        _check_shape(X, whole, columns)
        return columns, list(np.atleast_2d(whole.T))
    top = np.array([np.asarray(column[:1], object) for column in cells])
    _check_shape(X, top.T if cells else np.empty((1, 0)), columns)
    return columns, cells


def mixed_table(
    X: Any,
    columns: Columns,
    cells: Sequence[Any],
    categorical: Container[int] = (),
    known: Categories = (),
    sample_weight: Any = None,
    in_order: bool = False,
) -> Table:
    """The table of X, given its split columns and which of them hold categories."""
    values = np.empty((len(cells[0]), len(cells)), order="F")
    kept = np.shape(sample_weight) != (len(values),) or np.not_equal(sample_weight, 0)
    categories = list(known or [()] * len(cells))
    for j, column in enumerate(cells):
        if j in categorical:
            name = name_columns(columns, [j])
            values[:, j], categories[j] = encode(
                column, name, categories[j], kept, in_order
            )
        else:
            values[:, j] = _numbers(_cells(column), columns, j)
    return checked(values, columns, _labels(X)[1], tuple(categories))


def _labels(X: Any) -> tuple[Columns, Any]:
    """The names of the columns, and the index of the rows."""
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix. Pass X.toarray().")
    names = getattr(X, "columns", None)
    if hasattr(X, "to_frame") and getattr(X, "ndim", 0) == 1:
        names = None if X.name is None else [X.name]
    index = X.index if hasattr(X, "iloc") else None
    return None if names is None else tuple(map(str, names)), index


def _check_shape(X: Any, cells: NDArray[Any], columns: Columns) -> None:
    if cells.ndim not in (1, 2):
        raise ValueError(
            f"X must be a table, one row per observation, but this {type(X).__name__} "
            f"has {cells.ndim} dimensions. Reshape it to n x d. Or read a file "
            "with read_table or read_csv first, and make a text into a list."
        )
    if cells.size == 0:
        lacks = "columns" if len(cells) else "rows"
        raise ValueError(f"X has no {lacks}. Check how it was read or filtered.")
    first = cells.flat[0]
    if columns and len(columns) == 1 and (sep := _separator(columns[0], first)):
        raise ValueError(
            f"The only column is named {columns[0][:60]!r} and holds "
            f"{str(first)[:60]!r}, so the file was split at the wrong character. Pass "
            f"sep={sep!r} to pandas.read_csv, or use read_table."
        )


def checked(
    values: Array,
    columns: Columns = None,
    index: Any = None,
    categories: Categories = (),
) -> Table:
    """The table of n x d floats, of which none may be infinite."""
    # One quick pass finds the rows that need a closer look.
    odd = np.flatnonzero(~(np.einsum("ij,ij->i", values, values) < LARGEST**2))
    n_missing = np.zeros(len(values), np.min_scalar_type(values.shape[1]))
    for rows in np.array_split(odd, 1 + len(odd) * values.shape[1] // 2**18):
        part = values[rows]
        n_missing[rows] = np.isnan(part).sum(axis=1)
        if (huge := np.abs(part) > LARGEST).any():
            i, j = np.argwhere(huge)[0]
            raise ValueError(
                f"Row {rows[i]} of {name_columns(columns, [j])} is {part[i, j]:g}, "
                "which is infinite or too large to square. Use NaN for a missing "
                "value, or rescale the column."
            )
    return Table(values, columns, n_missing, index, categories)


def _cells(X: Any, dtype: Any = None) -> NDArray[Any]:
    """Make an array of any type, in which masked entries have become NaN."""
    if hasattr(X, "iloc") and all(t.kind in "biuf" for t in np.ravel([X.dtypes])):
        return np.asarray(X.to_numpy(dtype=float, na_value=np.nan))  # nullable too
    if isinstance(X, list | tuple) and X and np.asarray(X[0], object).ndim:
        if len({np.asarray(row, object).shape for row in X}) > 1:
            raise ValueError("The rows of X differ in length. Pad short ones with NaN.")
        X = [*map(unmasked, X)]
    return np.asarray(unmasked(X), dtype)


def _separator(name: str, cell: Any) -> str:
    """The character that should have split a header, if its first cell agrees."""
    # A file with semicolons and decimal commas, split at the commas, leaves numbers.
    marks = ";\t,|" if isinstance(cell, str) else ";\t"
    marks += " " if re.fullmatch(r"[-+\d.eE ]+", str(cell)) else ""
    in_both = (m for m in marks if m in name and (m in ";\t" or m in str(cell)))
    return next(in_both, "")


def _numbers(cells: NDArray[Any], columns: Columns, j: int) -> Array:
    """Convert one column of mixed objects."""
    if cells.dtype.kind in "biuf":
        return cells.astype(float, copy=False)
    values = np.full(len(cells), np.nan)
    for i, cell in enumerate(cells):
        if cell is None or is_blank(cell) or type(cell).__name__ == "NAType":  # pd.NA
            continue
        try:
            if isinstance(cell, np.complexfloating | np.datetime64 | np.timedelta64):
                raise TypeError
            if isinstance(cell, str) and "_" in cell:  # float("2020_01") is 202001
                raise TypeError
            values[i] = float(cell)
        except (TypeError, ValueError):
            raise ValueError(
                f"Row {i} of {name_columns(columns, [j])} holds {str(cell)[:60]!r}, "
                f"which is not a real number. {_way_out(str(cell), cells, columns)}"
            ) from None
    return values


def _way_out(text: str, cells: NDArray[Any], columns: Columns) -> str:
    """Name the option of pandas.read_csv that this piece of text points to."""
    if re.match(r"\d+[-/]\d+[-/]\d+", text):
        return "Leave out a column of dates, or turn it into a number of days."
    if re.fullmatch(r"\s*[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?\s*", text):
        return (
            "Pass decimal=',' to pandas.read_csv if the comma is a decimal mark, "
            "or thousands=',' if it groups digits."
        )
    if sep := re.search(r"(?<=\d)[;\t| ](?=[-\d])", text):
        return f"If it is a whole line, pass sep={sep[0]!r} to pandas.read_csv."
    if any(name.startswith("Unnamed: ") for name in (columns or ())[1:]):
        return "If a title stands above the header, pass skiprows to pandas.read_csv."
    numeric = [bool(re.fullmatch(r"[-+\d.eE ]+|nan", str(cell))) for cell in cells[:50]]
    some_number = any(re.search(r"\d", str(cell)) for cell in cells[1:50])
    if not numeric[0] and len(numeric) > 2 and all(numeric[1:]) and some_number:
        return (
            "If that is a header under a title, or a row of units, pass skiprows to "
            "pandas.read_csv; if it marks a missing value, pass "
            f"na_values=[{text[:60]!r}]."
        )
    if not any(re.fullmatch(r"\s*[-+]?[\d.]+(e.*)?\s*", str(cell)) for cell in cells):
        return (
            "Leave out a column of labels, or model it as categories: fit_mixture and "
            'fit_hmm take families="auto".'
        )
    return (
        f"If this marks a missing value, pass na_values=[{text[:60]!r}] to "
        "pandas.read_csv."
    )


def matched(
    X: Any,
    columns: Columns,
    d: int,
    categories: Categories = (),
    sample_weight: Any = None,
) -> Table:
    """Read X as a model does, in its order of columns."""
    if columns and hasattr(X, "to_frame") and {*map(str, X.index)} == {*columns}:
        X = X.to_frame().T  # a Series labelled by the columns is one row
    if categorical := [j for j, known in enumerate(categories) if known]:
        names, cells = split_columns(X)
        order = _order(names, len(cells), columns, d)
        cells, names = [cells[j] for j in order], columns or names
        table = mixed_table(X, names, cells, categorical, categories, sample_weight)
    else:
        table = as_table(X)
        order = _order(table.columns, table.values.shape[1], columns, d)
    if (np.diff(order) < 0).any():
        values = table.values if categorical else table.values[:, order]
        table = replace(table, values=values, given_columns=np.argsort(order))
    return replace(table, columns=columns or table.columns)


def _order(names: Columns, width: int, columns: Columns, d: int) -> Index:
    """Where each of a model's d ``columns`` is in a table with these ``names``."""
    if columns and names and columns != names:
        position = {name: j for j, name in enumerate(names)}
        lacking = [j for j, name in enumerate(columns) if name not in position]
        extra = sorted(position[name] for name in position.keys() - set(columns))
        if lacking or extra or not len(position) == len(names) == d:
            faults = []
            if lacking:
                faults.append(f"lacks {name_columns(columns, lacking)}")
            if extra:
                faults.append(f"has extra {name_columns(names, extra)}")
            raise ValueError(
                f"Columns are matched by name, and X "
                f"{' and '.join(faults) or 'repeats a name'}. Pass the model's own "
                "columns, or a plain array to match them by position."
            )
        return np.array([position[name] for name in columns])
    if width != d:
        raise ValueError(
            f"X has {width} column(s) but the model has {d}. Give one row per "
            f"observation; a single row x is written [x], of shape (1, {d})."
        )
    return np.arange(d)


def refuse_covariance_matrix(table: Table) -> None:
    """Rows of data are never both symmetric and within a covariance's bounds."""
    X = table.values
    square = len(X) == X.shape[1] > 2 and not any(table.categories)
    if not (square and np.allclose(X, X.T, rtol=1e-6, atol=0)):
        return
    deviations = np.sqrt(X.diagonal().clip(0))
    bounded = (np.abs(X) <= 1.001 * np.outer(deviations, deviations)).all()
    if bounded and np.tril(X, -1).any() and np.ptp(X):
        raise ValueError(
            "X is square and symmetric, so it is a covariance or correlation matrix "
            "and not rows of data. Use fit_factor_analysis_cov, or pass the rows."
        )
