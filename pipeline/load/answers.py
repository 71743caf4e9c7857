"""A share for every answer: the column is read once, and each group is then made one per answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..manifest.conditions import EVERY_ANSWER
from ..model.numerics import frequencies
from ..model.origins import ANSWER, PERIOD
from ..model.samples import Group, Sample
from .account import RowAccount
from .caps import MAX_ANSWERS, MAX_GROUPS, check_count
from .clean.filters import exclude_unanswered
from .clean.labelling import Labels, read_labels
from .clean.numbers import read_numbers
from .notation import Kind, is_error, quoted


def asks_every_answer(account: RowAccount, column: int, keys: Dataset) -> bool:
    """Unless `success` says so, that takes a share of words that are not just yes and no."""
    if keys.success is not None or keys.trials or not (keys.has_outcomes and keys.can_count):
        return keys.success == EVERY_ANSWER
    numbers = read_numbers(account.table, column, keys, account.kept)
    words = numbers.are(Kind.TEXT) & account.kept
    if account.table.pick(column, np.flatnonzero(words)).where(is_error).all():
        return False
    figures = np.isfinite(account.table.plain_numbers(column, ".")) & account.kept
    yes_or_no = numbers.are(Kind.NUMBER) & account.kept & ~figures
    # These keys are about the share of yes, beside which another word is a fault.
    about_yes = keys.skip_unusable or keys.better or isinstance(keys.threshold, float | tuple)
    return not (about_yes and yes_or_no.any()) and bool((words | yes_or_no).sum() > figures.sum())


def read_answers(account: RowAccount, column: int, keys: Dataset) -> Labels:
    name = quoted(account.table.name(column))
    if keys.better and keys.compare and keys.threshold is None:
        raise DataError(
            f"More of one answer to {name} is less of another, so `better` cannot hold for all."
            " Name the answers that count with `success`, or leave `better` out."
        )
    exclude_unanswered(account, column, keys)
    answers = read_labels(account, column, account.table.cells(column), keys.exact_labels)
    if len(answers.names) > MAX_ANSWERS:
        raise DataError(
            f"{name} has {len(answers.names):,} different answers, and the limit is {MAX_ANSWERS}."
            " Check `column`, or name the answers that count with `success`."
        )
    return answers


def commonest_first(answers: Labels, sample: Sample) -> dict[int, str]:
    """Name the codes that are the sample's values."""
    weights = frequencies(sample.weights, sample.counts) if sample.size else None
    sizes = np.bincount(sample.values.astype(np.int64), weights)
    return {at: answers.names[at] for at in np.argsort(-sizes, stable=True).tolist() if sizes[at]}


def by_answer(
    groups: Sequence[Group], answers: Mapping[str, dict[int, str]], dataset: Dataset
) -> list[Group]:
    """Give each group every answer of its measure, also those that none of its rows gave."""
    if not any(answers.values()):
        return list(groups)
    if ANSWER in groups[0].labels:
        raise DataError('The column "answer" has the name of the answers\' own label. Rename it.')
    own = [
        answers[group.labels[MEASURE] if dataset.several_measures else min(answers)]
        for group in groups
    ]
    check_count(sum(map(len, own)), MAX_GROUPS, "answers in all groups together")
    return [each for pair in zip(groups, own, strict=True) for each in _parts(*pair, dataset)]


def _parts(group: Group, answers: dict[int, str], dataset: Dataset) -> Iterator[Group]:
    if not answers:
        yield group
    labels = list(group.labels.items())
    # The side of a comparison stays last, or else the period.
    at = len(labels) - bool(dataset.compare or (dataset.period and labels[-1][0] == PERIOD))
    for code, answer in answers.items():
        sample, *baseline = (replace(s, values=1.0 * (s.values == code)) for s in group.samples)
        yield replace(
            group,
            sample=sample,
            baseline=baseline[0] if baseline else None,
            labels=dict([*labels[:at], (ANSWER, answer), *labels[at:]]),
            of_answer=True,
        )
