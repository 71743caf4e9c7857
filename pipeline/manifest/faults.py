"""Validation errors in plain words."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from .columns import Measure
from .dataset import Dataset
from .keys import Keys, near_key
from .presentation import ReportKeys
from .secrets import before_address

_REMEDIES = {
    "string": "Give one text, in quotes.",
    "path": "Give one path, in quotes.",
    "float": "Give a number.",
    "finite": "Give a finite number.",
    "int": "Give a whole number.",
    "bool": "Give true or false.",
    "tuple": "Give a list in square brackets.",
    "dict": "Give a table in braces.",
    "date": "Give a date such as 2026-03-31.",
}
_EXAMPLES = {"id": 'id = "soil-lead", which names the output files', "column": 'column = "lead"'}
# What other tools call our keys, where the spelling is no guide.
_SYNONYMS = {
    "path": "file",
    "data": "file",
    "name": "id",
    "confidence": "level",
    "confidence_level": "level",
    "alpha": "level",
    "iterations": "resamples",
    "replicates": "resamples",
    "group": "by",
    "group_by": "by",
    "filter": "where",
    "delimiter": "separator",
    "sep": "separator",
    "sql": "query",
    "url": "database",
    "date": "time",
    "date_format": "time_format",
    "covariate": "adjust",
    "covariates": "adjust",
    "colour": "accent",
    "color": "accent",
}


class KeyFault(NamedTuple):
    key: str | None  # None where several keys disagree
    text: str


def faults_of(
    error: ValidationError, keys: Mapping[str, object], model: type[Keys]
) -> Iterator[KeyFault]:
    """Give one fault for each faulty key."""
    remedies: dict[str, dict[str, None]] = {}
    for fault in error.errors():
        if not fault["loc"]:
            yield from (KeyFault(None, line) for line in _remedy(fault).splitlines())
            continue
        key = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden":
            name = str(fault["loc"][-1])
            yield KeyFault(key, unknown_key(name, model if name == key else Measure))
        elif fault["type"] == "missing":
            name = str(fault["loc"][-1])
            yield KeyFault(key, f"`{name}` is missing. Add a line such as {_EXAMPLES[name]}.")
        else:
            remedies.setdefault(key, {})[_remedy(fault)] = None
    for key, (first, *others) in remedies.items():
        # Each branch of a union complains on its own.
        text = " Or ".join([first, *(other[0].lower() + other[1:] for other in others)])
        given = key if key == "database" else f"{key} = {as_toml(keys.get(key))}"  # a password
        yield KeyFault(key, f"{given}: {text}")


def unknown_key(key: str, model: type[Keys]) -> str:
    if model is Dataset and key in ReportKeys.model_fields:
        return f"`{key}` belongs under [report]."
    if model is ReportKeys and key in Dataset.model_fields:
        return f"`{key}` belongs under a [[dataset]], or under [defaults]."
    meant = _SYNONYMS.get(key.lower(), key)
    advice = near_key(meant, model) or " Remove it, or see docs/manifest.md."
    return f'"{key}" is not a key.{advice}'


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        text = "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    else:
        text = json.dumps(value, ensure_ascii=False, default=str)
    text = before_address(text)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _remedy(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "value_error":
        text = str(fault["ctx"]["error"])
    elif fault["type"] == "literal_error":
        text = "Give " + fault["ctx"]["expected"].replace("'", '"')
    else:
        own_words = fault["msg"].replace("Input should be", "It must be")
        text = _REMEDIES.get(fault["type"].partition("_")[0], own_words)
    return text[0].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
