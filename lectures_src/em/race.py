"""EM finds a local maximum near its start. So try many starts, and finish the best."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from .loop import Run

SHORT, LONG = 7, 150  # accelerated iterations for every start, and for the best few
SAME = 1e-3  # objectives this close are taken to belong to one maximum


@dataclass(frozen=True)
class Race:
    """Runs in competition. Every list of runs here has the best first."""

    begin: Callable[[Any, Any], Run]  # of a start and the data
    max_iter: int
    tol: float
    same: float = SAME
    _known: WeakKeyDictionary[Run, Any] = field(default_factory=WeakKeyDictionary)

    def short_runs(
        self, starts: Iterable[Any], data: Any, earlier: Iterable[Run] = ()
    ) -> list[Run]:
        """Give each start a few iterations; drop it if it reaches a known maximum."""
        runs = list(earlier)
        for start in starts:
            maxima = [run.history[-1] for run in runs if run.converged]
            run = self.begin(start, data)
            for n_iter in range(1, min(SHORT, self.max_iter) + 1):
                self.advance(run, n_iter)
                if any(abs(top - run.history[-1]) < self.same for top in maxima):
                    break
            else:
                runs.append(run)
        return self.rank(runs)

    def long_runs(self, runs: list[Run], places: int) -> list[Run]:
        """Take the best few further. One that then degenerates gives up its place."""
        done: list[Run] = []
        for run in runs[: 3 * places]:
            before = self.defects(run)
            done.append(self.advance(run, LONG))
            if sum(self.defects(other) <= before for other in done) == places:
                break
        return self.rank(done)

    def advance(self, run: Run, n_iter: int) -> Run:
        """Go just far enough to tell one maximum from another."""
        rough = max(self.tol, self.same / 10) if self.tol else 0
        return run.advance(min(n_iter, self.max_iter), rough)

    def rank(self, runs: Iterable[Run]) -> list[Run]:
        """Sort, sound runs first, and keep one run for each maximum."""
        kept: list[Run] = []
        for run in sorted(runs, key=lambda run: (self.defects(run), -run.history[-1])):
            if not kept or abs(run.history[-1] - kept[-1].history[-1]) > self.same:
                kept.append(run)
        return kept

    def defects(self, run: Run) -> tuple[int, int]:
        """A mixture counts its idle and collapsed components, which flatter a run."""
        model, known = run.current.model, self._known.get(run)
        if not hasattr(model, "_defects"):
            return 0, 0
        if known is None or known[0] is not model:
            known = self._known[run] = model, model._defects(run.steps.data)
        return tuple(known[1])
