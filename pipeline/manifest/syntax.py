"""From the manifest file to TOML tables, however it was typed and saved."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ..errors import ManifestError
from .decoding import encoding_of
from .secrets import before_address

MAX_MANIFEST_BYTES = 16 * 2**20
_QUOTED_PATH = re.compile(
    r'(?m)^([ \t]*(?:file|logo|templates|threshold)[ \t]*=[ \t]*")([^"\n]*)(?=")'
)
_BACKSLASH = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
# What comes along from a web page: code fences, and no-break spaces around a key.
_PASTED = re.compile(r"\A```\w*$|^```\s*\Z|^(?=.*\u00a0)[ \u00a0]*\w+[ \u00a0]*=[ \u00a0]*", re.M)
_TOML_RULES = (
    'Write each key once, as key = "text". Text, and names with spaces or signs, need straight'
    " quotes, or single ones around a backslash. Numbers take a decimal point, as in 0.95; true and"
    " false are in lower case; and every dataset starts with [[dataset]]."
)
_FOR_DATA = "If it holds data, `bootreport init FILE` writes a manifest for it."


def read_tables(path: Path) -> dict[str, Any]:
    text = _read_text(path)
    # To TOML the \n of "data\new.csv" is a line break, and the \s of "data\soil.csv" an error.
    repaired = _QUOTED_PATH.sub(lambda found: found[1] + _BACKSLASH.sub("/", found[2]), text)
    repaired = _PASTED.sub(
        lambda found: "" if "`" in found[0] else " ".join(found[0].split()), repaired
    )
    try:
        return tomllib.loads(repaired)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().split("\n")[-1]
        raise ManifestError(
            f"{path} is not valid TOML: {error}. The line is: {before_address(line.strip())[:120]}"
            f"\n{_TOML_RULES if 'dataset]' in text else _FOR_DATA}"
        ) from None


def _read_text(path: Path) -> str:
    if not path.is_file():
        state = "is not a file" if path.exists() else "does not exist"
        raise ManifestError(
            f"{path} {state}. Name a manifest, or write one with `bootreport init`."
        )
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise ManifestError(f"{path} is over {MAX_MANIFEST_BYTES >> 20} MiB. {_FOR_DATA}")
    content = path.read_bytes()
    if (encoding := encoding_of(content)) is None:
        raise ManifestError(f"{path} is not a text file. {_FOR_DATA}")
    return re.sub(r"\r+\n?", "\n", content.decode(encoding, "replace").lstrip("\ufeff"))
