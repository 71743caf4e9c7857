"""The forms that `threshold` can take."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator

from ..model.results import Level
from .conditions import is_number, undotted
from .patterns import check_path


def read_level(value: Any) -> Level:
    """Read a number, or a range."""
    if is_number(value):
        return float(value)
    if not (isinstance(value, list | tuple) and len(value) == 2 and all(map(is_number, value))):
        raise ValueError(
            "Give a number in the dataset's unit, without quotes; a range, such as [6.5, 8.5]; a"
            " table of those by group or statistic, such as {Lead = 2.5}; or the name of a file,"
            ' such as "levels.csv".'
        )
    if value[0] >= value[1]:
        raise ValueError("A range runs from its low end to its high end, as in [6.5, 8.5].")
    return float(value[0]), float(value[1])


def _read_thresholds(value: object) -> Level | dict[str, Level] | Path | None:
    if value is None or isinstance(value, Path):
        return value
    if isinstance(value, str) and re.search(r"\.[A-Za-z]\w*$", value):
        return check_path(Path(value))
    if value and isinstance(value, dict):
        return {key: read_level(level) for key, level in undotted(value)}
    return read_level(value)


Thresholds = Annotated[Level | dict[str, Level] | Path | None, PlainValidator(_read_thresholds)]
