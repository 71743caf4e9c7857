"""Rows at the top of a table, or after a break in it, that may be no part of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from ...manifest.extent import RowRange
from ...manifest.labels import folded, label_of
from ..ambiguity import Ambiguity
from ..caps import MAX_ROWS
from ..notation import Cell, Kind, is_comment, is_datum, is_measurement, quoted, read_cell
from ..table import Record, Table, columns_named, filled, first_label

_DIGITS_OF_A_DATE = re.compile(r"(19|20)\d\d(-?\d\d){0,2}")
_FEW_ROWS = 5
_ROWS_CONSULTED = 1_000
_COLUMNS_CONSULTED = 30
_WORD = re.compile(r"[^\W\d_]{3}")
_SMALL_TABLE = 100_000  # rows; in a larger one, a second header is known by the values' title


def header_doubt(table: Table, lines: Sequence[Record], names: Sequence[str]) -> Ambiguity | None:
    """Point out names that stand in a row next to the header."""
    own = len(table.above)
    near = dict(list(enumerate(table.above, 1))[-3:])
    near |= zip(table.rows[:3].tolist(), lines, strict=False)
    for name in names:
        rows = [row for row, record in near.items() if columns_named(record, name)]
        if rows and not columns_named(table.header, name):
            finding = f"{quoted(name)} stands in row {rows[-1]}, and the other titles in row {own}."
            return Ambiguity(finding, {"To join them": {"header": sorted([rows[-1], own])}})
    return None


def start_doubt(
    table: Table, top: Sequence[Record], follows: bool
) -> tuple[Ambiguity, RowRange] | None:
    """Question first rows that are unlike the rest, and give the rows that are then likely data."""
    most = _FEW_ROWS - 1 if len(top) > _FEW_ROWS else int(len(top) > 2)
    count = 0
    while count < most and _is_unlike(
        top[count], top[count + 1 :], top[most:], follows or count > 0
    ):
        count += 1
    if not count:
        return None
    first, after = table.rows[[0, count]].tolist()
    shown = quoted(table.spelt(top[0]))
    finding = f"The data may start under row {first} ({shown}), which is unlike the others."
    answers = {"If they do": {"rows": f"{after}:"}, "If all are data": {"rows": f"{first}:"}}
    return Ambiguity(finding, answers), RowRange(after, None)


def end_doubt(
    table: Table, after_gaps: list[int], measured: Sequence[int], repeats_header: bool
) -> tuple[Ambiguity, RowRange] | None:
    """Ask about the rows after a title, a second header, or a gap that parts a few odd ones."""
    if len(table.rows) < 2:
        return None
    first, last = table.rows[[0, -1]].tolist()
    starts = [row for row in after_gaps if first < row <= last][:_ROWS_CONSULTED]
    headers = [row for row in _second_headers(table, measured) if row > first]
    opening = (row for row in starts if _opens_another(table, row, starts))
    if (row := min([*headers, *islice(opening, 1)], default=None)) is None:
        return None
    record = _record(table, row)
    why = "is like a header or a note" if row in headers else "follows a gap"
    finding = f"The table may end above row {row} ({quoted(table.spelt(record))}), which {why}."
    spans = {
        "If it does": RowRange(first, int(table.rows[table.rows < row][-1])),
        "If it goes on": RowRange(first, MAX_ROWS),  # however the file grows
    }
    is_title = not (headers or repeats_header or any(map(is_datum, record)))
    cases = sorted(spans, reverse=bool(is_title and np.count_nonzero(table.rows > row) > _FEW_ROWS))
    return Ambiguity(finding, {case: {"rows": str(spans[case])} for case in cases}), spans[cases[0]]


def form_of(cell: Cell) -> str:
    """Give what the labels of one series share, as S7 and S12 do, or 203101 and 203102."""
    text = folded(label_of(cell))
    if _DIGITS_OF_A_DATE.fullmatch(text):
        return re.sub(r"\d", "0", text)
    return "0" if text and read_cell(cell).kind != Kind.TEXT else re.sub(r"\d+", "0", text)


def _is_unlike(
    record: Record, below: Sequence[Record], rest: Sequence[Record], follows: bool
) -> bool:
    """Tell further titles by their new words, or a line of levels by two of three signs."""
    columns = [[label_of(row[at]).strip() for row in below] for at in range(len(record))]
    cells = list(zip((label_of(cell).strip() for cell in record), columns, strict=True))
    lacks = any(not cell and all(map(is_datum, column[-len(rest) :])) for cell, column in cells)
    if not any(map(is_datum, record)):
        words = [(cell, column) for cell, column in cells if read_cell(cell).kind == Kind.TEXT]
        is_new = bool(words) and all(cell not in column for cell, column in words)
        odd = [c for _, c in words if 3 * len(set(c)) <= len(c) or all(map(is_datum, c))]
        return is_new and len(odd) + (lacks or not cells[0][0]) > 1
    label = first_label(record)
    is_long = len(label.split()) > max(len(first_label(row).split()) for row in rest) + 1
    is_level = re.search(r"\b(limit|standard|level|objective|benchmark|goal|target)s?$", label)
    signs = follows + (lacks or is_long) + bool(is_level)
    return signs > 1 and label not in map(first_label, below)


def _record(table: Table, row: int) -> Record:
    at = int(np.searchsorted(table.rows, row))
    return table.strays.get(row) or (table.record(at) if table.rows[at] == row else ())


def _second_headers(table: Table, measured: Sequence[int]) -> Iterator[int]:
    """Find rows that repeat the values' title, or have words and no number at all."""
    cells = enumerate(table.record(0))
    numeric = [at for at, cell in cells if is_datum(cell) and re.search(r"\d", str(cell))]
    for column in [at for at in measured if at in numeric][:1]:
        title = table.header[column].rpartition("\n")[2]
        if len(table.rows) <= _SMALL_TABLE:
            worded = table.cells(column).where(_WORD.search)
        else:
            worded = table.search(column, pc.equal, title)
        for at in np.flatnonzero(worded)[:200].tolist():
            record, before = table.record(at), filled(table.record(at - 1))
            words = {record[own] for own in numeric if read_cell(record[own]).kind == Kind.TEXT}
            is_titled = len(before) == 1 < len(filled(record)) and not is_datum(before[0])
            is_apart = is_titled or table.rows[at] - table.rows[at - 1] > 1
            is_sparse = len(numeric) > 1 and 2 * len(filled(record)) <= len(record)
            is_odd = is_apart or is_sparse or len(words) == len(numeric) > 1
            is_odd = is_odd and record[column] in words and not any(map(is_datum, record))
            if is_odd or record[column] == title:
                yield int(table.rows[at])


def _opens_another(table: Table, row: int, starts: list[int]) -> bool:
    """Tell a row after a gap that is a title, has other dates, or starts a few odd last rows."""
    at = int(np.searchsorted(table.rows, row))
    record = _record(table, row)[: min(len(table.header), _COLUMNS_CONSULTED)]
    if not (cells := filled(record)) or is_comment(cells[0]):
        return False
    is_title = all(read_cell(cell).kind == Kind.TEXT and not is_datum(cell) for cell in cells)
    is_title = is_title and any(map(is_datum, table.record(0)))
    is_dated = row == starts[0] and _DIGITS_OF_A_DATE.fullmatch(label_of(record[0]))
    is_last = (left := len(table.rows) - at) <= _FEW_ROWS
    if is_last:
        edges = np.searchsorted(table.rows, [0, *(start for start in starts if start <= row)])
        is_last = left < np.diff(edges).min()
    if not (is_title or is_dated or is_last):
        return False
    rows = np.arange(max(at - _ROWS_CONSULTED, 0), at)
    above = [{*map(form_of, table.pick(own, rows).texts())} for own in range(len(record))]
    unknown = [own for own, cell in enumerate(record) if form_of(cell) not in above[own]]
    labels = [own for own, c in enumerate(record) if form_of(c) and not (own and is_measurement(c))]
    is_new = bool(labels) and {*labels} <= {*unknown}
    lacking = sum(not form_of(record[own]) for own in unknown)
    return (is_new and (is_title or is_last or len(above[0]) == 1)) or (is_last and lacking > 1)
