"""The log-likelihood, iteration by iteration."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lectures_src import Fit


def convergence(fit: Fit[Any], *, ax: Axes | None = None) -> Axes:
    """Plot a fit's log-likelihood at its start and after each iteration.

    The curve should never fall, and should end flat. The legend says whether the
    stopping rule was met, because a slow rise can look flat too.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> ax = plots.convergence(ls.fit_gaussian(datasets.load("airquality")))
    >>> ax.get_legend_handles_labels()[1]
    ['converged at -2326.70']
    """
    if not isinstance(fit, Fit):
        raise ValueError("Expected a fit, not its model, which keeps no history.")
    ax = ax or plt.figure(layout="constrained").gca()
    ending = "converged at" if fit.converged else "not converged: stopped at"
    ax.plot(
        fit.history,
        marker="o" if len(fit.history) <= 60 else "",
        label=f"{ending} {fit.history[-1]:.2f}",
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="y", useOffset=False)
    what = "Log-likelihood + log-prior" if fit.log_prior else "Log-likelihood"
    ax.set(xlabel="Iteration", ylabel=f"{what} (nats)")
    ax.legend(loc="lower right")
    return ax
