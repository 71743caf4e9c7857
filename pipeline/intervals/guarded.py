"""The guarded t interval: bootstrap-t, with its critical values between a floor and a ceiling.

Resampling cannot see a tail that the sample missed, and is then too short. With ties or very few
values it is erratic or unbounded. docs/methods.md lists the steps.
"""

from dataclasses import replace

import numpy as np
import scipy

from ..bootstrap.resampling import bind
from ..bootstrap.streams import Stream
from ..model.samples import Floats, Ints, Sample
from ..statistics.contrasts import DIFFERENCE, RATIO
from ..statistics.definitions import LINEAR, LOG, Scale
from ..summarize.skewness import l_skewness
from .censored_ranges import allow_for_censoring
from .evidence import OUTWARD, Evidence, Limits
from .mover import Term, at_welch_freedom, mover
from .resampled import FEWEST_TO_RESAMPLE, critical_values
from .spread import pooled_sd

# These have no published source. They were chosen by simulation, on the grid of docs/coverage.md.
_SKEWNESS_PER_L_SKEWNESS = 4
_MOST_OVER_SKEWED_T = 2  # the bootstrap's critical value, as a multiple of the skewed t's
_FREEDOM_PER_CHEBYSHEV = 15  # with 15 to 30, the ceiling is from one to two times Chebyshev's
_TRANSFORMED_CEILING = 16  # times Student's t, for a statistic on a log or Fisher scale

_CHEBYSHEV_AT_95 = 39**0.5  # two-sided; a lower level does not shorten an unseen tail


def guarded_t(evidence: Evidence) -> Limits:
    contrast = evidence.question.contrast
    if contrast and contrast.joint:
        return _effect_size(evidence)
    if contrast and evidence.distribution.sides:
        sides = [at_welch_freedom(evidence, side, _guarded(side)) for side in evidence.sides]
        limits = mover(contrast, sides)
        if evidence.question.statistic.is_mean and not contrast.relative:
            limits = _towards_welch(evidence, limits)
    else:
        is_ratio = contrast and contrast.relative
        limits = _guarded(_with_log_jackknife(evidence) if is_ratio else evidence)
    return limits._replace(values=allow_for_censoring(evidence, limits.values))


def _towards_welch(evidence: Evidence, limits: Limits) -> Limits:
    """Go from Welch's limits towards MOVER's only as far as the groups differ in variance or size.

    The skews of two like means cancel in their difference.
    """
    group, baseline = evidence.distribution.sides
    by_variance = 2 * (group.error / evidence.distribution.error) ** 2 - 1
    first, second = group.effective_freedom + 1, baseline.effective_freedom + 1
    imbalance = np.maximum(np.abs(by_variance), np.abs(first - second) / (first + second))
    welch = evidence.t_limits
    return Limits(welch + imbalance * (limits.values - welch), imbalance * limits.mc_errors)


def _with_log_jackknife(evidence: Evidence) -> Evidence:
    """Measure influences on a ratio of two groups in logarithms, on which its limits are set.

    Without that, a cluster that holds much of the baseline counts for more than one of the group.
    """
    distribution, ratio = evidence.distribution, evidence.estimate
    (jackknife,) = distribution.jackknives
    logs = ratio * (1 + np.log(jackknife.values / ratio))
    values = np.where(np.isfinite(logs).all(axis=-1, keepdims=True), logs, jackknife.values)
    jackknives = (jackknife._replace(values=values),)
    return replace(evidence, resampled=replace(distribution, jackknives=jackknives))


def _effect_size(evidence: Evidence) -> Limits:
    """Divide the difference's limits by the pooled sd's, so that both exclude zero or neither."""
    question = replace(evidence.question, contrast=DIFFERENCE)
    stream = Stream.named(question.seed)
    difference = replace(evidence, question=question).bootstrapped(stream, studentized=True)
    return mover(RATIO, [Term(difference.estimate, guarded_t(difference)), pooled_sd(difference)])


def _guarded(evidence: Evidence) -> Limits:
    """Return the limits of one statistic. Critical values count the larger standard error."""
    distribution, statistic, t = evidence.distribution, evidence.question.statistic, evidence.t
    estimate, error = evidence.estimate, distribution.cautious_error
    scale = _working_scale(evidence)
    # Pivots and the lognormal limit count the formula's standard error, which may be smaller.
    formula_share = distribution.error * np.sqrt(distribution.inflation) / error

    skewed_t = t * scipy.special.exprel(OUTWARD * _skewness(evidence) * evidence.z)
    least = np.fmax(skewed_t, _lognormal_critical_value(evidence, scale) * formula_share)
    one_column = len(evidence.samples) == 1 and not statistic.paired
    if evidence.serial or not (statistic.locates and one_column and evidence.independent):
        least = np.maximum(least, t)  # here the skewness seen can mislead, so it only widens
    few = distribution.freedom < FEWEST_TO_RESAMPLE
    most = np.where(few, 1, _MOST_OVER_SKEWED_T) * np.maximum(skewed_t, t)
    ceiling = OUTWARD * estimate + _ceiling(evidence) * error
    bounds = _bounds(evidence)

    def limits_at(resampled: Floats) -> Floats:
        critical = np.fmax(np.minimum(resampled * formula_share, most), least)
        shift = OUTWARD * critical * error * scale.derivative(estimate)
        outward = OUTWARD * scale.back(scale.forward(estimate) + shift)
        return np.asarray(np.clip(OUTWARD * np.minimum(outward, ceiling), *bounds))

    critical, mc_error = critical_values(evidence, _pivots(evidence, scale))
    mc_error = np.where(np.isfinite(mc_error), mc_error, 0)
    moved = limits_at(critical + mc_error) - limits_at(critical - mc_error)
    return Limits(limits_at(critical), np.abs(moved) / 2)


def _working_scale(evidence: Evidence) -> Scale:
    """Return the statistic's scale. Logarithms need a positive estimate and replicates."""
    if (scale := evidence.question.scale) is not LOG:
        return scale
    positive = (evidence.estimate > 0) & (evidence.distribution.ordered[:, :1] >= 0)
    return Scale(
        lambda x: np.where(positive, np.log(x), x),
        lambda x: np.where(positive, 1 / x, 1.0),
        lambda x: np.where(positive, np.exp(x), x),
    )


def _pivots(evidence: Evidence, scale: Scale) -> Floats:
    if scale is LINEAR:
        return evidence.distribution.pivots  # which bootstrap-t sorts too
    values, errors = evidence.distribution.replicates
    assert errors is not None
    shifts = scale.forward(values) - scale.forward(evidence.estimate)
    return evidence.distribution.pivots_from(shifts, errors * scale.derivative(values))


def _skewness(evidence: Evidence) -> Floats:
    """Estimate the skewness of the estimate from the L-skewness of the units' influences.

    It falls as 1 / √n, and is shrunk by (n - 2) / n, since among very few units it is mostly noise.
    """
    distribution = evidence.distribution
    (jackknife,), (influences,) = distribution.jackknives, distribution.influences
    if jackknife.strata is not None and jackknife.size < 3 * len(jackknife.strata):
        influences = -jackknife.values  # centred in strata of two, they would be symmetric
    shape = l_skewness(influences, jackknife.counts)
    factor = _SKEWNESS_PER_L_SKEWNESS * (jackknife.size - 2) / jackknife.size**1.5
    return np.asarray(np.nan_to_num(shape)[:, None] * factor * np.sqrt(distribution.inflation))


def _lognormal_critical_value(evidence: Evidence, scale: Scale) -> Floats | float:
    """Count the standard errors out to the lognormal limit, as if the values were independent."""
    if np.isnan(limit := evidence.lognormal_limit).all():
        return np.nan
    estimate, error = evidence.distribution.original
    if not evidence.independent:
        statistic = evidence.question.statistic.estimator
        estimate, error = bind(statistic, Sample(evidence.values), studentized=True).estimate()
    assert error is not None
    shift = scale.forward(np.copysign(limit, estimate)) - scale.forward(estimate)
    critical = OUTWARD * shift / (error * scale.derivative(estimate))
    for_design = evidence.t / evidence.t_for(evidence.values.shape[-1] - 1)
    return np.where(OUTWARD * estimate > 0, critical * for_design, np.nan)


def _ceiling(evidence: Evidence) -> Floats:
    """Return the most standard errors between the estimate and a limit, on the estimate's scale."""
    if evidence.question.scale is not LINEAR:
        return _TRANSFORMED_CEILING * evidence.t
    freedom = evidence.distribution.freedom
    chebyshev = np.maximum(evidence.chebyshev, evidence.t)
    chebyshev = np.maximum(chebyshev, np.where(freedom < FEWEST_TO_RESAMPLE, 0, _CHEBYSHEV_AT_95))
    return np.asarray(np.clip(freedom / _FREEDOM_PER_CHEBYSHEV, 1, 2) * chebyshev)


def _bounds(evidence: Evidence) -> tuple[Floats | float, Floats | float]:
    """Return the range of the limits. A mean or a total of values of one sign keeps that sign."""
    question, sample, design = evidence.question, evidence.sample, evidence.designs[0]
    if question.contrast or not (question.statistic.is_plain_mean or question.statistic.summed):
        return question.bounds
    # Eight values of one sign show that the population has that sign. Fewer only suggest it.
    if evidence.may_cross_zero and np.min(design.effective_freedom) < FEWEST_TO_RESAMPLE:
        return question.bounds
    values = evidence.values
    if sample.detected is not None:
        values = np.where(sample.detected, values, np.where(values < 0, -np.inf, 0))
    in_ratio = evidence.part_of and evidence.part_of.relative
    size = None
    if design.independent and (in_ratio or design.freedom >= FEWEST_TO_RESAMPLE):
        size = max(sample.size / float(design.inflation), 1)
    lower, upper = (_least_mean(x, design.counts, size, evidence.tail) for x in (values, -values))
    return lower, -upper


def _least_mean(values: Floats, counts: Ints | None, size: float | None, tail: float) -> Floats:
    """Bound the mean where no value is negative: by zero or, given a size, as Gaffke (2005) does.

    His bound is a quantile of the mean of the values and one zero under flat Dirichlet weights,
    here read from the beta distribution with the same two moments.
    """
    rows = values.min(axis=-1) >= 0
    least = np.where(rows, 0.0, -np.inf)
    if size and rows.any():
        largest = values[rows].max(axis=-1)
        shares = values[rows] / largest[:, None]
        mean, square = (np.average(x, -1, counts) * size / (size + 1) for x in (shares, shares**2))
        weight = (size + 2) * mean * (1 - mean) / (square - mean**2) - 1
        bound = largest * scipy.special.betaincinv(mean * weight, (1 - mean) * weight, tail)
        least[rows] = np.fmax(bound, 0)
    return least[:, None]
