"""The keys that say where the numbers are and how to read them."""

from pathlib import Path
from typing import Literal

from .keys import Keys


class SourceKeys(Keys):
    file: Path
    column: str | None = None
    unit: str | None = None
    paired_with: str | None = None
    compare: str | None = None
    baseline: str | None = None
    cluster: str | None = None
    strata: str | None = None
    by: tuple[str, ...] = ()
    where: dict[str, tuple[str, ...]] = {}
    threshold: float | dict[str, float] | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    detected: str | None = None
    qualifier: str | None = None
    limit: str | None = None
    unit_column: str | None = None
    layout: Literal["wqp"] | None = None
