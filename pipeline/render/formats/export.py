"""A dataset's numbers as strict JSON."""

import dataclasses
from functools import cache
from typing import Any

import orjson

from ... import __version__
from ...manifest import Dataset
from ..views import Views

FORMAT = 1
# orjson writes a number that is not finite as null.
_OPTIONS = (
    orjson.OPT_INDENT_2
    | orjson.OPT_APPEND_NEWLINE
    | orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_SERIALIZE_NUMPY
)


def export_json(dataset: Dataset, views: Views, answer: str) -> bytes:
    source = views[0].source
    document = {
        "format": FORMAT,
        "id": dataset.id,
        "title": dataset.title,
        "answer": answer,
        "bootreport": __version__,
        "source": {
            "file": source.name,
            "sha256": source.sha256,
            "column": source.column,
            "reading": source.reading,
            "parts": source.parts,
            "span": source.span,
        },
        "seed": orjson.Fragment(str(dataset.seed)),  # it may exceed 64 bits
        "margin": dataset.margin,
        "rows": source.rows,
        "notes": source.notes,
        "results": [view.result for view in views],
    }
    return orjson.dumps(document, default=_exported, option=_OPTIONS)


def _exported(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _exported_fields(value.__class__)}


@cache
def _exported_fields(kind: Any) -> list[str]:
    fields = dataclasses.fields(kind)
    return [field.name for field in fields if field.metadata.get("exported", True)]
