"""Compiling kernels, and running them on several threads."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast
from zlib import crc32

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

_DRAWS_WORTH_A_THREAD = 1_500_000


def kernel(function: Function) -> Function:
    """Compile on first use. Kernels release the interpreter lock, so plain threads scale."""
    import numba

    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # no folder to keep compiled code in: a read-only install and home
        compiled._cache = _healing_cache()(function)  # as `cache=True` does with Numba's class
    return cast(Function, compiled)


class _CheckedFiles:
    """Numba's files of machine code, which it would run unseen, with a checksum and their key.

    The key is for two workers that compile one kernel for different types, and pick the same file.
    """

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def save(self, key: object, code: object) -> None:
        from numba.core.serialize import dumps

        body = dumps((key, code))
        self._files.save(key, (crc32(body), body))

    def load(self, key: object) -> object:
        checksum, body = self._files.load(key) or (None, b"")
        if crc32(body) != checksum:
            return None
        stored_key, code = pickle.loads(body)
        return code if stored_key == key else None


@cache
def _healing_cache() -> type:
    """Numba's own cache fails on every run once a power cut has damaged one of its files."""
    from numba.core.caching import FunctionCache

    class HealingCache(FunctionCache):  # type: ignore[misc]
        def __init__(self, function: Callable[..., Any]) -> None:
            super().__init__(function)
            self._cache_file: Any = _CheckedFiles(self._cache_file)

        def load_overload(self, *arguments: Any) -> Any:
            try:
                return super().load_overload(*arguments)
            except Exception:  # unpickling can raise anything
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with suppress(Exception):  # such as a full disk, which only costs the next run time
                super().save_overload(*arguments)

    return HealingCache


def deferred_kernel(function: Function) -> Function:
    """Like `kernel`, but even Numba's import waits for the first call. Kernels cannot call it."""
    compiled = cache(lambda: kernel(function))
    return cast(Function, lambda *arguments: compiled()(*arguments))


def thread_count(threads: int | None, draws: int) -> int:
    import numba

    allowed = threads or int(numba.config.NUMBA_NUM_THREADS)
    return max(1, min(allowed, draws // _DRAWS_WORTH_A_THREAD))


@contextmanager
def thread_map(count: int) -> Iterator[Mapper]:
    """Yield an ordered `map`. Its threads end with the block, which leaves forking safe."""
    if count == 1:
        yield map
        return
    pool = ThreadPoolExecutor(count, initializer=np.seterr, initargs=("ignore",))
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
