"""One result as a page sees it: whose it is, what it estimates, and what was found."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import replace
from functools import cached_property

from ...manifest import Dataset
from ...model.names import MEASURE
from ...model.origins import name_row
from ...model.results import Result
from ...model.samples import Rows, Source
from ..wording import numbers
from ..wording.messages.methods import method_label
from ..wording.verdict_words import TONES, word_for
from .group import GroupName
from .quantity import Quantity
from .result_text import ResultText

UNNAMED = Source("", "", "", Rows(0, 0), {})  # for results that come without their source


class ResultView:
    def __init__(
        self, dataset: Dataset, source: Source, result: Result, title: str, group: GroupName
    ) -> None:
        self.dataset = dataset  # with the keys of this result's measure
        self.source, self.result, self.key = source, result, result.key
        self.title, self.group = title, group  # the title is the report's
        self.quantity = Quantity(dataset, source, result)
        self.definition, self.contrast = self.quantity.definition, self.quantity.contrast
        # The threshold as numbers: none, one, or the two of a range.
        self.thresholds = result.decision.ends if result.decision else ()
        self.threshold_noun = "range" if len(self.thresholds) > 1 else "threshold"
        self.finding = self._finding()
        self.word, self.tone = word_for(self.finding), TONES[result.standing]
        self.empty = result.standing in ("withheld", "no_data")  # it has no numbers at all
        self.matched = bool(result.comparison and result.comparison.matched)

    @cached_property
    def text(self) -> ResultText:
        return ResultText(self.result, self.quantity, None)

    def of(self, other: Result) -> ResultView:
        """View a result that stands beside this one."""
        places, pooled = self.group.places, self.group.pooled
        group = GroupName(self.dataset, self.source.span, other, places, pooled)
        return ResultView(self.dataset, self.source, other, self.title, group)

    def as_current(self) -> ResultView:
        """View it on its own, where even a past period is the news."""
        return self.of(replace(self.result, current=True))

    def with_digits(self, digits: numbers.Digits) -> ResultView:
        view = copy(self)
        view.text = ResultText(self.result, self.quantity, digits)
        vars(view).pop("sides", None)  # their digits follow from these
        return view

    @cached_property
    def change(self) -> ResultView | None:
        """The change from the period before."""
        return self.of(self.result.change) if self.result.change else None

    @cached_property
    def sides(self) -> list[ResultView]:
        """Each of its samples on its own: of a comparison, the group and then its baseline."""
        result, both = self.result, self.result.comparison
        if both is None or self.contrast is None:
            return [self]
        group = replace(result, estimate=both.group_estimate, comparison=None, decision=None)
        baseline = replace(
            group,
            group=result.group | dict.fromkeys(list(result.group)[-1:], both.baseline),
            estimate=both.baseline_estimate,
            n=both.baseline_n,
            nondetects=both.baseline_nondetects,
            overrange=both.baseline_overrange,
            summary=both.baseline_summary,
        )
        views = [self.of(group), self.of(baseline)]
        size = max(abs(both.group_estimate or 0), abs(both.baseline_estimate or 0))
        # They get the precision of the contrast, which for a ratio is relative to their size.
        spread = 10.0 ** (self.text.digits.place + 1) * (3 if self.contrast.keeps_unit else size)
        if self.contrast.relative:  # a denominator must not be rounded to zero
            spread = min(spread, abs(both.baseline_estimate or spread))
        digits = numbers.digits_for(spread, size, shift=views[0].quantity.shift)
        for view in views:
            view.text = ResultText(view.result, view.quantity, digits)
        return views

    def _finding(self) -> str:
        """Give its standing, its verdict or its effect, whichever it has."""
        result = self.result
        if result.standing in ("met", "missed") and result.decision is None:
            return "better" if result.standing == "met" else "worse"
        found = result.standing or result.verdict or result.effect or "estimated"
        return self.direction if found in ("lower", "higher") else found

    @property
    def direction(self) -> str:
        """The word for a clear effect."""
        up = self.result.effect == "higher"
        if not self.contrast and self.definition.timed:
            return "rising" if up else "falling"
        if not self.contrast and self.quantity.no_effect == 0:
            return "positive" if up else "negative"
        return "higher" if up else "lower"

    @property
    def sample_noun(self) -> str:
        """What `n` counts. A pair is of two columns, or of a subject's values on both sides."""
        return "pair" if self.definition.paired or self.matched else "value"

    @property
    def scale_key(self) -> tuple[str, str, str | None]:
        """Results that agree in this share a scale. Measures without a unit never do."""
        unit = self.quantity.unit
        apart = self.dataset.compare != MEASURE and (self.contrast or not unit)
        return self.result.statistic, unit, self.group.measure if apart else None

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """The limits to show: an infinity where unbounded, and None for one that has no bearing."""
        result, best = self.result, self.result.best
        if best is None:
            return None, None
        lower, upper = best.bounds
        by_both = self.dataset.judge == "interval" or len(self.thresholds) > 1
        decision = result.decision if by_both else None
        both = next((x.values["limits"] for x in result.notes if x.code == "other_limit"), decision)
        judged = (both.lower, both.upper) if both else (None, None)
        return (
            judged[0] if result.side == "upper" else lower,
            judged[1] if result.side == "lower" else upper,
        )

    @property
    def finite_bounds(self) -> tuple[float | None, float | None]:
        lower, upper = (None if x is None or math.isinf(x) else x for x in self.bounds)
        return lower, upper

    @property
    def rule(self) -> str:
        """Its `judge`. One whose good side is turned round takes the other limit."""
        return self.result.side if self.dataset.judge in ("upper", "lower") else self.dataset.judge

    @property
    def deciding_limit(self) -> float | None:
        """The one confidence limit that was held against the threshold, under such a rule."""
        decision = self.result.decision
        return decision.judged if decision and decision.judge != "estimate" else None

    def extreme(self, low: bool) -> tuple[float, str]:
        """Give the smallest or the largest value, and "<" or ">" if it is known only by a limit."""
        result, summary = self.result, self.result.summary
        if low:
            under, over = "min" in summary.below_limit, "min" in summary.above_limit
            return summary.min, "<" if under else ">" if over else ""
        if result.decision and result.decision.maximum is not None:
            return result.decision.maximum, ">" if result.overrange else ""
        under = "max" in summary.below_limit or 0 < result.nondetects == result.n
        return summary.max, "<" if under else ">" if result.overrange else ""

    def whose(self, without: str | None = None) -> str:
        """Name its group beside the quantity's name, which may say what the measure is."""
        is_said = self.group.cells.get(MEASURE) == self.quantity.variable
        return self.group.without(without, MEASURE if is_said else None)

    def row_name(self, number: int | None) -> str:
        return "" if number is None else f"row {name_row(number, self.source.parts)}"

    @property
    def method(self) -> str:
        """The name of the recommended method."""
        name = self.result.recommended
        return method_label(self.result, name) if name else ""
