"""The unit that a file states for its values, and bringing them to another."""

from __future__ import annotations

import re
from functools import lru_cache, reduce

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.columns import MEASURE
from ...model.samples import Floats, Ints
from ..account import RowAccount, members_of
from ..ambiguity import Ambiguity
from ..notation import Cell, listed, quoted
from ..roles import titles
from ..roles.conventions import Role
from ..roles.ownership import Metadata
from ..table import Cells, Table
from .conversion import rescale
from .labelling import LabelIndex, Labels
from .numbers import Numbers
from .unit_names import read_unit, unit_in_title

_ENDING = re.compile(r"[(\[]\s*([^()\[\]]+?)\s*[)\]]$|_s$")  # of a title
_MONEY = re.compile(r"[$€£¥₹]|\b(USD|EUR|GBP|CAD|AUD|CHF|JPY|dollars?|euros?)\b", re.IGNORECASE)


def constant(unit: str, count: int) -> Cells:
    return Cells([unit], np.broadcast_to(np.int64(0), count))


def filled_from(own: Cells, other: Cells) -> Cells:
    absent = own.where(lambda unit: not read_unit(unit).name)
    absent &= other.where(lambda unit: read_unit(unit).name)
    codes = np.where(absent, other.codes + len(own.distinct), own.codes)
    return Cells([*own.distinct, *other.distinct], codes)


def target_units(
    account: RowAccount, keys: Dataset, measure: str, labels: list[Labels], measures: list[str]
) -> Cells | None:
    """Give each row the unit that `unit` asks for; an empty one where a table of them has none."""
    count = len(account.kept)
    if not isinstance(keys.unit, dict):
        return None if keys.unit is None else constant(keys.unit, count)
    by_measure = Labels(
        MEASURE, measures, np.broadcast_to(np.int64(measures.index(measure)), count)
    )
    codes, found = np.zeros(count, np.int64), set[str]()
    for key in (*labels, by_measure):
        own, named = _entries(tuple(key.names), tuple(keys.unit), keys.exact_labels)
        codes = np.maximum(codes, own[key.codes]) if len(own) else codes
        found |= named
    if unused := [label for label in keys.unit if label not in found]:
        account.note("unused_unit", labels=unused)
    units = Cells.of(["", *keys.unit.values()])
    return Cells(units.distinct, units.codes[codes])


@lru_cache(maxsize=8)  # every measure asks the same
def _entries(
    names: tuple[str, ...], table: tuple[str, ...], exact: bool
) -> tuple[Ints, frozenset[str]]:
    """Give each name its last entry in a table of labels, from 1; and the labels that name one."""
    index, entries, named = LabelIndex(names, exact), np.zeros(len(names), np.int64), set()
    for entry, label in enumerate(table, 1):
        if places := index.find(label):
            entries[places] = entry
            named.add(label)
    return entries, frozenset(named)


def stated_units(
    account: RowAccount,
    numbers: Numbers,
    metadata: Metadata,
    targets: Cells | None,
) -> Cells | None:
    """Give each row's unit, from a column, the cells, a line under the header or the header."""
    table, count = account.table, len(numbers.values)
    wanted = [] if targets is None else list(filter(None, targets.texts()))
    is_money = any(map(_MONEY.search, [*wanted, numbers.symbol]))
    is_money |= titles.has(table.header[numbers.column], titles.MONEY)
    by_part = _units_of_parts(table, numbers.column)
    if "unit_column" in metadata.named:
        named = table.cells(metadata.named["unit_column"])
        return filled_from(named, by_part) if by_part else named
    unit, sure = table.units.get(numbers.column, ""), True
    if numbers.symbol == "%":
        unit = "%"
    elif not unit:
        unit, sure = unit_in_title(table.header[numbers.column])
    if not unit and wanted and (ending := _ENDING.search(table.header[numbers.column])):
        unit = ending[1] or "s"  # not sure, so it counts only where it converts to `unit`
    found = [] if is_money else metadata.of(Role.UNIT)  # "kg" beside a price is what it buys
    if len(found) > 1:
        plain = [at for at in found if titles.has(table.header[at], titles.UNIT)]
        found = plain if len(plain) == 1 else found
    if len({frozenset(_shown(account, at)) for at in found}) > 1:
        names = [*map(table.name, found)]
        finding = f"{listed(names)} give different units for {quoted(table.name(numbers.column))}."
        answers = {f"To take those of {quoted(name)}": {"unit_column": name} for name in names}
        account.trip("unit column", Ambiguity(finding, answers, likely=False))
    if found:
        account.record("units", f"column {quoted(table.name(found[0]))}")
        return filled_from(table.cells(found[0]), by_part or constant(unit if sure else "", count))
    if by_part:
        return by_part
    if not unit and (labelled := _in_analytes(table)) is not None:
        return labelled
    misfit = [goal for goal in wanted if unit and rescale(np.ones(1), unit, goal) is None]
    if not unit or (misfit and not sure):
        return None
    if misfit and len(wanted) == 1:
        raise DataError(
            f"The file gives {quoted(table.name(numbers.column))} in {quoted(unit)}, which does not"
            f" convert to {quoted(misfit[0])}. Set unit = {quoted(unit)}, or correct the file."
        )
    return constant(unit, count)


def _in_analytes(table: Table) -> Cells | None:
    """Give the units in names such as "Lead (mg/L)"."""
    for column in titles.places_of(tuple(table.header), titles.ANALYTE | {MEASURE}):
        cells = table.cells(column)
        units: list[Cell] = [u if sure else "" for u, sure in map(unit_in_title, cells.texts())]
        if 2 * sum(map(bool, units)) > len(units):
            return Cells(units, cells.codes)
    return None


def limit_unit(table: Table, metadata: Metadata, limit: int) -> Cells | None:
    """Give the units of a column of limits, where it has its own."""
    if limit in metadata.limit_units:
        return table.cells(metadata.limit_units[limit])
    unit, sure = unit_in_title(table.header[limit])
    unit = table.units.get(limit, unit if sure else "")
    return _units_of_parts(table, limit) or (constant(unit, len(table.rows)) if unit else None)


def _units_of_parts(table: Table, column: int) -> Cells | None:
    """Give each row of combined files that are not alike the unit which its own file states."""
    units: list[Cell] = [own.get(column, "") for own in table.part_units]
    return Cells(units, table.part_of) if any(units) else None


def _in_every_part(
    account: RowAccount, values: Floats, stated: Cells, targets: Cells | None, column: int
) -> Cells:
    """Stop where only some of the combined files state a unit, unless it is that of `unit`."""
    table, used = account.table, account.kept & ~np.isnan(values)
    given = used & stated.where(bool)
    silent = np.setdiff1d(table.part_of[used], table.part_of[given])
    if not len(silent) or not given.any():
        return stated
    units = list(dict.fromkeys(map(stated.texts().__getitem__, np.unique(stated.codes[given]))))
    goals = list(filter(None, targets.texts())) if targets else []
    if targets and goals and len(set(map(_key, units + goals))) == 1:
        return filled_from(stated, targets)
    stating, lacking = (table.parts[at].name for at in (table.part_of[given][0], silent[0]))
    remedy = f"If all are in that unit, set unit = {listed(units)}. Otherwise state"
    raise DataError(
        f"{quoted(table.name(column))} has no unit in {lacking}, but is in {listed(units)} in other"
        f" files, such as {stating}. {remedy if len(units) == 1 else 'State'} the unit in every"
        " file, or read them apart."
    )


def unit_labels(table: Table, column: int, metadata: Metadata, targets: Cells | None) -> Cells:
    """Label rows by the unit that they end in, so that no non-detect is parted from its detects."""
    of_limits = (limit_unit(table, metadata, limit) for limit in metadata.of(Role.LIMIT))
    return within_reach(reduce(filled_from, filter(None, of_limits), table.cells(column)), targets)


def within_reach(stated: Cells, targets: Cells | None) -> Cells:
    """Give each row its target or, where its unit does not convert, that unit."""
    if targets is None:
        return stated
    sources, goals = stated.texts(), targets.texts()
    pairs, codes = np.unique(stated.codes * len(goals) + targets.codes, return_inverse=True)
    units: list[Cell] = []
    for pair in pairs.tolist():
        source, goal = sources[pair // len(goals)], goals[pair % len(goals)]
        units.append(
            source if rescale(np.ones(1), source, goal) is None else _as_converted(source, goal)
        )
    return Cells(units, codes)


def convert(
    account: RowAccount, values: Floats, stated: Cells, targets: Cells | None, column: int
) -> tuple[Floats, Cells]:
    """Return the values in their target units, and each row's unit then. No target: its own."""
    if account.table.part_units:
        stated = _in_every_part(account, values, stated, targets, column)
    if targets is None:
        return values, stated
    sources, goals = stated.texts(), targets.texts()
    if len(sources) == len(goals) == 1 and _key(sources[0]) == _key(goals[0]):
        return values, targets
    pairs = stated.codes * len(goals) + targets.codes
    positions = np.flatnonzero(account.kept)
    converted, codes = values.copy(), np.zeros_like(pairs)
    units: list[str] = []
    misfits: dict[str, list[Ints]] = {}
    for pair, members in members_of(pairs[positions]).items():
        source, goal, rows = (
            sources[pair // len(goals)],
            goals[pair % len(goals)],
            positions[members],
        )
        codes[rows] = len(units)
        units.append(_as_converted(source, goal))
        rows = rows[~np.isnan(values[rows])]
        if not goal or not len(rows):
            continue
        if (result := rescale(values[rows], source, goal)) is None:
            reason = f"a unit, {quoted(source)}, that does not convert to {quoted(goal)}"
            misfits.setdefault(reason if source else "no unit", []).append(rows)
            continue
        converted[rows] = result
        if _key(source)[0] != _key(goal)[0]:
            account.record("units converted", f"{source} to {goal}")
    for reason, parts in misfits.items():
        marked = np.zeros_like(account.kept)
        marked[np.concatenate(parts)] = True
        remedy = "Correct the unit, use `where` to keep one kind, or give `unit` by group."
        account.unusable(marked, column, reason, remedy)
    return converted, Cells([*units, ""], codes)


def _as_converted(source: str, goal: str) -> str:
    basis = read_unit(source).basis
    return f"{goal} {basis}" if goal and basis and not read_unit(goal).basis else goal or source


def _key(unit: str) -> tuple[str, str]:
    return read_unit(unit).key


def _shown(account: RowAccount, column: int) -> set[tuple[str, str]]:
    cells = account.table.cells(column)
    texts = cells.texts()
    return {_key(texts[code]) for code in np.unique(cells.codes[account.kept])} - {("", "")}
