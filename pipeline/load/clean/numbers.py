"""A column of cells as a column of numbers."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DataError
from ...manifest import Dataset
from ...model.names import folded, label_of
from ...model.samples import Bools, Floats, Ints
from ..ambiguity import toml
from ..notation import Cell, Entry, Kind, is_error, quoted, read_cell
from ..readers.decimals import is_ambiguous, likely_mark, proven_mark
from ..readers.statistical import CODE
from ..roles.codes import NO, YES, flag_word
from ..table import Table, columns_named
from ..working_table import WorkingTable
from .gaps import missing_numbers, with_sure_codes
from .unit_names import is_unit, is_unmistakable

MARK_NAMES = {".": "point", ",": "comma"}
_CELLS_CONSULTED = 1000
_MAX_COUNT = 2**53  # beyond which a double no longer holds every whole number


@dataclass(frozen=True)
class Numbers:
    column: int
    values: Floats  # NaN where the cell holds no number
    kinds: NDArray[np.int8]
    clashing: Bools  # numbers written with another decimal mark or symbol than the rest
    decimal: str | None  # the decimal mark; None where it makes no difference
    symbol: str

    def are(self, kind: Kind) -> Bools:
        """Return the rows of one kind."""
        if kind != Kind.NUMBER and not self.kinds.any():  # fresh zeros take no time or memory
            return np.zeros(len(self.kinds), np.bool_)
        return np.equal(self.kinds, kind.value)


def read_numbers(
    table: Table, column: int, dataset: Dataset, wanted: Bools, *, measured: bool = False
) -> Numbers:
    """Read every cell of a column, in the way that the wanted rows are written.

    In a `measured` column, a cell may also carry the dataset's unit, or be an outcome's yes or no.
    """
    read = cell_reader(dataset, measured)
    is_text = table.columns[column].dtype.kind == "O"
    first = table.pick(column, _first_rows(wanted)).distinct if is_text else []
    decimal = dataset.decimal or proven_mark(map(read, first))
    if decimal is None and np.count_nonzero(wanted) > _CELLS_CONSULTED:
        decimal = likely_mark(table, column, first)  # so that the bulk need not wait for proof
    has_limits = any(read(cell).kind == Kind.BELOW for cell in first)
    values, kinds = _read_in_bulk(table, column, dataset, decimal, has_limits)

    # Each distinct cell that is left is read once.
    rows = np.flatnonzero(np.isnan(values))
    others = table.pick(column, rows)
    entries = list(map(read, others.distinct))
    uses = np.bincount(others.codes[wanted[rows]], minlength=len(entries))  # by wanted rows
    in_use = list(compress(entries, uses))
    decimal = decimal or proven_mark(in_use)
    if decimal is None and any(map(is_ambiguous, in_use)):
        decimal = proven_mark(entries) or likely_mark(table, column, [*first, *others.distinct])
        if decimal is None:
            code = next(at for at, entry in enumerate(entries) if uses[at] and is_ambiguous(entry))
            row = table.row_name(rows[others.codes == code][0])
            raise DataError(
                f"The decimal mark is not clear: {quoted(others.distinct[code])} in row {row} is"
                f' {entries[code].with_comma:g} with decimal = "," and'
                f' {entries[code].with_point:g} with decimal = ".". Set the one that is meant.'
            )
    if codes := missing_numbers(dataset):  # only the mark shows that "9.999" is the code 9999
        entries = [_unless_missing(entry, decimal, codes) for entry in entries]
    symbol = _usual_symbol(entries, uses, plain=int(np.count_nonzero(wanted) - uses.sum()))
    # Among percentages, a workbook's cell that lacks the format holds a hundredth.
    clashing = values != 0 if symbol == "%" else np.zeros(len(values), np.bool_)
    clashing[rows] = np.array([_clashes(each, decimal, symbol) for each in entries])[others.codes]
    values[rows] = np.array([each.value(decimal) for each in entries])[others.codes]
    kinds[rows] = np.array([each.kind for each in entries], np.int8)[others.codes]
    return Numbers(column, values, kinds, clashing, decimal, symbol)


def _read_in_bulk(
    table: Table, column: int, dataset: Dataset, decimal: str | None, has_limits: bool
) -> tuple[Floats, NDArray[np.int8]]:
    """Return the values and kinds of plain numbers, "<0.5" and "0.5 U"; NaN for other cells."""
    cells, kinds = table.columns[column], np.zeros(len(table.rows), np.int8)
    are_missing = any(read_cell(text).kind == Kind.BELOW for text in dataset.missing or ())
    is_redefined = are_missing or dataset.unit == "U"  # so that "<0.5" or "5 U" is no non-detect
    if has_limits and isinstance(cells.dtype, pd.StringDtype) and not is_redefined:
        digits = cells.str.removeprefix("<").str.removesuffix(" U")
        kinds[digits != cells] = Kind.BELOW
        table = table.with_column(column, digits)
    values = table.plain_numbers(column, decimal)
    for code in missing_numbers(dataset):
        values[values == code] = np.nan
    return values, kinds


def _unless_missing(entry: Entry, mark: str | None, codes: set[float]) -> Entry:
    is_code = entry.kind == Kind.NUMBER and entry.value(mark) in codes
    return Entry(Kind.MISSING) if is_code else entry


def _usual_symbol(entries: list[Entry], uses: Ints, plain: int) -> str:
    """Return the sign of percent or currency that most numbers have. The `plain` ones have none."""
    symbols = Counter({"": plain})
    for entry, count in zip(entries, uses.tolist(), strict=True):
        if count and entry.has_digits:
            symbols[entry.symbol] += count
    return symbols.most_common(1)[0][0]


def _clashes(entry: Entry, decimal: str | None, symbol: str) -> bool:
    """Return whether a number has another decimal mark or symbol. A zero needs no symbol."""
    number = entry.value(decimal)
    return entry.has_digits and (math.isnan(number) or (entry.symbol != symbol and number != 0))


def _first_rows(wanted: Bools) -> Ints:
    """Return the first wanted rows, without going through all of a long column."""
    start = int(np.argmax(wanted)) if len(wanted) else 0
    return start + np.flatnonzero(wanted[start : start + 100 * _CELLS_CONSULTED])[:_CELLS_CONSULTED]


def cell_reader(dataset: Dataset, measured: bool) -> Callable[[Cell], Entry]:
    """Return `read_cell`, extended by what the manifest says of the cells."""
    missing = {folded(text) for text in dataset.missing or ()}
    codes = missing_numbers(dataset)
    unit = dataset.unit if measured and dataset.unit != "%" and not dataset.unit_column else None
    yes_or_no = measured and dataset.has_outcomes and not dataset.makes_outcomes

    def read(cell: Cell) -> Entry:
        if missing and folded(label_of(cell)) in missing:
            return Entry(Kind.MISSING)
        if yes_or_no and (word := flag_word(label_of(cell))) in YES | NO:
            return read_cell(float(word in YES))
        entry = read_cell(cell)
        if isinstance(unit, str) and isinstance(cell, str) and unit in cell:
            bare = read_cell(cell.strip().removesuffix(unit).removeprefix(unit))
            entry = bare if bare.has_digits else entry
        mark = "," if math.isnan(entry.with_point) else dataset.decimal
        return _unless_missing(entry, mark, codes)

    return read


def refuse_unreadable(
    data: WorkingTable, numbers: Numbers, among: Bools | np.bool_ = np.True_
) -> None:
    """Record a fault for each cell that is neither a measurement nor missing."""
    column, title = numbers.column, data.title(numbers.column)
    style = f"a decimal {MARK_NAMES[numbers.decimal or '.']} and {numbers.symbol or 'no symbol'}"
    reason = f"a number in {title} written unlike the others, which are read with {style}"
    remedy = "Write them all alike, or set `decimal` if the mark is wrong."
    data.refuse(numbers.clashing & among, column, reason, remedy)
    unreadable = numbers.are(Kind.TEXT)
    if not unreadable.any():
        return
    unreadable &= among
    errors = unreadable & data.where(column, is_error)
    remedy = "Repair the formula and save the workbook, or empty the cell."
    data.refuse(errors, column, f"a spreadsheet error in {title}", remedy, skip="suggested")
    words = data.table.pick(column, np.flatnonzero(unreadable & data.kept))
    if not words.distinct:
        return
    # A word that recurs, or a sign, may be the file's way to write a non-detect.
    signed = unreadable & data.where(column, re.compile("[<>≤≥]").match)
    may_be_limit = len(words.distinct) < len(words.codes) or bool(signed.any())
    commonest = words.texts()[np.bincount(words.codes).argmax()]
    reason = f"not a finite number in {title}"
    remedy = _remedy(data.table, column, commonest, may_be_limit)
    data.refuse(signed, column, reason, remedy)
    data.refuse(unreadable, column, reason, remedy, skip="allowed" if may_be_limit else "suggested")


def _remedy(table: Table, column: int, text: str, may_be_limit: bool) -> str:
    """Return what to do about a text that stands among numbers."""
    name, suffix = table.name(column), text.lstrip("<>0123456789., ")
    if columns_named(table.header, name + CODE):
        return f"List value labels under `missing`, or take column = {toml(name + CODE)}."
    if re.fullmatch(r"\([\d.,]+\)", text):
        return "Brackets may mean negative or estimated: write a minus sign, or leave them out."
    if is_unmistakable(suffix) or (suffix != text and suffix.islower() and is_unit(suffix)):
        return "Give that unit as `unit`, or move the units to a column of their own."
    if text.lower() in ("true", "false", "yes", "no"):
        return 'For the share of them, set statistics = ["proportion"]. Otherwise correct the cell.'
    if not may_be_limit:
        return "Correct the cell or, if it stands for no value, list its text under `missing`."
    return (
        f"If {quoted(text)} is a non-detect, set censored = {toml({name: text})} and give `limit`;"
        f" if it stands for no value, set missing = {toml([text])}."
    )


def read_frequencies(data: WorkingTable, name: str, noun: str) -> Floats:
    """Read weights, counts or trials. Only weights have fractions."""
    keys, column = data.keys, data.columns.named[name]
    is_whole, title = noun != "weight", data.title(column)
    if is_whole and data.table.separator == "," and not keys.decimal:
        keys = keys.model_copy(update={"decimal": "."})  # "10,000" is no fraction of a count
    numbers = read_numbers(data.table, column, with_sure_codes(data.table, column, keys), data.kept)
    refuse_unreadable(data, numbers)
    empty = numbers.are(Kind.MISSING)
    data.refuse(empty, column, f"no {noun} in {title}", "Enter it.", skip="suggested")
    values = numbers.values
    sound = numbers.are(Kind.NUMBER) & (values >= 0)
    if is_whole:
        sound &= (values == np.floor(values)) & (values < _MAX_COUNT)
    remedy = f"Write a {'whole number' if is_whole else 'number'} from 0 upwards."
    data.refuse(~sound, column, f"not a {noun} in {title}", remedy)
    if is_whole and values[data.kept].sum() >= _MAX_COUNT:
        raise DataError(f"{title} adds up to more than the limit of {_MAX_COUNT:,}.")
    return np.where(data.kept, values, 0)
