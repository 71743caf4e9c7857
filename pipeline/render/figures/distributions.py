"""Histograms of the data and of the replicates, and the normal Q-Q plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...model.figures import Histogram
from ..views import ResultView
from ..wording import numbers
from ..wording.text import capital, counted, sentences, titled, with_unit
from . import artists, captions
from .artists import Guide
from .canvas import frame
from .figure import Figure
from .scales import AxisScale, positions
from .svg import tint


def data_histogram(view: ResultView, accent: str) -> Figure | None:
    result, summary = view.result, view.result.summary
    bins = result.figure_data and result.figure_data.data
    if not bins or result.n < 3 or len(bins.densities) < 2:
        return None
    if result.figure_data and result.figure_data.differences:
        noun, p90 = "difference", bins.p90
        value = numbers.digits_for((bins.edges[1] - bins.edges[0]) / 5, p90)(p90)
    else:
        # The summary's percentile allows for weights, and for values known only by a limit.
        noun, p90 = "value", summary.p90
        sign = "<" if "p90" in summary.below_limit else ">" if "p90" in summary.above_limit else ""
        value = sign + view.text.data_digits(p90)
    whose = f" of {view.group.compared}" if result.comparison and not view.matched else ""
    weighted = ", weighted" if view.dataset.weights else ""
    caption = sentences(
        f"The {counted(result.n, noun)}{whose}{weighted}.",
        "" if bins.censored is None else "Pale bars stand at a laboratory’s limit.",
        _beyond_the_axis(bins, noun),
    )
    guides = [Guide("percentile", p90, f"90th percentile {value}")]
    return Figure(
        lambda axes: draw_histogram(axes, bins, guides, accent),
        "Distribution of the data",
        caption,
        captions.axis_title(_analysed(view), result.unit, bins.logarithmic),
        _density(bins),
        alt=f"Histogram of {counted(result.n, noun)} of {_analysed(view)}, with the 90th percentile"
        f" at {with_unit(value, result.unit)}.",
    )


def replicates_histogram(view: ResultView, accent: str) -> Figure | None:
    result = view.result
    bins = result.figure_data and result.figure_data.replicates
    if not bins or result.estimate is None:
        return None
    count, p90 = result.resamples - result.undefined_replicates, view.text.digits.loose(bins.p90)
    limits = [limit for limit in view.finite_bounds if limit is not None]
    guides = [Guide("estimate", result.estimate), *(Guide("limit", limit) for limit in limits)]
    guides.append(Guide("percentile", bins.p90, f"90th percentile {p90}"))
    key = f"Solid line: the estimate, {view.text.digits(result.estimate)}."
    if limits:
        noun, scale = "limits" if len(limits) > 1 else "limit", _scale(bins, guides)
        named = (
            view.text.digits(x) + ("" if scale.holds(x) else " (off the scale)") for x in limits
        )
        key += f" Dash and dot: its {noun}, {' and '.join(named)}."
    return Figure(
        lambda axes: draw_histogram(axes, bins, guides, accent, view.quantity.shift),
        "Bootstrap distribution",
        sentences(f"{count:,} resamples.", key, _beyond_the_axis(bins, "resample")),
        captions.axis_title(capital(view.quantity.statistic), view.quantity.unit, bins.logarithmic),
        _density(bins),
        alt=f"Histogram of the {view.quantity.statistic} over {count:,} resamples, with its 90th"
        f" percentile at {with_unit(p90, view.quantity.unit)}. {key}",
    )


def quantile_plot(view: ResultView, accent: str) -> Figure | None:
    if not (plot := view.result.figure_data and view.result.figure_data.quantiles):
        return None
    points, (intercept, slope) = plot.points, plot.line

    def draw(axes: Axes) -> None:
        across = AxisScale.around(positions(points.x))
        frame(axes, across, AxisScale.around(points.y))
        ends = np.array([across.low, across.high])
        line = intercept + slope * ends
        artists.line(axes, ends, line, clip_on=True, **artists.LINES["reference"])
        artists.dots(axes, points.x, points.y, accent, points.hollow)

    family, title, up = "Normal", "Normal Q-Q plot", titled(_analysed(view), view.result.unit)
    if plot.logarithmic:
        family, title, up = "Lognormal", f"{title} of the logarithms", f"{up}, natural logarithm"
    caption = sentences(
        f"{family} values would lie near the line.",
        captions.on_dots(points),
        captions.on_thinning(points),
    )
    alt = f"{title}: sorted values of {up} against normal scores."
    return Figure(draw, title, caption, "Normal score", up, alt=alt)


def draw_histogram(
    axes: Axes, bins: Histogram, guides: Sequence[Guide], accent: str, shift: int = 0
) -> None:
    across, tallest = _scale(bins, guides, shift), bins.densities.max() * 1.04 or 1
    frame(axes, across, AxisScale(0, tallest, shift=0 if bins.logarithmic else -shift))
    edges = np.log10(bins.edges) if bins.logarithmic else bins.edges
    gap = np.diff(edges) * (0.1 if bins.discrete else 0.04)
    sides = np.array([edges[:-1] + gap, edges[1:] - gap])
    left, right = 10**sides if bins.logarithmic else sides
    for densities, style in (
        (bins.densities, {"facecolor": tint(accent, 0.62)}),
        (bins.censored, {"facecolor": tint(accent, 0.12), "edgecolor": accent, "linewidth": 0.6}),
    ):
        if densities is not None and (shown := densities > 0).any():
            # Even a lone value among a million gets a bar that can be seen.
            heights = np.maximum(densities[shown], tallest / 120)
            artists.boxes(axes, left[shown], right[shown], 0, heights, **style)
    artists.vertical_guides(axes, across, guides)


def _scale(bins: Histogram, guides: Sequence[Guide], shift: int = 0) -> AxisScale:
    scale = AxisScale.around(bins.edges[[0, -1]], 0.02, bins.logarithmic, shift)
    return scale.reaching((guide.value for guide in guides), 1)


def _analysed(view: ResultView) -> str:
    if view.matched and view.result.figure_data and view.result.figure_data.differences:
        return f"{view.group.compared} minus {view.group.baseline}"
    return captions.plotted(view)


def _density(bins: Histogram) -> str:
    return "Density per factor of ten" if bins.logarithmic else "Density"


def _beyond_the_axis(bins: Histogram, noun: str) -> str:
    verb = "lies" if bins.outside == 1 else "lie"
    return f"{counted(bins.outside, noun)} {verb} beyond the axis." if bins.outside else ""
