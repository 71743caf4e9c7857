"""The forms that `threshold` can take."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from ..model.results import Level
from .conditions import is_number, undotted
from .patterns import check_not_address, check_path


def read_level(value: Any) -> Level:
    """Read a number, or a range."""
    if is_number(value):
        return float(value)
    if not (isinstance(value, list | tuple) and len(value) == 2 and all(map(is_number, value))):
        raise ValueError(
            "Give a number in the dataset's unit, without quotes; a range, such as [6.5, 8.5]; a"
            " table of those by group or statistic, such as {Lead = 2.5}; the name of a file,"
            ' such as "levels.csv"; or that of a column.'
        )
    if value[0] >= value[1]:
        raise ValueError("A range runs from its low end to its high end, as in [6.5, 8.5].")
    return float(value[0]), float(value[1])


def _read_thresholds(value: object) -> Level | dict[str, Level] | Path | str | None:
    check_not_address(value)
    if value is None or isinstance(value, Path):
        return value
    if isinstance(value, str) and re.search(r"(?i)\.([a-z]\w{0,3}|parquet|feather|arrow)$", value):
        return check_path(Path(value))
    if isinstance(value, str) and re.search(r"^[^\W\d]|[^\W\d]{6}", value):  # and not "10 mg/L"
        return value
    if value and isinstance(value, dict):
        return {key: read_level(level) for key, level in undotted(value)}
    return read_level(value)


Thresholds = Annotated[
    Level | dict[str, Level] | Path | str | None, PlainValidator(_read_thresholds)
]
