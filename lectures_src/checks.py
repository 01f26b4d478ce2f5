"""The comparisons behind the book's checks, with a message for whoever breaks one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["Check"]


class CheckError(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback through this module."""
        return f"✗ {self}".splitlines()


class Check:
    """Compare a result's code with the same quantity reached by another route.

    A comparison that fails raises an `AssertionError` that names the result, both
    values and the code to look at. NaN fails every comparison.

    Args:
        result: The name of the result that is being checked.
        look_at: The function in which a mistake would lie, outside `testing`.

    >>> from lectures_src.checks import Check
    >>> check = Check("The sum of 1 to n")
    >>> with check.testing("triangle"):
    ...     check.close("the sum up to 4", 4 * 5 / 2, 1 + 2 + 3 + 4)
    >>> check.report("the formula agrees with adding up")
    ✓ The formula agrees with adding up.
    """

    def __init__(self, result: str, *, look_at: str = "this cell") -> None:
        self._result = result
        self._look_at = look_at
        self._compared = False

    @contextmanager
    def testing(self, function: str) -> Iterator[None]:
        """Blame this function for a failed comparison, or any error, in the block."""
        outside, self._look_at = self._look_at, function
        try:
            yield
        except CheckError:
            raise
        except Exception as error:
            fault = f"{type(error).__name__}: {error}".removesuffix(".")
            raise self._failure(f"the check stopped with {fault}") from error
        finally:
            self._look_at = outside

    def close(
        self,
        what: str,
        value: ArrayLike,
        expected: ArrayLike,
        *,
        rtol: float = 1e-7,
        atol: float = 0.0,
    ) -> None:
        """Require each entry to be within ``atol + rtol * abs(expected)``."""
        is_close = partial(np.isclose, rtol=rtol, atol=atol)
        self._require(is_close, what, value, "", expected)

    def equal(self, what: str, value: ArrayLike, expected: ArrayLike) -> None:
        """Require equality, as of counts or labels."""
        self._require(np.equal, what, value, "", expected)

    def at_least(self, what: str, value: ArrayLike, limit: ArrayLike) -> None:
        """Require ``value >= limit`` in each entry."""
        self._require(np.greater_equal, what, value, "at least ", limit)

    def at_most(self, what: str, value: ArrayLike, limit: ArrayLike) -> None:
        """Require ``value <= limit`` in each entry."""
        self._require(np.less_equal, what, value, "at most ", limit)

    def above(self, what: str, value: ArrayLike, limit: ArrayLike) -> None:
        """Require ``value > limit`` in each entry."""
        self._require(np.greater, what, value, "above ", limit)

    def below(self, what: str, value: ArrayLike, limit: ArrayLike) -> None:
        """Require ``value < limit`` in each entry."""
        self._require(np.less, what, value, "below ", limit)

    def report(self, agreement: str) -> None:
        """Print one line that says what agreed with what."""
        if not self._compared:
            raise self._failure("nothing was compared")
        print(f"✓ {agreement[:1].upper()}{agreement[1:].removesuffix('.')}.")

    def _require(
        self, test: Any, what: str, value: ArrayLike, relation: str, other: ArrayLike
    ) -> None:
        """Only a single number is broadcast, so that a wrong shape cannot pass."""
        ours, theirs = np.asarray(value), np.asarray(other)
        if ours.size == 0:
            raise self._failure(f"{what} is empty")
        if theirs.ndim and ours.shape != theirs.shape:
            raise self._failure(
                f"{what} has shape {ours.shape}, but should have shape {theirs.shape}"
            )
        self._compared = True
        if np.all(holds := test(ours, theirs)):
            return
        first = np.unravel_index(np.argmin(holds), np.shape(holds))
        got, wanted = (_show(a[first]) for a in np.broadcast_arrays(ours, theirs))
        place = f", at index [{', '.join(map(str, first))}]," if first else ""
        raise self._failure(f"{what}{place} is {got}, but should be {relation}{wanted}")

    def _failure(self, fault: str) -> AssertionError:
        return CheckError(f"{self._result}: {fault}.\nLook at {self._look_at}.")


def _show(entry: object) -> str:
    return f"{entry:.13g}" if isinstance(entry, np.floating) else str(entry)
