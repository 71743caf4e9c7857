"""A crosstab as a table: each cell of results becomes a row, labelled from its left and above."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest.source_keys import RESULT
from ...model.names import MEASURE, folded, label_of
from ..caps import MAX_ROWS, check_count
from ..notation import Cell, is_measurement
from ..table import LeftOut, Record, Table, filled, is_empty
from .header import TableSpec

_RESULT_TITLE = re.compile(r"result|res$|conc|value|q$|qual")
_HEADING = "heading"  # for a row above that nothing names


def unpivot(grid: Sequence[Record], spec: TableSpec) -> Table:
    """Make a row of each result. The results of one row of the file share its number."""
    start, span = spec.keys.crosstab, spec.keys.rows
    assert start is not None
    top, left = start
    in_use = [at + 1 for at in range(top, len(grid)) if not is_empty(grid[at])]
    headings = [row for row in in_use if is_empty(grid[row - 1][left:])]
    rows = sorted({*in_use} - {*headings})
    left_out = [LeftOut("a heading or note without results", headings)]
    if span:
        left_out.append(LeftOut(span.reason, [row for row in rows if not span.holds(row)]))
        rows = list(filter(span.holds, rows))
    if not rows:
        raise DataError(f"There are no results from {start} on. Correct `crosstab`.")
    width = max(len(grid[row - 1]) for row in rows) + 1  # an empty column, for what a block lacks
    above = [[label_of(cell).strip() for cell in _padded(row, width)] for row in grid[:top]]
    cells: Any = np.array([_padded(grid[row - 1], width) for row in rows], object)

    titled = _title_row(above, left)
    titles = [""] * width if titled is None else above[titled]
    blocks = [b for b in _blocks(titles, left) if not is_empty(cells[:, [*b.values()]].flat)]
    check_count(len(rows) * len(blocks), MAX_ROWS, "cells of results")
    labelling = [row for at, row in enumerate(above) if at != titled and any(row[left:])]
    names = [next(filter(None, reversed(row[:left])), _HEADING) for row in labelling]
    fills_left = labelling and left > 1 and all(labelling[-1][:left]) and any(cells[:, left - 1])
    if titled is None and fills_left:
        names[-1] = _HEADING  # as in Analyte, Unit, MW-1, MW-2
        titles = titles if MEASURE in map(folded, spec.others) else labelling[-1]

    columns: list[tuple[str, Sequence[Cell]]] = []
    for at in range(left):
        if titles[at] or not is_empty(cells[:, at]):
            columns.append((titles[at] or MEASURE, cells[:, at].repeat(len(blocks))))
    for name, row in zip(names, labelling, strict=True):
        columns.append((name.rstrip(":"), _labels(row, blocks) * len(rows)))
    for name in dict.fromkeys(name for block in blocks for name in block):
        columns.append((name, cells[:, [block.get(name, -1) for block in blocks]].ravel()))
    return Table(
        _numbered([name for name, _ in columns]),
        [pd.Series(column).infer_objects() for _, column in columns],
        np.repeat(rows, len(blocks)),
        {"crosstab": f"{len(rows):,} rows by {len(blocks):,} columns, from {start}"},
        left_out=tuple(omitted for omitted in left_out if omitted.rows),
    )


def _title_row(above: Sequence[Sequence[str]], left: int) -> int | None:
    """Find the row that titles the left columns: empty over the results, or Result, Q, Result."""
    ranks = {}
    for at, row in enumerate(above):
        titles = len(filled(row[:left]))
        is_of_the_sheet = titles < left and any(any(later[left:]) for later in above[at + 1 :])
        if repeats_titles(row[left:]) or (titles and not any(row[left:]) and not is_of_the_sheet):
            ranks[at] = any(row[left:]), titles, at  # a section's heading may stand under it
    return max(ranks, key=ranks.__getitem__, default=None)


def repeats_titles(over: Sequence[str]) -> bool:
    """Tell Result, Q, Result, Q from labels such as Valley, Valley, Ridge, Ridge."""
    titles = [folded(title) for title in over if title]
    if not (over and over[0] and titles[0] in titles[1:]) or any(map(is_measurement, titles)):
        return False
    period = titles[: titles.index(titles[0], 1)]
    is_regular = len({*titles}) == 1 or 1 < len(period) == len({*period})
    return is_regular and len({*titles}) <= 8 and any(map(_RESULT_TITLE.match, titles))


def _blocks(titles: Sequence[str], left: int) -> list[dict[str, int]]:
    """Give each column of results with those after it that describe it, such as Q and MDL."""
    blocks: list[dict[str, int]] = []
    for at in range(left, len(titles)):
        if folded(titles[at]) == folded(titles[left]):
            blocks.append({RESULT: at})
        elif titles[at]:
            known = (name for name in blocks[0] if folded(name) == folded(titles[at]))
            blocks[-1][next(known, titles[at])] = at
    return blocks


def _labels(row: Sequence[str], blocks: list[dict[str, int]]) -> list[Cell]:
    """A label may stand anywhere over its block. Written once, it holds for the next blocks too."""
    labels = [next(filter(None, (row[at] for at in block.values())), "") for block in blocks]
    given = list(filter(None, labels))
    if labels[0] and len(set(given)) == len(given) and 1 < len(given) <= len(labels) / 2:
        for at in range(1, len(labels)):
            labels[at] = labels[at] or labels[at - 1]
    return [*labels]


def _padded(record: Record, width: int) -> list[Cell]:
    return [*record[:width], *[""] * (width - len(record))]


def _numbered(names: list[str]) -> list[str]:
    """Tell repeated names apart: measure, measure 2."""
    uses: Counter[str] = Counter()
    numbered = []
    for name in names:
        uses[folded(name)] += 1
        numbered.append(name if uses[folded(name)] == 1 else f"{name} {uses[folded(name)]}")
    return numbered
