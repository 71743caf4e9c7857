"""Allowing for dependence in time, where time is known and no design was declared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..intervals.effective_size import influences
from ..intervals.evidence import Evidence
from ..model.messages import note
from ..model.numerics import dot, frequencies, relative_weights
from ..model.results import Result
from ..model.samples import Floats, Group, Sample
from ..summarize.censored import rank_scores
from ..summarize.serial import MOST_BATCHES, Batches, Dependence, dependence_of, is_steep, times_of


def widen_for_time(result: Result, evidence: Evidence, group: Group) -> tuple[Result, Evidence]:
    """Widen the designs. Where the values look independent, both come back as they are."""
    if evidence.sample.times is None or not evidence.designs[0].summary.independent:
        return result, evidence
    found = _of_period(evidence, group.period_days) if group.period_days else _of_designs(evidence)
    if not any(dependence.times for dependence in found):
        return result, evidence
    designs = tuple(
        replace(
            design,
            summary=replace(design.summary, serial=True),
            inflation=dependence.inflation,
            effective_freedom=np.minimum(design.effective_freedom, dependence.freedom),
            times=dependence.times,
        )
        for design, dependence in zip(evidence.designs, found, strict=True)
    )
    if max(found).inflation > 1:
        result = with_dependence(result, found[0])
    return result, replace(evidence, designs=designs, dependent=any(each.clear for each in found))


def with_dependence(result: Result, dependence: Dependence) -> Result:
    size = max((result.effective_n or result.n) / dependence.inflation, 1.0)
    said = note("serial_dependence", caution=False, n=result.n, size=size, clear=dependence.clear)
    design = replace(result.design, serial=True)
    return result.updated(design=design, effective_n=size, notes=(*result.notes, said))


def _of_period(evidence: Evidence, length: int) -> list[Dependence]:
    """Return the dependence, scaled by the share of the period's days that have no value."""
    by_day = tuple(replace(s, times=times_of(s).astype("datetime64[D]")) for s in evidence.samples)
    unobserved = 1 - min(len(np.unique(times_of(sample))) for sample in by_day) / length
    if unobserved <= 0:
        return [Dependence()]
    return [each.of_part(unobserved) for each in _of_designs(replace(evidence, samples=by_day))]


def _of_designs(evidence: Evidence) -> list[Dependence]:
    """Return the dependence in the rows of each design."""
    samples = evidence.samples
    scores = [_scores(evidence, sample) for sample in samples]
    if evidence.drawn_together and samples[0].clusters is None:  # two domains
        return [_of_contrast(samples, scores)]
    if evidence.drawn_together:  # matched rows
        return [_of_series(samples[0], scores[0] - scores[1])]
    first, last = times_of(samples[0]), times_of(samples[-1])
    if len(samples) == 2 and first.min() < last.max() and last.min() < first.max():
        both = _of_contrast(samples, scores)
        # The two sides will add up their degrees of freedom, which here are the same ones twice.
        ratio_of_t = (evidence.t_for(both.freedom) / evidence.t_for(2 * both.freedom)).item()
        return 2 * [both._replace(inflation=both.inflation * ratio_of_t**2)]
    return list(map(_of_series, samples, scores))


def _of_series(sample: Sample, scores: Floats) -> Dependence:
    """Measure one series. A steep trend is no noise, and is taken out first."""
    batches, *tested = Batches.of(times_of(sample), scores, sample.counts)
    found = max(dependence_of(batches, ranks) for ranks in tested)
    if found.inflation > 1 and is_steep(tested[0]):
        residuals, variance = batches.about_line(), batches.variance
        left = max(dependence_of(residuals, ranks.about_line(), variance) for ranks in tested)
        return left._replace(times=found.times)
    return found


def _of_contrast(samples: Sequence[Sample], scores: Sequence[Floats]) -> Dependence:
    """Take both groups as one series, in which what they share, such as a season, cancels."""
    counts = [np.ones(len(s.values), int) if s.counts is None else s.counts for s in samples]
    signed = [
        sign * (rows - dot(rows, each / each.sum())[:, None]) / each.sum()
        for sign, rows, each in zip((1, -1), scores, counts, strict=True)
    ]
    times = np.asarray(np.concatenate([times_of(sample) for sample in samples]))
    most = min(MOST_BATCHES, *(sample.size for sample in samples))  # a batch has rows of both
    batches, *tested = Batches.of(times, np.hstack(signed), np.concatenate(counts), most)
    return max(dependence_of(batches, ranks) for ranks in tested)


def _scores(evidence: Evidence, sample: Sample) -> Floats:
    """Return the rows' weighted influences, and under them the ranks that are tested.

    A spread depends on time both where the values wander and where their scatter does.
    """
    statistic, scores = evidence.question.statistic, influences(evidence, sample)
    tested = [] if sample.paired is not None else [rank_scores(sample)]
    if not (statistic.locates or statistic.binary):
        tested.append(rank_scores(replace(sample, values=scores)))
    if sample.weights is not None:
        centre = np.average(scores, weights=frequencies(sample.weights, sample.counts))
        scores = relative_weights(sample.weights, sample.counts) * (scores - centre)
    return np.array([scores, *tested])
