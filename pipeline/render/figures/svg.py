"""Pictures as pages embed them, and their colours."""

import base64
from dataclasses import dataclass

INK = "#1d2630"
GREY = "#5b6672"
FAINT = "#8b95a0"
RULE = "#dde2e7"
TONES = {"bad": "#b23a0e", "unsure": "#a06c00", "good": "#0b6455", "quiet": FAINT}

FONT = "Source Sans 3"
FONTS = f"'{FONT}','Segoe UI',Helvetica,Arial,sans-serif"  # a browser may lack ours
FONT_SIZE = 10.5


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
