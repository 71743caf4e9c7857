"""What a dataset asks of each of its groups, and how hard to work at it."""

from collections.abc import Sequence
from dataclasses import replace

from ..intervals.catalogue import ERROR_FORMULA, METHODS
from ..manifest import Dataset
from ..manifest.analysis_keys import MOST_RESAMPLES, AnalysisKeys, fewest_resamples
from ..model.origins import Timespan
from ..model.samples import Group
from ..statistics import CONTRASTS, Statistic
from ..statistics.definitions import main_statistics
from ..statistics.question import Question
from .periods import has_change, with_periods

_CHEAP_TO_CROSS_CHECK = 1000  # rows
_DEAR_TO_RESAMPLE_TWICE = 10_000  # rows; too many for the coverage check, so detail costs little


def planned(
    groups: Sequence[Group], dataset: Dataset, span: Timespan | None = None
) -> tuple[Group, ...]:
    """Set each group's place among the periods, and the number of simultaneous intervals."""
    if span and span.periods:
        groups = with_periods(groups, span, dataset)
    family = 1
    if dataset.simultaneous:
        family = sum(
            1 + has_change(group, statistic)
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
        judged = main_statistics(statistics)
        full = detailed or group.alone or _rows(group) >= _DEAR_TO_RESAMPLE_TWICE
        for statistic in statistics:
            named = [each for each in group.thresholds if each.statistic == statistic.name]
            general = [each for each in group.thresholds if not each.statistic]
            thresholds = tuple(named or (general if statistic in judged else ()))[:1]
            question = question_for(group, keys, statistic, full, full and not dataset.by)
            if group.thresholds and not thresholds:
                question = replace(question, beside_threshold=True)
            # Nor does the values' good side make a wide spread good, or a relation good or bad.
            is_aside = statistic not in judged
            if is_aside and question.better == "higher" and statistic.measures_spread:
                question = replace(question.turned(thresholds) or question, better="lower")
            if is_aside and statistic.effect == "relation" and not thresholds:
                question = replace(question, better=None)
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
    question = keys.question(
        statistic.in_units(group.unit, group.paired_unit),
        compared=group.baseline is not None,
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
