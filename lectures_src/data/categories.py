"""A column of categories becomes numbered codes, and is queried if it looks wrong."""

import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base import Array, Categories, Columns, Index
from ..base.checks import name_columns
from ..base.messages import FitWarning, warn

MANY = 20  # categories: more than a question usually offers
NO_ANSWER = {"nan", "<na>", "nat", "na", "n/a", "#n/a", "null", "?", "."}


def as_answer(cell: Any) -> Any:
    """A plain Python value, so that 1.0 is 1; None for every way to write "missing"."""
    if isinstance(cell, np.generic) and cell.dtype.kind in "biufUS":
        cell = cell.item()
    if isinstance(cell, str | bytes):
        return cell or None
    if type(cell).__name__ in ("NAType", "MaskedConstant") or cell != cell:
        return None
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def is_declared(cells: Any) -> bool:
    """Whether this is a pandas categorical."""
    return hasattr(cells.dtype, "categories")


def is_text(answers: Sequence[Any]) -> bool:
    """Whether these are single characters, among which a space is one more."""
    return all(isinstance(a, str) and len(a) == 1 for a in answers)


def encode(
    cells: Any, name: str, known: tuple[Any, ...], kept: Any, in_order: bool
) -> tuple[Array, tuple[Any, ...]]:
    """Each cell's place among the categories, or NaN; and the categories.

    They are ``known`` to a model, or else those that occur in the rows ``kept``. Blank
    text is missing, except for a space among characters that come ``in_order``.
    """
    which, distinct = _distinct(cells, name)
    which = np.where(kept, which, -1)
    found = [as_answer(cell) for cell in distinct]
    if math.inf in found or -math.inf in found:
        raise ValueError(
            f"There is an infinite value in {name}. Use NaN for a missing answer."
        )
    used = np.flatnonzero(np.bincount(which + 1)[1:]).tolist()
    given = [a for a in dict.fromkeys(found[v] for v in used) if a is not None]
    if known or not (in_order and is_text(given)):
        given = [a for a in given if a in known or not is_blank(a)]
    if known and (unseen := [a for a in given if a not in known]):
        raise ValueError(
            f"{unseen[0]!r} in {name} is a category not seen in the fit: the model "
            f"knows {some(known)}. Check its spelling and type, make it missing, or "
            "fit again with such rows."
        )
    known = known or tuple(given if is_declared(cells) else _sorted(given))
    place = {answer: v for v, answer in enumerate(known)}
    return np.array([*(place.get(a, np.nan) for a in found), np.nan])[which], known


def is_blank(answer: Any) -> bool:
    return isinstance(answer, str | bytes) and not answer.strip()


def _distinct(cells: Any, name: str) -> tuple[Index, list[Any]]:
    """The distinct cells of a column, and which of them each row holds."""
    if is_declared(cells):
        declared = getattr(cells, "cat", cells)
        return np.asarray(declared.codes), list(declared.categories)
    kinds = "biufUS" if hasattr(cells, "iloc") else "biufUSmM"  # pandas keeps its dates
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in kinds:
        values = np.ascontiguousarray(cells)
        distinct = np.unique(values)
        return np.searchsorted(distinct, values), list(distinct)
    place: dict[Hashable, int] = {}
    try:
        which = [place.setdefault(cell, len(place)) for cell in cells.tolist()]
    except TypeError as error:
        raise ValueError(
            f"A cell of {name} is not a single answer ({error}). "
            "If several could be ticked, give each a yes-or-no column of its own."
        ) from None
    return np.array(which), list(place)


def _sorted(answers: list[Any]) -> list[Any]:
    """Numbers by size, and then everything else as text."""
    return sorted(answers, key=lambda a: (0, a) if isinstance(a, Real) else (1, str(a)))


def decode(values: Array, categories: Categories) -> NDArray[Any]:
    """The n x d cells for complete codes and numbers; objects, if some are text."""
    if not any(categories):
        return values
    answers = [answer for known in categories for answer in known or [0.0]]
    kinds = {*map(type, answers)}
    # A longer code would lose its last digits beside a float.
    plain = kinds == {bool} or (
        kinds <= {int, float} and max(map(abs, answers)) < 2**53
    )
    cells = np.empty(values.shape, np.result_type(*kinds) if plain else object)
    for j, (known, x) in enumerate(zip(categories, values.T, strict=True)):
        cells[:, j] = np.fromiter(known, cells.dtype)[x.astype(int)] if known else x
    return cells


def some(answers: Sequence[Any], most: int = 6) -> str:
    more = ", ..." if len(answers) > most else ""
    return ", ".join(repr(answer)[:60] for answer in answers[:most]) + more


def check_categorical(
    codes: Array, categories: Categories, columns: Columns, declared: Sequence[bool]
) -> None:
    """Refuse, or warn of, columns that do not look like answers to a question."""
    markers, asked = {}, [j for j, known in enumerate(categories) if known]
    for j in asked:
        name, known = name_columns(columns, [j]), categories[j]
        if declared[j] and is_text(known):
            continue
        _check_few(known, int(np.isfinite(codes[:, j]).sum()), name, declared[j])
        _check_spelling(known, name)
        for answer in () if declared[j] else known:
            if str(answer).strip().casefold() in NO_ANSWER:
                markers[j] = answer
    if markers:
        warn(
            f"The text {some([*dict.fromkeys(markers.values())])} in "
            f"{name_columns(columns, markers)} is counted as an answer. If it marks a "
            "missing one, write None instead, or pass na_values to pandas.read_csv. "
            "If it is an answer, make its column a categorical.",
            FitWarning,
        )
    # Among text, a row of names would pass for one more respondent.
    first = codes[0, asked]
    enough = len(asked) > 1 and len(codes) > MANY and np.isfinite(first).all()
    if enough and not any((codes[1:, j] == codes[0, j]).any() for j in asked):
        row = [categories[j][int(codes[0, j])] for j in asked]
        warn(
            f"No other row gives any answer of the first ({some(row, 3)}). If it is a "
            "header, leave it out: it is counted as a respondent.",
            FitWarning,
        )


def _check_few(known: Sequence[Any], n: int, name: str, declared: bool) -> None:
    """Declaring a column softens an error to a warning, and ends a warning."""
    m, numbers = len(known), [x for x in map(_number, known) if x is not None]
    numeric = len(numbers) >= 0.8 * m  # a few may say "refused" or "<5"
    fractional = numeric and any(x % 1 for x in numbers)
    continuous = "continuous", "Cut it into a few bands, or use fit_mixture."
    an_id = "like an id or free text", "Leave it out."
    if fractional and (m > MANY or m > max(5, n / 2)):
        (looks, advice), plainly = continuous, True
    elif m > max(10, n / 2):
        (looks, advice), plainly = an_id, m >= 0.9 * n
    elif numeric and m > MANY:
        (looks, advice), plainly = continuous, False
    elif m > max(MANY, min(n / 10, 250)):  # as when each person has several rows
        (looks, advice), plainly = an_id, False
    else:
        return
    if numeric and (words := [answer for answer in known if _number(answer) is None]):
        advice += f" If {some(words, 3)} marks a missing value, pass it as na_values."
    message = (
        f"The {name} looks {looks}: its {n:,} answers take {m:,} different values "
        f"({some(known, 3)}), and each would be a category of its own. {advice}"
    )
    if not declared:
        message += " If they are categories, make the column a pandas categorical."
    if plainly and not declared:
        raise ValueError(message)
    if plainly or not declared:
        warn(message, FitWarning)


def _number(answer: Any) -> Any:
    """Its value, if it is a number or is written like one, with either decimal mark."""
    if isinstance(answer, Real):
        return answer
    text = str(answer).strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[-+]?\d*\.?\d+", text) else None


def _check_spelling(known: Sequence[Any], name: str) -> None:
    """Answers are never altered, so say when two were probably meant to be one."""
    written: dict[str, Any] = {}
    for answer in known:
        text = f"{answer:.12g}" if isinstance(answer, float) else str(answer)
        plain = unicodedata.normalize("NFKC", text).strip().casefold()
        if written.setdefault(plain, answer) != answer:
            warn(
                f"{written[plain]!r} and {answer!r} in {name} are counted as different "
                "answers. If they are one, write them alike.",
                FitWarning,
            )
            return
