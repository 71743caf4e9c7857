"""The small pictures that stand in the cells of a table.

Positions are percentages, so a picture fills any width without stretching its dots or its digits.
"""

from collections.abc import Iterable, Sequence

from . import svg
from .fonts import text_width
from .scales import AxisScale
from .span import Span

ROW = 17  # pixels
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}  # how much of a label lies left of its tick
_GAP = 7  # pixels between two labels
_DASHED = ' stroke-dasharray="3 2"'


def strip(span: Span, scale: AxisScale, threshold: Sequence[float], no_effect: float | None) -> str:
    """An interval, under upright lines for the threshold and for no effect."""
    guides = [*((end, svg.INK, _DASHED) for end in threshold), (no_effect, svg.GREY, "")]
    lines = [
        _line(scale.share(value), 0, scale.share(value), ROW, colour, 1, dashes)
        for value, colour, dashes in guides
        if value is not None and scale.holds(value)
    ]
    return _document([*_interval(span, scale), *lines])


def ruler(scale: AxisScale, pixels: float, suffix: str = "") -> str:
    """Label as many ticks as fit, those nearest to 1 first: in multiples, that is the threshold."""
    ticks: dict[tuple[float, str], tuple[float, float]] = {}  # with the pixels that each takes
    offered = scale.ticks(2 * pixels, 7 if scale.kind == "log" else 5)
    for share, label in sorted(offered, key=lambda tick: abs(tick[0] - scale.share(1))):
        width = text_width(label + suffix, svg.FONT_SIZE)
        left = share * pixels - width * _ANCHORS[_anchor(share)]
        if all(left > stop + _GAP or left + width + _GAP < start for start, stop in ticks.values()):
            ticks[share, label + suffix] = left, left + width
    elements = [_line(share, ROW - 4, share, ROW, svg.FAINT) for share, _ in ticks]
    labels = [_text(share, 10, label, _anchor(share), svg.GREY) for share, label in ticks]
    return _document(elements + labels)


def history(spans: Sequence[Span], threshold: Sequence[float]) -> str:
    """An estimate for each period, left to right, joined where no period is missing."""
    scale = AxisScale.around((span.estimate for span in spans), 0.2).reaching(threshold, 20)

    def height(value: float) -> float:
        return round(ROW - 2 - (ROW - 4) * scale.share(value), 1)

    elements, before = [], None
    for end in filter(scale.holds, threshold):
        elements.append(_line(0, height(end), 1, height(end), svg.INK, 0.7, _DASHED))
    for at, span in enumerate(spans):
        place = None if span.estimate is None else ((at + 0.5) / len(spans), height(span.estimate))
        if place and before:
            elements.insert(0, _line(*before, *place, svg.FAINT, 0.8))
        if place:
            elements.append(_dot(*place, span, 2.6 if span.strong else 1.5))
        before = place
    return _document(elements)


def _text(share: float, y: float, text: str, anchor: str, colour: str) -> str:
    return (
        f'<text x="{_at(share)}" y="{y}" text-anchor="{anchor}" fill="{colour}"'
        f' font-family="{svg.FONTS}" font-size="{svg.FONT_SIZE}">{text}</text>'
    )


def _anchor(share: float) -> str:
    """Keep the labels at the ends within the picture."""
    return "start" if share < 0.08 else "end" if share > 0.92 else "middle"


def _interval(span: Span, scale: AxisScale) -> list[str]:
    elements = []
    if span.bar and span.estimate:
        colour = svg.tint(span.colour, 0.4)
        elements.append(_across(scale.share(0), scale.share(span.estimate), colour, ROW - 5))
    if span.ends:
        start, stop = (_inside(scale.share(end)) for end in span.ends)
        if span.lower is None or span.upper is None:
            open_side = (0.0, start) if span.lower is None else (stop, 1.0)
            elements.append(_across(*open_side, svg.tint(span.colour, 0.3), 1.2))
        elements.append(_across(start, stop, span.colour, 3.2 if span.strong else 1.5))
    values = [x for x in (span.lower, span.estimate, span.upper) if x is not None]
    if any(value < scale.low for value in values):
        elements.append(_symbol(0, "M4-4l-4 4l4 4", span.colour))
    if any(value > scale.high for value in values):
        elements.append(_symbol(1, "M-4-4l4 4l-4 4", span.colour))
    if span.estimate is not None and scale.holds(span.estimate) and not span.bar:
        elements.append(_dot(scale.share(span.estimate), ROW / 2, span, 4 if span.strong else 2.6))
    return elements


def _across(start: float, stop: float, colour: str, width: float) -> str:
    return _line(start, ROW / 2, stop, ROW / 2, colour, width)


def _dot(share: float, y: float, span: Span, radius: float) -> str:
    paint = f'"#fff" stroke="{span.colour}"' if span.hollow else f'"{span.colour}"'
    return f'<circle cx="{_at(share)}" cy="{y}" r="{radius}" fill={paint}/>'


def _symbol(share: float, path: str, colour: str) -> str:
    return (
        f'<svg x="{_at(_inside(share))}" y="{ROW / 2}" width="9" height="9" overflow="visible">'
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.3"/></svg>'
    )


def _line(
    x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1, more: str = ""
) -> str:
    return (
        f'<line x1="{_at(x1)}" x2="{_at(x2)}" y1="{y1:g}" y2="{y2:g}" stroke="{colour}"'
        f' stroke-width="{width}"{more}/>'
    )


def _document(elements: Iterable[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" height="{ROW}">{"".join(elements)}</svg>'


def _inside(share: float) -> float:
    return min(max(share, 0.02), 0.98)


def _at(share: float) -> str:
    return f"{100 * share:.1f}%"
