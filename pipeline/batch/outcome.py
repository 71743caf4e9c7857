"""How a run ended, for the caller, for the scheduler and in run.json."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

from .. import __version__
from ..errors import BootreportError


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    VERDICT = 3
    INCOMPLETE = 4
    OUTPUT = 5
    FAULT = 6


class OutputError(BootreportError):
    """The output folder is busy, or cannot be written."""


@dataclass(frozen=True)
class DatasetOutcome:
    status: Literal["built", "unchanged", "failed"]
    error: str | None = None  # why it failed
    problem: str | None = None  # why a format that was asked for is missing
    warnings: tuple[str, ...] = ()  # flaws in files that were written, such as a missing glyph
    files: tuple[str, ...] = ()  # names in the output folder
    stale_files: tuple[str, ...] = ()  # those of them that an earlier run left behind
    verdicts: dict[str, int] = field(default_factory=dict)  # how many results have each
    selected: bool = True  # False where `only` left it out
    traceback: str | None = None  # of a fault in bootreport itself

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

    @property
    def selected(self) -> dict[str, DatasetOutcome]:
        return {name: dataset for name, dataset in self.datasets.items() if dataset.selected}

    @property
    def flagged(self) -> dict[str, dict[str, int]]:
        """For each dataset that has any, how many of its results have a verdict in `fail_on`."""
        counts = {
            name: {verdict: n for verdict, n in dataset.verdicts.items() if verdict in self.fail_on}
            for name, dataset in self.selected.items()
        }
        return {name: count for name, count in counts.items() if count}

    @property
    def exit_status(self) -> ExitStatus:
        datasets = self.selected.values()
        if any(dataset.status == "failed" for dataset in datasets):
            return ExitStatus.FAILED
        if self.flagged:
            return ExitStatus.VERDICT
        if any(dataset.problem for dataset in datasets):
            return ExitStatus.INCOMPLETE
        return ExitStatus.OK

    @property
    def ok(self) -> bool:
        return self.exit_status == ExitStatus.OK

    def to_json(self, error: OutputError | None = None) -> bytes:
        datasets: dict[str, dict[str, Any]] = {
            name: {"out_of_date": dataset.out_of_date, **vars(dataset)}
            for name, dataset in self.datasets.items()
        }
        record = {
            "bootreport": __version__,
            "started": self.started.isoformat(timespec="seconds"),
            "seconds": round(self.seconds, 2),
            "exit_status": ExitStatus.OUTPUT if error else self.exit_status,
            "error": error and str(error),
            "datasets": datasets,
        }
        return json.dumps(record, indent=2).encode() + b"\n"
