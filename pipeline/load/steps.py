"""From a source to a dataset's groups, step by step."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..model.messages import note
from ..model.names import PERIOD
from ..model.origins import Timespan
from ..model.samples import Bools, Group, Loaded, Sample, Source
from .account import RowAccount, used_by
from .ambiguity import AmbiguityError
from .clean.labelling import Labels
from .clean.timeline import Timeline, read_timeline
from .design import read_design, renumbered
from .extent.header import TableSpec
from .groups.allocation import with_sample_ratios
from .groups.answers import by_answer
from .groups.comparisons import compare, match
from .groups.no_data import groups_without_data
from .groups.partition import MeasureValues, check_one_unit, divide, partition
from .groups.split import sources_by_label
from .groups.thresholds import Thresholds
from .measures import read_measures
from .readers.file_types import read_table
from .readers.files import DataFile
from .roles.lookup import Columns, find_columns, table_spec
from .roles.ownership import Ownership
from .selection import group_labels, select_measures, select_rows
from .table import Table
from .tripwires.overlap import checked_for_overlap

_FAULTS_SHOWN = 10
# The aspects of a reading that a convention decided, and that the first page therefore states.
_BY_CONVENTION = (
    *("qualifiers", "detects marked in", "values over a limit", "detection limits"),
    *("units", "units converted", "empty dates"),
)


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
    """Return a source's groups, or raise a DataError that starts with its name."""
    try:
        account = RowAccount(_table(dataset, data_file), dataset.skip_unusable)
        try:
            return _load(dataset, data_file, account)
        except DataError as error:
            if not account.ambiguities or isinstance(error, AmbiguityError):
                raise
            raise AmbiguityError(account.ambiguities.values(), dataset, str(error)) from None
    except DataError as error:
        error.args = (f"{data_file.name}: {error}",)
        raise error.with_traceback(None) from None


def _table(dataset: Dataset, data_file: DataFile) -> Table:
    if dataset.query is None or data_file.query is not None:
        return checked_for_overlap(read_table(data_file, dataset, table_spec(dataset)), dataset)
    from .query import queried

    # The manifest's names are those of the query's columns, not the file's.
    table = checked_for_overlap(read_table(data_file, dataset, TableSpec(None)), dataset)
    return queried(table, dataset.query, dataset, data_file)


def _load(dataset: Dataset, data_file: DataFile, account: RowAccount) -> Loaded:
    columns = find_columns(account.table, dataset)
    ownership = Ownership(columns)
    select_rows(account, columns)
    timeline = read_timeline(account, columns)
    labels = group_labels(account, columns, ownership, timeline)
    names = select_measures(account, columns)
    # `last` waits until the labels are read, so that a group which has lapsed is known.
    ever_selected = account.kept.copy()
    if timeline and timeline.earlier is not None:
        last = dataset.last
        time = last if isinstance(last, str) else f"{last} {dataset.period}{'s' * (last != 1)}"
        account.pass_over(timeline.earlier, f"before the last {time.removeprefix('1 ')}")
    selected = account.kept.copy()
    design = read_design(account, columns)
    levels = [partition(keys, account.kept, len(names)) for keys in _levels(labels, columns)]
    measures = read_measures(account, ownership, names, levels[0], design, timeline)
    if account.ambiguities:
        raise AmbiguityError(account.ambiguities.values(), dataset)

    periods = timeline.periods.names if timeline and timeline.periods else []
    finest, *overall = (divide(measures, level, dataset, periods) for level in levels)
    if not finest:
        counts = account.reasons() + measures[0].account.reasons()
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
        raise DataError(
            f"No row has a value to use ({reasons or 'the table is empty below its header'})."
            " Check `column` and `where`, or export the data again."
        )
    if overall:
        check_one_unit(finest, columns)
    groups = [*finest, *chain(*overall)]
    for level in levels:
        groups += groups_without_data(
            groups, level.keys, measures, columns, timeline, ever_selected
        )
    if dataset.compare is not None:
        groups = compare(groups, account, columns, periods)
        _exclude_unused(measures, groups, columns, "nothing to compare with", "nothing_to_compare")
    if dataset.pair_by is not None:
        subjects, column = design["subjects"], columns.named[dataset.pair_by]
        groups = [match(group, account, subjects, column) for group in groups]
        _exclude_unused(measures, groups, columns, "no partner on the other side", "unmatched")
    _withhold(account, measures, groups, columns)

    used = used_by(measure.account for measure in measures)
    span = timeline.span(used, selected) if timeline else None
    groups = _finished(groups, account.table, design, span, dataset)
    if dataset.allocation is not None:
        groups = with_sample_ratios(groups, finest, account, dataset)
    answers = {measure.name: measure.answers for measure in measures}
    groups = by_answer(groups, [answers[columns.measure_of(g.labels)] for g in groups], dataset)
    thresholds = Thresholds(account, columns, data_file, levels[0], measures[0].stated_units)
    groups = thresholds.applied_to(groups)
    _note_gaps(account, dataset, timeline, used, selected)
    source = _source(account, measures, columns, data_file, span)
    if dataset.split is None:
        return Loaded(source, tuple(groups))
    accounts = [account, *(measure.account for measure in measures)]
    by_label = sources_by_label(source, labels[0], columns, accounts, timeline)
    return Loaded(source, tuple(groups), by_label)


def _levels(labels: list[Labels], columns: Columns) -> list[list[Labels]]:
    """List the labels of the groups and, with `overall`, of each part's result and the whole's."""
    dataset = columns.dataset
    by = {columns.table.name(columns.named[name]) for name in dataset.by if name in columns.named}
    if not (dataset.overall and by):
        return [labels]
    others = [each for each in labels if each.title not in by]
    of_parts = [[labels[0], *others]] if dataset.split and len(by) > 1 else []
    return [labels, *of_parts, others]


def _exclude_unused(
    measures: list[MeasureValues],
    groups: list[Group],
    columns: Columns,
    reason: str,
    code: str | None = None,
) -> None:
    """Account for the rows that none of these groups uses, with a note if its code is given."""
    used = {measure.name: np.zeros_like(measure.account.kept) for measure in measures}
    samples = {}  # a baseline that several groups share is gone through once
    for group in (group for group in groups if not group.silent):
        other = (
            group.labels | {[*group.labels][-1]: str(group.baseline_label)}
            if group.baseline
            else {}
        )
        for labels, sample in zip((group.labels, other), group.samples, strict=False):
            samples[id(sample)] = columns.measure_of(labels), sample
    for name, sample in samples.values():
        used[name][sample.rows] = True
    for measure in measures:
        account, rows = measure.account, used[measure.name]
        unused = account.kept & ~(
            rows if measure.merged_into is None else rows[measure.merged_into]
        )
        if code and unused.any():
            account.note(code, rows=account.name(unused), count=int(unused.sum()))
        account.exclude(unused, reason)


def _withhold(
    account: RowAccount, measures: list[MeasureValues], groups: list[Group], columns: Columns
) -> None:
    """Account for the groups that a bad cell spoils. If that is all of them, the dataset fails."""
    if not (spoilt := [group for group in groups if group.withheld and not group.silent]):
        return
    sound = [group for group in groups if not group.withheld]
    accounts = [*(measure.account for measure in measures), account]
    lines = (line for each in accounts for line in each.describe(each.faults, remedies=not sound))
    faults = list(dict.fromkeys(lines))
    if not sound:
        raise DataError("\n".join(faults[:_FAULTS_SHOWN]))
    names = [" · ".join(group.key) or "overall" for group in spoilt]
    account.notes.insert(0, note("groups_withheld", groups=names, faults=faults))
    _exclude_unused(measures, sound, columns, "in a group whose results are withheld")


def _finished(
    groups: list[Group],
    table: Table,
    design: dict[str, Labels],
    span: Timespan | None,
    dataset: Dataset,
) -> list[Group]:
    """Return the groups as a report takes them, with empty ones and then overall ones last."""
    incomplete = {
        period.label: note("incomplete_period", period=period, first=span.first, last=span.last)
        for period in (span.periods if span else ())
        if span and not period.complete
    }
    finished = []
    for group in sorted(groups, key=lambda group: (-len(group.labels), group.silent)):
        sample, *others = (_numbered(each, table, bool(group.withheld)) for each in group.samples)
        periods = group.labels.get(PERIOD), dataset.compare == PERIOD and group.baseline_label
        notes = tuple(incomplete[p] for p in periods if p in incomplete and not group.silent)
        group = replace(group, sample=sample, baseline=next(iter(others), None), notes=notes)
        finished.append(renumbered(group, design))
    return finished


def _numbered(sample: Sample, table: Table, is_withheld: bool) -> Sample:
    """Turn positions in the table into the row numbers that the user sees."""
    if is_withheld or sample.rows is None:
        return sample.take(slice(0))
    is_whole = sample.counts is None and len(sample.rows) == len(table.rows)
    return replace(sample, rows=table.rows if is_whole else table.rows[sample.rows])


def _note_gaps(
    account: RowAccount, dataset: Dataset, timeline: Timeline | None, used: Bools, selected: Bools
) -> None:
    """Note blank rows after the latest value under `last`, and within a series under `block`."""
    if isinstance(dataset.last, str) and timeline:
        days = timeline.times.astype("datetime64[D]")
        if later := int((selected & (days > days[used].max())).sum()):
            account.note("blank_tail", count=later, last=str(days[used].max()))
    if dataset.block is not None:
        inside = np.logical_or.accumulate(used) & np.logical_or.accumulate(used[::-1])[::-1]
        if (gaps := selected & inside & ~used).any():
            account.note("gaps_in_series", rows=account.name(gaps))


def _source(
    account: RowAccount,
    measures: list[MeasureValues],
    columns: Columns,
    data_file: DataFile,
    span: Timespan | None,
) -> Source:
    """Close the account, and return how the file was understood."""
    table, reading = account.table, account.reading
    if decided := {aspect: reading[aspect] for aspect in _BY_CONVENTION if aspect in reading}:
        account.note("columns_used", caution=False, reading=decided)
    left_out = {
        each.name: dict(reasons) for each in measures if (reasons := each.account.reasons())
    }
    if left_out and len(measures) > 1:
        empty = [m.name for m in measures if not (m.whole.sample.size or m.account.faults)]
        account.note("cells_left_out", caution=bool(empty), measures=left_out, empty=empty)
    rows = account.close([measure.account for measure in measures])
    titles = dict.fromkeys(table.name(columns.measures[measure.name]) for measure in measures)
    column, notes = ", ".join(titles) if any(table.header) else "value", tuple(account.notes)
    return Source(data_file.name, data_file.sha256, column, rows, reading, notes, table.parts, span)
