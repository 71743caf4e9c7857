"""Rows at the top of a table, or after a break in it, that may be no part of it.

Each check returns the table that is likely meant, with an ambiguity if it is not the one given.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import numpy as np
import pyarrow.compute as pc

from ...manifest.source_keys import RowRange
from ...model.names import folded, label_of
from ...model.samples import Ints
from ..ambiguity import Ambiguity
from ..caps import MAX_ROWS
from ..notation import Cell, Kind, is_comment, is_datum, is_measurement, quoted, read_cell
from ..table import Record, Table, columns_named, filled, first_label

_DIGITS_OF_A_DATE = re.compile(r"(19|20)\d\d(-?\d\d){0,2}")
_LEVEL = re.compile(r".*\b(limit|standard|level|objective|benchmark|goal|target)s?")
_FEW_ROWS = 5
_ROWS_CONSULTED = 1_000
_COLUMNS_CONSULTED = 30
_SMALL_TABLE = 100_000  # rows; in a larger one, a second header is known by the values' title


def check_header(
    table: Table, above: Sequence[Record], under: dict[int, Record], names: Sequence[str]
) -> Table:
    """Ask about names that stand in a row next to the header, which is the last `above`."""
    near = dict([*enumerate(above, 1)][-3:]) | under
    for name in names:
        rows = [row for row, record in near.items() if columns_named(record, name)]
        if rows and not columns_named(table.header, name):
            finding = f"{quoted(name)} stands in row {rows[-1]}, and other titles in {len(above)}."
            answers = {"To join them": {"header": sorted([rows[-1], len(above)])}}
            return table.with_ambiguity(Ambiguity(finding, answers))
    return table


def check_start(table: Table, by_row: dict[int, Record], under_headings: bool) -> Table:
    """Ask about the first of these rows, if they are unlike the rest."""
    rows, top = list(by_row), list(by_row.values())
    most = _FEW_ROWS - 1 if len(top) > _FEW_ROWS else int(len(top) > 2)
    count = 0
    while count < most and _is_unlike(top[count:], top[most:], under_headings or count > 0):
        count += 1
    if not count:
        return table
    first, after = rows[0], rows[count]
    shown = quoted(table.as_line(top[0]))
    finding = f"The data may start under row {first} ({shown}), which is unlike the others."
    answers = {"If they do": {"rows": f"{after}:"}, "If all are data": {"rows": f"{first}:"}}
    return table.within(RowRange(after, None)).with_ambiguity(Ambiguity(finding, answers))


def check_end(table: Table, in_use: Ints, measured: Sequence[int], repeats_header: bool) -> Table:
    """Ask about the rows from a title, a second header, or a gap among the rows `in_use` on."""
    if len(table.rows) < 2:
        return table
    has_gaps = in_use[-1] - in_use[0] >= len(in_use)
    after_gaps = in_use[1:][np.diff(in_use) > 1] if has_gaps else in_use[:0]
    starts = np.unique(table.rows.searchsorted(after_gaps))
    end = len(table.rows) - len([*takewhile(table.ragged.get, reversed(table.rows))])
    starts = starts[(starts > 0) & (starts < end)][:_ROWS_CONSULTED]
    headers = list(islice(_second_headers(table, measured), 1))
    opening = (at for at in starts if _opens_another(table, starts[starts <= at]))
    if (at := min([*headers, *islice(opening, 1)], default=None)) is None:
        return table
    first, last, row = table.rows[[0, at - 1, at]].tolist()
    record = table.ragged.get(row) or table.record(at)
    why = "is like a header or a note" if at in headers else "follows a gap"
    finding = f"The table may end above row {row} ({quoted(table.as_line(record))}), which {why}."
    spans = [("If it does", RowRange(first, last)), ("If it goes on", RowRange(first, MAX_ROWS))]
    is_title = not (headers or repeats_header or any(map(is_datum, record)))
    if is_title and len(table.rows) - at > _FEW_ROWS + 1:  # of a section, more likely
        spans.reverse()
    answers = {case: {"rows": str(span)} for case, span in spans}
    return table.within(spans[0][1]).with_ambiguity(Ambiguity(finding, answers))


def form_of(cell: Cell) -> str:
    """Return what the labels of one series share, as S7 and S12 do, or 203101 and 203102."""
    text = folded(label_of(cell))
    if _DIGITS_OF_A_DATE.fullmatch(text):
        return re.sub(r"\d", "0", text)
    return "0" if text and read_cell(cell).kind != Kind.TEXT else re.sub(r"\d+", "0", text)


def _is_unlike(top: Sequence[Record], data: Sequence[Record], under_headings: bool) -> bool:
    """Return whether the first row shows two signs of being more titles or a line of levels."""
    record, *below = top
    columns = list(zip(record, zip(*below, strict=True), strict=True))
    lacks_a_datum = any(
        cell == "" and all(map(is_datum, column[-len(data) :])) for cell, column in columns
    )
    if not any(map(is_datum, record)):
        words = [(cell, column) for cell, column in columns if read_cell(cell).kind == Kind.TEXT]
        if not words or any(cell in column for cell, column in words):
            return False
        # A new word is odd over numbers, or over a few labels that repeat.
        odd = sum(all(map(is_datum, c)) or 3 * len(set(c)) <= len(c) for _, c in words)
        return odd + (lacks_a_datum or record[0] == "") > 1
    label = first_label(record)
    is_long = all(len(label.split()) > len(first_label(row).split()) + 1 for row in data)
    signs = under_headings + (lacks_a_datum or is_long) + bool(_LEVEL.fullmatch(label))
    return signs > 1 and label not in map(first_label, below)


def _second_headers(table: Table, measured: Sequence[int]) -> Iterator[int]:
    """Find rows that repeat the values' title, or have words where all the numbers should be."""
    first = table.record(0)
    numeric = [at for at, c in enumerate(first) if is_datum(c) and re.search(r"\d", str(c))]
    for column in [at for at in measured if at in numeric][:1]:
        title = table.header[column].rpartition("\n")[2]
        if len(table.rows) <= _SMALL_TABLE:
            worded = table.search(column, pc.match_substring_regex, r"[^\d\s[:punct:]]{3}")
        else:
            worded = table.search(column, pc.equal, title)
        for at in np.flatnonzero(worded)[:200].tolist():
            record, before = table.record(at), filled(table.record(at - 1))
            words = {record[n] for n in numeric if read_cell(record[n]).kind == Kind.TEXT}
            is_titled = len(before) == 1 < len(filled(record)) and not is_datum(before[0])
            is_apart = is_titled or table.rows[at] - table.rows[at - 1] > 1
            is_sparse = 2 * len(filled(record)) <= len(record)
            is_odd = is_apart or (len(numeric) > 1 and (is_sparse or len(words) == len(numeric)))
            is_wordy = record[column] in words and not any(map(is_datum, record))
            if record[column] == title or (
                is_odd and is_wordy and table.rows[at] not in table.ragged
            ):
                yield at


def _opens_another(table: Table, starts: Ints) -> bool:
    """Return whether the row after the last of these gaps has labels of a new form.

    That counts for a title, for other dates after the first gap, and for a few last rows.
    """
    at, left = starts[-1], len(table.rows) - starts[-1]
    width = min(len(table.header), _COLUMNS_CONSULTED)
    record = (table.ragged.get(table.rows[at]) or table.record(at))[:width]
    if not (cells := filled(record)) or is_comment(cells[0]):
        return False
    is_title = all(read_cell(cell).kind == Kind.TEXT and not is_datum(cell) for cell in cells)
    is_title = is_title and any(map(is_datum, table.record(0)))
    is_dated = len(starts) == 1 and _DIGITS_OF_A_DATE.fullmatch(label_of(record[0]))
    is_last = left <= _FEW_ROWS and left < np.diff(starts, prepend=0).min()
    if not (is_title or is_dated or is_last):
        return False
    above = np.arange(max(at - _ROWS_CONSULTED, 0), at)
    forms = [{*map(form_of, table.pick(n, above).texts())} for n in range(len(record))]
    new = {n for n, cell in enumerate(record) if form_of(cell) not in forms[n]}
    labels = {n for n, cell in enumerate(record) if form_of(cell)}
    labels -= {n for n, cell in enumerate(record) if n and is_measurement(cell)}
    if is_last and sum(not form_of(record[n]) for n in new) > 1:  # it lacks cells that all have
        return True
    return bool(labels) and labels <= new and (is_title or is_last or len(forms[0]) == 1)
