"""Each dataset's way through the tasks, and several datasets side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .. import stages
from ..load import DataFile
from ..parts import parts_of
from ..render import Rendered, with_numbers
from ..render.wording.description import reasons_withheld
from ..stages import Analyse, Task
from .executors import Executor, Progress
from .outcome import Failure, failure_of
from .plan import Built, Job

if TYPE_CHECKING:
    from ..render import Theme

# Only so many datasets are under way at once, so memory does not grow with the manifest.
_OPEN_PER_CORE = 4
_OPEN_BYTES_PER_CORE = 32_000_000


def _steps(
    job: Job, theme: Theme, formats: tuple[str, ...]
) -> Generator[Sequence[Task], list[Any], Built]:
    loaded, results, pages = yield from stages.sequence(
        job.dataset, job.data, theme, formats, pictures=formats != ("json",)
    )
    judged = [result.attention for result in results if result.attention is not None]
    return Built(
        # Made here, since sending the results off and the JSON back takes longer than that.
        with_numbers(pages or Rendered({}, {}), job.dataset, loaded.source, results),
        verdicts=dict(Counter(result.verdict for result in results if result.verdict)),
        attention=sum(judged) if judged else None,
        withheld=reasons_withheld(loaded.groups),
        parts=parts_of(job.dataset, loaded),
    )


class _Build:
    """One job under way."""

    def __init__(self, job: Job, theme: Theme, formats: tuple[str, ...]) -> None:
        self.job = job
        self._steps = _steps(job, theme, formats)
        self.step = next(self._steps)
        self._values: dict[Task, object] = {}
        self._shares: dict[Task, float] = {}
        self.share_done = 0.0

    def hear(self, task: Task, news: object) -> Sequence[Task] | Built | Failure:
        """Take in news of a task. Return the tasks that can now start, or how the build ended."""
        self._note_progress(task, news.share if isinstance(news, Progress) else 1.0)
        if not isinstance(news, Progress):
            self._values[task] = news
        if len(self._values) < len(self.step):
            return []
        while True:
            values = [self._values.pop(task) for task in self.step]
            for value in values:  # in order, so the error shown does not depend on timing
                if isinstance(value, Failure):
                    return value
            try:
                self.step, self._shares = self._steps.send(values), {}
            except StopIteration as end:
                built: Built = end.value
                return built
            except Exception as error:
                return failure_of(error)
            if self.step:
                return self.step

    def _note_progress(self, task: Task, share: float) -> None:
        if isinstance(task, Analyse):
            self._shares[task] = share
            done = sum(other.seconds * part for other, part in self._shares.items())
            total = sum(other.seconds for other in self.step) + 0.2  # and rendering
            self.share_done = max(self.share_done, done / total)


def build(
    jobs: Iterator[Job],
    theme: Theme,
    formats: tuple[str, ...],
    executor: Executor,
    on_progress: Callable[[dict[str, float]], None],
) -> Iterator[tuple[Job, Built | Failure]]:
    """Yield each job as it ends. `on_progress` hears the share done of those under way, by id."""
    builds: list[_Build] = []
    owners: dict[Task, _Build] = {}

    def has_room() -> bool:
        held = sum(each.job.data.size for each in builds if isinstance(each.job.data, DataFile))
        return len(builds) < executor.cores or (
            len(builds) < _OPEN_PER_CORE * executor.cores
            and held < _OPEN_BYTES_PER_CORE * executor.cores
        )

    def submit(tasks: Sequence[Task], owner: _Build) -> None:
        for task in tasks:
            owners[task] = owner
            executor.submit(task)

    while True:
        while has_room() and (job := next(jobs, None)):
            builds.append(_Build(job, theme, formats))
            submit(builds[-1].step, builds[-1])
        if not builds:
            return
        for task, news in executor.news():
            owner = owners[task] if isinstance(news, Progress) else owners.pop(task)
            sequel = owner.hear(task, news)
            if isinstance(sequel, Built | Failure):
                builds.remove(owner)
                yield owner.job, sequel
            else:
                submit(sequel, owner)
        on_progress({other.job.dataset.id: other.share_done for other in builds})
