"""The keys that shape a report and leave its numbers alone."""

import datetime
import re
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from .keys import FilePath, Keys


class PresentationKeys(Keys):
    title: str | None = None
    label: str | None = None
    introduction: str | None = None
    details: int | Literal["all"] | None = None  # groups that get a page; None: those that need one
    list_data: bool = False

    @field_validator("details", mode="before")
    @classmethod
    def _count_or_all(cls, value: object) -> object:
        if value not in ("all", None) and (type(value) is not int or value < 0):
            raise ValueError('give the number of groups to show in full, such as 20, or "all"')
        return value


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
            raise ValueError('give the colour in hexadecimal, such as "#1f5f8b"')
        return "#" + (match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1]))

    @field_validator("paper", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().capitalize() if isinstance(value, str) else value

    @field_validator("date", mode="before")
    @classmethod
    def _no_timestamp(cls, value: object) -> object:
        if isinstance(value, int | float):
            raise ValueError("give the date as year-month-day, such as 2026-03-31")
        return value.date() if isinstance(value, datetime.datetime) else value
