"""The header: as the manifest states it, or the row that holds the name of its column."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...manifest.source_keys import SourceKeys
from ...model.names import folded, label_of
from ...model.samples import Ints
from ..caps import HEAD_ROWS, MAX_COLUMNS, check_count
from ..notation import Cell, Kind, is_blank, is_comment, is_measurement, read_cell
from ..table import Column, Record, Table, columns_named, filled, is_empty

_ROWS_JUDGED = 30
_NO_KEYS = SourceKeys.model_construct()
# A mistyped number, a spreadsheet's error, or a row of data that was not split at its separator.
_LIKE_A_VALUE = re.compile(
    r"[-+<>]?(inf(inity)?|[\d.,]+\s*\S{0,2}[\d.,]*)|#[A-Z/0]+[!?]?"
    r"|.*[,;|\t]-?([\d.]+([eE][-+]?\d+)?|\d*\.\d+[,;|\t].*)"
)


class TableSpec(NamedTuple):
    """The columns that a dataset names, and its keys for reading the file."""

    column: str | None  # of measurements
    others: tuple[str, ...] = ()
    grouping: tuple[str, ...] = ()  # those of the others that hold labels, and not quantities
    measures: tuple[str, ...] = ()  # further columns of measurements
    keys: SourceKeys = _NO_KEYS
    finds_column: bool = False  # the dataset names no `column`, and takes a table's only one

    @property
    def names(self) -> list[str]:
        return list(filter(None, (self.column, *self.measures, *self.others)))

    @property
    def depth(self) -> int:
        """The number of rows among which the header is looked for."""
        keys = self.keys
        return HEAD_ROWS + max([0, *keys.header, *(keys.rows or keys.crosstab or ())[:1]])

    def measured(self, titles: Record) -> list[int]:
        """Find the columns of measurements or, if none is named, all that could be."""
        if self.column and (found := all_named(titles, (self.column, *self.measures))):
            return found
        return sorted(set(range(len(titles))) - set(all_named(titles, self.others)))


class Header(NamedTuple):
    """A row of titles, with how well it suits the rows below."""

    titles: list[str]
    positions: tuple[int, ...]  # of its rows; none for a table without titles
    above: Sequence[Record]  # the rows up to its last
    body: Sequence[Record]  # the first rows under it
    names_found: int
    fit: float  # the share of the rows below that are as wide as it
    numeric: float  # the share of them that hold a number where one should be

    def over(self, columns: list[Column], rows: Ints) -> Table:
        """Put the titles over the columns, and drop the empty rows."""
        place = " and ".join(str(at + 1) for at in self.positions) or "none"
        table = Table(self.titles, columns, rows, {"header row": place})
        empty = table.rows_like([""] * len(columns))
        if not empty.any():
            return table
        if len(columns) == 1:  # an empty line among its values is a missing one
            empty = np.logical_and.accumulate(empty) | np.logical_and.accumulate(empty[::-1])[::-1]
        return table.take(~empty)


def find_header(head: Sequence[Record], spec: TableSpec) -> Header | None:
    """Find the header among the first rows. A single column of numbers needs none."""
    if (positions := _header_rows(head, spec)) is None:
        return None
    start = max(positions, default=-1) + 1
    if start > len(head) or not (titles := joined_titles(head, positions)):
        return None
    check_count(len(titles), MAX_COLUMNS, "columns")
    below = values = _below(head, start)
    names_found = sum(bool(columns_named(titles, name)) for name in spec.others)
    if spec.column and (named := columns_named(titles, spec.column)):
        values = [record[named[0] : named[0] + 1] for record in below]
        names_found += 1
    elif spec.column:
        names_found = 0
    numeric = sum(any(map(is_measurement, record)) for record in values) / max(len(below), 1)
    fit = _fit(titles, below)
    header = Header(titles, positions, head[:start], head[start:], names_found, fit, numeric)
    return header if positions or numeric else None


def joined_titles(head: Sequence[Record], positions: Sequence[int]) -> list[str]:
    """Give each title a line for each row. An upper title spans lower ones that repeat."""
    width = max(map(len, [head[at] for at in positions] or head), default=0)
    titles = [""] * width
    for position in reversed(positions):
        uses, spanning = Counter(titles), ""
        for at, cell in enumerate(head[position]):
            text = label_of(cell).strip()
            spanning = text or spanning
            upper = spanning if titles[at] and uses[titles[at]] > 1 else text
            titles[at] = "\n".join(dict.fromkeys(filter(None, [upper, titles[at]])))
    return titles


def all_named(titles: Record, names: Sequence[str]) -> list[int]:
    return [column for name in names for column in columns_named(titles, name)]


def _header_rows(head: Sequence[Record], spec: TableSpec) -> tuple[int, ...] | None:
    keys, found = spec.keys, None
    if keys.crosstab:
        return (max(keys.crosstab.row - 1, 0),)
    if keys.header:
        return tuple(row - 1 for row in keys.header if row)
    end = keys.rows.first - 1 if keys.rows else len(head)
    if spec.column and not re.fullmatch(r"column \d+", spec.column):
        found = _row_with_name(head[:end], spec.column, nearest=keys.rows is not None)
    if found is None:
        found = _row_with_most_titles(head, end)
    if found is not None:
        return (found,)
    in_use = {at for record in head for at, cell in enumerate(record) if not is_blank(cell)}
    return () if len(in_use) == 1 else None


def _row_with_name(head: Sequence[Record], name: str, nearest: bool) -> int | None:
    """Find the first row that holds a name or, if the `nearest` is wanted, the last.

    A title or a line of metadata may hold it too, but has no two numbers under it.
    """
    best, column, numbers, letters = None, 0, 0, folded(name)
    for at, record in enumerate(head):
        if best is not None and not nearest and any(map(is_measurement, record[column:][:1])):
            numbers += 1
            if numbers > 1:
                break
        elif (
            letters in folded("".join(map(label_of, record)))  # which spares most rows the search
            and (found := columns_named(record, name))
            and (best is None or nearest or _outranks(head, at, best))
        ):
            best, column, numbers = at, found[0], 0
    return best


def _outranks(head: Sequence[Record], later: int, earlier: int) -> bool:
    """Tell whether a row has more titles than an earlier one, or stands under it as a title."""
    is_under_title = _is_break(head[later - 1]) and later - earlier < 5
    has_more = len(filled(head[later])) > len(filled(head[earlier]))
    return has_more or (is_under_title and head[later] != head[earlier])


def _row_with_most_titles(head: Sequence[Record], end: int) -> int | None:
    """Take the row with the most titles and no number, of those that stand over the data.

    Of two with as many, the later wins only if it stands apart, and no data come between.
    """
    best, best_rank, data_rows = None, (False, 0), 0
    for at, record in enumerate(head[:end]):
        titles = filled(record)
        if not _are_titles(titles):
            data_rows += bool(titles)
            if data_rows > _ROWS_JUDGED:
                break
            continue
        before = head[at - 1] if at else []
        count = len(titles) + (is_blank(record[0]) and len(titles) > 1)  # R's index has no title
        is_apart = data_rows < 2 if _is_break(before) else len(titles) == 1 and not data_rows
        bonus = is_apart and all(read_cell(title).kind == Kind.TEXT for title in titles)
        if (True, count + bonus) <= best_rank:
            continue
        below = _below(head, at + 1)
        above, *values = ([*map(_is_value, row)] for row in (before, *below))
        is_amid_data = any(above) and values[:1] == [above]
        is_narrow = bool(below) and 2 * len(titles) + 1 < len(filled(below[-1]))
        fit = _fit(record, below)
        is_better = (fit >= 0.8, count + bonus) > best_rank and any(map(any, values))
        if fit >= 0.5 and not (is_amid_data or is_narrow) and (best is None or is_better):
            best, best_rank, data_rows = at, (fit >= 0.8, count), 0
    return best


def _are_titles(cells: Record) -> bool:
    """Beside other names, "U" and "Na" are elements, not a non-detect and a missing value."""
    if any(read_cell(cell).has_digits for cell in cells):
        return False
    words = (cell for cell in cells if read_cell(cell).kind == Kind.TEXT and not _is_value(cell))
    return any(re.search(r"[^\W\d_]|%", str(word)) for word in words)


def _is_break(record: Record) -> bool:
    return is_empty(record) or is_comment(record[0])


def _is_value(cell: Cell) -> bool:
    return is_measurement(cell) or bool(_LIKE_A_VALUE.fullmatch(label_of(cell).strip()[:400]))


def _below(head: Sequence[Record], start: int) -> list[Record]:
    rest = (record for record in islice(head, start, None) if not is_empty(record))
    records = (record for record in rest if len(record) > 1 or not is_comment(record[0]))
    return list(islice(records, _ROWS_JUDGED))


def _fit(titles: Record, below: Sequence[Record]) -> float:
    """Give the share of rows that are as wide as the titles. Any other split row counts in part."""
    width = max((at + 1 for at, title in enumerate(titles) if title != ""), default=len(titles))
    shares = [
        1.0 if len(record) >= width and is_empty(record[len(titles) :]) else 0.6 * (len(record) > 1)
        for record in below
    ]
    return sum(shares) / len(shares) if shares else 0.5
