"""The keys that shape a report and leave its numbers alone."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from .keys import FilePath, Keys


class PresentationKeys(Keys):
    title: str | None = None
    label: str | None = None
    introduction: str | None = None
    # By default, the groups that stand out get full pages.
    details: Annotated[int, Field(ge=0, strict=True)] | Literal["all"] | None = Field(
        default=None, description='Give the number of groups to show in full, such as 20, or "all".'
    )
    list_data: bool = False


class ReportKeys(Keys):
    """The `[report]` table."""

    organisation: str | None = None
    author: str | None = None
    logo: FilePath | None = None
    accent: str | None = None
    paper: Literal["A4", "Letter"] = "A4"
    templates: FilePath | None = None
    date: datetime.date | None = None

    @property
    def files(self) -> list[Path]:
        """The logo and the templates, which no output may replace."""
        return [*filter(None, [self.logo]), *(self.templates.glob("*") if self.templates else ())]

    @field_validator("accent")
    @classmethod
    def _hex_colour(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if (match := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", value.strip().lower())) is None:
            raise ValueError('Give the colour in hexadecimal, such as "#1f5f8b".')
        return "#" + (match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1]))

    @field_validator("paper", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().capitalize() if isinstance(value, str) else value

    @field_validator("date", mode="before")
    @classmethod
    def _no_timestamp(cls, value: object) -> object:
        if isinstance(value, int | float):
            raise ValueError("Give a date such as 2026-03-31.")
        return value.date() if isinstance(value, datetime.datetime) else value
