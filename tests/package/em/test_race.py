"""The race, among runs whose maxima are known."""

from lectures_src.em.loop import Run
from lectures_src.em.race import SHORT, Race
from tests.package.classics import Halving


class Collapsing(Halving):
    def _defects(self, data):
        return 0, int(self.x < 1e-2)


def race(max_iter=1000, tol=1e-9):
    return Race(Run, max_iter, tol)


def tops(runs):
    return [run.current.model.top for run in runs]


def test_short_runs_are_short_and_ranked():
    runs = race().short_runs([Halving(1.0, top, 0.9) for top in (1, 3, 2)], None)
    assert tops(runs) == [3, 2, 1]
    assert {run.n_iter for run in runs} == {SHORT}


def test_a_run_stops_when_it_reaches_a_known_maximum():
    begun = []

    def begin(start, data):
        begun.append(Run(start, data))
        return begun[-1]

    runs = Race(begin, 1000, 1e-9).short_runs([Halving(0.1, rate=0.1)] * 2, None)
    assert runs == begun[:1]
    assert begun[1].n_iter == 1


def test_one_run_is_kept_for_each_maximum():
    assert tops(race().rank(Run(Halving(0.0, top), None) for top in (1, 2, 1))) == [
        2,
        1,
    ]


def test_runs_go_only_far_enough_to_be_told_apart():
    run = race().advance(Run(Halving(1.0), None), 1000)
    assert run.converged
    assert -1e-4 < run.history[-1] < -1e-6
    assert race(max_iter=3).advance(Run(Halving(1.0), None), 1000).n_iter == 3
    assert race(tol=0).advance(Run(Halving(1.0), None), 50).n_iter == 50


def test_a_run_that_degenerates_gives_up_its_place():
    starts = [Collapsing(1.0, 9), Halving(1.0, 5), Halving(1.0, 3), Halving(1.0, 1)]
    assert tops(race().long_runs([Run(s, None) for s in starts], 2)) == [5, 3, 9]
