"""When each row was measured, whether the manifest asks for that time, and its period."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.time import start_of
from ...model.messages import Note, note
from ...model.origins import Period, Timespan, spelt
from ...model.samples import Bools, Ints, Times
from ..caps import MAX_GROUPS
from ..notation import Cell, listed, quoted
from ..roles.lookup import find_named
from ..table import Cells, Table
from .dates import Dates
from .times import TimeColumn, date_columns, read_times, time_columns

# Each period's frequency in pandas, and its label.
_PERIODS = {
    "day": ("D", "%Y-%m-%d"),
    "week": ("W-SUN", "%G-W%V"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q-DEC", "%Y-Q%q"),
    "year": ("Y-DEC", "%Y"),
}
_USUAL_GAP = 0.9  # the quantile of the gaps between days of sampling; it takes in weekends
_FEWEST_DAYS_BEFORE, _MOST_DAYS_AFTER = 5, 3  # of a gap that sets mistyped dates apart


@dataclass(frozen=True)
class Timeline:
    column: int
    name: str
    asked: bool
    times: Times  # for each of the table's rows
    unreadable: Bools
    reading: dict[str, str]
    left_out: dict[str, Bools] = field(default_factory=dict)  # by reason
    calendar: pd.PeriodIndex | None = None
    periods: Cells | None = None  # the calendar's labels, in its order
    far: Bools | None = None  # dates so far past the rest that they must be mistyped
    earlier: Bools | None = None  # the rows before `last`, which only show what groups there are

    remedy = "Correct the cell or, if the column is spelt in a way of its own, give `time_format`."

    @property
    def reason(self) -> str:
        return f"not a {'date' if self.times.dtype.kind == 'M' else 'time'} in {quoted(self.name)}"

    @property
    def no_time(self) -> str:
        """The one reason in `left_out` that the manifest did not ask for."""
        return f"no time in {quoted(self.name)}"

    def span(self, used: Bools, selected: Bools) -> Timespan | None:
        """Describe the time that the rows in use cover. Later rows of blanks add empty periods."""
        used = used & ~np.isnan(self.times)
        if not used.any():
            return None
        times = self.times[used]
        first, last = (spelt(time) for time in (times.min(), times.max()))
        span = Timespan(self.name, first, last, times.dtype.kind == "M", self.asked)
        if self.calendar is None or self.periods is None:
            return span
        counts = np.bincount(self.periods.codes[used], minlength=len(self.calendar))
        latest = int(self.periods.codes[selected].max())
        return replace(
            span, periods=_periods(self.calendar, self.periods.texts(), counts, times, latest)
        )


def read_timeline(
    table: Table, dataset: Dataset, selected: Bools, has_value: Callable[[], Bools]
) -> Timeline | None:
    """Read `time`, or else the table's only column of dates; give None if there is neither."""
    timed = any(each.timed for keys in dataset.each_measure() for each in keys.definitions())
    cuts = dataset.period or dataset.since or dataset.until or dataset.last or dataset.max_age
    needed = bool(dataset.time or dataset.time_format or cuts or timed)
    if (column := _time_column(table, dataset, needed)) is None:
        return None
    try:
        found = read_times(table, column, dataset)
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
    if not needed and (absent & selected).any():
        selected = selected & has_value()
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
    if found.times.dtype.kind != "M":
        if cuts:
            raise DataError(
                "`period`, `since`, `until`, `last` and `max_age` need dates, but"
                f" {quoted(name)} holds numbers. If they stand for dates, give `time_format`, such"
                ' as "%Y", "excel" or "unix".'
            )
        return timeline
    if not (cuts or timed):
        return timeline
    days = found.times.astype("datetime64[D]")
    inside = _between(days, dataset, selected & ~absent, timeline.left_out)
    if timed or dataset.period or dataset.last or dataset.max_age:
        timeline = replace(timeline, far=(far := _far_past_the_rest(days, inside, dataset.until)))
        inside &= ~far
    valued = inside & has_value() if dataset.last else inside
    return _in_periods(timeline, days, dataset, inside, valued if valued.any() else inside)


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
        if (column := find_named(table, name)) is None:
            raise DataError(table.absence("time", name))
        return column
    dated = time_columns(table, dataset.ignore_columns)
    if len(dated) == 1:
        return dated[0]
    if not needed:
        return _finest(table, dated, dataset)
    names = [table.name(column) for column in dated or range(len(table.header))]
    found = "Several columns hold dates" if dated else "No column was found to hold dates"
    raise DataError(
        f"{found}, and this dataset needs its time. Set `time` to one of {listed(names)}."
    )


def _finest(table: Table, columns: list[int], dataset: Dataset) -> int | None:
    """Of dates that put the rows in one order, as a day and its month do, find the most exact."""
    try:
        times = {column: read_times(table, column, dataset).times for column in columns}
    except DataError:
        return None
    if (finest := max(times, key=lambda at: pd.Series(times[at]).nunique(), default=None)) is None:
        return None
    order = times[finest].argsort(kind="stable")
    dated = order[~np.isnan(times[finest][order])]
    steps = (np.diff(own[dated][~np.isnan(own[dated])]).astype(float) for own in times.values())
    return finest if all((own >= 0).all() for own in steps) else None


def _between(days: Dates, dataset: Dataset, selected: Bools, left_out: dict[str, Bools]) -> Bools:
    """Apply `since` and `until`."""
    if dataset.since:
        left_out[f"before {dataset.since}"] = days < np.datetime64(dataset.since)
    if dataset.until:
        left_out[f"after {dataset.until}"] = days > np.datetime64(dataset.until)
    inside: Bools = selected & ~np.logical_or.reduce(list(left_out.values()))
    if selected.any() and not inside.any():
        raise DataError(
            f"The data run from {days[selected].min()} to {days[selected].max()}, so `since` and"
            " `until` leave no row. Widen them."
        )
    return inside


def _far_past_the_rest(days: Dates, inside: Bools, until: datetime.date | None) -> Bools:
    """Find the few rows after a gap that dwarfs the record. `until` on their day vouches for them.

    The gap is longer than the record before it, or ten times its longest gap. It is also over a
    year, which a season's break is not; for a single row, over a quarter.
    """
    distinct = np.sort(pd.unique(days[inside].view(np.int64)))
    for at in range(max(_FEWEST_DAYS_BEFORE, len(distinct) - _MOST_DAYS_AFTER), len(distinct)):
        earlier, gap = np.diff(distinct[:at]), distinct[at] - distinct[at - 1]
        if gap > min(earlier.sum(), 10 * earlier.max()) and days[inside].max() != until:
            far: Bools = inside & (days.view(np.int64) >= distinct[at])
            if gap > 90 if far.sum() == 1 else gap > 366 and 20 * far.sum() < inside.sum():
                return far
    return np.zeros_like(inside)


def _in_periods(
    timeline: Timeline, days: Dates, dataset: Dataset, inside: Bools, valued: Bools
) -> Timeline:
    """Apply `last`, counted back from the latest value, and `period`, up to the latest row."""
    if isinstance(dataset.last, str) and valued.any():
        start = start_of(dataset.last, timeline.times[valued].max().astype("M8[us]").item())
        earlier = timeline.times.astype("M8[us]") <= np.datetime64(start)
        timeline, inside = replace(timeline, earlier=earlier), inside & ~earlier
    if dataset.period is None:
        return timeline
    frequency, label = _PERIODS[dataset.period]
    codes, distinct = pd.factorize(days.view(np.int64))
    numbers = pd.DatetimeIndex(distinct.view(days.dtype)).to_period(frequency).asi8[codes]
    first, last = (
        (int(numbers[inside].min()), int(numbers[inside].max())) if inside.any() else (0, 0)
    )
    if isinstance(dataset.last, int) and valued.any():
        first = max(first, int(numbers[valued].max()) - dataset.last + 1)
        timeline = replace(timeline, earlier=(numbers < first) & ~np.isnat(days))
    if last - first >= MAX_GROUPS:
        raise DataError(
            f"The dates run from {days[inside].min()} to {days[inside].max()}, which is more than"
            f" the limit of {MAX_GROUPS:,} periods. Correct a mistyped year, or give `since`."
        )
    calendar = pd.PeriodIndex.from_ordinals(range(first, last + 1), freq=frequency)
    labels: list[Cell] = [*(calendar.start_time if "%V" in label else calendar).strftime(label)]
    return replace(
        timeline, calendar=calendar, periods=Cells(labels, numbers.clip(first, last) - first)
    )


def _periods(
    calendar: pd.PeriodIndex, labels: list[str], counts: Ints, instants: Times, latest: int
) -> tuple[Period, ...]:
    """A first or last period is incomplete if, at the usual pace, it would hold more data."""
    starts = pd.period_range(calendar[0], calendar[-1] + 1).start_time.to_numpy("datetime64[D]")
    ticks = instants.astype("datetime64[h]" if calendar.freqstr == "D" else starts.dtype)
    times = np.sort(pd.unique(ticks.view(np.int64))).view(ticks.dtype)
    complete = np.ones(len(calendar), np.bool_)
    present = np.flatnonzero(counts)
    if len(times) > 1:
        gap = np.quantile(np.diff(times), _USUAL_GAP, method="higher")
        complete[present[0]] &= times[0] - gap < starts[present[0]]
        complete[present[-1]] &= times[-1] + gap >= starts[present[-1] + 1]
    elif calendar.freqstr != "D":
        complete[present[0]] = False
    return tuple(
        Period(
            labels[at],
            str(starts[at]),
            str(starts[at + 1] - 1),
            int(counts[at]),
            bool(complete[at]),
        )
        for at in range(present[0], max(present[-1], latest) + 1)
    )
