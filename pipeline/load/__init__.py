"""The load stage: source -> table -> samples, with every row accounted for.

Its parts are imported as they are called, so that a rerun with nothing to do hashes its files
without pandas.
"""

from __future__ import annotations

import os
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import DataError
from ..manifest.paths import expand, is_pattern, readable
from .readers.files import DataFile, database_kind, first_bytes, read_file

if TYPE_CHECKING:
    import pandas as pd

    from ..manifest import Dataset
    from ..model.samples import Loaded

__all__ = ["DataFile", "load_dataset", "read_file", "read_source", "source_paths"]

_CLOCK = re.compile(r"(?i)current_(date|time)|localtime|\b(now|today|age)\s*\(")


def read_source(dataset: Dataset, frame: pd.DataFrame | None = None) -> DataFile:
    """Read a dataset's files, run its query or copy its DataFrame; or raise DataError."""
    if frame is not None:
        from .readers.arrow import pack_frame

        data_file = DataFile.of("DataFrame", pack_frame(frame))
    elif dataset.query is not None and dataset.database is not None:
        from .readers.server import query_url

        data_file = query_url(dataset.query, dataset)
    elif dataset.file is None:
        raise DataError("There is no `file` to read. Name one.")
    elif dataset.query is not None and database_kind(first_bytes(dataset.file)):
        from .readers.sql import query_file

        data_file = query_file(dataset.file, dataset.query, dataset.timezone)
    elif is_pattern(dataset.file):
        files = (read_file(path, name) for name, path in expand(dataset.file).items())
        inside = dataset.file.is_relative_to(dataset.folder)
        name = dataset.file.relative_to(dataset.folder).as_posix() if inside else dataset.file.name
        data_file = DataFile.joined(readable(name), files)
        if not data_file.parts:
            raise DataError(f"{readable(dataset.file)} matches no file. Correct `file`.")
        if not dataset.combine:
            raise DataError("`file` is a pattern. To read its files as one, set combine = true.")
    else:
        data_file = read_file(dataset.file)
    thresholds = {str(path): read_file(path) for path in dataset.threshold_files}
    runs_later = dataset.query is not None and data_file.query is None
    moment = str(time.time()) if runs_later and _CLOCK.search(dataset.query or "") else ""
    return replace(data_file, thresholds=thresholds, moment=moment)


def source_paths(dataset: Dataset) -> list[Path]:
    """List the files that `read_source` would read now."""
    file = dataset.file
    paths = [file] if file else []
    if file and is_pattern(file):
        paths = [*expand(file).values()]
    url = dataset.database.get_secret_value() if dataset.database else ""
    if in_file := re.match(r"(?:sqlite|duckdb)[+\w]*:///([^?]+)", os.path.expandvars(url)):
        paths = [dataset.folder / in_file[1]]
    return [*paths, *dataset.threshold_files]


def load_dataset(dataset: Dataset, data_file: DataFile) -> Loaded:
    """Turn a source into the groups that a dataset asks for, or raise DataError."""
    from .steps import load

    return load(dataset, data_file)
