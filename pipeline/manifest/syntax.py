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
_HINTS = (
    (r"[“”‘’„]", 'Use straight quotes ("), not the curly ones of a word processor.'),
    (r"\u00a0", "Retype its spaces: one of them is a no-break space."),
    (r"^\[+\s*dataset", "Start every dataset with [[dataset]], in double brackets."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*-?\d+,\d", "Write numbers with a decimal point and no commas."),
    (r"=\s*-?\.\d", "Write a zero before the decimal point."),
    (r"=\s*[\d.]+\s*%", "Write a share as a fraction, such as 0.95."),
    (r'=\s*"[^"]*\\', "Put text that holds a backslash in single quotes."),
    (r"""^[\w-]+\s*=[\s\[]*[^\s\d"'\[{+-]""", 'Put text in quotes, as in column = "lead".'),
    (r"""\{[^}]*[^\w\s"'=,.{}\[\]-]|[{,]\s*\w+ \w""", 'Put each name in quotes: {"Total N" = 2}.'),
    (r"^[\w-]+\s*:", 'Write a key and its value as key = "value".'),
)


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
        raise ManifestError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None


def _read_text(path: Path) -> str:
    if not path.is_file():
        disguised = path.with_name(f"{path.name}.txt")
        if disguised.is_file():
            raise ManifestError(f"{path} does not exist, but {disguised.name} does. Rename it.")
        state = "is not a file" if path.exists() else "does not exist"
        raise ManifestError(
            f"{path} {state}. Name a manifest, or write one with `bootreport init`."
        )
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise ManifestError(
            f"{path} is larger than a manifest may be ({MAX_MANIFEST_BYTES >> 20} MiB)."
            " If it holds data, `bootreport init FILE` writes a manifest for it."
        )
    content = path.read_bytes()
    if (encoding := encoding_of(content)) is None:
        raise ManifestError(
            f"{path} is not a text file. If it holds data, `bootreport init FILE` writes a"
            " manifest for it."
        )
    return re.sub(r"\r+\n?", "\n", content.decode(encoding, "replace").lstrip("\ufeff"))


def _explain(complaint: str, text: str) -> str:
    if (place := re.search(r"line (\d+)", complaint)) is None:
        line = text.rstrip().rpartition("\n")[2].strip()
    else:
        line = text.split("\n")[int(place[1]) - 1].strip(" \t")
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    if not hint and "overwrite" in complaint:
        hint = "This key is given twice. Remove one, or start a new [[dataset]] between them."
    if not hint and "[[dataset]]" not in text:
        hint = "If this file holds data, `bootreport init FILE` writes a manifest for it."
    return f"{complaint}. The line is: {before_address(line)[:120]}\n{hint}".rstrip()
