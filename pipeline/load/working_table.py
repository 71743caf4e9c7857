"""A table while one dataset is loaded from it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Self

from ..manifest import Dataset
from ..model.messages import Note, note
from ..model.names import MEASURE
from ..model.samples import Bools
from .account import RowAccount
from .ambiguity import Ambiguity, Keys
from .notation import quoted
from .roles import Columns, Ownership, find_columns
from .table import Table

# The aspects of a reading that a convention decided, and that the first page therefore states.
_BY_CONVENTION = (
    *("qualifiers", "detects marked in", "values over a limit", "detection limits"),
    *("units", "units converted", "empty dates"),
)


class WorkingTable(RowAccount):
    """The account of the rows, with the keys, the columns' roles and what was found so far."""

    def __init__(self, table: Table, keys: Dataset) -> None:
        super().__init__(table, keys.skip_unusable)
        self.keys = keys
        # The copies for the measures share these three.
        self.notes: list[Note] = []
        self.reading = dict(table.reading)
        self.ambiguities: dict[Hashable, Ambiguity] = dict(enumerate(table.ambiguities))  # by topic

    @cached_property
    def columns(self) -> Columns:
        return find_columns(self.table, self.keys)

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.columns)

    def for_measure(self, name: str) -> Self:
        """Return a copy that has one measure's keys, and accounts for its rows apart."""
        fork = self.fork()
        fork.keys = self.keys.for_group({MEASURE: name})
        return fork

    def for_trial(self, measure: str | None) -> Self:
        """Return a copy that reads ahead: it skips no fault, and its findings are not kept."""
        fork = self.fork() if measure is None else self.for_measure(measure)
        fork.notes, fork.reading, fork.ambiguities, fork._skip_unusable = [], {}, {}, False
        return fork

    def title(self, column: int) -> str:
        """Return a column's name in quotes, for a message."""
        return quoted(self.table.name(column))

    def where(self, column: int, test: Callable[[str], object]) -> Bools:
        """Return the kept rows whose text passes a test."""
        return self.kept & self.table.cells(column).where(test)

    def ask(self, topic: Hashable, finding: str, answers: dict[str, Keys], **more: Any) -> None:
        """Keep the first ambiguity on a topic. The dataset stops once all tripwires have run."""
        self.ambiguities.setdefault(topic, Ambiguity(finding, answers, **more))

    def note(self, code: str, *, caution: bool = True, **values: Any) -> None:
        if (new := note(code, caution=caution, **values)) not in self.notes:
            self.notes.append(new)

    def record(self, aspect: str, finding: str) -> None:
        """Add to what is said of how the file was read."""
        earlier = self.reading.get(aspect)
        if earlier is None or finding not in earlier.split(", "):
            self.reading[aspect] = f"{earlier}, {finding}" if earlier else finding


def conventions_used(reading: dict[str, str]) -> list[Note]:
    """Return the note that says what the conventions decided, if they decided anything."""
    decided = {aspect: reading[aspect] for aspect in _BY_CONVENTION if aspect in reading}
    return [note("columns_used", caution=False, reading=decided)] if decided else []
