"""Each dataset's way through the tasks: load, analyse its parts side by side, render."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .executor import Executor, Progress
from .failure import Failure
from .tasks import Analyse, Load, Render, Report, Split, Task

if TYPE_CHECKING:
    from ..load import DataFile
    from ..manifest import Dataset
    from ..render import Theme

# Only so many datasets are under way at once, so memory does not grow with the manifest.
_OPEN_PER_CORE = 4
_OPEN_BYTES_PER_CORE = 32_000_000


@dataclass(frozen=True)
class Job:
    dataset: Dataset
    data_file: DataFile
    fingerprint: str


class _Build:
    def __init__(self, job: Job, theme: Theme, formats: tuple[str, ...]) -> None:
        self.job, self._theme, self._formats = job, theme, formats
        self._source = b""
        self._shares: dict[Task, float] = {}  # of the analysis tasks, in the order of their groups
        self._answers: dict[Task, object] = {}

    def first_task(self) -> Task:
        return Load(self.job.dataset, self._formats, self.job.data_file)

    def advance(self, task: Task, news: object) -> list[Task] | Report | Failure:
        """Take in news of a task. Return the tasks that can now start, or how the build ended."""
        if isinstance(news, Progress):
            self._shares[task] = news.share
            return []
        if isinstance(task, Analyse):
            self._shares[task], self._answers[task] = 1.0, news
            return self._after_analysis() if len(self._answers) == len(self._shares) else []
        if isinstance(news, Split):
            self._source = news.source
            self._shares = {Analyse(task.dataset, task.formats, part): 0.0 for part in news.parts}
            return list(self._shares) or self._after_analysis()
        assert isinstance(news, Report | Failure)
        return news

    @property
    def share_done(self) -> float:
        analysis = sum(task.seconds for task in self._shares)
        done = sum(task.seconds * share for task, share in self._shares.items())
        return done / (analysis + 0.2)  # the rest stands for rendering

    def _after_analysis(self) -> list[Task] | Failure:
        parcels = []
        for task in self._shares:  # in order, so the error shown does not depend on timing
            answer = self._answers[task]
            if isinstance(answer, Failure):
                return answer
            assert isinstance(answer, bytes)
            parcels.append(answer)
        return [Render(self.job.dataset, self._formats, self._source, tuple(parcels), self._theme)]


def build(
    jobs: Iterator[Job],
    theme: Theme,
    formats: tuple[str, ...],
    executor: Executor,
    on_progress: Callable[[dict[str, float]], None],
) -> Iterator[tuple[Job, Report | Failure]]:
    """Yield each job as it ends. `on_progress` hears the share done of those under way, by id."""
    builds: dict[str, _Build] = {}

    def has_room() -> bool:
        held = sum(len(other.job.data_file.bytes) for other in builds.values())
        return len(builds) < executor.cores or (
            len(builds) < _OPEN_PER_CORE * executor.cores
            and held < _OPEN_BYTES_PER_CORE * executor.cores
        )

    while True:
        while has_room() and (job := next(jobs, None)):
            builds[job.dataset.id] = _Build(job, theme, formats)
            executor.submit(builds[job.dataset.id].first_task())
        if not builds:
            return
        for task, news in executor.news():
            step = builds[task.dataset.id].advance(task, news)
            if isinstance(step, list):
                for follower in step:
                    executor.submit(follower)
            else:
                yield builds.pop(task.dataset.id).job, step
        on_progress({name: other.share_done for name, other in builds.items()})
