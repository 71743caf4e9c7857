"""A message's entry in a table of sentences, and how its slots are filled.

A sentence is a template for `str.format`, or else a function of the message's values. Besides
Python's own formats, a slot may name one of `_FORMATS`, or choose between two texts by a value that
is true, or else false or not sent: "{rising:rising|falling}".
"""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ....load.notation import listed, quoted
from ..numbers import p_relation
from ..text import counted, date

if TYPE_CHECKING:
    from ....intervals.catalogue import Method

Sentence: TypeAlias = str | Callable[..., str]


class Wording(NamedTuple):
    text: Sentence
    general: str = ""  # stands for the text where that differs from group to group
    advice: str = ""  # what the report's author can do; only the terminal shows it
    technical: bool = False  # the text names a method or a test, so the first page has `general`
    about_width: bool = False  # it cannot overturn a call that is far from close


Entry: TypeAlias = Sentence | Wording


def method_named(name: str) -> "Method":
    from ....intervals.catalogue import METHODS  # slow to import, and `check` needs none

    return METHODS[name]


_FORMATS: dict[str, Callable[[Any], str]] = {
    "label": quoted,
    "labels": listed,
    "date": date,
    "rows": lambda count: counted(count, "row"),
    "method": lambda name: method_named(name).label,
    "methods": lambda names: ", ".join(method_named(name).label for name in names),
    "p": p_relation,
}


class _Slot(NamedTuple):
    value: Any

    def __format__(self, spec: str) -> str:
        if "|" in spec:
            return spec.split("|")[0 if self.value else 1]
        assert self.value is not None
        return _FORMATS[spec](self.value) if spec in _FORMATS else format(self.value, spec)


def filled(words: Sentence, values: dict[str, Any]) -> str:
    if not isinstance(words, str):
        return words(**values)
    slots = {name: _Slot(value) for name, value in values.items()}
    return words.format_map(defaultdict(lambda: _Slot(None), slots))
