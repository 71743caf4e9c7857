"""The report's fonts, and the width of text in them."""

from functools import cache
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from ..theme import TEMPLATES
from .svg import FONT

_REGULAR = TEMPLATES / "fonts/SourceSans3-Regular.ttf"
# Family, weight and file. DejaVu Sans has the characters that ours lacks.
FACES = (
    (FONT, 400, _REGULAR),
    (FONT, 600, TEMPLATES / "fonts/SourceSans3-Semibold.ttf"),
    ("DejaVu Sans", 400, Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"),
)


@cache
def register() -> None:
    """Make our fonts known to matplotlib."""
    for _, _, file in FACES[:2]:
        font_manager.fontManager.addfont(file)


def text_width(text: str, size: float) -> float:
    """Measure text in the report's font, in pixels."""
    return size * sum(map(_advance, text))


@cache
def _advance(character: str) -> float:
    font = font_manager.get_font(_REGULAR)
    if not font.get_char_index(ord(character)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100
