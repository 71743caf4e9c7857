"""A column of dates, times or numbers, as each row's time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.labels import label_of
from ...manifest.time import EPOCHS, NUMBER
from ...model.samples import Bools, Times
from ..notation import Kind, quoted, read_cell
from ..table import Column, Table
from .dates import (
    CLOCK,
    DAY,
    INSTANT,
    LONGER_THAN_A_DAY,
    Cite,
    Dates,
    as_dates,
    as_hours,
    by_format,
)
from .numbers import read_numbers
from .zones import from_utc, moved, without_zone

_CELLS_CONSULTED = 50
_DATE_TITLE = re.compile(r"(?<![a-z])dat(e|um)|Date|(?<![A-Z])DATE|Datum")
_SAMPLING = re.compile(r"sampl|collect|^date$", re.IGNORECASE)
_BIRTH = re.compile(r"birth|^do?f?b$|^born$", re.IGNORECASE)
_DATE_IN_NAME = r"(\d\d?[-_.]\d\d?[-_.]\d{4}|\d{4}[-_.]?\d\d(?:[-_.]?\d\d)?)"
_FIELDS = {
    "%Y": r"(19|20)\d\d",
    "%G": r"(19|20)\d\d",
    "%m": r"(0[1-9]|1[0-2])",
    "%d": r"(0[1-9]|[12]\d|3[01])",
    "%V": r"(0[1-9]|[1-4]\d|5[0-3])",
    "%j": r"[0-3]\d\d",
    "%H": r"([01]\d|2[0-4])",
}
# Dates that would pass for numbers, on which a year's end is a leap.
_IN_DIGITS = (
    *("%Y%m", "%G%V", "%Y%j", "%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y.%m", "%m.%Y"),
    *("%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"),
)
_DAYS_TO_1904 = np.timedelta64(1462, "D")


class TimeColumn(NamedTuple):
    times: Times  # NaT or NaN where there is none
    missing: Bools  # the cell is empty, and not just unreadable
    order: str | None = None  # such as "day first", where the spelling left that open


def date_columns(table: Table) -> list[int]:
    """List the columns in which most of the first cells look like dates."""

    def has_dates(column: int) -> bool:
        texts = _first_texts(table, column)
        return _mostly(texts, lambda text: DAY.fullmatch(text) or LONGER_THAN_A_DAY.fullmatch(text))

    kinds = [cells.dtype.kind for cells in table.columns]
    return [
        column
        for column, kind in enumerate(kinds)
        if column not in table.added
        and (kind == "M" or (kind == "O" and has_dates(column)) or has_serials(table, column))
    ]


def time_columns(table: Table, ignored: Iterable[str] = ()) -> list[int]:
    """List the dates that may say when a value was measured; those of sampling come before all."""
    labels = set(map(table.find, ignored))
    dated = [at for at in date_columns(table) if at not in labels]
    dated = [at for at in dated if not _BIRTH.search(table.header[at])]
    return [at for at in dated if _SAMPLING.search(table.header[at])] or dated


def read_times(table: Table, column: int, keys: Dataset) -> TimeColumn:
    """Read a column of dates or numbers, or raise DataError if it can be read in two ways."""
    cells, pattern = table.columns[column], keys.time_format
    if cells.dtype.kind == "M":
        local = cells.dt.tz_convert(keys.timezone) if keys.timezone and cells.dt.tz else cells
        return TimeColumn(local.dt.tz_localize(None).to_numpy(INSTANT), cells.isna().to_numpy())
    is_name = column in table.added and table.header[column] in ("file", "sheet")
    if pattern is None and not is_name:
        if (exact := _iso(cells, keys.timezone)) is not None:
            return TimeColumn(exact, np.zeros(len(exact), np.bool_))
        if has_serials(table, column):
            return _counted(table, column, keys, "excel")._replace(order="in Excel's day numbers")
        pattern = NUMBER if _has_plain_numbers(table, column) else None
    if pattern == NUMBER or pattern in EPOCHS:
        return _counted(table, column, keys, pattern)
    texts, codes = table.texts(column)

    def cite(at: int) -> str:
        return f"{quoted(texts[at])} in row {table.row_name(int(np.argmax(codes == at)))}"

    times, order = _written(texts, keys, is_name, cite)
    missing = np.isnan(times)
    missing[missing] = list(map(_is_missing, texts[missing]))
    return TimeColumn(times[codes], missing[codes], order)


def _written(texts: Column, keys: Dataset, is_name: bool, cite: Cite) -> tuple[Times, str | None]:
    # Without `timezone` a time stays as it is written, since a day is one by the local clock.
    local, order = without_zone(texts), None
    pattern = re.sub(r" ?(%[zZ]|Z)$", "", keys.time_format or "")
    if pattern:
        times = by_format(local, pattern, exact=not is_name)
    elif is_name:
        found = texts.str.extract(_DATE_IN_NAME)[0].fillna("")
        times, order = as_dates(found.str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True), cite)
    elif _mostly(texts[:_CELLS_CONSULTED].str.lower().tolist(), re.compile(CLOCK).fullmatch):
        return as_hours(texts.str.lower()), None
    else:
        times, order = as_dates(local, cite)
    late = times >= np.datetime64("2060")
    if late.any() and (times < np.datetime64("1976")).any() and "206" not in texts[late.argmax()]:
        raise DataError(
            f"The century of {cite(int(late.argmax()))} is not clear, as a year of two digits lies"
            " between 1969 and 2068. Write the years in full."
        )
    if keys.timezone and re.search("%[zZ]", pattern):  # within the text, so pandas has applied it
        return from_utc(times, keys.timezone), order
    return moved(times, texts, keys.timezone, cite) if keys.timezone else times, order


def _counted(table: Table, column: int, keys: Dataset, pattern: str) -> TimeColumn:
    """Read numbers, as they are or as steps from an epoch."""
    plain = keys.model_copy(update={"statistics": (), "unit": None, "missing": None})
    numbers = read_numbers(table, column, plain, np.ones(len(table.rows), np.bool_))
    steps = np.where(numbers.are(Kind.NUMBER), numbers.values, np.nan)
    if pattern == NUMBER:
        return TimeColumn(steps, numbers.are(Kind.MISSING))
    day, microseconds = EPOCHS[pattern]
    plausible = np.abs(steps) < 1e16 / microseconds  # within 300 years
    offsets = np.round(np.where(plausible, steps, np.nan) * microseconds, -3)
    times = np.datetime64(day, "us") + offsets.astype("timedelta64[us]")
    if pattern == "excel":
        readings = [part.reading for part in table.parts] or [table.reading]
        later = np.array(["day numbers" in reading for reading in readings])
        times += _DAYS_TO_1904 * later[table.part_of]
    elif keys.timezone:
        times = from_utc(times, keys.timezone)
    return TimeColumn(times, numbers.are(Kind.MISSING))


def _has_plain_numbers(table: Table, column: int) -> bool:
    """Tell numbers from dates, and stop where they may be either."""
    texts = _first_texts(table, column)
    if not _mostly(texts, lambda text: read_cell(text).kind == Kind.NUMBER):
        return False
    if _mostly(texts, re.compile(r"(19|20)\d\d[01]\d[0-3]\d").fullmatch):
        return False
    if fitting := [pattern for pattern in _IN_DIGITS if _all_fit(texts, pattern)]:
        choices = " or ".join(f'time_format = "{pattern}"' for pattern in fitting)
        raise DataError(
            f"{quoted(texts[0])} in {quoted(table.name(column))} may be a date or a number. Set"
            f' {choices} for a date, or time_format = "{NUMBER}".'
        )
    return True


def _all_fit(texts: list[str], pattern: str) -> bool:
    """As a number, a date may have lost a zero at either end."""
    digits = re.sub(r"%.", lambda field: _FIELDS.get(field[0], r"\d\d"), re.escape(pattern))
    fits = re.compile(digits).fullmatch
    if "%y" in pattern and not any(map(fits, texts)):
        return False  # five digits are too few to tell
    return all(
        fits(text) or fits(f"0{text}") or ("." in text and fits(f"{text}0")) for text in texts
    )


def has_serials(table: Table, column: int) -> bool:
    """Tell dates that lost their format: so titled, and Excel's day numbers of 1954 to 2091."""
    texts = _first_texts(table, column) if _DATE_TITLE.search(table.header[column]) else []
    return bool(texts) and all(re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text) for text in texts)


def _iso(cells: Column, timezone: str | None) -> Dates | None:
    """Convert a column that is all in ISO 8601, which saves 4 s on ten million instants."""
    if not isinstance(cells.dtype, pd.StringDtype) or cells.hasnans:
        return None
    is_zoned = cells[:1].str.contains(r":.*[-+Z]").any()
    kind = pa.timestamp("us", "UTC" if is_zoned and timezone else None)
    with suppress(pa.ArrowInvalid):
        for part in (cells[:_CELLS_CONSULTED], cells):  # a long cast is slow to fail
            local = without_zone(part) if is_zoned and not timezone else part
            times = np.asarray(pa.array(local).cast(kind))
        return from_utc(times, timezone) if is_zoned and timezone else times
    return None


def _first_texts(table: Table, column: int) -> list[str]:
    texts = (label_of(cell).strip() for cell in table.top(column))
    return [text for text in texts if not _is_missing(text)]


def _is_missing(text: str) -> bool:
    return text == "NaT" or read_cell(text).kind == Kind.MISSING


def _mostly(texts: list[str], test: Callable[[str], object]) -> bool:
    given = [text for text in texts[:_CELLS_CONSULTED] if not _is_missing(text)]
    return 2 * sum(bool(test(text)) for text in given) > len(given)
