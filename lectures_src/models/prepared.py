"""The rows of one run of EM, arranged once, with the constraints of that run."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from numpy.typing import ArrayLike

from .._data.data import Data

_in_use: ContextVar["Prepared | None"] = ContextVar("in_use", default=None)


@dataclass(eq=False)
class Prepared:
    """What the package's models return from ``prepare``."""

    X: Any
    sample_weight: ArrayLike | None = None
    floor: float | None = None
    fixed: tuple[str, ...] = ()
    arranged: dict[Hashable, Data] = field(default_factory=dict)  # by shape of model
    unchanged: bool = True  # whether those are X itself, or rows a subclass made of it


def in_use() -> Prepared | None:
    """The run whose rows a subclass's own ``e_step`` is working on, if there is one."""
    return _in_use.get()


def given_its_own_rows(e_step: Callable[..., Any]) -> Callable[..., Any]:
    """Let a subclass's ``e_step`` see X as the reader passed it, whatever X is.

    When it calls the inherited ``e_step``, that finds the run's weights, floor and
    arranged rows through ``in_use``.
    """

    @wraps(e_step)
    def unwrapping(self: Any, *args: Any, **keywords: Any) -> Any:
        if not (args and isinstance(data := args[0], Prepared)):
            return e_step(self, *args, **keywords)
        token = _in_use.set(data)
        try:
            result = e_step(self, data.X)
        finally:
            _in_use.reset(token)
        if not data.arranged and not (data.sample_weight is data.floor is None):
            raise ValueError(
                f"{type(self).__name__}.e_step does not call the inherited e_step, so "
                "sample_weight and floor would be ignored. Give it a prepare of its "
                "own for the weights, and put the floor in its m_step."
            )
        return result

    return unwrapping
