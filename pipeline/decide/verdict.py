"""Holding a result against its threshold, and against the value that means no effect."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from ..intervals.catalogue import METHODS
from ..intervals.evidence import may_cross_zero
from ..model.messages import Message, message, note
from ..model.results import Decision, Effect, Interval, Level, Result, Verdict, ends_of
from ..model.samples import Group, Sample
from ..statistics.question import Question

Position: TypeAlias = Literal["below", "above", "within", "inconclusive"]
Reanalyse: TypeAlias = Callable[[Group], Result]  # the same question, up to the recommendation

UNSHOWN = ("skipped_rows", "percentile_unbounded", "period_open")  # grounds that no limit shows
_BY_A_METHOD = ("limits", "rule", "range_kept")  # grounds from which another method can dissent
_BORDERLINE = 3  # Monte Carlo errors
_FAR = 1e6  # times the largest value: what an unknown one is taken for
_TIE = 1e-12  # a relative difference that is only the rounding of arithmetic


def judge(result: Result, group: Group, question: Question, analyse: Reanalyse) -> Result:
    """Add the effect and the verdict. The intervals must still have both of their limits."""
    notes = []
    if is_borderline(result, group, question):
        notes.append(note("borderline"))
    if reverse := is_reversed(result, question):
        notes.append(note("negative_baseline"))
    if question.no_effect is not None and not group.withheld:
        test = _Test(result, group, question, question.no_effect, analyse)
        position, why = test.for_whole_period(*test.by_interval())
        shown: Effect = "higher" if (position == "above") != reverse else "lower"
        result = result.updated(effect="unclear" if position == "inconclusive" else shown)
        if result.best and not group.thresholds:  # say what the limits that are shown cannot
            if why.code in UNSHOWN:
                notes.append(note(why.code, **why.values))
            elif (position, question.side) in (("above", "upper"), ("below", "lower")):
                notes.append(note("other_limit", caution=False, limits=result.best))
    for threshold in group.thresholds:  # at most one
        decision = Decision(threshold.value, source=threshold.source, judge=question.judge)
        if group.withheld:
            grounds = message("no_limits", obstacle=group.withheld)
            return result.updated(decision=replace(decision, grounds=grounds))
        test, best = _Test(result, group, question, threshold.value, analyse), result.best
        verdict, grounds = test.verdict()
        dissenting = test.dissenting() if grounds.code in _BY_A_METHOD else ()
        decision = replace(
            decision,
            grounds=grounds,
            lower=best.lower if best else None,
            upper=best.upper if best else None,
            judge=grounds.values.get("judge", question.judge),
            judged=grounds.values.get("number"),
            dissenting=dissenting,
        )
        if question.statistic.locates and not (question.statistic.paired or question.contrast):
            decision = _with_single_values(decision, group.sample)
        result = result.updated(verdict=verdict, decision=decision)
    return result.updated(notes=(*result.notes, *notes)) if notes else result


def is_borderline(result: Result, group: Group, question: Question) -> bool:
    """Say whether another seed could well move a limit across a value that it is held against."""
    if question.no_effect is not None and _is_near(result.best, question.no_effect):
        return True
    if question.judge == "estimate":
        return False
    named = [0, 1] if question.judge == "interval" else question.limit_indices
    # A range is held against both limits, whichever one the rule names.
    return any(
        _is_near(result.best, each.value, [0, 1] if len(each.ends) > 1 else named)
        for each in group.thresholds
    )


def is_reversed(result: Result, question: Question) -> bool:
    """Say whether this is a ratio to a negative baseline, which falls as the values rise."""
    if question.contrast and result.comparison:
        return question.contrast.relative and (result.comparison.baseline_estimate or 0) < 0
    statistic, second = question.statistic, result.paired_summary
    return bool(statistic.compares_pairs and statistic.denominator and second and second.mean < 0)


def good_position(result: Result, question: Question, level: Level) -> Position | None:
    """Return where a result must lie to meet a threshold, if any side is better."""
    if isinstance(level, tuple):
        return "within"
    if question.better is None:
        return None
    return "above" if (question.better == "higher") != is_reversed(result, question) else "below"


def position_of(number: float, level: Level, good: Position | None) -> Position:
    """Place one number. One that equals the threshold has not passed it."""
    if any(math.isclose(number, end, rel_tol=_TIE) for end in ends_of(level)):
        return good or "below"
    return _position_of_limits((number, number), level)


@dataclass(frozen=True)
class _Test:
    """A result held against one level. Its methods return a position, and the grounds for it."""

    result: Result
    group: Group
    question: Question
    level: Level
    analyse: Reanalyse

    def verdict(self) -> tuple[Verdict, Message]:
        result, sample, ends = self.result, self.group.sample, ends_of(self.level)
        if result.status == "not_detected" and result.comparison is None:
            # A non-detect may be as low as zero, and so under a range that starts above that.
            if sample.values.max() > (ends[0] if ends[0] > 0 else ends[-1]):
                return "limit_too_high", message("limit_too_high")
            if self.group.skipped:
                return "inconclusive", message("skipped_rows", count=self.group.skipped)
            return "not_detected", message("nothing_detected")
        all_clear = good_position(result, self.question, self.level) or "below"
        fewest = self.question.min_values
        by_rule = self.by_rule(result.best)
        position, grounds = self.for_whole_period(*(by_rule or self.by_interval()))
        # Few values guard against a false all-clear. They must not hide what is shown to be bad.
        if position not in (all_clear, "inconclusive"):
            return position, grounds
        if min(side.size for side in self.group.samples) < fewest:
            return "too_few", message("too_few_to_judge", fewest=fewest)
        if by_rule:
            return position, grounds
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

    def by_rule(self, interval: Interval | None) -> tuple[Position, Message] | None:
        """Place the one number that `judge` names, where there is such a number."""
        result, judge, level = self.result, self.question.judge, self.level
        if judge == "interval":
            return None
        if judge != "estimate" and isinstance(level, tuple):
            return _range_by_limits(interval, judge, level)
        number = result.estimate if judge == "estimate" else getattr(interval, judge, None)
        if judge == "estimate" and result.estimate_range:  # censoring leaves it open
            low, high = Interval(*result.estimate_range).bounds
            number = None
        elif number is None:
            return None
        else:
            low = high = number
        good = good_position(result, self.question, level)
        position = position_of(low, level, good)
        if position != position_of(high, level, good):
            return "inconclusive", message("estimate_open")
        return position, message("rule", judge=judge, position=position, number=number)

    def by_interval(self) -> tuple[Position, Message]:
        """Say on which side of the level the truth is shown to lie."""
        result, level = self.result, self.level
        if result.best is None:
            return "inconclusive", message("no_limits", obstacle=result.notes[0])
        if _is_near(result.best, level):
            return "inconclusive", message("too_close")
        position = _position_of_limits(result.best.bounds, level)
        grounds = message("limits", position=position, ranged=isinstance(level, tuple))
        if position == "inconclusive":
            return position, grounds
        # A ratio that has no sign only grows as its denominator nears zero.
        unsigned = not self.question.contrast and self.question.bounds[0] >= 0
        if result.has_note("unstable_ratio") and not (unsigned and position == "above"):
            return "inconclusive", message("denominator_may_be_zero")
        # To lie within a range is to lie above its low end and below its high end.
        claims = ["above", "below"] if position == "within" else [position]
        if any(map(self._rests_on_extrapolation, claims)):
            return "inconclusive", message("percentile_unbounded")
        if self.group.skipped and any(self._at_worst(claim) != position for claim in claims):
            return "inconclusive", message("skipped_rows", count=self.group.skipped)
        return position, grounds

    def for_whole_period(self, position: Position, grounds: Message) -> tuple[Position, Message]:
        """Keep the position of a total only if the rest of its period cannot overturn it."""
        group, contrast = self.group, self.question.contrast
        if not (self.question.statistic.summed and group.covered):
            return position, grounds
        # Arms share their days, and only a difference's size depends on how many those are.
        same_days = contrast and group.period_days is not None
        if contrast and same_days and (contrast.relative or self.level == contrast.no_effect):
            return position, grounds
        sign, drifts = -1 if is_reversed(self.result, self.question) else 1, set[bool]()
        for sample, share, weight in zip(group.samples, group.covered, (sign, -sign), strict=False):
            if share < 1:  # values to come are taken to have the signs of those so far
                low, high = sample.values.min(), sample.values.max()
                drifts |= {(end >= 0) == (weight > 0) for end in (low, high or low)}
        if position in ("above", "below") and drifts == {position == "above"}:
            return position, grounds
        return "inconclusive", replace(grounds, code="period_open")

    def dissenting(self) -> tuple[str, ...]:
        """List the sound methods that disagree. A conservative one counts only if it was named."""

        def position(interval: Interval) -> Position:
            by_rule = self.by_rule(interval)
            return by_rule[0] if by_rule else _position_of_limits(interval.bounds, self.level)

        return tuple(
            name
            for name, interval in self.result.intervals.items()
            if interval.sound
            and (self.question.methods or not METHODS[name].conservative)
            and None not in (interval.lower, interval.upper)
            and position(interval) != position(self.result.best or interval)
        )

    def _rests_on_extrapolation(self, claim: str) -> bool:
        result, probability = self.result, self.question.statistic.probability
        if probability is None or METHODS[str(result.recommended)].assumes:
            return False
        if result.chosen_for and result.chosen_for.code == "heavier_than_family":
            return False  # it lies beyond the limit of a family that fits
        beyond_all = (probability if claim == "below" else 1 - probability) ** result.n
        return bool(beyond_all > self.question.tail)

    def _at_worst(self, claim: str) -> Position | None:
        """Return the position if the skipped rows held the value least favourable to a claim."""
        statistic, group, values = self.question.statistic, self.group, self.group.sample.values
        grows = statistic.locates or statistic.binary or statistic.summed  # with each value
        if group.baseline or statistic.paired or not grows:
            return None  # no one value is that
        far = _FAR * max(float(np.abs(values).max()), *map(abs, ends_of(self.level)))
        if statistic.binary:
            worst = float(claim == "below")
        elif claim == "below":
            worst = far
        elif statistic.logarithmic:
            worst = float(values.min()) / _FAR
        else:
            worst = -far if values.min() < 0 or may_cross_zero(group) else 0.0
        best = self.analyse(replace(group, sample=group.sample.extended(worst, group.skipped))).best
        return _position_of_limits(best.bounds, self.level) if best else None


def _range_by_limits(
    interval: Interval | None, judge: str, level: tuple[float, float]
) -> tuple[Position, Message] | None:
    """Hold the limit that is named against a range's high end, and the other against its low."""
    other = "lower" if judge == "upper" else "upper"
    high, low = getattr(interval, judge, None), getattr(interval, other, None)
    if high is None or low is None:
        return None
    if position_of(high, level, "within") == "above":
        return "above", message("rule", judge=judge, position="above", number=high)
    if position_of(low, level, "within") == "below":
        return "below", message("rule", judge=other, position="below", number=low)
    return "within", message("range_kept")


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


def _position_of_limits(bounds: tuple[float, float], level: Level) -> Position:
    (lower, upper), ends = bounds, ends_of(level)
    if upper < ends[0]:
        return "below"
    if lower > ends[-1]:
        return "above"
    return "within" if len(ends) > 1 and ends[0] <= lower and upper <= ends[1] else "inconclusive"


def _is_near(interval: Interval | None, level: Level, limits: Sequence[int] = (0, 1)) -> bool:
    """Say whether a limit is within a few of its Monte Carlo errors of the level."""
    if interval is None:
        return False
    errors = interval.lower_mc_error or 0, interval.upper_mc_error or 0
    return any(
        abs(interval.bounds[at] - end) < _BORDERLINE * errors[at]
        for at in limits
        for end in ends_of(level)
    )
