"""From a first estimate to a finished result, with the others that are shown beside it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..bootstrap.streams import Stream
from ..intervals.catalogue import METHODS
from ..intervals.coverage import check_coverage
from ..intervals.cross_check import cross_check
from ..intervals.evidence import Evidence
from ..manifest.analysis_keys import MOST_RESAMPLES
from ..model.numerics import finite
from ..model.results import Result
from ..model.samples import Group
from ..statistics import CONTRASTS, STATISTICS
from ..statistics.question import Question
from ..summarize.censored import imputed_by_regression
from .adjustment import without_adjustment
from .findings import Draft
from .proucl import judged_both_ways
from .questions import of_change
from .standing import with_standing
from .trend import held_to_trend
from .verdict import is_borderline, judge

_GROWTH = (4, 16)  # of the resamples; each step halves the Monte Carlo error
_MOST_DRAWS_ADDED = 2e9


def conclude(
    draft: Draft, group: Group, question: Question, estimate: Callable[[Group, Question], Draft]
) -> Result:
    """Draw more resamples for as long as the answer hangs on the seed, and then judge it."""
    rows = max(sum(len(sample.values) for sample in group.samples), 1)
    for resamples in (step * (question.resamples + 1) - 1 for step in _GROWTH):
        affordable = resamples <= min(MOST_RESAMPLES, _MOST_DRAWS_ADDED / rows)
        if affordable and is_borderline(draft.result, group, question):
            draft = estimate(group, replace(question, resamples=resamples))
    result = _with_second_opinions(draft.result, draft.evidence) if draft.evidence else draft.result

    def analyse(other: Group, asking: Question) -> Result:
        return replace(conclude(estimate(other, asking), other, asking, estimate), replicates=None)

    def judged(found: Result) -> Result:
        found = judge(found, group, question, lambda other: estimate(other, question).result)
        return held_to_trend(found, group, question, analyse)

    result = with_standing(judged_both_ways(result, judged), group, question)
    if question.statistic.assumes and result.has_note("not_lognormal"):
        of_mean = replace(_side_question(question), statistic=STATISTICS["mean"])
        result = replace(result, plain_mean=analyse(replace(group, since_previous=None), of_mean))
    if group.covariates and not group.withheld:
        unadjusted = replace(_side_question(question), contrast=CONTRASTS["difference"])
        result = replace(result, unadjusted=analyse(without_adjustment(group), unadjusted))
    if group.since_previous and not question.statistic.timed:
        result = replace(result, change=analyse(group.since_previous, of_change(question)))
    if result.side == "two-sided":
        return result
    # The verdict needed both limits, so the one that was not asked for is dropped last.
    other = "lower" if result.side == "upper" else "upper"
    dropped: dict[str, Any] = dict.fromkeys((other, f"{other}_mc_error"))
    return replace(
        result, intervals={k: replace(v, **dropped) for k, v in result.intervals.items()}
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
        held = {
            name: replace(intervals[name], coverage=c.held) for name, c in check.methods.items()
        }
        result = replace(result, intervals=intervals | held, coverage_check=check)
    if question.cross_check:
        peer = cross_check(evidence, intervals, Stream.named(question.seed).branch("peer"))
        result = replace(result, cross_check=peer)
    if not question.thorough:
        return result
    if METHODS[str(result.recommended)].assumes == "lognormal" or question.statistic.logarithmic:
        sd = evidence.family_fits["lognormal"].sd
        result = replace(result, geometric_sd=finite(np.exp(sd).item()))
    plain = sample.weights is None and sample.overrange is None and not question.contrast
    if plain and sample.censored and question.statistic.is_mean and sample.values.min() > 0:
        fit, imputed = evidence.family_fits["lognormal"], imputed_by_regression(sample)
        means = {
            "ros": float(np.average(imputed.values, weights=imputed.weights)),
            "lognormal_mle": fit.back(fit.normal.mean + fit.normal.sd**2 / 2).item(),
        }
        result = replace(result, censored_means={k: v for k, v in means.items() if np.isfinite(v)})
    return result
