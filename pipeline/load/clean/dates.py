"""Text into dates, in the spellings that people save. What may mean two dates is refused."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.samples import Floats
from ..table import Column

if TYPE_CHECKING:
    from numpy.typing import NDArray

Dates: TypeAlias = "NDArray[np.datetime64]"
Cite: TypeAlias = Callable[[int], str]  # shows a text, by its place, with its row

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
_THREE_NUMBERS = r"^\d\d?([-/._ ])\d\d?[-/._ ](?:\d\d){1,2}$"
_ORDERS = {"day first": "%d %m %y", "month first": "%m %d %y", "year first": "%y %m %d"}


def by_format(texts: Column, pattern: str, exact: bool) -> Dates:
    """Read by `time_format`. A week stands for its first day."""
    given = texts
    if re.search("%[VWU]", pattern) and not re.search("%[aAuwdj]", pattern):
        texts, pattern = texts + (" 0" if "%U" in pattern else " 1"), f"{pattern} %w"
    if "%V" in pattern:
        pattern = pattern.replace("%Y", "%G")  # ISO's weeks have a year of their own
    if re.fullmatch(r"(%[dmyY]){3}", pattern):  # a number loses its first zero
        texts = texts.str.zfill(8 if "%Y" in pattern else 6)
    if pattern in ("%Y.%m", "%m.%Y") and texts.str.contains(r"^\d{4}\.0\d|^\d\.\d{4}").any():
        texts = texts.str.replace(r"^(\d{4}\.1|\d\d?\.\d{3})$", r"\g<1>0", regex=True)  # as numbers
    try:
        times = _parsed(texts, pattern, exact=exact)
    except ValueError as error:
        raise DataError(f"`time_format` does not make a date ({error}). Correct it.") from None
    # A workbook's own date cells, among dates that were typed as text, are spelt year first.
    rest = np.isnat(times) & given.str.match(r"\d{4}-\d\d-\d\d").to_numpy()
    if not pattern.startswith("%Y"):
        times[rest] = _parsed(given[rest], "ISO8601")
    return times


def as_dates(texts: Column, cite: Cite) -> tuple[Dates, str | None]:
    """Also say how they were read, where the spelling left that open."""
    times = _parsed(texts.where(texts.str.match(r"\d{4}-\d\d?-\d|\d{8}"), ""), "ISO8601")
    rest = np.flatnonzero(np.isnat(times))
    if not len(rest):
        return times, None
    # Days and times of day repeat far more than whole instants do, so each is read apart.
    lower = texts.iloc[rest].str.lower()
    days, day_texts = lower.str.replace(rf"[t\s,_]*{CLOCK}$", "", regex=True).factorize()
    clocks, clock_texts = lower.str.replace(rf"(?s)^.*?({CLOCK})?$", r"\1", regex=True).factorize()
    hours = as_hours(pd.Series(clock_texts).replace("", "0:00"))
    dates, order = _days(pd.Series(day_texts), lambda at: cite(rest[np.argmax(days == at)]))
    if order in _ORDERS:
        _refuse_half_converted(times, dates, cite)
    times[rest] = dates[days] + np.round(3.6e9 * hours).astype("timedelta64[us]")[clocks]
    return times, order


def as_hours(clocks: Column) -> Floats:
    parts = clocks.str.extract(f"^{CLOCK}$")
    hour, minute, second = (parts[at].astype(float) for at in range(3))
    valid = hour <= np.where(parts[3].isna(), 24, 12)
    hour = hour.where(parts[3].isna(), hour % 12 + 12 * (parts[3] == "p"))
    return np.where(valid, hour + minute / 60 + second.fillna(0) / 3600, np.nan)


def _parsed(texts: Column, pattern: str, **options: Any) -> Dates:
    dated = texts.where(texts.str.contains(r"\d"))  # pandas would take "now" from the clock
    times = pd.to_datetime(dated, format=pattern, errors="coerce", utc=True, cache=False, **options)
    return np.array(times.dt.tz_localize(None), INSTANT)


def _days(texts: Column, cite: Cite) -> tuple[Dates, str | None]:
    years = texts.str.extract(r"^(\d{4})[-/–](?:\d\d)?(\d\d)$").dropna().astype(int)
    if len(years) > 1 and ((years[0] + 1) % 100 == years[1]).all():  # 2004-05, 2005-06
        starts = _parsed(texts.str[:4].where(texts.index.isin(years.index), ""), "%Y")
        return starts, "each pair of years as its first"
    words = pd.Series(list(map(_set_apart, texts)), dtype="str")
    days = np.full(len(texts), np.datetime64("NaT"), INSTANT)
    separators = texts.str.extract(_THREE_NUMBERS)[0]
    for pattern in _FORMATS:
        rest = np.isnat(days) & separators.isna().to_numpy()
        days[rest] = _parsed(words[rest], pattern)
    orders = set()
    if len(at := np.flatnonzero(words.str.fullmatch(r"[a-z]{3} \d\d"))):
        days[at] = _months(texts.iloc[at], words.iloc[at], cite)
        orders.add("month and year")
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


def _months(texts: Column, words: Column, cite: Cite) -> Dates:
    """Jan-23 is a month, unless the numbers may be days and leave most months empty."""
    months = _parsed(words, "%b %y")
    known = np.unique(months[~np.isnat(months)].astype("datetime64[M]")).astype(np.int64)
    if len(known) and np.ptp(known) >= 4 * len(known) and words.str[-2:].between("01", "31").all():
        name, gap = re.split(r"(?<=[a-z])(?![a-z])", texts.iloc[0][:-2], maxsplit=1)
        raise DataError(
            f"The number in {cite(words.index[0])} may be a day or a year. For a year, set"
            f' time_format = "{"%B" if len(name) > 3 else "%b"}{gap}%y"; for a day, add the year.'
        )
    return months


def _settled(words: Column, separator: str, cite: Cite) -> tuple[Dates, str]:
    """Read dates such as 1/2/2031 in the one order that fits them all."""
    readings = {}
    for order, pattern in _ORDERS.items():
        full = _parsed(words, pattern.replace("%y", "%Y"))
        readings[order] = np.where(np.isnat(full), _parsed(words, pattern), full)
    fits = {order: ~np.isnat(days) for order, days in readings.items()}
    # One mistyped date that fits only with its year first makes no other order.
    possible = fits["day first"] | fits["month first"]
    possible = fits["year first"] if fits["year first"].sum() > 2 * possible.sum() else possible
    whole = [order for order, fit in fits.items() if fit[possible].all()]
    if not whole:
        one, other = (cite(words.index[possible & ~fits[order]][0]) for order in list(fits)[:2])
        raise DataError(
            f"The dates are written in two orders: {one} cannot have its day first, nor {other} its"
            " month. Write them all alike, or give `time_format`."
        )
    days = readings[whole[0]]
    if "year first" in whole[1:] and _is_scattered(
        readings["year first"][possible], days[possible]
    ):
        whole.remove("year first")
    for other in whole[1:]:
        if (differ := possible & (days != readings[other])).any():
            at = int(np.argmax(differ))
            year = "%Y" if re.search(r"\d{4}", words.iloc[at]) else "%y"
            patterns = (
                _ORDERS[order].replace(" ", separator).replace("%y", year) for order in whole
            )
            choices = (f'time_format = "{p}" for {o}' for p, o in zip(patterns, whole, strict=True))
            raise DataError(
                f"The order of the dates is not clear: {cite(words.index[at])} may be"
                f" {days[at].item():%d %B %Y} or {readings[other][at].item():%d %B %Y}."
                f" Set {' or '.join(choices)}."
            )
    return days, whole[0]


def _is_scattered(rival: Dates, usual: Dates) -> bool:
    """Tell a reading that spreads the dates over far more time, and in no better order."""
    if not len(usual):
        return True
    turns = [np.count_nonzero(np.diff(days[1:] > days[:-1])) for days in (rival, usual)]
    return bool(
        np.ptp(rival.view(np.int64)) > 2 * np.ptp(usual.view(np.int64)) and turns[0] >= turns[1]
    )


def _refuse_half_converted(converted: Dates, typed: Dates, cite: Cite) -> None:
    """A spreadsheet from abroad swaps day and month where it can, and leaves the rest text."""
    own, others = (pd.DatetimeIndex(dates).dropna() for dates in (converted, typed))
    if min(len(own), len(others)) > 2 and own.day.max() <= 12 < others.day.min():
        raise DataError(
            f"Only dates up to the 12th are stored as dates, such as"
            f" {cite(int(np.argmax(~np.isnat(converted))))}, so a spreadsheet may have exchanged"
            " their day and month. Import the file again or, if they are right, give `time_format`."
        )
