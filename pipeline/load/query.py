"""A query on a data file, whose table is called `data`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import DataError
from ..manifest import Dataset
from ..model.origins import SourcePart
from .clean.dates import DAY
from .clean.gaps import with_sure_codes
from .clean.labelling import label_cells
from .clean.numbers import read_numbers
from .clean.times import ZONED, first_texts, has_serials, read_times
from .notation import Kind, is_measurement, listed, quoted, read_cell
from .readers.arrow import arrow_table, read_arrow
from .readers.files import DataFile
from .readers.sql import answer_file, ask_duckdb, explained
from .roles.lookup import non_measurements
from .table import Table, columns_named
from .working_table import WorkingTable

_T = TypeVar("_T")
_LABEL = re.compile(r"\s*(0\d+|\d{16,})\s*")  # digits that a number would lose


def queried(table: Table, query: str, dataset: Dataset, data_file: DataFile) -> Table:
    """Return the query's result. A column that keeps its name keeps its unit and its limits."""
    if not len(table.rows):
        raise DataError("The table is empty below its header. Export the data again.")
    for column in {at for units in table.part_units for at in units}:
        if len(found := {units.get(column, "no unit") for units in table.part_units}) > 1:
            raise DataError(
                f"The files give {quoted(table.name(column))} in {listed(sorted(found))}, which a"
                " query would mix. State one unit in all of them, or read them apart."
            )
    source, units = WorkingTable(table, dataset), dict(table.units)
    names = [*map(table.name, range(len(table.header)))]
    typed = (_typed(_filled(source, at), at, dataset, units) for at in range(len(names)))
    data = arrow_table(list(zip(names, typed, strict=True)))
    zones = (kind.tz for kind in data.schema.types if pa.types.is_timestamp(kind))
    zone = next((zone for zone in zones if zone and zone[0].isalpha()), None)
    try:
        answer = ask_duckdb(data, query, dataset.timezone or zone)
    except DataError:
        raise
    except Exception as error:  # DuckDB's, and Arrow's where it fails among the rows
        shown = ", ".join(
            f"{quoted(each.name)} ({_kind(each.type)})" for each in [*data.schema][:30]
        )
        raise DataError(f"{explained(error)} The table is called data, and has {shown}.") from None
    rows = answer_file(data_file.name, answer, "DuckDB", query)
    result = read_arrow(rows.bytes)
    origins = {at: names.index(name) for at, name in enumerate(result.header) if name in names}

    def inherited(by_column: dict[int, _T]) -> dict[int, _T]:
        return {at: by_column[origin] for at, origin in origins.items() if origin in by_column}

    result = replace(
        result,
        reading=table.reading | {"query": result.reading["query"]},
        separator=table.separator,
        units=inherited(units) | result.units,
        percent=frozenset(inherited(dict.fromkeys(table.percent))),
        detection_limits=inherited(table.detection_limits),
        ambiguities=tuple(source.ambiguities.values()),
        typed=True,
        notes=(*table.notes, *source.notes),
        added=frozenset(inherited(dict.fromkeys(table.added))),
    )
    if not (table.left_out or table.parts):
        return result
    # The file's rows and the query's are numbered apart, like those of two files.
    parts = table.parts or (SourcePart(data_file.name, data_file.sha256, 0, table.reading),)
    parts = (*parts, SourcePart("the query's result", rows.sha256, table.last_row, {}))
    return replace(result, rows=result.rows + table.last_row, left_out=table.left_out, parts=parts)


def _filled(source: WorkingTable, column: int) -> Table:
    """Fill down the labels that the query or the manifest names, while the rows are in order."""
    table, dataset, first = source.table, source.keys, source.table.top(column)
    words = " ".join(filter(None, [dataset.query, *dataset.by, *dataset.where, dataset.compare]))
    is_named = re.search(rf"(?i)(?<!\w){re.escape(table.name(column))}(?!\w)", words)
    if not is_named or "" not in first or any(map(is_measurement, first)):
        return table
    cells = label_cells(source, column)
    return table.with_column(column, pd.array(cells.texts(), dtype="str").take(cells.codes))


def _typed(table: Table, column: int, dataset: Dataset, units: dict[int, str]) -> Any:
    """Return numbers or dates where every cell is one or is missing, and otherwise text."""
    cells = table.columns[column]
    if cells.dtype.kind == "M":
        return cells
    names = (*dataset.by, *non_measurements(dataset))
    if any(column in columns_named(table.header, name) for name in names):
        dataset = with_sure_codes(table, column, dataset)
    texts = [text for text in first_texts(table, column) if text not in (dataset.missing or ())]
    is_time = bool(dataset.time_format) and dataset.time == table.name(column)
    if is_time or has_serials(table, column) or (texts and all(map(DAY.fullmatch, texts))):
        # DuckDB reads a zone itself, and by it knows the hours between two times.
        is_zoned = any(re.search(ZONED, text) for text in texts)
        if not is_zoned and (dates := _dates(table, column, dataset)) is not None:
            return dates
    elif all(read_cell(text).kind == Kind.NUMBER and not _LABEL.fullmatch(text) for text in texts):
        with suppress(DataError):  # the decimal mark is not clear
            numbers = read_numbers(table, column, dataset, np.ones(len(cells), np.bool_))
            given = numbers.values[~numbers.are(Kind.MISSING)]
            if 0 < len(given) == np.count_nonzero(numbers.are(Kind.NUMBER) & ~numbers.clashing):
                units |= {column: numbers.symbol} if numbers.symbol else {}
                is_whole = (np.abs(given) < 1e15).all() and not (given % 1).any()
                return pd.Series(numbers.values).astype("Int64") if is_whole else numbers.values
    return cells if cells.dtype.kind in "iuf" else cells.where(cells != "")


def _dates(table: Table, column: int, dataset: Dataset) -> Any:
    """Return a column as dates, by `time_format` if that fits it; or None."""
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
