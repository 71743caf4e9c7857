"""Bonett's interval (2006) for a standard deviation and its kin."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..model.numerics import Ranking, magnitude
from ..model.samples import Floats, Sample
from ..statistics import STATISTICS
from ..statistics.hedges_g import small_sample_factor
from .effective_size import correlation_between, effective_size, mean_of
from .evidence import OUTWARD, Evidence, Limits
from .method import Method
from .mover import Estimated, mover

_LARGEST_CORRECTION = 5 / 3  # his at five values and 95%; with fewer it has a pole
_LOGNORMAL_CEILING, _COMPARED_CEILING = 2.5, 2  # times his reach


def bonett(evidence: Evidence) -> Limits:
    scores = [_squares(side) for side in evidence.sides]
    sides = list(map(_spread_of, evidence.sides, scores))
    return mover(evidence, sides, correlation_between(evidence, scores))


def _spread_of(evidence: Evidence, squares: Floats, pooled: int = 0) -> Estimated:
    """Give one sample's limits, which lie a normal quantile from the logarithm of its variance.

    Where it is pooled with another, the correction for few values goes by their joint size.
    """
    statistic, size, resampled = (
        evidence.question.statistic,
        evidence.samples[0].size,
        evidence.resampled,
    )
    estimate = resampled.estimate if resampled else evidence.resampler.estimate(evidence.samples)
    variance = (mean_of(evidence, squares**2) - (size - 3) / size) / (size - 1)
    if statistic.denominator:  # the mean adds error, or takes some away if it moves with the sd
        scores = _standardised(evidence)
        own = 4 * estimate * (estimate - mean_of(evidence, scores * scores * scores)) / size
        variance = np.maximum(variance + own, variance / 2)
    widening = np.sqrt(size / effective_size(evidence, squares))
    correction, shift = (  # a design leaves the estimate as low as fewer values would
        1 / np.maximum(1 - evidence.z * fewer / (pooled or size), 1 / _LARGEST_CORRECTION)
        for fewer in (1, widening**2)
    )
    reach = correction * evidence.z * np.sqrt(variance) * widening
    logs = (np.log(shift) + OUTWARD * reach) / (1 if statistic.unit == "squared" else 2)
    if not np.isnan(limit := evidence.lognormal_limit).all():
        plain = estimate
        if evidence.samples[0].weights is not None:
            plain = evidence.resampler.estimate([Sample(evidence.values)])
        ceiling = (_COMPARED_CEILING if evidence.within else _LOGNORMAL_CEILING) * logs[:, 1:]
        floor = np.minimum(np.log(limit / abs(plain)) * widening, ceiling)
        logs[:, 1:] = np.fmax(logs[:, 1:], floor)
    return Estimated(estimate, Limits(np.sort(estimate * np.exp(np.nan_to_num(logs)))))


def pooled_sd(evidence: Evidence) -> Estimated:
    """Give what Hedges' g divides by. The limits of a sum of variances come from those of each."""
    sizes = np.array([sample.size for sample in evidence.samples])
    question = replace(evidence.question, statistic=STATISTICS["sd"])
    alone = replace(evidence, question=question, resampled=None).sides
    sides = [_spread_of(side, _squares(side), sizes.sum()) for side in alone]
    shares = (sizes - 1) / (sizes.sum() - 2)
    pooled = np.hypot(*(np.sqrt(share) * sd for share, (sd, _) in zip(shares, sides, strict=True)))
    reaches = [
        share * ((limits.values / pooled) ** 2 - (sd / pooled) ** 2)
        for share, (sd, limits) in zip(shares, sides, strict=True)
    ]
    pooled /= small_sample_factor(sizes.sum())
    limits = pooled * np.sqrt(1 + OUTWARD * np.hypot(*reaches))
    return Estimated(pooled, Limits(limits, np.zeros_like(limits)))


def _standardised(evidence: Evidence) -> Floats:
    deviations = evidence.values - mean_of(evidence, evidence.values)
    deviations /= magnitude(deviations)
    return deviations / np.sqrt(mean_of(evidence, deviations**2))


def _squares(evidence: Evidence) -> Floats:
    """Measure from the median: about the mean, a skewed sample understates its kurtosis more."""
    sample, scores = evidence.samples[0], _standardised(evidence)
    ranking = Ranking.of(scores, sample.weights, sample.counts if evidence.counted else None)
    return (scores - ranking.quantiles(np.array([0.5]), sample.size)) ** 2


METHODS = (
    Method(
        "bonett",
        "Bonett",
        "Limits for the logarithm of the variance, whose error follows from the kurtosis.",
        merit="It allows for longer tails than a normal distribution has.",
        reference="Bonett (2006), Computational Statistics and Data Analysis 50",
        rank=4.5,
        limits=bonett,
        suits=lambda statistic: statistic.is_spread,
        may_be_unbounded=True,
        serial=True,
    ),
)
