"""Acceleration by squared extrapolation: Varadhan and Roland's SQUAREM (chapter 5)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .coordinates import from_vector, to_vectors
from .protocol import Iterate, Steps


@dataclass
class Squarem:
    """Two steps show how the path slows down. Jump to where it would come to rest."""

    steps: Steps
    longest_allowed: float = 1.0  # it grows while jumps succeed
    longest_success: float = 1.0  # about 1 / (1 - rate), for EM's rate of convergence
    alpha: float = 1.0  # the length of the latest jump; 1 is no jump at all

    def cycle(self, start: Iterate) -> Iterate:
        """Step, step, jump, and step to settle. If that does worse, keep two steps.

        So the objective still never falls, however wild the jump.
        """
        # If a model's longer step loses, this cycle goes on with plain ones.
        first = attempt(self.steps, lambda: self._expanded_step(start), start)
        step = self._expanded_step if first else self.steps.m_step
        first = first or self.steps.em_step(start)

        self.alpha = 1.0
        landed = attempt(self.steps, lambda: self._jump(start, first, step), first)
        if landed is None:
            self.longest_allowed = max(self.alpha / 4, 1.0) if self.alpha > 1 else 4.0
            return self.steps.em_step(first)
        self.longest_success = max(self.longest_success, self.alpha)
        self.longest_allowed = max(self.longest_allowed, 4 * self.alpha)
        return landed

    def _jump(
        self, start: Iterate, first: Iterate, step: Callable[[Iterate], Any]
    ) -> Any:
        """If each step is a fixed fraction of the last, the path ends exactly at v."""
        second, data = step(first), self.steps.data
        v_0, v_1, v_2 = to_vectors([start.model, first.model, second], data)
        delta_1, delta_2 = v_1 - v_0, v_2 - 2 * v_1 + v_0
        alpha = np.sqrt(np.vdot(delta_1, delta_1) / np.vdot(delta_2, delta_2))
        self.alpha = alpha = min(float(alpha), self.longest_allowed)
        if not alpha > 1:
            return second
        v = v_0 + 2 * alpha * delta_1 + alpha**2 * delta_2
        jumped = self.steps.hold(from_vector(v, second, data), second)
        return step(self.steps.e_step(jumped))

    def _expanded_step(self, current: Iterate) -> Any:
        """Factor models know a longer M-step, which usually but not always gains."""
        longer = getattr(current.model, "_expanded_step", lambda statistics: None)
        if (new := longer(current.statistics)) is None:
            return self.steps.m_step(current)
        return self.steps.hold(new, current.model)


def attempt(steps: Steps, guess: Callable[[], Any], to_beat: Iterate) -> Iterate | None:
    """Evaluate a guess, which may be no valid model, and keep it if it is no worse."""
    try:
        with np.errstate(all="ignore"):
            new = steps.e_step(guess())
    except (ValueError, ArithmeticError, AssertionError):
        return None
    return new if to_beat.objective <= new.objective < math.inf else None
