"""Tasks on this machine's cores.

A general pool would not do. Importing a stage's libraries takes longer than a small dataset's whole
work, so each worker keeps to the stages it has imported while others import theirs; and a worker
that dies must cost only the task that it held.
"""

import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import loky.backend

from ...stages import Analyse, Render, Task
from ..outcome import Failure
from . import TICK, Progress
from .worker import Order, WarmUp, serve

_IMPORT_SECONDS = 0.8  # about what it costs a worker to take up another stage


class _Worker:
    def __init__(self, scratch: str, cores: int) -> None:
        context = _context()
        self.pipe: Connection
        self.pipe, theirs = context.Pipe()
        arguments = theirs, os.getpid(), scratch, cores
        self.process = context.Process(target=serve, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        self.stages: set[int] = set()
        self.order: Order | WarmUp | None = None
        self.since = 0.0

    def give(self, order: Order | WarmUp) -> None:
        self.order, self.since = order, time.monotonic()
        self.stages.add(order.stage if isinstance(order, WarmUp) else order.task.stage)
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            self.pipe.send(order)

    def kill(self) -> None:
        """It holds nothing that needs saving, and could miss a gentler signal while it starts."""
        if self.process.is_alive():
            os.kill(self.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def reap(self) -> int:
        """Return its exit code."""
        self.kill()
        self.process.join()
        self.pipe.close()
        return int(self.process.exitcode)


class LocalExecutor:
    def __init__(self, jobs: int | None, formats: tuple[str, ...]) -> None:
        self.cores: int = jobs or loky.cpu_count()
        self._formats = formats
        self._workers: list[_Worker] = []
        # One more keeps to rendering: its imports start early, and a long report is laid out
        # without the 200 MB that loading and analysis leave behind.
        self._most_workers = self.cores + (self.cores > 1 and formats != ("json",))
        self._queue: list[Task] = []
        self._retried: set[Task] = set()
        self._cold = [Analyse.stage, Render.stage]
        # For the workers' temporary files, since a killed process clears none away.
        self._scratch = TemporaryDirectory(prefix="bootreport-", ignore_cleanup_errors=True)

    def submit(self, task: Task) -> None:
        self._queue.append(task)

    def news(self, timeout: float = TICK) -> list[tuple[Task, object]]:
        self._dispatch()
        ready = wait([worker.pipe for worker in self._workers], timeout)
        heard = [self._hear(worker) for worker in list(self._workers) if worker.pipe in ready]
        news = [item for item in heard if item]
        if any(isinstance(task, Render) for task, _ in news):
            self._dispatch()  # so that no worker idles while the report is written
        return news

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        while self._workers:
            self._workers.pop().reap()
        self._scratch.cleanup()

    def _hear(self, worker: _Worker) -> tuple[Task, object] | None:
        order = worker.order
        try:
            message = worker.pipe.recv()
        except (EOFError, OSError):
            self._workers.remove(worker)
            code = worker.reap()
            return self._lost(order.task, code) if isinstance(order, Order) else None
        if not isinstance(message, Progress):
            worker.order = None
        return (order.task, message) if isinstance(order, Order) else None

    def _lost(self, task: Task, code: int) -> tuple[Task, Failure] | None:
        """Try once more: the kill may have had nothing to do with this task."""
        if task not in self._retried:
            self._retried.add(task)
            self._queue.append(task)
            return None
        cause = f"signal {-code}" if code < 0 else f"exit status {code}"
        return task, Failure(
            f"The process working on it crashed or was killed twice ({cause}). "
            "If the machine ran out of memory, run with fewer --jobs."
        )

    def _dispatch(self) -> None:
        # Early stages first, to keep later ones fed; within a stage, long tasks first.
        self._queue.sort(key=lambda task: (task.stage, -task.seconds))
        while self._free_cores() > 0 and self._start_something():
            pass

    def _start_something(self) -> bool:
        idle = [worker for worker in self._workers if worker.order is None]
        idle.sort(key=lambda worker: len(worker.stages))
        for task in self._queue:
            for worker in idle:
                if task.stage in worker.stages:
                    return self._start(task, worker)
        if not idle and len(self._workers) == self._most_workers:
            return False
        for task in self._queue:
            if not self._able(task.stage):
                return self._start(task, self._spare(idle, task.stage))
        warming = sum(isinstance(worker.order, WarmUp) for worker in self._workers)
        if self._cold and self._free_cores() > warming:  # or it would slow an earlier stage
            stage = self._cold.pop(0)
            self._spare(idle, stage).give(WarmUp(stage, self._formats))
            return True
        for task in {task.stage: task for task in reversed(self._queue)}.values():
            if self._needs_help(task.stage):
                return self._start(task, self._spare(idle, task.stage))
        return False

    def _start(self, task: Task, worker: _Worker) -> bool:
        threads = self._threads_for(task) if isinstance(task, Analyse) else 1
        self._queue.remove(task)
        if task.stage in self._cold:
            self._cold.remove(task.stage)
        worker.give(Order(task, threads))
        return True

    def _spare(self, idle: list[_Worker], stage: int) -> _Worker:
        """Give an idle worker or a new one. While there is room, rendering keeps to its own."""
        others = [worker for worker in idle if worker.stages != {Render.stage}]
        if (others and stage != Render.stage) or len(self._workers) == self._most_workers:
            return (others or idle)[0]
        self._workers.append(_Worker(self._scratch.name, self.cores))
        return self._workers[-1]

    def _able(self, stage: int) -> list[_Worker]:
        return [worker for worker in self._workers if stage in worker.stages]

    def _needs_help(self, stage: int) -> bool:
        """Whether the queue of a stage would outlast another worker's imports."""
        able = self._able(stage)
        backlog = sum(task.seconds for task in self._queue if task.stage == stage) / len(able)
        # A task that has run long may well run as long again.
        held_up = min(
            time.monotonic() - worker.since if isinstance(worker.order, Order) else 0.0
            for worker in able
        )
        return backlog + held_up > _IMPORT_SECONDS

    def _running(self) -> list[Order]:
        return [worker.order for worker in self._workers if isinstance(worker.order, Order)]

    def _free_cores(self) -> int:
        return self.cores - sum(order.threads for order in self._running())

    def _threads_for(self, task: Task) -> int:
        """As large a share of the cores as this task has of the work in hand."""
        running = self._running()
        in_hand = sum(other.seconds for other in (*self._queue, *(o.task for o in running)))
        # The cores of tasks that are over in a moment count as free.
        held = sum(order.threads for order in running if order.task.seconds > _IMPORT_SECONDS)
        return max(1, min(self.cores - held, round(self.cores * task.seconds / in_hand)))


def _context() -> Any:
    """Fork where that is safe, to inherit the imports made so far.

    That is where no other thread runs, not even one of NumPy's. Otherwise loky starts afresh;
    unlike spawn, it does not run the caller's script again.
    """
    if sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1:
        return multiprocessing.get_context("fork")
    return loky.backend.get_context("loky")
