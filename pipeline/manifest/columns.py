"""The keys that say what the columns mean."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainValidator,
    field_validator,
    model_validator,
)

from .analysis import StatisticName
from .conditions import Condition, is_number, read_condition, read_success, undotted
from .extent import RESULT
from .keys import Keys, near_key
from .labels import Label, label_of
from .patterns import resolve
from .thresholds import Thresholds

MEASURE = "measure"  # the label that tells several measures apart
EVERY_COLUMN = "*"


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _conditions(value: object) -> dict[str, Condition]:
    if not isinstance(value, dict):
        raise ValueError('Give a table of columns and values, such as {site = ["A", "B"]}.')
    return {column: read_condition(kept) for column, kept in undotted(value)}


def _read_flags(value: object) -> str | dict[str, Condition] | None:
    if isinstance(value, list | tuple | bool) or value == {}:
        raise ValueError('Name a column of flags, or give a condition, as in {remark = "absent"}.')
    return _conditions(value) if isinstance(value, dict) else label_of(value) or None


def _read_limit(value: Any) -> str | float | None:
    if value is None or isinstance(value, str):
        return value
    if not (is_number(value) and value > 0):
        raise ValueError("Name a column of detection limits, or give one number above zero.")
    return float(value)


def _read_covariates(value: Any) -> dict[str, str]:
    listed: Any = _listed(value)
    pairs = undotted(value) if isinstance(value, dict) else ((name, "auto") for name in listed)
    kinds: dict[str, Any] = {label_of(name): kind for name, kind in pairs}
    if any(kind not in ("auto", "number", "category") for kind in kinds.values()):
        raise ValueError('List the columns, or give each as "number", "category" or "auto".')
    return kinds


def _read_allocation(value: Any) -> str | dict[str, float] | None:
    if value in (None, "equal"):
        return cast(str | None, value)
    shares: dict[str, Any] = dict(undotted(value)) if isinstance(value, dict) else {}
    if len(shares) < 2 or not all(is_number(share) and share > 0 for share in shares.values()):
        raise ValueError(
            'Give "equal", or each group\'s share above zero, as in {old = 9, new = 1}.'
        )
    return {label_of(name): float(share) for name, share in shares.items()}


Covariates = Annotated[dict[str, str], PlainValidator(_read_covariates)]
Flags = Annotated[str | dict[str, Condition] | None, PlainValidator(_read_flags)]
Success = Annotated[Condition, PlainValidator(read_success)]


class Measure(Keys):
    """A `[[dataset.measure]]`. The keys that it sets take the place of the dataset's."""

    column: Label
    label: str | None = None
    unit: str | None = None
    statistics: Annotated[tuple[StatisticName, ...], BeforeValidator(_listed)] | None = None
    paired_with: Label | None = None
    success: Success | None = None
    trials: Label | None = None
    threshold: Thresholds = None
    better: Literal["lower", "higher"] | None = None
    adjust: Covariates | None = None

    @model_validator(mode="before")
    @classmethod
    def _own_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "column" not in keys:
            raise ValueError("Start each measure with a line [[dataset.measure]] and a `column`.")
        for key in keys:
            if key not in cls.model_fields:
                raise ValueError(
                    f'"{key}" is not a key of a measure.{near_key(key, cls)}'
                    " The dataset's own keys stand above its first [[dataset.measure]]."
                )
        return _with_implied_statistic(keys)

    @property
    def own_keys(self) -> dict[str, Any]:
        return {key: value for key, value in self if value is not None}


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
    measure: Annotated[tuple[Measure, ...], AfterValidator(Measures)] = Measures()
    unit: str | dict[str, str] | None = None
    paired_with: Label | None = None
    success: Success | None = None
    trials: Label | None = None
    count: Label | None = None
    weights: Label | None = None
    compare: Label | None = None
    baseline: Label | None = None
    pair_by: Label | None = None
    adjust: Covariates = {}  # noqa: RUF012
    allocation: Annotated[str | dict[str, float] | None, PlainValidator(_read_allocation)] = None
    cluster: Label | None = None
    strata: Label | None = None
    by: tuple[Label, ...] = ()
    split: Label | None = None  # it is also the first of `by`
    overall: bool = False
    where: dict[str, Any] = {}  # noqa: RUF012  # a tuple of labels, or a Condition
    exact_labels: bool = False
    threshold: Thresholds = None
    missing: tuple[Label, ...] | None = None
    skip_unusable: bool = False
    detected: Flags = None
    censored: Flags = None
    ignore_flags: bool = False
    ignore_columns: tuple[Label, ...] = ()
    qualifier: Label | None = None
    limit: Annotated[str | float | None, PlainValidator(_read_limit)] = None
    unit_column: Label | None = None
    limit_unit_column: Label | None = None
    layout: Literal["wqp"] | None = None
    sample: tuple[Label, ...] = ()
    duplicates: Literal["mean", "max", "first"] | None = None

    @property
    def several_measures(self) -> bool:
        """Whether the groups have the label `measure`."""
        return bool(self.measure) or self.column == EVERY_COLUMN

    @property
    def measures(self) -> dict[str, Measure]:
        """Name each measure by its column or, where two share one, by its label."""
        return cast(Measures, self.measure).by_name

    @property
    def conditions(self) -> dict[str, Condition]:
        """Give `where` in one form."""
        return {column: read_condition(kept) for column, kept in self.where.items()}

    @property
    def threshold_files(self) -> tuple[Path, ...]:
        given = [self.threshold, *(measure.threshold for measure in self.measure)]
        return tuple(dict.fromkeys(path for path in given if isinstance(path, Path)))

    def with_threshold_files_in(self, folder: Path) -> Self:
        """Make the paths of files of thresholds absolute."""

        def moved(keys: Measure | ColumnKeys) -> dict[str, Any]:
            path = keys.threshold
            return {"threshold": resolve(path, folder)} if isinstance(path, Path) else {}

        measures = Measures(measure.model_copy(update=moved(measure)) for measure in self.measure)
        return self.model_copy(update=moved(self) | {"measure": measures})

    @model_validator(mode="before")
    @classmethod
    def _columns_as_measures(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        if keys.get("crosstab") and not (
            keys.get("column") or keys.get("measure") or keys.get("query")
        ):
            keys = keys | {"column": RESULT}
        column = keys.get("column")
        if isinstance(column, list | tuple) or (keys.get("measure") and column not in (None, "*")):
            tables: Any = _listed(keys.get("measure", ()))
            described = [table.get("column") for table in tables if isinstance(table, dict)]
            names: Any = _listed(column)
            plain = [{"column": name} for name in names if name not in described]
            if plain or tables:
                keys = keys | {"column": None, "measure": [*plain, *tables]}
        return _with_implied_statistic(keys)

    @field_validator("where", mode="before")
    @classmethod
    def _conditions_by_column(cls, value: object) -> object:
        return {column: kept.one_of or kept for column, kept in _conditions(value).items()}

    @field_validator("unit", mode="before")
    @classmethod
    def _units_by_label(cls, value: object) -> object:
        return dict(undotted(value)) if isinstance(value, dict) else value

    @field_validator("layout", mode="before")
    @classmethod
    def _lower_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _columns_make_sense(self) -> Self:
        if faults := list(self._faults()):
            raise ValueError("\n".join(faults))
        return self

    def _faults(self) -> Iterator[str]:
        if self.compare is not None and self.baseline is None:
            yield f'`compare` needs `baseline`: the value of "{self.compare}" to compare against.'
        if self.baseline is not None and self.compare is None:
            yield "`baseline` needs `compare`: the column that holds the groups."
        if self.pair_by is not None and self.compare is None:
            yield "`pair_by` needs `compare`: the column that says which side a row is on."
        if self.allocation is not None and self.compare in (None, MEASURE):
            yield "`allocation` needs `compare`: the column that holds the arms."
        if self.adjust and self.compare is None:
            yield "`adjust` needs `compare`: it adjusts a difference between groups."
        if self.compare in self.adjust:
            yield f'`adjust` names "{self.compare}", which is what is compared. Take it out.'
        if self.column in self.adjust:
            yield f'`adjust` names "{self.column}", which is what is measured. Take it out.'
        if self.duplicates is not None and not (self.sample or self.layout):
            yield "`duplicates` needs `sample`: the columns that name a physical sample."
        if self.limit_unit_column and not (self.layout or isinstance(self.limit, str)):
            yield "`limit_unit_column` needs `limit` to name a column as well."
        for first, second, reason in _EXCLUSIVE:
            if getattr(self, first) and getattr(self, second):
                yield f"`{first}` and `{second}` {reason}. Keep one."
        keys = ("column", "paired_with", "compare", "pair_by", "trials", "count", "weights")
        roles = [(key, getattr(self, key)) for key in keys] + [("by", name) for name in self.by]
        first_use: dict[str, str] = {}
        for key, name in roles:
            if name in first_use:
                yield f'"{name}" is named by `{first_use[name]}` and by `{key}`. Name it once.'
            elif name is not None:
                first_use[name] = key
        if self.cluster is not None and self.cluster in (self.strata, self.compare, *self.by):
            yield (
                f'`cluster` names "{self.cluster}", which also divides the data, so each part'
                " would hold a single cluster. Name a finer column, or leave `cluster` out."
            )


_EXCLUSIVE = (
    ("detected", "censored", "say the same thing in opposite ways"),
    ("success", "trials", "are two ways to count events"),
    ("pair_by", "count", "do not go together: a pair is two single rows"),
    ("pair_by", "trials", "do not go together: a pair is two single rows"),
    ("sample", "count", "do not go together: a sample counts once"),
    ("sample", "trials", "do not go together: a sample counts once"),
)


def _with_implied_statistic(keys: dict[str, Any]) -> dict[str, Any]:
    counts_events = keys.get("success") is not None or keys.get("trials") is not None
    return {"statistics": ["proportion"]} | keys if counts_events else keys
