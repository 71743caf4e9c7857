"""The guarded t interval: bootstrap-t with a floor and a ceiling.

Resampling cannot see a tail that the sample missed, and is then too short; with ties or very few
values it is erratic or unbounded. docs/methods.md gives the formulas.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy

from ..bootstrap.distribution import Distribution
from ..bootstrap.streams import Stream
from ..model.samples import Bools, Floats, Ints, Sample
from ..statistics.contrasts import DIFFERENCE
from ..statistics.definitions import LINEAR, LOG, Scale
from ..summarize.fits import l_skewness
from .censored import allow_for_censoring
from .evidence import OUTWARD, Evidence, Limits
from .method import ERROR_FORMULA, RESAMPLES, Method
from .mover import Estimated, as_in_welch, mover, quotient
from .resampled import FEWEST_TO_RESAMPLE, pivot_reach
from .spread import pooled_sd

_RESAMPLED_CEILING = 2  # times the skewed t reach
_FREEDOM_PAST_CHEBYSHEV = 15  # from here to twice as many, the ceiling grows to twice Chebyshev's
_LEAST_CEILING = 39**0.5  # Chebyshev's at 97.5%: a lower level does not shorten an unseen tail
_CEILING_AFTER_SCALING = 16  # times Student's reach, back on the statistic's own scale
_SKEWNESS_GAIN = 4


def guarded_t(evidence: Evidence) -> Limits:
    if (contrast := evidence.question.contrast) and callable(contrast.estimator):
        return _standardised_difference(evidence)
    if contrast and evidence.distribution.sides:
        sides = [as_in_welch(evidence, side, _guarded(side)) for side in evidence.sides]
        limits = mover(evidence, sides)
        if evidence.question.statistic.is_mean and not contrast.relative:
            limits = _towards_welch(evidence, limits)
    else:
        limits = _guarded(evidence)
    return limits._replace(values=allow_for_censoring(evidence, limits.values))


def _towards_welch(evidence: Evidence, limits: Limits) -> Limits:
    """The skews of two means cancel in their difference, as far as the groups are alike."""
    distribution = evidence.distribution
    group, baseline = distribution.sides
    by_variance = np.abs(2 * (group.error / distribution.error) ** 2 - 1)
    sizes = group.effective_freedom + 1, baseline.effective_freedom + 1
    unlike = np.maximum(by_variance, np.abs(sizes[0] - sizes[1]) / (sizes[0] + sizes[1]))
    welch = evidence.jackknife_t
    assert limits.errors is not None
    return Limits(welch + unlike * (limits.values - welch), unlike * limits.errors)


def _standardised_difference(evidence: Evidence) -> Limits:
    """Divide the difference's limits by the pooled sd's, so that both exclude zero or neither."""
    question = replace(evidence.question, contrast=DIFFERENCE)
    difference = replace(evidence, question=question).bootstrapped(
        Stream.named(question.seed), True, threads=1
    )
    numerator = Estimated(difference.distribution.estimate, guarded_t(difference))
    return quotient(numerator, pooled_sd(difference))


def _guarded(evidence: Evidence) -> Limits:
    """Distances from the estimate are in cautious standard errors, on the working scale."""
    distribution, t = evidence.distribution, evidence.effective_t
    estimate, freedom = distribution.estimate, distribution.freedom
    scale = _scale(evidence)
    centre, error = (
        scale.forward(estimate),
        distribution.cautious_error * scale.derivative(estimate),
    )
    resampled, noise, _ = pivot_reach(evidence, _pivots(distribution, scale))
    assert noise is not None
    # A pivot is in the formula's standard errors.
    of_formula = evidence.error * np.sqrt(distribution.inflation) / distribution.cautious_error

    skewness = OUTWARD * _skewness(evidence)
    skewed = t * scipy.special.exprel(_SKEWNESS_GAIN * skewness * evidence.z)
    statistic = evidence.question.statistic
    floor = np.fmax(skewed, _lognormal_reach(evidence, scale) * of_formula)
    one_column = len(evidence.samples) == 1 and not statistic.paired
    plain = evidence.independent and not evidence.designs[0].summary.serial
    if not (statistic.locates and one_column and plain):
        floor = np.maximum(floor, t)  # here the skewness seen can mislead, so it only widens
    trusted = np.where(freedom < FEWEST_TO_RESAMPLE, 1, _RESAMPLED_CEILING) * np.maximum(skewed, t)
    farthest = OUTWARD * estimate + _ceiling(evidence) * distribution.cautious_error
    in_ratio = bool(evidence.within and evidence.within.relative)
    possible = _range(evidence, in_ratio | (freedom >= FEWEST_TO_RESAMPLE))

    def limits(pivot: Floats) -> Floats:
        reach = np.fmax(np.minimum(pivot * of_formula, trusted), floor)
        outward = OUTWARD * scale.back(centre + OUTWARD * reach * error)
        return np.asarray(np.clip(OUTWARD * np.minimum(outward, farthest), *possible))

    noise = np.where(np.isfinite(noise), noise, 0)
    moved = np.abs(limits(resampled + noise) - limits(resampled - noise)) / 2
    return Limits(limits(resampled), moved)


def _pivots(distribution: Distribution, scale: Scale) -> Floats:
    if scale is LINEAR:
        return distribution.pivots  # which bootstrap-t sorts too
    values, errors = distribution.replicates
    assert errors is not None
    shifts = scale.forward(values) - scale.forward(distribution.estimate)
    return distribution.pivots_from(shifts, errors * scale.derivative(values))


def _ceiling(evidence: Evidence) -> Floats:
    """Give the most standard errors between the estimate and a limit, on the estimate's scale."""
    if evidence.question.scale is not LINEAR:
        return _CEILING_AFTER_SCALING * evidence.effective_t
    freedom = evidence.distribution.freedom
    least = np.where(freedom < FEWEST_TO_RESAMPLE, 0, _LEAST_CEILING)
    return np.asarray(
        np.clip(freedom / _FREEDOM_PAST_CHEBYSHEV, 1, 2) * np.maximum(evidence.chebyshev, least)
    )


def _scale(evidence: Evidence) -> Scale:
    """Take logarithms only of a sample whose estimate and replicates are positive."""
    distribution, scale = evidence.distribution, evidence.question.scale
    if scale is not LOG:
        return scale
    positive = (distribution.estimate > 0) & (distribution.ordered[:, :1] >= 0)
    if positive.all():
        return LOG
    return Scale(
        lambda x: np.where(positive, np.log(x), x),
        lambda x: np.where(positive, 1 / x, 1.0),
        lambda x: np.where(positive, np.exp(x), x),
    )


def _skewness(evidence: Evidence) -> Floats:
    """Give the L-skewness of the units' influence over the root of their number.

    It is shrunk for very few units, among which it is mostly noise.
    """
    distribution = evidence.distribution
    parts = list(zip(distribution.jackknives, distribution.influences, strict=True))
    variances = [jackknife.total(own * own) for jackknife, own in parts]
    skewness = sum(
        l_skewness(-jackknife.values if jackknife.in_twos else own, jackknife.counts)[:, None]
        * ((jackknife.size - 2) / jackknife.size**1.5)
        * (variance / sum(variances)) ** 1.5
        for (jackknife, own), variance in zip(parts, variances, strict=True)
    )
    return np.asarray(np.nan_to_num(skewness) * np.sqrt(distribution.inflation))


def _lognormal_reach(evidence: Evidence, scale: Scale) -> Floats | float:
    """Under a design, reach as many standard errors as independent values would call for."""
    if np.isnan(limit := evidence.lognormal_limit).all():
        return np.nan
    estimate, error = evidence.distribution.original
    if not evidence.independent:
        resampler = replace(evidence.resampler, studentized=True)
        estimate, error = resampler.bind(Sample(evidence.values)).estimate()
    assert error is not None
    shift = scale.forward(np.copysign(limit, estimate)) - scale.forward(estimate)
    reach = OUTWARD * shift / (error * scale.derivative(estimate))
    gain = evidence.effective_t / evidence.t_for(evidence.values.shape[-1] - 1)
    return np.where(OUTWARD * estimate > 0, reach * gain, np.nan)


def _range(evidence: Evidence, enough: Bools | bool) -> tuple[Floats | float, Floats | float]:
    """Values of one sign can have only so long a tail towards zero, whatever their skewness.

    It takes `enough` of them to show that the population has one sign too.
    """
    question, sample, design = evidence.question, evidence.samples[0], evidence.designs[0]
    if not (question.statistic.is_plain_mean or question.statistic.summed) or question.contrast:
        return question.bounds
    values = evidence.values
    if sample.detected is not None:
        values = np.where(sample.detected, values, np.where(values < 0, -np.inf, 0))
    wanted = np.full((len(values), 1), design.independent) & enough
    worth = np.broadcast_to(np.maximum(sample.size / design.inflation, 1), wanted.shape)[:, 0]
    lower, upper = (
        _least_mean(sign * values, design.counts, np.where(wanted[:, 0], worth, 0), evidence.tail)
        for sign in (1, -1)
    )
    return lower, -upper


def _least_mean(values: Floats, counts: Ints | None, sizes: Floats, tail: float) -> Floats:
    """Give zero for values that are not negative or, with an effective size, Gaffke's bound (2005).

    That bound needs no other assumption. It is a quantile of the mean of the values and one zero
    under flat Dirichlet weights, here read from the beta distribution with the same two moments.
    """
    least = np.where(values.min(axis=-1) >= 0, 0.0, -np.inf)
    if (rows := (sizes > 0) & (least == 0)).any():
        largest = values[rows].max(axis=-1)
        shares = values[rows] / largest[:, None]
        size = sizes[rows]
        mean, square = (np.average(x, -1, counts) * size / (size + 1) for x in (shares, shares**2))
        weight = (size + 2) * mean * (1 - mean) / (square - mean**2) - 1
        bound = largest * scipy.special.betaincinv(mean * weight, (1 - mean) * weight, tail)
        least[rows] = np.fmax(bound, 0)
    return least[:, None]


METHODS = (
    Method(
        "guarded_t",
        "Guarded t",
        "Bootstrap-t, widened to what the skewness of the data calls for, and kept finite.",
        merit="It allows for lopsided data and for extreme values that a sample can miss.",
        reference="bootreport's own variant of bootstrap-t, set out under Methods in its manual",
        rank=5,
        limits=guarded_t,
        suits=lambda statistic: statistic.error_formula is not None,
        needs=(RESAMPLES, ERROR_FORMULA),
        may_be_unbounded=True,
        serial=True,
    ),
)
