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


def sides_of(sample: Sample) -> Floats:
    """Return -1 where the truth lies under the value, 1 where it lies over, and otherwise 0."""
    sides = np.zeros(sample.values.shape)
    if sample.overrange is not None:
        sides += sample.overrange
    if sample.detected is not None:
        sides -= ~sample.detected
    return sides


def row_weights(sample: Sample) -> Floats:
    """Return the number of values that each row is worth."""
    worth = frequencies(sample.weights, sample.counts)
    return np.ones(sample.values.shape[-1]) if worth is None else worth


class Curve(NamedTuple):
    """Kaplan and Meier's distribution function. What lies under the first value is put there."""

    order: Ints
    values: Floats  # sorted; one that is over a limit stands at that limit
    detected: Bools
    weights: Floats
    shares: Floats  # of the population at or under each value

    @property
    def masses(self) -> Floats:
        return np.diff(self.shares, prepend=0)

    def unsorted(self, column: Floats) -> Floats:
        """Put a number for each sorted value back in the order of the rows."""
        by_row = np.empty(column.shape)
        np.put_along_axis(by_row, self.order, column, axis=-1)
        return by_row


def kaplan_meier(sample: Sample) -> Curve:
    sides = sides_of(sample)
    order = np.lexsort((sides, sample.values))  # a non-detect before a detect of the same value
    detected, weights = np.take_along_axis(sides, order, axis=-1) >= 0, row_weights(sample)[order]
    passing = 1 - detected * weights / weights.cumsum(axis=-1)
    shares = np.ones(order.shape)
    shares[..., :-1] = passing[..., :0:-1].cumprod(axis=-1)[..., ::-1]
    return Curve(
        order, np.take_along_axis(sample.values, order, axis=-1), detected, weights, shares
    )


def moments(values: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the standard deviation of a distribution."""
    mean, scale = dot(masses, values)[..., None], magnitude(values)
    return mean, scale * np.sqrt(dot(masses, ((values - mean) / scale) ** 2))[..., None]


def percentile_ranges(
    sample: Sample, probabilities: Sequence[float], curve: Curve | None = None
) -> Iterator[tuple[float, float]]:
    """Return the least and the most that each percentile can be: one number, where it is known."""
    sides = sides_of(sample)
    lowest, highest = (np.where(sides == side, side * np.inf, sample.values) for side in (-1, 1))
    ranking = Ranking.of(np.stack([lowest, highest]), sample.weights, sample.counts)
    ranges = ranking.quantiles(np.array(probabilities), sample.size).T.tolist()
    for probability, (low, high) in zip(probabilities, ranges, strict=True):
        if low < high:
            curve = curve or kaplan_meier(sample)
            if (curve.detected[1:] < curve.detected[:-1]).any():
                low, high = _from_curve(curve, sides, probability, high)
        yield low, high


def _from_curve(
    curve: Curve, sides: Floats, probability: float, most: float
) -> tuple[float, float]:
    """Read a percentile from the curve, since limits among the detects leave the ranks unknown."""
    rows = curve.shares[:-1].searchsorted([probability - 1e-12, probability + 1e-12])
    first_detect = int(curve.detected.argmax())
    if rows[0] < first_detect:
        return -math.inf, curve.values.item(max(rows[1], first_detect - 1))
    value = float((curve.values[rows] / 2).sum())
    return value, value if sides[curve.order[: rows[1] + 1]].max() <= 0 else max(most, value)


def censored_summary(sample: Sample, percentiles: dict[str, float]) -> Summary:
    """Summarize the values, and say which figures are only bounds."""
    curve, sides = kaplan_meier(sample), sides_of(sample)
    lowest, open_above = curve.values.item(0), sides.max() > 0
    sd = None
    if curve.detected.any():
        found = percentile_ranges(sample, list(percentiles.values()), curve)
        ranges = dict(zip(percentiles, found, strict=True))
        mean, spread = (each.item() for each in moments(curve.values, curve.masses))
        for name, value in (("mean", mean), ("max", curve.values[curve.detected].item(-1))):
            ranges[name] = (value, math.inf if open_above else value)
        sd = None if open_above else spread
    else:
        ranges = dict.fromkeys(("mean", "max", *percentiles), (-math.inf, curve.values.item(-1)))
    first = sides[curve.order[0]]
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
    if sample.detected is not None:
        least = np.where(sample.detected, least, -np.inf)
        most = np.where(sample.detected, most, np.nextafter(values, -np.inf))
    if sample.overrange is not None:
        least = np.where(sample.overrange, np.nextafter(values, np.inf), least)
        most = np.where(sample.overrange, np.inf, most)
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
