"""The rows that a query returns. Each engine's own parser and settings keep it from writing."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import DataError
from ...manifest.paths import readable
from ...manifest.secrets import without_secrets
from ..caps import CONNECT_SECONDS, MAX_ROWS, QUERY_SECONDS, check_count
from .arrow import arrow_table, pack
from .files import DataFile, check_is_file, database_kind, first_bytes

ONLY_READ = "`query` may only read. Give one SELECT statement, without INTO."
_BATCH_ROWS = 100_000
_DUCKDB_SETTINGS: dict[str, Any] = {
    "threads": 1,  # so that the same rows come in the same order
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "temp_directory": "",
}


def query_file(path: Path, query: str, timezone: str | None) -> DataFile:
    """Ask an SQLite or a DuckDB file."""
    try:
        check_is_file(path)
        if (kind := database_kind(first_bytes(path))) is None:
            raise DataError("It is neither an SQLite nor a DuckDB file. Name it under `file`.")
        rows = _ask_sqlite(path, query) if kind == "SQLite" else ask_duckdb(path, query, timezone)
        return answer_file(path.name, rows, kind, query)
    except Exception as error:  # each engine has errors of its own
        raise DataError(f"{readable(path.name)}: {explained(error)}") from None


def ask_duckdb(source: Path | Any, query: str, timezone: str | None) -> Any:
    """Ask a DuckDB file, or an Arrow table under the name `data`. The answer is such a table."""
    import duckdb

    is_file = isinstance(source, Path)
    with duckdb.connect(source if is_file else ":memory:", is_file, _DUCKDB_SETTINGS) as connection:
        if not is_file:
            connection.register("data", source)
        connection.execute("SET TimeZone = ?", [timezone or "UTC"])
        # Even without external access, a query could write over the database's own files.
        connection.execute("SET disabled_filesystems = 'LocalFileSystem'")
        connection.execute("SET lock_configuration = true")
        kinds = [statement.type.name for statement in connection.extract_statements(query)]
        if kinds not in (["SELECT"], ["MULTI"]):  # a PIVOT is parsed into several steps
            raise DataError(ONLY_READ)
        with _time_limit(connection.interrupt):
            if (relation := connection.sql(query)) is None:
                raise DataError(ONLY_READ)
            rows = pa.table(relation.limit(MAX_ROWS + 1))
    check_count(len(rows), MAX_ROWS, "rows or more")
    return rows


def _ask_sqlite(path: Path, query: str) -> Any:
    address = f"{path.absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, timeout=CONNECT_SECONDS, uri=True)) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO make files
        connection.execute("PRAGMA query_only = true")
        with _time_limit(connection.interrupt):
            cursor = connection.execute(query)
            if cursor.description is None:
                raise DataError(ONLY_READ)
            return fetched([column[0] for column in cursor.description], cursor.fetchmany)


@contextmanager
def _time_limit(interrupt: Callable[[], None]) -> Iterator[None]:
    deadline, timer = time.monotonic() + QUERY_SECONDS, threading.Timer(QUERY_SECONDS, interrupt)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if time.monotonic() >= deadline:
            raise too_slow() from None


def too_slow() -> DataError:
    return DataError(f"The query took longer than the limit of {QUERY_SECONDS} s.")


def fetched(names: list[str], fetch: Callable[[int], Any]) -> Any:
    columns: list[list[object]] = [[] for _ in names]
    while rows := fetch(_BATCH_ROWS):
        for at, column in enumerate(columns):
            column += [row[at] for row in rows]
        check_count(len(columns[0]), MAX_ROWS, "rows or more")
    return arrow_table(list(zip(names, columns, strict=True)))


def answer_file(name: str, rows: Any, kind: str, query: str) -> DataFile:
    if not len(rows):
        raise DataError("The query returns no rows. Check its conditions.")
    reading = {"format": kind, "query": without_secrets(" ".join(query.split()))}
    return replace(DataFile.of(name, pack(rows, reading)), query=query)


def explained(error: BaseException) -> str:
    if isinstance(error, DataError):
        return str(error)
    # What follows "LINE" repeats a piece of the query, in which a password could not be told.
    complaint = without_secrets(" ".join(str(error).partition("\nLINE ")[0].split()))
    return f"It could not be read ({complaint}). Check the source and `query`; it may only read."
