"""Validation of keys, with its errors in plain words."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from ..errors import ManifestError
from .dataset import Dataset
from .keys import Keys
from .report_keys import ReportKeys
from .secrets import before_address

_Model = TypeVar("_Model", bound=Keys)
# By the first word of pydantic's type of error.
_REMEDIES = {
    "string": "Give one text, in quotes.",
    "path": "Give one path, in quotes.",
    "float": "Give a number.",
    "finite": "Give a finite number.",
    "int": "Give a whole number.",
    "bool": "Give true or false.",
    "date": "Give a date such as 2026-03-31.",
}


class InvalidKeys(ManifestError):
    """Its arguments are pairs of a key and a message. The key is None where several conflict."""

    def __str__(self) -> str:
        return "\n".join(text for _, text in self.args)


def validated(model: type[_Model], keys: Mapping[str, Any], folder: Path | None = None) -> _Model:
    """Read keys whose paths start at a folder, or raise InvalidKeys."""
    try:
        return model.model_validate(keys, context=folder)
    except ValidationError as error:
        raise InvalidKeys(*_faults(error, keys, model)) from None


def as_toml(value: object) -> str:
    """Write a value for a message, cut short before any password."""
    if isinstance(value, dict):
        text = "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    else:
        text = json.dumps(value, ensure_ascii=False, default=str)
    text = before_address(text)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _faults(
    error: ValidationError, keys: Mapping[str, object], model: type[Keys]
) -> Iterator[tuple[str | None, str]]:
    by_key: dict[str, Mapping[str, Any]] = {}
    for fault in error.errors():
        if not fault["loc"]:
            yield from ((None, line) for line in str(fault["ctx"]["error"]).splitlines())
        # Each branch of a union complains, and a message of ours says most.
        elif (key := str(fault["loc"][0])) not in by_key or fault["type"] == "value_error":
            by_key[key] = fault
    for key, chosen in by_key.items():
        if key in model.model_fields:
            given = key if key == "database" else f"{key} = {as_toml(keys.get(key))}"
            yield key, f"{given}: {_remedy(chosen, model.model_fields[key].description)}"
        elif key in ReportKeys.model_fields:
            yield key, f"`{key}` belongs under [report]."
        elif key in Dataset.model_fields:
            yield key, f"`{key}` belongs under a [[dataset]], or under [defaults]."
        else:
            advice = model.near_key(key) or " Remove it, or see docs/manifest.md."
            yield key, f'"{key}" is not a key.{advice}'


def _remedy(fault: Mapping[str, Any], description: str | None) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    general = fault["msg"].replace("Input should be", "It must be").replace("'", '"')
    return description or _REMEDIES.get(fault["type"].partition("_")[0], f"{general}.")
