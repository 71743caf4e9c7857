"""What a source holds, read once so that what is hashed is what is analysed."""

from __future__ import annotations

import builtins
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import DataError, did_you_mean
from ...manifest.patterns import readable
from .caps import MAX_FILE_BYTES, check_size


@dataclass(frozen=True)
class DataFile:
    """A file, or the files to combine. A query's or a DataFrame's rows are an Arrow file."""

    name: str
    bytes: bytes = field(repr=False, compare=False)
    sha256: str
    parts: tuple[DataFile, ...] = ()
    thresholds: dict[str, DataFile] = field(default_factory=dict, compare=False)  # by path

    @classmethod
    def of(cls, name: str, content: builtins.bytes) -> DataFile:
        return cls(readable(name), content, hashlib.sha256(content).hexdigest())

    @classmethod
    def joined(cls, name: str, parts: Iterable[DataFile]) -> DataFile:
        files: list[DataFile] = []
        size = 0
        for part in parts:
            files.append(part)
            check_size(size := size + part.size, MAX_FILE_BYTES, f"Together, {name} is")
        listing = "".join(f"{part.sha256}  {part.name}\n" for part in files)  # as sha256sum's
        return cls(name, b"", hashlib.sha256(listing.encode()).hexdigest(), tuple(files))

    @property
    def size(self) -> int:
        return len(self.bytes) + sum(part.size for part in self.parts)

    @property
    def fingerprint(self) -> str:
        """Cover all that a report is built from: the data, their name and the thresholds."""
        return " ".join(f"{file.sha256} {file.name}" for file in (self, *self.thresholds.values()))


def read_file(path: Path, name: str | None = None) -> DataFile:
    """Read a data file, or raise DataError."""
    try:
        check_is_file(path)
        check_size(path.stat().st_size, MAX_FILE_BYTES, f"{readable(path.name)}: The file is")
        return DataFile.of(name or path.name, path.read_bytes())
    except OSError as error:
        raise DataError(
            f"{readable(path)} cannot be read: {error.strerror}. Check its permissions, and close"
            " any program that holds it open."
        ) from error


def check_is_file(path: Path) -> None:
    shown = readable(path)
    if path.is_symlink() and not path.exists():
        raise DataError(f"{shown} is a link to {readable(path.readlink())}, which does not exist.")
    if not path.exists():
        beside = [readable(other.name) for other in path.parent.glob("*")]
        raise DataError(
            f"{shown} does not exist.{did_you_mean(path.name, beside)}"
            " Correct `file`, which is relative to the manifest's folder."
        )
    if path.is_dir():
        raise DataError(
            f'{shown} is a folder. Name a file, or a pattern such as "{readable(path.name)}/*.csv".'
        )
    if not path.is_file():
        raise DataError(f"{shown} is a pipe or a device. Save the data as a file.")
