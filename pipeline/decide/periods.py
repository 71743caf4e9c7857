"""Which periods are current, and which period each of them is measured against."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.origins import PERIOD, Period
from ..model.samples import Group


def with_periods(groups: Sequence[Group], periods: Sequence[Period]) -> list[Group]:
    """The latest period is current and, until it is complete, so is the last one that was."""
    filled = [period for period in periods if period.rows] or list(periods)
    under_way = not filled[-1].complete
    first = filled[max(0, len(filled) - 1 - under_way)].label
    # With `compare`, the latest period may be the baseline, and have no result of its own.
    first = min(first, max(group.labels[PERIOD] for group in groups))
    series: dict[tuple[str, ...], list[Group]] = {}
    for group in sorted(groups, key=lambda group: group.labels[PERIOD]):  # labels sort by time
        others = tuple(label for name, label in group.labels.items() if name != PERIOD)
        series.setdefault(others, []).append(group)
    placed = {}
    for history in series.values():
        given = [group for group in history if not group.silent]
        for earlier, group in zip([None, *given], given, strict=False):
            current = group.labels[PERIOD] >= first
            placed[group.key] = replace(
                group,
                current=current,
                superseded=group is not given[-1],
                since_previous=_against(group, earlier) if current and earlier else None,
            )
    return [placed.get(group.key, group) for group in groups]


def _against(group: Group, earlier: Group) -> Group | None:
    if group.baseline is not None or earlier.unit != group.unit or group.withheld:
        return None
    return replace(
        group,
        baseline=earlier.sample,
        baseline_label=earlier.labels[PERIOD],
        thresholds=(),
        withheld=earlier.withheld,
        skipped=group.skipped + earlier.skipped,
    )
