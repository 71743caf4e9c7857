"""From a file's bytes to its table. The content decides the format, not the name."""

from __future__ import annotations

from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ...errors import DataError
from ...manifest import SourceKeys
from ...manifest.decoding import encoding_of
from ...model.messages import note
from ...model.origins import name_row
from ..extent.header import TableSpec
from ..notation import listed, quoted
from ..table import Table, columns_named
from .archives import unpacked
from .arrow import read_arrow, read_parquet
from .combine import combined
from .files import DataFile, database_kind
from .json_files import JSON_START, read_json
from .statistical import package_of, read_statistical
from .text import HEAD_BYTES, TextFile

if TYPE_CHECKING:
    from .workbook import Workbook

Document: TypeAlias = "TextFile | Workbook | dict[str, Table]"  # the last for sources with types

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = (b"<?xml", b"<html", b"<!doctype", b"<table", b"%pdf", b"{\\rtf")
_SPELLINGS = {"ascii": "UTF-8", "utf-8-sig": "UTF-8", "windows-1252": "Windows-1252"}
_CACHED_FILES = 8
_CACHED_BYTES = 2**24  # beside the latest file, whatever its size
_cache: dict[tuple[object, ...], tuple[Document, int]] = {}
_cache_lock = Lock()


def read_table(data_file: DataFile, keys: SourceKeys, spec: TableSpec) -> Table:
    """Give a source's rows of data, with an account of all its other rows."""
    spec = spec._replace(keys=keys)
    pieces: list[tuple[DataFile, Table]] = []
    for file in data_file.parts or [data_file]:
        try:
            with _cache_lock:
                pieces += [(file, table) for table in _tables(file, spec)]
        except DataError as error:
            raise DataError(f"{file.name}: {error}" if data_file.parts else error) from None
    table = combined(pieces, spec, several=bool(data_file.parts)) if keys.combine else pieces[0][1]
    if table.hidden and len(hidden := np.intersect1d(table.rows, list(table.hidden))):
        first = [name_row(row, table.parts) for row in hidden[:5]]
        return replace(table, notes=(note("hidden_rows", first=first, count=len(hidden)),))
    return table


def _tables(file: DataFile, spec: TableSpec) -> list[Table]:
    """Of several tables with types, take that which `sheet` names or which has the column."""
    keys, document = spec.keys, open_document(file, spec.keys.encoding)
    if not isinstance(document, dict):
        return document.tables(spec)
    names = [name for name in keys.sheets[:1] if name in document] or list(document)
    having = [name for name in names if columns_named(document[name].header, spec.column or "")]
    if len(names := having or names) > 1:
        raise DataError(
            f"It holds several tables: {listed(names)}. Choose one, as in"
            f" sheet = {quoted(names[-1])}."
        )
    if keys.header or keys.rows or keys.crosstab:
        raise DataError("`header`, `rows` and `crosstab` are for text files and workbooks.")
    return [document[names[0]]]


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
        return {"": read_parquet(content)}
    if content.startswith(b"ARROW1\0"):
        return {"": read_arrow(content)}
    if package := package_of(content):
        return {"": read_statistical(content, package, encoding, catalog)}
    if database_kind(content):
        raise DataError('It is a database. Choose its rows, as in query = "select * from results".')
    if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_MARKUP):
        raise DataError("It holds a web page or a document. Save the data as CSV or xlsx.")
    text, name = _as_utf8(content, encoding)
    return read_json(text.decode()) if JSON_START.match(text) else TextFile(text, name)


def _as_utf8(content: bytes, given: str | None) -> tuple[bytes, str]:
    """Return text in UTF-8 with Unix line endings, as Arrow parses it, and its former encoding."""
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
    encoding = given or encoding_of(content)
    if encoding is None:
        raise DataError("It is neither text nor a workbook. Save it so, or give its `encoding`.")
    try:
        if given or encoding != "ascii":
            content = content.decode(encoding).lstrip("\ufeff").encode()
    except UnicodeError as error:
        row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"The text in row {row} is not valid {encoding}. Give the right `encoding`, or save the"
            " file as UTF-8."
        ) from None
    if b"\r" in content[:HEAD_BYTES]:  # further down, Arrow takes them for line endings itself
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content or content.isspace():
        raise DataError("The file is empty. Export the data again.")
    return content, _SPELLINGS.get(encoding.lower(), encoding.upper())
