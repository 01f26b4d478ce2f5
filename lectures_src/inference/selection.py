"""Choosing a model's size by BIC, among the fits whose BIC can be believed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..base.checks import TooLarge, as_count
from ..base.messages import FitWarning, held_back, warn
from ..base.summary import SummaryTable
from ..emissions.normal import check_covariance_type
from ..fit.fits import fit_mixture
from ..fit.result import Fit
from ..fit.run import run_em
from ..models.gaussians import GaussianMixture

USUAL_MOST = 6  # the default range always goes this far
BEYOND = 3  # sizes past the best that are tried, unless the reader gave the range
MOST_SIZES = 50
FIRST_LOOK = 150  # iterations, after which a fit that has collapsed is given up
_OF_THE_SEARCH = "rng", "n_starts", "families"  # keywords that run_em lacks
S = TypeVar("S", bound="Selection")


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """What :func:`select` found. It prints as its table, and ``plots.bic`` draws it.

    Attributes:
        best: The fit that was chosen.
        fits: Every fit, by its size.
        passed_over: By the same keys, why a candidate's BIC was not believed.
    """

    best: Fit[Any]
    fits: Mapping[Any, Fit[Any]]
    passed_over: Mapping[Any, str]
    _caveat: str = field(default="", kw_only=True)  # on the choice

    _title = "Models compared by BIC"

    @property
    def table(self) -> SummaryTable:
        """A row for each candidate, with its BIC and a verdict.

        ``table["BIC"]`` is a column, ``table["K = 2", "verdict"]`` an entry, and
        ``table.to_frame()`` a copy.
        """
        rows, cells = [], []
        for key in {**self.fits, **self.passed_over}:
            fit = self.fits.get(key)
            verdict = self.passed_over.get(key, "")
            if fit is self.best:
                verdict = verdict or self._caveat
                verdict = f"chosen, but {verdict}" if verdict else "chosen"
            elif fit and not verdict:
                verdict = "higher BIC" if fit.converged else "higher BIC, not converged"
            rows.append(f"{key[1]}, K = {key[0]}" if np.ndim(key) else f"K = {key}")
            numbers = [fit.log_likelihood, fit.bic] if fit else [np.nan] * 2
            cells.append([*numbers, verdict])
        columns = "log-likelihood", "BIC", "verdict"
        return SummaryTable(self._title, rows, columns, cells, formats=".2f")

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


class MixtureSelection(Selection):
    """What :func:`select_mixture` found: a :class:`Selection`.

    Its keys are ``(n_components, covariance_type)``, and its rows like "full, K = 2".
    """

    _title = "Mixtures compared by BIC"


def select(
    fit: Callable[..., Fit[Any]],
    X: Any,
    sizes: Iterable[int] | None = None,
    **keywords: Any,
) -> Selection:
    """Call ``fit(X, K, **keywords)`` for each size K, and choose the lowest sound BIC.

    ``fit`` is any ``fit_*`` function that takes a size. Give its other arguments as
    keywords, such as a factor mixture's ``n_factors`` or else its ``n_components``.

    A candidate is passed over if it is not identified; if a variance has collapsed to
    the floor, which then sets the likelihood; or if a Gaussian component may be
    spurious, as :class:`SmallComponentWarning` defines it. Only the chosen fit's
    warnings are raised. If none is sound, that with the fewest parameters is chosen,
    with a warning.

    By default the sizes run from 1 to 6, and on until three have failed to beat the
    best. If you give them and the one at either end wins, its verdict says so.

    >>> import lectures_src as ls
    >>> counts = ls.datasets.load("coal")
    >>> ls.select(ls.fit_hmm, counts, range(1, 4), families="poisson")
    Models compared by BIC
             log-likelihood     BIC  verdict
      K = 1         -203.57  411.86  higher BIC
      K = 2         -172.59  364.05  chosen
      K = 3         -170.14  382.75  higher BIC
    """
    if not callable(fit):
        raise ValueError(
            "select takes the fit function first: select(fit_hmm, X, sizes)."
        )
    candidates = _candidates(fit, X, _as_sizes(sizes, "sizes"), keywords)
    return _chosen(Selection, candidates)


def select_mixture(
    X: Any,
    n_components: Iterable[int] | None = None,
    covariance_types: Iterable[str] = ("full",),
    **keywords: Any,
) -> MixtureSelection:
    """As :func:`select` with :func:`fit_mixture`, for each of the covariance types.

    A cluster of few rows that stands apart from the rest is not held against a fit, but
    with no more rows than columns its own full covariance collapses: offer ``"tied"``.

    A spurious maximum can hide a lower one that is sound. So if a doubtful full
    candidate would have won, EM is run again from the tied fit, whose components cannot
    be thin. That result takes the candidate's place if it is sound and wins.

    >>> import lectures_src as ls
    >>> selection = ls.select_mixture(ls.datasets.load("faithful"), range(1, 4))
    >>> selection
    Mixtures compared by BIC
                   log-likelihood      BIC  verdict
      full, K = 1        -1289.80  2607.62  higher BIC
      full, K = 2        -1130.26  2322.19  chosen
      full, K = 3        -1114.44  2324.18  higher BIC
    >>> selection.best.model.weights.round(2)
    array([0.36, 0.64])
    """
    sizes = _as_sizes(n_components, "n_components")
    candidates: dict[Any, _Candidate] = {}
    one = isinstance(covariance_types, str) or not np.iterable(covariance_types)
    types: list[Any] = [covariance_types] if one else list(covariance_types)
    if not types:
        raise ValueError("covariance_types must not be empty.")
    for name in types:
        check_covariance_type(name)
    for name in dict.fromkeys(types):
        own = _candidates(fit_mixture, X, sizes, keywords | {"covariance_type": name})
        candidates |= {(K, name): candidate for K, candidate in own.items()}
    of_run = {k: v for k, v in keywords.items() if k not in _OF_THE_SEARCH}
    for (K, name), old in candidates.items():
        if name != "full" or not old.fault or not old.fit or old.fit.at_floor:
            continue
        least = min(candidate.bic for candidate in candidates.values())
        if isinstance(old.fit.model, GaussianMixture) and old.fit.bic < least:
            with held_back():
                tied = fit_mixture(X, K, "tied", **keywords).model
            start = replace(tied, covariance_type="full")
            again = _first_look(partial(run_em, start, X, True, **of_run))
            if again.bic < least:
                candidates[K, name] = again
    return _chosen(MixtureSelection, candidates)


def _as_sizes(sizes: Any, name: str) -> list[int]:
    """Sorted; or none, for the default range."""
    if sizes is None:
        return []
    if not (listed := list(sizes) if np.iterable(sizes) else []):
        raise ValueError(
            f"{name} lists the numbers to try, such as range(1, 7), and must not be "
            f"empty; not {sizes!r}. For one number, use fit_mixture or its like."
        )
    return sorted({as_count(f"Each of {name}", K) for K in listed})


class _Candidate(NamedTuple):
    fault: str  # why its BIC cannot be believed, if it cannot
    fit: Any = None
    warnings: Iterable[FitWarning] = ()
    finish: Callable[[], "_Candidate"] | None = None  # if it was given up early

    @property
    def bic(self) -> float:
        return np.inf if self.fault else float(self.fit.bic)


def _finished(call: Callable[[], Fit[Any]]) -> _Candidate:
    with held_back() as said:
        fit = call()
    if not np.isfinite(getattr(fit, "bic", np.nan)):
        raise ValueError("select needs fits with a BIC. Give the model n_parameters.")
    return _Candidate(next((w._verdict for w in said if w._verdict), ""), fit, said)


def _first_look(call: "partial[Fit[Any]]") -> _Candidate:
    """On the floor EM can crawl for ever, and such a fit will be passed over."""
    if call.keywords.get("max_iter", np.inf) <= FIRST_LOOK:
        return _finished(call)
    brief = _finished(partial(call, max_iter=FIRST_LOOK))
    if brief.fit.converged:
        return brief
    if brief.fault and brief.fit.at_floor:
        return brief._replace(finish=partial(_finished, call))
    return _finished(call)


def _candidates(
    fit: Callable[..., Fit[Any]], X: Any, sizes: list[int], keywords: dict[str, Any]
) -> dict[Any, _Candidate]:
    # A reader's own function may take no max_iter.
    ours = fit.__module__ == fit_mixture.__module__
    attempt = _first_look if ours else _finished
    names = signature(fit).parameters if ours else ()
    size = next((n for n in names if n.startswith("n_") and n not in keywords), None)
    found: dict[int, _Candidate] = {}
    for K in sizes or range(1, MOST_SIZES + 1):
        call = partial(fit, X, **{size: K}) if size else partial(fit, X, K)
        try:
            found[K] = attempt(partial(call, **keywords))
        except TooLarge as error:
            if not found:  # then let the fit say so
                raise
            found[K] = _Candidate(error.verdict)
        best = min(found, key=lambda size: found[size].bic)
        if not sizes and (not found[K].fit or max(USUAL_MOST, best + BEYOND) <= K):
            break
    return found


def _chosen(kind: type[S], candidates: dict[Any, _Candidate]) -> S:
    fitted = {key: each for key, each in candidates.items() if each.fit}
    if (least := min(each.bic for each in fitted.values())) < np.inf:
        # With K = 1, full and tied are one model: rounding should not choose.
        best = next(k for k in fitted if fitted[k].bic <= least + 1e-9 * abs(least))
    else:
        best = min(fitted, key=lambda key: fitted[key].fit.model.n_parameters)
        warn(
            "No candidate is sound, so the simplest was chosen. The table says what "
            "is wrong with each. Try smaller sizes, or a simpler model.",
            FitWarning,
        )
        if finish := fitted[best].finish:
            fitted[best] = finish()
    for warning in fitted[best].warnings:
        warn(str(warning), type(warning))
    size, *sizes = (key[0] if np.ndim(key) else key for key in [best, *candidates])
    caveat = "BIC was still falling" if min(sizes) < size == max(sizes) else ""
    if 1 < min(sizes) == size < max(sizes):
        caveat = "no smaller K was tried"
    fits = {key: each.fit for key, each in fitted.items()}
    faults = {key: each.fault for key, each in candidates.items() if each.fault}
    return kind(fits[best], fits, faults, _caveat=caveat)
