"""What is said of one result: its verdict, its estimate, its limits and what stands beside them."""

import math
from collections.abc import Iterator

from ...decide.verdict import position_of
from ..document import Paragraph, Tile, Tone
from ..wording import numbers
from ..wording.text import capital, counted, quoted, sentences, some_of, with_unit
from ..wording.view import ResultView, span_in_words
from .studies import unadjusted

NO_INTERVAL = {
    "too_few": "too few values",
    "constant": "no variation",
    "not_detected": "nothing detected",
    "unavailable": "not available",
}
_VERDICTS = {
    "missed": "The {subject} misses {threshold}.",
    "met": "The {subject} meets {threshold}.",
    "unsettled": "It is not settled whether the {subject} meets {threshold}.",
    "too_few": "There are too few values to judge the {subject} against {threshold}.",
    "above": "The {subject} is above {threshold}.",
    "below": "The {subject} is below {threshold}.",
    "inconclusive": "It is not settled on which side of {threshold} the {subject} lies.",
    "limit_too_high": "It is not settled on which side of {threshold} the {subject} lies.",
    "not_detected": "The {subject} is below {threshold}.",
}
_EQUIVALENCE = {
    "met": "So the two are equivalent.",
    "missed": "So the two are not equivalent.",
    "unsettled": "So equivalence has not been shown.",
}
_EFFECTS = {
    "contrast": "So it is {effect} for {compared}{judged}.",
    "rising": "So the values are rising{judged}.",
    "falling": "So the values are falling{judged}.",
    "relation": "So higher {y} goes with {effect} {x}{judged}.",
    "difference": "So on average {x} is {effect} than {y}{judged}.",
}


def question(view: ResultView) -> str:
    if view.threshold:
        return f"Where does the {view.subject} lie against {view.threshold}?"
    return f"What is the {view.subject}?"


def answer(view: ResultView, named: bool = False, short: bool = False) -> str:
    """The verdict, the estimate, and the limits. With `named`, also whose they are."""
    result, place = view.result, _place(view) if named else ""
    if view.finding == "withheld":  # the fault itself is for the author, and not for the opening
        fault = "" if named else result.notes[0].text
        return sentences(f"A fault in the data leaves no result{place}.", fault)
    if view.finding == "no_data":
        return f"There are no data{place}. {result.notes[0].text}"
    verdict = ""
    if result.decision:
        threshold = f"the {view.threshold_noun} of {view.threshold}"
        subject = view.subject + place
        if _rule(view) and view.finding in ("above", "below"):  # only the limit is shown to be
            subject = f"{view.confidence} {result.decision.judge} limit of the {subject}"
        verdict = _VERDICTS[view.finding].format(subject=subject, threshold=threshold)
        if view.contrast and len(view.marks) > 1:
            verdict = sentences(verdict, _EQUIVALENCE.get(view.finding))
    estimate = _estimate(view, "" if verdict else place)
    if result.status == "not_detected" and not result.comparison:
        limit = view.datum(result.summary.max)
        values = (
            f"{counted(result.n, 'value')} of {quoted(view.variable)}{'' if verdict else place}"
        )
        found = f"Nothing was detected in the {values}. The highest detection limit is {limit}."
        return sentences(verdict, found)
    if short and verdict:
        return f"{verdict} {headline(view)}."
    if result.best is None:
        return sentences(verdict, estimate, "" if _rule(view) else result.notes[0].text)
    return sentences(
        verdict, _rule(view), estimate, _confidence(view), grounds(view), _effect(view)
    )


def headline(view: ResultView) -> str:
    """The answer in one line, with the limits that were asked for or the one that decided."""
    result, name = view.result, capital(view.statistic)
    estimate = view.estimate and with_unit(view.estimate, view.unit)
    if result.best is None:
        why = NO_INTERVAL[result.status]
        return (
            f"{name} {estimate} (no interval: {why})" if estimate else f"No {view.statistic}: {why}"
        )
    limits = view.limits or "no limit"
    if _other_limit_decided(view):
        lower, upper = view.finite_bounds
        above = result.verdict == "above"
        limits = f"at least {view.digits(lower)}" if above else f"at most {view.digits(upper)}"
    limits = with_unit(limits, view.unit if len(view.unit) == 1 and not view.unit.isalpha() else "")
    return sentences(name, estimate, f"({view.confidence} confidence: {limits})")


def deciding_number(view: ResultView, digits: numbers.Digits | None = None) -> tuple[str, str]:
    """Give the name of the number that is judged, or else of the estimate, and that number."""
    decision, digits = view.result.decision, digits or view.digits
    name, number = view.contrast_noun or view.noun, view.estimate_to(digits)
    if decision and decision.judge != "estimate" and decision.judged is not None:
        name, number = f"{view.confidence} {decision.judge} limit", digits(decision.judged)
    return name, signed(view, number)


def size(view: ResultView, digits: numbers.Digits | None = None) -> str:
    """Give that number with its unit."""
    number = deciding_number(view, digits)[1]
    return number and with_unit(number, view.short_unit) + "\xa0times" * (view.no_effect == 1)


def side_of(view: ResultView) -> str:
    """Say on which side of its threshold the judged number, or else the estimate, lies."""
    result, decision = view.result, view.result.decision
    if result.verdict in ("above", "below", "within"):
        return result.verdict
    if decision is None or result.estimate is None or result.estimate_range:
        return ""
    side = position_of(result.estimate, decision.threshold, "inconclusive")
    return "equal to" if side == "inconclusive" else side


def grounds(view: ResultView) -> str:
    """Give the reason for a verdict that the numbers alone do not explain."""
    decision = view.result.decision
    if decision is None or (
        decision.grounds and decision.grounds.code in ("limits", "rule", "range_kept")
    ):
        return ""
    return decision.reason


def remarks_on(view: ResultView) -> Iterator[Paragraph]:
    result = view.result
    if text := single_values(view):
        yield Paragraph("Single values.", text)
    elif text := _scope(view):
        yield Paragraph("", text)
    yield from unadjusted(view)
    if result.latest and result.latest.best and not result.has_note("trend"):  # which gives it
        yield Paragraph("At present.", f"{headline(view.of(result.latest))}.")
    if result.plain_mean and result.plain_mean.best:
        plain = view.of(result.plain_mean)
        against = f" Against the threshold: {plain.word.lower()}." if plain.threshold else ""
        yield Paragraph("Without assuming a shape.", f"{headline(plain)}.{against}")
    if view.second_opinion:
        own = result.intervals[view.second_opinion]
        limits = with_unit(span_in_words(own.lower, own.upper, view.digits), view.unit)
        text = f"ProUCL’s rules chose this limit ({view.method}). bootreport’s says {limits}."
        yield Paragraph("Second opinion.", text)
    if (chance := result.beyond_margin) is not None and view.dataset.margin is not None:
        margin = with_unit(numbers.stated(view.dataset.margin, view.shift), view.unit)
        odds = {0: "under 1%", 100: "over 99%"}.get(round(100 * chance), f"about {chance:.0%}")
        yield Paragraph("Margin.", f"The chance of being off by more than {margin} is {odds}.")


def single_values(view: ResultView) -> str:
    result, decision, parts = view.result, view.result.decision, []
    if decision is None or decision.exceedances is None or result.status == "not_detected":
        return ""
    if result.n == 1:
        return f"There is only one value, {_extreme(view, 'max')}."
    ranged, noun = len(view.marks) > 1, view.threshold_noun
    if ranged or result.better == "higher":
        some = some_of(decision.shortfalls or 0, result.n, "value")
        parts.append(f"{some} under the {noun}; the smallest is {_extreme(view, 'min')}.")
    if ranged or result.better != "higher":
        detected = "detected value" if result.nondetects else "value"
        some = some_of(decision.exceedances, result.n - result.nondetects, detected)
        largest = ("over " if result.overrange else "") + view.datum(decision.maximum)
        parts.append(f"{some} over the {noun}; the largest is {largest}{_times_over(view)}.")
    if decision.limits_over:
        count = counted(decision.limits_over, "non-detect")
        parts.append(f"For {count}, the detection limit is itself over the {noun}.")
    return sentences(*parts)


def change(view: ResultView) -> str:
    """Say how a period differs from the last before it that has data."""
    if (step := view.change) is None or step.result.estimate is None or not step.limits:
        return ""
    found = {"higher": "a clear rise", "lower": "a clear fall"}.get(str(step.result.effect))
    return (
        f"Since {step.baseline} the {view.noun} has changed by {size(step)}"
        f" ({step.level} confidence: {step.limits}), which is {found or 'no clear change'}."
    )


def relative_change(view: ResultView) -> str:
    """ "+12%", where the baseline is an amount that starts from a true zero."""
    result, comparison = view.result, view.result.comparison
    if comparison is None or comparison.group_estimate is None or not comparison.baseline_estimate:
        return ""
    has_zero = min(comparison.baseline_summary.min, result.summary.min) >= 0
    if not has_zero or view.definition.no_effect == 0 or "°" in (result.unit or ""):
        return ""
    share = comparison.group_estimate / comparison.baseline_estimate - 1
    digits = numbers.Digits(-3 if abs(share) < 0.1 else -2, shift=2)
    return _with_sign(digits(share)) + "%" if math.isfinite(share) else ""


def signed(view: ResultView, number: str) -> str:
    """Give an estimate a plus sign only where zero means no effect: a ratio gets none."""
    return _with_sign(number) if view.no_effect == 0 else number


def tile(view: ResultView, number: str, label: str, tone: Tone = "") -> Tile:
    """A unit that follows its number after a space is set in smaller type."""
    whole = with_unit(number, view.short_unit)
    if whole.startswith(f"{number}\xa0"):
        return Tile(number, label, view.short_unit, tone)
    return Tile(whole, label, tone=tone)


def tiles(view: ResultView) -> Iterator[Tile]:
    """The verdict, the estimate and the limits of a result that stands alone."""
    result = view.result
    if result.decision or (result.effect and result.best and (view.contrast or result.better)):
        against = f"{capital(view.threshold_noun)}: {view.threshold}"
        yield Tile(view.word, against if result.decision else "Finding", tone=view.tone)
    elif result.best is None:
        yield Tile("No interval", capital(NO_INTERVAL[result.status]), tone=view.tone)
    if view.estimate:
        relative = f"; a change of {text}" if (text := relative_change(view)) else ""
        label = capital(view.contrast_noun or view.noun) + relative
        yield tile(view, signed(view, view.estimate), label)
    lower, upper = view.finite_bounds
    if result.side == "two-sided" and lower is not None and upper is not None:
        yield tile(view, view.limits, view.interval_name)
        return
    for side, limit in (("lower", lower), ("upper", upper)):
        asked = result.side in (side, "two-sided")
        if limit is not None and (asked or _other_limit_decided(view)):
            yield tile(view, view.digits(limit), f"{view.confidence} {side} limit")
        elif result.best and asked:
            yield Tile(f"No {side} limit", f"At {view.confidence} confidence", tone="quiet")


def _place(view: ResultView) -> str:
    """ " for North in March 2031". The subject has the measure and the sides compared."""
    said = ("measure", view.dataset.compare)
    names = "\xa0· ".join(name for column, name in view.names.items() if column not in said)
    return (names and f" for {names}") + ("" if view.dataset.compare == "period" else view.when)


def _other_limit_decided(view: ResultView) -> bool:
    """Whether the verdict rests on the one-sided limit that was not asked for."""
    result = view.result
    judged = result.decision is not None and result.decision.judge == "interval"
    return judged and (result.side, result.verdict) in (("upper", "above"), ("lower", "below"))


def _rule(view: ResultView) -> str:
    decision = view.result.decision
    if decision is None or decision.judge == "estimate" or decision.judged is None:
        return ""
    return (
        f"Its {view.confidence} {decision.judge} confidence limit, which is what is judged, is"
        f" {view.amount(decision.judged)}."
    )


def _estimate(view: ResultView, place: str) -> str:
    result, comparison, decision = view.result, view.result.comparison, view.result.decision
    if not view.estimate:
        return ""
    text = with_unit(signed(view, view.estimate) if comparison else view.estimate, view.unit)
    text += f" ({view.events})" if view.events and not comparison else ""
    if result.design.strata and not view.dataset.weights:
        text += f" in a population with this sample’s mix of {quoted(str(view.dataset.strata))}"
    if (
        decision
        and view.finding not in ("above", "below")
        and not _rule(view)
        and (side := side_of(view))
    ):
        text += f", which is {side} the {view.threshold_noun}"
    if comparison and comparison.group_estimate is not None:
        noun = "pair" if view.in_pairs else "value"
        sides = (
            f"{_side(view, estimate)} for {name}"
            f" ({view.events_behind(estimate, n) or counted(n, noun)})"
            for estimate, name, n in (
                (comparison.group_estimate, view.compared, result.n),
                (comparison.baseline_estimate, view.baseline, comparison.baseline_n),
            )
        )
        quantity = "adjusted " * bool(view.covariates) + view.quantity + place
        return f"The {quantity} is {' and '.join(sides)}. The {view.contrast_noun} is {text}."
    if decision and decision.judge == "estimate":
        return f"The estimate itself is judged. It is {text}."
    return f"The estimate is {text}." if decision else f"The {view.subject}{place} is {text}."


def _side(view: ResultView, estimate: float | None) -> str:
    if estimate is None:
        return "known only by a limit"
    return with_unit(view.side_digits(estimate), view.own_unit)


def _confidence(view: ResultView) -> str:
    result, noun = view.result, view.contrast_noun or view.noun
    lower, upper = view.finite_bounds
    if _rule(view):
        return ""
    if lower is None and upper is None:
        which = "limits" if result.side == "two-sided" else f"{result.side} limit"
        return f"These data set no {which} on the true {noun}."
    least, most = f"at least {view.amount(lower)}", f"at most {view.amount(upper)}"
    if lower is None or upper is None:
        other = "lower" if lower is None else "upper"
        claim = most if lower is None else least
        claim += f"; the data set no {other} limit" if result.side in ("two-sided", other) else ""
    elif result.side != "two-sided":
        alike = lower and view.confidence == view.level
        both = f"{most}; with the same confidence, it is {least}" if alike else most
        claim = {"above": least, "below": most}.get(str(result.verdict), both)
    elif lower < upper:
        claim = with_unit(f"between {view.digits(lower)} and {view.digits(upper)}", view.unit)
    else:
        claim = f"{view.amount(lower)}, as closely as the data tell"
    together = f" in all {result.family:,} intervals at once" if result.family > 1 else ""
    return f"With {view.confidence} confidence{together}, the true {noun} is {claim}."


def _effect(view: ResultView) -> str:
    result = view.result
    if result.effect is None or result.decision:
        return ""
    if result.effect == "unclear":
        return f"No {view.effect} has been shown, though one is not ruled out."
    timed = "rising" if result.effect == "higher" else "falling"
    kind = "contrast" if view.contrast else timed if view.definition.timed else view.effect
    return _EFFECTS.get(kind, _EFFECTS["difference"]).format(
        effect=result.effect,
        compared=view.compared,
        judged=f", which is {view.finding}" if result.standing else "",
        x=quoted(view.variable),
        y=quoted(view.second),
    )


def _scope(view: ResultView) -> str:
    """Say that the limits are not about single values, where they could be taken so."""
    if not view.judges_values or view.result.best is None:
        return ""
    if (share := view.definition.probability or 0.5) != 0.5:
        return f"That percentile is the level that {numbers.level(share)} of all values lie under."
    return (
        "The limits are not about single values, which run from"
        f" {_extreme(view, 'min')} to {_extreme(view, 'max')}."
    )


def _extreme(view: ResultView, end: str) -> str:
    summary = view.result.summary
    bound = (
        "under " if end in summary.below_limit else "over " if end in summary.above_limit else ""
    )
    return bound + view.datum(getattr(summary, end))


def _times_over(view: ResultView) -> str:
    """Say how many times the threshold the largest value is, if at least twice."""
    decision, at_least = view.result.decision, bool(view.result.overrange)
    if decision is None or decision.maximum is None or len(view.marks) > 1 or view.marks[0] <= 0:
        return ""
    if not 2 <= (times := decision.maximum / view.marks[0]) < math.inf:
        return ""
    return f", {'at least ' * at_least}{numbers.figures(times, 2, at_least)} times the threshold"


def _with_sign(number: str) -> str:
    return f"+{number}" if number[:1].isdigit() and number.strip("0.") else number
