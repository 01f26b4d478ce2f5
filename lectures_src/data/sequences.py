"""Rows in the order of time: by ``lengths``, and by the ids and times in an index."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import Index, Mask
from ..base.checks import as_parameter
from ..base.messages import FitWarning, warn
from .table import Clock, Table

STACK = (
    "Stack several sequences end to end, as np.concatenate(sequences) or "
    "pandas.concat(sequences), and pass lengths=[len(x) for x in sequences]."
)
BY_GROUP = "frame.groupby(id, sort=False).size()"
BY_POSITION = "X.reset_index(drop=True) takes the rows as they stand."
TIME_NAME = r"(?i)t|time|step|period|wave|frame|date|year|month|week|day|hour|minute"
ISO_DATE = r"\d{4}-\d\d(-\d\d([ T][\d:.]+)?)?"
DIGIT_DATE = r"^((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01]|)$"
ID_NAME = r"(?i)(.*[_ ])?id|subject|person|patient"
JITTER = 0.2  # of a step: enough for months of unequal length, and for summer time
MOST_ADDED = 10**6  # empty steps, unless there are fewer than twenty for each row


def in_time_order(table: Table, lengths: Any, clock: Clock = None) -> Table:
    """Group the rows by id, sort them by time, and make each skipped time a step.

    A few rows cannot show how long a step is, so a fitted model gives its ``clock``.
    """
    n, d = table.values.shape
    ids, times = _ids_and_times(table.index)
    starts = _as_starts(lengths, n)
    if not (ids or times):
        return replace(table, starts=starts)
    sequence: Index = starts.searchsorted(np.arange(n), side="right")
    if ids:
        sequence = _by_ids(table.index, ids, None if lengths is None else sequence)
    ranks = [t.factorize(sort=True)[0] for t in times]
    if any((rank < 0).any() for rank in ranks):
        raise ValueError(f"A time is missing from the index of X. {BY_POSITION}")
    order = np.lexsort([*ranks[::-1], sequence])
    within = np.diff(sequence[order]) == 0
    ahead = np.ones(n - 1, np.intp)
    if times and (tied := within & ~np.diff(np.array(ranks)[:, order]).any(0)).any():
        is_sorted = (np.diff(order)[within] > 0).all()
        _query_tie(times[0][order[tied.argmax()]], is_sorted and lengths is None)
    elif len(times) == 1 and within.any():
        ahead[within], clock = _whole_steps(times[0][order], within, clock)
        table = replace(table, clock=clock)
    place = np.r_[0, ahead.cumsum()]
    starts, steps = place[np.r_[True, ~within]], place[np.argsort(order)]
    if (steps == np.arange(n)).all():
        return replace(table, starts=starts)
    values, n_missing = np.full((place[-1] + 1, d), np.nan), np.full(place[-1] + 1, d)
    values[steps], n_missing[steps] = table.values, table.n_missing
    table = replace(table, values=values, n_missing=n_missing, index=None)
    return replace(table, starts=starts, given_rows=steps)


def _ids_and_times(index: Any) -> tuple[list[int], list[Any]]:
    """The numbers of the levels that name a sequence, and the levels that are times."""
    levels = [index.get_level_values(i) for i in range(getattr(index, "nlevels", 0))]
    times = {
        i: t for i, level in enumerate(levels) if (t := _as_times(level)) is not None
    }
    if not times:  # as from pandas.concat with keys: the last level counts rows
        named = [i for i, level in enumerate(levels) if _is_id(level)]
        return named or [*range(len(levels) - 1)], []
    ids, own = [i for i in range(len(levels)) if i not in times], [*times.values()]
    if [str(t.name).lower() for t in own] == ["year", "month"]:
        own = [12 * own[0] + own[1]] if own[1].dtype.kind == "i" else own
    return ids, own


def _is_id(level: Any) -> bool:
    return bool(re.fullmatch(ID_NAME, str(level.name))) and not level.is_unique


def _as_times(level: Any) -> Any:
    """The level as times that can be sorted, or None if it holds none."""
    kind, named = level.inferred_type, re.fullmatch(TIME_NAME, str(level.name))
    if named and kind == "integer" and level.min() > 10**5:  # as 202011 or 20201130
        text = level.astype(str).str.replace(DIGIT_DATE, r"\1-\2-\3", regex=True)
        if text.str.contains("-").all():
            return text.str.rstrip("-").astype("M8[us]").rename(level.name)
    if kind == "date" or (kind == "string" and level.str.fullmatch(ISO_DATE).all()):
        return level.astype("M8[us]")
    if (
        level.dtype.kind in "mM"
        or kind == "period"
        or (named and level.dtype.kind in "iuf")
    ):
        return level
    # Other spellings are ambiguous, so such times go in the order that they appear.
    return type(level)(level.factorize()[0]) if named and kind == "string" else None


def _by_ids(index: Any, ids: list[int], by_lengths: Index | None) -> Index:
    """Each row's sequence. Lengths may cut the ids' shorter, but must agree."""
    codes = np.array([index.get_level_values(i).factorize()[0] for i in ids]).T
    _, first, which = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    sequence = first[which.ravel()]
    if by_lengths is None:
        return sequence
    if np.diff(by_lengths)[np.diff(sequence) != 0].all():
        return by_lengths
    ours, theirs = (sorted(np.unique_counts(s).counts) for s in (sequence, by_lengths))
    if ours != theirs:
        raise ValueError(
            "lengths disagrees with the ids in the index of X, in the order or the "
            f"sizes of the sequences. Leave out lengths to use the ids. {BY_POSITION}"
        )
    return sequence


def _query_tie(time: Any, may_be_right: bool) -> None:
    message = (
        f"Two rows of one sequence have the time {time} in the index of X. If they "
        "belong to different sequences, put their id in the index too; their order "
        f"then does not matter. {BY_POSITION}"
    )
    if not may_be_right:
        raise ValueError(message)
    warn(message, FitWarning)


def _gaps(times: Any) -> tuple[dict[str, Any], str]:
    """The time from row to row, in each unit that it has; and which suits it best."""
    if times.dtype.kind in "iuf":
        return {(unit := f"units of {times.name}"): np.diff(np.asarray(times))}, unit
    if times.dtype.kind == "O" and times.freqstr != "D":
        return {(unit := f"periods of {times.freqstr}"): np.diff(times.asi8)}, unit
    times = times.to_timestamp() if times.dtype.kind == "O" else times  # from periods
    gaps = np.asarray((times[1:] - times[:-1]) / np.timedelta64(1, "D"))
    if times.dtype.kind == "m":
        return {"days": gaps}, "days"
    local = times.tz_localize(None)
    days = np.asarray(local, "M8[D]")
    whole = np.diff(days).astype(int)
    if same_hour := (local - local.normalize()).nunique() == 1:
        gaps = whole  # even across the change to summer time
    weekdays = gaps - whole + np.busday_count(days[:-1], days[1:])
    daily = same_hour and np.diff(np.unique(days)).astype(int).min(initial=7) < 7
    best = "weekdays" if daily and np.is_busday(days).all() else "days"
    return {"days": gaps, "weekdays": weekdays}, best


def _whole_steps(times: Any, within: Mask, clock: Clock) -> tuple[Any, Clock]:
    """How many steps each gap is, and the clock. Events at any time are 1 step each."""
    by_unit, unit = _gaps(times)
    known = clock if clock and clock[0] in by_unit else None
    gaps = by_unit[known[0] if known else unit][within]
    unit, length = known or (unit, float(gaps[gaps < 1.5 * gaps.min()].mean()))
    if length is None:
        return 1, known
    steps = gaps / length
    whole = steps.round().clip(1)
    if (off := np.abs(steps - whole) > JITTER).any():
        if not known:
            return 1, (unit, None)
        if np.median(steps) < 0.5:
            raise ValueError(
                "The times in the index of X are closer together than the steps that "
                f"the model was fitted to. Resample X to those. {BY_POSITION}"
            )
        warn(
            f"The time {times[1:][within][off][0]} in the index of X falls between the "
            f"steps that the model was fitted to, and is rounded. {BY_POSITION}",
            FitWarning,
        )
    if steps.sum() > max(MOST_ADDED, 20 * len(times)):
        raise ValueError(
            f"The gaps in the index of X would make its {len(times):,} rows "
            f"{steps.sum():,.0f} steps. Pass lengths, to begin a new sequence after a "
            f"long gap. {BY_POSITION}"
        )
    return whole, (unit, length)


def refuse_unstacked(X: Any) -> None:
    """A list of sequences is not a table, and padding would turn steps into columns."""
    if isinstance(X, list | tuple) and X and np.ndim(X[0]):
        if np.ndim(X[0]) > 1 or len({np.size(row) for row in X}) > 1:
            raise ValueError(
                f"X must have one row for each step, and all of one width. {STACK}"
            )
    elif getattr(X, "ndim", 0) == 3:
        raise ValueError(f"X has 3 dimensions, but needs a row for each step. {STACK}")


def _as_starts(lengths: Any, T: int) -> Index:
    """Check the sequences' lengths, and give the step at which each begins."""
    if lengths is None:
        return np.zeros(1, np.intp)
    if np.ndim(lengths) == 0:
        raise ValueError(
            f"lengths must be a list with each sequence's number of rows, not "
            f"{lengths!r}. For 3 sequences of 50 rows, pass [50] * 3."
        )
    if np.shape(lengths) == (T,) and T > 1 and {*map(str, lengths)} - {"1", "1.0"}:
        raise ValueError(
            "lengths has an entry for every row, as a column of ids would, but it "
            f"needs one for each sequence: its number of rows. Pass {BY_GROUP}."
        )
    sizes = as_parameter("lengths", lengths, (None,))
    if (bad := np.flatnonzero((sizes < 1) | (sizes % 1 != 0))).size:
        raise ValueError(
            f"lengths counts rows, so each is a whole number, at least 1, but entry "
            f"{bad[0]} is {sizes[bad[0]]:g}."
        )
    if sizes.sum() != T:
        raise ValueError(
            f"lengths add up to {sizes.sum():.0f}, but X has {T} row(s). Stack the "
            "sequences end to end, and count every row, even one of NaN only."
        )
    by_size = np.ptp(sizes) > 0 and (np.diff(sizes) <= 0).all()
    if by_size and getattr(lengths, "name", None) == "count":
        warn(
            "lengths seems to come from value_counts, which puts the longest sequence "
            f"first. They must be in the order of the rows: pass {BY_GROUP}.",
            FitWarning,
        )
    return np.asarray(sizes.cumsum() - sizes, np.intp)
