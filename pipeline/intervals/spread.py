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
from .lognormal import lognormal_limit
from .method import Method
from .mover import Estimated, mover

_LARGEST_CORRECTION = 5 / 3  # his at five values and 95%; with fewer it has a pole
_LOGNORMAL_CEILING, _COMPARED_CEILING = 2.5, 2  # times his reach


def bonett(evidence: Evidence) -> Limits:
    scores = [_squares(side) for side in evidence.sides]
    sides = [spread_of(side, len(scores) > 1) for side in evidence.sides]
    return mover(evidence, sides, correlation_between(evidence, scores))


def spread_of(evidence: Evidence, compared: bool, pooled: int = 0) -> Estimated:
    """Give one sample's limits, which lie a normal quantile from the logarithm of its variance."""
    statistic, (sample,) = evidence.question.statistic, evidence.samples
    estimate = evidence.resampler.estimate([sample])
    size, squares = sample.size, _squares(evidence)
    variance = (mean_of(evidence, squares**2) - (size - 3) / size) / (size - 1)
    if statistic.denominator:  # the mean adds error, or takes some away if it moves with the sd
        scores = _standardised(evidence)
        own = 4 * estimate * (estimate - mean_of(evidence, scores**3)) / size
        variance = np.maximum(variance + own, variance / 2)
    widening = np.sqrt(size / effective_size(evidence, squares))
    corrections = [
        1 / np.maximum(1 - evidence.z / count, 1 / _LARGEST_CORRECTION)
        for count in (pooled or size, (pooled or size) / widening**2)
    ]
    reach = corrections[0] * evidence.z * np.sqrt(variance) * widening
    power = 1 if statistic.unit == "squared" else 0.5
    logs = power * (np.log(corrections[1]) + OUTWARD * reach)
    if not np.isnan(limit := lognormal_limit(evidence, long_only=compared)).all():
        plain = evidence.resampler.estimate([Sample(evidence.values)])
        ceiling = (_COMPARED_CEILING if compared else _LOGNORMAL_CEILING) * logs[:, 1:]
        floor = np.minimum(np.log(limit / abs(plain)) * widening, ceiling)
        logs[:, 1:] = np.fmax(logs[:, 1:], floor)
    return Estimated(estimate, Limits(np.sort(estimate * np.exp(np.nan_to_num(logs)))))


def pooled_sd(evidence: Evidence) -> Estimated:
    """Give what Hedges' g divides by. The limits of a sum of variances come from those of each."""
    sizes = np.array([sample.size for sample in evidence.samples])
    question = replace(evidence.question, statistic=STATISTICS["sd"])
    sides = [
        spread_of(side, True, sizes.sum()) for side in replace(evidence, question=question).sides
    ]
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
