"""Spreadsheets: which sheet holds the column, and its rows."""

import io
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...errors import DataError, did_you_mean
from ...model.names import label_of
from ..extent.crosstab import unpivot
from ..extent.header import Header, TableSpec, find_header
from ..extent.rows import data_rows
from ..notation import Cell, is_measurement, listed, quoted
from ..table import Table, columns_named
from .files import explaining
from .formatting import Formatting, Range, check_extent, read_formatting
from .number_formats import as_shown

_Grid = list[list[Cell]]
_DAMAGE = "It cannot be read as a workbook", "Open it and save it again, without any password."


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._is_ods = content.startswith(b"PK") and b"META-INF/manifest.xml" in content[-(2**16) :]
        with explaining(*_DAMAGE):
            # Calamine fills every sheet of an ods file as it opens it, so sizes are checked first.
            self._formatting = read_formatting(content)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.is_visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
        self._grids: dict[str, _Grid] = {}

    def tables(self, spec: TableSpec) -> list[Table]:
        """Read the sheets that `sheet` names or matches or, without it, the one that is meant."""
        chosen = [] if spec.keys.sheets else [self._only_sheet(spec)]
        for name in spec.keys.sheets:
            found = [
                sheet
                for sheet, header in (self._headers(spec) if "*" in name else {}).items()
                if fnmatchcase(sheet.casefold(), name.casefold())
                and (header.names_found or (header.numeric and self.is_visible[sheet]))
            ]
            if hidden := [sheet for sheet in found if not self.is_visible[sheet]]:
                raise DataError(
                    f"The sheet {quoted(hidden[0])} is hidden, and may be data or a copy of them."
                    " Unhide it, or list the sheets to combine under `sheet`."
                )
            chosen += found or [self._named(name)]
        return [self._table(spec, sheet) for sheet in dict.fromkeys(chosen)]

    def _table(self, spec: TableSpec, sheet: str) -> Table:
        grid, formatting = self.grid(sheet), self._formatting[sheet]
        if start := spec.keys.crosstab:
            # A merged cell labels all the results that it lies over or beside.
            over = [r for r in formatting.merged if r.bottom < start.row and r.left >= start.column]
            beside = [r for r in formatting.merged if r.top >= start.row]
            ranges = [r for r in beside if r.left == r.right < start.column]
            ranges += [r._replace(bottom=r.top) for r in over]
            table = unpivot(_unmerged(grid, ranges), spec)
        elif header := find_header(grid[: spec.depth], spec):
            table = data_rows(_under(header, spec, grid, formatting), header, spec)
        else:
            raise _no_header(f"sheet {quoted(sheet)}")
        epoch = {"day numbers": "from 1904"} if formatting.from_1904 else {}
        hidden = frozenset(row + 1 for row in formatting.hidden)
        return replace(table, reading={"sheet": sheet} | table.reading | epoch, hidden=hidden)

    def grid(self, sheet: str) -> _Grid:
        """Give a sheet's cells as it shows them."""
        if sheet not in self._grids:
            with explaining(*_DAMAGE):
                stored = self._book.get_sheet_by_name(sheet, load_merged_cells=not self._is_ods)
                check_extent(*(stored.end or (0, 0)))
                formatting = self._formatting.setdefault(sheet, Formatting())
                if not self._is_ods:
                    formatting.merged = [Range(*a, *b) for a, b in stored.merged_cell_ranges]
                records = stored.to_python(skip_empty_area=False, preserve_errors=True)
                self._grids[sheet] = _as_shown(records, formatting)
        return self._grids[sheet]

    def _named(self, sheet: str) -> str:
        names = list(self.is_visible)
        if not (matches := columns_named(names, sheet)):
            raise DataError(
                f"There is no sheet {quoted(sheet)}.{did_you_mean(sheet, names)}"
                f" Set `sheet` to one of {listed(names)}."
            )
        return names[matches[0]]

    def _headers(self, spec: TableSpec) -> dict[str, Header]:
        heads = ((name, self.grid(name)[: spec.depth]) for name in self.is_visible)
        return {name: header for name, head in heads if (header := find_header(head, spec))}

    def _only_sheet(self, spec: TableSpec) -> str:
        if not (headers := self._headers(spec)):
            raise _no_header("workbook")
        ranks = {
            name: (h.names_found > 0, h.numeric > 0, h.names_found, self.is_visible[name])
            for name, h in headers.items()
        }
        best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1 and (spec.column is None or headers[best[0]].names_found):
            content = "numbers" if spec.column is None else f"a column {quoted(spec.column)}"
            raise DataError(
                f"Several sheets have {content}: {listed(best)}. Choose one, as in"
                f' sheet = {quoted(best[0])}, or all, with sheet = "*" and combine = true.'
            )
        return best[0]


def _under(header: Header, spec: TableSpec, grid: _Grid, formatting: Formatting) -> Table:
    start, width, measured = len(header.above), len(header.titles), spec.measured(header.titles)
    # A label merged down several rows belongs to each; a measurement is still one value.
    down = (r for r in formatting.merged if start <= r.top < len(grid) and r.left < width)
    labels = [r for r in down if not (r.left in measured and is_measurement(grid[r.top][r.left]))]
    grid = _unmerged(grid, [r._replace(right=r.left) for r in labels])
    rows = [at for at in range(start, len(grid)) if width == 1 or grid[at].count("") < width]
    cells = np.array([grid[at] for at in rows], object).reshape(-1, width)
    table = header.over([pd.Series(c).infer_objects() for c in cells.T], np.array(rows, int) + 1)
    in_percent = (place for place, code in formatting.formats.items() if "%" in code)
    percent = {at for row, at in in_percent if row >= start and str(grid[row][at]).endswith("%")}
    return replace(table, percent=frozenset(percent))


def _as_shown(grid: list[list[Any]], formatting: Formatting) -> _Grid:
    """Turn the stored values into cells, in place. Formulas may lie beyond the last of them."""
    places = [*formatting.uncalculated, *formatting.formats]
    width = max([0, *map(len, grid[:1]), *(column + 1 for _, column in places)])
    grid += [[] for _ in range(len(grid), max((row + 1 for row, _ in places), default=0))]
    for record in grid:
        if record.count("") < len(record):
            record[:] = [cell if isinstance(cell, str | float) else _cell(cell) for cell in record]
        record += [""] * (width - len(record))
    for row, column in formatting.uncalculated:
        grid[row][column] = "#FORMULA NEVER CALCULATED!"
    for (row, column), code in formatting.formats.items():
        if isinstance(value := grid[row][column], float):
            grid[row][column] = as_shown(value, code)
    return grid


def _unmerged(grid: _Grid, ranges: Sequence[Range]) -> _Grid:
    """Repeat the first cell of each range all over it, in a copy."""
    grid = grid.copy()
    for top, left, bottom, right in ranges:
        for row in range(top, min(bottom + 1, len(grid))):
            grid[row] = record = grid[row].copy()
            record[left : right + 1] = grid[top][left : left + 1] * len(record[left : right + 1])
    return grid


def _cell(stored: object) -> Cell:
    if isinstance(stored, CellError):
        return stored.value or "#ERROR!"
    return float(stored) if type(stored) is int else label_of(stored)


def _no_header(subject: str) -> DataError:
    return DataError(
        f"The {subject} is empty, or has no header row. Give the number of its row, as in"
        " header = 1, or 0 for none."
    )
