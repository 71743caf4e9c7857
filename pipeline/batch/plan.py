"""Which datasets, and which parts of split ones, need building."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..load import DataFile, read_source
from ..manifest import Dataset
from ..manifest.ids import id_key
from ..render import Theme
from .fingerprint import hash_of, program_hash
from .ledger import Ledger
from .outcome import DatasetOutcome, Failure, Watcher, failure_of

if TYPE_CHECKING:
    from ..model.samples import Loaded
    from ..parts import Part

_STOPPED = Failure("The run was stopped before this report was built.")
_VANISHED = ""  # in place of the fingerprint of a part whose label has left the data


class Job(NamedTuple):
    dataset: Dataset
    data: DataFile | Loaded  # a part comes loaded
    fingerprint: str
    whole: str | None = None  # of a part: the id of the dataset that was split


class Plan:
    """Hands out the jobs that are due, and settles the other datasets on the way."""

    def __init__(
        self,
        ledger: Ledger,
        datasets: Sequence[Dataset],
        theme: Theme,
        formats: tuple[str, ...],
        force: bool,
    ) -> None:
        self.ledger, self.theme, self.formats = ledger, theme, formats
        self._datasets, self._force = datasets, force
        self._common = hash_of(program_hash(), theme)  # to every dataset's fingerprint
        self._jobs = self._due_datasets()
        self._part_jobs = deque[Job]()
        # For each split dataset, its parts' ids and fingerprints.
        self.parts: dict[str, dict[str, str]] = {}
        for name in (dataset.id for dataset in datasets if dataset.split):
            self._list_parts(name, (ledger.folder.record(name).digest or {}).get("parts", {}))

    def next_job(self) -> Job | None:
        """Return a job, or None if there is none until a split dataset has been loaded."""
        while self._part_jobs:
            job = self._part_jobs.popleft()
            if not self.whole_failed(job) and self._is_due(job, self._force):
                return job
        return next(self._jobs, None)

    def most_jobs_left(self) -> int:
        """Count the selected datasets that are not settled, and the parts that they last had."""
        names = {dataset.id for dataset in self._unsettled()} & self.ledger.selected
        return len(names) + sum(len(self.parts.get(name, ())) for name in names)

    def add_parts(self, whole: str, parts: Sequence[Part]) -> None:
        """Plan the parts of a split dataset, or raise Failure where one's id is taken."""
        ids = [dataset.id for dataset in self._datasets]
        ids += [part for other in self.parts if other != whole for part in self.parts[other]]
        taken = {id_key(name): name for name in ids}
        jobs = []
        for label, dataset, loaded in parts:
            if other := taken.get(id_key(dataset.id)):
                raise Failure(
                    f'The part "{label}" and "{other}" would write the same files. Change an id.'
                )
            jobs.append(Job(dataset, loaded, hash_of(self._common, dataset, loaded), whole))
        vanished = dict.fromkeys(filter(self.ledger.folder.on_disk, self.parts[whole]), _VANISHED)
        self._list_parts(whole, vanished | {job.dataset.id: job.fingerprint for job in jobs})
        self._part_jobs += jobs

    def whole_failed(self, job: Job) -> bool:
        whole = self.ledger.outcomes.get(job.whole) if job.whole else None
        return whole is not None and whole.status == "failed"

    def stop(self) -> None:
        """Settle all datasets that are left, in silence and without building them."""
        self.ledger.watcher = Watcher()
        for dataset in self._unsettled():
            if dataset.query:  # which may be the very wait that the user has broken off
                self._mark_unread(dataset.id, _STOPPED)
        self._force = False
        for job in self._due_datasets():
            self.ledger.mark_failed(job.dataset.id, _STOPPED)

    def outcomes(self) -> dict[str, DatasetOutcome]:
        """Return them in the manifest's order. One that has never been tried has none."""
        outcomes = self.ledger.outcomes
        for whole in self.parts.keys() & outcomes.keys():
            for part in self.parts[whole]:
                if part not in outcomes:
                    self._settle_with_whole(part, whole)
        names = (
            name for each in self._datasets for name in (each.id, *self.parts.get(each.id, ()))
        )
        return {name: outcomes[name] for name in names if name in outcomes}

    def _due_datasets(self) -> Iterator[Job]:
        by_origin: dict[Hashable, list[Dataset]] = {}  # so that each source is read once
        for dataset in self._unsettled():
            by_origin.setdefault(dataset.origin, []).append(dataset)
        for datasets in by_origin.values():
            try:
                data = read_source(datasets[0])
            except Exception as error:
                for dataset in datasets:
                    self._mark_unread(dataset.id, failure_of(error))
                continue
            for dataset in datasets:
                job = Job(dataset, data, hash_of(self._common, dataset, data.fingerprint))
                # Only loading the whole gives its parts, so it is built if any of them must be.
                lacks_part = any(
                    fingerprint != _VANISHED and not self._is_current(part, fingerprint)
                    for part, fingerprint in self.parts.get(dataset.id, {}).items()
                )
                if dataset.id not in self.ledger.selected:
                    self.ledger.mark_unselected(dataset.id, job.fingerprint)
                elif self._is_due(job, self._force or lacks_part):
                    yield job

    def _is_due(self, job: Job, force: bool) -> bool:
        """Say whether a job is to be built. If it is not, its dataset is settled."""
        name = job.dataset.id
        if not force and self._is_current(name, job.fingerprint):
            self.ledger.mark_unchanged(name, job.fingerprint)
            return False
        if clash := self.ledger.folder.in_the_way(name, self._files(name)):
            self.ledger.mark_failed(name, Failure(clash))
            return False
        return True

    def _is_current(self, name: str, fingerprint: str) -> bool:
        return self.ledger.folder.made_from(name, fingerprint).issuperset(self._files(name))

    def _files(self, name: str) -> Iterable[str]:
        return (f"{name}.{extension}" for extension in self.formats)

    def _unsettled(self) -> list[Dataset]:
        return [dataset for dataset in self._datasets if dataset.id not in self.ledger.outcomes]

    def _list_parts(self, whole: str, fingerprints: dict[str, str]) -> None:
        self.parts[whole] = fingerprints
        if whole in self.ledger.selected:
            self.ledger.selected.update(fingerprints)

    def _settle_with_whole(self, part: str, whole: str) -> None:
        """Settle a part that was not built, by how its whole stands."""
        outcome, fingerprint = self.ledger.outcomes[whole], self.parts[whole][part]
        if outcome.status == "failed":  # its error may name the other labels
            self._mark_unread(part, Failure(f'The dataset "{whole}" failed.'))
        elif self.ledger.folder.on_disk(part):
            current = None if outcome.out_of_date else fingerprint
            self.ledger.mark_unchanged(part, current, vanished=fingerprint == _VANISHED)

    def _mark_unread(self, name: str, failure: Failure) -> None:
        """Settle a dataset whose source was not read."""
        if name in self.ledger.selected:
            self.ledger.mark_failed(name, failure)
        else:
            self.ledger.mark_unselected(name, None)
