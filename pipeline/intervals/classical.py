"""Intervals for a mean from a formula."""

from functools import lru_cache

import numpy as np
import scipy

from ..summarize.censored import kaplan_meier, moments
from ..summarize.fits import gamma_shape
from .evidence import OUTWARD, Evidence, Limits
from .land import land_limits
from .method import ERROR_FORMULA, INDEPENDENCE, ONE_SAMPLE, POSITIVE_VALUES, Method, Need

PROUCL = "proucl"  # to recommend by its rules
# What they choose among, for a mean and for a percentile; and last, bootreport's own choice.
PROUCL_METHODS = (
    ("student_t", "gamma", "gamma_adjusted", "land", "bootstrap_t", "guarded_t"),
    (
        "normal_tolerance",
        "gamma_tolerance",
        "lognormal_tolerance",
        "order_statistic",
        "interpolated",
    ),
)

_PROUCL = "US EPA (2022), ProUCL 5.2 Technical Guide, EPA/600/R-22/190"
# A contrast that divides by the spread is no mean, and has no such limits.
_FORMULA = (
    ERROR_FORMULA,
    Need(lambda setting: not (setting.contrast and callable(setting.contrast.estimator)), None),
)
_PLAIN_AND_POSITIVE = (
    Need(lambda setting: not setting.overrange, "needs_measured_values"),
    ONE_SAMPLE,
    INDEPENDENCE,
    POSITIVE_VALUES,
)
_TABULATED_SIZES = np.array([5, 10, 20, 40])


def student_t(evidence: Evidence) -> Limits:
    return Limits(evidence.distribution.estimate + OUTWARD * evidence.t * evidence.error)


def clt(evidence: Evidence) -> Limits:
    return Limits(evidence.distribution.estimate + OUTWARD * evidence.z * evidence.error)


def chebyshev(evidence: Evidence) -> Limits:
    reach = np.sqrt(1 / evidence.tail - 1)
    return Limits(evidence.distribution.estimate + OUTWARD * reach * evidence.error)


def land(evidence: Evidence) -> Limits:
    return Limits(land_limits(evidence))


def gamma(evidence: Evidence) -> Limits:
    return _gamma(evidence, evidence.tail)


def gamma_adjusted(evidence: Evidence) -> Limits:
    return _gamma(evidence, adjusted_tail(evidence.tail, evidence.samples[0].size))


@lru_cache(maxsize=256)
def adjusted_tail(tail: float, size: int) -> float:
    """Give Grice and Bain's adjusted level, read from their table as ProUCL reads it.

    The table holds, to four places, the normal tail beyond t * sqrt(n / (n - 1)).
    """
    sizes = np.append(_TABULATED_SIZES, size)
    *exact, own = scipy.special.ndtr(
        scipy.special.stdtrit(sizes - 1, tail) * np.sqrt(sizes / (sizes - 1))
    )
    table = np.where(np.array(exact) > 0.0009, np.round(exact, 4), exact)
    if size < _TABULATED_SIZES[0]:
        return float(own)
    if size > _TABULATED_SIZES[-1]:
        return float(tail - (tail - table[-1]) * _TABULATED_SIZES[-1] / size)
    return float(np.interp(size, _TABULATED_SIZES, table))


def _gamma(evidence: Evidence, tail: float) -> Limits:
    values, size, counts = evidence.values, evidence.samples[0].size, evidence.samples[0].counts
    if evidence.censored:  # from the Kaplan-Meier mean and variance, as ProUCL does
        curve = kaplan_meier(evidence.samples[0])
        mean, sd = moments(np.atleast_2d(curve.values), curve.masses)
        shape = size * (mean / sd) ** 2
    else:
        shape = ((size - 3) * gamma_shape(values, counts) + 2 / 3)[:, None]  # of the sum, unbiased
    cuts = np.hstack(
        [scipy.special.gammainccinv(shape, tail), scipy.special.gammaincinv(shape, tail)]
    )
    return Limits(evidence.distribution.estimate * (shape / cuts))


METHODS = (
    Method(
        "student_t",
        "Student t",
        "The estimate plus or minus a t quantile times the standard error.",
        merit="It is exact for normal data.",
        reference=_PROUCL,
        rank=10,
        limits=student_t,
        suits=lambda statistic: statistic.is_mean or statistic.summed,
        needs=_FORMULA,
        assumes="normal",
    ),
    Method(
        "clt",
        "Central limit",
        "The estimate plus or minus a normal quantile times the standard error.",
        merit="It needs only the standard error.",
        reference=_PROUCL,
        rank=16,
        limits=clt,
        suits=lambda statistic: statistic.is_mean or statistic.summed,
        needs=_FORMULA,
    ),
    Method(
        "land",
        "Land",
        "Exact for the mean of a lognormal population.",
        merit="It is exact for lognormal data.",
        reference="Land (1971), Annals of Mathematical Statistics 42",
        rank=8,
        limits=land,
        suits=lambda statistic: statistic.is_plain_mean or statistic.assumes == "lognormal",
        needs=_PLAIN_AND_POSITIVE,
        assumes="lognormal",
    ),
    Method(
        "gamma",
        "Gamma",
        "Chi-square limits for the mean of a gamma population.",
        merit="It suits data that follow a gamma distribution.",
        reference=_PROUCL,
        rank=12,
        limits=gamma,
        suits=lambda statistic: statistic.is_plain_mean,
        needs=_PLAIN_AND_POSITIVE,
        assumes="gamma",
    ),
    Method(
        "gamma_adjusted",
        "Adjusted gamma",
        "The gamma limits, at a level adjusted for the shape being estimated.",
        merit="It suits data that follow a gamma distribution.",
        reference=f"Grice and Bain (1980), JASA 75; {_PROUCL}",
        rank=9,
        limits=gamma_adjusted,
        suits=lambda statistic: statistic.is_plain_mean,
        needs=_PLAIN_AND_POSITIVE,
        assumes="gamma",
    ),
    Method(
        "chebyshev",
        "Chebyshev",
        "A cautious bound from Chebyshev's inequality and the estimated standard error.",
        merit="It errs on the side of caution.",
        reference=_PROUCL,
        rank=14,
        limits=chebyshev,
        suits=lambda statistic: statistic.is_plain_mean,
        needs=(ONE_SAMPLE, INDEPENDENCE, ERROR_FORMULA),
        conservative=True,
    ),
)
