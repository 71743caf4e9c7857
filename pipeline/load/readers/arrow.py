"""Sources whose columns have types: Parquet and Arrow files, DataFrames and rows of a query."""

import json
import re
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import DataError
from ...model.names import label_of
from ..caps import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, check_count, check_size
from ..table import Table, consecutive
from .files import explaining

_READING = b"bootreport.reading"
_latest_input: list[Any] = []


def arrow_input(content: bytes) -> Any:
    """Give a reader of the bytes, and keep its buffer until the next.

    A thread of Arrow's that is left to release it aborts the process, if Python is then exiting.
    """
    _latest_input[:] = [buffer := pa.py_buffer(content)]
    return pa.BufferReader(buffer)


def read_parquet(content: bytes) -> Table:
    from pyarrow.parquet import ParquetFile

    with _decoding("Parquet"):
        about = (file := ParquetFile(arrow_input(content))).metadata
        check_count(about.num_rows, MAX_ROWS, "rows")
        encoded = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        size = max(encoded, 4 * about.num_rows * about.num_columns)
        check_size(size, MAX_FILE_BYTES, "Unpacked, it is")
        return _table(file.read(), {"format": "Parquet"}, first_row=2)  # as under a header


def read_arrow(content: bytes) -> Table:
    with _decoding("Arrow"):
        columns = pa.ipc.open_file(content).read_all()
        columns.validate(full=True)
        reading = (columns.schema.metadata or {}).get(_READING, '{"format": "Arrow"}')
        return _table(columns, json.loads(reading), first_row=1)


def _decoding(kind: str) -> AbstractContextManager[None]:
    pa.array(pd.PeriodIndex([], freq="D"))  # pandas tells Arrow of its periods only on first use
    return explaining(f"This {kind} file is damaged", "Export it again.")


def pack_frame(frame: pd.DataFrame) -> bytes:
    """Write a DataFrame as an Arrow file. An index is a column, unless it only numbers the rows."""
    columns: list[tuple[Hashable, Any]] = list(frame.items())
    for at, name in reversed(list(enumerate(frame.index.names))):
        level = frame.index.get_level_values(at)
        if name is None and level.dtype.kind not in "iuf":
            alone = frame.index.nlevels == 1 and "index" not in frame.columns
            name = "index" if alone else f"level_{at}"  # as `reset_index` calls it
        if name is not None and name not in frame.columns:
            columns.insert(0, (name, pd.Series(level)))
    return pack(arrow_table(columns), {"format": "DataFrame"})


def frame_table(frame: pd.DataFrame, reading: dict[str, str]) -> Table:
    return _table(arrow_table(list(frame.items())), reading, first_row=1)


def title_of(name: Hashable) -> str:
    """Spell the name of a DataFrame's column, which may be a number or have several levels."""
    return " ".join(map(label_of, name if isinstance(name, tuple) else [name])).strip()


def pack(table: Any, reading: dict[str, str]) -> bytes:
    """Write an Arrow table as a file, which can be hashed and sent like any other."""
    table = table.combine_chunks().replace_schema_metadata({_READING: json.dumps(reading)})
    with pa.ipc.new_file(sink := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def arrow_table(columns: Sequence[tuple[Hashable, Any]]) -> Any:
    check_count(len(columns), MAX_COLUMNS, "columns")
    return pa.table([_typed(cells) for _, cells in columns], [title_of(n) for n, _ in columns])


def _typed(values: Any) -> Any:
    """Give a column its own type or, if its cells are of several, make it text."""
    if isinstance(getattr(values, "dtype", None), pd.PeriodDtype):
        # Only months, and the calendar's own quarters and years, are spelt as what they are.
        is_plain = values.array.freqstr in ("M", "Q-DEC", "Y-DEC")
        values = values.astype("str") if is_plain else values.dt.start_time
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        column = pa.array(values, from_pandas=True)
        stored = getattr(column.type, "value_type", column.type)
        if not isinstance(stored, pa.BaseExtensionType):
            return column
    absent = pd.isna(pd.Series(values, dtype=object))
    texts = (_spelt(value) if isinstance(value, float) else label_of(value) for value in values)
    return pa.array(["" if gap else text for text, gap in zip(texts, absent, strict=True)])


def _spelt(number: float) -> str:
    """Write 1.234 as 1.2340, which cannot be taken for thousands beside a text such as "<0,5"."""
    return re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", str(number))


def _table(columns: Any, reading: dict[str, str], first_row: int) -> Table:
    check_count(columns.num_rows, MAX_ROWS, "rows")
    flat = [at for at, kind in enumerate(columns.schema.types) if not pa.types.is_nested(kind)]
    if not flat:
        raise DataError("It has no columns of numbers or text. Export the data again.")
    header = [columns.column_names[at].strip() for at in flat]
    header = ["" if name.startswith("__index_level_") else name for name in header]
    kinds = [columns[at].type for at in flat]
    spans = (n for n, k in enumerate(kinds) if pa.types.is_duration(k) or pa.types.is_interval(k))
    cells = [pd.Series(_simplified(columns[at]), copy=False) for at in flat]
    rows = consecutive(first_row, len(columns))
    return Table(header, cells, rows, reading, units=dict.fromkeys(spans, "s"), typed=True)


def as_doubles(numbers: Any) -> Any:
    """Convert by way of text, so that a single-precision 0.1 does not become 0.10000000149."""
    column = pa.chunked_array([numbers]) if isinstance(numbers, np.ndarray) else numbers
    exact = column if pa.types.is_float64(column.type) else column.cast(pa.string())
    return exact.cast(pa.float64()).to_numpy()


def _simplified(column: Any) -> Any:
    """Leave only doubles, integers, times and text. Durations are seconds."""
    if getattr(column.type, "extension_name", "") == "pandas.period":
        column = pa.chunked_array([_typed(column.to_pandas())])
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_integer(kind):
        return pd.arrays.ArrowExtensionArray(column) if column.null_count else column.to_numpy()
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        doubles = as_doubles(column)
        sizes = np.abs(doubles)
        # An id of more than 15 digits keeps them all as text.
        largest = np.inf if pa.types.is_decimal(kind) else 2**53
        if not 1e15 <= np.fmax.reduce(sizes, initial=0) < largest:
            return doubles
        if pa.types.is_floating(kind):
            return doubles if (sizes % 1 > 0).any() else pd.array(doubles, "Int64")
    if pa.types.is_duration(kind):
        return column.to_numpy() / np.timedelta64(1, "s")
    if pa.types.is_interval(kind):  # SQL's month has 30 days
        parts = np.array([span or [np.nan] * 3 for span in column.to_pylist()]).reshape(-1, 3)
        return 86_400 * (30 * parts[:, 0] + parts[:, 1]) + parts[:, 2] / 1e9
    if pa.types.is_date(kind):
        return _in_calendar(column.cast(pa.timestamp("ms")).to_numpy())
    if pa.types.is_timestamp(kind):
        times = _in_calendar(column.to_numpy(), zoned=kind.tz is not None)
        if kind.tz is not None and times.dtype.kind == "M":
            times = pd.array(times).tz_localize("UTC")
            with suppress(KeyError, ValueError):  # its own zone is not known here
                times = times.tz_convert(kind.tz)
        return times
    if "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        column = pa.chunked_array([list(map(label_of, column.to_pylist()))], pa.string())
    return pd.array(column.cast(pa.large_string()).fill_null(""), dtype="str")


def _in_calendar(times: Any, zoned: bool = False) -> Any:
    """Make text of a column with a year outside 1 to 9999, such as a database's "infinity"."""
    days = times.astype("datetime64[D]")
    outside = (days < np.datetime64("0001-01-01")) | (days > np.datetime64("9999-12-31"))
    if not outside.any():
        return times
    spelt = (
        np.datetime_as_string(times, "s", "UTC") if zoned else np.datetime_as_string(times, "auto")
    )
    texts = np.where(np.isnat(times), "", spelt)
    return pd.array(np.where(outside, "outside the calendar", texts), dtype="str")
