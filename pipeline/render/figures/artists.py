"""The lines, dots, boxes and intervals that figures are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from ...model.figures import Band
from ...model.samples import Bools, Floats
from .canvas import pixels
from .fonts import text_width
from .scales import AxisScale, positions
from .span import Span
from .svg import FONT_SIZE, GREY, INK, tint

_TICK_ROOM = 45  # pixels of a figure's width that the labels of its ticks may take
# No two kinds of line look alike, in any figure.
LINES: dict[str, dict[str, Any]] = {
    "threshold": {"color": INK, "dashes": (4.5, 2.5), "linewidth": 1.2},
    "percentile": {"color": INK, "dashes": (1, 1.6), "linewidth": 1.2},
    "estimate": {"color": INK, "linewidth": 1.6},
    "limit": {"color": INK, "dashes": (7, 2, 1.2, 2), "linewidth": 0.9},
    "reference": {"color": GREY, "linewidth": 0.9},  # no effect, equality, a perfect fit
}


@dataclass(frozen=True)
class Guide:
    """A straight line across a figure, at one value."""

    kind: str  # of LINES
    value: float
    label: str = ""


def line(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    style.setdefault("clip_on", False)
    axes.add_artist(Line2D(x, y, **style))


def dots(axes: Axes, x: Any, y: Floats, colour: str, hollow: Bools | None, size: float = 0) -> None:
    size = size or (4.6 if len(y) <= 30 else 3.6 if len(y) <= 150 else 2.6)
    hollow = np.zeros(len(y), bool) if hollow is None else hollow
    dot: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": size, "color": colour}
    line(axes, x[~hollow], y[~hollow], **dot)
    line(axes, x[hollow], y[hollow], markerfacecolor="white", markeredgewidth=0.8, **dot)


def boxes(axes: Axes, *edges: ArrayLike, **style: Any) -> None:
    """Draw rectangles from their left, right, low and high edges, each a number or an array."""
    left, right, low, high = np.broadcast_arrays(*map(np.atleast_1d, edges))
    corners = np.array([(left, low), (left, high), (right, high), (right, low)])
    path = Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))
    axes.add_artist(PathPatch(path, **{"linewidth": 0, "clip_on": False} | style))


def fitted_line(axes: Axes, band: Band, up: AxisScale, accent: str) -> None:
    x = positions(band.x)
    outline = np.clip([*band.lower, *band.upper[::-1]], up.low, up.high)
    corners = np.column_stack([[*x, *x[::-1]], outline])
    axes.add_artist(Polygon(corners, facecolor=tint(accent, 0.16), linewidth=0, zorder=0))
    line(axes, x, band.middle, clip_on=True, **LINES["estimate"])


def interval(axes: Axes, span: Span, scale: AxisScale, at: float, upright: bool = False) -> None:
    def draw(*values: float, **style: Any) -> None:
        along, across = np.clip(values, scale.low, scale.high), [at] * len(values)
        x, y = (across, along) if upright else (along, across)
        line(axes, x, y, **{"color": span.colour} | style)

    if span.ends:
        start, stop = span.ends
        if span.lower is None or span.upper is None:
            open_side = (scale.low, start) if span.lower is None else (stop, scale.high)
            draw(*open_side, color=tint(span.colour, 0.3), linewidth=1.2)
        draw(start, stop, linewidth=3.2 if span.strong else 1.5)
        for limit, arrows in ((start, "<v"), (stop, ">^")):
            if not scale.holds(limit):
                draw(limit, marker=arrows[upright], markersize=8)
    if span.estimate is not None and scale.holds(span.estimate):
        ring = {"markerfacecolor": "white", "markeredgewidth": 1.2} if span.hollow else {}
        draw(span.estimate, marker="o", markersize=9 if span.strong else 5.2, zorder=2.5, **ring)


def vertical_guides(axes: Axes, scale: AxisScale, guides: Sequence[Guide]) -> None:
    written: list[tuple[float, float]] = []  # each label's middle and half its width
    for guide in (guide for guide in guides if scale.holds(guide.value)):
        # A guide without a label is shorter, and is named in the legend of a figure that has one.
        top, name = (1, "") if guide.label else (0.96, guide.kind)
        style = LINES[guide.kind] | {"transform": axes.get_xaxis_transform(), "label": name}
        line(axes, [guide.value] * 2, (0, top), **style)
        if guide.label:
            # Over its line, unless it would then overhang the plot.
            half = text_width(guide.label, FONT_SIZE) / 2 / (pixels(axes)[0] - _TICK_ROOM)
            share = min(max(scale.share(guide.value), half), 1 - half)
            if all(abs(share - middle) > half + other for middle, other in written):
                _label_above(axes, guide.label, share, "center")
                written.append((share, half))


def horizontal_guides(axes: Axes, scale: AxisScale, guides: Sequence[Guide]) -> None:
    across, shown = axes.get_yaxis_transform(), [g for g in guides if scale.holds(g.value)]
    for guide in shown:
        line(axes, (0, 1), [guide.value] * 2, transform=across, **LINES[guide.kind])
    if labels := ", ".join(guide.label for guide in shown if guide.label):
        _label_above(axes, f"{labels} (dashed)", 1, "right")  # where it hides no data


def _label_above(axes: Axes, text: str, share: float, side: str) -> None:
    above = axes.transAxes + Affine2D().translate(0, 2)
    axes.text(share, 1, text, transform=above, ha=side, va="bottom")
