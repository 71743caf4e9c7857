"""Tasks on a Dask cluster, whose workers need share no disk with this machine."""

import logging
import queue
import time
import uuid
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from ...errors import ManifestError
from ...model.effort import Effort
from ...stages import Task
from ..fingerprint import program_digest
from ..outcome import Failure
from ..tasks import perform
from . import TICK, Progress, throttled
from .environment import prepare_environment

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2


class ClusterExecutor:
    def __init__(self, address: str, jobs: int | None, wait: float) -> None:
        try:
            import distributed
        except ImportError:
            raise ManifestError(
                '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        for name in ("distributed", "distributed.client"):  # Dask gives each a level of its own
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            client: Any = distributed.Client
            self._client = client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ManifestError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Check the address, which looks like tcp://HOST:8786, and that it is running."
            ) from None
        self._address, self._jobs, self._wait = address, jobs, wait
        self._name = f"bootreport-{uuid.uuid4().hex}"
        self._waiting: list[Task] = []
        self._running: dict[str, tuple[Task, Any]] = {}  # by key, with its future
        self._inbox: queue.SimpleQueue[tuple[str, Progress | None]] = queue.SimpleQueue()
        self._client.subscribe_topic(self._name, self._hear_progress)
        self._last_staffed = time.monotonic()
        self._take_census()

    def submit(self, task: Task) -> None:
        self._waiting.append(task)

    def news(self, timeout: float = TICK) -> list[tuple[Task, object]]:
        try:
            return self._news(timeout)
        except Exception as error:  # Dask has no one class for a connection that has gone
            return self._abandon(f"The Dask scheduler at {self._address} was lost ({error}).")

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _news(self, timeout: float) -> list[tuple[Task, object]]:
        while self._waiting and not (self._jobs and len(self._running) >= self._jobs):
            key = f"{self._name}-{uuid.uuid4().hex}"
            arguments = self._waiting[0], program_digest(), self._name, key
            with warnings.catch_warnings(action="ignore"):  # Dask frowns on data sent with a task
                future = self._client.submit(_perform, *arguments, key=key)
            self._running[key] = self._waiting.pop(0), future
            future.add_done_callback(lambda done: self._inbox.put((done.key, None)))
        if time.monotonic() - self._last_census > _CENSUS_SECONDS:
            self._take_census()
        if self._last_census - self._last_staffed > self._wait:
            return self._abandon(f"The Dask scheduler at {self._address} has no workers.")
        try:
            key, progress = self._inbox.get(timeout=timeout)
        except queue.Empty:
            return []
        if key not in self._running:
            return []
        task, future = self._running[key]
        if progress:
            return [(task, progress)]
        try:
            value = future.result()
        except Exception as error:  # Dask has already tried it on other workers
            value = Failure(
                f"The Dask cluster could not run it ({type(error).__name__}: {error}). "
                "See the workers' logs, and check that each has bootreport installed."
            )
        del self._running[key]
        return [(task, value)]

    def _take_census(self) -> None:
        self._last_census = time.monotonic()
        threads = sum(self._client.nthreads().values())
        if threads:
            self._last_staffed = self._last_census
        self.cores: int = self._jobs or max(1, threads)

    def _hear_progress(self, event: tuple[float, tuple[str, float]]) -> None:
        _, (key, share) = event
        self._inbox.put((key, Progress(share)))

    def _abandon(self, reason: str) -> list[tuple[Task, object]]:
        tasks = [*self._waiting, *(task for task, _ in self._running.values())]
        self._waiting, self._running = [], {}
        failure = Failure(f"{reason} Start the cluster again, or run without --scheduler.")
        return [(task, failure) for task in tasks]


_prepare_once = cache(prepare_environment)


def _perform(task: Task, program: str, topic: str, key: str) -> object:
    """Runs on a worker, where a task has one of Dask's threads and so one core."""
    from distributed import get_worker

    if program != program_digest():
        return Failure(
            "A Dask worker has another version of bootreport or of a library that it uses, so its "
            "report could differ. Install the same versions there, and restart the workers."
        )
    _prepare_once()
    worker = get_worker()
    return perform(task, Effort(1, throttled(lambda share: worker.log_event(topic, (key, share)))))
