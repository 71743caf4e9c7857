"""The places where tasks run: this machine's cores, or a Dask cluster."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from ...call_stack import with_roomy_stack
from ..outcome import Failure, failure_of

if TYPE_CHECKING:
    from ...stages import Task

TICK = 0.1  # seconds between updates of the progress bar


class Executor(ABC):
    """Runs tasks. It has no thread, which would make forking unsafe, so futures end in `wait`."""

    cores: int  # how many tasks can run at once

    def __init__(self) -> None:
        self.queue: list[Task] = []  # the tasks that have not started
        self._futures: dict[Task, Future[Any]] = {}  # of the tasks that are queued or running

    def submit(self, tasks: Iterable[Task]) -> list[Future[Any]]:
        futures = {task: Future[Any]() for task in tasks}
        self._futures |= futures
        self.queue += futures
        self._dispatch()
        return list(futures.values())

    def warm_up(self, datasets: int) -> None:  # noqa: B027
        """Start on the imports for a run of at most so many datasets."""

    @abstractmethod
    def wait(self) -> None:
        """Return when a task has ended, or after a tick."""

    @abstractmethod
    def close(self) -> None:
        """Abandon whatever is unfinished."""

    @abstractmethod
    def _dispatch(self) -> None:
        """Start as many of the queued tasks as there is room for."""

    def _finish(self, task: Task, value: object) -> None:
        future = self._futures.pop(task)
        if isinstance(value, Failure):
            future.set_exception(value)
        else:
            future.set_result(value)


@with_roomy_stack
def perform(task: Task, threads: int) -> object:
    """Run a task, and return its value or else a Failure."""
    try:
        return task.run(threads)
    except BaseException as error:  # libraries written in Rust panic with a BaseException
        return failure_of(error)
