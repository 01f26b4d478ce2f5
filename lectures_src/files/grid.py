"""A file as a grid of cells: finding the table in it, and writing it back."""

import csv
import io
import re
import unicodedata
from functools import cached_property
from itertools import zip_longest
from typing import Any

import chardet
import clevercsv
import numpy as np
import openpyxl
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

#: A table has too few words to tell code pages apart: Größe passes for Chinese.
ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
]
MISSING = ["na", "n/a", "n.a.", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "?", "."]
UNIT = r"[%$€£¥]|°[CF]?|[kcdmµμn]?[mglL]|m?s|sec|min|h|days?|years?|lbs?|EUR|USD"
UNIT_CELL = re.compile(rf"[(\[].*[)\]]|(?:{UNIT})[23²³]?(/\w+)?|(?i:units?)|-|")
NUMERAL = re.compile(rf"\W{{0,2}}\d[\d.,'’\s]*([eE][-+]?\d+)?({UNIT}|\W)?")
SAMPLE_CHARACTERS, SAMPLE_ROWS = 20_000, 200  # the layout is judged from the top


def as_text(cell: Any) -> str:
    text = f"{cell:.16g}" if isinstance(cell, float) else str(cell)
    return unicodedata.normalize("NFC", text.strip())


class Grid:
    """A file's ``rows`` by line, and the ``names`` and ``cells`` of its table."""

    def __init__(
        self,
        data: bytes,
        encoding: Any,
        sep: Any,
        sheet: Any,
        skiprows: Any,
        header: Any,
    ) -> None:
        skip = range(skiprows) if isinstance(skiprows, int) else skiprows or ()
        self.encoding = encoding or chardet.detect(
            data, include_encodings=ENCODINGS, max_bytes=len(data) + 1
        ).get("encoding")
        self.sep, self.decimal = "", "."  # a workbook has no separator
        self.sources: dict[int, str] = {}  # each record's own text
        self.units: dict[str, tuple[str, bool]] = {}  # and whether each comes first
        try:
            if self.encoding:
                rows = self._split(text := data.decode(self.encoding), sep, skip)
                self.kind = f"{self.encoding} text separated by {self.sep!r}"
                if "1252" in self.encoding and not (encoding or text.isascii()):
                    word = next(w for w in re.split(r"[\s,;]", text) if not w.isascii())
                    self.kind += f". If {word[:20]!r} looks wrong, pass an encoding"
            else:
                rows, self.kind = _sheet(data, sheet)
        except (UnicodeError, clevercsv.Error, CalamineError) as error:
            raise ValueError(
                f"The file is neither plain text nor a workbook ({error}). "
                'Save it as "CSV UTF-8", or pass its encoding=.'
            ) from None
        self.rows = {i: row for i, row in rows.items() if any(map(as_text, row))}
        self._find_table(skip, header, first=isinstance(skiprows, int))

    def _split(self, text: str, sep: Any, skip: Any) -> dict[int, Any]:
        lines = io.StringIO(text, newline="").readlines()
        read = ["" if i in skip else s.lstrip("\ufeff") for i, s in enumerate(lines)]
        if not sep:
            sample = "".join(read)[:SAMPLE_CHARACTERS]
            dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t| ")
            sep = (dialect and dialect.delimiter) or ","
        if sep in (" ", r"\s+"):  # a run of spaces is one separator
            sep, field = " ", re.compile(r'(?:".*?"|\S)+')
            lines, read = (
                [sep.join(field.findall(s)) + "\n" for s in t] for t in (lines, read)
            )
        records = csv.reader(read, delimiter=sep, skipinitialspace=True, strict=True)
        self.sep, rows, line = sep, {}, 1
        try:
            for row in records:
                # A note may run over several lines, but seldom holds a row of fields.
                if any("\n" in c and c.count(sep) >= len(row) - 1 for c in row):
                    raise csv.Error
                self.sources[line] = "".join(lines[line - 1 : records.line_num])
                rows[line], line = row, records.line_num + 1
        except csv.Error:
            raise ValueError(
                f"Line {line}, {lines[line - 1].strip()[:40]!r}, has a quotation mark "
                "that is not closed where its field ends. Remove it, or skip a title "
                "that has one with skiprows=."
            ) from None
        return rows

    def _find_table(self, skip: Any, header: Any, first: bool) -> None:
        if not (lines := [line for line in self.rows if line - 1 not in skip]):
            raise ValueError("The file is empty.")
        top = [[*map(as_text, self.rows[line])] for line in lines[:SAMPLE_ROWS]]
        cells = pd.DataFrame(zip_longest(*top, fillvalue=""), dtype=object).T
        filled, numbers = cells != "", cells.map(NUMERAL.fullmatch).notna()
        values = filled & ~cells.map(str.lower).isin(MISSING)
        numeric = cells.columns[numbers.sum() > values.sum() / 2]
        units = cells[numeric].map(UNIT_CELL.fullmatch).notna().all(axis=1)
        units &= ~cells[numeric].isin(["", "-"]).all(axis=1)
        if header == "infer":
            # Names are words above columns of numbers, and more of them than a title's.
            named = ~(numbers[numeric].sum(axis=1) > len(numeric) / 2).cummax()
            named &= (values & ~numbers)[numeric].sum(axis=1) >= len(numeric) / 2
            named &= filled.sum(axis=1) >= (filled.sum() > 1).sum() / 2
            width = cells.where(filled | (cells.columns == 0)).nunique(axis=1)
            if not (found := [i for i in cells.index[named] if i == 0 or not first]):
                i = 0 if first else filled.sum(axis=1).idxmax()
                raise ValueError(
                    f"No line of column names was found. If line {lines[i]}, "
                    f"{top[i][:4]}, holds them, pass skiprows={lines[i] - 1}, "
                    "header=0. If the file has none, pass header=None."
                )
            # Of several, take the one punctuated like the data, then the fullest, and
            # then the first, unless an empty line sets it apart.
            texts = (self.sources.get(line, "") for line in lines)
            spaced = (s.count(self.sep) == s.count(f"{self.sep} ") for s in texts)
            shapes = np.array([*zip(map(len, top), spaced, strict=False)])
            fits = (shapes == shapes[len(top) // 2]).sum(axis=1)
            apart = (np.array(lines[: len(top)]) - cells.index) * len(numeric)
            header = max(found, key=lambda i: (~units[i], fits[i], width[i], apart[i]))
        elif header not in (None, *range(len(top))):
            raise ValueError(f"header must be None or 0, and not {header!r}.")
        self.header, names, self.lines = None, [*map(str, cells)], lines
        if header is not None:
            self.header, names = lines[header], top[header]
            below, row = lines[header + 1 + bool(units.get(header + 1)) :], self.rows
            self.lines = [i for i in below if row[i] != row[self.header][: len(row[i])]]
        body = [self.rows[line] for line in self.lines]
        if len(body) < 3:
            raise ValueError(f"The file has {len(body)} rows of data: too few to use.")
        # R writes no name above its row names, which are 1, 2, 3 or distinct words.
        labels, counts = [r[0] for r in body], [str(i + 1) for i in range(len(body))]
        self.shift = labels == counts or (
            0 not in numeric and len({*labels}) == len(body)
        )
        self.shift &= {*map(len, body)} == {len(names) + 1} and any(r[-1] for r in body)
        names = [""] * self.shift + names
        for line, cut in zip(self.lines, body, strict=True):
            if spare := "".join(map(as_text, cut[len(names) :])):
                raise ValueError(
                    f"Line {line} has {spare[:20]!r} beyond the {len(names)} column(s) "
                    f"named on line {self.header}. Put quotation marks round a field "
                    "that holds the separator, or pass the right sep= or skiprows=."
                )
        self.names: list[str] = []
        for j, name in enumerate(names):  # pandas' names for blanks and repeats
            name = stem = " ".join(name.split()) or f"Unnamed: {j}"
            for copy in range(1, j + 1):
                name = f"{stem}.{copy}" if name in self.names else name
            self.names.append(name)
        padded = [(row + [""] * len(names))[: len(names)] for row in body]
        self.cells = pd.DataFrame(padded, columns=self.names, dtype=object)

    def completed(self, known: pd.DataFrame, results: pd.DataFrame) -> bytes:
        """The file with the gaps in ``known`` filled, and with new columns."""
        named = isinstance(results, pd.DataFrame) and results.columns.is_unique
        if not (named and results.index.isin(known.index).all()):
            raise ValueError(
                "results must be a DataFrame with the table's rows, and distinct names."
            )
        edits: dict[int, dict[int, Any]] = {line: {} for line in self.lines}
        width = max(len(self.names), *(len(self.rows[i]) for i in self.lines))
        for name, column in results.items():
            if name in known:
                j, column = self.names.index(name), column[known[name].isna()]
                if known[name].dtype == float:  # more digits would only be noise
                    column = column.round(3 - int(np.log10(known[name].std())))
            else:
                j, width = width, width + 1
                if self.header:
                    edits.setdefault(self.header, {})[j - self.shift] = self._field(
                        name
                    )
            for row, value in column.dropna().items():
                edits[self.lines[row]][j] = self._field(value, name)
        return self._as_text(edits, width) if self.sep else self._as_workbook(edits)

    def _as_text(self, edits: dict[int, dict[int, Any]], width: int) -> bytes:
        sources, sep, blank = dict(self.sources), self.sep, self._field("")
        for line, edit in edits.items():
            record = sources[line].rstrip("\r\n")
            pieces = iter(record.split(sep))  # a quoted field may span several
            cells = {
                j: sep.join([next(pieces) for _ in cell.split(sep)])
                for j, cell in enumerate(self.rows[line])
            } | edit
            fields = [
                cells.get(j, blank)
                for j in range(width - (self.shift and line == self.header))
            ]
            sources[line] = sep.join(fields) + sources[line][len(record) :]
        encoding = "utf-8" if self.encoding == "ascii" else str(self.encoding)
        return "".join(sources.values()).encode(encoding)

    @cached_property
    def _texts(self) -> dict[str, set[str]]:
        return {name: {*map(as_text, cells)} for name, cells in self.cells.items()}

    def _field(self, value: Any, name: str = "") -> Any:
        if not self.sep:
            return value
        if isinstance(value, float | int):
            text = f"{value:z.15g}".replace(".", self.decimal)
            unit, first = self.units.get(name, ("", False))
            text = unit + text if first else text + unit
        else:  # text, and never a formula that the file did not hold already
            text = str(value)
            if re.match(r"\s*[-+=@]", text) and text not in self._texts.get(name, ()):
                text = f"'{text}"
        plain = re.fullmatch(r"[-\w .]*|[-\d,]+", text) and self.sep not in text
        quoted = '"' + text.replace('"', '""') + '"'
        return text if plain and (text or self.sep != " ") else quoted

    def _as_workbook(self, edits: dict[int, dict[int, Any]]) -> bytes:
        book, file = openpyxl.Workbook(), io.BytesIO()
        for line, row in self.rows.items():
            for j, value in (dict(enumerate(row)) | edits.get(line, {})).items():
                cell = book.active.cell(line, j + 1, None if value == "" else value)
                if cell.data_type == "f":  # text such as "=1+1" must stay text
                    cell.data_type = "s"
        book.save(file)
        return file.getvalue()


def _sheet(data: bytes, name: Any) -> tuple[dict[int, Any], str]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(
            False, preserve_errors=True
        )
        for n in book.sheet_names
    }
    if name is None:  # a sheet of notes has few rows with a number
        counts = {n: sum(float in map(type, r) for r in sheets[n]) for n in sheets}
        if len(tables := [n for n in sheets if counts[n] > 2]) > 1:
            raise ValueError(f"Pass sheet_name=, since all of {tables} hold numbers.")
        name = max(sheets, key=lambda n: (n in tables, len(sheets[n])))
    if (name := dict(enumerate(sheets)).get(name, name)) not in sheets:
        raise ValueError(f"sheet_name must be one of {list(sheets)}.")
    rows = ([getattr(cell, "value", cell) for cell in row] for row in sheets[name])
    return dict(enumerate(rows, 1)), f"the sheet {name!r}"
