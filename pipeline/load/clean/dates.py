"""Text into dates, in the spellings that people save. What may mean two dates is refused."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.samples import Floats
from ..table import Column

Cite: TypeAlias = Callable[[Any], str]  # shows the text that has this index, with its row

INSTANT = "datetime64[us]"
CLOCK = r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_DAY_OF_MONTH = r"\d\d?(st|nd|rd|th)?"
_YEAR = r"(\d\d){1,2}"
DAY = re.compile(
    rf"(?i)({_WEEKDAY},? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])\d\d?\4{_YEAR}"
    rf"|({_DAY_OF_MONTH}[-/. ]*{_MONTH}[-/., ]*|{_MONTH}[-/., ]*{_DAY_OF_MONTH}[-/., ]+){_YEAR})"
    r"([T\s,_]+\d\d?:\d\d.*)?"
)
LONGER_THAN_A_DAY = re.compile(
    rf"(?i)\d{{4}}(-(0\d|1[0-2]|w\d\d)|[- ]?q[1-4])|q[1-4][- ]\d{{4}}|{_MONTH}[-/., ]*{_YEAR}"
)
# For dates whose words and numbers have been set apart by single spaces.
_FORMATS = (
    *("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"),
    *("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%G w %V %u"),
)
_ORDERS = {"day first": "%d %m %y", "month first": "%m %d %y", "year first": "%y %m %d"}


def by_format(texts: Column, pattern: str, exact: bool = True) -> Column:
    """Read dates by a strftime pattern. A week stands for its first day."""
    given = texts
    if re.search("%[VWU]", pattern) and not re.search("%[aAuwdj]", pattern):
        texts = texts + (" 0" if "%U" in pattern else " 1")  # Sunday or Monday
        pattern = f"{pattern} %w"
    if "%V" in pattern:
        pattern = pattern.replace("%Y", "%G")  # ISO's weeks have a year of their own
    # A date that was stored as a number has lost a zero at its start or its end.
    if re.fullmatch(r"(%[dmyY]){3}", pattern):
        texts = texts.str.zfill(8 if "%Y" in pattern else 6)
    if pattern in ("%Y.%m", "%m.%Y") and texts.str.contains(r"^\d{4}\.0\d|^\d\.\d{4}").any():
        texts = texts.str.replace(r"^(\d{4}\.1|\d\d?\.\d{3})$", r"\g<1>0", regex=True)
    try:
        times = _parsed(texts, pattern, exact=exact)
    except ValueError as error:
        raise DataError(f"`time_format` does not make a date ({error}). Correct it.") from None
    if pattern.startswith("%Y"):
        return times
    # A workbook's date cells, among dates that were typed as text, are spelt year first.
    return times.fillna(_parsed(given[given.str.match(r"\d{4}-\d\d-\d\d")], "ISO8601"))


def as_dates(texts: Column, cite: Cite) -> tuple[Column, str | None]:
    """Return the dates and, where the spelling left it open, how they were read."""
    times = _parsed(texts.where(texts.str.match(r"\d{4}-\d\d?-\d|\d{8}"), ""), "ISO8601")
    if (rest := texts[times.isna()].str.lower()).empty:
        return times, None
    # Days and times of day repeat far more than whole instants do, so each is read apart.
    days = rest.str.replace(rf"[t\s,_]*{CLOCK}$", "", regex=True)
    dates, order = _days(days.drop_duplicates(), cite)
    # A spreadsheet from abroad swaps day and month where it can, and leaves the rest as text.
    is_mixed = order in _ORDERS and min(times.count(), dates.count()) > 2
    if is_mixed and times.dt.day.max() <= 12 < dates.dt.day.min():
        raise DataError(
            f"Only dates up to the 12th are stored as dates, as {cite(times.notna().idxmax())} is,"
            " so a spreadsheet may have exchanged their day and month. Import the file again or,"
            " if they are right, give `time_format`."
        )
    codes, clocks = rest.str.replace(rf"(?s)^.*?({CLOCK})?$", r"\1", regex=True).factorize()
    offsets = np.round(3.6e9 * as_hours(pd.Series(clocks).replace("", "0:00"))).astype("m8[us]")
    times[rest.index] = dates.to_numpy()[days.factorize()[0]] + offsets[codes]
    return times, order


def as_hours(clocks: Column) -> Floats:
    """Return times of day as hours since midnight."""
    parts = clocks.str.extract(f"^{CLOCK}$")
    hour, minute, second = (parts[at].astype(float) for at in range(3))
    valid = hour <= np.where(parts[3].isna(), 24, 12)
    hour = hour.where(parts[3].isna(), hour % 12 + 12 * (parts[3] == "p"))
    return np.where(valid, hour + minute / 60 + second.fillna(0) / 3600, np.nan)


def _parsed(texts: Column, pattern: str, **options: Any) -> Column:
    dated = texts.where(texts.str.contains(r"\d"))  # pandas would take "now" from the clock
    times = pd.to_datetime(dated, format=pattern, errors="coerce", utc=True, cache=False, **options)
    return times.dt.tz_localize(None).dt.as_unit("us")


def _days(texts: Column, cite: Cite) -> tuple[Column, str | None]:
    years = texts.str.extract(r"^(\d{4})[-/–](?:\d\d)?(\d\d)$")
    pairs = years.dropna().astype(int)
    if len(pairs) > 1 and ((pairs[0] + 1) % 100 == pairs[1]).all():  # 2004-05, 2005-06
        return _parsed(years[0].fillna(""), "%Y"), "each pair of years as its first"
    words, orders = texts.map(_set_apart).astype("str"), set()
    separators = texts.str.extract(r"^\d\d?([-/._ ])\d\d?[-/._ ](?:\d\d){1,2}$")[0]
    days: Column = pd.Series(pd.NaT, texts.index, INSTANT)
    for pattern in _FORMATS:
        days = days.fillna(_parsed(words[days.isna() & separators.isna()], pattern))
    if (is_month := words.str.fullmatch(r"[a-z]{3} \d\d")).any():
        days[is_month] = _months(texts[is_month], words[is_month], cite)
        orders.add("month and year")
    for separator, numbers in words.groupby(separators):
        days[numbers.index], order = _in_one_order(numbers, str(separator), cite)
        orders.add(order)
    return days, ", ".join(sorted(orders)) or None


def _set_apart(text: str) -> str:
    """Turn "sun, 2nd march 2031" into "2 mar 2031", and a quarter or week into its first day."""
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(rf"{_WEEKDAY}|(?<=\d)(st|nd|rd|th)\b", "", text))
    words = " ".join(part[:3] if part.isalpha() else part for part in parts)
    if quarter := re.fullmatch(r"(\d{4} )?q ([1-4])( \d{4})?", words):
        return f"{quarter[1] or ''}{3 * int(quarter[2]) - 2}{quarter[3] or ''}"
    return f"{words} 1" if re.fullmatch(r"\d{4} w \d+", words) else words


def _months(texts: Column, words: Column, cite: Cite) -> Column:
    """Read Jan-23 as a month, unless the numbers may be days and leave most months empty."""
    months = _parsed(words, "%b %y")
    known = np.unique(months.dropna().to_numpy("datetime64[M]")).astype(np.int64)
    if len(known) and np.ptp(known) >= 4 * len(known) and words.str[-2:].between("01", "31").all():
        name, gap = re.split(r"(?<=[a-z])(?![a-z])", texts.iloc[0][:-2], maxsplit=1)
        raise DataError(
            f"The number in {cite(words.index[0])} may be a day or a year. For a year, set"
            f' time_format = "{"%B" if len(name) > 3 else "%b"}{gap}%y"; for a day, add the year.'
        )
    return months


def _in_one_order(words: Column, separator: str, cite: Cite) -> tuple[Column, str]:
    """Read dates such as 1/2/2031 in the one order that fits them all, and return that order.

    Year first is ruled out where it spreads the dates over twice the time, in no better order.
    """
    readings = pd.DataFrame()
    for order, pattern in _ORDERS.items():
        readings[order] = _parsed(words, pattern.replace("y", "Y")).fillna(_parsed(words, pattern))
    # One mistyped date that fits only with its year first makes no other order.
    usual = readings.dropna(subset=["day first", "month first"], how="all")
    year_first = readings.dropna(subset="year first")
    dates = year_first if len(year_first) > 2 * len(usual) else usual
    if not (orders := list(dates.dropna(axis="columns").columns)):
        raise DataError(
            f"The dates are written in two orders: {cite(dates['day first'].isna().idxmax())}"
            f" cannot have its day first, nor {cite(dates['month first'].isna().idxmax())} its"
            " month. Write them all alike, or give `time_format`."
        )
    if "year first" in orders[1:] and len(dates):
        both = dates[[orders[0], "year first"]].to_numpy().view(np.int64)
        spans = np.ptp(both, axis=0)
        turns = np.diff(both[1:] > both[:-1], axis=0).sum(axis=0)
        if spans[1] > 2 * spans[0] and turns[1] >= turns[0]:
            orders.remove("year first")
    if (differ := dates[orders].ne(dates[orders[0]], axis=0).any(axis=1)).any():
        at: Any = differ.idxmax()
        year = "%Y" if re.search(r"\d{4}", words[at]) else "%y"
        patterns = {order: _ORDERS[order].replace(" ", separator) for order in orders}
        choices = (f'time_format = "{p.replace("%y", year)}" for {o}' for o, p in patterns.items())
        days = dict.fromkeys(f"{dates[order][at]:%d %B %Y}" for order in orders)
        raise DataError(
            f"The order of the dates is not clear: {cite(at)} may be {' or '.join(days)}."
            f" Set {' or '.join(choices)}."
        )
    return readings[orders[0]], orders[0]
