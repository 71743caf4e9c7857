"""Columns of numbers beside the values: those that are adjusted for, or that `where` bounds."""

from .clean.censoring import Censoring
from .clean.numbers import Numbers
from .clean.units import limit_unit
from .roles import Role
from .table import Cells
from .working_table import WorkingTable


def own_censoring(data: WorkingTable, numbers: Numbers) -> Censoring:
    """Read a column's own qualifiers and flags. Those that keys give are about the values."""
    censoring = Censoring(data, numbers, data.ownership.metadata(numbers.column, is_second=True))
    censoring.read_metadata()
    return censoring


def own_units(data: WorkingTable, column: int) -> Cells | None:
    """Return the units that the file states for this very column."""
    found = data.ownership.metadata(column, is_second=True).of(Role.UNIT)
    columns = data.ownership.units_named_after(column) or ({column: found[0]} if found else {})
    return limit_unit(data.table, column, columns)
