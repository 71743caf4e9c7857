"""The keys that say where in a sheet or a text file the table stands."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from .keys import Keys

RESULT = "result"  # the column that holds the cells of a crosstab


class RowRange(NamedTuple):
    """Rows as an editor numbers them, with both ends included."""

    first: int
    last: int | None

    def __str__(self) -> str:
        return f"{self.first}:{self.last or ''}"

    @property
    def reason(self) -> str:
        return f"outside rows {self}"

    def holds(self, row: int) -> bool:
        return self.first <= row <= (self.last or row)


class CellAddress(NamedTuple):
    """Counted from zero: D5 is row 4 and column 3."""

    row: int
    column: int

    def __str__(self) -> str:
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row + 1}"


def _read_rows(value: object) -> RowRange:
    if isinstance(value, RowRange):
        return value
    ends = re.fullmatch(r" *([1-9]\d{0,9}) *: *(\d{0,10}) *", str(value))
    if not ends or int(ends[2] or ends[1]) < int(ends[1]):
        raise ValueError(
            'Give the first and the last row, as in "5:200", or the first, as in "5:".'
        )
    return RowRange(int(ends[1]), int(ends[2]) if ends[2] else None)


def _read_cell(value: object) -> CellAddress:
    if isinstance(value, CellAddress):
        return value
    parts = re.fullmatch(r"([A-Z]{1,3})([1-9]\d{0,5})", str(value).strip().upper())
    if not parts:
        raise ValueError('Give the first cell of results, such as "D5".')
    places = (26**at * (ord(char) - ord("A") + 1) for at, char in enumerate(reversed(parts[1])))
    return CellAddress(int(parts[2]) - 1, sum(places) - 1)


def _ascending(value: object) -> object:
    rows: Any = value if isinstance(value, list | tuple) else [value]
    return sorted({*rows}, key=int) if all(type(row) is int for row in rows) else rows


class ExtentKeys(Keys):
    header: Annotated[
        tuple[Annotated[int, Field(ge=0, le=10**6, strict=True)], ...], BeforeValidator(_ascending)
    ] = ()
    rows: Annotated[RowRange, PlainValidator(_read_rows)] | None = None
    crosstab: Annotated[CellAddress, PlainValidator(_read_cell)] | None = None

    @model_validator(mode="after")
    def _extent_makes_sense(self) -> Self:
        if self.crosstab and self.header:
            raise ValueError("A `crosstab` takes its titles from the rows above. Remove `header`.")
        if len(self.header) > 1 and not self.header[0]:
            raise ValueError("Rows are numbered from 1. Alone, header = 0 says that there is none.")
        if self.header and self.rows and self.rows.first <= self.header[-1]:
            raise ValueError(
                f'The data start under the header. Set rows = "{self.header[-1] + 1}:".'
            )
        return self
