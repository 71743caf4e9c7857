"""Files or sheets as one table, each read in its own dialect."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest.labels import folded
from ...model.messages import Note
from ...model.origins import SourcePart
from ..ambiguity import Ambiguity
from ..caps import MAX_ROWS, check_count
from ..clean.unit_names import unit_in_title
from ..extent.header import Wanted
from ..notation import Cell, listed, quoted, read_cell
from ..table import LeftOut, Table, columns_named
from .decimals import is_ambiguous, proven_mark
from .files import DataFile

_Value = TypeVar("_Value")
_Key = tuple[str, int]  # a column's name, and how often the header had it before
_SWAP_MARKS = str.maketrans(".,", ",.")
_ROWS_CONSULTED = 30


class Piece(NamedTuple):
    file: DataFile
    table: Table


def combined(pieces: Sequence[Piece], wanted: Wanted, several: bool, decimal: str | None) -> Table:
    """Stack the tables by their columns' names. `several` tells files from one file's sheets."""
    tables = [piece.table for piece in pieces]
    check_count(sum(len(table.rows) for table in tables), MAX_ROWS, "rows")
    sheets = [table.reading.get("sheet", "") for table in tables]
    files = [piece.file.name for piece in pieces]
    names = [
        ", ".join(filter(None, [file if several else "", sheet and f"sheet {quoted(sheet)}"]))
        or file
        for file, sheet in zip(files, sheets, strict=True)
    ]
    _check_columns(tables, names, wanted)
    _check_percentages(tables, names, wanted)
    if decimal is None:
        tables = _with_one_mark(tables, names, wanted)

    places: dict[_Key, int] = {}
    moves = [
        [places.setdefault(key, len(places)) for key in _keys(table, wanted)] for table in tables
    ]
    header = [""] * len(places)
    for table, move in zip(tables[::-1], moves[::-1], strict=True):
        for at, title in zip(move, table.header, strict=True):
            header[at] = title
    frame = _stacked(tables, moves, len(header))
    source = np.repeat(np.arange(len(tables)), [len(table.rows) for table in tables])
    for title, labels in (("file", files), ("sheet", sheets)):
        if any(labels) and not columns_named(header, title):
            frame[len(header)] = pd.Categorical(labels).take(source)
            header.append(title)

    offsets = np.cumsum([0, *(table.last_row for table in tables)]).tolist()[:-1]
    shifted = list(zip(tables, offsets, strict=True))
    separators = {table.separator for table in tables}
    return Table(
        header,
        frame,
        np.concatenate([table.rows + offset for table, offset in shifted]),
        _reading(tables, len(set(files))),
        separators.pop() if len(separators) == 1 else None,
        hidden=frozenset(row + offset for table, offset in shifted for row in table.hidden),
        percent=frozenset(
            move[at] for t, move in zip(tables, moves, strict=True) for at in t.percent
        ),
        units=_shared([table.units for table in tables], moves),
        part_units=_part_units(tables, moves),
        detection_limits=_shared([table.detection_limits for table in tables], moves),
        left_out=_left_out(shifted),
        ambiguities=_doubts(tables, names),
        typed=all(table.typed for table in tables),
        notes=_notes(tables, names),
        parts=tuple(
            SourcePart(name, piece.file.sha256, offset, piece.table.reading)
            for name, piece, offset in zip(names, pieces, offsets, strict=True)
        ),
        added=frozenset(range(len(places), len(header))).union(
            move[at] for t, move in zip(tables, moves, strict=True) for at in t.added
        ),
    )


def _check_columns(tables: Sequence[Table], names: Sequence[str], wanted: Wanted) -> None:
    """Refuse a part that lacks a column which the manifest names and another part has."""
    headers = {
        tuple(table.header): name for table, name in zip(tables[::-1], names[::-1], strict=True)
    }
    for title in filter(None, (wanted.column, *wanted.measures, *wanted.others)):
        lacking = [header for header in headers if not columns_named(header, title)]
        if 0 < len(lacking) < len(headers):
            raise DataError(
                f"There is no column {quoted(title)} in {headers[lacking[-1]]}, which has"
                f" {listed(list(filter(None, lacking[-1])))}. Rename its column, or narrow `file`"
                " or `sheet` to leave it out."
            )


def _check_percentages(tables: Sequence[Table], names: Sequence[str], wanted: Wanted) -> None:
    """Beside 12%, a plain 0.12 may be the same or a hundredth of it."""
    first: dict[tuple[str, bool], str] = {}
    for table, name in zip(tables, names, strict=True):
        keys = _keys(table, wanted)
        for at in wanted.measured(table.header):
            entries = map(
                read_cell, table.pick(at, np.arange(len(table.rows))[:_ROWS_CONSULTED]).distinct
            )
            if entry := next((e for e in entries if e.has_digits and e.with_point != 0), None):
                first.setdefault((keys[at][0], entry.symbol == "%"), name)
    for (title, is_percent), name in first.items():
        if is_percent and (plain := first.get((title, False))):
            raise DataError(
                f"{quoted(title)} is in percent in {name}, but holds plain numbers in {plain},"
                " which may be percentages or shares of one. Write them alike in every file."
            )


def _keys(table: Table, wanted: Wanted) -> list[_Key]:
    """A column that the manifest names by one line of its title may differ in the others."""
    titles = list(map(folded, table.header))
    for name in filter(None, (wanted.column, *wanted.measures, *wanted.others)):
        if len(found := columns_named(table.header, name)) == 1 and "\n" in table.header[found[0]]:
            titles[found[0]] = folded(name)
    return [(title, titles[:at].count(title)) for at, title in enumerate(titles)]


def _stacked(tables: Sequence[Table], moves: Sequence[list[int]], width: int) -> pd.DataFrame:
    columns = {}
    for at in range(width):
        parts = [
            table.columns[move.index(at)] if at in move else pd.Series("", table.frame.index, "str")
            for table, move in zip(tables, moves, strict=True)
        ]
        columns[at] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    return pd.DataFrame(columns, copy=False)


def _with_one_mark(tables: list[Table], names: Sequence[str], wanted: Wanted) -> list[Table]:
    """Where the parts differ in their decimal mark, write them all with a point.

    A part that does not show its mark has that of the others with the same separator.
    """
    marks = [_mark(table, wanted) for table in tables]
    for at, table in enumerate(tables):
        if marks[at] is None and (unsure := _ambiguous(table, wanted)):
            alike = {
                m for m, t in zip(marks, tables, strict=True) if t.separator == table.separator
            }
            if len(alike - {None}) == 1:
                marks[at] = (alike - {None}).pop()
            elif table.separator == "," and "," not in unsure:
                marks[at] = "."
            elif any(marks):
                raise DataError(
                    f"The decimal mark is not clear in {names[at]}, which has {quoted(unsure)}."
                    " Save the files alike, and set `decimal`."
                )
    if not {".", ","} <= set(marks):
        return tables
    return [_with_points(t, wanted) if m == "," else t for t, m in zip(tables, marks, strict=True)]


def _mark(table: Table, wanted: Wanted) -> str | None:
    for rows in (_ROWS_CONSULTED, len(table.rows)):
        cells = (table.columns[at].array[:rows].tolist() for at in wanted.measured(table.header))
        entries = (read_cell(cell) for column in cells for cell in column if isinstance(cell, str))
        if mark := proven_mark(entries):
            return mark
    return None


def _ambiguous(table: Table, wanted: Wanted) -> str | None:
    cells = (cell for at in wanted.measured(table.header) for cell in table.top(at))
    return next((str(cell) for cell in cells if is_ambiguous(read_cell(cell))), None)


def _with_points(table: Table, wanted: Wanted) -> Table:
    def rewritten(cell: Cell) -> Cell:
        is_number = isinstance(cell, str) and read_cell(cell).has_digits
        return str(cell).translate(_SWAP_MARKS) if is_number else cell

    frame = table.frame.copy(deep=False)
    for at in set(range(len(table.header))) - set(wanted.grouped(table.header)):
        if any(rewritten(cell) != cell for cell in table.cells(at).distinct):
            cells = table.cells(at)
            frame[at] = pd.Series(list(map(rewritten, cells.distinct))).array.take(cells.codes)
    return replace(table, frame=frame)


def _reading(tables: Sequence[Table], files: int) -> dict[str, str]:
    ways: dict[str, dict[str, None]] = {}
    for table in tables:
        for matter, way in table.reading.items():
            ways.setdefault(matter, {})[way] = None
    noun = "sheet" if len(tables) > files else "file"
    return {"combined": f"{len(tables):,} {noun if len(tables) == 1 else noun + 's'}"} | {
        matter: ", ".join(found) if len(found) <= 5 else f"{len(found):,} different"
        for matter, found in ways.items()
    }


def _part_units(tables: Sequence[Table], moves: Sequence[list[int]]) -> tuple[dict[int, str], ...]:
    """Give the units that each part states, unless all have the same titles and line of units."""
    if all((t.header, t.units) == (tables[0].header, tables[0].units) for t in tables):
        return ()
    stated = []
    for table, move in zip(tables, moves, strict=True):
        in_titles = enumerate(map(unit_in_title, table.header))
        units = {at: unit for at, (unit, sure) in in_titles if sure} | table.units
        stated.append({move[at]: unit for at, unit in units.items()})
    return tuple(stated)


def _shared(facts: Sequence[dict[int, _Value]], moves: Sequence[list[int]]) -> dict[int, _Value]:
    """Keep what every part says alike about a column."""
    first, *others = (
        {move[at]: fact for at, fact in own.items()} for own, move in zip(facts, moves, strict=True)
    )
    return {at: fact for at, fact in first.items() if all(o.get(at) == fact for o in others)}


def _left_out(shifted: Sequence[tuple[Table, int]]) -> tuple[LeftOut, ...]:
    found: dict[tuple[str, str | None], tuple[list[int], list[Cell]]] = {}
    for table, offset in shifted:
        for omitted in table.left_out:
            rows, cells = found.setdefault((omitted.reason, omitted.remedy), ([], []))
            rows += [row + offset for row in omitted.rows]
            cells += omitted.cells
    return tuple(LeftOut(reason, *kept, remedy) for (reason, remedy), kept in found.items())


def _doubts(tables: Sequence[Table], names: Sequence[str]) -> tuple[Ambiguity, ...]:
    """`header` and `rows` hold for every part, so a line is offered only if it suits them all."""
    doubting = [
        (name, table) for name, table in zip(names, tables, strict=True) if table.ambiguities
    ]
    if not doubting:
        return ()
    name, doubts = doubting[0][0], doubting[0][1].ambiguities
    if all(
        [own.answers for own in t.ambiguities] == [own.answers for own in doubts] for t in tables
    ):
        return tuple(replace(doubt, finding=f"{name}: {doubt.finding}") for doubt in doubts)
    *_, (case, keys) = doubts[0].answers.items()
    remedy = "`rows` would hold for the others too, so delete there what is no data."
    return (Ambiguity(f"{name}: {doubts[0].finding} {remedy}", {case: keys}, likely=False),)


def _notes(tables: Sequence[Table], names: Sequence[str]) -> tuple[Note, ...]:
    """Keep the first note of each kind."""
    notes: dict[str, Note] = {}
    for table, name in zip(tables, names, strict=True):
        for own in table.notes:
            placed = own.values | {"row": f"{own.values['row']} of {name}"}
            notes.setdefault(own.code, replace(own, values=placed))
    return tuple(notes.values())
