"""results.csv and results.xlsx: the results of every dataset, a row for each interval."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from .. import IndexEntry
from ..wording.controls import inert
from .workbook import Sheet, number_text, write_workbook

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

Row = dict[str, Any]  # a result as the digest holds it, with its dataset and labels


def results_csv(entries: Sequence[IndexEntry]) -> bytes:
    results, labels = _results(entries)
    columns = ("dataset", "group", *labels, *_COLUMNS)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in _each_interval(results, columns))
    # Without the byte order mark Excel reads µg/L as Âµg/L.
    return text.getvalue().encode("utf-8-sig")


def results_xlsx(entries: Sequence[IndexEntry]) -> bytes:
    """The sheet Summary has a row for each result, and Intervals the rows of results.csv."""
    results, labels = _results(entries)
    headlines = list(map(_with_recommended_interval, results))
    used = (c for c in _SUMMARY_COLUMNS_IF_USED if any(row.get(c) is not None for row in headlines))
    brief = ("dataset", *labels, *_SUMMARY_COLUMNS, *used)
    full = ("dataset", "group", *labels, *_COLUMNS)
    summary = (list(map(row.get, brief)) for row in headlines)
    count = sum(len(result.get("intervals", ())) or 1 for result in results)
    sheets = [
        Sheet("Summary", brief, summary, len(results)),
        Sheet("Intervals", full, _each_interval(results, full), count),
    ]
    widths = {
        name: max(len(str(row.get(name, ""))) for row in results)
        for name in ("dataset", "group", *labels, "statistic", "verdict", "notes")
    }
    return write_workbook(sheets, widths)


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


def _with_recommended_interval(result: Row) -> Row:
    flag = INTERVAL_COLUMNS.index("recommended")
    chosen = next((interval for interval in result.get("intervals", ()) if interval[flag]), ())
    return result | dict(zip(INTERVAL_COLUMNS, chosen, strict=False))


def _each_interval(results: Sequence[Row], columns: Sequence[str]) -> Iterator[list[Any]]:
    """Give a row for each interval, and one for each result that has none."""
    start = columns.index(INTERVAL_COLUMNS[0])
    end = start + len(INTERVAL_COLUMNS)
    for result in results:
        values = list(map(result.get, columns))
        for interval in result.get("intervals") or [values[start:end]]:
            yield [*values[:start], *interval, *values[end:]]


@lru_cache(maxsize=1024, typed=True)
def _csv_cell(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, str):
        return number_text(value)
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return inert(f"'{value}" if is_formula else value)
