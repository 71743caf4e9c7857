"""The keys that say where the table is and how to read it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PrivateAttr, SecretStr, ValidationInfo, field_validator, model_validator

from .extent import ExtentKeys
from .keys import FilePath
from .labels import Label
from .patterns import resolve
from .time import TimeKeys

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
MARKS = {"point": ".", "comma": ","}
_ALIASES = {"whitespace": "space", "pipe": "bar", "\\t": "tab", "dot": "point", "period": "point"}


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

    @property
    def folder(self) -> Path:
        """Where relative paths start: the manifest's folder."""
        return self._folder

    @property
    def sheets(self) -> list[str]:
        return [self.sheet] if isinstance(self.sheet, str) else self.sheet or []

    def in_folder(self, folder: Path) -> Self:
        """Make the paths start at a folder."""
        moved = self.model_copy(update={"file": self.file and resolve(self.file, folder)})
        moved._folder = folder
        return moved

    @model_validator(mode="after")
    def _names_one_source(self) -> Self:
        if self.database is not None and self.file is not None:
            raise ValueError("`file` and `database` are two sources. Keep one.")
        if self.database is not None and self.query is None:
            raise ValueError('`database` needs `query`, such as query = "select * from results".')
        if self.database is not None and self.combine:
            raise ValueError("`combine` is for files and sheets. In a `query`, use UNION ALL.")
        if (len(self.sheets) > 1 or "*" in "".join(self.sheets)) and not self.combine:
            raise ValueError("To read several sheets as one table, set combine = true.")
        return self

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
