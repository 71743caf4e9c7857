"""How much of the machine one analysis may use, and whom it tells how far it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """Neither field changes a digit of the result."""

    threads: int | None = None  # None: every core
    progress: Callable[[float], None] | None = None  # called with the share done, from 0 to 1
