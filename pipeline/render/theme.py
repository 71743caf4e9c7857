"""The look of a run's reports, read once so that workers need no files."""

from __future__ import annotations

import datetime
import io
import os
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ManifestError, did_you_mean
from .figures.svg import data_uri

if TYPE_CHECKING:
    from ..manifest import ReportKeys

TEMPLATES = Path(import_module("..templates", __package__).__path__[0])
OURS = "bootreport/"  # the prefix by which a user's template names the standard one
_TEMPLATE_SUFFIXES = (".html", ".css", ".js", ".jinja", ".j2", ".txt")
_IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
_LARGEST_IMAGE = 2_000_000


@dataclass(frozen=True)
class Theme:
    """Equal themes give equal reports, and have the same `repr`."""

    organisation: str | None = None
    author: str | None = None
    accent: str = "#1b5583"
    paper: str = "A4"
    date: datetime.date | None = None
    logo: str | None = None  # like every image here, a data URI
    templates: dict[str, str] = field(default_factory=dict)  # the user's, by sorted name
    assets: dict[str, str] = field(default_factory=dict)  # the images beside them


def read_theme(keys: ReportKeys) -> Theme:
    """Read the logo and the templates that the manifest names, and settle the date."""
    files = {} if keys.templates is None else _files_in(keys.templates)
    return Theme(
        organisation=keys.organisation,
        author=keys.author,
        accent=keys.accent or Theme.accent,
        paper=keys.paper,
        date=keys.date or _source_date(),
        logo=None if keys.logo is None else _read_image(keys.logo, "logo"),
        templates={} if keys.templates is None else _read_templates(keys.templates, files),
        assets={
            name: _read_image(path, "templates")
            for name, path in files.items()
            if path.suffix.lower() in _IMAGE_TYPES
        },
    )


def own_templates() -> dict[str, Path]:
    return {path.name: path for path in TEMPLATES.iterdir() if path.suffix in _TEMPLATE_SUFFIXES}


def _source_date() -> datetime.date | None:
    if not (seconds := os.environ.get("SOURCE_DATE_EPOCH")):
        return None
    try:
        return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise ManifestError(
            f'SOURCE_DATE_EPOCH is "{seconds}". Set it to the seconds since 1970, or unset it.'
        ) from None


def _read_image(path: Path, key: str) -> str:
    if path.suffix.lower() not in _IMAGE_TYPES:
        raise ManifestError(f"[report] {key}: save {path} as PNG, JPEG, GIF, WebP or SVG.")
    try:
        if path.stat().st_size > _LARGEST_IMAGE:
            raise ManifestError(
                f"[report] {key}: {path} is over 2 MB, and every report would hold a copy."
                " Save it about 600 pixels wide."
            )
        content = path.read_bytes()
    except OSError as error:
        raise ManifestError(
            f"[report] {key}: cannot read {path} ({error.strerror})."
            " Give its path from the manifest's folder."
        ) from None
    if not _is_image(content, vector=path.suffix.lower() == ".svg"):
        raise ManifestError(
            f"[report] {key}: {path} is damaged, or is not the kind of image that its name says."
            " Export it again."
        )
    return data_uri(content, _IMAGE_TYPES[path.suffix.lower()])


def _is_image(content: bytes, vector: bool) -> bool:
    try:
        if vector:
            from xml.etree import ElementTree

            return ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
        from PIL import Image

        Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")).load()
    except Exception:  # each decoder has errors of its own
        return False
    return True


def _files_in(folder: Path) -> dict[str, Path]:
    if not os.path.isdir(folder):  # noqa: PTH112  # Path.is_dir raises under a closed folder
        raise ManifestError(
            f"[report] templates: {folder} is not a folder."
            " Give its path from the manifest's folder."
        )
    named = sorted((path.relative_to(folder).as_posix(), path) for path in folder.rglob("*"))
    return {name: path for name, path in named if "/." not in f"/{name}" and path.is_file()}


def _read_templates(folder: Path, files: dict[str, Path]) -> dict[str, str]:
    import jinja2

    templates = {}
    for name, path in files.items():
        if path.suffix not in _TEMPLATE_SUFFIXES:
            continue
        try:
            templates[name] = path.read_text(encoding="utf-8-sig")
            jinja2.Environment().parse(templates[name])
        except (OSError, UnicodeDecodeError) as error:
            raise ManifestError(
                f"[report] templates: cannot read {path} ({error}). Save it as UTF-8 text."
            ) from None
        except jinja2.TemplateSyntaxError as error:
            raise ManifestError(
                f"[report] templates: {path}, line {error.lineno}: {error.message}"
            ) from None
    ours = sorted(own_templates())
    if templates and not set(templates).intersection(ours):
        raise ManifestError(
            f"[report] templates: nothing in {folder} would be used. Name a file after the one it"
            f" changes: {', '.join(ours)}.{did_you_mean(next(iter(templates)), ours)}"
        )
    return templates
