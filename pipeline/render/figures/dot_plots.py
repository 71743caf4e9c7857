"""Figures with a dot for each value: two groups, pairs, a series, and clusters or strata."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...model.figures import Band
from ..views import ResultView
from ..wording.text import capital, first_few, sentences, shortened, titled
from . import artists, captions
from .canvas import frame
from .figure import Figure
from .scales import AxisScale, positions
from .svg import FAINT, GREY, INK, tint

_MOST_NAMED = 8


def two_groups(view: ResultView, accent: str) -> Figure | None:
    """The baseline beside the group: their shares as bars, or their values over boxes."""
    result, comparison = view.result, view.result.comparison
    if comparison is None or result.figure_data is None or not result.figure_data.sides:
        return None
    samples, colours = result.figure_data.sides[::-1], (GREY, accent)
    shares = [comparison.baseline_summary.mean, result.summary.mean]

    def draw_shares(axes: Axes) -> None:
        frame(axes, AxisScale(0, 2), AxisScale(0, 1.08 * max(shares) or 1, shift=2), ticks="y")
        for at, (share, colour) in enumerate(zip(shares, colours, strict=True)):
            artists.boxes(axes, at + 0.23, at + 0.77, 0, share, facecolor=tint(colour, 0.6))

    def draw_values(axes: Axes) -> None:
        values = np.concatenate([sample.y for sample in samples])
        wide = values.min() > 0 and values.max() > 300 * values.min()
        frame(axes, AxisScale(0, 2), AxisScale.around(values, logarithmic=wide), ticks="y")
        for at, (sample, colour) in enumerate(zip(samples, colours, strict=True)):
            q1, median, q3 = np.quantile(sample.y, (0.25, 0.5, 0.75))
            artists.boxes(axes, at + 0.23, at + 0.77, q1, q3, facecolor=tint(colour, 0.18))
            # Steps of the golden ratio spread the dots evenly, and the same way every time.
            offsets = (0.5 + 0.618034 * np.arange(len(sample.y))) % 1 - 0.5
            artists.dots(axes, at + 0.5 + 0.42 * offsets, sample.y, colour, sample.hollow)
            artists.line(axes, (at + 0.23, at + 0.77), [median] * 2, color=INK, linewidth=2.4)

    title, names = (
        "The groups side by side",
        ((view.group.baseline_cell, 1), (view.group.compared_cell, 1)),
    )
    if view.definition.binary:
        return Figure(draw_shares, title, "", up=f"{capital(view.quantity.name)} (%)", sides=names)
    key = "Boxes span the middle half, with a bar at the median."
    caption = sentences(key, captions.on_dots(*samples))
    up = titled(captions.plotted(view), result.unit)
    return Figure(draw_values, title, caption, up=up, sides=names)


def pairs(views: Sequence[ResultView], accent: str) -> Figure | None:
    """The pairs of a group, with the fitted line if a slope is among its statistics."""
    view = next((v for v in views if v.result.figure_data and v.result.figure_data.pairs), None)
    if (
        view is None
        or view.result.figure_data is None
        or not (points := view.result.figure_data.pairs)
    ):
        return None
    band = _band([each for each in views if each.definition.paired])
    equal_scales = view.matched or view.definition.effect == "difference"

    def draw(axes: Axes) -> None:
        x = positions(points.x)
        across, up = AxisScale.around(x), _holding(band, AxisScale.around(points.y), 1)
        if equal_scales:
            across = up = AxisScale.around([*x, *points.y])
            artists.line(axes, (up.low, up.high), (up.low, up.high), **artists.LINES["reference"])
        frame(axes, across, up)
        if band:
            artists.fitted_line(axes, band, up, accent)
        artists.dots(axes, x, points.y, accent, points.hollow)

    unit = view.result.unit
    titles = (
        titled(view.quantity.second, view.result.paired_unit),
        titled(view.quantity.variable, unit),
    )
    if view.matched:
        titles = titled(view.group.baseline_cell, unit), titled(view.group.compared_cell, unit)
    caption = sentences(
        "One dot for each pair.",
        "On the line the two are equal." if equal_scales else "",
        f"The solid line is the fitted line, shaded to its {view.text.limits_name}."
        if band
        else "",
        captions.on_thinning(points),
    )
    return Figure(draw, "The pairs", caption, *titles)


def series(views: Sequence[ResultView], accent: str) -> Figure | None:
    """The values in order: the group's, and in grey its baseline's."""
    view = next((each for each in views if each.result.decision), views[0])
    data = view.result.figure_data
    if data is None or not data.series or view.quantity.of_outcomes:
        return None
    band = _band([each for each in views if not each.definition.paired])
    levels = [each for each in views if each.definition.locates and not each.contrast]
    guides = list(dict.fromkeys(guide for each in levels for guide in captions.guides_of(each)))
    up = _holding(band, AxisScale.around(y for points in data.series for y in points.y), 0.5)
    up = up.reaching((guide.value for guide in guides), 4)

    def draw(axes: Axes) -> None:
        times: Any = np.concatenate([points.x for points in data.series])
        frame(axes, AxisScale.over(times), up)
        if band:
            artists.fitted_line(axes, band, up, accent)
        artists.horizontal_guides(axes, up, guides)
        for points, colour in zip(data.series, (accent, FAINT), strict=False):
            x = positions(points.x)
            if np.all(np.diff(x) > 0):
                artists.line(axes, x, points.y, color=tint(colour, 0.45), linewidth=0.8)
            artists.dots(axes, x, points.y, colour, points.hollow)

    dated, thinned = data.listed.sample.times is not None, captions.on_thinning(data.series[0])
    caption = sentences(
        "The lowest and highest of each stretch are drawn."
        if thinned
        else "One dot for each value.",
        f"Grey dots are {view.group.baseline}." if view.contrast else "",
        captions.on_dots(*data.series),
        f"The solid line is the trend, shaded to its {view.text.limits_name}." if band else "",
        *dict.fromkeys(captions.on_guides(each, up) for each in levels),
        "" if dated else "Long runs above or below the middle mean that neighbours are alike.",
    )
    title = "The values over time" if dated else "The series in order"
    across = (view.dataset.time or "") if dated else "Position in the file"
    return Figure(draw, title, caption, across, titled(captions.plotted(view), view.result.unit))


def clusters(view: ResultView, accent: str) -> Figure | None:
    """A column of dots for each cluster or stratum, with every other stratum of clusters shaded."""
    if not (plot := view.result.figure_data and view.result.figure_data.columns):
        return None
    dataset, x, y = view.dataset, positions(plot.points.x), plot.points.y

    def draw(axes: Axes) -> None:
        up = AxisScale.around(y)
        frame(axes, AxisScale(-0.5, x.max() + 0.5), up, ticks="y")
        edges = np.cumsum([-0.5, *(count for _, count in plot.strata)])
        shade = tint(accent, 0.08)
        artists.boxes(axes, edges[1:-1:2], edges[2::2], up.low, up.high, facecolor=shade, zorder=0)
        places = np.unique(x)
        ranges = [(y[x == at].min(), y[x == at].max(), np.nan) for at in places]
        artists.line(axes, places.repeat(3), np.ravel(ranges), color=tint(accent, 0.35))
        artists.dots(axes, x, y, accent, plot.points.hollow)

    kind = "cluster" if dataset.cluster else "stratum"
    across = f"{dataset.cluster or dataset.strata}, in order of the mean"
    key = f"One column for each {kind}."
    if plot.strata:
        across = f"{dataset.cluster} within {dataset.strata}"
        key = "One column for each cluster, with every other stratum shaded."
    if (drawn := int(x.max()) + 1) < plot.total:
        key += f" {drawn} of the {plot.total:,} are drawn."
    widths = plot.strata or [(name, 1) for name in plot.names]
    names = tuple((shortened(name, 30), width) for name, width in widths)
    if len(names) > _MOST_NAMED:
        key, names = f"{key} From the left: {first_few([name for name, _ in names], 6)}.", ()
    caption = sentences(key, captions.on_dots(plot.points), captions.on_thinning(plot.points))
    up_title = titled(captions.plotted(view), view.result.unit)
    return Figure(draw, f"The values by {kind}", caption, across, up_title, names)


def _band(views: Sequence[ResultView]) -> Band | None:
    bands = (view.result.figure_data.band for view in views if view.result.figure_data)
    return next(filter(None, bands), None)


def _holding(band: Band | None, scale: AxisScale, room: float) -> AxisScale:
    return scale.reaching([band.lower.min(), band.upper.max()], room) if band else scale
