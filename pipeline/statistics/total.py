"""The sum of the values, each times its weight (Horvitz and Thompson, 1952)."""

import numpy as np

from ..bootstrap.formula import Formula
from ..bootstrap.moments import from_moments
from ..model.numerics import magnitude
from ..model.samples import Sample
from .definitions import Statistic
from .means import log_of_mean


def _total(sample: Sample) -> Formula:
    scale = magnitude(sample.values)
    # A design's weights have a mean of one.
    weight = 1.0 if sample.weights is None else np.average(sample.weights, weights=sample.counts)
    return Formula(
        lambda rows: [sample.values[:, rows] / scale],
        lambda sums, size: weight * scale * sums[0],
        lambda sums, value: (weight * scale, [1.0]),
        summed=True,
    )


DEFINITIONS = (
    Statistic(
        "total",
        "total",
        "Σxᵢ",
        from_moments(_total),
        np.sum,
        weighable=True,
        summed=True,
        lognormal=log_of_mean,
    ),
)
