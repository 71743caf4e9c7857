"""When each row was measured, whether the manifest asks for that time, and its period."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.time_keys import start_of
from ...model.names import MEASURE, PERIOD
from ...model.origins import Period, Timespan, spelt
from ...model.samples import Bools, Ints, Times
from ..caps import MAX_GROUPS
from ..notation import Kind, listed, quoted
from ..roles import Role
from ..working_table import WorkingTable
from .filters import labels_meeting, why_unwanted
from .gaps import missing_numbers
from .labelling import Labels
from .numbers import cell_reader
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
    """The column of times, and the periods that its rows fall into."""

    column: int
    name: str
    is_named: bool  # by `time`
    times: Times  # for each of the table's rows
    earlier: Bools | None = None  # the rows before the time that `last` asks for
    history: Bools | None = None  # those of whole periods that have values, and so show the pace
    periods: Labels | None = None  # its names are in order, without a gap
    starts: Times | None = None  # the first day of each period, and of the one after them

    @property
    def has_dates(self) -> bool:
        return self.times.dtype.kind == "M"

    def unreadable(self) -> tuple[Bools, int, str, str]:
        """Return the rows whose time was not read, with their column, the reason and the remedy."""
        reason = f"not a {'date' if self.has_dates else 'time'} in {quoted(self.name)}"
        remedy = "Correct the cell or, if the column has an unusual spelling, give `time_format`."
        return np.isnan(self.times), self.column, reason, remedy

    def span(self, used: Bools, selected: Bools, withheld: Iterable[str] = ()) -> Timespan:
        """Describe the time that the used rows cover. Later rows of blanks add empty periods.

        The `withheld` periods are listed too, though none of their rows may be in use.
        """
        times = self.times[used]
        first, last = spelt(times.min()), spelt(times.max())
        span = Timespan(self.name, first, last, self.has_dates, self.is_named)
        if self.starts is None or self.periods is None:
            return span
        codes, names, days = self.periods.codes, self.periods.names, self.starts
        counts = np.bincount(codes[used], minlength=len(names))
        start, end = np.flatnonzero(counts)[[0, -1]]
        record = times if self.history is None else self.times[used | self.history]
        partial = _incomplete_periods(record, days, start, end)
        periods = []
        for at in range(min([start, *map(names.index, withheld)]), codes[selected].max() + 1):
            begins, ends = str(days[at]), str(days[at + 1] - 1)
            periods.append(Period(names[at], begins, ends, int(counts[at]), at not in partial))
        return replace(span, periods=tuple(periods))


def _incomplete_periods(times: Times, starts: Times, first: int, last: int) -> list[int]:
    """List those of the first and the last period that would hold more data at the usual pace.

    That pace is the 90th percentile of the gaps between days of sampling. If it is under a week, it
    is also counted in the usual weekdays alone, since a weekend is no leeway in midweek. Periods of
    one day are judged in the same way by their hours.
    """
    is_daily = starts[1] - starts[0] == 1
    tick, cycle = ("M8[h]", 24) if is_daily else ("M8[D]", 7)
    ticks = _distinct(times.astype(tick)).view(np.int64)
    if len(ticks) == 1:
        return [] if is_daily else [first]
    start, end = starts[[first, last + 1]].astype(tick).view(np.int64)
    uses, found = np.bincount(ticks % cycle, minlength=cycle), []
    for counted in (np.ones(cycle, np.bool_), 2 * uses >= uses.max()):
        turns, places = np.divmod(np.r_[start, ticks, ticks[-1] + 1, end], cycle)
        steps = np.diff(turns * counted.sum() + (counted.cumsum() - counted)[places])
        gap = max(1, np.quantile(steps[1:-2], 0.9, method="higher"))
        found += [
            at for at, unsampled in ((first, steps[0]), (last, steps[-1])) if unsampled >= gap
        ]
        if gap >= cycle:
            break
    return found


def _distinct(times: Times) -> Any:
    """Return the distinct times in order, by hashing, which is quicker than sorting them all."""
    return np.sort(pd.unique(times.view(np.int64))).view(times.dtype)


def read_timeline(data: WorkingTable, measures: list[str]) -> Timeline | None:
    """Read the rows' times, if there are any, and leave out those that `since` and `until` cut."""
    dataset = data.keys
    asked = (dataset.for_group({MEASURE: name}) for name in measures)
    has_trend = any(each.timed for keys in asked for each in keys.definitions())
    needs_latest = dataset.period or dataset.last or dataset.max_age
    needs_dates = needs_latest or dataset.since or dataset.until
    is_needed = bool(dataset.time or dataset.time_format or needs_dates or has_trend)
    if (chosen := _read_column(data, measures, is_needed)) is None:
        return None
    column, found = chosen
    timeline = Timeline(column, name := data.table.name(column), bool(dataset.time), found.times)
    data.exclude(found.missing, f"no time in {quoted(name)}")
    if (unreadable := np.isnan(found.times) & data.kept).any():  # as in a title among the rows
        data.exclude(unreadable & ~may_have_value(data, measures), "missing value")
    if needs_dates and not timeline.has_dates:
        raise DataError(
            f"`period`, `since`, `until`, `last` and `max_age` need dates, but {quoted(name)} holds"
            ' numbers. If they are dates, give `time_format`, such as "%Y", "excel" or "unix".'
        )
    if not (timeline.has_dates and (needs_dates or has_trend)):
        return timeline
    days = found.times.astype("M8[D]")
    _apply_since_and_until(data, days, dated=data.kept & ~unreadable)
    if dataset.period:  # without its period, the row's group is not known
        data.refuse_unplaced(*timeline.unreadable())
    if has_trend or needs_latest:
        far = _far_past_the_rest(days, data.kept & ~unreadable, dataset)
        reason = f"a date far past all the others in {quoted(name)}"
        remedy = "Correct it or, if it is right, give that day as `until`."
        data.refuse_unplaced(far, column, reason, remedy)
    if dataset.period and (condition := dataset.conditions.get(PERIOD)):
        # Like the rest of `where`, this comes before `last` counts back.
        periods, _ = _periods(dataset.period, _ordinals(dataset.period, days), days, data.kept)
        wanted = labels_meeting(data, "where", PERIOD, periods.names, condition)
        data.exclude(~wanted[periods.codes], why_unwanted("the period", condition), unselected=True)
    dated = data.kept & ~unreadable
    valued = dated & may_have_value(data, measures) if dataset.last else dated
    return _in_periods(timeline, days, dataset, dated, valued if valued.any() else dated)


def _apply_since_and_until(data: WorkingTable, days: Times, dated: Bools) -> None:
    if since := data.keys.since:
        data.exclude(np.less(days, np.datetime64(since)), f"before {since}", unselected=True)
    if until := data.keys.until:
        data.exclude(np.greater(days, np.datetime64(until)), f"after {until}", unselected=True)
    if dated.any() and not (dated & data.kept).any():
        raise DataError(
            f"The data run from {days[dated].min()} to {days[dated].max()}, so `since` and `until`"
            " leave no row. Widen them."
        )


def apply_last(data: WorkingTable, timeline: Timeline) -> None:
    """Leave out the rows before the time that `last` asks for."""
    if timeline.earlier is not None:
        last, period = data.keys.last, data.keys.period
        time = last if isinstance(last, str) else f"{last} {period}{'' if last == 1 else 's'}"
        reason = f"before the last {time.removeprefix('1 ')}"
        data.exclude(timeline.earlier, reason, unselected=True)


def _read_column(
    data: WorkingTable, measures: list[str], is_needed: bool
) -> tuple[int, TimeColumn] | None:
    """Read the column that `time` names, or else the table's column of dates.

    Dates that are not clear raise DataError if a key needs them, and are otherwise not used.
    """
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
    found = readings[column] if is_needed else _filled_down(data, measures, readings[column])
    if found is None:
        return None
    is_only = named is None and len(date_columns(table)) == 1
    how = "the only one of dates" if is_only else "chosen among several of dates"
    parts = f"column {data.title(column)}", found.order, how if named is None else None
    data.reading["time"] = ", ".join(filter(None, parts))
    return column, found


def _filled_down(data: WorkingTable, measures: list[str], found: TimeColumn) -> TimeColumn | None:
    """Fill empty dates from the row above, so that no row is lost to dates that no key needs.

    Return None if a value's date is unreadable, or most values have none.
    """
    if not (absent := np.isnan(found.times)).any():
        return found
    valued = data.kept & may_have_value(data, measures)
    if not (undated := absent & valued).any():
        return found
    if (undated & ~found.missing).any() or 2 * undated.sum() > valued.sum():
        return None
    data.reading["empty dates"] = f"the row above ({undated.sum():,} in all)"
    times = pd.Series(found.times).ffill().bfill().to_numpy()
    return TimeColumn(times, np.zeros_like(absent), found.order)


def may_have_value(data: WorkingTable, measures: list[str]) -> Bools:
    """Return the rows that have a value of any of these measures, with its pair if it needs one.

    Under a condition or the Portal's codes that is every row, as an empty cell may be a non-detect.
    """
    columns, keys = data.columns, data.keys
    has_conditions = any(isinstance(each, dict) for each in (keys.censored, keys.detected))
    empty = np.full(len(data.kept), not (has_conditions or columns.portal))
    for name in measures:
        pair = columns.measures[name], columns.find(keys.for_group({MEASURE: name}).paired_with)
        empty = np.any([_blank(data, at, empty) for at in pair if at is not None], axis=0)
    return ~empty


def _blank(data: WorkingTable, column: int, among: Bools) -> Bools:
    """Return those of some rows that have no value in a column, nor a flag or a qualifier."""
    table, read = data.table, cell_reader(data.keys, measured=False)
    numbers, metadata = table.plain_numbers(column, "."), data.ownership.metadata(column)
    blank = among & (np.isnan(numbers) | np.isin(numbers, [*missing_numbers(data.keys)]))
    cells = table.pick(column, np.flatnonzero(blank))
    blank[blank] = cells.where(lambda text: read(text).kind == Kind.MISSING)
    for role in (Role.CODES, Role.FLAGS):
        for marks in (*metadata.of(role), *metadata.uncertain[role]):
            blank[blank] = ~table.pick(marks, np.flatnonzero(blank)).where(bool)
    return blank


def _finest(readings: dict[int, TimeColumn]) -> int | None:
    """Return the most exact of several columns, if all put the rows in one order."""
    times = pd.DataFrame({column: found.times for column, found in readings.items()})
    finest: Any = max(readings, key=lambda at: times[at].nunique())
    ordered = times[times[finest].notna()].sort_values(finest, kind="stable")
    return finest if all(ordered[at].dropna().is_monotonic_increasing for at in times) else None


def _far_past_the_rest(days: Times, among: Bools, dataset: Dataset) -> Bools:
    """Return the rows at the end whose dates are so late that they look mistyped.

    They lie on up to three days, which follow five or more after a gap. That gap is longer than
    the record before it, or than ten times the longest earlier gap. For a single row it must also
    be over 90 days. For more, it must be over a year, which a season's break is not, and they must
    be under a twentieth of all rows. `until` on the last day says that they are right.
    """
    distinct = _distinct(days[among])
    gaps = np.diff(distinct).view(np.int64)
    for at in range(max(5, len(distinct) - 3), len(distinct)):
        earlier, gap = gaps[: at - 1], gaps[at - 1]
        if gap > min(earlier.sum(), 10 * earlier.max()) and distinct[-1] != dataset.until:
            far: Bools = among & (days >= distinct[at])
            is_single, are_few = far.sum() == 1, 20 * far.sum() < among.sum()
            if (is_single and gap > 90) or (are_few and gap > 366):
                return far
    return np.zeros_like(among)


def _in_periods(
    timeline: Timeline, days: Times, dataset: Dataset, dated: Bools, valued: Bools
) -> Timeline:
    """Return the timeline with the rows before `last`, and with each row's period.

    `last` counts back from the latest `valued` row. The periods run to the latest `dated` one.
    """
    if isinstance(dataset.last, str) and valued.any():
        start = start_of(dataset.last, timeline.times[valued].max().item())
        earlier = np.less_equal(timeline.times, np.datetime64(start))
        timeline = replace(timeline, earlier=earlier)
        dated = dated & ~earlier
    if dataset.period is None:
        return timeline
    numbers = _ordinals(dataset.period, days)
    if isinstance(dataset.last, int) and valued.any():
        earlier = (numbers <= numbers[valued].max() - dataset.last) & ~np.isnat(days)
        timeline = replace(timeline, earlier=earlier, history=valued & earlier)
        dated = dated & ~earlier
    periods, starts = _periods(dataset.period, numbers, days, dated)
    return replace(timeline, periods=periods, starts=starts)


def _ordinals(period: str, days: Times) -> Ints:
    codes, distinct = pd.factorize(days.view(np.int64))
    return pd.DatetimeIndex(distinct.view(days.dtype)).to_period(_PERIODS[period][0]).asi8[codes]


def _periods(period: str, numbers: Ints, days: Times, dated: Bools) -> tuple[Labels, Times]:
    """Return the periods that the `dated` rows span, with their first days and the next one's."""
    frequency, label = _PERIODS[period]
    first, last = (numbers[dated].min(), numbers[dated].max()) if dated.any() else (0, 0)
    if last - first >= MAX_GROUPS:
        raise DataError(
            f"The dates run from {days[dated].min()} to {days[dated].max()}, which is more than"
            f" the limit of {MAX_GROUPS:,} periods. Correct a mistyped year, or give `since`."
        )
    calendar = pd.PeriodIndex.from_ordinals(range(first, last + 2), freq=frequency)
    names = (calendar.start_time if "%V" in label else calendar).strftime(label).tolist()[:-1]
    periods = Labels(PERIOD, names, numbers.clip(first, last) - first)
    return periods, calendar.start_time.to_numpy("M8[D]")
