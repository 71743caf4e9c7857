"""A query to the database at a URL, whose password no message may show."""

import os
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from ...errors import DataError
from ...manifest import SourceKeys
from ..caps import CONNECT_SECONDS, QUERY_SECONDS
from .files import DataFile
from .sql import ONLY_READ, answer_file, explained, fetched, query_file, too_slow

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# A password may hold any character, and a user's name or an option an @ as well.
_PASSWORD = re.compile(r"(?s)^([\w+]+://[^:/]*:)(?!\d+/[^@]*\?)(.*?)(?=@[^@?]*(\?\w+=.*)?$)")
_SECRET_OPTION = re.compile(r"(?i)(?:pass|pwd|secret|token|key)\w*=([^&;]+)")
_SELECT = re.compile(r"(?is)(\s|\(|--[^\n]*\n|/\*[^!M].*?\*/)*(select|with|values|table)\b")
_MAY_WRITE = re.compile(r"(?i);\s*[^;\s]|(?<![a-z_])into\b|(out|dump)file\b")
_HAVE_READ_ONLY = ("postgresql", "mysql", "mariadb", "oracle")
_TIME_LIMITS = {
    "postgresql": "SET statement_timeout = {milliseconds}",
    "mysql": "SET SESSION max_execution_time = {milliseconds}",
    "mariadb": "SET SESSION max_statement_time = {milliseconds} / 1000",
}


def query_url(query: str, keys: SourceKeys) -> DataFile:
    try:
        import sqlalchemy
    except ImportError:
        raise DataError('`database` needs SQLAlchemy. Install "bootreport[sql]".') from None
    text = _filled_in(keys.database.get_secret_value() if keys.database else "")
    try:
        url = sqlalchemy.make_url(_escaped(text))
    except (ValueError, sqlalchemy.exc.ArgumentError):
        raise DataError(
            '`database` is no URL. Write it as "postgresql://user:${PASSWORD}@host/name".'
        ) from None
    if url.get_backend_name() in ("sqlite", "duckdb"):
        return query_file(keys.folder / (url.database or ""), query, keys.timezone)
    options = "&".join(f"{name}={given}" for name, given in url.query.items())
    secrets = [url.password or "", quote(url.password or "", ""), *_SECRET_OPTION.findall(options)]
    # After a second @, or where none was taken as one, a part of the password may pass for a host.
    is_clear = text.count("@") == (url.username is not None)
    if not is_clear:
        secrets += re.split(
            r"[@:/?&=]", text.partition("://")[2].partition(":")[2].rsplit("@", 1)[0]
        )
    name = _masked(f"database {url.database or ''}".strip(), [] if is_clear else secrets)
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        return answer_file(name, _ask(engine, query, keys.timezone), engine.name, query)
    except ImportError as error:
        raise DataError(f"{name}: Its driver is not installed ({error}). Install it.") from None
    except Exception as error:  # each driver has errors of its own
        complaint = explained(getattr(error, "orig", None) or error)
        raise DataError(f"{name}: {_masked(complaint, secrets)}") from None


def _filled_in(written: str) -> str:
    """Fill in the environment's variables, which need no escaping in the password's place."""

    def value(variable: re.Match[str]) -> str:
        if variable[1] not in os.environ:
            raise DataError(f"`database` needs the environment variable {variable[1]}. Set it.")
        return os.environ[variable[1]]

    def in_password(url: re.Match[str]) -> str:
        return url[1] + _VARIABLE.sub(lambda variable: quote(value(variable), ""), url[2])

    text = _VARIABLE.sub(value, _PASSWORD.sub(in_password, written.strip())).strip()
    return re.sub(r"^postgres:", "postgresql:", text)


def _escaped(text: str) -> str:
    """Leave only the @ that ends the password, since SQLAlchemy takes the first for it."""
    if (login := _PASSWORD.match(text)) is None:
        address, mark, options = text.partition("?")
        return address + mark + options.replace("@", "%40")
    rest = text[login.end() + 1 :]
    return f"{login[1]}{login[2].replace('@', '%40')}@{rest.replace('@', '%40')}"


def _masked(text: str, secrets: list[str]) -> str:
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return text


def check_only_reads(query: str) -> None:
    """Refuse a query that may write. Servers quote in different ways, so quoted text counts."""
    if _MAY_WRITE.search(query) or not _SELECT.match(query):
        raise DataError(f"{ONLY_READ} On this server it cannot hold a semicolon, even in quotes.")


def _ask(engine: Any, query: str, timezone: str | None) -> Any:
    """Ask on a thread that can be given up, since drivers share no way to set a deadline."""
    if engine.driver != "psycopg":  # which declares a cursor, so that the server takes one SELECT
        check_only_reads(query)
    answer: Future[Any] = Future()
    connected = threading.Event()

    def ask() -> None:
        try:
            with engine.connect() as connection:  # and never commit
                connected.set()
                _restrict(connection, timezone)
                options = {"no_parameters": True, "stream_results": True}
                rows = connection.exec_driver_sql(query, execution_options=options)
                answer.set_result(fetched(list(rows.keys()), rows.fetchmany))
        except Exception as error:
            if not answer.done():
                answer.set_exception(error)
        connected.set()

    threading.Thread(target=ask, daemon=True).start()
    if not connected.wait(CONNECT_SECONDS):
        raise DataError(f"It did not answer within {CONNECT_SECONDS} s. Check that it is running.")
    with suppress(TimeoutError):
        return answer.result(QUERY_SECONDS)
    raise too_slow()


def _restrict(connection: Any, timezone: str | None) -> None:
    dialect = connection.dialect
    name = "mariadb" if getattr(dialect, "is_mariadb", False) else dialect.name
    if name in _HAVE_READ_ONLY:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
    if name in _TIME_LIMITS:  # so that the server also stops, just after we have given up
        limit = _TIME_LIMITS[name].format(milliseconds=int(1000 * QUERY_SECONDS) + 500)
        connection.exec_driver_sql(limit)
    if name == "postgresql":
        connection.exec_driver_sql(f"SET TIME ZONE '{timezone or 'UTC'}'")
