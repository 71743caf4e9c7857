"""The files that cover all datasets, made again only where something in them has changed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import DataError
from ..render import IndexEntry, Theme, render_index
from .fingerprint import digest_of, program_digest
from .folder import INDEX, INDEX_FILES, BuildRecord, Folder, file_records
from .outcome import VANISHED, DatasetOutcome, Failure, OutputError

if TYPE_CHECKING:
    from ..stages import Task

# People give these names to their own copies of the other two files, which are then left alone.
_YIELDING = _WORKBOOK, _BOUND = "results.xlsx", "index.pdf"


class Index:
    def __init__(
        self, folder: Folder, outcomes: Mapping[str, DatasetOutcome], theme: Theme
    ) -> None:
        self._folder, self._theme = folder, theme
        self._entries = [self._entry(name, outcome) for name, outcome in outcomes.items()]
        # The checksums of a report's files stand in for its digest, which may be large.
        state = [(replace(e, digest=None), folder.record(e.id).files) for e in self._entries]
        self._fingerprint = digest_of(program_digest(), theme, state)
        has_pdfs = any("pdf" in entry.formats for entry in self._entries)
        names = [name for name in INDEX_FILES if has_pdfs or name != _BOUND]
        clashes = {name: folder.in_the_way(INDEX, [name]) for name in names if name in _YIELDING}
        self._names = [name for name in names if not clashes.get(name)]
        self.warnings = tuple(filter(None, clashes.values()))
        self._errors: list[str] = []

    def write(self, start: Callable[[Task], Callable[[], object]]) -> None:
        """Write as much as can be written, then raise OutputError if that was not all."""
        intact = self._folder.intact(INDEX)
        due = [
            name
            for name in self._names
            if name not in intact or intact[name].fingerprint != self._fingerprint
        ]
        left_over = _BOUND not in self._names and _BOUND in self._folder.record(INDEX).files
        if not (due or left_over):
            return
        from ..render.formats.spreadsheet import results_xlsx
        from .tasks import Bind

        pdfs, made_from = self._pdfs() if _BOUND in due else ({}, "")
        binding = start(Bind(self._entries, self._theme, pdfs)) if _BOUND in due else lambda: None
        if "index.html" in due or "results.csv" in due:
            fingerprint = self._fingerprint
            try:
                files = render_index(self._entries, self._theme)
            except DataError as error:
                # An old index must not stay behind, so the standard one stands in.
                files, fingerprint = render_index(self._entries, Theme()), ""
                self._errors.append(f"The index has the standard look. {error}")
            for name, content in files.items():
                self._put(name, content, fingerprint)
        if _WORKBOOK in due:
            self._put(_WORKBOOK, results_xlsx(self._entries), self._fingerprint)
        if isinstance(bound := binding(), Failure):
            self._errors.append(f"{_BOUND} was not made. {bound.message}")
        if _BOUND in due or left_over:
            self._put(_BOUND, bound if isinstance(bound, bytes) else None, made_from)
        if self._errors:
            raise OutputError("\n".join(dict.fromkeys(self._errors)))

    def _put(self, name: str, content: bytes | None, fingerprint: str) -> None:
        """Replace a file of ours or, with no content, delete it."""
        files = dict(self._folder.record(INDEX).files)
        try:
            if content is not None:
                files |= file_records({name: content}, fingerprint)
                self._folder.write(INDEX, BuildRecord(files), {name: content})
            elif files.pop(name, None):
                self._folder.delete([name])
                self._folder.write(INDEX, BuildRecord(files), {})
        except OutputError as error:
            self._errors.append(str(error))

    def _pdfs(self) -> tuple[dict[str, bytes], str]:
        """Give those to bind, and their fingerprint: none while an altered one is left out."""
        current = [e.id for e in self._entries if "pdf" in e.formats and not e.out_of_date]
        intact = (name for name in current if f"{name}.pdf" in self._folder.intact(name))
        pdfs = {name: pdf for name in intact if (pdf := self._folder.read(f"{name}.pdf"))}
        return pdfs, self._fingerprint if len(pdfs) == len(current) else ""

    def _entry(self, name: str, outcome: DatasetOutcome) -> IndexEntry:
        return IndexEntry(
            id=name,
            # The index is the same whichever run built a report.
            status="failed" if outcome.status == "failed" else "built",
            error=outcome.error,
            digest=self._folder.record(name).digest if outcome.files else None,
            formats=tuple(
                file.rpartition(".")[2]
                for file in outcome.files
                if outcome.out_of_date or file not in outcome.stale_files
            ),
            out_of_date=outcome.out_of_date,
            alert=VANISHED if outcome.vanished else outcome.too_old,
        )
