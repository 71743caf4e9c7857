"""The order in which a reader expects the labels of a column."""

import re
from collections.abc import Iterable

from .text import MONTHS, is_number

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MOST_UNSORTED = 12  # in a longer list, a name is looked up by the alphabet
_CODE = re.compile(r"\d|(?<![\w'’])\w\b")  # as in MW-2 or Site B
# The steps of the usual rating scales, from the best or the most to the worst or the least.
_STEPS = tuple(
    re.compile(pattern, re.IGNORECASE).fullmatch
    for pattern in (
        r"excellent|always",
        r"(strongly|very) (agree|satisfied|likely|good|often)",
        r"agree|satisfied|likely|good|usually|often",
        r"(somewhat|slightly|fairly) (agree|satisfied|likely)",
        r"neutral|neither .*|fair|average|sometimes",
        r"(somewhat|slightly|fairly) (disagree|dissatisfied|unlikely)",
        r"disagree|dissatisfied|unlikely|poor|bad|rarely|seldom",
        r"(strongly|very) (disagree|dissatisfied|unlikely|poor|bad)|never",
        r"(?s).*",
    )
)


def in_order(labels: Iterable[str]) -> list[str]:
    """Take labels as they come in the file, and give each once, with the blank one last."""
    given = dict.fromkeys(labels)
    return _ordered([label for label in given if label]) + ([""] if "" in given else [])


def _ordered(labels: list[str]) -> list[str]:
    if all(map(is_number, labels)):
        return sorted(labels, key=float)
    if len(labels) > _MOST_UNSORTED or any(map(_CODE.search, labels)):
        return sorted(labels, key=_natural)
    steps = {label: [bool(is_step(label)) for is_step in _STEPS].index(True) for label in labels}
    if len(set(steps.values())) > 2:
        return sorted(labels, key=steps.__getitem__)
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
