"""Allowing for dependence in time, where time is known and no design was declared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..intervals.evidence import Evidence
from ..model.messages import note
from ..model.numerics import dot, frequencies, relative_weights
from ..model.results import Result
from ..model.samples import Floats, Group, Sample
from ..summarize.serial import (
    MOST_BATCHES,
    Batches,
    Dependence,
    Trend,
    dependence_of,
    is_steep,
    trend_of,
)
from ..summarize.series import rank_scores, times_of
from .influence import influences


def allowing_for_time(result: Result, evidence: Evidence, group: Group) -> tuple[Result, Evidence]:
    """Widen the designs. Where the values look independent, both come back as they are."""
    if evidence.samples[0].times is None or not evidence.designs[0].summary.independent:
        return result, evidence
    found = _of_period(evidence, group.period_days) if group.period_days else _allowances(evidence)
    if not any(own.times for own in found):
        return result, evidence
    designs = tuple(
        replace(
            design,
            summary=replace(design.summary, serial=True),
            inflation=own.inflation,
            effective_freedom=np.minimum(design.effective_freedom, own.freedom),
            times=own.times,
        )
        for design, own in zip(evidence.designs, found, strict=True)
    )
    dependent = any(own.clear for own in found)
    if max(found).inflation > 1:
        result = with_allowance(result, found[0])
    return result, replace(evidence, designs=designs, dependent=dependent)


def with_allowance(result: Result, allowance: Dependence) -> Result:
    size = max((result.effective_n or result.n) / allowance.inflation, 1.0)
    said = note("serial_dependence", caution=False, n=result.n, size=size, clear=allowance.clear)
    return replace(
        result,
        design=replace(result.design, serial=True),
        effective_n=size,
        notes=(*result.notes, said),
    )


def trend_in(sample: Sample) -> Trend:
    scores = rank_scores(sample)
    if sample.strata is not None:  # visiting one stratum after another makes no trend
        strata = sample.strata
        scores -= np.bincount(strata, scores)[strata] / np.bincount(strata)[strata]
    return trend_of(*Batches.of(times_of(sample), scores, sample.counts))


def _allowances(evidence: Evidence) -> list[Dependence]:
    samples = evidence.samples
    scores = [_scores(evidence, sample) for sample in samples]
    if evidence.shared and samples[0].clusters is None:  # two domains
        return [_of_contrast(samples, scores)]
    if evidence.shared:  # matched rows
        return [_of_series(samples[0], scores[0] - scores[1])]
    if len(samples) == 2 and _are_concurrent(*samples):
        both = _of_contrast(samples, scores)
        # The two sides will add up their degrees of freedom, which here are the same ones twice.
        gain = (evidence.t_for(both.freedom) / evidence.t_for(2 * both.freedom)).item()
        return 2 * [both._replace(inflation=both.inflation * gain**2)]
    return [_of_series(*side) for side in zip(samples, scores, strict=True)]


def _of_period(evidence: Evidence, length: int) -> list[Dependence]:
    """A period's result is about that period, of which only the days not observed are in doubt."""
    by_day = [replace(own, times=times_of(own).astype("datetime64[D]")) for own in evidence.samples]
    unobserved = 1 - min(len(np.unique(times_of(own))) for own in by_day) / length
    if unobserved <= 0:
        return [Dependence()]
    return [
        own.of_part(unobserved) for own in _allowances(replace(evidence, samples=tuple(by_day)))
    ]


def _of_series(sample: Sample, scores: Floats) -> Dependence:
    """A steep trend is no noise: the estimate is then of this stretch of time."""
    own, *tested = Batches.of(times_of(sample), scores, sample.counts)
    allowance = max(dependence_of(own, ranks) for ranks in tested)
    if allowance.inflation > 1 and is_steep(tested[0]):
        residuals = own.about_line()
        left = max(dependence_of(residuals, ranks.about_line(), own.variance) for ranks in tested)
        return left._replace(times=allowance.times)
    return allowance


def _are_concurrent(group: Sample, baseline: Sample) -> bool:
    own, other = times_of(group), times_of(baseline)
    return bool(own.min() < other.max() and other.min() < own.max())


def _of_contrast(samples: Sequence[Sample], scores: Sequence[Floats]) -> Dependence:
    """Take both groups as one series, in which what they share, such as a season, cancels."""
    counts = [np.ones(len(s.values), int) if s.counts is None else s.counts for s in samples]
    signed = [
        sign * (own - dot(own, each / each.sum())[:, None]) / each.sum()
        for sign, own, each in zip((1, -1), scores, counts, strict=True)
    ]
    times = np.asarray(np.concatenate([times_of(sample) for sample in samples]))
    most = min(MOST_BATCHES, *(sample.size for sample in samples))  # a stretch has rows of both
    own, *tested = Batches.of(times, np.hstack(signed), np.concatenate(counts), most)
    return max(dependence_of(own, ranks) for ranks in tested)


def _scores(evidence: Evidence, sample: Sample) -> Floats:
    """Give the rows' weighted influences, and under them the ranks that are tested.

    A spread depends on time both where the values wander and where their scatter does.
    """
    statistic, own = evidence.question.statistic, influences(evidence, sample)
    tested = [] if sample.paired is not None else [rank_scores(sample)]
    if not (statistic.locates or statistic.binary):
        tested.append(rank_scores(replace(sample, values=own)))
    if sample.weights is not None:
        centre = np.average(own, weights=frequencies(sample.weights, sample.counts))
        own = relative_weights(sample.weights, sample.counts) * (own - centre)
    return np.array([own, *tested])
