"""The notice on a page that is out of date. It stays in view, wherever a saved link leads."""

import re
from html import escape

from ..wording.text import printable

_NOTICE = re.compile(rb"(?s)<!--failed-->.*?<!--/failed-->")
# The page may come from any release or template, so the notice brings its own style.
_STYLE = (
    "background:#a5330a;color:#fff;padding:.7em 1em;margin:0 0 1em;white-space:pre-line;"
    "position:sticky;top:0;z-index:9;max-height:5.5em;overflow:auto"
)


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
