"""JSON and JSON lines. Nested names are joined by points."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..table import Table
from .arrow import frame_table
from .files import explaining

JSON_START = re.compile(rb'\s*(\{\s*"|\[\s*[{\[]|\[\s*(-?[\d.]+|"[^"\n]*"|null)\s*,)')


def read_json(text: str) -> dict[str, Table]:
    """Give the tables in a document, by the names that lead to them."""
    with explaining("It is no table in valid JSON", "Export it again."):
        documents = list(_documents(text))
        frames = dict(_frames(documents[0], "")) if len(documents) == 1 else {}
        frames = frames or {"": _frame(documents)}
    return {
        name: frame_table(frame, {"format": "JSON"} | ({"records": name} if name else {}))
        for name, frame in frames.items()
    }


def _documents(text: str) -> Iterator[Any]:
    # A long id stays text, since a gap would turn its column into doubles.
    decoder = json.JSONDecoder(parse_int=lambda digits: int(digits) if len(digits) < 16 else digits)
    gap, end = re.compile(r"[\s\ufeff]*"), 0
    while (space := gap.match(text, end)) and space.end() < len(text):
        document, end = decoder.raw_decode(text, space.end())
        yield document


def _frames(node: Any, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Find the tables in a document: lists of records, or objects with a list for each column."""
    if isinstance(node, list) and node and (not name or isinstance(node[0], dict)):
        yield name, _frame(node)
    elif isinstance(node, dict) and node:
        if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
            yield name, pd.DataFrame(node["data"], columns=node["columns"])
        elif all(map(_is_column, node.values())) and len({*map(len, node.values())}) == 1:
            yield name, pd.DataFrame(node)
        else:
            for key, child in node.items():
                yield from _frames(child, f"{name}.{key}".removeprefix("."))


def _is_column(cells: Any) -> bool:
    if isinstance(cells, dict) and "".join(cells).isdigit():  # pandas writes one under row numbers
        cells = list(cells.values())
    return isinstance(cells, list) and bool(cells) and not isinstance(cells[0], dict | list)


def _frame(rows: list[Any]) -> pd.DataFrame:
    kinds = {type(row) for row in rows}
    if kinds == {dict}:
        is_nested = any(dict in map(type, row.values()) for row in rows)
        return pd.json_normalize(rows) if is_nested else pd.DataFrame(rows)
    if kinds.isdisjoint({dict, list}):
        return pd.DataFrame({"value": rows})
    if kinds == {list} and len(set(map(len, rows))) == 1 and set(map(type, rows[0])) == {str}:
        return pd.DataFrame(rows[1:], columns=rows[0])
    raise ValueError("give a list of records, or of rows under a row of names")
