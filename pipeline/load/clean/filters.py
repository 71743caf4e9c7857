"""Which rows meet a condition: those that `where` keeps, and those that `success` counts."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.conditions import Condition
from ...model.samples import Bools, Floats
from ..account import RowAccount
from ..notation import Kind, is_error, listed, quoted, read_cell
from ..roles.lookup import Columns
from .labelling import LabelIndex, label_cells, unknown_label
from .numbers import read_numbers

_TESTS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}
_ABSENT_CHECKED = 10


def select_rows(account: RowAccount, columns: Columns, dataset: Dataset) -> None:
    """Keep the rows that `where` asks for."""
    conditions = {n: c for n, c in dataset.conditions.items() if n in columns.named}
    # Labels first, so that a range need not read the numbers of rows that are not wanted.
    for name, condition in sorted(conditions.items(), key=lambda item: bool(item[1].bounds)):
        column = columns.named[name]
        title = account.table.name(column)
        if condition.one_of or condition.none_of:
            cells = label_cells(account, column, dataset.exact_labels)
            chosen = choose_labels(account, cells.texts(), title, condition, dataset.exact_labels)
            account.pass_over(~chosen[cells.codes], _reason(title, condition))
        if condition.bounds:
            plain = dataset.model_copy(update={"statistics": (), "unit": None})
            numbers = read_numbers(account.table, column, plain, account.kept)
            inside, unknown = within(
                condition, numbers.values, numbers.are(Kind.BELOW), numbers.are(Kind.ABOVE)
            )
            account.unplaceable_at(
                unknown | numbers.are(Kind.TEXT) | numbers.clashing,
                column,
                f"not known to be {Condition(**condition.bounds)} in {quoted(title)}",  # type: ignore[arg-type]
                "Write a number or, if the text stands for no value, list it under `missing`.",
            )
            account.exclude(numbers.are(Kind.MISSING), f"no value in {quoted(title)}")
            account.pass_over(~inside, _reason(title, condition))


def choose_labels(
    account: RowAccount, texts: Sequence[str], title: str, condition: Condition, exact: bool
) -> Bools:
    """Mark the texts that a `where` keeps. A label that it wants must be among them."""
    index = LabelIndex(texts, exact)
    if absent := [label for label in condition.one_of if not index.find(label)]:
        lines = (unknown_label("where", label, title, texts) for label in absent[:_ABSENT_CHECKED])
        raise DataError("\n".join(lines))
    for label in condition.one_of[:_ABSENT_CHECKED]:
        if len(spellings := sorted({texts[at] for at in index.find(label)})) > 1:
            account.note("labels_merged", caution=False, column=title, families=[spellings])
    return _meeting(account, index, "where", title, condition)


def rows_meeting(
    account: RowAccount, key: str, column: int, condition: Condition, dataset: Dataset
) -> Bools:
    """Mark the rows that meet a condition of `detected` or `censored`."""
    table, meets = account.table, np.ones_like(account.kept)
    if condition.one_of or condition.none_of:
        index = LabelIndex(table.cells(column).texts(), dataset.exact_labels)
        meets = _meeting(account, index, key, table.name(column), condition)[
            table.cells(column).codes
        ]
    if condition.bounds:
        plain = dataset.model_copy(update={"statistics": (), "unit": None})
        numbers = read_numbers(table, column, plain, account.kept)
        meets &= within(condition, numbers.values, *map(numbers.are, (Kind.BELOW, Kind.ABOVE)))[0]
    return meets


def read_category(account: RowAccount, column: int, dataset: Dataset) -> Floats:
    """Give 1 for the rows whose label `success` counts, and 0 for the others."""
    assert dataset.success is not None
    index = exclude_unanswered(account, column, dataset)
    counted = _meeting(account, index, "success", account.table.name(column), dataset.success)
    return counted.astype(np.float64)[account.table.cells(column).codes]


def exclude_unanswered(account: RowAccount, column: int, dataset: Dataset) -> LabelIndex:
    """Account for the rows that have no label, and give the column's labels."""
    cells, title = account.table.cells(column), account.table.name(column)
    index, success = LabelIndex(cells.texts(), dataset.exact_labels), dataset.success or Condition()
    named = [*success.one_of, *success.none_of, "none"]  # "None" is an answer
    gaps = np.array([read_cell(text).kind == Kind.MISSING for text in index.names], np.bool_)
    gaps[[at for label in named for at in index.find(label)]] = False
    gaps[[at for label in dataset.missing or () for at in index.find(label)]] = True
    account.exclude(gaps[cells.codes], "missing value")
    reason = f"a spreadsheet error in {quoted(title)}"
    account.unusable(cells.where(is_error), column, reason, "Repair the formula.")
    return index


def within(condition: Condition, values: Floats, below: Bools, above: Bools) -> tuple[Bools, Bools]:
    """Mark the values known to meet the bounds, and those whose limit leaves it open."""
    least = np.where(below, -np.inf, np.where(above, np.nextafter(values, np.inf), values))
    most = np.where(above, np.inf, np.where(below, np.nextafter(values, -np.inf), values))
    inside, outside = np.ones(len(values), np.bool_), np.zeros(len(values), np.bool_)
    for key, bound in condition.bounds.items():
        low, high = _TESTS[key](least, bound), _TESTS[key](most, bound)
        inside &= low & high
        outside |= ~low & ~high
    return inside, (below | above) & ~inside & (~outside | np.isnan(values))


def _meeting(
    account: RowAccount, index: LabelIndex, key: str, title: str, condition: Condition
) -> Bools:
    """A label that never occurs changes nothing, unless it is a misspelling of one that does."""
    named = (*condition.one_of, *condition.none_of)
    absent = [label for label in named if not index.find(label)]
    found = {at for label in named for at in index.find(label)}
    others = [name for at, name in enumerate(index.names[:5000]) if at not in found]
    for label in absent[:_ABSENT_CHECKED]:
        if is_misspelt(label, others):
            raise DataError(unknown_label(key, label, title, index.names))
    if absent:
        held = [name for name in index.names if name][:100]
        account.note("absent_label", key=key, column=title, labels=absent, held=held)
    meets = np.full(len(index.names), not condition.one_of)
    meets[[at for label in condition.one_of for at in index.find(label)]] = True
    meets[[at for label in condition.none_of for at in index.find(label)]] = False
    return meets


def is_misspelt(label: str, others: Sequence[str]) -> bool:
    """Tell "agre" beside "agree", but not "disagree" beside it, nor "MW-3" beside "MW-2"."""
    digits = [char for char in label if char.isdigit()]
    alike = [
        other
        for other in others
        if [char for char in other if char.isdigit()] == digits
        and (abs(len(other) - len(label)) < 2 or not _is_opposite(label, other))
    ]
    return bool(get_close_matches(label.casefold(), [o.casefold() for o in alike], 1, 0.75))


def _is_opposite(first: str, second: str) -> bool:
    shorter, longer = sorted((first.casefold(), second.casefold()), key=len)
    return longer.endswith(shorter)


def _reason(title: str, condition: Condition) -> str:
    if condition.bounds:
        return f"{title} fails the condition: {condition}"
    labels = condition.one_of or condition.none_of
    choice = quoted(labels[0]) if len(labels) == 1 else f"one of {listed(list(labels), 5)}"
    return f"{title} is not {choice}" if condition.one_of else f"{title} is {choice}"
