"""What a fit says: its warnings, and one line that shows a long one to be alive."""

import math
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

LONG_STEP = 5  # seconds
LARGE = 500_000  # entries of data


class FitWarning(UserWarning):
    """A fit finished, but something about it should not be trusted blindly."""

    _verdict = ""  # if it makes BIC meaningless, the reason in a few words


class ConvergenceWarning(FitWarning):
    """The iteration stopped before it had converged."""


class FloorWarning(FitWarning):
    """A variance is as small as ``floor`` allows: the floor set it, not the data.

    Or a family of your own, which has no such floor, has shrunk onto tied rows.
    """


class CollinearityWarning(FitWarning):
    """Some columns are exact linear functions of others."""


class IdentifiabilityWarning(FitWarning):
    """The data cannot tell the fitted parameters from other, different ones."""


class SmallComponentWarning(FitWarning):
    """A component rests on so few rows that it may fit an accident of the sample."""


_held: ContextVar[list[FitWarning] | None] = ContextVar("held", default=None)


@contextmanager
def held_back() -> Iterator[list[FitWarning]]:
    """Collect the package's warnings, without touching the program's own filters."""
    said: list[FitWarning] = []
    token = _held.set(said)
    try:
        yield said
    finally:
        _held.reset(token)


@contextmanager
def once_each() -> Iterator[None]:
    """Give each warning once, however many steps find its cause."""
    with held_back() as said:
        yield
    for message, category in dict.fromkeys((str(w), type(w)) for w in said):
        warn(message, category)


def warn(message: str, category: type[FitWarning], verdict: str = "") -> None:
    """Warn at the line that called the package, however deep the cause was found."""
    if (said := _held.get()) is not None:
        said.append(category(message))
        said[-1]._verdict = verdict
        return
    level, package = 2, __name__.partition(".")[0]
    while _package_of(sys._getframe(level - 1).f_globals) == package:
        level += 1
    warnings.warn(message, category, stacklevel=level)


def _package_of(names: dict[str, object]) -> str:
    return str(names.get("__package__")).partition(".")[0]


class Progress:
    """Unasked, the line waits, so that a notebook's quick fits print nothing."""

    def __init__(self, wanted: bool | None, size: int = 0, slow: bool = False) -> None:
        """``slow`` says that even the first step is sure to be long."""
        self.began = self.latest = time.monotonic()
        self.wanted, self.count, self.text = wanted, 0, ""
        self.due = math.inf  # when the line is next to be written
        if wanted is None:
            self.due = self.began + (2 if size >= LARGE or sys.stderr.isatty() else 30)
        if wanted or (slow and wanted is None):
            self._write("EM: starting")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.text:
            self._write(self._summary() if self.count else self.text, end="\n")

    def report(self, log_likelihood: float) -> None:
        """Count an iteration of EM."""
        self.tick(
            "EM: {} iterations in {:.0f} s, log-likelihood {:.3f}", log_likelihood
        )

    def tick(self, form: str, value: float = 0) -> None:
        """Count a step. ``form`` has places for the count, the seconds and a value."""
        now, self.form, self.value = time.monotonic(), form, value
        long_step = self.wanted is None and now - self.latest >= LONG_STEP
        self.latest, self.count = now, self.count + 1
        if now >= self.due or long_step:
            self._write(self._summary())

    def _summary(self) -> str:
        return self.form.format(self.count, self.latest - self.began, self.value)

    def _write(self, text: str, end: str = "") -> None:
        self.text, self.due = text.ljust(len(self.text)), self.latest + 0.1
        print(f"\r{self.text}", end=end, file=sys.stderr, flush=True)
