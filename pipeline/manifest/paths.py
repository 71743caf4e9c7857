"""Paths in the manifest, and the files that a pattern stands for."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .secrets import is_address

_WILDCARD = re.compile(r"[*?]|\[.+\]")


def resolve(written: str, folder: Path) -> Path:
    """Start a path at a folder, or raise ValueError for what is no path."""
    if is_address(written):  # messages would show it, with its password
        raise ValueError(
            "This is an address, not a path. Download the file first, or give a database's URL"
            " under `database`."
        )
    return check_path(folder / with_home(written.strip().replace("\\", "/")))


def with_home(path: str | os.PathLike[str]) -> Path:
    # Path.expanduser would raise for a file whose name only starts with a tilde.
    with suppress(ValueError):
        path = os.path.expanduser(path)  # noqa: PTH111
    return Path(path)


def check_path(path: Path) -> Path:
    """Raise ValueError for what the system cannot take as a path."""
    if "\0" in str(path):
        raise ValueError("A path cannot hold the character NUL.")
    try:
        os.fsencode(path)
    except UnicodeError:
        raise ValueError("This locale cannot spell it as a file name. Set PYTHONUTF8=1.") from None
    return path


def is_pattern(path: Path) -> bool:
    # A file or its folder may well be called "results [final]".
    return not os.path.exists(path) and bool(_WILDCARD.search(str(path.relative_to(_root(path)))))  # noqa: PTH110


def expand(pattern: Path) -> dict[str, Path]:
    """Return the matching files in natural order, each under its path from the first wildcard.

    A broken link or a folder that cannot be searched counts as a match, so that reading it fails:
    to pass over it would leave data out unseen.
    """
    root = _root(pattern)
    relative = pattern.relative_to(root)
    matches = [
        match
        for match in _glob(relative, root)
        # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
        if not os.path.isdir(root / match) and not match.name.startswith("~$")  # noqa: PTH112
    ]
    names = {match.as_posix() for match in (*matches, *_closed(relative, root))}
    ordered = sorted(names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))
    return {name: root / name for name in ordered}


def _closed(pattern: Path, root: Path) -> Iterator[Path]:
    """Yield the rest of the pattern under each folder that `glob` would pass over in silence."""
    for level in pattern.parents:
        rest = pattern.relative_to(level)
        needed = os.X_OK | (os.R_OK if _WILDCARD.search(rest.parts[0]) else 0)
        for folder in _glob(level, root):
            if os.path.isdir(root / folder) and not os.access(root / folder, needed):  # noqa: PTH112
                yield folder / rest


def _glob(pattern: Path, root: Path) -> Iterator[Path]:
    return map(Path, glob.glob(str(pattern), root_dir=root, recursive=True))  # noqa: PTH207


def _root(path: Path) -> Path:
    return next(filter(os.path.isdir, path.parents), Path(path.anchor))


def readable(name: str | Path) -> str:
    """Spell a file's name as text. Bytes that are not UTF-8 are from an older, Latin-1 system."""
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), str(name))


def stem_of(path: Path) -> str:
    return re.sub(r"(\.\w+)?(\.gz|\.zip)?$", "", path.as_posix(), count=1, flags=re.IGNORECASE)
