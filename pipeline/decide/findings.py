"""Building a result from what each stage found."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..bootstrap.streams import Stream
from ..intervals.catalogue import METHODS
from ..intervals.coverage import check_coverage
from ..intervals.cross_check import cross_check
from ..intervals.evidence import Evidence
from ..model.messages import message
from ..model.numerics import finite
from ..model.results import Checks, Comparison, Covariate, Interval, Result
from ..model.samples import Group
from ..model.shapes import Shapes
from ..statistics.question import Question
from ..summarize.describe import Description
from .adjustment import with_adjustment
from .cautions import cautions
from .censoring import censored_means, estimate_range, obstacle_in_censoring, point_estimate
from .dependence import allowing_for_time
from .influence import effective_n
from .obstacles import Obstacle, obstacle_in_data, obstacle_in_intervals
from .proucl import with_suggestion
from .recommend import recommend
from .tolerance import as_named, with_fitted_tail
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
    evidence = Evidence.of_group(question, group)
    if question.statistic.timed:
        return Draft(from_trend_line(result, evidence), None)
    if obstacle := obstacle_in_censoring(evidence) or obstacle_in_data(group, evidence):
        return without_interval(result, evidence, obstacle)
    if question.statistic.summed:  # no number of values alone tells a population's size
        result = replace(result, effective_n=None)
    elif not evidence.designs[0].summary.independent:
        result = replace(result, effective_n=effective_n(evidence) or result.effective_n)
    return Draft(*allowing_for_time(result, evidence, group))


def _described(group: Group, question: Question, sides: list[Description]) -> Result:
    own, comparison = sides[0], None
    if question.contrast:
        comparison = Comparison(
            question.contrast.name,
            baseline=group.baseline_label or "baseline",
            baseline_n=sides[1].n,
            baseline_summary=sides[1].summary,
            baseline_estimate=None,
            group_estimate=None,
            baseline_nondetects=sides[1].nondetects,
            baseline_overrange=sides[1].overrange,
            matched=group.matched,
            adjusted_for=tuple(Covariate(*each) for each in group.covariates.items()),
        )
    return Result(
        group=group.labels,
        statistic=question.statistic.name,
        n=own.n,
        nondetects=own.nondetects,
        status="ok",
        summary=own.summary,
        level=question.level,
        side=question.side,
        resamples=question.resamples,
        unit=group.unit,
        overrange=own.overrange,
        effective_n=own.effective_n,
        paired_summary=own.paired_summary,
        paired_unit=group.paired_unit,
        comparison=comparison,
        family=question.family,
        better=question.better,
        detailed=question.detailed,
        notes=group.notes,
        of_answer=group.of_answer,
    )


def without_interval(result: Result, evidence: Evidence, obstacle: Obstacle) -> Draft:
    result = replace(
        result,
        status=obstacle.status,
        design=evidence.designs[0].summary,
        comparison=_with_sides(result.comparison, evidence),
        estimate=point_estimate(evidence, evidence.samples) if obstacle.estimable else None,
        estimate_range=estimate_range(evidence) if obstacle.estimable else None,
        notes=(obstacle.note, *result.notes),
    )
    return Draft(result, None)


def with_intervals(
    result: Result, evidence: Evidence, intervals: dict[str, Interval], checks: Checks
) -> Draft:
    if obstacle := obstacle_in_intervals(intervals, result.side):
        return without_interval(result, evidence, obstacle)
    choice = recommend(evidence.question, intervals)
    result = replace(
        _with_estimate(result, evidence),
        comparison=_with_sides(result.comparison, evidence),
        estimate_range=estimate_range(evidence),
        intervals=intervals,
        recommended=choice.method,
        chosen_for=choice.reason,
        notes=(*choice.notes, *cautions(evidence, checks), *result.notes),
        checks=checks,
    )
    for step in (with_fitted_tail, with_suggestion, as_named, _not_under_zero):
        result = step(result, evidence)
    return Draft(result, evidence)


def _not_under_zero(result: Result, evidence: Evidence) -> Result:
    """Where no value is negative, as with concentrations, the level is not taken to be."""
    statistic, best = evidence.question.statistic, result.best
    is_level = statistic.locates and not (statistic.paired or evidence.question.contrast)
    if not (is_level and best and best.lower and best.lower < 0 <= evidence.values.min()):
        return result
    upper = None if best.upper is None else max(best.upper, 0.0)
    flaws = (*best.flaws, message("stops_at_zero"))
    best = replace(best, lower=0.0, upper=upper, lower_mc_error=None, flaws=flaws)
    return replace(result, intervals=result.intervals | {str(result.recommended): best})


def with_second_opinions(result: Result, evidence: Evidence) -> Result:
    """Add what is shown beside the answer, and has no say in it."""
    question, stream = evidence.question, Stream.named(evidence.question.seed)
    if question.detailed:
        methods = [name for name, interval in result.intervals.items() if interval.computed]
        check = check_coverage(evidence, methods, stream.branch("coverage"))
        held = {
            name: replace(result.intervals[name], coverage=coverage.held)
            for name, coverage in check.methods.items()
        }
        result = replace(result, intervals=result.intervals | held, coverage_check=check)
    if question.cross_check:
        peer = cross_check(evidence, result.intervals, stream.branch("peer"))
        result = replace(result, cross_check=peer)
    by_logarithms = METHODS[str(result.recommended)].assumes == "lognormal"
    if question.thorough and (by_logarithms or question.statistic.logarithmic):
        sd = evidence.family_fits["lognormal"].sd
        result = replace(result, geometric_sd=finite(np.exp(sd).item()))
    if (
        evidence.censored
        and question.thorough
        and question.statistic.is_mean
        and not question.contrast
    ):
        result = replace(result, censored_means=censored_means(evidence))
    return result


def as_asked(result: Result) -> Result:
    """Drop the limits of the side that was not asked for. A verdict needs them, so do this last."""
    if result.side == "two-sided":
        return result
    intervals = {
        name: replace(interval, lower=None, lower_mc_error=None)
        if result.side == "upper"
        else replace(interval, upper=None, upper_mc_error=None)
        for name, interval in result.intervals.items()
    }
    return replace(result, intervals=intervals)


def without_replicates(result: Result, shapes: Shapes | None) -> Result:
    change = result.change and without_replicates(result.change, None)
    latest = result.latest and without_replicates(result.latest, None)
    return replace(result, replicates=None, shapes=shapes, change=change, latest=latest)


def _with_estimate(result: Result, evidence: Evidence) -> Result:
    if (distribution := evidence.resampled) is None:
        estimate = point_estimate(evidence, evidence.samples)
        return replace(result, design=evidence.designs[0].summary, estimate=estimate)
    estimate, bias = distribution.estimate.item(), distribution.deviations[0].item()
    replicates = distribution.ordered[0, : distribution.defined.item()]
    beyond, widening = None, np.sqrt(distribution.inflation).item()  # for dependence in time
    if (margin := evidence.question.margin) is not None:
        errors = np.abs(replicates - estimate) * widening
        beyond = float((errors > margin + distribution.rounding.item()).mean())
    return replace(
        result,
        design=distribution.design,
        estimate=estimate,
        bootstrap_mean=estimate + bias,
        standard_error=distribution.standard_error.item() * widening,
        bias=bias,
        beyond_margin=beyond,
        undefined_replicates=result.resamples - len(replicates),
        replicates=replicates,
    )


def _with_sides(comparison: Comparison | None, evidence: Evidence) -> Comparison | None:
    evidence = evidence.compared
    return comparison and replace(
        comparison,
        group_estimate=point_estimate(evidence, evidence.samples[:1]),
        baseline_estimate=point_estimate(evidence, evidence.samples[1:]),
    )
