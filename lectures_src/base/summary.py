"""Named tables, as text in a terminal and as HTML in a notebook."""

import html
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Measured: TypeAlias = Mapping[str, Any]  # the few numbers that a fit keeps of its rows
WIDTH = 80
MOST_ROWS, MOST_COLUMNS = 100, 30  # that are shown; all are kept


class SummaryTable:
    """One table of a :class:`Summary`: numbers or words, with named rows and columns.

    ``rows`` and ``columns`` are the names. ``table[row, column]`` is one unrounded
    entry, and ``table[column]`` one column. In a plain list such as "fit",
    ``table[row]`` is the entry.
    """

    # ``formats`` is one format for the floats, or one for each column; by default they
    # show four significant digits. With ``scales``, one for each row or each cell, they
    # show the decimals that matter there.
    def __init__(
        self,
        name: str,
        rows: Iterable[object],
        columns: Iterable[object],
        cells: Any,
        *,
        formats: str | Sequence[str] = "",
        scales: ArrayLike | None = None,
        note: str = "",
    ) -> None:
        self.name, self.note = name, note
        self.rows, self.columns = tuple(map(str, rows)), tuple(map(str, columns))
        kind = cells.dtype if isinstance(cells, np.ndarray) else object
        self._cells = np.array(cells, kind).reshape(len(self.rows), len(self.columns))
        self._formats = np.broadcast_to(np.array(formats, object), self._cells.shape)
        self._scales = None
        if scales is not None:
            by_row = np.reshape(scales, (len(self.rows), -1))
            self._scales = np.broadcast_to(by_row, self._cells.shape)

    @classmethod
    def of_facts(
        cls, name: str, facts: Iterable[tuple[str, object, str]], note: str = ""
    ) -> Self:
        """One column with no heading, from (label, value, format) triples."""
        listed = list(facts)
        table = cls(name, [f[0] for f in listed], ["value"], [f[1] for f in listed])
        table._formats = np.array([f[2] for f in listed], object).reshape(-1, 1)
        table.note = note
        return table

    def _joined(self, other: "SummaryTable") -> "SummaryTable":
        """These facts, and then those."""
        facts = [
            fact
            for t in (self, other)
            for fact in zip(t.rows, t._cells[:, 0], t._formats[:, 0], strict=True)
        ]
        return self.of_facts(self.name, facts, f"{self.note} {other.note}".strip())

    def _beside(self, errors: Mapping[str, ArrayLike]) -> "SummaryTable":
        """With a column of standard errors after each column that has them."""
        new = copy(self)
        given = [j for j, name in enumerate(self.columns) if name in errors]
        order = np.sort(np.array([*range(len(self.columns)), *given], int))
        names, cells = [self.columns[j] for j in order], self._cells[:, order]
        new._cells, new._formats = cells.astype(object), self._formats[:, order]
        new._scales = None if self._scales is None else self._scales[:, order]
        for j in 1 + np.flatnonzero(np.diff(order) == 0):
            new._cells[:, j] = errors[names[j]]
            names[j] = "SE" if self._is_facts else f"{names[j]} SE"
        new.columns = tuple(names)
        return new

    @property
    def values(self) -> NDArray[Any]:
        """A copy of the cells, unrounded: floats, unless some are words."""
        numeric = self._cells.dtype != object or all(
            isinstance(cell, Real) for cell in self._cells.flat
        )
        return np.array(self._cells.tolist() if numeric else self._cells)

    def to_frame(self) -> Any:
        """The table as a pandas DataFrame."""
        import pandas as pd

        cells = self._cells.copy()
        return pd.DataFrame(cells, list(self.rows), list(self.columns)).infer_objects()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.values, dtype)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            row, column = key
            return self._cells.item(_find(row, self.rows), _find(column, self.columns))
        if self._is_facts and key != "value":
            return self[key, "value"]
        return np.array(self._cells[:, _find(key, self.columns)].tolist())

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows if self._is_facts else self.columns)

    @property
    def _is_facts(self) -> bool:
        return self.columns == ("value",)

    def _text(self) -> list[list[str]]:
        """What is shown: the headings, and then each row after its name."""
        across = _shown(len(self.columns), MOST_COLUMNS)
        lines = [["", *("..." if j is None else self.columns[j] for j in across)]]
        for i in _shown(len(self.rows), MOST_ROWS):
            cells = ["..." if None in (i, j) else self._cell(i, j) for j in across]
            lines.append(["..." if i is None else self.rows[i], *cells])
        return [[_visible(text) for text in line] for line in lines]

    def _cell(self, i: Any, j: Any) -> str:
        value, form = self._cells.item(i, j), self._formats[i, j]
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if isinstance(value, Integral) or not isinstance(value, Real):
            return "" if value is None else str(value)
        if math.isnan(number := float(value)):
            return "-"
        if form:
            return format(number, f"z{form}")
        return _rounded(
            number, abs(number) if self._scales is None else self._scales[i, j]
        )

    def __repr__(self) -> str:
        note = textwrap.wrap(_visible(self.note), WIDTH - 2)
        body = [*self._lines(), *note] if self.rows else note
        return "\n".join([_visible(self.name), *(f"  {line}" for line in body)])

    def _lines(self) -> list[str]:
        lines = self._text()[self._is_facts :]
        words = [  # which are aligned on the left, like the names of the rows
            j is not None and all(isinstance(c, str | None) for c in self._cells[:, j])
            for j in _shown(len(self.columns), MOST_COLUMNS)
        ]
        labels, *columns = map(_padded, zip(*lines, strict=True), [True, *words])
        blocks = [labels]
        for column in columns:  # those that do not fit go below, as in R
            if blocks[-1] != labels and _width(blocks[-1][0] + column[0]) + 4 > WIDTH:
                blocks.append(labels)
            blocks[-1] = [f"{a}  {b}" for a, b in zip(blocks[-1], column, strict=True)]
        return [line.rstrip() for block in blocks for line in block]

    def _repr_html_(self) -> str:
        headings, *lines = ([html.escape(t) for t in line] for line in self._text())
        head = "".join(f'<th scope="col">{text}</th>' for text in headings[1:])
        head = "" if self._is_facts else f"<thead><tr><td></td>{head}</tr></thead>"
        body = "".join(
            f'<tr><th scope="row">{label}</th><td>{"</td><td>".join(cells)}</td></tr>'
            for label, *cells in lines
        )
        caption = f'<caption style="caption-side: top">{_html(self.name)}</caption>'
        note = f"<p>{_html(self.note)}</p>" if self.note else ""
        return _as_text(f"<table>{caption}{head}<tbody>{body}</tbody></table>{note}")


class Summary(Mapping[str, SummaryTable]):
    """What ``fit.summary()`` returns: tables to print, or to look up by name.

    It shows as text in a terminal and as HTML in a notebook. ``list(summary)`` gives
    the names of the tables, and ``summary[name]`` one :class:`SummaryTable`.

    >>> import lectures_src as ls
    >>> summary = ls.fit_mixture(ls.datasets.load("faithful"), 2).summary()
    >>> round(summary["fit"]["BIC"], 2)
    2322.19
    >>> summary["means"]
    means
                     0      1
      eruptions  2.0364  4.2897
      waiting    54.479  79.968
    """

    def __init__(self, title: str, tables: Iterable[SummaryTable]) -> None:
        self.title = title
        self._tables: dict[str, SummaryTable] = {}
        for table in tables:
            earlier = self._tables.get(table.name)
            self._tables[table.name] = earlier._joined(table) if earlier else table

    def __getitem__(self, name: str) -> SummaryTable:
        _find(name, tuple(self._tables))
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return "\n\n".join([_visible(self.title), *map(repr, self.values())])

    def _repr_html_(self) -> str:
        tables = "".join(table._repr_html_() for table in self.values())
        return _as_text(f"<p><strong>{_html(self.title)}</strong></p>{tables}")


def labels(columns: Sequence[str] | None, d: int) -> Sequence[str]:
    """Names for the d columns of the data."""
    return columns or [f"column {j}" for j in range(d)]


def _find(name: object, names: tuple[str, ...]) -> int:
    if str(name) not in names:
        more = ", ..." if len(names) > 20 else ""
        raise KeyError(f"No {name!r} here, only: {', '.join(names[:20])}{more}")
    return names.index(str(name))


def _shown(count: int, most: int) -> list[int | None]:
    """Positions, with None for a stretch that is left out."""
    if count <= most:
        return [*range(count)]
    return [*range(most // 4), None, *range(count - most // 4, count)]


def _rounded(number: float, scale: float) -> str:
    """With the decimals that give ``scale`` four significant digits."""
    if not (0 < scale < math.inf and math.isfinite(number)):
        return f"{number:z.4g}"
    decimals = 3 - int(f"{scale:.3e}".partition("e")[2])
    if decimals > 9 or abs(number) >= 1e15:
        return f"{round(number, decimals):z.4g}"
    return f"{number:z.{max(decimals, 0)}f}"


def _visible(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    kinds = "Cc", "Cs", "Zl", "Zp"
    return "".join(
        repr(c)[1:-1] if unicodedata.category(c) in kinds else c for c in text
    )


def _width(text: str) -> int:
    """In a terminal, where a Chinese character takes two places."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(bool(unicodedata.combining(c)) for c in text)


def _padded(texts: Sequence[str], left: bool) -> list[str]:
    width = max(map(_width, texts))
    spaced = [(text, " " * (width - _width(text))) for text in texts]
    return [text + space if left else space + text for text, space in spaced]


def _html(text: str) -> str:
    return html.escape(_visible(text))


def _as_text(markup: str) -> str:
    """Keep MathJax from reading the dollars in a name as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
