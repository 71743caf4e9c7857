"""Which datasets need building, and where each stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

from ..errors import DataError
from ..load import read_file
from ..manifest import Dataset
from ..render import Entry, Theme, render_index
from .failure import Failure
from .fingerprint import digest_of, fingerprint, program_digest
from .flow import Job
from .folder import Folder, Record, Written
from .options import FORMATS
from .outcome import DatasetOutcome, OutputError
from .tasks import Report


class Ledger:
    def __init__(
        self,
        folder: Folder,
        datasets: Sequence[Dataset],
        selected: Sequence[str],
        theme: Theme,
        formats: tuple[str, ...],
        on_settled: Callable[[str, DatasetOutcome], None],
    ) -> None:
        self._folder, self._datasets, self._formats = folder, datasets, formats
        self._selected, self._theme, self._on_settled = set(selected), theme, on_settled
        self._records = {dataset.id: folder.record(dataset.id) for dataset in datasets}
        self._outcomes: dict[str, DatasetOutcome] = {}

    def jobs(self, force: bool) -> Iterator[Job]:
        """Yield what needs building, and settle the rest on the way. Each file is read once."""
        theme_digest = digest_of(self._theme)
        by_file: dict[Path, list[Dataset]] = {}
        for dataset in self._datasets:
            if dataset.id not in self._outcomes:
                by_file.setdefault(dataset.file, []).append(dataset)
        for path, datasets in by_file.items():
            try:
                data_file = read_file(path)
            except DataError as error:
                for dataset in datasets:
                    if dataset.id in self._selected:
                        self._fail(dataset.id, Failure(str(error)))
                    else:
                        self._pass_over(dataset.id, None)
                continue
            for dataset in datasets:
                name, mark = dataset.id, fingerprint(dataset, data_file.sha256, theme_digest)
                if name not in self._selected:
                    self._pass_over(name, mark)
                elif not force and self._is_current(name, mark):
                    self._remember_error(name, None)
                    self._settle(name, "unchanged", mark)
                elif obstacle := self._folder.obstacle(name, self._records[name], self._formats):
                    self._fail(name, Failure(obstacle))
                else:
                    yield Job(dataset, data_file, mark)

    def accept(self, job: Job, ending: Report | Failure) -> None:
        name = job.dataset.id
        if isinstance(ending, Failure):
            return self._fail(name, ending)
        # Where a PDF cannot be made, HTML comes in its place, and has not been checked yet.
        if obstacle := self._folder.obstacle(name, self._records[name], ending.files):
            return self._fail(name, Failure(obstacle))
        written = {
            extension: Written(sha256(data).hexdigest(), job.fingerprint, not ending.problem)
            for extension, data in sorted(ending.files.items())
        }
        record = Record(
            self._records[name].files | written, ending.digest, ending.verdicts, ending.warnings
        )
        try:
            self._folder.write_report(name, record, ending.files)
        except OutputError as error:
            return self._fail(name, Failure(str(error)))
        self._records[name] = record
        return self._settle(name, "built", job.fingerprint, problem=ending.problem)

    def give_up(self) -> None:
        """Settle all that is left without building it."""
        self._on_settled = lambda name, outcome: None
        for job in self.jobs(force=False):
            self._fail(job.dataset.id, Failure("The run was stopped before this report was built."))

    def outcomes(self) -> dict[str, DatasetOutcome]:
        """In the manifest's order. One that was left out and has never been tried has none."""
        names = (dataset.id for dataset in self._datasets)
        return {name: self._outcomes[name] for name in names if name in self._outcomes}

    def write_index(self) -> None:
        entries = self._entries()
        mark = digest_of(program_digest(), self._theme, entries)
        if self._folder.has_index(mark):
            return
        try:
            files = render_index(entries, self._theme)
        except DataError as error:
            # An old index must not stay behind, so the standard one stands in.
            self._folder.write_index("", render_index(entries, Theme()))
            raise OutputError(f"The index has the standard look. {error}") from None
        self._folder.write_index(mark, files)

    def _entries(self) -> list[Entry]:
        return [
            Entry(
                id=name,
                # The index is the same whichever run built a report.
                status="failed" if outcome.status == "failed" else "built",
                error=outcome.error,
                digest=self._records[name].digest if outcome.files else None,
                formats=tuple(
                    file.rpartition(".")[2]
                    for file in outcome.files
                    if outcome.out_of_date or file not in outcome.stale_files
                ),
                out_of_date=outcome.out_of_date,
            )
            for name, outcome in self.outcomes().items()
        ]

    def _is_current(self, name: str, mark: str) -> bool:
        intact = self._folder.intact(name, self._records[name])
        files = [intact.get(extension) for extension in self._formats]
        return all(file and file.sound and file.fingerprint == mark for file in files)

    def _pass_over(self, name: str, mark: str | None) -> None:
        record = self._records[name]
        if record.error:
            self._settle(name, "failed", None, failure=Failure(record.error))
        elif record.files:
            # A kill can leave a record ahead of its files; those are then out of date.
            whole = "json" in self._folder.intact(name, record)
            self._settle(name, "unchanged", mark if whole else None)

    def _fail(self, name: str, failure: Failure) -> None:
        self._records[name] = self._folder.record(name)  # a write that broke off may have moved it
        self._remember_error(name, failure.message)
        self._settle(name, "failed", None, failure=failure)

    def _remember_error(self, name: str, error: str | None) -> None:
        self._records[name] = self._folder.remember_error(name, self._records[name], error)

    def _settle(
        self,
        name: str,
        status: Literal["built", "unchanged", "failed"],
        mark: str | None,
        *,
        problem: str | None = None,
        failure: Failure | None = None,
    ) -> None:
        """Files whose fingerprint is not `mark` count as out of date."""
        record = self._records[name]
        files = {
            f"{name}.{extension}": record.files[extension]
            for extension in FORMATS
            if extension in record.files and (self._folder.path / f"{name}.{extension}").is_file()
        }
        outcome = DatasetOutcome(
            status,
            error=failure.message if failure else None,
            problem=problem,
            files=tuple(files),
            stale_files=tuple(file for file in files if files[file].fingerprint != mark),
            selected=name in self._selected,
            traceback=failure.traceback if failure else None,
        )
        if not failure and not outcome.out_of_date:
            outcome = replace(outcome, verdicts=record.verdicts, warnings=tuple(record.warnings))
        self._outcomes[name] = outcome
        if outcome.selected:
            self._on_settled(name, outcome)
