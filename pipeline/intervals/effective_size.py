"""How many independent values a sample is worth for a share (Korn and Graubard, 1998)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bootstrap.distribution import Distribution
from ..bootstrap.formula import mean_formula
from ..bootstrap.moments import from_moments
from ..bootstrap.resampling import Resampler
from ..bootstrap.streams import Stream
from ..model.numerics import frequencies, kish_size, magnitude
from ..model.samples import Floats, Sample
from ..statistics.contrasts import DIFFERENCE
from .evidence import Evidence

_MEAN = Resampler(from_moments(mean_formula), DIFFERENCE.estimator, studentized=True)


def mean_of(evidence: Evidence, scores: Floats) -> Floats:
    """Average a score for each row of one sample, with its weights and counts."""
    sample = evidence.samples[0]
    weights = frequencies(sample.weights, sample.counts)
    return np.asarray(np.average(np.atleast_2d(scores), -1, weights, keepdims=True))


def effective_size(evidence: Evidence, scores: Floats) -> Floats:
    """Give the size of an independent sample whose mean score would be as precise, at most n.

    A unit counts as one value where the scores are all equal, and without weights as no less.
    """
    (design,) = evidence.designs
    penalty = (evidence.t_for(design.size - 1) / evidence.t_for(design.effective_freedom)) ** 2
    if design.independent:
        return np.full((len(evidence.values), 1), design.size * penalty / design.inflation)
    variance = mean_of(evidence, (scores - mean_of(evidence, scores)) ** 2)
    of_mean = _unresampled(evidence, [scores]).cautious_error ** 2 / design.inflation
    size = np.minimum(variance / of_mean, design.size)
    units = (design.effective_freedom + 1) * design.units / (design.freedom + 1)
    if design.weights is None:
        size = np.maximum(size * penalty, units)
    else:  # heavy rows that happen to agree hide their variance, so allow for one that does not
        weight = 1 / kish_size(design.weights, design.counts)
        size = np.minimum((variance + weight) / (of_mean + weight**2), size) * penalty
    varied = np.ptp(np.atleast_2d(scores), axis=-1, keepdims=True) > 0
    return np.asarray(np.where(varied, size, units) / design.inflation)


def equivalent_size(evidence: Evidence, scores: Floats) -> Floats:
    """Divide n by the design effect of the mean score, with no margin for doubt about it."""
    (design,), scores = evidence.designs, scores / magnitude(scores)
    variance = mean_of(evidence, (scores - mean_of(evidence, scores)) ** 2)
    errors = _MEAN.bind(_scored(evidence, [scores])[0], design).estimate().errors
    assert errors is not None
    of_mean = errors**2 * design.inflation
    return np.asarray(variance * design.size / (design.size - 1) / of_mean)


def correlation_between(evidence: Evidence, scores: Sequence[Floats]) -> Floats | float:
    """Give the correlation of two groups' mean scores, which shared clusters bring about.

    The groups are taken to disagree in at least two rows, so that it is never perfect.
    """
    if not evidence.shared:
        return 0.0
    first, second = (
        _unresampled(side, [own]).cautious_error
        for side, own in zip(evidence.sides, scores, strict=True)
    )
    least = 2 / (evidence.samples[0].size * evidence.samples[1].size)
    apart = first**2 + second**2
    shared = apart - np.maximum(
        _unresampled(evidence, scores).cautious_error ** 2, np.minimum(least, apart)
    )
    return np.asarray(np.nan_to_num(shared / (2 * first * second), posinf=0, neginf=0).clip(-1, 1))


def _unresampled(evidence: Evidence, scores: Sequence[Floats]) -> Distribution:
    samples = _scored(evidence, scores)
    return _MEAN.bootstrap(samples, evidence.designs, Stream(0), 0, threads=1)


def _scored(evidence: Evidence, scores: Sequence[Floats]) -> list[Sample]:
    return [
        Sample(own, weights=sample.weights, counts=sample.counts)
        for own, sample in zip(scores, evidence.samples, strict=True)
    ]
