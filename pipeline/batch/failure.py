"""Any exception as a message for the user."""

import traceback
from dataclasses import dataclass

from ..errors import BootreportError


@dataclass(frozen=True)
class Failure:
    message: str
    traceback: str | None = None


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, BootreportError):
        return Failure(str(error))
    if isinstance(error, MemoryError):
        return Failure("Out of memory. Run with fewer --jobs, or on a machine with more memory.")
    return Failure(
        f"bootreport met a fault of its own ({type(error).__name__}: {error}). Please report it.",
        "".join(traceback.format_exception(error)),
    )
