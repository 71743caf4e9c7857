"""Holding a result against its threshold, and against the value that means no effect."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from ..intervals.catalogue import METHODS
from ..model.messages import Message, message, note
from ..model.results import Decision, Effect, Interval, Result, Verdict
from ..model.samples import Group, Threshold
from ..statistics.question import Question

Position: TypeAlias = Literal["below", "above", "inconclusive"]
Analysis: TypeAlias = Callable[[Group, Question], Result]  # up to the recommendation

_BORDERLINE = 3  # Monte Carlo errors
_FAR = 1e6  # times the largest value: what an unknown one is taken for
_EFFECTS: dict[Position, Effect] = {"below": "lower", "above": "higher", "inconclusive": "unclear"}


def is_borderline(result: Result, group: Group, question: Question) -> bool:
    """Say whether another seed could well move a limit across a value that it is held against."""
    marks = (question.no_effect, *(threshold.value for threshold in group.thresholds))
    return any(_is_near(result.best, mark) for mark in marks if mark is not None)


def judge(result: Result, group: Group, question: Question, analyse: Analysis) -> Result:
    """Add the effect, the verdict and whether they call for attention.

    The result's intervals must still have both limits, and the group at most one threshold.
    """
    if is_borderline(result, group, question):
        result = replace(
            result, notes=(*result.notes, note("borderline", resamples=result.resamples))
        )
    if question.no_effect is not None:
        position, _ = _position(result, group, question, question.no_effect, analyse)
        result = replace(result, effect=_EFFECTS[position])
    for threshold in group.thresholds:
        result = _against(threshold, result, group, question, analyse)
    attention = _needs_attention(result, group, question)
    return result if attention is result.attention else replace(result, attention=attention)


def _against(
    threshold: Threshold, result: Result, group: Group, question: Question, analyse: Analysis
) -> Result:
    level, best = threshold.value, result.best
    verdict, grounds = _verdict(result, group, question, level, analyse)
    sample = group.sample.take(slice(0)) if group.withheld else group.sample
    detected = np.ones(len(sample.values), bool) if sample.detected is None else sample.detected
    measured = True if sample.overrange is None else ~sample.overrange
    over = sample.values > level
    dissenting = _dissenting(result, question, level) if grounds.code == "limits" else ()
    decision = Decision(
        level,
        "",
        maximum=float(sample.values[detected].max()) if detected.any() else None,
        exceedances=sample.count(detected & np.where(measured, over, sample.values >= level)),
        limits_over=sample.count(~detected & over),
        lower=best.lower if best else None,
        upper=best.upper if best else None,
        dissenting=dissenting,
        source=threshold.source,
        shortfalls=sample.count(np.where(detected, (sample.values < level) & measured, ~over)),
        grounds=grounds,
    )
    notes = (note("method_dependent", methods=dissenting),) if dissenting else ()
    return replace(result, verdict=verdict, decision=decision, notes=result.notes + notes)


def _verdict(
    result: Result, group: Group, question: Question, level: float, analyse: Analysis
) -> tuple[Verdict, Message]:
    sample, fewest = group.sample, question.min_values
    if group.withheld:
        return "inconclusive", message("no_limits", obstacle=group.withheld)
    if result.status == "not_detected" and result.comparison is None:
        if sample.values.max() > level:
            return "limit_too_high", message("limit_too_high")
        if group.skipped:
            return "inconclusive", message("skipped_rows", count=group.skipped)
        return "not_detected", message("nothing_detected")
    position, grounds = _position(result, group, question, level, analyse)
    # Few values guard against a false all-clear. They must not hide what is shown to be bad.
    if position == ("below" if question.better == "higher" else "above"):
        return position, grounds
    if min(side.size for side in group.samples) < fewest:
        return "too_few", message("too_few_to_judge", fewest=fewest)
    if result.status == "too_few":
        return "too_few", grounds
    if grounds.code == "percentile_unbounded" and result.n - result.nondetects < 2:
        return "too_few", message("too_few_detects")  # as for a mean
    if position == "below" and sample.detected is not None:
        # Such a non-detect may hide an exceedance, and adds nothing to the estimate.
        blind = ~sample.detected & (sample.values > max(level, result.summary.max))
        if result.n - sample.count(blind) < fewest:
            return "too_few", message("too_few_to_judge", fewest=fewest, blind=True)
    return position, grounds


def _position(
    result: Result, group: Group, question: Question, level: float, analyse: Analysis
) -> tuple[Position, Message]:
    """Say on which side of a level the truth is shown to lie, and on what grounds."""
    if result.best is None:
        return "inconclusive", message("no_limits", obstacle=result.notes[0])
    if _is_near(result.best, level):
        return "inconclusive", message("too_close")
    position = _side(result.best, level)
    if position == "inconclusive":
        return position, message("limits", position=position)
    if result.has_note("unstable_ratio"):
        return "inconclusive", message("denominator_may_be_zero")
    if _rests_on_extrapolation(position, result, question):
        return "inconclusive", message("percentile_unbounded")
    if group.skipped and not _survives_skipped_rows(position, group, question, level, analyse):
        return "inconclusive", message("skipped_rows", count=group.skipped)
    return position, message("limits", position=position)


def _side(interval: Interval, level: float) -> Position:
    lower, upper = interval.bounds
    return "below" if upper < level else "above" if lower > level else "inconclusive"


def _is_near(interval: Interval | None, level: float) -> bool:
    """A limit that no resample moves, or that ties with the level, does not depend on the seed."""
    if interval is None:
        return False
    errors = interval.lower_mc_error, interval.upper_mc_error
    return any(
        error and abs(limit - level) < _BORDERLINE * error
        for limit, error in zip(interval.bounds, errors, strict=True)
    )


def _rests_on_extrapolation(position: Position, result: Result, question: Question) -> bool:
    probability = question.statistic.probability
    if probability is None or METHODS[str(result.recommended)].assumes:
        return False
    if result.chosen_for and result.chosen_for.code == "heavier_than_family":
        return False  # it lies beyond the limit of a family that fits
    beyond_all = (probability if position == "below" else 1 - probability) ** result.n
    return bool(beyond_all > question.tail)


def _survives_skipped_rows(
    position: Position, group: Group, question: Question, level: float, analyse: Analysis
) -> bool:
    """Put the skipped rows back with the least favourable value that they could have held."""
    statistic, sample = question.statistic, group.sample
    if question.contrast or statistic.paired or not (statistic.locates or statistic.binary):
        return False  # no one value is the least favourable
    far = _FAR * max(float(np.abs(sample.values).max()), abs(level))
    if statistic.binary:
        worst = float(position == "below")
    elif position == "below":
        worst = far
    elif statistic.logarithmic:
        worst = float(sample.values.min()) / _FAR
    else:
        worst = 0.0 if sample.values.min() >= 0 else -far
    refilled = analyse(replace(group, sample=sample.extended(worst, group.skipped)), question)
    return refilled.best is not None and _side(refilled.best, level) == position


def _dissenting(result: Result, question: Question, level: float) -> tuple[str, ...]:
    """A method that is conservative by design counts only where it was asked for."""
    assert result.best is not None
    return tuple(
        name
        for name, interval in result.intervals.items()
        if interval.sound
        and (question.methods or not METHODS[name].conservative)
        and None not in (interval.lower, interval.upper)
        and _side(interval, level) != _side(result.best, level)
    )


def _needs_attention(result: Result, group: Group, question: Question) -> bool | None:
    if question.better is None or not (result.decision or result.effect):
        return None
    if (decision := result.decision) is None:
        return result.effect != question.better
    lower_is_better = question.better == "lower"
    if result.verdict != "too_few":
        return result.verdict not in (("below", "not_detected") if lower_is_better else ("above",))
    if group.skipped:
        return True
    if question.statistic.locates and not (question.statistic.paired or question.contrast):
        # A value that is known only by a limit counts as bad where it may be.
        if lower_is_better:
            return decision.exceedances + decision.limits_over + result.overrange > 0
        return decision.shortfalls + decision.limits_over > 0
    if result.estimate is None:
        return True
    return (
        result.estimate > decision.threshold
        if lower_is_better
        else result.estimate < decision.threshold
    )
