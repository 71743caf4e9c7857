"""The zone that a time is written with, and moving it to `timezone`."""

import re

import numpy as np
import pandas as pd

from ...errors import DataError
from ..table import Column
from .dates import INSTANT, Cite, Dates

ZONED = r"(:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(Z|[A-Z]{3,4}|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)$"


def without_zone(texts: Column) -> Column:
    texts = texts.str.removesuffix("Z")  # the commonest, and far quicker to take off
    if not texts.str.contains(r"\d:.*[-+A-Z]").any():
        return texts
    return texts.str.replace(ZONED, r"\1", regex=True)


def from_utc(times: Dates, timezone: str) -> Dates:
    return np.array(
        pd.DatetimeIndex(times, tz="UTC").tz_convert(timezone).tz_localize(None), INSTANT
    )


def moved(times: Dates, texts: Column, timezone: str, cite: Cite) -> Dates:
    """Move the times whose texts carry a zone. The others are by the local clock already."""
    codes, zones = texts.str.replace(rf"(?s)^.*?(?:{ZONED}|$)", r"\2", regex=True).factorize()
    times = times.copy()
    for code, zone in enumerate(zones):
        own = (codes == code) & ~np.isnat(times)
        if zone and own.any():
            if (offset := _offset(zone, timezone, times[own][0])) is None:
                raise DataError(
                    f"The zone of {cite(int(np.argmax(own)))} is not one of {timezone}, and such"
                    " letters stand for several. Write its offset, as in +02:00."
                )
            times[own] = from_utc(times[own] - offset, timezone)
    return times


def _offset(zone: str, timezone: str, near: np.datetime64) -> np.timedelta64 | None:
    if zone in ("Z", "UTC", "GMT"):
        return np.timedelta64(0, "m")
    if parts := re.search(r"([-+])(\d\d?):?(\d\d)?$", zone):
        return np.timedelta64(int(f"{parts[1]}1") * (60 * int(parts[2]) + int(parts[3] or 0)), "m")
    seasons = pd.date_range(near, periods=4, freq="91D", tz="UTC").tz_convert(timezone)
    return next((np.timedelta64(day.utcoffset()) for day in seasons if day.tzname() == zone), None)
