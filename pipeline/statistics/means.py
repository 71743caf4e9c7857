"""Means of the values, of their logarithms, of outcomes and of pairs; and the total."""

from dataclasses import replace

import numpy as np

from ..bootstrap.designs import Design
from ..bootstrap.estimator import Estimator
from ..bootstrap.formula import (
    Formula,
    Partials,
    first_two_powers,
    mean_formula,
    sum_or_zero,
    variance_from,
)
from ..bootstrap.moments import Moments, from_moments
from ..model.numerics import magnitude, relative_logs, standardise
from ..model.samples import Floats, Sample
from .definitions import BINARY, LOG, NON_NEGATIVE, POSITIVE, Statistic
from .nondetects import kaplan_meier_mean, mean_pseudo_values, pseudo_logs


def _mean(sample: Sample, design: Design, studentized: bool) -> Estimator:
    if sample.detected is not None and design.independent:
        return kaplan_meier_mean(sample, design)
    return Moments(mean_formula(mean_pseudo_values(sample)), design, studentized)


def _geometric_mean(sample: Sample) -> Formula:
    centre, logs = pseudo_logs(sample)
    return Formula(
        lambda rows: [logs[:, rows]],
        lambda means, size: centre * np.exp(means[0]),
        lambda means, value: (value, [1.0]),
    )


def _lognormal_mean(sample: Sample) -> Formula:
    centre, logs = relative_logs(sample.values)
    return Formula(
        first_two_powers(logs),
        lambda means, size: centre * np.exp(means[0] + variance_from(means[0], means[1]) / 2),
        lambda means, value: (value, [1 - means[0], 0.5]),
    )


def _lognormal_mean_for_scipy(values: Floats, axis: int) -> Floats:
    logs = np.log(values)
    return np.exp(log_of_mean(logs.mean(axis), logs.var(axis)))


def _ratio_of_means(sample: Sample) -> Formula:
    x_centre, x_scale, x = standardise(sample.values)
    y_centre, y_scale, y = standardise(sample.second)

    def gradient(means: Floats, value: Floats) -> tuple[Floats, Partials]:
        return x_scale / (y_centre + y_scale * means[1]), [1.0, -value * y_scale / x_scale]

    return Formula(
        lambda rows: [x[:, rows], y[:, rows]],
        lambda means, size: (
            (x_centre + x_scale * means[0]) / sum_or_zero(y_centre, y_scale * means[1])
        ),
        gradient,
    )


def _total(sample: Sample) -> Formula:
    """Sum the values, each times its weight (Horvitz and Thompson, 1952)."""
    scale = magnitude(sample.values)
    weight = sample.mean_weight  # a design's weights have a mean of one
    return Formula(
        lambda rows: [sample.values[:, rows] / scale],
        lambda sums, size: weight * scale * sums[0],
        lambda sums, value: (weight * scale, [1.0]),
        summed=True,
    )


def log_of_mean(mean: Floats, variance: Floats) -> Floats:
    return mean + variance / 2


MEAN = Statistic(
    "mean",
    "mean",
    "x̄ = Σxᵢ / n",
    _mean,
    np.mean,
    censorable=True,
    weighable=True,
    locates=True,
    is_mean=True,
    lognormal=log_of_mean,
)

DEFINITIONS = (
    MEAN,
    Statistic(
        "geometric_mean",
        "geometric mean",
        "exp(Σ ln xᵢ / n)",
        from_moments(_geometric_mean),
        lambda x, axis: np.exp(np.log(x).mean(axis)),
        domain=POSITIVE,
        censorable=True,
        weighable=True,
        bounds=NON_NEGATIVE,
        scale=LOG,
        locates=True,
    ),
    Statistic(
        "lognormal_mean",
        "lognormal mean",
        "exp(m + v/2), with m the mean and v the variance (divisor n) of the logarithms",
        from_moments(_lognormal_mean),
        _lognormal_mean_for_scipy,
        domain=POSITIVE,
        weighable=True,
        bounds=NON_NEGATIVE,
        scale=LOG,
        locates=True,
        assumes="lognormal",
        lognormal=log_of_mean,
    ),
    Statistic(
        "proportion",
        "proportion",
        "(number of ones) / n",
        from_moments(mean_formula),
        np.mean,
        unit="share",
        domain=BINARY,
        censorable=True,
        weighable=True,
        bounds=(0.0, 1.0),
    ),
    Statistic(
        "mean_difference",
        "mean difference",
        "Σ(xᵢ − yᵢ) / n",
        from_moments(mean_formula),
        np.mean,
        subject="{label} ({x} minus {y})",
        no_effect=0.0,
        paired=True,
        compares_pairs=True,
        prepare=lambda pairs: replace(pairs, values=pairs.values - pairs.second, paired=None),
        weighable=True,
        locates=True,
        is_mean=True,
    ),
    Statistic(
        "ratio_of_means",
        "ratio of means",
        "x̄ / ȳ",
        from_moments(_ratio_of_means),
        lambda x, y, axis: x.mean(axis) / y.mean(axis),
        subject="{label} ({x} over {y})",
        unit="none",
        no_effect=1.0,
        paired=True,
        weighable=True,
        scale=LOG,
        compares_pairs=True,
        denominator=lambda pairs: pairs.second,
    ),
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
