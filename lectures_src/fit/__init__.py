"""From a call to a ``Fit``. Here are the settings that every run of EM shares.

``fits`` makes starts for the package's models and ``search`` finds the best of them;
``run`` takes a reader's own. Both end in ``result``.
"""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from ..base import Seed
from ..base.checks import as_count, not_negative
from ..base.messages import ConvergenceWarning, Progress, warn
from ..em.loop import Run
from ..em.stopping import TOL

SAME = 1e-3  # objectives this close are taken to belong to one maximum
HOLDING = (
    "If the best values of the free fields depend on the fixed ones, write "
    "m_step(self, statistics, fixed=()), and use the values held."
)


@dataclass(frozen=True)
class Settings:
    """The keywords of a fit, checked. The defaults are those of the fit_* functions."""

    sample_weight: ArrayLike | None = None
    floor: float | None = None
    max_iter: int = 2000
    tol: float = TOL
    progress: bool | None = None
    keep_models: bool = False
    accelerate: bool = True
    fixed: tuple[str, ...] = ()
    rng: Seed = 0
    n_starts: int | None = None
    rotation: str | None = None

    def __post_init__(self) -> None:
        as_count("max_iter", self.max_iter, 0)
        not_negative("tol", self.tol)
        if self.n_starts is not None:
            as_count("n_starts", self.n_starts)
        if self.rotation not in (None, "varimax"):
            raise ValueError(
                f"rotation must be 'varimax' or None, not {self.rotation!r}. For "
                "correlated factors, call fit.model.promax()."
            )

    def begin(self, start: Any, data: Any, progress: Progress) -> Run:
        options = self.accelerate, self.fixed, self.keep_models
        return Run(start, data, *options, report=progress.report)

    def warn_if_unfinished(self, run: Run, at_floor: bool) -> None:
        if run.fell:
            prior = " plus log-prior" if hasattr(run.current.model, "log_prior") else ""
            message = (
                f"The log-likelihood{prior} fell by {run.fell:.3g} in iteration "
                f"{run.n_iter}, which an exact EM step cannot do. Check e_step and "
                "m_step; if the steps are random by design, pass tol=0."
            )
            warn(f"{message} {HOLDING}" if self.fixed else message, ConvergenceWarning)
        elif self.tol > 0 and not run.converged:
            message = f"EM had not converged after max_iter={self.max_iter} iterations."
            otherwise = "" if self.accelerate else ", or pass accelerate=True"
            advice = f"Raise max_iter{otherwise}."
            if at_floor:
                advice = (
                    "The fit is on the floor, where EM can crawl however long it runs. "
                    "Deal with that first: fit a smaller model, or raise floor."
                )
            warn(f"{message} {advice}", ConvergenceWarning)
