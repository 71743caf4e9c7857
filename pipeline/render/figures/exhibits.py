"""Choose the figures that fit a result, and give them titles, captions and alt text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from matplotlib.axes import Axes

from ...model.shapes import Band, Histogram, Points
from ..views import ResultView, split
from ..wording import numbers
from ..wording.text import are, capital, counted, first_few, sentences, shortened, titled, with_unit
from . import plots, svg
from .canvas import Drawing, Size, as_svg
from .plots import Mark
from .scales import AxisScale
from .strips import Span
from .svg import Picture

WIDE, HALF = (660, 240), (320, 150)
_MOST_PERIODS = 36
_MOST_NAMED = 8


@dataclass(frozen=True)
class Figure:
    draw: Drawing
    title: str
    caption: str
    across: str = ""  # the axes' titles
    up: str = ""
    sides: tuple[tuple[str, int], ...] = ()  # names along the bottom, each so many columns wide
    alt: str = ""  # where the title and the caption do not do
    size: Size = HALF

    kind: ClassVar = "figure"

    def draw_with_titles(self, axes: Axes) -> None:
        """Add the words that a page would set around the picture."""
        self.draw(axes)
        axes.set(xlabel=self.across, ylabel=self.up)
        axes.set_title(self.title, loc="left", pad=21)
        named = {line.get_label(): line for line in axes.lines}
        if keyed := {kind: named[kind] for kind in ("estimate", "limit") if kind in named}:
            axes.legend(keyed.values(), keyed.keys(), frameon=False)
        if self.sides:
            names, widths = zip(*self.sides, strict=True)
            axes.set_xticks(axes.get_xlim()[0] + np.cumsum(widths) - np.divide(widths, 2), names)

    @property
    def narrow(self) -> "Figure":
        """For a phone, where a wide one's labels would shrink past reading."""
        return replace(self, size=(HALF[0], self.size[1]))

    @cached_property
    def picture(self) -> Picture:
        alt = self.alt or f"{self.title}: {self.up.strip() or self.across}. {self.caption}"
        return Picture(as_svg(self.draw, self.size), alt)


def span_of(view: ResultView, accent: str, strong: bool = False) -> Span:
    colour = svg.TONES.get(view.tone, accent)
    return Span(
        view.result.estimate,
        *view.bounds,
        colour,
        strong,
        view.result.has_note("incomplete_period"),
        bar=is_bar(view),
    )


def is_bar(view: ResultView) -> bool:
    return view.result.of_answer and not view.contrast


def for_brief(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """The one picture of a group: its data, with the answer and the threshold."""
    view = next((each for each in views if each.result.decision), views[0])
    if (shapes := view.result.shapes) is None or shapes.data is None:
        return []
    if view.contrast:
        pair = (_sides(view, accent), _intervals([view], accent))
        size = (320, 220) if all(pair) else WIDE
        return [replace(each, size=size, up=each.up or "\xa0") for each in pair if each]
    if view.definition.paired and not view.definition.prepare:
        exhibit = _pairs(view, accent)
    elif shapes.listed.sample.times is not None and not view.definition.binary:
        exhibit = _series(views, accent)
    else:
        alike = [
            each for each in views if each.definition.locates and _plotted(each) == _plotted(view)
        ]
        exhibit = _intervals(alike if view.definition.locates else [view], accent)
        return [exhibit] if exhibit else []
    return [replace(exhibit, size=WIDE)] if exhibit else []


def of_few(groups: Sequence[Sequence[ResultView]], accent: str) -> list[Figure]:
    """The picture of each of a few groups, at half width and under its name."""
    return [
        replace(
            each,
            title=views[0].group.heading,
            caption="" if at else each.caption,
            size=(320, 130),
            alt=f"{views[0].group.heading}. {each.title}. {each.caption}",
        )
        for at, views in enumerate(groups)
        for each in for_brief(views, accent)
    ]


def of_periods(histories: Sequence[Sequence[ResultView]], accent: str) -> list[Figure]:
    """A figure for each group's periods. Those with one threshold share a scale."""
    first, exhibits = histories[0][-1], list[Figure]()
    shown, size = first.group.calendar[-_MOST_PERIODS:], WIDE if len(histories) == 1 else (320, 130)
    key = sentences(
        f"A dot is one {first.dataset.period}’s estimate, and its line the"
        f" {first.text.limits_name}.",
        f"The last {len(shown)} are drawn." if len(shown) < len(first.group.calendar) else "",
        "An open dot is not yet complete."
        if any(v.result.has_note("incomplete_period") for each in histories for v in each)
        else "",
    )
    scales = split(histories, lambda h: (h[0].scale_key, h[0].text.threshold or h[0].group.series))
    for same in scales:
        given = [
            {v.group.period: span_of(v, accent, strong=v.result.current) for v in each}
            for each in same
        ]
        series = [{period: spans.get(period, Span()) for period in shown} for spans in given]
        marks = _marks(same[0][-1])
        scale = _scale_for(
            [span for spans in series for span in spans.values()], marks, same[0][-1].quantity.shift
        )
        for (*_, last), spans in zip(same, series, strict=True):
            draw = partial(plots.periods, spans=spans, scale=scale, marks=marks)
            up = titled(
                last.quantity.statistic if last.contrast else last.quantity.name, last.quantity.unit
            )
            name = " · ".join(last.group.cells[column] for column in last.group.spoken)
            title = name or f"The {last.quantity.statistic} by {last.dataset.period}"
            caption = sentences("" if exhibits else key, _marks_in_words(last, scale))
            exhibits.append(
                Figure(
                    draw,
                    title,
                    caption,
                    up=f"{name}: {up}" if name else capital(up),
                    size=size,
                )
            )
    return exhibits


def of_groups(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """The intervals of many groups, for a figure that stands outside a report."""
    exhibits = []
    given = (view for view in views if view.result.estimate is not None)
    for same in split(
        given, lambda view: (view.quantity.statistic, view.quantity.unit, view.text.threshold)
    ):
        first, marks = same[0], _marks(same[0])
        spans = {
            " · ".join(filter(None, view.group.cells.values())): span_of(view, accent)
            for view in same
        }
        scale = _scale_for(list(spans.values()), marks, first.quantity.shift)
        scale = scale.reaching([0], math.inf) if is_bar(first) else scale
        draw = partial(plots.groups, spans=spans, scale=scale, marks=marks)
        across, size = (
            titled(capital(first.quantity.statistic), first.quantity.unit),
            (WIDE[0], 16 * len(spans) + 40),
        )
        one_limit = any(None in view.bounds for view in same if view.result.best)
        both = first.result.side != "two-sided" and not one_limit
        title = capital(first.text.limits_name) if both else f"{first.text.interval_name}s"
        if first.contrast and len({view.group.baseline for view in same}) == 1:
            title += f", against {first.group.baseline}"
        exhibits.append(Figure(draw, title, "", across, size=size))
    return exhibits


def of_data(views: Sequence[ResultView], accent: str) -> list[Figure]:
    """The pictures of one group's data, each once however many statistics call for it."""
    exhibits: dict[object, Figure | None] = {"series": _series(views, accent)}
    for view in views:
        if view.quantity.of_outcomes:
            continue
        for key, draw in (
            ("sides", _sides),
            ("pairs", _pairs),
            ("columns", _columns),
            (("histogram", _plotted(view)), _data_histogram),
            (("scores", _plotted(view), view.definition.logarithmic), _quantile_plot),
        ):
            exhibits[key] = exhibits.get(key) or draw(view, accent)
    return [exhibit for exhibit in exhibits.values() if exhibit]


def of_replicates(view: ResultView, accent: str) -> Figure | None:
    result = view.result
    if (
        result.shapes is None
        or (shape := result.shapes.replicates) is None
        or result.estimate is None
    ):
        return None
    count, p90 = result.resamples - result.undefined_replicates, view.text.digits.loose(shape.p90)
    limits = [limit for limit in view.finite_bounds if limit is not None]
    marks = [Mark("estimate", result.estimate), *(Mark("limit", limit) for limit in limits)]
    marks.append(Mark("percentile", shape.p90, f"90th percentile {p90}"))
    lines = f"Solid line: the estimate, {view.text.digits(result.estimate)}."
    if limits:
        noun = "limits" if len(limits) > 1 else "limit"
        scale = plots.histogram_scale(shape, marks)
        named = (
            view.text.digits(x) + ("" if scale.holds(x) else " (off the scale)") for x in limits
        )
        lines += f" Dash and dot: its {noun}, {' and '.join(named)}."
    return Figure(
        partial(
            plots.histogram, shape=shape, marks=marks, accent=accent, shift=view.quantity.shift
        ),
        "Bootstrap distribution",
        sentences(f"{count:,} resamples.", lines, _left_out(shape, "resample")),
        _across(capital(view.quantity.statistic), view.quantity.unit, shape.logarithmic),
        _density(shape),
        alt=f"Histogram of the {view.quantity.statistic} over {count:,} resamples, with its 90th"
        f" percentile at {with_unit(p90, view.quantity.unit)}. {lines}",
    )


def _plotted(view: ResultView) -> str:
    return (
        f"{view.quantity.variable} minus {view.quantity.second}"
        if view.definition.prepare
        else view.quantity.variable
    )


def _analysed(view: ResultView) -> str:
    return (
        f"{view.group.compared} minus {view.group.baseline}"
        if view.matched and view.result.shapes and view.result.shapes.differences
        else _plotted(view)
    )


def _marks(view: ResultView) -> list[Mark]:
    marks = [] if view.quantity.no_effect is None else [Mark("reference", view.quantity.no_effect)]
    for end in view.thresholds:  # a range has one label, at its high end
        label = f"Threshold {view.text.bare_threshold}" if end == view.thresholds[-1] else ""
        marks.append(Mark("threshold", end, label))
    return marks


def _marks_in_words(view: ResultView, scale: AxisScale) -> str:
    words = (
        f"The thin grey line is no {view.quantity.effect}."
        if scale.holds(view.quantity.no_effect)
        else ""
    )
    if view.thresholds and not any(map(scale.holds, view.thresholds)):
        return sentences(words, f"The threshold, {view.text.threshold}, is far off this scale.")
    return words


def _scale_for(spans: Sequence[Span], marks: Sequence[Mark], shift: int) -> AxisScale:
    limits = sorted(
        x for s in spans for x in (s.lower, s.upper) if x is not None and math.isfinite(x)
    )
    usual = limits[len(limits) // 8 : len(limits) - len(limits) // 8]
    scale = AxisScale.around([*(span.estimate for span in spans), *usual], 0.12, shift=shift)
    return scale.reaching(limits, 1).reaching((mark.value for mark in marks), 12)


def _intervals(views: Sequence[ResultView], accent: str) -> Figure | None:
    """The answers on a number line, under the values where they share a scale."""
    first, shapes = views[0], views[0].result.shapes
    assert shapes is not None and shapes.data is not None
    spans = {
        "" if view.contrast else capital(view.quantity.statistic): span_of(
            view, accent, strong=True
        )
        for view in views
        if view.result.estimate is not None or view.result.best
    }
    marks = _marks(next((view for view in views if view.result.decision), first))
    values = shapes.sides[0] if first.definition.locates and not first.contrast else None
    if not spans and values is None:
        return None
    caption = ""
    if any(view.result.best for view in views):
        caption = f"The large dot is the estimate, and the bar its {first.text.interval_name}."
        if first.result.side != "two-sided" and None not in first.finite_bounds:
            caption = f"The large dot is the estimate, between its {first.text.limits_name}."
    if values is None:
        scale = _scale_for(list(spans.values()), marks, first.quantity.shift)
        if first.definition.binary and not first.contrast:
            scale = scale.reaching([0, 1], 8)
        title, name, unit = (
            f"The {first.quantity.short_name}",
            capital(first.quantity.statistic),
            first.quantity.unit,
        )
    else:
        data = shapes.data
        ends = [max(data.edges[0], values.y[0]), min(data.edges[-1], values.y[-1])]
        scale = AxisScale.around(
            [*ends, *(span.estimate for span in spans.values())], 0.03, data.logarithmic
        )
        scale = scale.reaching((x for span in spans.values() for x in (span.lower, span.upper)), 1)
        if np.mean([not scale.holds(value) for value in values.y]) > 0.05:
            scale = scale.reaching(values.y, math.inf)
        scale = scale.reaching((mark.value for mark in marks), 4)
        title, name, unit = "The values and the answer", _plotted(first), first.result.unit or ""
        each = f"1/{len(values.y)} of the {'total weight' if first.dataset.weights else 'values'}"
        each = "one value" if len(values.y) == values.total and not first.dataset.weights else each
        beyond = sum(not scale.holds(value) for value in values.y)
        caption = sentences(
            f"Each small dot is {each}.",
            f"{counted(beyond, 'more dot')} {are(beyond)} off the scale." if beyond else "",
            _hollow(values),
            caption,
        )
    return Figure(
        partial(plots.intervals, spans=spans, scale=scale, marks=marks, values=values),
        title,
        sentences(caption, _marks_in_words(first, scale)),
        _across(name, unit, scale.kind == "log"),
        size=(WIDE[0], 45 + plots.stack_height(values, scale) + plots.ROW * len(spans)),
    )


def _data_histogram(view: ResultView, accent: str) -> Figure | None:
    result = view.result
    shape = result.shapes and result.shapes.data
    if not shape or result.n < 3 or len(shape.densities) < 2:
        return None
    if result.shapes and result.shapes.differences:
        noun, p90 = "difference", shape.p90
        value = numbers.digits_for((shape.edges[1] - shape.edges[0]) / 5, p90)(p90)
    else:
        # The summary's percentile allows for weights, and for values known only by a limit.
        noun, p90, summary = "value", result.summary.p90, result.summary
        sign = "<" if "p90" in summary.below_limit else ">" if "p90" in summary.above_limit else ""
        value = sign + view.text.data_digits(p90)
    whose = f" of {view.group.compared}" if result.comparison and not view.matched else ""
    weighted = ", weighted" if view.dataset.weights else ""
    caption = sentences(
        f"The {counted(result.n, noun)}{whose}{weighted}.",
        "" if shape.censored is None else "Pale bars stand at a laboratory’s limit.",
        _left_out(shape, noun),
    )
    marks = [Mark("percentile", p90, f"90th percentile {value}")]
    return Figure(
        partial(plots.histogram, shape=shape, marks=marks, accent=accent),
        "Distribution of the data",
        caption,
        _across(_analysed(view), result.unit, shape.logarithmic),
        _density(shape),
        alt=f"Histogram of {counted(result.n, noun)} of {_analysed(view)}, with the 90th percentile"
        f" at {with_unit(value, result.unit)}.",
    )


def _quantile_plot(view: ResultView, accent: str) -> Figure | None:
    if not (shape := view.result.shapes and view.result.shapes.quantiles):
        return None
    family, up = "normal", titled(_analysed(view), view.result.unit)
    title = "Normal Q-Q plot"
    if shape.logarithmic:
        family, up, title = "lognormal", f"{up}, natural logarithm", f"{title} of the logarithms"
    return Figure(
        partial(plots.quantile_plot, shape=shape, accent=accent),
        title,
        sentences(
            f"{capital(family)} values would lie near the line.",
            _hollow(shape.points),
            _thinned(shape.points),
        ),
        "Normal score",
        up,
        alt=f"{title}: sorted values of {up} against normal scores.",
    )


def _sides(view: ResultView, accent: str) -> Figure | None:
    result, comparison = view.result, view.result.comparison
    if comparison is None or result.shapes is None or not result.shapes.sides:
        return None
    names = ((view.group.baseline_cell, 1), (view.group.compared_cell, 1))
    if view.definition.binary:
        shares = [comparison.baseline_summary.mean, result.summary.mean]
        draw = partial(plots.shares, values=shares, accent=accent)
        return Figure(
            draw,
            "The groups side by side",
            "",
            up=f"{capital(view.quantity.name)} (%)",
            sides=names,
        )
    sides = result.shapes.sides[::-1]
    return Figure(
        partial(plots.side_by_side, sides=sides, accent=accent),
        "The groups side by side",
        sentences("Boxes span the middle half, with a bar at the median.", _hollow(*sides)),
        up=titled(_plotted(view), result.unit),
        sides=names,
    )


def _pairs(view: ResultView, accent: str) -> Figure | None:
    result, shapes = view.result, view.result.shapes
    if shapes is None or shapes.pairs is None:
        return None
    across, up = (
        titled(view.quantity.second, result.paired_unit),
        titled(view.quantity.variable, result.unit),
    )
    if view.matched:
        across, up = (
            titled(view.group.baseline_cell, result.unit),
            titled(view.group.compared_cell, result.unit),
        )
    equality = view.matched or view.definition.effect == "difference"
    caption = sentences(
        "One dot for each pair.",
        "On the line the two are equal." if equality else "",
        _band_in_words(view, shapes.band, "fitted line"),
        _thinned(shapes.pairs),
    )
    draw = partial(
        plots.scatter, points=shapes.pairs, band=shapes.band, equality=equality, accent=accent
    )
    return Figure(draw, "The pairs", caption, across, up)


def _series(views: Sequence[ResultView], accent: str) -> Figure | None:
    view = next((each for each in views if each.result.decision), views[0])
    result, shapes = view.result, view.result.shapes
    if shapes is None or not shapes.series or view.definition.binary:
        return None
    band = next(
        (
            each.result.shapes.band
            for each in views
            if each.result.shapes and each.result.shapes.band and not each.definition.paired
        ),
        None,
    )
    marks = _marks(view) if view.definition.locates and not view.contrast else []
    up = AxisScale.around(value for points in shapes.series for value in points.y)
    if band:
        up = up.reaching([band.lower.min(), band.upper.max()], 0.5)
    up = up.reaching((mark.value for mark in marks), 4)
    dated = shapes.listed.sample.times is not None
    points = shapes.series[0]
    caption = sentences(
        "One dot for each value."
        if len(points.y) == points.total
        else "The lowest and highest of each stretch are drawn.",
        f"Grey dots are {view.group.baseline}." if view.contrast else "",
        _hollow(*shapes.series),
        _band_in_words(view, band, "trend"),
        _marks_in_words(view, up) if marks else "",
        "" if dated else "Long runs above or below the middle mean that neighbours are alike.",
    )
    return Figure(
        partial(plots.series, sides=shapes.series, up=up, band=band, marks=marks, accent=accent),
        "The values over time" if dated else "The series in order",
        caption,
        (view.dataset.time or "") if dated else "Position in the file",
        titled(_plotted(view), result.unit),
    )


def _columns(view: ResultView, accent: str) -> Figure | None:
    dataset = view.dataset
    if not (shape := view.result.shapes and view.result.shapes.columns):
        return None
    kind = "cluster" if dataset.cluster else "stratum"
    across = f"{dataset.cluster or dataset.strata}, in order of the mean"
    caption = f"One column for each {kind}."
    names = shape.strata or tuple((name, 1) for name in shape.names)
    if shape.strata:
        across = f"{dataset.cluster} within {dataset.strata}"
        caption = "One column for each cluster, with every other stratum shaded."
    if (drawn := int(shape.points.x.max()) + 1) < shape.total:
        caption += f" {drawn} of the {shape.total:,} are drawn."
    if len(names) > _MOST_NAMED:
        order = first_few([shortened(name, 30) for name, _ in names], 6)
        caption, names = f"{caption} From the left: {order}.", ()
    return Figure(
        partial(plots.columns, shape=shape, accent=accent),
        f"The values by {kind}",
        sentences(caption, _hollow(shape.points), _thinned(shape.points)),
        across,
        titled(_plotted(view), view.result.unit),
        tuple((shortened(name, 30), count) for name, count in names),
    )


def _band_in_words(view: ResultView, band: Band | None, name: str) -> str:
    return f"The solid line is the {name}, shaded to its {view.text.limits_name}." if band else ""


def _hollow(*sides: Points) -> str:
    if any(points.hollow is not None and points.hollow.any() for points in sides):
        return "Open dots stand at a laboratory’s limit."
    return ""


def _across(name: str, unit: str | None, logarithmic: bool) -> str:
    return titled(name, unit) + (", logarithmic scale" if logarithmic else "")


def _density(shape: Histogram) -> str:
    return "Density per factor of ten" if shape.logarithmic else "Density"


def _left_out(shape: Histogram, noun: str) -> str:
    verb = "lies" if shape.outside == 1 else "lie"
    return f"{counted(shape.outside, noun)} {verb} beyond the axis." if shape.outside else ""


def _thinned(points: Points) -> str:
    return (
        f"{len(points.y):,} of {points.total:,} values are drawn."
        if len(points.y) < points.total
        else ""
    )
