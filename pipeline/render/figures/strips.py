"""The small marks that stand in the cells of a table.

Positions are percentages, so a mark fills any width without stretching its dots or its digits.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import svg
from .fonts import text_width
from .scales import AxisScale

ROW = 17  # pixels
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}  # how much of a label lies left of its tick
_GAP = 7  # pixels between two labels
_DASHED = ' stroke-dasharray="3 2"'


@dataclass(frozen=True)
class Span:
    """One interval. An infinite limit is an arrow, and one that was not asked for fades out."""

    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    colour: str = svg.GREY
    strong: bool = False
    doubtful: bool = False
    maximum: float | None = None
    bar: bool = False  # its estimate is a bar from zero, and not a dot


def strip(span: Span, scale: AxisScale, threshold: Sequence[float], no_effect: float | None) -> str:
    uprights = _uprights(scale, threshold, no_effect, ROW)
    return _document(_bar(span, scale) + uprights + _span(span, scale, ROW / 2))


def numbered(span: Span, scale: AxisScale, number: str) -> str:
    """A bar, with its number in the room that the scale has under zero."""
    text = f'<text x="{_at(scale.share(0) - 0.04)}" y="12" text-anchor="end">{number}</text>'
    label = f'<g font-family="{svg.FONTS}" font-size="{svg.FONT_SIZE}" fill="{svg.INK}">{text}</g>'
    return _document([label, *_bar(span, scale), *_span(span, scale, ROW / 2)])


def ruler(scale: AxisScale, pixels: float, suffix: str = "") -> str:
    """Label as many ticks as fit, those nearest to 1 first: in multiples, that is the threshold."""
    ticks: dict[tuple[float, str], tuple[float, float]] = {}  # with the pixels that each takes
    offered = scale.ticks(2 * pixels, 7 if scale.kind == "log" else 5)
    for share, label in sorted(offered, key=lambda tick: abs(tick[0] - scale.share(1))):
        width = text_width(label + suffix, svg.FONT_SIZE)
        left = share * pixels - width * _ANCHORS[_anchor(share)]
        if all(left > stop + _GAP or left + width + _GAP < start for start, stop in ticks.values()):
            ticks[share, label + suffix] = left, left + width
    marks = [_line(share, ROW - 4, share, ROW, svg.FAINT) for share, _ in ticks]
    return _document(marks + _labels(ticks, 10))


def history(spans: Sequence[Span], threshold: Sequence[float]) -> str:
    """An estimate for each period, left to right, joined where no period is missing."""
    scale = AxisScale.around((span.estimate for span in spans), 0.2).reaching(threshold, 20)

    def height(value: float) -> float:
        return round(ROW - 2 - (ROW - 4) * scale.share(value), 1)

    marks, before = [], None
    for end in filter(scale.holds, threshold):
        marks.append(_line(0, height(end), 1, height(end), svg.INK, 0.7, _DASHED))
    for at, span in enumerate(spans):
        place = None if span.estimate is None else ((at + 0.5) / len(spans), height(span.estimate))
        if place and before:
            marks.insert(0, _line(*before, *place, svg.FAINT, 0.8))
        if place:
            marks.append(_dot(*place, span, 2.6 if span.strong else 1.5))
        before = place
    return _document(marks)


def _labels(ticks: Iterable[tuple[float, str]], y: float) -> list[str]:
    marks = [f'<g font-family="{svg.FONTS}" font-size="{svg.FONT_SIZE}" fill="{svg.GREY}">']
    for share, label in ticks:
        anchor = _anchor(share)
        marks.append(f'<text x="{_at(share)}" y="{y}" text-anchor="{anchor}">{label}</text>')
    return [*marks, "</g>"]


def _anchor(share: float) -> str:
    """Keep the labels at the ends within the picture."""
    return "start" if share < 0.08 else "end" if share > 0.92 else "middle"


def _uprights(
    scale: AxisScale, threshold: Sequence[float], no_effect: float | None, height: float
) -> list[str]:
    lines = [*((end, svg.INK, _DASHED) for end in threshold), (no_effect, svg.GREY, "")]
    return [
        _line(scale.share(value), 0, scale.share(value), height, colour, 1, dashes)
        for value, colour, dashes in lines
        if value is not None and scale.holds(value)
    ]


def _bar(span: Span, scale: AxisScale) -> list[str]:
    if not (span.bar and span.estimate):
        return []
    start, stop = scale.share(0), scale.share(span.estimate)
    return [_line(start, ROW / 2, stop, ROW / 2, svg.tint(span.colour, 0.4), ROW - 5)]


def _span(span: Span, scale: AxisScale, y: float) -> list[str]:
    marks = []
    left, centre, right = (
        None if value is None else scale.share(value)
        for value in (span.lower, span.estimate, span.upper)
    )
    if left is not None or right is not None:
        known = [share for share in (left, right) if share is not None]
        known += [centre] if len(known) < 2 and centre is not None else []
        start, stop = _on_scale(min(known)), _on_scale(max(known))
        if left is None or right is None:
            ends = (0.0, start) if left is None else (stop, 1.0)
            marks.append(_line(ends[0], y, ends[1], y, svg.tint(span.colour, 0.3), 1.2))
        marks.append(_line(start, y, stop, y, span.colour, 3.2 if span.strong else 1.5))
    if span.maximum is not None and scale.holds(span.maximum):
        marks.append(_symbol(scale.share(span.maximum), y, "M-2.5-2.5l5 5m0-5l-5 5", svg.GREY))
    off = {
        share > 1 for share in (left, centre, right) if share is not None and not 0 <= share <= 1
    }
    for beyond in sorted(off):
        marks.append(
            _symbol(beyond, y, "M-4-4l4 4l-4 4" if beyond else "M4-4l-4 4l4 4", span.colour)
        )
    if centre is not None and 0 <= centre <= 1 and not span.bar:
        marks.append(_dot(centre, y, span, 4 if span.strong else 2.6))
    return marks


def _dot(share: float, y: float, span: Span, radius: float) -> str:
    paint = f'"#fff" stroke="{span.colour}"' if span.doubtful else f'"{span.colour}"'
    return f'<circle cx="{_at(share)}" cy="{y}" r="{radius}" fill={paint}/>'


def _symbol(share: float, y: float, path: str, colour: str) -> str:
    return (
        f'<svg x="{_at(_on_scale(share))}" y="{y}" width="9" height="9" overflow="visible">'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.3"/></svg>'
    )


def _line(
    x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1, more: str = ""
) -> str:
    return (
        f'<line x1="{_at(x1)}" x2="{_at(x2)}" y1="{y1:g}" y2="{y2:g}" stroke="{colour}"'
        f' stroke-width="{width}"{more}/>'
    )


def _document(marks: Iterable[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" height="{ROW}">{"".join(marks)}</svg>'


def _on_scale(share: float) -> float:
    return min(max(share, 0.02), 0.98)


def _at(share: float) -> str:
    return f"{100 * share:.1f}%"
