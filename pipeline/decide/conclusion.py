"""From a first estimate to a finished result."""

from collections.abc import Callable
from dataclasses import replace

from ..model.results import Result
from ..model.samples import Group
from ..statistics.question import Question
from . import findings, questions
from .adjustment import without_adjustment
from .findings import Draft
from .proucl import judged_both_ways
from .standing import with_standing
from .trend import held_to_trend
from .verdict import is_borderline, judge


def conclude(
    draft: Draft,
    group: Group,
    question: Question,
    estimate: Callable[[Group, Question], Draft],
) -> Result:
    """Draw more resamples for as long as the answer hangs on the seed, and then judge it."""
    for resamples in questions.further_resamples(group, question):
        if not is_borderline(draft.result, group, question):
            break
        draft = estimate(group, replace(question, resamples=resamples))
    result, evidence = draft
    if evidence:
        result = findings.with_second_opinions(result, evidence)

    def analyse(other: Group, asked: Question) -> Result:
        return conclude(estimate(other, asked), other, asked, estimate)

    def judged(found: Result) -> Result:
        found = judge(found, group, question, lambda other, asked: estimate(other, asked).result)
        return held_to_trend(found, group, question, analyse)

    result = with_standing(judged_both_ways(result, judged), group, question)
    if question.statistic.assumes and result.has_note("not_lognormal"):
        plain = analyse(replace(group, since_previous=None), questions.of_plain_mean(question))
        result = replace(result, plain_mean=findings.without_replicates(plain, None))
    if group.covariates and not group.withheld:
        plain = analyse(without_adjustment(group), questions.unadjusted(question))
        result = replace(result, unadjusted=findings.without_replicates(plain, None))
    if group.since_previous and not question.statistic.timed:
        result = replace(
            result, change=analyse(group.since_previous, questions.of_change(question))
        )
    return findings.as_asked(result)
