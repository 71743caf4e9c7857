"""The columns of the tables of results. A table leaves out any column whose cells are all empty."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..document import Column
from ..views import ResultView, Views, varies, with_shared_digits
from ..wording import numbers
from ..wording.text import capital, with_unit
from . import row_plots
from .one_result import events_of

Number = Callable[[ResultView], float | None]


def column(
    views: Views,
    heading: str,
    cell: Callable[[ResultView], str],
    order: Number | None = None,
    **more: Any,
) -> Column:
    """Make a column from a row's text, and the number by which a browser sorts it."""
    return Column(heading, list(map(cell, views)), list(map(order, views)) if order else (), **more)


def number_column(views: Views, heading: str, number: Number, **more: Any) -> Column:
    """Make a column of numbers that are on the scale of the estimates."""

    def cell(view: ResultView) -> str:
        if (value := number(view)) is None:
            return ""
        return "no\xa0limit" if math.isinf(value) else view.text.digits(value)

    return column(views, heading, cell, number, **more)


def of_estimates(views: Views, colour: str, histories: Sequence[Views] = ()) -> list[Column]:
    """Give each estimate with its limits; with `histories`, also its change and its history."""
    views = with_shared_digits(views)
    made = [statistics(views), units(views), sizes(views), estimates(views), *limits(views)]
    if histories:
        made += [thresholds(views), _changes(views), row_plots.histories(histories, colour)]
    else:
        made += [row_plots.intervals(views, colour), thresholds(views), *_single_values(views)]
    key = "“Now” is the present level, where a trend makes the average misleading."
    now = number_column(
        views, "Now", lambda v: v.result.latest.estimate if v.result.latest else None, key=key
    )
    return [*made, now, findings(views)]


def of_comparisons(views: Views, colour: str) -> list[Column]:
    """Give both sides of each comparison, and the change from one to the other."""
    first, shared = views[0], with_shared_digits(views)

    def change(view: ResultView) -> str:
        number = view.text.signed(view.text.estimate_in_cell if view.text.estimate else "")
        lines = with_unit(number, view.quantity.short_unit), view.text.relative_change
        return number and "\n".join(filter(None, lines))

    baseline, arm = first.group.baseline_cell, first.group.compared_cell
    kind = "difference" if varies(views, lambda view: view.contrast) else first.quantity.short_name
    return [
        statistics(views),
        _side(views, 1, "Baseline" if varies(views, lambda v: v.group.baseline_cell) else baseline),
        _side(views, 0, "Compared" if varies(views, lambda v: v.group.compared_cell) else arm),
        column(shared, capital(kind), change, lambda view: view.result.estimate),
        *limits(shared),
        row_plots.intervals(views, colour),
        _unadjusted(shared),
        thresholds(views),
        findings(views),
    ]


def statistics(views: Views) -> Column:
    differ = varies(views, lambda view: view.quantity.noun)
    return column(
        views if differ else [], "Statistic", lambda v: capital(v.quantity.noun), style="text"
    )


def units(views: Views, unit: Callable[[ResultView], str] = lambda v: v.quantity.unit) -> Column:
    """A unit that all rows share stands in the table's title instead."""
    differ = varies([view for view in views if not view.empty], unit)
    return column(views if differ else [], "Unit", unit, style="text")


def sizes(views: Views) -> Column:
    results = [view.result for view in views]
    heading, key = "n", ""
    if any(cells := [view.text.events(view.result.estimate) for view in views]):
        heading = "Count"
    elif any(result.nondetects for result in results):
        heading, key = "n\xa0(ND)", "ND: non-detects."
        cells = [f"{r.n:,}\xa0({r.nondetects:,})" if r.nondetects else "" for r in results]
    elif any(round(result.effective_n or result.n) < result.n for result in results):
        heading, key = "n (effective)", "Effective: so many independent values say as much."
        cells = [f"{r.n:,}\xa0({r.effective_n or r.n:,.0f})" for r in results]
    # A withheld group's rows were not counted, which is not to say that it has none.
    empty = {"withheld": "", "no_data": "0"}
    cells = [
        empty.get(v.finding, x or f"{v.result.n:,}") for v, x in zip(views, cells, strict=True)
    ]
    return Column(heading, cells, [result.n for result in results], key=key)


def estimates(views: Views, heading: str = "Estimate") -> Column:
    return column(views, heading, lambda v: v.text.estimate_in_cell, lambda v: v.result.estimate)


def limits(views: Views) -> list[Column]:
    first, level = views[0], views[0].text.level
    key = f"The {level} holds for all the intervals at once." if first.result.family > 1 else ""

    def interval(view: ResultView) -> str:
        return view.text.limits or ("no limits" if view.result.best else "")

    def one_sided(side: str, limit: Number) -> Column:
        style = "marked" if side == first.dataset.judge else "number"
        return number_column(views, f"{level}\xa0{side} limit", limit, key=key, style=style)

    if first.result.side == "two-sided":
        return [column(views, f"{level} interval", interval, lambda v: v.bounds[1], key=key)]
    # Each is one-sided, so the two together are no interval of that level.
    return [one_sided("lower", lambda v: v.bounds[0]), one_sided("upper", lambda v: v.bounds[1])]


def thresholds(views: Views) -> Column:
    return column(
        views if any(view.thresholds for view in views) else [],
        "Threshold",
        lambda view: view.text.bare_threshold or "none",
        lambda view: max(view.thresholds, default=None),
    )


def findings(views: Views) -> Column:
    heading = "Verdict" if any(view.thresholds for view in views) else "Finding"
    words = [view.word.removesuffix(" values").replace(" ", "\xa0") for view in views]
    return Column(heading, words, style="verdict", tones=[view.tone for view in views])


def extremes(views: Views, heading: str, low: bool) -> Column:
    def cell(view: ResultView) -> str:
        value, sign = view.extreme(low)
        return "" if view.empty else sign + numbers.measured(value, view.text.data_digits)

    return column(views, heading, cell, lambda view: view.extreme(low)[0])


def _single_values(views: Views) -> list[Column]:
    """Give the worst value and how many are on the bad side; of a range, both extremes."""
    if not all(view.quantity.judges_values for view in views):
        return []
    if varies(views, lambda v: v.result.better == "higher") or any(
        len(v.thresholds) > 1 for v in views
    ):
        return [extremes(views, "Min", low=True), extremes(views, "Max", low=False)]
    low, decisions = views[0].result.better == "higher", (view.result.decision for view in views)
    counts = [(x.shortfalls if low else x.exceedances) if x else None for x in decisions]
    cells = ["" if count is None else f"{count:,}" for count in counts]
    worst = extremes(views, "Min" if low else "Max", low)
    return [worst, Column("Values under" if low else "Values over", cells, counts)]


def _side(views: Views, at: int, heading: str) -> Column:
    """Give one side of each comparison, of those in `ResultView.sides`."""
    sides, cells = with_shared_digits([view.sides[at] for view in views]), []
    for view, side in zip(views, sides, strict=True):
        estimate = side.result.estimate
        number = numbers.MISSING if estimate is None else side.text.amount(estimate)
        size = events_of(side, view) or f"n = {side.result.n:,}"
        cells.append("" if view.empty else number + "\n" + size.replace(" ", "\xa0"))
    return Column(heading, cells, [side.result.estimate for side in sides])


def _with_limits(view: ResultView) -> str:
    limits = view.text.limits and f"\n({view.text.limits})"
    return view.text.signed(view.text.estimate_in_cell) + limits


def _unadjusted(views: Views) -> Column:
    def cell(view: ResultView) -> str:
        if view.result.unadjusted is None:
            return ""
        plain = view.of(view.result.unadjusted)
        return _with_limits(plain.with_digits(view.text.digits) if view.text.estimate else plain)

    values = [v.result.unadjusted.estimate if v.result.unadjusted else None for v in views]
    key = "Where a row has an unadjusted difference, all its other numbers are adjusted."
    return Column("Unadjusted", list(map(cell, views)), values, key=key)


def _changes(views: Views) -> Column:
    given = {v: v.change for v in views if v.change and v.change.result.estimate is not None}
    steps = dict(zip(given, with_shared_digits(list(given.values())), strict=True))
    usual = max((step.group.baseline_cell for step in steps.values()), default="")

    def cell(view: ResultView) -> str:
        if (step := steps.get(view)) is None:
            return ""
        arrow = {"higher": "↑\xa0", "lower": "↓\xa0"}.get(str(step.result.effect), "")
        since = step.group.baseline_cell
        return arrow + _with_limits(step) + ("" if since == usual else f"\nsince {since}")

    values = [steps[view].result.estimate if view in steps else None for view in views]
    key = f"A change has its {views[0].text.level} interval, and an arrow if it is clear."
    return Column(f"Change since\n{usual}", list(map(cell, views)), values, key=key)
