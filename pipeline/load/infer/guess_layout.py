"""Guesses at where a table stands: a crosstab, titles like numbers, or a header of several rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from ...manifest.source_keys import CellAddress
from ...model.names import label_of
from ..ambiguity import Keys
from ..clean.unit_names import is_unmistakable
from ..extent.crosstab import repeats_titles
from ..extent.header import TableSpec, find_header, joined_titles
from ..notation import is_datum, is_measurement
from ..roles import titles
from ..table import Record, filled
from ..tripwires.extent import form_of
from ..tripwires.pooling import SUBSTANCE
from .guess_measures import PERIODS

_Grid = list[list[str]]
_JOINED = "only together do these rows name each column"
_TOP_ROWS = 40
_ABOUT_AN_ANALYTE = titles.STANDARD | titles.LIMIT | {"cas", "level"}
_ABOUT_A_SAMPLE = titles.words("depth date time sample lab location id number no matrix type")


def guess_layout(records: Sequence[Record]) -> tuple[Keys, str]:
    """Give the keys that say where the table stands, if it needs any, and the reason for them."""
    width = max(map(len, records), default=0)
    grid = [[label_of(cell).strip() for cell in row] + [""] * (width - len(row)) for row in records]
    sizes = sorted(len(filled(row)) for row in grid if any(row))
    if not sizes or (usual := sizes[len(sizes) // 2]) < 2:
        return {}, ""
    first = next(at for at, row in enumerate(grid) if 2 * len(filled(row)) > usual)
    found = find_header(records, TableSpec(None))
    header = unaided = found.positions[0] if found and found.positions else None
    if _has_numbers_for_titles(grid[first:]) and (header is None or header < first):
        header = first
    start = _under_titles(grid)
    if start and not any(grid[start.row - 1][start.column :]):
        # The rows may be the samples instead, under a row that names substances.
        for at, row in enumerate(grid[: start.row - 1]):
            names = {cell for cell in row[start.column :] if re.search(r"[^\W\d]{2}", cell)}
            if 3 * sum(bool(SUBSTANCE.search(name)) for name in names) >= len(names) > 1:
                return {"header": [at + 1, start.row]}, _JOINED
    if start is None and header is not None:
        start = _transposed(grid, header)
    if start:
        return {"crosstab": str(start)}, "samples stand in columns, and this is the first result"
    if header is None:
        return {"header": 0}, "no row holds titles"
    if len(rows := _joined_rows(grid, header)) > 1:
        return {"header": [row + 1 for row in rows]}, _JOINED
    keys = {} if header == unaided else {"header": header + 1}
    return keys, "these titles only look like numbers"


def _has_numbers_for_titles(grid: _Grid) -> bool:
    """Tell years, percentiles or wavelengths over the columns from a first row of data."""
    row, *below = filter(any, grid[:10])
    numbers = {at: cell for at, cell in enumerate(row) if is_datum(cell)}

    def style(cell: str) -> str:
        return "year" if re.fullmatch(PERIODS["%Y"], cell) else re.sub(r"[\d.,<> -]", "", cell)

    unlike = sum(all(style(cell) != style(r[at]) for r in below) for at, cell in numbers.items())
    steps = [float(cell) for cell in numbers.values() if re.fullmatch(r"\d+(\.\d+)?", cell)]
    is_series = len(steps) > 3 and steps == sorted({*steps}) and not is_datum(row[0])
    return bool(below) and (2 * unlike > len(numbers) or is_series)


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
        for at, column in enumerate(zip(*rows, strict=True))
        if at and _are_numbers(column)
        if not (titles.has(names[at], _ABOUT_AN_ANALYTE) or is_unmistakable(names[at]))
    ]
    named = (titles.is_result(names[at]) or SUBSTANCE.search(names[at]) for at in results)
    if len(results) < 3 or any(named):
        return None
    top, left = header + 1, results[0]
    for row in takewhile(lambda row: any(row[left:]), grid[top:-1]):
        label = next(filter(None, reversed(row[:left])), "")
        if _are_numbers(row[left:]) and not titles.has(label, _ABOUT_A_SAMPLE):
            break
        top += 1
    labels = [tuple(row[:left]) for row in grid[top:] if any(row[left:])]
    if len(labels) < 2 or len(set(labels)) < 0.9 * len(labels):
        return None
    # The left columns must say what is measured, or else the rows above describe a series.
    above = [cell for row in grid[:top] for cell in row[:left] if len(cell) < 30]
    alike = max(Counter(form_of(names[at]) for at in results).values())
    signs = (
        any(titles.has(cell, titles.ANALYTE) for cell in above),
        len({cell for row in labels for cell in row if is_unmistakable(cell)}) > 1,
        3 * sum(any(map(SUBSTANCE.search, row)) for row in labels) > len(labels),
        2 * alike > len(results) > 3 and top > header + 1,
    )
    return CellAddress(top, left) if any(signs) else None


def _are_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_measurement, cells)) > len(filled(cells))


def _joined_rows(grid: _Grid, header: int) -> list[int]:
    """Take in the rows next to the header for as long as they tell more columns apart."""
    rows = [header]

    def named(chosen: list[int]) -> int:
        uses = Counter(joined_titles(grid, chosen))
        return sum(count == 1 for title, count in uses.items() if title)

    for _ in range(3):
        for row in (rows[0] - 1, rows[-1] + 1):
            cells = filled(grid[row]) if 0 <= row < len(grid) else []
            has_data = any(map(is_datum, cells if row > header else cells[:1]))
            may_be_data = row > header and not any(is_unmistakable(str(cell)) for cell in cells)
            gain = named(sorted([row, *rows])) - named(rows) if len(cells) > 1 else 0
            if gain > may_be_data and not has_data:
                rows = sorted([row, *rows])
    return rows
