"""The columns of the tables of results: each one's heading, and its cell for every row."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..document import Column
from ..results import Views, shared_digits, varies
from ..wording import numbers
from ..wording.text import capital, with_unit
from ..wording.view import ResultView
from . import marks, sentences

Formats = Sequence[numbers.Digits]
_COUNTS = {"under": "shortfalls", "over": "exceedances"}


def estimates(
    views: Views, colour: str, histories: Sequence[Views] | None = None
) -> Iterator[Column]:
    """Each estimate with its limits; for one period, also its change and its history."""
    formats = shared_digits(views)
    yield from _statistics(views)
    yield from units([view.unit for view in views if not view.empty], views)
    yield sizes(views)
    yield of_estimates("Estimate", views, formats)
    yield from _limits(views, formats)
    yield from [] if histories else marks.intervals(views, colour)
    yield from _thresholds(views)
    if histories:
        yield from _changes(views)
        yield marks.histories(histories, colour)
    elif all(view.judges_values for view in views):
        yield from _single_values(views)
    if any(view.result.latest for view in views):
        levels = [v.result.latest.estimate if v.result.latest else None for v in views]
        key = "“Now” is the present level, where a trend makes the average misleading."
        yield replace(of_numbers("Now", levels, formats), key=[key])
    yield from _findings(views)


def comparisons(views: Views, colour: str) -> Iterator[Column]:
    """Both sides of each comparison, and the change from one to the other."""
    first, formats = views[0], shared_digits(views)
    yield from _statistics(views)
    baseline = "Baseline" if varies(views, lambda view: view.baseline) else first.baseline_label
    yield _side(views, baseline, baseline=True)
    arm = "Compared" if varies(views, lambda view: view.compared) else first.compared_label
    yield _side(views, arm, baseline=False)
    cells = [
        "\n".join(
            filter(None, [with_unit(number, view.short_unit), sentences.relative_change(view)])
        )
        if (number := sentences.signed(view, view.estimate_in_cell(digits)))
        else ""
        for view, digits in zip(views, formats, strict=True)
    ]
    title = "Difference" if varies(views, lambda view: view.contrast) else first.contrast_noun
    yield Column(capital(title), cells, [view.result.estimate for view in views])
    yield from _limits(views, formats)
    yield from marks.intervals(views, colour)
    yield from _unadjusted(views, formats)
    yield from _thresholds(views)
    yield from _findings(views)


def units(known: Sequence[str], views: Views = ()) -> Iterator[Column]:
    if len(set(known)) > 1:
        yield Column("Unit", [view.unit for view in views] or known, style="text")


def sizes(views: Views) -> Column:
    """A withheld group's rows were not counted, which is not to say that it has none."""
    results = [view.result for view in views]
    if any(view.events for view in views):
        title, key, cells = "Count", "", [view.events for view in views]
    elif any(result.nondetects for result in results):
        title, key = "n\xa0(ND)", "ND: non-detects."
        cells = [f"{r.n:,}\xa0({r.nondetects:,})" * bool(r.nondetects) for r in results]
    elif any(result.effective_n and round(result.effective_n) < result.n for result in results):
        title, key = (
            "n (effective)",
            "Effective: the number of independent values that say as much.",
        )
        cells = [f"{r.n:,}\xa0({r.effective_n or r.n:,.0f})" for r in results]
    else:
        title, key, cells = "n", "", [""] * len(views)
    cells = [
        "" if view.finding == "withheld" else "0" if view.empty else cell or f"{view.result.n:,}"
        for view, cell in zip(views, cells, strict=True)
    ]
    return Column(title, cells, [result.n for result in results], key=[key] if key else [])


def of_estimates(title: str, views: Views, formats: Formats) -> Column:
    cells = [
        view.estimate_in_cell(digits) or "ND" * (view.result.status == "not_detected")
        for view, digits in zip(views, formats, strict=True)
    ]
    return Column(title, cells, [view.result.estimate for view in views])


def of_numbers(title: str, values: Sequence[float | None], formats: Formats) -> Column:
    cells = [
        "" if value is None else "no\xa0limit" if math.isinf(value) else digits(value)
        for value, digits in zip(values, formats, strict=True)
    ]
    return Column(title, cells, values)


def extremes(views: Views, title: str, low: bool) -> Column:
    found = [marks.extreme(view, low) for view in views]
    cells = [
        "" if view.empty else sign + numbers.measured(value, view.data_digits)
        for view, (value, sign) in zip(views, found, strict=True)
    ]
    return Column(title, cells, [value for value, _ in found])


def _statistics(views: Views) -> Iterator[Column]:
    if varies(views, lambda view: view.noun):
        yield Column("Statistic", [capital(view.noun) for view in views], style="text")


def _limits(views: Views, formats: Formats) -> Iterator[Column]:
    first = views[0]
    lowers, uppers = zip(*(view.bounds for view in views), strict=True)
    key = [f"The {first.level} holds for all the intervals at once."] * (first.result.family > 1)
    if first.result.side == "two-sided":
        cells = [
            view.limits_to(digits) or ("no limits" if view.result.best else "")
            for view, digits in zip(views, formats, strict=True)
        ]
        yield Column(f"{first.level} interval", cells, uppers, key=key)
        return
    # Each is one-sided, so the two together are no interval of that level.
    for side, limits in (("lower", lowers), ("upper", uppers)):
        if any(limit is not None for limit in limits):
            column = of_numbers(f"{first.level}\xa0{side} limit", limits, formats)
            yield replace(
                column, key=key, style="marked" if side == first.dataset.judge else "number"
            )


def _side(views: Views, title: str, baseline: bool) -> Column:
    cells, values = [], []
    for view, digits in zip(views, shared_digits(views, lambda v: v.side_digits), strict=True):
        comparison = view.result.comparison
        assert comparison is not None
        value = comparison.baseline_estimate if baseline else comparison.group_estimate
        n = comparison.baseline_n if baseline else view.result.n
        number = numbers.MISSING if value is None else with_unit(digits(value), view.own_unit)
        size = view.events_behind(value, n).replace(" ", "\xa0") or f"n\xa0=\xa0{n:,}"
        cells.append("" if view.empty else f"{number}\n{size}")
        values.append(value)
    return Column(title, cells, values)


def _unadjusted(views: Views, formats: Formats) -> Iterator[Column]:
    def cell(plain: ResultView, digits: numbers.Digits) -> str:
        limits = f"\n({plain.limits_to(digits)})" if plain.limits else ""
        return sentences.signed(plain, plain.estimate_in_cell(digits)) + limits

    if any(results := [view.result.unadjusted for view in views]):
        cells = [
            cell(view.of(result), digits if view.estimate else view.of(result).digits)
            if result
            else ""
            for view, result, digits in zip(views, results, formats, strict=True)
        ]
        key = "Where a row has an unadjusted difference, all its other numbers are adjusted."
        values = [each.estimate if each else None for each in results]
        yield Column("Unadjusted", cells, values, key=[key])


def _thresholds(views: Views) -> Iterator[Column]:
    if any(view.marks for view in views):
        cells = [view.bare_threshold or "none" for view in views]
        yield Column("Threshold", cells, [max(view.marks, default=None) for view in views])


def _single_values(views: Views) -> Iterator[Column]:
    """The worst value, and how many are on the wrong side: of a range, on either."""
    decisions = [view.result.decision for view in views]
    sides = {"under" if view.result.better == "higher" else "over" for view in views}
    sides |= {"under", "over"} if any(len(view.marks) > 1 for view in views) else set()
    for side, title in (("under", "Min"), ("over", "Max")):
        if side in sides:
            yield extremes(views, title, low=side == "under")
    if len(sides) == 1 and any(decisions):
        (side,) = sides
        counts = [getattr(each, _COUNTS[side], None) for each in decisions]
        yield Column(f"Values {side}", ["" if n is None else f"{n:,}" for n in counts], counts)


def _findings(views: Views) -> Iterator[Column]:
    if any(words := [view.word.removesuffix(" values").replace(" ", "\xa0") for view in views]):
        title = "Verdict" if any(view.marks for view in views) else "Finding"
        yield Column(title, words, style="verdict", tones=[view.tone for view in views])


def _changes(views: Views) -> Iterator[Column]:
    steps = [view.change for view in views]
    if not (given := [step for step in steps if step and step.result.estimate is not None]):
        return
    usual = max(step.baseline_label for step in given)

    def cell(step: ResultView, digits: numbers.Digits) -> str:
        arrow = {"higher": "↑\xa0", "lower": "↓\xa0"}.get(str(step.result.effect), "")
        limits = f"\n({step.limits_to(digits)})" if step.limits else ""
        since = f"\nsince {step.baseline_label}" if step.baseline_label != usual else ""
        return arrow + sentences.signed(step, digits(step.result.estimate)) + limits + since

    cells = dict(zip(given, map(cell, given, shared_digits(given)), strict=True))
    yield Column(
        f"Change since\n{usual}",
        [cells.get(step, "") if step else "" for step in steps],
        [step.result.estimate if step else None for step in steps],
        key=[f"A change has its {given[0].level} interval, and an arrow if it is clear."],
    )
