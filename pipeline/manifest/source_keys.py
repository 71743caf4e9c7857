"""The keys that say where the table is and how to read it."""

import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    SecretStr,
    ValidationInfo,
    field_validator,
)

from .keys import FilePath, Keys, Label, Listed
from .time_keys import TimeKeys

RESULT = "result"  # the column that holds the cells of a crosstab
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
MARKS = {"point": ".", "comma": ","}
_ALIASES = {"whitespace": "space", "pipe": "bar", "\\t": "tab", "dot": "point", "period": "point"}
_RowNumber = Annotated[int, Field(ge=0, le=10**6, strict=True)]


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
    ends = re.fullmatch(r" *([1-9]\d{0,9}) *: *(\d{0,10}) *", str(value))
    if not ends or int(ends[2] or ends[1]) < int(ends[1]):
        raise ValueError(
            'Give the first and the last row, as in "5:200", or the first, as in "5:".'
        )
    return RowRange(int(ends[1]), int(ends[2]) if ends[2] else None)


def _read_cell(value: object) -> CellAddress:
    parts = re.fullmatch(r"([A-Z]{1,3})([1-9]\d{0,5})", str(value).strip().upper())
    if not parts:
        raise ValueError('Give the first cell of results, such as "D5".')
    places = (26**at * (ord(char) - ord("A") + 1) for at, char in enumerate(reversed(parts[1])))
    return CellAddress(int(parts[2]) - 1, sum(places) - 1)


def _header_rows(rows: tuple[int, ...]) -> tuple[int, ...]:
    if 0 in rows and any(rows):
        raise ValueError("Rows are numbered from 1. Alone, header = 0 says that there is none.")
    return tuple(sorted(set(rows)))


class ExtentKeys(Keys):
    """Where in a sheet or a text file the table stands."""

    header: Annotated[Listed[_RowNumber], AfterValidator(_header_rows)] = ()
    rows: Annotated[RowRange, PlainValidator(_read_rows)] | None = None
    crosstab: Annotated[CellAddress, PlainValidator(_read_cell)] | None = None


class SourceKeys(ExtentKeys, TimeKeys):
    file: FilePath | None = None
    sheet: Label | list[Label] | None = None
    combine: bool = False
    query: str | None = None
    database: SecretStr | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    _folder: Path = PrivateAttr(Path())

    def model_post_init(self, context: Path | None) -> None:
        self._folder = context or Path()

    @property
    def folder(self) -> Path:
        """Where relative paths start: the manifest's folder."""
        return self._folder

    @property
    def sheets(self) -> list[str]:
        return [self.sheet] if isinstance(self.sheet, str) else self.sheet or []

    @field_validator("separator", "decimal", mode="before")
    @classmethod
    def _character(cls, value: object, info: ValidationInfo) -> object:
        if not isinstance(value, str):
            return value
        named = SEPARATORS if info.field_name == "separator" else MARKS
        character = named.get(_ALIASES.get(value.lower(), value.lower()), value)
        if len(character) != 1 or not character.isascii() or character in '"\r\n':
            raise ValueError(f"Give one character, or one of the words {', '.join(named)}.")
        return character

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str | None) -> str | None:
        try:
            "a".encode("utf-8" if value is None else value)
        except (LookupError, ValueError):
            raise ValueError('Name an encoding such as "utf-8", "utf-16" or "cp1250".') from None
        return value
