"""O'Brien-Fleming boundaries, so that looking at the data early keeps the error rate."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

Looks = tuple[float, ...]  # the share of the passages seen at each look; the last is 1

_BOUNDS = np.linspace(0.02, 8, 160)


def _crossing_chance(bound: float, looks: Looks) -> float:
    """The chance that Brownian motion is outside +-bound at some look."""
    nodes, weights = np.polynomial.legendre.leggauss(96)
    grid, widths = nodes * bound, weights * bound
    places, mass = np.zeros(1), np.ones(1)
    crossed, before = 0.0, 0.0
    for look in looks:
        step = math.sqrt(look - before)
        crossed += float(mass @ (ndtr((places - bound) / step) + ndtr((-places - bound) / step)))
        density = np.exp(-(((grid[:, None] - places) / step) ** 2) / 2) / math.sqrt(2 * math.pi)
        places, mass, before = grid, density @ mass * widths / step, look
    return crossed


@cache
def _single_look_bounds(looks: Looks) -> NDArray[np.float64]:
    """For each bound, the z at which one look would err as often. Near linear, so interpolated."""
    chances = np.minimum([_crossing_chance(float(bound), looks) for bound in _BOUNDS], 1.0)
    return np.asarray(-ndtri(chances / 2), dtype=np.float64)


def threshold(alpha: float, looks: Looks, look: int) -> float:
    """The two-sided p to beat at one look, for an error rate of alpha over all the looks."""
    if len(looks) == 1:
        return alpha
    bound = float(np.interp(-ndtri(alpha / 2), _single_look_bounds(looks), _BOUNDS))
    return 2 * float(ndtr(-bound / math.sqrt(looks[look])))


def sequential_p(p: float, looks: Looks, look: int) -> float:
    """The smallest overall error rate at which this look's p crosses the boundary."""
    if len(looks) == 1:
        return p
    bound = -float(ndtri(p / 2)) * math.sqrt(looks[look])
    return max(p, 2 * float(ndtr(-np.interp(bound, _BOUNDS, _single_look_bounds(looks)))))
