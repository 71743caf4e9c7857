"""One result with its names, units and number format."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ...model.origins import ANSWER, PERIOD, name_row
from ...model.results import Covariate, Result
from ...model.samples import Rows, Source
from ...statistics import CONTRASTS, Contrast, Statistic, statistic_named
from ...statistics.adjusted import ADJUSTED_DIFFERENCE
from . import numbers
from .messages.methods import method_label
from .text import date, dates, is_money, is_number, noun_of, quoted, readable, shortened, with_unit

if TYPE_CHECKING:
    from ...manifest import Dataset
    from ..document import Tone

MEASURE = "measure"  # the label that tells several measures apart
UNNAMED = Source("", "", "", Rows(0, 0), {})  # for results that come without their source
_TIME_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
WORDS = {
    "missed": "Missed",
    "worse": "Worse",
    "no_data": "No data",
    "withheld": "Withheld",
    "unsettled": "Not settled",
    "too_few": "Too few values",
    "met": "Met",
    "better": "Better",
    # Where no side is better.
    "above": "Above",
    "below": "Below",
    "inconclusive": "Inconclusive",
    "limit_too_high": "Limit too high",
    "not_detected": "Not detected",
    "higher": "Higher",
    "lower": "Lower",
    "rising": "Rising",
    "falling": "Falling",
    "positive": "Positive",
    "negative": "Negative",
    "unclear": "Unclear",
    "estimated": "",
}
_TONES: dict[str | None, Tone] = {
    "missed": "bad",
    "withheld": "bad",
    "no_data": "unsure",
    "unsettled": "unsure",
    "too_few": "quiet",
    "met": "good",
    None: "neutral",
}


@dataclass(frozen=True, eq=False)
class ResultView:
    dataset: Dataset  # with the keys of this result's measure
    source: Source
    result: Result
    title: str = ""  # of the report
    # For each of the report's columns of labels, its own label's place among the others.
    places: dict[str, int] = field(default_factory=dict)
    pooled: tuple[str, ...] = ()  # the columns whose groups an overall result takes together

    @cached_property
    def definition(self) -> Statistic:
        return statistic_named(self.result.statistic, self.dataset.trim)

    @property
    def contrast(self) -> Contrast | None:
        if self.covariates:
            return ADJUSTED_DIFFERENCE
        return CONTRASTS[self.result.comparison.contrast] if self.result.comparison else None

    @property
    def covariates(self) -> tuple[Covariate, ...]:
        return self.result.comparison.adjusted_for if self.result.comparison else ()

    @cached_property
    def change(self) -> ResultView | None:
        """From the period before."""
        return replace(self, result=self.result.change) if self.result.change else None

    def of(self, other: Result) -> ResultView:
        """View a result that stands beside this one."""
        return replace(self, result=other)

    @property
    def matched(self) -> bool:
        return bool(self.result.comparison and self.result.comparison.matched)

    @property
    def in_pairs(self) -> bool:
        """Whether `n` counts pairs: of two columns, or of a subject's values on both sides."""
        return self.definition.paired or self.matched

    @property
    def of_differences(self) -> bool:
        """Whether the checks and the histogram are of the differences within pairs."""
        return bool(self.result.shapes and self.result.shapes.differences)

    # Where it stands.

    @cached_property
    def finding(self) -> str:
        """Its standing, verdict or effect, as a key of `WORDS`."""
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
        if not self.contrast and self.no_effect == 0:
            return "positive" if up else "negative"
        return "higher" if up else "lower"

    @property
    def word(self) -> str:
        return WORDS[self.finding]

    @property
    def tone(self) -> Tone:
        """Nothing is good or bad unless a side is known to be better."""
        return _TONES[self.result.standing]

    @property
    def empty(self) -> bool:
        """Whether it has no numbers at all, for a fault in its rows or for want of any."""
        return self.result.standing in ("withheld", "no_data")

    @property
    def incomplete(self) -> bool:
        return self.result.has_note("incomplete_period")

    # Whose result it is.

    @property
    def key(self) -> tuple[str, ...]:
        return self.result.key

    @cached_property
    def group(self) -> dict[str, str]:
        """Its label in each of the report's columns; empty where it has none."""
        return dict.fromkeys(self.places, "") | self.result.group

    @cached_property
    def labels(self) -> dict[str, str]:
        own = {column: self._shown(column, label) for column, label in self.result.group.items()}
        return self.group | own | dict.fromkeys(self.pooled[:1], "Overall")

    def _shown(self, column: str | None, label: str) -> str:
        measure = self.dataset.measures.get(label) if column == MEASURE else None
        return shortened((measure and measure.label) or label or "(blank)")

    @cached_property
    def tags(self) -> dict[str, str]:
        """The labels as they stand away from their columns' headings."""
        return {column: self._tag(column, label) for column, label in self.labels.items() if label}

    def _tag(self, column: str, label: str) -> str:
        """A bare number would be taken for a count or a value: "dose 2"."""
        bare = column not in (MEASURE, PERIOD) and is_number(label)
        return f"{shortened(readable(column), 40)}\xa0{label}" if bare else label

    @cached_property
    def names(self) -> dict[str, str]:
        """The labels as a sentence gives them, but for the period."""
        labels = self.labels.items()
        return {at: self._spoken(at, x) for at, x in labels if x and not self.is_period(at)}

    def is_period(self, column: str) -> bool:
        return column == PERIOD and bool(self.period)

    def _spoken(self, column: str, label: str) -> str:
        """Keep a label from being read as words of the sentence."""
        if column in self.pooled:
            nouns = noun_of(column) if len(self.pooled) == 1 else None
            return f"all {nouns[1] if nouns else 'groups'} together"
        if (tag := self._tag(column, label)) != label:
            return tag
        is_name = label[0].isupper() and not re.search(r"[,;:]| (and|or|for) ", label)
        return label if is_name and column not in (MEASURE, ANSWER) else quoted(label)

    @property
    def measure(self) -> str | None:
        return self.result.group.get(MEASURE)

    @property
    def name(self) -> str:
        return "\xa0· ".join(self.names.values())

    @property
    def heading(self) -> str:
        tags = "\xa0· ".join(self.tags.values())
        if not (self.contrast and tags):
            return tags
        return f"{tags} against {self._tag(next(reversed(self.labels)), self.baseline_label)}"

    @property
    def period(self) -> str | None:
        return self.result.group.get(PERIOD) if self.dataset.period else None

    def period_name(self, label: str | None) -> str:
        """A period by its dates: "March 2031", "the week of 7 to 13 April 2031 (2031-W15)"."""
        periods = self.source.span.periods if self.source.span else ()
        if (
            found := next((each for each in reversed(periods) if each.label == label), None)
        ) is None:
            return label or ""
        days = dates(found.first, found.last)
        return {
            "day": days,
            "week": f"the week of {days} ({label})",
            "month": date(found.first).removeprefix("1 "),
            "quarter": f"the quarter from {days} ({label})",
        }.get(str(self.dataset.period), found.label)

    @property
    def when(self) -> str:
        """ " in March 2031", or nothing."""
        span, last = self.source.span, self.dataset.last
        if not self.period:
            return f" in the {last} to {date(span.last)}" if span and span.last and last else ""
        link = "on" if self.dataset.period == "day" else "in"
        latest = span.periods[-1] if span and span.periods else None
        under_way = latest and latest.label == self.period and not latest.complete
        return f" {link} {self.period_name(self.period)}{' so far' if under_way else ''}"

    @property
    def calendar(self) -> list[str]:
        """Every period from the data's first to their last, the empty ones between them too."""
        periods = self.source.span.periods if self.source.span else ()
        end = max((at for at, period in enumerate(periods) if period.rows), default=0)
        return [period.label for period in periods[: end + 2]]

    @property
    def series(self) -> tuple[str, ...]:
        """The labels that it shares with the other periods."""
        return tuple(label for column, label in self.group.items() if not self.is_period(column))

    @property
    def compared_label(self) -> str:
        """Of the group that is held against the baseline."""
        return next(reversed(self.labels.values()), "The group")

    @property
    def baseline_label(self) -> str:
        comparison, column = self.result.comparison, next(reversed(self.result.group), None)
        return self._shown(column, comparison.baseline) if comparison else ""

    @property
    def compared(self) -> str:
        return self._side(self.compared_label) if self.labels else "the group"

    @property
    def baseline(self) -> str:
        return self._side(self.baseline_label) if self.labels else "the baseline"

    def _side(self, label: str) -> str:
        column = next(reversed(self.labels))
        return self.period_name(label) if column not in self.names else self._spoken(column, label)

    # What it is of.

    @property
    def column(self) -> str:
        name = self.dataset.column or self.source.column
        return shortened(name.removesuffix(f"({self.result.unit})").rstrip() or name)

    @property
    def named(self) -> str | None:
        """What was measured, where there is a better name for it than its column's."""
        label = self.dataset.label or (
            "Result" if self.dataset.layout else None if self.column else "Value"
        )
        return None if label is None or label == self.dataset.column else shortened(label, 200)

    @property
    def variable(self) -> str:
        return self.named or self.column

    @property
    def selection(self) -> str:
        """ " for MW-2, Benzene": a column called "Result" says less than what was selected."""
        chosen = [str(each) for each in self.dataset.conditions.values() if len(each.one_of) == 1]
        return f" for {shortened(', '.join(chosen))}" if chosen and not self.named else ""

    @property
    def second(self) -> str:
        return shortened(self.dataset.paired_with or "")

    @property
    def of_outcomes(self) -> bool:
        """Whether its values are yes and no, be it their share or their total."""
        dataset = self.dataset
        return bool(
            self.definition.binary or dataset.success or dataset.trials or self.result.of_answer
        )

    @property
    def judges_values(self) -> bool:
        """Whether single values are on the scale of the statistic."""
        definition = self.definition
        return definition.locates and not (definition.paired or definition.timed or self.contrast)

    @property
    def noun(self) -> str:
        """The statistic of one group, in a plain word or two: "average", "median"."""
        if self.definition.binary:
            return "share"
        return "average" if self.definition.is_plain_mean else self.definition.label

    @property
    def statistic(self) -> str:
        """The short name: "mean", "difference in means"."""
        label, contrast = self.definition.label, self.contrast
        if contrast is None:
            return label
        # Not "difference in mean differences".
        form = (
            "comparison of {statistics}"
            if self.definition.no_effect is not None
            else contrast.label
        )
        return form.format(statistics=re.sub(r"(?= of | \(| \d+$|$)", "s", label, count=1))

    @property
    def contrast_noun(self) -> str:
        """ "difference", "ratio"."""
        return self.contrast.label.rsplit(" ", 2)[0] if self.contrast else ""

    @cached_property
    def quantity(self) -> str:
        """The full name, for one group. The user's words stand in it as a quotation."""
        definition, dataset, x = self.definition, self.dataset, quoted(self.variable)
        if not self.of_outcomes:
            name, comma, aside = definition.subject.replace("} {x}", "} of {x}").partition(", ")
            subject = f"{name} ({aside})" if comma else name
            return subject.format(label=self.noun, x=x, y=quoted(self.second)) + self.selection
        success, column = dataset.success, quoted(self.column)
        noun = self.noun if definition.binary else "weighted " * bool(dataset.weights) + "number"
        if self.result.of_answer:
            return f"{noun} of answers to {x}"
        if self.named:
            is_yes = str(success or "yes").lower() in ("yes", "true", "1")
            return f"{self.noun} for {x}" + ("" if is_yes else f" ({column} is {success})")
        if dataset.trials:
            return f"{noun} of {column} in {quoted(dataset.trials)}"
        return f"{noun} of rows where {column} is {success or 'yes'}"

    @property
    def subject(self) -> str:
        """What is estimated: its quantity or, of a contrast, also which way round that is."""
        if self.contrast is None:
            return self.quantity
        link = "of" if self.contrast.relative else "in"
        sides = f"{self.compared} {self.contrast.link} {self.baseline}"
        return f"{self.contrast_noun} ({sides}) {link} the {self.quantity}"

    @property
    def no_effect(self) -> float | None:
        """What a difference, a ratio or a correlation is when there is nothing to find."""
        return (self.contrast or self.definition).no_effect

    @property
    def effect(self) -> str:
        """What there is none of at `no_effect`."""
        return "difference" if self.contrast else self.definition.effect

    # How its numbers are written.

    @cached_property
    def own_unit(self) -> str:
        """Of the statistic of one group, which is not always that of the data."""
        result, unit = self.result, shortened(self.result.unit or "", 40)
        match self.definition.unit:
            case "share":
                return "%"
            case "squared" if unit:
                return f"{unit}²" if unit.isalpha() else f"({unit})²"
            case "per_paired":
                return f"{unit} per {result.paired_unit or f'unit of {self.second}'}".strip()
            case "per_time":
                return f"{unit} per {self._time_unit}".strip()
            case "same":
                return unit
        return ""

    @property
    def _time_unit(self) -> str:
        span, shapes = self.source.span, self.result.shapes
        if span:
            name = "year" if span.dated else shortened(span.column)
            return name.lower() if name.lower() in _TIME_UNITS else f"unit of {name}"
        times = shapes.listed.sample.times if shapes else None
        return "year" if times is not None and times.dtype.kind == "M" else "unit of time"

    @property
    def unit(self) -> str:
        if self.contrast is None:
            return self.own_unit
        if not self.contrast.keeps_unit:
            return ""
        return "percentage points" if self.own_shift else self.own_unit

    @property
    def short_unit(self) -> str:
        return "points" if self.shift and self.contrast else self.unit

    @property
    def measured(self) -> tuple[str, str, str | None]:
        """Results that agree in this share a scale. Measures are alike only by their unit."""
        apart = self.dataset.compare != MEASURE and (self.contrast or not self.unit)
        return self.result.statistic, self.unit, self.measure if apart else None

    @property
    def own_shift(self) -> int:
        """The power of ten by which one group's estimate is written: 2 for a percentage."""
        return 2 if self.definition.unit == "share" else 0

    @property
    def shift(self) -> int:
        return self.own_shift if self.contrast is None or self.contrast.keeps_unit else 0

    @cached_property
    def digits(self) -> numbers.Digits:
        bounds = () if self.contrast else self.definition.bounds
        landmarks = [x for x in (self.no_effect, *bounds) if x is not None and math.isfinite(x)]
        digits = numbers.result_digits(self.result, landmarks, self.shift)
        return replace(digits, place=-2) if digits.place == -1 and is_money(self.unit) else digits

    @cached_property
    def side_digits(self) -> numbers.Digits:
        """Of the two estimates that a contrast compares."""
        comparison = self.result.comparison
        assert comparison is not None and self.contrast is not None
        size = max(abs(comparison.group_estimate or 0), abs(comparison.baseline_estimate or 0))
        if self.contrast.keeps_unit:
            return numbers.digits_for(10.0 ** (self.digits.place + 1.5), size, shift=self.own_shift)
        return numbers.digits_for(
            size * 10.0 ** (self.digits.place + 1), size, shift=self.own_shift
        )

    @cached_property
    def data_digits(self) -> numbers.Digits:
        return numbers.data_digits(self.result)

    def amount(self, value: float | None) -> str:
        """An estimate or a limit, with its unit."""
        return with_unit(self.digits(value), self.unit)

    def datum(self, value: float | None) -> str:
        """One of the data's own values, with its unit."""
        number, unit = numbers.measured(value, self.data_digits), self.result.unit or ""
        return with_unit(number + "0" if is_money(unit) and number[-2:-1] == "." else number, unit)

    @property
    def marks(self) -> tuple[float, ...]:
        """The threshold as numbers: none, one, or the two of a range."""
        return self.result.decision.ends if self.result.decision else ()

    @property
    def bare_threshold(self) -> str:
        return " to ".join(numbers.stated(end, self.shift) for end in self.marks)

    @property
    def threshold(self) -> str:
        return with_unit(self.bare_threshold, self.unit) if self.marks else ""

    @property
    def threshold_noun(self) -> str:
        return "range" if len(self.marks) > 1 else "threshold"

    @property
    def level(self) -> str:
        return numbers.level(self.result.level)

    @property
    def confidence(self) -> str:
        """That of its own limits: the level, unless they are known to fall short of it."""
        short = [note for note in self.result.notes if note.code == "short_of_level"]
        return f"{math.floor(100 * short[0].values['reached'])}%" if short else self.level

    @property
    def interval_name(self) -> str:
        side = self.result.side
        kind = "confidence interval" if side == "two-sided" else f"{side} confidence limit"
        return f"{self.confidence} {kind}"

    @property
    def limits_name(self) -> str:
        """Of both limits together: two one-sided ones are no interval of their level."""
        two_sided = self.result.side == "two-sided"
        return self.interval_name if two_sided else f"one-sided {self.level} limits"

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """The limits to draw: an infinity where unbounded, and None for one that has no bearing."""
        result, best = self.result, self.result.best
        if best is None:
            return None, None
        lower, upper = best.bounds
        decision = result.decision if self.dataset.judge == "interval" else None
        judged = (decision.lower, decision.upper) if decision else (None, None)
        return (
            judged[0] if result.side == "upper" else lower,
            judged[1] if result.side == "lower" else upper,
        )

    @property
    def finite_bounds(self) -> tuple[float | None, float | None]:
        lower, upper = (None if x is None or math.isinf(x) else x for x in self.bounds)
        return lower, upper

    @property
    def limits(self) -> str:
        """The interval that was asked for, without its unit: "3.2 to 5.8", "at most 5.8"."""
        return self.limits_to(self.digits)

    def limits_to(self, digits: numbers.Digits) -> str:
        best = self.result.best
        return span_in_words(best.lower, best.upper, digits) if best else ""

    @property
    def estimate(self) -> str:
        return self.estimate_to(self.digits)

    def estimate_in_cell(self, digits: numbers.Digits) -> str:
        return self.estimate_to(digits).replace("at most ", "≤").replace("at least ", "≥")

    def estimate_to(self, digits: numbers.Digits) -> str:
        """Without its unit. Values known only by a limit may leave it open: "at least 456"."""
        if ends := self.result.estimate_range:
            return _span(
                None if ends[0] is None else digits.down(ends[0]),
                None if ends[1] is None else digits.up(ends[1]),
            )
        return "" if self.result.estimate is None else digits(self.result.estimate)

    @property
    def method(self) -> str:
        """The recommended one."""
        return self.method_label(self.result.recommended) if self.result.recommended else ""

    @property
    def second_opinion(self) -> str | None:
        """Our own choice of method, where ProUCL's rules made another the headline."""
        proucl = self.result.proucl
        return (
            proucl.own_method if proucl and proucl.own_method != self.result.recommended else None
        )

    def method_label(self, name: str) -> str:
        return method_label(self.result, name)

    def row(self, number: int) -> str:
        return f"row {name_row(number, self.source.parts)}"

    @property
    def events(self) -> str:
        """ "12 of 40", for a share that was counted."""
        comparison = self.result.comparison
        share = comparison.group_estimate if comparison else self.result.estimate
        return self.events_behind(share, self.result.n)

    def events_behind(self, estimate: float | None, n: int) -> str:
        """An adjusted share is no count."""
        return "" if self.covariates else self.events_among(estimate, n)

    def events_among(self, share: float | None, n: int) -> str:
        weighted = self.result.shapes and self.result.shapes.listed.sample.weights is not None
        if not self.definition.binary or share is None or weighted or self.result.nondetects:
            return ""
        return f"{round(share * n):,} of {n:,}"


def span_in_words(lower: float | None, upper: float | None, digits: numbers.Digits) -> str:
    return _span(*(None if end is None else digits(end) for end in (lower, upper)))


def _span(lower: str | None, upper: str | None) -> str:
    if lower and upper:
        return f"{lower} to {upper}"
    return f"at most {upper}" if upper else f"at least {lower}" if lower else ""
