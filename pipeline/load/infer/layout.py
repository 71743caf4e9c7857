"""Guesses at where a table stands: a crosstab, titles like numbers, or a header of several rows."""

import re
from collections import Counter
from collections.abc import Sequence

from ...manifest.extent import CellAddress
from ...manifest.labels import label_of
from ..clean.unit_names import is_unmistakable
from ..extent.crosstab import repeats_titles
from ..extent.header import Wanted, find_header, joined_titles
from ..notation import is_datum, is_measurement
from ..roles import titles
from ..table import Record, filled
from ..tripwires.extent import form_of
from ..tripwires.pooling import SUBSTANCE
from .measures import PERIODS

Guess = tuple[str, object, str]  # a key, its value and the reason
_Grid = list[list[str]]
_JOINED = "only together do these rows name each column"
_TOP_ROWS = 40
_ABOUT_A_SAMPLE = titles.words("depth date time sample lab location id number no matrix type")


def guess_layout(records: Sequence[Record]) -> Guess | None:
    width = max(map(len, records), default=0)
    grid = [[label_of(cell).strip() for cell in row] + [""] * (width - len(row)) for row in records]
    sizes = sorted(len(filled(row)) for row in grid if any(row))
    if not sizes or (usual := sizes[len(sizes) // 2]) < 2:
        return None
    first = next(at for at, row in enumerate(grid) if 2 * len(filled(row)) > usual)
    found = find_header(records, Wanted(None))
    header = found.positions[0] if found and found.positions else None
    if _has_numbers_for_titles(grid, first) and (header is None or header < first):
        header = first
    start = _under_titles(grid)
    if start and not _names_measures(grid, start) and (names := _row_of_analytes(grid, start)):
        return "header", [names, start.row], _JOINED
    if start := start or (None if header is None else _transposed(grid, header)):
        return "crosstab", str(start), "samples stand in columns, and this is the first result"
    if header is None:
        return "header", 0, "no row holds titles"
    if len(rows := _joined_rows(grid, header)) > 1:
        return "header", [row + 1 for row in rows], _JOINED
    is_found = found is not None and found.positions == (header,)
    return None if is_found else ("header", header + 1, "these titles only look like numbers")


def _has_numbers_for_titles(grid: _Grid, row: int) -> bool:
    """Tell years, percentiles or wavelengths over the columns from a first row of data."""
    numbers = {at: cell for at, cell in enumerate(grid[row]) if is_datum(cell)}
    below = [other for other in grid[row + 1 : row + 10] if any(other)]

    def style(cell: str) -> str:
        return "year" if re.fullmatch(PERIODS["%Y"], cell) else re.sub(r"[\d.,<> -]", "", cell)

    unlike = [
        all(style(cell) != style(other[at]) for other in below) for at, cell in numbers.items()
    ]
    steps = [float(cell) for cell in numbers.values() if re.fullmatch(r"\d+(\.\d+)?", cell)]
    is_series = len(steps) > 3 and steps == sorted({*steps}) and not is_datum(grid[row][0])
    if is_series and below:
        is_series = sum(any(other[at] for other in below) for at in numbers) > 3
    return bool(below and numbers) and (2 * sum(unlike) > len(unlike) or is_series)


def _under_titles(grid: _Grid) -> CellAddress | None:
    """Find a row such as Analyte, Unit that is empty over the results, or says Result, Q there."""
    for at, row in enumerate(grid[:_TOP_ROWS]):
        if not any(row) or any(map(is_measurement, row)):
            continue
        end = max(column for column, cell in enumerate(row) if cell) + 1
        repeating = (left for left in range(1, min(end, 12)) if repeats_titles(row[left:end]))
        left = next(repeating, end)
        labels = [above for above in grid[:at] if len(filled(above[left:])) > 1]
        is_section = left == 1 == end and all(above[0] for above in labels)
        is_data = any(is_measurement(above[0]) or above[0] == row[0] != "" for above in labels)
        is_named = left < end or all(not any(a[: left - 1]) or not any(a[1:left]) for a in labels)
        results = filled([cell for below in grid[at + 1 : at + 6] for cell in below[left:]])
        has_results = 3 * sum(map(is_measurement, results)) > len(results)
        if 0 < len(labels) <= 12 and has_results and is_named and not (is_section or is_data):
            return CellAddress(at + 1, left)
    return None


def _transposed(grid: _Grid, header: int) -> CellAddress | None:
    """Find a table with a row for each thing measured, and a column for each sample."""
    names, rows = grid[header], [row for row in grid[header + 1 :] if any(row[1:])]
    results = [
        at
        for at, name in enumerate(names)
        if at
        and 2 * sum(is_measurement(row[at]) for row in rows) > sum(bool(row[at]) for row in rows)
        if not (
            titles.has(name, titles.STANDARD | titles.LIMIT | {"cas", "level"})
            or is_unmistakable(name)
        )
    ]
    if len(results) < 3 or any(
        titles.is_result(names[at]) or SUBSTANCE.search(names[at]) for at in results
    ):
        return None
    left = results[0]
    top = header + 1
    while top < len(grid) - 1 and any(grid[top][left:]):
        label = next(filter(None, reversed(grid[top][:left])), "")
        is_numeric = 2 * sum(map(is_measurement, grid[top][left:])) > len(filled(grid[top][left:]))
        if is_numeric and not ({*titles.words_of(label)} & _ABOUT_A_SAMPLE):
            break
        top += 1
    labels = [" ".join(row[:left]) for row in grid[top:] if any(row[left:])]
    if len(labels) < 2 or len(set(labels)) < 0.9 * len(labels):
        return None
    ((_, alike),) = Counter(form_of(names[at]) for at in results).most_common(1)
    has_labels = 2 * alike > len(results) > 3 and top > header + 1
    start = CellAddress(top, left)
    return start if has_labels or _names_measures(grid, start) else None


def _names_measures(grid: _Grid, start: CellAddress) -> bool:
    """Tell left columns that say what each row measures: by a title, by names or by units."""
    above = [cell for row in grid[: start.row] for cell in row[: start.column]]
    body = [row[: start.column] for row in grid[start.row :] if any(row[start.column :])]
    units = {cell for row in body for cell in row if is_unmistakable(cell)}
    is_titled = any(titles.has(cell, titles.ANALYTE) and len(cell) < 30 for cell in above)
    substances = sum(any(map(SUBSTANCE.search, row)) for row in body)
    return is_titled or len(units) > 1 or 3 * substances > len(body)


def _row_of_analytes(grid: _Grid, start: CellAddress) -> int | None:
    """Where the rows are samples, find the row above that names what each column holds."""
    rows = {at + 1: filled(row[start.column :]) for at, row in enumerate(grid[: start.row - 1])}
    words = {
        at: {str(c) for c in cells if re.search(r"[^\W\d]{2}", str(c))}
        for at, cells in rows.items()
    }
    best = max(words, key=lambda at: len(words[at]))
    is_named = 3 * sum(bool(SUBSTANCE.search(word)) for word in words[best]) >= len(words[best]) > 0
    return best if is_named and not any(grid[start.row - 1][start.column :]) else None


def _joined_rows(grid: _Grid, header: int) -> list[int]:
    """Take in the rows next to the header for as long as they tell more columns apart."""
    rows = [header]

    def named(chosen: list[int]) -> int:
        uses = Counter(joined_titles(grid, chosen))
        return sum(count == 1 for title, count in uses.items() if title)

    for _ in range(3):
        for row in (rows[0] - 1, rows[-1] + 1):
            cells = filled(grid[row]) if 0 <= row < len(grid) else []
            is_wordy = len(cells) > 1 and not any(
                map(is_datum, cells if row > header else cells[:1])
            )
            may_be_data = row > header and not any(is_unmistakable(str(cell)) for cell in cells)
            if is_wordy and named(sorted([row, *rows])) > named(rows) + may_be_data:
                rows = sorted([row, *rows])
    return rows
