"""From a source to a dataset's groups, step by step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..model.messages import note
from ..model.names import PERIOD
from ..model.origins import Timespan
from ..model.samples import Bools, Group, Ints, Loaded, Sample, Source, withheld_periods
from .account import used_by
from .ambiguity import AmbiguityError
from .clean.gaps import doubtful_codes
from .clean.timeline import Timeline
from .design import renumbered
from .extent.header import TableSpec
from .groups.allocation import with_sample_ratios
from .groups.answers import by_answer
from .groups.comparisons import compare, match
from .groups.no_data import groups_without_data
from .groups.partition import Measures, divide
from .groups.split import sources_by_label
from .groups.thresholds import Thresholds
from .measures import read_measures
from .readers.file_types import read_table
from .readers.files import DataFile
from .roles.lookup import non_measurements, table_spec
from .selection import Selection, select
from .table import Table
from .tripwires.overlap import checked_for_overlap
from .working_table import WorkingTable, conventions_used

_FAULTS_SHOWN = 10


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
    """Return a source's groups, or raise a DataError that starts with its name."""
    try:
        return _load(WorkingTable(_table(dataset, data_file), dataset), data_file)
    except DataError as error:
        error.args = (f"{data_file.name}: {error}",)
        raise error.with_traceback(None) from None


def _table(dataset: Dataset, data_file: DataFile) -> Table:
    """Read the source's table, and run the query on it unless a database has done so."""
    if dataset.query is None or data_file.query is not None:
        return checked_for_overlap(read_table(data_file, dataset, table_spec(dataset)), dataset)
    from .query import queried

    # The manifest's names are those of the query's columns, not the file's.
    table = checked_for_overlap(read_table(data_file, dataset, TableSpec(None)), dataset)
    return queried(table, dataset.query, dataset, data_file)


def _load(data: WorkingTable, data_file: DataFile) -> Loaded:
    selection, measures = _read(data)
    groups = _grouped(data, selection, measures)

    # The rows in use are now known. Finish the groups, and the account of the source.
    forks = [measure.data for measure in measures.values()]
    used, timeline = used_by(forks), selection.timeline
    withheld = withheld_periods(groups) if data.keys.period else ()
    span = timeline.span(used, selection.rows, withheld) if timeline else None
    groups = [renumbered(group, selection.design) for group in _finished(data, groups, span)]
    thresholds = Thresholds(data, data_file, selection.levels[0].keys, measures)
    groups = thresholds.applied_to(by_answer(data, measures, groups))
    _note_gaps(data, timeline, used, selection.rows)
    source = _source(data, measures, data_file, span)
    parts = sources_by_label(data, selection, forks, source) if data.keys.split else {}
    return Loaded(source, tuple(groups), parts)


def _read(data: WorkingTable) -> tuple[Selection, Measures]:
    """Read the values that are asked for, and stop for all that the tripwires have found."""
    try:
        selection = select(data)
        measures = read_measures(data, selection)
        if data.keys.missing:
            used = used_by(measure.data for measure in measures.values())
            for name in non_measurements(data.keys):
                doubtful_codes(data, data.columns.named[name], used)
    except DataError as error:
        if not data.ambiguities:
            raise
        raise AmbiguityError(data.ambiguities.values(), data.keys, str(error)) from None
    if data.ambiguities:
        raise AmbiguityError(data.ambiguities.values(), data.keys)
    return selection, measures


def _grouped(data: WorkingTable, selection: Selection, measures: Measures) -> list[Group]:
    """Divide the values into groups with their baselines, and leave out the rows that none uses."""
    keys, levels = data.keys, selection.levels
    groups = divide(data, measures, levels, selection.periods)
    arms = [group for group in groups if len(group.labels) == len(levels[0].keys)]
    timeline, ever = selection.timeline, selection.rows_ever
    for level in levels:
        groups += groups_without_data(data, groups, level.keys, measures, timeline, ever)
    if keys.compare is not None:
        groups = compare(data, groups, selection.periods)
        _exclude_unused(measures, groups, "nothing to compare with", "nothing_to_compare")
    if keys.pair_by is not None:
        groups = [match(data, group, selection.design["subjects"]) for group in groups]
        _exclude_unused(measures, groups, "no partner on the other side", "unmatched")
    _withhold(data, measures, groups)
    return groups if keys.allocation is None else with_sample_ratios(data, groups, arms)


def _exclude_unused(measures: Measures, groups: list[Group], reason: str, code: str = "") -> None:
    """Exclude the rows that none of these groups uses, and add the note of this `code`, if any."""
    columns = next(iter(measures.values())).data.columns
    used = {
        (n, level): np.zeros_like(m.data.kept) for n, m in measures.items() for level in m.wholes
    }
    samples = {}  # a baseline that several groups share is gone through once
    for group in (group for group in groups if not group.silent):
        samples[id(group.sample)] = group.labels, group.sample
        if group.baseline:
            compared = list(group.labels)[-1]  # which may be the measure
            labels = group.labels | {compared: str(group.baseline_label)}
            samples[id(group.baseline)] = labels, group.baseline
    for labels, sample in samples.values():
        used[columns.measure_of(labels), len(labels)][sample.rows] = True
    for name, measure in measures.items():
        data, unused = measure.data, measure.data.kept.copy()
        for level in measure.wholes:  # a duplicate is used if the row it went into is
            unused &= ~used[name, level][measure.merged_into.get(level, slice(None))]
        if code and unused.any():
            data.note(code, rows=data.name(unused), count=int(unused.sum()))
        data.exclude(unused, reason)


def _withhold(data: WorkingTable, measures: Measures, groups: list[Group]) -> None:
    """Account for the groups that a bad cell spoils. If that is all of them, the dataset fails."""
    if not (spoilt := [group for group in groups if group.withheld and not group.silent]):
        return
    sound = [group for group in groups if not group.withheld]
    accounts = [*(measure.data for measure in measures.values()), data]
    lines = (line for each in accounts for line in each.describe(each.faults, remedies=not sound))
    faults = list(dict.fromkeys(lines))
    if not sound:
        raise DataError("\n".join(faults[:_FAULTS_SHOWN]))
    names = [" · ".join(group.key) or "overall" for group in spoilt]
    data.notes.insert(0, note("groups_withheld", groups=names, faults=faults))
    _exclude_unused(measures, sound, "in a group whose results are withheld")


def _finished(data: WorkingTable, groups: list[Group], span: Timespan | None) -> Iterator[Group]:
    """Yield the groups in the report's order, with row numbers and notes on incomplete periods."""
    incomplete = {
        period.label: note("incomplete_period", period=period, first=span.first, last=span.last)
        for period in (span.periods if span else ())
        if span and not period.complete
    }
    for group in sorted(groups, key=lambda group: (-len(group.labels), group.silent)):
        samples = (each.take(slice(0)) if group.withheld else each for each in group.samples)
        sample, *others = (_numbered(each, data.table.rows) for each in samples)
        earlier = group.baseline_label if data.keys.compare == PERIOD else None
        periods = () if group.silent else (group.labels.get(PERIOD), earlier)
        notes = (*group.notes, *(incomplete[period] for period in periods if period in incomplete))
        yield replace(group, sample=sample, baseline=next(iter(others), None), notes=notes)


def _numbered(sample: Sample, numbers: Ints) -> Sample:
    """Turn positions in the table into the row numbers that the user sees."""
    is_whole = sample.counts is None and len(sample.values) == len(numbers)
    return replace(sample, rows=numbers if is_whole else numbers[sample.columns["rows"]])


def _note_gaps(data: WorkingTable, timeline: Timeline | None, used: Bools, selected: Bools) -> None:
    """Note blank rows after the latest value under `last`, and within a series under `block`."""
    if isinstance(data.keys.last, str) and timeline:
        days = timeline.times.astype("datetime64[D]")
        if later := int((selected & (days > days[used].max())).sum()):
            data.note("blank_tail", count=later, last=str(days[used].max()))
    if data.keys.block is not None:
        after_first = np.logical_or.accumulate(used)
        before_last = np.logical_or.accumulate(used[::-1])[::-1]
        if (gaps := selected & after_first & before_last & ~used).any():
            data.note("gaps_in_series", rows=data.name(gaps))


def _source(
    data: WorkingTable, measures: Measures, file: DataFile, span: Timespan | None
) -> Source:
    """Close the account, and return how the file was understood."""
    table, reading = data.table, data.reading
    forks = {name: measure.data for name, measure in measures.items()}
    data.notes += conventions_used(reading)
    left_out = {name: dict(counts) for name, fork in forks.items() if (counts := fork.counts())}
    if left_out and len(measures) > 1:
        sizes = {
            n: sum(each.sample.size for each in m.wholes.values()) for n, m in measures.items()
        }
        empty = [name for name, fork in forks.items() if not (sizes[name] or fork.faults)]
        data.note("cells_left_out", caution=bool(empty), measures=left_out, empty=empty)
    if data.unplaced or any(fork.skipped for fork in forks.values()):
        data.note("unusable_rows")
    rows = data.close([*forks.values()])
    titles = dict.fromkeys(table.name(data.columns.measures[name]) for name in measures)
    column = ", ".join(titles) if any(table.header) else "value"
    return Source(file.name, file.sha256, column, rows, reading, (*data.notes,), table.parts, span)
