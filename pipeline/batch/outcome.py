"""How a run goes and how it ended, for the caller, for the scheduler and in run.json."""

import json
import traceback
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import Literal

from .. import __version__
from ..errors import BootreportError

FORMATS = ("html", "pdf", "json")
VANISHED = "No row has its label any more."


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    VERDICT = 3
    INCOMPLETE = 4
    OUTPUT = 5
    BUG = 6


@dataclass(eq=False)
class Failure(Exception):
    """Why a dataset or a task was not built. Unlike some errors, it can leave a worker."""

    message: str
    traceback: str | None = None


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, BootreportError):
        return Failure(str(error))
    if isinstance(error, MemoryError):
        return Failure("Out of memory. Run with fewer --jobs, or on a machine with more memory.")
    return Failure(
        f"bootreport met a fault of its own ({type(error).__name__}: {error}). Please report it.",
        "".join(traceback.format_exception(error)),
    )


@dataclass(frozen=True)
class DatasetOutcome:
    status: Literal["built", "unchanged", "failed"]
    error: str | None = None  # why it failed
    problem: str | None = None  # why a format that was asked for is missing
    warnings: tuple[str, ...] = ()  # flaws in files that were written, such as a missing glyph
    files: tuple[str, ...] = ()  # names in the output folder
    stale_files: tuple[str, ...] = ()  # those of them that an earlier run left behind
    verdicts: dict[str, int] = field(default_factory=dict)  # how many results have each
    attention: int | None = None  # how many results need it; None where no side is better
    withheld: tuple[str, ...] = ()  # for each group that got no numbers, why
    answer: str | None = None  # the report's opening
    alerts: tuple[str, ...] = ()  # a line for each result that `fail_on` names, and for old data
    too_old: str | None = None  # under `attention`, says so where `max_age` has passed
    vanished: bool = False  # a part of a split dataset, whose label is no longer in the data
    advice: tuple[str, ...] = ()  # to the report's author
    selected: bool = True  # False where `only` left it out
    traceback: str | None = None  # of a bug in bootreport itself

    @property
    def out_of_date(self) -> bool:
        """Whether all that the folder holds for this dataset is from an earlier state."""
        return bool(self.files) and self.files == self.stale_files


@dataclass(frozen=True)
class Outcome:
    out: Path
    datasets: dict[str, DatasetOutcome]  # by id, in the manifest's order
    started: datetime
    seconds: float
    fail_on: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # those that cover all datasets, such as the index
    warnings: tuple[str, ...] = ()  # about those files

    @property
    def selected(self) -> dict[str, DatasetOutcome]:
        return {name: dataset for name, dataset in self.datasets.items() if dataset.selected}

    @property
    def exit_status(self) -> ExitStatus:
        datasets = self.selected.values()
        if any(dataset.status == "failed" or dataset.withheld for dataset in datasets):
            return ExitStatus.FAILED
        if any(dataset.alerts for dataset in datasets):
            return ExitStatus.VERDICT
        if any(dataset.problem for dataset in datasets):
            return ExitStatus.INCOMPLETE
        return ExitStatus.OK

    @property
    def ok(self) -> bool:
        return self.exit_status == ExitStatus.OK

    def to_json(self, error: str | None) -> bytes:
        datasets = {
            name: {"out_of_date": dataset.out_of_date, **vars(dataset)}
            for name, dataset in self.datasets.items()
        }
        record = {
            "bootreport": __version__,
            "started": self.started.isoformat(timespec="seconds"),
            "seconds": round(self.seconds, 2),
            "exit_status": ExitStatus.OUTPUT if error else self.exit_status,
            "error": error,
            "files": self.files,
            "warnings": self.warnings,
            "datasets": datasets,
        }
        return json.dumps(record, indent=2).encode() + b"\n"


class Watcher:
    """Hears how a run is going, and does nothing. The command's subclass prints."""

    def waiting(self, folder: Path) -> None:
        """Another run holds the output folder."""

    def working(self, name: str, done: float, total: int) -> None:
        """This is the oldest dataset under way, and so many of all are done."""

    def settled(self, name: str, outcome: DatasetOutcome) -> None:
        """A dataset has been built, has failed, or needs nothing."""
