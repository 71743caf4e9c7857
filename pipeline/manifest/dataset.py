"""A manifest once it has been read."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import field_validator, model_validator

from ..model.origins import PERIOD
from ..statistics import Statistic
from ..statistics.adjusted import ADJUSTED_DIFFERENCE
from ..statistics.question import Question
from .analysis import AnalysisKeys, known_statistics
from .columns import EVERY_COLUMN, MEASURE, ColumnKeys, Measure, Measures
from .conditions import EVERY_ANSWER
from .ids import check_id
from .presentation import PresentationKeys, ReportKeys
from .source import SourceKeys


class Dataset(SourceKeys, ColumnKeys, AnalysisKeys, PresentationKeys):
    """One report."""

    id: str

    @field_validator("id")
    @classmethod
    def _names_a_file(cls, value: str) -> str:
        return check_id(value)

    @model_validator(mode="before")
    @classmethod
    def _judges_levels(cls, keys: Any) -> Any:
        """A threshold is for each period's level, unless `contrast` asks for the change."""
        is_step = isinstance(keys, dict) and keys.get("baseline") == "previous"
        if not is_step or keys.get("compare") != "period" or "contrast" in keys:
            return keys
        measures = keys.get("measure") if isinstance(keys.get("measure"), list) else []
        if all(not isinstance(k, dict) or k.get("threshold") is None for k in (keys, *measures)):
            return keys
        return {key: value for key, value in keys.items() if key not in ("compare", "baseline")}

    @model_validator(mode="before")
    @classmethod
    def _splits_by(cls, keys: Any) -> Any:
        """The overview of a split dataset is the report by that column."""
        if not (isinstance(keys, dict) and isinstance(split := keys.get("split"), str)):
            return keys
        made = {"period": keys.get("period"), MEASURE: keys.get("measure")}
        if split == keys.get("compare") or made.get(split):
            raise ValueError("`split` takes a column of the table, and not the one of `compare`.")
        by = keys.get("by", ())
        others = [name for name in by if name != split] if isinstance(by, list | tuple) else [by]
        return keys | {"by": [split, *others]}

    @property
    def origin(self) -> Hashable:
        """What datasets have in common if they can share one reading of their source."""
        return (
            self.file,
            self.combine,
            self.query,
            self.database,
            self.timezone,
            self.threshold_files,
        )

    @property
    def has_outcomes(self) -> bool:
        """Whether the values are yes and no."""
        return any(each.binary for each in self.definitions())

    @property
    def can_count(self) -> bool:
        """Whether every statistic is one of events: their share or their number."""
        return all(each.binary or each.summed for each in self.definitions())

    @property
    def has_totals(self) -> bool:
        return any(each.summed for keys in self.each_measure() for each in keys.definitions())

    def question(self, statistic: Statistic, compared: bool = False) -> Question:
        question = super().question(statistic, compared)
        adjusted = self.adjust and compared
        return replace(question, contrast=ADJUSTED_DIFFERENCE) if adjusted else question

    def for_group(self, labels: Mapping[str, str]) -> Self:
        """Give the keys in effect for the group or result that has these labels."""
        if not self.several_measures or MEASURE not in labels:
            return self
        name = labels[MEASURE]
        measure = self.measures.get(name) or Measure(column=name)
        label = "value" if self.compare == MEASURE else name
        inherited = {"label": self.label or label, "measure": self.measure or Measures([measure])}
        return self.model_copy(update=inherited | measure.own_keys)

    def each_measure(self) -> list[Self]:
        """Give every set of keys that a group can have."""
        own = [self.for_group({MEASURE: name}) for name in self.measures]
        return own if own and self.column != EVERY_COLUMN else [self, *own]

    @model_validator(mode="after")
    def _measures_make_sense(self) -> Self:
        if len(self.measures) < len(self.measure):
            raise ValueError("Two measures have the same column. Give each its own `label`.")
        for each in self.each_measure():
            if fault := next(each._measure_faults(), None):
                raise ValueError(fault if each is self else f'measure "{each.column}": {fault}')
        if self.compare == MEASURE and len({each.statistics for each in self.each_measure()}) > 1:
            raise ValueError("Measures that are compared with each other need the same statistics.")
        if self.compare == MEASURE and any(
            each.adjust != self.adjust for each in self.each_measure()
        ):
            raise ValueError("Measures that are compared with each other need the same `adjust`.")
        return self

    def _measure_faults(self) -> Iterator[str]:
        yield from self._faults()
        try:
            known_statistics(self.statistics)
        except ValueError as error:
            yield str(error)
            return
        if (self.success or self.trials) and not self.can_count:
            yield (
                '`success` and `trials` count events, and need statistics = "proportion" or'
                ' "total". For another statistic of the same column, add a [[dataset.measure]].'
            )
        yield from self._adjustment_faults() if self.adjust else ()
        may_have_answers = self.success == EVERY_ANSWER or (self.has_outcomes and not self.success)
        if self.by or self.compare or self.several_measures or self.period or may_have_answers:
            return
        if isinstance(self.threshold, dict) and not set(self.threshold) <= set(self.statistics):
            yield (
                "A table of thresholds names groups or statistics. Add `by`, list the statistic"
                " under `statistics`, or give one number."
            )
        if isinstance(self.unit, dict):
            yield "A table of units needs groups. Add `by`, or give one unit."

    def _adjustment_faults(self) -> Iterator[str]:
        for statistic in self.definitions():
            if not ADJUSTED_DIFFERENCE.suits(statistic):
                yield (
                    f'"{statistic.name}" cannot be adjusted: `adjust` is for a mean or a share.'
                    " Remove one of them, or give it a [[dataset.measure]] with adjust = []."
                )
        if self.contrast != ADJUSTED_DIFFERENCE.name:
            yield f'"{self.contrast}" cannot be adjusted: `adjust` is for a difference. Remove one.'
        if self.block:
            yield (
                "`adjust` cannot go with `block`, which resamples a series. Remove `block`, and"
                " name the `time` or a `cluster`."
            )
        if self.period and PERIOD in self.adjust:
            yield '`adjust` names "period", but each period has a result of its own. Take it out.'


@dataclass(frozen=True)
class Manifest:
    path: Path
    report: ReportKeys
    datasets: tuple[Dataset, ...]
