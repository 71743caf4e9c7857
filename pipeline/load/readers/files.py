"""What a source holds, read once so that what is hashed is what is analysed."""

from __future__ import annotations

import builtins
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import DataError, did_you_mean
from ...manifest.paths import readable
from ...manifest.secrets import is_address
from ..caps import MAX_FILE_BYTES, check_size


@dataclass(frozen=True)
class DataFile:
    """A file, or the files to combine. A query's or a DataFrame's rows are an Arrow file."""

    name: str
    bytes: bytes = field(repr=False, compare=False)
    sha256: str
    parts: tuple[DataFile, ...] = ()
    catalog: builtins.bytes = field(default=b"", repr=False, compare=False)  # a SAS file's labels
    query: str | None = None  # that these rows answer
    moment: str = ""  # when it was read, for a query that asks the clock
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
        files = " ".join(f"{file.sha256} {file.name}" for file in (self, *self.thresholds.values()))
        catalogs = b"".join(file.catalog for file in (self, *self.parts))
        return files + (hashlib.sha256(catalogs).hexdigest() if catalogs else "") + self.moment


def read_file(path: Path, name: str | None = None) -> DataFile:
    """Read a data file, or raise DataError."""
    try:
        check_is_file(path)
        check_size(path.stat().st_size, MAX_FILE_BYTES, f"{readable(path.name)}: The file is")
        data_file = DataFile.of(name or path.name, path.read_bytes())
        if path.suffix.lower() == ".sas7bdat":
            beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
            if catalog := next(filter(Path.is_file, beside), None):
                return replace(data_file, catalog=catalog.read_bytes())
        return data_file
    except OSError as error:
        raise DataError(
            f"{readable(path)} cannot be read: {error.strerror}. Check its permissions, and close"
            " any program that holds it open."
        ) from error


@contextmanager
def explaining(fault: str, remedy: str) -> Iterator[None]:
    """Raise DataError for what a library cannot read. Each has errors of its own."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise DataError(f"{fault} ({error}). {remedy}") from None


def database_kind(start: bytes) -> str | None:
    """Tell a database's file by its first bytes."""
    if start.startswith(b"SQLite format 3\0"):
        return "SQLite"
    return "DuckDB" if start[8:12] == b"DUCK" and b"\0" in start[:20] else None


def first_bytes(path: Path) -> bytes:
    with suppress(OSError):  # reading the file will say what is wrong
        if path.is_file():
            with path.open("rb") as file:
                return file.read(20)
    return b""


def check_is_file(path: Path) -> None:
    shown = readable(path)
    if not path.exists() and is_address(path.as_posix()):  # which may hold a password
        raise DataError("An address was given in place of a file. Download the file first.")
    if not path.exists():
        beside = [readable(other.name) for other in path.parent.glob("*")]
        raise DataError(
            f"{shown} does not exist.{did_you_mean(path.name, beside)}"
            " Correct `file`, which is relative to the manifest's folder."
        )
    if not path.is_file():
        raise DataError(
            f'{shown} is a folder, a pipe or a device. Name a file, or a pattern such as "*.csv".'
        )
