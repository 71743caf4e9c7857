"""Intervals for a percentile from the sorted values."""

from __future__ import annotations

import math
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from ..model.messages import message
from ..model.numerics import Ranking, blend
from ..model.samples import Bools, Floats
from .classical import PROUCL
from .effective_size import correlation_between, effective_size
from .evidence import OUTWARD, Evidence, Limits, first_flaws
from .method import Method
from .mover import Estimated, mover


class _Percentile(NamedTuple):
    """What one sample shows of a percentile. An upper limit is a lower one of negated values."""

    probability: float
    rankings: tuple[Ranking, Ranking]  # of the values at their lowest, and negated at their highest
    estimate: Floats  # from each of those
    under: Floats  # 1 for a value under the estimate, and a half for one at it
    size: int
    worth: Floats | None  # as so many independent values, under a design or dependence
    chances: Floats  # how many independent values would as often have one beyond the percentile
    one_signed: Bools  # no value is under zero; no value is over it
    censored: bool

    @property
    def shares(self) -> tuple[float, float]:
        return self.probability, 1 - self.probability

    @staticmethod
    def of(evidence: Evidence, probability: float) -> _Percentile:
        """Each limit takes the censored values at their least favourable, so the level holds."""
        sample, values = evidence.samples[0], evidence.values
        one_signed = np.stack([values.min(axis=-1) >= 0, values.max(axis=-1) <= 0], axis=-1)
        lowest = highest = values
        if sample.detected is not None:
            lowest = np.where(sample.detected, values, np.where(one_signed[:, :1], 0, -np.inf))
        if sample.overrange is not None:
            highest = np.where(sample.overrange, np.inf, values)
        counts = sample.counts if evidence.counted else None
        low, high = (Ranking.of(x, sample.weights, counts) for x in (lowest, -highest))
        estimate = -OUTWARD * np.hstack(
            [
                ranking.quantiles(np.array([share]), sample.size)
                for ranking, share in ((low, probability), (high, 1 - probability))
            ]
        )
        under = (highest < estimate[:, 1:]) + 0.5 * (highest == estimate[:, 1:])
        (design,), worth = evidence.designs, None
        chances: Floats = np.full((len(values), 1), float(sample.size))
        if design.summary.serial or not design.independent:
            worth = np.maximum(effective_size(evidence, under), 1) + 1e-9
            chances = _chances(evidence, worth)
        return _Percentile(
            probability,
            (low, high),
            estimate,
            under,
            sample.size,
            worth,
            chances,
            one_signed,
            sample.censored,
        )


def _chances(evidence: Evidence, worth: Floats) -> Floats:
    """A series crosses a level more often than the precision of its mean suggests.

    An autoregression does so less often than independent values by about the root of its inflation.
    """
    (design,) = evidence.designs
    if not design.summary.serial:
        return worth
    crossings = np.minimum(design.size / np.sqrt(design.inflation), design.times)
    return np.asarray(np.maximum(worth, crossings if evidence.dependent else design.size))


def order_statistic(evidence: Evidence) -> Limits:
    """Where it is asked for by name, the outermost value stands in for a limit that is lacking."""
    question, probability = evidence.question, _probability(evidence)
    limits = percentile_limits(evidence, probability, interpolate=False)
    named = {question.recommend, *(question.methods or ())} & {"order_statistic", PROUCL}
    beyond_all = np.array([1 - probability, probability])
    short = beyond_all ** evidence.samples[0].size > evidence.tail
    if not named or question.contrast or not short[question.limit_indices].any():
        return limits
    found = _Percentile.of(evidence, probability)
    outermost = -OUTWARD * np.hstack([ranking.ordered[:, :1] for ranking in found.rankings])
    misses = np.where(short, beyond_all ** found.chances.min(), evidence.tail)[
        question.limit_indices
    ]
    flaw = message("short_of_level", reached=max(1 - misses.sum().item(), 0))
    return Limits(np.where(short, outermost, limits.values), flaws=[flaw] * len(outermost))


def interpolated(evidence: Evidence) -> Limits:
    return percentile_limits(evidence, _probability(evidence), interpolate=True)


def percentile_limits(evidence: Evidence, probability: float, interpolate: bool) -> Limits:
    """Give the limits of one sample's percentile, or of a contrast of two."""
    tail, asked = evidence.tail, evidence.question.limit_indices
    # A tail is continued only where nothing else is in doubt.
    extrapolate = interpolate and extrapolates(evidence)
    sides = [_Percentile.of(side, probability) for side in evidence.sides]
    relative = bool(evidence.question.contrast and evidence.question.contrast.relative)
    own = []
    for side in sides:
        inward = (  # the lower limit, and the upper one negated
            _of_independent(side, tail, interpolate, extrapolate)
            if side.worth is None
            else _of_effective_size(side, side.worth, tail)
        )
        # Neither extrapolation nor a part of a ratio crosses zero where no value does.
        inward = np.where(
            side.one_signed & (relative | np.isfinite(inward)), inward.clip(0), inward
        )
        own.append(Estimated(side.estimate, Limits(-OUTWARD * inward)))
    limits = mover(evidence, own, correlation_between(evidence, [side.under for side in sides]))
    needed = np.array([values_needed(share, tail) for share in (probability, 1 - probability)])
    short = np.hstack(
        [side.chances < needed[asked if len(sides) == 1 else [0, 1]] for side in sides]
    )
    censored = evidence.samples[0].detected is not None and len(sides) == 1 and 0 in asked
    flaws = first_flaws(
        (short, message("extrapolated" if extrapolate else "beyond_sample")),
        (censored & (limits.values[:, :1] == 0), message("among_nondetects")),
    )
    return limits._replace(flaws=flaws)


def extrapolates(evidence: Evidence) -> bool:
    serial = evidence.designs[0].summary.serial
    return evidence.independent and not (serial or evidence.question.contrast)


class Shortfall(NamedTuple):
    needed: int  # values, under this design
    size: int
    worth: int  # as so many independent values


def shortfall(evidence: Evidence) -> Shortfall | None:
    """Say how far the data are from bounding the percentiles that a statistic is made of."""
    question, probabilities = evidence.question, evidence.question.statistic.probabilities
    if not probabilities:
        return None
    side = "two-sided" if len(probabilities) > 1 or question.contrast else question.side
    shares = {"lower": min(probabilities), "upper": 1 - max(probabilities)}
    needed = values_needed(shares.get(side, min(shares.values())), question.tail)
    worth, count = min(
        (_worth(own, probability), own.samples[0].size)
        for own in evidence.sides
        for probability in probabilities
    )
    return Shortfall(math.ceil(needed * count / worth), count, worth) if worth < needed else None


def _worth(evidence: Evidence, probability: float) -> int:
    if evidence.independent and not evidence.designs[0].summary.serial:
        return evidence.samples[0].size
    return int(_Percentile.of(evidence, probability).chances.item())


@lru_cache(maxsize=1024)
def lower_rank(size: int, probability: float, tail: float) -> tuple[int, float]:
    """Give the highest rank, from 1, whose value is over the percentile at most `tail` often.

    With it comes the share of the way to the next value at which that is `tail` (Nyblom, 1992).
    """

    def at_most(count: int) -> float:
        return float(scipy.special.betaincc(count + 1, size - count, probability))

    rank = bisect_right(range(size), tail * (1 + 1e-12), key=at_most)
    if rank in (0, size):
        return rank, 0.0
    gained = (size - rank) * probability * abs(tail - at_most(rank - 1))
    return rank, gained / (gained + rank * (1 - probability) * (at_most(rank) - tail))


def values_needed(probability: float, tail: float) -> int:
    """Count the values it takes for the smallest to be a lower limit."""
    return math.ceil(math.log(tail) / math.log1p(-probability) - 1e-9)


def _probability(evidence: Evidence) -> float:
    probability = evidence.question.statistic.probability
    assert probability is not None
    return probability


def _of_effective_size(found: _Percentile, worth: Floats, tail: float) -> Floats:
    """Turn Korn and Graubard's limits for the share under the percentile into values (Woodruff)."""
    columns = []
    for ranking, share in zip(found.rankings, found.shares, strict=True):
        least = scipy.special.betaincinv(worth * share, worth * (1 - share) + 1, tail)
        limit = ranking.at((least * found.size).astype(np.int64), found.size)
        columns.append(np.where(found.chances >= values_needed(share, tail), limit, -np.inf))
    return np.hstack(columns)


def _of_independent(
    found: _Percentile, tail: float, interpolate: bool, extrapolate: bool
) -> Floats:
    columns, size = [], found.size
    for ranking, other, share in zip(
        found.rankings, found.rankings[::-1], found.shares, strict=True
    ):
        rank, fraction = lower_rank(size, share, tail)
        ranks = rank + np.arange(-2, 2)
        near = ranking.at(ranks, size)
        limit = near[:, 1] if rank else np.full(len(near), -np.inf)
        if interpolate and fraction:
            # Tied values mark a discrete scale, with nothing between them.
            tied = (near[:, 1:] == near[:, :-1]) & (ranks[:-1] >= 0) & (ranks[1:] < size)
            limit = np.where(tied.any(axis=-1), limit, blend(limit, near[:, 2], fraction))
        if extrapolate and not rank:
            limit = _extrapolate(ranking, size, share, tail)
            if found.censored:  # limits among the extreme values make the tail look short
                spread = _extrapolate(Ranking(-other.ordered[:, ::-1]), size, share, tail)
                limit = np.fmin(limit, spread)
        columns.append(limit)
    return np.stack(columns, axis=-1)


def _extrapolate(ranking: Ranking, size: int, probability: float, tail: float) -> Floats:
    """Continue the most extreme values as an exponential tail (Breiman, Stone and Kooperberg)."""
    size = max(size, 3)
    outermost = ranking.at(np.arange(tail_length(size) + 1), size)
    excess = (outermost[:, -1:] - outermost[:, :-1]).mean(axis=-1)
    continued = outermost[:, -1] - _tail_factor(size, probability, tail) * excess
    return np.asarray(np.fmin(continued, ranking.ordered[:, 0]))


def tail_length(size: int) -> int:
    """Count the extreme values from which a tail is judged."""
    return min(size - 1, max(2, round(math.sqrt(size))))


@lru_cache(maxsize=256)
def _tail_factor(size: int, probability: float, tail: float) -> float:
    """Find how many mean excesses reach past the percentile in all but `tail` of samples."""
    count = tail_length(size)
    shares = scipy.special.betaincinv(count + 1, size - count, (np.arange(200) + 0.5) / 200)
    distances = np.maximum(np.log(shares / probability), 0)
    factors = np.geomspace(1e5, 0.1, 60)
    misses = scipy.special.gammainc(count, count * distances / factors[:, None]).mean(axis=-1)
    return float(np.exp(np.interp(np.log(tail), np.log(misses + 1e-300), np.log(factors))))


METHODS = (
    Method(
        "order_statistic",
        "Order statistic",
        "Two of the sorted values, chosen so that the level holds for any population.",
        merit="It holds whatever the shape of the distribution.",
        reference="Hahn and Meeker (1991), Statistical Intervals",
        rank=4,
        limits=order_statistic,
        serial=True,
        suits=lambda statistic: statistic.probability is not None,
    ),
    Method(
        "interpolated",
        "Interpolated",
        "Points between the sorted values, placed so as to meet the level and not exceed it.",
        merit="It rests on the order of the values, not on the shape of their distribution.",
        reference="Nyblom (1992), Statistics and Probability Letters 14",
        rank=3,
        limits=interpolated,
        serial=True,
        suits=lambda statistic: statistic.probability is not None,
        may_be_unbounded=True,
    ),
)
