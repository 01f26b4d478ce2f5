"""EM finds a local maximum near its start. So try many starts, and keep the best.

The starts run side by side, as one model with more components, and fewer go on after
each round. The same search serves every structure and every family.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

import numpy as np
from numpy.random import Generator

from ..base import Array, Mask
from ..base.messages import Progress
from ..data import Data, merged
from ..em.squarem import extrapolate
from ..emissions.base import ON_FLOOR
from ..emissions.gaussian import Gaussians
from ..latent import Latent, Statistics
from . import SAME, Settings
from .starts import FAILURES, Starts, side_by_side

MOST_STARTS = 48
ROUNDS = 5, 6, 10, 15, 25, 40, 50  # accelerated iterations in each
ON_ALL_ROWS = 1, 2, 4  # the same, for the one that a sample has left
PATIENCE = 40  # a start is given up if so many more of its last gain would not win
MARGIN = 0.02  # of log-likelihood: a smaller win is not worth pursuing
MOST_MENDINGS = 4
MOST_TESTED = 12  # of a sample's maxima, on all rows
STRETCH = 100  # steps: a long chain is sampled in stretches, to keep its transitions


@dataclass(eq=False)
class Candidate:
    """One start, and how far it has come."""

    model: Latent
    history: list[float] = field(default_factory=list)
    models: list[Latent] = field(default_factory=list)  # if they are to be kept
    longest: float = 2.0  # the next jump allowed
    shortlisted: bool = False  # for a second round
    degeneracy: tuple[int, int] = 0, 0  # any redundant component; collapsed directions

    def beats(self, other: "Candidate", data: Data) -> bool:
        gain = (self.history[-1] - other.history[-1]) / data.weight_unit
        return gain > MARGIN or self.degeneracy < other.degeneracy


@dataclass
class Search:
    """Every list of candidates here has the best first."""

    blank: Latent
    settings: Settings
    rng: Generator
    progress: Progress
    failures: list[Exception] = field(default_factory=list)

    def best(self, data: Data) -> Candidate:
        """The start that is to be finished on ``data``."""
        K, n_starts = self.blank.K, self.settings.n_starts
        mends = self.settings.tol > 0 and n_starts != 1
        large = K > 1 and data.n_stored > 2 * _sample_size(data)
        rows = self._sample(data, None) if large else _in_own_order(data)
        starts = Starts(self.blank, rows, self.rng, self.failures)
        few, many = _affordable(rows)
        first = starts.fresh(n_starts or few)
        if len(first) == 1 and not large and (K == 1 or not mends):
            return Candidate(first[0])
        best = self._race(first, rows, [])
        # The others were cut short, and may have been on their way to the same maximum.
        disagree = any(best[0].beats(c, rows) for c in best if c.shortlisted)
        if disagree and n_starts is None and many > few:
            best = self._race(starts.fresh(many - few), rows, best)
        for _ in range(MOST_MENDINGS if mends and K > 1 else 0):
            leader = best[0]
            near = starts.near(leader.model, -(-starts.n_made // 3) * disagree)
            best = self._race(near + leader.model.variations(rows), rows, best)
            if not best[0].beats(leader, rows):
                break
        return self._on_all_rows(best, data, K * mends) if large else best[0]

    def _on_all_rows(self, found: list[Candidate], data: Data, tries: int) -> Candidate:
        """A sample misses a rare cluster, but that shows in the rows that fit worst."""
        best = self._race([_tested(found, data)], data, [], ON_ALL_ROWS)
        for _ in range(tries):
            leader, rows = best[0], self._sample(data, best[0].model)
            starts = Starts(self.blank, rows, self.rng, self.failures)
            found = self._race([leader.model], rows, [])
            found = self._race(starts.near(leader.model, MOST_TESTED), rows, found)
            if len(found) > 1:
                best = self._race([_tested(found, data)], data, best, ON_ALL_ROWS)
            if not best[0].beats(leader, data):
                break
        return best[0]

    def _race(
        self,
        starts: list[Latent],
        data: Data,
        known: list[Candidate],
        rounds: tuple[int, ...] = ROUNDS,
    ) -> list[Candidate]:
        """Newcomers have places of their own, since they have had fewer iterations."""
        pool = active = [Candidate(model) for model in starts]
        places = len(pool)
        for n_iter in rounds:
            advance = partial(self._iterate, data=data, n_iter=n_iter)
            with np.errstate(all="ignore"):
                done = side_by_side(advance, active, data, self.failures)
            pool = done + [c for c in pool if c not in active]
            if not (ranked := _ranked(known + pool, data)):
                raise self.failures[0]
            pool, places = [c for c in ranked if c not in known], max(places // 3, 3)
            active = [c for c in pool[:places] if c in done]
            for candidate in active:
                candidate.shortlisted = True
            active = [c for c in active if _may_win(c, ranked[0], data)]
            if not active or len(ranked) == 1:
                break
        return _spike_first(ranked, data)

    def _iterate(
        self, some: list[Candidate], data: Data, n_iter: int
    ) -> list[Candidate]:
        stack = some[0].model.joined([candidate.model for candidate in some])
        s, log_likelihood = stack.e_step(data)
        path, history = [stack], [log_likelihood]
        longest = np.array([candidate.longest for candidate in some])
        left = self.settings.max_iter - max(len(c.history[1:]) for c in some)
        for _ in range(min(n_iter, left)):
            stack, longest = _cycle(stack, s, log_likelihood, longest, data)
            s, log_likelihood = stack.e_step(data)
            path = [*path, stack] if self.settings.keep_models else []
            history.append(log_likelihood)
            self.progress.report(float(np.fmax.reduce(log_likelihood)))
            if PATIENCE * np.max(history[-1] - history[-2]) < MARGIN * data.weight_unit:
                break
        if not np.isfinite(history).all():
            raise ValueError("No start gives a finite likelihood.")
        redundant, collapsed = stack.degeneracy(data, s.N)
        for i, c in enumerate(some):
            own = c.history[:-1] + [each[i] for each in history]
            c.history = np.maximum.accumulate(own).tolist()  # rounding loses a little
            c.models[-1:] = [each.take(i) for each in path if self.settings.keep_models]
            c.model, c.longest = stack.take(i), longest[i]
            c.degeneracy = min(redundant[i], 1), collapsed[i]
        return some

    def _sample(self, data: Data, model: Latent | None) -> Data:
        """A few rows of each of a model's components, and those that it fits worst."""
        size, T, K = _sample_size(data), data.T, self.blank.K
        cells, misfit = np.zeros(T, np.min_scalar_type(K)), np.zeros(T, np.float32)
        N, kept, lacking = np.zeros(K), np.zeros(T, bool), np.ones(data.d, bool)
        if model:
            for block, _, r, logpdf in model.infer(data):
                cells[block.rows] = r.argmax(axis=0)
                misfit[block.rows] = -logpdf.clip(-1e30) / block.observed.sum(axis=0)
            worst = size // (4 if data.starts is None else 16)
            kept[np.argpartition(misfit, -worst)[-worst:]] = True
        for block in data.blocks:
            N += np.bincount(cells[block.rows], block.weights, K)
            if lacking.any():  # no column may be left without a value
                seen, own = block.patterns[block.pattern_of] > 0, kept[block.rows]
                own[seen.argmax(axis=0)[lacking]] = True
                kept[block.rows], lacking = own, lacking & ~seen.any(axis=0)
        if data.starts is not None:
            return _stretches(data, size, kept, self.rng)
        chance = misfit
        for block in data.blocks:
            own = size * block.weights / N[cells[block.rows]] / np.count_nonzero(N)
            chance[block.rows] = own = np.where(kept[block.rows], 1, own.clip(max=1))
            kept[block.rows] = self.rng.random(len(own)) < own
        values, weights = data.rows(kept)
        # Dividing a row's weight by its chance keeps every sum over the rows unbiased.
        return data.with_rows(values, weights / chance[kept].clip(1e-30))


def _cycle(
    stack: Latent, s: Statistics, here: Array, longest: Array, data: Data
) -> tuple[Latent, Array]:
    """SQUAREM for every start at once: step, step and jump.

    Each then takes a plain step from the best point that it saw, so none can fall.
    """
    ends = [stack.m_step(s)]
    first = stack.expanded_step(s, plain=ends[0]) or ends[0]
    s, after_one = first.e_step(data)
    ends.append(first.m_step(s))
    second = first.expanded_step(s, plain=ends[1]) or ends[1]
    v, alpha = extrapolate([m.to_vector() for m in (stack, first, second)], longest)
    try:
        s, after_jump = (jumped := second.from_vector(v)).e_step(data)
        ends.append(jumped.m_step(s))
    except FAILURES:
        after_jump = np.full(len(here), -np.inf)
    seen, alpha = np.array([after_jump, after_one, here]), alpha[:, 0]
    choice = 2 - np.where(np.isfinite(seen), seen, -np.inf).argmax(axis=0)
    longest = np.where(choice == 2, np.maximum(longest, 4 * alpha), alpha / 2).clip(1)
    if (choice == choice[0]).all():
        return ends[choice[0]], longest
    return stack.joined(ends).take(choice * len(here) + np.arange(len(here))), longest


def _ranked(candidates: list[Candidate], data: Data) -> list[Candidate]:
    """Sort, and keep one for each maximum. Degeneracy flatters, so it comes last."""
    ranked = sorted(candidates, key=lambda c: (c.degeneracy, -c.history[-1]))
    gaps = np.abs(np.diff([np.inf, *(c.history[-1] for c in ranked)]))
    return [ranked[i] for i in np.flatnonzero(gaps > SAME * data.weight_unit)]


def _tested(found: list[Candidate], data: Data) -> Latent:
    """A sample flatters what fits its noise, so all rows choose among its maxima."""
    alike = [c for c in found if c.degeneracy == found[0].degeneracy][:MOST_TESTED]
    models = [c.model.smoothed(1e-3) for c in alike]  # it also rules out what it lacks
    return max(models, key=lambda model: model.e_step(data)[1])


def _may_win(candidate: Candidate, leader: Candidate, data: Data) -> bool:
    if candidate.degeneracy[1] > leader.degeneracy[1]:  # no collapse is ever undone
        return False
    recent = candidate.history[-3:]
    hope = recent[-1] + PATIENCE * (recent[-1] - recent[0]) / 2
    return hope > leader.history[-1] + MARGIN * data.weight_unit


def _spike_first(ranked: list[Candidate], data: Data) -> list[Candidate]:
    """Let a collapsed fit lead if it wins by far even when made as wide as the leader.

    Then the data do hold a spike of tied rows, or a gross outlier, and the leader has
    stayed off the floor only by stretching a component out to it.
    """
    firsts = [next(alike) for _, alike in groupby(ranked, lambda c: c.degeneracy)]
    firsts = [c for c in firsts if c.history[-1] >= ranked[0].history[-1]]
    for _, e in ranked[0].model.emission.parts():
        if isinstance(e, Gaussians) and len(firsts) > 1:
            variances = e.least_variances()
            width = variances[variances > ON_FLOOR * e.floor].min(initial=0.99)
            wide = [
                c.model.constrained(data, width, ()).e_step(data)[1] for c in firsts
            ]
            wide[0] += 0.1 * data.n + 20 * data.weight_unit
            return sorted(ranked, key=lambda c: c is not firsts[np.argmax(wide)])
    return ranked


def _affordable(data: Data) -> tuple[int, int]:
    """How many starts to try, and how many if they disagree: fewer if each is dear."""
    K, k = data.layout.K, data.layout.k
    d = data.d if data.layout.gaussian is None else len(data.layout.gaussian)
    each = d * (8 + (d if k is None else 2 * k)) + sum(map(len, data.categories))
    each += 0 if K == 1 else 30 if data.starts is None else 100 + 10 * K
    work = data.n_stored * K * max(each, 1)  # in products, roughly
    # Gaussians, free in shape, have the most maxima.
    first, second = (1e7, 1e8) if d else (5e6, 2e7)
    few = int(np.clip((first if K > 1 else 1e6) / work, 3, MOST_STARTS))
    return few, int(np.clip(second / work, 9, MOST_STARTS)) if K > 1 else 3 * few


def _sample_size(data: Data) -> int:
    K, k = data.layout.K, data.layout.k
    size = 10 * K * (data.d if k is None else k)
    return max(size, 2000) if data.starts is None else max(size, 3000, 100 * K)


def _in_own_order(data: Data) -> Data:
    if data.layout.K == 1 or data.starts is not None or data.layout.discrete:
        return data
    return data.with_rows(*merged(*data.rows()))


def _stretches(data: Data, size: int, kept: Mask, rng: Generator) -> Data:
    """About ``size`` steps, in evenly spread stretches, and a few by each one kept."""
    kept = np.convolve(kept, np.ones(7, bool), "same")
    # Counted in observations, so that sparse ones still come with their neighbours.
    steps, n = data.steps(), size // STRETCH
    for i in ((np.arange(n) + rng.random(n)) / n * (len(steps) - STRETCH)).astype(int):
        kept[steps[i] : min(steps[i + STRETCH], steps[i] + 10 * STRETCH)] = True
    steps = np.flatnonzero(kept)
    begins = (np.diff(steps, prepend=-2) > 1) | np.isin(steps, data.starts)  # type: ignore[arg-type]
    return replace(data.with_rows(*data.rows(kept)), starts=np.flatnonzero(begins))
