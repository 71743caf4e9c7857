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
from ..extent.header import Header
from ..extent.rows import is_footnote, is_total
from ..notation import is_blank, is_comment, is_measurement, quoted
from ..table import Record, Table, consecutive, filled, is_empty
from .arrow import arrow_input

_PIECE = 2**17
_LARGE = 2**23  # bytes
_BLOCK = 2**20  # small, so that memory is used again and the cores share evenly


def count_lines(content: bytes, every: int = 1) -> int:
    """Count the lines or, to learn quickly whether that is needed, those of every nth piece."""
    codes = np.frombuffer(content, np.uint8)  # in pieces, this is five times as fast as bytes.count
    pieces = (codes[at : at + _PIECE] == ord("\n") for at in range(0, len(codes), every * _PIECE))
    return int(sum(map(np.count_nonzero, pieces))) + (not content.endswith(b"\n"))


def read_rows(
    content: bytes, separator: str, header: Header, numeric: Sequence[int], to_end: bool
) -> Table:
    """Read all the rows under the header. The `numeric` columns may be held as numbers."""
    titles = header.titles
    # Digits under no name are what unquoted decimal commas leave behind.
    while separator == "," and any(titles) and not titles[-1]:
        if not "".join(_column(header.body, len(titles) - 1)).isdigit():
            break
        titles = titles[:-1]
    width, first = len(titles), len(header.above) + 1
    title_end = content.find(b"\n") + 1  # quotes that close in the first line hide no line break
    has_quotes = content.find(b'"', title_end) >= 0 or content.count(b'"', 0, title_end) % 2 == 1
    parsed, rows, uneven = _parse(content, separator, has_quotes, width, first, numeric)
    last = max([first - 1, *rows[-1:].tolist(), *uneven])
    uneven = {row: record for row, record in uneven.items() if not is_empty(record)}
    if uneven:
        padded = zip(*([*record, *[""] * width][:width] for record in uneven.values()), strict=True)
        parsed = pa.concat_tables([parsed, pa.table(list(padded), schema=parsed.schema)])
        rows = np.concatenate([rows, list(uneven)])
        if (rows[1:] < rows[:-1]).any():  # a footer needs no copy
            parsed, rows = parsed.take(np.argsort(rows, kind="stable")), np.sort(rows)
    columns = [
        pd.Series(cells, dtype="double[pyarrow]" if cells.type == pa.float64() else "str")
        for cells in parsed.columns
    ]
    table = header._replace(titles=titles).over(columns, rows)
    fewest = _fewest_cells(header.body, width) if uneven and separator != " " else width
    ragged = {
        row: record
        for row, record in uneven.items()
        if len(record) < fewest or filled(record[width:]) or is_comment(record[0])
    }
    if has_quotes and last < count_lines(content):
        _check_quotes(table, uneven, separator)
    if to_end and not content.endswith((b"\n", b"\r")):
        short = [row for row, record in uneven.items() if len(record) < width]
        is_short = short == [last] or (last in short and last in ragged)
        _check_end(content, separator, last, uneven[last] if is_short else None)
    return replace(table, ragged=ragged)


def _parse(
    content: bytes, separator: str, has_quotes: bool, width: int, first: int, numeric: Sequence[int]
) -> tuple[Any, Ints, dict[int, Record]]:
    """Return the rows from `first` on that have this width, their numbers, and the other rows.

    pandas' own parser would pad a short row, and so hide that it has lost a cell.
    """
    names = [str(column) for column in range(width)]
    others: dict[int, Record] = {}

    def set_aside(row: Any) -> str:
        others[row.number] = next(csv.reader([row.text], delimiter=separator), [])
        return "skip"

    def parse(numbers: Sequence[int], on_uneven: Any, **options: Any) -> Any:
        types = dict.fromkeys(names, pa.large_string()) | {str(at): pa.float64() for at in numbers}
        return pyarrow.csv.read_csv(
            arrow_input(content),
            pyarrow.csv.ReadOptions(column_names=names, **options),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=on_uneven,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types, null_values=[""]),
        )

    # Threads and types take a fifth off a large clean file, but cannot number an uneven row.
    for numbers in dict.fromkeys([tuple(numeric), ()]) if len(content) > _LARGE else ():
        with suppress(pa.ArrowInvalid):  # a cell is no number, or a row is uneven
            parsed = parse(numbers, None, skip_rows_after_names=first - 1, block_size=_BLOCK)
            pa.default_memory_pool().release_unused()  # twice as much as the table holds
            return parsed, consecutive(first, len(parsed)), {}
    try:
        longest = min(MAX_ROW_BYTES, len(content))
        parsed = parse([], set_aside, use_threads=False, block_size=longest)
    except pa.ArrowInvalid:
        raise DataError(
            f"A row is longer than the limit of {MAX_ROW_BYTES:,} bytes. Look for a quote"
            ' (") that is not closed.'
        ) from None
    rows = np.delete(np.arange(1, len(parsed) + len(others) + 1), [row - 1 for row in others])
    start = int(np.searchsorted(rows, first))
    return parsed[start:], rows[start:], {row: others[row] for row in others if row >= first}


def _column(body: Sequence[Record], at: int) -> list[str]:
    return [str(record[at]) for record in body if len(record) > at and not is_empty(record)]


def _fewest_cells(body: Sequence[Record], width: int) -> int:
    """Rows may stop short of remarks. One that lacks a number has more likely lost a cell."""
    for count in range(width, 1, -1):
        cells = _column(body, count - 1)
        if any(map(is_measurement, cells)) and not any(map(is_blank, cells)):
            return count
    return 1


def _check_quotes(table: Table, uneven: dict[int, Record], separator: str) -> None:
    """Refuse a stray quote: a row of several lines, two of which are like whole rows."""
    width = len(table.header)
    breaks = [table.search(at, pc.match_substring, "\n") for at in range(width)]
    suspects = table.take(np.logical_or.reduce(breaks))
    records = dict(zip(suspects.rows.tolist(), suspects.records(slice(None)), strict=True))
    for row, record in sorted((records | uneven).items()):
        lines = [line.split(separator) for line in separator.join(map(str, record)).split("\n")]
        first, *later = (
            {at for at, cell in enumerate(line) if len(line) >= width and is_measurement(cell)}
            for line in lines
        )
        if any(first & numbers for numbers in later):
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
