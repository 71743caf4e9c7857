"""One run, from a manifest to its outcome."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ..errors import ManifestError, OutputError, did_you_mean
from ..model.results import Verdict
from .outcome import FORMATS, Outcome, Watcher

if TYPE_CHECKING:
    from ..manifest import Manifest
    from .executors import Executor

WAIT = 600.0
FLAGS: tuple[str, ...] = (*get_args(Verdict), "attention")  # what `fail_on` can name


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

    Nothing is printed.

    Parameters
    ----------
    manifest
        The TOML file that lists the datasets.
    out
        The folder of reports.
    only
        Ids of the datasets to build; the rest are left as they are.
    formats
        Any of "html" and "pdf". JSON is always written.
    jobs
        Cores to use, or tasks at once on a cluster; by default all.
    force
        Rebuild even what is up to date.
    scheduler
        The address of a Dask cluster to work on.
    fail_on
        Verdicts, or "attention", that make the outcome's exit status 3. Of periods, only the
        current ones count.
    wait
        Seconds to wait for a busy folder, or for a cluster's workers.
    watcher
        Hears how the run is going.

    Returns
    -------
    Outcome
        Where each dataset stands. One that fails is part of the outcome, and raises nothing.

    Raises
    ------
    ManifestError
        The manifest or an argument is wrong, and nothing was written.
    OutputError
        `out` is held by another run, or cannot be written.
    """
    # Imported here because `--help` needs none of them.
    from ..manifest import read_manifest
    from ..render import read_theme
    from .alerts import refuse_without_good_side, with_findings
    from .folder import INDEX, Folder
    from .index import write_index
    from .ledger import Ledger
    from .plan import Plan

    began, clock = datetime.now(UTC), time.monotonic()
    watcher = watcher or Watcher()
    _check_options(jobs=jobs, wait=wait, scheduler=scheduler)
    formats = _choose("--format", [*_choose("--format", formats, FORMATS), "json"], FORMATS)
    flags = _choose("--fail-on", fail_on, FLAGS)
    listing = read_manifest(manifest)
    ids = [dataset.id for dataset in listing.datasets]
    names = [only] if isinstance(only, str) else only
    selected = _choose("--only", [_whole_of(name, listing) for name in names], ids) or ids
    if "attention" in flags:
        refuse_without_good_side(each for each in listing.datasets if each.id in selected)
    theme = read_theme(listing.report)
    folder = Folder(out)
    folder.refuse_clashes((f"{name}.{end}" for name in ids for end in FORMATS), _inputs(listing))

    def conclude(plan: Plan, executor: Callable[[], Executor] | None) -> Outcome:
        """Write the index and run.json."""
        outcomes = {
            name: with_findings(outcome, folder.record(name).digest, flags, began)
            for name, outcome in plan.outcomes().items()
        }
        warnings, errors = write_index(folder, outcomes, theme, executor)
        files, seconds = tuple(folder.record(INDEX).files), time.monotonic() - clock
        outcome = Outcome(folder.path, outcomes, began, seconds, flags, files, tuple(warnings))
        error = "\n".join(dict.fromkeys(errors)) or None
        folder.overwrite("run.json", outcome.to_json(error))
        if error:
            raise OutputError(error)
        return outcome

    with ExitStack() as stack:

        @cache
        def executor() -> Executor:
            """Start it when there is work for it."""
            return stack.enter_context(closing(_executor(scheduler, jobs, formats, wait)))

        if scheduler:
            executor()  # where no cluster answers, nothing is written
        stack.enter_context(folder.locked(wait, lambda: watcher.waiting(folder.path)))
        plan = Plan(Ledger(folder, selected, watcher), listing.datasets, theme, formats, force)
        try:
            if first := plan.next_job():
                from .builds import build_all  # which an idle rerun does not import

                build_all(first, plan, executor())
            return conclude(plan, executor)
        except KeyboardInterrupt:
            plan.stop()
            with suppress(OutputError):
                conclude(plan, None)
            raise


def _whole_of(name: str, manifest: Manifest) -> str:
    """Return the split dataset that a name is a part of, or else the name itself."""
    ids = {dataset.id.casefold() for dataset in manifest.datasets}
    wholes = (
        each.id for each in manifest.datasets if each.split and name.startswith(f"{each.id}-")
    )
    return name if name.casefold() in ids or "," in name else next(wholes, name)


def _inputs(manifest: Manifest) -> Iterator[Path]:
    from ..load import source_paths

    yield manifest.path
    yield from {path for dataset in manifest.datasets for path in source_paths(dataset)}
    yield from manifest.report.files


def _executor(
    scheduler: str | None, jobs: int | None, formats: tuple[str, ...], wait: float
) -> Executor:
    if scheduler:
        from .executors.cluster import ClusterExecutor

        return ClusterExecutor(scheduler, jobs, wait)
    from .executors.local import LocalExecutor

    return LocalExecutor(jobs, formats)


def _choose(option: str, given: str | Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    """Return the known names that were given, in any letter case, singly or with commas between."""
    by_folded = {name.casefold(): name for name in known}
    chosen = set()
    for text in [given] if isinstance(given, str) else given:
        for name in map(str.strip, [text] if text in known else text.split(",")):
            if name.casefold() not in by_folded:
                listed = ", ".join(known[:12]) + (", ..." if len(known) > 12 else "")
                hint = did_you_mean(name, known) or f" Choose from: {listed}."
                raise ManifestError(f'{option} does not know "{name}".{hint}')
            chosen.add(by_folded[name.casefold()])
    return tuple(name for name in known if name in chosen)


def _check_options(*, jobs: int | None, wait: float, scheduler: str | None) -> None:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise ManifestError(f"--jobs must be 1 or more, not {jobs}. Leave it out to use all cores.")
    if not wait >= 0:
        raise ManifestError(f"--wait must be 0 or more seconds, not {wait}.")
    if scheduler is not None and not scheduler.strip():
        raise ManifestError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
