"""Numbers as text, with as many digits as their uncertainty supports."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

from ..results import Result, Summary

MISSING = "–"
_EXACT = Context(prec=800, rounding=ROUND_HALF_UP)  # room for any float at any place
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Digits:
    """One format for numbers that are read together. Call it with a number."""

    place: int  # the power of ten of the last digit
    power: int = 0  # written as a factor, where plain digits would be a run of zeros
    landmarks: tuple[float, ...] = ()  # rounding never carries a number onto or past these

    def __call__(self, value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return MISSING
        number = _decimal(value)
        # Five digits are plenty for a wild limit that dwarfs all the others.
        wild = self.power == 0 and number.adjusted() >= max(12, self.place + 16)
        place = number.adjusted() - 2 if wild else self.place
        marks = [_decimal(mark) for mark in self.landmarks]
        while True:
            rounded = number.quantize(Decimal(1).scaleb(place), context=_EXACT)
            if all(rounded.compare(mark) == number.compare(mark) for mark in marks):
                break
            place -= 1
        if rounded and (wild or (place < self.place and place < self.power - 8)):
            return _write(rounded, _power_for(rounded, place))
        if self.power and rounded and abs(rounded.adjusted() - self.power) > 5:
            return figures(value) if not marks else exact(float(rounded))
        return _write(rounded, self.power)

    def loose(self, value: float | None) -> str:
        """For a width, a bias or an error, which is not compared with the landmarks."""
        return Digits(self.place, self.power)(value)


def digits_for(spread: float, size: float, landmarks: Iterable[float] = ()) -> Digits:
    """Resolve two figures of `spread` in numbers of about `size`."""
    size = abs(size)
    if not (math.isfinite(spread) and spread > size * 1e-14):
        place = max(_decimal(size).normalize().as_tuple().exponent, _decimal(size).adjusted() - 5)  # type: ignore[type-var]
        place = int(place) if size >= 1e12 else min(int(place), 0)
    else:
        place = _decimal(spread).adjusted() - 1
        if spread < 1000:
            place = min(place, 0)
    return Digits(place, _power_for(_decimal(max(size, spread)), place), tuple(landmarks))


def result_digits(result: Result) -> Digits:
    """The format of a result's estimate and limits."""
    estimate = result.estimate or 0.0
    spreads = [result.standard_error or 0.0]
    if result.recommended is not None:
        limits = result.intervals[result.recommended].bounds
        spreads.append(max((abs(x - estimate) / 2 for x in limits if math.isfinite(x)), default=0))
    spread = min((each for each in spreads if each > abs(estimate) * 1e-14), default=0.0)
    if not spread and result.status != "constant":
        spread = abs(estimate) / 10
    landmarks = [0.0]
    if result.decision is not None:
        landmarks.append(result.decision.threshold)
    bounded = result.statistic in ("proportion", "correlation", "spearman", "ratio_of_means")
    if bounded or (result.comparison and result.comparison.contrast == "ratio"):
        landmarks += [1.0, -1.0]
    return digits_for(spread, estimate, landmarks)


def summary_digits(summary: Summary, landmarks: Iterable[float] = ()) -> Digits:
    spread = (summary.q3 - summary.q1) or summary.sd or 0.0
    return digits_for(spread / 30, summary.median or summary.mean, [0.0, *landmarks])


def exact(value: float) -> str:
    """A number that the user gave, with all its digits."""
    number = _decimal(value).normalize()
    return _write(number, _power_for(number, int(number.as_tuple().exponent)))


def measured(value: float | None, digits: Digits) -> str:
    """One of the data's own values: as it was recorded, unless that is longer than `digits`."""
    if value is None:
        return MISSING
    recorded = len(_decimal(value).normalize().as_tuple().digits) <= 5
    return exact(float(_decimal(value))) if recorded else digits(value)


def figures(value: float, count: int = 3) -> str:
    """Round to so many significant figures."""
    number = Context(prec=count, rounding=ROUND_HALF_UP).create_decimal(_decimal(value))
    return _write(number, _power_for(number, number.adjusted() - count + 1))


def percent(share: float, decimals: int = 0) -> str:
    """A share that is not all or nothing never reads as 100% or 0%."""
    text = f"{100 * share:.{decimals}f}"
    if share > 0 and float(text) == 0:
        return f"<{10.0**-decimals:g}%"
    if share < 1 and float(text) == 100:
        return f">{100 - 10.0**-decimals:g}%"
    return f"{text}%"


def level(share: float) -> str:
    return f"{100 * share:.10g}%"


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    return Digits(-3 if p < 0.1 else -2, landmarks=(0.05,))(p)


def _decimal(value: float) -> Decimal:
    # Fifteen figures drop the last-bit noise of arithmetic such as 0.1 + 0.2.
    return Decimal(f"{value:.15g}")


def _power_for(number: Decimal, place: int) -> int:
    size = number.adjusted() if number else 0
    return size if size < -4 or (size >= 9 and place >= 6) else 0


def _write(number: Decimal, power: int) -> str:
    if not number:
        return "0" if power else f"{abs(number):f}"
    text = f"{number.scaleb(-power, _EXACT):,f}".replace("-", "−")
    return f"{text}\xa0×\xa010{str(power).translate(_RAISED)}" if power else text
