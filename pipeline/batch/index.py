"""The files that cover all datasets, made again only where something in them has changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from ..errors import DataError, OutputError
from ..render import IndexEntry, Theme, render_index, render_index_pdf
from .fingerprint import hash_of, program_hash
from .folder import INDEX, INDEX_FILES, Folder
from .outcome import VANISHED, DatasetOutcome, Failure

if TYPE_CHECKING:
    from ..stages import Task
    from .executors import Executor

# People give these names to their own copies of the other two files, which are then left alone.
_OPTIONAL = ("results.xlsx", "index.pdf")


@cache
def warm_up() -> None:
    """Load the libraries and templates of the index, so that the end of the run need not."""
    from ..render.formats import digest  # noqa: F401  # each report needs it, once it is rendered

    render_index([IndexEntry("any", "failed")], Theme())


def write_index(
    folder: Folder,
    outcomes: Mapping[str, DatasetOutcome],
    theme: Theme,
    executor: Callable[[], Executor] | None,
) -> tuple[list[str], list[str]]:
    """Write what can be written, and return the warnings and the errors.

    Without an executor there is no index.pdf.
    """
    entries = [_entry(folder, name, outcome) for name, outcome in outcomes.items()]
    # The checksums of a report's files stand in for its digest, which may be large.
    state = [(replace(entry, digest=None), folder.record(entry.id).files) for entry in entries]
    fingerprint = hash_of(program_hash(), theme, state)
    has_pdfs = any("pdf" in entry.formats for entry in entries)
    wanted = [name for name in INDEX_FILES if has_pdfs or name != "index.pdf"]
    clashes = {name: folder.in_the_way(INDEX, [name]) for name in wanted if name in _OPTIONAL}
    names = {name for name in wanted if not clashes.get(name)}
    warnings, errors = list(filter(None, clashes.values())), list[str]()
    if names == folder.made_from(INDEX, fingerprint) == set(folder.record(INDEX).files):
        return warnings, errors

    binding = None  # a worker makes index.pdf while the other files are made here
    if executor and "index.pdf" in names:
        [binding] = executor().submit([_binding(folder, entries, theme)])
    try:
        files = render_index(entries, theme)
    except DataError as error:
        # An old index must not stay behind, so the standard one stands in.
        files, fingerprint = render_index(entries, Theme()), ""
        errors.append(f"The index has the standard look. {error}")
    if executor and binding:
        while not binding.done():
            executor().wait()
        if isinstance(failure := binding.exception(), Failure):
            errors.append(f"index.pdf was not made. {failure.message}")
        elif pdf := binding.result():
            files["index.pdf"] = pdf
    for name in INDEX_FILES:
        try:
            if name in names and name in files:
                folder.write(INDEX, {name: files[name]}, fingerprint)
            else:
                folder.delete(INDEX, name)
        except OutputError as error:
            errors.append(str(error))
    return warnings, errors


def _binding(folder: Folder, entries: list[IndexEntry], theme: Theme) -> Task:
    from ..stages import Stage, Task

    current = (entry.id for entry in entries if "pdf" in entry.formats and not entry.out_of_date)
    pdfs = {name: pdf for name in current if (pdf := folder.read(f"{name}.pdf"))}
    return Task(Stage.RENDER, partial(render_index_pdf, entries, theme, pdfs))


def _entry(folder: Folder, name: str, outcome: DatasetOutcome) -> IndexEntry:
    linked = (f for f in outcome.files if outcome.out_of_date or f not in outcome.stale_files)
    return IndexEntry(
        id=name,
        # The index is the same whichever run built a report.
        status="failed" if outcome.status == "failed" else "built",
        error=outcome.error,
        digest=folder.record(name).digest if outcome.files else None,
        formats=tuple(file.rpartition(".")[2] for file in linked),
        out_of_date=outcome.out_of_date,
        alert=VANISHED if outcome.vanished else outcome.too_old,
    )
