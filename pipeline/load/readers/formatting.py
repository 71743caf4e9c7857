"""What a workbook shows beside its stored values, and calamine does not hand over.

That is: number formats which change a value's meaning, hidden rows, formulas that were never
calculated and, in ods, merged cells. Sizes are checked here too, before any sheet is filled.
openpyxl could say the same of xlsx, but makes reading three times as slow.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeAlias
from xml.etree import ElementTree

from ..caps import MAX_ODS_CELLS, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_count, check_size
from .number_formats import MEANINGFUL

Place: TypeAlias = tuple[int, int]  # a row and a column, from zero

_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_WITHOUT_VALUE = re.compile(rb"(?:f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</(?:\w+:)?c>")
_HIDDEN = re.compile(rb'hidden="(?:1|true)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Formatting:
    formats: dict[Place, str] = field(default_factory=dict)  # those that may change a meaning
    uncalculated: list[Place] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)
    merged: list[Range] = field(default_factory=list)
    from_1904: bool = False  # the day that its numbers for dates count from


def read_formatting(content: bytes) -> dict[str, Formatting]:
    """Give the formatting of each sheet, by name."""
    if not content.startswith(b"PK"):
        return dict(_xls(content))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_size(size, MAX_WORKBOOK_BYTES, "Unpacked, the workbook is")
        if "content.xml" in archive.namelist():
            return dict(_ods(archive))
        return dict(_xlsx(archive)) if "xl/workbook.xml" in archive.namelist() else {}


def check_extent(bottom: int, right: int, cap: int = MAX_SHEET_CELLS) -> None:
    """One stray cell in the far corner would have calamine fill all that lies between."""
    things = f"cells on a sheet, which is filled as far as row {bottom + 1}, column {right + 1}"
    check_count((bottom + 1) * (right + 1), cap, things)


def _xlsx(archive: zipfile.ZipFile) -> Iterator[tuple[str, Formatting]]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    from_1904 = any(c.get("date1904") in ("1", "true") for c in book.iterfind("{*}workbookPr"))
    formats = _xlsx_formats(archive)
    for sheet in book.iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if target := targets.get(link):
            xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
            found = Formatting(from_1904=from_1904)
            if not _is_plain(xml, formats, stale):
                _read_xlsx_cells(xml, formats, stale, found)
            yield sheet.get("name", ""), found


def _xlsx_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """Give the meaningful formats by the number of their style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _PERCENT_FORMATS | {f.get("numFmtId", ""): f.get("formatCode", "") for f in custom}
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): code for number, code in enumerate(used) if MEANINGFUL.search(code)}


def _is_plain(xml: bytes, formats: dict[str, str], stale: bool) -> bool:
    """Tell a sheet that needs no walk through its cells, which is slow beside calamine."""
    size = _DIMENSION.search(xml, 0, 4096)
    if size is None or _column(size[1].decode()) * int(size[2]) >= MAX_SHEET_CELLS:
        return False
    has_formulas = b"f>" in xml and (stale or _WITHOUT_VALUE.search(xml))
    has_formats = any(f' s="{style}"'.encode() in xml for style in formats)
    return not (has_formulas or has_formats or _HIDDEN.search(xml))


def _read_xlsx_cells(xml: bytes, formats: dict[str, str], stale: bool, sheet: Formatting) -> None:
    # Scripts store no result or, as XlsxWriter does, 0 and a request to calculate.
    absent = {"", "0"} if stale else {""}
    row, bottom, right = -1, 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        space = element.tag.removesuffix("row")
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            sheet.hidden.add(row)
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column(letters) if letters else column + 1
            if len(cell):
                bottom, right = max(bottom, row), max(right, column)
                if code := formats.get(cell.get("s", "0")):
                    sheet.formats[row, column] = code
                is_formula = cell[0].tag == f"{space}f" and cell.get("t") != "str"
                if is_formula and cell.findtext(f"{space}v", "") in absent:
                    sheet.uncalculated.append((row, column))
        element.clear()
    check_extent(bottom, right)


@cache
def _column(letters: str) -> int:
    return sum(26**at * (ord(letter) - 64) for at, letter in enumerate(reversed(letters))) - 1


def _ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, Formatting]]:
    sheet, row, right = Formatting(), 0, 0
    room, filled = MAX_ODS_CELLS, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), sheet
            sheet, row, right = Formatting(), 0, 0
            room, filled = room - filled, 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            column = 0
            for cell in element:
                count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                columns = range(column, column + count)
                column = columns.stop
                if len(cell) or {_TYPE, f"{_TABLE}formula"} & cell.attrib.keys():
                    check_extent(rows.stop - 1, right := max(right, column - 1), room)
                    filled = rows.stop * (right + 1)
                    _ods_cell(sheet, cell, rows, columns)
                    if element.get(f"{_TABLE}visibility", "visible") != "visible":
                        sheet.hidden.update(rows)
            row = rows.stop
            element.clear()


def _ods_cell(sheet: Formatting, cell: ElementTree.Element, rows: range, columns: range) -> None:
    places = ((row, column) for row in rows for column in columns)
    kind, text = cell.get(_TYPE), "".join(cell[-1].itertext() if len(cell) else ())
    if kind is None and not text and f"{_TABLE}formula" in cell.attrib:
        sheet.uncalculated += places
    elif kind in ("float", "percentage"):
        # The file holds the text that is shown, from which the format follows.
        code = '"' + re.sub(r"-?[\d.,]+", '"0"', text.replace('"', ""), count=1) + '"'
        code = code.replace("%", "") + "%" if kind == "percentage" else code
        if MEANINGFUL.search(code):
            sheet.formats |= dict.fromkeys(places, code)
    if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
        sheet.merged.append(Range(rows[0], columns[0], rows[0] + height - 1, columns[0]))


def _xls(content: bytes) -> Iterator[tuple[str, Formatting]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    formats = {style: code for style, code in enumerate(codes) if MEANINGFUL.search(code)}
    for sheet in book.sheets():
        styles = (
            ((row, column), sheet.cell_xf_index(row, column))
            for row in range(sheet.nrows if formats else 0)
            for column in range(sheet.ncols)
        )
        found = {place: formats[style] for place, style in styles if style in formats}
        hidden = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
        yield sheet.name, Formatting(found, hidden=hidden, from_1904=bool(book.datemode))
