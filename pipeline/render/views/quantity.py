"""What a result estimates: its names and its unit."""

import re

from ...manifest import Dataset
from ...model.results import Result
from ...model.samples import Source
from ...statistics import CONTRASTS, Contrast, statistic_named
from ...statistics.contrasts import ADJUSTED_DIFFERENCE
from ..wording.text import quoted, shortened

_TIME_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")


class Quantity:
    def __init__(self, dataset: Dataset, source: Source, result: Result) -> None:
        definition = statistic_named(result.statistic, dataset.trim)
        self.definition = definition = definition.in_units(result.unit, result.paired_unit)
        self.contrast = contrast = _contrast(result)
        # What a difference, a ratio or a correlation is when there is nothing to find.
        self.no_effect = (contrast or definition).no_effect
        self.effect = "difference" if contrast else definition.effect  # as in "no trend"
        # Whether the values are yes and no, be it their share or their total.
        self.of_outcomes = bool(definition.binary or dataset.makes_outcomes or result.of_answer)
        # Whether single values are on the scale of the statistic.
        self.judges_values = definition.locates and not (
            definition.paired or definition.timed or contrast
        )

        column = _without_unit(dataset.column or source.column, result.unit)
        label = dataset.label if dataset.label != dataset.column else None
        if not label and (dataset.layout or not column):
            label = "Result" if dataset.layout else "Value"
        self.variable = shortened(label, 200) if label else column  # what was measured
        self.second = _without_unit(dataset.paired_with or "", result.paired_unit)

        plain = "average" if definition.is_plain_mean else definition.label
        self.noun = "share" if definition.binary else plain  # of one group, in a word or two
        self.short_name = contrast.label.rsplit(" ", 2)[0] if contrast else self.noun  # "ratio"
        self.statistic = self._statistic()  # "mean", "difference in means"
        # In full, for one group, with the user's words as a quotation: "average of “Lead”".
        if self.of_outcomes:
            self.name = self._name_of_outcomes(dataset, result, quoted(column), bool(label))
        else:
            x, y = quoted(self.variable), quoted(self.second)
            self.name = definition.subject.format(label=self.noun, x=x, y=y)
            self.name += "" if label else _selection(dataset)

        self.unit = self.short_unit = self._unit_of_one_group(source, result)
        self.shift = 2 if definition.unit == "share" else 0  # the power of ten in a percentage
        if contrast and not contrast.keeps_unit:
            self.unit, self.short_unit, self.shift = "", "", 0
        elif contrast and self.shift:
            self.unit, self.short_unit = "percentage points", "points"

    def _statistic(self) -> str:
        if self.contrast is None:
            return self.definition.label
        plural = re.sub(r"(?= of | \(| \d+$|$)", "s", self.definition.label, count=1)
        if self.definition.no_effect is not None:  # not "difference in mean differences"
            return f"comparison of {plural}"
        return self.contrast.label.format(statistics=plural)

    def _name_of_outcomes(
        self, dataset: Dataset, result: Result, column: str, is_labelled: bool
    ) -> str:
        count = "weighted number" if dataset.weights else "number"
        noun, success = self.noun if self.definition.binary else count, dataset.success or "yes"
        if result.of_answer:
            return f"{noun} of answers to {quoted(self.variable)}"
        if is_labelled:
            is_yes = str(success).lower() in ("yes", "true", "1")
            condition = "" if is_yes else f" ({column} is {success})"
            return f"{self.noun} for {quoted(self.variable)}{condition}"
        if dataset.trials:
            return f"{noun} of {column} in {quoted(dataset.trials)}"
        return f"{noun} of rows where {column} is {success}"

    def _unit_of_one_group(self, source: Source, result: Result) -> str:
        unit = shortened(result.unit or "", 40)
        match self.definition.unit:
            case "same":
                return unit
            case "share":
                return "%"
            case "squared" if unit:
                return f"{unit}²" if unit.isalpha() else f"({unit})²"
            case "per_paired":
                return f"{unit} per {result.paired_unit or f'unit of {self.second}'}".strip()
            case "per_time":
                return f"{unit} per {_time_unit(source, result)}".strip()
        return ""


def _without_unit(title: str, unit: str | None) -> str:
    return shortened(title.removesuffix(f"({unit})").rstrip() or title)


def _contrast(result: Result) -> Contrast | None:
    if (comparison := result.comparison) is None:
        return None
    return ADJUSTED_DIFFERENCE if comparison.adjusted_for else CONTRASTS[comparison.contrast]


def _selection(dataset: Dataset) -> str:
    """Give " (MW-2, Benzene)": a column called "Result" says less than what was selected."""
    chosen = [str(each) for each in dataset.conditions.values() if len(each.one_of) == 1]
    return f" ({shortened(', '.join(chosen))})" if chosen else ""


def _time_unit(source: Source, result: Result) -> str:
    if span := source.span:
        name = "year" if span.dated else shortened(span.column)
        return name.lower() if name.lower() in _TIME_UNITS else f"unit of {name}"
    times = result.figure_data.listed.sample.times if result.figure_data else None
    return "year" if times is not None and times.dtype.kind == "M" else "unit of time"
