"""Figures of intervals: on a number line under the values, by period, and by group."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from ...model.figures import Histogram, Points
from ...model.samples import Bools, Ints
from ..views import ResultView
from ..wording.text import are, capital, counted, sentences, titled
from . import artists, captions
from .artists import Guide
from .canvas import frame, pixels
from .figure import WIDE, Figure
from .scales import AxisScale
from .span import Span, finite_limits, is_bar, span_of
from .svg import FAINT, tint

_ROW = 32  # pixels for an interval under the values
_MOST_PERIODS = 36


def number_line(views: Sequence[ResultView], accent: str) -> Figure | None:
    """A row for each result of a group, under its values if they share a scale."""
    first, data = views[0], views[0].result.figure_data
    assert data is not None and data.data is not None
    spans = {
        "" if view.contrast else capital(view.quantity.statistic): span_of(
            view, accent, strong=True
        )
        for view in views
        if view.result.estimate is not None or view.result.best
    }
    guides = list(dict.fromkeys(guide for view in views for guide in captions.guides_of(view)))
    values = data.sides[0] if first.definition.locates and not first.contrast else None
    if values:
        scale = _scale_of_values(values, data.data, list(spans.values()), guides)
        title, name, unit = "The values and the answer", captions.plotted(first), first.result.unit
        key = _on_values(values, scale, weighted=bool(first.dataset.weights))
        shown, levels = _stacked(values, scale)
        height = min(230, 12 * int(levels.max(initial=0) + 1))  # in a taller stack the dots overlap
    elif spans:
        scale = _scale_of_spans(list(spans.values()), guides, first.quantity.shift)
        if first.definition.binary and not first.contrast:
            scale = scale.reaching([0, 1], 8)
        title = f"The {first.quantity.short_name}"
        name, unit, key, height = capital(first.quantity.statistic), first.quantity.unit, "", 0
    else:
        return None

    def draw(axes: Axes) -> None:
        frame(axes, scale, AxisScale(-len(spans), height / _ROW + 0.25), ticks="x")
        if values:
            y = 0.25 + levels * height / _ROW / (levels.max(initial=0) + 1)
            hollow = None if values.hollow is None else values.hollow[shown]
            size = (8.5 if len(levels) <= 100 else 6) * min(1, pixels(axes)[0] / 500)
            artists.dots(axes, values.y[shown], y, FAINT, hollow, size)
        artists.vertical_guides(axes, scale, guides)
        for row, (label, span) in enumerate(spans.items()):
            artists.interval(axes, span, scale, -row - 0.5)
            _name_interval(axes, label, span, scale, -row - 0.5)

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
    return Figure(draw, title, caption, across, size=(WIDE[0], 45 + height + _ROW * len(spans)))


def by_period(
    history: Sequence[ResultView], peers: Sequence[ResultView], accent: str, with_key: bool
) -> Figure:
    """An interval for each period of one group, on a scale that also fits those of its `peers`."""
    last, calendar = history[-1], peers[-1].group.calendar
    shown, guides = calendar[-_MOST_PERIODS:], captions.guides_of(last)
    spans = {view.group.period: span_of(view, accent, view.result.current) for view in history}
    in_view = [span_of(view, accent) for view in peers if view.group.period in shown]
    scale = _scale_of_spans(in_view, guides, last.quantity.shift)

    def draw(axes: Axes) -> None:
        frame(axes, AxisScale(-0.6, len(shown) - 0.4), scale)
        step = math.ceil(len(shown) / (pixels(axes)[0] // 85))
        labelled = range((len(shown) - 1) % step, len(shown), step)  # the latest is among them
        axes.xaxis.set_major_locator(ticker.FixedLocator(labelled))
        axes.xaxis.set_major_formatter(ticker.FixedFormatter([shown[at] for at in labelled]))
        artists.horizontal_guides(axes, scale, guides)
        for at, period in enumerate(shown):
            artists.interval(axes, spans.get(period, Span()), scale, at, upright=True)

    key = sentences(
        f"A dot is one {last.dataset.period}’s estimate, and its line the {last.text.limits_name}.",
        f"The last {len(shown)} are drawn." if len(shown) < len(calendar) else "",
        "An open dot is not yet complete." if any(span.hollow for span in in_view) else "",
    )
    caption = sentences(key if with_key else "", captions.on_guides(last, scale))
    up = titled(
        last.quantity.statistic if last.contrast else last.quantity.name, last.quantity.unit
    )
    if name := " · ".join(last.group.cells[column] for column in last.group.spoken):
        return Figure(draw, name, caption, up=f"{name}: {up}")
    return Figure(
        draw, f"The {last.quantity.statistic} by {last.dataset.period}", caption, up=capital(up)
    )


def by_group(views: Sequence[ResultView], accent: str) -> Figure:
    """An interval for each group, beside its name. Only figures outside a report need this."""
    first, guides = views[0], captions.guides_of(views[0])
    spans = {" · ".join(filter(None, v.group.cells.values())): span_of(v, accent) for v in views}
    scale = _scale_of_spans(list(spans.values()), guides, first.quantity.shift)
    scale = scale.reaching([0], math.inf) if is_bar(first) else scale

    def draw(axes: Axes) -> None:
        frame(axes, scale, AxisScale(len(spans) - 0.5, -0.5), ticks="x")
        axes.set_yticks(range(len(spans)), list(spans))
        artists.vertical_guides(axes, scale, guides)
        for at, span in enumerate(spans.values()):
            if span.bar and span.estimate:
                colour = tint(span.colour, 0.4)
                artists.boxes(axes, 0, span.estimate, at - 0.35, at + 0.35, facecolor=colour)
            artists.interval(axes, span, scale, at)

    one_limit = any(None in view.bounds for view in views if view.result.best)
    both = first.result.side != "two-sided" and not one_limit
    title = capital(first.text.limits_name) if both else f"{first.text.interval_name}s"
    if first.contrast and len({view.group.baseline for view in views}) == 1:
        title += f", against {first.group.baseline}"
    across = titled(capital(first.quantity.statistic), first.quantity.unit)
    return Figure(draw, title, "", across, size=(WIDE[0], 16 * len(spans) + 40))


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


def _name_interval(axes: Axes, name: str, span: Span, scale: AxisScale, y: float) -> None:
    """Write after the interval if there is room, else before it, else above its start."""
    start, stop = np.clip(np.array(span.ends or [span.estimate] * 2), scale.low, scale.high)
    if scale.share(stop) < 0.75:
        x, offset, side = stop, (8, 0), "left"
    elif scale.share(start) >= 0.25:
        x, offset, side = start, (-8, 0), "right"
    else:
        x, offset, side = start, (0, 9), "left"
    axes.annotate(
        name,
        (x, y),
        offset,
        textcoords="offset points",
        ha=side,
        va="center",
        color=span.colour,
        annotation_clip=False,
        bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},  # over any line that crosses it
    )
