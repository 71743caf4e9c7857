"""A plot as SVG for a page, with one element for all the marks of one style.

WeasyPrint pays for every element, and takes five times as long over matplotlib's own SVG.
"""

from collections.abc import Callable, Iterator
from typing import Any

from . import svg
from .fonts import text_width
from .marks import Areas, Dots, Label, Line, Plot
from .svg import FAINT, FONT_SIZE, GREY, RULE

_HEADROOM = 16  # for the label of an upright line
_WIDEST_FONT = 1.3  # a browser may set the labels in DejaVu Sans, which is so much wider than ours
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def as_svg(plot: Plot, width: int, height: int) -> str:
    across, up = plot.across.ticks(width - 40), plot.up.ticks(height, upright=True)
    width_across, width_up = (
        _WIDEST_FONT * max((text_width(label, FONT_SIZE) for _, label in ticks), default=0)
        for ticks in (across, up)
    )
    left, right = max(width_up + 5, width_across / 2), width - max(width_across / 2, 4)
    bottom = height - (17 if across else 3)

    def point(share_across: float, share_up: float) -> tuple[float, float]:
        return left + (right - left) * share_across, bottom - (bottom - _HEADROOM) * share_up

    def points(xs: Any, ys: Any) -> list[str]:
        shares = map(plot.across.share, map(float, xs)), map(plot.up.share, map(float, ys))
        return [f"{x:.1f} {y:.1f}" for x, y in map(point, *shares)]

    paths: dict[str, str] = {}  # by style; each stands where the last of its marks was drawn
    texts = []

    def add(style: str, path: str) -> None:
        paths[style] = paths.pop(style, "") + path

    for share, label in up:
        x, y = point(0, share)
        add(svg.stroke(RULE, 0.7), f"M{x:.1f} {y:.1f}H{right:.1f}")
        texts.append(svg.text(f"{x - 3.5:.1f}", y + 3.5, label, GREY, "end"))
    add(svg.stroke(FAINT, 0.8), f"M{left:.1f} {bottom}H{right:.1f}")
    for share, label in across:
        x, y = point(share, 0)
        add(svg.stroke(FAINT, 0.8), f"M{x:.1f} {y:.1f}v3")
        texts.append(svg.text(f"{x:.1f}", y + 13.5, label, GREY, "middle"))
    for mark in plot.fitted(right - left):
        if isinstance(mark, Label):
            x, y = point(mark.across, mark.up)
            x, y, anchor = x + mark.offset[0], y - mark.offset[1], _ANCHORS[mark.side]
            texts.append(svg.text(f"{x:.1f}", y + 3, mark.text, mark.colour, anchor))
            length = text_width(mark.text, FONT_SIZE)
            start = x - length * svg.BEFORE_ANCHOR[anchor]
            add(svg.stroke("#fff", 11), f"M{start:.1f} {y:.1f}h{length:.1f}")  # over any line
        elif len(mark.x):
            for style, path in _paths(mark, points, width):
                add(style, path)
    elements = (f'<path d="{path}" {style}/>' for style, path in paths.items())
    attributes = f'viewBox="0 0 {width} {height}" {svg.TYPE} fill="none" stroke-linejoin="round"'
    return svg.document([*elements, *texts], attributes)


def _paths(
    mark: Line | Dots | Areas, points: Callable[[Any, Any], list[str]], width: int
) -> Iterator[tuple[str, str]]:
    if isinstance(mark, Line):
        yield svg.stroke(*mark.pen[:3]), "M" + "L".join(points(mark.x, mark.y))
    elif isinstance(mark, Areas):
        edge = f' stroke="{mark.edge}" stroke-width="0.6"' if mark.edge else ""
        outlines = (f"M{'L'.join(corners)}z" for corners in map(points, mark.x, mark.y))
        yield f'fill="{mark.colour}"{edge}', "".join(outlines)
    elif mark.shape in svg.ARROWS:
        yield f'fill="{mark.colour}"', f"M{points(mark.x, mark.y)[0]}{svg.ARROWS[mark.shape]}"
    else:  # a stroke of no length with round ends is a dot
        path, size = "".join(f"M{at}h0" for at in points(mark.x, mark.y)), mark.size_in(width)
        rings = [(mark.colour, size + 1), ("#fff", size - 1)] if mark.hollow else []
        for colour, diameter in rings or [(mark.colour, size)]:
            yield f'{svg.stroke(colour, diameter)} stroke-linecap="round"', path
