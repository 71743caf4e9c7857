"""What a workbook shows beside its stored values, and calamine does not hand over.

That is: number formats which change a value's meaning, hidden rows, formulas that were never
calculated and, in ods, merged cells. Sizes are checked here too, before any sheet is filled.
"""

import io
import operator
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias
from xml.etree import ElementTree

from ..caps import MAX_ODS_CELLS, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_count, check_size
from ..notation import Cell, Kind, read_cell

Place: TypeAlias = tuple[int, int]  # a row and a column, from zero

_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in
_TELLING = re.compile(r"""[%<>≤≥]|["\\ ]\s*\\?(U|R|N\\?\.?D|BDL)""")
_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|((?i:general)|[0#?][0#?,.]*(?:[eE][-+]0+)?|\.[0#?]+)|(.)'
)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+|(?<=;)(?=;|$)|^(?=;)')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_BOUND = re.compile(r"[<>≤≥]=?\s*-?\d[\d.]*(e[-+]\d+)?%?")
_UNIT = re.compile(r"[^\W\d]+/\S+|pp[mbt]")
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+\d+)"')
_WITHOUT_VALUE = re.compile(rb"(?:f>|<f [^>]*/>)(?:<v ?/>|<v></v>)?</(?:\w+:)?c>")
_HIDDEN = re.compile(rb'hidden="(?:1|true)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class Appearance:
    formats: dict[Place, str] = field(default_factory=dict)  # only those that may tell something
    uncalculated: list[Place] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    from_1904: bool = False  # the day that its numbers for dates count from


def shown(value: float, code: str) -> Cell:
    """Spell a number as its format does, but unrounded, if that shows a percentage or a limit."""
    text = ""
    sections = _SECTION.findall(code)
    section = _section(value, sections)
    tokens = _TOKEN.findall(section)
    scale = 100 if any(other == "%" for *_, other in tokens) else 1
    digits = f"{value * scale:.15g}"
    for words, escaped, number, other in tokens:
        text += words + escaped + (other if other != "-" else "") + (digits if number else "")
        digits = "" if number else digits
    if section != sections[0] and "-" not in section and not _CONDITION.search(section):
        text = re.sub(r"(?<![\de])-(?=\d)", "", text)  # as in 0.0;"<"0.0, which shows no sign
    bound = _BOUND.search(text)
    for bare in (text, _UNIT.sub("", text), bound[0] if bound else ""):
        if read_cell(bare).kind in (Kind.BELOW, Kind.ABOVE, Kind.REJECTED):
            return bare.strip()
    return f"{value * scale:.15g}%" if ("%" in code and "%" in text) or scale == 100 else value


def _section(value: float, sections: list[str]) -> str:
    """Choose by the sections' conditions or else by sign: positive; negative; zero."""
    conditions = [_CONDITION.search(section) for section in sections[:3]]
    if not any(conditions):
        at = 0 if value > 0 else 1 if value < 0 else 2
        return sections[at if at < len(sections) else 0]
    for section, found in zip(sections, conditions, strict=False):
        if found is None or _COMPARISONS[found[1]](value, float(found[2])):
            return section
    return ""


def appearances(content: bytes) -> dict[str, Appearance]:
    """Look at each sheet, by name."""
    if not content.startswith(b"PK"):
        return dict(_xls(content))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_size(size, MAX_WORKBOOK_BYTES, "Unpacked, the workbook is")
        if "content.xml" in archive.namelist():
            return dict(_ods(archive))
        return dict(_xlsx(archive)) if "xl/workbook.xml" in archive.namelist() else {}


def check_extent(bottom: int, right: int, cap: int | None = None) -> None:
    """One stray cell in the far corner would have calamine fill all that lies between."""
    things = f"cells on a sheet, which is filled as far as row {bottom + 1}, column {right + 1}"
    check_count((bottom + 1) * (right + 1), MAX_SHEET_CELLS if cap is None else cap, things)


def _xlsx(archive: zipfile.ZipFile) -> Iterator[tuple[str, Appearance]]:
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
            is_plain = not _needs_a_look(xml, formats, stale)
            look = Appearance() if is_plain else _xlsx_sheet(xml, formats, stale)
            yield sheet.get("name", ""), replace(look, from_1904=from_1904)


def _xlsx_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """Give the telling formats by the number of their style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _PERCENT_FORMATS | {f.get("numFmtId", ""): f.get("formatCode", "") for f in own}
    used = (codes.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): code for number, code in enumerate(used) if _TELLING.search(code)}


def _needs_a_look(xml: bytes, formats: dict[str, str], stale: bool) -> bool:
    """Spare a plain sheet the walk through its cells: seven times calamine's own reading."""
    declared = _DIMENSION.search(xml, 0, 4096)
    if declared is None or operator.mul(*_place(declared[1].decode())) >= MAX_SHEET_CELLS:
        return True
    has_formulas = b"f>" in xml and (stale or _WITHOUT_VALUE.search(xml) is not None)
    has_formats = any(f' s="{style}"'.encode() in xml for style in formats)
    return has_formulas or has_formats or _HIDDEN.search(xml) is not None


def _xlsx_sheet(xml: bytes, formats: dict[str, str], stale: bool) -> Appearance:
    look = Appearance()
    # Scripts store no result or, as XlsxWriter does, 0 and a request to calculate.
    absent = {"", "0"} if stale else {""}
    row, bottom, right = -1, 0, 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        space = element.tag.removesuffix("row")
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            look.hidden.add(row)
        for cell in element:
            column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            if len(cell):
                bottom, right = max(bottom, row), max(right, column)
                if code := formats.get(cell.get("s", "0")):
                    look.formats[row, column] = code
                is_formula = cell[0].tag == f"{space}f" and cell.get("t") != "str"
                if is_formula and cell.findtext(f"{space}v", "") in absent:
                    look.uncalculated.append((row, column))
        element.clear()
    check_extent(bottom, right)
    return look


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def _ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, Appearance]]:
    look, row, right = Appearance(), 0, 0
    room, filled = MAX_ODS_CELLS, 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), look
            look, row, right = Appearance(), 0, 0
            room, filled = room - filled, 0
        elif element.tag == f"{_TABLE}table-row":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            column = 0
            for cell in element:
                columns = range(
                    column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                )
                column = columns.stop
                if len(cell) or {f"{_OFFICE}value-type", f"{_TABLE}formula"} & cell.attrib.keys():
                    check_extent(rows.stop - 1, right := max(right, column - 1), room)
                    filled = rows.stop * (right + 1)
                    _ods_cell(look, cell, rows, columns)
                    if element.get(f"{_TABLE}visibility", "visible") != "visible":
                        look.hidden.update(rows)
            row = rows.stop
            element.clear()


def _ods_cell(look: Appearance, cell: ElementTree.Element, rows: range, columns: range) -> None:
    places = ((row, column) for row in rows for column in columns)
    kind, text = cell.get(f"{_OFFICE}value-type"), "".join(cell[-1].itertext() if len(cell) else ())
    if kind is None and not text and f"{_TABLE}formula" in cell.attrib:
        look.uncalculated += places
    elif kind in ("float", "percentage"):
        # The file holds the text that is shown, from which the format follows.
        code = '"' + re.sub(r"-?[\d.,]+", '"0"', text.replace('"', ""), count=1) + '"'
        code = code.replace("%", "") + "%" if kind == "percentage" else code
        if _TELLING.search(code):
            look.formats |= dict.fromkeys(places, code)
    if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
        look.merged.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0])))


def _xls(content: bytes) -> Iterator[tuple[str, Appearance]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    formats = {style: code for style, code in enumerate(codes) if _TELLING.search(code)}
    for sheet in book.sheets():
        styles = (
            ((row, column), sheet.cell_xf_index(row, column))
            for row in range(sheet.nrows if formats else 0)
            for column in range(sheet.ncols)
        )
        telling = {place: formats[style] for place, style in styles if style in formats}
        hidden = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
        yield sheet.name, Appearance(telling, hidden=hidden, from_1904=bool(book.datemode))
