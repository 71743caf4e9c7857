"""Which datasets need building, and where each stands."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from ..load import DataFile, read_source
from ..manifest import Dataset
from ..manifest.ids import id_key
from ..render import Rendered, Theme, stamped, with_notice
from .fingerprint import digest_of, program_digest
from .folder import BuildRecord, Folder, file_records
from .outcome import FORMATS, VANISHED, DatasetOutcome, Failure, OutputError, failure_of

if TYPE_CHECKING:
    from ..model.samples import Loaded
    from ..parts import Part

_STOPPED = Failure("The run was stopped before this report was built.")
_FAILED = "The latest run failed, so the numbers below are from an earlier one.\n{}"
_STAMPED = "stamped"  # in place of a fingerprint, so that it is built again
_CHANGED = "Its data or its settings have changed, and it has not been built again."


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    data: DataFile | Loaded  # a part of a split dataset comes loaded
    fingerprint: str


@dataclass(frozen=True)
class Built:
    """A report, and what the exit status needs to know of its results."""

    rendered: Rendered
    verdicts: dict[str, int]
    attention: int | None
    withheld: tuple[str, ...]
    parts: list[Part]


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
        self._split = {dataset.id for dataset in datasets if dataset.split}
        self._under_way: set[str] = set()
        self._part_jobs: list[Job] = []  # of the overviews that this run has built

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
                # Only loading the whole gives its parts, so it is built if any of them must be.
                parts = [(part, own) for part, own in self._parts_of(name).items() if own]
                is_due = force or not all(self._is_current(*each) for each in parts)
                if name not in self._selected:
                    self._pass_over(name, fingerprint)
                else:
                    yield from self._if_due(Job(dataset, data_file, fingerprint), is_due)

    def part_jobs(self, force: bool) -> Iterator[Job]:
        """Once `jobs` are done, yield the parts of split datasets that need building."""
        while self._part_jobs:
            yield from self._if_due(self._part_jobs.pop(0), force)
        self._settle_other_parts()

    def _if_due(self, job: Job, force: bool) -> Iterator[Job]:
        name = job.dataset.id
        if not force and self._is_current(name, job.fingerprint):
            self._remember_error(name, None)
            self._settle(name, "unchanged", job.fingerprint)
        elif clash := self._folder.in_the_way(name, self._files(name)):
            self._fail(name, Failure(clash))
        else:
            self._under_way.add(name)
            yield job

    def accept(self, job: Job, ending: Built | Failure) -> None:
        name = job.dataset.id
        if isinstance(ending, Failure):
            return self._fail(name, ending)
        rendered = ending.rendered
        files = {f"{name}.{extension}": content for extension, content in rendered.files.items()}
        # Where a PDF cannot be made, HTML comes in its place, and has not been checked yet.
        if clash := self._folder.in_the_way(name, files):
            return self._fail(name, Failure(clash))
        parts = [
            Job(own, loaded, digest_of(self._common, own, loaded))
            for _, own, loaded in ending.parts
        ]
        if clash := self._shared_name(name, ending.parts):
            return self._fail(name, Failure(clash))
        # A part whose label has vanished stays listed, with no fingerprint, while it has files.
        gone = {
            part: "" for part in self._parts_of(name) if job.dataset.split and self._on_disk(part)
        }
        listed = {"parts": gone | {part.dataset.id: part.fingerprint for part in parts}}
        written = file_records(files, job.fingerprint, complete=not rendered.incomplete)
        record = BuildRecord(
            files=self._folder.record(name).files | written,
            digest=rendered.digest | listed,
            verdicts=ending.verdicts,
            attention=ending.attention,
            withheld=ending.withheld,
            warnings=rendered.warnings,
        )
        try:
            self._folder.write(name, record, files)
        except OutputError as error:
            return self._fail(name, failure_of(error))
        self._part_jobs += parts
        return self._settle(name, "built", job.fingerprint, incomplete=rendered.incomplete)

    def give_up(self) -> None:
        """Settle all that is left without building it."""
        self._on_settled = lambda name, outcome: None
        for dataset in self._unsettled():
            if dataset.query:  # which may be the very wait that the user has broken off
                self._go_without(dataset.id, _STOPPED)
        for job in self.jobs(force=False):
            self._fail(job.dataset.id, _STOPPED)
        self._under_way.clear()
        self._settle_other_parts()

    def outcomes(self) -> dict[str, DatasetOutcome]:
        """In the manifest's order. One that was left out and has never been tried has none."""
        names = (name for each in self._datasets for name in (each.id, *self._parts_of(each.id)))
        return {name: self._outcomes[name] for name in names if name in self._outcomes}

    def _unsettled(self) -> list[Dataset]:
        return [dataset for dataset in self._datasets if dataset.id not in self._outcomes]

    def _parts_of(self, name: str) -> dict[str, str]:
        """Give the fingerprint of each part, by its id, as of the last build of the whole."""
        is_split = name in self._split
        return dict((self._folder.record(name).digest or {}).get("parts", {})) if is_split else {}

    def _shared_name(self, name: str, parts: Sequence[Part]) -> str | None:
        ids = [each.id for each in self._datasets]
        ids += [part for other in self._split - {name} for part in self._parts_of(other)]
        taken = {id_key(other): other for other in ids} if parts else {}
        for label, own, _ in parts:
            if other := taken.get(id_key(own.id)):
                return f'The part "{label}" and "{other}" would write the same files. Change an id.'
        return None

    def _settle_other_parts(self) -> None:
        """Those that no job was made for stand as their whole does."""
        for name in self._split & self._outcomes.keys():
            whole = self._outcomes[name]
            for part, fingerprint in self._parts_of(name).items():
                if part in self._outcomes or part in self._under_way:
                    continue
                if whole.status == "failed":  # its error may name the other labels
                    self._go_without(part, Failure(f'The dataset "{name}" failed.'))
                elif fingerprint:
                    self._remember_error(part, None)
                    self._pass_over(part, None if whole.out_of_date else fingerprint)
                elif self._on_disk(part):
                    self._remember_error(part, None)
                    self._settle(part, "unchanged", None, vanished=True)

    def _files(self, name: str) -> list[str]:
        return [f"{name}.{extension}" for extension in self._formats]

    def _on_disk(self, name: str) -> tuple[str, ...]:
        files, known = (f"{name}.{end}" for end in FORMATS), self._folder.record(name).files
        return tuple(
            file for file in files if file in known and (self._folder.path / file).is_file()
        )

    def _is_selected(self, name: str) -> bool:
        return name in self._selected or any(
            name in self._parts_of(whole) for whole in self._split & self._selected
        )

    def _is_current(self, name: str, fingerprint: str) -> bool:
        intact, files = self._folder.intact(name), self._files(name)
        return all(
            file and file.complete and file.fingerprint == fingerprint
            for file in map(intact.get, files)
        )

    def _go_without(self, name: str, failure: Failure) -> None:
        """Settle a dataset whose source was not read."""
        if self._is_selected(name):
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
            reason = reason or (VANISHED if outcome.vanished else _CHANGED)
        kept = self._folder.read(page) if page in outcome.files else None
        if kept and (marked := with_notice(kept, reason)) != kept:
            files = record.files
            if file := self._folder.intact(name).get(page):
                files = files | file_records({page: marked}, file.fingerprint, file.complete)
            with suppress(OutputError):
                self._folder.write(name, replace(record, files=files), {page: marked})

    def _stamp(self, name: str, outcome: DatasetOutcome) -> None:
        """A PDF travels without the index. One that was edited is the user's, and is left alone."""
        pdf = f"{name}.pdf"
        file = self._folder.intact(name).get(pdf) if pdf in outcome.stale_files else None
        if file and file.fingerprint != _STAMPED and (kept := self._folder.read(pdf)):
            record, files = self._folder.record(name), {pdf: stamped(kept)}
            with suppress(OutputError):
                renewed = record.files | file_records(files, _STAMPED)
                self._folder.write(name, replace(record, files=renewed), files)

    def _settle(
        self,
        name: str,
        status: Literal["built", "unchanged", "failed"],
        fingerprint: str | None,
        *,
        incomplete: str | None = None,
        failure: Failure | None = None,
        vanished: bool = False,
    ) -> None:
        """Files that were made from another fingerprint count as out of date.

        So do altered ones, since a kill can leave a record ahead of its files.
        """
        record = self._folder.record(name)
        intact = self._folder.intact(name) if fingerprint else {}
        current = {file for file, made in intact.items() if made.fingerprint == fingerprint}
        files = self._on_disk(name)
        if f"{name}.json" not in current:
            current.clear()  # the index's numbers are those of the JSON, whatever a page says
        outcome = DatasetOutcome(
            status,
            error=failure.message if failure else None,
            problem=incomplete,
            files=files,
            stale_files=tuple(file for file in files if file not in current),
            selected=self._is_selected(name),
            vanished=vanished,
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
        if failure or vanished:  # not for a mere upgrade, after which every file is out of date
            self._stamp(name, outcome)
        if outcome.selected:
            self._on_settled(name, outcome)
