"""Where a table's rows came from, and the time that they cover."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SourcePart:
    """A file or sheet of a combined table, whose rows are numbered on from part to part."""

    name: str
    sha256: str
    offset: int  # its own row 1 is the table's row `offset + 1`
    reading: dict[str, str]


@dataclass(frozen=True)
class Period:
    label: str
    first: str  # its first day
    last: str
    rows: int  # in use; 0 for an empty period
    complete: bool  # False where the data begin or end within it


@dataclass(frozen=True)
class Timespan:
    column: str
    first: str  # an ISO date, with the time of day if the data have one; or a number
    last: str
    dated: bool  # False for a column of numbers
    asked: bool  # False for a table's only column of dates, used without `time`
    periods: tuple[Period, ...] = ()  # in order, without a gap

    def filled(self, withheld: Container[str | None]) -> list[Period]:
        """List the periods that have data. One that is withheld has, though no row is in use."""
        return [period for period in self.periods if period.rows or period.label in withheld]


def spelt(time: np.datetime64 | np.float64) -> str:
    """Write a date as in ISO 8601, with its time of day if it has one; or a number."""
    if time.dtype.kind != "M":
        return f"{time:.15g}"
    return str(time.astype("datetime64[s]")).replace("T", " ").removesuffix(" 00:00:00")


def name_row(row: int, parts: Sequence[SourcePart] = ()) -> str:
    """Return a row's number as its own file has it: "7", or "7 of monday.csv"."""
    if not parts:
        return str(row)
    part = parts[bisect_left(parts, row, key=lambda part: part.offset) - 1]
    return f"{row - part.offset} of {part.name}"
