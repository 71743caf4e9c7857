"""When each row was measured, whether the manifest asks for that time, and its period."""

from __future__ import annotations

import datetime
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.labels import label_of
from ...manifest.time import PeriodName
from ...model.messages import Note, note
from ...model.origins import Period, Timespan
from ...model.samples import Bools, Ints, Times
from ..notation import Cell, listed, quoted
from ..sources.caps import MAX_GROUPS
from ..sources.table import Cells, Table
from .times import Dates, TimeColumn, date_columns, read_times, time_columns

# NumPy's unit for each period, how many make one, and how many before 1970 the first began.
_LENGTHS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("M", 12, 0),
}
_NEED_TIME = {"trend", "latest"}
_USUAL_GAP = 0.9  # the quantile of the gaps between days of sampling; it takes in weekends


@dataclass(frozen=True)
class Calendar:
    """Consecutive periods."""

    period: PeriodName
    first: int  # counted from the one that holds 1 January 1970
    count: int

    @property
    def starts(self) -> Dates:
        """Give each period's first day, and that of the one after the last."""
        unit, length, shift = _LENGTHS[self.period]
        numbers = np.arange(self.first, self.first + self.count + 1)
        return (numbers * length - shift).astype(f"datetime64[{unit}]").astype("datetime64[D]")

    @property
    def labels(self) -> list[str]:
        return [_label(day, self.period) for day in self.starts[:-1].tolist()]


@dataclass(frozen=True)
class Timeline:
    column: int
    name: str
    asked: bool
    times: Times  # for each of the table's rows
    unreadable: Bools
    reading: dict[str, str]
    left_out: dict[str, Bools] = field(default_factory=dict)  # by reason
    calendar: Calendar | None = None
    periods: Cells | None = None  # the calendar's labels, in its order

    remedy = "Correct the cell or, if the column is spelt in a way of its own, give `time_format`."

    @property
    def reason(self) -> str:
        return f"not a {'date' if self.times.dtype.kind == 'M' else 'time'} in {quoted(self.name)}"

    @property
    def no_time(self) -> str:
        """The one reason in `left_out` that the manifest did not ask for."""
        return f"no time in {quoted(self.name)}"

    def span(self, used: Bools) -> Timespan | None:
        """Describe the time that the rows in use cover."""
        used = used & ~np.isnan(self.times)
        if not used.any():
            return None
        times = self.times[used]
        first, last = (_spelt(time) for time in (times.min(), times.max()))
        span = Timespan(self.name, first, last, times.dtype.kind == "M", self.asked)
        if self.calendar is None or self.periods is None:
            return span
        counts = np.bincount(self.periods.codes[used], minlength=self.calendar.count)
        return replace(span, periods=_periods(self.calendar, counts, times))


def read_timeline(table: Table, dataset: Dataset, selected: Bools) -> Timeline | None:
    """Read `time`, or else the table's only column of dates; give None if there is neither."""
    statistics = {name for each in dataset.each_measure() for name in each.statistics}
    cuts = dataset.period or dataset.since or dataset.until
    needed = bool(dataset.time or dataset.time_format or cuts or statistics & _NEED_TIME)
    if (column := _time_column(table, dataset, needed)) is None:
        return None
    try:
        found = read_times(table, column, dataset.time_format)
    except DataError:
        if needed:
            raise
        return None
    absent = np.isnan(found.times)
    name = table.name(column)
    is_only = len(date_columns(table)) == 1
    found_as = "the only one of dates" if is_only else "chosen among several of dates"
    how = [*filter(None, [found.order, None if dataset.time else found_as])]
    reading = {"time": ", ".join([f"column {quoted(name)}", *how])}
    if not needed and (undated := absent & selected).any():
        if (undated & ~found.missing).any() or 2 * undated.sum() > selected.sum():
            return None
        # Nobody asked for time, so no row may be lost to it; nor may a gap hide a trend.
        times = pd.Series(found.times).ffill().bfill().to_numpy()
        found, absent = TimeColumn(times, np.zeros_like(absent)), np.zeros_like(absent)
        reading["empty dates"] = f"the row above ({undated.sum():,} in all)"
    unreadable = absent & ~found.missing
    timeline = Timeline(column, name, dataset.time is not None, found.times, unreadable, reading)
    timeline.left_out[timeline.no_time] = found.missing
    return _cut(timeline, found, dataset, selected & ~absent) if cuts else timeline


def unused_dates(table: Table, dataset: Dataset) -> dict[str, str]:
    """Say, for a dataset without a timeline, why its dates were taken as mere labels."""
    names = [table.name(column) for column in time_columns(table, dataset.ignore_columns)]
    why = "several columns hold dates" if len(names) > 1 else "its dates are too few or not clear"
    return {"time": f"not used, as {why} ({listed(names, 4)}); set `time`"} if names else {}


def period_notes(span: Timespan | None) -> dict[str, Note]:
    """Give what is to be said of each period's results, by its label."""
    return {
        period.label: note("incomplete_period", period=period, first=span.first, last=span.last)
        for period in (span.periods if span else ())
        if span and not period.complete
    }


def _time_column(table: Table, dataset: Dataset, needed: bool) -> int | None:
    if (name := dataset.time) is not None:
        if (column := table.find(name)) is None:
            raise DataError(table.absence("time", name))
        return column
    dated = time_columns(table, dataset.ignore_columns)
    if len(dated) == 1:
        return dated[0]
    if not needed:
        return _finest(table, dated)
    names = [table.name(column) for column in dated or range(len(table.header))]
    found = "Several columns hold dates" if dated else "No column was found to hold dates"
    raise DataError(
        f"{found}, and this dataset needs its time. Set `time` to one of {listed(names)}."
    )


def _finest(table: Table, columns: list[int]) -> int | None:
    """Of dates that put the rows in one order, as a day and its month do, find the most exact."""
    try:
        times = {column: read_times(table, column, None).times for column in columns}
    except DataError:
        return None
    if (finest := max(times, key=lambda at: pd.Series(times[at]).nunique(), default=None)) is None:
        return None
    order = times[finest].argsort(kind="stable")
    dated = order[~np.isnan(times[finest][order])]
    steps = (np.diff(own[dated][~np.isnan(own[dated])]).astype(float) for own in times.values())
    return finest if all((own >= 0).all() for own in steps) else None


def _cut(timeline: Timeline, found: TimeColumn, dataset: Dataset, selected: Bools) -> Timeline:
    """Apply `since`, `until`, `period` and `last`."""
    if found.times.dtype.kind != "M":
        raise DataError(
            f"`period`, `since` and `until` need dates, but {quoted(timeline.name)} holds numbers."
            ' If they stand for dates, give `time_format`, such as "%Y", "excel" or "unix".'
        )
    days, left_out = found.times.astype("datetime64[D]"), timeline.left_out
    if dataset.since:
        left_out[f"before {dataset.since}"] = days < np.datetime64(dataset.since)
    if dataset.until:
        left_out[f"after {dataset.until}"] = days > np.datetime64(dataset.until)
    inside = selected & ~np.logical_or.reduce(list(left_out.values()))
    if selected.any() and not inside.any():
        raise DataError(
            f"The data run from {days[selected].min()} to {days[selected].max()}, so `since` and"
            " `until` leave no row. Widen them."
        )
    if dataset.period is None:
        return timeline
    unit, length, shift = _LENGTHS[dataset.period]
    numbers = (days.astype(f"datetime64[{unit}]", copy=False).view(np.int64) + shift) // length
    first, last = (
        (int(numbers[inside].min()), int(numbers[inside].max())) if inside.any() else (0, 0)
    )
    if dataset.last is not None:
        first = max(first, last - dataset.last + 1)
        periods = dataset.period if dataset.last == 1 else f"{dataset.last} {dataset.period}s"
        left_out[f"before the last {periods}"] = (numbers < first) & ~np.isnat(days)
    if last - first >= MAX_GROUPS:
        raise DataError(
            f"The dates run from {days[inside].min()} to {days[inside].max()}, which is more than"
            f" the limit of {MAX_GROUPS:,} periods. Correct a mistyped year, or give `since`."
        )
    calendar = Calendar(dataset.period, first, last - first + 1)
    labels: list[Cell] = [*calendar.labels]
    return replace(
        timeline, calendar=calendar, periods=Cells(labels, numbers.clip(first, last) - first)
    )


def _label(day: datetime.date, period: PeriodName) -> str:
    if period == "week":
        return "{}-W{:02}".format(*day.isocalendar())
    if period == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return day.isoformat()[: {"year": 4, "month": 7, "day": 10}[period]]


def _periods(calendar: Calendar, counts: Ints, instants: Times) -> tuple[Period, ...]:
    """A first or last period is incomplete if, at the usual pace, it would hold more data."""
    starts = calendar.starts
    ticks = instants.astype("datetime64[h]" if calendar.period == "day" else starts.dtype)
    times = np.sort(pd.unique(ticks.view(np.int64))).view(ticks.dtype)
    complete = np.ones(calendar.count, np.bool_)
    present = np.flatnonzero(counts)
    if len(times) > 1:
        gap = np.quantile(np.diff(times), _USUAL_GAP, method="higher")
        complete[present[0]] &= times[0] - gap < starts[present[0]]
        complete[present[-1]] &= times[-1] + gap >= starts[present[-1] + 1]
    elif calendar.period != "day":
        complete[present[0]] = False
    labels = calendar.labels
    return tuple(
        Period(
            labels[at],
            str(starts[at]),
            str(starts[at + 1] - 1),
            int(counts[at]),
            bool(complete[at]),
        )
        for at in range(present[0], present[-1] + 1)
    )


def _spelt(time: np.datetime64 | np.float64) -> str:
    return label_of(time.astype("datetime64[s]").item() if time.dtype.kind == "M" else float(time))
