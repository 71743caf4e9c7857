"""Holding a result against its threshold, and against the value that means no effect."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from ..intervals.catalogue import METHODS
from ..model.messages import Message, message, note
from ..model.results import Decision, Effect, Interval, Judge, Level, Result, Verdict, ends_of
from ..model.samples import Group, Sample, Threshold
from ..statistics.question import Question

Position: TypeAlias = Literal["below", "above", "within", "inconclusive"]
Analysis: TypeAlias = Callable[[Group, Question], Result]  # up to the recommendation

_BORDERLINE = 3  # Monte Carlo errors
_FAR = 1e6  # times the largest value: what an unknown one is taken for
_TIE = 1e-12  # a relative difference that is only the rounding of arithmetic


def judge(result: Result, group: Group, question: Question, analyse: Analysis) -> Result:
    """Add the effect and the verdict.

    The result's intervals must still have both limits, and the group at most one threshold.
    """
    if group.withheld:
        grounds = message("no_limits", obstacle=group.withheld)
        for threshold in group.thresholds:
            result = replace(result, decision=_decision(threshold, question, grounds))
        return result
    if is_borderline(result, group, question):
        borderline = note("borderline", resamples=result.resamples)
        result = replace(result, notes=(*result.notes, borderline))
    if reverse := is_reversed(result, question):
        result = replace(result, notes=(*result.notes, note("negative_baseline")))
    if question.no_effect is not None:
        position, _ = _by_interval(result, group, question, question.no_effect, analyse)
        higher = (position == "above") != reverse
        effect: Effect = (
            "unclear" if position == "inconclusive" else "higher" if higher else "lower"
        )
        result = replace(result, effect=effect)
    for threshold in group.thresholds:
        result = _against(threshold, result, group, question, analyse)
    return result


def is_borderline(result: Result, group: Group, question: Question) -> bool:
    """Say whether another seed could well move a limit across a value that it is held against."""
    if question.no_effect is not None and _is_near(result.best, question.no_effect):
        return True
    judged = {"interval": (0, 1), "estimate": (), "lower": (0,), "upper": (1,)}[question.judge]
    return any(_is_near(result.best, threshold.value, judged) for threshold in group.thresholds)


def is_reversed(result: Result, question: Question) -> bool:
    """Say whether this is a ratio to a negative baseline, which falls as the values rise."""
    if question.contrast and result.comparison:
        return question.contrast.relative and (result.comparison.baseline_estimate or 0) < 0
    statistic, second = question.statistic, result.paired_summary
    return bool(statistic.compares_pairs and statistic.denominator and second and second.mean < 0)


def good_position(result: Result, question: Question, level: Level) -> Position | None:
    """Give where a result must lie to meet a threshold, if any side is better."""
    if isinstance(level, tuple):
        return "within"
    if question.better is None:
        return None
    return "above" if (question.better == "higher") != is_reversed(result, question) else "below"


def position_of(number: float, level: Level, good: Position | None) -> Position:
    """Place one number. One that equals the threshold has not passed it."""
    ends = ends_of(level)
    if any(math.isclose(number, end, rel_tol=_TIE) for end in ends):
        return good or "below"
    return _side((number, number), level)


def _against(
    threshold: Threshold, result: Result, group: Group, question: Question, analyse: Analysis
) -> Result:
    level, best = threshold.value, result.best
    verdict, grounds = _verdict(result, group, question, level, analyse)
    dissenting = (
        _dissenting(result, question, level)
        if grounds.code in ("limits", "rule", "range_kept")
        else ()
    )
    decision = replace(
        _decision(threshold, question, grounds),
        lower=best.lower if best else None,
        upper=best.upper if best else None,
        judge=grounds.values.get("judge", question.judge),
        judged=grounds.values.get("number"),
        dissenting=dissenting,
    )
    if question.statistic.locates and not (question.statistic.paired or question.contrast):
        decision = _with_single_values(decision, group.sample)
    notes = (note("method_dependent", methods=dissenting),) if dissenting else ()
    return replace(result, verdict=verdict, decision=decision, notes=result.notes + notes)


def _decision(threshold: Threshold, question: Question, grounds: Message) -> Decision:
    return Decision(threshold.value, source=threshold.source, judge=question.judge, grounds=grounds)


def _with_single_values(decision: Decision, sample: Sample) -> Decision:
    values, low, high = sample.values, decision.ends[0], decision.ends[-1]
    detected = np.ones(len(values), bool) if sample.detected is None else sample.detected
    measured = True if sample.overrange is None else ~sample.overrange
    return replace(
        decision,
        maximum=float(values[detected].max()) if detected.any() else None,
        exceedances=sample.count(detected & np.where(measured, values > high, values >= high)),
        limits_over=sample.count(~detected & (values > high)),
        shortfalls=sample.count(np.where(detected, (values < low) & measured, values <= low)),
    )


def _verdict(
    result: Result, group: Group, question: Question, level: Level, analyse: Analysis
) -> tuple[Verdict, Message]:
    sample, fewest, ends = group.sample, question.min_values, ends_of(level)
    if result.status == "not_detected" and result.comparison is None:
        # A non-detect may be as low as zero, and so under a range that starts above that.
        if sample.values.max() > (ends[0] if ends[0] > 0 else ends[-1]):
            return "limit_too_high", message("limit_too_high")
        if group.skipped:
            return "inconclusive", message("skipped_rows", count=group.skipped)
        return "not_detected", message("nothing_detected")
    good = good_position(result, question, level)
    by_rule = _by_rule(result, result.best, question, level)
    position, grounds = by_rule or _by_interval(result, group, question, level, analyse)
    # Few values guard against a false all-clear. They must not hide what is shown to be bad.
    if position not in (good or "below", "inconclusive"):
        return position, grounds
    if min(side.size for side in group.samples) < fewest:
        return "too_few", message("too_few_to_judge", fewest=fewest)
    if by_rule:
        return by_rule
    if result.status == "too_few":
        return "too_few", grounds
    if grounds.code == "percentile_unbounded" and result.n - result.nondetects < 2:
        return "too_few", message("too_few_detects")  # as for a mean
    if position in ("below", "within") and sample.detected is not None:
        # Such a non-detect may hide an exceedance, and adds nothing to the estimate.
        blind = ~sample.detected & (sample.values > max(ends[-1], result.summary.max))
        if result.n - sample.count(blind) < fewest:
            return "too_few", message("too_few_to_judge", fewest=fewest, blind=True)
    return position, grounds


def _by_rule(
    result: Result, interval: Interval | None, question: Question, level: Level
) -> tuple[Position, Message] | None:
    """Place the one number that the user's rule names, where there is such a number."""
    if question.judge == "interval":
        return None
    if question.judge != "estimate" and isinstance(level, tuple):
        return _range_by_limits(interval, question.judge, level) if interval else None
    if question.judge != "estimate":
        number = getattr(interval, question.judge, None)
        span = None if number is None else (number, number)
    elif ends := result.estimate_range:  # values known only by a limit leave it open
        span = Interval(*ends).bounds
    else:
        span = None if result.estimate is None else (result.estimate, result.estimate)
    if span is None:
        return None
    good = good_position(result, question, level)
    low, high = (position_of(end, level, good) for end in span)
    if low != high:
        return "inconclusive", message("estimate_open")
    number = span[0] if span[0] == span[1] else None
    return low, message("rule", judge=question.judge, position=low, number=number)


def _range_by_limits(
    interval: Interval, judge: Judge, level: tuple[float, float]
) -> tuple[Position, Message] | None:
    """The rule holds at a range's high end, and its mirror image at the low end."""
    mirror = "lower" if judge == "upper" else "upper"
    high, low = getattr(interval, judge), getattr(interval, mirror)
    if high is None or low is None:
        return None
    if high > level[1] or low < level[0]:
        position: Position = "above" if high > level[1] else "below"
        side, number = (judge, high) if position == "above" else (mirror, low)
        return position, message("rule", judge=side, position=position, number=number)
    return "within", message("range_kept")


def _by_interval(
    result: Result, group: Group, question: Question, level: Level, analyse: Analysis
) -> tuple[Position, Message]:
    """Say on which side of a level the truth is shown to lie, and on what grounds."""
    if result.best is None:
        return "inconclusive", message("no_limits", obstacle=result.notes[0])
    position = _side(result.best.bounds, level)
    if _is_near(result.best, level):
        return "inconclusive", message("too_close")
    grounds = message("limits", position=position, ranged=isinstance(level, tuple))
    if position == "inconclusive":
        return position, grounds
    if result.has_note("unstable_ratio"):
        return "inconclusive", message("denominator_may_be_zero")
    # To lie within a range is to lie above its low end and below its high end.
    claims: list[Position] = ["above", "below"] if position == "within" else [position]
    if any(_rests_on_extrapolation(claim, result, question) for claim in claims):
        return "inconclusive", message("percentile_unbounded")
    for claim in claims if group.skipped else ():
        refilled = _with_skipped_rows(claim, group, question, level)
        best = refilled and analyse(refilled, question).best
        if not best or _side(best.bounds, level) != position:
            return "inconclusive", message("skipped_rows", count=group.skipped)
    return position, grounds


def _side(bounds: tuple[float, float], level: Level) -> Position:
    (lower, upper), ends = bounds, ends_of(level)
    if upper < ends[0]:
        return "below"
    if lower > ends[-1]:
        return "above"
    return "within" if len(ends) > 1 and ends[0] <= lower and upper <= ends[1] else "inconclusive"


def _is_near(interval: Interval | None, level: Level, limits: tuple[int, ...] = (0, 1)) -> bool:
    """A limit that no resample moves, or that ties with the level, does not depend on the seed."""
    if interval is None:
        return False
    errors = interval.lower_mc_error or 0, interval.upper_mc_error or 0
    return any(
        abs(interval.bounds[at] - end) < _BORDERLINE * errors[at]
        for at in limits
        for end in ends_of(level)
    )


def _rests_on_extrapolation(claim: Position, result: Result, question: Question) -> bool:
    probability = question.statistic.probability
    if probability is None or METHODS[str(result.recommended)].assumes:
        return False
    if result.chosen_for and result.chosen_for.code == "heavier_than_family":
        return False  # it lies beyond the limit of a family that fits
    beyond_all = (probability if claim == "below" else 1 - probability) ** result.n
    return bool(beyond_all > question.tail)


def _with_skipped_rows(
    claim: Position, group: Group, question: Question, level: Level
) -> Group | None:
    """Put the skipped rows back with the least favourable value, if any one value is that."""
    statistic, sample = question.statistic, group.sample
    if question.contrast or statistic.paired or not (statistic.locates or statistic.binary):
        return None
    far = _FAR * max(float(np.abs(sample.values).max()), *map(abs, ends_of(level)))
    if statistic.binary:
        worst = float(claim == "below")
    elif claim == "below":
        worst = far
    elif statistic.logarithmic:
        worst = float(sample.values.min()) / _FAR
    else:
        worst = 0.0 if sample.values.min() >= 0 else -far
    return replace(group, sample=sample.extended(worst, group.skipped))


def _dissenting(result: Result, question: Question, level: Level) -> tuple[str, ...]:
    """A method that is conservative by design counts only where it was asked for."""

    def position(interval: Interval) -> Position:
        by_rule = _by_rule(result, interval, question, level)
        return by_rule[0] if by_rule else _side(interval.bounds, level)

    if result.best is None:
        return ()
    own = position(result.best)
    return tuple(
        name
        for name, interval in result.intervals.items()
        if interval.sound
        and (question.methods or not METHODS[name].conservative)
        and None not in (interval.lower, interval.upper)
        and position(interval) != own
    )
