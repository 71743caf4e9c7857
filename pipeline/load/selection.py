"""The rows, labels and measures that a dataset asks for."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..errors import DataError
from ..manifest.values import Condition
from ..model.names import MEASURE, PERIOD
from ..model.samples import Bools
from .beside import own_censoring, own_units
from .caps import MAX_GROUPS
from .clean.censoring import Censoring
from .clean.duplicates import sample_namer
from .clean.filters import apply_where, labels_meeting, why_unwanted, within
from .clean.gaps import without_gaps
from .clean.labelling import BLANK, Labels, label_cells, read_labels, texts_in
from .clean.numbers import read_numbers
from .clean.results import Results, read_results
from .clean.timeline import Timeline, apply_last, read_timeline
from .clean.units import convert, target_units, unit_labels
from .groups.partition import Partition, check_group_count, partition
from .notation import Kind, is_error
from .roles import Role
from .roles.codes import CONTROL_TYPE
from .roles.lookup import made_labels
from .table import Cells
from .tripwires.nondetects import check_missing_code
from .tripwires.quality_control import check_controls
from .tripwires.units import check_one_scale, check_percent
from .working_table import WorkingTable


@dataclass(frozen=True)
class Selection:
    measures: list[str]
    rows: Bools
    rows_ever: Bools  # with those before `last`, so that a lapsed group is known
    timeline: Timeline | None
    levels: list[Partition]  # the groups and, with `overall`, each part's result and the whole's
    design: dict[str, Labels]  # the clusters, the strata and the subjects, where there are any

    @property
    def periods(self) -> list[str]:
        return self.timeline.periods.names if self.timeline and self.timeline.periods else []


def select(data: WorkingTable) -> Selection:
    """Leave out the rows that are not asked for, and give each of the others its place."""
    keys = data.keys
    _select_rows(data)
    measures = _select_measures(data)
    timeline = read_timeline(data, measures)
    labels = _group_labels(data, timeline)
    rows_ever = data.kept.copy()
    if timeline:
        apply_last(data, timeline)
    rows = data.kept.copy()
    names = {"clusters": keys.cluster, "strata": keys.strata, "subjects": keys.pair_by}
    design = {part: read_key(data, data.columns.named[n]) for part, n in names.items() if n}
    if design.keys() >= {"clusters", "strata"} and data.kept.any():
        design["clusters"] = _nested(design["clusters"], design["strata"])
    levels = [partition(level, data.kept, len(measures)) for level in labels]
    return Selection(measures, rows, rows_ever, timeline, levels, design)


def _nested(clusters: Labels, strata: Labels) -> Labels:
    """Make two clusters of one label in two strata."""
    count = len(strata.names)
    pairs, codes = np.unique(clusters.codes * count + strata.codes, return_inverse=True)
    return Labels(clusters.title, [clusters.names[at] for at in pairs // count], codes)


def _select_rows(data: WorkingTable) -> None:
    """Keep the rows that are samples, and that `where` asks for."""
    data.notes += data.table.notes
    data.sample_name = sample_namer(data.columns)
    for omitted in data.table.left_out:
        if omitted.remedy:
            data.skip_or_fail(omitted.rows, omitted.cells, omitted.reason, omitted.remedy)
    apply_where(data)  # labels first, so that no number is read in a row that is not wanted
    for name, condition in data.keys.conditions.items():
        if condition.bounds and name in data.columns.named:
            _apply_bounds(data, data.columns.named[name], condition)
    if portal := data.columns.portal:
        data.reading["layout"] = "Water Quality Portal"
    if (activity := portal.get("activity")) in data.columns.profile.findings:
        controls = data.where(activity, CONTROL_TYPE.search)
        if (data.kept & ~controls).any():  # or else they are what `where` wants
            data.exclude(controls, "a blank or other quality control, not a sample")
    check_controls(data)


def _apply_bounds(data: WorkingTable, column: int, condition: Condition) -> None:
    """Keep the rows whose number meets a condition, with its flags and in the file's unit."""
    title = data.title(column)
    measure = next((name for name, at in data.columns.measures.items() if at == column), None)
    trial = data.for_trial(measure)
    if measure is None:
        numbers = read_numbers(data.table, column, data.keys, data.kept)
        own = own_censoring(trial, numbers)
        found = Results(numbers.values, own.below, own.above, own_units(data, column))
        unread = numbers.are(Kind.TEXT) | numbers.clashing
    else:
        found = _in_unit_of_file(trial, measure)
        unread = np.zeros_like(data.kept)
        check_percent(trial, column, condition.bounds.values(), "bound")
    for fault in trial.faults:
        rows = np.isin(data.table.positions, fault.positions)
        data.refuse_unplaced(rows, fault.column, fault.reason, fault.remedy)
    inside, unknown = within(condition, found.values, found.below, found.above)
    remedy = "Move the bound past a limit, write a number, or list the text under `missing`."
    reason = f"not known to be {condition} in {title}"
    data.refuse_unplaced((unknown | unread) & trial.kept, column, reason, remedy)
    data.exclude(np.isnan(found.values) | ~trial.kept, f"no value in {title}")
    if found.units and any(condition.bounds.values()):
        units, remedy = texts_in(found.units, data.kept), "Keep one, or select rows in a `query`."
        check_one_scale(f"The bound of `where` on {title}", units, remedy)
    data.exclude(~inside, why_unwanted(data.table.name(column), condition), unselected=True)
    if measure is None:
        check_missing_code(Censoring(data, numbers, own.metadata))


def _in_unit_of_file(trial: WorkingTable, measure: str) -> Results:
    """Read a measure as the file has it. One number for `limit` is in `unit`, and is converted."""
    column = trial.columns.measures[measure]
    metadata = trial.ownership.metadata(column)
    found = read_results(trial, column, metadata, None)
    if isinstance(trial.keys.limit, float) and found.units:
        spare = trial.for_trial(measure)
        wanted = read_results(spare, column, metadata, target_units(spare, measure))
        convert(spare, wanted.values, wanted.units or found.units, found.units, column)
        found.values[found.below] = wanted.values[found.below]
    return found


def _select_measures(data: WorkingTable) -> list[str]:
    """List the measures that `where` keeps."""
    names = list(data.columns.measures)
    if data.keys.several_measures and (condition := data.keys.conditions.get(MEASURE)):
        names = [*compress(names, labels_meeting(data, "where", MEASURE, names, condition))]
    if not names:
        raise DataError("`where` leaves no measure. Keep at least one.")
    return names


def _group_labels(data: WorkingTable, timeline: Timeline | None) -> list[list[Labels]]:
    """Return the labels of each level of groups.

    That of `compare` is last. `measure` only holds its place, as a row has a value of each.
    """
    columns, keys = data.columns, data.keys
    names = dict.fromkeys([*keys.by, *made_labels(keys), *filter(None, [keys.compare])])
    (measure, value), *other_measures = columns.measures.items()
    metadata = data.ownership.metadata(value)
    units = [] if other_measures else metadata.of(Role.UNIT)
    labels: dict[str, Labels] = {}
    in_table = {name: columns.named[name] for name in names if name in columns.named}
    for name, column in in_table.items():
        cells = None
        if column in units:
            cells = unit_labels(data.table, column, metadata, target_units(data, measure))
        key = read_key(data, column, cells)
        is_repeated = any(key.title == other.title for other in labels.values())
        labels[name] = replace(key, title=name) if is_repeated else key
    if keys.several_measures:
        labels[MEASURE] = Labels(MEASURE, [""], np.broadcast_to(np.int64(0), len(data.kept)))
    if timeline and timeline.periods:
        labels[PERIOD] = timeline.periods
    order = sorted(names, key=lambda name: name == keys.compare)
    levels = [order]
    if keys.overall and (by := [name for name in keys.by if name in in_table]):
        others = [name for name in order if name not in by]
        levels += [[keys.split, *others], others] if keys.split and len(by) > 1 else [others]
    return [[labels[name] for name in level] for level in levels]


def read_key(data: WorkingTable, column: int, cells: Cells | None = None) -> Labels:
    """Read a column that places rows. An empty label makes a group, but no stratum or side."""
    columns, title = data.columns, data.title(column)
    cells = cells or label_cells(data, column)
    if column in columns.grouping:
        # Ten times over, to leave room for spellings that will be merged.
        check_group_count(np.count_nonzero(np.bincount(cells.codes[data.kept])), 10 * MAX_GROUPS)
    reason = f"a spreadsheet error in {title}"
    data.refuse_unplaced(cells.where(is_error), column, reason, "Repair the formula.")
    forms_group = column in map(columns.find, data.keys.by)
    if not forms_group:  # a group shows its label as it is written
        cells = without_gaps(data, column, cells)
    blank = data.kept & ~cells.where(bool)
    # It is no news that pH has no fraction and no unit.
    is_usual = column in (*columns.portal.values(), *columns.profile.having(Role.UNIT))
    if blank.any() and not (forms_group and is_usual):
        name, group = data.table.name(column), BLANK if forms_group else None
        data.note("missing_labels", column=name, rows=data.name(blank), group=group)
    if not forms_group:
        data.exclude(blank, f"no label in {title}")
    return read_labels(data, column, cells)
