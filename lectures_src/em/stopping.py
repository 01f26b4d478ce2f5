"""When to stop: not after one small gain, but when little is left to gain."""

import math

TOL = 1e-9


def gain_to_come(history: list[float]) -> float:
    """Estimate how far below its limit the last entry but one lies (Aitken).

    Near a maximum, each gain is a steady fraction of the one before (``em-rate``), so
    the gains add up as a geometric series. Of the last two fractions we believe the
    larger, since one small gain after a large one proves little.
    """
    if len(history) < 4:
        return math.inf
    a, b, c, d = history[-4:]
    if not a < b < c:
        return math.inf
    rate = max((c - b) / (b - a), (d - c) / (c - b))
    return (d - c) / (1 - rate) if rate < 1 else math.inf


def has_fallen(before: float, after: float) -> bool:
    """Whether a step lost more than rounding can explain, as no EM step does."""
    return after - before < -1e-6 * (1 + abs(before))
