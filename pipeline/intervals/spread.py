"""Bonett's interval (2006) for a standard deviation, a variance or a coefficient of variation.

A variance has the limits c s² exp(± z c √((γ - (n - 3) / n) / (n - 1))), where c = n / (n - z) and
γ is the kurtosis. He takes that about a trimmed mean; the median does better on skewed data.
"""

from dataclasses import replace

import numpy as np

from ..model.numerics import Ranking, magnitude
from ..model.samples import Floats, Sample
from ..statistics import STATISTICS
from ..statistics.hedges_g import small_sample_factor
from .effective_size import correlation_between, effective_size
from .evidence import OUTWARD, Evidence, Limits
from .mover import Term, mover

_LARGEST_CORRECTION = 5 / 3  # c at five values and 95%; with fewer it has a pole
# How many times as far as his a lognormal upper limit may go, on the log scale. By simulation.
_LOGNORMAL_CEILING, _COMPARED_CEILING = 2.5, 2


def bonett(evidence: Evidence) -> Limits:
    sides, squares = zip(*map(_one_spread, evidence.sides), strict=True)
    return mover(evidence.question.contrast, sides, correlation_between(evidence, squares))


def pooled_sd(evidence: Evidence) -> Term:
    """Return what Hedges' g divides by, with limits combined from those of each variance."""
    sizes = np.array([sample.size for sample in evidence.samples])
    question = replace(evidence.question, statistic=STATISTICS["sd"])
    sides = replace(evidence, question=question, resampled=None).sides
    roots = np.sqrt((sizes - 1) / (sizes.sum() - 2))[:, None, None]
    sds = roots * [side.estimate for side in sides]
    limits = roots * [_one_spread(side, sizes.sum())[0].limits.values for side in sides]
    pooled = np.hypot(*sds)
    change = np.hypot(*((limits / pooled) ** 2 - (sds / pooled) ** 2))
    pooled /= small_sample_factor(sizes.sum())
    return Term(pooled, Limits(pooled * np.sqrt(1 + OUTWARD * change), np.zeros_like(change)))


def _one_spread(evidence: Evidence, pooled_size: int = 0) -> tuple[Term, Floats]:
    """Return one sample's limits, and the squared standard scores whose mean they follow."""
    statistic, sample, estimate = evidence.question.statistic, evidence.sample, evidence.estimate
    size, scores = sample.size, evidence.values - evidence.average(evidence.values)
    scores /= magnitude(scores)
    scores /= np.sqrt(evidence.average(scores**2))
    ranking = Ranking.of(scores, sample.weights, sample.counts if evidence.has_counts else None)
    squares = (scores - ranking.quantiles(np.array([0.5]), size)) ** 2
    variance = (evidence.average(squares**2) - (size - 3) / size) / (size - 1)
    if statistic.denominator:  # the mean adds error, or takes some away if it moves with the sd
        skewness = evidence.average(scores * scores * scores)
        skewness *= np.sign(evidence.average(evidence.values))  # the estimate has no sign
        variance = np.maximum(variance + 4 * estimate * (estimate - skewness) / size, variance / 2)

    def correction(size: Floats | int) -> Floats:
        return np.asarray(1 / np.maximum(1 - evidence.z / size, 1 / _LARGEST_CORRECTION))

    design_effect, size = size / effective_size(evidence, squares), pooled_size or size
    half_width = correction(size) * evidence.z * np.sqrt(variance * design_effect)
    # A design leaves the estimate as low as fewer values would.
    logs = np.log(correction(size / design_effect)) + OUTWARD * half_width
    logs /= 1 if statistic.unit == "squared" else 2
    if not np.isnan(limit := evidence.lognormal_limit).all():
        unweighted = estimate
        if sample.weights is not None:
            unweighted = evidence.question.estimate([Sample(evidence.values)])
        lognormal = np.log(limit / abs(unweighted)) * np.sqrt(design_effect)
        ceiling = (_COMPARED_CEILING if evidence.part_of else _LOGNORMAL_CEILING) * logs[:, 1:]
        logs[:, 1:] = np.fmax(logs[:, 1:], np.minimum(lognormal, ceiling))
    return Term(estimate, Limits(np.sort(estimate * np.exp(np.nan_to_num(logs))))), squares
