"""Distributions and ranks of values of which some are known only by a limit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from ..model.counts import run_starts
from ..model.numerics import Ranking, dot, frequencies, magnitude, relative_logs
from ..model.results import Summary
from ..model.samples import Bools, Floats, Ints, Sample

_MOST_COPIES = 1000  # of a counted row, which share its count, where each value needs a rank
_COMPARISONS = 2**32  # for ranks: up to 65,536 values, each is held against all the others
_FEWEST_COMPARED = 1024


def row_weights(sample: Sample) -> Floats:
    """Return the number of values that each row is worth."""
    worth = frequencies(sample.weights, sample.counts)
    return np.ones(sample.values.shape[-1]) if worth is None else worth


class KaplanMeier(NamedTuple):
    """Kaplan and Meier's distribution function. What lies under the first value is put there."""

    order: Ints
    values: Floats  # sorted; one that is over a limit stands at that limit
    detected: Bools
    weights: Floats
    shares: Floats  # of the population at or under each value

    def mean_and_sd(self, values: Floats) -> tuple[Floats, Floats]:
        """Return them for the sorted values, or a function of those, under this distribution."""
        masses, scale = np.diff(self.shares, prepend=0), magnitude(values)
        mean = dot(masses, values)[..., None]
        return mean, scale * np.sqrt(dot(masses, ((values - mean) / scale) ** 2))[..., None]

    def rows_around(self, shares: Floats | float) -> Ints:
        """Find two sorted rows for each percentile. They differ where its share is met exactly."""
        return self.shares[:-1].searchsorted(np.array([shares - 1e-12, shares + 1e-12]))

    def unsorted(self, column: Floats) -> Floats:
        """Put a number for each sorted value back in the order of the rows."""
        by_row = np.empty(column.shape)
        np.put_along_axis(by_row, self.order, column, axis=-1)
        return by_row


def kaplan_meier(sample: Sample) -> KaplanMeier:
    censoring = sample.censoring
    order = np.lexsort((censoring, sample.values))  # a non-detect before a detect of the same value
    detected = np.take_along_axis(censoring, order, axis=-1) >= 0
    weights = row_weights(sample)[order]
    passing = 1 - detected * weights / weights.cumsum(axis=-1)
    shares = np.ones(order.shape)
    shares[..., :-1] = passing[..., :0:-1].cumprod(axis=-1)[..., ::-1]
    values = np.take_along_axis(sample.values, order, axis=-1)
    return KaplanMeier(order, values, detected, weights, shares)


def expected_values(sample: Sample) -> Floats:
    """Put in place of each non-detect the Kaplan-Meier mean of what lies under its limit."""
    curve = kaplan_meier(sample)
    under = np.cumsum(np.diff(curve.shares, prepend=0) * curve.values)
    means = np.divide(under, curve.shares, out=curve.values.copy(), where=curve.shares > 0)
    return curve.unsorted(np.where(curve.detected, curve.values, means))


def percentile_ranges(
    sample: Sample, probabilities: Sequence[float], curve: KaplanMeier | None = None
) -> Iterator[tuple[float, float]]:
    """Return the least and the most that each percentile can be: one number, where it is known."""
    censoring = sample.censoring
    ends = np.array([np.where(censoring == side, side * np.inf, sample.values) for side in (-1, 1)])
    ranking = Ranking.of(ends, sample.weights, sample.counts)
    ranges = ranking.quantiles(np.array(probabilities), sample.size).T.tolist()
    for probability, (low, high) in zip(probabilities, ranges, strict=True):
        if low < high:
            curve = curve or kaplan_meier(sample)
            if (curve.detected[1:] < curve.detected[:-1]).any():
                low, high = _from_curve(curve, censoring, probability, high)
        yield low, high


def _from_curve(
    curve: KaplanMeier, censoring: Floats, probability: float, most: float
) -> tuple[float, float]:
    """Read a percentile from the curve, since limits among the detects leave the ranks unknown."""
    rows = curve.rows_around(probability)
    first_detect = int(curve.detected.argmax())
    if rows[0] < first_detect:
        return -math.inf, curve.values.item(max(rows[1], first_detect - 1))
    value = float((curve.values[rows] / 2).sum())
    return value, value if censoring[curve.order[: rows[1] + 1]].max() <= 0 else max(most, value)


def censored_summary(sample: Sample, percentiles: dict[str, float]) -> Summary:
    """Summarize the values, and say which figures are only bounds."""
    curve, censoring = kaplan_meier(sample), sample.censoring
    lowest, open_above = curve.values.item(0), censoring.max() > 0
    sd = None
    if curve.detected.any():
        found = percentile_ranges(sample, list(percentiles.values()), curve)
        ranges = dict(zip(percentiles, found, strict=True))
        mean, spread = (each.item() for each in curve.mean_and_sd(curve.values))
        for name, value in (("mean", mean), ("max", curve.values[curve.detected].item(-1))):
            ranges[name] = (value, math.inf if open_above else value)
        sd = None if open_above else spread
    else:
        ranges = dict.fromkeys(("mean", "max", *percentiles), (-math.inf, curve.values.item(-1)))
    first = censoring[curve.order[0]]
    ranges["min"] = (-math.inf if first < 0 else lowest, math.inf if first > 0 else lowest)
    # Each figure is the first finite end of its range. Where both ends are open, a non-detect and
    # an over-range value are neighbours, and the lowest value stands in.
    values = {name: next(filter(math.isfinite, (*ends, lowest))) for name, ends in ranges.items()}
    return Summary(
        sd=sd,
        below_limit=tuple(name for name, ends in ranges.items() if ends[0] < values[name]),
        above_limit=tuple(name for name, ends in ranges.items() if ends[1] > values[name]),
        **values,
    )


def imputed_by_regression(sample: Sample) -> Sample:
    """Fill in non-detects by robust regression on order statistics (Helsel and Cohn, 1988).

    Non-detects whose limit is over every detect say nothing, and are left out.
    """
    assert sample.detected is not None
    sample = sample.take(sample.values <= sample.values[sample.detected].max())
    if sample.counts is not None:
        copies = np.minimum(sample.counts, _MOST_COPIES)
        sample = replace(sample, weights=sample.counts / copies, counts=None)
        sample = sample.take(np.arange(len(copies)).repeat(copies))
    curve = kaplan_meier(sample)
    weights = np.ones(sample.size) if sample.weights is None else sample.weights[curve.order]
    detected = curve.detected

    # The detects between two limits are spread evenly over the shares between those limits, and
    # the non-detects of one limit over the share under it.
    starts = run_starts(detected, np.where(detected, 0, curve.values))
    lengths = np.diff(starts, append=len(weights))
    top = curve.shares[starts + lengths - 1]
    bottom = np.append(0, top[:-1]) * detected[starts]
    spacing = (top - bottom) / (np.add.reduceat(weights, starts) + 1)
    before = weights.cumsum() - weights
    ranks = before - before[starts].repeat(lengths) + (weights + 1) / 2
    scores = scipy.special.ndtri(bottom.repeat(lengths) + spacing.repeat(lengths) * ranks)

    centre, logs = relative_logs(curve.values)
    shares = weights * detected / weights[detected].sum()
    scores -= dot(shares, scores)
    slope = dot(shares * scores, logs) / dot(shares, scores**2)
    fitted = centre * np.exp(dot(shares, logs) + slope * scores)
    values = np.where(detected, curve.values, fitted)
    return Sample(values, weights=None if sample.weights is None else weights)


def shares_under_and_over(sample: Sample) -> tuple[Floats, Floats]:
    """Return the share of the values that is surely under each one, and the share surely over it.

    Their difference is Gehan's score, a rank whose mean is zero whatever a row's detection limit.
    """
    least = most = values = sample.values
    if sample.censored:  # such a value lies between the next number past its limit and infinity
        furthest = np.where(sample.censoring, np.copysign(np.inf, sample.censoring), values)
        nearest = np.nextafter(values, furthest)
        least, most = np.minimum(furthest, nearest), np.maximum(furthest, nearest)
    counts = np.ones(len(values), np.int64) if sample.counts is None else sample.counts
    compared = max(_COMPARISONS // len(values), _FEWEST_COMPARED)
    step = 1 if sample.size > len(values) else -(-len(values) // compared)

    def share_under(ends: Floats, points: Floats) -> Floats:
        order = ends[::step].argsort()
        running = np.append(0, counts[::step][order].cumsum())
        return np.asarray(running[ends[::step][order].searchsorted(points)] / running[-1])

    return share_under(most, least), share_under(-least, -most)


def rank_scores(sample: Sample) -> Floats:
    """Return each value's rank, on a scale from -½ to ½."""
    under, over = shares_under_and_over(sample)
    return (under - over) / 2
