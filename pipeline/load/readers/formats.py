"""From a file's bytes to its table. The content decides the format, not the name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ...errors import DataError
from ...manifest import SourceKeys
from ...model.messages import note
from ...model.origins import name_row
from ..extent.header import Wanted
from ..extent.rows import data_rows
from ..table import Table
from .arrow import read_arrow, read_parquet
from .combine import Piece, combined
from .files import DataFile, database_kind
from .packed import unpacked
from .records import JsonFile, is_json
from .statistical import package_of, read_statistical
from .text import TextFile

if TYPE_CHECKING:
    from .workbook import Workbook

Document: TypeAlias = "TextFile | JsonFile | Workbook | Table"

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = (b"<?xml", b"<html", b"<!doctype", b"<table", b"%pdf", b"{\\rtf")
_CACHED_FILES = 8
_CACHED_BYTES = 2**24  # beside the latest file, whatever its size
_cache: dict[tuple[object, ...], tuple[Document, int]] = {}
_cache_lock = Lock()


def read_table(data_file: DataFile, keys: SourceKeys, wanted: Wanted) -> Table:
    """Give a source's rows of data, with an account of all its other rows."""
    wanted = wanted._replace(extent=keys)
    with _cache_lock:
        if keys.combine:
            pieces: list[Piece] = []
            for file in data_file.parts or [data_file]:
                try:
                    pieces += _pieces(file, keys, wanted)
                except DataError as error:
                    raise DataError(f"{file.name}: {error}" if data_file.parts else error) from None
            table = combined(pieces, wanted, several=bool(data_file.parts), decimal=keys.decimal)
        else:
            table = next(_pieces(data_file, keys, wanted)).table
    hidden = table.rows[np.isin(table.rows, list(table.hidden))] if table.hidden else ()
    if len(hidden):
        first = [name_row(row, table.parts) for row in hidden[:5]]
        remark = note("hidden_rows", first=first, count=len(hidden))
        table = replace(table, notes=(*table.notes, remark))
    return table


def _pieces(file: DataFile, keys: SourceKeys, wanted: Wanted) -> Iterator[Piece]:
    document = open_document(file, keys.encoding)
    if isinstance(document, JsonFile):
        document = document.table(wanted.column, next(iter(keys.sheets), None))
    if isinstance(document, Table):
        if keys.header or keys.rows or keys.crosstab:
            raise DataError("`header`, `rows` and `crosstab` are for text files and workbooks.")
        yield Piece(file, replace(document, typed=True))
        return
    if isinstance(document, TextFile):
        tables = [document.table(wanted, keys.separator, keys.decimal)]
    else:
        sheets = document.sheets(wanted, keys.sheets) if keys.sheets else (None,)
        tables = [document.table(wanted, sheet) for sheet in sheets]
    for table in tables:
        yield Piece(file, table if keys.crosstab else data_rows(table, wanted))


def open_document(file: DataFile, encoding: str | None = None) -> Document:
    """Open a file, or find it still open from an earlier dataset."""
    key = (file.sha256, file.catalog, encoding)
    entry = _cache.pop(key, None)
    while len(_cache) >= _CACHED_FILES or sum(size for _, size in _cache.values()) > _CACHED_BYTES:
        del _cache[next(iter(_cache))]
    if entry is None:
        content = unpacked(file.bytes)
        entry = _open(content, encoding, file.catalog), len(content)
    _cache[key] = entry
    return entry[0]


def _open(content: bytes, encoding: str | None, catalog: bytes) -> Document:
    if content.startswith(_WORKBOOK):
        from .workbook import Workbook

        return Workbook(content)
    if content.startswith(b"PAR1") and b"\0" in content[:4096]:
        return read_parquet(content)
    if content.startswith(b"ARROW1\0"):
        return read_arrow(content)
    if package := package_of(content):
        return read_statistical(content, package, encoding, catalog)
    if is_json(content):
        return JsonFile(content, encoding)
    if database_kind(content):
        raise DataError('It is a database. Choose its rows, as in query = "select * from results".')
    if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_MARKUP):
        raise DataError(
            "It holds a web page or a document, not a table. Save the data as CSV or xlsx."
        )
    return TextFile(content, encoding)
