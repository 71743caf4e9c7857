"""An estimate with its interval, as a figure or a table's row shows it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..views import ResultView
from . import svg


@dataclass(frozen=True)
class Span:
    """A limit off the scale is drawn as an arrow, and one that was not asked for fades out."""

    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    colour: str = svg.GREY
    strong: bool = False
    hollow: bool = False  # its period is not yet complete
    bar: bool = False  # its estimate is a bar from zero, and not a dot

    @property
    def ends(self) -> tuple[float, float] | None:
        """The ends of its line. With one limit, the line runs from the estimate."""
        limits = [limit for limit in (self.lower, self.upper) if limit is not None]
        if len(limits) == 1 and self.estimate is not None:
            limits.append(self.estimate)
        return (min(limits), max(limits)) if limits else None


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


def finite_limits(spans: Iterable[Span]) -> list[float]:
    limits = (limit for span in spans for limit in (span.lower, span.upper))
    return sorted(limit for limit in limits if limit is not None and math.isfinite(limit))
