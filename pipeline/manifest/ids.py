"""Dataset ids, which name files in the output folder on any file system."""

import re
import unicodedata
from pathlib import Path

from .paths import check_path

MAX_ID_BYTES = 120
# The files that cover all datasets, and the devices of Windows.
_RESERVED = re.compile(r"index|results|run|(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def id_key(name: str) -> str:
    """Return what two ids share if some file system would take them for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def id_from(text: str) -> str:
    """Make a valid id that resembles a text, such as a file's name."""
    kept = "".join(char if _is_allowed(char) else " " for char in text)
    name = "-".join(kept.split()).encode()[: MAX_ID_BYTES - 10].decode(errors="ignore")
    name = re.sub(r"\.{2,}", ".", re.sub(r"-{2,}", "-", name)).strip(".-")
    return f"data-{name}".rstrip("-") if not name or _RESERVED.fullmatch(id_key(name)) else name


def check_id(name: str) -> str:
    advice = f'Choose another, such as "{id_from(name)}".'
    if _RESERVED.fullmatch(id_key(name)):
        raise ValueError(f"This name is taken, by the batch's own files or by Windows. {advice}")
    if len(name.encode()) > MAX_ID_BYTES:
        raise ValueError(f"An id is at most {MAX_ID_BYTES} bytes long. Choose a shorter one.")
    if not re.fullmatch(r"[^-. ](.*[^. ])?", name) or not all(map(_is_allowed, name.split(" "))):
        raise ValueError(
            "An id names the output files, so it holds only letters, digits and _, with spaces,"
            f" hyphens or points between them. {advice}"
        )
    check_path(Path(name))
    return name


def _is_allowed(text: str) -> bool:
    return all(char in "_-." or unicodedata.category(char)[0] in "LMN" for char in text)
