"""Building a result: from its description, through its intervals, to what follows from them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..bootstrap.distribution import Distribution
from ..bootstrap.streams import Stream
from ..intervals.catalogue import METHODS
from ..intervals.censored_ranges import estimate_range, point_estimate, sample_estimate
from ..intervals.coverage import check_coverage
from ..intervals.cross_check import cross_check
from ..intervals.effective_size import effective_n
from ..intervals.evaluate import is_usable
from ..intervals.evidence import Evidence
from ..manifest.analysis_keys import MOST_RESAMPLES
from ..model.messages import note
from ..model.numerics import finite
from ..model.results import Checks, Comparison, Covariate, Interval, Result
from ..model.samples import Group
from ..statistics import CONTRASTS, STATISTICS
from ..statistics.question import Question
from ..summarize.censored import imputed_by_regression
from ..summarize.describe import Description
from .adjustment import with_adjustment, without_adjustment
from .attention import with_standing
from .cautions import cautions
from .dependence import widen_for_time, with_fixed_sizes
from .obstacles import Obstacle, obstacle_in_censoring, obstacle_in_data
from .periods import has_change
from .planning import of_change
from .proucl import judge_with_proucl
from .recommend import with_recommendation
from .trend import check_against_trend, from_trend_line
from .verdict import is_borderline, is_reversed, judge

_GROWTH = (4, 16)  # of the resamples; each step halves the Monte Carlo error
_MOST_DRAWS_ADDED = 2e9


class Draft(NamedTuple):
    """A result that is yet to be judged."""

    result: Result
    evidence: Evidence | None  # None where nothing more can be computed from it


def start_result(group: Group, sides: list[Description], question: Question) -> Draft:
    """Start a group's result, and finish it at once where there is nothing to resample."""
    result = _described(group, question, sides)
    if group.withheld:
        return Draft(result.updated(status="unavailable", notes=(group.withheld,)), None)
    if group.covariates:
        result, group = with_adjustment(result, group, question)
        if result.status != "ok":
            return Draft(result, None)
    statistic = question.statistic
    sampled = with_fixed_sizes(group, question) if statistic.summed else group
    evidence = Evidence.of(question, sampled)
    if statistic.timed:
        return Draft(from_trend_line(result, evidence), None)
    if result.comparison:
        if statistic.is_plain_mean and not (evidence.censored or group.covariates):
            first, second = (finite(side.summary.mean) for side in sides)
        else:
            samples = evidence.samples if evidence.question.contrast else question.prepared(group)
            first, second = (finite(sample_estimate(statistic, sample)) for sample in samples)
        comparison = replace(result.comparison, group_estimate=first, baseline_estimate=second)
        result = result.updated(comparison=comparison)
    if obstacle := obstacle_in_censoring(evidence) or obstacle_in_data(group, evidence):
        return without_interval(result, evidence, obstacle)
    if statistic.summed:  # no number of values alone tells a population's size
        result = result.updated(effective_n=None)
    elif not evidence.designs[0].summary.independent:
        result = result.updated(effective_n=effective_n(evidence.sides[0]) or result.effective_n)
    return Draft(*widen_for_time(result, evidence, group))


def without_interval(result: Result, evidence: Evidence, obstacle: Obstacle) -> Draft:
    result = result.updated(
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
    if evidence.resampled:
        result = _with_replicates(result, evidence.resampled, evidence.question.margin)
    else:
        design = evidence.designs[0].summary
        result = result.updated(design=design, estimate=point_estimate(evidence))
    ends = estimate_range(evidence)
    notes = (*cautions(evidence, checks), *result.notes)
    result = result.updated(estimate_range=ends, intervals=intervals, checks=checks, notes=notes)
    return Draft(with_recommendation(result, evidence), evidence)


def conclude(
    draft: Draft, group: Group, question: Question, estimate: Callable[[Group, Question], Draft]
) -> Result:
    """Draw more resamples for as long as the answer hangs on the seed, and then judge it."""
    # `judge` names a limit of the values, and a ratio to a negative baseline runs the other way.
    if is_reversed(draft.result, question) and (turned := question.turned(group.thresholds)):
        draft, question = estimate(group, turned), turned
    rows = max(sum(len(sample.values) for sample in group.samples), 1)
    for resamples in (step * (question.resamples + 1) - 1 for step in _GROWTH):
        affordable = resamples <= min(MOST_RESAMPLES, _MOST_DRAWS_ADDED / rows)
        if affordable and is_borderline(draft.result, group, question):
            draft = estimate(group, replace(question, resamples=resamples))
    result = _with_second_opinions(draft.result, draft.evidence) if draft.evidence else draft.result

    def analyse(other: Group, about: Question) -> Result:
        return replace(conclude(estimate(other, about), other, about, estimate), replicates=None)

    def judged(found: Result) -> Result:
        found = judge(found, group, question, lambda other: estimate(other, question).result)
        return check_against_trend(found, group, question, analyse)

    result = with_standing(judge_with_proucl(result, judged), group, question)
    if result.decision and result.decision.dissenting and not result.has_note("proucl_differs"):
        differs = note("method_dependent", methods=result.decision.dissenting)
        result = result.updated(notes=(*result.notes, differs))
    if question.statistic.assumes and result.has_note("not_lognormal"):
        of_mean = replace(_side_question(question), statistic=STATISTICS["mean"])
        result = result.updated(plain_mean=analyse(replace(group, since_previous=None), of_mean))
    if group.covariates and not group.withheld:
        unadjusted = replace(_side_question(question), contrast=CONTRASTS["difference"])
        result = result.updated(unadjusted=analyse(without_adjustment(group), unadjusted))
    if group.since_previous and has_change(group, question.statistic):
        result = result.updated(change=analyse(group.since_previous, of_change(question)))
    if result.side == "two-sided":
        return result
    # The verdict needed both limits, so the one that was not asked for is dropped last.
    intervals = {
        name: replace(interval, lower=None, lower_mc_error=None)
        if result.side == "upper"
        else replace(interval, upper=None, upper_mc_error=None)
        for name, interval in result.intervals.items()
    }
    return result.updated(intervals=intervals)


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
    return result.updated(
        design=distribution.design,
        estimate=estimate,
        bootstrap_mean=estimate + bias,
        standard_error=distribution.standard_error.item() * widening,
        bias=bias,
        beyond_margin=beyond,
        undefined_replicates=result.resamples - len(replicates),
        replicates=replicates,
    )


def _side_question(question: Question) -> Question:
    """Ask by whichever method suits, and without the slow checks."""
    return replace(question, methods=None, recommend=None, detailed=False, cross_check=False)


def _with_second_opinions(result: Result, evidence: Evidence) -> Result:
    """Add what is shown beside the answer, and has no say in it."""
    question, sample, intervals = evidence.question, evidence.sample, result.intervals
    if question.detailed:
        methods = [name for name, interval in intervals.items() if interval.computed]
        check = check_coverage(evidence, methods, Stream.named(question.seed).branch("coverage"))
        for name, coverage in check.methods.items():
            intervals = intervals | {name: replace(intervals[name], coverage=coverage.held)}
        result = result.updated(intervals=intervals, coverage_check=check)
    if question.cross_check:
        peer = cross_check(evidence, intervals, Stream.named(question.seed).branch("peer"))
        result = result.updated(cross_check=peer)
    if not question.thorough:
        return result
    if METHODS[str(result.recommended)].assumes == "lognormal" or question.statistic.logarithmic:
        sd = evidence.family_fits["lognormal"].sd
        result = result.updated(geometric_sd=finite(np.exp(sd).item()))
    plain = sample.weights is None and sample.overrange is None and not question.contrast
    if plain and sample.censored and question.statistic.is_mean and sample.values.min() > 0:
        fit, imputed = evidence.family_fits["lognormal"], imputed_by_regression(sample)
        means = {
            "ros": float(np.average(imputed.values, weights=imputed.weights)),
            "lognormal_mle": fit.back(fit.normal.mean + fit.normal.sd**2 / 2).item(),
        }
        result = result.updated(censored_means={k: v for k, v in means.items() if np.isfinite(v)})
    return result
