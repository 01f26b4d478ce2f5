"""Which cells of a table are measurements, with a reason for all that are not."""

import re
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from .grid import MISSING, UNIT, Grid, as_text

NO_NUMBER = ["none", "null"]  # missing among numbers, but possible answers among words
#: A number with each decimal mark, and the marks that may then group its thousands.
SPELLINGS = {
    mark: rf"[-+−]?(?:(?:[1-9]\d{{0,2}}(?:{group}\d\d)*(?:{group}\d{{3}})+|\d+)"
    rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?[0-2]?\d?\d)?"
    for mark, group in ((".", r"[,'’\s]"), (",", r"[.'’\s]"))
}
MARKS = list(SPELLINGS)
NUMBER = rf"([$€£¥]?)\s?({'|'.join(SPELLINGS.values())})\s?({UNIT}|)"
NEARLY_NUMBER = rf"[-<>≤≥~(']?\s?{NUMBER}(\s\w{{1,3}}|\W)?"
IDENTIFIER = (
    r"(.* )?id( .*)?|(subj|subject|participant|patient|respondent|person|student|user"
    r"|customer|case|record|sample|serial|row|zip|post) ?(id|no|nr|num|number|code)?"
)
SUMS = r"total|summ?e?|mean|average|avg|overall|gesamt|ergebnis|mittelwert|moyenne"
STATISTICS = {"min": "min(imum)?", "max": "max(imum)?", "median": r"median\b.*"}
STATISTICS |= {"std": r"sd|std|st\.? ?dev|standard deviation", "count": "n|count"}
TOP, FOOT = 3, 8  # how many rows at each end may summarise the others
#: How unlikely a match must be by chance, for a row with and without a word of SUMS.
LABELLED, UNLABELLED = 1e-3, 1e-6
MOST_CATEGORIES, ENOUGH_ROWS = 20, 20


class Cells:
    """Each column's cells that are not missing, and ``notes`` on what becomes of them.

    A column is a DataFrame of :func:`readings`, by row.
    """

    def __init__(self, grid: Grid, missing: Any, decimal: Any, **lists: Any) -> None:
        for setting, given in lists.items():
            known = grid.cells.index if setting.endswith("rows") else grid.names
            if np.isscalar(given) or any(item not in known for item in given):
                raise ValueError(
                    f"{setting} must be a list, in square brackets, of some of "
                    f"{listed(map(repr, known))}. It is {given!r}."
                )
        if decimal not in (None, *MARKS):
            raise ValueError(f'decimal must be "." or ",", and not {decimal!r}.')
        self.grid, self.lists, self.decimal = grid, lists, decimal
        n, d = grid.cells.shape
        self.notes = [f"Read {n} rows and {d} columns from {grid.kind}."]
        others = {*grid.rows} - {*grid.lines, grid.header}
        self.note("Lines passed over as titles or units", sorted(others))
        self.rows = grid.cells.index
        self.columns, self.examples, met = {}, list[str](), set()
        for name, cells in grid.cells.items():
            column = pd.DataFrame(map(readings, cells), None, ["text", *MARKS, "unit"])
            text, x = column["text"], values(column, set())
            usual = [] if name in lists["keep"] else MISSING  # NA may be North America
            absent = text.str.lower().isin(MISSING + NO_NUMBER if x.count() else usual)
            marks = missing.get(name) if isinstance(missing, dict) else missing
            for mark in pd.Series(marks, dtype=object):
                absent |= (text == as_text(mark)) | (x == readings(mark)[1])
            self.columns[name] = column[~absent & (text != "")]
            met |= set(text[absent])
        self.note("Read as missing", [*map(repr, sorted(met))])

    def note(self, what: str, items: Any) -> None:
        self.notes += [f"{what}: {listed(items)}."] if len(items) else []

    def refuse(self, name: str, rows: Any, why: str) -> None:
        """Stop at the first of these rows, if there is any."""
        for row in rows:
            line, text = self.grid.lines[row], self.columns[name]["text"][row][:40]
            raise ValueError(f"Line {line} (row {row}) has {text!r} in {name!r}{why}")

    def drop(self, rows: Any, why: str) -> None:
        self.note(f"Rows set aside ({why})", rows)
        self.rows = self.rows.difference(rows)
        self.columns = {n: c[~c.index.isin(rows)] for n, c in self.columns.items()}

    def choose_rows(self) -> None:
        self.drop(self.lists["leave_out_rows"], "in leave_out_rows")
        grid, kept = self.grid, self.lists["keep_rows"]
        numeric = {n: c for n, c in self.columns.items() if holds_numbers(c["text"])}
        self.marks = {self.decimal} if self.decimal else marks_shown(*numeric.values())
        if self.marks == {","} or (not self.marks and grid.sep == ";"):
            grid.decimal = ","
        X = pd.DataFrame({name: self.roughly(name) for name in numeric}).sort_index()
        if (X := X.dropna(how="all").dropna(axis=1, how="all")).empty:
            return
        S = X.to_numpy()
        if len(S) == S.shape[1] and np.all(np.isclose(S, S.T) | np.isnan(S + S.T)):
            raise ValueError(
                "This is a covariance or correlation matrix, not rows of measurements. "
                "Give it to ls.fit_factor_analysis_cov, with its number of rows."
            )
        words = [c["text"][c[MARKS].count(axis=1) == 0] for c in self.columns.values()]
        words = [text for text in words if len(text)]
        totals = [i for i in summary_rows(X, words) if i not in kept]
        self.drop(totals, "computed from the others; keep_rows overrules")
        below = grid.cells[X.index[-1] + 1 :].drop(kept, errors="ignore") != ""
        lone = below.index[below.sum(axis=1) == 1].intersection(self.rows)
        self.drop(lone.difference(self.missed(lone)), "a note under the table")
        rows = X.index.difference([*totals, *kept])
        for row in rows[-FOOT:]:
            labels = [text for text in words if row in text]
            label = labels[0][row] if len(labels) == 1 else ""
            if rows[-FOOT:][0] < max(totals, default=0) < row or (
                re.fullmatch(rf"(?i)(grand )?({SUMS})s?\W*", label)
                and (labels[0] == label).sum() == 1
            ):
                raise ValueError(
                    f"Line {grid.lines[row]}, {list(grid.cells.loc[row])[:4]}, seems "
                    "to be a summary, but is not the total or mean of the rest. Add "
                    f"{row} to leave_out_rows, or to keep_rows if it was observed."
                )
        width = 1 + max(map(grid.names.index, grid.names if grid.sep == " " else X))
        if short := [i for i in rows if len(grid.rows[grid.lines[i]]) < width]:
            raise ValueError(
                f"Line {grid.lines[short[0]]} has too few fields, so its values may be "
                "in the wrong columns. Write NA for each missing value, or pass the "
                f"right sep=. Or add {short} to leave_out_rows, or to keep_rows if "
                "only their last values are missing."
            )

    def choose_columns(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        numbers, kinds, aside = (dict[str, Any]() for _ in range(3))
        for name, column in self.columns.items():
            text, kept = column["text"], name in self.lists["keep"]
            declared = name in self.lists["categorical"]
            numeric = holds_numbers(text) and not declared
            rough = self.roughly(name) if numeric else None
            why = "in leave_out" if name in self.lists["leave_out"] else ""
            if not why and text.nunique() > 1 and not (kept or declared):
                why = sign_of_a_label(name, text, rough, len(self.grid.lines))
                why = why and f"{why}; keep overrules"
            if not why and numeric:
                found = self.numbers(name)
            elif not why:
                found = text if kept or text.empty else commonest_spelling(text)
                others = [*map(repr, text[found != text].unique())]
                self.note(f"Respelt in {name} (keep overrules)", others)
            if why or found.nunique() < 2:
                why = why or ("constant" if len(text) else "empty")
                aside.setdefault(why, []).append(name)
            else:
                (numbers if numeric else kinds)[name] = found
        for why, names in aside.items():
            self.note(f"Columns set aside ({why})", names)
        if not (numbers or kinds):
            raise ValueError(" ".join([*self.notes, "Nothing is left to model."]))
        both = pd.DataFrame(numbers | kinds)
        gaps = self.missed(self.rows.difference(both.index))
        both = both.reindex(both.index.union(gaps)).sort_index()
        self.note("Rows with every value missing", gaps)
        self.drop(self.rows.difference(both.index), "nothing to model")
        X = both[[*numbers]]
        self.note("Spellings read", self.examples)
        self.note("Measurements", X.columns)
        self.note("Categories", [f"{n} ({c.nunique()})" for n, c in kinds.items()])
        ids = X.columns.str.contains("(?i)id$") | (X.nunique() >= 0.9 * X.count())
        ids &= (X.fillna(0) % 1 == 0).all()
        self.note("Perhaps identifiers, for leave_out", X.columns[ids])
        odd = [f"{code:.12g} in {name}" for name in X for code in codes(X[name])]
        self.note("Perhaps codes for missing, for na_values", odd)
        return X, both[[*kinds]].astype("category")

    def missed(self, rows: pd.Index) -> pd.Index:
        """Of rows with no value, the observations, which in a series are still steps.

        They say NA, or are numbered or dated as the others are. A heading is neither.
        """
        found = np.zeros(len(rows), bool)
        for name, column in self.columns.items() if len(rows) else ():
            forms = column["text"].str.replace(r"\d+", "0", regex=True)
            usual = forms[~forms.index.isin(rows) & forms.str.contains("0")]
            written = self.grid.cells[name][rows].map(as_text) != ""
            own = forms.reindex(rows)  # NaN where the cell was read as missing
            found |= (own.isin(usual) | (written & own.isna())).to_numpy()
        return rows[found]

    def roughly(self, name: str) -> pd.Series:
        """Values to judge rows and columns by, before any doubt is raised."""
        return values(self.columns[name], self.marks or {"."})

    def numbers(self, name: str) -> pd.Series:
        column, grid = self.columns[name], self.grid
        text, unit, rows = column["text"], column["unit"], column.index
        marks = self.marks if self.decimal else marks_shown(column) or self.marks
        twofold = (column["."] - column[","]).abs() > 0
        commas = "," in marks or text.str.contains(",").any()
        if grid.sep == "," and ("." in self.marks or not commas):
            marks, twofold = {"."}, twofold & False  # here "1,2" is more likely a list
        x = values(column, marks)
        for row, (point, comma) in column[MARKS][twofold & x.isna()].iterrows():
            why = f'. Pass decimal="." if that is {point:g}, or "," if it is {comma:g}.'
            self.refuse(name, [row], why)
        mend = f"Mend it, or add the row to leave_out_rows or {name!r} to leave_out."
        missing = "If it marks a missing value, add it to na_values."
        why = f" with decimal={self.decimal!r}" if self.decimal else ""
        why = f": not a number{why}. {mend} {missing}"
        if text.iloc[0][0].isalpha():
            why += " If the names are on this line, pass skiprows=."
        self.refuse(name, rows[x.isna()], why)
        self.refuse(name, rows[unit != unit.mode()[0]], f": the units differ. {mend}")
        if name not in self.lists["keep"]:
            nines = [c for c in codes(x) if re.fullmatch("-99+|999+", f"{c:.12g}")]
            why = f", far from the rest. {missing} If not, add {name!r} to keep."
            self.refuse(name, rows[x.isin(nines)], why)
        for row in rows[twofold | text.str.contains(r"[^-+.\deE]")][:1]:
            self.examples += [f"{text[row]!r} as {x[row]:.12g} in {name}"]
            grid.units[name] = unit[row], text[row].startswith(unit[row])
        return x


def listed(items: Any, most: int = 30) -> str:
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


@lru_cache(4096, typed=True)
def readings(cell: Any) -> tuple[str, float, float, str]:
    """A cell's text, its value with a decimal point and with a comma, and its unit."""
    text = as_text(cell)
    if type(cell) in (int, float):  # a workbook's number has no spelling
        return text, float(cell), float(cell), ""
    if not (match := re.fullmatch(NUMBER, text.replace("−", "-"))):
        return text, np.nan, np.nan, ""
    point, comma = (
        float(re.sub(rf"[^-\deE{mark}]", "", match[2]).replace(",", "."))
        if re.fullmatch(spelling, match[2])
        else np.nan
        for mark, spelling in SPELLINGS.items()
    )
    return text, point, comma, match[1] + match[3]


def marks_shown(*columns: pd.DataFrame) -> set[str]:
    """The decimal marks of the numbers that can be read in one way only."""
    valid = (column[MARKS].notna() for column in columns)
    return {mark for v in valid for mark in v if (v[mark] & ~v.all(axis=1)).any()}


def values(column: pd.DataFrame, marks: set[str]) -> pd.Series:
    """The numbers, with NaN for a word, and for 1.234 if the marks do not settle it."""
    point, comma = column["."], column[","]
    if len(marks) == 1:
        return point if "." in marks else comma
    return point.fillna(comma).mask((point - comma).abs() > 0)


def holds_numbers(text: pd.Series) -> bool:
    """Most distinct values are numbers, however common a word; or nearly all cells."""
    counts = text.value_counts()
    numerals = counts[counts.index.str.fullmatch(NEARLY_NUMBER)]
    return len(numerals) > len(counts) / 2 or numerals.sum() > 0.9 * len(text)


def summary_rows(numbers: pd.DataFrame, labels: list[pd.Series]) -> list[int]:
    """Rows computed from the others. A label is only a hint: the arithmetic decides."""
    X, rows, n = numbers.to_numpy(), numbers.index, len(numbers)
    hints = [text.index[text.str.contains(SUMS, case=False)] for text in labels]
    hinted = rows.isin([i for hint in hints for i in hint])
    spread = (numbers - numbers.median()).abs().mean().to_numpy()
    sums = np.nancumsum(np.vstack([0 * X[0], X]), axis=0)
    counts = np.cumsum(np.isfinite(np.vstack([np.nan * X[0], X])), axis=0)

    def chance(i: int, start: int, stop: int) -> float:
        """Of row i matching the totals or means of these rows as well as it does."""
        row, total, count = X[i], sums[stop] - sums[start], counts[stop] - counts[start]
        mean, error = total / count.clip(1), rounding(row)
        match = np.abs(row - total) <= error + 1e-3 * abs(total)  # of rounded cells
        match &= total != 0
        match |= (np.abs(row - mean) <= error) & (error < spread / 4)
        share = np.sum(match & (count > 1)) / np.isfinite(row).sum()
        if share <= 0.5 or (share < 1 and not hinted[i]):
            return 1
        # A total lies far beyond the values that it adds, which chance seldom does.
        width = np.maximum(spread, error)
        return float(np.prod((error / width * np.exp(-abs(row - mean) / width))[match]))

    found, start, stop = [-1], 0, 0
    for i in np.flatnonzero(hinted).tolist():
        # A group's rows may have both a total and a mean under them.
        run = (start, stop) if i == found[-1] + 1 else (found[-1] + 1, i)
        if chance(i, *run) < LABELLED / hinted.sum():
            (start, stop), found = run, [*found, i]
    if len(groups := rows[found[1:]]) > 1:  # and then there may be a grand total
        return sorted([*groups, *summary_rows(numbers.drop(groups), labels)])
    for top, foot in product(range(TOP + 1), range(FOOT + 1)):
        for i in [*range(top), *range(n - foot, n)] if n - top - foot > 2 else []:
            if chance(i, top, n - foot) < (LABELLED if hinted[i] else UNLABELLED):
                found.append(i)
    named, computed = dict[int, str](), set(rows[found[1:]])
    for text, (how, word) in product(labels, STATISTICS.items()):
        once = text.drop_duplicates(keep=False).filter({*rows[:TOP], *rows[-FOOT:]})
        named |= dict.fromkeys(once.index[once.str.fullmatch(rf"(?i)({word})\W*")], how)
    body = numbers.drop([*computed, *named])
    for i, how in named.items():
        if not any(abs(numbers.loc[i] - body.agg(how)) > rounding(numbers.loc[i])):
            computed.add(i)
    return sorted(computed)


def rounding(row: Any) -> Any:
    """Half of the last decimal place of each number, and a little for arithmetic."""
    places = sum(np.round(row, k) != row for k in range(7))
    return 0.51 * 0.1**places + 1e-12 * abs(row)


def sign_of_a_label(name: str, text: pd.Series, numbers: Any, n_rows: int) -> str:
    """Why a column seems to name its rows and not to describe them, if it does."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()
    if name.startswith("Unnamed: ") and len(text) < n_rows / 2:
        return "jottings beside the table"
    if numbers is not None and (numbers.dropna() % 1).any():
        return ""
    if re.fullmatch(IDENTIFIER, words):
        return "named like an identifier"
    date = r"(\d+[-./:]){2}\d+.*" if numbers is None else r"(19|20)\d\d[01]\d[0-3]\d"
    if text.str.fullmatch(date).all():
        return "dates"
    if numbers is None:
        many = text.nunique() > min(MOST_CATEGORIES, len(text) / 2)
        notes = re.search(r"\b(note|comment|remark)s?$", words)
        return "names or notes" if many or notes else ""
    if text.str.fullmatch(r"0\d+|\d{16,}").any():
        return "codes, with leading zeros or over 15 digits"
    x, n = np.sort(numbers.dropna()), numbers.count()
    if n < ENOUGH_ROWS:
        counts = n == len(text) and all(np.diff(x) == 1)
        return "serial numbers" if counts and x[0] in (0, 1) else ""
    if numbers.nunique() < 0.95 * n:
        return ""
    # Measurements that lay so close would repeat, and none is spread so evenly.
    close = np.ptp(x) < 1.5 * n
    even = np.abs(x - np.linspace(x[0], x[-1], n)).max() < 0.1 * np.ptp(x)
    digits = text.str.fullmatch(r"\d{5,}").all() and text.str.len().nunique() == 1
    return "serial numbers" if close or (even and digits) else ""


def commonest_spelling(text: pd.Series) -> pd.Series:
    """One spelling stands for male, Male and MALE. The genotypes Aa and aa differ."""
    if text.str.fullmatch(r"(?i)((\w)\2)+").all():
        return text
    keys = text.str.normalize("NFKC").str.casefold().str.rstrip(".")
    return text.groupby(keys).transform(lambda group: group.value_counts().idxmax())


def codes(numbers: pd.Series) -> list[float]:
    """Extremes such as 0, 99 or -999 that stand apart from a column's other values."""
    x, found = np.unique(numbers.dropna()), []
    for end, rest in ((x[0], x[1:]), (x[-1], x[:-1])) if len(x) > 2 else ():
        apart = abs(rest - end).min() > max(np.ptp(rest) / 4, 2 * np.diff(rest).max())
        usual = r"0|-1|-?9+[78]?" if apart else "-99+" if rest[0] >= 0 else ""
        found += [end] if re.fullmatch(usual, f"{end:z.12g}") else []
    return found
