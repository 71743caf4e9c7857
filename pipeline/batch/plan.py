"""Which datasets need building, and where each stands."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from ..load import DataFile, read_source
from ..manifest import Dataset
from ..render import Rendered, Theme, with_notice
from .fingerprint import digest_of, program_digest
from .folder import BuildRecord, Folder, file_records
from .outcome import FORMATS, DatasetOutcome, Failure, OutputError, failure_of

_STOPPED = Failure("The run was stopped before this report was built.")
_FAILED = "The latest run failed, so the numbers below are from an earlier one.\n{}"
_CHANGED = "Its data or its settings have changed, and it has not been built again."


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    data_file: DataFile
    fingerprint: str


@dataclass(frozen=True)
class Built:
    """A report, and what the exit status needs to know of its results."""

    rendered: Rendered
    verdicts: dict[str, int]
    attention: int | None
    withheld: tuple[str, ...]


class Plan:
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
        self._selected, self._on_settled = set(selected), on_settled
        self._common = digest_of(program_digest(), theme)  # to every dataset's fingerprint
        self._outcomes: dict[str, DatasetOutcome] = {}

    def jobs(self, force: bool) -> Iterator[Job]:
        """Yield what needs building, and settle the rest on the way. Each source is read once."""
        by_origin: dict[Hashable, list[Dataset]] = {}
        for dataset in self._unsettled():
            by_origin.setdefault(dataset.origin, []).append(dataset)
        for datasets in by_origin.values():
            try:
                data_file = read_source(datasets[0])
            except Exception as error:
                for dataset in datasets:
                    self._go_without(dataset.id, failure_of(error))
                continue
            for dataset in datasets:
                name = dataset.id
                fingerprint = digest_of(self._common, dataset, data_file.fingerprint)
                files = [f"{name}.{extension}" for extension in self._formats]
                if name not in self._selected:
                    self._pass_over(name, fingerprint)
                elif not force and self._is_current(name, files, fingerprint):
                    self._remember_error(name, None)
                    self._settle(name, "unchanged", fingerprint)
                elif clash := self._folder.in_the_way(name, files):
                    self._fail(name, Failure(clash))
                else:
                    yield Job(dataset, data_file, fingerprint)

    def accept(self, job: Job, ending: Built | Failure) -> None:
        name = job.dataset.id
        if isinstance(ending, Failure):
            return self._fail(name, ending)
        rendered = ending.rendered
        files = {f"{name}.{extension}": content for extension, content in rendered.files.items()}
        # Where a PDF cannot be made, HTML comes in its place, and has not been checked yet.
        if clash := self._folder.in_the_way(name, files):
            return self._fail(name, Failure(clash))
        written = file_records(files, job.fingerprint, complete=not rendered.incomplete)
        record = BuildRecord(
            files=self._folder.record(name).files | written,
            digest=rendered.digest,
            verdicts=ending.verdicts,
            attention=ending.attention,
            withheld=ending.withheld,
            warnings=rendered.warnings,
        )
        try:
            self._folder.write(name, record, files)
        except OutputError as error:
            return self._fail(name, failure_of(error))
        return self._settle(name, "built", job.fingerprint, incomplete=rendered.incomplete)

    def give_up(self) -> None:
        """Settle all that is left without building it."""
        self._on_settled = lambda name, outcome: None
        for dataset in self._unsettled():
            if dataset.query:  # which may be the very wait that the user has broken off
                self._go_without(dataset.id, _STOPPED)
        for job in self.jobs(force=False):
            self._fail(job.dataset.id, _STOPPED)

    def outcomes(self) -> dict[str, DatasetOutcome]:
        """In the manifest's order. One that was left out and has never been tried has none."""
        names = (dataset.id for dataset in self._datasets)
        return {name: self._outcomes[name] for name in names if name in self._outcomes}

    def _unsettled(self) -> list[Dataset]:
        return [dataset for dataset in self._datasets if dataset.id not in self._outcomes]

    def _is_current(self, name: str, files: Sequence[str], fingerprint: str) -> bool:
        intact = self._folder.intact(name)
        return all(
            file and file.complete and file.fingerprint == fingerprint
            for file in map(intact.get, files)
        )

    def _go_without(self, name: str, failure: Failure) -> None:
        """Settle a dataset whose source was not read."""
        if name in self._selected:
            self._fail(name, failure)
        else:
            self._pass_over(name, None)

    def _pass_over(self, name: str, fingerprint: str | None) -> None:
        record = self._folder.record(name)
        if record.error:
            self._settle(name, "failed", None, failure=Failure(record.error))
        elif record.files:
            self._settle(name, "unchanged", fingerprint)

    def _fail(self, name: str, failure: Failure) -> None:
        # It may quote a path whose bytes are no text.
        message = failure.message.encode(errors="backslashreplace").decode()
        self._remember_error(name, message)
        self._settle(name, "failed", None, failure=replace(failure, message=message))

    def _remember_error(self, name: str, error: str | None) -> None:
        if error != (record := self._folder.record(name)).error:
            with suppress(OutputError):  # the run reports the error itself in any case
                self._folder.write(name, replace(record, error=error), {})

    def _mark(self, name: str, outcome: DatasetOutcome) -> None:
        """A page that stays from an earlier run says so, for as long as it is out of date."""
        page, record = f"{name}.html", self._folder.record(name)
        reason = _FAILED.format(outcome.error) if outcome.error else None
        if page in outcome.stale_files and page in self._folder.intact(name):
            reason = reason or _CHANGED
        kept = self._folder.read(page) if page in outcome.files else None
        if kept and (marked := with_notice(kept, reason)) != kept:
            files = record.files
            if file := self._folder.intact(name).get(page):
                files = files | file_records({page: marked}, file.fingerprint, file.complete)
            with suppress(OutputError):
                self._folder.write(name, replace(record, files=files), {page: marked})

    def _settle(
        self,
        name: str,
        status: Literal["built", "unchanged", "failed"],
        fingerprint: str | None,
        *,
        incomplete: str | None = None,
        failure: Failure | None = None,
    ) -> None:
        """Files that were made from another fingerprint count as out of date.

        So do altered ones, since a kill can leave a record ahead of its files.
        """
        record = self._folder.record(name)
        intact = self._folder.intact(name) if fingerprint else {}
        current = {file for file, made in intact.items() if made.fingerprint == fingerprint}
        files = tuple(
            file
            for file in (f"{name}.{extension}" for extension in FORMATS)
            if file in record.files and (self._folder.path / file).is_file()
        )
        if f"{name}.json" not in current:
            current.clear()  # the index's numbers are those of the JSON, whatever a page says
        outcome = DatasetOutcome(
            status,
            error=failure.message if failure else None,
            problem=incomplete,
            files=files,
            stale_files=tuple(file for file in files if file not in current),
            selected=name in self._selected,
            traceback=failure.traceback if failure else None,
        )
        if not failure and not outcome.out_of_date:
            outcome = replace(
                outcome,
                verdicts=record.verdicts,
                attention=record.attention,
                withheld=tuple(record.withheld),
                warnings=tuple(record.warnings),
            )
        self._outcomes[name] = outcome
        self._mark(name, outcome)
        if outcome.selected:
            self._on_settled(name, outcome)
