"""Physical samples: their names, and rows that measure one sample twice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations

import numpy as np
import pandas as pd

from ...manifest import Dataset
from ...model.samples import Bools, Ints, Sample
from ..account import Names, RowAccount
from ..roles import codes, titles
from ..roles.lookup import Columns
from ..table import Cells, Table
from .labelling import BLANK, combined_codes, read_labels

_PORTAL_SAMPLE = ("site", "date", "depth")


def sample_namer(columns: Columns, dataset: Dataset) -> Callable[[Ints], Names] | None:
    """Name rows by `sample` or else by the table's column of sample names."""
    profile, table = columns.profile, columns.profile.table
    named = [columns.named[name] for name in dataset.sample]
    if not named:
        found = [
            at
            for at in profile.columns
            if titles.names_samples(table.header[at]) and profile.texts(at)
        ]
        named = (
            [columns.portal["activity_name"]] if "activity_name" in columns.portal else found[:1]
        )

    def names(positions: Ints) -> Names:
        picked = (table.pick(column, positions) for column in named)
        parts = [np.array(cells.texts(), object)[cells.codes] for cells in picked]
        return reduce(lambda first, second: first + " " + second, parts)

    return names if named else None


def exclude_controls(account: RowAccount, columns: Columns) -> None:
    """Leave out a Portal export's blanks and spikes, unless the manifest asks for nothing else."""
    if (column := columns.portal.get("activity")) in columns.profile.findings:
        controls = account.table.cells(column).where(partial(codes.is_control, is_type=True))
        if (account.kept & ~controls).any():
            account.exclude(controls, "a blank or other quality control, not a sample")


def parents_among(table: Table, columns: Sequence[int]) -> tuple[int, int] | None:
    """Find a column of samples' names, and one that gives a few rows another's name."""
    texts = {at: {*table.cells(at).texts()} for at in columns}
    for name, parent in permutations(columns, 2):
        parents = texts[parent] - {""}
        if "" in texts[parent] and 2 * len(parents & texts[name]) > len(parents):
            own, other = (table.cells(at) for at in (name, parent))
            differs = np.array(own.texts())[own.codes] != np.array(other.texts())[other.codes]
            if differs[other.where(bool)].mean() > 0.5 and own.where(bool).mean() > 0.9:
                return name, parent
    return None


class Duplicates:
    """Which rows are one physical sample: as `sample` says, or as a Portal export marks them."""

    def __init__(self, account: RowAccount, columns: Columns, marked: Bools) -> None:
        table, dataset = account.table, columns.dataset
        self._dataset, self._marked = dataset, marked
        named = [columns.named[name] for name in dataset.sample]
        self._unasked = not named and marked.any() and {"site", "date"} <= {*columns.portal}
        if self._unasked:
            named = [columns.portal[role] for role in _PORTAL_SAMPLE if role in columns.portal]
        self._titles = [*map(table.name, named)]
        cells = {at: table.cells(at) for at in named}
        if not self._unasked and len(named) > 1 and (pair := parents_among(table, named)):
            own, parent = cells[pair[0]], cells.pop(pair[1])
            chosen = np.where(parent.where(bool), parent.codes + len(own.distinct), own.codes)
            cells[pair[0]] = Cells([*own.distinct, *parent.distinct], chosen)
        self._labels = [read_labels(account, at, cells[at], dataset.exact_labels) for at in cells]

    def merge(
        self, account: RowAccount, sample: Sample, group_of: Ints
    ) -> tuple[Sample, Ints | None]:
        """Make one row of each sample's, and give the row that each was merged into."""
        assert sample.rows is not None
        at = sample.rows
        if not self._labels:
            return sample, None
        alone = np.logical_and.reduce(
            [(np.array(labels.names, object) == BLANK)[labels.codes[at]] for labels in self._labels]
        )
        keys = combined_codes([group_of[at], *(labels.codes[at] for labels in self._labels)])
        if self._unasked:
            alone |= np.bincount(keys, self._marked[at])[keys] == 0
        keys = pd.factorize(np.where(alone, -1 - np.arange(len(at)), keys))[0]
        sizes = np.bincount(keys)
        lonely = np.zeros_like(account.kept)
        has_others = np.bincount(group_of[at], ~self._marked[at]) > 0
        lonely[at] = self._marked[at] & (sizes[keys] == 1) & has_others[group_of[at]]
        if lonely.any():
            account.note("duplicates_unmatched", rows=account.name(lonely))
        if len(sizes) == len(at):
            return sample, None
        rule = self._dataset.duplicates or "mean"
        merged, leaders = _merged(sample, keys, rule)
        account.note(
            "duplicates_merged",
            caution=bool(self._unasked),
            rows=int(sizes[sizes > 1].sum()),
            samples=int(np.count_nonzero(sizes > 1)),
            columns=self._titles,
            rule=rule,
        )
        stands_for = np.arange(len(account.kept))
        stands_for[at] = at[leaders[keys]]
        return merged, stands_for


def _merged(sample: Sample, keys: Ints, rule: str) -> tuple[Sample, Ints]:
    """A detect beats a non-detect. The mean of non-detects lies under the lowest limit."""
    below = np.zeros(len(keys), np.bool_) if sample.detected is None else ~sample.detected
    undetected = np.bincount(keys, ~below) == 0
    counted = ~below | undetected[keys]
    rank = {"max": -sample.values, "mean": sample.values * below}.get(rule, np.zeros(len(keys)))
    order = np.lexsort((rank, ~counted, keys))
    leaders = order[np.searchsorted(keys[order], np.arange(len(undetected)))]
    merged = sample.take(leaders)
    if rule == "mean":
        counts = np.bincount(keys, counted)
        means = np.bincount(keys, sample.values * counted) / counts
        merged = replace(merged, values=np.where(undetected, merged.values, means))
        if sample.paired is not None:
            merged = replace(merged, paired=np.bincount(keys, sample.paired) / counts)
    if sample.overrange is not None and rule != "first":
        merged = replace(merged, overrange=np.bincount(keys, sample.overrange) > 0)
    return merged.take(np.argsort(leaders)), leaders
