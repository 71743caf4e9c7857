"""The small pictures that stand in the cells of a table.

Positions are percentages, so a picture fills any width without stretching its dots or its digits.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from . import marks, svg
from .fonts import text_width
from .marks import Dots, Guide, Line, Mark, Pen
from .scales import AxisScale
from .span import Span

_ROW = 17  # pixels
_DOWN = AxisScale(_ROW, 0)  # its values are pixels from the top
_GAP = 7  # pixels between two labels


def strip(span: Span, scale: AxisScale, guides: Sequence[Guide]) -> str:
    """An interval, under upright lines for the threshold and for no effect."""
    lines = marks.vertical_guides(guides, scale, _DOWN)
    return _document([*span.marks(scale, _ROW / 2), *lines], scale, _DOWN)


def ruler(scale: AxisScale, pixels: float, suffix: str = "") -> str:
    """Label as many ticks as fit, those nearest to 1 first: in multiples, that is the threshold."""
    elements, taken = [], list[tuple[float, float]]()
    offered = scale.ticks(2 * pixels, 7 if scale.kind == "log" else 5)
    for share, label in sorted(offered, key=lambda tick: abs(tick[0] - scale.share(1))):
        # The labels at the ends stay within the picture.
        anchor = "start" if share < 0.08 else "end" if share > 0.92 else "middle"
        width, x = text_width(label + suffix, svg.FONT_SIZE), f"{share:.1%}"
        left = share * pixels - width * svg.BEFORE_ANCHOR[anchor]
        if all(left > stop + _GAP or left + width + _GAP < start for start, stop in taken):
            taken.append((left, left + width))
            elements.append(_line((x, _ROW - 4), (x, _ROW), Pen(svg.FAINT)))
            elements.append(svg.text(x, 10, label + suffix, svg.GREY, anchor))
    return svg.document(elements, f'height="{_ROW}" {svg.TYPE}')


def history(spans: Sequence[Span], threshold: Sequence[float]) -> str:
    """An estimate for each period, left to right, joined where no period is missing."""
    across, estimates = AxisScale(-0.5, len(spans) - 0.5), [span.estimate for span in spans]
    up = AxisScale.around(estimates, 0.2).reaching(threshold, 20)
    guides = [Guide(Pen(svg.INK, 0.7, (3, 2)), end) for end in threshold]
    steps = (((at, at + 1), two) for at, two in enumerate(pairwise(estimates)) if None not in two)
    drawn: list[Mark] = [Line(x, y, Pen(svg.FAINT, 0.8)) for x, y in steps]
    drawn += marks.horizontal_guides(guides, across, up)
    for at, span in enumerate(spans):
        if span.estimate is not None:
            size = 5.2 if span.strong else 3
            drawn.append(Dots([at], [span.estimate], span.colour, size, span.hollow))
    return _document(drawn, across, AxisScale.around([up.low, up.high], 0.15))  # room for the dots


def _document(drawn: Iterable[Mark], across: AxisScale, up: AxisScale) -> str:
    elements = []
    for mark in drawn:
        assert isinstance(mark, Line | Dots)
        xs = (f"{across.share(x):.1%}" for x in mark.x)
        points = list(zip(xs, (round(_ROW * (1 - up.share(y)), 1) for y in mark.y), strict=True))
        if isinstance(mark, Line):
            elements.append(_line(points[0], points[-1], mark.pen))
        else:
            elements.append(_dot(*points[0], mark))
    return svg.document(elements, f'height="{_ROW}"')


def _line(start: tuple[str, float], stop: tuple[str, float], pen: Pen) -> str:
    (x1, y1), (x2, y2) = start, stop
    return f'<line x1="{x1}" x2="{x2}" y1="{y1:g}" y2="{y2:g}" {svg.stroke(*pen[:3])}/>'


def _dot(x: str, y: float, dot: Dots) -> str:
    if dot.shape in svg.ARROWS:
        arrow = f'<path d="M0 0{svg.ARROWS[dot.shape]}" fill="{dot.colour}"/>'
        return f'<svg x="{x}" y="{y}" width="9" height="9" overflow="visible">{arrow}</svg>'
    paint = f'"#fff" stroke="{dot.colour}"' if dot.hollow else f'"{dot.colour}"'
    return f'<circle cx="{x}" cy="{y}" r="{dot.size / 2}" fill={paint}/>'
