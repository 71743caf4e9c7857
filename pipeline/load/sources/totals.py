"""Rows of totals and other statistics, which would count the data twice.

A label alone is weak evidence: "Total" is also a fraction of a water sample, and "Max" a name.
docs/data-files.md states the rules.
"""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ...manifest.labels import label_of
from ...model.messages import note
from ...model.samples import Bools, Floats, Ints
from ..notation import Cell, is_blank, is_measurement, read_cell
from .table import Table

SUMMARY = "a row of totals or other summaries"
_DOUBT = "a row that may be a summary and not a measurement"
_REMEDY = (
    "If it is a summary, delete it or leave it out with `where`. If it is a measurement, give it"
    " another label or move it up."
)
_EDGE_ROWS = 30
_GROUP = "\0"  # stands for the name of a group in the label of its subtotal
_SHORT_RUN = 10
_COLUMNS_CHECKED = 10
_SMALL_TABLE = 2_000  # rows


class _Name(NamedTuple):
    pattern: str
    formulas: tuple[Callable[[Floats], float], ...] = ()  # any of which would give its value
    plain: bool = False  # no place, person or substance is called so


_SUM = r"totals?|sum|summe|gesamt(summe)?|insgesamt|totaal|total[et]|totaux|somme|s[ou]mm?a|σ|合计"
_SPREADS: tuple[Callable[[Floats], Any], ...] = (partial(np.std, ddof=1), np.std)
_CERTAIN = _Name(
    r"(sub|grand|overall)[- ]?totals?|zwischensumme|sous-total|total général", (np.sum,)
)
_PHRASE = _Name(
    rf"(sub-?)?({_SUM}|mean|average)\W.+|.+\W(sub-?)?({_SUM}|mean|average)|all( .+)?|overall",
    (np.sum, np.mean),
)
_UNLABELLED = _Name("", (np.sum, np.mean))
_NAMES = (
    _CERTAIN,
    _Name(_SUM, (np.sum,), plain=True),
    _Name(r"(arithmetic )?mean|average|avg|mittelwert|moyenne", (np.mean,), plain=True),
    _Name(r"median", (np.median,), plain=True),
    _Name(r"st(andar)?d?\.? ?dev\w*|std", _SPREADS, plain=True),
    _Name(r"s\.?d", _SPREADS),
    _Name(r"min(imum)?( \w+)?", (np.min,)),
    _Name(r"max(imum)?( \w+)?", (np.max,)),
    _Name(r"n|count|(number|no\.?) of .+", (len,)),
    _Name(
        r"(\d+ ?% )?[ul][ct]l( ?\d+%?)?|.*percentile|geo(metric )?mean|variance"
        r"|st(andar)?d\.? ?err(or)?",
        plain=True,
    ),
    _Name(r"s\.?e\.?m?|%? ?(cv|rsd)( \(?%)?|range|iqr|q[13]|mode"),
    _PHRASE,
)
_ANY = re.compile("|".join(f"(?P<n{at}>{name.pattern})" for at, name in enumerate(_NAMES)))
_LETTER = re.compile(r"[^\W\d]")
_EXTREMES = {np.min, np.max, len}  # a measurement often equals one of these by chance


def is_summary(cell: Cell) -> bool:
    name = _name(cell)
    return name is not None and (name.plain or name is _CERTAIN)


def without_summaries(table: Table, measured: Sequence[int], grouping: Collection[int]) -> Table:
    for column in reversed(_labelled_columns(table, measured)):  # inner labels stand further right
        if len(table.rows) > 1:
            table = _Search(table, column, measured, column in grouping).apply()
    return _without_last_sum(table, measured)


def _word(cell: Cell) -> str:
    return " ".join(label_of(cell).casefold().split()).strip(":.*=() ")


def _name(cell: Cell) -> _Name | None:
    found = _ANY.fullmatch(_word(cell)) if isinstance(cell, str) else None
    return _NAMES[int(str(found.lastgroup)[1:])] if found else None


def _labelled_columns(table: Table, measured: Sequence[int]) -> list[int]:
    """In a large table look only at the ends, since subtotals begin or finish with one."""
    small = len(table.rows) <= _SMALL_TABLE
    parts = [slice(None)] if small else [slice(1), slice(-_EDGE_ROWS, None)]
    texts = (
        {cell for part in parts for cell in cells.array[part].tolist() if isinstance(cell, str)}
        for cells in table.columns
    )
    found = {
        column
        for column, cells in enumerate(texts)
        if any(_name(text) for text in cells if _LETTER.search(text))
    }
    if len(table.header) > 1 and any(is_blank(last[0]) for last in table.records(slice(-1, None))):
        found.add(0)
    return sorted(found - set(measured) if len(measured) == 1 else found)


def _numbers(table: Table, column: int) -> Floats:
    """Read a column well enough to check a sum; a non-detect counts as its limit."""
    entries = list(map(read_cell, table.top(column)))
    comma = any(entry.has_digits and math.isnan(entry.with_point) for entry in entries)
    mark = "," if comma else "."
    values = table.plain_numbers(column, mark)
    rest = np.flatnonzero(np.isnan(values))
    values[rest] = table.pick(column, rest).numbers(mark)
    return values


class _Search:
    """The rows that one column calls statistics. Neighbouring ones form a block."""

    def __init__(self, table: Table, column: int, measured: Sequence[int], groups: bool) -> None:
        self.table, self.column, self.measured, self.groups = table, column, measured, groups
        self.cells = table.cells(column)
        self.names = [self._name(cell) for cell in self.cells.distinct]
        self.named = np.array([name is not None for name in self.names])[self.cells.codes]
        edges = np.flatnonzero(np.diff(self.named, prepend=False, append=False))
        self.starts, self.ends = edges[::2], edges[1::2]
        self.evidence = cache(self._evidence)

    def apply(self) -> Table:
        table = self.table
        if self.named.all() or not self.named.any():
            return table
        summary, doubt = np.zeros_like(self.named), np.zeros_like(self.named)
        for label, positions in self._labels().items():
            verdict = self._judge(positions, is_subtotal=_GROUP in label)
            summary[positions], doubt[positions] = verdict is True, verdict is None
        if summary.any() and not self.groups:
            doubt |= self._left_over(summary)
        for position in np.flatnonzero(summary).tolist():
            block = self._block(position)
            if self._at_an_end(block) and self.evidence(block) is False:
                label, row = self.cells.distinct[self.cells.codes[position]], table.rows[position]
                remark = note("totals_row", row=str(row), label=label_of(label))
                table = replace(table, notes=(*table.notes, remark))
                break
        return table.without(summary, SUMMARY).without(doubt[~summary], _DOUBT, _REMEDY)

    def _name(self, cell: Cell) -> _Name | None:
        if self.column == 0 and is_blank(cell):
            before, last = (self.cells.distinct[code] for code in self.cells.codes[-2:])
            return _UNLABELLED if is_blank(last) and not is_blank(before) else None
        return _name(cell)

    def _labels(self) -> dict[str, Ints]:
        """Gather the rows by label. "A total" under A and "B total" under B are the same label."""
        labels: dict[str, Ints] = {}
        positions = np.flatnonzero(self.named)
        codes = self.cells.codes[positions]
        order = np.argsort(codes, kind="stable")
        for rows in np.split(positions[order], np.flatnonzero(np.diff(codes[order])) + 1):
            word, above = (
                _word(self.cells.distinct[self.cells.codes[rows[0] - k]]) for k in (0, 1)
            )
            if len(rows) == 1 and above and word != above and self._name_at(rows[0]) is _PHRASE:
                word = re.sub(rf"\b{re.escape(above)}\b", _GROUP, word)
            labels[word] = np.concatenate([labels[word], rows]) if word in labels else rows
        return labels

    def _judge(self, positions: Ints, is_subtotal: bool) -> bool | None:
        """Say whether a label marks summaries; None in doubt."""
        first = int(positions[0])
        name = self._name_at(first)
        if name is _CERTAIN:
            return True
        if (np.diff(positions[positions < len(self.named) - 1]) == 1).any():
            return False  # only the total of all follows a row of the same label
        blocks = list(dict.fromkeys(map(self._block, positions[:_EDGE_ROWS].tolist())))
        listing = all(map(self._lists_statistics, blocks))
        forms_group = self.groups and not is_subtotal and (len(positions) > 1 or name is _PHRASE)
        is_remark = name is _PHRASE and not self._leads(first)
        if (forms_group or is_remark) and not listing:
            return False

        tests = list(map(self.evidence, blocks))
        confirmed = tests.count(True) > tests.count(False) and 2 * tests.count(True) >= len(tests)
        # "All Saints" may merely stand next to a total.
        if confirmed and (name.plain or listing or self._computes(first) is not False):
            return True
        alone = len(positions) == 1 and self._leads(first) and not forms_group
        if alone and self._at_an_end(blocks[0]) and (name.plain or (listing and first > 0)):
            return True

        is_last = alone and self.ends[blocks[0]] == len(self.named)
        looks_so = is_last and (self._computes(first) or (name is _PHRASE and self._towers(first)))
        begins_well = name.plain and len(blocks) > 1 and self.evidence(blocks[0])
        return None if not self.groups and (listing or looks_so or begins_well) else False

    def _towers(self, position: int) -> bool:
        """Tell a value over twice as large as any of the data."""
        return any(v[position] / 2 > np.fmax.reduce(v[~self.named]) for v in self._values)

    def _left_over(self, summary: Bools) -> Bools:
        """Mark the few rows that follow a summary and are in none themselves."""
        doubt = np.zeros_like(summary)
        stops = [*self.starts[1:].tolist(), len(summary)]
        for start, end, stop in zip(self.starts.tolist(), self.ends.tolist(), stops, strict=True):
            covered = summary[0] or (stop < len(summary) and summary[stop])
            if summary[start] and not covered and stop - end <= _SHORT_RUN:
                doubt[end:stop] = np.logical_or.reduce(
                    [~np.isnan(v[end:stop]) for v in self._values]
                )
        return doubt

    def _evidence(self, block: int) -> bool | None:
        """Say whether a block's values follow from the data; None if that would prove nothing."""
        positions = range(self.starts[block], self.ends[block])[:_EDGE_ROWS]
        tests = {at: test for at in positions if (test := self._computes(at)) is not None}
        passed = {self._name_at(at).formulas[0] for at in tests if tests[at]}
        if passed:
            return True if len(passed) > 1 or not passed <= _EXTREMES else None
        return False if tests else None

    def _computes(self, position: int) -> bool | None:
        """Check a row against the run of data above it or below it, and at an end against all."""
        block, name = self._block(position), self._name_at(position)
        runs = [slice(self.ends[block - 1] if block else 0, self.starts[block])]
        if name.formulas == (np.sum,) and self.named[0]:
            runs.append(slice(self.ends[block], [*self.starts[block + 1 : block + 2], None][0]))
        if self._at_an_end(block):
            runs.append(slice(None))
        tests = [
            _agrees(formula, values[run][~self.named[run]], values[position], name is _UNLABELLED)
            for values in self._values
            if not np.isnan(values[position])
            for run in runs
            for formula in name.formulas
        ]
        return True if True in tests else None if None in tests or not tests else False

    @cached_property
    def _values(self) -> list[Floats]:
        numeric = [
            at
            for at in self.measured
            if at != self.column and any(map(is_measurement, self.table.top(at)))
        ]
        return [_numbers(self.table, at) for at in numeric[-_COLUMNS_CHECKED:]]

    def _name_at(self, position: int) -> _Name:
        return self.names[self.cells.codes[position]] or _UNLABELLED

    def _block(self, position: int) -> int:
        return int(np.searchsorted(self.starts, position, "right")) - 1

    def _at_an_end(self, block: int) -> bool:
        return bool(self.starts[block] == 0 or self.ends[block] == len(self.named))

    def _leads(self, position: int) -> bool:
        return all(map(is_blank, self.table.record(position)[: self.column]))

    def _lists_statistics(self, block: int) -> bool:
        """Tell a block that names three statistics, or two of which one is a plain name."""
        positions = range(self.starts[block], self.ends[block])[:_EDGE_ROWS]
        names = set(map(self._name_at, positions)) - {_PHRASE, _UNLABELLED}
        return len(names) + any(name.plain for name in names) > 2


def _agrees(
    formula: Callable[[Floats], float], data: Floats, shown: float, strictly: bool
) -> bool | None:
    """Compare to the digits shown. A match by few rows or few digits may be chance: None."""
    data = data[~np.isnan(data)]
    if len(data) < 2:
        return None if data.tolist() == [shown] else False
    whole, _, decimals = np.format_float_positional(abs(shown)).partition(".")
    slack = min(0.5 * 10.0 ** -len(decimals), 0.01 * abs(shown)) + 1e-9 * abs(shown)
    with np.errstate(all="ignore"):
        if not abs(formula(data) - shown) <= slack:
            return False
    digits_needed = (3 if strictly else 2) if formula in (np.mean, np.median) else 1
    is_proof = len((whole + decimals).lstrip("0")) >= digits_needed
    is_proof = is_proof and (formula in (np.sum, len) or data.min() < data.max())
    return True if is_proof and not (strictly and len(data) < 4) else None


def _without_last_sum(table: Table, measured: Sequence[int]) -> Table:
    """Doubt a last row that has no label to tell, and is the sum or mean of four others or more."""
    last = table.record(len(table.rows) - 1) if len(table.rows) > 4 else ()
    if len(measured) != 1 or not last or not all(is_blank(c) or is_measurement(c) for c in last):
        return table
    cells = [last[measured[0]], *table.top(measured[0])]
    size, *others = (abs(read_cell(cell).with_point) for cell in cells)
    if len(table.rows) > _SMALL_TABLE and any(other > size for other in others):
        return table  # no sum, and so not worth reading the column for
    values = _numbers(table, measured[0])
    data, shown = values[:-1][~np.isnan(values[:-1])], values[-1]
    if np.count_nonzero(data) < 4:
        return table
    # By chance a value may be the mean, but then has no more decimals than the others; or the
    # sum, where some are negative.
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    with np.errstate(all="ignore"):
        total, is_finer = data.sum(), (data.round(decimals - 2) == data).all()
    is_sum = math.isclose(total, shown) and (data.min() >= 0 or data.max() <= 0)
    if is_sum or (is_finer and decimals > 1 and math.isclose(total / len(data), shown)):
        reason = "a last value that is the sum or the mean of all the others"
        return table.without(table.rows == table.rows[-1], reason, _REMEDY)
    return table
