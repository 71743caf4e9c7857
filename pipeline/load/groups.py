"""Dividing the rows in use into groups."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.samples import Bools, Ints, Sample, stratum_sizes
from .account import RowAccount, members_of
from .caps import MAX_GROUPS
from .clean.labelling import BLANK, Labels, Partition, combined_codes, label_cells, read_labels
from .clean.unit_names import read_unit
from .measures import Measured, read_multiples
from .notation import is_error, quoted
from .roles.conventions import Role
from .roles.lookup import Columns
from .table import Cells


@dataclass(frozen=True)
class Subset:
    """One measure's rows with the same labels: a group, or one side of a comparison."""

    labels: dict[str, str]
    measured: Measured
    sample: Sample  # its `rows` are positions in the table
    unit: str | None
    skipped: int
    row_faults: tuple[str, ...]
    own_faults: tuple[str, ...] = ()  # of the rows together

    @property
    def faults(self) -> tuple[str, ...]:
        return self.own_faults + self.row_faults


def read_key(
    account: RowAccount, column: int, columns: Columns, dataset: Dataset, cells: Cells | None = None
) -> Labels:
    """Read a column that places rows. An empty label makes a group, but no stratum or side."""
    cells = cells or label_cells(account, column, dataset.exact_labels)
    title = account.table.name(column)
    if column in columns.grouping:
        # Ten times over, to leave room for spellings that will be merged.
        _check_groups(np.count_nonzero(np.bincount(cells.codes[account.kept])), 10 * MAX_GROUPS)
    reason, repair = f"a spreadsheet error in {quoted(title)}", "Repair the formula."
    account.unplaceable_at(cells.where(is_error), column, reason, repair)
    blank = cells.where(lambda text: not text) & account.kept
    forms_group = column in map(columns.find, dataset.by)
    # It is no news that pH has no fraction and no unit.
    is_usual = column in (*columns.portal.values(), *columns.profile.having(Role.UNIT))
    if blank.any() and not (forms_group and is_usual):
        group = BLANK if forms_group else None
        account.note("missing_labels", column=title, rows=account.name(blank), group=group)
    if not forms_group:
        account.exclude(blank, f"no label in {quoted(title)}")
    return read_labels(account, column, cells, dataset.exact_labels)


def whole_design(columns: Columns, dataset: Dataset) -> dict[str, Ints]:
    """Count a survey's units in every row of the table, whatever is asked for or answered."""
    if not (dataset.has_totals or (dataset.strata and (dataset.weights or dataset.cluster))):
        return {}
    everyone, counts = RowAccount(columns.profile.table, skip_unusable=True), None
    strata, units = (
        None if column is None else read_key(everyone, column, columns, dataset).codes
        for column in map(columns.find, (dataset.strata, dataset.cluster or dataset.pair_by))
    )
    for column in {columns.find(dataset.count), columns.find(dataset.trials)} - {None}:
        assert column is not None
        own = read_multiples(everyone, column, dataset, "count")
        counts = own if counts is None else counts * own
    return {"stratum_sizes": stratum_sizes(strata, units, counts, everyone.kept)}


def levels_of(labels: list[Labels], columns: Columns, dataset: Dataset) -> list[list[Labels]]:
    """Give the labels that form groups and, for `overall`, those that `by` does not name."""
    by = {columns.profile.table.name(at) for at in map(columns.find, dataset.by) if at is not None}
    if not (dataset.overall and by):
        return [labels]
    others = [each for each in labels if each.title not in by]
    of_parts = [[labels[0], *others]] if dataset.split and len(by) > 1 else []
    return [labels, *of_parts, others]


def partition(keys: list[Labels], selected: Bools, measures: int) -> Partition:
    group_of = np.zeros(len(selected), np.int64)
    if not keys:
        return Partition(keys, group_of, [{}])
    rows = slice(None) if selected.all() else selected
    positions = np.flatnonzero(selected)
    group_of[rows] = codes = combined_codes([key.codes[rows] for key in keys])
    count = codes.max(initial=-1) + 1
    _check_groups(count * measures, MAX_GROUPS)
    firsts = np.zeros(count, np.int64)
    firsts[codes] = positions
    names = [[key.names[code] for code in key.codes[firsts].tolist()] for key in keys]
    titles = [key.title for key in keys]
    return Partition(
        keys, group_of, [dict(zip(titles, row, strict=True)) for row in zip(*names, strict=True)]
    )


def subsets_of(measured: Measured, groups: Partition, titles: list[str]) -> dict[int, Subset]:
    """Split a measure's rows, by group. `titles` gives the order of the labels."""
    account, whole = measured.account, measured.sample
    assert whole.rows is not None
    if groups.keys:
        members = members_of(groups.group_of[whole.rows])
        samples = {group: whole.take(at) for group, at in members.items()}
    else:
        samples = {0: whole} if len(whole.rows) else {}
    faults = {
        g: account.describe(own) for g, own in account.faults_by_group(groups.group_of).items()
    }
    units = _units(account, measured.units, groups.group_of)
    skipped = np.zeros(len(groups.labels), np.int64) + account.unplaced
    for positions in account.skipped:
        np.add.at(skipped, groups.group_of[positions], 1)
    subsets = {}
    for group in samples | dict.fromkeys(faults):
        labels = groups.labels[group] | (
            {MEASURE: measured.name} if measured.keys.several_measures else {}
        )
        subsets[group] = Subset(
            {title: labels[title] for title in titles if title in labels},
            measured,
            samples[group] if group in samples else whole.take(slice(0)),
            units.get(group),
            int(skipped[group]),
            tuple(faults.get(group, ())),
        )
    return subsets


def check_poolable(subsets: Iterable[Subset]) -> None:
    """Refuse an overall result of groups that have different units."""
    firsts: dict[str, str] = {}
    for subset in (each for each in subsets if each.unit and not each.faults):
        first = firsts.setdefault(subset.measured.name, unit := str(subset.unit))
        if read_unit(first).key != read_unit(unit).key:
            raise DataError(
                f"`overall` would pool values in {quoted(first)} and {quoted(unit)}. Leave it out,"
                " or give one `unit` to convert them to."
            )


def _units(account: RowAccount, units: Cells | None, group_of: Ints) -> dict[int, str | None]:
    """Give each group the unit of its first row."""
    if units is None:
        return {}
    texts = units.texts()
    if len(texts) == 1:
        return dict.fromkeys(range(group_of.max(initial=0) + 1), texts[0] or None)
    shown = [text if read_unit(text).name else None for text in texts]
    groups, firsts = np.unique(group_of[account.kept], return_index=True)
    codes = units.codes[account.kept][firsts]
    return {group: shown[code] for group, code in zip(groups.tolist(), codes, strict=True)}


def _check_groups(count: int | np.integer, cap: int) -> None:
    if count > cap:
        raise DataError(
            f"The rows fall into {count:,} groups, and the limit is {MAX_GROUPS:,}. Check that `by`"
            " names no column of sample numbers or times, or keep fewer rows with `where`."
        )


def with_own_codes(
    samples: list[Sample], design: dict[str, Labels]
) -> tuple[list[Sample], dict[str, tuple[str, ...]]]:
    """Number the strata and clusters of one group's samples from zero, and give their names."""
    names: dict[str, tuple[str, ...]] = {}
    for field in design:
        if field in samples[0].columns:
            codes, used = pd.factorize(np.concatenate([getattr(each, field) for each in samples]))
            parts = np.split(
                codes, np.cumsum([len(each.values) for each in samples[:-1]], dtype=int)
            )
            samples = [
                Sample(**dict(s.columns, **{field: part}))
                for s, part in zip(samples, parts, strict=True)
            ]
            names[field] = tuple(design[field].names[code] for code in used.tolist())
    return samples, names
