"""How many independent values a sample is worth under its design."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bootstrap.estimator import MOST_LEFT_OUT
from ..bootstrap.resampling import bind, bootstrap
from ..bootstrap.streams import Stream
from ..model.numerics import Ranking, finite, kish_size, magnitude, relative_weights
from ..model.samples import Floats, Sample
from ..statistics.contrasts import DIFFERENCE
from ..statistics.means import MEAN
from ..summarize.censored import expected_values, rank_scores
from .evidence import Evidence


def influences(evidence: Evidence, sample: Sample) -> Floats:
    """Return a score for each row, before its weight, whose mean varies as the estimate does."""
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    values = sample.values
    if evidence.censored and statistic.is_mean:
        values = expected_values(sample)
    elif evidence.censored or (statistic.user_defined and len(values) > MOST_LEFT_OUT):
        return rank_scores(sample)  # in place of influences that are unknown
    if statistic.probabilities:
        ranking = Ranking.of(values[None], sample.weights, sample.counts)
        cuts = ranking.quantiles(np.array(statistic.probabilities), sample.size)
        return np.asarray(np.sign(values - cuts.T).prod(axis=0))
    if statistic.logarithmic:
        return np.log(values)
    if statistic.locates or statistic.binary or statistic.summed:
        relative = contrast and contrast.relative and values.any()
        return values / np.average(np.abs(values), weights=sample.counts) if relative else values
    if statistic.of_ranks:
        return rank_scores(sample) * rank_scores(replace(sample, values=sample.second))
    scores: Floats = bind(statistic.estimator, sample).jackknife().influences()[0] * sample.size
    if sample.weights is None:
        return scores
    return scores / relative_weights(sample.weights, sample.counts)


def effective_n(evidence: Evidence) -> float | None:
    """Return n over the design effect of one sample's estimate (Kish, 1965)."""
    (design,), scores = evidence.designs, influences(evidence, evidence.sample)
    scores = scores / magnitude(scores)
    errors = bind(MEAN.estimator, _scored(evidence.sample, scores), design, True).estimate().errors
    assert errors is not None
    variance = _variance(evidence, scores) * design.size / (design.size - 1)
    return finite((variance / (errors**2 * design.inflation)).item())


def effective_size(evidence: Evidence, scores: Floats) -> Floats:
    """Return Korn and Graubard's (1998) size for a mean score: at most n, and less with few units.

    If all scores are equal it is the number of units, and without weights never less than that.
    """
    (design,) = evidence.designs
    penalty = (evidence.t_for(design.size - 1) / evidence.t_for(design.effective_freedom)) ** 2
    if design.independent:
        return np.full((len(evidence.values), 1), design.size * penalty / design.inflation)
    variance = _variance(evidence, scores)
    of_mean = _error_of_mean(evidence, [scores]) ** 2 / design.inflation
    size = np.minimum(variance / of_mean, design.size)
    units = (design.effective_freedom + 1) * design.units / (design.freedom + 1)
    if design.weights is None:
        size = np.maximum(size * penalty, units)
    else:  # heavy rows that happen to agree hide their variance, so allow for one that does not
        weight = 1 / kish_size(design.weights, design.counts)
        size = np.minimum((variance + weight) / (of_mean + weight**2), size) * penalty
    varied = np.ptp(np.atleast_2d(scores), axis=-1, keepdims=True) > 0
    return np.asarray(np.where(varied, size, units) / design.inflation)


def correlation_between(evidence: Evidence, scores: Sequence[Floats]) -> Floats | float:
    """Return the correlation of two groups' mean scores, which shared clusters bring about.

    The groups are taken to disagree in at least two rows, so that it is never perfect.
    """
    if not evidence.drawn_together:
        return 0.0
    first, second = (_error_of_mean(evidence.sides[at], [scores[at]]) for at in (0, 1))
    apart = first**2 + second**2
    least = np.minimum(2 / (evidence.samples[0].size * evidence.samples[1].size), apart)
    together = np.maximum(_error_of_mean(evidence, scores) ** 2, least)
    correlation = (apart - together) / (2 * first * second)
    return np.asarray(np.nan_to_num(correlation, posinf=0, neginf=0).clip(-1, 1))


def _variance(evidence: Evidence, scores: Floats) -> Floats:
    return evidence.average((scores - evidence.average(scores)) ** 2)


def _error_of_mean(evidence: Evidence, scores: Sequence[Floats]) -> Floats:
    """Return the standard error of a mean score, or of the difference of two, by the design."""
    samples = list(map(_scored, evidence.samples, scores))
    estimators = MEAN.estimator, DIFFERENCE.estimator
    return bootstrap(*estimators, samples, evidence.designs, True, Stream(0)).cautious_error


def _scored(sample: Sample, scores: Floats) -> Sample:
    return Sample(scores, weights=sample.weights, counts=sample.counts)
