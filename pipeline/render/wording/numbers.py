"""Numbers as text, with as many digits as their uncertainty supports."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from statistics import median_high

from ...model.results import Judged, Result

MISSING = "–"
_EXACT = Context(prec=800, rounding=ROUND_HALF_UP)  # room for any float at any place
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Digits:
    """One format for numbers that are read together. Call it with a number."""

    place: int  # the power of ten of the last digit
    size: int = 0  # the power of ten of the first digit, in a typical number
    thresholds: tuple[float, ...] = ()  # rounding never carries a number onto or past these
    landmarks: tuple[float, ...] = ()  # nor these, such as zero, if four more digits will do
    shift: int = 0  # numbers are written times this power of ten: 2 for percentages

    def __call__(self, value: float | None, rounding: str = ROUND_HALF_UP) -> str:
        if value is None or not math.isfinite(value):
            return MISSING
        # Rounding up or down would make a whole digit of the noise in the last bit.
        number = Decimal(str(value)) if rounding == ROUND_HALF_UP else _decimal(value)
        near = Decimal(1).scaleb(self.place - 4)
        lines = [Decimal(str(line)) for line in self.thresholds]
        lines += [x for x in map(_decimal, self.landmarks) if not 0 < abs(number - x) < near]
        # Three figures are plenty for a wild limit that dwarfs all the others.
        wild = bool(number) and number.adjusted() >= self.size + (3 if self._power else 5)
        place = number.adjusted() - 2 if wild else self.place
        while True:
            rounded = number.quantize(Decimal(1).scaleb(place), rounding, _EXACT)
            if all(rounded.compare(line) == number.compare(line) for line in lines):
                power = _power(number.adjusted(), place) if wild else self._power
                return _write(rounded.scaleb(self.shift, _EXACT), power)
            place -= 1

    def span(
        self, low: float | None, high: float | None, both: str = "{} to {}", outwards: bool = False
    ) -> str:
        """Write two limits, either of which may be missing: "3.2 to 5.8", "at most 5.8"."""
        lower = self(low, ROUND_FLOOR if outwards else ROUND_HALF_UP)
        upper = self(high, ROUND_CEILING if outwards else ROUND_HALF_UP)
        if low is None:
            return "" if high is None else f"at most {upper}"
        return f"at least {lower}" if high is None else both.format(lower, upper)

    @property
    def _power(self) -> int:
        return _power(self.size + self.shift, self.place + self.shift)

    def error(self, value: float | None) -> str:
        """Write one figure of a small error, with the same factor as the numbers it belongs to."""
        if not value:
            return MISSING if value is None else "0"
        rounded = _to_figures(value, 1)
        if rounded.adjusted() < self.place - 3:
            return "0"
        return _write(rounded.scaleb(self.shift), self._power)

    def loose(self, value: float | None) -> str:
        """Write a width, a bias or an error, which is not compared with the landmarks."""
        return Digits(self.place, self.size, shift=self.shift)(value)


def digits_for(
    spread: float,
    size: float,
    thresholds: Iterable[float] = (),
    landmarks: Iterable[float] = (),
    shift: int = 0,
) -> Digits:
    """Resolve two figures of `spread` in numbers of about `size`."""
    size = abs(size)
    if not (math.isfinite(spread) and spread > size * 1e-14):
        # With no spread to go by, show the number itself, to six figures at most.
        number = _decimal(size).normalize()
        place = max(int(number.as_tuple().exponent), number.adjusted() - 5)
        place = place if size >= 1e12 else min(place, -shift)
    else:
        place = _decimal(spread).adjusted() - 1
        if spread < 1000:
            place = min(place, -shift)
    return Digits(
        place, _decimal(max(size, spread)).adjusted(), tuple(thresholds), tuple(landmarks), shift
    )


def result_digits(result: Result, landmarks: Iterable[float] = (), shift: int = 0) -> Digits:
    """Give the format of a result's estimate and limits."""
    estimate = result.estimate or 0.0
    spreads = [result.standard_error or 0.0]
    if result.best is not None:
        limits = result.best.bounds
        spreads.append(max((abs(x - estimate) / 2 for x in limits if math.isfinite(x)), default=0))
        # A lower limit far nearer to zero than the estimate would be left with a single figure.
        spreads += [max(x, min(spreads) / 10) for x in limits if 0 < x < math.inf]
    spread = min((each for each in spreads if each > abs(estimate) * 1e-14), default=0.0)
    if not spread and result.status != "constant":
        spread = abs(estimate) / 10
    # An estimate or a limit that stands at a laboratory's limit is written as that was.
    ends = (*(result.estimate_range or ()), result.summary.max if result.overrange else None)
    lines = _thresholds(result) + [float(_decimal(x)) for x in ends if x and _is_recorded(x)]
    return digits_for(spread, estimate, lines, {0.0, *landmarks}, shift)


def data_digits(result: Result) -> Digits:
    """Give the format of the summary of a result's data."""
    summary = result.summary
    if math.isnan(summary.max):
        return Digits(0)
    spreads = ((summary.sd or 0.0) / math.sqrt(result.n or 1), (summary.q3 - summary.q1) / 2)
    spread = min(filter(None, spreads), default=0.0)
    return digits_for(spread, summary.median or summary.mean, _thresholds(result), [0.0])


def aligned(formats: Sequence[Digits]) -> list[Digits]:
    """Give the rows of a column one last place: the usual one, or two figures of the smallest.

    Rows of very different sizes, which that would give six figures or more, get three each.
    """
    usual = median_high(each.place for each in formats)
    place = min(usual, *(max(each.size - 1, each.place) for each in formats))
    place = min(place, *(each.place + 2 for each in formats))  # or its limits would coincide
    size = max(each.size for each in formats)
    if size - place >= 5 and size - min(each.size for each in formats) > 1:
        return [replace(each, place=min(each.size - 2, each.place + 1)) for each in formats]
    return [replace(each, place=place, size=size) for each in formats]


def exact(value: float, shift: int = 0) -> str:
    """Write a number that the user gave, with all its digits."""
    number = _decimal(value).scaleb(shift).normalize()
    return _write(number, _power(number.adjusted(), int(number.as_tuple().exponent)))


def stated(value: float, shift: int = 0) -> str:
    """Write a threshold as it was typed, or to six figures if it was computed."""
    number = _decimal(value)
    if len(number.normalize().as_tuple().digits) > 10:
        value = float(_to_figures(value, max(6, number.adjusted() + 3)))
    return exact(value, shift)


def measured(value: float | None, digits: Digits) -> str:
    """Write one of the data's values as it was recorded, or to `digits` if it was computed."""
    if value is None or not math.isfinite(value):
        return MISSING
    return exact(value) if _is_recorded(value) else digits(value)


def figures(value: float, count: int = 3) -> str:
    """Round to so many significant figures."""
    number = _to_figures(value, count)
    return _write(number, _power(number.adjusted(), number.adjusted() - count + 1))


def tick_labels(values: Sequence[float], shift: int = 0) -> list[str]:
    """Round numbers in even steps, all with the same power of ten or all without."""
    noise = 1e-9 * (max(values, default=0) - min(values, default=0))
    ticks = [_decimal(x if abs(x) > noise else 0).scaleb(shift).normalize() for x in values]
    largest = max(map(abs, ticks), default=Decimal(0))
    place = min((int(tick.as_tuple().exponent) for tick in ticks if tick), default=0)
    return [_write(tick, _power(largest.adjusted(), place)) for tick in ticks]


def percent(share: float, decimals: int = 0) -> str:
    """Write a share, which reads as 100% or 0% only if it is all or nothing."""
    text = f"{100 * share:.{decimals}f}"
    if share > 0 and float(text) == 0:
        return f"<{10.0**-decimals:g}%"
    if share < 1 and float(text) == 100:
        return f">{100 - 10.0**-decimals:g}%"
    return f"{text}%"


def with_sign(number: str) -> str:
    return f"+{number}" if number[:1].isdigit() and number.strip("0.") else number


def level(share: float) -> str:
    return f"{100 * share:.10g}%"


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    return Digits(-3 if p < 0.1 else -2, thresholds=(0.05,))(p)


def p_relation(p: float) -> str:
    """Write "p = 0.022" or "p < 0.001"."""
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def _decimal(value: float) -> Decimal:
    # Fifteen figures drop the last-bit noise of arithmetic such as 0.1 + 0.2.
    return Decimal(min(f"{value:.15g}", repr(float(value)), key=len))


def _is_recorded(value: float) -> bool:
    """Whether it is short enough to have been written down, not computed."""
    return math.isfinite(value) and len(_decimal(value).normalize().as_tuple().digits) <= 5


def _to_figures(value: float, count: int) -> Decimal:
    return Context(prec=count, rounding=ROUND_HALF_UP).create_decimal(_decimal(value))


def _thresholds(result: Judged) -> list[float]:
    return [*result.decision.ends] if result.decision else []


def _power(size: int, place: int) -> int:
    """Give the power of ten to write as a factor, where plain digits would be a run of zeros."""
    return size if size < -4 or (size >= 9 and place >= 6) else 0


def _write(number: Decimal, power: int) -> str:
    if not number:
        return "0" if power else f"{abs(number):f}"
    text = f"{number.scaleb(-power, _EXACT):,f}".replace("-", "−")
    return f"{text}\xa0×\xa010{str(power).translate(_RAISED)}" if power else text
