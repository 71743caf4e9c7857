"""The rows of delimited text, once its separator and its header are known."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...errors import DataError
from ...model.samples import Ints
from ..caps import MAX_ROW_BYTES
from ..extent.header import Outline
from ..extent.rows import is_footnote, is_total
from ..notation import is_measurement, quoted
from ..table import Record, Table, filled, is_empty
from .buffers import consecutive, lent_to_arrow

_PIECE = 2**17
_LARGE = 2**23  # bytes
_THREADED_BLOCK = 2**20  # small, so that memory is used again and the cores share evenly


def count_lines(content: bytes, every: int = 1) -> int:
    """Count the lines or, to learn quickly whether that is needed, those of every nth piece."""
    codes = np.frombuffer(content, np.uint8)  # in pieces, this is five times as fast as bytes.count
    starts = range(0, len(codes), every * _PIECE)
    pieces = (codes[at : at + _PIECE] == ord("\n") for at in starts)
    return int(sum(map(np.count_nonzero, pieces))) + (not content.endswith(b"\n"))


def read_rows(
    content: bytes, separator: str, outline: Outline, numeric: Sequence[int], to_end: bool
) -> Table:
    """The `numeric` columns may be held as numbers, if that is all that they are."""
    title_end = content.find(b"\n") + 1  # quotes that close in the first line hide no line break
    has_quotes = content.find(b'"', title_end) >= 0 or content.count(b'"', 0, title_end) % 2 == 1
    frame, rows, ragged = _parse(content, separator, outline, numeric, has_quotes)
    last = max([outline.first_row - 1, *rows[-1:].tolist(), *ragged])
    ragged = {row: record for row, record in ragged.items() if not is_empty(record)}
    fitting = {row: record for row, record in ragged.items() if outline.fits(record)}
    if fitting:
        width = len(outline.header)
        padded = [[*record, *[""] * width][:width] for record in fitting.values()]
        rows = np.concatenate([rows, list(fitting)])
        frame = pd.concat([frame, pd.DataFrame(padded, dtype="str")]).iloc[np.argsort(rows)]
        frame, rows = frame.reset_index(drop=True), np.sort(rows)
    strays = {row: record for row, record in ragged.items() if row not in fitting}
    table = replace(outline.table(frame, rows), strays=strays)
    if has_quotes and last < count_lines(content):
        _check_quotes(table, separator)
    if to_end and not content.endswith(b"\n"):
        short = [row for row, record in fitting.items() if len(record) < len(outline.header)]
        is_odd = len(ragged.get(last, outline.header)) < len(outline.header) and short in (
            [],
            [last],
        )
        _check_end(content, separator, last, ragged[last] if is_odd else None)
    return table


def _parse(
    content: bytes, separator: str, outline: Outline, numeric: Sequence[int], has_quotes: bool
) -> tuple[pd.DataFrame, Ints, dict[int, Record]]:
    """Return the rows that are as wide as the header, their numbers, and the other rows.

    pandas' own parser would pad a short row, and so hide that it has lost a cell.
    """
    names = [str(column) for column in range(len(outline.header))]
    others: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        others[row.number] = row.text
        return "skip"

    def parse(threads: bool, numbers: Sequence[int] = (), skipped: int = 0) -> Any:
        types = dict.fromkeys(names, pa.large_string()) | {str(at): pa.float64() for at in numbers}
        return pyarrow.csv.read_csv(
            lent_to_arrow(content),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows_after_names=skipped,
                use_threads=threads,
                block_size=_THREADED_BLOCK if threads else MAX_ROW_BYTES,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=None if threads else set_aside,  # threads cannot number rows
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types, null_values=[""]),
        )

    # Threads, and then reading numbers as such, each take a tenth off five million clean rows.
    for numbers in dict.fromkeys([tuple(numeric), ()]) if len(content) > _LARGE else ():
        with suppress(pa.ArrowInvalid):  # a cell is no number, or a row is ragged or very long
            parsed = parse(True, numbers, skipped=outline.first_row - 1)
            pa.default_memory_pool().release_unused()  # twice as much as the table holds
            return _frame(parsed), consecutive(parsed.num_rows, outline.first_row), {}
    try:
        parsed = parse(threads=False)
    except pa.ArrowInvalid:
        odd = (row for row, line in enumerate(content.split(b"\n"), 1) if line.count(b'"') % 2)
        raise DataError(
            f"A row is longer than the limit of {MAX_ROW_BYTES:,} bytes. Look for a quote"
            f' (") that is not closed, from row {next(odd, 1)} on.'
        ) from None
    rows = np.arange(1, parsed.num_rows + len(others) + 1)
    if others:
        rows = np.delete(rows, np.array(list(others)) - 1)
    start = int(np.searchsorted(rows, outline.first_row))
    ragged: dict[int, Record] = {
        row: next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
        for row, text in others.items()
        if row >= outline.first_row
    }
    return _frame(parsed[start:]), rows[start:], ragged


def _frame(parsed: Any) -> pd.DataFrame:
    columns = (
        pd.array(cells, dtype=pd.ArrowDtype(cells.type) if cells.type == pa.float64() else "str")
        for cells in parsed.columns
    )
    return pd.DataFrame(dict(enumerate(columns)), copy=False)


def _check_quotes(table: Table, separator: str) -> None:
    """Refuse a stray quote: a row of several lines, two of which are like whole rows."""
    broken = np.logical_or.reduce(
        [table.search(at, pc.match_substring, "\n") for at in range(len(table.header))]
    )
    suspects = table.take(broken)
    records = dict(zip(suspects.rows.tolist(), suspects.records(slice(None)), strict=True))
    for row, record in sorted((records | table.strays).items()):
        first, *later = (
            line.split(separator) for line in separator.join(map(str, record)).split("\n")
        )
        if len(first) >= len(table.header) and any(
            len(line) >= len(table.header)
            and any(
                is_measurement(a) and is_measurement(b) for a, b in zip(first, line, strict=False)
            )
            for line in later
        ):
            raise DataError(
                f'A quote (") in row {row} is not closed there, so the rows after it would be'
                " taken for one cell. Close or remove the quote."
            )


def _check_end(content: bytes, separator: str, row: int, short: Record | None) -> None:
    """Refuse a file that stops within a row of data: in a quote, or before its last cells."""
    line = content[content.rfind(b"\n") + 1 :].decode()
    in_quote = line.count('"') % 2 and re.search(f'(^|{re.escape(separator)})"[^"]+$', line)
    if in_quote or (short and not is_footnote(short) and not is_total(filled(short)[0])):
        raise DataError(
            f"The file is cut short: it ends in the middle of row {row} ({quoted(line)}), which"
            " does not fit the header. Fetch or export it again, or complete the row."
        )
