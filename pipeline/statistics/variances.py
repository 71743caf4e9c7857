"""The standard deviation, the variance and the coefficient of variation."""

from functools import partial

import numpy as np

from ..bootstrap.formula import (
    Formula,
    Partials,
    Size,
    first_two_powers,
    sum_or_zero,
    variance_from,
)
from ..bootstrap.moments import from_moments
from ..model.numerics import standardise
from ..model.samples import Floats, Sample
from .definitions import LOG, NON_NEGATIVE, Statistic
from .means import log_of_mean


def _variance(sample: Sample) -> Formula:
    _, scale, x = standardise(sample.values)
    return Formula(
        first_two_powers(x),
        lambda means, size: scale * _unbiased(means, size) * scale,
        lambda means, value: (value, _log_variance_partials(means)),
    )


def _sd(sample: Sample) -> Formula:
    _, scale, x = standardise(sample.values)
    return Formula(
        first_two_powers(x),
        lambda means, size: scale * np.sqrt(_unbiased(means, size)),
        lambda means, value: (value / 2, _log_variance_partials(means)),
    )


def _cv(sample: Sample) -> Formula:
    centre, scale, x = standardise(sample.values)

    def gradient(means: Floats, value: Floats) -> tuple[Floats, Partials]:
        first, second = _log_variance_partials(means)
        return value / 2, [first - 2 / (centre / scale + means[0]), second]

    def cv(means: Floats, size: Size) -> Floats:
        return np.sqrt(_unbiased(means, size)) / np.abs(sum_or_zero(centre / scale, means[0]))

    return Formula(first_two_powers(x), cv, gradient)


def _unbiased(means: Floats, size: Size) -> Floats:
    return np.asarray(variance_from(means[0], means[1]) * np.divide(size, size - 1))


def _log_variance_partials(means: Floats) -> list[Floats]:
    inverse = 1 / variance_from(means[0], means[1])
    return [-2 * means[0] * inverse, inverse]


def _log_of_cv(mean: Floats, variance: Floats) -> Floats:
    return np.asarray(np.log(np.expm1(variance)) / 2)


def _log_of_sd(mean: Floats, variance: Floats) -> Floats:
    return log_of_mean(mean, variance) + _log_of_cv(mean, variance)


DEFINITIONS = (
    Statistic(
        "sd",
        "standard deviation",
        "s = √(Σ(xᵢ − x̄)² / (n − 1))",
        from_moments(_sd),
        partial(np.std, ddof=1),
        weighable=True,
        lognormal=_log_of_sd,
        bounds=NON_NEGATIVE,
        scale=LOG,
    ),
    Statistic(
        "variance",
        "variance",
        "s² = Σ(xᵢ − x̄)² / (n − 1)",
        from_moments(_variance),
        partial(np.var, ddof=1),
        unit="squared",
        weighable=True,
        lognormal=lambda mean, variance: 2 * _log_of_sd(mean, variance),
        bounds=NON_NEGATIVE,
        scale=LOG,
    ),
    Statistic(
        "cv",
        "coefficient of variation",
        "s / |x̄|",
        from_moments(_cv),
        lambda x, axis: x.std(axis, ddof=1) / abs(x.mean(axis)),
        unit="none",
        weighable=True,
        lognormal=_log_of_cv,
        bounds=NON_NEGATIVE,
        scale=LOG,
        denominator=lambda sample: sample.values,
    ),
)
