"""Tasks on a Dask cluster, whose workers need share no disk with this machine."""

import logging
import threading
import time
import warnings
from concurrent import futures
from contextlib import nullcontext, suppress
from functools import cache
from typing import Any

from ...errors import ManifestError
from ...stages import Stage, Task
from ..fingerprint import program_hash
from ..outcome import Failure
from . import TICK, Executor, perform
from .environment import prepare_environment

_CONNECT_SECONDS = 10
_SECONDS_BETWEEN_COUNTS = 2
# Neither WeasyPrint nor the drawing code is safe in threads, and a Dask worker may have several.
_RENDERING = threading.Lock()


class ClusterExecutor(Executor):
    def __init__(self, address: str, jobs: int | None, patience: float) -> None:
        """`patience` is how many seconds the cluster may be without a worker."""
        super().__init__()
        self._client = _connect(address)
        self._pool: futures.Executor = self._client.get_executor(pure=False)
        self._address, self._jobs, self._patience = address, jobs, patience
        self._running: dict[futures.Future[object], Task] = {}
        self._last_had_workers = time.monotonic()
        self._count_threads()

    def wait(self) -> None:
        try:
            for future in futures.wait(self._running, TICK, futures.FIRST_COMPLETED).done:
                self._finish(self._running.pop(future), _value_of(future))
            if time.monotonic() - self._last_count > _SECONDS_BETWEEN_COUNTS:
                self._count_threads()
        except Exception as error:  # Dask has no one class for a connection that has gone
            self._abandon(f"was lost ({error})")
        if self._last_count - self._last_had_workers > self._patience:
            self._abandon("has no workers")
        self._dispatch()

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _dispatch(self) -> None:
        try:
            while self.queue and not (self._jobs and len(self._running) >= self._jobs):
                task = self.queue.pop(0)
                with warnings.catch_warnings(action="ignore"):  # Dask frowns on data in a task
                    self._running[self._pool.submit(_perform, task, program_hash())] = task
        except Exception as error:
            self._abandon(f"was lost ({error})")

    def _count_threads(self) -> None:
        self._last_count = time.monotonic()
        if threads := sum(self._client.nthreads().values()):
            self._last_had_workers = self._last_count
        self.cores = self._jobs or max(1, threads)

    def _abandon(self, reason: str) -> None:
        self.queue, self._running = [], {}
        remedy = "Start the cluster again, or run without --scheduler."
        for task in list(self._futures):
            self._finish(task, Failure(f"The Dask scheduler at {self._address} {reason}. {remedy}"))


def _connect(address: str) -> Any:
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
        return client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ManifestError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Check the address, which looks like tcp://HOST:8786, and that it is running."
        ) from None


def _value_of(future: futures.Future[object]) -> object:
    try:
        return future.result()
    except Exception as error:  # Dask has already tried it on other workers
        return Failure(
            f"The Dask cluster could not run it ({type(error).__name__}: {error}). "
            "See the cluster's logs, and check that each worker has bootreport installed."
        )


_prepare_once = cache(prepare_environment)


def _perform(task: Task, program: str) -> object:
    """Run a task on a Dask worker, where it has one thread."""
    if program != program_hash():
        return Failure(
            "A Dask worker has another version of bootreport or of a library that it uses, so its "
            "report could differ. Install the same versions there, and restart the workers."
        )
    _prepare_once()
    with _RENDERING if task.stage == Stage.RENDER else nullcontext():
        return perform(task, threads=1)
