"""Intervals for a percentile from the sorted values."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
import scipy

from ..model.messages import message
from ..model.numerics import Ranking, blend
from ..model.samples import Floats
from . import PROUCL
from .effective_size import correlation_between, effective_size
from .evidence import OUTWARD, Evidence, Limits
from .mover import Term, mover


class Shortfall(NamedTuple):
    needed: int  # values, under this design
    size: int
    worth: int  # as so many independent values


def interpolated(evidence: Evidence) -> Limits:
    return percentile_limits(evidence, evidence.question.statistic.probabilities[0], True)


def order_statistic(evidence: Evidence) -> Limits:
    """Return two sorted values. If the method is named, the outermost closes an open side."""
    question, probability = evidence.question, evidence.question.statistic.probabilities[0]
    limits = percentile_limits(evidence, probability, interpolate=False)
    named = {question.recommend, *(question.methods or ())} & {"order_statistic", PROUCL}
    inside = np.array([1 - probability, probability])  # the chance that one value is no limit
    short = inside**evidence.sample.size > evidence.tail
    wanted = question.limit_indices
    if not named or question.contrast or not short[wanted].any():
        return limits
    found = _Percentile(evidence, probability)
    outermost = -OUTWARD * np.hstack([ranking.ordered[:, :1] for ranking in found.rankings])
    misses = np.where(short, inside ** found.effective_trials.min(), evidence.tail)[wanted]
    flaw = message("short_of_level", reached=max(1 - misses.sum().item(), 0))
    closed = np.broadcast_to(short, outermost.shape)
    return Limits(np.where(closed, outermost, limits.values), flaws=[(closed, flaw)])


def percentile_limits(evidence: Evidence, probability: float, interpolate: bool) -> Limits:
    """Return the limits of one sample's percentile, or of a contrast of two."""
    contrast = evidence.question.contrast
    extrapolate = interpolate and extrapolates(evidence)
    sides = [_Percentile(side, probability) for side in evidence.sides]
    terms = [Term(side.estimate, side.limits(interpolate, extrapolate)) for side in sides]
    limits = mover(contrast, terms, correlation_between(evidence, [side.under for side in sides]))
    wanted = [0, 1] if contrast else evidence.question.limit_indices
    needed = [values_needed(sides[0].shares[at], evidence.tail) for at in wanted]
    short = np.hstack([side.effective_trials < needed for side in sides])
    flaws = [(short, message("extrapolated" if extrapolate else "beyond_sample"))]
    if evidence.sample.detected is not None and len(sides) == 1 and 0 in wanted:
        flaws.append((limits.values[:, :1] == 0, message("among_nondetects")))
    return limits._replace(flaws=flaws)


def extrapolates(evidence: Evidence) -> bool:
    """Say whether a tail may be continued, which it is only where nothing else is in doubt."""
    return evidence.independent and not (evidence.serial or evidence.question.contrast)


def shortfall(evidence: Evidence) -> Shortfall | None:
    """Say how far the data are from bounding the percentiles that a statistic is made of."""
    question, probabilities = evidence.question, evidence.question.statistic.probabilities
    if not probabilities:
        return None
    side = "two-sided" if len(probabilities) > 1 or question.contrast else question.side
    shares = {"lower": min(probabilities), "upper": 1 - max(probabilities)}
    needed = values_needed(shares.get(side, min(shares.values())), question.tail)
    worth, size = min(
        (int(_Percentile(each, probability).effective_trials.min()), each.sample.size)
        for each in evidence.sides
        for probability in probabilities
    )
    return Shortfall(math.ceil(needed * size / worth), size, worth) if worth < needed else None


def values_needed(probability: float, tail: float) -> int:
    """Count the values it takes for the smallest to be a lower limit (Wilks, 1941)."""
    return math.ceil(math.log(tail) / math.log1p(-probability) - 1e-9)


def tail_length(size: int) -> int:
    """Count the extreme values from which a tail is judged."""
    return min(size - 1, max(2, round(math.sqrt(size))))


@dataclass(frozen=True)
class _Percentile:
    """One sample's percentile. Its upper limit is found as the lower one of the negated values.

    Each limit takes the censored values at their least favourable, so that the level holds.
    """

    evidence: Evidence
    probability: float

    @property
    def shares(self) -> tuple[float, float]:
        return self.probability, 1 - self.probability

    @cached_property
    def highest(self) -> Floats:
        values, overrange = self.evidence.values, self.evidence.sample.overrange
        return values if overrange is None else np.where(overrange, np.inf, values)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The values at their lowest, and negated at their highest."""
        sample, lowest = self.evidence.sample, self.evidence.values
        if sample.detected is not None:
            floor = np.where(lowest.min(axis=-1, keepdims=True) >= 0, 0, -np.inf)
            lowest = np.where(sample.detected, lowest, floor)
        counts = sample.counts if self.evidence.has_counts else None
        return [Ranking.of(values, sample.weights, counts) for values in (lowest, -self.highest)]

    @cached_property
    def estimate(self) -> Floats:
        """The percentile of the values at their lowest, and at their highest."""
        lowest, negated = self.rankings
        share, size = np.array([self.probability]), self.evidence.sample.size
        return np.hstack([lowest.quantiles(share, size), -negated.quantiles(1 - share, size)])

    @cached_property
    def under(self) -> Floats:
        """1 for a value under the estimate, and a half for one at it."""
        highest, estimate = self.highest, self.estimate[:, 1:]
        return np.where(highest == estimate, 0.5, highest < estimate)

    @cached_property
    def effective_size(self) -> Floats | None:
        """The size for the share under the estimate, or None for independent values."""
        if self.evidence.independent and not self.evidence.serial:
            return None
        return np.maximum(effective_size(self.evidence, self.under), 1) + 1e-9

    @property
    def effective_trials(self) -> Floats:
        """The number of independent values with the same chance of one beyond the percentile.

        A series crosses a level more often than its effective size suggests. If it clearly depends
        on time, it counts as n over the root of its inflation, as an autoregression does.
        """
        design, size = self.evidence.designs[0], self.effective_size
        if size is None:
            return np.full((len(self.evidence.values), 1), float(design.size))
        if not self.evidence.serial:
            return size
        crossings = np.minimum(design.size / np.sqrt(design.inflation), design.times)
        return np.asarray(np.maximum(size, crossings if self.evidence.dependent else design.size))

    def limits(self, interpolate: bool, extrapolate: bool) -> Limits:
        evidence, columns = self.evidence, []
        in_ratio = bool(evidence.part_of and evidence.part_of.relative)
        for at, sign in enumerate(-OUTWARD):
            if self.effective_size is None:
                limit = self._of_independent(at, interpolate, extrapolate)
            else:
                limit = self._of_effective_size(at, self.effective_size)
            # Neither a continued tail nor a part of a ratio crosses zero where no value does.
            one_sign = ((sign * evidence.values).min(axis=-1) >= 0) & (not evidence.may_cross_zero)
            stops = one_sign & (in_ratio | np.isfinite(limit))
            columns.append(sign * np.where(stops, limit.clip(0), limit))
        return Limits(np.stack(columns, axis=-1))

    def _of_effective_size(self, at: int, n: Floats) -> Floats:
        """Turn Korn and Graubard's limit for the share into a value (Woodruff, 1952)."""
        share, size, tail = self.shares[at], self.evidence.sample.size, self.evidence.tail
        least = scipy.special.betaincinv(n * share, n * (1 - share) + 1, tail)
        limit = self.rankings[at].at((least * size).astype(np.int64), size)
        return np.where(self.effective_trials >= values_needed(share, tail), limit, -np.inf)[:, 0]

    def _of_independent(self, at: int, interpolate: bool, extrapolate: bool) -> Floats:
        share, size, tail = self.shares[at], self.evidence.sample.size, self.evidence.tail
        rank, fraction = _lower_rank(size, share, tail)
        if rank == 0 and not extrapolate:
            return np.full(len(self.evidence.values), -np.inf)
        if rank == 0:
            rankings = [self.rankings[at]]
            if self.evidence.censored:  # limits can make the tail look short, so try both ends
                rankings.append(Ranking(-self.rankings[1 - at].ordered[:, ::-1]))
            return reduce(np.fmin, [_extrapolated(each, size, share, tail) for each in rankings])
        ranks = rank + np.arange(-2, 2)
        near = self.rankings[at].at(ranks, size)
        if not (interpolate and fraction):
            return near[:, 1]
        # Tied values mark a discrete scale, with nothing between them.
        tied = (near[:, 1:] == near[:, :-1]) & (ranks[:-1] >= 0) & (ranks[1:] < size)
        return np.where(tied.any(axis=-1), near[:, 1], blend(near[:, 1], near[:, 2], fraction))


@lru_cache(maxsize=1024)
def _lower_rank(size: int, probability: float, tail: float) -> tuple[int, float]:
    """Return the highest rank, from 1, whose value is over the percentile at most `tail` often.

    With it comes the share of the way to the next value at which that is `tail` (Nyblom, 1992).
    """

    def at_most(count: int) -> float:
        return float(scipy.special.betaincc(count + 1, size - count, probability))

    rank = bisect_right(range(size), tail * (1 + 1e-12), key=at_most)
    if rank in (0, size):
        return rank, 0.0
    gained = (size - rank) * probability * abs(tail - at_most(rank - 1))
    return rank, gained / (gained + rank * (1 - probability) * (at_most(rank) - tail))


def _extrapolated(ranking: Ranking, size: int, probability: float, tail: float) -> Floats:
    """Continue the lowest values as an exponential tail (Breiman, Stone and Kooperberg, 1990)."""
    size = max(size, 3)
    lowest = ranking.at(np.arange(tail_length(size) + 1), size)
    excess = (lowest[:, -1:] - lowest[:, :-1]).mean(axis=-1)
    continued = lowest[:, -1] - _tail_factor(size, probability, tail) * excess
    return np.asarray(np.fmin(continued, ranking.ordered[:, 0]))


@lru_cache(maxsize=256)
def _tail_factor(size: int, probability: float, tail: float) -> float:
    """Find how many mean excesses go past the percentile in all but `tail` of samples."""
    count = tail_length(size)
    shares = scipy.special.betaincinv(count + 1, size - count, (np.arange(200) + 0.5) / 200)
    distances = np.maximum(np.log(shares / probability), 0)
    factors = np.geomspace(1e5, 0.1, 60)
    misses = scipy.special.gammainc(count, count * distances / factors[:, None]).mean(axis=-1)
    return float(np.exp(np.interp(np.log(tail), np.log(misses + 1e-300), np.log(factors))))
