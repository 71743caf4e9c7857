"""Rows that stand in two of the combined files, having been sent twice.

Rows are the same if they agree in every column that all files fill, apart from a row number and
the date of the export. That counts if one file is a copy of another; if a date or an id tells the
rows apart, and all that agree in the other columns have the same value too; or if such rows share
their value far more often than by chance.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...model.messages import note
from ...model.names import folded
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
    """Ask about such rows, unless the manifest merges them or tells the files apart."""
    is_merged = dataset.sample or _DISTINCT.search(dataset.query or "")
    if len(table.parts) < 2 or not len(table.rows) or is_merged:
        return table
    dated = date_columns(table)
    codes = cache(lambda column: _codes(table, column, dataset if column in dated else None))
    columns = _compared(table, dated, codes)
    value = _value_column(table, dataset, columns)
    # Narrow the rows down to those that agree, but for the value, with one of another part.
    positions, keys, counted = table.positions, np.zeros_like(table.rows), []
    for column in sorted({*columns} - {value}, key=lambda at: (at not in dated, at)):
        if np.array_equal(pd.unique(table.part_of[codes(column) >= 0]), pd.unique(table.part_of)):
            counted.append(column)
            keys = combined_codes([keys, codes(column)[positions] + 1])
            shared = _in_other_parts(keys, table.part_of[positions]) > 0
            positions, keys = positions[shared], keys[shared]
        if not len(positions):
            return table
    part, rows = table.part_of[positions], combined_codes([keys, codes(value)[positions] + 1])
    repeated = _in_other_parts(rows, part) > 0
    suspects = _copies(rows, part, np.bincount(table.part_of), fewest=1 if dated else 2)
    named = (*dataset.by, dataset.compare, dataset.cluster, dataset.strata, *dataset.ignore_columns)
    is_apart = any(folded(name or "") in _ORIGINS for name in named)
    have_ids = bool(dated) or 2 * len(positions) < len(table.rows)
    if not is_apart and have_ids and repeated.all() and _are_distinct(keys, part):
        suspects = repeated
    elif not is_apart:
        tie = _chance_of_a_tie(codes(value), table.part_of)
        chance = 1 - (1 - tie) ** _in_other_parts(keys, part)
        suspects |= repeated & _beyond_chance(repeated, chance, part)
    if not suspects.any():
        return table

    first = int(np.argmax(suspects))
    twins = np.flatnonzero((rows == rows[first]) & (part != part[first]))
    twin = twins[np.argmax(suspects[twins])]
    one, other = (table.parts[part[at]].name for at in (first, twin))
    if is_apart:
        return replace(table, notes=(*table.notes, note("same_files", one=one, other=other)))
    count = np.isin(rows[part == part[twin]], rows[part == part[first]]).sum()
    finding = (
        f"{one} and {other} have {count:,} {'row' if count == 1 else 'rows'} in common, such as"
        f" row {table.row_name(positions[first])} and row {table.row_name(positions[twin])}."
    )
    # Merging would average a corrected value with the one that it replaces.
    naming = {table.name(at): codes(at) + 1 for at in counted if repeated.all()}
    return table.with_ambiguity(_ambiguity(finding, table, dataset, naming))


def _ambiguity(finding: str, table: Table, dataset: Dataset, naming: dict[str, Ints]) -> Ambiguity:
    """Offer the remedies. `naming` holds the columns by which the rows could be merged."""
    origins = [name for name in _ORIGINS if columns_named(table.header, name)]
    remedy, case = "Remove what was sent twice", "If they are different measurements"
    answers, kinds = {}, list(accumulate(naming.values(), lambda a, b: combined_codes([a, b])))
    if dataset.query:
        once = f"(select distinct * exclude ({', '.join(origins)}) from data)"
        remedy, case = f"{remedy}, or query {once}", f"{case}, select {origins[-1]} too"
    elif kinds and _are_distinct(kinds[-1], table.part_of):
        counts = [len(np.unique(each)) for each in kinds]
        answers["To count each once"] = {"sample": [*naming][: counts.index(counts[-1]) + 1]}
    return Ambiguity(f"{finding} {remedy}.", answers | {case: ignoring(origins[-1])}, likely=False)


def _codes(table: Table, column: int, dates_of: Dataset | None) -> Ints:
    """Number a column's cells however numbers and dates are spelt, with -1 for an empty one."""
    with suppress(DataError):
        found = read_times(table, column, dates_of) if dates_of else None
        if found and (np.isnan(found.times) == found.missing).all():
            return pd.factorize(found.times)[0]
    texts, codes = table.texts(column)
    texts = texts.str.replace(r"^(-?\d+)(?:\.0*|(\.\d*?[1-9])0+)$", r"\1\2", regex=True)
    merged: Ints = texts.where(texts != "").factorize()[0][codes]
    return merged


def _compared(table: Table, dated: list[int], codes: Callable[[int], Ints]) -> list[int]:
    """Leave out what differs between two exports of one row: its number, and the export's date."""
    in_one_part = np.diff(table.part_of) == 0
    stamps = {at for at in dated if not np.diff(codes(at))[in_one_part].any()}
    found = sorted(
        {*range(len(table.header))} - table.added - (stamps if stamps < {*dated} else set())
    )
    return [at for at in found if not _ROW_NUMBER.fullmatch(folded(table.header[at]))] or found


def _value_column(table: Table, dataset: Dataset, columns: list[int]) -> int:
    """Of the measures or, failing those, of all columns, take that with the most numbers."""
    names = filter(None, (each.column for each in dataset.each_measure()))
    measured = [at for name in names for at in columns_named(table.header, name)] or columns
    if len(measured) == 1:
        return measured[0]
    return max(reversed(measured), key=lambda at: pd.Series(table.plain_numbers(at, ".")).nunique())


def _in_other_parts(codes: Ints, part: Ints) -> Ints:
    """Count, for each row, the rows of other parts that have its code."""
    within = combined_codes([codes, part])
    return np.bincount(codes)[codes] - np.bincount(within)[within]


def _are_distinct(codes: Ints, part: Ints) -> bool:
    return bool(combined_codes([codes, part]).max() + 1 == len(codes))


def _copies(rows: Ints, part: Ints, sizes: Ints, fewest: int) -> Bools:
    """Return the rows of parts that have the same rows as another, in the same order."""
    whole = (np.bincount(part)[part] == sizes[part]) & (sizes[part] >= fewest)
    contents = pd.Series(rows[whole]).groupby(part[whole]).agg(tuple)
    return np.isin(part, contents.index[contents.duplicated(keep=False)])


def _chance_of_a_tie(values: Ints, part: Ints) -> float:
    """Estimate how often two values tie from the pairs within a part, which no overlap touches."""

    def pairs(codes: Ints) -> float:
        counts = np.bincount(codes).astype(np.float64)
        return float(counts @ (counts - 1) / 2)

    return (pairs(combined_codes([values + 1, part])) + 1) / (pairs(part) + 1)


def _beyond_chance(repeated: Bools, chance: Floats, part: Ints) -> Bools:
    """Return the rows of parts that repeat others far more than by chance, alone or together.

    The binomial test must be significant, and Cohen's kappa over a half, since the values of one
    site or analyte tie more often than those of the whole column.
    """
    from scipy.special import bdtrc

    sums = pd.DataFrame({"rows": 1, "found": repeated, "expected": chance}).groupby(part).sum()
    sums.loc[-1] = sums.sum()
    rows, found, expected = sums.to_numpy(np.float64).T
    rows[-1], found[-1], expected[-1] = rows[-1] // 2, found[-1] // 2, expected[-1] / 2  # pairs
    tail = bdtrc(found - 1, rows.astype(np.int64), np.minimum(expected / rows.clip(1), 1))
    beyond = sums.index[(tail < _LEVEL / len(sums)) & (2 * found > rows + expected)]
    return np.isin(part, beyond) | (-1 in beyond)
