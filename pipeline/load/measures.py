"""One measure of a dataset: from its columns to a sample of all its rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..manifest import Dataset
from ..manifest.values import Condition
from ..model.names import MEASURE
from ..model.samples import Floats, Group, Sample
from .account import RowAccount
from .clean.duplicates import Duplicates
from .clean.filters import rows_meeting, within
from .clean.labelling import Labels, texts_in
from .clean.numbers import read_frequencies
from .clean.results import Results, read_results
from .clean.timeline import Timeline
from .clean.units import target_units
from .design import design_columns, read_covariates
from .groups.answers import asks_every_answer, commonest_first, exclude_unanswered, read_answers
from .groups.partition import MeasureValues, Partition
from .notation import quoted
from .roles.lookup import Columns
from .roles.ownership import Ownership
from .table import Cells
from .tripwires.pooling import Pooling
from .tripwires.quality_control import check_duplicates
from .tripwires.totals import check_totals
from .tripwires.weights import check_weights


def read_measures(
    account: RowAccount,
    ownership: Ownership,
    names: list[str],
    rows: Partition,
    design: dict[str, Labels],
    timeline: Timeline | None,
) -> list[MeasureValues]:
    """Run the tripwires on the table's rows, and read each measure with an account of its own."""
    columns = ownership.columns
    shared: dict[str, Any] = design_columns(design, columns)
    if timeline:
        timeline.refuse_unreadable(account.unusable)  # now that each row's group is known
        shared["times"] = timeline.times
    if account.sample_name:
        shared["names"] = account.sample_name(account.table.positions)
    check_weights(account, columns)
    pooling = Pooling(account, columns, rows, shared.get("times"))
    pooling.check_subjects()
    duplicates = Duplicates(account, columns, check_duplicates(account, columns, pooling.rows))
    reader = _MeasureReader(columns, ownership, duplicates, rows, pooling, shared)
    return [reader.read(name, account.fork()) for name in names]


@dataclass(frozen=True)
class _MeasureReader:
    columns: Columns
    ownership: Ownership
    duplicates: Duplicates
    rows: Partition
    pooling: Pooling
    shared: dict[str, Any]  # the columns of a sample that all measures have

    def read(self, name: str, account: RowAccount) -> MeasureValues:
        """Read a measure's columns, and record what becomes of each row in its `account`."""
        columns, column = self.columns, self.columns.measures[name]
        keys, nowhere = columns.dataset.for_group({MEASURE: name}), np.zeros_like(account.kept)
        units = target_units(account, keys, name, self.rows.keys, list(columns.measures))
        answers, paired, paired_unit = None, None, None
        if asks_every_answer(account, column, keys):
            answers = read_answers(account, column, keys)
            results = Results(answers.codes.astype(np.float64), nowhere, nowhere)
        elif keys.success and not keys.success.bounds:
            exclude_unanswered(account, column, keys)
            counted = rows_meeting(account, columns, "success", column, keys.success)
            results = Results(counted.astype(np.float64), nowhere, nowhere)
        else:
            metadata = self.ownership.metadata(column)
            targets = None if keys.has_outcomes and not keys.success else units
            results = read_results(account, columns, keys, column, metadata, targets)
            replace(self.pooling, account=account).check_values(column, results, metadata, keys)
        if keys.paired_with is not None:
            paired, paired_unit = self._paired(account, column, results, keys, units)
        trials = self._trials(account, column, results, keys) if keys.trials else None
        weights = self._frequencies(account, keys.weights, "weight")
        if (counts := self._frequencies(account, keys.count, "count")) is not None:
            check_totals(account, columns, columns.named[str(keys.count)], counts)
        kinds, covariates = read_covariates(account, columns, keys)
        sample = Sample(
            results.values,
            account.table.positions,
            paired,
            detected=~results.below if results.below.any() else None,
            overrange=results.above if results.above.any() else None,
            weights=weights,
            counts=None if counts is None else counts.astype(np.int64),
            **self.shared | covariates,
        ).take(slice(None) if account.kept.all() else account.kept)
        sample, merged_into = self.duplicates.merge(account, sample, self.rows.group_of)
        if answers is not None:
            if merged_into is not None and keys.duplicates != "first":
                reason, remedy = "a second answer for one sample", 'Set duplicates = "first".'
                account.refuse(answers.codes != answers.codes[merged_into], column, reason, remedy)
        elif trials is not None:
            sample = _as_events(sample, trials[sample.rows])
        elif keys.success and keys.success.bounds:
            sample = _as_outcomes(sample, keys.success)
        else:
            _refuse_outside_domain(account, sample, column, keys)
        whole = Group(sample, matched=bool(keys.pair_by), paired_unit=paired_unit, covariates=kinds)
        named = commonest_first(answers, sample) if answers else {}
        return MeasureValues(
            name, account, whole, results.units, results.stated, merged_into, named
        )

    def _paired(
        self, account: RowAccount, column: int, first: Results, keys: Dataset, units: Cells | None
    ) -> tuple[Floats, str | None]:
        """Return the values of `paired_with`, and their unit if they have but one."""
        other = self.columns.named[str(keys.paired_with)]
        # A difference needs one unit. In a ratio or a slope, each column may keep its own.
        targets = units if keys.unit_column else None
        if any(each.paired and each.unit == "same" for each in keys.definitions()):
            targets = first.units
        metadata = self.ownership.metadata(other, is_second=True)
        second = read_results(account, self.columns, keys, other, metadata, targets)
        for results, source in ((first, column), (second, other)):
            reason = f"a value in {quoted(account.table.name(source))} known only by a limit"
            remedy = "Paired statistics need both values measured."
            account.unusable(results.below, source, reason, remedy, offered=False)
            account.refuse(results.above, source, reason, remedy)
        found = texts_in(second.units, account.kept) if second.units else []
        return second.values, found[0] or None if len(found) == 1 else None

    def _trials(self, account: RowAccount, column: int, events: Results, keys: Dataset) -> Floats:
        source = self.columns.named[str(keys.trials)]
        trials = read_frequencies(account, source, keys, "number of trials")
        sound = (events.values % 1 == 0) & (events.values >= 0) & (events.values <= trials)
        reason = f"not a whole number of events from 0 to {quoted(account.table.name(source))}"
        remedy = "Correct the events or the trials."
        account.refuse(~sound | events.below | events.above, column, reason, remedy)
        account.exclude(trials == 0, "no trials")
        return trials

    def _frequencies(self, account: RowAccount, name: str | None, noun: str) -> Floats | None:
        if name is None:
            return None
        values = read_frequencies(account, self.columns.named[name], self.columns.dataset, noun)
        account.exclude(values == 0, f"a {noun} of zero")
        return values


def _refuse_outside_domain(account: RowAccount, sample: Sample, column: int, keys: Dataset) -> None:
    for statistic in keys.definitions():
        remedy = (
            'Give each row its outcome, say with `success` what counts, or choose "mean".'
            if statistic.binary
            else "If it is a non-detect, write it with its limit, as in <0.5; otherwise choose a"
            " statistic such as the mean or the median."
        )
        outside = np.zeros_like(account.kept)
        outside[sample.columns["rows"][~statistic.domain.admits(sample.values)]] = True
        reason = f"the {statistic.label} needs {statistic.domain.words}"
        account.refuse(outside, column, reason, remedy)


def _as_outcomes(sample: Sample, success: Condition) -> Sample:
    """Return ones and zeros. A limit that straddles the cut-off gives a 1 that is not detected."""
    nowhere = np.zeros(len(sample.values), np.bool_)
    below = nowhere if sample.detected is None else ~sample.detected
    above = nowhere if sample.overrange is None else sample.overrange
    inside, unknown = within(success, sample.values, below, above)
    values, detected = (inside | unknown).astype(np.float64), ~unknown if unknown.any() else None
    return replace(sample, values=values, detected=detected, overrange=None)


def _as_events(sample: Sample, trials: Floats) -> Sample:
    """Make two rows of each: its events as ones, and its other trials as zeros."""
    counts = np.column_stack([sample.values, trials - sample.values]).ravel().astype(np.int64)
    doubled = sample.take(np.repeat(np.arange(len(trials)), 2))
    counts *= 1 if doubled.counts is None else doubled.counts
    return replace(doubled, values=np.tile([1.0, 0.0], len(trials)), counts=counts).take(counts > 0)
