"""Rows that stand in two of the combined files, having been sent twice."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.labels import folded
from ...model.messages import note
from ...model.samples import Bools, Floats, Ints
from ..ambiguity import Ambiguity, ignoring
from ..clean.labelling import combined_codes
from ..clean.times import date_columns, read_times
from ..table import Table, columns_named

_LEVEL = 0.01  # of the test against chance, for all the files together
_DISTINCT = re.compile(r"(?i)\bselect\s+distinct\b(?!\s*\*\s*from)|\bqualify\b")  # * holds `file`
_ORIGINS = ("file", "sheet")
_ROW_NUMBER = re.compile(r"|#|row|line|index|unnamed:0")


def checked_for_overlap(table: Table, dataset: Dataset) -> Table:
    """Ask about them, unless the manifest merges such rows or tells the files apart."""
    is_merged = dataset.sample or _DISTINCT.search(dataset.query or "")
    if len(table.parts) < 2 or not len(table.rows) or is_merged:
        return table
    dated = date_columns(table)
    written, table = table, _with_dates_read(table, dataset, dated)
    columns = _compared(table, dated)
    value = _value_column(table, dataset, columns)
    others = [at for at in sorted(columns, key=lambda at: at not in dated) if at != value]
    positions, keys, others = _alike_but_for_the_value(table, others)
    if not len(positions):
        return written
    values, part = _codes(table, value), table.part_of[positions]
    rows = combined_codes([keys, values[positions] + 1])
    repeated = _in_other_parts(rows, part) > 0
    suspects = _copies(table, rows, part, fewest=1 if dated else 2)
    named = (*dataset.by, dataset.compare, dataset.cluster, dataset.strata, *dataset.ignore_columns)
    is_apart = any(folded(name or "") in _ORIGINS for name in named)
    if not is_apart:
        tie = _chance_of_a_tie(values, table.part_of)
        suspects |= _beyond_chance(repeated, 1 - (1 - tie) ** _in_other_parts(keys, part), part)
        are_named = bool(dated) or 2 * len(positions) < len(table.rows)  # by a date, or as by an id
        suspects |= are_named and repeated.all() and _are_distinct(keys, part)
    if not (suspects := suspects & repeated).any():
        return written

    first = int(np.argmax(suspects))
    twins = np.flatnonzero((rows == rows[first]) & (part != part[first]))
    twin = twins[np.argmax(suspects[twins])]
    one, other = (table.parts[part[at]].name for at in (first, twin))
    if is_apart:
        return replace(written, notes=(*table.notes, note("same_files", one=one, other=other)))
    shared = np.isin(rows[part == part[twin]], rows[part == part[first]]).sum()
    finding = (
        f"{one} and {other} have {shared:,} {'row' if shared == 1 else 'rows'} in common, such as"
        f" row {table.row_name(positions[first])} and row {table.row_name(positions[twin])}."
    )
    # Merging would average a corrected value with the one that it replaces.
    return written.with_ambiguity(_doubt(finding, table, dataset, others if repeated.all() else []))


def _doubt(finding: str, table: Table, dataset: Dataset, naming: list[int]) -> Ambiguity:
    """`naming` holds the columns by which the rows could be merged."""
    origins = [name for name in _ORIGINS if columns_named(table.header, name)]
    remedy, case = "Remove what was sent twice", "If they are different measurements"
    answers = {}
    if dataset.query:
        once = f"(select distinct * exclude ({', '.join(origins)}) from data)"
        remedy, case = f"{remedy}, or query {once}", f"{case}, select {origins[-1]} too"
    elif naming:
        codes = [_codes(table, at) + 1 for at in naming]
        if _are_distinct(kinds := combined_codes(codes), table.part_of):
            fewest = next(n for n in count(1) if combined_codes(codes[:n]).max() == kinds.max())
            answers["To count each once"] = {"sample": [*map(table.name, naming[:fewest])]}
    return Ambiguity(f"{finding} {remedy}.", answers | {case: ignoring(origins[-1])}, likely=False)


def _with_dates_read(table: Table, dataset: Dataset, dated: list[int]) -> Table:
    """A file that was saved again may spell its dates in another way."""
    for column in dated:
        with suppress(DataError):
            found = read_times(table, column, dataset)
            if (np.isnan(found.times) == found.missing).all():
                table = table.with_column(column, found.times)
    return table


def _compared(table: Table, dated: list[int]) -> list[int]:
    """Leave out what differs between two exports of one row: its number, and the export's date."""
    stamps = (
        [at for at in dated if _is_constant(_codes(table, at), table.part_of)] if dated[1:] else []
    )
    skipped = table.added | set(stamps if len(stamps) < len(dated) else ())
    own = [at for at in range(len(table.header)) if at not in skipped]
    return [at for at in own if not _ROW_NUMBER.fullmatch(folded(table.header[at]))] or own


def _value_column(table: Table, dataset: Dataset, columns: list[int]) -> int:
    """Of the measures or, failing those, of all columns, take that with the most numbers."""
    names = filter(None, (each.column for each in dataset.each_measure()))
    measured = [at for name in names for at in columns_named(table.header, name)] or columns
    if len(measured) == 1:
        return measured[0]
    return max(reversed(measured), key=lambda at: pd.Series(table.plain_numbers(at, ".")).nunique())


def _alike_but_for_the_value(table: Table, columns: list[int]) -> tuple[Ints, Ints, list[int]]:
    """Find the rows that agree in these columns with one of another part, and number their kinds.

    Also give the columns that counted: not those that one of the parts lacks.
    """
    positions, counted = np.arange(len(table.rows)), []
    keys = np.zeros_like(positions)
    for column in columns:
        codes = _codes(table, column)
        if np.array_equal(pd.unique(table.part_of[codes >= 0]), pd.unique(table.part_of)):
            counted.append(column)
            keys = combined_codes([keys, codes[positions] + 1])
            shared = _in_other_parts(keys, table.part_of[positions]) > 0
            positions, keys = positions[shared], keys[shared]
        if not len(positions):
            break
    return positions, keys, counted


def _codes(table: Table, column: int) -> Ints:
    """Number a column's cells, with 3.9 and 3.90 alike, and -1 for an empty one."""
    if table.columns[column].dtype.kind == "M":
        return table.columns[column].factorize()[0]
    texts, codes = table.texts(column)
    texts = texts.str.replace(r"^(-?\d+)(?:\.0*|(\.\d*?[1-9])0+)$", r"\1\2", regex=True)
    merged: Ints = texts.where(texts != "").factorize()[0][codes]
    return merged


def _in_other_parts(codes: Ints, part: Ints) -> Ints:
    """Count, for each row, the rows of other parts that have its code."""
    within = combined_codes([codes, part])
    return np.bincount(codes)[codes] - np.bincount(within)[within]


def _are_distinct(codes: Ints, part: Ints) -> bool:
    return bool(combined_codes([codes, part]).max() + 1 == len(codes))


def _is_constant(codes: Ints, part: Ints) -> bool:
    return bool((np.diff(codes) == 0)[np.diff(part) == 0].all())


def _copies(table: Table, rows: Ints, part: Ints, fewest: int) -> Bools:
    """Mark the parts that have the same rows as another, in the same order."""
    sizes = np.bincount(table.part_of)
    places, starts = np.unique(part, return_index=True)
    whole = {
        at: own.tobytes()
        for at, own in zip(places, np.split(rows, starts[1:]), strict=True)
        if len(own) == sizes[at] >= fewest
    }
    twice = pd.Series(whole, dtype=object).duplicated(keep=False)
    return np.isin(part, twice.index[twice])


def _chance_of_a_tie(values: Ints, part: Ints) -> float:
    """Estimate it from the pairs within a part, which no overlap touches."""

    def pairs(codes: Ints) -> float:
        counts = np.bincount(codes).astype(np.float64)
        return float(counts @ (counts - 1) / 2)

    return (pairs(combined_codes([values + 1, part])) + 1) / (pairs(part) + 1)


def _beyond_chance(repeated: Bools, chance: Floats, part: Ints) -> Bools:
    """Mark the parts whose rows recur far more than by chance; or all, if they do so together.

    The binomial test must be significant, and Cohen's kappa over a half, since the values of one
    site or analyte tie more often than those of the whole column.
    """
    from scipy.special import bdtrc

    sums = pd.DataFrame({"rows": 1, "found": repeated, "expected": chance}).groupby(part).sum()
    sums.loc[-1] = sums.sum()
    rows, found, expected = sums.to_numpy(np.float64).T
    rows[-1], found[-1], expected[-1] = rows[-1] // 2, found[-1] // 2, expected[-1] / 2  # pairs
    tail = bdtrc(found - 1, rows.astype(np.int64), np.minimum(expected / rows, 1))
    beyond = sums.index[(tail < _LEVEL / len(sums)) & (2 * found > rows + expected)]
    return np.isin(part, beyond) | (-1 in beyond)
