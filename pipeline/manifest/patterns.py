"""Paths in the manifest, and the files that a pattern stands for."""

import glob
import os
import re
from pathlib import Path

_WILDCARD = re.compile(r"[*?]|\[.+\]")


def resolve(written: str | Path, folder: Path) -> Path:
    text = str(written).strip().replace("\\", "/")
    # Path.expanduser would raise for a file whose name only starts with a tilde.
    return folder / os.path.expanduser(text)  # noqa: PTH111


def is_pattern(written: str | Path, folder: Path) -> bool:
    # A file may well be called "results [final].csv".
    return bool(_WILDCARD.search(str(written))) and not os.path.exists(resolve(written, folder))  # noqa: PTH110


def expand(pattern: str | Path, folder: Path) -> dict[str, Path]:
    """Return the matching files, each under a name that tells it from the others."""
    relative = resolve(pattern, Path())
    fixed = next(at for at, part in enumerate((*relative.parts, "*")) if _WILDCARD.search(part))
    found = [
        Path(match)
        for match in sorted(glob.glob(str(relative), root_dir=folder, recursive=True))  # noqa: PTH207
        # Excel keeps a lock file, ~$name.xlsx, beside an open workbook.
        if (folder / match).is_file() and not Path(match).name.startswith("~$")
    ]
    names = {Path(*match.parts[fixed:]): folder / match for match in found}
    stems = {stem_of(name): path for name, path in names.items()}
    if len(stems) == len(names):
        return stems
    return {name.as_posix(): path for name, path in names.items()}


def stem_of(path: Path) -> str:
    return re.sub(r"(\.\w+)?(\.gz)?$", "", path.as_posix(), count=1, flags=re.IGNORECASE)
