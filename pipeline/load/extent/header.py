"""The header: as the manifest states it, or the row that holds the name of its column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...manifest.extent import ExtentKeys
from ...manifest.labels import folded, label_of
from ...model.samples import Ints
from ..caps import HEAD_ROWS, MAX_COLUMNS, check_count
from ..notation import Cell, Kind, is_blank, is_comment, is_measurement, read_cell
from ..table import Record, Table, columns_named, filled, is_empty

_ROWS_JUDGED = 30
_ANYWHERE = ExtentKeys.model_construct()
# A mistyped number, a spreadsheet's error, or a row of data that was not split at its separator.
_NO_TITLE = re.compile(
    r"[-+<>]?(inf(inity)?|[\d.,]+\s*\S{0,2}[\d.,]*)|#[A-Z/0]+[!?]?"
    r"|.*[,;|\t]-?([\d.]+([eE][-+]?\d+)?|\d*\.\d+[,;|\t].*)"
)


class Wanted(NamedTuple):
    """The columns that a dataset names, and where it says that they stand."""

    column: str | None  # of measurements
    others: tuple[str, ...] = ()
    grouping: tuple[str, ...] = ()  # those of the others that form groups or select rows
    measures: tuple[str, ...] = ()  # further columns of measurements
    extent: ExtentKeys = _ANYWHERE

    @property
    def depth(self) -> int:
        """The number of rows among which the header is looked for."""
        extent = self.extent
        return HEAD_ROWS + max([0, *extent.header, *(extent.rows or extent.crosstab or ())[:1]])

    def measured(self, header: Record) -> list[int]:
        """Find the columns of measurements or, if none is named, all that could be."""
        if self.column is not None and (found := _find(header, (self.column, *self.measures))):
            return found
        return sorted(set(range(len(header))) - set(_find(header, self.others)))

    def grouped(self, header: Record) -> list[int]:
        return _find(header, self.grouping)


class Header(NamedTuple):
    """A way to read some rows."""

    names_found: int
    fit: float  # the share of the rows below that are as wide as it
    numeric: float  # the share of them that hold a number where one should be
    positions: tuple[int, ...]  # none for a table without titles


def find_header(head: Sequence[Record], wanted: Wanted) -> Header | None:
    extent = wanted.extent
    if extent.crosstab:
        positions: tuple[int, ...] = (max(extent.crosstab.row - 1, 0),)
    elif extent.header:
        positions = tuple(row - 1 for row in extent.header if row)
    else:
        above = head[: extent.rows.first - 1] if extent.rows else head
        name = None if re.fullmatch(r"column \d+", wanted.column or "") else wanted.column
        found = _by_name(above, name, nearest=extent.rows is not None)
        found = _by_shape(head, len(above)) if found is None else found
        if found is None and len({at for record in head for at in _places(record)}) != 1:
            return None
        positions = () if found is None else (found,)
    last = max(positions, default=-1)
    below = _below(head, last)
    if last >= len(head) or not (titles := joined_titles(head, positions)):
        return None
    named = _find(titles, [wanted.column] if wanted.column else [])
    values = [record[named[0] : named[0] + 1] for record in below] if named else below
    others = sum(bool(columns_named(titles, name)) for name in wanted.others)
    numeric = sum(any(map(is_measurement, record)) for record in values) / max(len(below), 1)
    count = bool(named) + others if named or not wanted.column else 0
    return Header(count, _fit(titles, below), numeric, positions) if positions or numeric else None


def joined_titles(head: Sequence[Record], positions: Sequence[int]) -> list[str]:
    """Give each title a line for each row. A cell spans those after it that it tells apart."""
    width = max(map(len, [head[at] for at in positions] or head), default=0)
    titles = [""] * width
    for position in reversed(positions):
        uses, spanning = Counter(titles), ""
        for at, cell in enumerate(head[position]):
            own = label_of(cell).strip()
            spanning = own or spanning
            upper = spanning if titles[at] and uses[titles[at]] > 1 else own
            titles[at] = "\n".join(dict.fromkeys(filter(None, [upper, titles[at]])))
    return titles


@dataclass(frozen=True)
class Outline:
    """The titles, and what a row must look like to stand under them."""

    header: list[str]
    first_row: int
    least: int  # the fewest cells that a row may have
    above: Sequence[Record]  # the rows up to the header's last
    name: str

    @classmethod
    def at(cls, head: Sequence[Record], positions: Sequence[int], separator: str | None) -> Self:
        header, start = joined_titles(head, positions), max(positions, default=-1) + 1
        check_count(len(header), MAX_COLUMNS, "columns")
        body = [record for record in head[start:] if not is_empty(record)]

        def column(at: int) -> list[Cell]:
            return [record[at] for record in body if len(record) > at]

        # Digits under no name are what unquoted decimal commas leave behind.
        while separator == "," and any(header) and not header[-1]:
            if not "".join(map(label_of, column(len(header) - 1))).isdigit():
                break
            header.pop()
        # Rows may stop short of remarks. One that lacks a number has more likely lost a cell.
        least = len(header)
        while least > 1 and not (separator or "").startswith(" "):
            if not any(map(is_blank, last := column(least - 1))) and any(map(is_measurement, last)):
                break
            least -= 1
        name = " and ".join(str(at + 1) for at in positions) or "none"
        return cls(header, start + 1, least, head[:start], name)

    def fits(self, record: Record) -> bool:
        if len(record) < len(self.header):
            return len(record) >= self.least and not is_comment(record[0])
        return is_empty(record[len(self.header) :])

    def table(self, frame: pd.DataFrame, rows: Ints) -> Table:
        """Put the header over the rows, and drop the empty ones."""
        table = Table(self.header, frame, rows, {"header row": self.name}, above=self.above)
        empty = np.ones(len(rows), np.bool_)
        for column in table.numbers_first():
            if empty.any() and table.columns[column].dtype.kind == "O":
                empty &= table.search(column, lambda t: pc.equal(pc.utf8_trim_whitespace(t), ""))
            elif empty.any():
                empty &= table.columns[column].isna().to_numpy()
        if empty.any() and len(self.header) == 1:  # an empty line among its values is a cell
            empty &= np.logical_and.accumulate(empty) | np.logical_and.accumulate(empty[::-1])[::-1]
        return table.take(~empty)


def _find(header: Record, names: Sequence[str]) -> list[int]:
    return [column for name in names for column in columns_named(header, name)]


def _places(record: Record) -> list[int]:
    return [at for at, cell in enumerate(record) if not is_blank(cell)]


def _by_name(head: Sequence[Record], name: str | None, nearest: bool) -> int | None:
    """A title or a line of metadata may hold the name too, but has no two numbers under it."""
    found = [at for at, record in enumerate(head) if name and _holds(record, name)]
    if nearest or not found:
        return max(found, default=None)
    chosen = found[0]
    for later in found[1:_ROWS_JUDGED]:
        column = columns_named(head[chosen], name or "")[0]
        cells = (
            cell for record in head[chosen + 1 : later] for cell in record[column : column + 1]
        )
        if sum(map(is_measurement, cells)) > 1:
            break
        record, above = head[later], head[later - 1]
        is_titled = _is_break(above) and later - chosen < 5
        is_likelier = is_titled or len(filled(record)) > len(filled(head[chosen]))
        if (
            is_likelier
            and record != head[chosen]
            and not any(map(is_measurement, record[column : column + 1]))
        ):
            chosen = later
    return chosen


def _holds(record: Record, name: str) -> bool:
    """Tell a row with that name. Most rows of a long head are passed over at a glance."""
    letters = folded(name)
    return letters in folded("".join(map(label_of, record))) and bool(columns_named(record, name))


def _by_shape(head: Sequence[Record], end: int) -> int | None:
    """Take the row with the most titles, of those without numbers that stand over the data."""
    chosen, best, numbers = None, (False, 0), 0
    for position, record in enumerate(head[:end]):
        titles = filled(record)
        kinds = [read_cell(title).kind for title in titles]
        # Beside other names, "U" and "Na" are elements, not a non-detect and a missing value.
        has_numbers = any(read_cell(title).has_digits for title in titles)
        if (
            has_numbers
            or not any(map(_is_title, titles))
            or (len(titles) == 1 and kinds != [Kind.TEXT])
        ):
            if (numbers := numbers + bool(titles)) > _ROWS_JUDGED:
                break
            continue
        above, below = head[position - 1] if position else [], _below(head, position)
        shapes = [[*map(_is_value, row)] for row in (above, *below)]
        is_amid_data = any(shapes[0]) and shapes[1:2] == shapes[:1]
        is_narrow = any(2 * len(titles) + 1 < len(filled(row)) for row in below[-1:])
        if is_amid_data or is_narrow or (fit := _fit(record, below)) < 0.5:
            continue
        rank = fit >= 0.8, len(titles) + (is_blank(record[0]) and len(titles) > 1)  # R's index
        is_apart = {*kinds} == {Kind.TEXT} and (_is_break(above) or len(titles) == 1 > numbers)
        is_better = rank > best or (rank == best and is_apart and numbers < 2)
        if chosen is None or (is_better and any(map(any, shapes[1:]))):
            chosen, best, numbers = position, rank, 0
    return chosen


def _is_break(record: Record) -> bool:
    return is_empty(record) or is_comment(record[0])


def _is_value(cell: Cell) -> bool:
    return is_measurement(cell) or bool(_NO_TITLE.fullmatch(label_of(cell).strip()[:400]))


def _is_title(cell: Cell) -> bool:
    is_word = read_cell(cell).kind != Kind.TEXT or not _is_value(cell)
    return is_word and any(char.isalpha() or char == "%" for char in label_of(cell))


def _below(head: Sequence[Record], position: int) -> list[Record]:
    rest = (record for record in islice(head, position + 1, None) if not is_empty(record))
    records = (record for record in rest if len(record) > 1 or not is_comment(record[0]))
    return list(islice(records, _ROWS_JUDGED))


def _fit(header: Record, below: Sequence[Record]) -> float:
    width = max(_places(header), default=len(header) - 1) + 1
    shares = [
        1.0 if len(record) >= width and is_empty(record[len(header) :]) else 0.6 * (len(record) > 1)
        for record in below
    ]
    return sum(shares) / len(shares) if shares else 0.5
