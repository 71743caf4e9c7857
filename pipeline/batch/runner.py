"""One run, from a manifest to its outcome."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .options import FORMATS, VERDICTS, check_options, choose
from .outcome import Outcome, OutputError
from .watcher import Watcher

if TYPE_CHECKING:
    from ..manifest import Manifest
    from .executor import Executor

WAIT = 600.0


def run(
    manifest: str | PathLike[str] = "manifest.toml",
    out: str | PathLike[str] = "outputs",
    *,
    only: str | Iterable[str] = (),
    formats: str | Iterable[str] = ("html", "pdf"),
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    fail_on: str | Iterable[str] = (),
    wait: float = WAIT,
    watcher: Watcher | None = None,
) -> Outcome:
    """Build the reports of a manifest into the folder `out`, as `bootreport run` does.

    A dataset that fails is part of the outcome, and raises nothing. ManifestError means a bad
    manifest or argument, and that nothing was written. OutputError means that `out` is held by
    another run or cannot be written. Nothing is printed.
    """
    # Imported here because `--help` needs none of them.
    from ..manifest import read_manifest
    from ..render import read_theme
    from .flow import build
    from .folder import Folder
    from .ledger import Ledger

    started, clock = datetime.now(UTC), time.monotonic()
    watcher = watcher or Watcher()
    check_options(out=out, jobs=jobs, wait=wait, scheduler=scheduler)
    formats = choose("--format", [*choose("--format", formats, FORMATS), "json"], FORMATS)
    flags = choose("--fail-on", fail_on, VERDICTS)
    plan = read_manifest(Path(manifest).expanduser())
    ids = [dataset.id for dataset in plan.datasets]
    selected = choose("--only", only, ids) or ids
    theme = read_theme(plan.report)
    folder = Folder(Path(out).expanduser())
    folder.refuse_clashes((f"{name}.{end}" for name in ids for end in FORMATS), _inputs(plan))

    def conclude(ledger: Ledger) -> Outcome:
        seconds = time.monotonic() - clock
        outcome = Outcome(folder.path, ledger.outcomes(), started, seconds, flags)
        try:
            ledger.write_index()
        except OutputError as error:
            with suppress(OutputError):
                folder.write_run_json(outcome.to_json(error))
            raise
        folder.write_run_json(outcome.to_json())
        return outcome

    with ExitStack() as stack:
        cluster = _connect(stack, scheduler, jobs, wait) if scheduler else None
        stack.enter_context(folder.locked(wait, lambda: watcher.waiting(folder.path)))
        watcher.begun(len(selected))
        ledger = Ledger(folder, plan.datasets, selected, theme, formats, watcher.settled)
        try:
            due = ledger.jobs(force)
            if first := next(due, None):
                with closing(cluster or _local_executor(jobs, formats)) as executor:
                    work = chain([first], due)
                    for job, ending in build(work, theme, formats, executor, watcher.working):
                        ledger.accept(job, ending)
        except KeyboardInterrupt:
            ledger.give_up()
            with suppress(OutputError):
                conclude(ledger)
            raise
        return conclude(ledger)


def _inputs(manifest: Manifest) -> Iterator[Path]:
    yield manifest.path
    yield from {dataset.file for dataset in manifest.datasets}
    if manifest.report.logo:
        yield manifest.report.logo
    if manifest.report.templates:
        yield from manifest.report.templates.glob("*")


def _connect(stack: ExitStack, address: str, jobs: int | None, wait: float) -> Executor:
    from .cluster import ClusterExecutor

    return stack.enter_context(closing(ClusterExecutor(address, jobs, wait)))


def _local_executor(jobs: int | None, formats: tuple[str, ...]) -> Executor:
    from .local import LocalExecutor

    return LocalExecutor(jobs, formats)
