"""Room on Python's call stack, for libraries that recurse deeply."""

from collections.abc import Callable
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])


def with_roomy_stack(function: _Function) -> _Function:
    """Give a function a frame so large that all its calls fit in the rest of its chunk.

    CPython keeps frames in chunks of 16 kB, and frees a chunk as soon as it is empty (gh-142183).
    A loop at the edge of one asks the system for memory at each call, which slows a PDF by a tenth.
    """
    function.__code__ = function.__code__.replace(co_stacksize=1 << 16)
    return function
