"""The rows, labels and measures that a dataset asks for."""

import numpy as np

from ..errors import DataError
from ..model.names import MEASURE, PERIOD
from .account import RowAccount
from .caps import MAX_GROUPS
from .clean.duplicates import sample_namer
from .clean.filters import apply_where, labels_meeting
from .clean.labelling import BLANK, Labels, label_cells, read_labels
from .clean.timeline import Timeline
from .clean.units import target_units, unit_labels
from .groups.partition import check_group_count
from .notation import is_error, quoted
from .roles.codes import is_control
from .roles.conventions import Role
from .roles.lookup import Columns, made_labels
from .roles.ownership import Ownership
from .table import Cells
from .tripwires.quality_control import check_controls


def select_rows(account: RowAccount, columns: Columns) -> None:
    """Keep the rows that are samples, and that `where` asks for."""
    account.notes += account.table.notes
    account.sample_name = sample_namer(columns)
    for omitted in account.table.left_out:
        account.leave_out(omitted)
    apply_where(account, columns)
    if columns.portal:
        account.reading["layout"] = "Water Quality Portal"
    if (activity := columns.portal.get("activity")) in columns.profile.findings:
        controls = account.table.cells(activity).where(lambda text: is_control(text, is_type=True))
        if (account.kept & ~controls).any():  # or else they are what was asked for
            account.exclude(controls, "a blank or other quality control, not a sample")
    check_controls(account, columns)


def select_measures(account: RowAccount, columns: Columns) -> list[str]:
    """List the measures that `where` keeps."""
    names, dataset = list(columns.measures), columns.dataset
    if dataset.several_measures and (condition := dataset.conditions.get(MEASURE)):
        chosen = labels_meeting(account, "where", MEASURE, names, condition, dataset.exact_labels)
        if not (names := [names[at] for at in np.flatnonzero(chosen)]):
            raise DataError("`where` leaves no measure. Keep at least one.")
    return names


def group_labels(
    account: RowAccount, columns: Columns, ownership: Ownership, timeline: Timeline | None
) -> list[Labels]:
    """Return the labels that form groups, with that of `compare` last.

    The label `measure` only holds its place here, as each row has a value of every measure.
    """
    dataset, (measure, value) = columns.dataset, next(iter(columns.measures.items()))
    names = dict.fromkeys([*dataset.by, *made_labels(dataset), *filter(None, [dataset.compare])])
    metadata = ownership.metadata(value)
    units = metadata.of(Role.UNIT) if len(columns.measures) == 1 else []
    labels: dict[str, Labels] = {}
    # Units come last, as the unit that a row is converted to may depend on its other labels.
    for name in sorted(names, key=lambda name: columns.find(name) in units):
        if (column := columns.find(name)) in units:
            targets = target_units(account, dataset, measure, [*labels.values()], [measure])
            cells = unit_labels(account.table, column, metadata, targets)
            labels[name] = read_key(account, columns, column, cells)
        elif column is not None:
            labels[name] = read_key(account, columns, column)
    if dataset.several_measures:
        labels[MEASURE] = Labels(MEASURE, [""], np.broadcast_to(np.int64(0), len(account.kept)))
    if timeline and (periods := timeline.periods):
        labels[PERIOD] = periods
        if condition := dataset.conditions.get(PERIOD):
            chosen = labels_meeting(account, "where", PERIOD, periods.names, condition, exact=False)
            account.pass_over(~chosen[periods.codes], f"the period is not {condition}")
    return [labels[name] for name in sorted(names, key=lambda name: name == dataset.compare)]


def read_key(
    account: RowAccount, columns: Columns, column: int, cells: Cells | None = None
) -> Labels:
    """Read a column that places rows. An empty label makes a group, but no stratum or side."""
    exact, title = columns.dataset.exact_labels, account.table.name(column)
    cells = cells or label_cells(account, column, exact)
    if column in columns.grouping:
        # Ten times over, to leave room for spellings that will be merged.
        check_group_count(np.count_nonzero(np.bincount(cells.codes[account.kept])), 10 * MAX_GROUPS)
    reason = f"a spreadsheet error in {quoted(title)}"
    account.unplaceable_at(cells.where(is_error), column, reason, "Repair the formula.")
    blank = ~cells.where(bool) & account.kept
    forms_group = column in map(columns.find, columns.dataset.by)
    # It is no news that pH has no fraction and no unit.
    is_usual = column in (*columns.portal.values(), *columns.profile.having(Role.UNIT))
    if blank.any() and not (forms_group and is_usual):
        group = BLANK if forms_group else None
        account.note("missing_labels", column=title, rows=account.name(blank), group=group)
    if not forms_group:
        account.exclude(blank, f"no label in {quoted(title)}")
    return read_labels(account, column, cells, exact)
