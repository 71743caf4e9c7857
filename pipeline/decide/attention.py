"""Which results need attention, how pressing each is, and which groups get full pages.

The brief, the index, the workbook, run.json and the exit status all read what is decided here.
"""

import math
from collections.abc import Sequence
from typing import Literal

from ..model.origins import spelt
from ..model.results import Decision, Result, Standing
from ..model.samples import Group
from ..statistics.question import Question
from .verdict import Position, good_position, position_of

MOST_DETAILED = 4
_NEEDS_ATTENTION = ("missed", "no_data", "withheld", "unsettled")
# The most pressing first: standings and, for a result that has none, its verdict or its effect.
_ORDER = (
    *_NEEDS_ATTENTION,
    *("above", "inconclusive", "limit_too_high", "higher", "lower"),
    *("unclear", None, "too_few", "below", "met", "not_detected"),
)
_NOTABLE = _ORDER[: _ORDER.index("unclear")]


def with_standing(result: Result, group: Group, question: Question) -> Result:
    standing = _standing(result, group, question)
    waits = standing == "unsettled" and _is_on_course(result, group, question)
    amiss = (standing in _NEEDS_ATTENTION and not waits) or result.has_note("sample_ratio")
    if not (standing or amiss) and group.current and group.sample.times is None:
        return result
    judged = group.current or standing == "withheld"  # a bad cell is one in any period
    return result.updated(
        standing=standing,
        current=group.current,
        attention=(judged and amiss) if standing or amiss else None,
        last_time=_last_time(group),
    )


def _standing(result: Result, group: Group, question: Question) -> Standing | None:
    if group.withheld:
        return "no_data" if group.silent else "withheld"
    if (decision := result.decision) is None:
        if question.better is None or result.effect is None:
            return None
        if result.effect == "unclear":  # no trend beside a level that is judged is no open question
            return None if question.beside_threshold else "unsettled"
        return "met" if result.effect == question.better else "missed"
    if (good := good_position(result, question, decision.threshold)) is None:
        return None
    match result.verdict:
        case "below" | "above" | "within":
            return "met" if result.verdict == good else "missed"
        case "not_detected":
            allows_zero = good == "below" or (good == "within" and decision.ends[0] <= 0)
            return "met" if allows_zero else "missed"
        case "too_few" if not (group.skipped or _looks_bad(result, decision, good)):
            return "too_few"
    return "unsettled"


def _is_on_course(result: Result, group: Group, question: Question) -> bool:
    """Say whether the total of part of a period would meet its threshold at the pace so far."""
    if not (question.statistic.summed and group.covered) or group.baseline or group.skipped:
        return False
    if result.decision is None or result.estimate is None:
        return False
    good = good_position(result, question, level := result.decision.threshold)
    return position_of(result.estimate / group.covered[0], level, good) == good


def _looks_bad(result: Result, decision: Decision, good: Position) -> bool:
    """Say whether any of a few values is on the bad side, or is censored and may be."""
    if decision.exceedances is None:
        estimate = result.estimate
        return estimate is None or position_of(estimate, decision.threshold, good) != good
    over = decision.exceedances or decision.limits_over or result.overrange
    low = decision.ends[0]
    under = decision.shortfalls or result.summary.min < low or (result.nondetects and low > 0)
    return bool((over and good != "above") or (under and good != "below"))


def _last_time(group: Group) -> str | None:
    if group.withheld:
        return group.withheld.values.get("last_time")
    times = group.sample.times
    return spelt(times.max()) if times is not None and times.dtype.kind == "M" else None


def _finding(result: Result) -> str | None:
    """Return its standing or, where no side is better, its verdict or its effect."""
    return result.standing or result.verdict or result.effect


def stands_out(result: Result) -> bool:
    """Say whether it needs attention or, where no side is better, is worth a mention."""
    if result.attention is not None:
        return result.attention
    return result.current and (_finding(result) in _NOTABLE or _few_but_over(result))


def _few_but_over(result: Result) -> bool:
    unjudged = result.verdict == "too_few" and result.standing is None
    return bool(unjudged and result.decision and result.decision.exceedances)


def urgency(result: Result) -> tuple[int, float]:
    """Sort what calls for action to the front, and then by how far past its threshold it lies."""
    rank = _ORDER.index("limit_too_high" if _few_but_over(result) else _finding(result))
    if (decision := result.decision) is None:
        return rank, 0
    low, high = decision.ends[0], decision.ends[-1]
    size = result.estimate if decision.judged is None else decision.judged
    if result.verdict == "too_few" and decision.exceedances:
        size = decision.maximum
    if size is None:
        return rank, math.inf
    over, under = (size - high) / (abs(high) or 1), (low - size) / (abs(low) or 1)
    if low < high:
        return rank, -max(over, under)
    return rank, -under if result.better == "higher" else -over


def detailed_groups(
    results: Sequence[Result], details: int | Literal["all"] | None
) -> list[tuple[str, ...]]:
    """Return the keys of the groups that get full pages, the most pressing first."""
    if len({result.key for result in results}) == 1:
        return [results[0].key]
    shown = [result for result in results if result.current or details == "all"]
    few = len({result.key for result in shown}) <= MOST_DETAILED
    ordered = sorted((result for result in shown if result.best), key=urgency)
    if details is None:
        ordered = [each for each in ordered if (few and not each.of_answer) or _merits_pages(each)]
    keys = list(dict.fromkeys(result.key for result in ordered))
    return keys if details == "all" else keys[: MOST_DETAILED if details is None else details]


def _merits_pages(result: Result) -> bool:
    """Say whether full pages add anything. For an unclear difference its row is enough."""
    return stands_out(result) if result.decision else result.effect in ("lower", "higher")
