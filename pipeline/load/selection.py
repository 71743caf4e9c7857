"""The rows, labels and measures that a dataset asks for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.samples import Bools
from .account import RowAccount
from .clean.duplicates import exclude_controls, sample_namer
from .clean.filters import choose_labels, select_rows
from .clean.labelling import Labels
from .clean.periods import Timeline, read_timeline, unused_dates
from .clean.units import target_units, unit_labels
from .groups import read_key
from .notation import Kind, quoted, read_cell
from .roles.conventions import Role
from .roles.lookup import PERIOD, Columns, made_labels
from .roles.ownership import Ownership
from .tripwires.quality_control import check_controls


def select(account: RowAccount, columns: Columns, dataset: Dataset) -> Timeline | None:
    """Keep the rows that are samples, and that `where` and the time keys ask for."""
    table = columns.profile.table
    account.notes += table.notes
    account.sample_name = sample_namer(columns, dataset)
    for omitted in table.left_out:
        if omitted.remedy is None:
            account.exclude_numbered(omitted.rows, omitted.reason)
        else:
            account.unplaceable(omitted.rows, omitted.cells, omitted.reason, omitted.remedy)
    if columns.portal:
        account.reading["layout"] = "Water Quality Portal"
    select_rows(account, columns, dataset)
    exclude_controls(account, columns)
    check_controls(account, columns)
    has_value = cache(lambda: may_have_value(columns, columns.measures.values()))
    timeline = read_timeline(table, dataset, account.kept, has_value)
    if timeline is None:
        account.reading.update(unused_dates(table, dataset))
    else:
        account.reading.update(timeline.reading)
        for reason, rows in timeline.left_out.items():
            (account.exclude if reason == timeline.no_time else account.pass_over)(rows, reason)
        if timeline.unreadable.any():  # as in a title among the rows
            account.exclude(timeline.unreadable & ~has_value(), "missing value")
        refuse = account.unplaceable_at if timeline.periods else account.unusable
        refuse(timeline.unreadable, timeline.column, timeline.reason, timeline.remedy)
        if timeline.far is not None:
            reason = f"a date far past all the others in {quoted(timeline.name)}"
            remedy = "Correct it or, if it is right, give that day as `until`."
            account.unplaceable_at(timeline.far, timeline.column, reason, remedy)
    return timeline


def keep_last(account: RowAccount, timeline: Timeline | None, dataset: Dataset) -> None:
    """Apply `last`. It waits until the labels are read, so that a silent group is known."""
    if timeline and timeline.earlier is not None:
        last = dataset.last
        time = last if isinstance(last, str) else f"{last} {dataset.period}{'s' * (last != 1)}"
        account.pass_over(timeline.earlier, f"before the last {time.removeprefix('1 ')}")


def may_have_value(columns: Columns, among: Iterable[int]) -> Bools:
    """Where another column marks non-detects, an empty cell may be one."""
    table = columns.profile.table
    is_marked = columns.portal or columns.profile.having(Role.CODES, Role.FLAGS)
    keys = columns.dataset
    found = np.full(len(table.rows), bool(is_marked or keys.censored or keys.detected))
    for column in among:
        gaps = np.flatnonzero(np.isnan(table.plain_numbers(column, ".")))
        own = np.ones_like(found)
        own[gaps] = table.pick(column, gaps).where(
            lambda text: read_cell(text).kind != Kind.MISSING
        )
        found |= own
    return found


def group_labels(
    account: RowAccount,
    columns: Columns,
    ownership: Ownership,
    dataset: Dataset,
    timeline: Timeline | None,
) -> tuple[list[Labels], list[str]]:
    """Give the labels that rows have, and the order of all labels: `compare` comes last."""
    made = made_labels(dataset)
    names = [name for name in dict.fromkeys([*dataset.by, *made]) if name != dataset.compare]
    names += [] if dataset.compare is None else [dataset.compare]
    read = [columns.named[name] for name in names if name not in made]
    measure, value = next(iter(columns.measures.items()))
    metadata = ownership.metadata(value)
    units = [at for at in metadata.of(Role.UNIT) if at in read and len(columns.measures) == 1]
    labels = [read_key(account, at, columns, dataset) for at in read if at not in units]
    for column in units:
        targets = target_units(account, dataset, measure, labels, [measure])
        cells = unit_labels(account.table, column, metadata, targets)
        labels.append(read_key(account, column, columns, dataset, cells))
    if timeline and timeline.periods:
        labels.append(Labels(PERIOD, timeline.periods.texts(), timeline.periods.codes))
        if condition := dataset.conditions.get(PERIOD):
            chosen = choose_labels(account, labels[-1].names, PERIOD, condition, exact=False)
            account.pass_over(~chosen[labels[-1].codes], f"the period is not {condition}")
    return labels, [n if n in made else account.table.name(columns.named[n]) for n in names]


def chosen_measures(account: RowAccount, columns: Columns, dataset: Dataset) -> list[str]:
    names = list(columns.measures)
    if dataset.several_measures and (condition := dataset.conditions.get(MEASURE)):
        chosen = choose_labels(account, names, MEASURE, condition, dataset.exact_labels)
        if not chosen.any():
            raise DataError("`where` leaves no measure. Keep at least one.")
        return [name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen]
    return names
