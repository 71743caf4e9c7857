"""The output folder: its lock, its records of what was written, and writes that cannot tear."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import filelock
import orjson

from ..errors import ManifestError
from ..manifest.ids import id_key
from ..manifest.paths import check_path, with_home
from .outcome import FORMATS, OutputError

INDEX = "index"  # names the record of the files that cover all datasets; no dataset has this id
_ESSENTIAL = ("index.html", "results.csv", "run.json")
INDEX_FILES = ("index.html", "results.csv", "results.xlsx", "index.pdf")
_STATE = ".bootreport"
_UNREADABLE = (OSError, ValueError, TypeError, KeyError, AttributeError)


@dataclass(frozen=True)
class FileRecord:
    """One file as bootreport wrote it. What is not known is empty, and so matches nothing."""

    sha256: str = ""
    fingerprint: str = ""  # of what it was made from
    complete: bool = True  # False where its build lacked a format, which the next may not


@dataclass(frozen=True)
class BuildRecord:
    """What is remembered of one dataset, or of the index, between runs."""

    files: dict[str, FileRecord] = field(default_factory=dict)  # by name
    digest: Any = None  # the last good report's, for the index
    verdicts: dict[str, int] = field(default_factory=dict)
    attention: int | None = None
    withheld: Sequence[str] = ()
    warnings: Sequence[str] = ()
    error: str | None = None  # of the last attempt


def file_records(
    files: Mapping[str, bytes], fingerprint: str, complete: bool = True
) -> dict[str, FileRecord]:
    return {
        name: FileRecord(sha256(content).hexdigest(), fingerprint, complete)
        for name, content in files.items()
    }


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if path == "":  # as from a shell variable that was never set
            raise ManifestError('--out is empty. Name a folder, or "." for this one.')
        try:
            self.path = check_path(with_home(path))
        except ValueError as error:
            raise ManifestError(f"--out: {error}") from None
        self._state = self.path / _STATE
        self._records: dict[str, BuildRecord] = {}  # read once the lock is held
        self._checksums: dict[str, str] = {}  # of the files on disk, as far as they are known

    def refuse_clashes(self, report_files: Iterable[str], inputs: Iterable[Path]) -> None:
        """Raise ManifestError where a run here would destroy a file of the user's."""
        try:
            if os.path.lexists(self.path) and not self.path.is_dir():
                raise ManifestError(f"--out {self.path} is a file. Name a folder.")
            listed = self._listed_in_run_json()
            used_before = listed or self._state.is_dir()
        except OSError as error:
            raise _unwritable(self.path, error) from None
        names = (*_ESSENTIAL, *listed.get(INDEX, ()), *report_files)
        outputs = {name.casefold(): self.path / name for name in names}
        for source in inputs:
            for name in (source.name, Path(os.path.realpath(source)).name):
                output = outputs.get(name.casefold())
                with suppress(OSError):
                    if output and output.samefile(source):
                        raise ManifestError(
                            f"The output {output} would overwrite the input {source}. "
                            "Choose another folder with --out, or rename the input."
                        )
        if not used_before and (clash := self.in_the_way(INDEX, _ESSENTIAL)):
            raise ManifestError(clash)

    @contextmanager
    def locked(self, wait: float, on_wait: Callable[[], None]) -> Iterator[Self]:
        """Hold the folder against other runs. The system frees the lock when its holder dies."""
        lock = filelock.FileLock(self._state / "turn")
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except filelock.Timeout:
                if wait:
                    on_wait()
                lock.acquire(timeout=wait)
        except filelock.Timeout:
            raise OutputError(
                f"Another run is still writing to {self.path}. "
                "Let it finish, raise --wait, or choose another folder with --out."
            ) from None
        except OSError as error:
            raise _unwritable(self.path, error) from None
        try:
            self._drop_drafts()
            self._read_records()
            yield self
        finally:
            lock.release()

    def record(self, owner: str) -> BuildRecord:
        """`owner` is a dataset's id, or INDEX."""
        return self._records.get(owner, BuildRecord())

    def read(self, name: str) -> bytes | None:
        try:
            return (self.path / name).read_bytes()
        except OSError:
            return None

    def intact(self, owner: str) -> dict[str, FileRecord]:
        """The files of a record that are still on disk exactly as they were written."""
        return {
            name: file
            for name, file in self.record(owner).files.items()
            if self._checksum(name) == file.sha256
        }

    def in_the_way(self, owner: str, names: Iterable[str]) -> str | None:
        """Say so if one of these names belongs to a file that bootreport did not write."""
        for name in names:
            if name in self.record(owner).files or not os.path.lexists(self.path / name):
                continue
            if not self._is_ours_in_other_case(name):
                return (
                    f"{self.path / name} is in the way, and bootreport did not write it or has"
                    " lost its record of that. Move it, or choose another folder with --out."
                )
        return None

    def write(self, owner: str, record: BuildRecord, files: Mapping[str, bytes]) -> None:
        # The record goes first: after a kill, no file of ours can then be taken for the user's,
        # and a file that has not arrived yet fails its checksum.
        before = self.record(owner)
        self._records[owner] = record = replace(record, files=dict(sorted(record.files.items())))
        try:
            self._put(
                {self._state / f"{owner}.record": _encode(owner, record)}
                | {self.path / name: content for name, content in files.items()}
            )
        except OutputError:
            self._records[owner] = before
            raise
        self._checksums |= {name: record.files[name].sha256 for name in files}

    def write_run_json(self, content: bytes) -> None:
        self._put({self.path / "run.json": content})

    def delete(self, names: Iterable[str | Path]) -> None:
        for path in (self.path / name for name in names):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise _unwritable(path, error) from None

    def clean(self, wait: float, on_wait: Callable[[], None]) -> int:
        """Delete what bootreport wrote, but no report that was edited since. Return how many."""
        try:
            if not self._state.is_dir():
                return 0
            with self.locked(wait, on_wait):
                state = [Path(_STATE, file.name) for file in self._state.iterdir()]
                doomed = {name for name in _ESSENTIAL if (self.path / name).is_file()}
                doomed.update(*map(self.intact, self._records))
                self.delete([*doomed, *(path for path in state if path.name != "turn")])
        except OSError as error:
            raise _unwritable(self.path, error) from None
        with suppress(OSError):
            (self._state / "turn").unlink(missing_ok=True)
            self._state.rmdir()
        return len(doomed)

    def _checksum(self, name: str) -> str:
        if name not in self._checksums:
            self._checksums[name] = sha256(self.read(name) or b"").hexdigest()
        return self._checksums[name]

    def _is_ours_in_other_case(self, name: str) -> bool:
        """On Windows and macOS, the id "Lead" finds the files that were written for "lead"."""
        recorded = (file for record in self._records.values() for file in record.files)
        with suppress(OSError):
            alike = (self.path / file for file in recorded if id_key(file) == id_key(name))
            return any(path.samefile(self.path / name) for path in alike)
        return False

    def _put(self, files: Mapping[Path, bytes]) -> None:
        """Replace all of these files or none.

        A full disk shows while they are written aside. A file that is open in a viewer, which
        Windows will not replace, shows only afterwards, so those before it are then put back.
        """
        drafts = {target: self._state / f"{n}.draft" for n, target in enumerate(files)}
        replaced: dict[Path, bytes | None] = {}
        try:
            for target, draft in drafts.items():
                _write_through(draft, files[target])
            for target, draft in drafts.items():
                old = target.read_bytes() if target.is_file() else None
                draft.replace(target)
                replaced[target] = old
        except OSError as error:
            self._drop_drafts()
            with suppress(OSError):  # the next run rebuilds whatever fails its checksum
                for path, old in reversed(replaced.items()):
                    if old is None:
                        path.unlink()
                    else:
                        _write_through(drafts[path], old)
                        drafts[path].replace(path)
            raise _unwritable(
                self.path if target.parent == self._state else target, error
            ) from None

    def _drop_drafts(self) -> None:
        with suppress(OSError):
            for draft in self._state.glob("*.draft"):
                draft.unlink()

    def _read_records(self) -> None:
        """A lost or damaged record gives way to one that only says which files are ours."""
        for path in self._state.glob("*.record"):
            with suppress(*_UNREADABLE):
                self._records[path.stem] = _decode(path.stem, path.read_bytes())
        for owner, names in self._listed_in_run_json().items():
            record = self.record(owner)
            if lost := {name: FileRecord() for name in names if name not in record.files}:
                self.write(owner, replace(record, files=record.files | lost), {})

    def _listed_in_run_json(self) -> dict[str, list[str]]:
        """Our files by the last run's account, which outlives a copy that drops hidden folders."""
        try:
            last = orjson.loads((self.path / "run.json").read_bytes())
            listed = {
                owner: [file for end in FORMATS if (file := f"{owner}.{end}") in dataset["files"]]
                for owner, dataset in last["datasets"].items()
            }
            listed[INDEX] = [name for name in INDEX_FILES if name in last.get("files", ())]
            present = set(os.listdir(self.path))  # noqa: PTH208
            found = {owner: [n for n in names if n in present] for owner, names in listed.items()}
            return found if "bootreport" in last else {}
        except _UNREADABLE:
            return {}


def _encode(owner: str, record: BuildRecord) -> bytes:
    body = orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)
    checksum = sha256(owner.encode() + body).hexdigest()
    return b'{"checksum":"%b","record":%b}' % (checksum.encode(), body)


def _decode(owner: str, content: bytes) -> BuildRecord:
    stored = orjson.loads(content)
    if "record" not in stored:
        # Version 0.1.0 wrote no checksum, so its reports count as ours and as out of date.
        files = {f"{owner}.{end}": FileRecord(f["sha256"]) for end, f in stored["files"].items()}
        digest, error = stored["digest"], stored["error"]
        texts = [error or "", *(file.sha256 for file in files.values())]
        if digest is not None:
            texts += [digest["title"], digest["sample"], *digest["headlines"], *digest["warnings"]]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("the record is damaged")
        return BuildRecord(files, digest, error=error)
    files = {name: FileRecord(**file) for name, file in stored["record"].pop("files").items()}
    record = BuildRecord(files, **stored["record"])
    if _encode(owner, record) != content:
        raise ValueError("the record fails its checksum")
    return record


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Check the free space and the permissions there, close any program that has it open, "
        "and run again."
    )
