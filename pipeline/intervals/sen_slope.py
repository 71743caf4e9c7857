"""Sen's slope and its limits: order statistics of the slopes between all pairs, in time n log n.

Two rows change places, in the order of their residuals from a line, just as the line's slope
passes theirs. So a merge sort counts the pairs under one slope, and lists those between two
(Dillencourt, Mount and Netanyahu, 1992).

A pair with a value known only by a limit has a range of slopes. Each pair therefore gives two
*ends*, which are equal if both values were measured and may be infinite if not. The median of the
ends is the slope of Akritas, Theil and Sen.
"""

import math
from typing import NamedTuple

import numpy as np

from ..bootstrap.compiled import Kernel
from ..model.counts import run_starts
from ..model.numerics import dot
from ..model.samples import Floats, Ints, Sample
from ..summarize.censored import shares_under_and_over
from ..summarize.serial import elapsed, times_of

_FEW_ROWS = 400  # of which all pairs are listed
_MOST_LISTED = 2**23  # pairs; of more, an evenly spaced selection is listed
_MOST_IN_PILOT = 2**21
_PILOT_ERRORS = 6  # by which a bracket is widened; it misses less than once in 100 million


class Series(NamedTuple):
    """Rows in order of time, and of value where they share one."""

    times: Floats
    values: Floats
    censoring: Floats  # -1 where the truth is under the value, 1 where it is over, else 0

    @staticmethod
    def of(sample: Sample) -> "Series":
        times = elapsed(times_of(sample), times_of(sample).min())
        series = Series(times, sample.values, sample.censoring)
        if (times[1:] > times[:-1]).all():
            return series
        order = sample.values.argsort()
        return series.take(order[times[order].argsort(kind="stable")])

    def take(self, rows: np.ndarray | slice) -> "Series":
        return Series(*(column[rows] for column in self))

    @property
    def runs(self) -> Ints:
        """The row at which each distinct time starts."""
        return run_starts(self.times)

    @property
    def pairs(self) -> int:
        """The number of pairs of rows whose times differ."""
        runs = self.runs
        return int((np.diff(runs, append=len(self.times)) * runs).sum())

    def residuals(self, slope: float) -> Sample:
        values = self.values - slope * self.times
        if not self.censoring.any():
            return Sample(values)
        sample = Sample(values, detected=self.censoring >= 0, overrange=self.censoring > 0)
        return sample.take(slice(None))  # which drops a column that marks no row


def sen_slope(series: Series, z: float) -> Floats:
    """Return the lower limit, the slope and the upper limit, for independent values (Sen, 1968)."""
    pairs = math.ceil(z * math.sqrt(_variance_of_kendall(series)))
    ranks = series.pairs + np.array([-pairs - 1, -1, 0, pairs])
    lower, under, over, upper = ends_at(series, ranks).tolist()
    return np.array([lower, under / 2 + over / 2, upper])


def _variance_of_kendall(series: Series) -> float:
    """Return the variance of Kendall's S over all orders of the values, with ties or censoring."""
    size = len(series.values)
    under, over = shares_under_and_over(series.residuals(0))
    value_pairs = size * float((under + over).sum())
    value_triples = size**2 * float(dot(under - over, under - over)) - value_pairs
    earlier = series.runs.astype(float)
    counts, time_pairs = np.diff(earlier, append=size), 2.0 * series.pairs
    time_triples = float(dot(counts, (2 * earlier + counts - size) ** 2)) - time_pairs
    pairs = size * (size - 1)
    return (value_triples * time_triples / max(size - 2, 1) + value_pairs * time_pairs / 2) / pairs


def ends_at(series: Series, ranks: Ints) -> Floats:
    """Return the ends at these ranks, from zero. There are twice as many ends as pairs."""
    floors, ceilings = (_bounded_pairs(series, side) for side in (-1, 1))
    ranks, finite = ranks - (series.pairs - floors), floors + ceilings
    found = np.where(ranks < 0, -np.inf, np.inf)
    inside = (ranks >= 0) & (ranks < finite)
    if inside.any():
        ends, places = _listed(series, ranks[inside], finite)
        ends.sort()
        found[inside] = ends[np.clip(places, 0, len(ends) - 1)]
    return found


def _bounded_pairs(series: Series, side: int) -> int:
    """Count the pairs whose slope is bounded on one side."""
    runs, censoring = series.runs, series.censoring
    earlier, later = (np.add.reduceat(censoring != s, runs, dtype=int) for s in (-side, side))
    return int((earlier.cumsum()[:-1] * later[1:]).sum())


def _listed(series: Series, ranks: Ints, finite: int) -> tuple[Floats, Ints]:
    """Return finite ends around the ranks wanted, and those ranks' places among them."""
    size = len(series.values)
    if size <= _FEW_ROWS:
        return _finite_ends(series, *np.tri(size, k=-1, dtype=bool).nonzero()), ranks
    low, high = _bracket(series, ranks / finite)
    order, passed = _passed(series, low)
    under = passed
    # A pair has two finite ends if both rows were measured, none if both are open on the same
    # side, and otherwise one.
    for side, sign in ((0, 1), (-1, -1), (1, -1)):
        rows = series.censoring == side
        under += sign * (passed if rows.all() else _passed(series.take(rows), low)[1])
    room = min(_MOST_LISTED, series.pairs)
    _, _, pairs, step = _merge_sort((series.values - high * series.times)[order], order, room)
    return _finite_ends(series, *pairs), (ranks - under) // step


def _finite_ends(series: Series, first: Ints, second: Ints) -> Floats:
    times, values, censoring = series
    gaps = times[first] - times[second]
    one, other = censoring[first], censoring[second]
    count = ((one * other <= 0).astype(np.int8) + ((one == 0) & (other == 0))) * (gaps != 0)
    return np.asarray(((values[first] - values[second]) / np.where(count, gaps, 1)).repeat(count))


def _bracket(series: Series, shares: Floats) -> tuple[float, float]:
    """Find, from random pairs, two slopes between which those shares of the finite ends lie."""
    times, values, _ = series
    drawn = min(16 * len(times), _MOST_IN_PILOT)
    pilot = _finite_ends(series, *np.random.default_rng(0).integers(len(times), size=(2, drawn)))
    pilot.sort()
    margin = _PILOT_ERRORS * np.sqrt(len(pilot) / 2) + 1
    places = np.array([shares.min(), shares.max()]) * len(pilot) + [-margin, margin]
    steepest = 2 * np.ptp(values) / np.diff(times[series.runs]).min()
    padded = np.concatenate([[-steepest], pilot, [steepest]])
    low, high = padded[np.clip(places + 1, 0, len(pilot) + 1).astype(int)]
    # Many pairs can share one slope, and rounding must not decide on which side they fall.
    clearance = 1e-9 * (high - low + abs(low) + abs(high) + np.abs(values).max() / times[-1])
    return low - clearance, high + clearance


def _passed(series: Series, slope: float) -> tuple[Ints, int]:
    """Order the rows by their residuals from a slope, and count the pairs that are less steep."""
    residuals = series.values - slope * series.times
    return _merge_sort(residuals, np.arange(len(residuals)), 0)[:2]


@Kernel
def _merge_sort(keys: Floats, rows: Ints, room: int) -> tuple[Ints, int, Ints, int]:
    """Sort rows by their keys, overwriting both.

    Also count the pairs that change places, and list every `step`-th, as many as there is room for.
    """
    size, width = len(keys), 1
    merged_keys, merged_rows = np.empty_like(keys), np.empty_like(rows)
    pairs = np.empty((2, room), np.int32)
    count, listed, step = 0, 0, 1
    while width < size:
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            left, right, place = start, middle, start
            while left < middle and right < stop:
                overtakes = keys[right] < keys[left]
                source = right if overtakes else left
                merged_keys[place], merged_rows[place] = keys[source], rows[source]
                count += overtakes * (middle - left)
                while room and listed * step < count:
                    if listed == room:
                        listed, step = (room + 2) // 3, 3 * step
                        for kept in range(listed):
                            pairs[0, kept], pairs[1, kept] = pairs[0, 3 * kept], pairs[1, 3 * kept]
                    else:
                        pairs[0, listed] = rows[middle - (count - listed * step)]
                        pairs[1, listed] = rows[right]
                        listed += 1
                left, right, place = left + 1 - overtakes, right + overtakes, place + 1
            for source in range(left, middle) if left < middle else range(right, stop):
                merged_keys[place], merged_rows[place] = keys[source], rows[source]
                place += 1
        keys, merged_keys, rows, merged_rows = merged_keys, keys, merged_rows, rows
        width *= 2
    return rows, count, pairs[:, :listed], step  # type: ignore[return-value]
