"""Keys that are each valid, and make no sense together. Every function yields messages."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ..model.names import MEASURE, PERIOD
from ..statistics import CONTRASTS, STATISTICS
from ..statistics.question import Question
from .analysis_keys import AnalysisKeys, fewest_resamples
from .values import EVERY_ANSWER

if TYPE_CHECKING:
    from .dataset import Dataset

_NEEDED = (
    ("database", "query", 'such as query = "select * from results"'),
    ("compare", "baseline", "the group that each other is held against"),
    ("baseline", "compare", "the column that holds the groups"),
    ("pair_by", "compare", "the column that says which side a row is on"),
    ("allocation", "compare", "the column that holds the arms"),
    ("adjust", "compare", "since it adjusts a difference between groups"),
)
_EXCLUSIVE = (
    ("file", "database", "they are two sources"),
    ("combine", "database", "a `query` combines tables with UNION ALL"),
    ("crosstab", "header", "a crosstab takes its titles from the rows above"),
    ("detected", "censored", "they say the same thing in opposite ways"),
    ("success", "trials", "they are two ways to count events"),
    ("pair_by", "count", "a pair is two single rows"),
    ("pair_by", "trials", "a pair is two single rows"),
    ("sample", "count", "a sample counts once"),
    ("sample", "trials", "a sample counts once"),
    ("adjust", "block", "for a series, name the `time` or a `cluster`"),
)
_ONE_ROLE = ("column", "paired_with", "compare", "pair_by", "trials", "count", "weights")


def dataset_conflicts(keys: Dataset) -> Iterator[str]:
    """Check the keys that are in effect for one measure."""
    given = {key for key, value in keys if value not in (None, False, (), {})}
    for key, needed, what in _NEEDED:
        if key in given and needed not in given:
            yield f"`{key}` needs `{needed}`, {what}."
    for first, second, reason in _EXCLUSIVE:
        if first in given and second in given:
            yield f"`{first}` cannot go with `{second}`: {reason}. Keep one."
    yield from _source_conflicts(keys)
    yield from _column_conflicts(keys)
    if keys.adjust:
        yield from _adjustment_conflicts(keys)
    if keys.makes_outcomes and not keys.can_count:
        yield (
            '`success` and `trials` count events, and need statistics = "proportion" or'
            ' "total". For another statistic of the same column, add a [[dataset.measure]].'
        )
    may_have_answers = keys.success == EVERY_ANSWER or (keys.has_outcomes and not keys.success)
    if not (keys.by or keys.compare or keys.several_measures or keys.period or may_have_answers):
        if isinstance(keys.threshold, dict) and not set(keys.threshold) <= set(keys.statistics):
            yield (
                "A table of thresholds names groups or statistics. Add `by`, list the statistic"
                " under `statistics`, or give one number."
            )
        if isinstance(keys.unit, dict):
            yield "A table of units needs groups. Add `by`, or give one unit."
    yield from analysis_conflicts(keys, given)


def analysis_conflicts(keys: AnalysisKeys, given: Collection[str]) -> Iterator[str]:
    """`given` names the keys of columns that are set, such as `cluster` and `compare`."""
    compared, grouped = "compare" in given, "cluster" in given or "strata" in given
    questions = [keys.question(statistic, compared) for statistic in keys.definitions()]
    if questions[0].tail >= 0.5:
        yield "A one-sided bound needs a level over 0.5."
    elif keys.resamples < (needed := fewest_resamples(questions[0].tail)):
        yield (
            f"{keys.resamples} resamples cannot resolve a level of {100 * keys.level:.10g}%:"
            f" it needs at least {needed}. Raise resamples or lower level."
        )
    if keys.block and grouped:
        yield "`block` cannot go with `cluster` or `strata`: it resamples one series. Keep one."
    if keys.contrast != AnalysisKeys.model_fields["contrast"].default and not compared:
        yield "contrast needs groups to compare: add compare and baseline."
    for question in questions:
        yield from _statistic_conflicts(question, given)
    if keys.methods or keys.recommend:
        from .method_checks import method_conflicts

        independent = not (grouped or keys.block or "weights" in given)
        yield from method_conflicts(keys.methods or (), keys.recommend, questions, independent)


def _statistic_conflicts(question: Question, given: Collection[str]) -> Iterator[str]:
    statistic, contrast, name = question.statistic, question.contrast, question.statistic.name
    if statistic.paired and "paired_with" not in given:
        yield f'"{name}" needs a second column: add paired_with.'
    if "paired_with" in given and not statistic.paired:
        of_pairs = ", ".join(each.name for each in STATISTICS.values() if each.paired)
        yield (
            f'"{name}" is a statistic of one column, but paired_with names a second.'
            f" Remove paired_with, or choose statistics from {of_pairs}."
        )
    if "weights" in given and not statistic.weighable:
        yield f'"{name}" cannot take weights. Choose another statistic, or remove weights.'
    if statistic.timed and (contrast or "cluster" in given or "strata" in given):
        yield (
            f'"{name}" describes one series, so it cannot go with compare, cluster or strata.'
            " Use by for a trend in each group."
        )
    if contrast and contrast.adjusted and not contrast.suits(statistic):
        yield (
            f'"{name}" cannot be adjusted: `adjust` is for a mean or a share.'
            " Remove one of them, or give it a [[dataset.measure]] with adjust = []."
        )
    elif contrast and not contrast.suits(statistic):
        yield f'The contrast "{contrast.name}" has no meaning for "{name}": use "difference".'
    if contrast and question.block and not contrast.takes_blocks:
        yield f'The contrast "{contrast.name}" cannot go with block. Remove one of them.'


def _source_conflicts(keys: Dataset) -> Iterator[str]:
    if (len(keys.sheets) > 1 or "*" in "".join(keys.sheets)) and not keys.combine:
        yield "To read several sheets as one table, set combine = true."
    if keys.header and keys.rows and keys.rows.first <= keys.header[-1]:
        yield f'The data start under the header. Set rows = "{keys.header[-1] + 1}:".'
    if isinstance(keys.last, int) and keys.period is None:
        yield '`last` counts periods. Add one, such as period = "week", or write last = "30 days".'
    if keys.since and keys.until and keys.since > keys.until:
        yield "`since` is later than `until`, so no day is left. Exchange them."


def _column_conflicts(keys: Dataset) -> Iterator[str]:
    if keys.allocation and keys.compare == MEASURE:
        yield "`allocation` needs `compare` to name the column that holds the arms."
    if keys.duplicates and not (keys.sample or keys.layout):
        yield "`duplicates` needs `sample`, the columns that name a physical sample."
    if keys.limit_unit_column and not (keys.layout or isinstance(keys.limit, str)):
        yield "`limit_unit_column` needs `limit` to name a column as well."
    roles = [(key, getattr(keys, key)) for key in _ONE_ROLE] + [("by", name) for name in keys.by]
    first_role: dict[str, str] = {}
    for key, name in roles:
        if name in first_role:
            yield f'"{name}" is named by `{first_role[name]}` and by `{key}`. Name it once.'
        elif name is not None:
            first_role[name] = key
    if keys.cluster is not None and keys.cluster in (keys.strata, keys.compare, *keys.by):
        yield (
            f'`cluster` names "{keys.cluster}", which also divides the data, so each part'
            " would hold a single cluster. Name a finer column, or leave `cluster` out."
        )


def _adjustment_conflicts(keys: Dataset) -> Iterator[str]:
    if keys.compare in keys.adjust:
        yield f'`adjust` names "{keys.compare}", which is what is compared. Take it out.'
    if keys.column in keys.adjust:
        yield f'`adjust` names "{keys.column}", which is what is measured. Take it out.'
    if keys.period and PERIOD in keys.adjust:
        yield '`adjust` names "period", but each period has a result of its own. Take it out.'
    if not CONTRASTS[keys.contrast].adjustable:
        yield f'"{keys.contrast}" cannot be adjusted: `adjust` is for a difference. Remove one.'
