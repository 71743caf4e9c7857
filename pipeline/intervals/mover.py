"""Limits for a contrast from those of each group: the method of variance estimates recovery.

Each limit of the contrast takes from each group the distance to the limit that works against it
(Newcombe, 1998; Zou and Donner, 2008). So it keeps their skewness, and is unbounded where they are.
Below, a and b are the estimates, da and db the distances to their limits, and r their correlation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..model.samples import Floats
from ..statistics import Contrast
from .evidence import OUTWARD, Evidence, Limits


class Term(NamedTuple):
    """One side of a difference or a ratio."""

    estimate: Floats  # a range, where values are known only by a limit
    limits: Limits


def at_welch_freedom(contrast: Evidence, side: Evidence, limits: Limits) -> Term:
    """Shorten one group's limits: two groups' errors are known better than either one's."""
    factor = np.minimum(contrast.t / side.t, 1)
    distances = np.where(np.isnan(limits.values), 0, limits.values - side.estimate)  # if constant
    return Term(
        side.estimate, Limits(side.estimate + factor * distances, factor * limits.mc_errors)
    )


def mover(contrast: Contrast | None, sides: Sequence[Term], r: Floats | float = 0) -> Limits:
    """Combine two groups' limits. One sample's are returned as they are."""
    if contrast is None:
        return sides[0].limits
    formula = _ratio if contrast.relative else _difference
    first, second = (side.limits for side in sides)
    a, b = (np.broadcast_to(estimate, limits.values.shape) for estimate, limits in sides)

    def limits_from(of_a: Floats, of_b: Floats) -> Floats:
        found = formula(a, np.abs(of_a - a), b, np.abs(of_b - b), r)
        return np.where(np.isfinite(a) & np.isfinite(b[:, ::-1]), found, OUTWARD * np.inf)

    found = limits_from(first.values, second.values)
    if np.isnan(first.mc_errors).all():
        return Limits(found)
    by_first = limits_from(first.values - OUTWARD * first.mc_errors, second.values) - found
    by_second = limits_from(first.values, second.values - OUTWARD * second.mc_errors) - found
    return Limits(found, np.hypot(by_first, by_second))


def _difference(a: Floats, da: Floats, b: Floats, db: Floats, r: Floats | float) -> Floats:
    """Return a - b ± √(da² + db² - 2 r da db)."""
    b, db = b[:, ::-1], db[:, ::-1]
    distance = np.hypot(da - r * db, np.sqrt(1 - r * r) * db)
    return np.asarray(a - b + OUTWARD * np.where(np.isinf(da + db), np.inf, distance))


def _ratio(a: Floats, da: Floats, b: Floats, db: Floats, r: Floats | float) -> Floats:
    """Return each ratio R at which a limit of a - Rb is zero (Donner and Zou, 2012)."""
    negative = b[:, :1] < 0
    a, b = (np.where(negative, -each[:, ::-1], each) for each in (a, b))
    da, db = (np.where(negative, each[:, ::-1], each) for each in (da, db))
    a = OUTWARD * a  # the lower limit is the upper limit for -a, negated
    positive = a + da > 0  # then a smaller b raises the ratio, and otherwise a larger one
    crosses_zero = b[:, :1] < db[:, :1]
    b, db = (np.where(positive, each[:, :1], each[:, 1:]) for each in (b, db))
    r = r * np.where(positive, 1, -1) * OUTWARD
    unit = np.where(b > 0, b, db)  # keeps the squares in range
    a, da, b, db = a / unit, da / unit, b / unit, db / unit

    # R solves square R² - 2 linear R + constant = 0, written here so that nothing cancels.
    square, linear, constant = (b + db) * (b - db), a * b - r * da * db, (a + da) * (a - da)
    root = np.sqrt(np.maximum((b * da - r * a * db) ** 2 + (1 - r * r) * constant * db**2, 0))
    found = np.where(linear > 0, (linear + root) / square, constant / (linear - root))
    unbounded = crosses_zero | positive & ((square <= 0) | np.isinf(da))
    return np.asarray(OUTWARD * np.where(unbounded, np.inf, np.nan_to_num(found)))
