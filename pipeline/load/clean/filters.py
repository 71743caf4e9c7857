"""Which rows meet a condition of `where`, `success`, `detected` or `censored`."""

import operator
import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from ...errors import DataError
from ...manifest.values import Condition
from ...model.samples import Bools, Floats
from ..notation import Kind, listed, quoted
from ..working_table import WorkingTable
from .labelling import LabelIndex, label_cells, note_merged, unknown_label
from .numbers import read_numbers

_TESTS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
}
_LABELS_CHECKED = 10  # for their spelling


def apply_where(data: WorkingTable) -> None:
    """Keep the rows whose labels `where` asks for."""
    for name, condition in data.keys.conditions.items():
        if (column := data.columns.find(name)) is None:
            continue
        title = data.table.name(column)
        if condition.one_of or condition.none_of:
            cells = label_cells(data, column)
            chosen = labels_meeting(data, "where", title, cells.texts(), condition)
            data.exclude(~chosen[cells.codes], why_unwanted(title, condition), unselected=True)


def why_unwanted(title: str, condition: Condition) -> str:
    if condition.bounds:
        return f"{title} fails the condition: {condition}"
    labels = condition.one_of or condition.none_of
    choice = quoted(labels[0]) if len(labels) == 1 else f"one of {listed(list(labels), 5)}"
    return f"{title} is not {choice}" if condition.one_of else f"{title} is {choice}"


def rows_meeting(data: WorkingTable, key: str, column: int, condition: Condition) -> Bools:
    """Return the rows that are known to meet a key's condition on a column."""
    meets = np.ones_like(data.kept)
    if condition.one_of or condition.none_of:
        cells, title = data.table.cells(column), data.table.name(column)
        meets = labels_meeting(data, key, title, cells.texts(), condition)[cells.codes]
    if condition.bounds:
        numbers = read_numbers(data.table, column, data.keys, data.kept)
        meets &= within(condition, numbers.values, *map(numbers.are, (Kind.BELOW, Kind.ABOVE)))[0]
    return meets


def labels_meeting(
    data: WorkingTable, key: str, title: str, texts: list[str], condition: Condition
) -> Bools:
    """Return the texts that meet a condition's labels.

    A label that never occurs is an error if `where` wants it or it looks misspelt, and else a note.
    """
    index = LabelIndex(texts, data.keys.exact_labels)
    named = (*condition.one_of, *condition.none_of)
    required = condition.one_of if key == "where" else ()
    if absent := [label for label in named if not index.find(label)]:
        others = [texts[at] for at in np.flatnonzero(~index.matching(named))[:5000]]
        checked = absent[:_LABELS_CHECKED]
        if wrong := [label for label in checked if label in required or misspelt(label, others)]:
            raise DataError("\n".join(unknown_label(key, label, title, texts) for label in wrong))
        held = [text for text in texts if text][:100]
        data.note("absent_label", key=key, column=title, labels=absent, held=held)
    for label in required[:_LABELS_CHECKED]:
        if len(found := sorted({texts[at] for at in np.flatnonzero(index.matching([label]))})) > 1:
            note_merged(data, title, [found], caution=False)
    wanted = index.matching(condition.one_of) | (not condition.one_of)
    return wanted & ~index.matching(condition.none_of)


def misspelt(label: str, others: Sequence[str]) -> bool:
    """Return True for "agre" beside "agree", but not for "disagree", nor "MW-3" by "MW-2"."""
    label, alike = label.casefold(), []
    for other in map(str.casefold, others):
        shorter, longer = sorted((label, other), key=len)
        has_prefix = longer.endswith(shorter) and len(longer) - len(shorter) > 1
        if re.findall(r"\d", other) == re.findall(r"\d", label) and not has_prefix:
            alike.append(other)
    return bool(get_close_matches(label, alike, 1, 0.75))


def within(condition: Condition, values: Floats, below: Bools, above: Bools) -> tuple[Bools, Bools]:
    """Return the values that are known to meet the bounds, and those whose limit leaves it open."""
    floor = np.where(values > 0, 0, -np.inf)  # a non-detect is a concentration
    least = np.where(below, floor, np.where(above, np.nextafter(values, np.inf), values))
    most = np.where(above, np.inf, np.where(below, np.nextafter(values, -np.inf), values))
    inside, outside = np.ones(len(values), np.bool_), np.zeros(len(values), np.bool_)
    for key, bound in condition.bounds.items():
        low, high = _TESTS[key](least, bound), _TESTS[key](most, bound)
        inside &= low & high
        outside |= ~low & ~high
    return inside, (below | above) & ~inside & (~outside | np.isnan(values))
