"""The keys that say when the values were measured, and which stretch of time to report on."""

import calendar
import datetime
import re
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import BeforeValidator, field_validator

from ..model.names import label_of
from .keys import Count, Keys, Label

# The formats that count from a day: that day, and the microseconds in one step.
EPOCHS = {
    "excel": ("1899-12-30", 86_400_000_000),
    "unix": ("1970-01-01", 1_000_000),
    "unix_ms": ("1970-01-01", 1_000),
}
NUMBER = "number"  # the format of what looks like dates, and is none
_HOURS = {"hour": 1, "day": 24, "week": 168}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DURATION = re.compile(rf"\s*0*([1-9]\d{{0,5}})\s*({'|'.join(_HOURS | _MONTHS)})s?\s*", re.I)
_PERIODS_OF_AGE = 3


def start_of(duration: str, end: datetime.datetime) -> datetime.datetime:
    """Return the moment after which the last "30 days" lie. Only hours cut a day in two."""
    count, unit = _read_duration(duration)
    if unit != "hour":
        end = datetime.datetime.combine(end, datetime.time.max)
    try:
        if unit in _HOURS:
            return end - datetime.timedelta(hours=count * _HOURS[unit])
        year, month = divmod(12 * end.year + end.month - 1 - count * _MONTHS[unit], 12)
        days = calendar.monthrange(year, month + 1)[1]
        ends_month = end.day == calendar.monthrange(end.year, end.month)[1]
        return end.replace(year, month + 1, days if ends_month else min(end.day, days))
    except (OverflowError, ValueError):  # before the year 1
        return datetime.datetime.min


def _read_duration(text: str) -> tuple[int, str]:
    if not (found := _DURATION.fullmatch(text)):
        raise ValueError(
            'Give a whole number of hours, days, weeks, months, quarters or years, as in "30 days".'
        )
    return int(found[1]), found[2].lower()


def _duration(count: int, unit: str) -> str:
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _as_duration(value: object) -> object:
    return value if value is None or value is False else _duration(*_read_duration(str(value)))


def _as_day(value: object) -> datetime.date:
    try:
        return datetime.date.fromisoformat(label_of(value).strip())
    except ValueError:
        raise ValueError("Give a day as year, month and day, such as 2026-03-31.") from None


_Day = Annotated[datetime.date, BeforeValidator(_as_day)]


class TimeKeys(Keys):
    time: Label | None = None
    time_format: str | None = None
    timezone: str | None = None
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    since: _Day | None = None
    until: _Day | None = None
    last: Count | Annotated[str, BeforeValidator(_as_duration)] | None = None  # a count of periods
    max_age: Annotated[str | Literal[False] | None, BeforeValidator(_as_duration)] = None

    @property
    def age_limit(self) -> str | None:
        """How old the latest value may be."""
        if self.max_age is None and self.period and not self.until:
            return _duration(_PERIODS_OF_AGE, self.period)
        return self.max_age or None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, value: str | None) -> str | None:
        if value is None:
            return None
        # "localtime" is the machine's own zone, which must decide no report.
        zones = {zone.lower(): zone for zone in available_timezones() - {"localtime"}}
        if (zone := zones.get(value.strip().lower().replace(" ", "_"))) is None:
            cities = (zone for key, zone in zones.items() if key.endswith(f"/{value.lower()}"))
            example = min(cities, default="America/New_York")
            raise ValueError(f'Give an IANA name, such as "{example}" or "UTC".')
        return zone

    @field_validator("time_format")
    @classmethod
    def _known_format(cls, value: str | None) -> str | None:
        if value is None or value.lower() in (*EPOCHS, NUMBER):
            return value and value.lower()
        fields = re.findall(r"%(.?)", value.replace("%%", ""))
        known = set(fields) <= set("aAbBdfGHIjmMpSuUVwWyYzZ") and len(set(fields)) == len(fields)
        if not known or not set(fields) & set("YyG"):
            raise ValueError(
                'Give a pattern with a year, such as "%d/%m/%Y" or "%m/%d/%y %H:%M", or one of'
                f" {', '.join([*EPOCHS, NUMBER])}."
            )
        return value
