"""Passing long columns and whole files around without copies."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from ...model.samples import Bools, Ints, Times
from ..caps import HEAD_ROWS

_lent: list[Any] = []


def lent_to_arrow(content: bytes) -> Any:
    """Give a reader of the bytes, and keep its buffer until the next.

    A thread of Arrow's that is left to release it aborts the process, if Python is then exiting.
    """
    _lent[:] = [buffer := pa.py_buffer(content)]
    return pa.BufferReader(buffer)


def consecutive(count: int, first: int = 0) -> Ints:
    """Number rows from one near the top. A table's numbers and positions share their memory."""
    return _from_zero(count + HEAD_ROWS + 1)[first : first + count]


@lru_cache(maxsize=1)
def _from_zero(count: int) -> Ints:
    numbers = np.arange(count)
    numbers.flags.writeable = False
    return numbers


def convert_into(target: Bools | Times, cells: Any, convert: Callable[[Any], Any]) -> None:
    """Work through a column in the pieces in which Arrow holds it, on every core."""
    chunks = pa.chunked_array(cells).chunks

    def fill(chunk: Any, part: Any) -> None:
        part[:] = convert(chunk).to_numpy(zero_copy_only=False)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        run = pool.map if len(chunks) > 1 else map
        list(run(fill, chunks, np.split(target, np.cumsum([*map(len, chunks)], dtype=int))))
