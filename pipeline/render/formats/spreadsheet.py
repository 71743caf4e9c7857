"""results.csv and results.xlsx: the results of every dataset, a row for each interval."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache
from html import escape
from itertools import chain, count, islice
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from .. import IndexEntry
from ..wording.controls import inert

INTERVAL_COLUMNS = (
    *("method", "recommended", "lower", "upper", "lower_mc_error", "upper_mc_error"),
    *("coverage", "rejected", "reason"),
)
# Programs read results.csv by position too, so a new column goes last.
_COLUMNS = (
    *("statistic", "baseline", "contrast", "unit", "n", "nondetects", "status"),
    *("estimate", "standard_error", "level", "side"),
    *INTERVAL_COLUMNS,
    *("threshold", "verdict", "maximum", "exceedances", "notes"),
    *("deciding_lower", "deciding_upper", "attention", "overrange", "effective_n"),
    *("threshold_source", "effect", "change", "change_lower", "change_upper"),
    *("standing", "current", "judge", "threshold_low", "threshold_high", "change_since"),
    "adjusted_for",
)
_SUMMARY_COLUMNS = (
    *("statistic", "n", "estimate", "lower", "upper", "unit", "threshold", "verdict", "attention"),
    *("deciding_lower", "deciding_upper"),
)
_SUMMARY_COLUMNS_IF_USED = (
    *("standing", "current", "judge", "threshold_low", "threshold_high"),
    *("baseline", "contrast", "adjusted_for"),
    *("effect", "change", "change_lower", "change_upper", "change_since"),
    *("maximum", "exceedances", "nondetects", "overrange", "effective_n", "threshold_source"),
    *("level", "side", "method", "status", "notes", "reason"),
)
_MAX_ROWS, _MAX_CHARACTERS = 1_048_575, 32_767  # Excel's, for a sheet below its header and a cell

Row = dict[str, Any]  # a result as the digest holds it, with its dataset and labels


class _Sheet(NamedTuple):
    name: str
    columns: Sequence[str]
    rows: Iterator[str]  # made as they are written, since their XML is many times the file's size
    length: int

    def pages(self) -> Iterator[_Sheet]:
        for page, start in enumerate(range(0, self.length or 1, _MAX_ROWS), 1):
            name = self.name if page == 1 else f"{self.name} {page}"
            length = min(_MAX_ROWS, self.length - start)
            yield _Sheet(name, self.columns, islice(self.rows, length), length)


def results_csv(entries: Sequence[IndexEntry]) -> bytes:
    results, labels = _results(entries)
    columns = ("dataset", "group", *labels, *_COLUMNS)
    rows = chain([_csv_cells(columns)], map(",".join, _each_interval(results, columns, _csv_cells)))
    # Without the byte order mark Excel reads µg/L as Âµg/L.
    return b"".join([codecs.BOM_UTF8, *(f"{row}\r\n".encode() for row in rows)])


def results_xlsx(entries: Sequence[IndexEntry]) -> bytes:
    """The sheet Summary has a row for each result, and Intervals the rows of results.csv."""
    results, labels = _results(entries)
    headlines = list(map(_recommended, results))
    used = (c for c in _SUMMARY_COLUMNS_IF_USED if any(row.get(c) is not None for row in headlines))
    brief = ("dataset", *labels, *_SUMMARY_COLUMNS, *used)
    full = ("dataset", "group", *labels, *_COLUMNS)
    summary = (_xml_cells(list(map(row.get, brief))) for row in headlines)
    intervals = map("".join, _each_interval(results, full, _xml_cells))
    length = sum(len(result.get("intervals", ())) or 1 for result in results)
    return _workbook(
        [
            _Sheet("Summary", brief, summary, len(results)),
            _Sheet("Intervals", full, intervals, length),
        ],
        widths={
            name: max(len(str(row.get(name, ""))) for row in results)
            for name in ("dataset", "group", *labels, "statistic", "verdict", "notes")
        },
    )


def report_xlsx(dataset_id: str, digest: dict[str, Any]) -> bytes:
    """The workbook of a single report."""
    return results_xlsx([IndexEntry(dataset_id, "built", digest=digest)])


def _results(entries: Sequence[IndexEntry]) -> tuple[list[Row], list[str]]:
    """Give the rows, and the names of the columns that hold their labels."""
    rows, labels = [], set[str]()
    for entry in entries:
        if entry.stale or not entry.digest:
            stale = "out_of_date" if entry.digest or entry.out_of_date else "not_built"
            status = "failed" if entry.status == "failed" else stale
            rows.append({"dataset": entry.id, "status": status, "reason": entry.error})
            continue
        for result in entry.digest["results"]:
            by = {f"by_{column}": label for column, label in result["group"]}
            group = "; ".join(f"{column} = {label}" for column, label in result["group"])
            rows.append(result | by | {"dataset": entry.id, "group": group})
            labels.update(by)
    return rows, sorted(labels)


def _recommended(result: Row) -> Row:
    flag = INTERVAL_COLUMNS.index("recommended")
    chosen = next((interval for interval in result.get("intervals", ()) if interval[flag]), ())
    return result | dict(zip(INTERVAL_COLUMNS, chosen, strict=False))


def _each_interval(
    results: Iterable[Row], columns: Sequence[str], cells: Callable[[Sequence[Any], int], str]
) -> Iterator[tuple[str, str, str]]:
    """Give each row in three runs of `cells`, so that what a result's rows share is made once."""
    start = columns.index(INTERVAL_COLUMNS[0])
    end = start + len(INTERVAL_COLUMNS)
    for result in results:
        values = list(map(result.get, columns))
        before, after = cells(values[:start], 0), cells(values[end:], end)
        for interval in result.get("intervals") or [values[start:end]]:
            yield before, cells(interval, start), after


def _csv_cells(values: Sequence[Any], first_column: int = 0) -> str:
    return ",".join(map(_csv_cell, values))


@lru_cache(maxsize=1024, typed=True)
def _csv_cell(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, str):
        return _digits(value)
    formula = value.lstrip().startswith(("=", "+", "-", "@"))
    text = inert(f"'{value}" if formula else value).replace('"', '""')
    return f'"{text}"' if re.search('[",\n]', text) else text


def _xml_cells(values: Sequence[Any], first_column: int = 0) -> str:
    return "".join(map(_xml_cell, values, count(first_column)))


@lru_cache(maxsize=1024, typed=True)
def _xml_cell(value: object, column: int) -> str:
    """A NUL stands for the row's number. An inline string is never a formula."""
    if isinstance(value, bool):
        content = f' t="b"><v>{value:d}</v>'
    elif isinstance(value, str):
        # Excel would read _x0041_ as A.
        text = escape(re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", inert(value)[:_MAX_CHARACTERS]))
        content = text and f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
    else:
        content = (digits := _digits(value)) and f"><v>{digits}</v>"
    return content and f'<c r="{_letters(column)}\0"{content}</c>'


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _digits(value: object) -> str:
    """Write a number as the JSON does, and one that is null there as nothing."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode().removeprefix("null")


def _workbook(sheets: Sequence[_Sheet], widths: dict[str, int]) -> bytes:
    """XlsxWriter makes the sheets and their headers, and the rows are put in as finished XML.

    Its own way with cells takes 2.4 s for 3,000 groups, and this 0.4 s.
    """
    import xlsxwriter

    frame, bodies = io.BytesIO(), dict[str, _Sheet]()
    with xlsxwriter.Workbook(frame, {"in_memory": True, "strings_to_urls": False}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # or the bytes hold the time
        heading = book.add_format({"bold": True, "bottom": 1})
        for number, sheet in enumerate((page for each in sheets for page in each.pages()), 1):
            bodies[f"xl/worksheets/sheet{number}.xml"] = sheet
            tab = book.add_worksheet(sheet.name)
            tab.write_row(0, 0, map(inert, sheet.columns), heading)
            tab.freeze_panes(1, 0)
            tab.autofilter(0, 0, sheet.length, len(sheet.columns) - 1)
            for at, column in enumerate(sheet.columns):
                tab.set_column(at, at, min(40, max(len(column), widths.get(column, 8)) + 3))
    filled = io.BytesIO()
    with ZipFile(frame) as parts, ZipFile(filled, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.namelist():
            xml = parts.read(name).decode()
            with io.TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as part:
                part.writelines(_with_rows(xml, bodies[name]) if name in bodies else [xml])
    return filled.getvalue()


def _with_rows(xml: str, sheet: _Sheet) -> Iterator[str]:
    head, end, tail = xml.partition("</sheetData>")
    yield re.sub(r'(<dimension ref="A1:[A-Z]+)1"', rf'\g<1>{sheet.length + 1}"', head)
    for number, cells in enumerate(sheet.rows, 2):
        yield f'<row r="\0">{cells}</row>'.replace("\0", str(number))
    yield end + tail
