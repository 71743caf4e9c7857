"""Limits for a contrast from each group's own: the method of variance estimates recovery.

Each limit of the contrast takes from each group the distance to the limit that works against it
(Newcombe, 1998; Zou and Donner, 2008). So it keeps their skewness, and is unbounded where they are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..model.samples import Floats
from .evidence import OUTWARD, Evidence, Limits


class Estimated(NamedTuple):
    """One group's part. Its estimate may be a range, where values are known only by a limit."""

    estimate: Floats
    limits: Limits


def as_in_welch(contrast: Evidence, side: Evidence, limits: Limits) -> Estimated:
    """Shorten one group's limits: two groups' errors are known better than either one's."""
    estimate, gain = side.distribution.estimate, contrast.effective_t / side.effective_t
    gain = np.minimum(gain, 1)
    # A group whose values are all equal has no reach.
    reach = np.where(np.isnan(limits.values), 0, limits.values - estimate)
    errors = None if limits.errors is None else gain * limits.errors
    return Estimated(estimate, Limits(estimate + gain * reach, errors))


def mover(
    evidence: Evidence, sides: Sequence[Estimated], correlation: Floats | float = 0
) -> Limits:
    """Combine two groups' limits; one sample's are returned as they are."""
    if (contrast := evidence.question.contrast) is None:
        return sides[0].limits
    return _combined(_ratio if contrast.relative else _difference, sides, correlation)


def quotient(numerator: Estimated, denominator: Estimated) -> Limits:
    return _combined(_ratio, (numerator, denominator), 0)


def _combined(
    combine: Callable[..., Floats], sides: Sequence[Estimated], correlation: Floats | float
) -> Limits:
    (first, own), (second, other) = sides

    def limits(own: Floats, other: Floats) -> Floats:
        a, b = np.broadcast_to(first, own.shape), np.broadcast_to(second, other.shape)
        found = combine(a, np.abs(own - a), b, np.abs(other - b), correlation)
        return np.where(np.isfinite(a) & np.isfinite(b[:, ::-1]), found, OUTWARD * np.inf)

    found = limits(own.values, other.values)
    if own.errors is None or other.errors is None:
        return Limits(found)
    by_own = limits(own.values - OUTWARD * own.errors, other.values) - found
    by_other = limits(own.values, other.values - OUTWARD * other.errors) - found
    return Limits(found, np.hypot(by_own, by_other))


def _difference(a: Floats, own: Floats, b: Floats, other: Floats, r: Floats | float) -> Floats:
    b, other = b[:, ::-1], other[:, ::-1]
    reach = np.hypot(own - r * other, np.sqrt(1 - r * r) * other)
    return np.asarray(a - b + OUTWARD * np.where(np.isinf(own + other), np.inf, reach))


def _ratio(a: Floats, own: Floats, b: Floats, other: Floats, r: Floats | float) -> Floats:
    """Find each ratio R at which a limit of a - Rb is zero (Donner and Zou, 2012)."""
    negative = b[:, :1] < 0
    a, b = (np.where(negative, -each[:, ::-1], each) for each in (a, b))
    own, other = (np.where(negative, each[:, ::-1], each) for each in (own, other))
    # The lower limit is the upper limit for -a, negated.
    return np.asarray(OUTWARD * _upper_ratio(OUTWARD * a, own, b, other, r))


def _upper_ratio(a: Floats, own: Floats, b: Floats, other: Floats, r: Floats | float) -> Floats:
    positive = a + own > 0  # then a smaller b raises the ratio, and otherwise a larger one
    crosses_zero = b[:, :1] < other[:, :1]
    b, other = (np.where(positive, each[:, :1], each[:, 1:]) for each in (b, other))
    unit = np.where(b > 0, b, other)  # keeps the squares in range
    a, own, b, other = a / unit, own / unit, b / unit, other / unit
    first, second = (a + own) * (a - own), (b + other) * (b - other)
    r = r * np.where(positive, 1, -1) * OUTWARD
    middle = a * b - r * own * other
    # The root of middle² - first × second, without its cancellation.
    root = np.sqrt(np.maximum((b * own - r * a * other) ** 2 + (1 - r * r) * first * other**2, 0))
    found = np.where(middle > 0, (middle + root) / second, first / (middle - root))
    unbounded = crosses_zero | positive & ((second <= 0) | np.isinf(own))
    return np.where(unbounded, np.inf, np.nan_to_num(found))
