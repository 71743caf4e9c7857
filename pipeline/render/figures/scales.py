"""What an axis spans, and matplotlib's ticks for it in the report's own way of writing numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from matplotlib import dates, ticker

from ...model.samples import Floats, Times
from ..wording import numbers

_DIGIT = 6  # pixels to allow for each character of a tick's label
_LARGEST = 1e300  # matplotlib's transforms overflow near the largest float


@dataclass(frozen=True)
class AxisScale:
    low: float
    high: float
    kind: Literal["linear", "log", "date", "time"] = "linear"
    shift: int = 0  # labels are the values times this power of ten: 2 for percentages

    @classmethod
    def around(
        cls,
        values: Iterable[float | None],
        margin: float = 0.05,
        logarithmic: bool = False,
        shift: int = 0,
    ) -> AxisScale:
        """Give the scale that spans the values, apart from any that it cannot show."""
        floor = 1 / _LARGEST if logarithmic else -_LARGEST
        shown = [float(x) for x in values if x is not None and floor < x < _LARGEST] or [1.0]
        low, high = min(shown), max(shown)
        if logarithmic:
            factor = (high**margin / low**margin) if high > low else 3.0
            return cls(max(low / factor, floor), min(high * factor, _LARGEST), "log", shift)
        room = (high - low) * margin
        if high - low <= max(abs(high) * 1e-13, 1e-280):  # the values are all but equal
            room = abs(high) / 10 if abs(high) > 1e-280 else 1.0
        return cls(low - room, high + room, "linear", shift)

    @classmethod
    def over(cls, times: Times) -> AxisScale:
        scale = cls.around(positions(times), 0.02)
        if times.dtype.kind != "M":
            return replace(scale, kind="time")
        if times.min() == times.max():
            middle = (scale.low + scale.high) / 2
            scale = cls(middle - 2, middle + 2)
        return replace(scale, kind="date")

    def reaching(self, values: Iterable[float | None], room: float) -> AxisScale:
        """Widen to the values at or past either end, by at most `room` times the present span."""
        near = [x for x in values if x is not None and 0.46 < abs(self.share(x) - 0.5) < room + 0.5]
        if not near:
            return self
        return AxisScale.around([self.low, self.high, *near], 0.03, self.kind == "log", self.shift)

    def share(self, value: float) -> float:
        """How far along a value lies: from 0 to 1 where it is on the scale."""
        if self.kind != "log":
            return (value - self.low) / (self.high - self.low)
        if value <= 0:
            return -math.inf
        low = math.log10(self.low)
        return (math.log10(value) - low) / (math.log10(self.high) - low)

    def holds(self, value: float | None) -> bool:
        return value is not None and self.low <= value <= self.high

    def tickers(self, pixels: float, most: int = 6) -> tuple[ticker.Locator, ticker.Formatter]:
        """Give as many round ticks as have room for their labels."""
        if self.kind == "date":
            count = max(5, int(pixels // 55))
            locator = dates.AutoDateLocator(minticks=max(2, count // 2 - 1), maxticks=count)  # type: ignore[no-untyped-call]
            formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"]
            at_zero = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
            return locator, dates.ConciseDateFormatter(  # type: ignore[no-untyped-call]
                locator, formats=formats, zero_formats=at_zero, show_offset=False
            )
        labels = _Labels(self)
        longest = max(map(len, labels.format_ticks(self._values(self._locator(most)))), default=1)
        return self._locator(max(2, min(most, int(pixels // (_DIGIT * longest + 12))))), labels

    def ticks(self, pixels: float, most: int = 6) -> list[tuple[float, str]]:
        """The ticks of a scale of numbers, as (share, label)."""
        locator, labels = self.tickers(pixels, most)
        values = self._values(locator)
        return list(zip(map(self.share, values), labels.format_ticks(values), strict=True))

    def _locator(self, most: int) -> ticker.Locator:
        decades = math.log10(self.high) - math.log10(self.low) if self.kind == "log" else 0
        if decades < 1:
            return ticker.MaxNLocator(most, steps=[1, 2, 5, 10])
        leads = (1, 2, 5) if 3 * decades <= most else (1, 3) if 2 * decades <= most else (1,)
        return ticker.LogLocator(subs=leads, numticks=most + 1)

    @np.errstate(over="ignore")  # matplotlib offers a tick beyond each end
    def _values(self, locator: ticker.Locator) -> list[float]:
        locator.create_dummy_axis()
        return [float(x) for x in locator.tick_values(self.low, self.high) if self.holds(x)]


class _Labels(ticker.Formatter):
    def __init__(self, scale: AxisScale) -> None:
        self.scale = scale

    def __call__(self, x: float, pos: int | None = None) -> str:
        return numbers.exact(x, self.scale.shift) if math.isfinite(x) else ""

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        even = self.scale.kind != "log"
        labels = numbers.tick_labels(values, self.scale.shift) if even else map(self, values)
        unwanted = "[\xa0,]" if self.scale.kind == "time" else "\xa0"  # a year has no separator
        return [re.sub(unwanted, "", label) for label in labels]


def positions(x: Times) -> Floats:
    """Give numbers as they are, and dates as matplotlib counts them."""
    return np.asarray(dates.date2num(x) if x.dtype.kind == "M" else x, dtype=float)  # type: ignore[no-untyped-call]
