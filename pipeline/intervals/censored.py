"""What values known only by a limit leave open, and how confidence limits allow for that."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy

from ..model.messages import message
from ..model.samples import Floats, Sample
from ..statistics import Statistic
from ..statistics.definitions import LOG
from ..summarize.censored import kaplan_meier, row_weights, sides_of
from .evidence import OUTWARD, Evidence, Limits
from .families import fit_family
from .method import Method, Need
from .order import percentile_limits

# From a statistic, a sample and its estimate: how low and how high the estimate might have been.
Leeway = Callable[[Statistic, Sample, Floats], Floats]
_MOSTLY_UNSEEN = 0.6


def open_ended(evidence: Evidence, limits: Limits) -> Limits:
    """No method can bound a mean from above where a value is known only to be over a limit."""
    if not (evidence.censored and evidence.question.statistic.is_mean):
        return limits
    estimate, ends = _leeway(evidence, open_range)
    values = np.where(ends == estimate, limits.values, ends)
    opened = (np.isfinite(limits.values) & (values != limits.values))[
        :, evidence.question.limit_indices
    ]
    flaws = [
        message("open_ended") if is_open else limits.flaw_of(row)
        for row, is_open in enumerate(opened.any(axis=-1).tolist())
    ]
    return Limits(values, limits.errors, flaws)


def allow_for_censoring(evidence: Evidence, limits: Floats) -> Floats:
    """Widen limits by what the estimate takes for granted about the values that were not seen."""
    statistic = evidence.question.statistic
    if not evidence.censored or not (statistic.is_mean or statistic.logarithmic):
        return limits
    estimate, ends = _leeway(evidence, _down_to_zero if statistic.is_mean else _longer_tails)
    scaled = (evidence.question.scale is LOG) & (estimate > 0) & (limits >= 0)
    start = limits
    if statistic.logarithmic and evidence.distribution.original.errors is not None:
        # Limits that follow the skewness allow for a long tail already, so move the plain t limits.
        reach = OUTWARD * evidence.effective_t * evidence.distribution.cautious_error
        start = np.where(scaled, estimate * np.exp(reach / estimate), estimate + reach)
    moved = np.where(scaled, start * (ends / estimate), start + (ends - estimate))
    widened = np.where(OUTWARD * (moved - limits) * (ends != estimate) > 0, moved, limits)
    if evidence.question.contrast:
        return widened
    return np.where(evidence.values.min(axis=-1, keepdims=True) < 0, widened, widened.clip(0))


def combined_range(evidence: Evidence, ranges: list[Floats]) -> Floats:
    """Give the range of the answer, from that of each sample's statistic."""
    if (contrast := evidence.question.contrast) is None:
        return ranges[0]
    assert not callable(contrast.estimator)
    own, other = ranges
    corners = [contrast.estimator.apply(own, ends) for ends in (other, other[:, ::-1])]
    both = np.hstack(corners)  # an undefined corner, such as ∞ - ∞, lies between the others
    return np.stack([np.fmin.reduce(both, axis=-1), np.fmax.reduce(both, axis=-1)], axis=-1)


def open_range(statistic: Statistic, sample: Sample, estimate: Floats) -> Floats:
    """A non-detect is no less than zero, unless its limit shows that the scale goes further."""
    sides = np.atleast_2d(sides_of(sample))
    is_open = [(sides < 0) & (sample.values < 0), sides > 0]
    return np.where(np.any(is_open, axis=-1).T, OUTWARD * np.inf, estimate)


def _leeway(evidence: Evidence, leeway: Leeway) -> tuple[Floats, Floats]:
    """Give the estimate twice, and then how low and how high it might have been."""
    question, resampled = evidence.question, evidence.resampled
    if resampled is not None and (resampled.sides or not question.contrast):
        estimates = [side.estimate for side in resampled.sides or (resampled,)]
    else:
        estimates = [evidence.resampler.estimate([sample]) for sample in evidence.samples]
    sides = zip(evidence.samples, estimates, strict=True)
    ends = combined_range(evidence, [leeway(question.statistic, *side) for side in sides])
    return combined_range(evidence, [each.repeat(2, axis=-1) for each in estimates]), ends


def _down_to_zero(statistic: Statistic, sample: Sample, estimate: Floats) -> Floats:
    """Kaplan-Meier puts at the smallest value all that lies under it; that may be at zero."""
    curve = kaplan_meier(sample)
    measured = curve.detected * curve.weights / sample.size
    excess = ((curve.shares - measured) * np.maximum(curve.values, 0))[..., :1]
    if sample.counts is not None and curve.detected[0]:  # only one of equal detects is the smallest
        excess /= sample.counts[curve.order[0]]
    return np.asarray(estimate - excess * [sample.detected is not None, 0])


def _longer_tails(statistic: Statistic, sample: Sample, estimate: Floats) -> Floats:
    """Put what lies beyond the outermost values twice as far off as the lognormal fit does.

    Move it by at least a factor of e, as values spread evenly down to zero would lie, unless that
    is more than two sds. Where most of the sample lies there, the fit is no guide at all.
    """
    if not sample.censored:
        return estimate.repeat(2, axis=-1)
    fit, log_ndtr, shifts = fit_family(sample, "lognormal"), scipy.special.log_ndtr, []
    for side in OUTWARD:
        inward = -side * (fit.scores - fit.normal.mean) / fit.normal.sd
        edge = inward.min(axis=-1, keepdims=True)
        beyond = np.exp(log_ndtr(edge) - log_ndtr(inward)) * (sides_of(sample) == side)
        share = (beyond * row_weights(sample)).sum(axis=-1, keepdims=True) / sample.size
        hazard = np.exp(-edge * edge / 2 - log_ndtr(edge)) / np.sqrt(2 * np.pi)
        further = np.maximum(fit.normal.sd * (hazard + edge), np.minimum(1, 2 * fit.normal.sd))
        shifts.append(side * np.where(share > _MOSTLY_UNSEEN, np.inf, share * further))
    return np.asarray(estimate * np.exp(np.hstack(shifts)))


def median_bound(evidence: Evidence) -> Limits:
    """A lognormal geometric mean is the median, and a mean is at least half of it (Markov)."""
    limits = percentile_limits(evidence, 0.5, interpolate=False).values.clip(0)
    if evidence.question.statistic.is_mean:
        return Limits(np.hstack([limits[:, :1] / 2, np.full((len(limits), 1), np.inf)]))
    logs = np.log(evidence.values) * row_weights(evidence.samples[0])
    at_limits = np.exp(logs.sum(axis=-1, keepdims=True) / evidence.samples[0].size)
    return Limits(OUTWARD * np.maximum(OUTWARD * limits, OUTWARD * at_limits))


METHODS = (
    Method(
        "median_bound",
        "Median bound",
        "Limits that follow from those of the median, where almost no value was measured.",
        merit="Too few values were measured for any other method; this one needs only their order.",
        reference="bootreport's own use of order statistics, set out under Methods in its manual",
        rank=18,
        limits=median_bound,
        suits=lambda statistic: (
            statistic.censorable and (statistic.is_mean or statistic.logarithmic)
        ),
        needs=(Need(lambda setting: setting.censored and not setting.resampled, None),),
        may_be_unbounded=True,
        serial=True,
    ),
)
