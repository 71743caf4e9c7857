"""The columns of the tables of groups: each one's heading, and its cell for every row."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...model.shapes import Range
from ..wording import numbers
from ..wording.text import capital, shortened, with_unit
from ..wording.view import ResultView
from . import answers
from .marks import MOST_PERIODS, data_mark, extreme, history_mark, interval_marks
from .parts import Column
from .standing import STANDINGS, shared_digits, standing


def estimates(views: Sequence[ResultView], accent: str) -> Iterator[Column]:
    """Each group's estimate and limits, against its threshold if there is one."""
    judged, formats = any(view.result.decision for view in views), shared_digits(views)
    yield from _units(views)
    yield _sizes(views)
    yield from _estimate_and_limits(views, formats, "Estimate")
    yield from interval_marks(views, accent)
    if judged:
        yield _thresholds(views)
    yield from _second_opinions(views, formats)
    if any(view.latest for view in views):
        levels = [view.latest.result.estimate if view.latest else None for view in views]
        key = "“Now” is the present level, where a trend makes the average misleading."
        yield replace(_numbers("Now", levels, formats), key=[key])
    if views[0].judges_values:
        yield from _extremes(views, judged)
    yield from _verdicts(views)


def scorecard(views: Sequence[ResultView], accent: str) -> Iterator[Column]:
    """Both sides of each comparison, and the change from one to the other."""
    first = views[0]
    if len({view.result.statistic for view in views}) > 1:
        yield Column("Statistic", [capital(view.definition.label) for view in views], kind="text")
    baselines, arms = {view.baseline for view in views}, {view.compared for view in views}
    yield _side(views, baselines.pop() if len(baselines) == 1 else "Baseline", baseline=True)
    yield _side(views, arms.pop() if len(arms) == 1 else "Compared", baseline=False)
    forms = sorted(
        {"bars" if v.definition.binary else "box plots with a dot at the mean" for v in views}
    )
    key = f"Data: the baseline (grey) over the group, scaled row by row, as {' or '.join(forms)}."
    yield Column("Data", [data_mark(view, accent) for view in views], kind="plot", key=[key])
    yield from _estimate_and_limits(
        views, shared_digits(views), capital(first.contrast_noun), units=True
    )
    if any(relative := [answers.relative_change(view) for view in views]):
        yield Column("Relative", relative)
    yield from interval_marks(views, accent)
    if any(view.result.decision for view in views):
        yield _thresholds(views)
    yield from _verdicts(views)


def periods(
    views: Sequence[ResultView], histories: Sequence[Sequence[ResultView]], accent: str
) -> Iterator[Column]:
    """Each group's latest period, its change from the one before, and its history."""
    yield from _units(views)
    yield _sizes(views)
    yield from _estimate_and_limits(views, shared_digits(views), "Estimate")
    if any(view.result.decision for view in views):
        yield _thresholds(views)
    yield from _changes(views)
    shown = views[0].calendar[-MOST_PERIODS:]
    key = (
        f"History: the estimates from {shown[0]} to {shown[-1]}, each row on its own scale. A gap"
        " is a period without one, and an open dot is a period not yet complete."
    )
    marks = [history_mark(each, shown, accent) for each in histories]
    yield Column("History", marks, kind="plot", key=[key])
    yield from _verdicts(views)


def review(views: Sequence[ResultView]) -> Iterator[Column]:
    """What a regulator's reviewer checks first."""
    results = [view.result for view in views]
    extents = [view.result.shapes.extent for view in views if view.result.shapes]
    formats = shared_digits(views)

    def ranges(heading: str, each: Iterable[Range | None]) -> Column:
        return Column(heading, [_range(view, ends) for view, ends in zip(views, each, strict=True)])

    yield from _units(views)
    yield Column(
        "Detected",
        [f"{r.n - r.nondetects:,} of {r.n:,}" for r in results],
        [1 - r.nondetects / r.n if r.n else None for r in results],
    )
    yield ranges("Range of detects", (extent.detects for extent in extents))
    if any(extent.detection_limits for extent in extents):
        yield ranges("Detection limits", (extent.detection_limits for extent in extents))
    places = [
        shortened(each.largest or (view.row(each.largest_row) if each.largest_row else ""), 40)
        for view, each in zip(views, extents, strict=True)
    ]
    yield Column("Maximum in", places, kind="text")
    yield Column(
        capital(views[0].statistic),
        list(map(ResultView.estimate_in_cell, views, formats)),
        [r.estimate for r in results],
    )
    uppers = [view.bounds[1] for view in views]
    past = [
        bool(upper is not None and extent.detects and extent.detects[1] < upper < math.inf)
        for upper, extent in zip(uppers, extents, strict=True)
    ]
    two_sided = results[0].side == "two-sided"
    yield Column(
        f"Upper end of {views[0].level} interval"
        if two_sided
        else f"{views[0].level}\xa0upper limit",
        [
            _limit(x, digits) + ("*" if over else "")
            for x, digits, over in zip(uppers, formats, past, strict=True)
        ],
        uppers,
        key=["* The limit exceeds the largest detected value."] if any(past) else [],
    )
    yield Column("Method", [view.method for view in views], kind="text")
    yield from _second_opinions(views, formats)


def _second_opinions(
    views: Sequence[ResultView], formats: Sequence[numbers.Digits]
) -> Iterator[Column]:
    if any(view.result.proucl for view in views):
        own = (
            v.result.intervals.get(v.second_opinion or v.result.recommended or "") for v in views
        )
        yield _numbers(
            "bootreport’s own limit", [each.bounds[1] if each else None for each in own], formats
        )


def _numbers(
    heading: str, values: Sequence[float | None], formats: Sequence[numbers.Digits]
) -> Column:
    return Column(
        heading, [_limit(x, digits) for x, digits in zip(values, formats, strict=True)], values
    )


def _limit(value: float | None, digits: numbers.Digits) -> str:
    return "" if value is None else "no\xa0limit" if math.isinf(value) else digits(value)


def _range(view: ResultView, ends: Range | None) -> str:
    return " to ".join(dict.fromkeys(numbers.measured(x, view.data_digits) for x in ends or ()))


def _units(views: Sequence[ResultView]) -> Iterator[Column]:
    if len({view.unit for view in views if not view.withheld}) > 1:
        yield Column("Unit", [view.unit for view in views], kind="text")


def _sizes(views: Sequence[ResultView]) -> Column:
    """A withheld group's rows were not counted, which is not to say that it has none."""
    column = _counts(views)
    cells = ["" if view.withheld else cell for view, cell in zip(views, column.cells, strict=True)]
    return replace(column, cells=cells)


def _counts(views: Sequence[ResultView]) -> Column:
    results = [view.result for view in views]
    order = [result.n for result in results]
    if any(view.events for view in views):
        return Column("Count", [view.events or f"{view.result.n:,}" for view in views], order)
    if any(result.nondetects for result in results):
        cells = [f"{r.n:,} ({r.nondetects:,})" if r.nondetects else f"{r.n:,}" for r in results]
        return Column(
            "n\xa0(ND)", cells, order, key=["ND counts non-detects, and < marks their limit."]
        )
    if any(result.effective_n for result in results):
        cells = [f"{r.n:,} ({r.effective_n or r.n:,.0f})" for r in results]
        key = "The effective size is how many independent values of equal weight would say as much."
        return Column("n (effective)", cells, order, key=[key])
    return Column("n", [f"{result.n:,}" for result in results], order)


def _estimate_and_limits(
    views: Sequence[ResultView],
    formats: Sequence[numbers.Digits],
    heading: str,
    units: bool = False,
) -> Iterator[Column]:
    first = views[0]
    values = [view.result.estimate for view in views]
    cells = [view.estimate_in_cell(digits) for view, digits in zip(views, formats, strict=True)]
    if units:
        cells = [
            cell and with_unit(answers.signed_effect(view, cell), view.short_unit)
            for view, cell in zip(views, cells, strict=True)
        ]
    together = f"The {first.level} holds for all the intervals at once."
    yield Column(heading, cells, values, key=[together] if first.result.family > 1 else [])
    lowers, uppers = zip(*(view.bounds for view in views), strict=True)
    if first.result.side == "two-sided":
        cells = [
            view.limits_to(digits) or ("no limits" if view.result.best else "")
            for view, digits in zip(views, formats, strict=True)
        ]
        yield Column(f"{first.level} interval", cells, uppers)
        return
    # Each is one-sided, so the two together are no interval of that level.
    for side, limits in (("lower", lowers), ("upper", uppers)):
        if any(limit is not None for limit in limits):
            yield _numbers(f"{first.level}\xa0{side} limit", limits, formats)


def _side(views: Sequence[ResultView], heading: str, baseline: bool) -> Column:
    cells, values = [], []
    for view, digits in zip(
        views, shared_digits(views, lambda view: view.side_digits), strict=True
    ):
        comparison = view.result.comparison
        assert comparison is not None
        value = comparison.baseline_estimate if baseline else comparison.group_estimate
        n = comparison.baseline_n if baseline else view.result.n
        number = numbers.MISSING if value is None else with_unit(digits(value), view.own_unit)
        size = view.events_among(value, n) or f"n = {n:,}"
        cells.append("" if view.withheld else f"{number}\n{size}")
        values.append(value)
    return Column(heading, cells, values)


def _thresholds(views: Sequence[ResultView]) -> Column:
    cells = [view.bare_threshold or "none" for view in views]
    return Column("Threshold", cells, [max(view.marks, default=None) for view in views])


def _extremes(views: Sequence[ResultView], judged: bool) -> Iterator[Column]:
    if len({view.result.better == "higher" for view in views}) > 1:
        return
    low, found = views[0].result.better == "higher", list(map(extreme, views))
    cells = [
        "" if math.isnan(value) else sign + numbers.measured(value, view.data_digits)
        for view, (value, sign) in zip(views, found, strict=True)
    ]
    yield Column("Min" if low else "Max", cells, [value for value, _ in found])
    if judged:
        side = "under" if low else "over"
        decisions = [None if view.withheld else view.result.decision for view in views]
        counts = [
            (each.shortfalls if low else each.exceedances) if each else None for each in decisions
        ]
        key = f"“{capital(side)}” counts single values {side} the threshold."
        yield Column(
            capital(side), ["" if n is None else f"{n:,}" for n in counts], counts, key=[key]
        )


def _verdicts(views: Sequence[ResultView]) -> Iterator[Column]:
    if any(view.result.verdict or view.result.effect or view.withheld for view in views):
        words = [
            STANDINGS[standing(view)].removesuffix(" values").partition(",")[0] for view in views
        ]
        judged = any(view.result.verdict for view in views)
        words = [word if judged or word != STANDINGS["no_threshold"] else "" for word in words]
        yield Column("Verdict" if judged else "Finding", words, kind="verdict")


def _changes(views: Sequence[ResultView]) -> Iterator[Column]:
    changes = [view.change for view in views]
    if not (
        given := [change for change in changes if change and change.result.estimate is not None]
    ):
        return
    formats = dict(zip(given, shared_digits(given), strict=True))
    cells = []
    for change in changes:
        if change is None or (digits := formats.get(change)) is None:
            cells.append("")
            continue
        result, size = change.result, digits(change.result.estimate)
        arrow = {"higher": "↑ ", "lower": "↓ "}.get(result.effect or "", "")
        limits = change.limits_to(digits)
        size = answers.signed_effect(change, size)
        cells.append(f"{arrow}{size}" + (f" ({limits})" if limits else ""))
    key = "Change is from the period before; an arrow marks a clear one."
    order = [change.result.estimate if change else None for change in changes]
    yield Column(f"Change ({given[0].level}\xa0interval)", cells, order, key=[key])
