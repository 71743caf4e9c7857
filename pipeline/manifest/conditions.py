"""What `where` keeps and what `success` counts: labels, or a range of numbers."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import did_you_mean
from .labels import label_of

_BOUNDS = ("above", "at_least", "below", "at_most")
_KEYS = (*_BOUNDS, "not")
_LABELS_SHOWN = 5
_LARGEST = sys.float_info.max


@dataclass(frozen=True)
class Condition:
    """A cell meets it if it meets every part that is given."""

    one_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @property
    def bounds(self) -> dict[str, float]:
        return {key: bound for key in _BOUNDS if (bound := getattr(self, key)) is not None}

    def __str__(self) -> str:
        """Complete "the site is ...", as in `A or B` and `above 3 and not 7`."""
        parts = [f"{key.replace('_', ' ')} {bound:.15g}" for key, bound in self.bounds.items()]
        if self.one_of:
            parts.append(_either(self.one_of))
        if self.none_of:
            parts.append(f"not {_either(self.none_of)}")
        return " and ".join(parts)


EVERY_ANSWER = Condition()


def read_success(value: object) -> Condition:
    return EVERY_ANSWER if value == "*" else read_condition(value)


def read_condition(value: object) -> Condition:
    """Read a label, a list of labels, or a table of bounds and `not`."""
    if isinstance(value, Condition):
        return value
    if not isinstance(value, dict):
        return Condition(_labels(value))
    for key, bound in value.items():
        if key not in _KEYS:
            raise ValueError(f'"{key}" is none of {", ".join(_KEYS)}.{did_you_mean(key, _KEYS)}')
        if key != "not" and not is_number(bound):
            raise ValueError(f"`{key}` takes a number. For dates, use `since` and `until`.")
    if not value:
        raise ValueError(f"Give at least one of {', '.join(_KEYS)}.")
    bounds = {key: float(bound) for key, bound in value.items() if key != "not"}
    return Condition((), _labels(value["not"]) if "not" in value else (), **bounds)


def is_number(value: object) -> bool:
    # math.isfinite would raise for a whole number that no float can hold.
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= _LARGEST


def undotted(table: dict[Any, object]) -> Iterator[tuple[str, object]]:
    """Undo TOML's reading of a bare key such as PM2.5 as a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict) and value and not any(map(_resembles_key, value)):
            yield from ((f"{key}.{inner}", item) for inner, item in undotted(value))
        else:
            yield label_of(key), value


def _resembles_key(name: object) -> bool:
    return str(name).lower().replace("_", "").replace("-", "") in {
        key.replace("_", "") for key in _KEYS
    }


def _labels(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else [value]
    if not items or any(isinstance(item, list | dict) for item in items):
        raise ValueError('List at least one value, such as ["A", "B"].')
    return tuple(map(label_of, items))


def _either(labels: tuple[str, ...]) -> str:
    more = len(labels) - _LABELS_SHOWN
    return " or ".join([*labels[:_LABELS_SHOWN], *([f"{more:,} more"] if more > 0 else [])])
