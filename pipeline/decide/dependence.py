"""Allowing for dependence in time, where time is known and no design was declared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..intervals.effective_size import influences
from ..intervals.evidence import Evidence
from ..model.messages import note
from ..model.numerics import dot, frequencies, relative_weights
from ..model.results import Result
from ..model.samples import Floats, Group, Ints, Sample, Times
from ..statistics.question import Question
from ..summarize.censored import rank_scores
from ..summarize.serial import (
    MOST_BATCHES,
    Batches,
    Dependence,
    dependence_of,
    is_steep,
    times_of,
    weekdays_of,
)

_FEWEST_IN_A_SCHEDULE = 4  # times; fewer may well be even by chance


def with_fixed_sizes(group: Group, question: Question) -> Group:
    """Take the number of rows behind a total as no matter of chance, if they come on a schedule."""
    if group.sample.stratum_sizes is None or not all(map(_is_scheduled, group.samples)):
        return group
    # Values that hardly vary have only the number of rows to rest limits on, unless binomial ones.
    if not question.is_count and any(len(np.unique(each.values)) < 3 for each in group.samples):
        return group
    sample, *others = (replace(each, stratum_sizes=None) for each in group.samples)
    return replace(group, sample=sample, baseline=next(iter(others), None))


def _is_scheduled(sample: Sample) -> bool:
    """Say whether equally many rows come at even steps: of the clock, working days or months."""
    times, designed = sample.times, sample.columns.keys() & {"clusters", "strata", "weights"}
    if times is None or designed:
        return False
    scales = [times]
    if times.dtype.kind == "M":
        days = times.astype("M8[D]")
        scales += [np.busday_count(days.min(), days, weekdays_of(days)), times.astype("M8[M]")]
    for scale in scales:
        steps, rows = np.unique(scale, return_inverse=True)
        is_even = len(steps) >= _FEWEST_IN_A_SCHEDULE and not np.ptp(np.diff(steps))
        if is_even and not np.ptp(np.bincount(rows, sample.counts)):
            return True
    return False


def widen_for_time(result: Result, evidence: Evidence, group: Group) -> tuple[Result, Evidence]:
    """Widen the designs. Where the values look independent, both come back as they are."""
    if evidence.sample.times is None or not evidence.designs[0].summary.independent:
        return result, evidence
    days, aligned = group.period_days, _aligned(evidence, group.baseline_lag)
    found = _of_designs(aligned) if days is None else _of_period(evidence, days)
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


def _aligned(evidence: Evidence, lag: np.timedelta64 | None) -> Evidence:
    """Lay an earlier period over the later one, so that the cycle which both share cancels."""
    if lag is None or len(evidence.samples) < 2:
        return evidence
    later, earlier = evidence.samples
    moved = replace(earlier, times=np.add(times_of(earlier), lag))
    return replace(evidence, samples=(later, moved))


def _of_period(evidence: Evidence, days: Times) -> list[Dependence]:
    """Count the variation between days for those without a value, and any drift for long gaps.

    Days that are evenly spread follow a season or a drift, so it adds nothing to their error. It
    counts by the length of the gaps over that of the rest, from which they are extrapolated.
    """
    by_day = tuple(replace(s, times=_days(times_of(s))) for s in evidence.samples)
    observed = [np.unique(days.searchsorted(times_of(sample))) for sample in by_day]
    if (unobserved := 1 - min(map(len, observed)) / len(days)) <= 0:
        return [Dependence()]
    in_gaps = min(len(days) / min(map(_days_represented, observed)) - 1, unobserved)
    evidence = replace(evidence, samples=by_day)
    between_days, drifts = _of_designs(evidence, serial=False), _of_designs(evidence)
    return [
        max(between.of_part(unobserved), drift.of_part(in_gaps))
        for between, drift in zip(between_days, drifts, strict=True)
    ]


def _days_represented(observed: Ints) -> float:
    """Let each observed day stand for those up to the next, but for no more than is usual."""
    gaps = np.diff(observed)
    usual = float(np.median(gaps)) if len(gaps) else 1.0
    return usual + float(np.minimum(gaps, usual).sum())


def _of_designs(evidence: Evidence, serial: bool = True) -> list[Dependence]:
    """Return the dependence in the rows of each design; unless `serial`, only within one time."""
    samples = evidence.samples
    scores = [_scores(evidence, sample) for sample in samples]
    if evidence.drawn_together and samples[0].clusters is None:  # two domains
        return [_of_contrast(samples, scores, serial)]
    if evidence.drawn_together:  # matched rows
        return [_of_series(samples[0], scores[0] - scores[1], serial)]
    first, last = times_of(samples[0]), times_of(samples[-1])
    if len(samples) == 2 and bool(np.ptp(_days(first))) != bool(np.ptp(_days(last))):
        return _with_single_day(samples, scores, serial)
    if len(samples) == 2 and first.min() < last.max() and last.min() < first.max():
        both = _of_contrast(samples, scores, serial)
        # The two sides will add up their degrees of freedom, which here are the same ones twice.
        ratio_of_t = (evidence.t_for(both.freedom) / evidence.t_for(2 * both.freedom)).item()
        return 2 * [both._replace(inflation=both.inflation * ratio_of_t**2)]
    return [_of_series(*each, serial) for each in zip(samples, scores, strict=True)]


def _of_series(sample: Sample, scores: Floats, serial: bool) -> Dependence:
    """Measure one series. A steep trend is no noise, and is taken out first."""
    batches, *tested = Batches.of(times_of(sample), scores, sample.counts)
    found = max(dependence_of(batches, ranks, serial=serial) for ranks in tested)
    if serial and found.inflation > 1 and is_steep(tested[0]):
        residuals, variance = batches.about_line(), batches.variance
        left = max(dependence_of(residuals, ranks.about_line(), variance) for ranks in tested)
        return left._replace(times=found.times)
    return found


def _with_single_day(
    samples: Sequence[Sample], scores: Sequence[Floats], serial: bool
) -> list[Dependence]:
    """One day cannot show how days differ, so it takes that from the side that has several."""
    found = [_of_series(*each, serial) for each in zip(samples, scores, strict=True)]
    days = [len(np.unique(_days(times_of(sample)))) for sample in samples]
    single, other = np.argsort(days)
    own, theirs = (np.cov(scores[at][0], fweights=samples[at].counts) for at in (single, other))
    if own > 0 and found[other].inflation > 1:
        size_in_days = samples[single].size / (samples[other].size / days[other])
        inflation = 1 + size_in_days * (found[other].inflation - 1) * float(theirs / own)
        found[single] = max(found[single], found[other]._replace(inflation=inflation))
    return found


def _days(times: Times) -> Times:
    """Drop the time of day. Times that are numbers stay as they are."""
    return times.astype("datetime64[D]") if times.dtype.kind == "M" else times


def _of_contrast(samples: Sequence[Sample], scores: Sequence[Floats], serial: bool) -> Dependence:
    """Take both groups as one series, in which what they share, such as a season, cancels."""
    counts = [np.ones(len(s.values), int) if s.counts is None else s.counts for s in samples]
    signed = [
        sign * (rows - dot(rows, each / each.sum())[:, None]) / each.sum()
        for sign, rows, each in zip((1, -1), scores, counts, strict=True)
    ]
    times = np.asarray(np.concatenate([times_of(sample) for sample in samples]))
    most = min(MOST_BATCHES, *(sample.size for sample in samples))  # a batch has rows of both
    batches, *tested = Batches.of(times, np.hstack(signed), np.concatenate(counts), most)
    return max(dependence_of(batches, ranks, serial=serial) for ranks in tested)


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
