"""An estimate with its interval, as a figure or a table's row shows it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..views import ResultView
from .marks import Dots, Line, Mark, Pen
from .scales import AxisScale
from .svg import GREY, TONES, tint


@dataclass(frozen=True)
class Span:
    """A limit off the scale is drawn as an arrow, and one that was not asked for fades out."""

    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    colour: str = GREY
    strong: bool = False
    hollow: bool = False  # its period is not yet complete
    bar: bool = False  # its estimate is a bar from zero, and not a dot

    @property
    def values(self) -> list[float]:
        return [x for x in (self.lower, self.estimate, self.upper) if x is not None]

    def marks(self, scale: AxisScale, at: float, upright: bool = False) -> Iterator[Mark]:
        """Draw it along a scale, at one place on the other."""

        def place(*values: float) -> tuple[list[float], list[float]]:
            along, beside = [min(max(x, scale.low), scale.high) for x in values], [at] * len(values)
            return (beside, along) if upright else (along, beside)

        if self.bar and self.estimate:
            yield Line(*place(0, self.estimate), Pen(tint(self.colour, 0.4), 12))
        if limits := [limit for limit in (self.lower, self.upper) if limit is not None]:
            if len(limits) == 1:  # the line then runs from the estimate
                open_end = scale.low if self.lower is None else scale.high
                yield Line(*place(limits[0], open_end), Pen(tint(self.colour, 0.3), 1.2))
                limits = self.values
            yield Line(*place(*limits), Pen(self.colour, 3.2 if self.strong else 1.5))
        if any(value < scale.low for value in self.values):
            yield Dots(*place(scale.low), self.colour, 8, shape="v" if upright else "<")
        if any(value > scale.high for value in self.values):
            yield Dots(*place(scale.high), self.colour, 8, shape="^" if upright else ">")
        if self.estimate is not None and scale.holds(self.estimate) and not self.bar:
            yield Dots(*place(self.estimate), self.colour, 9 if self.strong else 5.2, self.hollow)


def span_of(view: ResultView, accent: str, strong: bool = False, bar: bool = False) -> Span:
    colour, hollow = TONES.get(view.tone, accent), view.result.has_note("incomplete_period")
    return Span(view.result.estimate, *view.bounds, colour, strong, hollow, bar)


def is_bar(view: ResultView) -> bool:
    return view.result.of_answer and not view.contrast


def finite_limits(spans: Iterable[Span]) -> list[float]:
    limits = (limit for span in spans for limit in (span.lower, span.upper))
    return sorted(limit for limit in limits if limit is not None and math.isfinite(limit))
