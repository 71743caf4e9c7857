"""Write rows as an xlsx workbook.

XlsxWriter makes the sheets and their headers, and the rows are put in as finished XML. Its own way
with cells takes 2.4 s for 3,000 groups, which is a third as long as the whole analysis.
"""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from html import escape
from itertools import islice
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from ..wording.controls import inert

_MAX_ROWS, _MAX_CHARACTERS = 1_048_575, 32_767  # Excel's, for a sheet below its header and a cell


class Sheet(NamedTuple):
    name: str
    columns: Sequence[str]
    rows: Iterator[Sequence[object]]
    length: int


def write_workbook(sheets: Sequence[Sheet], widths: dict[str, int]) -> bytes:
    """`widths` has the characters that a column needs, where its heading is no guide."""
    import xlsxwriter

    empty, by_path = io.BytesIO(), dict[str, Sheet]()
    with xlsxwriter.Workbook(empty, {"in_memory": True, "strings_to_urls": False}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # or the bytes hold the time
        heading = book.add_format({"bold": True, "bottom": 1})
        for number, sheet in enumerate(_within_limit(sheets), 1):
            by_path[f"xl/worksheets/sheet{number}.xml"] = sheet
            tab = book.add_worksheet(sheet.name)
            tab.write_row(0, 0, map(inert, sheet.columns), heading)
            tab.freeze_panes(1, 0)
            tab.autofilter(0, 0, sheet.length, len(sheet.columns) - 1)
            for at, column in enumerate(sheet.columns):
                tab.set_column(at, at, min(40, max(len(column), widths.get(column, 8)) + 3))
    filled = io.BytesIO()
    with ZipFile(empty) as parts, ZipFile(filled, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.namelist():
            xml = parts.read(name).decode()
            with io.TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as part:
                part.writelines(_with_rows(xml, by_path[name]) if name in by_path else [xml])
    return filled.getvalue()


def number_text(value: object) -> str:
    """Write a number as the JSON does, and one that is null there as nothing."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode().removeprefix("null")


def _within_limit(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """Continue a sheet that is too long for Excel on the next."""
    for sheet in sheets:
        for page, start in enumerate(range(0, sheet.length or 1, _MAX_ROWS), 1):
            name = sheet.name if page == 1 else f"{sheet.name} {page}"
            length = min(_MAX_ROWS, sheet.length - start)
            yield Sheet(name, sheet.columns, islice(sheet.rows, length), length)


def _with_rows(xml: str, sheet: Sheet) -> Iterator[str]:
    from xlsxwriter.utility import xl_col_to_name

    letters = list(map(xl_col_to_name, range(len(sheet.columns))))
    head, end, tail = xml.partition("</sheetData>")
    yield re.sub(r'(<dimension ref="A1:[A-Z]+)1"', rf'\g<1>{sheet.length + 1}"', head)
    for number, row in enumerate(sheet.rows, 2):
        cells = "".join(map(_cell, row, letters))
        yield f'<row r="\0">{cells}</row>'.replace("\0", str(number))
    yield end + tail


@lru_cache(maxsize=1024, typed=True)
def _cell(value: object, letter: str) -> str:
    """A NUL stands for the row's number. An inline string is never a formula."""
    if isinstance(value, bool):
        content = f' t="b"><v>{value:d}</v>'
    elif isinstance(value, str):
        # Excel would read _x0041_ as A.
        text = escape(re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", inert(value)[:_MAX_CHARACTERS]))
        content = text and f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
    else:
        content = (digits := number_text(value)) and f"><v>{digits}</v>"
    return content and f'<c r="{letter}\0"{content}</c>'
