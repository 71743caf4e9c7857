"""What a tripwire found, and the lines of the manifest that settle it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.values import Condition, read_condition

Keys: TypeAlias = dict[str, Any]

_LISTS = ("by", "ignore_columns", "missing")


@dataclass(frozen=True)
class Ambiguity:
    """What a tripwire found. It only stops a dataset, and never changes a number."""

    finding: str
    answers: dict[str, Keys]  # by the case in which they are right, such as "If they are totals"
    likely: bool = True  # the first answer, so that `init` may write it
    measure: str | None = None  # the column of values, if it is about one alone


class AmbiguityError(DataError):
    """Its message lists each finding with the lines to choose from, and then any other faults."""

    def __init__(self, ambiguities: Iterable[Ambiguity], dataset: Dataset, *faults: str) -> None:
        self.ambiguities = list(ambiguities)
        given: Keys = {key: list(getattr(dataset, key) or ()) for key in _LISTS}
        given["where"] = dataset.conditions
        lines, together = [], given
        for ambiguity in self.ambiguities:
            lines.append(ambiguity.finding)
            for case, keys in ambiguity.answers.items():
                lines.append(f"  {case}: {' and '.join(_lines(extended(given, keys), keys))}")
            together = extended(together, next(iter(ambiguity.answers.values())))
        if len(self.ambiguities) > 1 and all(ambiguity.likely for ambiguity in self.ambiguities):
            changed = [key for key in together if together[key] != given.get(key)]
            lines.append("If the first answer is right each time, these lines settle them all:")
            lines += (f"  {line}" for line in _lines(together, changed))
        super().__init__("\n".join([*lines, *faults]))


def ignoring(name: str) -> Keys:
    return {"ignore_columns": [name]}


def leaving_out(name: str, labels: Iterable[str]) -> Keys:
    return {"where": {name: {"not": list(labels)}}}


def extended(given: Keys, added: Keys) -> Keys:
    """Add keys to a dataset's, keeping what its lists and its `where` hold already."""
    keys = given | added
    for key in added.keys() & _LISTS:
        keys[key] = list(dict.fromkeys([*given.get(key, ()), *added[key]]))
    if "where" in added:
        keys["where"] = dict(given.get("where", {}))
        for name, new in added["where"].items():
            old = read_condition(keys["where"].get(name, new))
            unwanted = tuple(dict.fromkeys([*old.none_of, *new["not"]]))
            kept = tuple(label for label in old.one_of if label not in unwanted)
            keys["where"][name] = Condition(kept, () if kept else unwanted, **old.bounds)
    return keys


def toml(value: object) -> str:
    """Spell a value as the manifest takes it."""
    if isinstance(value, Condition):
        value = value.one_of or value.bounds | ({"not": value.none_of} if value.none_of else {})
    if isinstance(value, dict):
        names = (key if re.fullmatch(r"[A-Za-z_][\w-]*", key, re.A) else toml(key) for key in value)
        pairs = zip(names, map(toml, value.values()), strict=True)
        return "{ " + ", ".join(map(" = ".join, pairs)) + " }"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def _lines(keys: Keys, names: Iterable[str]) -> list[str]:
    return [f"{name} = {toml(keys[name])}" for name in names]
