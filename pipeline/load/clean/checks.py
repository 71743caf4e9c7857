"""Values that the statistics cannot take, and signs that the data are not what they seem."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...model.samples import Bools, Floats, Group, Ints
from ..account import RowAccount, UnsettledError
from ..notation import Kind, listed, quoted, read_cell
from . import titles
from .columns import Columns
from .labels import LabelIndex
from .subjects import ANALYTE

_USUAL_CODES = (-99999.0, -9999.0, -999.9, -999.0, -99.0)


def refuse_outside_domain(account: RowAccount, values: Floats, column: int, keys: Dataset) -> None:
    for statistic in keys.definitions():
        remedy = (
            'Give each row its outcome, say with `success` what counts, or choose "mean".'
            if statistic.binary
            else "If it is a non-detect, write it with its limit, as in <0.5; otherwise choose a"
            " statistic such as the mean or the median."
        )
        reason = f"the {statistic.label} needs {statistic.domain.words}"
        account.refuse(~statistic.domain.admits(values), column, reason, remedy)


def refuse_missing_code(
    account: RowAccount, values: Floats, below: Bools, column: int, dataset: Dataset
) -> None:
    lowest = np.fmin.reduce(values, initial=np.inf, where=account.kept.all() or account.kept)
    if lowest in _USUAL_CODES and dataset.missing != ():
        coded = account.kept & (values == lowest)
        others = np.fmin.reduce(values, initial=np.inf, where=account.kept & ~coded)
        if (coded & ~below).any() and lowest / 3 < others:
            raise UnsettledError(
                f"The value {lowest:g} in {quoted(account.table.name(column))}"
                f" ({account.name(coded)}) looks like a code for no value. If it is, set"
                f" missing = [{lowest:g}]; if it was measured, set missing = [].",
                {"missing": [*(dataset.missing or ()), f"{lowest:g}"]},
            )


def note_gaps(account: RowAccount, gaps: Bools, groups: Sequence[Group]) -> None:
    """Warn where blocks join values that were not neighbours in the series."""
    samples = [sample for group in groups for sample in (group.sample, group.baseline) if sample]
    spans = [each.rows[[0, -1]] for each in samples if each.rows is not None and len(each.rows)]
    rows = account.table.rows
    inside = gaps & (rows > min(span[0] for span in spans)) & (rows < max(s[1] for s in spans))
    if inside.any():
        account.note("gaps_in_series", rows=account.name(inside))


def refuse_pooling(account: RowAccount, group_of: Ints, columns: Columns, keys: Dataset) -> None:
    """Results for different analytes, fractions or media have no joint mean, unless asked for."""
    subjects = columns.subjects
    listed_in_where = {columns.find(name) for name, c in keys.conditions.items() if c.one_of}
    # A column of names that is grouped by stands for a column of codes beside it.
    told_apart = {subjects.get(column) for column in columns.grouping} & {ANALYTE}
    design = {columns.find(name) for name in (keys.strata, keys.cluster, keys.pair_by)}
    for column, subject in subjects.items():
        if column in columns.grouping | design or subject in told_apart:
            continue
        mixed = _mixed(account, group_of, column)
        if column in listed_in_where and subject == ANALYTE:
            told_apart.add(subject)
        if mixed and column in listed_in_where:
            account.note("pooled", column=account.table.name(column), labels=mixed)
        elif mixed:
            name = account.table.name(column)
            raise UnsettledError(
                f"Results for {listed(mixed, 4)} would be pooled. Add {quoted(name)} to `by`, or"
                " choose among them with `where`. To pool them, set"
                f" ignore_columns = [{quoted(name)}].",
                {"by": [*keys.by, name]},
            )


def _mixed(account: RowAccount, group_of: Ints, column: int) -> list[str]:
    """Give the labels of the first group that has several. An empty cell differs from none."""
    cells = account.table.cells(column)
    index = LabelIndex(cells.texts(), exact=False)
    meaning = np.full(len(index.names), -1)
    for family in index.families:
        if read_cell(index.names[family[0]]).kind != Kind.MISSING:
            meaning[family] = family[0]
    codes = meaning[cells.codes]
    rows = account.kept & (codes >= 0)
    groups, codes = group_of[rows], codes[rows]
    one_of_each = np.zeros(group_of.max(initial=0) + 1, np.int64)
    one_of_each[groups] = codes
    differing = groups[one_of_each[groups] != codes]
    if not len(differing):
        return []
    return [index.names[code] for code in np.unique(codes[groups == differing[0]])]


def refuse_unnamed_weights(account: RowAccount, columns: Columns, dataset: Dataset) -> None:
    """A survey's rows stand for different numbers of units; its plain mean is then wrong."""
    if dataset.weights or not (dataset.strata or dataset.cluster):
        return
    contents, table = columns.contents, account.table
    named = {*columns.named.values(), *columns.measures.values()}
    for column in contents.numeric:
        if column in named:
            continue
        numbers = [read_cell(text).with_point for text in contents.texts(column)]
        if len(numbers) < 2 or not min(numbers) >= 0:
            continue
        title, strata = table.header[column], columns.find(dataset.strata)
        by_stratum = strata is not None and not _mixed(account, table.cells(strata).codes, column)
        repeats = by_stratum or 2 * len(numbers) <= contents.tally(column).total()
        is_fraction = min(numbers) >= 1 and any(100 * number % 1 > 1e-6 for number in numbers)
        if (
            titles.is_sampling_weight(title)
            or (titles.is_bare_weight(title) and (repeats or strata is not None))
            or (by_stratum and is_fraction and not titles.is_bookkeeping(title))
        ):
            name = quoted(table.name(column))
            raise DataError(
                f"The column {name} looks like sampling weights, without which the results would"
                f" be biased. If it is, set weights = {name}; if not, set"
                f" ignore_columns = [{name}]."
            )
