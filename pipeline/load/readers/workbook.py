"""Spreadsheets: which sheet holds the column, and its rows."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import DataError, did_you_mean
from ...manifest.extent import CellAddress
from ...manifest.labels import label_of
from ...model.samples import Bools
from ..caps import HEAD_ROWS
from ..extent.crosstab import unpivot
from ..extent.header import Header, Outline, Wanted, find_header
from ..notation import Cell, is_measurement, listed, quoted
from ..table import Table, columns_named
from .appearance import Appearance, appearances, check_extent, shown

_Grid = list[list[Cell]]


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._is_ods = content.startswith(b"PK") and b"META-INF/manifest.xml" in content[-(2**16) :]
        with _explaining_damage():
            # Calamine fills every sheet of an ods file as it opens it, so sizes are checked first.
            looks = appearances(content) if content.startswith(b"PK") else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            self._looks = appearances(content) if looks is None else looks
        self._visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
        self._grids: dict[str, _Grid] = {}

    def table(self, wanted: Wanted, sheet: str | None) -> Table:
        name, header = self._choose(wanted, sheet)
        grid, look = self.grid(name), self._looks[name]
        if start := wanted.extent.crosstab:
            table = unpivot(_with_merged_labels(grid, look, start), wanted)
        else:
            table = self._under(header, wanted, grid, look)
        epoch = {"day numbers": "from 1904"} if look.from_1904 else {}
        reading = {"sheet": name} | table.reading | epoch
        return replace(table, reading=reading, hidden=frozenset(row + 1 for row in look.hidden))

    def _under(self, header: Header, wanted: Wanted, grid: _Grid, look: Appearance) -> Table:
        outline = Outline.at(grid[: wanted.depth], header.positions, None)
        start = outline.first_row - 1
        rows = np.arange(start, len(grid))
        if len(outline.header) > 1 and header.positions:
            rows = rows[_in_use(grid, look)[start:]]  # the table would drop the others in any case
        cells = np.array([grid[row] for row in rows], object).reshape(-1, len(outline.header))
        measured = wanted.measured(outline.header)
        for (top, left), (bottom, _) in look.merged:
            # A label merged down several rows belongs to each; a measurement is still one value.
            if start <= top < len(grid) and left < cells.shape[1]:
                cell = grid[top][left]
                if not (left in measured and is_measurement(cell)):
                    cells[slice(*rows.searchsorted([top, bottom + 1])), left] = cell
        table = outline.table(pd.DataFrame(cells).infer_objects(), rows + 1)
        percent = (
            column
            for (row, column), code in look.formats.items()
            if row >= start and "%" in code and str(grid[row][column]).endswith("%")
        )
        return replace(table, percent=frozenset(percent))

    def sheets(self, wanted: Wanted, names: Sequence[str]) -> list[str]:
        """List the sheets of these names. A pattern stands for those that hold data."""
        chosen = []
        for name in names:
            if "*" not in name:
                chosen.append(self._named(name))
                continue
            found = [
                sheet
                for sheet, header in self._headers(wanted, None).items()
                if fnmatchcase(sheet.casefold(), name.casefold())
                and (header.names_found or (header.numeric and self._visible[sheet]))
            ]
            if hidden := [sheet for sheet in found if not self._visible[sheet]]:
                raise DataError(
                    f"The sheet {quoted(hidden[0])} is hidden, and may be data or a copy of them."
                    " Unhide it, or list the sheets to combine under `sheet`."
                )
            chosen += found or [self._named(name)]
        return list(dict.fromkeys(chosen))

    def _named(self, sheet: str) -> str:
        names = list(self._visible)
        if not (matches := columns_named(names, sheet)):
            raise DataError(
                f"There is no sheet {quoted(sheet)}.{did_you_mean(sheet, names)}"
                f" Set `sheet` to one of {listed(names)}."
            )
        return names[matches[0]]

    def sheets_with_numbers(self) -> list[str]:
        heads = {
            name: self.grid(name)[:HEAD_ROWS] for name, shown in self._visible.items() if shown
        }
        return [name for name in heads if any(any(map(is_measurement, row)) for row in heads[name])]

    def _headers(self, wanted: Wanted, sheet: str | None) -> dict[str, Header]:
        names = list(self._visible) if sheet is None else [self._named(sheet)]
        headers = {name: find_header(self.grid(name)[: wanted.depth], wanted) for name in names}
        return {name: header for name, header in headers.items() if header is not None}

    def _choose(self, wanted: Wanted, sheet: str | None) -> tuple[str, Header]:
        headers = self._headers(wanted, sheet)
        if not headers:
            raise DataError(
                f"The {'workbook' if sheet is None else f'sheet {quoted(sheet)}'} is empty, or has"
                " no header row. Give the number of its row, as in header = 1, or 0 for none."
            )
        ranks = {
            name: (
                header.names_found > 0,
                header.numeric > 0,
                header.names_found,
                self._visible[name],
            )
            for name, header in headers.items()
        }
        best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) == 1:
            return best[0], headers[best[0]]
        if wanted.column is None or headers[best[0]].names_found:
            content = "numbers" if wanted.column is None else f"a column {quoted(wanted.column)}"
            raise DataError(
                f"Several sheets have {content}: {listed(best)}."
                f' Choose one, as in sheet = {quoted(best[0])}, or all, with sheet = "*" and'
                " combine = true."
            )
        titles = [title for name in best for title in self.table(wanted, name).header if title]
        raise DataError(
            f"No sheet has a column {quoted(wanted.column)}.{did_you_mean(wanted.column, titles)}"
            f" The columns are {listed(list(dict.fromkeys(titles)))}."
        )

    def grid(self, name: str) -> _Grid:
        if name not in self._grids:
            with _explaining_damage():
                self._grids[name] = self._read(name, self._looks.setdefault(name, Appearance()))
        return self._grids[name]

    def _read(self, name: str, look: Appearance) -> _Grid:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
        check_extent(*(sheet.end or (0, 0)))
        look.merged += [] if self._is_ods else sheet.merged_cell_ranges
        records = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        places = [*look.uncalculated, *look.formats]
        width = max([len(records[0]) if records else 0, *(column + 1 for _, column in places)])
        # Empty rows share one list, since a stray cell may lie a million of them below the table.
        empty: list[Cell] = [""] * width
        grid = [
            [cell if isinstance(cell, str | float) else _typed(cell) for cell in record]
            + empty[len(record) :]
            if record.count("") < len(record)
            else empty
            for record in records
        ]
        for row in {row for row, _ in places}:
            grid += [empty] * (row + 1 - len(grid))
            grid[row] = grid[row].copy()
        for row, column in look.uncalculated:
            grid[row][column] = "#FORMULA NEVER CALCULATED!"
        for (row, column), code in look.formats.items():
            if isinstance(value := grid[row][column], float):
                grid[row][column] = shown(value, code)
        return grid


def _with_merged_labels(grid: _Grid, look: Appearance, start: CellAddress) -> _Grid:
    """Repeat each merged cell that lies wholly over a crosstab's results, or wholly beside them."""
    grid = [list(record) for record in grid]
    for (top, left), (bottom, right) in look.merged:
        is_over = bottom < start.row and left >= start.column
        if is_over or (top >= start.row and right == left < start.column):
            for record in grid[top : top + 1 if is_over else bottom + 1]:
                for column in range(left, min(right + 1, len(record))):
                    record[column] = grid[top][left]
    return grid


def _in_use(grid: _Grid, look: Appearance) -> Bools:
    """Mark the rows that hold a cell, or lie under a merged one."""
    used = np.array([record.count("") < len(record) for record in grid], np.bool_)
    for (top, _), (bottom, _) in look.merged:
        used[top : bottom + 1] = True
    return used


def _typed(cell: object) -> Cell:
    if isinstance(cell, CellError):
        return cell.value or "#ERROR!"
    return float(cell) if type(cell) is int else label_of(cell)


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except PasswordError:
        raise DataError("The workbook has a password. Save a copy without one.") from None
    except Exception as error:  # the readers of zip, XML and xls each have errors of their own
        raise DataError(
            f"It cannot be read as a workbook ({error}). If it is one, open it and save it again;"
            " if it is a zip archive, unpack it."
        ) from None
