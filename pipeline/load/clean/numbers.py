"""A column of cells as a column of numbers."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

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
        if kind != Kind.NUMBER and not self.kinds.any():  # zeros cost nothing until written
            return np.zeros(len(self.kinds), np.bool_)
        return np.equal(self.kinds, kind.value)


def read_numbers(
    table: Table, column: int, dataset: Dataset, wanted: Bools, *, measured: bool = False
) -> Numbers:
    """Read every cell of a column, in the way that the wanted rows are written.

    In a `measured` column, a cell may also carry the dataset's unit, or be an outcome's yes or no.
    """
    codes = [read_cell(text) for text in dataset.missing or ()]
    missing = {code.with_point for code in codes if code.kind == Kind.NUMBER}
    read = _cell_reader(dataset, missing, measured)
    cells, first = table.columns[column], []
    if cells.dtype.kind == "O":
        first = table.pick(column, _first_rows(wanted)).distinct
    decimal = dataset.decimal or proven_mark(map(read, first))
    if decimal is None and np.count_nonzero(wanted) > _CELLS_CONSULTED:
        decimal = likely_mark(table, column, first)  # so that the bulk need not wait for proof

    # Plain numbers are converted in bulk, and so are "<0.5" and "0.5 U" if no key redefines them.
    bare, kinds = table, np.zeros(len(cells), np.int8)
    is_redefined = dataset.unit == "U" or any(code.kind == Kind.BELOW for code in codes)
    has_limits = any(read(cell).kind == Kind.BELOW for cell in first)
    if has_limits and isinstance(cells.dtype, pd.StringDtype) and not is_redefined:
        digits = cells.str.removeprefix("<").str.removesuffix(" U")
        kinds[digits != cells] = Kind.BELOW
        bare = table.with_column(column, digits)
    values = bare.plain_numbers(column, decimal)
    for code in missing:
        values[values == code] = np.nan

    # Each of the other distinct cells is read once.
    rows = np.flatnonzero(np.isnan(values))
    others = table.pick(column, rows)
    entries = list(map(read, others.distinct))
    counts = np.bincount(others.codes[wanted[rows]], minlength=len(entries))
    present = np.flatnonzero(counts).tolist()
    decimal = decimal or proven_mark(entries[code] for code in present)
    unsure = next((code for code in present if is_ambiguous(entries[code])), None)
    if decimal is None and unsure is not None:
        decimal = proven_mark(entries) or likely_mark(table, column, [*first, *others.distinct])
        if decimal is None:
            row = table.row_name(rows[others.codes == unsure][0])
            raise DataError(
                f"The decimal mark is not clear: {quoted(others.distinct[unsure])} in row {row} is"
                f' {entries[unsure].with_comma:g} with decimal = "," and'
                f' {entries[unsure].with_point:g} with decimal = ".". Set the one that is meant.'
            )
    symbols = Counter({"": int(np.count_nonzero(wanted) - counts.sum())})
    for code in present:
        symbols[entries[code].symbol] += int(counts[code]) if entries[code].has_digits else 0
    symbol = symbols.most_common(1)[0][0]
    numbers = [entry.with_comma if decimal == "," else entry.with_point for entry in entries]
    clashes = [
        entry.has_digits and (math.isnan(number) or (entry.symbol != symbol and number != 0))
        for entry, number in zip(entries, numbers, strict=True)
    ]
    # Among percentages, a workbook's cell that lacks the format holds a hundredth.
    clashing = values != 0 if symbol == "%" else np.zeros(len(values), np.bool_)
    values[rows] = np.array(numbers, np.float64)[others.codes]
    kinds[rows] = np.array([entry.kind for entry in entries], np.int8)[others.codes]
    clashing[rows] = np.array(clashes, np.bool_)[others.codes]
    return Numbers(column, values, kinds, clashing, decimal, symbol)


def _first_rows(wanted: Bools) -> Ints:
    start = int(np.argmax(wanted)) if len(wanted) else 0
    return start + np.flatnonzero(wanted[start : start + 100 * _CELLS_CONSULTED])[:_CELLS_CONSULTED]


def _cell_reader(dataset: Dataset, codes: set[float], measured: bool) -> Callable[[Cell], Entry]:
    """Return `read_cell`, extended by what the manifest says of the cells."""
    missing = {folded(text) for text in dataset.missing or ()}
    unit = dataset.unit if measured and dataset.unit != "%" and not dataset.unit_column else None
    yes_or_no = measured and dataset.has_outcomes and not (dataset.trials or dataset.success)

    def read(cell: Cell) -> Entry:
        if missing and folded(label_of(cell)) in missing:
            return Entry(Kind.MISSING)
        if yes_or_no and (word := flag_word(label_of(cell))) in YES | NO:
            return read_cell(float(word in YES))
        entry = read_cell(cell)
        if isinstance(unit, str) and isinstance(cell, str) and unit in cell:
            bare = read_cell(cell.strip().removesuffix(unit).removeprefix(unit))
            entry = bare if bare.has_digits else entry
        has_comma = dataset.decimal == "," or math.isnan(entry.with_point)
        number = entry.with_comma if has_comma else entry.with_point
        return Entry(Kind.MISSING) if entry.kind == Kind.NUMBER and number in codes else entry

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
    data.unusable(errors, column, f"a spreadsheet error in {title}", remedy)
    words = data.table.pick(column, np.flatnonzero(unreadable & data.kept))
    if not words.distinct:
        return
    # A word that recurs, or a sign, may be the file's way to write a non-detect.
    signed = unreadable & data.where(column, re.compile("[<>≤≥]").match)
    may_be_limit = len(words.distinct) < len(words.codes) or bool(signed.any())
    commonest = words.texts()[np.bincount(words.codes).argmax()]
    remedy = _remedy(data.table, column, commonest, may_be_limit)
    data.refuse(signed, column, f"not a finite number in {title}", remedy)
    data.unusable(unreadable, column, f"not a finite number in {title}", remedy, not may_be_limit)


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
    numbers = read_numbers(data.table, column, keys, data.kept)
    refuse_unreadable(data, numbers)
    data.unusable(numbers.are(Kind.MISSING), column, f"no {noun} in {title}", "Enter it.")
    values = numbers.values
    sound = numbers.are(Kind.NUMBER) & (values >= 0)
    if is_whole:
        sound &= (values == np.floor(values)) & (values < _MAX_COUNT)
    remedy = f"Write a {'whole number' if is_whole else 'number'} from 0 upwards."
    data.refuse(~sound, column, f"not a {noun} in {title}", remedy)
    if is_whole and values[data.kept].sum() >= _MAX_COUNT:
        raise DataError(f"{title} adds up to more than the limit of {_MAX_COUNT:,}.")
    return np.where(data.kept, values, 0)
