"""A matplotlib renderer that writes small SVG.

WeasyPrint pays for every element, and takes five times as long over matplotlib's own SVG.
"""

from html import escape
from typing import Any

from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from .fonts import text_width
from .svg import FONT_SIZE, FONTS

_COMMANDS = {1: "M{:.1f} {:.1f}", 2: "L{:.1f} {:.1f}", 79: "z"}  # by the codes of `Path`
_ANCHORS = {"left": ("start", 0), "center": ("middle", 0.5), "right": ("end", 1)}


class SvgRenderer(RendererBase):
    """All paths of one style become one element, which stands where the last was drawn."""

    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.width, self.height = width, height
        self._flip = Affine2D().scale(1, -1).translate(0, height)
        self._paths: dict[str, str] = {}
        self._texts: list[str] = []

    def svg(self) -> str:
        paths = (f'<path d="{data}" {style}/>' for style, data in self._paths.items())
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}"'
            f' font-family="{FONTS}" font-size="{FONT_SIZE}" stroke-linejoin="round">'
            f"{''.join([*paths, *self._texts])}</svg>"
        )

    def add_path(self, data: str, colour: Any, width: float, more: str = 'fill="none"') -> None:
        style = f'{more} stroke="{to_hex(colour)}" stroke-width="{width:.3g}"' if width else more
        self._paths[style] = self._paths.pop(style, "") + data

    def add_text(self, x: float, y: float, text: str, colour: Any, anchor: str) -> None:
        self._texts.append(
            f'<text x="{x:.1f}" y="{y:.1f}" fill="{to_hex(colour)}" text-anchor="{anchor}">'
            f"{escape(text)}</text>"
        )

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        clip: Any = None
        if (box := gc.get_clip_rectangle()) is not None and not rgbFace:
            clip = box.xmin, self.height - box.ymax, box.xmax, self.height - box.ymin
        steps: Any = path.iter_segments(transform + self._flip, clip=clip, curves=False)
        data = "".join(_COMMANDS[int(code)].format(*point) for point, code in steps)
        style = f'fill="{to_hex(rgbFace) if rgbFace else "none"}"'
        dashes: Any = gc.get_dashes()[1]
        if dashes:
            style += f' stroke-dasharray="{" ".join(f"{dash:.3g}" for dash in dashes)}"'
        self.add_path(data, gc.get_rgb(), gc.get_linewidth(), style)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        if marker_path is not Path.unit_circle():
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        # A stroke of no length with round ends is a dot.
        places = (trans + self._flip).transform(path.vertices).tolist()
        data = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in places)
        diameter, edge = 2 * marker_trans.get_matrix()[0, 0], gc.get_linewidth()
        if edge:
            self.add_path(data, gc.get_rgb(), diameter + edge, 'fill="none" stroke-linecap="round"')
        self.add_path(data, rgbFace, diameter - edge, 'fill="none" stroke-linecap="round"')

    def draw_text(  # type: ignore[override]
        self, gc: GraphicsContextBase, x: float, y: float, s: str, *_: Any, mtext: Any, **__: Any
    ) -> None:
        # An anchor keeps the text in its place where a browser uses a font of its own.
        anchor, share = _ANCHORS[mtext.get_horizontalalignment()]
        self.add_text(x + share * text_width(s, FONT_SIZE), y, s, gc.get_rgb(), anchor)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return text_width(s, FONT_SIZE), 0.95 * FONT_SIZE, 0.22 * FONT_SIZE

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height
