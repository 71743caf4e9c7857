"""The life of a worker process on this machine."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from ...model.effort import Effort
from ...stages import Task
from ..tasks import perform, warm_up
from . import TICK, Progress, throttled
from .environment import prepare_environment, spare_the_collector


@dataclass(frozen=True)
class WarmUp:
    stage: int
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Order:
    task: Task
    threads: int


def serve(pipe: Connection, coordinator: int, scratch: str, cores: int) -> None:
    """Answer each order with any number of Progress, then its value; and each WarmUp with None."""
    # Ctrl-C reaches every process of the terminal; the coordinator alone decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow, args=(coordinator, scratch), daemon=True).start()
    prepare_environment(cores)
    tempfile.tempdir = scratch
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115, PTH123
    spare_the_collector()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            pipe.send(message)

    with suppress(EOFError, OSError):
        while True:
            order = pipe.recv()
            if isinstance(order, WarmUp):
                with suppress(Exception):  # the stage's first task will meet it again, and say so
                    warm_up(order.stage, order.formats)
                send(None)
            else:
                progress = throttled(lambda share: send(Progress(share)))
                value = perform(order.task, Effort(order.threads, progress))
                del order  # both may be large, and sending makes a copy
                send(value)
                del value


def _follow(coordinator: int, scratch: str) -> None:
    """End this process, even in mid-task, once the coordinator has been killed."""
    while os.getppid() == coordinator:
        time.sleep(TICK)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
