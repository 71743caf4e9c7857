"""A query on a data file, whose table is called `data`."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.labels import label_of
from ..model.origins import SourcePart
from .account import RowAccount
from .clean.dates import DAY
from .clean.labelling import label_cells
from .clean.numbers import read_numbers
from .clean.times import has_serials, read_times
from .clean.zones import ZONED
from .notation import Kind, is_measurement, listed, quoted, read_cell
from .readers.arrow import arrow_table, read_arrow
from .readers.files import DataFile
from .readers.sql import answer_file, ask_duckdb, explained
from .table import Table

_LABEL = re.compile(r"\s*(0\d+|\d{16,})\s*")  # digits that a number would lose
_COLUMNS_SHOWN = 30


def queried(table: Table, query: str, dataset: Dataset, data_file: DataFile) -> Table:
    """A column that keeps its name keeps its unit, and the file's other rows their account."""
    if not len(table.rows):
        raise DataError("The table is empty below its header. Export the data again.")
    units = _units(table)
    names = [table.name(at) for at in range(len(table.header))]
    account = RowAccount(table, dataset.skip_unusable)
    columns = [
        _typed(_filled(account, at, dataset), at, dataset, units) for at in range(len(names))
    ]
    data = arrow_table(list(zip(names, columns, strict=True)))
    zones = (kind.tz for kind in data.schema.types if pa.types.is_timestamp(kind))
    own_zone = next((zone for zone in zones if zone and zone[0].isalpha()), None)
    try:
        answer = ask_duckdb(data, query, dataset.timezone or own_zone)
    except DataError:
        raise
    except Exception as error:  # DuckDB's own, and Arrow's where it fails among the rows
        kinds = (f"{quoted(field.name)} ({_kind(field.type)})" for field in data.schema)
        shown = ", ".join(list(kinds)[:_COLUMNS_SHOWN])
        raise DataError(f"{explained(error)} The table is called data, and has {shown}.") from None
    rows = answer_file(data_file.name, answer, "DuckDB", query)
    result = read_arrow(rows.bytes)
    same = {at: names.index(name) for at, name in enumerate(result.header) if name in names}
    result = replace(
        result,
        reading=table.reading | {"query": result.reading["query"]},
        separator=table.separator,
        units={at: units[own] for at, own in same.items() if own in units} | result.units,
        percent=frozenset(at for at, own in same.items() if own in table.percent),
        detection_limits={
            at: table.detection_limits[own]
            for at, own in same.items()
            if own in table.detection_limits
        },
        ambiguities=tuple(account.ambiguities.values()),
        typed=True,
        notes=(*table.notes, *account.notes),
        added=frozenset(at for at, own in same.items() if own in table.added),
    )
    if not (table.left_out or table.parts):
        return result
    # The file's rows and the query's are numbered apart, like those of two files.
    parts = table.parts or (SourcePart(data_file.name, data_file.sha256, 0, table.reading),)
    own = SourcePart("the query's result", rows.sha256, table.last_row, {})
    return replace(
        result, rows=result.rows + own.offset, left_out=table.left_out, parts=(*parts, own)
    )


def _units(table: Table) -> dict[int, str]:
    for column in {at for units in table.part_units for at in units}:
        if len(found := {units.get(column, "no unit") for units in table.part_units}) > 1:
            raise DataError(
                f"The files give {quoted(table.name(column))} in {listed(sorted(found))}, which a"
                " query would mix. State one unit in all of them, or read them apart."
            )
    return dict(table.units)


def _filled(account: RowAccount, column: int, dataset: Dataset) -> Table:
    """Fill down the labels that the query or the manifest names, while the rows are in order."""
    table, name = account.table, account.table.name(column)
    words = " ".join(filter(None, [dataset.query, *dataset.by, *dataset.where, dataset.compare]))
    is_named = re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", words)
    first = table.top(column)
    if not is_named or "" not in first or any(map(is_measurement, first)):
        return table
    cells = label_cells(account, column, dataset.exact_labels)
    return table.with_column(column, pd.array(cells.texts(), dtype="str").take(cells.codes))


def _typed(table: Table, column: int, dataset: Dataset, units: dict[int, str]) -> Any:
    """Give numbers or dates where every cell is one or is missing, and otherwise text."""
    cells = table.columns[column]
    if cells.dtype.kind == "M":
        return cells
    texts = [label_of(cell).strip() for cell in table.top(column)]
    texts = [text for text in texts if text not in (dataset.missing or ())]
    texts = [text for text in texts if read_cell(text).kind != Kind.MISSING]
    is_time = bool(dataset.time_format) and dataset.time == table.name(column)
    if (
        is_time
        or has_serials(table, column)
        or (texts and all(DAY.fullmatch(text) for text in texts))
    ):
        # DuckDB reads a zone itself, and by it knows the hours between two times.
        is_zoned = any(re.search(ZONED, text) for text in texts)
        if not is_zoned and (dates := _dates(table, column, dataset)) is not None:
            return dates
    elif all(read_cell(text).kind == Kind.NUMBER and not _LABEL.fullmatch(text) for text in texts):
        plain = dataset.model_copy(update={"statistics": (), "unit": None})
        with suppress(DataError):  # the decimal mark is not clear
            numbers = read_numbers(table, column, plain, np.ones(len(cells), np.bool_))
            if numbers.present <= {Kind.NUMBER, Kind.MISSING} and not numbers.clashing.any():
                given = numbers.values[~np.isnan(numbers.values)]
                if numbers.symbol:
                    units[column] = numbers.symbol
                if len(given) and (np.abs(given) < 1e15).all() and not (given % 1).any():
                    return pd.Series(numbers.values).astype("Int64")
                if len(given):
                    return numbers.values
    return cells if cells.dtype.kind in "iuf" else cells.where(cells != "")


def _dates(table: Table, column: int, dataset: Dataset) -> Any:
    """`time_format` serves every column that it fits."""
    for pattern in dict.fromkeys([dataset.time_format, None]):
        with suppress(DataError):
            found = read_times(table, column, dataset.model_copy(update={"time_format": pattern}))
            if found.times.dtype.kind == "M" and (np.isnan(found.times) == found.missing).all():
                days = found.times.astype("datetime64[D]")
                return days if ((days == found.times) | found.missing).all() else found.times
    return None


def _kind(kind: Any) -> str:
    if pa.types.is_temporal(kind):
        return "date"
    return "number" if pa.types.is_integer(kind) or pa.types.is_floating(kind) else "text"
