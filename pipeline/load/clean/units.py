"""The unit that a file states for its values, and bringing them to another."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, lru_cache, reduce
from itertools import product
from typing import Any

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.columns import MEASURE
from ...model.samples import Floats, Ints
from ..account import RowAccount, members_of
from ..notation import Cell, listed, quoted
from ..sources.table import Cells, Table
from . import titles
from .companions import Companions
from .contents import Role
from .labels import LabelIndex, Labels
from .numbers import Numbers
from .spelling import in_usual_case, read_unit, unit_in_title

_MONEY = re.compile(r"[$€£¥₹]|\b(USD|EUR|GBP|CAD|AUD|CHF|JPY|dollars?|euros?)\b", re.IGNORECASE)
_MEGA_TO_MILLI = 1e9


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
    companions: Companions,
    targets: Cells | None,
) -> Cells | None:
    """Give each row's unit, from a column, the cells, a line under the header or the header."""
    table, count = account.table, len(numbers.values)
    wanted = [] if targets is None else list(filter(None, targets.texts()))
    is_money = any(map(_MONEY.search, [*wanted, numbers.symbol]))
    is_money |= titles.has(table.header[numbers.column], titles.MONEY)
    if "unit_column" in companions.named:
        return table.cells(companions.named["unit_column"])
    unit, sure = table.units.get(numbers.column, ""), True
    if numbers.symbol == "%":
        unit = "%"
    elif not unit:
        unit, sure = unit_in_title(table.header[numbers.column])
    if not unit and table.header[numbers.column].endswith("_s") and wanted:
        unit = "s"  # too short to be sure, so it counts only where `unit` is one of time
    found = [] if is_money else companions.of(Role.UNIT)  # "kg" beside a price is what it buys
    if len(found) > 1:
        plain = [at for at in found if titles.is_plain_unit(table.header[at])]
        found = plain if len(plain) == 1 else found
    doubtful = (
        [] if found or is_money or (unit and sure) else companions.doubtful.get(Role.UNIT, [])
    )
    shown = {at: _shown(account, at) for at in (*found, *doubtful)}
    in_doubt = [at for at in doubtful if len({*shown[at], *map(_key, wanted)}) > 1]
    if in_doubt or len({frozenset(shown[at]) for at in found}) > 1:
        names = [table.name(at) for at in in_doubt or found]
        raise DataError(
            f"The units in {listed(names)} may be those of {quoted(table.name(numbers.column))}."
            f" If so, say which, as in unit_column = {quoted(names[0])}; if not, set"
            f" ignore_columns = [{listed(names)}]."
        )
    if found:
        account.record("units", f"column {quoted(table.name(found[0]))}")
        return filled_from(table.cells(found[0]), constant(unit if sure else "", count))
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
    for column, title in enumerate(table.header):
        if titles.has(title, titles.ANALYTE):
            cells = table.cells(column)
            units: list[Cell] = [u if sure else "" for u, sure in map(unit_in_title, cells.texts())]
            if 2 * sum(map(bool, units)) > len(units):
                return Cells(units, cells.codes)
    return None


def limit_unit(table: Table, companions: Companions, limit: int) -> Cells | None:
    """Give the units of a column of limits, where it has its own."""
    if limit in companions.limit_units:
        return table.cells(companions.limit_units[limit])
    unit, sure = unit_in_title(table.header[limit])
    unit = table.units.get(limit, unit if sure else "")
    return constant(unit, len(table.rows)) if unit else None


def unit_labels(table: Table, column: int, companions: Companions, targets: Cells | None) -> Cells:
    """Label rows by the unit that they end in, so that no non-detect is parted from its detects."""
    of_limits = (limit_unit(table, companions, limit) for limit in companions.of(Role.LIMIT))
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
    with_capital = []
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
        if source.startswith("M"):
            with_capital.append((source, goal, rows))
    for reason, parts in misfits.items():
        marked = np.zeros_like(account.kept)
        marked[np.concatenate(parts)] = True
        remedy = "Correct the unit, use `where` to keep one kind, or give `unit` by group."
        account.unusable(marked, column, reason, remedy)
    for source, goal, rows in with_capital:
        _settle_capital_m(account, converted, rows, f"{source} to {goal}")
    return converted, Cells([*units, ""], codes)


def rescale(values: Floats, source: str, target: str) -> Floats | None:
    """Convert, or return None. A basis such as "dry" may be left unsaid, but not changed."""
    old, new = read_unit(source), read_unit(target)
    if old.basis and new.basis and old.key[1] != new.key[1]:
        return None
    if old.key[0] == new.key[0] or (old.name == "%" and "%" in target):
        return values
    # Pint would evaluate any arithmetic in a unit, however long it takes.
    if not all(re.fullmatch(r"[\w°%/·. ]{1,30}(\^-?\d)?", unit.name) for unit in (old, new)):
        return None
    for name, goal in product(*((unit.name, in_usual_case(unit.name)) for unit in (old, new))):
        # Pint's parser raises errors of many kinds on text that is no unit.
        with suppress(Exception), np.errstate(all="ignore"):
            result: Floats = _registry().Quantity(values, _powers(name)).to(_powers(goal)).magnitude
            return _without_noise(result) if np.isfinite(result).all() else None
    return None


def _settle_capital_m(account: RowAccount, values: Floats, rows: Ints, step: str) -> None:
    """M is milli or mega, whichever gives values of the size that the other rows have."""
    others = account.kept & (values > 0)
    others[rows] = False
    own = values[rows][values[rows] > 0]
    if others.any() and len(own):
        gap = np.log10(np.median(values[others]) / np.median(own))
        if abs(abs(gap) - np.log10(_MEGA_TO_MILLI)) < 1.5:
            values[rows] = _without_noise(values[rows] * _MEGA_TO_MILLI ** np.sign(gap))
            account.record("units converted", f"{step} (M as {'mega' if gap > 0 else 'milli'})")


def _as_converted(source: str, goal: str) -> str:
    basis = read_unit(source).basis
    return f"{goal} {basis}" if goal and basis and not read_unit(goal).basis else goal or source


def _key(unit: str) -> tuple[str, str]:
    return read_unit(unit).key


def _shown(account: RowAccount, column: int) -> set[tuple[str, str]]:
    cells = account.table.cells(column)
    texts = cells.texts()
    return {_key(texts[code]) for code in np.unique(cells.codes[account.kept])} - {("", "")}


def _powers(unit: str) -> str:
    return re.sub(r"(?<=[mt])([23])\b", r"^\1", unit)


def _without_noise(values: Floats) -> Floats:
    """Round to 13 digits, so that 0.005 mg/L ties with 5 µg/L and does not exceed it."""
    size = np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
    exact = (size > -10) & (size < 13)  # the powers of ten that a double holds exactly
    scale = 10.0 ** np.where(exact, 12 - size, 0)
    return np.where(exact, np.round(values * scale) / scale, values)


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("ppb = 1e-9")
    registry.define("cfs = foot ** 3 / second")
    return registry
