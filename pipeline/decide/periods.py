"""Which periods are current, and which period each of them is measured against."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..manifest import Dataset
from ..model.names import PERIOD
from ..model.origins import Period
from ..model.samples import Group

_WORKING_WEEK = 5
_NO_DAYS = np.array([], "datetime64[D]")


def with_periods(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> list[Group]:
    """Mark the latest period as current and, until it is complete, the one before it too."""
    filled = [period for period in periods if period.rows] or list(periods)
    under_way = not filled[-1].complete
    first = filled[max(0, len(filled) - 1 - under_way)].label
    # With `compare`, the latest period may be the baseline, and have no result of its own.
    first = min(first, max(group.labels[PERIOD] for group in groups))
    series: dict[tuple[str, ...], list[Group]] = {}
    for group in sorted(groups, key=lambda group: group.labels[PERIOD]):  # labels sort by time
        others = tuple(label for name, label in group.labels.items() if name != PERIOD)
        series.setdefault(others, []).append(group)
    placed, lengths = {}, _lengths(groups, periods, dataset)
    for history in series.values():
        given = [group for group in history if not group.silent]
        for earlier, group in zip([None, *given], given, strict=False):
            current = group.labels[PERIOD] >= first
            placed[group.key] = replace(
                group,
                period_days=None if dataset.compare == PERIOD else lengths[group.labels[PERIOD]],
                current=current,
                superseded=group is not given[-1],
                since_previous=_against(group, earlier) if current and earlier else None,
            )
    return [placed.get(group.key, group) for group in groups]


def _lengths(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> dict[str, int]:
    """Count each period's days, but none outside `since` and `until`, nor any still to come.

    Where the data follow a working week of five or six days, the other days do not count.
    """
    times = [group.sample.times for group in groups if group.sample.times is not None]
    days = np.unique(np.concatenate([*times, _NO_DAYS]).astype("datetime64[D]"))
    worked = np.bincount((days.view(np.int64) + 3) % 7, minlength=7) > 0  # from Monday
    starts = np.array([period.first for period in periods], "datetime64[D]")
    ends = np.array([period.last for period in periods], "datetime64[D]")
    if dataset.since:
        starts = np.maximum(starts, np.datetime64(dataset.since))
    if len(days):
        ends = np.minimum(ends, np.datetime64(dataset.until) if dataset.until else days[-1])
    counts = np.busday_count(starts, ends + 1, weekmask=worked | (worked.sum() < _WORKING_WEEK))
    return {period.label: count for period, count in zip(periods, counts.tolist(), strict=True)}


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
    )
