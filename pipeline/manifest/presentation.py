"""The keys that shape a report and leave its numbers alone."""

import datetime
from pathlib import Path
from typing import Literal

from .keys import Keys


class PresentationKeys(Keys):
    title: str | None = None
    label: str | None = None
    introduction: str | None = None


class ReportKeys(Keys):
    """The `[report]` table."""

    organisation: str | None = None
    author: str | None = None
    logo: Path | None = None
    accent: str | None = None
    paper: Literal["A4", "Letter"] = "A4"
    templates: Path | None = None
    date: datetime.date | None = None
