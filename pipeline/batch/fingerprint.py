"""Hashes of everything that decides a report's bytes. Timestamps and folders play no part."""

import dataclasses
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from .. import __name__ as package
from ..render.theme import TEMPLATES


def hash_of(*parts: object) -> str:
    return sha256(json.dumps(parts, default=_plain).encode()).hexdigest()


@cache
def program_hash() -> str:
    """Hash bootreport's code and templates, and the versions of the libraries that it names."""
    contents = {
        (path.name, path.read_bytes())
        for path in (*Path(__file__).parents[1].rglob("*.py"), *TEMPLATES.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    return hash_of(sorted(contents), sorted(_library_versions()))


def _library_versions() -> Iterator[tuple[str, str]]:
    for requirement in metadata.requires(package) or ():
        if "extra ==" not in requirement:
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                yield name, metadata.version(name)


def _plain(value: Any) -> object:
    if isinstance(value, bytes):
        return sha256(value).hexdigest()
    if hasattr(value, "tobytes") and value.dtype != object:
        return sha256(value.tobytes()).hexdigest()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Path):
        return value.name
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)
