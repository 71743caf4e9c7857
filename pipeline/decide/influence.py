"""What each row adds to an estimate: a score whose mean varies as the estimate does."""

from dataclasses import replace

import numpy as np

from ..bootstrap.estimator import MOST_LEFT_OUT
from ..intervals.effective_size import equivalent_size
from ..intervals.evidence import Evidence
from ..model.numerics import Ranking, finite, relative_weights
from ..model.samples import Floats, Sample
from ..summarize.series import rank_scores


def influences(evidence: Evidence, sample: Sample) -> Floats:
    """Give the scores of one sample, before its weights. Ranks stand in for unknown ones."""
    statistic, contrast, values = (
        evidence.question.statistic,
        evidence.question.contrast,
        sample.values,
    )
    if evidence.censored or (statistic.user_defined and len(values) > MOST_LEFT_OUT):
        return rank_scores(sample)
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
    scores: Floats = evidence.resampler.bind(sample).jackknife().influences()[0] * sample.size
    if sample.weights is None:
        return scores
    return scores / relative_weights(sample.weights, sample.counts)


def effective_n(evidence: Evidence) -> float | None:
    """Count the independent values that would be as precise as the group is under its design."""
    own = evidence.sides[0]
    return finite(equivalent_size(own, influences(own, own.samples[0])).item())
