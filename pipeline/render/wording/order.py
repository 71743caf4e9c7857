"""The order in which a reader expects the labels of a column."""

import re
from collections.abc import Iterable

from .text import MONTHS, is_number

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOST_UNSORTED = 12  # in a longer list, a name is looked up by the alphabet
_CODE = re.compile(r"\d|\b\w\b")  # as in MW-2 or Site B


def in_order(labels: Iterable[str]) -> list[str]:
    """Take labels as they come in the file, and give each once, with the blank one last."""
    given = dict.fromkeys(labels)
    return _ordered([label for label in given if label]) + ([""] if "" in given else [])


def _ordered(labels: list[str]) -> list[str]:
    if all(map(is_number, labels)):
        return sorted(labels, key=float)
    if len(labels) > _MOST_UNSORTED or any(map(_CODE.search, labels)):
        return sorted(labels, key=_natural)
    for calendar in (MONTHS, _WEEKDAYS):
        places = {
            name[:length].lower(): at
            for at, name in enumerate(calendar)
            for length in range(3, len(name) + 1)
        }
        found = {label: places.get(label.lower().rstrip("."), -1) for label in labels}
        if -1 not in found.values():
            return sorted(labels, key=found.__getitem__)
    return labels


def _natural(label: str) -> list[str]:
    """Sorts MW-2 before MW-10."""
    parts = re.split(r"(?<![\d.])(\d+)", label.casefold())
    return [part.zfill(20) if at % 2 else part for at, part in enumerate(parts)]
