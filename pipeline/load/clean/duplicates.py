"""Physical samples: their names, and rows that measure one sample twice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from ...model.samples import Bools, Ints, Sample
from ..account import Names
from ..roles import Columns, titles
from ..table import Cells
from ..working_table import WorkingTable
from .gaps import without_gaps
from .labelling import BLANK, Labels, combined_codes, read_labels, replaced_in


def sample_namer(columns: Columns) -> Callable[[Ints], Names] | None:
    """Return a function that names rows by `sample`, or else by the table's sample names."""
    profile, table = columns.profile, columns.table
    titled = [at for at in profile.columns if titles.names_samples(table.header[at])]
    found = [columns.portal["activity_name"]] if "activity_name" in columns.portal else titled
    named = [columns.named[name] for name in columns.dataset.sample]
    named = named or [*filter(profile.texts, found)][:1]

    def names(positions: Ints) -> Names:
        parts = (_texts(table.pick(column, positions)) for column in named)
        return reduce(lambda first, second: first + " " + second, parts)

    return names if named else None


def _texts(cells: Cells) -> Names:
    return np.array(cells.texts(), object)[cells.codes]


def names_and_parents(data: WorkingTable, columns: list[int]) -> list[int]:
    """Find a column of samples' names, and one titled "parent" that gives some rows another's."""
    table = data.table
    for parent in (at for at in columns if titles.has(table.header[at], titles.PARENT)):
        parents = _texts(without_gaps(data, parent, are_ids=True))
        given = parents != ""
        for column in columns if given.any() and not given.all() else ():
            names = _texts(table.cells(column))
            is_other = pd.Series(parents[given]).isin(names) & (parents != names)[given]
            if is_other.mean() > 0.5 and (names != "").mean() > 0.9:
                return [column, parent]
    return []


class Duplicates:
    """Which rows are one physical sample: as `sample` says, or as a Portal export's types do."""

    def __init__(self, data: WorkingTable, declared: Bools) -> None:
        """`declared` has the rows that the table itself calls duplicates."""
        table, dataset, portal = data.table, data.keys, data.columns.portal
        named = [data.columns.named[name] for name in dataset.sample]
        self._by_convention = bool(not named and declared.any() and {"site", "date"} <= {*portal})
        if self._by_convention:
            named = [portal[role] for role in ("site", "date", "depth") if role in portal]
        self._declared = declared
        self._titles = [*map(table.name, named)]
        cells = {at: without_gaps(data, at, are_ids=True) for at in named}
        if pair := names_and_parents(data, named):  # a duplicate goes by the name of its parent
            parents = cells.pop(pair[1])
            cells[pair[0]] = replaced_in(cells[pair[0]], parents.where(bool), parents)
        self.labels = [read_labels(data, at, cells[at]) for at in cells]

    def merge(
        self, data: WorkingTable, sample: Sample, group_of: Ints
    ) -> tuple[Sample, Ints | None]:
        """Make one row of each sample's, and return also the row that each was merged into."""
        if not self.labels:
            return sample, None
        rows = sample.columns["rows"]
        groups, declared = group_of[rows], self._declared[rows]
        keys = combined_codes([groups, *(each.codes[rows] for each in self.labels)])
        alone = ~has_name(self.labels)[rows]  # and so is no other's duplicate
        if self._by_convention:
            alone |= np.bincount(keys, declared)[keys] == 0
        keys = pd.factorize(np.where(alone, -1 - np.arange(len(rows)), keys))[0]
        sizes = np.bincount(keys)
        has_originals = np.bincount(groups, ~declared) > 0
        unmatched = np.zeros_like(data.kept)
        unmatched[rows] = declared & (sizes[keys] == 1) & has_originals[groups]
        if unmatched.any():
            data.note("duplicates_unmatched", rows=data.name(unmatched))
        if not len(repeated := sizes[sizes > 1]):
            return sample, None
        rule = data.keys.duplicates or "mean"
        data.note(
            "duplicates_merged",
            caution=self._by_convention,
            rows=int(repeated.sum()),
            samples=len(repeated),
            columns=self._titles,
            rule=rule,
        )
        merged, leaders = _merged(sample, keys, rule)
        merged_into = np.arange(len(data.kept))
        merged_into[rows] = rows[leaders[keys]]
        return merged, merged_into


def has_name(labels: list[Labels]) -> Bools:
    """Return the rows that have a label in any of the columns that name samples."""
    named: list[Bools] = [
        (np.array([*each.names, BLANK], object) != BLANK)[each.codes] for each in labels
    ]
    return reduce(np.logical_or, named)


def _merged(sample: Sample, keys: Ints, rule: str) -> tuple[Sample, Ints]:
    """Return a row for each key, and the one that it was made from.

    A detect beats a non-detect, and the mean of non-detects lies under the lowest limit.
    """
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
        for name in sample.columns.keys() & {"paired", "covariates", "weights"}:
            first = merged.columns[name]  # from which equal numbers do not stray by rounding
            gaps = sample.columns[name] - first[..., keys]
            sums = np.apply_along_axis(partial(np.bincount, keys), -1, gaps)
            merged = replace(merged, **{name: first + sums / np.bincount(keys)})
    if sample.overrange is not None and rule != "first":
        merged = replace(merged, overrange=np.bincount(keys, sample.overrange) > 0)
    return merged.take(np.argsort(leaders)), leaders
