"""Which datasets to build, on which executor, and safe writes.

The process that calls `run` only coordinates: it reads files, hands out tasks and writes what comes
back. Of the numerical and drawing libraries it imports NumPy alone, so a run with nothing to do is
quick and no crash in the others can end a run.
"""

from ..errors import OutputError
from .outcome import DatasetOutcome, ExitStatus, Outcome
from .runner import run

__all__ = ["DatasetOutcome", "ExitStatus", "Outcome", "OutputError", "run"]
