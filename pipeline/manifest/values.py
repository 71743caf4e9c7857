"""The values that can be written in several forms: conditions and thresholds."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from ..errors import did_you_mean
from ..model.names import label_of
from ..model.results import Level
from .keys import as_list, as_path
from .secrets import is_address

_BOUNDS = ("above", "at_least", "below", "at_most")
_KEYS = (*_BOUNDS, "not")
_LABELS_SHOWN = 5
_LARGEST = sys.float_info.max
_FILE_NAME = re.compile(r"(?i)\.([a-z]\w{0,3}|parquet|feather|arrow)$")
_COLUMN_NAME = re.compile(r"^[^\W\d]|[^\W\d]{6}")  # and not a number with a unit, as "10 mg/L"


@dataclass(frozen=True)
class Condition:
    """A cell meets it if it meets every part that is given."""

    one_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @property
    def bounds(self) -> dict[str, float]:
        return {key: bound for key in _BOUNDS if (bound := getattr(self, key)) is not None}

    def __str__(self) -> str:
        """Complete "the site is ...", as in `A or B` and `above 3 and not 7`."""
        parts = [f"{key.replace('_', ' ')} {bound:.15g}" for key, bound in self.bounds.items()]
        if self.one_of:
            parts.append(_either(self.one_of))
        if self.none_of:
            parts.append(f"not {_either(self.none_of)}")
        return " and ".join(parts)


EVERY_ANSWER = Condition()


def read_condition(value: object) -> Condition:
    """Read a label, a list of labels, or a table of bounds and `not`."""
    if isinstance(value, Condition):
        return value
    if not isinstance(value, dict):
        return Condition(_labels(value))
    for key, bound in value.items():
        if key not in _KEYS:
            raise ValueError(f'"{key}" is none of {", ".join(_KEYS)}.{did_you_mean(key, _KEYS)}')
        if key != "not" and not _is_number(bound):
            raise ValueError(f"`{key}` takes a number. For dates, use `since` and `until`.")
    if not value:
        raise ValueError(f"Give at least one of {', '.join(_KEYS)}.")
    bounds = {key: float(bound) for key, bound in value.items() if key != "not"}
    return Condition((), _labels(value["not"]) if "not" in value else (), **bounds)


def read_conditions(value: object) -> dict[str, Condition]:
    """Read a table that gives a condition for each of some columns."""
    if not isinstance(value, dict):
        raise ValueError('Give a table of columns and values, such as {site = ["A", "B"]}.')
    return {column: read_condition(kept) for column, kept in undotted(value).items()}


def read_level(value: Any) -> Level:
    """Read a number, or a range."""
    if _is_number(value):
        return float(value)
    if not (isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))):
        raise ValueError(
            "Give a number in the dataset's unit, without quotes; a range, such as [6.5, 8.5]; a"
            " table of those by group or statistic, such as {Lead = 2.5}; the name of a file,"
            ' such as "levels.csv"; or that of a column.'
        )
    if value[0] >= value[1]:
        raise ValueError("A range runs from its low end to its high end, as in [6.5, 8.5].")
    return float(value[0]), float(value[1])


def undotted(value: Any) -> Any:
    """Undo TOML's reading of a bare key such as PM2.5 as a table within a table."""
    if not isinstance(value, dict):
        return value
    flat: dict[str, object] = {}
    for key, item in value.items():
        if isinstance(item, dict) and item and not any(map(_resembles_key, item)):
            flat |= {f"{key}.{inner}": each for inner, each in undotted(item).items()}
        else:
            flat[label_of(key)] = item
    return flat


def _resembles_key(name: object) -> bool:
    return re.sub("[_-]", "", str(name).lower()) in (key.replace("_", "") for key in _KEYS)


def _read_success(value: object) -> Condition:
    return EVERY_ANSWER if value == "*" else read_condition(value)


def _read_flags(value: object) -> str | dict[str, Condition] | None:
    if isinstance(value, list | tuple | bool) or value == {}:
        raise ValueError('Name a column of flags, or give a condition, as in {remark = "absent"}.')
    return read_conditions(value) if isinstance(value, dict) else label_of(value) or None


def _read_thresholds(value: object, info: ValidationInfo) -> object:
    if isinstance(value, str) and (_FILE_NAME.search(value) or is_address(value)):
        return as_path(value, info)
    if isinstance(value, str) and _COLUMN_NAME.search(value):
        return value
    if isinstance(value, dict) and value:
        return {key: read_level(level) for key, level in undotted(value).items()}
    return value if value is None or isinstance(value, Path) else read_level(value)


Success = Annotated[Condition, PlainValidator(_read_success)]
Flags = Annotated[str | dict[str, Condition] | None, PlainValidator(_read_flags)]
Thresholds = Annotated[
    Level | dict[str, Level] | Path | str | None, PlainValidator(_read_thresholds)
]


def _is_number(value: object) -> bool:
    # math.isfinite would raise for a whole number that no float can hold.
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= _LARGEST


def _labels(value: object) -> tuple[str, ...]:
    items = as_list(value)
    if not items or any(isinstance(item, list | dict) for item in items):
        raise ValueError('List at least one value, such as ["A", "B"].')
    return tuple(map(label_of, items))


def _either(labels: tuple[str, ...]) -> str:
    more = len(labels) - _LABELS_SHOWN
    return " or ".join([*labels[:_LABELS_SHOWN], *([f"{more:,} more"] if more > 0 else [])])
