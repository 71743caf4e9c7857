"""Figures of intervals: on a number line under the values, by period, and by group."""

import math
from collections.abc import Sequence

import numpy as np

from ...model.figures import Histogram, Points
from ...model.samples import Bools, Ints
from ..views import ResultView
from ..wording.text import are, capital, counted, sentences, titled
from . import captions, marks
from .figure import WIDE, Figure
from .marks import Guide, Label, Mark, Plot
from .scales import AxisScale
from .span import Span, finite_limits, is_bar, span_of
from .svg import FAINT

_ROW = 32  # pixels for an interval under the values
_MOST_PERIODS = 36


def number_line(views: Sequence[ResultView], accent: str) -> Figure | None:
    """A row for each result of a group, under its values if they share a scale."""
    first, data = views[0], views[0].figure_data
    rows = [view for view in views if view.result.estimate is not None or view.result.best]
    spans, drawn = [span_of(view, accent, strong=True) for view in rows], list[Mark]()
    guides = list(dict.fromkeys(guide for view in views for guide in captions.guides_of(view)))
    values = data.sides[0] if first.definition.locates and not first.contrast else None
    if values and data.data:
        scale = _scale_of_values(values, data.data, spans, guides)
        title, name, unit = "The values and the answer", captions.plotted(first), first.result.unit
        key = _on_values(values, scale, weighted=bool(first.dataset.weights))
        shown, levels = _stacked(values, scale)
        tallest = int(levels.max(initial=0) + 1)
        height = min(230, 12 * tallest)  # in a taller stack the dots overlap
        y, size = 0.25 + levels * height / _ROW / tallest, 8.5 if len(levels) <= 100 else 6
        hollow = None if values.hollow is None else values.hollow[shown]
        dots = marks.dots(values.y[shown], y, FAINT, hollow, size)
        drawn += (each._replace(crowded=True) for each in dots)
    elif spans:
        scale = _scale_of_spans(spans, guides, first.quantity.shift)
        if first.definition.binary and not first.contrast:
            scale = scale.reaching([0, 1], 8)
        title = f"The {first.quantity.short_name}"
        name, unit, key, height = capital(first.quantity.statistic), first.quantity.unit, "", 0
    else:
        return None
    up = AxisScale(-len(spans), height / _ROW + 0.25, names=())
    drawn += marks.vertical_guides(guides, scale, up)
    for row, (view, span) in enumerate(zip(rows, spans, strict=True)):
        drawn += span.marks(scale, -row - 0.5)
        if values:  # or else the axis has its name
            drawn.append(_name(capital(view.quantity.statistic), span, scale, up.share(-row - 0.5)))

    if any(view.result.best for view in views):
        both = first.result.side != "two-sided" and None not in first.finite_bounds
        limits = (
            f"between its {first.text.limits_name}"
            if both
            else f"and the bar its {first.text.interval_name}"
        )
        key = sentences(key, f"The large dot is the estimate, {limits}.")
    caption = sentences(key, captions.on_guides(first, scale))
    across = captions.axis_title(name, unit, scale.kind == "log")
    height += 45 + _ROW * len(spans)
    return Figure(Plot(scale, up, drawn), title, caption, across, size=(WIDE[0], height))


def by_period(
    history: Sequence[ResultView], peers: Sequence[ResultView], accent: str, with_key: bool
) -> Figure:
    """An interval for each period of one group, on a scale that also fits those of its `peers`."""
    last, calendar = history[-1], peers[-1].group.calendar
    shown, guides = calendar[-_MOST_PERIODS:], captions.guides_of(last)
    spans = {view.group.period: span_of(view, accent, view.result.current) for view in history}
    in_view = [span_of(view, accent) for view in peers if view.group.period in shown]
    scale = _scale_of_spans(in_view, guides, last.quantity.shift)
    across = AxisScale(-0.6, len(shown) - 0.4, names=tuple(shown))
    drawn = list(marks.horizontal_guides(guides, across, scale))
    for at, period in enumerate(shown):
        drawn += spans.get(period, Span()).marks(scale, at, upright=True)

    key = sentences(
        f"A dot is one {last.dataset.period}’s estimate, and its line the {last.text.limits_name}.",
        f"The last {len(shown)} are drawn." if len(shown) < len(calendar) else "",
        "An open dot is not yet complete." if any(span.hollow for span in in_view) else "",
    )
    caption = sentences(key if with_key else "", captions.on_guides(last, scale))
    quantity = last.quantity
    up = titled(quantity.statistic if last.contrast else quantity.name, quantity.unit)
    title = last.group.series_name or f"The {quantity.statistic} by {last.dataset.period}"
    up = f"{title}: {up}" if last.group.series_name else capital(up)
    return Figure(Plot(across, scale, drawn), title, caption, up=up)


def by_group(views: Sequence[ResultView], accent: str) -> Figure:
    """An interval for each group, beside its name. Only figures outside a report need this."""
    first, guides = views[0], captions.guides_of(views[0])
    names = tuple(" · ".join(filter(None, view.group.cells.values())) for view in views)
    spans = [span_of(view, accent, bar=is_bar(view)) for view in views]
    scale = _scale_of_spans(spans, guides, first.quantity.shift)
    scale = scale.reaching([0], math.inf) if is_bar(first) else scale
    up = AxisScale(len(spans) - 0.5, -0.5, names=names)
    drawn = list(marks.vertical_guides(guides, scale, up))
    drawn += (mark for at, span in enumerate(spans) for mark in span.marks(scale, at))

    one_limit = any(None in view.bounds for view in views if view.result.best)
    both = first.result.side != "two-sided" and not one_limit
    title = capital(first.text.limits_name) if both else f"{first.text.interval_name}s"
    if first.contrast and len({view.group.baseline for view in views}) == 1:
        title += f", against {first.group.baseline}"
    across = titled(capital(first.quantity.statistic), first.quantity.unit)
    return Figure(Plot(scale, up, drawn), title, "", across, size=(WIDE[0], 16 * len(spans) + 40))


def _scale_of_spans(spans: Sequence[Span], guides: Sequence[Guide], shift: int) -> AxisScale:
    """Fit the estimates and the middle three quarters of the limits, and the rest if it is near."""
    limits = finite_limits(spans)
    usual = limits[len(limits) // 8 : len(limits) - len(limits) // 8]
    scale = AxisScale.around([*(span.estimate for span in spans), *usual], 0.12, shift=shift)
    return scale.reaching(limits, 1).reaching((guide.value for guide in guides), 12)


def _scale_of_values(
    values: Points, bins: Histogram, spans: Sequence[Span], guides: Sequence[Guide]
) -> AxisScale:
    """Span what the histogram does, unless over one value in twenty would then be left off."""
    ends = [max(bins.edges[0], values.y[0]), min(bins.edges[-1], values.y[-1])]
    scale = AxisScale.around([*ends, *(span.estimate for span in spans)], 0.03, bins.logarithmic)
    scale = scale.reaching(finite_limits(spans), 1)
    if np.mean([not scale.holds(value) for value in values.y]) > 0.05:
        scale = scale.reaching(values.y, math.inf)
    return scale.reaching((guide.value for guide in guides), 4)


def _stacked(values: Points, scale: AxisScale) -> tuple[Bools, Ints]:
    """Say which of the sorted values are on the scale, and how many dots lie under each."""
    shown = (values.y >= scale.low) & (values.y <= scale.high)
    bins = np.array([round(70 * scale.share(value)) for value in values.y[shown].tolist()])
    return shown, np.arange(len(bins)) - np.searchsorted(bins, bins)


def _on_values(values: Points, scale: AxisScale, weighted: bool) -> str:
    share = f"1/{len(values.y)} of the {'total weight' if weighted else 'values'}"
    beyond = sum(not scale.holds(value) for value in values.y)
    return sentences(
        f"Each small dot is {share if weighted or len(values.y) < values.total else 'one value'}.",
        f"{counted(beyond, 'more dot')} {are(beyond)} off the scale." if beyond else "",
        captions.on_dots(values),
    )


def _name(name: str, span: Span, scale: AxisScale, up: float) -> Label:
    """Write after the interval if there is room, else before it, else above its start."""
    start, stop = (min(max(scale.share(end(span.values)), 0), 1) for end in (min, max))
    if stop < 0.75:
        return Label(name, stop, up, "left", (8, 0), span.colour)
    side, offset = ("right", (-8, 0)) if start >= 0.25 else ("left", (0, 9))
    return Label(name, start, up, side, offset, span.colour)
