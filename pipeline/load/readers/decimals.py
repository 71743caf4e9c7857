"""Which mark is the decimal one. "1,5" shows it; "1,250" does not."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ..notation import Cell, Entry, read_cell
from ..table import Table

_COLUMNS_CONSULTED = 50


def is_ambiguous(entry: Entry) -> bool:
    return abs(entry.with_point - entry.with_comma) > 0


def proven_mark(entries: Iterable[Entry]) -> str | None:
    """Return the mark under which more of the cells are numbers."""
    votes = Counter(
        "," if math.isnan(entry.with_point) else "."
        for entry in entries
        if math.isnan(entry.with_point) != math.isnan(entry.with_comma)
    )
    return votes.most_common(1)[0][0] if votes else None


def likely_mark(table: Table, column: int, cells: list[Cell]) -> str | None:
    """Settle cells such as "1,250" by the rest of the file, or return None if it cannot."""
    texts = [str(cell) for cell in cells if is_ambiguous(read_cell(cell))]
    written = {"," if "," in text else "." for text in texts}
    if len(written) != 1:
        return None
    mark = written.pop()
    consulted = range(min(len(table.header), _COLUMNS_CONSULTED))
    elsewhere = {proven_mark(map(read_cell, table.top(other))) for other in consulted} - {None}
    if elsewhere == {mark}:
        # In a comma-separated file a quoted "1,5" is too rare to vouch for another column.
        return mark if mark == "." or table.separator != "," else None
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    customary = {",": ".", ";": ","}.get(table.separator or "")
    if customary != mark and elsewhere == {customary}:
        return customary
    if mark == ".":
        return "." if customary == "." or not (customary or elsewhere) else None
    # 950 beside "1,250": a format with three decimals would have written "950,000".
    hundreds = any(re.fullmatch(r"\s*-?\d{3}\s*", str(cell)) for cell in cells)
    padded = any(text.rstrip().endswith("0") for text in texts)
    return "." if hundreds and padded and customary != "," and "," not in elsewhere else None
