"""The report's matplotlib style, and a drawing as SVG or as a figure of its own."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ...model.samples import Floats
from . import fonts
from .fonts import text_width
from .scales import AxisScale
from .svg import FAINT, FONT, FONT_SIZE, GREY, INK, RULE
from .svg_renderer import SvgRenderer

Drawing = Callable[[Axes], None]
Size = tuple[int, int]  # in CSS pixels on paper, each of which is one of matplotlib's points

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
    "grid.linewidth": 0.7,
    "xtick.color": FAINT,
    "xtick.labelcolor": GREY,
    "xtick.major.size": 3,
    "xtick.major.pad": 2.5,
    "ytick.labelcolor": GREY,
    "ytick.left": False,
    "ytick.major.size": 0,
    "lines.linewidth": 1,
    "lines.solid_capstyle": "butt",
    "lines.markeredgewidth": 0,
}
_SESSION = ("backend", "backend_fallback", "interactive", "date.epoch")
_HEADROOM = 16  # for the label of an upright line
_WIDEST_FONT = 1.3  # a browser may set the labels in DejaVu Sans, which is so much wider than ours


@contextmanager
def _styled() -> Iterator[None]:
    """Ours on matplotlib's defaults, so that nobody's matplotlibrc changes a report."""
    fonts.register()
    defaults, current = matplotlib.rcParamsDefault, dict.items(matplotlib.rcParams)
    theirs = [key for key, value in current if value != dict.get(defaults, key)]
    style = {key: defaults[key] for key in theirs if key not in _SESSION} | _STYLE
    with matplotlib.rc_context(style), np.errstate(over="ignore"):
        yield


def pixels(axes: Axes) -> Floats:
    """Give the width and the height of the part of its figure that a plot has to itself."""
    cell = axes.get_subplotspec()
    grid = cell.get_geometry()[1::-1] if cell else (1, 1)
    return np.asarray(72 * np.divide(axes.figure.bbox.size, grid) / axes.figure.dpi)


def frame(axes: Axes, across: AxisScale, up: AxisScale, ticks: str = "xy") -> None:
    """Set both scales, with ticks on those that `ticks` names."""
    width, height = pixels(axes)
    for name, scale, room, most in (
        ("x", across, width - 40, max(6, int(width // 70))),
        ("y", up, 1e4, max(5, int(height // 35))),
    ):
        axis = getattr(axes, f"{name}axis")
        if axis.get_scale() != (kind := "log" if scale.kind == "log" else "linear"):
            axes.set(**{f"{name}scale": kind})
            axis.set_minor_locator(ticker.NullLocator())
        getattr(axes, f"set_{name}lim")(scale.low, scale.high)
        locator, labels = (
            scale.tickers(room, most)
            if name in ticks
            else (ticker.NullLocator(), ticker.NullFormatter())
        )
        axis.set_major_locator(locator)
        axis.set_major_formatter(labels)


class NotebookFigure(Figure):
    """Shows itself in Jupyter, where a plain one waits for pyplot to be imported."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def as_figure(drawings: Sequence[Drawing], size: Size, title: str) -> Figure:
    """Draw in rows of up to three on a new figure, which is the caller's to change."""
    across = len(drawings) if len(drawings) <= 3 else 2
    down = -(-len(drawings) // across)
    with _styled():
        figure = NotebookFigure((size[0] * across / 72, size[1] * down / 72), layout="constrained")
        for at, draw in enumerate(drawings, 1):
            draw(figure.add_subplot(down, across, at))
        if title:
            figure.suptitle(title)
        figure.draw_without_rendering()  # ticks take their style when they are first drawn
    return figure


def as_svg(draw: Drawing, size: Size) -> str:
    renderer = SvgRenderer(*size)
    with _styled():
        axes = _kept_axes()
        axes.figure.set_size_inches(size[0] / 72, size[1] / 72)  # type: ignore[union-attr]
        try:
            draw(axes)
            _draw_ticks(axes, renderer)
            for artist in sorted(_artists(axes), key=lambda artist: artist.zorder):
                artist.draw(renderer)
        finally:
            for artist in _artists(axes):
                artist.remove()
    return renderer.svg()


@cache
def _kept_axes() -> Axes:
    """New axes would cost several times as much as drawing on them."""
    return Figure(dpi=72).add_axes((0, 0, 1, 1))


def _artists(axes: Axes) -> list[Any]:
    return [*axes.patches, *axes.lines, *axes.texts]


def _draw_ticks(axes: Axes, renderer: SvgRenderer) -> None:
    """Make room for the labels, then draw both axes in a tenth of the time that `Axis` takes."""
    across, up = _ticks(axes.xaxis), _ticks(axes.yaxis)
    width_across, width_up = (
        _WIDEST_FONT * max((text_width(label, FONT_SIZE) for label in ticks.values()), default=0)
        for ticks in (across, up)
    )
    width, height = renderer.width, renderer.height
    left, right = max(width_up + 5, width_across / 2), width - max(width_across / 2, 4)
    bottom = height - (17 if across else 3)
    box = Bbox.from_extents(left, height - bottom, right, height - _HEADROOM)
    axes.set_position(box.transformed(axes.figure.transFigure.inverted()))
    for value, label in up.items():
        y = height - axes.get_yaxis_transform().transform((0, value))[1]
        renderer.add_path(f"M{left:.1f} {y:.1f}H{right:.1f}", RULE, _STYLE["grid.linewidth"])
        renderer.add_text(left - 3.5, y + 3.5, label, GREY, "end")
    renderer.add_path(f"M{left:.1f} {bottom}H{right:.1f}", FAINT, 0.8)
    for value, label in across.items():
        x = axes.get_xaxis_transform().transform((value, 0))[0]
        renderer.add_path(f"M{x:.1f} {bottom}v3", FAINT, 0.8)
        renderer.add_text(x, bottom + 13.5, label, GREY, "middle")


def _ticks(axis: Any) -> dict[float, str]:
    """Give the label of each tick that is in view."""
    values, (low, high) = axis.get_majorticklocs(), sorted(axis.get_view_interval())
    labels = zip(values, axis.get_major_formatter().format_ticks(values), strict=True)
    return {value: label for value, label in labels if low <= value <= high}
