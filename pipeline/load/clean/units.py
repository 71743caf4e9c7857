"""The unit that a file states for its values, and bringing them to another."""

import re
from functools import lru_cache, reduce

import numpy as np
import pandas as pd

from ...errors import DataError, did_you_mean
from ...model.names import MEASURE
from ...model.samples import Floats, Ints
from ..account import members_of
from ..notation import Cell, listed, quoted
from ..roles import Metadata, Role, titles
from ..table import Cells, Table
from ..working_table import WorkingTable
from .conversion import converts, rescale
from .filters import misspelt
from .labelling import LabelIndex, Labels, label_cells, replaced_in, texts_in
from .numbers import Numbers
from .unit_names import read_unit, same_scale, unit_in_title, unit_key

_ENDING = re.compile(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]$|_s$")  # of a title
_MONEY = re.compile(r"(?i)[$€£¥₹]|\b(USD|EUR|GBP|CAD|AUD|CHF|JPY|dollars?|euros?)\b")


def constant(unit: str, count: int) -> Cells:
    return Cells([unit], np.broadcast_to(np.int64(0), count))


def filled_from(units: Cells, others: Cells) -> Cells:
    """Return each row's unit or, where it has none, the other one."""
    has_unit, has_other = (each.where(lambda u: read_unit(u).name) for each in (units, others))
    return replaced_in(units, has_other & ~has_unit, others)


def target_units(data: WorkingTable, measure: str) -> Cells | None:
    """Return the unit that `unit` asks of each row; an empty one where its table has none."""
    keys, measures = data.keys, [*data.columns.measures]
    if not isinstance(keys.unit, dict):
        return None if keys.unit is None else constant(keys.unit, len(data.kept))
    codes, unused = np.zeros(len(data.kept), np.int64), {*keys.unit}
    lacking: list[str] = []
    choosing = (label_cells(data, at) for at in sorted(data.columns.choosing))
    labels = [Labels("", cells.texts(), cells.codes) for cells in choosing]
    for key in (*labels, Labels(MEASURE, measures, codes + measures.index(measure))):
        entries, found = _entries(tuple(key.names), tuple(keys.unit), keys.exact_labels)
        codes = np.maximum(codes, entries[key.codes]) if len(entries) else codes
        unused -= found
        lacking += (name for name, entry in zip(key.names, entries, strict=True) if not entry)
    if wrong := [label for label in keys.unit if label in unused and misspelt(label, lacking)]:
        hint = did_you_mean(wrong[0], lacking)
        raise DataError(f"`unit` names {quoted(wrong[0])}, which is no group.{hint} Correct it.")
    if unused:
        data.note("unused_unit", labels=[label for label in keys.unit if label in unused])
    units = Cells.of(["", *keys.unit.values()])
    return Cells(units.distinct, units.codes[codes])


@lru_cache(maxsize=8)  # every measure asks the same
def _entries(names: tuple[str, ...], table: tuple[str, ...], exact: bool) -> tuple[Ints, set[str]]:
    """Return each name's last entry in a table of labels, from 1; and the labels that match one."""
    index, entries = LabelIndex(names, exact), np.zeros(len(names), np.int64)
    for entry, label in enumerate(table, 1):
        entries[index.find(label)] = entry
    return entries[index.codes], set(filter(index.find, table))


def stated_units(
    data: WorkingTable, numbers: Numbers, metadata: Metadata, targets: Cells | None
) -> Cells | None:
    """Return each row's unit, from a column, the cells, a line under the header or the title."""
    table, column, count = data.table, numbers.column, len(numbers.values)
    title, by_part = table.header[column], _units_of_parts(table, column)
    if "unit_column" in metadata.named:
        named = table.cells(metadata.named["unit_column"])
        return filled_from(named, by_part) if by_part else named
    wanted = [*filter(None, targets.texts())] if targets else []
    unit = "%" if numbers.symbol == "%" else table.units.get(column)
    unit, is_sure = (unit, True) if unit else unit_in_title(title)
    if not unit and wanted and (ending := _ENDING.search(title)):
        unit = ending[1] or "s"  # not sure, so it counts only where it converts to `unit`
    is_money = titles.has(title, titles.MONEY) or any(map(_MONEY.search, [*wanted, numbers.symbol]))
    if not is_money and (found := metadata.of(Role.UNIT)):  # "kg" beside a price is what it buys
        units = _column_of_units(data, found, column)
        return filled_from(units, by_part or constant(unit if is_sure else "", count))
    if by_part or not unit:
        return by_part or _in_analytes(table)
    misfits = [goal for goal in wanted if not converts(unit, goal)]
    if misfits and is_sure and len(wanted) == 1:
        raise DataError(
            f"The file gives {data.title(column)} in {quoted(unit)}, which does not"
            f" convert to {quoted(misfits[0])}. Set unit = {quoted(unit)}, or correct the file."
        )
    return constant(unit, count) if is_sure or not misfits else None


def _column_of_units(data: WorkingTable, found: list[int], value: int) -> Cells:
    """Return the only column that is titled as units, or the first if all agree."""
    table = data.table
    titled = [at for at in found if titles.has(table.header[at], titles.UNIT)]
    found = titled if len(titled) == 1 else found
    texts = (texts_in(table.cells(at), data.kept) for at in found)
    if len({frozenset(map(unit_key, each)) - {unit_key("")} for each in texts}) > 1:
        names = [*map(table.name, found)]
        finding = f"{listed(names)} give different units for {data.title(value)}."
        answers = {f"To take those of {quoted(name)}": {"unit_column": name} for name in names}
        data.ask("unit column", finding, answers, likely=False)
    data.record("units", f"column {data.title(found[0])}")
    return table.cells(found[0])


def _in_analytes(table: Table) -> Cells | None:
    """Return the units in names such as "Lead (mg/L)"."""
    for column in titles.columns_with(tuple(table.header), titles.ANALYTE | {MEASURE}):
        cells = table.cells(column)
        units: list[Cell] = [u if sure else "" for u, sure in map(unit_in_title, cells.texts())]
        if 2 * sum(map(bool, units)) > len(units):
            return Cells(units, cells.codes)
    return None


def limit_unit(table: Table, column: int, unit_columns: dict[int, int]) -> Cells | None:
    """Return the units of limits or thresholds, where they are stated apart from the results'."""
    if column in unit_columns:
        return table.cells(unit_columns[column])
    unit, is_sure = unit_in_title(table.header[column])
    unit = table.units.get(column, unit if is_sure else "")
    return _units_of_parts(table, column) or (constant(unit, len(table.rows)) if unit else None)


def _units_of_parts(table: Table, column: int) -> Cells | None:
    """Return the unit that each row's file states, where combined files are not alike."""
    units: list[Cell] = [part.get(column, "") for part in table.part_units]
    return Cells(units, table.part_of) if any(units) else None


def _in_every_part(
    data: WorkingTable, values: Floats, stated: Cells, targets: Cells | None, column: int
) -> Cells:
    """Stop where only some of the combined files state a unit, unless it is that of `unit`."""
    table, used = data.table, data.kept & ~np.isnan(values)
    given = used & stated.where(bool)
    others = np.setdiff1d(table.part_of[used], table.part_of[given])
    if not given.any() or not len(others):
        return stated
    units = texts_in(stated, given)
    goals = [*filter(None, targets.texts())] if targets else []
    if targets and goals and len({*map(unit_key, units + goals)}) == 1:
        return filled_from(stated, targets)
    stating, lacking = (table.parts[at].name for at in (table.part_of[given][0], others[0]))
    remedy = f"If all are in that unit, set unit = {listed(units)}. Otherwise state"
    raise DataError(
        f"{data.title(column)} has no unit in {lacking}, but is in {listed(units)} in others,"
        f" such as {stating}. {remedy if len(units) == 1 else 'State'} the unit in every file."
    )


def unit_labels(table: Table, column: int, metadata: Metadata, targets: Cells | None) -> Cells:
    """Label rows by the unit that they end in, so that no non-detect is parted from its detects."""
    of_limits = (limit_unit(table, at, metadata.limit_units) for at in metadata.of(Role.LIMIT))
    return convertible(reduce(filled_from, filter(None, of_limits), table.cells(column)), targets)


def convertible(stated: Cells, targets: Cells | None) -> Cells:
    """Return each row's target or, where its unit does not convert to that, its unit."""
    if targets is None:
        return stated
    pairs, codes = _pairs(stated, targets)
    return Cells([_as_converted(*pair) if converts(*pair) else pair[0] for pair in pairs], codes)


def convert(
    data: WorkingTable, values: Floats, stated: Cells, targets: Cells | None, column: int
) -> Cells:
    """Convert the values to their target units in place, and return each row's unit then."""
    if data.table.part_units:
        stated = _in_every_part(data, values, stated, targets, column)
    if targets is None or len({*map(unit_key, stated.texts() + targets.texts())}) == 1:
        return targets or stated
    pairs, codes = _pairs(stated, targets)
    given = np.flatnonzero(data.kept & ~np.isnan(values))
    for code, members in members_of(codes[given]).items():
        source, goal = pairs[code]
        rows = given[members]
        if (result := rescale(values[rows], source, goal or source)) is None:
            reason = f"a unit, {quoted(source)}, that does not convert to {quoted(goal)}"
            remedy = "Correct the unit, use `where` to keep one kind, or give `unit` by group."
            unfit = (codes == code) & ~np.isnan(values)
            data.refuse(unfit, column, reason if source else "no unit", remedy, skip="suggested")
            continue
        values[rows] = result
        if goal and not same_scale(source, goal):
            data.record("units converted", f"{source} to {goal}")
    units = Cells.of(_as_converted(*pair) for pair in pairs)
    return Cells(units.distinct, units.codes[codes])


def _pairs(stated: Cells, targets: Cells) -> tuple[list[tuple[str, str]], Ints]:
    """Return the distinct pairs of a stated and a target unit, and each row's place among them."""
    sources, goals = stated.texts(), targets.texts()
    codes, found = pd.factorize(stated.codes * len(goals) + targets.codes)
    return [(sources[pair // len(goals)], goals[pair % len(goals)]) for pair in found], codes


def _as_converted(source: str, goal: str) -> str:
    """Return the target unit, with a basis such as "dry" if only the source states one."""
    basis = read_unit(source).basis
    return f"{goal} {basis}" if goal and basis and not read_unit(goal).basis else goal or source
