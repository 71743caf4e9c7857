"""results.csv and results.xlsx: the results of every dataset, a row for each interval."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from .. import IndexEntry
from ..wording.controls import inert
from .workbook import Sheet, number_text, write_workbook

if TYPE_CHECKING:
    from ..views import ResultView

# The columns that hold the field of the same name.
_OF_RESULT = (
    *("statistic", "n", "nondetects", "overrange", "effective_n", "status", "estimate"),
    *("standard_error", "level", "side", "verdict", "standing", "attention", "effect"),
)
_OF_LIMITS = ("lower", "upper", "lower_mc_error", "upper_mc_error")
_OF_INTERVAL = (*_OF_LIMITS, "coverage", "rejected", "reason")
_INTERVAL_COLUMNS = ("method", "recommended", *_OF_INTERVAL)
# Programs read results.csv by position too, so a new column goes last.
_COLUMNS = (
    *("statistic", "baseline", "contrast", "unit", "n", "nondetects", "status"),
    *("estimate", "standard_error", "level", "side", *_INTERVAL_COLUMNS),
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

Row = dict[str, Any]  # by column. A column that it lacks is empty


def result_row(view: ResultView) -> Row:
    """Give a result's cells, as the digest keeps them, with its labels and its intervals."""
    result = view.result
    row = {name: getattr(result, name) for name in _OF_RESULT} | {
        "group": list(map(list, result.group.items())),
        "unit": "" if view.quantity.shift else view.quantity.unit,  # a share is of one here
        "current": result.current if view.group.period else None,
        "reason": None if result.intervals or not result.notes else result.notes[0].text,
        "notes": " ".join(dict.fromkeys(note.code for note in result.notes)),
        # Lists keep a large digest small.
        "intervals": [
            [name, name == result.recommended, *attrgetter(*_OF_INTERVAL)(interval)]
            for name, interval in result.intervals.items()
        ],
    }
    if comparison := result.comparison:
        row |= {"baseline": comparison.baseline, "contrast": comparison.contrast}
        row["adjusted_for"] = "; ".join(each.column for each in comparison.adjusted_for) or None
    if decision := result.decision:
        ends = ("threshold_low", "threshold_high") if len(decision.ends) > 1 else ("threshold",)
        row |= zip(ends, decision.ends, strict=True)
        row |= {"threshold_source": decision.source, "judge": decision.judge}
        row |= {"maximum": decision.maximum, "exceedances": decision.exceedances}
        row |= {"deciding_lower": decision.lower, "deciding_upper": decision.upper}
    elif result.has_note("other_limit"):
        row |= zip(("deciding_lower", "deciding_upper"), view.finite_bounds, strict=True)
    if (change := result.change) and change.comparison:
        row |= {"change": change.estimate, "change_since": change.comparison.baseline}
        if change.best:
            row |= {"change_lower": change.best.lower, "change_upper": change.best.upper}
    return row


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
    rows = (dict(zip(_INTERVAL_COLUMNS, each, strict=True)) for each in result.get("intervals", ()))
    return result | next((row for row in rows if row["recommended"]), {})


def _each_interval(results: Sequence[Row], columns: Sequence[str]) -> Iterator[list[Any]]:
    """Give a row for each interval, and one for each result that has none."""
    start = columns.index(_INTERVAL_COLUMNS[0])
    end = start + len(_INTERVAL_COLUMNS)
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
