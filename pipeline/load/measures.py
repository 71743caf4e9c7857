"""One measure of a dataset: from its columns to a sample of all its rows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..manifest.values import Condition
from ..model.samples import Bools, Floats, Group, Sample
from .beside import own_units
from .clean.duplicates import Duplicates
from .clean.filters import rows_meeting, within
from .clean.labelling import replaced_in, texts_in
from .clean.numbers import read_frequencies
from .clean.results import Results, read_results
from .clean.unit_names import unit_key
from .clean.units import convert, convertible, target_units
from .design import design_columns, read_covariates, without_repeats
from .groups.answers import asks_every_answer, commonest_first, exclude_unanswered, read_answers
from .groups.partition import Measures, MeasureValues, Partition
from .roles import titles
from .selection import Selection
from .table import Cells
from .tripwires.pooling import check_overall, check_sizes, check_subjects
from .tripwires.quality_control import check_duplicates, check_sample_names
from .tripwires.totals import check_totals
from .tripwires.units import (
    check_one_scale,
    check_percent,
    check_second_units,
    check_units,
    check_unstated_unit,
)
from .tripwires.weights import check_weights
from .working_table import WorkingTable


def read_measures(data: WorkingTable, selection: Selection) -> Measures:
    """Run the tripwires on the table's rows, and read each measure with a separate account."""
    shared: dict[str, Any] = design_columns(data, selection.design)
    if timeline := selection.timeline:
        data.refuse(*timeline.unreadable(), skip="suggested")  # now that each row's group is known
        shared["times"] = timeline.times
    if data.sample_name:
        shared["names"] = data.sample_name(data.table.positions)
    check_weights(data)
    apart = check_subjects(data, selection.levels[0])
    check_overall(data, selection.levels[-1])
    duplicates = Duplicates(data, check_duplicates(data, apart))
    check_sample_names(data, duplicates.labels, selection.levels, selection.design.values())
    reader = _MeasureReader(selection, apart, duplicates, shared, {})
    return {name: reader.read(data.for_measure(name), name) for name in selection.measures}


@dataclass(frozen=True)
class _MeasureReader:
    selection: Selection
    apart: Partition  # the groups as they will be once the tripwires so far are settled
    duplicates: Duplicates
    shared: dict[str, Any]  # the columns of a sample that all measures have
    scales: dict[Hashable, set[str]]  # the units that each number of the manifest has met so far

    def read(self, data: WorkingTable, name: str) -> MeasureValues:
        keys, column, groups = data.keys, data.columns.measures[name], self.selection.levels[0]
        units, widest = _value_units(data, name), self.selection.levels[-1]
        answers, nowhere = None, np.zeros_like(data.kept)
        if asks_every_answer(data, column):
            answers = read_answers(data, column)
            results = Results(answers.codes.astype(np.float64), nowhere, nowhere)
        elif keys.success and not keys.success.bounds:
            exclude_unanswered(data, column)
            counted = rows_meeting(data, "success", column, keys.success)
            results = Results(counted.astype(np.float64), nowhere, nowhere)
        else:
            results = read_results(data, column, data.ownership.metadata(column), units)
            apart = check_sizes(data, self.apart, column, results.values)
            check_units(data, apart, column, results, self.shared.get("times"))
            self._check_scales(data, name, results)
        paired, paired_unit = _paired(data, column, results, units, widest)
        trials = _trials(data, column, results) if keys.trials else None
        weights = _weights(data, keys.weights, widest) if keys.weights else None
        counts = _positive(data, keys.count, "count") if keys.count else None
        if counts is not None:
            check_totals(data, data.columns.named[str(keys.count)], counts)
        kinds, own = read_covariates(data, results, widest)
        if keys.trials != data.columns.dataset.trials:  # which are what a survey's strata count
            own |= design_columns(data, self.selection.design)
        sample = Sample(
            results.values,
            data.table.positions,
            paired,
            detected=~results.below if results.below.any() else None,
            overrange=results.above if results.above.any() else None,
            weights=weights,
            counts=None if counts is None else counts.astype(np.int64),
            **self.shared | own,
        ).take(slice(None) if data.kept.all() else data.kept)
        wholes, merges = {}, {}
        for level in self.selection.levels:
            # The widest level merges all that any other does, so only its notes are kept.
            noting = data if level is widest else data.for_trial(None)
            merged, into = self.duplicates.merge(noting, sample, level.group_of)
            if into is not None:
                merges[len(level.keys)] = into
                merged = without_repeats(merged, into, self.selection.design)
            if answers is not None or (keys.success and not keys.success.bounds):
                rules = ("first",) if answers else ("first", "max")  # words have no mean
                if into is not None and keys.duplicates not in rules:
                    reason, remedy = "a second answer for one sample", 'Set duplicates = "first".'
                    data.refuse(results.values != results.values[into], column, reason, remedy)
            else:
                merged = _as_counted(data, merged, column, trials)
            wholes[len(level.keys)] = Group(
                merged, matched=bool(keys.pair_by), paired_unit=paired_unit, covariates=kinds
            )
        named = commonest_first(answers, wholes[len(groups.keys)].sample) if answers else {}
        return MeasureValues(data, wholes, results.units, results.stated, merges, named)

    def _check_scales(self, data: WorkingTable, name: str, results: Results) -> None:
        """Stop where a bound on the values, or one `limit`, is in no one unit."""
        keys, setter = data.keys, data.columns.dataset.set_by("success", name)
        column = data.columns.measures[name]
        for key in ("detected", "censored"):
            condition = data.ownership.conditions(key, column).get(column)
            if results.stated and condition and any(condition.bounds.values()):
                found = texts_in(results.stated, data.kept)
                check_one_scale(f"A bound of `{key}`", found, "Mark those rows in a column.")
        uses: dict[tuple[str, str | None], Bools] = {}
        if keys.success and any(keys.success.bounds.values()):
            check_percent(data, column, keys.success.bounds.values(), "bound")
            uses["A bound of `success`", setter] = data.kept
        if isinstance(keys.limit, float):
            uses["`limit`", None] = results.below & (results.values == keys.limit)
        for topic, rows in uses.items():
            units = self.scales.setdefault(topic, set())
            units.update(texts_in(results.units, rows) if results.units else ())
            check_one_scale(topic[0], units, "Say which with `unit`.")
            if keys.unit == "%" and keys.has_outcomes:  # it may be the share's, or the values'
                remedy = "Leave `unit` out, and write any threshold as a fraction of one."
                check_one_scale(topic[0], [*units, "%"], remedy)


def _value_units(data: WorkingTable, measure: str) -> Cells | None:
    """Return the units that `unit` asks of a measure's values, unless it is that of a share."""
    keys = data.keys
    is_share = keys.has_outcomes and (keys.unit == "%" or not keys.success)
    return None if is_share else target_units(data, measure)


def _paired(
    data: WorkingTable, column: int, first: Results, units: Cells | None, widest: Partition
) -> tuple[Floats | None, str | None]:
    """Return the values of `paired_with`, and their unit if they have but one."""
    if (other := data.columns.find(data.keys.paired_with)) is None:
        return None, None
    # A difference needs one unit. In a ratio or a slope, the columns may differ.
    is_difference = any(each.paired and each.unit == "same" for each in data.keys.definitions())
    are_compared = any(each.compares_pairs for each in data.keys.definitions())
    metadata, targets = data.ownership.metadata(other, is_second=True), None
    shared = data.ownership.metadata(column).named.get("unit_column")
    # The units of a "result" are not those of the depth or the flow beside it.
    is_result, is_other_result = (titles.is_result(data.table.header[at]) for at in (column, other))
    is_shared = are_compared or is_other_result or not is_result
    if shared is not None and is_shared and not own_units(data, other):
        metadata.named["unit_column"], targets = shared, units
    targets = first.units if is_difference else targets
    second = read_results(data, other, metadata, targets)
    stated, is_ratio = second.units, are_compared and targets is None
    if is_ratio and units and stated and first.stated:
        # Units that cancel in the file must still do so. Others make a rate, such as mg per kg.
        cancelling = widest.group_of[data.kept & _alike(stated, first.stated)]
        rows = np.isin(widest.group_of, cancelling)
        targets = replaced_in(stated, rows, convertible(stated, first.units))
        stated = convert(data, second.values, stated, targets, other)
    for results, source in ((first, column), (second, other)):
        reason = f"a value in {data.title(source)} known only by a limit"
        remedy = "Paired statistics need both values measured."
        data.refuse(results.below, source, reason, remedy, skip="allowed")
        data.refuse(results.above, source, reason, remedy)
    if second.stated is None:
        check_unstated_unit(data, widest, other, second.values, first, alike=are_compared)
    elif first.stated is None and is_difference:
        check_unstated_unit(data, widest, column, first.values, second, alike=True)
    found = texts_in(stated, data.kept) if stated else []
    if stated and len(found) > 1:
        check_second_units(data, widest, other, stated)
    return second.values, (found[0] or None) if len(found) == 1 else None


def _alike(one: Cells, other: Cells) -> Bools:
    """Return the rows in which two columns state the same unit."""
    left, right = (np.array([unit_key(u)[0] for u in each.texts()]) for each in (one, other))
    alike: Bools = left[one.codes] == right[other.codes]
    return alike


def _positive(data: WorkingTable, name: str, noun: str) -> Floats:
    values = read_frequencies(data, name, noun)
    data.exclude(values == 0, f"a {noun} of zero")
    return values


def _weights(data: WorkingTable, name: str, widest: Partition) -> Floats:
    weights, column = _positive(data, name, "weight"), data.columns.named[name]
    if units := own_units(data, column):  # as those of an area or a flow
        check_second_units(data, widest, column, units)
    return weights


def _trials(data: WorkingTable, column: int, events: Results) -> Floats:
    trials = read_frequencies(data, name := str(data.keys.trials), "number of trials")
    sound = (events.values % 1 == 0) & (events.values >= 0) & (events.values <= trials)
    reason = f"not a whole number of events from 0 to {data.title(data.columns.named[name])}"
    remedy = "Correct the events or the trials."
    data.refuse(~sound | events.below | events.above, column, reason, remedy)
    data.exclude(trials == 0, "no trials")
    return trials


def _as_counted(data: WorkingTable, sample: Sample, column: int, trials: Floats | None) -> Sample:
    """Return what the statistics take: events, outcomes, or the values themselves."""
    if trials is not None:
        return _as_events(sample, trials[sample.rows])
    if success := data.keys.success:
        allowed = rows_meeting(data, "success", column, Condition(none_of=success.none_of))
        return _as_outcomes(sample, success, allowed[sample.rows])
    _refuse_outside_domain(data, sample, column)
    return sample


def _refuse_outside_domain(data: WorkingTable, sample: Sample, column: int) -> None:
    for statistic in data.keys.definitions():
        remedy = (
            'Give each row its outcome, say with `success` what counts, or choose "mean".'
            if statistic.binary
            else "If it is a non-detect, write it with its limit, as in <0.5; otherwise choose a"
            " statistic such as the mean or the median."
        )
        outside = np.zeros(len(data.kept), np.bool_)
        outside[sample.columns["rows"][~statistic.domain.admits(sample.values)]] = True
        reason = f"the {statistic.label} needs {statistic.domain.words}"
        data.refuse(outside, column, reason, remedy)


def _as_outcomes(sample: Sample, success: Condition, allowed: Bools) -> Sample:
    """Return ones and zeros. A limit that straddles the cut-off gives a 1 that is not detected."""
    nowhere = np.zeros(len(sample.values), np.bool_)
    below = nowhere if sample.detected is None else ~sample.detected
    above = nowhere if sample.overrange is None else sample.overrange
    inside, unknown = within(success, sample.values, below, above)
    unknown &= allowed
    values = (allowed & (inside | unknown)).astype(np.float64)
    detected = ~unknown if unknown.any() else None
    return replace(sample, values=values, detected=detected, overrange=None)


def _as_events(sample: Sample, trials: Floats) -> Sample:
    """Make two rows of each: its events as ones, and its other trials as zeros."""
    counts = np.column_stack([sample.values, trials - sample.values]).ravel().astype(np.int64)
    doubled = sample.take(np.repeat(np.arange(len(trials)), 2))
    counts *= 1 if doubled.counts is None else doubled.counts
    return replace(doubled, values=np.tile([1.0, 0.0], len(trials)), counts=counts).take(counts > 0)
