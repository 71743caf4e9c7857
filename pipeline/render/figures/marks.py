"""What a plot is made of. Positions are values on its two scales, and sizes are in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...model.figures import Band
from ...model.samples import Bools, Floats
from .fonts import text_width
from .scales import AxisScale, positions
from .svg import FONT_SIZE, GREY, INK, tint


class Pen(NamedTuple):
    colour: str
    width: float = 1
    dashes: tuple[float, ...] = ()
    name: str = ""  # in the legend of a figure that has one


class Line(NamedTuple):
    x: Any
    y: Any
    pen: Pen


class Dots(NamedTuple):
    x: Any
    y: Any
    colour: str
    size: float
    hollow: bool = False
    shape: str = "o"  # or an arrow: "<", ">", "v" or "^"
    crowded: bool = False  # they shrink in a narrow figure

    def size_in(self, width: float) -> float:
        return self.size * min(1, width / 500) if self.crowded else self.size


class Areas(NamedTuple):
    x: Floats  # a row of corners for each area
    y: Floats
    colour: str
    edge: str | None = None


class Label(NamedTuple):
    text: str
    across: float  # as shares of the plot's width and height
    up: float = 1
    side: str = "center"  # of the text, that stands at that point
    offset: tuple[float, float] = (0, 8)  # to the right and upwards
    colour: str = INK


Mark = Line | Dots | Areas | Label


@dataclass(frozen=True)
class Plot:
    across: AxisScale
    up: AxisScale
    marks: Sequence[Mark]  # each lies over those before it

    def fitted(self, width: float) -> Iterator[Mark]:
        """Give the marks, with no centred label overhanging this width or another label."""
        written: list[tuple[float, float]] = []  # each label's middle and half its width
        for mark in self.marks:
            if isinstance(mark, Label) and mark.side == "center":
                half = text_width(mark.text, FONT_SIZE) / 2 / width
                mark = mark._replace(across=min(max(mark.across, half), 1 - half))
                if any(abs(mark.across - middle) < half + other for middle, other in written):
                    continue
                written.append((mark.across, half))
            yield mark


# No two kinds of line look alike, in any figure.
THRESHOLD = Pen(INK, 1.2, (5.5, 3))
PERCENTILE = Pen(INK, 1.2, (1.2, 1.9))
ESTIMATE = Pen(INK, 1.6, name="estimate")
LIMIT = Pen(INK, 0.9, (6.3, 1.8, 1.1, 1.8), name="limit")
REFERENCE = Pen(GREY, 0.9)  # no effect, equality, a perfect fit


class Guide(NamedTuple):
    """A straight line across a plot, at one value."""

    pen: Pen
    value: float
    label: str = ""


def vertical_guides(guides: Sequence[Guide], across: AxisScale, up: AxisScale) -> Iterator[Mark]:
    for pen, value, label in guides:
        if across.holds(value):
            top = up.high if label else 0.96 * up.high + 0.04 * up.low  # so no label seems its own
            yield Line((value, value), (up.low, top), pen)
            if label:
                yield Label(label, across.share(value))


def horizontal_guides(guides: Sequence[Guide], across: AxisScale, up: AxisScale) -> Iterator[Mark]:
    shown = [guide for guide in guides if up.holds(guide.value)]
    for pen, value, _ in shown:
        yield Line((across.low, across.high), (value, value), pen)
    if labels := ", ".join(guide.label for guide in shown if guide.label):
        yield Label(f"{labels} (dashed)", 1, side="right")  # where it hides no data


def dots(x: Any, y: Floats, colour: str, hollow: Bools | None, size: float = 0) -> list[Dots]:
    size = size or (4.6 if len(y) <= 30 else 3.6 if len(y) <= 150 else 2.6)
    hollow = np.zeros(len(y), bool) if hollow is None else hollow
    filled = Dots(x[~hollow], y[~hollow], colour, size)
    return [filled, filled._replace(x=x[hollow], y=y[hollow], hollow=True)]


def boxes(x: tuple[Any, Any], y: tuple[Any, Any], colour: str, edge: str | None = None) -> Areas:
    """Make rectangles from their edges across and up, each a number or an array."""
    left, right, low, high = np.broadcast_arrays(*map(np.atleast_1d, (*x, *y)))
    corners = np.transpose([(left, left, right, right), (low, high, high, low)], (0, 2, 1))
    return Areas(corners[0], corners[1], colour, edge)


def fitted_line(band: Band | None, up: AxisScale, accent: str) -> Iterator[Mark]:
    if band:
        x, outline = positions(band.x), np.clip([[*band.lower, *band.upper[::-1]]], up.low, up.high)
        yield Areas(np.array([[*x, *x[::-1]]]), outline, tint(accent, 0.16))
        yield within(up, x, band.middle, ESTIMATE._replace(name=""))


def within(up: AxisScale, x: Floats, y: Floats, pen: Pen) -> Line:
    """Give the part of a rising or falling line that is on the scale."""
    order, cut = np.argsort(y), np.clip(y, up.low, up.high)
    return Line(np.where(cut == y, x, np.interp(cut, y[order], x[order])), cut, pen)
