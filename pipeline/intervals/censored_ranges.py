"""How far censored values leave an estimate open, and how confidence limits allow for that."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from ..bootstrap.resampling import bind
from ..model.messages import message
from ..model.numerics import finite
from ..model.samples import Floats, Sample
from ..statistics import Statistic
from ..statistics.definitions import LOG
from ..summarize.censored import percentile_ranges
from .evidence import OUTWARD, Evidence, Limits, widest
from .order_statistics import percentile_limits

_MOSTLY_UNSEEN = 0.6  # of a population, beyond the outermost value; a fit is then no guide at all


def sample_estimate(statistic: Statistic, sample: Sample) -> float:
    """Return one sample's statistic, or NaN where censoring leaves it unknown."""
    if sample.censored:
        censoring = sample.censoring
        if statistic.probability:
            ((low, high),) = percentile_ranges(sample, [statistic.probability])
            return low if low == high else math.nan
        if censoring.max() < 0 or not statistic.censorable:
            return math.nan
        sample = sample.take(censoring == 0) if statistic.binary else sample
    return bind(statistic.estimator, sample).estimate().values.item()


def point_estimate(evidence: Evidence) -> float | None:
    """Return the statistic of one sample or the contrast of two, where the data settle it."""
    if not evidence.censored:
        return finite(evidence.estimate.item())
    statistic = evidence.question.statistic
    sides = [np.full((1, 2), sample_estimate(statistic, sample)) for sample in evidence.samples]
    return finite(_combined(evidence, sides).item(0))


def estimate_range(evidence: Evidence) -> tuple[float | None, float | None] | None:
    """Return the least and the most that the estimate can be, where censoring leaves it open."""
    if not (evidence.censored and evidence.question.statistic.censorable):
        return None
    low, high = _combined(evidence, [_range(side) for side in evidence.sides])[0].tolist()
    return (finite(low), finite(high)) if low < high else None


def open_ended(evidence: Evidence, limits: Limits) -> Limits:
    """Widen a mean's limits to its estimate's range, on each side that censoring leaves open."""
    if not (evidence.censored and evidence.question.statistic.is_mean):
        return limits
    ends = _combined(evidence, [_range(side) for side in evidence.sides])
    values = np.where(ends == _estimate_twice(evidence), limits.values, ends)
    opened = np.isfinite(limits.values) & (values != limits.values)
    flaw = opened[:, evidence.question.limit_indices], message("open_ended")
    return Limits(values, limits.mc_errors, [flaw, *limits.flaws])


def allow_for_censoring(evidence: Evidence, limits: Floats) -> Floats:
    """Widen limits by what the estimate takes for granted about the values that were not seen."""
    statistic = evidence.question.statistic
    if not (evidence.censored and (statistic.is_mean or statistic.logarithmic)):
        return limits
    alternative = _down_to_zero if statistic.is_mean else _with_longer_tails
    ends = _combined(evidence, [alternative(side) for side in evidence.sides])
    estimate, start = _estimate_twice(evidence), limits
    by_ratio = (evidence.question.scale is LOG) & (estimate > 0) & (limits >= 0)
    if statistic.logarithmic and evidence.has_error:
        # Limits that follow the skewness allow for a long tail already, so move the plain t limits.
        shift = OUTWARD * evidence.t * evidence.distribution.cautious_error
        start = np.where(by_ratio, estimate * np.exp(shift / estimate), estimate + shift)
    moved = np.where(by_ratio, start * (ends / estimate), start + (ends - estimate))
    widened = np.where((ends != estimate) & (OUTWARD * (moved - limits) > 0), moved, limits)
    if evidence.question.contrast:
        return widened
    return np.where(evidence.values.min(axis=-1, keepdims=True) < 0, widened, widened.clip(0))


def median_bound(evidence: Evidence) -> Limits:
    """Bound a lognormal geometric mean as the median, and a mean by half of it (Markov)."""
    limits = percentile_limits(evidence, 0.5, interpolate=False).values.clip(0)
    if evidence.question.statistic.is_mean:
        return Limits(np.where(OUTWARD < 0, limits / 2, np.inf))
    return Limits(widest(limits, np.exp(evidence.average(np.log(evidence.values)))))


def _combined(evidence: Evidence, ranges: Sequence[Floats]) -> Floats:
    """Return the range of the answer, from that of each sample's statistic."""
    if (contrast := evidence.question.contrast) is None:
        return ranges[0]
    assert not callable(contrast.estimator)
    group, baseline = ranges
    corners = np.hstack([contrast.estimator.apply(group, x) for x in (baseline, baseline[:, ::-1])])
    # An undefined corner, such as ∞ - ∞, lies between the others.
    return np.stack([np.fmin.reduce(corners, axis=-1), np.fmax.reduce(corners, axis=-1)], axis=-1)


def _estimate_twice(evidence: Evidence) -> Floats:
    """Return the estimate as a range, with the same rounding as any other range has."""
    return _combined(evidence, [side.estimate.repeat(2, axis=-1) for side in evidence.sides])


def _range(side: Evidence) -> Floats:
    """Return the least and the most that one sample's statistic can be."""
    statistic, sample = side.question.statistic, side.sample
    if statistic.probability and sample.censored:
        ((low, high),) = percentile_ranges(sample, [statistic.probability])
        floored = side.part_of and sample.values.min() >= 0  # only a contrast has use for zero
        return np.array([[max(low, 0) if floored else low, high]])
    if statistic.is_mean:  # a non-detect is no less than zero, unless its limit is
        below = sample.detected is not None and bool((sample.values[~sample.detected] < 0).any())
        return np.where([below, sample.overrange is not None], OUTWARD * np.inf, side.estimate)
    censoring = sample.censoring
    if statistic.binary:
        return side.average(np.array([sample.values * (censoring == 0), sample.values])).T
    if statistic.logarithmic and np.isnan(side.estimate).all():
        at_limits = sample_estimate(statistic, replace(sample, detected=None, overrange=None))
        return np.where([[censoring.min() < 0, censoring.max() > 0]], OUTWARD * np.inf, at_limits)
    return side.estimate.repeat(2, axis=-1)


def _down_to_zero(side: Evidence) -> Floats:
    """Return the mean's range if what Kaplan-Meier puts at the smallest value may be at zero."""
    curve, sample = side.kaplan_meier, side.sample
    measured = curve.detected[..., :1] * curve.weights[..., :1] / sample.size
    excess = (curve.shares[..., :1] - measured) * np.maximum(curve.values[..., :1], 0)
    if sample.counts is not None and curve.detected[0]:  # only one of equal detects is the smallest
        excess /= sample.counts[curve.order[0]]
    return np.asarray(side.estimate - excess * [sample.detected is not None, 0])


def _with_longer_tails(side: Evidence) -> Floats:
    """Return the geometric mean's range if the tails are longer than its lognormal fit has them.

    What lies beyond the outermost value is put twice as far off. It moves by at least a factor of
    e, as values spread evenly down to zero would lie, unless that is more than two sds.
    """
    if not side.censored:
        return side.estimate.repeat(2, axis=-1)
    fit, log_ndtr, shifts = side.family_fits["lognormal"], scipy.special.log_ndtr, []
    for sign in OUTWARD:
        inward = -sign * (fit.scores - fit.normal.mean) / fit.normal.sd
        edge = inward.min(axis=-1, keepdims=True)
        beyond = np.exp(log_ndtr(edge) - log_ndtr(inward)) * (fit.censoring == sign)
        share = side.average(beyond)
        hazard = np.exp(-edge * edge / 2 - log_ndtr(edge)) / np.sqrt(2 * np.pi)
        further = np.maximum(fit.normal.sd * (hazard + edge), np.minimum(1, 2 * fit.normal.sd))
        shifts.append(sign * np.where(share > _MOSTLY_UNSEEN, np.inf, share * further))
    return np.asarray(side.estimate * np.exp(np.hstack(shifts)))
