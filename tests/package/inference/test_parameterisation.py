"""Every model's errors, against counting and second differences of its likelihood."""

from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import lectures_src as ls
from tests.package.support import FITS, KINDS, UNIT_FREE, caught, hide, two_clusters

X = hide(two_clusters(4, 240)[:, :3], 0.1)
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(X))


@cache
def fitted(kind):
    rows = X if kind != "fa" else hide(two_clusters(0, 240), 0.1)
    fit = FITS[kind](rows, sample_weight=WEIGHTS, n_starts=2)
    return fit, rows, ls.standard_errors(fit, rows, sample_weight=WEIGHTS)


def moves(kind, name, shape):
    """A basis of the changes that keep a field valid."""
    basis = np.eye(int(np.prod(shape))).reshape(-1, *shape)
    if name == "weights":
        return [basis[0] - basis[1]]
    if name.startswith("covariance"):
        basis = basis + basis.mT
        if kind == "tied":
            basis = basis + basis[:, ::-1]
        if kind == "diag":
            basis = basis * np.eye(3)
        if kind == "spherical":
            basis = np.einsum("pcjj->pc", basis)[:, :, None, None] * np.eye(3)
    return [move for move in np.unique(basis, axis=0) if move.any()]


@pytest.mark.parametrize("kind", KINDS)
def test_the_errors_are_those_of_the_log_densitys_own_curvature(kind):
    fit, rows, errors = fitted(kind)
    basis = [(f, move) for f, e in errors.items() for move in moves(kind, f, e.shape)]
    assert len(basis) == fit.model.n_parameters

    def change(t):
        return {
            name: sum(
                t_j * move for t_j, (f, move) in zip(t, basis, strict=True) if f == name
            )
            for name in errors
        }

    def bend(t):
        moved = [
            {f: getattr(fit.model, f) + v for f, v in change(s).items()}
            for s in (t, -t)
        ]
        sides = sum(replace(fit.model, **m).logpdf(rows) @ WEIGHTS for m in moved)
        return (2 * fit.log_likelihood - sides) / 1e-8

    steps = 1e-4 * np.eye(len(basis))
    information = np.diag([bend(step) for step in steps])
    for i, j in zip(*np.tril_indices(len(basis), -1), strict=True):
        both = bend(steps[i] + steps[j]) - information[i, i] - information[j, j]
        information[i, j] = information[j, i] = both / 2
    axes = [change(t) for t in np.linalg.cholesky(np.linalg.inv(information)).T]
    for name, error in errors.items():
        assert error.shape == np.shape(getattr(fit.model, name))
        expected = np.sqrt(sum(axis[name] ** 2 for axis in axes))
        assert_allclose(error, expected, rtol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_units_origin_and_repeated_rows(kind):
    _, rows, errors = fitted(kind)
    d = rows.shape[1]
    scale = np.logspace(-3, 6, d) if kind in UNIT_FREE else np.full(d, 1e-5)
    moved = (rows.repeat(WEIGHTS, axis=0) + 1e8) * scale
    new = ls.standard_errors(FITS[kind](moved, n_starts=2), moved)
    units = {
        "weights": 1,
        "mean": scale,
        "covariance": np.outer(scale, scale),
        "loadings": scale[:, None],
        "noise_variance": scale[0] ** 2,
        "noise_variances": scale**2,
    }
    for name, error in errors.items():
        unit = units[name if name in units else name[:-1]]
        assert_allclose(new[name] / unit, error, rtol=1e-3)


YES = np.array([[0.8, 0.2], [0.7, 0.1], [0.9, 0.4]])
CELLS = np.array(list(product([0, 1], repeat=3)))


def chances(theta):
    yes = theta[1:].reshape(3, 2)
    return np.where(CELLS[:, :, None], yes, 1 - yes).prod(axis=1) @ [
        theta[0],
        1 - theta[0],
    ]


def classes(yes):
    return ls.LatentClasses([0.3, 0.7], [np.c_[1 - p, p] for p in yes])


def test_a_perfect_fit_has_the_multinomials_information():
    theta = np.r_[0.3, YES.ravel()]
    counts = 500 * chances(theta)
    fit, _ = caught(ls.run_em, classes(YES), CELLS, sample_weight=counts)
    errors = ls.standard_errors(fit, CELLS, sample_weight=counts)
    slopes = np.array([chances(theta + 1e-20j * e).imag / 1e-20 for e in np.eye(7)])
    expected = np.linalg.inv(500 * slopes / chances(theta) @ slopes.T).diagonal() ** 0.5
    assert_allclose(errors["weights"], expected[0], rtol=1e-6)
    for table, error in zip(
        errors["probabilities"], expected[1:].reshape(3, 2), strict=True
    ):
        assert_allclose(table, np.c_[error, error], rtol=1e-6)


def test_one_class_with_missing_answers_has_binomial_errors():
    X = pd.DataFrame({"way": [*"aaaabbbc", None, None], "ok": [*"yyyyyyynnn"]})
    errors = ls.standard_errors(caught(ls.fit_latent_classes, X, 1)[0], X)
    p = np.array([[4, 3, 1]]) / 8
    assert_allclose(errors["probabilities"][0] ** 2, p * (1 - p) / 8, rtol=1e-6)
    assert_allclose(errors["probabilities"][1] ** 2, 0.021, rtol=1e-6)


@pytest.mark.parametrize("floor", [None, 0.02])
def test_a_probability_on_its_limit_is_named(floor):
    yes = np.array([[0.8, 0], [0.7, 0.1], [0.9, 0.4]])
    counts = 500 * chances(np.r_[0.3, yes.ravel()])
    counts[4] = 0  # yes, no, no: then the best chance of that yes is below 0
    fit, _ = caught(
        ls.run_em, classes(YES), CELLS, True, sample_weight=counts, floor=floor
    )
    errors, said = caught(ls.standard_errors, fit, CELLS, sample_weight=counts)
    assert "probabilities[0][1, 1]" in said[ls.FloorWarning]
    assert np.isnan(errors["probabilities"][0]).tolist() == [[0, 0], [1, 1]]
    assert np.isfinite(errors["weights"]).all()


def test_two_classes_on_two_questions_are_not_identified():
    counts = 500 * chances(np.r_[0.3, YES.ravel()])
    X = CELLS[:, :2]
    fit, _ = caught(ls.run_em, classes(YES[:2]), X, sample_weight=counts)
    share = {"share": lambda m: m.weights @ m.probabilities[0][:, 1]}
    errors, said = caught(
        ls.standard_errors, fit, X, sample_weight=counts, derived=share
    )
    assert "for weights; probabilities[0];" in said[ls.IdentifiabilityWarning]
    assert_allclose(errors["share"] ** 2, 0.38 * 0.62 / 500, rtol=1e-5)


def test_a_ridge_that_ends_on_a_limit_is_still_not_identified():
    """Three classes on four questions: a line of maxima, one end of which has a 0."""
    X = ls.datasets.load("role_conflict")
    fit, _ = caught(ls.fit_latent_classes, X, 3, n_starts=3)
    tables = np.array(fit.model.probabilities)
    j, c, a = np.unravel_index(tables.argmin(), tables.shape)
    weights = []
    for p in 1e-10, 0.02:
        tables[j, c, a], tables[j, c, 1 - a] = p, 1 - p
        start = replace(fit.model, probabilities=tuple(tables.copy()))
        end, _ = caught(ls.run_em, start, X, max_iter=20_000, accelerate=True)
        assert_allclose(end.log_likelihood, -503.301137, atol=1e-5)
        errors, said = caught(ls.standard_errors, end, X)
        assert "for weights" in said[ls.IdentifiabilityWarning]
        assert np.isnan(errors["weights"]).all()
        weights.append(end.model.weights)
    assert np.ptp(weights, axis=0).max() > 0.005


def test_the_very_end_of_that_ridge_is_not_taken_as_known():
    X = ls.datasets.load("role_conflict")
    first = np.array(
        [[0.83, 0.99, 0.44], [0.47, 0.98, 1e-10], [0.43, 0.99, 0.26], [0.19, 0.9, 0.07]]
    )
    tables = [np.c_[p, 1 - p] for p in first]
    start = ls.LatentClasses([0.6, 0.2, 0.2], tables, [[1, 2]] * 4)
    end, _ = caught(ls.run_em, start, X, accelerate=True)
    assert_allclose(end.log_likelihood, -503.301137, atol=1e-5)
    assert end.model.probabilities[1][2, 0] < 1e-3 / 216  # so it is on its limit
    errors, said = caught(ls.standard_errors, end, X)
    assert "for weights" in said[ls.IdentifiabilityWarning]
    assert np.isnan(errors["weights"]).all()


LENGTHS = [12] * 15


def chain(gap, shape="full"):
    means, A = [[0, 0], [gap, gap]], [[0.8, 0.2], [0.3, 0.7]]
    return ls.GaussianHMM([0.5, 0.5], A, means, [np.eye(2)] * 2, shape)


@pytest.mark.parametrize("shape", ["full", "tied", "diag", "spherical"])
def test_states_that_can_be_seen_have_the_errors_of_counts(shape):
    X, h = chain(30).sample(180, 0, return_states=True)
    fit = ls.run_em(chain(30, shape), X)
    with pytest.warns(ls.FloorWarning, match="No standard error for initial:"):
        errors = ls.standard_errors(fit, X)
    assert list(errors) == ["initial", "transitions", "means", "covariances"]
    assert np.isnan(errors["initial"]).all()
    A, left, N = fit.model.transitions, np.bincount(h[:-1]), np.bincount(h)
    assert_allclose(errors["transitions"] ** 2, A * (1 - A) / left[:, None], rtol=1e-5)
    variances = fit.model.covariances.diagonal(axis1=1, axis2=2)
    assert_allclose(errors["means"] ** 2, variances / N[:, None], rtol=1e-5)


def test_hidden_states_in_several_sequences_with_missing_values():
    X, start = hide(chain(2).sample(180, 0), 0.15), chain(2)
    fixed = ["covariances"]
    fit = ls.run_em(start, start.prepare(X, lengths=LENGTHS), fixed=fixed)
    model, h = fit.model, 1e-4 * np.eye(7)

    def at(t):
        return replace(
            model,
            initial=model.initial + t[0] * np.array([1, -1]),
            transitions=model.transitions + np.outer(t[1:3], [1, -1]),
            means=model.means + t[3:].reshape(2, 2),
        ).log_likelihood(X, LENGTHS)

    bends = [[at(a - b) + at(b - a) - at(a + b) - at(-a - b) for a in h] for b in h]
    expected = np.sqrt(np.linalg.inv(np.array(bends) / 4e-8).diagonal())
    stay = {"stay": lambda model: 1 / model.transitions[0, 1]}
    e = ls.standard_errors(fit, X, lengths=LENGTHS, fixed=fixed, derived=stay)
    found = np.r_[e["initial"][0], e["transitions"][:, 0], e["means"].ravel()]
    assert_allclose(found, expected, rtol=1e-3)
    assert_allclose(e["stay"], expected[1] / model.transitions[0, 1] ** 2, rtol=1e-3)
    assert not e["covariances"].any()
    with pytest.raises(ValueError, match="same sample_weight or lengths"):
        ls.standard_errors(fit, X, fixed=fixed)


def test_a_forbidden_transition_has_no_error_and_the_others_have():
    A = [[0.6, 0.4, 0], [0.3, 0.4, 0.3], [0.2, 0.3, 0.5]]
    start = ls.GaussianHMM([1, 0, 0], A, [[0], [4], [8]], [[[1]]] * 3)
    X = start.sample(200, 0)
    with pytest.warns(ls.FloorWarning, match=r"transitions\[0, 2\]"):
        errors = ls.standard_errors(ls.run_em(start, X), X)
    assert np.argwhere(np.isnan(errors["transitions"])).tolist() == [[0, 2]]


def test_lengths_are_for_chains_alone():
    with pytest.raises(ValueError, match="hidden Markov"):
        ls.standard_errors(ls.fit_gaussian([1, 2, 4]), [1, 2, 4], lengths=[3])


x = two_clusters(4, 200)[:, 0]


@dataclass
class Mixture:
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def e_step(self, x):
        joint = np.exp(-((x[:, None] - self.means) ** 2) / (2 * self.variances))
        joint *= self.weights / np.sqrt(2 * np.pi * self.variances)
        total = joint.sum(axis=1, keepdims=True)
        return (x, joint / total), np.log(total).sum()

    def m_step(self, statistics):
        x, r = statistics
        means = np.average(x[:, None] + 0 * r, axis=0, weights=r)
        variances = np.average((x[:, None] - means) ** 2, axis=0, weights=r)
        return type(self)(r.mean(axis=0), means, variances)


class Tied(Mixture):
    def m_step(self, statistics):
        new = super().m_step(statistics)
        return replace(new, variances=np.full(2, new.weights @ new.variances))


class TiedWithVector(Tied):
    def to_vector(self):
        return np.r_[np.log(self.weights), self.means, np.log(self.variances[0])]

    def from_vector(self, v):
        return type(self)(
            np.exp(v[:2]) / np.exp(v[:2]).sum(), v[2:4], np.exp(v[[4, 4]])
        )


def start(kind, scale=1.0, shift=0.0):
    return kind(
        np.full(2, 0.5), np.array([0, 4.0]) * scale + shift, np.full(2, scale**2)
    )


@pytest.mark.parametrize(
    ("scale", "shift"), [(1.0, 0), (1e-6, 0), (1e5, 1e8), (1e-100, 0)]
)
@pytest.mark.parametrize(
    ("kind", "shape"), [(Mixture, "full"), (TiedWithVector, "tied")]
)
def test_a_mixture_by_hand_agrees_with_the_packages(kind, shape, scale, shift):
    moved = x * scale + shift
    errors = ls.standard_errors(ls.run_em(start(kind, scale, shift), moved), moved)
    expected = ls.standard_errors(ls.fit_mixture(moved, 2, shape, n_starts=1), moved)
    for ours, theirs in zip(errors.values(), expected.values(), strict=True):
        assert_allclose(ours, theirs.ravel(), rtol=1e-3)


def test_a_hidden_constraint_is_refused():
    with pytest.raises(ValueError, match="obeys a constraint"):
        ls.standard_errors(ls.run_em(start(Tied), x), x)


@dataclass
class Linkage:
    theta: float

    def e_step(self, y):
        cells = np.array([2 + self.theta, 1 - self.theta, 1 - self.theta, self.theta])
        return (y, y[0] * self.theta / cells[0]), y @ np.log(cells / 4)

    def m_step(self, statistics):
        y, h = statistics
        return Linkage((h + y[3]) / (h + y[1:].sum()))


def test_the_linkage_data_have_louiss_information():
    y = np.array([125, 18, 20, 34])
    error = ls.standard_errors(ls.run_em(Linkage(0.5), y), y)["theta"]
    assert_allclose(error**-2, 377.5169, rtol=1e-4)


@dataclass
class Sum:
    """x ~ N(a + b, variance), with a N(0, 1 / strength) prior on a."""

    a: float
    b: float
    variance: float = 4.0
    strength: float = 0.0
    unused: list = field(default_factory=list)

    def e_step(self, x):
        return x, -np.sum((x - self.a - self.b) ** 2) / (2 * self.variance)

    def m_step(self, x):
        return replace(self, b=x.mean() - self.a)

    def log_prior(self):
        return -self.strength * self.a**2 / 2


def test_what_the_m_step_leaves_alone_is_a_setting():
    errors = ls.standard_errors(ls.run_em(Sum(1.0, 0.0), x), x)
    assert_allclose(
        [errors[f] for f in ("a", "b", "variance")], [0, 0.02**0.5, 0], 1e-5
    )


class Shared(Sum):
    def m_step(self, x):
        a = 0.0 if self.strength else x.mean() / 2
        return replace(self, a=a, b=x.mean() - a)


def test_only_a_prior_tells_the_two_terms_of_a_sum_apart():
    derived = {"sum": lambda model: model.a + model.b}
    fit = ls.run_em(Shared(0.0, 0.0), x)
    errors, said = caught(ls.standard_errors, fit, x, derived=derived)
    assert "for a; b: not identified" in said[ls.IdentifiabilityWarning]
    assert_allclose(errors["sum"], 0.02**0.5, rtol=1e-5)
    errors = ls.standard_errors(ls.run_em(Shared(0.0, 0.0, strength=25.0), x), x)
    assert_allclose([errors["a"] ** 2, errors["b"] ** 2], [0.04, 0.06], rtol=1e-4)


def test_a_subclass_with_its_own_e_step_is_taken_at_its_word():
    class Twice(ls.Gaussian):
        def e_step(self, X):
            statistics, log_likelihood = super().e_step(X)
            return statistics, 2 * log_likelihood

    X = hide(two_clusters(0, 60)[:, :2], 0.2)
    errors = ls.standard_errors(ls.run_em(Twice([0, 0], np.eye(2)), X), X)
    once = ls.standard_errors(ls.fit_gaussian(X, n_starts=1), X)
    assert_allclose(errors["covariance"] * 2**0.5, once["covariance"], rtol=1e-4)


def test_a_model_without_fields_or_with_too_many_is_refused():
    class Bare:
        def e_step(self, x):
            return x, 0.0

        def m_step(self, x):
            return self

    with pytest.raises(ValueError, match="not a dataclass"):
        ls.standard_errors(ls.run_em(Bare(), x), x)
    many = Mixture(np.full(21, 1 / 21), np.linspace(0, 4, 21), np.ones(21))
    with pytest.raises(ValueError, match="62 parameters"):
        ls.standard_errors(ls.run_em(many, x, max_iter=1, tol=0), x)


def test_numbers_in_a_dict_may_be_settings_too():
    errors = ls.standard_errors(ls.run_em(Sum(1.0, 0.0, unused={"slope": 0.5}), x), x)
    assert errors["unused"] == {"slope": 0}


@dataclass(frozen=True)
class Counts:
    """The Poisson family by hand, with a tuple of arrays and a setting."""

    rates: tuple
    exposure: float = 1.0

    @classmethod
    def fit(cls, X, r):
        return cls(tuple(X.T @ r / r.sum(axis=0)))

    def logpdf(self, X):
        rates = self.exposure * np.array(self.rates)
        return (
            special.xlogy(X[..., None], rates)
            - rates
            - special.gammaln(X[..., None] + 1)
        ).sum(axis=1)


STATES = np.cumsum(np.random.default_rng(0).random(240) < 0.15) % 2
VISITS = np.random.default_rng(1).poisson(np.array([[1, 3], [5, 6]])[STATES])


@pytest.mark.parametrize(
    ("fit", "keywords"),
    [
        (ls.fit_mixture, {}),
        (ls.fit_hmm, {}),
        (ls.fit_hmm, {"initial": "estimate"}),
        (ls.fit_hmm, {"lengths": [20] * 12}),
        (
            ls.fit_hmm,
            {"lengths": [np.argmin(STATES[100:]) + 100, 140 - np.argmin(STATES[100:])]},
        ),
    ],
)
def test_a_readers_family_gets_the_errors_of_the_packages(fit, keywords):
    fits = [
        fit(VISITS, 2, families=f, n_starts=2, **keywords) for f in (Counts, "poisson")
    ]
    lengths = keywords.get("lengths")
    own, known = (
        caught(ls.standard_errors, f, VISITS, lengths=lengths)[0] for f in fits
    )
    (family,) = own.pop("emissions").values()
    assert_allclose(
        np.array(family["rates"]).T, known.pop("emissions")["rates"], rtol=1e-3
    )
    assert isinstance(family["rates"], tuple) and family["exposure"] == 0
    for name in known:
        assert_allclose(own[name], known[name], rtol=1e-3)


@pytest.mark.parametrize(
    "lengths", [None, [240], [20] * 12], ids=["mixture", "one", "many"]
)
def test_a_mixed_table_has_the_curvature_of_a_likelihood_written_out(lengths):
    rng = np.random.default_rng(2)
    X = np.c_[rng.random(240) < 0.2 + 0.5 * STATES, 2 * STATES + rng.normal(size=240)]
    X = pd.DataFrame(
        hide(np.c_[X, VISITS[:, 0]], 0.1), columns=["yes", "size", "visits"]
    )
    keywords = {"families": {"yes": "categorical", "visits": "poisson"}, "n_starts": 2}
    given = {"lengths": lengths} if lengths else {}
    fit = (ls.fit_hmm if lengths else ls.fit_mixture)(X, 2, **keywords, **given)
    errors, m = ls.standard_errors(fit, X, **given), fit.model

    def flat(first, moves, yes, size, visits):
        tables = [yes["probabilities"][0][:, 1], size["means"], size["covariances"]]
        return np.concatenate([*tables, visits["rates"], first[0], moves[:, 0]], None)

    def parts(own, families):
        first = own["initial" if lengths else "weights"]
        moves = own["transitions"] if lengths else np.zeros((0, 2))
        return flat(first, moves, *(families[name,] for name in X))

    def log_likelihood(theta):
        (p, mu, variance, rate), (a, b, c) = (
            theta[:8].reshape(4, 2),
            X.to_numpy().T[..., None],
        )
        each = (
            stats.bernoulli.pmf(a, p),
            stats.norm.pdf(b, mu, variance**0.5),
            stats.poisson.pmf(c, rate),
        )
        B, rows = np.nanprod(each, axis=0), np.c_[theta[8:], 1 - theta[8:]]
        alpha, *later = B.reshape(-1, lengths[0] if lengths else 1, 2).swapaxes(0, 1)
        alpha = alpha * rows[0]
        for step in later:
            alpha = alpha @ rows[1:] * step * 30
        return np.log(alpha.sum(axis=1)).sum()

    names = "probabilities", "means", "covariances", "rates"
    fields = {name: getattr(m, name) for name in names}
    theta = parts(vars(m), dict.fromkeys(m.emissions, fields))
    free = (np.arange(len(theta)) != 8) | (lengths != [240])  # one first step is none
    h = 1e-4 * np.eye(len(theta))[free]
    at = cache(lambda *t: log_likelihood(theta + t))
    bends = [[at(*a - b) + at(*b - a) - at(*a + b) - at(*-a - b) for a in h] for b in h]
    expected = np.zeros(len(theta))
    expected[free] = np.sqrt(np.linalg.inv(np.array(bends) / 4e-8).diagonal())
    assert_allclose(parts(errors, errors["emissions"]), expected, rtol=1e-3)
    assert_allclose(errors["rates"].ravel(), expected[6:8], rtol=1e-3)
    summary = fit.summary(errors)
    assert_allclose(summary["rates"].values[0, 1::2], expected[6:8], rtol=1e-3)
    assert_allclose(summary["probabilities"].values[1, 1::2], expected[:2], rtol=1e-3)


@pytest.mark.parametrize("family", ["poisson", Counts])
@pytest.mark.parametrize(("scale", "shift"), [(1, 1.7e12), (1e100, 0), (1e-100, 0)])
def test_a_mixed_table_at_any_origin_and_scale(family, scale, shift):
    def errors(size):
        X = np.c_[size, VISITS[:, 0]]
        fit = ls.fit_mixture(X, 2, families={1: family}, n_starts=2)
        found = ls.standard_errors(fit, X, derived={"gap": lambda m: np.ptp(m.means)})
        return np.append(found["emissions"][0,]["means"], found["gap"])

    size = 3 * STATES + np.random.default_rng(2).normal(size=240)
    assert_allclose(errors(size * scale + shift) / scale, errors(size), rtol=0.01)


def test_a_readers_number_that_rounding_has_swamped_is_refused():
    fit = ls.run_em(Sum(0.0, 1.7e12), x + 1.7e12)
    with pytest.raises(ValueError, match="Subtract a constant"):
        ls.standard_errors(fit, x + 1.7e12)
