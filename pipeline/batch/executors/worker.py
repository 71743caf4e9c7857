"""A worker process on this machine, as the coordinator sees it and from within."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky.backend import get_context

from ...stages import Stage, Task
from . import TICK, perform
from .environment import prepare_environment, tune_memory


class Worker:
    def __init__(self, scratch: str, cores: int) -> None:
        # A fork inherits the imports so far. Unlike spawn, loky does not rerun a caller's script.
        context: Any = multiprocessing.get_context("fork") if can_fork() else get_context("loky")
        self.pipe: Connection
        self.pipe, theirs = context.Pipe()
        arguments = theirs, os.getpid(), scratch, cores
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        self.stages: set[Stage] = set()  # those whose libraries it has imported
        self.task: Task | None = None
        self.threads = 0  # that its task may use

    def start(self, task: Task, threads: int) -> None:
        self.task, self.threads = task, threads
        self.stages.add(task.stage)
        with suppress(OSError):  # a dead worker is noticed when its answer is read
            self.pipe.send((task, threads))

    def kill(self) -> None:
        # It holds nothing that needs saving, and could miss a gentler signal while it starts.
        if self._process.is_alive():
            os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def reap(self) -> int:
        """End it, and return its exit code."""
        self.kill()
        self._process.join()
        self.pipe.close()
        return int(self._process.exitcode)


def can_fork() -> bool:
    """Say whether forking is safe: where no other thread runs, not even one of NumPy's."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _serve(pipe: Connection, coordinator: int, scratch: str, cores: int) -> None:
    """Answer each task with its value."""
    # Ctrl-C reaches every process of the terminal; the coordinator alone decides what follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(
        target=_exit_with_coordinator, args=(coordinator, scratch), daemon=True
    ).start()
    prepare_environment(cores)
    tempfile.tempdir = scratch
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115, PTH123
    tune_memory()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(perform(*pipe.recv()))  # no variable keeps a large task or value alive


def _exit_with_coordinator(coordinator: int, scratch: str) -> None:
    """End this process, even in mid-task, once the coordinator has been killed."""
    while os.getppid() == coordinator:
        time.sleep(TICK)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
