"""`bootreport init`: a first manifest, for the user's files or for the examples."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import DataError, ManifestError
from ...manifest.ids import id_from, id_key
from ...manifest.paths import expand, is_pattern, readable, stem_of
from ..ambiguity import toml
from ..readers.files import read_file

if TYPE_CHECKING:
    from .proposal import Proposal

_NAME = "manifest.toml"
_OPENING = """\
# Each [[dataset]] becomes one report. `bootreport check` shows how the files are understood,
# and `bootreport run` builds the reports. Remove a leading # to use a line.

[defaults]                        # for every dataset that does not say otherwise
# statistics = ["mean"]           # or "median", "p90", "sd", "geometric_mean", ...
level = 0.95
# side = "upper"                  # for an upper confidence limit alone"""
_SUGGESTIONS = {
    "title": '# title = "What was measured, and where"',
    "unit": '# unit = "mg/kg"',
    "threshold": "# threshold = 10                  # judge the result against this level",
}


def write_starter(files: Sequence[Path], folder: Path) -> list[Path]:
    """Write a manifest into a folder, and return the paths written. Nothing is overwritten."""
    if os.path.lexists(folder / _NAME):
        raise ManifestError(
            f"{folder / _NAME} exists already and was left as it is. Add a [[dataset]] to it, or"
            " run `bootreport init` in another folder."
        )
    contents = {_NAME: _manifest_for(files, folder).encode()} if files else _examples(folder)
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            with (folder / name).open("xb") as file:
                written.append(folder / name)
                file.write(content)
    except OSError as error:
        for path in written:
            path.unlink()
        raise ManifestError(
            f"{error.filename or folder} cannot be written: {error.strerror}."
            " Run `bootreport init` in another folder."
        ) from None
    return written


def _examples(folder: Path) -> dict[str, bytes]:
    contents = {}
    for example in sorted(resources.files("bootreport.examples").iterdir(), key=str):
        if not example.name.endswith((".toml", ".csv", ".md")):
            continue
        content, target = example.read_bytes(), folder / example.name
        if not os.path.lexists(target):
            contents[example.name] = content
        elif not target.is_file() or target.read_bytes() != content:
            raise ManifestError(
                f"{target} exists already, and the examples have another file of that name."
                " Nothing was written. Run `bootreport init` in an empty folder."
            )
    return contents


def _manifest_for(files: Sequence[Path], folder: Path) -> str:
    from .proposal import propose

    paths: list[Path] = []
    for given in map(Path, files):  # the shells of Windows pass a pattern on as it is
        matches = expand(given) if is_pattern(given) else {}
        paths += matches.values() or [given]
    entries, failures, taken = [], [], set[str]()
    for path in dict.fromkeys(paths):
        file = _as_seen_from(folder, path)
        try:
            if re.search(r"[\\\x00-\x1f\udc80-\udcff]", file):
                raise DataError("A manifest cannot spell this name. Rename it.")
            proposals = propose(read_file(path))
        except DataError as error:
            name = readable(path.name)
            failures.append(str(error) if name in str(error) else f"{name}: {error}")
            continue
        any_sound = any(proposal.fault is None for proposal in proposals)
        for proposal in proposals:
            sheet = [proposal.keys["sheet"]] if len(proposals) > 1 else []
            name = _unique(id_from(" ".join([stem_of(Path(path.name)), *sheet])), taken)
            entry = _entry({"id": name, "file": file}, proposal)
            entries.append(_commented(entry) if proposal.fault and any_sound else entry)
    if failures:
        raise ManifestError("\n".join([*failures, "No manifest was written."]))
    return "\n\n".join([_OPENING, *entries]) + "\n"


def _as_seen_from(folder: Path, path: Path) -> str:
    inside = path.parent.resolve().is_relative_to(folder.resolve())
    if path.is_absolute() and not inside:
        return path.as_posix()
    return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()


def _unique(name: str, taken: set[str]) -> str:
    free, number = name, 1
    while id_key(free) in taken:
        number += 1
        free = f"{name}-{number}"
    taken.add(id_key(free))
    return free


def _entry(location: dict[str, str], proposal: Proposal) -> str:
    keys = proposal.keys.copy()
    measures = keys.pop("measure", [])
    lines = ["[[dataset]]", *(f"{key} = {toml(value)}" for key, value in location.items())]
    for key, value in keys.items():
        lines.append(f"{key} = {toml(value)}".ljust(32) + f"  {_commented(proposal.reasons[key])}")
    if proposal.fault:
        lines.append(_commented(f"To be settled before this can be built:\n{proposal.fault}"))
    lines += map(_commented, proposal.remarks)
    lines += [line for key, line in _SUGGESTIONS.items() if key not in keys]
    for measure in measures:
        lines += ["", "[[dataset.measure]]", *(f"{k} = {toml(v)}" for k, v in measure.items())]
    return "\n".join(lines)


def _commented(text: str) -> str:
    lines = ("".join(filter(str.isprintable, line)) for line in text.splitlines())
    return "\n".join(f"# {line}" for line in lines)
