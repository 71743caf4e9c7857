"""Which mark is the decimal one. "1,5" shows it; "1,250" does not."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from ...errors import DataError
from ..extent.header import TableSpec, all_named
from ..notation import Cell, Entry, quoted, read_cell
from ..table import Table

_COLUMNS_CONSULTED = 50
_SWAP_MARKS = str.maketrans(".,", ",.")


def is_ambiguous(entry: Entry) -> bool:
    return abs(entry.with_point - entry.with_comma) > 0


def proven_mark(entries: Iterable[Entry]) -> str | None:
    """Return the mark under which more of the cells are numbers."""
    votes = Counter(
        "," if math.isnan(entry.with_point) else "."
        for entry in entries
        if math.isnan(entry.with_point) != math.isnan(entry.with_comma)
    )
    return votes.most_common(1)[0][0] if votes else None


def likely_mark(table: Table, column: int, cells: list[Cell]) -> str | None:
    """Settle cells such as "1,250" by the other columns and the separator, or return None."""
    texts = [str(cell) for cell in cells if is_ambiguous(read_cell(cell))]
    if len(written := {"," if "," in text else "." for text in texts}) != 1:
        return None
    consulted = range(min(len(table.header), _COLUMNS_CONSULTED))
    elsewhere = {proven_mark(map(read_cell, table.top(other))) for other in consulted} - {None}
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    customary = {",": ".", ";": ","}.get(table.separator or "")
    if elsewhere == written:
        # In a comma-separated file a quoted "1,5" is too rare to vouch for another column.
        return None if written == {table.separator} else written.pop()
    if elsewhere == {customary}:
        return customary
    if written == {"."}:
        return "." if customary == "." or not (customary or elsewhere) else None
    # 950 beside "1,250": a format with three decimals would have written "950,000".
    hundreds = any(re.fullmatch(r"\s*-?\d{3}\s*", str(cell)) for cell in cells)
    padded = any(text.rstrip().endswith("0") for text in texts)
    return "." if hundreds and padded and customary != "," and "," not in elsewhere else None


def with_one_mark(tables: list[Table], names: Sequence[str], spec: TableSpec) -> list[Table]:
    """Where the parts of a combined table differ in their mark, write them all with a point.

    A part that does not show its mark has that of the others with the same separator.
    """
    shown = [_mark_shown(table, spec.measured(table.header)) for table in tables]
    in_use = {(table.separator, mark) for table, mark in zip(tables, shown, strict=True) if mark}
    marks = []
    for table, name, mark in zip(tables, names, shown, strict=True):
        cells = (cell for at in spec.measured(table.header) for cell in table.top(at))
        if mark is None and (cell := next((c for c in cells if is_ambiguous(read_cell(c))), None)):
            alike = [mark for separator, mark in in_use if separator == table.separator]
            if len(alike) == 1 or (table.separator == "," and "," not in str(cell)):
                mark = alike[0] if len(alike) == 1 else "."
            elif in_use:
                raise DataError(
                    f"The decimal mark is not clear in {name}, which has {quoted(cell)}."
                    " Save the files alike, and set `decimal`."
                )
        marks.append(mark)
    if not {".", ","} <= set(marks):
        return tables
    return [_with_points(t, spec) if m == "," else t for t, m in zip(tables, marks, strict=True)]


def _mark_shown(table: Table, columns: Sequence[int]) -> str | None:
    """Judge by the first cells or, failing those, by all."""
    textual = [at for at in columns if table.columns[at].dtype.kind == "O"]
    first = (cell for at in textual for cell in table.top(at, 30))
    every = (cell for at in textual for cell in table.cells(at).distinct)
    return proven_mark(map(read_cell, first)) or proven_mark(map(read_cell, every))


def _with_points(table: Table, spec: TableSpec) -> Table:
    for at in {*range(len(table.header))} - {*all_named(table.header, spec.grouping)}:
        cells = table.cells(at)
        swapped = [
            c.translate(_SWAP_MARKS) if isinstance(c, str) and read_cell(c).has_digits else c
            for c in cells.distinct
        ]
        if swapped != cells.distinct:
            table = table.with_column(at, pd.Series(swapped).array.take(cells.codes))
    return table
