"""Which periods are current, which days each one has, and what its change is measured against."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..manifest import Dataset
from ..model.messages import note
from ..model.names import PERIOD
from ..model.origins import Period, Timespan
from ..model.samples import Group, Times, previous_periods, withheld_periods
from ..statistics import Statistic
from ..summarize.serial import times_of, weekdays_of

_WORKING_WEEK = 5
_CYCLES = ("day", "week", "year")  # periods in which a pattern tends to repeat
_SHORTEST_SEASON = np.timedelta64(30, "D")  # fewer days could not show how days differ


def with_periods(groups: Sequence[Group], span: Timespan, dataset: Dataset) -> list[Group]:
    """Mark the latest period as current and, until it is complete, the one before it too."""
    filled = span.filled(withheld_periods(groups)) or span.periods
    latest = filled[-1:] if filled[-1].complete else filled[-2:]
    # With `compare`, the latest period may be the baseline, and have no result of its own.
    first = min(latest[0].label, max(group.labels[PERIOD] for group in groups))
    previous, days = previous_periods(groups), _days_of(groups, span.periods, dataset)
    superseded = {earlier.key for earlier in previous.values()}
    cycles = [period for period in span.periods if period.complete and dataset.period in _CYCLES]
    starts = {period.label: np.datetime64(period.first) for period in cycles}
    shares = {each.label: _share_of(each, span) for each in span.periods if not each.complete}

    def covered(*periods: str | None) -> tuple[float, ...]:
        found = tuple(shares.get(str(period), 1.0) for period in periods)
        return found if min(found) < 1 else ()

    def placed(group: Group) -> Group:
        period, earlier = group.labels[PERIOD], previous.get(group.key)
        change = _against(group, earlier) if earlier and period >= first else None
        if change and (parts := covered(period, change.baseline_label)):
            is_year = dataset.period == "year"
            change = _in_same_season(change) if is_year else replace(change, covered=parts)
        if dataset.compare == PERIOD:
            group = replace(_with_lag(group, starts), covered=covered(period, group.baseline_label))
        else:
            parts = covered(period) * len(group.samples)
            group = replace(group, period_days=days[period], covered=parts)
        return replace(
            group,
            current=period >= first,
            superseded=group.key in superseded,
            since_previous=change and _with_lag(change, starts),
        )

    return [group if group.silent else placed(group) for group in groups]


def has_change(group: Group, statistic: Statistic) -> bool:
    """Say whether a change means anything. A total of fewer days is smaller for that alone."""
    change = group.since_previous
    return not (change is None or statistic.timed or (statistic.summed and change.covered))


def _share_of(period: Period, span: Timespan) -> float:
    """Return the share of a period's days that lie within the data's span; of one day, hours."""
    tick = "M8[h]" if period.first == period.last else "M8[D]"
    start, end = np.array([period.first, f"{period.last} 23"], "M8[h]").astype(tick)
    first, last = np.array([span.first, span.last], "M8[s]").astype(tick)
    return float((min(end, last) - max(start, first) + 1) / (end - start + 1))


def _days_of(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> dict[str, Times]:
    """List each period's days, but none outside `since` and `until`, nor any still to come.

    Where the data follow a working week of five or six days, the other days do not count.
    """
    times = [group.sample.times for group in groups if group.sample.times is not None]
    days = np.unique(np.concatenate(times or [np.empty(0)]).astype("datetime64[D]"))
    worked = weekdays_of(days)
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
