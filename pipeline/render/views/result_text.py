"""A result's numbers as text."""

import math
from dataclasses import replace
from functools import cached_property

from ...model.results import Result
from ..wording import numbers
from ..wording.text import is_money, with_unit
from .quantity import Quantity


class ResultText:
    def __init__(self, result: Result, quantity: Quantity, digits: numbers.Digits | None) -> None:
        self._result, self._quantity = result, quantity
        self.digits = digits or _digits_of(result, quantity)
        self.level = numbers.level(result.level)

    def amount(self, value: float | None) -> str:
        """Write an estimate or a limit, with its unit."""
        return with_unit(self.digits(value), self._quantity.unit)

    def signed(self, number: str) -> str:
        """Give a number a plus sign only where zero means no effect: a ratio gets none."""
        return numbers.with_sign(number) if self._quantity.no_effect == 0 else number

    @cached_property
    def estimate(self) -> str:
        """Without its unit. Values known only by a limit may leave it open: "at least 456"."""
        if ends := self._result.estimate_range:  # rounding inwards would claim more than is known
            return self.digits.span(*ends, outwards=True)
        return "" if self._result.estimate is None else self.digits(self._result.estimate)

    @property
    def estimate_in_cell(self) -> str:
        number = self.estimate.replace("at most ", "≤").replace("at least ", "≥")
        return number or ("ND" if self._result.status == "not_detected" else "")

    @cached_property
    def limits(self) -> str:
        """The interval that was asked for, without its unit: "3.2 to 5.8", "at most 5.8"."""
        best = self._result.best
        return self.digits.span(best.lower, best.upper) if best else ""

    @property
    def confidence(self) -> str:
        """That of its limits: the level, unless they are known to fall short of it."""
        short = [note for note in self._result.notes if note.code == "short_of_level"]
        return f"{math.floor(100 * short[0].values['reached'])}%" if short else self.level

    @property
    def interval_name(self) -> str:
        side = self._result.side
        kind = "confidence interval" if side == "two-sided" else f"{side} confidence limit"
        return f"{self.confidence} {kind}"

    @property
    def limits_name(self) -> str:
        """The name of both limits together: two one-sided ones are no interval of their level."""
        two_sided = self._result.side == "two-sided"
        return self.interval_name if two_sided else f"one-sided {self.level} limits"

    @cached_property
    def bare_threshold(self) -> str:
        ends = self._result.decision.ends if self._result.decision else ()
        return " to ".join(numbers.stated(end, self._quantity.shift) for end in ends)

    @property
    def threshold(self) -> str:
        return with_unit(self.bare_threshold, self._quantity.unit)

    @cached_property
    def data_digits(self) -> numbers.Digits:
        return numbers.data_digits(self._result)

    def datum(self, value: float | None) -> str:
        """Write one of the data's own values, with its unit."""
        number, unit = numbers.measured(value, self.data_digits), self._result.unit or ""
        return with_unit(number + "0" if is_money(unit) and number[-2:-1] == "." else number, unit)

    def events(self, share: float | None) -> str:
        """Give the count behind a share of its values, if it is one that was counted."""
        result = self._result
        weighted = result.figure_data and result.figure_data.listed.sample.weights is not None
        if not self._quantity.definition.binary or share is None or weighted or result.nondetects:
            return ""
        return f"{round(share * result.n):,}"

    @property
    def relative_change(self) -> str:
        """Such as "+12%", where the baseline is an amount that starts from a true zero."""
        result, sides = self._result, self._result.comparison
        if sides is None or sides.group_estimate is None or not sides.baseline_estimate:
            return ""
        has_zero = min(sides.baseline_summary.min, result.summary.min) >= 0
        is_amount = has_zero and self._quantity.definition.no_effect != 0
        if not is_amount or result.estimate_range or "°" in (result.unit or ""):
            return ""
        share = sides.group_estimate / sides.baseline_estimate - 1
        digits = numbers.Digits(-3 if abs(share) < 0.1 else -2, shift=2)
        return numbers.with_sign(digits(share)) + "%" if math.isfinite(share) else ""


def _digits_of(result: Result, quantity: Quantity) -> numbers.Digits:
    bounds = () if quantity.contrast else quantity.definition.bounds
    landmarks = [x for x in (quantity.no_effect, *bounds) if x is not None and math.isfinite(x)]
    digits = numbers.result_digits(result, landmarks, quantity.shift)
    if quantity.of_outcomes and quantity.definition.summed:  # a count
        return replace(digits, place=max(digits.place, -1))
    return replace(digits, place=-2) if digits.place == -1 and is_money(quantity.unit) else digits
