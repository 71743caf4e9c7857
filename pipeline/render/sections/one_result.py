"""What is said of one result: its verdict, its estimate, its limits and what stands beside them."""

from collections.abc import Iterator

from ...decide.verdict import UNSHOWN, position_of
from ...model.names import PERIOD
from ..document import Paragraph, Tile, Tone
from ..views import ResultView
from ..wording import numbers
from ..wording.text import capital, counted, quoted, sentences, some_of, with_unit
from ..wording.verdict_words import EQUIVALENCE, NO_INTERVAL, PREDICATES, SENTENCES

_EACH_SIDE = "at least {} and, taken on its own, at most {}"  # two one-sided limits are no interval
_UNSETTLING = {*UNSHOWN, "unstable_ratio", "borderline"}


def question(view: ResultView) -> str:
    if view.thresholds:
        return f"Where does the {subject(view)} lie against {view.text.threshold}?"
    return f"What is the {subject(view)}?"


def answer(view: ResultView) -> str:
    """Give the verdict, the estimate and the limits, and say whose they are."""
    result, compare = view.result, view.dataset.compare
    # " for North in March 2031". The subject has the sides compared.
    whose = view.whose(without=compare)
    when = view.group.when if view.empty or compare != PERIOD else ""
    place = (whose and f" for {whose}") + when
    if view.finding == "withheld":  # the fault itself is for the author, and not for the opening
        return f"A fault in the data leaves no result{place}."
    if view.finding == "no_data":
        return f"There are no data{place}. {result.notes[0].text}"
    verdict = ""
    if result.decision:
        verdict, place = _verdict(view, place), ""
    if result.status == "not_detected" and not result.comparison:
        values = f"{counted(result.n, 'value')} of {quoted(view.quantity.variable)}{place}"
        return sentences(verdict, f"Nothing was detected in the {values}, {_up_to_limit(view)}.")
    estimate = _estimate(view, place)
    if (limit := view.deciding_limit) is not None:
        judged = f"That limit is {view.text.amount(limit)}."
        return sentences(verdict, judged, estimate, grounds(view))
    if result.best is None:
        return sentences(verdict, estimate, result.notes[0].text)
    return sentences(verdict, estimate, _confidence(view), grounds(view), _effect(view))


def subject(view: ResultView, with_sides: bool = True) -> str:
    """Name what is judged: the quantity or a contrast of it, or else one limit of that."""
    name = view.quantity.name
    if contrast := view.contrast:
        sides = f" ({view.group.compared} {contrast.link} {view.group.baseline})"
        link = "of" if contrast.relative else "in"
        name = f"{view.quantity.short_name}{sides if with_sides else ''} {link} the {name}"
    return name if view.deciding_limit is None else f"{deciding_number(view)[0]} of the {name}"


def _verdict(view: ResultView, place: str) -> str:
    threshold = f"the {view.threshold_noun} of {view.text.threshold}"
    pattern = SENTENCES.get(view.finding) or "{who} " + PREDICATES[view.finding]
    verdict = capital(pattern.format(who=f"the {subject(view)}{place}", threshold=threshold)) + "."
    if view.contrast and len(view.thresholds) > 1 and view.finding in EQUIVALENCE:
        return f"{verdict} So the two are {EQUIVALENCE[view.finding]}."
    return verdict


def _estimate(view: ResultView, place: str) -> str:
    result, quantity, text = view.result, view.quantity, view.text
    if not text.estimate:
        return ""
    words = with_unit(text.signed(text.estimate) if view.contrast else text.estimate, quantity.unit)
    if not view.contrast and (events := text.events(result.estimate)):
        words += f" ({events} of {result.n:,})"
    if result.design.strata and not view.dataset.weights:
        words += f" in a population with this sample’s mix of “{view.dataset.strata}”"
    said = view.finding in ("above", "below") or view.deciding_limit is not None
    if not said and (side := side_of_threshold(view)):
        words += f", which is {side} the {view.threshold_noun}"
    if result.comparison and result.comparison.group_estimate is not None:
        name = ("adjusted " if result.comparison.adjusted_for else "") + quantity.name + place
        return f"The {name} is {_both_sides(view)}. The {quantity.short_name} is {words}."
    return f"The {'estimate' if result.decision else subject(view) + place} is {words}."


def _both_sides(view: ResultView) -> str:
    """Give "8.2 for “new” (55 values) and 4.0 for “old” (40 values)"."""
    parts = []
    for side, name in zip(view.sides, (view.group.compared, view.group.baseline), strict=True):
        estimate, n = side.result.estimate, side.result.n
        amount = "known only by a limit" if estimate is None else amount_of(side)
        events = events_of(side, view)
        size = f"{events} of {n:,}" if events else counted(n, view.sample_noun)
        parts.append(f"{amount} for {name} ({size})")
    return " and ".join(parts)


def amount_of(side: ResultView) -> str:
    """Give one side's estimate. Values over the range count as that limit in a mean."""
    estimate, text = side.result.estimate, side.text
    if side.result.overrange and side.definition.is_mean and not side.definition.binary:
        return with_unit(text.digits.span(estimate, None, outwards=True), side.quantity.unit)
    return text.amount(estimate)


def events_of(side: ResultView, view: ResultView) -> str:
    """Count the events on one side of a comparison of shares. An adjusted share is no count."""
    adjusted = view.result.comparison and view.result.comparison.adjusted_for
    return "" if adjusted else side.text.events(side.result.estimate)


def _confidence(view: ResultView) -> str:
    result, text, noun = view.result, view.text, view.quantity.short_name
    limits = _limits_that_count(view)
    lower, upper = limits.get("lower"), limits.get("upper")
    open_sides = " or ".join(side for side, limit in limits.items() if limit is None)
    if lower is None and upper is None:
        return f"These data give no {open_sides} limit for the true {noun}."
    both = "between {} and {}" if result.side == "two-sided" else _EACH_SIDE
    claim = with_unit(text.digits.span(lower, upper, both), view.quantity.unit)
    claim += f"; the data give no {open_sides} limit" if open_sides else ""
    together = f" in all {result.family:,} intervals at once" if result.family > 1 else ""
    return f"With {text.confidence} confidence{together}, the true {noun} is {claim}."


def _limits_that_count(view: ResultView) -> dict[str, float | None]:
    """Give the limits that were asked for; or the other one-sided one, if that one decided."""
    limits = dict(zip(("lower", "upper"), view.finite_bounds, strict=True))
    by_verdict = {"above": "lower", "below": "upper"} if view.dataset.judge == "interval" else {}
    side = by_verdict.get(str(view.result.verdict), view.result.side)
    if view.result.decision and view.deciding_limit is not None:
        side = view.result.decision.judge
    if view.result.has_note("other_limit"):
        side = "lower" if side == "upper" else "upper"
    by_both = len(view.thresholds) > 1 and view.dataset.judge != "estimate"
    by_both = by_both and view.result.verdict not in ("above", "below")
    return limits if view.result.side == "two-sided" or by_both else {side: limits[side]}


def _effect(view: ResultView) -> str:
    effect, quantity = view.result.effect, view.quantity
    if effect is None or view.result.decision:
        return ""
    if effect == "unclear":
        none_shown = f"No {quantity.effect} has been shown, though one is not ruled out."
        return sentences(_why_unclear(view), none_shown)
    x, y = quoted(quantity.variable), quoted(quantity.second)
    if view.contrast:
        claim = f"it is {effect} for {view.group.compared}"
    elif view.definition.timed:
        claim = f"the values are {view.direction}"
    elif quantity.effect == "relation":
        claim = f"higher {y} goes with {effect} {x}"
    else:
        claim = f"on average {x} is {effect} than {y}"
    return f"So {claim}{f', which is {view.finding}' if view.result.standing else ''}."


def _why_unclear(view: ResultView) -> str:
    """Say why an effect is unclear, where its limits alone may seem to show one."""
    notes = view.result.notes if view.result.effect == "unclear" else ()
    return sentences(*(note.text for note in notes if note.code in _UNSETTLING))


def grounds(view: ResultView) -> str:
    """Give the reason for a verdict that the numbers alone do not explain."""
    if (decision := view.result.decision) is None:
        return ""
    is_plain = decision.grounds and decision.grounds.code in ("limits", "rule", "range_kept")
    return "" if is_plain else decision.reason


def side_of_threshold(view: ResultView) -> str:
    """Say on which side of its threshold the judged number, or else the estimate, lies."""
    result, decision = view.result, view.result.decision
    if result.verdict in ("above", "below", "within"):
        return result.verdict
    if decision is None or result.estimate is None or result.estimate_range:
        return ""
    side = position_of(result.estimate, decision.threshold, "inconclusive")
    return "equal to" if side == "inconclusive" else side


def headline(view: ResultView) -> str:
    """Give the estimate and its limits in one line."""
    text, name, unit = view.text, view.quantity.statistic, view.quantity.unit
    estimate = text.estimate and f"{capital(name)} {with_unit(text.estimate, unit)}"
    if view.result.best is None:
        why = nothing_detected(view) or NO_INTERVAL[view.result.status]
        return (
            f"{estimate} (no interval: {why})" if estimate else f"No estimate of the {name}: {why}"
        )
    ends = _limits_that_count(view)
    both = "{} to {}" if view.result.side == "two-sided" else _EACH_SIDE
    limits = text.digits.span(ends.get("lower"), ends.get("upper"), both) or "no limit"
    return f"{estimate or capital(name)} ({text.confidence} confidence: {limits})"


def nothing_detected(view: ResultView) -> str:
    return f"nothing detected, {_up_to_limit(view)}" if view.result.status == "not_detected" else ""


def _up_to_limit(view: ResultView) -> str:
    return f"with limits up to {view.text.datum(view.result.summary.max)}"


def deciding_number(view: ResultView) -> tuple[str, str]:
    """Give the name of the number that is judged, or else of the estimate, and that number."""
    text, decision = view.text, view.result.decision
    if decision is None or view.deciding_limit is None:
        return view.quantity.short_name, text.signed(text.estimate)
    return f"{text.confidence} {decision.judge} limit", text.signed(text.digits(decision.judged))


def deciding_amount(view: ResultView) -> str:
    """Give that number with its unit."""
    unit = "times" if view.quantity.no_effect == 1 else view.quantity.short_unit
    return with_unit(deciding_number(view)[1], unit)


def change(view: ResultView) -> str:
    """Say how a period differs from the last before it that has data."""
    if (step := view.change) is None or step.result.estimate is None or not step.text.limits:
        return ""
    found = {"higher": "a clear rise", "lower": "a clear fall"}.get(str(step.result.effect))
    return sentences(
        f"Since {step.group.baseline} the {view.quantity.noun} has changed by"
        f" {deciding_amount(step)} ({step.text.level} confidence: {step.text.limits}), which is"
        f" {found or 'no clear change'}.",
        _why_unclear(step),
    )


def remarks(view: ResultView) -> Iterator[Paragraph]:
    """Give what a reader should know beside the answer."""
    result, text = view.result, view.text
    if words := single_values(view):
        yield Paragraph(f"Single values against {text.threshold}.", words)
    elif view.quantity.judges_values and result.best:
        ends = f"{_extreme(view, low=True)} to {_extreme(view, low=False)}"
        yield Paragraph("", f"The limits are not about single values, which run from {ends}.")
    for lead, other in (
        ("Without adjustment.", result.unadjusted),
        ("At present.", None if result.has_note("trend") else result.latest),  # the note gives it
        ("Without assuming a shape.", result.plain_mean),
    ):
        if other and other.estimate is not None:
            yield Paragraph(lead, _beside(view.of(other)))
    if result.proucl and result.proucl.own_method != result.recommended:
        ours = result.intervals[result.proucl.own_method]
        limits = with_unit(text.digits.span(ours.lower, ours.upper), view.quantity.unit)
        words = f"ProUCL’s rules chose this limit ({view.method}). bootreport’s says {limits}."
        yield Paragraph("Second opinion.", words)
    if (chance := result.beyond_margin) is not None and (margin := view.dataset.margin):
        amount = with_unit(numbers.stated(margin, view.quantity.shift), view.quantity.unit)
        odds = {0: "under 1%", 100: "over 99%"}.get(round(100 * chance), f"about {chance:.0%}")
        yield Paragraph("Margin.", f"The chance of being off by more than {amount} is {odds}.")


def _beside(view: ResultView) -> str:
    """Give a result that stands beside the one that was asked for."""
    return sentences(
        f"The {view.quantity.noun} is {_both_sides(view)}." if view.contrast else "",
        f"{headline(view)}.",
        f"Against the threshold: {view.word.lower()}." if view.thresholds else "",
    )


def single_values(view: ResultView) -> str:
    """Say how many of the values lie on the bad side of the threshold, and how far."""
    result, decision, noun = view.result, view.result.decision, view.threshold_noun
    if decision is None or decision.exceedances is None or result.status == "not_detected":
        return ""
    is_range, parts = len(view.thresholds) > 1, []
    known = " known to be" if result.overrange else ""  # they may lie on either side
    if is_range or result.better == "higher":
        some = some_of(decision.shortfalls or 0, result.n, "value") + known
        parts.append(f"{some} under the {noun}; the smallest is {_extreme(view, low=True)}.")
    if is_range or result.better != "higher":
        detected = "detected value" if result.nondetects else "value"
        some = some_of(decision.exceedances, result.n - result.nondetects, detected) + known
        parts.append(f"{some} over the {noun}; the largest is {_extreme(view, low=False)}.")
    if decision.limits_over:
        count = counted(decision.limits_over, "non-detect")
        parts.append(f"For {count}, the detection limit is itself over the {noun}.")
    return sentences(*parts)


def _extreme(view: ResultView, low: bool) -> str:
    value, sign = view.extreme(low)
    return {"<": "under ", ">": "over ", "": ""}[sign] + view.text.datum(value)


def tiles(view: ResultView) -> Iterator[Tile]:
    """Set the verdict, the estimate and the limits of a result that stands alone in large type."""
    result, text = view.result, view.text
    if result.decision:
        yield Tile(view.word, f"{capital(view.threshold_noun)}: {text.threshold}", tone=view.tone)
    elif result.best is None:
        yield Tile("No interval", capital(NO_INTERVAL[result.status]), tone=view.tone)
    elif view.word:
        yield Tile(view.word, "Finding", tone=view.tone)
    if text.estimate:
        relative = text.relative_change and f"; a change of {text.relative_change}"
        yield tile(view, text.signed(text.estimate), capital(view.quantity.short_name) + relative)
    if result.side == "two-sided" and None not in view.finite_bounds:
        yield tile(view, text.limits, text.interval_name)
        return
    for side, limit in zip(("lower", "upper"), view.finite_bounds, strict=True):
        if limit is not None and side in (result.side, *_limits_that_count(view)):
            yield tile(view, text.digits(limit), f"{text.confidence} {side} limit")


def tile(view: ResultView, number: str, label: str, tone: Tone = "") -> Tile:
    """Make a tile, in which a unit that follows its number after a space is in smaller type."""
    unit = view.quantity.short_unit
    if (whole := with_unit(number, unit)).startswith(f"{number}\xa0"):
        return Tile(number, label, unit, tone)
    return Tile(whole, label, tone=tone)
