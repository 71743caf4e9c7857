"""The files of Stata, SPSS and SAS, with their value labels."""

import io
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from ...model.names import label_of
from ..caps import MAX_ROWS
from ..table import Table
from .arrow import frame_table
from .files import explaining

CODE = ".code"  # after a labelled column's name, the column of its numbers
_SAS = re.escape(bytes(12) + bytes.fromhex("c2ea8160b31411cf"))
_FORMATS = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0": ("Stata", "read_dta"),
    rb"\$FL[23]@": ("SPSS", "read_sav"),
    rb"(?s).{40}ASCII SPSS PORT": ("SPSS", "read_por"),
    _SAS: ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}


def package_of(content: bytes) -> tuple[str, str] | None:
    """Name the package that wrote a file, and pyreadstat's reader for it."""
    return next((found for start, found in _FORMATS.items() if re.match(start, content)), None)


def read_statistical(
    content: bytes, package: tuple[str, str], encoding: str | None, catalog: bytes
) -> Table:
    """SAS keeps its value labels apart, in a `catalog`."""
    import pyreadstat

    name, reader = package
    options = {"encoding": encoding} if encoding else {}
    with explaining(f"This {name} file cannot be read", "Export it again, or give its `encoding`."):
        read = getattr(pyreadstat, reader)
        frame, about = read(io.BytesIO(content), **options, row_limit=MAX_ROWS + 1)
        sets = (pyreadstat.read_sas7bcat(io.BytesIO(catalog))[1] if catalog else about).value_labels
    width = frame.shape[1]
    for column, kind in about.readstat_variable_types.items():
        if kind == "float" and frame[column].dtype.kind == "f":
            frame[column] = frame[column].astype("float32")  # as it is stored
    codes: dict[str, Any] = {}
    for column, set_name in about.variable_to_label.items():
        labels = sets.get(set_name, {})
        if column in frame and frame[column].isin(labels).any():
            codes[column + CODE] = cells = frame[column]
            texts = {code: labels.get(code) or label_of(code) for code in cells.dropna().unique()}
            frame[column] = cells.map(texts)
    table = frame_table(frame.join(pd.DataFrame(codes)), {"format": name})
    return replace(table, added=frozenset(range(width, len(table.header))))
