"""Tasks on this machine's cores.

A general pool would not do. Importing a stage's libraries takes longer than a small dataset's whole
work, so each worker keeps to the stages it has imported while others import theirs; and a worker
that dies must cost only the task that it held.
"""

import math
import time
from multiprocessing import connection
from tempfile import TemporaryDirectory

import loky

from ... import render
from ...stages import Stage, Task, prepare_for_many_analyses, warm_ups
from ..outcome import Failure
from . import TICK, Executor
from .environment import choose_cache_folders, is_own_process
from .worker import Worker, can_fork

_IMPORT_SECONDS = 1.2  # about what it costs a worker to take up another stage
_MANY_DATASETS = 16  # enough, however small, to need compiled kernels and a second renderer


class LocalExecutor(Executor):
    def __init__(self, jobs: int | None, formats: tuple[str, ...]) -> None:
        super().__init__()
        self.cores = jobs or loky.cpu_count()
        self._workers: list[Worker] = []
        # One more keeps to rendering: its imports start early, and a long report is laid out
        # without the 200 MB that loading and analysis leave behind.
        self._has_renderer = self.cores > 1 and formats != ("json",)
        self._most_workers = self.cores + 1 if self._has_renderer else self.cores
        self._formats = formats
        self._warm_ups: list[Task] = []  # for cores that would be idle; nobody waits for them
        # For how many seconds each stage's tasks have waited beside an idle core.
        self._delays = dict.fromkeys(Stage, 0.0)
        self._retried: set[Task] = set()
        # For the workers' temporary files, since a killed process clears none away.
        self._scratch = TemporaryDirectory(prefix="bootreport-", ignore_cleanup_errors=True)

    def warm_up(self, datasets: int) -> None:
        if self._has_renderer and datasets >= _MANY_DATASETS and is_own_process() and can_fork():
            # Several workers will render. They are forked after one import of their libraries,
            # and the first two, which come too early for that, keep to loading and analysis.
            self._most_workers += 1
            self._warm_ups = [Task(Stage.ANALYSE, prepare_for_many_analyses)]
            self._dispatch()
            choose_cache_folders()
            render.import_libraries(self._formats)
        self._warm_ups = [task for task in warm_ups(self._formats) if not self._able(task.stage)]
        self._dispatch()

    def wait(self) -> None:
        began = time.monotonic()
        ready = connection.wait([worker.pipe for worker in self._workers], TICK)
        if self._has_idle_core():
            for stage in {task.stage for task in self.queue}:
                self._delays[stage] += time.monotonic() - began
        for worker in [worker for worker in self._workers if worker.pipe in ready]:
            self._receive(worker)
        self._dispatch()

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        while self._workers:
            self._workers.pop().reap()
        self._scratch.cleanup()

    def _receive(self, worker: Worker) -> None:
        """Take in a worker's answer, or the news of its death. A warm-up has no future."""
        task, worker.task = worker.task, None
        try:
            value = worker.pipe.recv()
        except (EOFError, OSError):
            self._workers.remove(worker)
            code = worker.reap()
            if task in self._futures and task not in self._retried:
                self._retried.add(task)  # the kill may have had nothing to do with this task
                self.queue.append(task)
                return
            cause = f"signal {-code}" if code < 0 else f"exit status {code}"
            value = Failure(
                f"The process working on it crashed or was killed twice ({cause}). "
                "If the machine ran out of memory, run with fewer --jobs."
            )
        if task in self._futures:
            self._finish(task, value)

    def _dispatch(self) -> None:
        # Early stages first, to keep later ones fed; within a stage, long tasks first.
        self.queue.sort(key=lambda task: (task.stage, -task.seconds))
        while self._has_idle_core() and (pair := self._match()):
            task, worker = pair
            if task.stage not in worker.stages:
                self._delays[task.stage] = -_IMPORT_SECONDS  # no helper would be ready sooner
            worker.start(task, self._threads_for(task))
            self.queue = [other for other in self.queue if other is not task]
            self._warm_ups = [other for other in self._warm_ups if other.stage != task.stage]

    def _has_idle_core(self) -> bool:
        # A short task counts as one core, so that it holds up no other if it turns out long.
        short = [worker for worker in self._workers if worker.task and not _is_long(worker.task)]
        return len(short) + self._cores_of_long_tasks() < self.cores

    def _cores_of_long_tasks(self) -> int:
        return sum(each.threads for each in self._workers if each.task and _is_long(each.task))

    def _match(self) -> tuple[Task, Worker] | None:
        """Prefer an idle worker that has a task's libraries. Else add one to the longest queue."""
        idle = [worker for worker in self._workers if worker.task is None]
        idle.sort(key=lambda worker: len(worker.stages))
        for task in self.queue:
            for worker in idle:
                if task.stage in worker.stages:
                    return task, worker
        waits = {stage: self._expected_wait(stage) for stage in Stage}
        late = [task for task in self.queue if waits[task.stage] > _IMPORT_SECONDS]
        tasks = sorted(late, key=lambda task: -waits[task.stage]) + self._warm_ups
        if tasks and (idle or len(self._workers) < self._most_workers):
            return tasks[0], self._spare(idle, tasks[0].stage)
        return None

    def _expected_wait(self, stage: Stage) -> float:
        """Estimate the seconds that a stage's queue would take without another worker."""
        if not (able := self._able(stage)):
            return math.inf
        backlog = sum(task.seconds for task in self.queue if task.stage == stage) / len(able)
        return backlog + max(0, self._delays[stage])  # the estimates have been so far out

    def _able(self, stage: Stage) -> list[Worker]:
        return [worker for worker in self._workers if stage in worker.stages]

    def _spare(self, idle: list[Worker], stage: Stage) -> Worker:
        """Return an idle worker or a new one. While there is room, rendering keeps to its own."""
        others = [worker for worker in idle if worker.stages != {Stage.RENDER}]
        if (others and stage != Stage.RENDER) or len(self._workers) == self._most_workers:
            return (others or idle)[0]
        self._workers.append(Worker(self._scratch.name, self.cores))
        return self._workers[-1]

    def _threads_for(self, task: Task) -> int:
        """Give an analysis as large a share of the cores as it has of the work in hand."""
        if task.stage != Stage.ANALYSE or task not in self._futures:
            return 1
        share = round(self.cores * task.seconds / sum(other.seconds for other in self._futures))
        return max(1, min(self.cores - self._cores_of_long_tasks(), share))


def _is_long(task: Task) -> bool:
    return task.seconds > _IMPORT_SECONDS
