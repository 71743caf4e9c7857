"""HTML to tagged PDF, with WeasyPrint kept off the disk and the network."""

import gc
import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, lru_cache
from typing import Any

from ...call_stack import with_roomy_stack
from ..figures.fonts import FACES
from . import binding

NO_PANGO = (
    "No PDF was made, because the Pango library is missing. Install it with"
    " `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu),"
    " `sudo dnf install pango` (Fedora) or `brew install pango` (macOS). On Windows, install"
    " MSYS2, run `pacman -S mingw-w64-ucrt-x86_64-pango` in it, and set"
    " WEASYPRINT_DLL_DIRECTORIES to its ucrt64\\bin folder. Or run with `--format html`."
)
_TAGGED = "pdf/ua-1"
# Where a template lets a report be cut, with the tags that open the next part.
_PAGE_BREAK = r"(?s)<!--page break(.*?)-->"
_ELEMENTS_AT_ONCE = 2500  # about eight pages
_ELEMENTS_WHOLE = 7000  # a report up to this size is laid out in one piece
_BRIEF = "brief"  # the id of what belongs on the first page
_LEAST_SCALE = 0.7
_FOOT = 60  # pixels under the text of a page


@cache
def engine() -> Any:
    """WeasyPrint, or None where the system lacks its libraries."""
    try:
        # It prints advice of its own before it raises.
        with redirect_stdout(io.StringIO()), _no_collection():
            import weasyprint
    except OSError:
        return None
    return weasyprint


def import_engine() -> None:
    """Load WeasyPrint sooner, in a process of our own: it is without PATH meanwhile.

    On Linux, each name that is tried in vain for a library would otherwise run gcc and ld, for
    0.2 s in all. They find nothing that the loader does not.
    """
    path = os.environ.get("PATH")
    if path is None or sys.platform != "linux":
        engine()
        return
    os.environ["PATH"] = os.devnull
    try:
        engine()
    finally:
        os.environ["PATH"] = path


@with_roomy_stack
def write_pdf(html: str, style: str) -> tuple[bytes, tuple[str, ...]]:
    """Return the PDF, and a sentence for each kind of flaw in it."""
    # A font that a page declares for itself would stay behind and change the next report.
    prepare = _parsed_style.__wrapped__ if "@font-face" in html else _parsed_style
    parts = _parts(_with_breaks(html))
    pdfs, pages = [], 0
    with _logged_warnings() as records:
        sheet, fonts, flaws_in_style = prepare(style)
        for part in parts:
            sheets = [sheet] if len(parts) == 1 else [sheet, _style_of_part(pages + 1)]
            with _no_collection():
                document = _laid_out(part, sheets, fonts)
                if shrunk := _style_to_fit_brief(part, document, sheets, fonts):
                    del document
                    document = _laid_out(part, [*sheets, shrunk], fonts)
                pdfs.append(document.write_pdf(pdf_variant=_TAGGED))
                pages += len(document.pages)
                del document
            gc.collect(0)  # so that the next layout takes the same memory
    pdf = pdfs[0] if len(pdfs) == 1 else binding.join(pdfs)
    return pdf, tuple(dict.fromkeys(flaws_in_style + _flaws(records)))


def warm_up(style: str) -> None:
    if engine() is not None:
        write_pdf("<title>Page</title><h1>Page</h1><p>1", style)  # which loads the fonts


def _laid_out(html: str, sheets: list[Any], fonts: Any) -> Any:
    page = engine().HTML(string=html, url_fetcher=_fetcher("data"))
    return page.render(stylesheets=sheets, font_config=fonts, pdf_variant=_TAGGED)


def _style_to_fit_brief(html: str, document: Any, sheets: list[Any], fonts: Any) -> Any:
    """Give the style that scales an overlong brief down to one page, if it then stays legible."""
    first, *others = document.pages
    if _BRIEF not in first.anchors or not others or _BRIEF not in others[0].anchors:
        return None
    endless = engine().CSS(string=f"@page {{ size: {first.width}px {10 * first.height}px }}")
    brief = html.partition(f'id="{binding.END_OF_BRIEF}"')[0]
    _, top, _, bottom = _laid_out(brief, [*sheets, endless], fonts).pages[0].anchors[_BRIEF]
    scale = min(1, (first.height - _FOOT - top) / (bottom - top))
    if scale < _LEAST_SCALE:
        return None
    # An inline block is never broken across pages, and this one takes up no height.
    return engine().CSS(
        string=f"#{_BRIEF} {{ display: inline-block; vertical-align: top; width: {100 / scale}%;"
        f" margin-bottom: {top - bottom}px; transform: scale({scale}); transform-origin: 0 0 }}"
        f" #{_BRIEF} .beside {{ width: {100 * scale}%; margin-left: auto; margin-right: auto }}"
    )


def _with_breaks(html: str) -> str:
    """Keep a unit whole at its slash, and let very long words break.

    Left to find a place in such a word for itself, WeasyPrint tries them all.
    """

    def broken(word: re.Match[str]) -> str:
        return re.sub(r"(?:&#?\w+;|.){1,8}", "\\g<0>\u200b", word[0])

    def text(found: re.Match[str]) -> str:
        return found[1] or re.sub(r"[^ \n<>]{100,}", broken, found[0]).replace("/", "/\u2060")

    tag = r"(<style.*?</style>|<title.*?</title>|<[^>]*>)"
    return re.sub(rf"(?s){tag}|[^<]+", text, html)


def _parts(html: str) -> list[str]:
    """Cut a long report where its template allows, since WeasyPrint holds 3 MB for each page."""
    start = re.search(r"<body[^>]*>", html)
    first, *rest = re.split(_PAGE_BREAK, html)
    if start is None or sum(piece.count("</") for piece in (first, *rest[1::2])) <= _ELEMENTS_WHOLE:
        return ["".join((first, *rest[1::2]))]
    parts = [first]
    for reopening, piece in zip(rest[::2], rest[1::2], strict=True):
        if parts[-1].count("</") > _ELEMENTS_AT_ONCE:
            parts.append(html[: start.end()] + reopening)
        parts[-1] += piece
    return [part.replace('href="#', f'href="{binding.ELSEWHERE}') for part in parts]


def _style_of_part(first: int) -> Any:
    """Give the style of a part that starts at this page. The total of pages is not known."""
    foot = '@bottom-right { content: "Page " counter(page) }'
    style = f"@page {{ {foot} }}"
    if first > 1:
        heads = "@top-left { content: string(title) } @top-right { content: string(owner) }"
        style += f"@page :first {{ counter-reset: page {first}; margin-top: 17mm; {heads} {foot} }}"
    return engine().CSS(string=style)


@lru_cache(maxsize=2)
def _parsed_style(style: str) -> tuple[Any, Any, tuple[str, ...]]:
    """Give the parsed style sheet, the fonts, and any flaws in the sheet."""
    fonts = engine().text.fonts.FontConfiguration()
    faces = "".join(
        f'@font-face {{ font-family: "{name}"; font-weight: {weight}; src: url("{ttf.as_uri()}") }}'
        for name, weight, ttf in FACES
    )
    engine().CSS(string=faces, font_config=fonts, url_fetcher=_fetcher("file"))
    with _logged_warnings() as records:
        sheet = engine().CSS(string=style, font_config=fonts, url_fetcher=_fetcher("data"))
    return sheet, fonts, _flaws(records)


@cache
def _fetcher(protocol: str) -> Any:
    return engine().urls.URLFetcher(allowed_protocols={protocol})


@contextmanager
def _logged_warnings() -> Iterator[list[logging.LogRecord]]:
    """WeasyPrint only logs a missing glyph or a broken image, and writes the PDF all the same."""
    records: list[logging.LogRecord] = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = records.append  # type: ignore[method-assign,assignment]
    logger = logging.getLogger("weasyprint")
    before = logger.handlers, logger.propagate, logger.level
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.WARNING)
    try:
        yield records
    finally:
        logger.handlers, logger.propagate = before[:2]
        logger.setLevel(before[2])


@contextmanager
def _no_collection() -> Iterator[None]:
    """Layout makes many objects and frees few: collecting during it adds a tenth to its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _flaws(records: list[logging.LogRecord]) -> tuple[str, ...]:
    glyphs: dict[str, None] = {}
    flaws = []
    for record in records:
        message = record.getMessage()
        if ".notdef" in message and isinstance(record.args, tuple):
            glyphs[f"{record.args[0]} (U+{record.args[1]:04X})"] = None
        elif "image" in message.lower() or "URI" in message or "Failed to load" in message:
            flaws.append(
                f"Something is missing from the PDF: {message[:160].rstrip('.')}. Only the logo"
                " and images in the templates folder, through asset(), can be shown."
            )
    if glyphs:
        shown = ", ".join(list(glyphs)[:8]) + (" and others" if len(glyphs) > 8 else "")
        flaws.append(
            f"The PDF shows a box in place of {shown}. Install a font that has these characters,"
            " such as Noto Sans, and run again with --force."
        )
    return tuple(flaws)
