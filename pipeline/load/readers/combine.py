"""Files or sheets as one table, each read in its own dialect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.names import folded
from ...model.origins import SourcePart
from ..ambiguity import Ambiguity
from ..caps import MAX_ROWS, check_count
from ..clean.unit_names import unit_in_title
from ..extent.header import TableSpec
from ..notation import listed, quoted, read_cell
from ..table import Table, columns_named
from .decimals import with_one_mark
from .files import DataFile

_Value = TypeVar("_Value")
_Key = tuple[str, int]  # a column's name, and how often the header has had it


def combined(pieces: Sequence[tuple[DataFile, Table]], spec: TableSpec, several: bool) -> Table:
    """Stack the tables by their columns' names. `several` tells files from one file's sheets."""
    files, tables = [file.name for file, _ in pieces], [table for _, table in pieces]
    check_count(sum(len(table.rows) for table in tables), MAX_ROWS, "rows")
    sheets = [table.reading.get("sheet", "") for table in tables]
    parts, offset = [], 0
    for (file, table), sheet in zip(pieces, sheets, strict=True):
        name = f"{file.name}, " * several + f"sheet {quoted(sheet)}" if sheet else file.name
        parts.append(SourcePart(name, file.sha256, offset, table.reading))
        offset += table.last_row
    names = [part.name for part in parts]
    _check_columns(tables, names, spec)
    if spec.keys.decimal is None:
        tables = with_one_mark(tables, names, spec)

    titles: dict[_Key, str] = {}
    for table in tables:
        for key, title in zip(_keys(table, spec), table.header, strict=True):
            titles.setdefault(key, title)
    places, header = {key: at for at, key in enumerate(titles)}, list(titles.values())
    tables = [
        _aligned(table, [places[key] for key in _keys(table, spec)], len(header), part.offset)
        for table, part in zip(tables, parts, strict=True)
    ]
    _check_percentages(tables, names, spec.measured(header))
    with_rows = [table.columns for table in tables if len(table.rows)] or [tables[0].columns]
    columns = [pd.concat(cells, ignore_index=True) for cells in zip(*with_rows, strict=True)]
    for title, labels in (("file", files), ("sheet", sheets)):
        if any(labels) and not columns_named(header, title):
            header.append(title)
            columns.append(pd.Series(pd.Categorical(labels).repeat([len(t.rows) for t in tables])))
    separators = {table.separator for table in tables}
    return Table(
        header,
        columns,
        np.concatenate([table.rows for table in tables]),
        _reading(tables, len(set(files))),
        separators.pop() if len(separators) == 1 else None,
        hidden=frozenset(row for table in tables for row in table.hidden),
        percent=frozenset(at for table in tables for at in table.percent),
        units=_in_common([table.units for table in tables]),
        detection_limits=_in_common([table.detection_limits for table in tables]),
        left_out=tuple(omitted for table in tables for omitted in table.left_out),
        ambiguities=_ambiguities(tables, names),
        typed=all(table.typed for table in tables),
        parts=tuple(parts),
        part_units=_part_units(tables),
        added=frozenset(range(len(titles), len(header))).union(*(t.added for t in tables)),
    )


def _keys(table: Table, spec: TableSpec) -> list[_Key]:
    """A column that the manifest names by one line of its title may differ in the others."""
    titles, keys, uses = list(map(folded, table.header)), [], Counter[str]()
    for name in spec.names:
        if len(found := columns_named(table.header, name)) == 1 and "\n" in table.header[found[0]]:
            titles[found[0]] = folded(name)
    for title in titles:
        uses[title] += 1
        keys.append((title, uses[title]))
    return keys


def _aligned(table: Table, places: list[int], width: int, offset: int) -> Table:
    """Move a table's columns to their places among those of all parts, and number its rows on."""
    sources = {place: at for at, place in enumerate(places)}
    empty = pd.Series("", range(len(table.rows)), "str") if len(places) < width else pd.Series()
    return replace(
        table,
        header=[table.header[sources[at]] if at in sources else "" for at in range(width)],
        columns=[table.columns[sources[at]] if at in sources else empty for at in range(width)],
        rows=table.rows + offset,
        hidden=frozenset(row + offset for row in table.hidden),
        percent=frozenset(places[at] for at in table.percent),
        units={places[at]: unit for at, unit in table.units.items()},
        detection_limits={places[at]: limits for at, limits in table.detection_limits.items()},
        left_out=tuple(replace(o, rows=[row + offset for row in o.rows]) for o in table.left_out),
        added=frozenset(places[at] for at in table.added),
    )


def _check_columns(tables: Sequence[Table], names: Sequence[str], spec: TableSpec) -> None:
    """Refuse a part that lacks a column which the manifest names and another part has."""
    for title in spec.names:
        found = [bool(columns_named(table.header, title)) for table in tables]
        if any(found) and not all(found):
            name, titles = names[found.index(False)], tables[found.index(False)].header
            raise DataError(
                f"There is no column {quoted(title)} in {name}, which has {listed(titles)}."
                " Rename its column, or narrow `file` or `sheet` to leave it out."
            )


def _check_percentages(tables: Sequence[Table], names: Sequence[str], measured: list[int]) -> None:
    """Beside 12%, a plain 0.12 may be the same or a hundredth of it."""
    for column in measured:
        parts: dict[bool, str] = {}  # the first with percentages, and the first without
        for table, name in zip(tables, names, strict=True):
            entries = map(read_cell, table.top(column, 30))
            if entry := next((e for e in entries if e.has_digits and e.with_point != 0), None):
                parts.setdefault(entry.symbol == "%", name)
        if len(parts) > 1:
            raise DataError(
                f"{quoted(tables[0].name(column))} is in percent in {parts[True]}, but holds plain"
                f" numbers in {parts[False]}, which may be percentages or shares of one. Write them"
                " alike in every file."
            )


def _reading(tables: Sequence[Table], files: int) -> dict[str, str]:
    noun = "sheet" if len(tables) > files else "file"
    reading = {"combined": f"{len(tables):,} {noun if len(tables) == 1 else noun + 's'}"}
    for matter in dict.fromkeys(matter for table in tables for matter in table.reading):
        ways = dict.fromkeys(t.reading[matter] for t in tables if matter in t.reading)
        reading[matter] = ", ".join(ways) if len(ways) <= 5 else f"{len(ways):,} different"
    return reading


def _part_units(tables: Sequence[Table]) -> tuple[dict[int, str], ...]:
    """Give the units that each part states, unless all have the same titles and line of units."""
    if all((t.header, t.units) == (tables[0].header, tables[0].units) for t in tables):
        return ()
    return tuple(
        {at: unit for at, (unit, sure) in enumerate(map(unit_in_title, t.header)) if sure} | t.units
        for t in tables
    )


def _in_common(facts: Sequence[dict[int, _Value]]) -> dict[int, _Value]:
    """Keep what every part says alike about a column."""
    return {at: fact for at, fact in facts[0].items() if all(f.get(at) == fact for f in facts)}


def _ambiguities(tables: Sequence[Table], names: Sequence[str]) -> tuple[Ambiguity, ...]:
    """`header` and `rows` hold for every part, so a line is offered only if it suits them all."""
    answers = [[ambiguity.answers for ambiguity in table.ambiguities] for table in tables]
    if answers.count(answers[0]) == len(tables):
        return tuple(replace(a, finding=f"{names[0]}: {a.finding}") for a in tables[0].ambiguities)
    at = next(at for at, table in enumerate(tables) if table.ambiguities)
    *_, (case, keys) = answers[at][0].items()
    remedy = "`rows` would hold for the others too, so delete there what is no data."
    finding = f"{names[at]}: {tables[at].ambiguities[0].finding} {remedy}"
    return (Ambiguity(finding, {case: keys}, likely=False),)
