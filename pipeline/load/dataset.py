"""From a file to a dataset's groups."""

import csv

import numpy as np

from ..manifest import Dataset
from ..samples import Group, Loaded, Rows, Sample, Source
from .files import DataFile


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
    rows = list(csv.DictReader(data_file.bytes.decode().splitlines()))
    column = dataset.column or next(iter(rows[0]))
    members: dict[tuple[str, ...], list[tuple[float, int, bool]]] = {}
    for number, row in enumerate(rows, 2):
        found = row[column] != "ND"
        value = float(row[column if found else str(dataset.limit)])
        members.setdefault(tuple(row[name] for name in dataset.by), []).append(
            (value, number, found)
        )
    groups = []
    for labels, entries in members.items():
        values, numbers, detected = map(np.array, zip(*entries, strict=True))
        sample = Sample(values, numbers, detected=None if detected.all() else detected)
        given = dataset.threshold
        level = given.get(labels[-1]) if isinstance(given, dict) else given
        named = dict(zip(dataset.by, labels, strict=True))
        groups.append(Group(sample, named, unit=dataset.unit, threshold=level))
    source = Source(data_file.name, data_file.sha256, column, Rows(len(rows), len(rows)), {})
    return Loaded(source, tuple(groups))
