"""Reduce a sample and its replicates to what the pages show."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import scipy

from .model.figures import (
    Band,
    DotColumns,
    Extent,
    FigureData,
    Histogram,
    Points,
    QuantilePlot,
    Range,
)
from .model.numerics import quantile
from .model.results import Described, Estimated, Result
from .model.samples import Bools, Floats, Group, Ints, Sample
from .statistics import CONTRASTS, statistic_named

MOST_LISTED = 100
_MOST_BINS = 40
_MOST_DOTS = 200
_MOST_QUANTILES = 100
_MOST_COLUMNS = 60
_STAND_INS = 4000  # equal parts into which weighted or counted values are cut


def figure_data_of(group: Group, result: Result, full: bool, list_all: bool = False) -> FigureData:
    """Give what a result's row in a table needs and, if `full`, the data of its figures."""
    rows = slice(None if list_all else MOST_LISTED)
    listed = Group(group.sample.take(rows), baseline=group.baseline and group.baseline.take(rows))
    figure_data = FigureData(listed, _extent(group))
    if not full or group.withheld or not all(len(side.values) for side in group.samples):
        return figure_data
    statistic = statistic_named(result.statistic)
    sides = [statistic.prepare(side) if statistic.prepare else side for side in group.samples]
    sample, ordered = sides[0], [_sorted(side) for side in sides]
    analysed, analysed_in_order = sample, ordered[0]
    if subtracted := _is_mean_of_differences(group, result):
        analysed = replace(sample, values=sample.values - sides[1].values)
        analysed_in_order = _sorted(analysed)
    is_series = result.design.scheme == "block" or result.has_note("autocorrelation")
    return replace(
        figure_data,
        data=_histogram(analysed_in_order, analysed),
        differences=subtracted or statistic.prepare is not None,
        replicates=_histogram_of_replicates(result.replicates),
        quantiles=_quantile_plot(analysed_in_order, statistic.logarithmic),
        sides=tuple(_thinned(each, side.size) for each, side in zip(ordered, sides, strict=True)),
        pairs=_pairs(group),
        band=_fitted_line(sample, result) if statistic.is_slope else result.band,
        series=tuple(map(_series, sides)) if is_series or sample.times is not None else (),
        columns=_columns(sample, group),
    )


def _is_mean_of_differences(group: Group, result: Described) -> bool:
    """Whether it is a difference between matched means, none of whose values is a mere limit."""
    if not (group.matched and result.comparison) or any(each.censored for each in group.samples):
        return False
    contrast = CONTRASTS[result.comparison.contrast]
    return statistic_named(result.statistic).is_mean and contrast.keeps_unit


def _extent(group: Group) -> Extent:
    sample = group.sample
    values, detected = sample.values, sample.detected
    detects = values if detected is None else values[detected]
    name = row = None
    if len(detects):
        at = (values if detected is None else np.where(detected, values, -np.inf)).argmax()
        name = None if sample.names is None else str(sample.names[at])
        row = None if sample.rows is None else int(sample.rows[at])
    limits = None if detected is None else _range(values[~detected])
    return Extent(_range(detects), limits, name, row)


def _range(values: Floats) -> Range | None:
    return (float(values.min()), float(values.max())) if len(values) else None


def _row_weights(sample: Sample) -> Floats | None:
    """Give each row's weight times its count, or None if the sample has neither."""
    factors = [column for column in (sample.weights, sample.counts) if column is not None]
    return np.prod(factors, axis=0, dtype=float) if factors else None


def _hollow(sample: Sample) -> Bools | None:
    """Say which values are known only by a limit."""
    if sample.detected is None:
        return sample.overrange
    return ~sample.detected if sample.overrange is None else ~sample.detected | sample.overrange


def _sorted(sample: Sample) -> Sample:
    """Sort the values. Weighted or counted ones give way to stand-ins of equal weight."""
    mass = _row_weights(sample)
    if mass is None and not sample.censored:
        return Sample(np.sort(sample.values))
    order = np.argsort(sample.values, kind="stable")
    if mass is not None:
        parts, total = min(sample.size, _STAND_INS), np.cumsum(mass[order])
        order = order[np.searchsorted(total, (np.arange(parts) + 0.5) * (total[-1] / parts))]
    return sample.take(order)


def _histogram_of_replicates(ordered: Floats | None) -> Histogram | None:
    if ordered is None or not (finite := np.isfinite(ordered)).any() or ordered[0] == ordered[-1]:
        return None
    replicates = Sample(ordered[finite])
    return _histogram(replicates, replicates)


def _histogram(ordered: Sample, sample: Sample) -> Histogram:
    """Bin a sample. The bins are chosen from `ordered`, the same sample after `_sorted`."""
    values, mass = ordered.values, _row_weights(sample)
    first, last = _usual_range(values)
    # Positive values with a long tail fit whole on a logarithmic axis.
    logarithmic = bool(sample.values.min() > 0 and max(last, 30 * values[0]) < values[-1])
    scaled, binned = values, sample.values
    if logarithmic:
        scaled, binned = np.log10(scaled), np.log10(binned)
        first, last = _usual_range(scaled)
    edges, discrete = _edges(scaled[(first <= scaled) & (scaled <= last)])

    def densities(rows: Bools | slice) -> Floats:
        weights = None if mass is None else mass[rows] / mass.mean()
        sums = np.histogram(binned[rows], edges, weights=weights)[0]
        return np.asarray(sums / len(binned) / np.diff(edges))

    hollow, beyond = _hollow(sample), (binned < edges[0]) | (binned > edges[-1])
    return Histogram(
        edges=10**edges if logarithmic else edges,
        densities=densities(slice(None)),
        p90=quantile(values, 0.9),
        logarithmic=logarithmic,
        discrete=discrete,
        censored=None if hollow is None else densities(hollow),
        outside=sample.count(beyond),
    )


def _usual_range(ordered: Floats) -> Range:
    """Give the range without stray values, which would squeeze all the others into one bar."""
    low, high = quantile(ordered, 0.1), quantile(ordered, 0.9)
    room = 4 * (high - low) or math.inf
    return max(float(ordered[0]), low - room), min(float(ordered[-1]), high + room)


def _edges(ordered: Floats) -> tuple[Floats, bool]:
    """Give the edges of the bins, and whether each bin holds one possible value."""
    low, high = float(ordered[0]), float(ordered[-1])
    span = high - low
    if span <= 256 * math.ulp(max(abs(low), abs(high), 1e-280)):
        half = abs(low) / 100 if abs(low) > 1e-280 else 0.5
        return np.array([low - half, high + half]), True
    wanted = min(_MOST_BINS, max(6, round(2.6 * len(ordered) ** (1 / 3))))
    gaps = np.diff(ordered)
    gaps = gaps[gaps > span * 1e-6]
    step = float(gaps.min()) if len(gaps) else span / wanted
    steps = round(span / step)
    on_grid = steps < 2000 and bool(np.allclose(gaps / step, np.round(gaps / step), atol=1e-3))
    if on_grid and len(gaps) < len(ordered) - 1:
        # Bins of a whole number of steps, or tied values would draw a comb.
        each = 1 if steps <= max(15, 1.5 * wanted) else math.ceil(steps / wanted)
        return low - step / 2 + each * step * np.arange(steps // each + 2), each == 1
    decade = 10.0 ** math.floor(math.log10(span / wanted))
    width = decade * min(
        (1, 2, 2.5, 5, 10), key=lambda m: abs(math.log(m * decade * wanted / span))
    )
    start = min(low, math.floor(low / width) * width)
    return start + width * np.arange(math.floor((high - start) / width + 1e-9) + 2), False


def _quantile_plot(ordered: Sample, logarithmic: bool) -> QuantilePlot | None:
    n, values = len(ordered.values), ordered.values
    if n < 3 or values[0] == values[-1]:
        return None
    if logarithmic := bool(logarithmic and values[0] > 0):
        values = np.log(values)
    ranks = np.arange(n)
    if n > _MOST_DOTS:
        # Even steps in the normal score keep every point of the tails.
        edge = scipy.special.ndtri(0.5 / n)
        shares = scipy.special.ndtr(np.linspace(edge, -edge, _MOST_QUANTILES))
        ranks = np.unique((shares * n).astype(np.int64))
    scores = scipy.special.ndtri((ranks + 0.625) / (n + 0.25))  # Blom's
    q1, q3 = quantile(values, 0.25), quantile(values, 0.75)
    return QuantilePlot(
        Points(scores, values[ranks], n, _hollow(ordered.take(ranks))),
        (q1 / 2 + q3 / 2, (q3 - q1) / (2 * scipy.special.ndtri(0.75))),
        logarithmic,
    )


def _thinned(ordered: Sample, total: int) -> Points:
    """Keep values at even steps of rank."""
    count = len(ordered.values)
    ranks = _evenly(count, count if count <= 2 * _MOST_DOTS else _MOST_DOTS)
    kept = ordered.take(ranks)
    return Points(ranks.astype(float), kept.values, total, _hollow(kept))


def _pairs(group: Group) -> Points | None:
    y = group.sample.values
    x = group.baseline.values if group.matched and group.baseline else group.sample.paired
    if x is None:
        return None
    kept = np.union1d(_evenly(len(x)), [x.argmin(), x.argmax(), y.argmin(), y.argmax()])
    return Points(x[kept], y[kept], len(x))


def _fitted_line(sample: Sample, result: Estimated) -> Band | None:
    """Give a slope's line. Its band adds the errors of the level and of the slope, in squares."""
    if result.best is None or result.estimate is None or result.comparison:
        return None
    x, y, mass = sample.second, sample.values, _row_weights(sample)
    x_mean, y_mean = np.average(x, weights=mass), np.average(y, weights=mass)
    scatter = np.average((y - y_mean - result.estimate * (x - x_mean)) ** 2, weights=mass)
    size = result.design.clusters or result.effective_n or result.n
    freedom = max(size - 2, 1)
    tail = (1 - result.level) / (2 if result.side == "two-sided" else 1)
    level_error = scipy.special.stdtrit(freedom, 1 - tail) * math.sqrt(scatter / freedom)
    steps = np.linspace(x.min(), x.max(), 25) - x_mean
    slopes = np.array([limit for limit in result.best.bounds if math.isfinite(limit)])
    if not len(slopes):
        return None
    errors = np.hypot(level_error, steps * np.abs(slopes - result.estimate).max())
    middle = y_mean + result.estimate * steps
    return Band(x_mean + steps, middle, middle - errors, middle + errors)


def _series(sample: Sample) -> Points:
    """Keep the lowest and the highest of each stretch, so that no spike is lost."""
    count = len(sample.values)
    times = np.arange(1.0, count + 1) if sample.times is None else sample.times
    kept = np.argsort(times, kind="stable")
    if count > 2 * _MOST_DOTS:
        values = sample.values[kept]
        cuts = np.linspace(0, count, _MOST_DOTS + 1).astype(np.int64)
        stretches = [(start, values[start:stop]) for start, stop in pairwise(cuts)]
        kept = kept[np.unique([(at + part.argmin(), at + part.argmax()) for at, part in stretches])]
    return Points(times[kept], sample.values[kept], count, _hollow(sample.take(kept)))


def _columns(sample: Sample, group: Group) -> DotColumns | None:
    """Give a column of dots for each cluster or, without clusters, for each stratum."""
    nested = sample.strata if sample.clusters is not None else None
    codes = sample.strata if sample.clusters is None else sample.clusters
    if codes is None:
        return None
    # One label in two strata names two clusters.
    keys = codes if nested is None else nested * (codes.max() + 1) + codes
    _, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
    means = np.bincount(members, sample.values) / np.bincount(members)
    order = np.lexsort((means,) if nested is None else (means, nested[firsts]))
    order = order[_evenly(len(order), _MOST_COLUMNS)]
    places = np.full(len(firsts), -1.0)
    places[order] = np.arange(len(order))
    rows = np.flatnonzero(places[members] >= 0)
    rows = rows[np.argsort(places[members[rows]], kind="stable")]
    rows = rows[_evenly(len(rows), 2 * _MOST_DOTS)]
    hollow = _hollow(sample.take(rows))
    points = Points(places[members[rows]], sample.values[rows], len(codes), hollow)
    names = group.stratum_names if sample.clusters is None else group.cluster_names
    shown = tuple(names[code] for code in codes[firsts[order]]) if names else ()
    widths = Counter(() if nested is None else nested[firsts[order]].tolist())
    strata = [group.stratum_names[code] if group.stratum_names else "" for code in widths]
    return DotColumns(points, shown, tuple(zip(strata, widths.values(), strict=True)), len(firsts))


def _evenly(count: int, most: int = _MOST_DOTS) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
