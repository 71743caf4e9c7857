"""The widths of a table's columns on paper. WeasyPrint finds them itself at twice the cost."""

from collections.abc import Sequence

from ..document import Column
from ..figures.fonts import text_width

PAGE_WIDTH = 660  # pixels
FONT_SIZE = 10.8  # as in the style sheet
_PADDING = 7


def fitted(columns: Sequence[Column]) -> tuple[list[int], float]:
    """Give text the pixels that it needs, wrapping it where it must. Pictures take the rest.

    Also give the size to which the type must shrink for no word to break.
    """
    spans, room = list(map(_span, columns)), PAGE_WIDTH - _PADDING * len(columns)
    least, most = (sum(ends) for ends in zip(*spans, strict=True))
    share, shrink = min(1, max(0, (room - least) / (most - least or 1))), min(1, room / least)
    widths = [(low + share * (high - low)) * shrink for low, high in spans]
    takers = [at for at, column in enumerate(columns) if column.style == "plot"]
    spare = (room - sum(widths)) / (len(takers) or len(columns))
    widths = [width + spare * (at in takers or not takers) for at, width in enumerate(widths)]
    return list(map(int, widths)), round(FONT_SIZE * max(shrink, 0.7), 1)


def _span(column: Column) -> tuple[float, float]:
    """Give the least and the most that a column can use."""
    if column.style == "plot":
        return 70, 85
    lines = {line for cell in column.cells for line in str(cell).split("\n")}
    words = {word for line in lines for word in line.split(" ")} | {
        *column.heading.replace("\n", " ").split(" ")
    }
    extra = 3 if column.style == "number" else 12  # for bold type, an indent or a note's letter
    least, most = (
        1.05 * max(text_width(text, FONT_SIZE) for text in texts) + extra
        for texts in (words, lines)
    )
    return min(least, 150), max(min(least, 150), min(most, 190))
