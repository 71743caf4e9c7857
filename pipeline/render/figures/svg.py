"""Pictures as pages embed them, the elements that they are written in, and their colours."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

INK = "#1d2630"
GREY = "#5b6672"
FAINT = "#8b95a0"
RULE = "#dde2e7"
TONES = {"bad": "#b23a0e", "unsure": "#a06c00", "good": "#0b6455", "quiet": FAINT}

FONT = "Source Sans 3"
_FONTS = f"'{FONT}','Segoe UI',Helvetica,Arial,sans-serif"  # a browser may lack ours
FONT_SIZE = 10.5
TYPE = f'font-family="{_FONTS}" font-size="{FONT_SIZE}"'
BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}  # how much of a text lies left of it
ARROWS = {"<": "l6-4v8z", ">": "l-6-4v8z", "v": "l-4-6h8z", "^": "l-4 6h8z"}  # each from its tip


@dataclass(frozen=True)
class Picture:
    """It goes in an `img`, because inline SVG fails PDF/UA."""

    svg: str
    alt: str

    @property
    def uri(self) -> str:
        return data_uri(self.svg.encode(), "image/svg+xml")


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def document(elements: Iterable[str], attributes: str) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{"".join(elements)}</svg>'


def text(x: str, y: float, words: str, colour: str, anchor: str) -> str:
    """An anchor keeps the text in its place where a browser uses a font of its own."""
    place = f'x="{x}" y="{round(y, 1)}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def stroke(colour: str, width: float, dashes: tuple[float, ...] = ()) -> str:
    style = f'stroke="{colour}" stroke-width="{width:.3g}"'
    return f'{style} stroke-dasharray="{" ".join(map(str, dashes))}"' if dashes else style


def tint(colour: str, strength: float) -> str:
    """Mix with white; or with black, for a strength over one."""
    channels = bytes.fromhex(colour[1:])
    if strength > 1:
        return "#" + bytes(round(channel / strength) for channel in channels).hex()
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in channels).hex()


def legible(colour: str) -> str:
    """Darken a colour until it has the contrast on white that WCAG asks of text."""
    while True:
        red, green, blue = (
            ((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in bytes.fromhex(colour[1:])
        )
        if 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 5:
            return colour
        colour = tint(colour, 1.08)
