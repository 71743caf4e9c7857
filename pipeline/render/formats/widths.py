"""The widths of a table's columns on paper. WeasyPrint finds them itself at twice the cost."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..document import Column
from ..figures.fonts import text_width

PAGE_WIDTH = 660  # pixels
FONT_SIZE = 10.8  # as in the style sheet
_PADDING = 7


def fitted(columns: Sequence[Column]) -> tuple[list[int], float]:
    """Give each column's width, and the size of type at which no word has to break.

    Text gets the room that it needs, and wraps where it must. Pictures take what is left.
    """
    least, most = np.transpose([_width_range(column) for column in columns])
    room = PAGE_WIDTH - _PADDING * len(columns)
    shrink = min(1, room / least.sum())
    unwrapped = np.clip((room - least.sum()) / ((most - least).sum() or 1), 0, 1)
    widths = (least + unwrapped * (most - least)) * shrink
    takers = [at for at, column in enumerate(columns) if column.style == "plot"] or slice(None)
    widths[takers] += (room - widths.sum()) / len(widths[takers])
    return widths.astype(int).tolist(), round(FONT_SIZE * max(float(shrink), 0.7), 1)


def _width_range(column: Column) -> tuple[float, float]:
    """Give the widths for a column's longest word and for its longest line."""
    if column.style == "plot":
        return 70, 85
    extra = 3 if column.style == "number" else 12  # for bold type, an indent or a note's letter

    def width(texts: Iterable[str]) -> float:
        return 1.05 * max(text_width(text, FONT_SIZE) for text in texts) + extra

    lines = {line for cell in column.cells for line in str(cell).split("\n")}
    least = min(width({*re.split("[ \n]", " ".join([column.heading, *lines]))}), 150)
    return least, max(least, min(width(lines), 190))
