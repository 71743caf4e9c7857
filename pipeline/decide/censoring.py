"""What can be said of values that are known only by a limit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..intervals.censored import combined_range, open_range
from ..intervals.evidence import Evidence
from ..model.messages import Note, note
from ..model.numerics import finite, frequencies, is_constant
from ..model.samples import Floats, Sample
from ..summarize.censored import imputed_by_regression, percentile_ranges, sides_of
from .obstacles import Obstacle

_MANY_CENSORED = 0.5


def can_resample(evidence: Evidence) -> bool:
    """Censored percentiles and shares are bounded by counting, as is what is hardly measured."""
    statistic = evidence.question.statistic
    if not evidence.censored:
        return True
    if statistic.probability or statistic.binary:
        return False
    return all(_varies(evidence, sample) for sample in evidence.samples)


def obstacle_in_censoring(evidence: Evidence) -> Obstacle | None:
    if not evidence.censored:
        return None
    question, first = evidence.question, evidence.samples[0]
    statistic, contrast = question.statistic, question.contrast
    counted = statistic.binary or (statistic.probability and contrast)
    if not counted and first.detected is not None and not first.detected.any():
        return Obstacle("not_detected", note("not_detected"), False)
    if not statistic.censorable or (contrast and callable(contrast.estimator)):
        label = "effect size" if statistic.censorable else statistic.label
        over = all(sample.detected is None for sample in evidence.samples)
        return Obstacle("unavailable", note("censored_statistic", label=label, over=over), False)
    if statistic.binary or statistic.probability or can_resample(evidence):
        ends = estimate_range(evidence)
        if ends == (None, None):
            return Obstacle("unavailable", note("open_on_both_sides"), False)
        if contrast and ends is None and point_estimate(evidence, evidence.samples) is None:
            return Obstacle("unavailable", note("undefined_estimate"), False)
        return None
    over = first.overrange is not None and first.values.min() >= 0
    if not contrast and (statistic.logarithmic or (statistic.is_mean and over)):
        return None  # the median bounds it
    return Obstacle("too_few", note("too_few_detects"))


def point_estimate(evidence: Evidence, samples: Sequence[Sample]) -> float | None:
    """Give the statistic of one sample or the contrast of two, where the data settle it."""
    if not any(sample.censored for sample in samples):
        return finite(evidence.resampler.estimate(samples).item())
    if not evidence.question.statistic.censorable:
        return None
    own = [np.full((1, 2), _estimate(evidence, sample)) for sample in samples]
    return finite((own[0] if len(own) == 1 else combined_range(evidence, own)).item(0))


def estimate_range(evidence: Evidence) -> tuple[float | None, float | None] | None:
    """Give the least and the most that the estimate can be, where censoring leaves it open."""
    if not (evidence.censored and evidence.question.statistic.censorable):
        return None
    ranges = [np.atleast_2d(_range(evidence, sample)) for sample in evidence.samples]
    low, high = combined_range(evidence, ranges)[0].tolist()
    return (finite(low), finite(high)) if low < high else None


def censored_means(evidence: Evidence) -> dict[str, float]:
    """Estimate a mean with non-detects in two other ways, where they apply."""
    sample = evidence.samples[0]
    plain = sample.weights is None and sample.overrange is None
    if sample.detected is None or not plain or sample.values.min() <= 0:
        return {}
    fit, imputed = evidence.family_fits["lognormal"], imputed_by_regression(sample)
    means = {
        "ros": float(np.average(imputed.values, weights=imputed.weights)),
        "lognormal_mle": fit.back(fit.normal.mean + fit.normal.sd**2 / 2).item(),
    }
    return {name: mean for name, mean in means.items() if math.isfinite(mean)}


def censoring_cautions(evidence: Evidence) -> Iterator[Note]:
    if not evidence.censored:
        return
    statistic, samples = evidence.question.statistic, evidence.samples
    if statistic.binary:
        unknown = sum(sample.count(sides_of(sample) != 0) for sample in samples)
        yield note("unknown_outcomes", count=unknown, total=sum(each.size for each in samples))
        return
    shares = np.max(
        [[each.count(sides_of(each) == side) / each.size for side in (-1, 1)] for each in samples],
        0,
    )
    if shares[0] > _MANY_CENSORED:
        yield note("many_nondetects", share=float(shares[0]))
    if shares[1] and statistic.is_mean:
        yield note("overrange_mean")
    if statistic.logarithmic:
        code = "lognormal_tails" if evidence.resampled else "median_for_geometric_mean"
        yield note(code, caution=bool(shares[1]))


def _varies(evidence: Evidence, sample: Sample) -> bool:
    """Whether two different values are known; for a mean, the limit of a high one will do."""
    sides = sides_of(sample)
    known = sample.values[sides == 0 if evidence.question.statistic.logarithmic else sides >= 0]
    return not sample.censored or (len(known) > 0 and not is_constant(known))


def _estimate(evidence: Evidence, sample: Sample) -> float:
    """Give one sample's statistic, or NaN."""
    statistic, sides = evidence.question.statistic, sides_of(sample)
    if sample.censored and statistic.probability:
        ((low, high),) = percentile_ranges(sample, [statistic.probability])
        return low if low == high else math.nan
    if sides.max() < 0:
        return math.nan
    known = sample.take(sides == 0) if statistic.binary else sample
    return evidence.resampler.estimate([known]).item()


def _range(evidence: Evidence, sample: Sample) -> Floats:
    statistic, sides = evidence.question.statistic, sides_of(sample)
    if sample.censored and statistic.probability:
        ((low, high),) = percentile_ranges(sample, [statistic.probability])
        # Only a contrast has use for the floor of zero.
        floored = evidence.question.contrast and sample.values.min() >= 0
        return np.array([max(low, 0) if floored else low, high])
    if statistic.binary:
        outcomes = [sample.values * (sides == 0), sample.values]
        return np.asarray(np.average(outcomes, -1, frequencies(sample.weights, sample.counts)))
    estimate = np.full((1, 2), _estimate(evidence, sample))
    if statistic.logarithmic and np.isnan(estimate).all():
        at_limits = _estimate(evidence, replace(sample, detected=None, overrange=None))
        return np.where([sides.min() < 0, sides.max() > 0], [-np.inf, np.inf], at_limits)
    return open_range(statistic, sample, estimate) if statistic.is_mean else estimate
