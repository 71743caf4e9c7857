"""The notice on a report that is out of date. It is in view wherever the report is opened."""

import io
import re
from html import escape

from ..wording.text import printable

_NOTICE = re.compile(rb"(?s)<!--failed-->.*?<!--/failed-->")
# The page may come from any release or template, so the notice brings its own style.
_STYLE = (
    "background:#a5330a;color:#fff;padding:.7em 1em;margin:0 0 1em;white-space:pre-line;"
    "position:sticky;top:0;z-index:9;max-height:5.5em;overflow:auto"
)
_STAMP = "This report is out of date. Do not decide on it."


def with_notice(html: bytes, reason: str | None) -> bytes:
    """Put the notice on a page, in place of any earlier one. With no reason, take it off."""
    html = _NOTICE.sub(b"", html, count=1)
    if reason is None:
        return html
    notice = (
        f'<!--failed--><p role="alert" style="{_STYLE}"><b>This report is out of date.</b>'
        f" {escape(printable(reason))}</p><!--/failed-->"
    )
    at = body.end() if (body := re.search(rb"<body[^>]*>", html)) else 0
    return html[:at] + notice.encode() + html[at:]


def stamped(pdf: bytes) -> bytes:
    """Put a band across the top margin of every page. Only building it again takes that off."""
    import pikepdf

    with pikepdf.open(io.BytesIO(pdf)) as document, io.BytesIO() as made:
        font = pikepdf.Dictionary(
            Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
        )
        for page in document.pages:
            name = page.add_resource(font, pikepdf.Name.Font, pikepdf.Name.Stale)
            *_, width, height = map(float, page.mediabox.as_list())
            band = f"0.65 0.2 0.04 rg 0 {height - 20} {width} 20 re f"
            words = f"1 g BT {name} 10 Tf 48 {height - 14} Td ({_STAMP}) Tj ET"
            page.contents_add(b"q\n", prepend=True)
            page.contents_add(f"\nQ /Artifact BMC q {band} {words} Q EMC".encode())
        document.save(made, deterministic_id=True)
        return made.getvalue()
