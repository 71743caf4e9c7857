"""Which periods are current, which days each one has, and what its change is measured against."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..manifest import Dataset
from ..model.messages import note
from ..model.names import PERIOD
from ..model.origins import Period
from ..model.samples import Group, Times
from ..statistics import Statistic
from ..summarize.serial import times_of

_WORKING_WEEK = 5
_CYCLES = ("day", "week", "year")  # periods in which a pattern tends to repeat
_SHORTEST_SEASON = np.timedelta64(30, "D")  # fewer days could not show how days differ


def with_periods(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> list[Group]:
    """Mark the latest period as current and, until it is complete, the one before it too."""
    spoilt = {group.labels[PERIOD] for group in groups if group.withheld and not group.silent}
    filled = [period for period in periods if period.rows or period.label in spoilt] or [*periods]
    latest = filled[-1:] if filled[-1].complete else filled[-2:]
    # With `compare`, the latest period may be the baseline, and have no result of its own.
    first = min(latest[0].label, max(group.labels[PERIOD] for group in groups))
    series: dict[tuple[str, ...], list[Group]] = {}
    for group in sorted(groups, key=lambda group: group.labels[PERIOD]):  # labels sort by time
        others = tuple(label for name, label in group.labels.items() if name != PERIOD)
        series.setdefault(others, []).append(group)
    placed, days = {}, _days_of(groups, periods, dataset)
    cycles = [period for period in periods if period.complete and dataset.period in _CYCLES]
    starts = {period.label: np.datetime64(period.first) for period in cycles}
    part_years = {each.label for each in periods if dataset.period == "year" and not each.complete}
    for history in series.values():
        given = [group for group in history if not group.silent]
        for earlier, group in zip([None, *given], given, strict=False):
            current = group.labels[PERIOD] >= first
            change = _against(group, earlier) if current and earlier else None
            if change and part_years & {change.labels[PERIOD], change.baseline_label}:
                change = _in_same_season(change)
            placed[group.key] = replace(
                _with_lag(group, starts) if dataset.compare == PERIOD else group,
                period_days=None if dataset.compare == PERIOD else days[group.labels[PERIOD]],
                current=current,
                superseded=group is not given[-1],
                since_previous=change and _with_lag(change, starts),
            )
    return [placed.get(group.key, group) for group in groups]


def has_change(group: Group, statistic: Statistic) -> bool:
    """Say whether a change means anything. A total of fewer days is smaller for that alone."""
    if group.since_previous is None or statistic.timed:
        return False
    is_part = any(each.code == "incomplete_period" for each in group.since_previous.notes)
    is_year = group.labels[PERIOD].isdigit()  # years are cut to the same dates
    return is_year or not (statistic.summed and is_part)


def _days_of(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> dict[str, Times]:
    """List each period's days, but none outside `since` and `until`, nor any still to come.

    Where the data follow a working week of five or six days, the other days do not count.
    """
    times = [group.sample.times for group in groups if group.sample.times is not None]
    days = np.unique(np.concatenate(times or [np.empty(0)]).astype("datetime64[D]"))
    worked = np.bincount((days.view(np.int64) + 3) % 7, minlength=7) > 0  # from Monday
    starts = np.array([period.first for period in periods], "datetime64[D]")
    ends = np.array([period.last for period in periods], "datetime64[D]")
    if dataset.since:
        starts = np.maximum(starts, np.datetime64(dataset.since))
    if len(days):
        ends = np.minimum(ends, np.datetime64(dataset.until) if dataset.until else days[-1])
    week = np.busdaycalendar(worked | (worked.sum() < _WORKING_WEEK))
    found = {}
    for period, start, end in zip(periods, starts, ends, strict=True):
        span = np.arange(start, end + 1, dtype="datetime64[D]")
        found[period.label] = span[np.is_busday(span, busdaycal=week)]
    return found


def _with_lag(group: Group, starts: dict[str, np.datetime64]) -> Group:
    """Say how long before its period a group's baseline began, where both are among `starts`."""
    if group.baseline_label not in starts or group.labels[PERIOD] not in starts:
        return group
    return replace(group, baseline_lag=starts[group.labels[PERIOD]] - starts[group.baseline_label])


def _against(group: Group, earlier: Group) -> Group | None:
    """Return a period with an earlier one as its baseline, where the two can be compared."""
    if group.baseline is not None or earlier.unit != group.unit or group.withheld:
        return None
    return replace(
        group,
        baseline=earlier.sample,
        baseline_label=earlier.labels[PERIOD],
        thresholds=(),
        period_days=None,
        withheld=earlier.withheld,
        skipped=group.skipped + earlier.skipped,
        notes=(*group.notes, *(x for x in earlier.notes if x.code == "incomplete_period")),
    )


def _in_same_season(change: Group) -> Group | None:
    """Cut two years to the dates that both cover, so that the seasons alone make no change."""
    if change.withheld:
        return change
    lag = np.datetime64(change.labels[PERIOD], "D") - np.datetime64(change.baseline_label, "D")
    later, earlier = (times_of(sample).astype("datetime64[D]") for sample in change.samples)
    sides = later, earlier + lag
    first, last = max(map(np.min, sides)), min(map(np.max, sides))
    if last - first < _SHORTEST_SEASON:
        return None
    # Visits do not fall on the same dates each year, so each stands for half a gap on either side.
    slack = np.median(np.concatenate([np.diff(np.unique(days)) for days in sides])) // 2
    kept = [(first - slack <= days) & (days <= last + slack) for days in sides]
    if all(rows.all() for rows in kept):
        return change
    sample, baseline = (each.take(rows) for each, rows in zip(change.samples, kept, strict=True))
    said = note("same_season", caution=False)
    return replace(
        change, sample=sample, baseline=baseline, baseline_lag=lag, notes=(*change.notes, said)
    )
