"""One dataset's keys together, and what follows from them."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from ..model.names import MEASURE, PERIOD
from ..statistics import Statistic
from ..statistics.contrasts import ADJUSTED_DIFFERENCE
from ..statistics.question import Question
from .analysis_keys import AnalysisKeys
from .column_keys import EVERY_COLUMN, ColumnKeys, Measure, Measures
from .conflicts import dataset_conflicts
from .ids import check_id
from .keys import as_list
from .report_keys import PresentationKeys
from .source_keys import SourceKeys


class Dataset(SourceKeys, ColumnKeys, AnalysisKeys, PresentationKeys):
    """One report."""

    id: Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(check_id)]

    @property
    def origin(self) -> Hashable:
        """What datasets have in common if they can share one reading of their source."""
        source = self.file, self.combine, self.query, self.database
        return source, self.timezone, self.threshold_files

    @property
    def has_outcomes(self) -> bool:
        """Whether the values are yes and no."""
        return any(each.binary for each in self.definitions())

    @property
    def makes_outcomes(self) -> bool:
        """Whether a key turns the column into yes and no."""
        return bool(self.success or self.trials)

    @property
    def can_count(self) -> bool:
        """Whether every statistic is one of events: their share or their number."""
        return all(each.binary or each.summed for each in self.definitions())

    @property
    def has_totals(self) -> bool:
        return any(each.summed for keys in self.each_measure() for each in keys.definitions())

    def question(self, statistic: Statistic, compared: bool = False, **more: Any) -> Question:
        question = super().question(statistic, compared, of_outcomes=self.makes_outcomes, **more)
        adjusted = self.adjust and compared
        return replace(question, contrast=ADJUSTED_DIFFERENCE) if adjusted else question

    def for_group(self, labels: Mapping[str, str]) -> Self:
        """Return the keys in effect for the group or result that has these labels."""
        if not self.several_measures or MEASURE not in labels:
            return self
        name = labels[MEASURE]
        measure = self.measures.get(name) or Measure(column=name)
        label = "value" if self.compare == MEASURE else name
        inherited: dict[str, Any] = {
            "label": self.label or label,
            "measure": self.measure or Measures([measure]),
        }
        if (measure.success or measure.trials) and not self.can_count:
            inherited["statistics"] = ("proportion",)
        given = {key: value for key, value in measure if value is not None}
        return self.model_copy(update=inherited | given)

    def each_measure(self) -> list[Self]:
        """Return every set of keys that a group can have."""
        listed = [self.for_group({MEASURE: name}) for name in self.measures]
        return listed if listed and self.column != EVERY_COLUMN else [self, *listed]

    @model_validator(mode="before")
    @classmethod
    def _judges_levels(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """With a threshold and no `contrast`, judge each period's level, and not its change."""
        tables = [keys, *as_list(keys.get("measure"))]
        is_judged = any(isinstance(k, dict) and k.get("threshold") is not None for k in tables)
        is_step = keys.get("compare") == PERIOD and keys.get("baseline") == "previous"
        if is_judged and is_step and "contrast" not in keys:
            return keys | {"compare": None, "baseline": None}
        return keys

    @model_validator(mode="before")
    @classmethod
    def _splits_by(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """The overview of a split dataset is the report by that column."""
        if not isinstance(split := keys.get("split"), str):
            return keys
        if split == keys.get("compare") or (split in (PERIOD, MEASURE) and keys.get(split)):
            raise ValueError("`split` takes a column of the table, and not the one of `compare`.")
        others = [name for name in as_list(keys.get("by", ())) if name != split]
        return keys | {"by": [split, *others]}

    @model_validator(mode="after")
    def _without_conflicts(self) -> Self:
        if len(self.measures) < len(self.measure):
            raise ValueError("Two measures have the same column. Give each its own `label`.")
        measures = self.each_measure()
        for each in measures:
            place = "" if each is self else f'measure "{each.column}": '
            if conflicts := "\n".join(place + text for text in dataset_conflicts(each)):
                raise ValueError(conflicts)
        if self.compare == MEASURE and any(
            each.statistics != measures[0].statistics or each.adjust != self.adjust
            for each in measures
        ):
            raise ValueError("Measures that are compared need the same `statistics` and `adjust`.")
        return self
