"""When each row was measured, whether the manifest asks for that time, and its period."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.time_keys import start_of
from ...model.names import PERIOD
from ...model.origins import Period, Timespan, spelt
from ...model.samples import Bools, Times
from ..caps import MAX_GROUPS
from ..notation import Kind, listed, quoted, read_cell
from ..roles import Role
from ..working_table import WorkingTable
from .labelling import Labels
from .times import TimeColumn, date_columns, read_times, time_columns

# Each period's frequency in pandas, and its label.
_PERIODS = {
    "day": ("D", "%Y-%m-%d"),
    "week": ("W-SUN", "%G-W%V"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q-DEC", "%Y-Q%q"),
    "year": ("Y-DEC", "%Y"),
}


@dataclass(frozen=True)
class Timeline:
    column: int
    name: str
    is_named: bool  # by `time`
    times: Times  # for each of the table's rows
    earlier: Bools | None = None  # the rows before `last`, which only show what groups there are
    periods: Labels | None = None  # its names are in order, without a gap
    starts: Times | None = None  # the first day of each period, and of the one after them

    def refuse_unreadable(self, refuse: Callable[[Bools, int, str, str], None]) -> None:
        """Pass the rows whose time was not read to a method of the account."""
        noun = "date" if self.times.dtype.kind == "M" else "time"
        remedy = "Correct the cell or, if the column has an unusual spelling, give `time_format`."
        refuse(np.isnan(self.times), self.column, f"not a {noun} in {quoted(self.name)}", remedy)

    def span(self, used: Bools, selected: Bools) -> Timespan:
        """Describe the time that the used rows cover. Later rows of blanks add empty periods."""
        times = self.times[used]
        first, last = spelt(times.min()), spelt(times.max())
        span = Timespan(self.name, first, last, times.dtype.kind == "M", self.is_named)
        if self.starts is None or self.periods is None:
            return span
        codes, names, days = self.periods.codes, self.periods.names, self.starts
        counts = np.bincount(codes[used], minlength=len(names))
        start, end = np.flatnonzero(counts)[[0, -1]]
        # The first or last period is incomplete if it would hold more data at the usual pace: the
        # 90th percentile of the gaps between days of sampling, which takes in weekends.
        is_daily = days[1] - days[0] == 1
        complete = np.ones(len(names), np.bool_)
        ticks = times.astype("M8[h]" if is_daily else "M8[D]")
        ticks = np.sort(pd.unique(ticks.view(np.int64))).view(ticks.dtype)
        if len(ticks) > 1:
            gap = np.quantile(np.diff(ticks), 0.9, method="higher")
            complete[start] = ticks[0] - gap < days[start]
            complete[end] &= ticks[-1] + gap >= days[end + 1]
        else:
            complete[start] = is_daily
        periods = (
            Period(names[at], str(days[at]), str(days[at + 1] - 1), int(counts[at]), bool(is_whole))
            for at, is_whole in enumerate(complete[start : codes[selected].max() + 1], start)
        )
        return replace(span, periods=tuple(periods))


def read_timeline(data: WorkingTable) -> Timeline | None:
    """Read the rows' times, if there are any, and leave out those that `since` and `until` cut."""
    dataset = data.keys
    timed = any(each.timed for keys in dataset.each_measure() for each in keys.definitions())
    present = dataset.period or dataset.last or dataset.max_age  # these ask what is the latest
    cuts = present or dataset.since or dataset.until
    is_needed = bool(dataset.time or dataset.time_format or cuts or timed)
    if (chosen := _read_column(data, is_needed)) is None:
        return None
    column, found = chosen
    timeline = Timeline(column, name := data.table.name(column), bool(dataset.time), found.times)
    data.exclude(found.missing, f"no time in {quoted(name)}")
    if (unreadable := np.isnan(found.times) & data.kept).any():  # as in a title among the rows
        data.exclude(unreadable & ~may_have_value(data), "missing value")
    if found.times.dtype.kind != "M" and cuts:
        raise DataError(
            f"`period`, `since`, `until`, `last` and `max_age` need dates, but {quoted(name)} holds"
            ' numbers. If they are dates, give `time_format`, such as "%Y", "excel" or "unix".'
        )
    if found.times.dtype.kind != "M" or not (cuts or timed):
        return timeline
    days, dated = found.times.astype("M8[D]"), data.kept & ~unreadable
    if dataset.since:
        data.pass_over(days < np.datetime64(dataset.since), f"before {dataset.since}")
    if dataset.until:
        data.pass_over(days > np.datetime64(dataset.until), f"after {dataset.until}")
    if dated.any() and not (dated & data.kept).any():
        raise DataError(
            f"The data run from {days[dated].min()} to {days[dated].max()}, so `since` and `until`"
            " leave no row. Widen them."
        )
    if dataset.period:  # without its period, the row's group is not known
        timeline.refuse_unreadable(data.unplaceable_at)
    if timed or present:
        far = _far_past_the_rest(days, dated & data.kept, dataset)
        reason = f"a date far past all the others in {quoted(name)}"
        remedy = "Correct it or, if it is right, give that day as `until`."
        data.unplaceable_at(far, column, reason, remedy)
    dated &= data.kept
    valued = dated & may_have_value(data) if dataset.last else dated
    return _in_periods(timeline, days, dataset, dated, valued if valued.any() else dated)


def _read_column(data: WorkingTable, is_needed: bool) -> tuple[int, TimeColumn] | None:
    """Read `time`, or else the table's dates. Unless they are needed, unclear ones are labels."""
    table, dataset = data.table, data.keys
    named = data.columns.find(data.keys.time)
    dated = time_columns(table, dataset.ignore_columns) if named is None else [named]
    names = [*map(table.name, dated or range(len(table.header)))]
    if is_needed and len(dated) != 1:
        fault = "Several columns hold dates" if dated else "No column was found to hold dates"
        raise DataError(
            f"{fault}, and this dataset needs its time. Set `time` to one of {listed(names)}."
        )
    if not dated:
        return None
    why = "several columns hold dates" if len(dated) > 1 else "its dates are too few or not clear"
    data.reading["time"] = f"not used, as {why} ({listed(names, 4)}); set `time`"
    try:
        readings = {column: read_times(table, column, dataset) for column in dated}
    except DataError:
        if is_needed:
            raise
        return None
    column = dated[0] if len(dated) == 1 else _finest(readings)
    if column is None:
        return None
    found, selected = readings[column], data.kept
    if not is_needed and (absent := np.isnan(found.times)).any():
        selected = selected & may_have_value(data)
        undated = absent & selected
        if (undated & ~found.missing).any() or 2 * undated.sum() > selected.sum():
            return None
        if undated.any():  # no key needs the time, so no row may be lost to it
            times = pd.Series(found.times).ffill().bfill().to_numpy()
            found = TimeColumn(times, np.zeros_like(absent), found.order)
            data.reading["empty dates"] = f"the row above ({undated.sum():,} in all)"
    is_only = named is None and len(date_columns(table)) == 1
    how = "the only one of dates" if is_only else "chosen among several of dates"
    parts = f"column {data.title(column)}", found.order, how if named is None else None
    data.reading["time"] = ", ".join(filter(None, parts))
    return column, found


def may_have_value(data: WorkingTable, measure: str | None = None) -> Bools:
    """Return the rows with a value of a measure, or of any. A flag may stand for an empty one."""
    columns, keys = data.columns, data.keys
    is_flagged = keys.censored or keys.detected or columns.profile.having(Role.CODES, Role.FLAGS)
    empty = np.full(len(data.kept), not (is_flagged or columns.portal))
    for column in [columns.measures[measure]] if measure else columns.measures.values():
        empty &= np.isnan(data.table.plain_numbers(column, "."))
        cells = data.table.pick(column, np.flatnonzero(empty))
        empty[empty] = cells.where(lambda text: read_cell(text).kind == Kind.MISSING)
    return ~empty


def _finest(readings: dict[int, TimeColumn]) -> int | None:
    """Return the most exact of several columns, if all put the rows in one order."""
    times = pd.DataFrame({column: found.times for column, found in readings.items()})
    finest: Any = max(readings, key=lambda at: times[at].nunique())
    ordered = times[times[finest].notna()].sort_values(finest, kind="stable")
    return finest if all(ordered[at].dropna().is_monotonic_increasing for at in times) else None


def _far_past_the_rest(days: Times, among: Bools, dataset: Dataset) -> Bools:
    """Return the rows of up to three last days that follow five or more after a very long gap.

    The gap is longer than the record before it, or ten times its longest gap. It is also over a
    year, which a season's break is not; for a single row, over 90 days. More rows must be under a
    twentieth of all. `until` on their day says that they are right.
    """
    distinct = np.sort(pd.unique(days[among].view(np.int64)))
    for at in range(max(5, len(distinct) - 3), len(distinct)):
        earlier = np.diff(distinct[:at])
        gap = distinct[at] - distinct[at - 1]
        if gap > min(earlier.sum(), 10 * earlier.max()) and days[among].max() != dataset.until:
            far: Bools = among & (days.view(np.int64) >= distinct[at])
            is_single, are_few = far.sum() == 1, 20 * far.sum() < among.sum()
            if (is_single and gap > 90) or (are_few and gap > 366):
                return far
    return np.zeros_like(among)


def _in_periods(
    timeline: Timeline, days: Times, dataset: Dataset, dated: Bools, valued: Bools
) -> Timeline:
    """Apply `last`, counted back from the latest value, and `period`, up to the latest row."""
    if isinstance(dataset.last, str) and valued.any():
        start = start_of(dataset.last, timeline.times[valued].max().item())
        earlier = np.less_equal(timeline.times, np.datetime64(start))
        timeline = replace(timeline, earlier=earlier)
        dated = dated & ~earlier
    if dataset.period is None:
        return timeline
    frequency, label = _PERIODS[dataset.period]
    codes, distinct = pd.factorize(days.view(np.int64))
    numbers = pd.DatetimeIndex(distinct.view(days.dtype)).to_period(frequency).asi8[codes]
    first, last = (numbers[dated].min(), numbers[dated].max()) if dated.any() else (0, 0)
    if isinstance(dataset.last, int) and valued.any():
        first = max(first, int(numbers[valued].max()) - dataset.last + 1)
        timeline = replace(timeline, earlier=(numbers < first) & ~np.isnat(days))
    if last - first >= MAX_GROUPS:
        raise DataError(
            f"The dates run from {days[dated].min()} to {days[dated].max()}, which is more than"
            f" the limit of {MAX_GROUPS:,} periods. Correct a mistyped year, or give `since`."
        )
    calendar = pd.PeriodIndex.from_ordinals(range(first, last + 2), freq=frequency)
    names = (calendar.start_time if "%V" in label else calendar).strftime(label).tolist()[:-1]
    periods = Labels(PERIOD, names, numbers.clip(first, last) - first)
    return replace(timeline, periods=periods, starts=calendar.start_time.to_numpy("M8[D]"))
