"""The small pictures in the rows of a table: intervals and histories."""

from collections.abc import Sequence
from dataclasses import replace

from ..document import Column
from ..figures import strips
from ..figures.scales import AxisScale
from ..figures.span import Span, finite_limits, is_bar, span_of
from ..figures.svg import Picture
from ..views import ResultView, Views, split
from .one_result import headline

_MOST_PERIODS = 24


def histories(series: Sequence[Views], colour: str) -> Column:
    shown = series[0][0].group.calendar[-_MOST_PERIODS:]

    def cell(history: Views) -> str | Picture:
        given = {view.group.period: span_of(view, colour, view.result.current) for view in history}
        spans = [given.get(period, Span()) for period in shown]
        if all(span.estimate is None for span in spans):
            return ""
        alt = (f"{v.group.period}: {v.text.estimate or 'none'}" for v in history[-_MOST_PERIODS:])
        return Picture(strips.history(spans, history[-1].thresholds), ", ".join(alt))

    key = "Each history has its own scale."
    return Column(f"Since {shown[0]}", list(map(cell, series)), style="plot", key=key)


def intervals(views: Views, colour: str) -> Column:
    """Draw the intervals on one scale, in multiples of thresholds that differ; else one a kind."""
    first, no_effect = views[0], views[0].quantity.no_effect
    thresholds = {view.thresholds for view in views if view.thresholds}
    kinds, has_bars = split(views, lambda view: view.scale_key), any(map(is_bar, views))
    can_divide = min((ends[-1] for ends in thresholds), default=0) > 1e-280
    differ = len(thresholds) > 1 or len(kinds) > 1
    if relative := can_divide and differ and not (first.contrast or has_bars):
        kinds = [list(views)]
    elif len(kinds) > 1:  # with no ruler, nothing would show which measures share a scale
        kinds = split(views, lambda view: (view.scale_key, view.group.measure))
    if len(kinds) == len(views) > 1 and no_effect is None and not thresholds:
        kinds = []  # each would fill a scale of its own, and so say nothing
    cells: dict[ResultView, Picture] = {}
    scale = AxisScale(0, 1)
    for same in kinds:
        spans = {view: _span(view, colour, relative) for view in same}
        spans = {v: x for v, x in spans.items() if x.estimate is not None or x.maximum is not None}
        lines = {v: [x / v.thresholds[-1] if relative else x for x in v.thresholds] for v in same}
        if any(map(is_bar, same)):
            ends = (x for v in same for x in (v.result.estimate, *v.finite_bounds, *v.thresholds))
            scale = AxisScale.around([0, *ends], 0.025)
        elif spans:
            fixed = [line for each in lines.values() for line in each]
            scale = _scale(list(spans.values()), fixed, same[0], centred=len(kinds) > 1)
        scale = replace(scale, shift=0 if relative else same[0].quantity.shift)
        for view, span in spans.items():
            upright = None if relative else view.quantity.no_effect
            cells[view] = Picture(strips.strip(span, scale, lines[view], upright), headline(view))

    key = [f"{'Bar' if has_bars else 'Dot'}: estimate", "line: limits"]
    if thresholds and first.quantity.judges_values:
        key.append(f"cross: {'smallest' if first.result.better == 'higher' else 'largest'} value")
    if thresholds:
        key.append("dashed: threshold" + (", on a scale of its multiples" if relative else ""))
    if no_effect is not None and not relative:
        key.append(f"upright: no {first.quantity.effect}")
    if len(kinds) > 1 or scale.kind == "log":
        key.append("the scales differ" if len(kinds) > 1 else "logarithmic")

    def ruler(pixels: float) -> Picture:
        if len(kinds) > 1:
            return Picture(strips.strip(Span(), scale, (), None), "Intervals")
        return Picture(strips.ruler(scale, pixels, "×" if relative else ""), "The intervals’ scale")

    drawn = [cells.get(view, "") for view in views]
    return Column("", drawn, "plot", "; ".join(key) + ".", ruler=ruler)


def _span(view: ResultView, colour: str, relative: bool) -> Span:
    """Give an interval with its worst value; if `relative`, in multiples of its threshold."""
    if view.empty or (relative and not view.thresholds):
        return Span()
    span, (value, sign) = span_of(view, colour), view.extreme(low=view.result.better == "higher")
    worst = value if view.thresholds and view.quantity.judges_values and not sign else None
    unit = view.thresholds[-1] if relative else 1
    estimate, lower, upper, maximum = (
        None if x is None else x / unit for x in (span.estimate, span.lower, span.upper, worst)
    )
    return replace(span, estimate=estimate, lower=lower, upper=upper, maximum=maximum)


def _scale(
    spans: Sequence[Span], thresholds: list[float], view: ResultView, centred: bool
) -> AxisScale:
    """Fit the estimates and the lines, and only such limits and maxima as leave them legible."""
    middles = (span.maximum if span.estimate is None else span.estimate for span in spans)
    values, no_effect = [x for x in middles if x is not None], view.quantity.no_effect
    fixed = thresholds if no_effect is None else [*thresholds, no_effect]
    limits = finite_limits(spans)
    usual = limits[len(limits) // 5 : len(limits) - len(limits) // 5]
    if centred and no_effect is not None:
        furthest = max(abs(x - no_effect) for x in (*values, *fixed, *usual))
        return AxisScale.around([no_effect - furthest, no_effect + furthest])
    low, high = min(values + fixed), max(values + fixed)
    if low > 0 and high > 30 * low:
        if fixed and view.result.better != "higher":  # far on the safe side, the place is no matter
            values = [max(x, min(fixed) / 30) for x in values]
        scale, room = AxisScale.around(values + fixed, logarithmic=True), 0.1
    else:
        scale, room = AxisScale.around(values + fixed + usual), 1
    return scale.reaching([*limits, *(span.maximum for span in spans)], room)
