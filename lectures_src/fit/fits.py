"""The fit_* functions: read the table, search among starts, and finish the best."""

from contextlib import suppress
from typing import Any, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..base import Seed
from ..base.checks import TooLarge, as_count, plural
from ..base.messages import Progress
from ..data import rows_for_covariance
from ..data.sequences import refuse_unstacked
from ..data.table import Table, as_table
from ..diagnostics import check_data, noun_for
from ..em.loop import Run
from ..emissions import ANSWERS, read_families
from ..emissions.base import Emission
from ..emissions.categorical import Categorical
from ..emissions.gaussian import Gaussians
from ..emissions.low_rank import LowRank
from ..latent import Latent
from ..latent.chain import Chain
from ..latent.mixture import Mixing
from ..models import Model
from ..models.factors import FactorAnalysis, FactorMixture, ProbabilisticPCA
from ..models.families import HMM, LatentClasses, Mixture
from ..models.gaussians import Gaussian, GaussianHMM, GaussianMixture
from ..steps.factor_analysis import COLUMNS, COMPONENTS
from . import Settings, lbfgs
from .result import Fit, result
from .search import Search

BuiltIn = TypeVar("BuiltIn", bound=Model)
SLOW_STEP = 10**9  # K d^3, at which one step takes about a second
MOST_STATES = 100  # a default fit to 5,000 steps then takes about two minutes


class Keywords(TypedDict, total=False):
    """The keywords of every fit_* function."""

    sample_weight: ArrayLike | None
    floor: float | None
    max_iter: int
    tol: float
    progress: bool | None
    keep_models: bool
    rng: Seed
    n_starts: int | None


def _fit(
    kind: type[BuiltIn],
    blank: Latent,
    table: Table,
    keywords: Keywords,
    lengths: ArrayLike | None = None,
    rotation: str | None = None,
) -> Fit[BuiltIn]:
    if unknown := keywords.keys() - Keywords.__annotations__:
        known = ", ".join(Keywords.__annotations__)
        raise TypeError(f"No keyword {min(unknown)!r}. The keywords are {known}.")
    settings = Settings(**keywords, rotation=rotation)
    data = blank.arranged(blank.ordered(table, lengths), settings.sample_weight)
    K, k = blank.K, data.layout.k
    if (asked := max(K, k or 0)) > max(data.n_rows, data.n * data.layout.discrete):
        raise TooLarge(
            f"{asked} {plural(noun_for(blank)) if asked == K else 'factors'} are more "
            f"than the {data.n_rows} usable row(s) of X. Ask for fewer, and check that "
            "rows are the observations.",
            "more components than rows",
        )
    floor = kind._default_floor if settings.floor is None else settings.floor
    check_data(blank := blank.constrained(data, floor, ()), data)

    slow = k is None and data.layout.gaussian is None and K * data.d**3 >= SLOW_STEP
    max_iter, tol = settings.max_iter, settings.tol * data.weight_unit
    with Progress(settings.progress, table.values.size, slow) as line:
        rng = np.random.default_rng(settings.rng)
        best = Search(blank, settings, rng, line).best(data)
        run = settings.begin(best.model, data, line)
        run.history[:0] = np.minimum(best.history[:-1], run.history[0]).tolist()
        run.models[:0] = best.models[:-1]
        run.steps.n_e_steps += 3 * run.n_iter
        pauses = range(run.n_iter + lbfgs.PATIENCE, max_iter, lbfgs.PATIENCE)
        for pause in pauses if k and tol else ():
            if run.advance(pause, tol).converged or run.fell:
                break
            run.record(lbfgs.climb(run.steps, run.current))  # as one iteration
        run.advance(max_iter, tol)

    _put_in_order(run)
    return result(run, settings, object.__new__(kind), data.n, searched=True)


def _put_in_order(run: Run) -> None:
    """Sort the components by the last model's means, or by size."""
    last, N = run.current.model, run.current.statistics.N
    order = np.lexsort(np.column_stack([last.emission.locations(), -N]).T[::-1])
    # Only a trial can tell whether a reader's arrays are rightly taken apart.
    with suppress(ValueError, ArithmeticError, AssertionError):
        new = run.current._replace(model=last.reordered(order))
        if last.K > 1:
            s, value = new.model.e_step(run.steps.data)
            new = new._replace(statistics=s, objective=value)
        if np.isclose(new.objective, run.history[-1], rtol=1e-7):
            run.current, run.models = new, [m.reordered(order) for m in run.models]


def _mixing(emission: Emission) -> Mixing:
    return Mixing(np.full(emission.shape[0], 1 / emission.shape[0]), emission)


def _factors(table: Table, K: int, k: int, *pooled: int) -> Mixing:
    if k >= (d := table.values.shape[1]):
        raise TooLarge(
            f"{k} factor(s) or component(s) for {d} column(s) leave nothing to the "
            "noise. Ask for fewer than there are columns, or use fit_gaussian.",
            "as many factors as columns",
        )
    parameters = np.zeros((K, d)), np.zeros((K, d, k)), np.ones((K, d))
    return _mixing(LowRank(*parameters, K, (COMPONENTS, *pooled)))


def fit_gaussian(X: ArrayLike, **keywords: Unpack[Keywords]) -> Fit[Gaussian]:
    """Fit one Gaussian by maximum likelihood.

    ``X`` is n x d numbers, as an array-like or a DataFrame; a 1-D ``X`` is one column.
    NaN marks a missing value. Every ``fit_*`` function takes such an ``X``, uses
    accelerated EM, and accepts the keywords ``sample_weight``, ``floor``, ``max_iter``
    (here 2000), ``tol``, ``progress`` and ``keep_models`` of :func:`run_em`, and:

    Keyword Args:
        rng: A seed or a NumPy Generator for the starts. The default, 0, makes the same
            call give the same fit; ``None`` draws fresh starts.
        n_starts: How many fresh starts to try. By default up to 48, and as few as 3
            when they are costly. If they disagree, more are tried, and variations of
            the best. ``history`` is that of the start that won. Above about 4,000 rows,
            a mixture's starts compete on a weighted sample of the rows.

    >>> import lectures_src as ls
    >>> fit = ls.fit_gaussian([0, 1, 4], sample_weight=[1, 2, 5])
    >>> print(fit.model.mean.round(4), fit.model.covariance.round(4))
    [2.75] [[2.6875]]
    """
    table, emission = read_families(X, "gaussian", 1, "full")
    return _fit(Gaussian, _mixing(emission), table, keywords)


def fit_mixture(
    X: Any,
    n_components: int,
    covariance_type: str = "full",
    *,
    families: Any = "gaussian",
    **keywords: Unpack[Keywords],
) -> Fit[Any]:
    """Fit a mixture. The keywords are those of :func:`fit_gaussian`.

    A fit off the floor is preferred to one on it, unless the data hold a separate spike
    of tied rows. Components are sorted by their means or, with none, largest first.

    Args:
        covariance_type: ``"full"``, ``"tied"``, ``"diag"`` or ``"spherical"``.
        families: What a component generates. ``"gaussian"``, ``"categorical"`` or
            ``"poisson"`` applies to every column. With ``"auto"``, text, Boolean and
            pandas categorical columns are categorical, and the rest Gaussian. A dict
            names some columns' families, and leaves the rest to ``"auto"``. The
            Gaussian columns have one covariance, and the others are independent given
            the component. Any value may be missing. A class in place of a name is
            :ref:`a family of your own <package-own-family>`.

    Returns:
        A fit whose model is a :class:`GaussianMixture` if all columns are Gaussian,
        :class:`LatentClasses` if all are categorical, and else a :class:`Mixture`.

    >>> import lectures_src as ls
    >>> ls.fit_mixture(ls.datasets.load("faithful"), 2)
    GaussianMixture: 2 component(s), full, 2 column(s)
      columns         eruptions, waiting
      log-likelihood  -1130.264
      BIC             2322.19
      converged       yes
    >>> counts = ls.datasets.load("coal")
    >>> ls.fit_mixture(counts, 2, families="poisson").model.rates.round(1)
    array([[0.5],
           [2.7]])
    """
    K = as_count("n_components", n_components)
    weights = keywords.get("sample_weight")
    table, emission = read_families(X, families, K, covariance_type, weights)
    kind: type[Model] = GaussianMixture if isinstance(emission, Gaussians) else Mixture
    kind = LatentClasses if isinstance(emission, Categorical) else kind
    return _fit(kind, _mixing(emission), table, keywords)


def fit_latent_classes(
    X: Any, n_classes: int, **keywords: Unpack[Keywords]
) -> Fit[LatentClasses]:
    """Fit latent classes to columns of categories. The largest class comes first.

    ``X`` is n x d answers, as an array-like or a DataFrame: text, codes, Booleans or
    pandas categoricals. NaN, ``None``, ``pandas.NA`` and blank text mark a missing
    answer. 1 and 1.0 are one answer, and the text "1" is another. A column's categories
    are the answers that occur in it, sorted, or in a pandas categorical's own order.
    A column that looks continuous or like an id is refused, unless it is a categorical.

    The keywords are those of :func:`fit_gaussian`, but ``floor`` is the least
    probability that a class may give to an answer. The default, 1e-12, only keeps new
    rows from being impossible, and does not set ``at_floor``: a maximum often has a
    probability of 0.

    >>> import lectures_src as ls
    >>> fit = ls.fit_latent_classes(ls.datasets.load("house_votes"), 2)
    >>> round(fit.log_likelihood, 2), fit.model.weights.round(2)
    (-3104.7, array([0.52, 0.48]))
    >>> fit.model.categories[0]
    ('n', 'y')
    """
    K, weights = as_count("n_classes", n_classes), keywords.get("sample_weight")
    table, emission = read_families(X, ANSWERS, K, "full", weights)
    return _fit(LatentClasses, _mixing(emission), table, keywords)


def fit_hmm(
    X: Any,
    n_states: int,
    covariance_type: str = "full",
    lengths: ArrayLike | None = None,
    *,
    families: Any = "gaussian",
    initial: str = "auto",
    **keywords: Unpack[Keywords],
) -> Fit[Any]:
    """Fit a hidden Markov model, by Baum–Welch.

    ``X`` has one row for each step, in order; a row of NaN only is still a step. A
    pandas index is believed. Its times put the rows in order, and if they keep to a
    regular clock, a skipped one is a step; with weekdays alone, a weekend is none.
    The fitted model answers questions by the same clock, while a new run of EM finds
    its own. Whole numbers are times if the level has a name such as "year", "day" or
    "t". Any other level of a MultiIndex, or an index named "id", says its sequence.

    ``covariance_type`` and ``families`` are as in :func:`fit_mixture`, and the model is
    a :class:`GaussianHMM` or an :class:`HMM`. For a text, pass ``list(text)``: a space
    is then a category. The states, at most 100, are sorted by their means.

    The keywords are those of :func:`fit_gaussian`, but a step in time can have no
    ``sample_weight``. Above about 6,000 steps, the starts compete on stretches of the
    sequence. To forbid a transition, give :func:`run_em` a start where it is 0.

    Args:
        lengths: For several sequences stacked end to end, their numbers of rows.
        initial: One sequence shows one first state, which cannot estimate a
            distribution. So by default, m sequences give each state a probability of at
            least 1 / (m + K - 1) of coming first: with one, all states are equally
            likely, and BIC does not count them. ``"estimate"`` gives the plain maximum
            of the likelihood, as other libraries do.

    >>> import lectures_src as ls
    >>> fit = ls.fit_hmm(ls.datasets.load("geyser")["waiting"], 2)
    >>> fit.model.transitions.round(2)
    array([[0.  , 1.  ],
           [0.78, 0.22]])
    """
    if initial not in ("auto", "estimate"):
        raise ValueError(
            f"initial must be 'auto' or 'estimate', not {initial!r}. To hold it at "
            "values of your own, give run_em a start and fixed=['initial']."
        )
    if (K := as_count("n_states", n_states)) > MOST_STATES:
        raise TooLarge(
            f"{K:,} states would have {K * K:,} transitions to learn; the limit is "
            f"{MOST_STATES} states. n_states counts kinds of step, not the steps. "
            "run_em takes more, from a start of your own."
        )
    refuse_unstacked(X)
    table, emission = read_families(X, families, K, covariance_type, in_order=True)
    pi, A = np.full(K, 1 / K), np.full((K, K), 1 / K)
    blank = Chain(pi, A, emission, 0.0 if initial == "auto" else None)
    kind = GaussianHMM if isinstance(emission, Gaussians) else HMM
    return _fit(kind, blank, table, keywords, lengths)


def fit_ppca(
    X: ArrayLike, n_components: int, **keywords: Unpack[Keywords]
) -> Fit[ProbabilisticPCA]:
    """Fit probabilistic PCA. The keywords are those of :func:`fit_gaussian`.

    With no missing values the start is the closed-form optimum, and EM only confirms
    it. The columns of the loadings lie along the principal axes, in order.

    >>> import lectures_src as ls
    >>> fit = ls.fit_ppca(ls.datasets.load("holzinger_swineford"), 3)
    >>> round(fit.model.noise_variance, 3)
    0.578
    """
    k, table = as_count("n_components", n_components), as_table(X)
    return _fit(ProbabilisticPCA, _factors(table, 1, k, COLUMNS), table, keywords)


def fit_factor_analysis(
    X: ArrayLike,
    n_factors: int,
    *,
    rotation: str | None = "varimax",
    **keywords: Unpack[Keywords],
) -> Fit[FactorAnalysis]:
    """Fit factor analysis. The keywords are those of :func:`fit_gaussian`.

    The loadings are in the units of ``X``. Every rotation of them fits equally well, so
    one is chosen, and the model, its scores and its summary all show that one: varimax,
    or with ``rotation=None`` the one that makes ``W^T Psi^-1 W`` diagonal.

    >>> import lectures_src as ls
    >>> tests = ls.datasets.load("holzinger_swineford")
    >>> model = ls.fit_factor_analysis(tests, 3).model
    >>> model.standardised_loadings[0].round(3)
    array([0.277, 0.623, 0.152])
    >>> round(model.test_of_fit(tests).chi_square, 2)
    22.38
    """
    blank = _factors(table := as_table(X), 1, as_count("n_factors", n_factors))
    return _fit(FactorAnalysis, blank, table, keywords, None, rotation)


def fit_factor_analysis_cov(
    S: Any,
    n: float,
    n_factors: int,
    *,
    rotation: str | None = "varimax",
    **keywords: Unpack[Keywords],
) -> Fit[FactorAnalysis]:
    """Fit factor analysis to a covariance or correlation matrix of n observations.

    ``S`` is used as the 1/n covariance, and the model's mean is 0. The keywords are
    those of :func:`fit_factor_analysis`, less ``sample_weight``.

    >>> import lectures_src as ls
    >>> table = ls.datasets.load("ability_cov")
    >>> ls.fit_factor_analysis_cov(table, table.n, 2).model.uniquenesses.round(3)
    array([0.455, 0.589, 0.218, 0.769, 0.052, 0.334])
    """
    table, weights = rows_for_covariance(S, n, keywords.get("sample_weight"))
    keywords["sample_weight"] = weights
    return fit_factor_analysis(table, n_factors, rotation=rotation, **keywords)  # type: ignore[arg-type]


def fit_factor_mixture(
    X: ArrayLike,
    n_components: int,
    n_factors: int,
    *,
    rotation: str | None = "varimax",
    **keywords: Unpack[Keywords],
) -> Fit[FactorMixture]:
    """Fit a mixture of factor analysers.

    The keywords are those of :func:`fit_factor_analysis`, but the default ``floor`` is
    a mixture's, 1e-10: between distant clusters, the noise can be far less than 0.005
    of a column's whole variance.

    >>> import lectures_src as ls
    >>> fit = ls.fit_factor_mixture(ls.datasets.load("penguins"), 3, 1)
    >>> fit.model.loadings.shape
    (3, 4, 1)
    """
    K, k = as_count("n_components", n_components), as_count("n_factors", n_factors)
    table = as_table(X)
    return _fit(FactorMixture, _factors(table, K, k), table, keywords, None, rotation)
