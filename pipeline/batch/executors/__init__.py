"""What a run asks of the place where its tasks run."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ...stages import Task

TICK = 0.1  # seconds between reports of progress


@dataclass(frozen=True)
class Progress:
    share: float


class Executor(Protocol):
    @property
    def cores(self) -> int:
        """How many tasks can run at once."""

    def submit(self, task: Task) -> None: ...

    def news(self, timeout: float = TICK) -> list[tuple[Task, object]]:
        """Start tasks, and wait for news. A task yields Progress, then a value or Failure."""

    def close(self) -> None:
        """Abandon whatever is unfinished."""


def started(task: Task, executor: Executor) -> Callable[[], object]:
    """Start a task on an executor that has no other. The call returned waits for its value."""
    executor.submit(task)
    heard = chain(executor.news(0), chain.from_iterable(iter(executor.news, None)))
    return lambda: next(news for _, news in heard if not isinstance(news, Progress))


def throttled(tell: Callable[[float], None]) -> Callable[[float], None]:
    """Pass on at most one call a tick."""
    last = time.monotonic()

    def sometimes(share: float) -> None:
        nonlocal last
        if time.monotonic() - last >= TICK:
            last = time.monotonic()
            tell(share)

    return sometimes
