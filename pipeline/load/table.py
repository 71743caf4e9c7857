"""A table under its header, whatever kind of source it came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError, did_you_mean
from ..manifest.source_keys import RowRange
from ..model.messages import Note
from ..model.names import folded, label_of
from ..model.origins import SourcePart, name_row
from ..model.samples import Bools, Floats, Ints
from .ambiguity import Ambiguity
from .caps import HEAD_ROWS
from .notation import Cell, is_blank, label_word, listed, quoted, read_cell

Record: TypeAlias = Sequence[Cell]
Column: TypeAlias = "pd.Series[Any]"

_MANY_ROWS = 200_000  # for threads to pay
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
    columns: list[Column]
    rows: Ints
    reading: dict[str, str] = field(default_factory=dict)  # how the source was understood
    separator: str | None = None
    ragged: dict[int, Record] = field(default_factory=dict)  # by row: those that fit no header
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
    added: frozenset[int] = frozenset()  # columns that the source lacks, such as `file`
    _cells: dict[int, Cells] = field(default_factory=dict, init=False)

    @cached_property
    def positions(self) -> Ints:
        return consecutive(0, len(self.rows))

    @property
    def last_row(self) -> int:
        left_out = (omitted.rows[-1] for omitted in self.left_out)
        return max([1, *self.rows[-1:].tolist(), *self.hidden, *left_out])

    @cached_property
    def part_of(self) -> Ints:
        """Give each row of a combined table the place of its file or sheet in `parts`."""
        return np.searchsorted([part.offset for part in self.parts], self.rows) - 1

    def cells(self, column: int) -> Cells:
        """Return a whole column."""
        if column not in self._cells:
            self._cells[column] = _encoded(self.columns[column].array)
        return self._cells[column]

    def texts(self, column: int) -> tuple[Column, Ints]:
        """Give a column's distinct texts and each row's place among them, however many they are."""
        codes, distinct = self.columns[column].array.factorize(use_na_sentinel=False)
        if not isinstance(distinct.dtype, pd.StringDtype):
            distinct = pd.array([*map(label_of, _listed(distinct))], dtype="str")
        return pd.Series(distinct).fillna("").str.strip(), codes

    def pick(self, column: int, positions: Ints) -> Cells:
        """Return a part of a column. The positions ascend."""
        return _encoded(self._part(column, positions))

    def _part(self, column: int, positions: Ints) -> Any:
        first, last = positions[[0, -1]].tolist() if len(positions) else (0, -1)
        stretch = self.columns[column].array[first : last + 1]
        chosen = np.zeros(len(stretch), np.bool_)  # `take` would first copy all of the text
        chosen[positions - first] = True
        return stretch if len(stretch) == len(positions) else stretch[chosen]

    def top(self, column: int, rows: int = 1000) -> list[Cell]:
        """Return the distinct cells among a column's first."""
        return list(dict.fromkeys(_listed(self.columns[column].array[:rows])))

    def record(self, position: int) -> Record:
        return [_cell(column.array[position]) for column in self.columns]

    def records(self, part: slice) -> list[Record]:
        return list(zip(*(_listed(column.array[part]) for column in self.columns), strict=True))

    def search(self, column: int, test: Callable[..., Any], *arguments: str) -> Bools:
        """Mark the cells that pass one of Arrow's tests of text. A column of numbers has none."""
        cells = self.columns[column]
        found = np.zeros(len(cells), np.bool_)
        if cells.dtype.kind == "O":
            texts = cells if cells.dtype == "str" else cells.astype("str")
            _fill(found, texts, lambda chunk: test(chunk, *arguments))
        return found

    def rows_like(self, texts: Sequence[str]) -> Bools:
        """Mark the rows that hold these texts, apart from spaces and a byte order mark."""
        numeric = [at for at, cells in enumerate(self.columns) if cells.dtype.kind != "O"]
        if any(texts[at] or not pa.array(self.columns[at]).null_count for at in numeric):
            return np.zeros(len(self.rows), np.bool_)
        found = np.ones(len(self.rows), np.bool_)
        for at, cells in enumerate(self.columns):
            if found.any() and cells.dtype.kind == "O":
                found &= self.search(at, _equal_when_trimmed, texts[at])
            elif found.any():
                found &= cells.isna().to_numpy()
        return found

    def plain_numbers(self, column: int, mark: str | None, positions: Ints | None = None) -> Floats:
        """Convert in bulk the cells that are nothing but a number; leave NaN for the rest."""
        cells = self.columns[column] if positions is None else self._part(column, positions)
        if cells.dtype.kind not in "fiu" and not isinstance(cells.dtype, pd.StringDtype):
            cells = np.array([cell if isinstance(cell, float) else np.nan for cell in cells])
        values = np.empty(len(cells))
        _fill(values, cells, lambda chunk: _finite_numbers(chunk, mark))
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
        columns = [pd.Series(c.array[kept], dtype=c.dtype, copy=False) for c in self.columns]
        return replace(self, columns=columns, rows=self.rows[kept])

    def without(self, marked: Bools, reason: str) -> Table:
        """Take rows out, and account for them."""
        if not marked.any():
            return self
        omitted = LeftOut(reason, self.rows[marked].tolist())
        return replace(self.take(~marked), left_out=(*self.left_out, omitted))

    def without_rows(self, numbers: list[int], reason: str) -> Table:
        return self.without(np.isin(self.rows, numbers), reason) if numbers else self

    def within(self, span: RowRange) -> Table:
        outside = (self.rows < span.first) | (self.rows > (span.last or np.inf))
        return self.without(outside, span.reason)

    def with_column(self, column: int, cells: Any) -> Table:
        columns = [*self.columns[:column], pd.Series(cells), *self.columns[column + 1 :]]
        return replace(self, columns=columns)

    def with_ambiguity(self, ambiguity: Ambiguity) -> Table:
        return replace(self, ambiguities=(*self.ambiguities, ambiguity))

    def as_line(self, record: Record) -> str:
        return (self.separator or " ").join(map(label_of, record))


def consecutive(first: int, count: int) -> Ints:
    """Number rows from one near the top. A table's numbers and positions share their memory."""
    return _from_zero(count + max(first, HEAD_ROWS))[first : first + count]


@lru_cache(maxsize=1)
def _from_zero(count: int) -> Ints:
    numbers = np.arange(count)
    numbers.flags.writeable = False
    return numbers


def _fill(target: Any, cells: Any, convert: Callable[[Any], Any]) -> None:
    """Convert a column in the pieces in which Arrow holds it; a long one on every core."""
    chunks = pa.chunked_array(pa.array(cells)).chunks
    parts = np.split(target, list(accumulate(map(len, chunks))))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map if len(target) > _MANY_ROWS else map
        list(each(lambda part, chunk: np.copyto(part, convert(chunk)), parts, chunks))


def _equal_when_trimmed(texts: Any, wanted: str) -> Any:
    return pc.equal(pc.utf8_trim(texts, " \t\n\xa0\ufeff"), wanted)


def _finite_numbers(chunk: Any, mark: str | None) -> Floats:
    numbers = np.asarray(_as_numbers(chunk, mark) if chunk.type == pa.large_string() else chunk)
    return np.where(np.isinf(numbers), np.nan, numbers)


def _as_numbers(texts: Any, mark: str | None) -> Any:
    """Convert what is plain, and leave nulls. pandas.to_numeric is many times slower."""
    swapped = texts if mark != "," else pc.replace_substring(texts, ",", ".")
    if mark == "." or not pc.any(pc.match_substring(texts, ".")).as_py():
        given = pc.if_else(pc.equal(texts, ""), None, swapped)
        with suppress(pa.ArrowInvalid):
            given[:500].cast(pa.float64())  # a cast is slow to fail, so a short one goes first
            return given.cast(pa.float64())
    plain = pc.match_substring_regex(pc.ascii_trim_whitespace(texts), _PLAIN[mark])
    return pc.if_else(plain, pc.ascii_trim_whitespace(swapped), None).cast(pa.float64())


def _encoded(cells: Any) -> Cells:
    codes, distinct = cells.factorize(use_na_sentinel=False)
    return Cells(_listed(distinct), codes.astype(np.int64, copy=False))


def _listed(cells: Any) -> list[Cell]:
    return list(map(_cell, cells.tolist()))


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
