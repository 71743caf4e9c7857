"""One result's intervals as a table, with a line for each method."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..figures import strips, svg
from ..figures.scales import AxisScale
from ..figures.svg import Picture
from ..wording import numbers
from ..wording.text import capital, counted, sentences, titled, with_unit
from ..wording.view import ResultView

_PIXELS = 170  # on paper


@dataclass(frozen=True)
class ChartRow:
    method: str
    held: str
    recommended: bool


@dataclass(frozen=True)
class Chart:
    title: str
    picture: Picture
    rows: tuple[ChartRow, ...]
    height: int
    checked: bool  # there is a coverage figure to show
    key: str


def charts_for(views: Sequence[ResultView], accent: str) -> list[Chart]:
    return [_chart(view, accent) for view in views if view.limits]


def _chart(view: ResultView, accent: str) -> Chart:
    result = view.result
    given = (name for name, interval in result.intervals.items() if interval.computed)
    names = sorted(given, key=lambda name: name != result.recommended)
    spans, rows = [], []
    for name in names:
        interval, chosen = result.intervals[name], name == result.recommended
        lower = None if result.side == "upper" else interval.bounds[0]
        upper = None if result.side == "lower" else interval.bounds[1]
        colour = accent if chosen else svg.FAINT if interval.rejected else svg.GREY
        spans.append(strips.Span(result.estimate, lower, upper, colour, chosen))
        held = "" if interval.coverage is None else numbers.percent(interval.coverage)
        rows.append(ChartRow(view.method_heading(name), held, chosen))
    limits = [x for span in spans for x in (span.lower, span.upper) if x is not None]
    threshold = view.marks
    scale = AxisScale.around(
        [result.estimate, spans[0].lower, spans[0].upper], 0.12, shift=view.shift
    )
    scale = scale.reaching(limits, 1.5).reaching([*threshold, view.no_effect], 1)
    alt = (
        f"The {view.interval_name} by {counted(len(names), 'method')}. The recommended one,"
        f" {view.method}, gives {with_unit(view.limits, view.unit)}."
    )
    return Chart(
        title=titled(f"{capital(view.statistic)}, by each method", view.unit),
        picture=Picture(strips.chart(spans, scale, threshold, view.no_effect, _PIXELS), alt),
        rows=tuple(rows),
        height=strips.ROW * (len(rows) + 1),
        checked=any(row.held for row in rows),
        key=sentences(
            "The dashed upright is the threshold." if any(map(scale.holds, threshold)) else "",
            f"The solid upright is no {view.effect}." if scale.holds(view.no_effect) else "",
            "" if all(map(scale.holds, limits)) else "An arrow is unbounded or off the scale.",
        ),
    )
