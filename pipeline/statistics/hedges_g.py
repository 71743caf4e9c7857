"""Hedges' g (1981): a difference in means, in pooled standard deviations, less its bias."""

from typing import Any

import numpy as np
import scipy

from ..bootstrap.formula import CANCELLED, Formula, Partials, Size
from ..bootstrap.moments import from_moments
from ..model.numerics import standardise
from ..model.samples import Floats, Ints, Sample
from .definitions import UNBOUNDED, Contrast


def _hedges_g(both: Sample) -> Formula:
    xs = standardise(both.values)[2]
    in_group = np.broadcast_to(both.columns["in_group"], xs.shape)
    factor = small_sample_factor(both.size) * np.sqrt(1 - 2 / both.size)

    def features(rows: slice | Ints) -> list[Floats]:
        x, inside = xs[:, rows], in_group[:, rows]
        return [inside, inside * x, (1 - inside) * x, x * x]

    def parts(means: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the two means, and the variance within the groups with divisor n."""
        share, inside, outside, square = means
        first, second = inside / share, outside / (1 - share)
        within = square - first * inside - second * outside
        return first, second, within * (within > CANCELLED * square)

    def value(means: Floats, size: Size) -> Floats:
        first, second, within = parts(means)
        return np.asarray(factor * (first - second) / np.sqrt(within))

    def gradient(means: Floats, value: Floats) -> tuple[Floats, Partials]:
        share, (first, second, within) = means[0], parts(means)
        by_within = (second - first) / (2 * within)
        return factor / np.sqrt(within), [
            by_within * (first**2 - second**2) - first / share - second / (1 - share),
            1 / share - 2 * first * by_within,
            -1 / (1 - share) - 2 * second * by_within,
            by_within,
        ]

    return Formula(features, value, gradient)


def small_sample_factor(size: int) -> float:
    half = (size - 2) / 2
    return float(scipy.special.poch(half - 0.5, 0.5) / np.sqrt(half))


def _scipy_form(x: Floats, y: Floats, axis: int) -> Any:
    m, n = x.shape[axis], y.shape[axis]
    pooled = (m * x.var(axis) + n * y.var(axis)) / (m + n - 2)
    return small_sample_factor(m + n) * (x.mean(axis) - y.mean(axis)) / np.sqrt(pooled)


DEFINITIONS = (
    Contrast(
        "hedges_g",
        label="standardised difference in {statistics}",
        formula="Hedges' g: the mean for {group} minus that for {baseline}, over their pooled"
        " standard deviation, with the correction for small samples",
        link="minus",
        no_effect=0.0,
        estimator=from_moments(_hedges_g),
        scipy_form=lambda mean: _scipy_form,
        bounds=lambda bounds: UNBOUNDED,
        suits=lambda statistic: statistic.is_mean,
        takes_blocks=False,
    ),
)
