"""The look of a run's reports, read once so that workers need no files."""

from __future__ import annotations

import datetime
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ManifestError

if TYPE_CHECKING:
    from ..manifest import ReportKeys

_TEMPLATE_SUFFIXES = (".html", ".css", ".jinja", ".j2", ".svg", ".txt")
_LOGO_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
_LARGEST_LOGO = 2_000_000


@dataclass(frozen=True)
class Theme:
    """Equal themes give equal reports, and have the same `repr`."""

    organisation: str | None = None
    author: str | None = None
    accent: str = "#1b5583"
    paper: str = "A4"
    date: datetime.date | None = None
    logo: bytes | None = None
    logo_type: str | None = None
    templates: dict[str, str] = field(default_factory=dict)  # the user's, by sorted name


def read_theme(keys: ReportKeys) -> Theme:
    """Read the logo and the templates that the manifest names, and settle the date."""
    return Theme(
        organisation=keys.organisation,
        author=keys.author,
        accent=keys.accent or Theme.accent,
        paper=keys.paper,
        date=keys.date or _source_date(),
        logo=None if keys.logo is None else _read_logo(keys.logo),
        logo_type=None if keys.logo is None else _LOGO_TYPES[keys.logo.suffix.lower()],
        templates={} if keys.templates is None else _read_templates(keys.templates),
    )


def _source_date() -> datetime.date | None:
    if not (seconds := os.environ.get("SOURCE_DATE_EPOCH")):
        return None
    try:
        return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise ManifestError(
            f'SOURCE_DATE_EPOCH is "{seconds}". Set it to the seconds since 1970, or unset it.'
        ) from None


def _read_logo(path: Path) -> bytes:
    if path.suffix.lower() not in _LOGO_TYPES:
        raise ManifestError(f"[report] logo: save {path} as PNG, JPEG, GIF, WebP or SVG.")
    try:
        if path.stat().st_size > _LARGEST_LOGO:
            raise ManifestError(
                f"[report] logo: {path} is over 2 MB, and every report would hold a copy."
                " Save it about 600 pixels wide."
            )
        return path.read_bytes()
    except OSError as error:
        raise ManifestError(
            f"[report] logo: cannot read {path} ({error.strerror})."
            " Give its path from the manifest's folder."
        ) from None


def _read_templates(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise ManifestError(
            f"[report] templates: {folder} is not a folder. Give its path from the manifest's folder."
        )
    templates = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.suffix in _TEMPLATE_SUFFIXES and "/." not in f"/{name}":
            try:
                templates[name] = path.read_text(encoding="utf-8-sig")
            except (OSError, UnicodeDecodeError) as error:
                raise ManifestError(
                    f"[report] templates: cannot read {path} ({error}). Save it as UTF-8 text."
                ) from None
    return templates
