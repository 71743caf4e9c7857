"""The one table in a gzip or zip file."""

import gzip
import io
import re
import zipfile
from typing import IO

from ...errors import DataError
from ..caps import MAX_FILE_BYTES, check_size
from ..notation import listed
from .files import explaining

_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_TABLE = re.compile(r"(?i).*\.([ct]sv|xls[xmb]?|ods|parquet|dta|z?sav|sas7bdat|xpt)")
_CLUTTER = re.compile(r"(?i)__MACOSX/.*|(.*/)?(\..*|readme.*|licen[cs]e.*|.*\.(pdf|docx?|html?))?")


def unpacked(content: bytes) -> bytes:
    """Return the table in an archive. Anything else, a workbook too, is returned as it is."""
    with explaining("This archive or workbook is damaged or locked", "Fetch or save it again."):
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(content)) as stream:
                return _read(stream)
        if content.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                    return _read(archive.open(_only_table(archive.namelist())))
    return content


def _only_table(names: list[str]) -> str:
    files = [name for name in names if not _CLUTTER.fullmatch(name)]
    tables = list(filter(_TABLE.fullmatch, files)) or files
    if len(tables) != 1:
        raise DataError(
            f"A zip file must hold one table, and this holds {listed(tables) or 'none'}. Unpack it."
        )
    return tables[0]


def _read(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(2**24):
        check_size(content.tell() + len(chunk), MAX_FILE_BYTES, "Unpacked, it is")
        content.write(chunk)
    return content.getvalue()
