"""Running kernels: compiled by Numba, or by NumPy while the work is too small to repay that.

Loading Numba takes about half a second, and compiling in a new install longer. So a process runs
small work with NumPy until that has taken as long. Both ways run the same source, with the same
operations in the same order, and give the same digits.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pickle import UnpicklingError
from typing import Any, Generic, TypeVar, cast

import numpy as np

from ..errors import DataError

Item = TypeVar("Item")
Value = TypeVar("Value")

_DRAWS_WORTH_A_THREAD = 300_000
_DRAWS_WHILE_A_THREAD_WAKES = 150_000
_numpy_seconds_left = 0.4


def always_compile() -> None:
    """Compile from now on, for a process that has much work to do."""
    global _numpy_seconds_left
    _numpy_seconds_left = -np.inf


def prefers_numpy(further_seconds: float = 0.0) -> bool:
    """Say whether to go on without compiling. A kernel that saves little waits for longer."""
    return _numpy_seconds_left + further_seconds > 0


@np.errstate(all="ignore")
def run_in_numpy(function: Callable[..., Value], *arguments: Any) -> Value:
    """Call a function, and count its time towards compiling."""
    global _numpy_seconds_left
    start = time.thread_time()
    result = function(*arguments)
    _numpy_seconds_left -= time.thread_time() - start
    return result


class Kernel(Generic[Value]):
    """Decorates a function that is compiled on its first call, and releases the interpreter lock.

    Numba keeps the machine code until the function's own file changes. So every function and
    constant that a kernel uses must stand in that file. `register` tells Numba of those functions.
    """

    def __init__(
        self, function: Callable[..., Value], register: Callable[[], None] = lambda: None
    ) -> None:
        self.function, self._register = function, register

    def __call__(self, *arguments: Any, numpy: bool = False) -> Value:
        """Run the kernel. Leading `range` arguments reach it as arrays to loop over.

        With `numpy`, NumPy may instead run each of those loops in one pass, with an array of all
        its indices as the loop variable. The kernel must then not branch on what depends on them.
        """
        loops = [np.arange(each.start, each.stop) for each in arguments if isinstance(each, range)]
        others = arguments[len(loops) :]
        if numpy and prefers_numpy():
            return run_in_numpy(self.function, *(grid[None] for grid in np.ix_(*loops)), *others)
        # One layout for all arrays keeps a kernel to one entry in the cache, which workers share.
        others = tuple(np.ascontiguousarray(x) if isinstance(x, np.ndarray) else x for x in others)
        try:
            with suppress(OSError):  # on a full disk the code was compiled, but cannot be kept
                return cast(Value, self.compiled(*loops, *others))
            return cast(Value, self.compiled(*loops, *others))
        except (OSError, EOFError, UnpicklingError) as error:
            raise DataError(
                f"The compiled code in {self.compiled.stats.cache_path} cannot be read. Delete"
                " that folder, and run again."
            ) from error

    @cached_property
    def compiled(self) -> Any:
        import numba

        self._register()
        options = {"nogil": True, "error_model": "numpy"}
        with suppress(RuntimeError):  # where both the install and the home are read-only
            return numba.njit(self.function, cache=True, **options)
        return numba.njit(self.function, **options)


def thread_count(threads: int | None, draws: int) -> int:
    """Return how many threads so many draws are worth: at most `threads`, or one for each core."""
    worthwhile = draws // _DRAWS_WORTH_A_THREAD
    return 1 if worthwhile < 2 else min(threads or _cores(), worthwhile)


def thread_starts(replicates: int, draws: int, threads: int) -> list[int]:
    """Return each thread's first replicate. The caller takes more, since it need not wake up."""
    share = (replicates - _DRAWS_WHILE_A_THREAD_WAKES // max(draws, 1)) // threads
    return [0, *(replicates - share * later for later in range(threads - 1, 0, -1) if share > 0)]


def thread_map(
    function: Callable[[Item], Value], items: Sequence[Item], threads: int
) -> list[Value]:
    """Map on several threads. The caller takes the first item, while the others wake up."""
    if threads == 1:
        return list(map(function, items))
    others = [_pool(threads, os.getpid()).submit(function, item) for item in items[1:]]
    try:
        return [function(items[0]), *(future.result() for future in others)]
    finally:
        for future in others:
            future.cancel()


@cache
def _cores() -> int:
    import loky  # which knows of a container's limits

    return int(loky.cpu_count())


@lru_cache(maxsize=4)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keep threads between calls. A forked process inherits none, and so needs a new pool."""
    return ThreadPoolExecutor(threads, initializer=np.seterr, initargs=("ignore",))
