"""A figure: its plot, and the words that a page sets around it.

Users' own words stay out of the drawing and in the page, where they wrap and find their fonts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from .marks import Plot
from .page_plot import as_svg
from .svg import Picture

WIDE, HALF = (660, 240), (320, 150)


@dataclass(frozen=True)
class Figure:
    plot: Plot
    title: str
    caption: str
    across: str = ""  # the axes' titles
    up: str = ""
    sides: tuple[tuple[str, int], ...] = ()  # names along the bottom, each so many columns wide
    alt: str = ""  # by default, the title and the caption
    size: tuple[int, int] = HALF  # in pixels on paper

    kind: ClassVar = "figure"

    @property
    def narrow(self) -> "Figure":
        """The same for a phone, where a wide figure's labels would shrink past reading."""
        return replace(self, size=(HALF[0], self.size[1]))

    @cached_property
    def picture(self) -> Picture:
        alt = self.alt or f"{self.title}: {self.up.strip() or self.across}. {self.caption}"
        return Picture(as_svg(self.plot, *self.size), alt)
