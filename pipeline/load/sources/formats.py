"""From a file's bytes to its table. The content decides the format, not the name."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ...errors import DataError
from ...manifest import SourceKeys
from ...model.messages import note
from ...model.origins import name_row
from .asides import data_rows
from .caps import MAX_FILE_BYTES, check_size
from .columnar import read_arrow, read_parquet
from .combine import Piece, combined
from .files import DataFile
from .header import Wanted
from .table import Table
from .text import TextFile

if TYPE_CHECKING:
    from .workbook import Workbook

Document: TypeAlias = "TextFile | Workbook | Table"

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = (b"<?xml", b"<html", b"<!doctype", b"<table", b"%pdf", b"{\\rtf", b"[{")
_CACHED_FILES = 8
_CACHED_BYTES = 2**24  # beside the latest file, whatever its size
_cache: dict[tuple[str, str | None], tuple[Document, int]] = {}
_cache_lock = Lock()


def read_table(data_file: DataFile, keys: SourceKeys, wanted: Wanted) -> Table:
    """Give a source's rows of data, with an account of all its other rows."""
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
    if isinstance(document, Table):
        yield Piece(file, data_rows(document, wanted))
    elif isinstance(document, TextFile):
        yield Piece(file, data_rows(document.table(wanted, keys.separator, keys.decimal), wanted))
    else:
        for sheet in document.sheets(wanted, keys.sheets) if keys.sheets else (None,):
            yield Piece(file, data_rows(document.table(wanted, sheet), wanted))


def open_document(data_file: DataFile, encoding: str | None = None) -> Document:
    """Open a file, or find it still open from an earlier dataset."""
    key = (data_file.sha256, encoding)
    entry = _cache.pop(key, None)
    while len(_cache) >= _CACHED_FILES or sum(size for _, size in _cache.values()) > _CACHED_BYTES:
        del _cache[next(iter(_cache))]
    if entry is None:
        content = _unzipped(data_file.bytes)
        entry = _open(content, encoding), len(content)
    _cache[key] = entry
    return entry[0]


def _open(content: bytes, encoding: str | None) -> Document:
    if content.startswith(_WORKBOOK):
        from .workbook import Workbook

        return Workbook(content)
    if content.startswith(b"PAR1") and b"\0" in content[:4096]:
        return read_parquet(content)
    if content.startswith(b"ARROW1\0"):
        return read_arrow(content)
    if content.startswith(b"SQLite format 3\0") or content[8:13] == b"DUCK@":
        raise DataError('It is a database. Choose its rows, as in query = "select * from results".')
    if content[:100].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_MARKUP):
        raise DataError(
            "It holds a web page, a document or JSON, not a table. Save the data as CSV or xlsx."
        )
    return TextFile(content, encoding)


def _unzipped(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            # The last four bytes state the size, but only modulo 4 GiB and for the last member.
            stated = int.from_bytes(content[-4:], "little")
            plausible = stated < 1100 * len(content)  # deflate shrinks nothing more than this
            while chunk := stream.read(2**24):
                size = max(stated * plausible, unpacked.tell() + len(chunk))
                check_size(size, MAX_FILE_BYTES, "Unpacked, it is")
                unpacked.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"This gzip file is damaged ({error}). Fetch or pack it again.") from None
    return unpacked.getvalue()
