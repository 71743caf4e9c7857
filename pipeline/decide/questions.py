"""What a dataset asks of each of its groups, and how hard to work at it."""

from collections.abc import Sequence
from dataclasses import replace

from ..intervals.catalogue import METHODS
from ..manifest import Dataset
from ..manifest.analysis import MOST_RESAMPLES, AnalysisKeys, fewest_resamples
from ..model.origins import Timespan
from ..model.samples import Group
from ..statistics import CONTRASTS, STATISTICS, Statistic
from ..statistics.question import Question
from .periods import with_periods

_CHEAP_TO_CROSS_CHECK = 1000  # rows
_DEAR_TO_RESAMPLE_TWICE = 10_000  # rows; too many for the coverage check, so detail costs little
_GROWTH = (4, 16)  # each step halves the Monte Carlo error
_MOST_DRAWS_ADDED = 2e9


def planned(
    groups: Sequence[Group], dataset: Dataset, span: Timespan | None = None
) -> tuple[Group, ...]:
    """Tell each group what depends on the others."""
    if span and span.periods:
        groups = with_periods(groups, span.periods, dataset)
    family = 1
    if dataset.simultaneous:
        family = sum(
            2 if group.since_previous and not statistic.timed else 1
            for group in groups
            if not group.silent
            for statistic in dataset.for_group(group.labels).definitions()
        )
    return tuple(replace(group, family=family, alone=len(groups) == 1) for group in groups)


def asked_of(
    groups: Sequence[Group], dataset: Dataset, detailed: bool
) -> list[tuple[Group, Question]]:
    """Give each statistic's question, and its group with that statistic's threshold alone."""
    asked = []
    for group in groups:
        keys = dataset.for_group(group.labels)
        statistics = keys.definitions()
        # An action level for the mean is none for the spread or the total that is listed beside it.
        judged = [each for each in statistics if each.locates]
        judged = judged or [each for each in statistics if not each.summed] or statistics
        full = detailed or group.alone or _rows(group) >= _DEAR_TO_RESAMPLE_TWICE
        for statistic in statistics:
            own = [each for each in group.thresholds if each.statistic == statistic.name]
            general = [each for each in group.thresholds if not each.statistic]
            thresholds = tuple(own or (general if statistic in judged else ()))[:1]
            question = question_for(group, keys, statistic, full, full and not dataset.by)
            if group.thresholds and not thresholds:
                question = replace(question, beside_threshold=True)
            asked.append((replace(group, thresholds=thresholds), question))
    return asked


def question_for(
    group: Group, keys: AnalysisKeys, statistic: Statistic, detailed: bool, cross_check: bool
) -> Question:
    """Unless the keys decide, SciPy repeats the work only where that is cheap."""
    question = replace(
        keys.question(statistic, compared=group.baseline is not None),
        family=group.family,
        detailed=detailed,
        cross_check=cross_check and _rows(group) <= _CHEAP_TO_CROSS_CHECK
        if keys.cross_check is None
        else keys.cross_check,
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


def of_plain_mean(question: Question) -> Question:
    """Ask the same of the mean that assumes no shape, by whichever method suits it."""
    quick = replace(question, detailed=False, cross_check=False)
    return replace(quick, statistic=STATISTICS["mean"], methods=None, recommend=None)


def unadjusted(question: Question) -> Question:
    """Ask for the plain difference, by whichever method suits it."""
    quick = replace(question, detailed=False, cross_check=False)
    return replace(quick, contrast=CONTRASTS["difference"], methods=None, recommend=None)


def needs_errors(question: Question) -> bool:
    return any(METHODS[name].studentized for name in question.methods or METHODS) or (
        question.statistic.binary  # the method to fall back on needs them
    )


def further_resamples(group: Group, question: Question) -> list[int]:
    """Give the numbers of resamples to go on to where the first is too few."""
    most = min(MOST_RESAMPLES, _MOST_DRAWS_ADDED / max(_rows(group), 1))
    return [more for step in _GROWTH if (more := step * (question.resamples + 1) - 1) <= most]


def _rows(group: Group) -> int:
    return sum(len(sample.values) for sample in group.samples)
