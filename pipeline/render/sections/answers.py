"""The question about one result, and its answer in plain words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...model.results import Decision
from ..wording import numbers
from ..wording.phrases import STATUSES
from ..wording.text import capital, counted, sentences, some_of, with_unit
from ..wording.view import ResultView, span_in_words
from .parts import Remark, Tile
from .standing import STANDINGS, overtaken, standing, tone


@dataclass(frozen=True)
class Answer:
    statistic: str
    question: str
    sentence: str
    estimate: str  # empty where there is none
    limits: str
    unit: str
    interval_name: str
    method: str
    status: str
    verdict: str | None
    verdict_label: str
    tone: str
    threshold: str
    tiles: tuple[Tile, ...]
    remarks: tuple[Remark, ...]
    highlights: tuple[Remark, ...]  # those of the remarks that make sense without the sentence


def answers_for(views: Sequence[ResultView]) -> list[Answer]:
    """One answer for each statistic of a group. What one has said, the next does not repeat."""
    said: set[Remark] = set()
    answers = []
    for view in views:
        result = view.result
        remarks = tuple(remark for remark in remarks_on(view) if remark not in said)
        said.update(remarks)
        answers.append(
            Answer(
                statistic=capital(view.statistic),
                question=question(view),
                sentence=answer(view, scope=view is views[0]),
                estimate=view.estimate,
                limits=view.limits.removeprefix("at most ").removeprefix("at least ")
                if result.side != "two-sided"
                else view.limits,
                unit=view.unit,
                interval_name=view.interval_name,
                method=view.method,
                status=STATUSES[result.status],
                verdict=result.verdict,
                verdict_label=STANDINGS[standing(view)] if result.verdict or result.effect else "",
                tone=tone(view),
                threshold=view.threshold,
                tiles=tuple(_tiles(view)),
                remarks=remarks,
                highlights=remarks,
            )
        )
    return answers


def question(view: ResultView) -> str:
    if view.result.comparison and not view.threshold:
        return f"Does the {view.quantity} differ between “{view.compared}” and “{view.baseline}”?"
    if view.threshold:
        sides = "higher or lower than" if view.definition.binary else "above or below"
        return f"Is the {_subject(view)} {sides} {view.threshold}?"
    return {
        "two-sided": "What is the {}?",
        "upper": "How high could the {} be?",
        "lower": "How low could the {} be?",
    }[view.result.side].format(view.quantity)


def answer(view: ResultView, scope: bool = True) -> str:
    """The verdict, the estimate, the limit that decided it and, with `scope`, what it is of."""
    result = view.result
    if result.best is None:
        return _without_interval(view)
    return sentences(
        _verdict(view),
        grounds(view),
        _estimate(view),
        _confidence(view),
        None if result.decision else _effect(view),
        _scope(view) if scope else "",
    )


def headline(view: ResultView, deciding: bool = False) -> str:
    """The answer in one line: with the limits that were asked for, or the one that decided."""
    result, name = view.result, capital(view.statistic)
    if result.best is None:
        estimate = view.estimate and with_unit(view.estimate, view.unit)
        return sentences(
            name, estimate or "unknown", f"(no interval: {STATUSES[result.status].lower()})"
        )
    limits, (lower, upper) = view.limits or "no limit", view.finite_bounds
    if deciding and result.side != "two-sided" and result.verdict in ("above", "below"):
        ends = (lower, None) if result.verdict == "above" else (None, upper)
        limits = span_in_words(ends[0], ends[1], view.digits)
    limits = with_unit(limits, view.unit if len(view.unit) == 1 and not view.unit.isalpha() else "")
    return sentences(
        name,
        view.estimate and with_unit(view.estimate, view.unit),
        f"({view.level} confidence: {limits})",
    )


def remarks_on(view: ResultView) -> Iterator[Remark]:
    result, decision = view.result, view.result.decision
    if view.change and (text := _change(view.change)):
        yield Remark(f"Since {view.change.baseline}.", text)
    for before in overtaken([view]):
        text = f"{STANDINGS[standing(before)]}. {headline(before, deciding=True)}."
        yield Remark(f"The last complete period, {before.period}:", text)
    if view.latest and view.latest.result.best:
        verdict = view.latest.result.verdict
        judged = (
            f"The latest level is {verdict} the threshold." if verdict in ("above", "below") else ""
        )
        level = "" if result.has_note("trend") else f"{headline(view.latest, deciding=True)}."
        if text := sentences(judged, level):  # that note gives the level itself
            yield Remark("At present.", text)
    if view.second_opinion:
        own = result.intervals[view.second_opinion]
        limits = with_unit(
            span_in_words(own.lower, own.upper, view.digits) or "no limit", view.unit
        )
        yield Remark(
            "Second opinion.",
            f"ProUCL’s rules chose this limit ({view.method}). bootreport’s says {limits}.",
        )
    if decision and view.judges_values and (text := single_values(view, decision)):
        yield Remark("Single values.", text)
    if (chance := result.beyond_margin) is not None and view.dataset.margin is not None:
        margin = with_unit(numbers.stated(view.dataset.margin, view.shift), view.unit)
        odds = (
            "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"about {chance:.0%}"
        )
        text = f"The chance that this estimate is off by more than {margin} is {odds}."
        yield Remark("Margin.", text)


def single_values(view: ResultView, decision: Decision) -> str:
    result, parts = view.result, []
    if result.better == "higher" and not view.withheld:
        some = some_of(decision.shortfalls or 0, result.n, "value")
        parts.append(f"{some} under the threshold; the smallest is {_smallest(view)}.")
    elif decision.maximum is not None:
        noun = "detected value" if result.nondetects else "value"
        some = some_of(decision.exceedances or 0, result.n - result.nondetects, noun)
        which = "it" if result.n - result.nondetects == 1 else "the largest"
        largest = ("over " if result.overrange else "") + view.datum(decision.maximum)
        if times := times_over(view):
            largest += f", {'at least ' if result.overrange else ''}{times} times the threshold"
        parts.append(f"{some} over the threshold; {which} is {largest}.")
    if decision.limits_over and result.status != "not_detected":
        count = counted(decision.limits_over, "non-detect")
        parts.append(f"For {count}, the detection limit is itself over the threshold.")
    return sentences(*parts)


def times_over(view: ResultView) -> str:
    """Say how many times the threshold the largest value is, if at least twice."""
    decision = view.result.decision
    if decision is None or decision.maximum is None or decision.ends[-1] <= 0:
        return ""
    times = decision.maximum / decision.ends[-1]
    return (
        numbers.figures(times, 2, down=bool(view.result.overrange)) if 2 <= times < math.inf else ""
    )


def relative_change(view: ResultView) -> str:
    """ "+12%", where the baseline is an amount that starts from a true zero."""
    result, comparison = view.result, view.result.comparison
    if comparison is None or comparison.group_estimate is None or not comparison.baseline_estimate:
        return ""
    has_zero = min(comparison.baseline_summary.min, result.summary.min) >= 0
    if not has_zero or view.definition.no_effect == 0 or "°" in (result.unit or ""):
        return ""
    change = comparison.group_estimate / comparison.baseline_estimate - 1
    digits = numbers.Digits(-3 if abs(change) < 0.1 else -2, shift=2)
    return signed(digits(change)) + "%" if math.isfinite(change) else ""


def subject_of(views: Sequence[ResultView], quantity: str) -> str:
    """What is held against a threshold. A contrast says which way round it is."""
    first = views[0]
    if first.contrast is None:
        return quantity
    arm = first.compared if len({view.compared for view in views}) == 1 else "each group"
    baseline = first.baseline if len({view.baseline for view in views}) == 1 else "its baseline"
    direction = f"{arm} {first.contrast.link} {baseline}"
    return f"{first.contrast_noun} ({direction}) {first.contrast_link} the {quantity}"


def signed(number: str) -> str:
    return f"+{number}" if number[:1].isdigit() and number.strip("0.") else number


def signed_effect(view: ResultView, number: str) -> str:
    """Give an estimate a plus sign only where zero means no effect: a ratio gets none."""
    return signed(number) if view.no_effect == 0 else number


def _without_interval(view: ResultView) -> str:
    result = view.result
    obstacle = result.notes[0].text if result.notes else "No interval can be given."
    if result.status != "not_detected" or result.comparison:
        return sentences(_estimate(view), obstacle)
    return sentences(
        result.decision.reason if result.decision else obstacle,
        f"The highest detection limit is {view.datum(result.summary.max)}.",
        "Ask the laboratory for a lower one." if result.verdict == "limit_too_high" else "",
    )


def _smallest(view: ResultView) -> str:
    summary = view.result.summary
    return ("under " if "min" in summary.below_limit else "") + view.datum(summary.min)


def _subject(view: ResultView) -> str:
    return subject_of([view], view.quantity)


def _verdict(view: ResultView) -> str:
    subject, threshold = _subject(view), view.threshold
    match view.result.verdict:
        case "above" | "below" as side:
            return f"The {subject} is {side} the threshold of {threshold}."
        case "inconclusive":
            return f"The data cannot settle whether the {subject} is above or below {threshold}."
        case "too_few":
            return f"There are too few values to judge the {subject} against {threshold}."
    return ""


def _estimate(view: ResultView) -> str:
    result, comparison = view.result, view.result.comparison
    if not view.estimate:
        return ""
    opening = (
        "It"
        if _verdict(view) and result.best and not (comparison or grounds(view))
        else f"The {view.quantity}"
    )
    if comparison is None or comparison.group_estimate is None:
        events = f" ({view.events})" if view.events else ""
        link = "estimated to be" if view.estimate.startswith("at ") else "estimated at"
        return (
            f"{opening} is {link} {with_unit(view.estimate, view.unit)}{events}{_population(view)}."
        )
    noun = "pair" if view.in_pairs else "value"
    sides = (
        f"{with_unit(view.side_digits(estimate), view.own_unit)} for “{name}”"
        f" ({view.events_among(estimate, n) or counted(n, noun)})"
        for estimate, name, n in (
            (comparison.group_estimate, view.compared, result.n),
            (comparison.baseline_estimate, view.baseline, comparison.baseline_n),
        )
    )
    size = f"a {view.contrast_noun} of {with_unit(view.estimate, view.unit)}"
    return f"{opening} is {' and '.join(sides)}{_population(view)}: {size}."


def _population(view: ResultView) -> str:
    if view.result.design.strata and not view.dataset.weights:
        return f", in a population with the same mix of “{view.dataset.strata}” as this sample"
    return ""


def _confidence(view: ResultView) -> str:
    result, digits = view.result, view.digits
    noun = view.contrast_noun if view.contrast else view.noun
    together = f" in all {result.family:,} intervals at once" if result.family > 1 else ""
    opening = f"With {view.level} confidence{together}, the true {noun} is"
    lower, upper = view.finite_bounds
    if lower is None and upper is None:
        return f"These data put no limit on the true {noun}."
    if result.side == "two-sided" and lower is not None and upper is not None:
        between = with_unit(f"between {digits(lower)} and {digits(upper)}", view.unit)
        claim = between if lower < upper else f"{view.amount(lower)}, as closely as the data tell"
    elif lower is not None and upper is not None:
        least, most = f"at least {view.amount(lower)}", f"at most {view.amount(upper)}"
        both = f"{most}; with the same confidence, it is {least}" if lower else most
        claim = {"above": least, "below": most}.get(result.verdict or "", both)
    else:
        side, other = ("most", "lower") if lower is None else ("least", "upper")
        claim = f"at {side} {view.amount(upper if lower is None else lower)}"
        if result.side in ("two-sided", other):
            claim += f"; the data set no {other} limit"
    return f"{opening} {claim}."


def _scope(view: ResultView) -> str:
    """Say that the limits are not about single values, where they could be taken so."""
    result = view.result
    if not view.definition.locates:
        return ""
    if (share := view.definition.probability or 0.5) != 0.5 and view.judges_values:
        return f"That percentile is the level that {numbers.level(share)} of all values lie under."
    opening = f"This is about the {view.noun}, not single values"
    if not view.judges_values or result.decision:
        return f"{opening}."
    largest = ("over " if result.overrange else "") + view.datum(result.summary.max)
    return f"{opening}, which run from {_smallest(view)} to {largest}."


def grounds(view: ResultView) -> str:
    """Give the reason for a verdict that the limits alone do not explain."""
    decision = view.result.decision
    if decision is None or (decision.grounds and decision.grounds.code == "limits"):
        return ""
    return decision.reason


def _effect(view: ResultView) -> str:
    result = view.result
    if result.effect is None or view.no_effect is None:
        return ""
    if result.effect == "unclear":
        return f"No {view.effect} has been shown, though one is not ruled out."
    judged = f", which is {standing(view)}" if result.better else ""
    up = result.effect == "higher"
    # With one limit stated, a finding on the other side rests on the other limit.
    so = "With the same confidence," if result.side == ("upper" if up else "lower") else "So"
    if result.comparison:
        return f"{so} it is {result.effect} for “{view.compared}”{judged}."
    if view.definition.timed:
        return f"{so} the values are {'rising' if up else 'falling'}{judged}."
    if view.effect == "relation":
        return f"{so} higher “{view.second}” goes with {result.effect} “{view.column}”{judged}."
    return f"{so} on average “{view.column}” is {result.effect} than “{view.second}”{judged}."


def _change(change: ResultView) -> str:
    result = change.result
    if result.estimate is None or not change.limits:
        return ""
    finding = {"higher": "A clear rise", "lower": "A clear fall"}.get(
        result.effect or "", "No clear change"
    )
    size = with_unit(signed(change.digits(result.estimate)), change.unit)
    return f"{finding}: {size} ({change.level} confidence: {change.limits})."


def _tiles(view: ResultView) -> Iterator[Tile]:
    result, digits = view.result, view.digits

    def tile(number: str, label: str) -> Tile:
        whole = with_unit(number, view.unit)
        return (
            Tile(number, label, view.unit)
            if whole.startswith(f"{number}\xa0")
            else Tile(whole, label)
        )

    if result.decision:
        label = STANDINGS[result.verdict or "inconclusive"]
        yield Tile(label, f"Threshold: {view.threshold}", tone=tone(view))
    elif result.effect and result.best and (result.comparison or result.better):
        label = f"{view.compared} against {view.baseline}" if result.comparison else "Finding"
        yield Tile(STANDINGS[standing(view)], label, tone=tone(view))
    elif result.best is None:
        yield Tile("No interval", STATUSES[result.status], tone=tone(view))
    if number := view.estimate:
        if result.comparison:
            relative = f"; a change of {text}" if (text := relative_change(view)) else ""
            number = signed_effect(view, number)
            yield tile(number, capital(view.contrast_noun) + relative)
        else:
            yield tile(number, f"Estimated {view.statistic}")
    lower, upper = view.finite_bounds
    if result.side == "two-sided" and lower is not None and upper is not None:
        yield tile(view.limits, view.interval_name)
        return
    decided = result.verdict in ("above", "below")
    for side, limit, deciding in (("lower", lower, "above"), ("upper", upper, "below")):
        needed = result.side in (side, "two-sided") or result.verdict == deciding or not decided
        if limit is not None and needed:
            yield tile(digits(limit), f"{view.level} {side} limit")
        elif result.best and result.side in (side, "two-sided") and not decided:
            yield Tile(f"No {side} limit", f"At {view.level} confidence", tone="quiet")
