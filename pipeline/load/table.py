"""A table under its header, whatever kind of source it came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError, did_you_mean
from ..manifest.labels import folded, label_of
from ..model.messages import Note
from ..model.origins import SourcePart, name_row
from ..model.samples import Bools, Floats, Ints
from .ambiguity import Ambiguity
from .notation import Cell, is_blank, label_word, listed, quoted, read_cell
from .readers.buffers import convert_into

Record: TypeAlias = Sequence[Cell]
Column: TypeAlias = "pd.Series[Any]"

_TOP_ROWS = 1000
_PLAIN = {
    None: r"^-?\d+$",
    ".": r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$",
    ",": r"^-?\d+(,\d+)?([eE][-+]?\d+)?$",
}


@dataclass(frozen=True)
class Cells:
    """A column as its distinct cells, so that each is interpreted only once."""

    distinct: list[Cell]
    codes: Ints

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> Cells:
        seen: dict[Cell, int] = {}
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int64)
        return cls(list(seen), codes)

    def texts(self) -> list[str]:
        return [label_of(cell).strip() for cell in self.distinct]

    def numbers(self) -> Floats:
        """Give each row's number or limit, well enough for a guess; NaN where it has none."""
        entries = map(read_cell, self.distinct)
        point, comma = np.array([entry[1:3] for entry in entries], np.float64).reshape(-1, 2).T
        return np.where(np.isnan(point), comma, point)[self.codes]

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.array([bool(test(text)) for text in self.texts()], dtype=np.bool_)[self.codes]


@dataclass(frozen=True)
class LeftOut:
    """Rows of the file that are not in the table."""

    reason: str
    rows: Sequence[int]
    cells: Sequence[Cell] = ()  # what the first few hold
    remedy: str | None = None  # given where they may have been data, and so are a fault


@dataclass(frozen=True, eq=False)
class Table:
    """Positions count the table's rows from zero; `rows` has the numbers that the user sees."""

    header: list[str]
    frame: pd.DataFrame  # its columns are numbered, since a header may repeat a name
    rows: Ints
    reading: dict[str, str] = field(default_factory=dict)
    separator: str | None = None
    above: Sequence[Record] = ()  # the rows up to the header's last
    strays: dict[int, Record] = field(default_factory=dict)  # by row: what fits no header
    hidden: frozenset[int] = frozenset()  # rows that a workbook does not show
    percent: frozenset[int] = frozenset()  # columns in which a workbook shows shares as percent
    units: dict[int, str] = field(default_factory=dict)  # by column, from a line of them
    detection_limits: dict[int, dict[str, Cell]] = field(default_factory=dict)  # then by label
    left_out: tuple[LeftOut, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()
    typed: bool = False  # its source has types, and so no comments, totals or labels to fill down
    notes: tuple[Note, ...] = ()
    parts: tuple[SourcePart, ...] = ()
    part_units: tuple[dict[int, str], ...] = ()  # each part's `units`, if the parts are not alike
    added: frozenset[int] = frozenset()  # columns that name each row's file or sheet

    @cached_property
    def columns(self) -> list[Column]:
        return [column for _, column in self.frame.items()]

    @cached_property
    def positions(self) -> Ints:
        return np.arange(len(self.rows))

    @property
    def last_row(self) -> int:
        left_out = (omitted.rows[-1] for omitted in self.left_out)
        return max([1, *self.rows[-1:].tolist(), *self.hidden, *left_out])

    @cached_property
    def part_of(self) -> Ints:
        """Give each row of a combined table the place of its file or sheet in `parts`."""
        return np.searchsorted([part.offset for part in self.parts], self.rows) - 1

    @cached_property
    def _whole(self) -> dict[int, Cells]:
        return {}

    def cells(self, column: int) -> Cells:
        """Return a whole column."""
        if column not in self._whole:
            self._whole[column] = _encoded(self.columns[column].array)
        return self._whole[column]

    def texts(self, column: int) -> tuple[Column, Ints]:
        """Give a column's distinct texts and each row's place among them, however many they are."""
        codes, distinct = self.columns[column].array.factorize(use_na_sentinel=False)
        if not isinstance(distinct.dtype, pd.StringDtype):
            distinct = pd.array(
                ["" if pd.isna(cell) else label_of(cell) for cell in distinct.tolist()], dtype="str"
            )
        return pd.Series(distinct).fillna("").str.strip(), codes

    def pick(self, column: int, positions: Ints) -> Cells:
        """Return a part of a column. The positions ascend."""
        return _encoded(self._part(column, positions))

    def _part(self, column: int, positions: Ints) -> Any:
        first, last = positions[[0, -1]].tolist() if len(positions) else (0, -1)
        stretch = self.columns[column].array[first : last + 1]
        if len(stretch) == len(positions):
            return stretch
        chosen = np.zeros(len(stretch), np.bool_)  # `take` would first copy all of the text
        chosen[positions - first] = True
        return stretch[chosen]

    def top(self, column: int) -> list[Cell]:
        """Return the distinct cells among a column's first thousand."""
        return self.pick(column, np.arange(min(len(self.rows), _TOP_ROWS))).distinct

    def record(self, position: int) -> Record:
        return [_cell(column.array[position]) for column in self.columns]

    def records(self, part: slice) -> list[Record]:
        cells = (map(_cell, column.array[part].tolist()) for column in self.columns)
        return list(zip(*cells, strict=True))

    def numbers_first(self) -> list[int]:
        """Order the columns for a search of whole rows, which a column of numbers ends at once."""
        return sorted(range(len(self.header)), key=lambda at: self.columns[at].dtype.kind == "O")

    def search(self, column: int, test: Callable[..., Any], *arguments: str) -> Bools:
        """Apply one of Arrow's tests of text to a column. One without text passes nowhere."""
        cells = self.columns[column]
        found = np.zeros(len(cells), np.bool_)
        if cells.dtype.kind == "O":
            convert_into(
                found, pa.array(cells.astype("str")), lambda texts: test(texts, *arguments)
            )
        return found

    def plain_numbers(self, column: int, mark: str | None, positions: Ints | None = None) -> Floats:
        """Convert in bulk the cells that are nothing but a number; leave NaN for the rest."""
        cells = self.columns[column]
        cells = cells if positions is None else pd.Series(self._part(column, positions))
        values = np.empty(len(cells))
        if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "f":
            convert_into(values, pa.array(cells), lambda numbers: numbers)
        elif cells.dtype.kind in "fiu":
            values[:] = cells.to_numpy(np.float64, na_value=np.nan)
        elif cells.dtype == object:
            values[:] = [cell if isinstance(cell, float) else np.nan for cell in cells.tolist()]
        elif isinstance(cells.dtype, pd.StringDtype):
            convert_into(values, pa.array(cells), partial(_as_numbers, mark=mark))
        else:
            values[:] = np.nan
        values[np.isinf(values)] = np.nan
        return values

    def name(self, column: int) -> str:
        return " ".join(self.header[column].split()) or f"column {column + 1}"

    def unique_name(self, column: int) -> str:
        """Give the name by which a manifest finds a column: its title, or else its place."""
        is_found = columns_named(self.header, self.name(column)) == [column]
        return self.name(column) if is_found else f"column {column + 1}"

    def row_name(self, position: int) -> str:
        return name_row(int(self.rows[position]), self.parts)

    def find(self, name: str) -> int | None:
        matches = columns_named(self.header, name)
        if len(matches) > 1:
            raise DataError(
                f"Columns {' and '.join(str(match + 1) for match in matches)} are all called"
                f' {quoted(name)}. Rename all but one, or name one as "column {matches[0] + 1}".'
            )
        return matches[0] if matches else None

    def absence(self, key: str, name: str) -> str:
        names = [self.name(column) for column, title in enumerate(self.header) if title]
        if not names:
            return f"There is no header row, so no column {quoted(name)}. Leave `{key}` out."
        longer = [other for other in names if folded(other).startswith(folded(name))]
        advice = f" Did you mean {quoted(longer[0])}?" if longer else did_you_mean(name, names)
        return (
            f"There is no column {quoted(name)}, which `{key}` names.{advice}"
            f" The columns are {listed(names)}."
        )

    def take(self, kept: Bools) -> Table:
        if kept.all():
            return self
        return replace(self, frame=self.frame[kept].reset_index(drop=True), rows=self.rows[kept])

    def without(self, marked: Bools, reason: str, remedy: str | None = None) -> Table:
        """Take rows out, and account for them."""
        if not marked.any():
            return self
        shown = [self.spelt(self.record(at)) for at in np.flatnonzero(marked)[:10]]
        omitted = LeftOut(reason, self.rows[marked].tolist(), shown, remedy)
        return replace(self.take(~marked), left_out=(*self.left_out, omitted))

    def with_column(self, column: int, cells: Any) -> Table:
        frame = self.frame.copy(deep=False)
        frame[column] = cells
        return replace(self, frame=frame)

    def with_ambiguity(self, doubt: Ambiguity) -> Table:
        return replace(self, ambiguities=(*self.ambiguities, doubt))

    def spelt(self, record: Record) -> str:
        return (self.separator or " ").join(map(label_of, record))


def _as_numbers(texts: Any, mark: str | None) -> Any:
    """Convert what is plain, and leave nulls. pandas.to_numeric is many times slower."""
    swapped = texts if mark != "," else pc.replace_substring(texts, ",", ".")
    if mark == "." or not pc.any(pc.match_substring(texts, ".")).as_py():
        filled = pc.not_equal(texts, "")
        given = swapped if pc.all(filled).as_py() else pc.if_else(filled, swapped, None)
        with suppress(pa.ArrowInvalid):
            given[:500].cast(pa.float64())  # a cast is slow to fail, so a short one goes first
            return given.cast(pa.float64())
    plain = pc.match_substring_regex(pc.ascii_trim_whitespace(texts), _PLAIN[mark])
    numbers = pc.if_else(plain, pc.ascii_trim_whitespace(swapped), None)
    return numbers.cast(pa.float64())


def _encoded(cells: Any) -> Cells:
    codes, distinct = cells.factorize(use_na_sentinel=False)
    return Cells(list(map(_cell, distinct.tolist())), codes.astype(np.int64, copy=False))


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return label_of(value.tz_localize(None))
    return float(value) if isinstance(value, float) else label_of(value)


def columns_named(header: Record, name: str) -> list[int]:
    """Find a title, one of its lines or its place. Case and spaces count only where they must."""
    wanted, titles = folded(name), _titles(tuple(header))
    matches = titles.get(wanted) or titles.get(f"\n{wanted}", {})
    if not matches and 0 in titles.get(f"#{wanted}", {}):
        return [0]  # a header written as a comment, as NumPy does
    if not matches and (place := re.fullmatch(r"column (\d{1,5})", name)):
        return [int(place[1]) - 1] if 0 < int(place[1]) <= len(header) else []
    return [column for column, title in matches.items() if title == name] or list(matches)


@lru_cache(maxsize=8)
def _titles(header: tuple[Cell, ...]) -> dict[str, dict[int, str]]:
    """Index a header once, since a manifest may name thousands of its columns."""
    titles: dict[str, dict[int, str]] = {}
    for column, cell in enumerate(header):
        title = label_of(cell).strip()
        titles.setdefault(folded(title), {})[column] = title
        for line in title.splitlines() if "\n" in title else ():
            titles.setdefault(f"\n{folded(line)}", {})[column] = title
    return titles


def is_empty(record: Record) -> bool:
    return all(map(is_blank, record))


def filled(record: Record) -> list[Cell]:
    return [cell for cell in record if not is_blank(cell)]


def first_label(record: Record) -> str:
    return label_word(next(iter(filled(record)), ""))
