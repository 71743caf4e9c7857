"""Figures on matplotlib's axes, for use outside a report."""

import io
from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes

from .figure import Figure
from .fonts import FACES
from .marks import Areas, Dots, Label, Line, Mark
from .svg import FAINT, FONT, FONT_SIZE, GREY, INK, RULE

_STYLE: dict[Any, Any] = {
    "font.family": [FONT, "DejaVu Sans"],
    "font.size": FONT_SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": GREY,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": RULE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.left": False,
    "lines.solid_capstyle": "butt",
    "lines.scale_dashes": False,
}


class NotebookFigure(matplotlib.figure.Figure):
    """Shows itself in Jupyter, where a plain one waits for pyplot to be imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def as_figure(figures: Sequence[Figure], title: str) -> NotebookFigure:
    """Draw in rows of up to three on a new figure, which is the caller's to change."""
    across = len(figures) if len(figures) <= 3 else 2
    down = -(-len(figures) // across)
    width = 560 if len(figures) == 1 else 340  # in points, each of which is a pixel on a page
    height = max(230, *(each.size[1] + 50 for each in figures))
    _register_fonts()
    with matplotlib.style.context(["default", _STYLE]), np.errstate(over="ignore"):
        whole = NotebookFigure((width * across / 72, height * down / 72), layout="constrained")
        for at, figure in enumerate(figures, 1):
            _draw(whole.add_subplot(down, across, at), figure, width - 40, height)
        if title:
            whole.suptitle(title)
        whole.draw_without_rendering()  # ticks take their style when they are first drawn
    return whole


@cache
def _register_fonts() -> None:
    for _, _, file in FACES[:2]:
        font_manager.fontManager.addfont(file)


def _draw(axes: Axes, figure: Figure, width: int, height: int) -> None:
    plot = figure.plot
    for name, scale, pixels in (("x", plot.across, width), ("y", plot.up, height)):
        kind = "log" if scale.kind == "log" else "linear"
        axes.set(**{f"{name}scale": kind, f"{name}lim": (scale.low, scale.high)})
        locator, labels = scale.tickers(pixels, upright=name == "y")
        axis = getattr(axes, f"{name}axis")
        axis.set(major_locator=locator, major_formatter=labels, minor_locator=ticker.NullLocator())
    for mark in plot.fitted(width):
        _add(axes, mark, width)
    axes.set(xlabel=figure.across, ylabel=figure.up)
    axes.set_title(figure.title, loc="left", pad=21)
    if named := {name: line for line, name in zip(*axes.get_legend_handles_labels(), strict=True)}:
        axes.legend(named.values(), named.keys(), frameon=False)
    if figure.sides:
        names, widths = zip(*figure.sides, strict=True)
        axes.set_xticks(plot.across.low + np.cumsum(widths) - np.divide(widths, 2), names)


def _add(axes: Axes, mark: Mark, width: int) -> None:
    match mark:
        case Line(x, y, (colour, thickness, dashes, name)):
            axes.plot(x, y, color=colour, linewidth=thickness, dashes=dashes, label=name)
        case Dots(x, y, colour, _, hollow, shape):
            size, face = mark.size_in(width), "white" if hollow else colour
            axes.plot(x, y, shape, color=colour, ms=size, mfc=face, mew=hollow, clip_on=False)
        case Areas(x, y, colour, edge):
            axes.fill(x.T, y.T, facecolor=colour, edgecolor=edge, linewidth=0.6)
        case Label(text, across, up, side, offset, colour):
            style: Any = {"ha": side, "va": "center", "color": colour}
            style["bbox"] = {"facecolor": "white", "linewidth": 0, "pad": 0.5}  # over any line
            axes.annotate(text, (across, up), offset, "axes fraction", "offset points", **style)
