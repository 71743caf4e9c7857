"""Columns of answers: a share of those that `success` counts, or a share for every one."""

from dataclasses import replace

import numpy as np

from ...errors import DataError
from ...manifest.values import EVERY_ANSWER
from ...model.names import ANSWER, PERIOD
from ...model.numerics import frequencies
from ...model.samples import Group, Sample
from ..caps import MAX_ANSWERS, MAX_GROUPS, check_count
from ..clean.labelling import LabelIndex, Labels, read_labels
from ..clean.numbers import read_numbers
from ..notation import Kind, is_error, read_cell
from ..working_table import WorkingTable
from .partition import Measures


def asks_every_answer(data: WorkingTable, column: int) -> bool:
    """Return True for `success = "*"`, or a proportion of words that are not just yes and no."""
    keys = data.keys
    if keys.success is not None or keys.trials or not (keys.has_outcomes and keys.can_count):
        return keys.success == EVERY_ANSWER
    numbers = read_numbers(data.table, column, keys, data.kept, measured=True)
    words = numbers.are(Kind.TEXT) & data.kept
    if data.table.pick(column, np.flatnonzero(words)).where(is_error).all():
        return False
    figures = np.isfinite(data.table.plain_numbers(column, ".")) & data.kept
    yes_or_no = numbers.are(Kind.NUMBER) & data.kept & ~figures
    # These keys are about the share of yes, beside which another word is a fault.
    about_yes = keys.skip_unusable or keys.better or isinstance(keys.threshold, float | tuple)
    return not (about_yes and yes_or_no.any()) and bool((words | yes_or_no).sum() > figures.sum())


def exclude_unanswered(data: WorkingTable, column: int) -> None:
    """Leave out the rows that have no answer. "None" is one, as is any that `success` names."""
    keys, cells = data.keys, data.table.cells(column)
    success = keys.success or EVERY_ANSWER
    index = LabelIndex(texts := cells.texts(), keys.exact_labels)
    empty = np.array([read_cell(text).kind == Kind.MISSING for text in texts], np.bool_)
    empty &= ~index.matching([*success.one_of, *success.none_of, "none"])
    data.exclude((empty | index.matching(keys.missing or ()))[cells.codes], "missing value")
    reason = f"a spreadsheet error in {data.title(column)}"
    data.refuse(cells.where(is_error), column, reason, "Repair the formula.", skip="suggested")


def read_answers(data: WorkingTable, column: int) -> Labels:
    keys, name = data.keys, data.title(column)
    if keys.better and keys.compare and keys.threshold is None:
        raise DataError(
            f"More of one answer to {name} is less of another, so `better` cannot hold for all."
            " Name the answers that count with `success`, or leave `better` out."
        )
    exclude_unanswered(data, column)
    answers = read_labels(data, column, data.table.cells(column))
    if len(answers.names) > MAX_ANSWERS:
        raise DataError(
            f"{name} has {len(answers.names):,} different answers, and the limit is {MAX_ANSWERS}."
            " Check `column`, or name the answers that count with `success`."
        )
    return answers


def commonest_first(answers: Labels, sample: Sample) -> dict[int, str]:
    """Return the answers by their codes, which are the sample's values."""
    weights = frequencies(sample.weights, sample.counts) if sample.size else None
    sizes = np.bincount(sample.values.astype(np.int64), weights)
    return {at: answers.names[at] for at in np.argsort(-sizes, stable=True).tolist() if sizes[at]}


def by_answer(data: WorkingTable, measures: Measures, groups: list[Group]) -> list[Group]:
    """Make a group for each answer to a group's measure, also those that none of its rows gave."""
    dataset = data.keys
    answers = [measures[data.columns.measure_of(group.labels)].answers for group in groups]
    if any(answers) and ANSWER in groups[0].labels:
        raise DataError('The column "answer" has the name of the answers\' own label. Rename it.')
    check_count(sum(map(len, answers)), MAX_GROUPS, "answers in all groups together")
    result = []
    for group, named in zip(groups, answers, strict=True):
        labels = list(group.labels.items())
        # The side of a comparison stays last, or else the period.
        at = len(labels) - bool(dataset.compare or (dataset.period and labels[-1][0] == PERIOD))
        for code, answer in named.items():
            sample, *others = (replace(s, values=1.0 * (s.values == code)) for s in group.samples)
            part = replace(group, sample=sample, baseline=next(iter(others), None), of_answer=True)
            result.append(
                replace(part, labels=dict([*labels[:at], (ANSWER, answer), *labels[at:]]))
            )
        result += [] if named else [group]
    return result
