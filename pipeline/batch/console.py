"""What the command prints: a bar in a terminal, plain lines in a log, or only what went wrong."""

from __future__ import annotations

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ..render.wording.controls import inert
from ..render.wording.text import counted, first_few
from .outcome import DatasetOutcome, Outcome, Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_SHOWN = 5  # of a list of names


def say(text: str) -> None:
    _write(text, sys.stdout)


def complain(text: str) -> None:
    _write(text, sys.stderr)


def labelled(label: str, text: str) -> str:
    """Further lines are indented, so that none can pass for a line about another dataset."""
    return f"{label:<9} {text}".replace("\n", "\n" + " " * 10)


def withheld_lines(name: str, reasons: Sequence[str]) -> str:
    heading = f"{name}: no numbers for {counted(len(reasons), 'group')}"
    more = [f"and {len(reasons) - _SHOWN:,} more"] if len(reasons) > _SHOWN else []
    return labelled("withheld", "\n".join([heading, *reasons[:_SHOWN], *more]))


def _write(text: str, stream: TextIO | None) -> None:
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(inert(text).encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()
    except OSError:  # a closed pipe or a full log must not stop the reports
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Console(Watcher):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        terminal = sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._wants_bar = bool(terminal) and not quiet
        self._bar: Progress | None = None

    def waiting(self, folder: Path) -> None:
        self._inform(f"Waiting for another run to finish with {folder}")

    def working(self, name: str, done: float, total: int) -> None:
        if self._wants_bar:
            self._bar = self._bar or _new_bar()
            text = inert(f"{int(done)}/{total} {name[:30]}")
            self._bar.update(self._bar.task_ids[0], total=total, completed=done, description=text)
            self._bar.start()
            self._bar.refresh()

    def settled(self, name: str, outcome: DatasetOutcome) -> None:
        if outcome.status == "failed":
            kept = " The last good report stays, marked out of date." if outcome.files else ""
            self.clear()
            complain(labelled("failed", f"{name}: {outcome.error}{kept}"))
        elif outcome.status == "built":
            self._inform(labelled("built", name))

    def clear(self) -> None:
        """Take the bar off the screen. It returns with the next news of progress."""
        if self._bar:
            self._bar.stop()

    def conclude(self, outcome: Outcome) -> None:
        """Print what went wrong, the verdicts that fail the run, and a tally."""
        selected = outcome.selected
        for name, dataset in selected.items():
            if dataset.withheld:
                complain(withheld_lines(name, dataset.withheld))
        self._say_flaws(outcome)
        for name, dataset in selected.items():
            if dataset.alerts:
                # Where the data are old, that is the news, whatever the report made of them.
                first = [dataset.answer] if dataset.answer and not dataset.too_old else []
                complain(labelled("verdict", f"{name}: " + "\n".join([*first, *dataset.alerts])))
        if outcome.ok:
            self._say_what_was_not_judged(outcome)
        others = (d for d in outcome.datasets.values() if d.status != "failed" and not d.vanished)
        if stale := [file for dataset in others for file in dataset.stale_files]:
            self._inform(f"Out of date, and not rebuilt by this run: {first_few(stale, _SHOWN)}")
        statuses = Counter(dataset.status for dataset in selected.values())
        tally = ", ".join(f"{statuses[s]} {s}" for s in ("built", "unchanged", "failed"))
        if withheld := sum(len(dataset.withheld) for dataset in selected.values()):
            tally += f", {counted(withheld, 'group')} withheld"
        self._inform(f"{tally} in {outcome.seconds:.1f} s. See {outcome.out / 'index.html'}")

    def _say_flaws(self, outcome: Outcome) -> None:
        """Print each missing format, warning and advice once, however many datasets share it."""
        sharing = defaultdict[tuple[str, str], list[str]](list)
        for name, dataset in outcome.selected.items():
            is_new = dataset.status == "built"
            if dataset.problem:
                sharing["missing", dataset.problem].append(name)
            if is_new or dataset.vanished or not self._quiet:
                for warning in dataset.warnings:
                    sharing["warning", warning].append(name)
            if is_new:
                for advice in dataset.advice:
                    sharing["advice", advice].append(name)
        for (label, text), names in sharing.items():
            tell = self._inform if label == "advice" else complain
            tell(labelled(label, f"{first_few(names, _SHOWN)}: {text}"))
        if not self._quiet:
            for warning in outcome.warnings:
                complain(labelled("warning", warning))

    def _say_what_was_not_judged(self, outcome: Outcome) -> None:
        datasets = outcome.selected.values()
        tell = complain if self._quiet else say  # an alert that cannot fire must not go unseen
        idle = "--fail-on had nothing to judge: no dataset in this run"
        if "attention" in outcome.fail_on and all(d.attention is None for d in datasets):
            tell(f"{idle} says which side is `better`.")
        if set(outcome.fail_on) - {"attention"} and not any(d.verdicts for d in datasets):
            tell(f"{idle} has a threshold.")

    def _inform(self, text: str) -> None:
        if not self._quiet:
            self.clear()
            say(text)


def _new_bar() -> Progress:
    from rich import progress
    from rich.console import Console as Screen

    bar = progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Screen(stderr=True),
        auto_refresh=False,  # its thread would make forking a worker unsafe
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("")
    return bar
