"""From a source to a dataset's groups, step by step."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.messages import Note, note
from ..model.samples import Group, Ints, Loaded, Sample, Source
from .account import RowAccount, used_by
from .allocation import with_sample_ratios
from .ambiguity import AmbiguityError
from .answers import by_answer
from .clean.checks import note_gaps
from .clean.duplicates import Duplicates
from .clean.labelling import Labels
from .clean.periods import Timeline, period_notes
from .comparisons import Sides, compare, match
from .extent.header import Wanted
from .groups import (
    Subset,
    check_poolable,
    levels_of,
    partition,
    read_key,
    subsets_of,
    whole_design,
    with_own_codes,
)
from .measures import Measured, MeasureReader
from .readers.files import DataFile
from .readers.formats import read_table
from .roles.lookup import PERIOD, Columns, find_columns, made_labels, wanted_by
from .roles.ownership import Ownership
from .selection import chosen_measures, group_labels, keep_last, select
from .silence import blank_series, expected_series, silent_groups
from .split import sources_by_label
from .table import Table
from .thresholds import with_thresholds
from .tripwires.overlap import checked_for_overlap
from .tripwires.pooling import Pooling, subjects_of
from .tripwires.quality_control import check_duplicates, marked_duplicates
from .tripwires.weights import check_weights

_FAULTS_SHOWN = 10
_USED_UNASKED = (
    "qualifiers",
    "detects marked in",
    "values over a limit",
    "detection limits",
    "units",
    "units converted",
    "empty dates",
)


def load(dataset: Dataset, data_file: DataFile) -> Loaded:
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
        return checked_for_overlap(read_table(data_file, dataset, wanted_by(dataset)), dataset)
    from .query import queried

    # The manifest's names are those of the query's columns, not the file's.
    table = checked_for_overlap(read_table(data_file, dataset, Wanted(None)), dataset)
    return queried(table, dataset.query, dataset, data_file)


def _load(dataset: Dataset, data_file: DataFile, account: RowAccount) -> Loaded:
    table = account.table
    columns = find_columns(table, dataset)
    timeline = select(account, columns, dataset)
    ownership = Ownership(columns, dataset)

    labels, titles = group_labels(account, columns, ownership, dataset, timeline)
    names = chosen_measures(account, columns, dataset)
    levels = levels_of(labels, columns, dataset)
    expected = [
        series
        for keys in levels
        for series in expected_series(account.kept, keys, names, columns, dataset, timeline)
    ]
    keep_last(account, timeline, dataset)
    selected = account.kept.copy()
    design = _read_design(account, columns, dataset)
    groups, *pooled = (partition(keys, account.kept, len(names)) for keys in levels)

    check_weights(account, columns)
    pooling = Pooling(account, columns, dataset, groups, subjects_of(columns))
    pooling.check_subjects()
    check_duplicates(account, columns, dataset, pooling.groups.group_of)
    duplicates = Duplicates(account, columns, marked_duplicates(account, columns))
    shared = _shared_columns(account, timeline, design) | whole_design(columns, dataset)
    reader = MeasureReader(columns, ownership, duplicates, groups, pooling, shared)
    measures = [reader.read(name, dataset, account.fork()) for name in names]
    if account.ambiguities:
        raise AmbiguityError(account.ambiguities.values(), dataset)

    own, *overall = (
        _in_order([subsets_of(each, level, titles) for each in measures], dataset, timeline)
        for level in (groups, *pooled)
    )
    if not own:
        raise DataError(_nothing_to_use(account, measures))
    if overall:
        check_poolable(own)
    subsets = [*own, *chain(*overall)]
    sides: list[Sides] = [(subset,) for subset in subsets]
    if dataset.compare is not None:
        sides = compare(subsets, titles[-1], dataset, _periods(timeline))
        _exclude_unused(measures, sides, "nothing to compare with", "nothing_to_compare")
    if (subjects := columns.find(dataset.pair_by)) is not None:
        sides = [match(both, design["subjects"], subjects) for both in sides]
        _exclude_unused(measures, sides, "no partner on the other side", "unmatched")
    _withhold(account, measures, sides)

    used = used_by(measured.account for measured in measures)
    span = timeline.span(used, selected) if timeline else None
    incomplete = period_notes(span)
    finished = [_group(both, account, design, dataset, incomplete) for both in sides]
    finished = with_sample_ratios(finished, own, account, dataset)
    expected = expected or blank_series(groups.labels, subsets, names, dataset)
    finished += silent_groups(expected, subsets, finished, dataset, span)
    finished.sort(key=lambda group: -len(group.labels))  # the overall results come last
    finished = by_answer(finished, {each.name: each.answers for each in measures}, dataset)
    finished = with_thresholds(finished, account, columns, groups, data_file)
    if isinstance(dataset.last, str) and timeline and used.any():
        days = timeline.times.astype("datetime64[D]")
        if later := int((selected & (days > days[used].max())).sum()):
            account.note("blank_tail", count=later, last=str(days[used].max()))
    if dataset.block is not None:
        note_gaps(account, selected & ~used, finished)
    _note_reading(account, measures, columns)
    rows = account.close([measured.account for measured in measures])
    name = ", ".join(dict.fromkeys(table.name(columns.measures[name]) for name in names))
    source = Source(
        data_file.name,
        data_file.sha256,
        name if any(table.header) else "value",
        rows,
        account.reading,
        tuple(account.notes),
        parts=table.parts,
        span=span,
    )
    if dataset.split is None:
        return Loaded(source, tuple(finished))
    accounts, column = [account, *(each.account for each in measures)], columns.named[dataset.split]
    by_label = sources_by_label(source, labels[0], column, accounts, timeline, dataset)
    return Loaded(source, tuple(finished), by_label)


def _read_design(account: RowAccount, columns: Columns, dataset: Dataset) -> dict[str, Labels]:
    names = {"clusters": dataset.cluster, "strata": dataset.strata, "subjects": dataset.pair_by}
    return {
        field: read_key(account, columns.named[name], columns, dataset)
        for field, name in names.items()
        if name is not None
    }


def _shared_columns(
    account: RowAccount, timeline: Timeline | None, design: dict[str, Labels]
) -> dict[str, Any]:
    shared: dict[str, Any] = {f: labels.codes for f, labels in design.items() if f != "subjects"}
    if timeline is not None:
        shared["times"] = timeline.times
    if account.sample_name is not None:
        shared["names"] = account.sample_name(np.arange(len(account.kept)))
    return shared


def _periods(timeline: Timeline | None) -> list[str]:
    return timeline.periods.texts() if timeline and timeline.periods else []


def _in_order(
    by_measure: list[dict[int, Subset]], dataset: Dataset, timeline: Timeline | None
) -> list[Subset]:
    """Put the groups in order of appearance, each with its measures, and periods in theirs."""
    order = dict.fromkeys(group for subsets in by_measure for group in subsets)
    subsets = [own[group] for group in order for own in by_measure if group in own]
    if not (made := made_labels(dataset)) or not subsets:
        return subsets
    first = min(map(list(subsets[0].labels).index, made))
    known = [(PERIOD, label) for label in _periods(timeline)]
    known += [(MEASURE, each.measured.name) for own in by_measure for each in own.values()]
    ranks: dict[object, int] = {key: at for at, key in enumerate(dict.fromkeys(known))}

    def rank(subset: Subset) -> list[int]:
        labels = list(subset.labels.items())
        keys = (tuple(labels[:first]), *labels[first:])
        return [ranks.setdefault(key, len(ranks)) for key in keys]

    return sorted(subsets, key=rank)


def _exclude_unused(
    measures: list[Measured], sides: list[Sides], reason: str, code: str | None = None
) -> None:
    """Account for the rows that none of these groups holds."""
    used = {measured.name: np.zeros_like(measured.account.kept) for measured in measures}
    for subset in {id(subset): subset for both in sides for subset in both}.values():
        used[subset.measured.name][subset.sample.rows] = True
    for measured in measures:
        own, account = used[measured.name], measured.account
        unused = account.kept & ~(own if measured.stands_for is None else own[measured.stands_for])
        if unused.any() and code:
            account.note(code, rows=account.name(unused), count=int(unused.sum()))
        account.exclude(unused, reason)


def _withhold(account: RowAccount, measures: list[Measured], sides: list[Sides]) -> None:
    """A bad cell spoils the groups that need it. If that is all of them, the dataset fails."""
    spoilt = [both for both in sides if any(side.faults for side in both)]
    if not spoilt:
        return
    lines = [line for each in measures for line in each.account.describe(each.account.faults)]
    # Faults of a whole group, such as two units, are in no account of rows.
    lines += (line for both in spoilt for side in both for line in side.own_faults)
    faults = list(dict.fromkeys(lines))[:_FAULTS_SHOWN]
    if len(spoilt) == len(sides):
        raise DataError("\n".join(faults))
    groups = [" · ".join(both[0].labels.values()) or "overall" for both in spoilt]
    cells = (x for each in measures for x in each.account.describe(each.account.faults, False))
    account.notes.insert(0, note("groups_withheld", groups=groups, faults=[*dict.fromkeys(cells)]))
    sound = [both for both in sides if not any(side.faults for side in both)]
    _exclude_unused(measures, sound, "in a group whose results are withheld")


def _faults(sides: Sides) -> list[str]:
    return list(dict.fromkeys(line for side in sides for line in side.faults))


def _group(
    sides: Sides,
    account: RowAccount,
    design: dict[str, Labels],
    dataset: Dataset,
    incomplete: dict[str, Note],
) -> Group:
    faults = _faults(sides)
    samples = [side.sample.take(slice(0)) if faults else side.sample for side in sides]
    samples, names = with_own_codes(samples, design)
    sample, *baseline = (_numbered(each, account.table.rows) for each in samples)
    periods = dict.fromkeys(side.labels.get(PERIOD, "") for side in sides)
    return Group(
        sample,
        sides[0].labels,
        baseline[0] if baseline else None,
        [*sides[1].labels.values()][-1] if baseline else None,
        sides[0].unit,
        paired_unit=sides[0].measured.paired_unit,
        covariates=sides[0].measured.covariates,
        matched=dataset.pair_by is not None,
        withheld=note("withheld", faults=faults) if faults else None,
        skipped=sum(side.skipped for side in sides),
        notes=tuple(incomplete[period] for period in periods if period in incomplete),
        stratum_names=names.get("strata", ()),
        cluster_names=names.get("clusters", ()),
    )


def _numbered(sample: Sample, numbers: Ints) -> Sample:
    """Turn positions in the table into the numbers that the user sees."""
    assert sample.rows is not None
    if sample.counts is None and len(sample.rows) == len(numbers):
        return replace(sample, rows=numbers)
    return replace(sample, rows=numbers[sample.rows])


def _note_reading(account: RowAccount, measures: list[Measured], columns: Columns) -> None:
    if unasked := {key: account.reading[key] for key in _USED_UNASKED if key in account.reading}:
        account.note("columns_used", caution=False, reading=unasked)
    if len(measures) > 1:
        left_out = {each.name: dict(each.account.reasons()) for each in measures}
        if left_out := {name: reasons for name, reasons in left_out.items() if reasons}:
            empty = [
                each.name for each in measures if not (each.sample.size or each.account.faults)
            ]
            account.note("cells_left_out", caution=bool(empty), measures=left_out, empty=empty)


def _nothing_to_use(account: RowAccount, measures: list[Measured]) -> str:
    counts = account.reasons() + measures[0].account.reasons()
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
    return (
        f"No row has a value to use ({reasons or 'the table is empty below its header'})."
        " Check `column` and `where`, or export the data again."
    )
