"""A table while one dataset is loaded from it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Self

from ..manifest import Dataset
from ..model.names import MEASURE
from ..model.samples import Bools
from .account import RowAccount
from .ambiguity import Ambiguity, Keys
from .notation import quoted
from .roles import Columns, Ownership, find_columns
from .table import Table

# The aspects of a reading that a convention decided, and that the first page therefore states.
BY_CONVENTION = (
    *("qualifiers", "detects marked in", "values over a limit", "detection limits"),
    *("units", "units converted", "empty dates"),
)


class WorkingTable(RowAccount):
    """The account of the table's rows, with the roles of its columns and the keys in effect."""

    def __init__(self, table: Table, keys: Dataset) -> None:
        super().__init__(table, keys.skip_unusable)
        self.keys = keys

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

    def title(self, column: int) -> str:
        """Return a column's name in quotes, for a message."""
        return quoted(self.table.name(column))

    def where(self, column: int, test: Callable[[str], object]) -> Bools:
        """Return the kept rows whose text passes a test."""
        return self.kept & self.table.cells(column).where(test)

    def ask(self, topic: Hashable, finding: str, answers: dict[str, Keys], **more: Any) -> None:
        """Stop the dataset for an ambiguity, until the manifest gives one of the answers."""
        self.trip(topic, Ambiguity(finding, answers, **more))
