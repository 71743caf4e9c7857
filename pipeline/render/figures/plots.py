"""Each kind of figure, drawn on matplotlib axes.

No two kinds of line look alike, in any figure. The user's own words stay out of them and in the
page, where they wrap and find their fonts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from ...model.numerics import quantile
from ...model.samples import Bools, Floats, Ints
from ...model.shapes import Band, DotColumns, Histogram, Points, QuantilePlot
from .canvas import frame, inches
from .fonts import text_width
from .scales import AxisScale, positions
from .strips import Span
from .svg import FAINT, FONT_SIZE, GREY, INK, tint

ROW = 32  # pixels for an interval under the values
_TICK_ROOM = 45  # pixels of a figure's width that the labels of its ticks may take
LINES: dict[str, dict[str, Any]] = {
    "threshold": {"color": INK, "dashes": (4.5, 2.5), "linewidth": 1.2},
    "percentile": {"color": INK, "dashes": (1, 1.6), "linewidth": 1.2},
    "estimate": {"color": INK, "linewidth": 1.6},
    "limit": {"color": INK, "dashes": (7, 2, 1.2, 2), "linewidth": 0.9},
    "reference": {"color": GREY, "linewidth": 0.9},  # no effect, equality, a perfect fit
}


@dataclass(frozen=True)
class Mark:
    """A straight line across a figure."""

    kind: str  # of LINES
    value: float
    label: str = ""


def histogram_scale(shape: Histogram, marks: Sequence[Mark], shift: int = 0) -> AxisScale:
    scale = AxisScale.around(shape.edges[[0, -1]], 0.02, shape.logarithmic, shift)
    return scale.reaching((mark.value for mark in marks), 1)


def histogram(
    axes: Axes, shape: Histogram, marks: Sequence[Mark], accent: str, shift: int = 0
) -> None:
    across = histogram_scale(shape, marks, shift)
    tallest = shape.densities.max() * 1.04 or 1
    frame(axes, across, AxisScale(0, tallest, shift=0 if shape.logarithmic else -shift))
    edges = np.log10(shape.edges) if shape.logarithmic else shape.edges
    gap = np.diff(edges) * (0.1 if shape.discrete else 0.04)
    sides = np.array([edges[:-1] + gap, edges[1:] - gap])
    left, right = 10**sides if shape.logarithmic else sides
    for densities, style in (
        (shape.densities, {"facecolor": tint(accent, 0.62)}),
        (shape.censored, {"facecolor": tint(accent, 0.12), "edgecolor": accent, "linewidth": 0.6}),
    ):
        if densities is not None and (shown := densities > 0).any():
            # Even a lone value among a million gets a bar that can be seen.
            heights = np.maximum(densities[shown], tallest / 120)
            _boxes(axes, left[shown], right[shown], 0 * heights, heights, **style)
    _uprights(axes, across, marks)


def intervals(
    axes: Axes,
    spans: dict[str, Span],
    scale: AxisScale,
    marks: Sequence[Mark],
    values: Points | None = None,
) -> None:
    """A row for each interval, under the values as stacks of dots."""
    rows = len(spans)
    frame(axes, scale, AxisScale(-rows, stack_height(values, scale) / ROW + 0.25), ticks="x")
    if values is not None:
        shown, places = _stacked(values, scale)
        step = stack_height(values, scale) / ROW / (places.max(initial=0) + 1)
        hollow = None if values.hollow is None else values.hollow[shown]
        size = (8.5 if len(places) <= 100 else 6) * min(1, inches(axes)[0] / 7)
        _dots(axes, values.y[shown], 0.25 + step * places, FAINT, hollow, size)
    _uprights(axes, scale, marks)
    for row, (label, span) in enumerate(spans.items()):
        y = -row - 0.5
        start, stop = _interval(axes, span, scale, y, upright=False)
        if label:
            after = scale.share(stop) < 0.75 or scale.share(start) < 0.25
            inside = after and scale.share(stop) >= 0.75
            crossed = marks or None in (span.lower, span.upper)  # an open side has a thin line
            axes.annotate(
                label,
                (start if inside or not after else stop, y),
                (0, 9) if inside else (8 if after else -8, 0),
                textcoords="offset points",
                ha="left" if after else "right",
                va="center",
                color=span.colour,
                annotation_clip=False,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 1} if crossed else None,
            )


def stack_height(values: Points | None, scale: AxisScale) -> int:
    """Give the pixels for the tallest stack of dots. In a very tall one they overlap."""
    return (
        0 if values is None else min(230, 12 * int(_stacked(values, scale)[1].max(initial=0) + 1))
    )


def _stacked(values: Points, scale: AxisScale) -> tuple[Bools, Ints]:
    """Say which of the sorted values are on the scale, and how many dots lie under each."""
    shown = (values.y >= scale.low) & (values.y <= scale.high)
    bins = np.array([round(70 * scale.share(value)) for value in values.y[shown].tolist()])
    return shown, np.arange(len(bins)) - np.searchsorted(bins, bins)


def groups(axes: Axes, spans: dict[str, Span], scale: AxisScale, marks: Sequence[Mark]) -> None:
    """An interval for each group, beside its name."""
    frame(axes, scale, AxisScale(len(spans) - 0.5, -0.5), ticks="x")
    axes.set_yticks(range(len(spans)), list(spans))
    _uprights(axes, scale, marks)
    for at, span in enumerate(spans.values()):
        if span.bar and span.estimate:
            corners = np.array([0, span.estimate, at - 0.35, at + 0.35])[:, None]
            _boxes(axes, *corners, facecolor=tint(span.colour, 0.4))
        _interval(axes, span, scale, at, upright=False)


def periods(axes: Axes, spans: dict[str, Span], scale: AxisScale, marks: Sequence[Mark]) -> None:
    """An interval for each period, from the oldest to the latest."""
    frame(axes, AxisScale(-0.6, len(spans) - 0.4), scale)
    labelled = range(len(spans) - 1, -1, -math.ceil(len(spans) / (72 * inches(axes)[0] // 85)))[
        ::-1
    ]
    axes.xaxis.set_major_locator(ticker.FixedLocator(labelled))
    axes.xaxis.set_major_formatter(ticker.FixedFormatter([list(spans)[at] for at in labelled]))
    _levels(axes, scale, marks)
    for at, span in enumerate(spans.values()):
        if span.estimate is not None:
            _interval(axes, span, scale, at, upright=True)


def quantile_plot(axes: Axes, shape: QuantilePlot, accent: str) -> None:
    points, (intercept, slope) = shape.points, shape.line
    across = AxisScale.around(positions(points.x))
    frame(axes, across, AxisScale.around(points.y))
    ends = np.array([across.low, across.high])
    _line(axes, ends, intercept + slope * ends, clip_on=True, **LINES["reference"])
    _dots(axes, points.x, points.y, accent, points.hollow)


def scatter(axes: Axes, points: Points, band: Band | None, equality: bool, accent: str) -> None:
    """Pairs; with `equality`, on equal scales and with the line where the two are the same."""
    across, up = AxisScale.around(positions(points.x)), AxisScale.around(points.y)
    if equality:
        across = up = AxisScale.around([*positions(points.x), *points.y])
    if band:
        up = up.reaching([band.lower.min(), band.upper.max()], 1)
    frame(axes, across, up)
    if equality:
        _line(axes, (up.low, up.high), (up.low, up.high), **LINES["reference"])
    _band(axes, band, up, accent)
    _dots(axes, points.x, points.y, accent, points.hollow)


def series(
    axes: Axes,
    sides: Sequence[Points],
    up: AxisScale,
    band: Band | None,
    marks: Sequence[Mark],
    accent: str,
) -> None:
    """The values in order: the group's, and in grey its baseline's."""
    times: Any = np.concatenate([points.x for points in sides])
    frame(axes, AxisScale.over(times), up)
    _band(axes, band, up, accent)
    _levels(axes, up, marks)
    for points, colour in zip(sides, (accent, FAINT), strict=False):
        x = positions(points.x)
        if np.all(np.diff(x) > 0):
            _line(axes, x, points.y, color=tint(colour, 0.45), linewidth=0.8)
        _dots(axes, x, points.y, colour, points.hollow)


def columns(axes: Axes, shape: DotColumns, accent: str) -> None:
    """A column of dots for each cluster or stratum, with every other stratum of clusters shaded."""
    x, y = positions(shape.points.x), shape.points.y
    up = AxisScale.around(y)
    frame(axes, AxisScale(-0.5, x.max() + 0.5), up, ticks="y")
    edges = np.cumsum([-0.5, *(count for _, count in shape.strata)])
    if len(right := edges[2::2]):
        ends = np.full_like(right, up.low), np.full_like(right, up.high)
        _boxes(axes, edges[1:-1:2], right, *ends, facecolor=tint(accent, 0.08), zorder=0)
    places = np.unique(x)
    spans = [(y[x == at].min(), y[x == at].max(), np.nan) for at in places]
    _line(axes, places.repeat(3), np.ravel(spans), color=tint(accent, 0.35))
    _dots(axes, x, y, accent, shape.points.hollow)


def side_by_side(axes: Axes, sides: Sequence[Points], accent: str) -> None:
    """The baseline's values and the group's, each over a box from quartile to quartile."""
    values = np.concatenate([side.y for side in sides])
    wide = values.min() > 0 and values.max() > 300 * values.min()
    frame(axes, AxisScale(0, 2), AxisScale.around(values, logarithmic=wide), ticks="y")
    for at, (side, colour) in enumerate(zip(sides, (GREY, accent), strict=True)):
        q1, median, q3 = (quantile(side.y, share) for share in (0.25, 0.5, 0.75))
        ends = at + 0.23, at + 0.77
        _boxes(axes, *np.array([*ends, q1, q3])[:, None], facecolor=tint(colour, 0.18))
        # Steps of the golden ratio spread the dots evenly, and the same way every time.
        offsets = (0.5 + 0.618034 * np.arange(len(side.y))) % 1 - 0.5
        _dots(axes, at + 0.5 + 0.42 * offsets, side.y, colour, side.hollow)
        _line(axes, ends, [median] * 2, color=INK, linewidth=2.4)


def shares(axes: Axes, values: Sequence[float], accent: str) -> None:
    """The baseline's share and the group's, as bars."""
    frame(axes, AxisScale(0, 2), AxisScale(0, 1.08 * max(values) or 1, shift=2), ticks="y")
    for at, (share, colour) in enumerate(zip(values, (GREY, accent), strict=True)):
        corners = np.array([at + 0.23, at + 0.77, 0, share])[:, None]
        _boxes(axes, *corners, facecolor=tint(colour, 0.6))


def _line(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    style.setdefault("clip_on", False)
    axes.add_artist(Line2D(x, y, **style))


def _dots(
    axes: Axes, x: Any, y: Floats, colour: str, hollow: Bools | None = None, size: float = 0
) -> None:
    size = size or (4.6 if len(y) <= 30 else 3.6 if len(y) <= 150 else 2.6)
    hollow = np.zeros(len(y), bool) if hollow is None else hollow
    ring = {"markerfacecolor": "white", "markeredgewidth": 0.8}
    for chosen, style in ((~hollow, {}), (hollow, ring)):
        if chosen.any():
            dot = {"marker": "o", "linestyle": "", "markersize": size, "color": colour}
            _line(axes, x[chosen], y[chosen], **dot | style)


def _boxes(
    axes: Axes, left: Floats, right: Floats, low: Floats, high: Floats, **style: Any
) -> None:
    corners = np.array([(left, low), (left, high), (right, high), (right, low)])
    path = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
    axes.add_artist(PathPatch(path, **{"linewidth": 0, "clip_on": False} | style))


def _band(axes: Axes, band: Band | None, up: AxisScale, accent: str) -> None:
    if band is None:
        return
    x = positions(band.x)
    outline = np.clip([*band.lower, *band.upper[::-1]], up.low, up.high)
    corners = np.column_stack([[*x, *x[::-1]], outline])
    axes.add_artist(Polygon(corners, facecolor=tint(accent, 0.16), linewidth=0, zorder=0))
    _line(axes, x, band.middle, clip_on=True, **LINES["estimate"])


def _interval(
    axes: Axes, span: Span, scale: AxisScale, at: float, upright: bool
) -> tuple[float, float]:
    """Draw one interval and give its ends. An arrow stands for a limit that is off the scale."""

    def draw(values: Sequence[float], **style: Any) -> None:
        places = (np.clip(values, scale.low, scale.high), [at] * len(values))
        _line(axes, *(places[::-1] if upright else places), **{"color": span.colour} | style)

    known = [value for value in (span.lower, span.upper) if value is not None]
    known += [span.estimate] if len(known) < 2 and span.estimate is not None else []
    start, stop = np.clip([min(known), max(known)], scale.low, scale.high)
    if len(known) > 1 and None in (span.lower, span.upper):
        open_side = (scale.low, start) if span.lower is None else (stop, scale.high)
        draw(open_side, color=tint(span.colour, 0.3), linewidth=1.2)
    draw((start, stop), linewidth=3.2 if span.strong else 1.5)
    for limit, arrows in ((min(known), "<v"), (max(known), ">^")):
        if not scale.holds(limit):
            draw([limit], marker=arrows[upright], markersize=8)
    if span.estimate is not None and scale.holds(span.estimate):
        ring = {"markerfacecolor": "white", "markeredgewidth": 1.2} if span.doubtful else {}
        draw([span.estimate], marker="o", markersize=9 if span.strong else 5.2, zorder=2.5, **ring)
    return start, stop


def _uprights(axes: Axes, scale: AxisScale, marks: Sequence[Mark]) -> None:
    top = axes.get_xaxis_transform()
    for mark in marks:
        if not scale.holds(mark.value):
            continue
        height = 1 if mark.label else 0.96
        _line(
            axes,
            [mark.value] * 2,
            (0, height),
            transform=top,
            label="" if mark.label else mark.kind,
            **LINES[mark.kind],
        )
        if mark.label:
            # Over its line, unless it would then overhang the plot.
            half = text_width(mark.label, FONT_SIZE) / 2 / (72 * inches(axes)[0] - _TICK_ROOM)
            share = min(max(scale.share(mark.value), half), 1 - half)
            _label(axes, mark.label, share, "center")


def _levels(axes: Axes, scale: AxisScale, marks: Sequence[Mark]) -> None:
    across = axes.get_yaxis_transform()
    for mark in marks:
        if scale.holds(mark.value):
            _line(axes, (0, 1), [mark.value] * 2, transform=across, **LINES[mark.kind])
        if scale.holds(mark.value) and mark.label:  # above the plot, where it hides no data
            _label(axes, f"{mark.label} (dashed)", 1, "right")


def _label(axes: Axes, text: str, share: float, side: str) -> None:
    """Write just above a plot, however tall that is."""
    above = axes.transAxes + Affine2D().translate(0, 2)
    axes.text(share, 1, text, transform=above, ha=side, va="bottom")
