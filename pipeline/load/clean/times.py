"""A column of dates, times or numbers, in the spellings that people save."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import DataError
from ...manifest.labels import label_of
from ...manifest.time import EPOCHS
from ...model.samples import Bools, Floats, Times
from ..notation import Kind, quoted, read_cell
from ..sources.buffers import convert_into
from ..sources.table import Column, Table

if TYPE_CHECKING:
    from numpy.typing import NDArray

Dates: TypeAlias = "NDArray[np.datetime64]"

_INSTANT = "datetime64[us]"
_CELLS_CONSULTED = 50
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WEEKDAY = r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_DATE = re.compile(
    rf"({_WEEKDAY},? )?(\d{{4}}([-/.])\d\d?\4\d\d?|\d\d?([-/.])\d\d?\5(\d\d){{1,2}}"
    rf"|\d{{4}}(-(0\d|1[0-2]|w\d\d)|[- ]?q[1-4])$|q[1-4][- ]\d{{4}}$"
    rf"|(\d\d?(st|nd|rd|th)?[-/. ]*)?({_MONTH})[a-z]*[-/., ]*"
    r"(\d\d?(st|nd|rd|th)?[-/., ]+)?(\d\d){1,2})([T\s,_]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_DATE_TITLE = re.compile(r"(?<![a-z])dat(e|um)|Date|(?<![A-Z])DATE|Datum")
_SAMPLING = re.compile(r"sampl|collect|^date$", re.IGNORECASE)
_BIRTH = re.compile(r"birth|^do?f?b$|^born$", re.IGNORECASE)
_DATE_IN_NAME = r"(\d\d?[-_.]\d\d?[-_.]\d{4}|\d{4}[-_.]?\d\d(?:[-_.]?\d\d)?)"
_ZONE = r"(:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|[A-Z]{3,4}|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)$"
_CLOCK = r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?"
# For dates whose words and numbers have been set apart by single spaces.
_CLEAR_FORMATS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_LONGER_THAN_A_DAY = ("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%G w %V %u")
_THREE_NUMBERS = r"^\d\d?([-/._ ])\d\d?[-/._ ](?:\d\d){1,2}$"


class TimeColumn(NamedTuple):
    times: Times  # NaT or NaN where there is none
    missing: Bools  # the cell is empty, and not just unreadable
    order: str | None = None  # such as "day first", where the spelling left that open


def date_columns(table: Table) -> list[int]:
    """List the columns in which most of the first cells look like dates."""

    def has_dates(column: int) -> bool:
        texts = map(str.strip, map(label_of, table.top(column)[:_CELLS_CONSULTED]))
        given = [text for text in texts if not _is_missing(text)]
        return 2 * sum(bool(_DATE.fullmatch(text)) for text in given) > len(given)

    kinds = [cells.dtype.kind for cells in table.columns]
    return [
        column
        for column, kind in enumerate(kinds)
        if column not in table.added
        and (kind == "M" or (kind == "O" and has_dates(column)) or _has_serials(table, column))
    ]


def time_columns(table: Table, ignored: Iterable[str] = ()) -> list[int]:
    """List the dates that may say when a value was measured; those of sampling come before all."""
    labels = set(map(table.find, ignored))
    dated = [at for at in date_columns(table) if at not in labels]
    dated = [at for at in dated if not _BIRTH.search(table.header[at])]
    return [at for at in dated if _SAMPLING.search(table.header[at])] or dated


def read_times(table: Table, column: int, time_format: str | None) -> TimeColumn:
    """Read a column of dates or numbers, or raise DataError if it can be read in two ways."""
    cells = table.columns[column]
    if cells.dtype.kind == "M":
        return TimeColumn(cells.to_numpy(_INSTANT), cells.isna().to_numpy())
    if time_format is None and column not in table.added and (exact := _iso(cells)) is not None:
        return TimeColumn(exact, np.zeros(len(exact), np.bool_))
    codes, distinct = cells.array.factorize(use_na_sentinel=False)
    texts = pd.Series(distinct)
    if not isinstance(texts.dtype, pd.StringDtype):
        texts = pd.Series(["" if pd.isna(cell) else label_of(cell) for cell in texts], dtype="str")
    texts, order = texts.str.strip(), None
    if time_format is None and _has_serials(table, column):
        time_format, order = "excel", "in Excel's day numbers"
    is_name = column in table.added

    def cite(at: int) -> str:
        return f"{quoted(texts[at])} in row {table.row_name(int(np.argmax(codes == at)))}"

    times: Times
    if time_format in EPOCHS:
        times = _from_epoch(_numbers(texts), *EPOCHS[time_format])
    elif time_format is not None:
        times = _by_format(texts, time_format, exact=not is_name)
    elif is_name:
        times, order = _dates(texts.str.extract(_DATE_IN_NAME)[0].fillna(""), cite)
    elif _mostly(texts, _CLOCK):
        times = _hours(texts.str.lower())
    elif _mostly(texts, r"-?\d*[.,]?\d+") and not _mostly(texts, r"(19|20)\d\d[01]\d[0-3]\d"):
        times = _numbers(texts)
    else:
        times, order = _dates(texts, cite)
    missing = np.isnan(times)
    missing[missing] = list(map(_is_missing, texts[missing]))
    return TimeColumn(times[codes], missing[codes], order)


def _has_serials(table: Table, column: int) -> bool:
    """Tell dates that lost their format: so titled, and Excel's day numbers of 1954 to 2091."""
    if not _DATE_TITLE.search(table.header[column]):
        return False
    texts = [text for cell in table.top(column) if not _is_missing(text := label_of(cell).strip())]
    return bool(texts) and all(re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text) for text in texts)


def _iso(cells: Column) -> Dates | None:
    """Convert a column that is all in ISO 8601, which saves 4 s on ten million instants."""
    if isinstance(cells.dtype, pd.StringDtype):
        texts = pa.array(cells)
        with suppress(pa.ArrowInvalid):
            texts[:_CELLS_CONSULTED].cast(pa.timestamp("us"))  # a long cast is slow to fail
            instants = np.empty(len(texts), _INSTANT)
            convert_into(instants, texts, lambda part: part.cast(pa.timestamp("us")))
            return instants
    return None


def _is_missing(text: str) -> bool:
    return text == "NaT" or read_cell(text).kind == Kind.MISSING


def _mostly(texts: Column, pattern: str) -> bool:
    given = [text for text in texts[:_CELLS_CONSULTED] if not _is_missing(text)]
    return 2 * sum(bool(re.fullmatch(pattern, text.lower())) for text in given) > len(given)


def _numbers(texts: Column) -> Floats:
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _from_epoch(steps: Floats, day: str, microseconds: int) -> Dates:
    plausible = np.abs(steps) < 1e16 / microseconds  # within 300 years
    offsets = np.round(np.where(plausible, steps, np.nan) * microseconds, -3)
    return np.asarray(np.datetime64(day, "us") + offsets.astype("timedelta64[us]"))


def _parsed(texts: Column, pattern: str, **options: Any) -> Dates:
    dated = texts.where(texts.str.contains(r"\d"))  # pandas would take "now" from the clock
    times = pd.to_datetime(dated, format=pattern, errors="coerce", utc=True, cache=False, **options)
    return np.array(times.dt.tz_localize(None), _INSTANT)


def _without_zone(texts: Column) -> Column:
    """Keep the time as it is written, since a day or a week is one by the local clock."""
    return (
        texts.str.replace(_ZONE, r"\1", regex=True)
        if texts.str.contains(r"\d:.*[-+A-Z]").any()
        else texts
    )


def _by_format(texts: Column, pattern: str, exact: bool) -> Dates:
    texts, pattern = _without_zone(texts), re.sub(r" ?(%[zZ]|Z)$", "", pattern)
    times = _parsed(texts, pattern, exact=exact)
    # A workbook's own date cells, among dates that were typed as text, are spelt year first.
    rest = np.isnat(times) & texts.str.match(r"\d{4}-\d\d-\d\d").to_numpy()
    if not pattern.startswith("%Y"):
        times[rest] = _parsed(texts[rest], "ISO8601")
    return times


def _dates(texts: Column, cite: Callable[[int], str]) -> tuple[Dates, str | None]:
    texts = _without_zone(texts)
    times = _parsed(texts.where(texts.str.match(r"\d{4}-\d\d?-\d|\d{8}"), ""), "ISO8601")
    rest = np.flatnonzero(np.isnat(times))
    if not len(rest):
        return times, None
    # Days and times of day repeat far more than whole instants do, so each is read apart.
    lower = texts.iloc[rest].str.lower()
    days, distinct_days = lower.str.replace(rf"[t\s,_]*{_CLOCK}$", "", regex=True).factorize()
    clocks, distinct_clocks = lower.str.replace(
        rf"(?s)^.*?({_CLOCK})?$", r"\1", regex=True
    ).factorize()
    hours = _hours(pd.Series(distinct_clocks).replace("", "0:00"))
    dates, order = _days(pd.Series(distinct_days), lambda at: cite(rest[np.argmax(days == at)]))
    times[rest] = dates[days] + np.round(3.6e9 * hours).astype("timedelta64[us]")[clocks]
    return times, order


def _hours(clocks: Column) -> Floats:
    parts = clocks.str.extract(f"^{_CLOCK}$")
    hour, minute, second = (parts[at].astype(float) for at in range(3))
    valid = hour <= np.where(parts[3].isna(), 24, 12)
    hour = hour.where(parts[3].isna(), hour % 12 + 12 * (parts[3] == "p"))
    return np.where(valid, hour + minute / 60 + second.fillna(0) / 3600, np.nan)


def _days(texts: Column, cite: Callable[[int], str]) -> tuple[Dates, str | None]:
    words = pd.Series(list(map(_set_apart, texts)), dtype="str")
    days = np.full(len(texts), np.datetime64("NaT"), _INSTANT)
    separators = texts.str.extract(_THREE_NUMBERS)[0]
    for pattern in (*_CLEAR_FORMATS, *_LONGER_THAN_A_DAY):
        rest = np.isnat(days) & separators.isna().to_numpy()
        days[rest] = _parsed(words[rest], pattern)
    orders = set()
    for separator in separators.dropna().unique():
        at = np.flatnonzero(separators == separator)
        days[at], order = _settled(words.iloc[at], separator, cite)
        orders.add(order)
    return days, ", ".join(sorted(orders)) or None


def _set_apart(text: str) -> str:
    """Turn "sun, 2nd march 2031" into "2 mar 2031", and a quarter or week into its first day."""
    text = re.sub(rf"{_WEEKDAY}|(?<=\d)(st|nd|rd|th)\b", "", text)
    words = " ".join(
        word[:3] if word.isalpha() else word for word in re.findall(r"\d+|[^\W\d_]+", text)
    )
    if quarter := re.fullmatch(r"(\d{4} )?q ([1-4])( \d{4})?", words):
        return f"{quarter[1] or ''}{3 * int(quarter[2]) - 2}{quarter[3] or ''}"
    return f"{words} 1" if re.fullmatch(r"\d{4} w \d+", words) else words


def _settled(words: Column, separator: str, cite: Callable[[int], str]) -> tuple[Dates, str]:
    """Read dates such as 1/2/2031 in the one order that fits them all."""

    def read(start: str) -> Dates:
        full = _parsed(words, f"{start} %Y")
        return np.where(np.isnat(full), _parsed(words, f"{start} %y"), full)

    readings = {"day first": read("%d %m"), "month first": read("%m %d")}
    if separator == "-":
        readings["year first"] = _parsed(words, "%y %m %d")
    fits = {order: ~np.isnat(days) for order, days in readings.items()}
    possible = np.logical_or.reduce(list(fits.values()))
    whole = [order for order, fit in fits.items() if (fit == possible).all()]
    if not whole:
        one, other = (cite(words.index[possible & ~fits[order]][0]) for order in list(fits)[:2])
        raise DataError(
            f"The dates are written in two orders: {one} cannot have its day first, nor {other} its"
            " month. Write them all alike, or give `time_format`."
        )
    days = readings[whole[0]]
    for other in whole[1:]:
        if (differ := possible & (days != readings[other])).any():
            at = int(np.argmax(differ))
            year = "%Y" if re.search(r"\d{4}", words.iloc[at]) else "%y"
            fields = {
                "day": ("%d", "%m", year),
                "month": ("%m", "%d", year),
                "year": ("%y", "%m", "%d"),
            }
            choices = (
                f'time_format = "{separator.join(fields[o.split()[0]])}" for {o}' for o in whole
            )
            raise DataError(
                f"The order of the dates is not clear: {cite(words.index[at])} may be"
                f" {days[at].item():%d %B %Y} or {readings[other][at].item():%d %B %Y}."
                f" Set {' or '.join(choices)}."
            )
    return days, whole[0]
