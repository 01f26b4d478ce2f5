"""What a fit can warn about."""

import sys
import warnings


class FitWarning(UserWarning):
    """A fit finished, but something about it should not be trusted blindly."""


class ConvergenceWarning(FitWarning):
    """The iteration stopped before it had converged."""


class FloorWarning(FitWarning):
    """A variance is as small as ``floor`` allows: the floor set it, not the data."""


class CollinearityWarning(FitWarning):
    """Some columns are exact linear functions of others."""


class IdentifiabilityWarning(FitWarning):
    """The data cannot tell the fitted parameters from other, different ones."""


def warn(message: str, category: type[FitWarning]) -> None:
    """Warn at the line that called the package, however deep the cause was found."""
    level, package = 2, __name__.partition(".")[0]
    while _package_of(sys._getframe(level - 1).f_globals) == package:
        level += 1
    warnings.warn(message, category, stacklevel=level)


def _package_of(names: dict[str, object]) -> str:
    return str(names.get("__package__")).partition(".")[0]
