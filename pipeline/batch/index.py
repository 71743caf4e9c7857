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
    from .executors import Executor

# People give these names to their own copies of the other two files, which are then left alone.
_OPTIONAL = _WORKBOOK, _INDEX_PDF = "results.xlsx", "index.pdf"


def _tables(entries: list[IndexEntry], theme: Theme) -> dict[str, bytes]:
    from ..render.formats.spreadsheet import results_xlsx

    return render_index(entries, theme) | {_WORKBOOK: results_xlsx(entries)}


@cache
def warm_up() -> None:
    """Load the libraries and templates of the index, so that the end of the run need not."""
    from ..render.sections import opening  # noqa: F401  # the JSON and the digest quote it

    _tables([IndexEntry("any", "failed")], Theme())


class Index:
    def __init__(
        self, folder: Folder, outcomes: Mapping[str, DatasetOutcome], theme: Theme
    ) -> None:
        self._folder, self._theme = folder, theme
        self._entries = [self._entry(name, outcome) for name, outcome in outcomes.items()]
        # The checksums of a report's files stand in for its digest, which may be large.
        state = [(replace(e, digest=None), folder.record(e.id).files) for e in self._entries]
        self._fingerprint = hash_of(program_hash(), theme, state)
        has_pdfs = any("pdf" in entry.formats for entry in self._entries)
        names = [name for name in INDEX_FILES if has_pdfs or name != _INDEX_PDF]
        clashes = {name: folder.in_the_way(INDEX, [name]) for name in names if name in _OPTIONAL}
        self._names = {name for name in names if not clashes.get(name)}
        self.warnings = tuple(filter(None, clashes.values()))
        self._errors: list[str] = []

    def write(self, executor: Callable[[], Executor] | None) -> OutputError | None:
        """Write what can be written, and return an error if that was not all.

        Without an executor there is no index.pdf.
        """
        current = self._folder.made_from(INDEX, self._fingerprint)
        recorded = set(self._folder.record(INDEX).files)
        if current == self._names and recorded == self._names:
            return None
        bound = None
        if executor and _INDEX_PDF in self._names:
            bound = self._make_pdf(executor(), meanwhile=self._write_tables)
        else:
            self._write_tables()
        self._put(_INDEX_PDF, bound, self._fingerprint)
        return OutputError("\n".join(dict.fromkeys(self._errors))) if self._errors else None

    def _write_tables(self) -> None:
        try:
            files, fingerprint = _tables(self._entries, self._theme), self._fingerprint
        except DataError as error:
            # An old index must not stay behind, so the standard one stands in.
            files, fingerprint = _tables(self._entries, Theme()), ""
            self._errors.append(f"The index has the standard look. {error}")
        for name, content in files.items():
            if name in self._names:
                self._put(name, content, fingerprint)

    def _make_pdf(self, executor: Executor, meanwhile: Callable[[], None]) -> bytes | None:
        """Have a worker make index.pdf."""
        from ..stages import Stage, Task

        current = (e.id for e in self._entries if "pdf" in e.formats and not e.out_of_date)
        pdfs = {name: pdf for name in current if (pdf := self._folder.read(f"{name}.pdf"))}
        bind = partial(render_index_pdf, self._entries, self._theme, pdfs)
        [future] = executor.submit([Task(Stage.RENDER, bind)])
        meanwhile()
        while not future.done():
            executor.wait()
        if isinstance(failure := future.exception(), Failure):
            self._errors.append(f"{_INDEX_PDF} was not made. {failure.message}")
        return None if failure else future.result()

    def _put(self, name: str, content: bytes | None, fingerprint: str) -> None:
        """Replace a file of ours or, with no content, delete it."""
        try:
            if content is None:
                self._folder.delete(INDEX, name)
            else:
                self._folder.write(INDEX, {name: content}, fingerprint)
        except OutputError as error:
            self._errors.append(str(error))

    def _entry(self, name: str, outcome: DatasetOutcome) -> IndexEntry:
        linked = (f for f in outcome.files if outcome.out_of_date or f not in outcome.stale_files)
        return IndexEntry(
            id=name,
            # The index is the same whichever run built a report.
            status="failed" if outcome.status == "failed" else "built",
            error=outcome.error,
            digest=self._folder.record(name).digest if outcome.files else None,
            formats=tuple(file.rpartition(".")[2] for file in linked),
            out_of_date=outcome.out_of_date,
            alert=VANISHED if outcome.vanished else outcome.too_old,
        )
