"""A figure: how to draw it, and the words that a page sets around it.

Users' own words stay out of the drawing and in the page, where they wrap and find their fonts.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from matplotlib.axes import Axes

from .canvas import Drawing, Size, as_svg
from .svg import Picture

WIDE, HALF = (660, 240), (320, 150)


@dataclass(frozen=True)
class Figure:
    draw: Drawing
    title: str
    caption: str
    across: str = ""  # the axes' titles
    up: str = ""
    sides: tuple[tuple[str, int], ...] = ()  # names along the bottom, each so many columns wide
    alt: str = ""  # by default, the title and the caption
    size: Size = HALF

    kind: ClassVar = "figure"

    def draw_with_titles(self, axes: Axes) -> None:
        """Draw the figure for use outside a page, with its words on the axes."""
        self.draw(axes)
        axes.set(xlabel=self.across, ylabel=self.up)
        axes.set_title(self.title, loc="left", pad=21)
        named = {line.get_label(): line for line in axes.lines}
        if keyed := {kind: named[kind] for kind in ("estimate", "limit") if kind in named}:
            axes.legend(keyed.values(), keyed.keys(), frameon=False)
        if self.sides:
            names, widths = zip(*self.sides, strict=True)
            axes.set_xticks(axes.get_xlim()[0] + np.cumsum(widths) - np.divide(widths, 2), names)

    @property
    def narrow(self) -> "Figure":
        """The same for a phone, where a wide figure's labels would shrink past reading."""
        return replace(self, size=(HALF[0], self.size[1]))

    @cached_property
    def picture(self) -> Picture:
        alt = self.alt or f"{self.title}: {self.up.strip() or self.across}. {self.caption}"
        return Picture(as_svg(self.draw, self.size), alt)
