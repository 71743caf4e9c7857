"""The output folder: its lock, its record of what bootreport wrote, and writes that cannot tear."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import filelock

from ..errors import ManifestError
from .fingerprint import digest_of
from .outcome import OutputError

_INDEX_FILES = ("index.html", "results.csv")
_BATCH_FILES = (*_INDEX_FILES, "run.json")
_STATE = ".bootreport"


@dataclass(frozen=True)
class Written:
    """One report file as bootreport wrote it."""

    sha256: str
    fingerprint: str  # of what it was made from
    sound: bool  # False where its build met a problem, which the next run may not meet


@dataclass(frozen=True)
class Record:
    """What is remembered of one dataset between runs."""

    files: dict[str, Written] = field(default_factory=dict)  # by extension
    digest: Any = None  # the last good report's, for the index
    verdicts: dict[str, int] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    error: str | None = None  # of the last attempt


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / _STATE
        self._listed = self._listed_in_run_json()

    def refuse_clashes(self, report_files: Iterable[str], inputs: Iterable[Path]) -> None:
        """Raise ManifestError where a run here would destroy a file of the user's."""
        try:
            if os.path.lexists(self.path) and not self.path.is_dir():
                raise ManifestError(f"--out {self.path} is a file. Name a folder.")
            used_before = self._listed or self._state.is_dir()
        except OSError as error:
            raise _unwritable(self.path, error) from None
        outputs = {name.casefold(): self.path / name for name in (*_BATCH_FILES, *report_files)}
        for source in inputs:
            for name in (source.name, Path(os.path.realpath(source)).name):
                output = outputs.get(name.casefold())
                with suppress(OSError):
                    if output and output.samefile(source):
                        raise ManifestError(
                            f"The output {output} would overwrite the input {source}. "
                            "Choose another folder with --out, or rename the input."
                        )
        if not used_before:
            for name in _BATCH_FILES:
                if os.path.lexists(self.path / name):
                    raise ManifestError(_foreign(self.path / name))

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
            yield self
        finally:
            lock.release()

    def record(self, dataset_id: str) -> Record:
        """A record that is missing or damaged reads as an empty one, so the report is rebuilt."""
        try:
            keys = json.loads(self._record_path(dataset_id).read_bytes())
            files = {extension: Written(**file) for extension, file in keys.pop("files").items()}
            return Record(files, **keys)
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return Record()

    def intact(self, dataset_id: str, record: Record) -> dict[str, Written]:
        """The files of a record that are still on disk exactly as they were written."""
        return {
            extension: written
            for extension, written in record.files.items()
            if _sha256_of(self.path / f"{dataset_id}.{extension}") == written.sha256
        }

    def obstacle(self, dataset_id: str, record: Record, extensions: Iterable[str]) -> str | None:
        """Say so if a report would replace a file that bootreport did not write."""
        for extension in extensions:
            path = self.path / f"{dataset_id}.{extension}"
            ours = extension in record.files or path.name in self._listed
            if not ours and os.path.lexists(path):
                return _foreign(path)
        return None

    def write_report(self, dataset_id: str, record: Record, files: Mapping[str, bytes]) -> None:
        # The record goes first: after a kill, no file of ours can then be taken for the user's,
        # and a file that has not arrived yet fails its checksum.
        self._put(
            {self._record_path(dataset_id): _encode(record)}
            | {self.path / f"{dataset_id}.{extension}": data for extension, data in files.items()}
        )

    def remember_error(self, dataset_id: str, record: Record, error: str | None) -> Record:
        if record.error != error:
            record = replace(record, error=error)
            with suppress(OutputError):  # the run reports the error itself in any case
                self.write_report(dataset_id, record, {})
        return record

    def has_index(self, fingerprint: str) -> bool:
        """Whether the index files are on disk as they were made from this state of the reports."""
        try:
            files = {name: (self.path / name).read_bytes() for name in _INDEX_FILES}
            return (self._state / "index").read_bytes() == _stamp(fingerprint, files)
        except OSError:
            return False

    def write_index(self, fingerprint: str, files: Mapping[str, bytes]) -> None:
        self._put(
            {self.path / name: data for name, data in files.items()}
            | {self._state / "index": _stamp(fingerprint, files)}
        )

    def write_run_json(self, content: bytes) -> None:
        self._put({self.path / "run.json": content})

    def clean(self, wait: float, on_wait: Callable[[], None]) -> int:
        """Delete what bootreport wrote, but no report that was edited since. Return how many."""
        if not self._state.is_dir():
            return 0
        with self.locked(wait, on_wait):
            doomed = [self.path / name for name in _BATCH_FILES if (self.path / name).is_file()]
            records = list(self._state.glob("*.record"))
            for path in records:
                intact = self.intact(path.stem, self.record(path.stem))
                doomed += [self.path / f"{path.stem}.{extension}" for extension in intact]
            try:
                for path in (*doomed, *records, self._state / "index"):
                    path.unlink(missing_ok=True)
            except OSError as error:
                raise _unwritable(self.path, error) from None
        with suppress(OSError):
            (self._state / "turn").unlink(missing_ok=True)
            self._state.rmdir()
        return len(doomed)

    def _put(self, files: Mapping[Path, bytes]) -> None:
        """Write every file aside, then move all into place, so a full disk replaces none."""
        drafts = {target: self._state / f"{n}.draft" for n, target in enumerate(files)}
        try:
            for target, draft in drafts.items():
                with draft.open("wb") as file:
                    file.write(files[target])
                    file.flush()
                    os.fsync(file.fileno())
            for target, draft in drafts.items():
                draft.replace(target)
        except OSError as error:
            self._drop_drafts()
            raise _unwritable(
                self.path if target.parent == self._state else target, error
            ) from None

    def _drop_drafts(self) -> None:
        with suppress(OSError):
            for draft in self._state.glob("*.draft"):
                draft.unlink()

    def _record_path(self, dataset_id: str) -> Path:
        return self._state / f"{dataset_id}.record"

    def _listed_in_run_json(self) -> set[str]:
        """Our files by the last run's account, which outlives a copy that drops hidden folders."""
        try:
            last = json.loads((self.path / "run.json").read_bytes())
            reports = {name for dataset in last["datasets"].values() for name in dataset["files"]}
            return reports.union(_BATCH_FILES) if "bootreport" in last else set()
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return set()


def _encode(record: Record) -> bytes:
    return json.dumps(record, default=vars).encode()


def _stamp(fingerprint: str, files: Mapping[str, bytes]) -> bytes:
    return digest_of(fingerprint, [files[name] for name in _INDEX_FILES]).encode()


def _sha256_of(path: Path) -> str | None:
    try:
        return sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None


def _foreign(path: Path) -> str:
    return (
        f"{path} is in the way, and bootreport did not write it. "
        "Move it, or choose another folder with --out."
    )


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Check the free space and the permissions there, close any program that has it open, "
        "and run again."
    )
