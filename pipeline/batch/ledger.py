"""How each dataset stands after this run, and the notice on reports that are out of date."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..errors import OutputError
from ..render.formats.notice import stamped, with_notice
from .folder import Folder
from .outcome import VANISHED, DatasetOutcome, Failure, Watcher

_FAILED = "The latest run failed, so the numbers below are from an earlier one.\n{}"
_CHANGED = "Its data or its settings have changed, and it has not been built again."
_STAMPED = "stamped"  # in place of a fingerprint, so that it is built again


class Ledger:
    def __init__(self, folder: Folder, selected: Iterable[str], watcher: Watcher) -> None:
        self.folder, self.watcher = folder, watcher
        self.selected = set(selected)  # the ids that this run is to build, with their parts
        self.outcomes: dict[str, DatasetOutcome] = {}

    def mark_unchanged(self, name: str, fingerprint: str | None, vanished: bool = False) -> None:
        """Settle a dataset whose files stay as they are."""
        self._record_error(name, None)
        self.settle(name, DatasetOutcome("unchanged", vanished=vanished), fingerprint)

    def mark_unselected(self, name: str, fingerprint: str | None) -> None:
        """Settle a dataset that was not selected, as its last attempt left it."""
        record = self.folder.record(name)
        if record.error:
            self.mark_failed(name, Failure(record.error))
        elif record.files:
            self.mark_unchanged(name, fingerprint)

    def mark_failed(self, name: str, failure: Failure) -> None:
        # It may quote a path whose bytes are no text.
        error = failure.message.encode(errors="backslashreplace").decode()
        self._record_error(name, error)
        self.settle(name, DatasetOutcome("failed", error, traceback=failure.traceback), None)

    def settle(self, name: str, outcome: DatasetOutcome, fingerprint: str | None) -> None:
        """Complete an outcome from the folder, where files of other fingerprints are stale."""
        files, current = self.folder.on_disk(name), self.folder.made_from(name, fingerprint)
        if f"{name}.json" not in current:
            current.clear()  # the index's numbers are those of the JSON, whatever a page says
        stale = tuple(file for file in files if file not in current)
        outcome = replace(outcome, files=files, stale_files=stale, selected=name in self.selected)
        self.outcomes[name] = outcome
        with suppress(OutputError):
            self._notice_on_html(name, outcome)
        # Not for a mere upgrade, after which every file is out of date.
        if outcome.error or outcome.vanished:
            with suppress(OutputError):
                self._notice_on_pdf(name)
        if outcome.selected:
            self.watcher.settled(name, outcome)

    def _record_error(self, name: str, error: str | None) -> None:
        if error != self.folder.record(name).error:
            with suppress(OutputError):  # the run reports the error itself in any case
                self.folder.write(name, {}, error=error)

    def _notice_on_html(self, name: str, outcome: DatasetOutcome) -> None:
        """A page that stays from an earlier run says so, for as long as it is out of date."""
        page = f"{name}.html"
        if page not in outcome.files or not (content := self.folder.read(page)):
            return
        intact, reason = self.folder.intact(name).get(page), None
        if outcome.error:
            reason = _FAILED.format(outcome.error)
        elif intact and page in outcome.stale_files:
            reason = VANISHED if outcome.vanished else _CHANGED
        if (marked := with_notice(content, reason)) == content:
            return
        if intact:
            self.folder.write(name, {page: marked}, intact.fingerprint)
        else:
            self.folder.overwrite(page, marked)

    def _notice_on_pdf(self, name: str) -> None:
        """A PDF travels without the index. One that was edited is the user's, and is left alone."""
        pdf = f"{name}.pdf"
        intact = self.folder.intact(name).get(pdf)
        if intact and intact.fingerprint != _STAMPED and (content := self.folder.read(pdf)):
            self.folder.write(name, {pdf: stamped(content)}, _STAMPED)
