"""What stands for no value in a column that is not a measurement, such as ids, times or weights.

`missing` is written for the values, and a 99 that is no answer may well be a subject or a count.
"""

import re

import numpy as np

from ...manifest import Dataset
from ...model.names import folded, label_of
from ...model.samples import Bools, Floats
from ..ambiguity import leaving_out
from ..notation import Kind, read_cell
from ..table import Cells, Table
from ..working_table import WorkingTable

_NO_NAME = frozenset(("NA", "N/A", "n/a", "NaN", "NULL", "null", "-", "."))
_DIGIT = re.compile(r"\d")


def missing_numbers(dataset: Dataset) -> set[float]:
    """Return the numbers that `missing` lists, such as -999."""
    entries = map(read_cell, dataset.missing or ())
    return {entry.with_point for entry in entries if entry.kind == Kind.NUMBER}


def _numbers(table: Table, column: int) -> Floats:
    are_words = all(read_cell(cell).kind == Kind.TEXT for cell in table.top(column))
    if are_words or table.columns[column].dtype.kind == "M":  # a long column is slow to try
        return np.full(len(table.rows), np.nan)
    return np.fmax(table.plain_numbers(column, "."), table.plain_numbers(column, ","))


def with_sure_codes(table: Table, column: int, keys: Dataset) -> Dataset:
    """Return the keys without those numbers of `missing` that the column could hold."""
    if not (listed := missing_numbers(keys)):
        return keys
    numbers = _numbers(table, column)
    least = np.fmin.reduce(numbers, initial=0, where=~np.isin(numbers, [*listed]))
    held = {number for number in listed if number >= least}
    entries = {text: read_cell(text) for text in keys.missing or ()}
    sure = (t for t, e in entries.items() if e.kind != Kind.NUMBER or e.with_point not in held)
    return keys.model_copy(update={"missing": tuple(sure)})


def without_gaps(
    data: WorkingTable, column: int, cells: Cells | None = None, *, are_ids: bool = False
) -> Cells:
    """Empty the labels that name nothing. Among words that are no ids, NA may be North America."""
    table, keys, cells = data.table, data.keys, cells or data.table.cells(column)
    texts, gaps = cells.texts(), set[str]()
    if keys.missing:
        sure = with_sure_codes(table, column, keys)
        words, numbers = {*map(folded, sure.missing or ())}, missing_numbers(sure)
        gaps = {text for text in texts if folded(text) in words}
        gaps |= {text for text in texts if text[:1] in "-−" and numbers & {*read_cell(text)[1:3]}}
    if unnamed := _NO_NAME.intersection(texts):
        others = {*texts} - unnamed - gaps - {""}
        gaps |= unnamed if are_ids or all(map(_DIGIT.search, others)) else set()
    if gaps and column == data.columns.find(keys.compare):
        gaps = {text for text in gaps if folded(text) != folded(str(keys.baseline))}
    return Cells(["" if text in gaps else text for text in texts], cells.codes) if gaps else cells


def doubtful_codes(data: WorkingTable, column: int, among: Bools) -> Bools:
    """Stop for a listed number that the column could hold, but that is far above its others."""
    if not (listed := missing_numbers(data.keys)):
        return np.zeros_like(among)
    numbers = _numbers(data.table, column)
    is_listed = np.isin(numbers, [*listed])
    greatest = np.fmax.reduce(numbers, initial=0, where=among & ~is_listed) or np.inf
    if (far := among & is_listed & (numbers > 3 * greatest)).any():
        code, name = label_of(float(numbers[far][0])), data.table.name(column)
        finding = (
            f"`missing` lists {code}, which in {data.title(column)} ({data.name(far)}) is far above"
            " the others, and may or may not be a code. If it is none, take it out of `missing`,"
            " and leave out the values that have it with `where`."
        )
        answers = {"If it is one, empty those cells or set": leaving_out(name, [code])}
        data.ask(("missing", column), finding, answers, likely=False)
    return far
