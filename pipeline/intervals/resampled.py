"""The classical bootstrap intervals (Davison and Hinkley, 1997, chapter 5)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy

from ..bootstrap.distribution import Distribution
from ..model.messages import message
from ..model.numerics import blend
from ..model.samples import Floats, Ints
from .censored import allow_for_censoring
from .evidence import OUTWARD, Evidence, Limits, first_flaws
from .method import ERROR_FORMULA, RESAMPLES, Method, Need

FEWEST_TO_RESAMPLE = 7  # degrees of freedom; with fewer, the resamples are erratic
_DAVISON = "Davison and Hinkley (1997), Bootstrap Methods and their Application, chapter 5"

# A limit's rank varies from seed to seed like a normal variable; these points stand for that.
_NODES = np.array([0, -1.75, -0.95, -0.5, -0.16, 0.16, 0.5, 0.95, 1.75])
_NODES /= _NODES[1:].std()


def percentile(evidence: Evidence) -> Limits:
    distribution = evidence.distribution
    return quantiles(distribution.ordered, distribution.defined, tails(evidence))


def basic(evidence: Evidence) -> Limits:
    estimate = evidence.distribution.estimate
    limits = quantiles(
        evidence.distribution.ordered, evidence.distribution.defined, tails(evidence)[::-1]
    )
    return limits._replace(values=estimate - (limits.values - estimate))


def normal(evidence: Evidence) -> Limits:
    distribution = evidence.distribution
    reach = evidence.z * distribution.standard_error
    squares = distribution.deviations[2] ** 2
    kurtosis = (
        distribution.defined * ((squares**2).sum(axis=-1) / squares.sum(axis=-1) ** 2)[:, None]
    )
    error = reach * np.sqrt(np.maximum(kurtosis - 1, 0) / (4 * distribution.defined))
    return Limits(distribution.estimate + OUTWARD * reach, error.repeat(2, axis=-1))


def bca(evidence: Evidence) -> Limits:
    return _bca(evidence.distribution, evidence.z)


def expanded_bca(evidence: Evidence) -> Limits:
    return _expanded(evidence, _bca)


def expanded_percentile(evidence: Evidence) -> Limits:
    def at(distribution: Distribution, z: Floats | float) -> Limits:
        outermost = 1 / (distribution.defined + 1)
        shares = scipy.special.ndtr(OUTWARD * z).clip(outermost, 1 - outermost)
        return quantiles(distribution.ordered, distribution.defined, shares)

    return _expanded(evidence, at)


def _expanded(evidence: Evidence, at: Callable[[Distribution, Floats], Limits]) -> Limits:
    """Hesterberg's expansion (2015): a t quantile, and the variance that resampling loses."""
    distribution = evidence.distribution
    z = evidence.effective_t * np.sqrt(distribution.inflation / distribution.shrinkage)
    limits = at(distribution, z)
    # The resamples of a few units stop short of any level, and know nothing of time.
    few = np.min(distribution.freedom) < FEWEST_TO_RESAMPLE
    if few or not evidence.independent or any(own.summary.serial for own in evidence.designs):
        reach = OUTWARD * z * distribution.standard_error
        student = np.clip(distribution.estimate + reach, *evidence.question.bounds)
        limits = limits._replace(
            values=OUTWARD * np.maximum(OUTWARD * limits.values, OUTWARD * student)
        )
    return limits._replace(values=allow_for_censoring(evidence, limits.values))


def bootstrap_t(evidence: Evidence) -> Limits:
    distribution = evidence.distribution
    reach, errors, _ = pivot_reach(evidence, distribution.pivots)
    assert errors is not None
    flaws = first_flaws((np.isinf(reach), message("unbounded_pivot")))
    return Limits(
        distribution.estimate + OUTWARD * reach * evidence.error, errors * evidence.error, flaws
    )


def pivot_reach(evidence: Evidence, pivots: Floats) -> Limits:
    """Say how many standard errors below and above the estimate the bootstrap-t limits lie."""
    limits = quantiles(pivots, evidence.distribution.defined, tails(evidence)[::-1])
    return limits._replace(values=-OUTWARD * limits.values)


def tails(evidence: Evidence) -> Floats:
    return np.array([evidence.tail, 1 - evidence.tail])


def quantiles(
    ordered: Floats, count: Ints, shares: Floats, variance: Floats | None = None
) -> Limits:
    """Read limits at rank (B + 1)p. `variance` is B times that of the share that they cut off."""
    share, last = shares[..., None], count[..., None] - 1
    binomial = share * (1 - share)
    spread = np.sqrt((binomial if variance is None else variance[..., None]) / count[..., None])
    growth = np.expm1(_NODES * spread / binomial)  # of the odds, whose logarithm is nearer normal
    wanted = (share + binomial * growth / (1 + share * growth)) * (last + 2) - 1
    ranks = np.fmin(np.fmax(wanted, 0), last)
    below = (ranks + 1e-9).astype(np.int64)
    above = np.ceil(ranks - 1e-9).astype(np.int64)
    rows = np.arange(len(ordered))[:, None, None]
    found = blend(ordered[rows, below], ordered[rows, above], np.subtract(ranks, below))
    shifts = found[..., 1:] - found[..., :1]
    # Past the outermost replicate, the inward shift is all that there is to go by.
    shifts = np.where((ranks == wanted)[..., 1:], shifts, -shifts[..., ::-1])
    shifts -= shifts.sum(axis=-1, keepdims=True) / shifts.shape[-1]
    return Limits(found[..., 0], np.hypot.reduce(shifts, axis=-1) / shifts.shape[-1] ** 0.5)


def _bca(distribution: Distribution, z: Floats | float) -> Limits:
    ordered, count, estimate = distribution.ordered, distribution.defined, distribution.estimate
    # Ties count half, which keeps the interval of negated data the mirror of this one.
    under = (ordered < estimate - distribution.rounding).sum(axis=-1, keepdims=True)
    over = (ordered > estimate + distribution.rounding).sum(axis=-1, keepdims=True)
    share = 0.5 + (under - over) / (2 * count)
    bias = scipy.special.ndtri(share)
    shifted = bias + OUTWARD * z
    # Past the pole the formula would jump to the other tail.
    stretch = 1 / np.maximum(1 - distribution.acceleration * shifted, 1e-6)
    adjusted = bias + shifted * stretch
    outermost = 1 / (count + 1)
    wanted = scipy.special.ndtr(adjusted)
    shares = np.minimum(np.maximum(wanted, outermost), 1 - outermost)

    # The bias term comes from the same replicates, and adds its own Monte Carlo error.
    gain = np.exp((bias * bias - adjusted * adjusted) / 2) * (1 + stretch * stretch)
    tie_free = share * (1 - share) - (count - under - over) / (4 * count)
    together = np.minimum(shares, share) - shares * share
    variance = shares * (1 - shares) + gain * (gain * tie_free - 2 * together)
    limits = quantiles(ordered, count, shares, np.fmax(variance, 0))
    limits.values[np.isinf(bias[:, 0])] = np.nan
    flaws = first_flaws(
        (np.isinf(bias), message("resamples_on_one_side")),
        (shares != wanted, message("past_the_last_resample")),
    )
    return limits._replace(flaws=flaws)


METHODS = (
    Method(
        "percentile",
        "Percentile",
        "The central part of the resampled estimates.",
        merit="It assumes no particular distribution.",
        reference=_DAVISON,
        rank=13,
        limits=percentile,
        needs=(RESAMPLES,),
    ),
    Method(
        "basic",
        "Basic",
        "The percentile interval, reflected about the estimate.",
        merit="It assumes no particular distribution.",
        reference=_DAVISON,
        rank=17,
        limits=basic,
        needs=(RESAMPLES,),
    ),
    Method(
        "normal",
        "Normal",
        "The estimate plus or minus a normal quantile times the bootstrap standard error.",
        merit="It needs only the standard error.",
        reference=_DAVISON,
        rank=15,
        limits=normal,
        needs=(RESAMPLES,),
    ),
    Method(
        "bca",
        "BCa",
        "The percentile interval, corrected for bias and for skewness.",
        merit="It corrects for lopsided data.",
        reference=_DAVISON,
        rank=11,
        limits=bca,
        needs=(RESAMPLES,),
    ),
    Method(
        "expanded_bca",
        "Expanded BCa",
        "BCa, widened because resampling understates the spread of a small sample.",
        merit="It corrects for lopsided data and for the size of the sample.",
        reference="BCa, with the expansion of Hesterberg (2015), The American Statistician 69",
        rank=6,
        limits=expanded_bca,
        serial=True,
        needs=(RESAMPLES, Need(lambda setting: not setting.has_error, None)),
    ),
    Method(
        "expanded_percentile",
        "Expanded percentile",
        "The percentile interval, widened because resampling understates a small sample's spread.",
        merit="It suits a statistic that outliers do not sway, and allows for the sample's size.",
        reference="Hesterberg (2015), The American Statistician 69",
        rank=4.8,
        limits=expanded_percentile,
        suits=lambda statistic: statistic.robust,
        serial=True,
        needs=(RESAMPLES,),
    ),
    Method(
        "bootstrap_t",
        "Bootstrap-t",
        "Resamples the estimate's error, measured in its own standard errors.",
        merit="It lets the data show how lopsided the estimate's error is.",
        reference=_DAVISON,
        rank=7,
        limits=bootstrap_t,
        suits=lambda statistic: statistic.error_formula is not None,
        needs=(RESAMPLES, ERROR_FORMULA),
    ),
)
