"""JSON and JSON lines. Nested names are joined by points."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...errors import DataError
from ..notation import listed, quoted
from ..table import Table, columns_named
from .arrow import frame_table

_START = re.compile(rb'\{\s*"|\[\s*[{\[]|\[\s*(-?[\d.]+|"[^"]*"|null)\s*,')


def is_json(content: bytes) -> bool:
    start = content[:400].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return _START.match(start) is not None


class JsonFile:
    def __init__(self, content: bytes, encoding: str | None) -> None:
        try:
            documents = list(_documents(content.decode(encoding or json.detect_encoding(content))))
        except (ValueError, RecursionError) as error:
            raise DataError(f"It is not valid JSON ({error}). Export it again.") from None
        found = dict(_lists(documents[0], "")) if len(documents) == 1 else {}
        self._lists = found or {"": documents}
        self.names = list(self._lists)
        self._tables: dict[str, Table] = {}

    def table(self, column: str | None, sheet: str | None) -> Table:
        """Of several lists of records, take that which `sheet` names or which has the column."""
        names = [sheet] if sheet in self._lists else self.names
        having = [name for name in names if columns_named(self._table(name).header, column or "")]
        if len(names := having or names) > 1:
            longest = max(names, key=lambda name: len(self._lists[name]))
            raise DataError(
                f"It holds several tables: {listed(names)}. Choose one, as in"
                f" sheet = {quoted(longest)}."
            )
        return self._table(names[0])

    def _table(self, name: str) -> Table:
        if name not in self._tables:
            reading = {"format": "JSON"} | ({"records": name} if name else {})
            self._tables[name] = frame_table(_frame(self._lists[name]), reading)
        return self._tables[name]


def _documents(text: str) -> Iterator[Any]:
    # A long id stays text, since a gap would turn its column into doubles.
    decoder = json.JSONDecoder(parse_int=lambda digits: int(digits) if len(digits) < 16 else digits)
    gap, end = re.compile(r"[\s\ufeff]*"), 0
    while (space := gap.match(text, end)) and space.end() < len(text):
        document, end = decoder.raw_decode(text, space.end())
        yield document


def _lists(node: Any, name: str) -> Iterator[tuple[str, list[Any]]]:
    """Find the tables in a document: lists of records, or objects with a list for each column."""
    if isinstance(node, list) and node and (not name or isinstance(node[0], dict)):
        yield name, node
    elif isinstance(node, dict):
        if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
            yield name, [node["columns"], *node["data"]]
        elif columns := _columns(node):
            yield name, [list(columns), *map(list, zip(*columns.values(), strict=True))]
        else:
            for key, child in node.items():
                yield from _lists(child, f"{name}.{key}".removeprefix("."))


def _columns(node: dict[str, Any]) -> dict[str, list[Any]]:
    """pandas writes a column as an object, under the numbers of its rows."""
    columns = {
        key: list(cells.values()) if isinstance(cells, dict) else cells
        for key, cells in node.items()
        if isinstance(cells, list) or (isinstance(cells, dict) and "".join(cells).isdigit())
    }
    are_flat = not any(
        isinstance(cell, dict | list) for own in columns.values() for cell in own[:1]
    )
    lengths = set(map(len, columns.values()))
    is_table = are_flat and len(columns) == len(node) and len(lengths) == 1 and lengths != {0}
    return columns if is_table else {}


def _frame(rows: list[Any]) -> pd.DataFrame:
    kinds = {type(row) for row in rows}
    if kinds == {dict}:
        is_nested = any(dict in map(type, row.values()) for row in rows)
        return pd.json_normalize(rows) if is_nested else pd.DataFrame(rows)
    if kinds.isdisjoint({dict, list}):
        return pd.DataFrame({"value": rows})
    if kinds == {list} and len(set(map(len, rows))) == 1 and set(map(type, rows[0])) == {str}:
        return pd.DataFrame(rows[1:], columns=rows[0])
    raise DataError(
        "This JSON is not a table. Give a list of records, or of rows under a row of names."
    )
