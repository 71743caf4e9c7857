"""The keys that say what the columns mean."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from ..model.names import label_of
from ..model.results import Better
from .analysis_keys import Statistics
from .keys import Keys, Label, Listed, Positive, as_list
from .source_keys import RESULT
from .values import Condition, Flags, Success, Thresholds, read_condition, read_conditions, undotted

EVERY_COLUMN = "*"


def _with_kinds(value: Any) -> Any:
    if isinstance(value, dict):
        return undotted(value)
    return dict.fromkeys(map(label_of, as_list(value)), "auto")


_Covariates = Annotated[
    dict[str, Literal["auto", "number", "category"]], BeforeValidator(_with_kinds)
]
_Shares = Annotated[dict[str, Positive], Field(min_length=2), BeforeValidator(undotted)]


class Measure(Keys):
    """A `[[dataset.measure]]`. The keys that it sets take the place of the dataset's."""

    column: Label
    label: str | None = None
    unit: str | None = None
    statistics: Statistics | None = None
    paired_with: Label | None = None
    success: Success | None = None
    trials: Label | None = None
    threshold: Thresholds = None
    better: Better | None = None
    adjust: _Covariates | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "column" not in keys:
            raise ValueError("Start each measure with a line [[dataset.measure]] and a `column`.")
        for key in keys:
            if key not in cls.model_fields:
                raise ValueError(
                    f'"{key}" is not a key of a measure.{cls.near_key(key)}'
                    " The dataset's own keys stand above its first [[dataset.measure]]."
                )
        return keys


class Measures(tuple[Measure, ...]):
    """A dataset's measures. Its copies share them, and so name them only once."""

    @cached_property
    def by_name(self) -> dict[str, Measure]:
        uses = Counter(measure.column for measure in self)
        return {
            (measure.label if uses[measure.column] > 1 else None) or measure.column: measure
            for measure in self
        }


class ColumnKeys(Keys):
    column: Label | None = None
    measure: Annotated[Listed[Measure], AfterValidator(Measures)] = Measures()
    unit: Annotated[str | dict[str, str] | None, BeforeValidator(undotted)] = Field(
        default=None,
        description='Give a unit in quotes, or a table of them, such as {Lead = "ug/L"}.',
    )
    paired_with: Label | None = None
    success: Success | None = None
    trials: Label | None = None
    count: Label | None = None
    weights: Label | None = None
    compare: Label | None = None
    baseline: Label | None = None
    pair_by: Label | None = None
    adjust: _Covariates = {}  # noqa: RUF012
    allocation: Literal["equal"] | _Shares | None = Field(
        default=None,
        description='Give "equal", or each share above zero, as in {old = 9, new = 1}.',
    )
    cluster: Label | None = None
    strata: Label | None = None
    by: Listed[Label] = ()
    split: Label | None = None  # it is also the first of `by`
    overall: bool = False
    where: dict[str, Any] = {}  # noqa: RUF012  # a tuple of labels, or a Condition
    exact_labels: bool = False
    threshold: Thresholds = None
    missing: Listed[Label] | None = None
    skip_unusable: bool = False
    detected: Flags = None
    censored: Flags = None
    ignore_flags: bool = False
    ignore_columns: Listed[Label] = ()
    qualifier: Label | None = None
    limit: str | Positive | None = Field(
        default=None,
        description="Name a column of detection limits, or give one number above zero.",
    )
    unit_column: Label | None = None
    limit_unit_column: Label | None = None
    layout: Annotated[Literal["wqp"], BeforeValidator(lambda name: str(name).lower())] | None = None
    sample: Listed[Label] = ()
    duplicates: Literal["mean", "max", "first"] | None = None

    @property
    def several_measures(self) -> bool:
        """Whether the groups have the label `measure`."""
        return bool(self.measure) or self.column == EVERY_COLUMN

    @property
    def measures(self) -> dict[str, Measure]:
        """Each measure, named by its column or, where two share one, by its label."""
        return cast(Measures, self.measure).by_name

    @property
    def conditions(self) -> dict[str, Condition]:
        """The condition of `where` for each column."""
        return {column: read_condition(kept) for column, kept in self.where.items()}

    @property
    def threshold_files(self) -> tuple[Path, ...]:
        given = [self.threshold, *(measure.threshold for measure in self.measure)]
        return tuple(dict.fromkeys(path for path in given if isinstance(path, Path)))

    def set_by(self, key: str, measure: str) -> str | None:
        """Return a measure's name if it sets a key itself, and None if it has the dataset's."""
        return None if getattr(self.measures.get(measure), key, None) is None else measure

    @model_validator(mode="before")
    @classmethod
    def _columns_as_measures(cls, keys: dict[str, Any]) -> dict[str, Any]:
        column, measures = keys.get("column"), as_list(keys.get("measure", ()))
        if keys.get("crosstab") and not (column or measures or keys.get("query")):
            keys = keys | {"column": RESULT}
        if isinstance(column, list | tuple) or (measures and column not in (None, EVERY_COLUMN)):
            described = [table.get("column") for table in measures if isinstance(table, dict)]
            plain = [{"column": name} for name in as_list(column) if name not in described]
            if plain or measures:
                keys = keys | {"column": None, "measure": [*plain, *measures]}
        counts_events = keys.get("success") is not None or keys.get("trials") is not None
        return {"statistics": ["proportion"]} | keys if counts_events else keys

    @field_validator("where", mode="before")
    @classmethod
    def _conditions_by_column(cls, value: object) -> object:
        return {column: kept.one_of or kept for column, kept in read_conditions(value).items()}
