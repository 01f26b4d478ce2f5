"""One line on standard error that shows a long fit to be alive."""

import math
import sys
import time
from typing import Self

LONG_STEP = 5  # seconds
LARGE = 500_000  # entries of data


class Progress:
    """Unasked, the line waits, so that a notebook's quick fits print nothing."""

    def __init__(self, wanted: bool | None, size: int = 0, slow: bool = False) -> None:
        """``slow`` says that even the first step is sure to be long."""
        self.began = self.latest = time.monotonic()
        self.wanted, self.count, self.text = wanted, 0, ""
        self.written: float | None = None
        if wanted is None:
            patience = 2 if size >= LARGE or sys.stderr.isatty() else 30
            self.due = self.began + patience
        else:
            self.due = self.began if wanted else math.inf
        if wanted or (slow and wanted is None):
            self._write("EM: starting")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.written is not None:
            self._write(self._summary() if self.count else self.text, end="\n")

    def report(self, log_likelihood: float) -> None:
        """Count an iteration."""
        now, self.log_likelihood = time.monotonic(), log_likelihood
        long_step = self.wanted is None and now - self.latest >= LONG_STEP
        self.latest, self.count = now, self.count + 1
        if self.written is None:
            if now >= self.due or long_step:
                self._write(self._summary())
        elif now - self.written >= 0.1:
            self._write(self._summary())

    def _summary(self) -> str:
        return (
            f"EM: {self.count} iterations in {self.latest - self.began:.0f} s, "
            f"log-likelihood {self.log_likelihood:.3f}"
        )

    def _write(self, text: str, end: str = "") -> None:
        self.text, self.written = text.ljust(len(self.text)), self.latest
        print(f"\r{self.text}", end=end, file=sys.stderr, flush=True)
