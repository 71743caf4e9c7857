"""A column of cells as a column of numbers."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.labels import folded, label_of
from ...manifest.source import MARKS
from ...model.samples import Bools, Floats
from ..account import RowAccount
from ..ambiguity import toml
from ..notation import Cell, Entry, Kind, is_error, quoted, read_cell
from ..readers.decimals import is_ambiguous, likely_mark, proven_mark
from ..readers.statistical import CODE
from ..roles.codes import NO, YES, flag_word
from ..table import Table, columns_named
from .unit_names import is_unit, is_unmistakable

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MARK_NAMES = {mark: name for name, mark in MARKS.items()}
_CELLS_CONSULTED = 1000
_UNREADABLE: tuple[tuple[Callable[[str], object], str, str], ...] = (
    (
        is_error,
        "a spreadsheet error",
        "Repair the formula and save the workbook, or empty the cell.",
    ),
    (
        re.compile(r"\([\d.,]+\)").fullmatch,
        "a number in brackets, which may be negative or only estimated,",
        "Write it with a minus sign, or without the brackets.",
    ),
    (
        lambda text: (
            is_unmistakable(unit := text.lstrip("<>0123456789., "))
            or (unit != text and unit.islower() and is_unit(unit))  # a capital may be a qualifier
        ),
        "a number written with a unit",
        "Give that unit as `unit`, or move the units to a column of their own.",
    ),
    (
        re.compile(r"(?i)true|false|yes|no").fullmatch,
        "a yes or a no",
        'For the share of them, set statistics = ["proportion"]. Otherwise correct the cell.',
    ),
)


@dataclass(frozen=True)
class Numbers:
    column: int
    values: Floats  # NaN where the cell holds no number
    kinds: NDArray[np.int8]
    present: frozenset[Kind]
    clashing: Bools  # numbers written with another decimal mark or symbol than the rest
    mark: str | None  # None where it makes no difference
    symbol: str

    def are(self, kind: Kind) -> Bools:
        if kind not in self.present:  # pages of zeros cost nothing until they are written
            return np.zeros(len(self.kinds), np.bool_)
        marked: Bools = self.kinds == kind.value
        return marked


def read_numbers(table: Table, column: int, dataset: Dataset, wanted: Bools) -> Numbers:
    """Read every cell of a column, in the way that the wanted rows are written."""
    reader = _CellReader(dataset)
    start = int(np.argmax(wanted)) if len(wanted) else 0
    early = start + np.flatnonzero(wanted[start : start + 100 * _CELLS_CONSULTED])
    first = table.pick(column, early[:_CELLS_CONSULTED]).distinct
    mark = dataset.decimal or proven_mark(map(reader.read, first))
    if mark is None and np.count_nonzero(wanted) > _CELLS_CONSULTED:
        mark = likely_mark(table, column, first)  # so that the bulk need not wait for proof

    values = table.plain_numbers(column, mark)
    for code in reader.missing_codes:
        values[values == code] = np.nan
    positions = np.flatnonzero(np.isnan(values))
    cells = table.pick(column, positions)
    entries = list(map(reader.read, cells.distinct))
    counts = np.bincount(cells.codes[wanted[positions]], minlength=len(entries))
    present = np.flatnonzero(counts).tolist()
    mark = mark or proven_mark(entries[code] for code in present)
    if mark is None and (unsure := [code for code in present if is_ambiguous(entries[code])]):
        mark = proven_mark(entries) or likely_mark(table, column, [*first, *cells.distinct])
        if mark is None:
            row = table.rows[positions[np.argmax(cells.codes == unsure[0])]]
            raise DataError(_ambiguity(cells.distinct[unsure[0]], entries[unsure[0]], row))

    symbols = Counter({"": int(np.count_nonzero(wanted) - counts.sum())})
    for code in present:
        if entries[code].has_digits:
            symbols[entries[code].symbol] += int(counts[code])
    symbol = symbols.most_common(1)[0][0]
    read = [entry.with_comma if mark == "," else entry.with_point for entry in entries]
    clashes = [
        entry.has_digits and (math.isnan(value) or (entry.symbol != symbol and value != 0))
        for entry, value in zip(entries, read, strict=True)
    ]
    kinds, clashing = np.zeros(len(values), np.int8), np.zeros(len(values), np.bool_)
    values[positions] = np.array(read, np.float64)[cells.codes]
    kinds[positions] = np.array([entry.kind for entry in entries], np.int8)[cells.codes]
    if symbol == "%":  # a workbook's cell that lacks the format holds a hundredth
        clashing = values != 0
    clashing[positions] = np.array(clashes, np.bool_)[cells.codes]
    found = frozenset({Kind.NUMBER, *(entry.kind for entry in entries)})
    return Numbers(column, values, kinds, found, clashing, mark, symbol)


def refuse_unreadable(account: RowAccount, numbers: Numbers, among: Bools | bool = True) -> None:
    """Hold against their rows the cells that are neither a measurement nor missing."""
    table, column = account.table, numbers.column
    name = quoted(table.name(column))
    style = f"a decimal {_MARK_NAMES[numbers.mark or '.']} and {numbers.symbol or 'no symbol'}"
    account.refuse(
        numbers.clashing & among,
        column,
        f"a number in {name} written unlike the others, which are read with {style}",
        "Write them all alike, or set `decimal` if the mark is wrong.",
    )
    text = numbers.are(Kind.TEXT) & among & account.kept
    if text.any():
        cells = table.pick(column, np.flatnonzero(text))
        for test, reason, remedy in _UNREADABLE:
            rows = np.zeros_like(text)
            rows[text] = cells.where(test)
            account.unusable(rows, column, f"{reason} in {name}", remedy)
        _refuse_words(account, column, text & account.kept)


def _refuse_words(account: RowAccount, column: int, rows: Bools) -> None:
    """A word that recurs, or a sign, may be the file's own way to write a non-detect."""
    cells, name = account.table.pick(column, np.flatnonzero(rows)), account.table.name(column)
    texts, reason = cells.texts(), f"not a finite number in {quoted(name)}"
    signed = np.zeros_like(rows)
    signed[rows] = cells.where(lambda text: text.startswith(("<", ">", "≤", "≥")))
    remedy = "Correct the cell or, if it stands for no value, list its text under `missing`."
    recurs = len(texts) < len(cells.codes) or signed.any()
    if recurs:
        word = texts[np.bincount(cells.codes).argmax()]
        remedy = (
            f"If {quoted(word)} is a non-detect, set censored = {toml({name: word})} and give"
            f" `limit`; if it stands for no value, set missing = {toml([word])}."
        )
    if columns_named(account.table.header, name + CODE):
        remedy = (
            f"These are value labels. List those that mean no value under `missing`, or take their"
            f" numbers with column = {toml(name + CODE)}."
        )
    account.refuse(signed, column, reason, remedy)
    account.unusable(rows, column, reason, remedy, offered=not recurs)


def mark_name(numbers: Numbers) -> str | None:
    return None if numbers.mark is None else _MARK_NAMES[numbers.mark]


class _CellReader:
    """Adds what the manifest knows to the general notation."""

    def __init__(self, dataset: Dataset) -> None:
        self.missing = {folded(text) for text in dataset.missing or ()}
        codes = (read_cell(text) for text in dataset.missing or ())
        self.missing_codes = {code.with_point for code in codes if code.kind == Kind.NUMBER}
        is_one = isinstance(dataset.unit, str) and dataset.unit_column is None
        self.unit = str(dataset.unit) if is_one and dataset.unit != "%" else None
        self.yes_or_no = dataset.has_outcomes and not dataset.trials
        self.comma = dataset.decimal == ","

    def read(self, cell: Cell) -> Entry:
        if self.missing and folded(label_of(cell)) in self.missing:
            return Entry(Kind.MISSING)
        if self.yes_or_no and (word := flag_word(label_of(cell))) in YES | NO:
            return read_cell(float(word in YES))
        entry = read_cell(cell)
        if self.unit and isinstance(cell, str) and self.unit in cell:
            bare = read_cell(cell.strip().removesuffix(self.unit).removeprefix(self.unit))
            entry = bare if bare.has_digits else entry
        if self.missing_codes and entry.kind == Kind.NUMBER:
            comma = self.comma or math.isnan(entry.with_point)
            if (entry.with_comma if comma else entry.with_point) in self.missing_codes:
                return Entry(Kind.MISSING)
        return entry


def _ambiguity(cell: Cell, entry: Entry, row: int) -> str:
    return (
        f"The decimal mark is not clear: {quoted(cell)} in row {row} is {entry.with_comma:g} with"
        f' decimal = "," and {entry.with_point:g} with decimal = ".". Set the one that is meant.'
    )
