"""Building a result from what each stage found."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..bootstrap.distribution import Distribution
from ..intervals.censored_ranges import estimate_range, point_estimate, sample_estimate
from ..intervals.effective_size import effective_n
from ..intervals.evaluate import is_usable
from ..intervals.evidence import Evidence
from ..model.messages import note
from ..model.numerics import finite
from ..model.results import Checks, Comparison, Covariate, Interval, Result
from ..model.samples import Group
from ..statistics.question import Question
from ..summarize.describe import Description
from .adjustment import with_adjustment
from .cautions import cautions
from .dependence import allowing_for_time
from .obstacles import Obstacle, obstacle_in_censoring, obstacle_in_data
from .recommend import with_recommendation
from .trend import from_trend_line


class Draft(NamedTuple):
    """A result that is yet to be judged."""

    result: Result
    evidence: Evidence | None  # None where nothing more can be computed from it


def screened(group: Group, sides: list[Description], question: Question) -> Draft:
    """Start a group's result, and finish it at once where there is nothing to resample."""
    result = _described(group, question, sides)
    if group.withheld:
        return Draft(replace(result, status="unavailable", notes=(group.withheld,)), None)
    if group.covariates:
        result, group = with_adjustment(result, group, question)
        if result.status != "ok":
            return Draft(result, None)
    evidence, statistic = Evidence.of(question, group), question.statistic
    if statistic.timed:
        return Draft(from_trend_line(result, evidence), None)
    if result.comparison:
        samples = evidence.samples if evidence.question.contrast else question.prepared(group)
        first, second = (finite(sample_estimate(statistic, sample)) for sample in samples)
        comparison = replace(result.comparison, group_estimate=first, baseline_estimate=second)
        result = replace(result, comparison=comparison)
    if obstacle := obstacle_in_censoring(evidence) or obstacle_in_data(group, evidence):
        return without_interval(result, evidence, obstacle)
    if statistic.summed:  # no number of values alone tells a population's size
        result = replace(result, effective_n=None)
    elif not evidence.designs[0].summary.independent:
        result = replace(result, effective_n=effective_n(evidence.sides[0]) or result.effective_n)
    return Draft(*allowing_for_time(result, evidence, group))


def without_interval(result: Result, evidence: Evidence, obstacle: Obstacle) -> Draft:
    result = replace(
        result,
        status=obstacle.status,
        design=evidence.designs[0].summary,
        estimate=point_estimate(evidence) if obstacle.estimable else None,
        estimate_range=estimate_range(evidence) if obstacle.estimable else None,
        notes=(obstacle.note, *result.notes),
    )
    return Draft(result, None)


def with_intervals(
    result: Result, evidence: Evidence, intervals: dict[str, Interval], checks: Checks
) -> Draft:
    if not any(is_usable(name, interval, result.side) for name, interval in intervals.items()):
        return without_interval(result, evidence, Obstacle("unavailable", note("no_interval")))
    result = replace(
        result,
        design=evidence.resampled.design if evidence.resampled else evidence.designs[0].summary,
        estimate=evidence.estimate.item() if evidence.resampled else point_estimate(evidence),
        estimate_range=estimate_range(evidence),
        intervals=intervals,
        notes=(*cautions(evidence, checks), *result.notes),
        checks=checks,
    )
    if evidence.resampled:
        result = _with_replicates(result, evidence.resampled, evidence.question.margin)
    return Draft(with_recommendation(result, evidence), evidence)


def _described(group: Group, question: Question, sides: list[Description]) -> Result:
    first, baseline = sides[0], sides[-1]
    comparison = None
    if question.contrast:
        comparison = Comparison(
            question.contrast.name,
            baseline=group.baseline_label or "baseline",
            baseline_n=baseline.n,
            baseline_summary=baseline.summary,
            baseline_estimate=None,
            group_estimate=None,
            baseline_nondetects=baseline.nondetects,
            baseline_overrange=baseline.overrange,
            matched=group.matched,
            adjusted_for=tuple(Covariate(*each) for each in group.covariates.items()),
        )
    return Result(
        **first._asdict(),
        group=group.labels,
        statistic=question.statistic.name,
        status="ok",
        level=question.level,
        side=question.side,
        resamples=question.resamples,
        unit=group.unit,
        paired_unit=group.paired_unit,
        comparison=comparison,
        family=question.family,
        better=question.better,
        detailed=question.detailed,
        notes=group.notes,
        of_answer=group.of_answer,
    )


def _with_replicates(result: Result, distribution: Distribution, margin: float | None) -> Result:
    estimate, bias = distribution.estimate.item(), distribution.deviations[0].item()
    replicates = distribution.ordered[0, : distribution.defined.item()]
    beyond, widening = None, np.sqrt(distribution.inflation).item()  # for dependence in time
    if margin is not None:
        errors = np.abs(replicates - estimate) * widening
        beyond = float((errors > margin + distribution.rounding.item()).mean())
    return replace(
        result,
        bootstrap_mean=estimate + bias,
        standard_error=distribution.standard_error.item() * widening,
        bias=bias,
        beyond_margin=beyond,
        undefined_replicates=result.resamples - len(replicates),
        replicates=replicates,
    )
