"""Pictures of fits, and of their parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import lectures_src as ls

from ._style import (
    MOST_LABELS,
    column_names,
    label_ticks,
    legend_beside,
    new_axes,
    wrong_model,
)

_BELIEVED = "chosen", "higher BIC"  # any other verdict says why a fit was passed over
_MARKERS = "os^Dv"
_MOST_ANSWERS = 200  # that a profile labels; its figure grows to hold them


def convergence(fit: ls.Fit[Any], *, ax: Axes | None = None) -> Axes:
    """Plot a fit's log-likelihood at its start and after each iteration.

    The curve should never fall, and should end flat. The legend says whether the
    stopping rule was met, because a slow rise can look flat too.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> ax = plots.convergence(ls.fit_gaussian(datasets.load("airquality")))
    >>> ax.get_legend_handles_labels()[1]
    ['converged at -2326.70']
    """
    if not isinstance(fit, ls.Fit):
        raise ValueError("Expected a fit, not its model, which keeps no history.")
    ax = ax or new_axes()
    ending = "converged at" if fit.converged else "not converged: stopped at"
    ax.plot(
        fit.history,
        marker="o" if len(fit.history) <= 60 else "",
        label=f"{ending} {fit.history[-1]:.2f}",
    )
    ax.locator_params("x", integer=True, min_n_ticks=1)
    ax.ticklabel_format(axis="y", useOffset=False)
    what = "Log-likelihood + log-prior" if fit.log_prior else "Log-likelihood"
    ax.set(xlabel="Iteration", ylabel=f"{what} (nats)")
    ax.legend(loc="lower right")
    return ax


def bic(fits: Any, *, ax: Axes | None = None) -> Axes:
    """Plot BIC against the number of components, factors or states; ring the lowest.

    ``fits`` is a list or dictionary of fits to the same data, or a selection such as
    :func:`lectures_src.select_mixture` returns. Each kind of model gets a line. A
    mixture on the variance floor owes its BIC to the floor, so it is marked by a cross
    at the top, and cannot be the lowest. Any other candidate that a selection passed
    over has a hollow marker, and the ring is on the one chosen.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> X = datasets.load("faithful")
    >>> ax = plots.bic([ls.fit_mixture(X, K) for K in (1, 2)])
    >>> ax.get_legend_handles_labels()[1]
    ['mixture, full', 'lowest']
    """
    selection, fits = fits, getattr(fits, "fits", fits)
    fits = [*(fits.values() if isinstance(fits, Mapping) else fits)]
    if not all(isinstance(fit, ls.Fit) for fit in fits):
        raise ValueError("Expected fits, not their models, which have no BIC.")
    if not fits:
        raise ValueError("There are no fits to compare.")
    kinds, sizes, units = map(np.array, zip(*map(_describe, fits), strict=True))
    unit = " or ".join(np.unique(units))
    mixed = all(isinstance(fit.model, ls.FactorMixture) for fit in fits)
    if mixed and len(fits) > 1 and not np.ptp(sizes):  # so the factors are what varies
        sizes = np.array([fit.model.loadings.shape[2] for fit in fits])
        kinds = np.array([f"factor mixture, K = {len(f.model.weights)}" for f in fits])
        unit = "factors"
    if is_selection := hasattr(selection, "best"):
        verdicts = selection.table["verdict"][: len(fits)]  # it lists its fits first
        floored = np.array(["floor" in v or "collapsed" in v for v in verdicts])
        hollow = ~floored & [not verdict.startswith(_BELIEVED) for verdict in verdicts]
    else:
        floored = np.isin(units, ["components", "states"]) & [f.at_floor for f in fits]
        hollow = np.zeros(len(fits), bool)
    scores = np.where(floored, np.nan, [fit.bic for fit in fits])
    best = fits.index(selection.best) if is_selection else np.argsort(scores)[0]

    ax, order = ax or new_axes(), np.lexsort([scores, sizes])
    for row, kind in enumerate(dict.fromkeys(kinds.tolist())):
        own, marker = order[kinds[order] == kind], _MARKERS[row % len(_MARKERS)]
        x, y, passed = sizes[own], scores[own], hollow[own]
        (line,) = ax.plot(x, y, marker=marker, markevery=~passed, label=kind)
        colour = line.get_color()
        if passed.any():
            ax.plot(x[passed], y[passed], marker, color=colour, mfc="white")
        if (lost := x[floored[own]]).size:
            top, label = np.full(lost.size, 0.97 - 0.04 * row), f"{kind}: on the floor"
            by_height = ax.get_xaxis_transform()
            ax.plot(lost, top, "x", color=colour, label=label, transform=by_height)
    if hollow.any():
        ax.plot([], [], "o", color="0.35", fillstyle="none", label="passed over")
    if not floored[best]:
        label = "chosen" if is_selection else "lowest"
        ax.plot(sizes[best], scores[best], "ko", ms=13, fillstyle="none", label=label)
    ax.margins(y=0.12)
    ax.locator_params("x", integer=True, min_n_ticks=1)
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set_xlabel(f"Number of {unit}")
    ax.set_ylabel("BIC (lower is better)")
    ax.legend()
    return ax


def _describe(fit: ls.Fit[Any]) -> tuple[str, int, str]:
    """Return the model's kind, its size, and what that size counts."""
    match model := fit.model:
        case ls.FactorMixture():
            K, _, k = model.loadings.shape
            return f"factor mixture, k = {k}", K, "components"
        case ls.LatentClasses():
            return "latent classes", len(model.weights), "classes"
        case ls.Gaussian():
            return "one Gaussian", 1, "components"
        case ls.ProbabilisticPCA():
            return "probabilistic PCA", model.loadings.shape[1], "factors"
        case ls.FactorAnalysis():
            return "factor analysis", model.loadings.shape[1], "factors"
    shape = f", {model.covariance_type}" if hasattr(model, "covariance_type") else ""
    if hasattr(model, "transitions"):
        return f"HMM{shape}", len(model.transitions), "states"
    if hasattr(model, "weights"):
        return f"mixture{shape}", len(model.weights), "components"
    raise ValueError(f"A {type(model).__name__} has no components or factors to count.")


def scree(result: ls.PrincipalComponents, *, ax: Axes | None = None) -> Axes:
    """Plot the proportion of the variance that each principal component explains.

    Look for the elbow, after which the points fall slowly, like rubble below a cliff.
    Ask ``pca`` for more components than you mean to keep, or the elbow cannot show.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> ax = plots.scree(ls.pca(datasets.load("digits"), 20))
    >>> ax.get_legend_handles_labels()[1]
    ['the 20 shown hold 89%']
    """
    if not isinstance(result, ls.PrincipalComponents):
        raise ValueError(f"Expected the result of pca, not a {type(result).__name__}.")
    ax = ax or new_axes()
    percent = 100 * result.explained
    ax.plot(
        np.arange(1, len(percent) + 1),
        percent,
        marker="o" if len(percent) <= 60 else "",
        label=f"the {len(percent)} shown hold {percent.sum():.0f}%",
    )
    ax.locator_params("x", integer=True, min_n_ticks=1)
    ax.set(xlim=(0.5, len(percent) + 0.5), ylim=(0, 1.08 * percent.max()))
    ax.set(xlabel="Principal component", ylabel="Variance explained (%)")
    if percent.sum() < 99.5:
        ax.legend(loc="upper right")
    return ax


def loadings(
    model: ls.FactorAnalysis
    | ls.ObliqueFactors
    | ls.ProbabilisticPCA
    | ls.PrincipalComponents,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the loadings as a coloured table, with a row for each column of the data.

    Factor analysis is shown on the correlation scale; probabilistic PCA in the data's
    units; and the result of ``pca`` as its unit vectors. Oblique factors have pattern
    coefficients, which are regression weights and may exceed 1. The numbers are written
    in where there is room. ``names`` replaces the model's column names.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> fit = ls.fit_factor_analysis(datasets.load("holzinger_swineford"), 3)
    >>> ax = plots.loadings(fit.model.varimax())
    >>> ax.get_yticklabels()[0].get_text()
    'x1'
    """
    across, least_limit = "Factor", 0.0
    match model:
        case ls.FactorAnalysis():
            W, scale, least_limit = model.standardised_loadings, "correlation scale", 1
        case ls.ObliqueFactors():
            W, scale, least_limit = model.loadings, "pattern coefficient", 1
        case ls.ProbabilisticPCA():
            W, scale = model.loadings, "units of the data"
        case ls.PrincipalComponents():
            W, scale, across = model.components.T, "unit vector", "Principal component"
        case _:
            expected = "a factor analysis, a probabilistic PCA or the result of pca"
            raise wrong_model(expected, model)
    d, k = W.shape
    labels = column_names(model.columns if names is None else names, d)
    height = max(1 + 0.18 * min(d, MOST_LABELS), 2.6)
    ax = ax or new_axes((min(3.2 + 0.5 * k, 7.5), height))

    limit = max(np.abs(W).max(), least_limit)
    image = ax.imshow(W, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=f"Loading ({scale})")
    if d <= MOST_LABELS and k <= 10:
        form = "z.2f" if 0.1 <= limit < 100 else "z.2g"
        for (j, factor), value in np.ndenumerate(W):
            ink = "white" if abs(value) > 0.6 * limit else "black"
            text = format(value, form)
            ax.text(factor, j, text, ha="center", va="center", color=ink, size=8)
    label_ticks(ax.yaxis, labels)
    label_ticks(ax.xaxis, [str(c + 1) for c in range(k)], rotation=90 if k > 20 else 0)
    ax.set_xlabel(across)
    return ax


def profiles(model: ls.LatentClasses, *, ax: Axes | None = None) -> Axes:
    """Plot each class's probability of each answer, with a row for each answer.

    Of a question with two answers only the second is shown: the first has the rest.

    >>> import lectures_src as ls
    >>> from lectures_src import datasets, plots
    >>> fit = ls.fit_latent_classes(datasets.load("role_conflict"), 2)
    >>> plots.profiles(fit.model).get_legend_handles_labels()[1]
    ['class 0 (72%)', 'class 1 (28%)']
    """
    if not isinstance(model, ls.LatentClasses):
        raise wrong_model("latent classes", model)
    labels, shown = [], []
    for j, name in enumerate(column_names(model.columns, len(model.categories))):
        answers = column_names(model.categories[j], len(model.categories[j]))
        first = 1 if len(answers) == 2 else 0
        labels += [f"{name}: {answer}" for answer in answers[first:]]
        shown.append(model.probabilities[j][:, first:])

    ax = ax or new_axes((7, max(0.9 + 0.2 * min(len(labels), _MOST_ANSWERS), 2.6)))
    for c, profile in enumerate(np.hstack(shown)):
        marker = _MARKERS[c % len(_MARKERS)]
        label = f"class {c} ({model.weights[c]:.0%})"
        ax.plot(profile, range(len(labels)), marker=marker, lw=0.8, label=label)
    label_ticks(ax.yaxis, labels, most=_MOST_ANSWERS)
    ax.set(xlim=(-0.03, 1.03), ylim=(len(labels) - 0.5, -0.5))
    ax.set_xlabel("Probability of the answer")
    ax.grid(color="0.9")
    legend_beside(ax, len(model.weights))
    return ax
