"""The output folder: its lock, its records of what was written, and writes that cannot tear."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import filelock
import orjson

from ..errors import ManifestError, OutputError
from ..manifest.ids import id_key
from ..manifest.paths import check_path, with_home
from .outcome import FORMATS
from .records import BuildRecord, FileRecord, decode, encode

INDEX = "index"  # names the record of the files that cover all datasets; no dataset has this id
_ESSENTIAL = ("index.html", "results.csv", "run.json")
INDEX_FILES = ("index.html", "results.csv", "results.xlsx", "index.pdf")
_STATE = ".bootreport"
_UNREADABLE = (OSError, ValueError, TypeError, KeyError, AttributeError)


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
        with _writing(self.path):
            if os.path.lexists(self.path) and not self.path.is_dir():
                raise ManifestError(f"--out {self.path} is a file. Name a folder.")
            listed = self._listed_in_run_json()
            used_before = listed or self._state.is_dir()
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
        with _writing(self.path):
            self._state.mkdir(parents=True, exist_ok=True)
            with suppress(filelock.Timeout):
                lock.acquire(timeout=0)
            if wait and not lock.is_locked:
                on_wait()
                with suppress(filelock.Timeout):
                    lock.acquire(timeout=wait)
        if not lock.is_locked:
            raise OutputError(
                f"Another run is still writing to {self.path}. "
                "Let it finish, raise --wait, or choose another folder with --out."
            )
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
        """Return the files of a record that are still on disk exactly as they were written."""
        return {
            name: file
            for name, file in self.record(owner).files.items()
            if self._checksum(name) == file.sha256
        }

    def made_from(self, owner: str, fingerprint: str | None) -> set[str]:
        """Name the intact files of a record that were made from a fingerprint."""
        intact = self.intact(owner) if fingerprint else {}
        return {name for name, file in intact.items() if file.fingerprint == fingerprint}

    def on_disk(self, dataset: str) -> tuple[str, ...]:
        """Name the files of a dataset's record that exist, altered or not."""
        names, known = (f"{dataset}.{end}" for end in FORMATS), self.record(dataset).files
        return tuple(name for name in names if name in known and (self.path / name).is_file())

    def in_the_way(self, owner: str, names: Iterable[str]) -> str | None:
        """Return a message if one of these names belongs to a file that is not bootreport's."""
        for name in names:
            if name in self.record(owner).files or not os.path.lexists(self.path / name):
                continue
            if not self._is_ours_in_other_case(name):
                return (
                    f"{self.path / name} is in the way, and bootreport did not write it or has"
                    " lost its record of that. Move it, or choose another folder with --out."
                )
        return None

    def write(
        self, owner: str, contents: Mapping[str, bytes], fingerprint: str = "", **fields: Any
    ) -> None:
        """Write files that were made from a fingerprint, and set fields of the owner's record."""
        checksums = {name: sha256(content).hexdigest() for name, content in contents.items()}
        written = {name: FileRecord(checksum, fingerprint) for name, checksum in checksums.items()}
        before = self.record(owner)
        fields.setdefault("files", dict(sorted((before.files | written).items())))
        # The record goes first: after a kill, no file of ours can then be taken for the user's,
        # and a file that has not arrived yet fails its checksum.
        self._records[owner] = record = replace(before, **fields)
        try:
            self._put(
                {self._state / f"{owner}.record": encode(owner, record)}
                | {self.path / name: content for name, content in contents.items()}
            )
        except OutputError:
            self._records[owner] = before
            raise
        self._checksums |= checksums

    def overwrite(self, name: str, content: bytes) -> None:
        """Write a file, and leave the records as they are."""
        self._put({self.path / name: content})

    def delete(self, owner: str, name: str) -> None:
        """Delete a file, if it is in the owner's record."""
        files = dict(self.record(owner).files)
        if files.pop(name, None):
            with _writing(self.path / name):
                (self.path / name).unlink(missing_ok=True)
            self.write(owner, {}, files=files)

    def clean(self, wait: float, on_wait: Callable[[], None]) -> int:
        """Delete what bootreport wrote, but no report that was edited since. Return how many."""
        with _writing(self.path):
            if not self._state.is_dir():
                return 0
            with self.locked(wait, on_wait):
                doomed = {name for name in _ESSENTIAL if (self.path / name).is_file()}
                doomed.update(*map(self.intact, self._records))
                state = [path for path in self._state.iterdir() if path.name != "turn"]
                for path in [*(self.path / name for name in doomed), *state]:
                    path.unlink(missing_ok=True)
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
            with _writing(self.path):
                for target, draft in drafts.items():
                    _write_through(draft, files[target])
            for target, draft in drafts.items():
                with _writing(target):
                    old = target.read_bytes() if target.is_file() else None
                    draft.replace(target)
                replaced[target] = old
        except OutputError:
            self._drop_drafts()
            with suppress(OSError):  # the next run rebuilds whatever fails its checksum
                for path, old in reversed(replaced.items()):
                    if old is None:
                        path.unlink()
                    else:
                        _write_through(drafts[path], old)
                        drafts[path].replace(path)
            raise

    def _drop_drafts(self) -> None:
        with suppress(OSError):
            for draft in self._state.glob("*.draft"):
                draft.unlink()

    def _read_records(self) -> None:
        """Read the records. Where one is lost or damaged, take its file names from run.json."""
        for path in self._state.glob("*.record"):
            with suppress(*_UNREADABLE):
                self._records[path.stem] = decode(path.stem, path.read_bytes())
        for owner, names in self._listed_in_run_json().items():
            known = self.record(owner).files
            if lost := {name: FileRecord() for name in names if name not in known}:
                self.write(owner, {}, files=known | lost)

    def _listed_in_run_json(self) -> dict[str, list[str]]:
        """List our files by their owner, from run.json. It survives a copy without hidden files."""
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


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turn the system's errors into an OutputError that names a path."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Check the free space and the"
            " permissions there, close any program that has it open, and run again."
        ) from None
