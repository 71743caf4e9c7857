"""The small pictures in the rows of a table: intervals and histories."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ..document import Column
from ..figures import strips
from ..figures.exhibits import is_bar, span_of
from ..figures.scales import AxisScale
from ..figures.svg import Picture
from ..results import Views, split
from ..wording.view import ResultView
from . import sentences

_MOST_PERIODS = 24


def extreme(view: ResultView, low: bool) -> tuple[float, str]:
    """The smallest or the largest value, and "<" or ">" if it is known only by a limit."""
    result, summary = view.result, view.result.summary
    if low:
        return summary.min, "<" if "min" in summary.below_limit else ""
    if result.decision and result.decision.maximum is not None:
        return result.decision.maximum, ">" if result.overrange else ""
    hidden = "max" in summary.below_limit or 0 < result.nondetects == result.n
    return summary.max, "<" if hidden else ">" if result.overrange else ""


def histories(series: Sequence[Views], colour: str) -> Column:
    shown = series[0][0].calendar[-_MOST_PERIODS:]

    def mark(history: Views) -> str | Picture:
        given = {view.period: span_of(view, colour, view.result.current) for view in history}
        spans = [given.get(period, strips.Span()) for period in shown]
        if all(span.estimate is None for span in spans):
            return ""
        alt = ", ".join(f"{v.period}: {v.estimate or 'none'}" for v in history[-_MOST_PERIODS:])
        return Picture(strips.history(spans, history[-1].marks), alt)

    key = "Each history has its own scale."
    return Column(f"Since {shown[0]}", list(map(mark, series)), style="plot", key=[key])


def intervals(views: Views, colour: str) -> Iterator[Column]:
    """Draw the intervals on one scale, in multiples of thresholds that differ; else one a kind."""
    first = views[0]
    thresholds = {view.marks for view in views if view.marks}
    kinds = split(views, lambda view: view.measured)
    alike = len(thresholds) == 1 == len(kinds)
    has_bars = any(map(is_bar, views))
    positive = min((x[-1] for x in thresholds), default=0) > 1e-280
    relative = positive and not (alike or first.contrast or has_bars)
    if relative:
        kinds = [list(views)]
    elif len(kinds) > 1:  # with no ruler, nothing would show which measures share a scale
        kinds = split(views, lambda view: (view.measured, view.measure))
    if len(kinds) == len(views) > 1 and first.no_effect is None and not thresholds:
        return  # each would fill a scale of its own, and so say nothing
    cells: dict[ResultView, Picture] = {}
    order: dict[ResultView, float | None] = {}
    scales = []
    for same in kinds:
        spans = [_span(view, colour, relative) for view in same]
        marks = [[end / v.marks[-1] if relative else end for end in v.marks] for v in same]
        scale = _scale(spans, [*chain(*marks)], same[0], centred=len(kinds) > 1)
        if scale is None:
            continue
        scale = scale_of_bars(same) if any(map(is_bar, same)) else scale
        scale = replace(scale, shift=0 if relative else same[0].shift)
        scales.append(scale)
        for view, span, mark in zip(same, spans, marks, strict=True):
            if span.estimate is not None or span.maximum is not None:
                drawing = strips.strip(span, scale, mark, None if relative else view.no_effect)
                cells[view] = Picture(drawing, sentences.headline(view))
                order[view] = span.estimate if relative else None
    if not scales:
        return
    key = [f"{'Bar' if has_bars else 'Dot'}: estimate", "line: limits"]
    if thresholds:
        worst = "smallest" if first.result.better == "higher" else "largest"
        key += [f"cross: {worst} value"] * first.judges_values
        key.append("dashed: threshold" + ", on a scale of its multiples" * relative)
    if first.no_effect is not None and not relative:
        key.append(f"upright: no {first.effect}")
    key += ["the scales differ"] if len(kinds) > 1 else ["logarithmic"] * (scales[0].kind == "log")

    def ruler(pixels: float) -> Picture:
        if len(kinds) > 1:
            return Picture(strips.strip(strips.Span(), scales[0], (), None), "Intervals")
        drawing = strips.ruler(scales[0], pixels, "×" if relative else "")
        return Picture(drawing, "The scale of the intervals")

    drawn = [cells.get(view, "") for view in views]
    yield Column(
        "",
        drawn,
        [order.get(view) for view in views],
        "plot",
        ruler=ruler,
        key=["; ".join(key) + "."],
    )


def scale_of_bars(views: Views) -> AxisScale:
    ends = (x for v in views for x in (v.result.estimate, *v.finite_bounds, *v.marks) if x)
    return AxisScale.around([0, max(ends, default=1)], 0.025, shift=views[0].shift)


def bar(view: ResultView, number: str, scale: AxisScale, colour: str) -> Picture:
    """A cell of a grid: the number, and its bar beside it."""
    room = replace(scale, low=-scale.high / 2)
    return Picture(strips.numbered(span_of(view, colour), room, number), sentences.headline(view))


def _span(view: ResultView, colour: str, relative: bool) -> strips.Span:
    span, decision = span_of(view, colour), view.result.decision
    if view.empty or (relative and decision is None):
        return strips.Span()
    largest, sign = extreme(view, low=view.result.better == "higher")
    worst = largest if decision and view.judges_values and not sign else None
    unit = decision.ends[-1] if relative and decision else 1
    estimate, lower, upper, maximum = (
        None if x is None else x / unit for x in (span.estimate, span.lower, span.upper, worst)
    )
    return strips.Span(estimate, lower, upper, span.colour, False, span.doubtful, maximum, span.bar)


def _scale(
    spans: Sequence[strips.Span], marks: Sequence[float | None], view: ResultView, centred: bool
) -> AxisScale | None:
    """Fit the estimates and the marks, and only such limits and maxima as leave them legible."""
    core = [span.maximum if span.estimate is None else span.estimate for span in spans]
    if not (values := [x for x in core if x is not None]):
        return None
    fixed = [x for x in (*marks, view.no_effect) if x is not None]
    limits = sorted(
        x for s in spans for x in (s.lower, s.upper) if x is not None and math.isfinite(x)
    )
    usual = limits[len(limits) // 5 : len(limits) - len(limits) // 5]
    if centred and view.no_effect is not None:
        reach = max(abs(x - view.no_effect) for x in (*values, *fixed, *usual))
        return AxisScale.around([view.no_effect - reach, view.no_effect + reach])
    low, high = min(values + fixed), max(values + fixed)
    if low > 0 and high > 30 * low:
        if fixed and view.result.better != "higher":  # far on the safe side, the place is no matter
            values = [max(x, min(fixed) / 30) for x in values]
        scale, room = AxisScale.around(values + fixed, logarithmic=True), 0.1
    else:
        scale, room = AxisScale.around(values + fixed + usual), 1
    return scale.reaching([*limits, *(span.maximum for span in spans)], room)
