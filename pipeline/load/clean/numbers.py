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
from ...model.samples import Bools, Floats
from ..ambiguity import toml
from ..notation import Cell, Entry, Kind, is_error, quoted, read_cell
from ..readers.decimals import is_ambiguous, likely_mark, proven_mark
from ..readers.statistical import CODE
from ..roles.codes import NO, YES, flag_word
from ..table import Table, columns_named
from ..working_table import WorkingTable
from .unit_names import is_unit, is_unmistakable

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
        return np.equal(self.kinds, kind.value)

    @property
    def decimal_name(self) -> str:
        return "comma" if self.decimal == "," else "point"


def read_numbers(
    table: Table, column: int, dataset: Dataset, wanted: Bools, *, measured: bool = False
) -> Numbers:
    """Read every cell of a column, in the way that the wanted rows are written.

    In a `measured` column, a cell may also carry the dataset's unit, or be an outcome's yes or no.
    """
    codes = [read_cell(text) for text in dataset.missing or ()]
    missing = {code.with_point for code in codes if code.kind == Kind.NUMBER}
    read = _cell_reader(dataset, missing, measured)
    start = int(np.argmax(wanted)) if len(wanted) else 0
    early = start + np.flatnonzero(wanted[start : start + 100 * _CELLS_CONSULTED])
    first = table.pick(column, early[:_CELLS_CONSULTED]).distinct
    decimal = dataset.decimal or proven_mark(map(read, first))
    if decimal is None and np.count_nonzero(wanted) > _CELLS_CONSULTED:
        decimal = likely_mark(table, column, first)  # so that the bulk need not wait for proof

    # Each distinct cell that was not converted in bulk is read once.
    # The manifest may give "0.5 U" or "<0.5" another meaning.
    is_usual = dataset.unit != "U" and all(code.kind != Kind.BELOW for code in codes)
    bare, below = _without_signs(table, column, is_usual)
    values = bare.plain_numbers(column, decimal)
    for code in missing:
        values[(values == code) & ~below] = np.nan
    others = np.flatnonzero(np.isnan(values))
    cells = table.pick(column, others)
    entries = list(map(read, cells.distinct))
    counts = np.bincount(cells.codes[wanted[others]], minlength=len(entries))
    present = np.flatnonzero(counts).tolist()
    decimal = decimal or proven_mark(entries[code] for code in present)
    if decimal is None and (unsure := [code for code in present if is_ambiguous(entries[code])]):
        decimal = proven_mark(entries) or likely_mark(table, column, [*first, *cells.distinct])
        if decimal is None:
            entry, row = entries[unsure[0]], table.row_name(others[cells.codes == unsure[0]][0])
            raise DataError(
                f"The decimal mark is not clear: {quoted(cells.distinct[unsure[0]])} in row {row}"
                f' is {entry.with_comma:g} with decimal = "," and {entry.with_point:g} with'
                ' decimal = ".". Set the one that is meant.'
            )

    symbols = Counter({"": int(np.count_nonzero(wanted) - counts.sum())})
    for code in present:
        symbols[entries[code].symbol] += int(counts[code]) * entries[code].has_digits
    symbol = symbols.most_common(1)[0][0]
    numbers = [entry.with_comma if decimal == "," else entry.with_point for entry in entries]
    clashes = [
        entry.has_digits and (math.isnan(number) or (entry.symbol != symbol and number != 0))
        for entry, number in zip(entries, numbers, strict=True)
    ]
    kinds = below * np.int8(Kind.BELOW)
    # Among percentages, a workbook's cell that lacks the format holds a hundredth.
    clashing = values != 0 if symbol == "%" else np.zeros(len(values), np.bool_)
    values[others] = np.array(numbers, np.float64)[cells.codes]
    kinds[others] = np.array([entry.kind for entry in entries], np.int8)[cells.codes]
    clashing[others] = np.array(clashes, np.bool_)[cells.codes]
    return Numbers(column, values, kinds, clashing, decimal, symbol)


def _without_signs(table: Table, column: int, is_usual: bool) -> tuple[Table, Bools]:
    """Strip "<0.5" and "0.5 U" to their numbers, for conversion in bulk; and return those rows."""
    cells = table.columns[column]
    if not (is_usual and isinstance(cells.dtype, pd.StringDtype)):
        return table, np.zeros(len(cells), np.bool_)
    bare = cells.str.removeprefix("<").str.removesuffix(" U")
    return table.with_column(column, bare), (bare != cells).to_numpy()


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


def _has_unit(text: str) -> bool:
    unit = text.lstrip("<>0123456789., ")
    # A capital may be a qualifier.
    return is_unmistakable(unit) or (unit != text and unit.islower() and is_unit(unit))


_UNREADABLE: dict[Callable[[str], object], tuple[str, str]] = {
    is_error: ("a spreadsheet error", "Repair the formula and save, or empty the cell."),
    re.compile(r"\([\d.,]+\)").fullmatch: (
        "a number in brackets, which may be negative or only estimated,",
        "Write it with a minus sign, or without the brackets.",
    ),
    _has_unit: (
        "a number written with a unit",
        "Give that unit as `unit`, or move the units to a column of their own.",
    ),
    re.compile(r"(?i)true|false|yes|no").fullmatch: (
        "a yes or a no",
        'For the share of them, set statistics = ["proportion"]. Otherwise correct the cell.',
    ),
}


def refuse_unreadable(data: WorkingTable, numbers: Numbers, among: Bools | bool = True) -> None:
    """Record a fault for each cell that is neither a measurement nor missing."""
    table, column, name = data.table, numbers.column, data.table.name(numbers.column)
    data.refuse(
        numbers.clashing & among,
        column,
        f"a number in {quoted(name)} written unlike the others, which are read with a decimal"
        f" {numbers.decimal_name} and {numbers.symbol or 'no symbol'}",
        "Write them all alike, or set `decimal` if the mark is wrong.",
    )
    if not (unreadable := numbers.are(Kind.TEXT) & among & data.kept).any():
        return
    cells = table.pick(column, np.flatnonzero(unreadable))

    def rows_where(test: Callable[[str], object]) -> Bools:
        rows = np.zeros_like(unreadable)
        rows[unreadable] = cells.where(test)
        return rows & data.kept

    for test, (reason, remedy) in _UNREADABLE.items():
        data.unusable(rows_where(test), column, f"{reason} in {quoted(name)}", remedy)
    # A word that recurs, or a sign, may be the file's way to write a non-detect.
    signed = rows_where(lambda text: text.startswith(("<", ">", "≤", "≥")))
    uses = np.bincount(cells.codes, data.kept[unreadable])
    word, may_be_limit = cells.texts()[uses.argmax()], uses.max() > 1 or signed.any()
    remedy = "Correct the cell or, if it stands for no value, list its text under `missing`."
    if columns_named(table.header, name + CODE):
        remedy = (
            "These are value labels. List those that mean no value under `missing`, or take their"
            f" numbers with column = {toml(name + CODE)}."
        )
    elif may_be_limit:
        remedy = (
            f"If {quoted(word)} is a non-detect, set censored = {toml({name: word})} and give"
            f" `limit`; if it stands for no value, set missing = {toml([word])}."
        )
    reason = f"not a finite number in {quoted(name)}"
    data.refuse(signed, column, reason, remedy)
    data.unusable(unreadable, column, reason, remedy, offered=not may_be_limit)


def read_frequencies(data: WorkingTable, name: str, noun: str) -> Floats:
    """Read weights, counts or trials. Only weights have fractions."""
    keys, column, is_whole = data.keys, data.columns.named[name], noun != "weight"
    if is_whole and data.table.separator == "," and not keys.decimal:
        keys = keys.model_copy(update={"decimal": "."})  # "10,000" is no fraction of a count
    numbers, name = read_numbers(data.table, column, keys, data.kept), data.title(column)
    refuse_unreadable(data, numbers)
    data.unusable(numbers.are(Kind.MISSING), column, f"no {noun} in {name}", "Enter it.")
    values, sound = numbers.values, numbers.are(Kind.NUMBER) & (numbers.values >= 0)
    if is_whole:
        sound &= (values == np.floor(values)) & (values < _MAX_COUNT)
    remedy = f"Write a {'whole ' * is_whole}number from 0 upwards."
    data.refuse(~sound, column, f"not a {noun} in {name}", remedy)
    if is_whole and values[data.kept].sum() >= _MAX_COUNT:
        raise DataError(f"{name} adds up to more than the limit of {_MAX_COUNT:,}.")
    return np.where(data.kept, values, 0)
