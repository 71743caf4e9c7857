"""A column of dates, times or numbers, as each row's time by the local clock."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.time_keys import EPOCHS, NUMBER
from ...model.names import label_of
from ...model.samples import Bools, Times
from ..notation import Kind, quoted, read_cell
from ..table import Column, Table
from .dates import CLOCK, DAY, INSTANT, LONGER_THAN_A_DAY, Cite, as_dates, as_hours, by_format
from .gaps import missing_numbers, with_sure_codes
from .numbers import read_numbers

ZONED = r"(:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(Z|[A-Z]{3,4}|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)$"
_CELLS_CONSULTED = 50
_DATE_TITLE = re.compile(r"(?<![a-z])dat(e|um)|Date|(?<![A-Z])DATE|Datum")
_SAMPLING = re.compile(r"(?i)sampl|collect|^date$|^activity_?start")
_BIRTH = re.compile(r"(?i)birth|^do?f?b$|^born$")
_DATE_IN_NAME = r"(\d\d?[-_.]\d\d?[-_.]\d{4}|\d{4}[-_.]?\d\d(?:[-_.]?\d\d)?)"
# Dates that would pass for numbers, on which a year's end is a leap.
_IN_DIGITS = (
    *("%Y%m", "%G%V", "%Y%j", "%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y.%m", "%m.%Y"),
    *("%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"),
)


class TimeColumn(NamedTuple):
    times: Times  # NaT or NaN where there is none
    missing: Bools  # the cell is empty, and not just unreadable
    order: str | None = None  # such as "day first", where the spelling left that open


def date_columns(table: Table) -> list[int]:
    """List the columns in which most of the first cells look like dates."""

    def has_dates(column: int) -> bool:
        kind = table.columns[column].dtype.kind
        texts = first_texts(table, column) if kind == "O" else []
        written = _mostly(texts, lambda t: DAY.fullmatch(t) or LONGER_THAN_A_DAY.fullmatch(t))
        return kind == "M" or written or has_serials(table, column)

    return [at for at in range(len(table.header)) if at not in table.added and has_dates(at)]


def time_columns(table: Table, ignored: Iterable[str] = ()) -> list[int]:
    """List the dates that may say when a value was measured: those of sampling, if any."""
    labels = set(map(table.find, ignored))
    dated = [at for at in date_columns(table) if at not in labels]
    dated = [at for at in dated if not _BIRTH.search(table.header[at])]
    return [at for at in dated if _SAMPLING.search(table.header[at])] or dated


def has_serials(table: Table, column: int) -> bool:
    """Return whether a column titled as dates holds Excel's day numbers of 1954 to 2091."""
    texts = first_texts(table, column) if _DATE_TITLE.search(table.header[column]) else []
    return bool(texts) and all(re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text) for text in texts)


def read_times(table: Table, column: int, keys: Dataset) -> TimeColumn:
    """Read a column of dates or numbers, or raise DataError if it can be read in two ways."""
    cells, pattern = table.columns[column], keys.time_format
    is_name = column in table.added and table.header[column] in ("file", "sheet")
    if pattern is None and not is_name:
        cells = _cast_from_iso(cells, keys.timezone)
    if keys.missing:
        table = _without_codes(table.with_column(column, cells), column, keys)
        cells = table.columns[column]
    if cells.dtype.kind == "M":
        local = cells.dt.tz_convert(keys.timezone) if keys.timezone and cells.dt.tz else cells
        return TimeColumn(local.dt.tz_localize(None).to_numpy(INSTANT), cells.isna().to_numpy())
    if pattern is None and not is_name:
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
    missing[missing] = [_is_missing(t) or t in (keys.missing or ()) for t in texts[missing]]
    return TimeColumn(times[codes], missing[codes], order)


def _without_codes(table: Table, column: int, keys: Dataset) -> Table:
    """Empty the cells that `missing` lists, before they have a say in how the others are read."""
    cells, keys = table.columns[column], with_sure_codes(table, column, keys)
    codes = [text.lower() for text in keys.missing or ()]
    if cells.dtype.kind == "M":
        days = pd.to_datetime(codes, format="%Y-%m-%d", errors="coerce").dropna()
        coded = cells.dt.tz_localize(None).isin(days).to_numpy()
    else:
        coded = np.isin(table.plain_numbers(column, "."), [*missing_numbers(keys)])
    for code in codes:
        coded = coded | table.search(column, _is_spelt, code)
    empty = "" if cells.dtype.kind == "O" else None
    return table.with_column(column, cells.mask(coded, empty)) if coded.any() else table


def _is_spelt(texts: Any, code: str) -> Any:
    return pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), code).fill_null(False)


def _cast_from_iso(cells: Column, timezone: str | None) -> Column:
    """Convert a column if it is all in ISO 8601, which saves 4 s on ten million instants."""
    if isinstance(cells.dtype, pd.StringDtype) and not cells.hasnans:
        is_zoned = cells[:1].str.contains(r":.*[-+Z]").any()
        kind = pa.timestamp("us", "UTC" if is_zoned and timezone else None)
        with suppress(pa.ArrowInvalid):
            for part in (cells[:_CELLS_CONSULTED], cells):  # a long cast is slow to fail
                texts = _without_zone(part) if is_zoned and not timezone else part
                times: Column = pa.array(texts).cast(kind).to_pandas()
            return times
    return cells


def _written(texts: Column, keys: Dataset, is_name: bool, cite: Cite) -> tuple[Times, str | None]:
    """Read times that are text. Without `timezone`, each stays by the clock it is written in."""
    pattern = re.sub(r" ?(%[zZ]|Z)$", "", keys.time_format or "")
    order = None
    if pattern:
        times = by_format(_without_zone(texts), pattern, exact=not is_name)
    elif is_name:
        found = texts.str.extract(_DATE_IN_NAME)[0].fillna("")
        times, order = as_dates(found.str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True), cite)
    elif _mostly(texts[:_CELLS_CONSULTED].str.lower().tolist(), re.compile(CLOCK).fullmatch):
        return as_hours(texts.str.lower()), None
    else:
        times, order = as_dates(_without_zone(texts), cite)
    late = times[times >= pd.Timestamp("2060")].index
    if len(late) and times.min().year < 1976 and "206" not in texts[late[0]]:
        raise DataError(
            f"The century of {cite(late[0])} is not clear, as a year of two digits lies between"
            " 1969 and 2068. Write the years in full."
        )
    if keys.timezone and re.search("%[zZ]", pattern):  # within the text, so pandas has applied it
        return _from_utc(times, keys.timezone), order
    if keys.timezone:
        zones = texts.str.replace(rf"(?s)^.*?(?:{ZONED}|$)", r"\2", regex=True)
        for zone, zoned in times[times.notna() & (zones != "")].groupby(zones):
            offset = _utc_offset(str(zone), keys.timezone, zoned, cite)
            times[zoned.index] = _from_utc(zoned - offset, keys.timezone)
    return times.to_numpy(), order


def _without_zone(texts: Column) -> Column:
    texts = texts.str.removesuffix("Z")  # the commonest, and far quicker to take off
    is_zoned = texts.str.contains(r"\d:.*[-+A-Z]").any()
    return texts.str.replace(ZONED, r"\1", regex=True) if is_zoned else texts


def _from_utc(times: Any, timezone: str) -> Times:
    local = pd.DatetimeIndex(times, tz="UTC").tz_convert(timezone)
    return np.array(local.tz_localize(None), INSTANT)


def _utc_offset(zone: str, timezone: str, times: Column, cite: Cite) -> pd.Timedelta:
    """Return the offset of a zone in digits, or in letters that are UTC's or `timezone`'s."""
    if parts := re.search(r"([-+])(\d\d?):?(\d\d)?$|^(Z|UTC|GMT)$", zone):
        return pd.Timedelta(f"{parts[1] or ''}{parts[2] or 0}h{parts[3] or 0}min")
    for day in pd.date_range(times.iloc[0], periods=4, freq="91D", tz="UTC").tz_convert(timezone):
        if day.tzname() == zone:
            return pd.Timedelta(day.utcoffset() or 0)
    raise DataError(
        f"The zone of {cite(times.index[0])} is not one of {timezone}, and such letters stand for"
        " several. Write its offset, as in +02:00."
    )


def _counted(table: Table, column: int, keys: Dataset, pattern: str) -> TimeColumn:
    """Read numbers, as they are or as steps from an epoch."""
    every_row = np.ones(len(table.rows), np.bool_)
    numbers = read_numbers(table, column, keys.model_copy(update={"missing": None}), every_row)
    times: Times = np.where(numbers.are(Kind.NUMBER), numbers.values, np.nan)
    if pattern != NUMBER:
        epoch, microseconds = EPOCHS[pattern]
        steps = np.where(np.abs(times) < 1e16 / microseconds, times, np.nan)  # within 300 years
        times = np.datetime64(epoch, "us") + np.round(steps * microseconds, -3).astype("m8[us]")
    if pattern == "excel":
        readings = [part.reading for part in table.parts] or [table.reading]
        from_1904 = np.array(["day numbers" in reading for reading in readings])
        times += np.timedelta64(1462, "D") * from_1904[table.part_of]
    elif pattern != NUMBER and keys.timezone:
        times = _from_utc(times, keys.timezone)
    return TimeColumn(times, numbers.are(Kind.MISSING))


def _has_plain_numbers(table: Table, column: int) -> bool:
    """Return whether a column holds numbers; raise DataError if they may be dates, as 203101."""
    texts = first_texts(table, column)
    are_days = _mostly(texts, re.compile(r"(19|20)\d\d[01]\d[0-3]\d").fullmatch)
    if are_days or not _mostly(texts, lambda text: read_cell(text).kind == Kind.NUMBER):
        return False
    if max(map(len, texts)) < 6 or not all(re.fullmatch(r"\d+(\.\d+)?", text) for text in texts):
        return True
    cells = pd.Series(texts).str.replace(r"^(\d{4}\.1)$", r"\g<1>0", regex=True)  # or October
    choices = []
    for pattern in _IN_DIGITS:
        dates = by_format(cells, pattern).dt
        spelt_back = dates.strftime(pattern).astype(float) == cells.astype(float)
        if (dates.year.between(1900, 2099) & spelt_back).all():
            choices.append(f'time_format = "{pattern}"')
    if choices:
        raise DataError(
            f"{quoted(texts[0])} in {quoted(table.name(column))} may be a date or a number. Set"
            f' {" or ".join(choices)} for a date, or time_format = "{NUMBER}".'
        )
    return True


def first_texts(table: Table, column: int) -> list[str]:
    """List the distinct texts at the top of a column, without those that stand for no value."""
    texts = (label_of(cell).strip() for cell in table.top(column))
    return [text for text in texts if not _is_missing(text)]


def _is_missing(text: str) -> bool:
    return text == "NaT" or read_cell(text).kind == Kind.MISSING


def _mostly(texts: list[str], test: Callable[[str], object]) -> bool:
    given = [text for text in texts[:_CELLS_CONSULTED] if not _is_missing(text)]
    return 2 * sum(bool(test(text)) for text in given) > len(given)
