"""The small pictures in the rows of a table: intervals and histories."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ..document import Column
from ..figures import strips
from ..figures.scales import AxisScale
from ..figures.span import Span, finite_limits, is_bar, span_of
from ..figures.svg import Picture
from ..views import Views, group_by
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
    """Draw each interval: in multiples of thresholds that differ, or else on a scale per unit."""
    first, has_bars = views[0], any(map(is_bar, views))
    thresholds = {view.thresholds for view in views if view.thresholds}
    kinds = group_by(views, lambda view: view.scale_key)
    can_divide = min((ends[-1] for ends in thresholds), default=0) > 1e-280
    differ = len(thresholds) > 1 or len(kinds) > 1
    relative = can_divide and differ and not (first.contrast or has_bars)
    if relative:
        kinds = [[view for view in views if view.thresholds]]
    elif len(kinds) > 1:  # with no ruler, nothing would show which measures share a scale
        kinds = group_by(views, lambda view: (view.scale_key, view.group.measure))
    if len(kinds) == len(views) > 1 and first.quantity.no_effect is None and not thresholds:
        return Column("")  # each would fill a scale of its own, and so say nothing
    cells = {}
    for same in kinds:
        units = {view: view.thresholds[-1] if relative else 1 for view in same}
        spans = {view: _in_units(span_of(view, colour), unit) for view, unit in units.items()}
        lines = {view: [end / unit for end in view.thresholds] for view, unit in units.items()}
        no_effect = None if relative else same[0].quantity.no_effect
        scale = _scale(list(spans.values()), [*chain(*lines.values())], no_effect, len(kinds) > 1)
        scale = replace(scale, shift=0 if relative else same[0].quantity.shift)
        for view in (view for view in same if view.result.estimate is not None):
            drawing = strips.strip(spans[view], scale, lines[view], no_effect)
            cells[view] = Picture(drawing, headline(view))

    key = [f"{'Bar' if has_bars else 'Dot'}: estimate", "line: limits"]
    if thresholds:
        key.append("dashed: threshold" + (", on a scale of its multiples" if relative else ""))
    if no_effect is not None:
        key.append(f"upright: no {first.quantity.effect}")
    if len(kinds) > 1 or scale.kind == "log":
        key.append("the scales differ" if len(kinds) > 1 else "logarithmic")

    def ruler(pixels: float) -> Picture:
        if len(kinds) > 1:
            return Picture(strips.strip(Span(), scale, (), None), "Intervals")
        return Picture(strips.ruler(scale, pixels, "×" if relative else ""), "The intervals’ scale")

    drawn = [cells.get(view, "") for view in views]
    return Column("", drawn, "plot", "; ".join(key) + ".", ruler=ruler)


def _in_units(span: Span, unit: float) -> Span:
    middle, low, high = (x and x / unit for x in (span.estimate, span.lower, span.upper))
    return replace(span, estimate=middle, lower=low, upper=high)


def _scale(
    spans: list[Span], lines: list[float], no_effect: float | None, centred: bool
) -> AxisScale:
    """Fit the estimates and the lines, and only such limits as leave them legible."""
    values = [x for x in (*(span.estimate for span in spans), *lines, no_effect) if x is not None]
    limits = finite_limits(spans)
    usual = limits[len(limits) // 5 : len(limits) - len(limits) // 5]
    if any(span.bar for span in spans):
        return AxisScale.around([0, *values, *limits], 0.025)
    if centred and no_effect is not None:
        furthest = max(abs(x - no_effect) for x in values + usual)
        return AxisScale.around([no_effect - furthest, no_effect + furthest])
    if values and 0 < 30 * min(values) < max(values):
        return AxisScale.around(values, logarithmic=True).reaching(limits, 0.1)
    return AxisScale.around(values + usual).reaching(limits, 1)
