"""The classical bootstrap intervals (Davison and Hinkley, 1997, chapter 5)."""

from collections.abc import Callable

import numpy as np
import scipy

from ..bootstrap.distribution import Distribution
from ..model.messages import message
from ..model.numerics import blend
from ..model.samples import Floats, Ints
from .censored_ranges import allow_for_censoring
from .evidence import OUTWARD, Evidence, Limits, widest

FEWEST_TO_RESAMPLE = 7  # degrees of freedom; with fewer, the resamples are erratic

# Zero, and then eight evenly spaced quantiles of a normal variable with an sd of one.
_NODES = np.array([0, -1.75, -0.95, -0.5, -0.16, 0.16, 0.5, 0.95, 1.75])
_NODES /= _NODES[1:].std()


def percentile(evidence: Evidence) -> Limits:
    distribution, tail = evidence.distribution, evidence.tail
    return _quantiles(distribution.ordered, distribution.defined, np.array([tail, 1 - tail]))


def basic(evidence: Evidence) -> Limits:
    """Reflect the percentile limits about the estimate (equation 5.6)."""
    limits, errors, _ = percentile(evidence)
    return Limits(evidence.estimate - (limits[:, ::-1] - evidence.estimate), errors[:, ::-1])


def normal(evidence: Evidence) -> Limits:
    """Go z bootstrap standard errors each way, without subtracting the bias."""
    distribution = evidence.distribution
    half_width = evidence.z * distribution.standard_error
    squares = distribution.deviations[2] ** 2
    excess = (squares**2).sum(axis=-1) / squares.sum(axis=-1) ** 2 - 1 / distribution.defined[:, 0]
    # The sd of B replicates has a relative variance of (kurtosis - 1) / 4B.
    error = half_width * np.sqrt(np.maximum(excess, 0) / 4)[:, None]
    return Limits(evidence.estimate + OUTWARD * half_width, error.repeat(2, axis=-1))


def bca(evidence: Evidence) -> Limits:
    return _bca_at(evidence.distribution, evidence.z)


def expanded_bca(evidence: Evidence) -> Limits:
    return _expanded(evidence, _bca_at)


def expanded_percentile(evidence: Evidence) -> Limits:
    return _expanded(evidence, _percentile_at)


def bootstrap_t(evidence: Evidence) -> Limits:
    error = evidence.distribution.error
    critical, mc_errors = critical_values(evidence, evidence.distribution.pivots)
    flaws = [(np.isinf(critical), message("unbounded_pivot"))]
    return Limits(evidence.estimate + OUTWARD * critical * error, mc_errors * error, flaws)


def critical_values(evidence: Evidence, pivots: Floats) -> tuple[Floats, Floats]:
    """Return how many standard errors out the bootstrap-t limits lie, and the Monte Carlo error."""
    shares = np.array([1 - evidence.tail, evidence.tail])  # equation 5.7
    quantiles, errors, _ = _quantiles(pivots, evidence.distribution.defined, shares)
    return -OUTWARD * quantiles, errors


def _expanded(evidence: Evidence, limits_at: Callable[[Distribution, Floats], Limits]) -> Limits:
    """Replace z by t, times the sd that resampling loses (Hesterberg, 2015)."""
    distribution = evidence.distribution
    critical = evidence.t * np.sqrt(distribution.inflation / distribution.shrinkage)
    limits, errors, flaws = limits_at(distribution, critical)
    # The resamples of a few units stop short of any level, and know nothing of time.
    few = np.min(distribution.freedom) < FEWEST_TO_RESAMPLE
    if few or evidence.serial or not evidence.independent:
        student = evidence.estimate + OUTWARD * critical * distribution.standard_error
        limits = widest(limits, student.clip(*evidence.question.bounds))
    return Limits(allow_for_censoring(evidence, limits), errors, flaws)


def _percentile_at(distribution: Distribution, z: Floats) -> Limits:
    outermost = 1 / (distribution.defined + 1)
    shares = scipy.special.ndtr(OUTWARD * z).clip(outermost, 1 - outermost)
    return _quantiles(distribution.ordered, distribution.defined, shares)


def _bca_at(distribution: Distribution, z: Floats | float) -> Limits:
    """Read the replicates at Φ(z₀ + (z₀ ± z) / (1 - a(z₀ ± z))), which is equation 5.21."""
    ordered, count = distribution.ordered, distribution.defined
    ties = distribution.estimate + OUTWARD * distribution.rounding
    ties[:, 1] = np.nextafter(ties[:, 1], np.inf)
    ranks = np.array(list(map(np.ndarray.searchsorted, ordered, ties)))
    under, over = ranks[:, :1] / count, (count - ranks[:, 1:]) / count
    # Ties count half, which keeps the interval of negated data the mirror of this one.
    below = (1 + under - over) / 2
    bias = scipy.special.ndtri(below)
    shifted = bias + OUTWARD * z
    # Past the pole the formula would jump to the other tail.
    stretch = 1 / np.maximum(1 - distribution.acceleration * shifted, 1e-6)
    adjusted = bias + shifted * stretch
    wanted, outermost = scipy.special.ndtr(adjusted), 1 / (count + 1)
    shares = np.minimum(np.maximum(wanted, outermost), 1 - outermost)

    # z₀ comes from the same replicates, and adds its Monte Carlo error by the delta method.
    slope = np.exp((bias * bias - adjusted * adjusted) / 2) * (1 + stretch * stretch)
    variance_of_below = below * (1 - below) - (1 - under - over) / 4
    covariance = np.minimum(shares, below) - shares * below
    variance = shares * (1 - shares) + slope * (slope * variance_of_below - 2 * covariance)
    limits, errors, _ = _quantiles(ordered, count, shares, np.fmax(variance, 0))
    flaws = [
        (np.isinf(bias), message("resamples_on_one_side")),
        (shares != wanted, message("past_the_last_resample")),
    ]
    return Limits(np.where(np.isinf(bias), np.nan, limits), errors, flaws)


def _quantiles(
    ordered: Floats, count: Ints, shares: Floats, variance: Floats | None = None
) -> Limits:
    """Read B sorted replicates at rank (B + 1)p, and find the Monte Carlo error of that.

    The share that a limit cuts off varies from seed to seed, with `variance` / B, which is binomial
    by default. The error is the sd of the replicates at eight such shares, spaced on the log odds.
    """
    binomial = shares * (1 - shares)
    sd = np.sqrt((binomial if variance is None else variance) / count) / binomial
    log_odds = scipy.special.logit(shares)[..., None] + sd[..., None] * _NODES
    wanted = scipy.special.expit(log_odds) * (count[..., None] + 1) - 1
    ranks = np.fmin(np.fmax(wanted, 0), count[..., None] - 1)
    below, above = (ranks + 1e-9).astype(np.int64), np.ceil(ranks - 1e-9).astype(np.int64)
    rows = np.arange(len(ordered))[:, None, None]
    found = blend(ordered[rows, below], ordered[rows, above], ranks - below)
    shifts = found[..., 1:] - found[..., :1]
    # Past the outermost replicate, the inward shift is all that there is to go by.
    shifts = np.where((ranks == wanted)[..., 1:], shifts, -shifts[..., ::-1])
    shifts -= shifts.sum(axis=-1, keepdims=True) / shifts.shape[-1]
    return Limits(found[..., 0], np.hypot.reduce(shifts, axis=-1) / shifts.shape[-1] ** 0.5)
