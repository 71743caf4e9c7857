"""Pearson's correlation of the values, and Spearman's of their ranks."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from ..bootstrap.compiled import Kernel
from ..bootstrap.designs import Design
from ..bootstrap.estimator import Estimates, Estimator
from ..bootstrap.formula import Formula, Partials, Size, variance_from
from ..bootstrap.moments import from_moments
from ..model.numerics import Indices, standardise
from ..model.samples import Floats, Ints, Sample
from .definitions import FISHER, Statistic


def _correlation(sample: Sample) -> Formula:
    xs, ys = standardise(sample.values)[2], standardise(sample.second)[2]

    def features(rows: slice | Ints) -> list[Floats]:
        x, y = xs[:, rows], ys[:, rows]
        return [x, y, x * x, y * y, x * y]

    def value(means: Floats, size: Size) -> Floats:
        x, y, xx, yy, xy = means
        spreads = np.sqrt(variance_from(x, xx) * variance_from(y, yy))
        return np.where(spreads > 0, np.clip((xy - x * y) / spreads, -1, 1), np.nan)

    def gradient(means: Floats, value: Floats) -> tuple[float, Partials]:
        x, y, xx, yy, _ = means
        by_xx, by_yy = value / (-2 * variance_from(x, xx)), value / (-2 * variance_from(y, yy))
        by_xy = 1 / np.sqrt(variance_from(x, xx) * variance_from(y, yy))
        return 1.0, [-y * by_xy - 2 * x * by_xx, -x * by_xy - 2 * y * by_yy, by_xx, by_yy, by_xy]

    return Formula(features, value, gradient)


class _Spearman(Estimator):
    def __init__(self, sample: Sample, design: Design, studentized: bool) -> None:
        super().__init__(design)
        self._x, self._y = _dense_ranks(sample.values), _dense_ranks(sample.second)

    def weighted(self, counts: Ints) -> Estimates:
        return Estimates(_rank_correlations(self._x, self._y, counts).clip(-1, 1))


def _dense_ranks(values: Floats) -> Indices:
    """Number each sample's distinct values from zero, in rising order."""
    order = values.argsort()
    ordered = np.take_along_axis(values, order, axis=-1)
    steps = np.diff(ordered, prepend=ordered[:, :1]) > 0
    ranks = np.empty(values.shape, np.uint32)
    np.put_along_axis(ranks, order, steps.cumsum(axis=-1), axis=-1)
    return ranks


@Kernel
def _rank_correlations(x: Indices, y: Indices, counts: Ints) -> Floats:
    """Correlate the ranks in each resample, as twice their distances from the middle rank."""
    correlations, rows = np.empty((len(x), len(counts))), x.shape[1]
    x_ranks, y_ranks = np.empty(rows, np.int64), np.empty(rows, np.int64)
    for resample in range(len(counts)):
        held = counts[resample]
        size = held.sum()
        for sample in range(len(x)):
            xs, ys = x[sample], y[sample]
            x_ranks[:] = y_ranks[:] = 0
            for row in range(rows):  # these first count the ties of each distinct value
                x_ranks[xs[row]] += held[row]
                y_ranks[ys[row]] += held[row]
            x_before = y_before = -size
            for value in range(rows):
                x_tied, y_tied = x_ranks[value], y_ranks[value]
                x_ranks[value], y_ranks[value] = x_before + x_tied, y_before + y_tied
                x_before, y_before = x_before + 2 * x_tied, y_before + 2 * y_tied
            xx = xy = yy = 0.0
            for row in range(rows):
                a, b, n = float(x_ranks[xs[row]]), float(y_ranks[ys[row]]), float(held[row])
                xx, xy, yy = xx + n * a * a, xy + n * a * b, yy + n * b * b
            correlations[sample, resample] = xy / np.sqrt(xx * yy)
    return correlations


def _scipy_form(x: Floats, y: Floats, axis: int) -> Any:
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).mean(axis) / x.std(axis) / y.std(axis)


_PEARSON = Statistic(
    "correlation",
    "correlation",
    "r = Σ(xᵢ − x̄)(yᵢ − ȳ) / √(Σ(xᵢ − x̄)² Σ(yᵢ − ȳ)²)",
    from_moments(_correlation),
    _scipy_form,
    subject="{label} between {x} and {y}",
    unit="none",
    no_effect=0.0,
    effect="relation",
    paired=True,
    weighable=True,
    bounds=(-1.0, 1.0),
    scale=FISHER,
    is_correlation=True,
    cost=(250, 1.5),
)

DEFINITIONS = (
    _PEARSON,
    replace(
        _PEARSON,
        name="spearman",
        label="rank correlation",
        formula="the correlation of the ranks, tied values sharing their mean rank",
        estimator=_Spearman,
        scipy_form=lambda x, y, axis: _scipy_form(
            scipy.stats.rankdata(x, axis=axis), scipy.stats.rankdata(y, axis=axis), axis
        ),
        of_ranks=True,
        weighable=False,
        error_formula=None,
        cost=(60, 3.0),
    ),
)
