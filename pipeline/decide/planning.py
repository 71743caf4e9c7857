"""What a dataset asks of each of its groups and periods, and how hard to work at it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..intervals.catalogue import ERROR_FORMULA, METHODS
from ..manifest import Dataset
from ..manifest.analysis_keys import MOST_RESAMPLES, AnalysisKeys, fewest_resamples
from ..model.names import PERIOD
from ..model.origins import Period, Timespan
from ..model.samples import Group, Times
from ..statistics import CONTRASTS, Statistic
from ..statistics.question import Question

_CHEAP_TO_CROSS_CHECK = 1000  # rows
_DEAR_TO_RESAMPLE_TWICE = 10_000  # rows; too many for the coverage check, so detail costs little
_WORKING_WEEK = 5
_CYCLES = ("day", "week", "year")  # periods in which a pattern tends to repeat


def planned(
    groups: Sequence[Group], dataset: Dataset, span: Timespan | None = None
) -> tuple[Group, ...]:
    """Set each group's place among the periods, and the number of simultaneous intervals."""
    if span and span.periods:
        groups = _with_periods(groups, span.periods, dataset)
    family = 1
    if dataset.simultaneous:
        family = sum(
            2 if group.since_previous and not statistic.timed else 1
            for group in groups
            if not group.silent
            for statistic in dataset.for_group(group.labels).definitions()
        )
    return tuple(replace(group, family=family, alone=len(groups) == 1) for group in groups)


def questions_for(
    groups: Sequence[Group], dataset: Dataset, detailed: bool
) -> list[tuple[Group, Question]]:
    """Return each statistic's question, and its group with that statistic's threshold alone."""
    found = []
    for group in groups:
        keys = dataset.for_group(group.labels)
        statistics = keys.definitions()
        # An action level for the mean is none for the spread or the total that is listed beside it.
        judged = [each for each in statistics if each.locates]
        judged = judged or [each for each in statistics if not each.summed] or statistics
        full = detailed or group.alone or _rows(group) >= _DEAR_TO_RESAMPLE_TWICE
        for statistic in statistics:
            named = [each for each in group.thresholds if each.statistic == statistic.name]
            general = [each for each in group.thresholds if not each.statistic]
            thresholds = tuple(named or (general if statistic in judged else ()))[:1]
            question = question_for(group, keys, statistic, full, full and not dataset.by)
            if group.thresholds and not thresholds:
                question = replace(question, beside_threshold=True)
            found.append((replace(group, thresholds=thresholds), question))
    return found


def question_for(
    group: Group,
    keys: AnalysisKeys,
    statistic: Statistic,
    detailed: bool,
    cross_check: bool,
    thorough: bool = True,
) -> Question:
    """Return the question. Unless the keys decide, SciPy repeats only work that is cheap."""
    cheap = cross_check and _rows(group) <= _CHEAP_TO_CROSS_CHECK
    question = replace(
        keys.question(statistic, compared=group.baseline is not None),
        family=group.family,
        thorough=thorough,
        detailed=detailed,
        cross_check=cheap if keys.cross_check is None else keys.cross_check,
    )
    enough = min(fewest_resamples(question.tail), MOST_RESAMPLES)  # a family's tails are thinner
    return replace(question, resamples=enough) if question.resamples < enough else question


def of_change(question: Question) -> Question:
    """Ask how far a period differs from the one before, in either direction."""
    return Question(
        question.statistic,
        CONTRASTS["difference"],
        level=question.level,
        family=question.family,
        resamples=max(question.resamples, fewest_resamples(question.tail / 2)),
        seed=question.seed,
        block=question.block,
        better=question.better,
    )


def needs_errors(question: Question) -> bool:
    """Say whether a method may read the standard error formula, which slows each resample."""
    methods = (METHODS[name] for name in question.methods or METHODS)
    reads = any(ERROR_FORMULA in method.needs or not method.resampled for method in methods)
    return reads or question.statistic.binary  # whose method to fall back on needs them


def _rows(group: Group) -> int:
    return sum(len(sample.values) for sample in group.samples)


def _with_periods(
    groups: Sequence[Group], periods: Sequence[Period], dataset: Dataset
) -> list[Group]:
    """Mark the latest period as current and, until it is complete, the one before it too."""
    filled = [period for period in periods if period.rows] or list(periods)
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
    for history in series.values():
        given = [group for group in history if not group.silent]
        for earlier, group in zip([None, *given], given, strict=False):
            current = group.labels[PERIOD] >= first
            change = _against(group, earlier) if current and earlier else None
            placed[group.key] = replace(
                _with_lag(group, starts) if dataset.compare == PERIOD else group,
                period_days=None if dataset.compare == PERIOD else days[group.labels[PERIOD]],
                current=current,
                superseded=group is not given[-1],
                since_previous=change and _with_lag(change, starts),
            )
    return [placed.get(group.key, group) for group in groups]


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
    )
