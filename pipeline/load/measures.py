"""One measure of a dataset: from its columns to a sample of all its rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import DataError
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..model.results import CovariateKind
from ..model.samples import Bools, Floats, Ints, Sample
from .account import RowAccount
from .answers import asks_every_answer, commonest_first, read_answers
from .clean.checks import refuse_outside_domain
from .clean.duplicates import Duplicates
from .clean.filters import read_category, within
from .clean.labelling import Partition
from .clean.numbers import read_numbers, refuse_unreadable
from .clean.results import Results, read_results
from .clean.units import target_units
from .covariates import read_covariates
from .notation import Kind, quoted
from .roles.lookup import Columns
from .roles.ownership import Ownership
from .table import Cells
from .tripwires.pooling import Pooling
from .tripwires.totals import check_totals

_MAX_COUNT = 2**53  # beyond which a double no longer holds every whole number


@dataclass(frozen=True)
class Measured:
    name: str
    keys: Dataset
    account: RowAccount
    sample: Sample  # its `rows` are positions in the table
    units: Cells | None  # for each of the table's rows
    paired_unit: str | None
    stands_for: Ints | None  # the row that each row was merged into
    covariates: dict[str, CovariateKind]
    answers: dict[int, str]  # where every answer gets a share: those that the values stand for


@dataclass(frozen=True)
class MeasureReader:
    columns: Columns
    ownership: Ownership
    duplicates: Duplicates
    groups: Partition
    pooling: Pooling
    shared: dict[str, Any]  # the columns of a sample that all measures have

    def read(self, name: str, dataset: Dataset, account: RowAccount) -> Measured:
        keys, column = dataset.for_group({MEASURE: name}), self.columns.measures[name]
        units = target_units(account, keys, name, self.groups.keys, list(self.columns.measures))
        nowhere, answers = np.zeros_like(account.kept), None
        if asks_every_answer(account, column, keys):
            answers = read_answers(account, column, keys)
            results = Results(answers.codes.astype(np.float64), nowhere, nowhere, None)
        elif keys.success is not None and not keys.success.bounds:
            results = Results(read_category(account, column, keys), nowhere, nowhere, None)
        else:
            results = self._results(account, column, keys, units)
        second = self._paired(account, column, results, keys, units)
        trials = self._trials(account, column, results, keys)
        weights = self._multiples(account, keys.weights, keys, "weight")
        counts = self._multiples(account, keys.count, keys, "count")
        if counts is not None:
            check_totals(account, self.columns, self.columns.named[str(keys.count)], counts)
        kinds, covariates = read_covariates(account, self.columns, keys)
        whole = Sample(
            results.values,
            account.table.positions,
            None if second is None else second.values,
            detected=~results.below if results.below.any() else None,
            overrange=results.above if results.above.any() else None,
            weights=weights,
            counts=None if counts is None else counts.astype(np.int64),
            **self.shared | covariates,
        )
        sample = whole if account.kept.all() else whole.take(account.kept)
        sample, stands_for = self.duplicates.merge(account, sample, self.groups.group_of)
        assert sample.rows is not None
        if answers is not None:
            if stands_for is not None and keys.duplicates != "first":
                reason, remedy = "a second answer for one sample", 'Set duplicates = "first".'
                account.refuse(answers.codes != answers.codes[stands_for], column, reason, remedy)
        elif trials is not None:
            sample = _as_events(sample, trials[sample.rows])
        elif keys.success is not None and keys.success.bounds:
            sample = _as_outcomes(sample, keys)
        else:
            values = sample.values
            if len(values) < len(account.kept):
                values = np.ones(len(account.kept))  # which every statistic admits
                values[sample.rows] = sample.values
            refuse_outside_domain(account, values, column, keys)
        paired_unit = _only_unit(second.units, account.kept) if second and second.units else None
        named = commonest_first(answers, sample) if answers else {}
        return Measured(
            name, keys, account, sample, results.units, paired_unit, stands_for, kinds, named
        )

    def _results(
        self, account: RowAccount, column: int, keys: Dataset, units: Cells | None
    ) -> Results:
        if keys.success is not None:  # the cells are measurements, and their unit the cut-off's
            keys = keys.model_copy(update={"statistics": ()})
        elif keys.has_outcomes:
            units = None
        metadata = self.ownership.metadata(column)
        results = read_results(account, column, metadata, self.columns, keys, units)
        pooling = replace(self.pooling, account=account, keys=keys)
        pooling.check_sizes(column, results.values)
        pooling.check_units(
            column, results.values, results.units, metadata, self.shared.get("times")
        )
        return results

    def _paired(
        self, account: RowAccount, column: int, first: Results, keys: Dataset, units: Cells | None
    ) -> Results | None:
        if (other := self.columns.find(keys.paired_with)) is None:
            return None
        metadata = self.ownership.metadata(other, is_second=True)
        # A difference needs one unit. In a ratio or a slope, each column may keep its own.
        targets = units if keys.unit_column else None
        if any(each.paired and each.unit == "same" for each in keys.definitions()):
            targets = first.units
        second = read_results(account, other, metadata, self.columns, keys, targets)
        for results, source in ((first, column), (second, other)):
            reason = f"a value in {quoted(account.table.name(source))} known only by a limit"
            remedy = "Paired statistics need both values measured."
            account.unusable(results.below, source, reason, remedy, offered=False)
            account.refuse(results.above, source, reason, remedy)
        return second

    def _trials(
        self, account: RowAccount, column: int, events: Results, keys: Dataset
    ) -> Floats | None:
        if (source := self.columns.find(keys.trials)) is None:
            return None
        trials = read_multiples(account, source, keys, "number of trials")
        sound = (events.values % 1 == 0) & (events.values >= 0) & (events.values <= trials)
        account.refuse(
            ~sound | events.below | events.above,
            column,
            f"not a whole number of events from 0 to {quoted(account.table.name(source))}",
            "Correct the events or the trials.",
        )
        account.exclude(trials == 0, "no trials")
        return trials

    def _multiples(
        self, account: RowAccount, name: str | None, keys: Dataset, noun: str
    ) -> Floats | None:
        if (column := self.columns.find(name)) is None:
            return None
        values = read_multiples(account, column, keys, noun)
        account.exclude(values == 0, f"a {noun} of zero")
        return values


def read_multiples(account: RowAccount, column: int, dataset: Dataset, noun: str) -> Floats:
    """Read weights, counts or trials. Only weights may have fractions."""
    plain = dataset.model_copy(update={"statistics": (), "unit": None})
    if noun != "weight" and account.table.separator == "," and not dataset.decimal:
        plain = plain.model_copy(update={"decimal": "."})  # "10,000" is no fraction of a count
    numbers = read_numbers(account.table, column, plain, account.kept)
    values, name = numbers.values, quoted(account.table.name(column))
    refuse_unreadable(account, numbers)
    account.unusable(numbers.are(Kind.MISSING), column, f"no {noun} in {name}", "Enter it.")
    sound: Bools = numbers.are(Kind.NUMBER) & (values >= 0)
    if noun != "weight":
        sound &= (values % 1 == 0) & (values < _MAX_COUNT)
    kind = "a number" if noun == "weight" else "a whole number"
    account.refuse(~sound, column, f"not a {noun} in {name}", f"Write {kind} from 0 upwards.")
    if noun != "weight" and values[account.kept].sum() >= _MAX_COUNT:
        raise DataError(f"{name} adds up to more than the limit of {_MAX_COUNT:,}.")
    return np.where(account.kept, values, 0)


def _only_unit(units: Cells, kept: Bools) -> str | None:
    found = {str(units.distinct[code]) for code in np.unique(units.codes[kept])}
    return (found.pop() or None) if len(found) == 1 else None


def _as_outcomes(sample: Sample, keys: Dataset) -> Sample:
    """A limit that straddles the cut-off gives "0 or 1": a 1 that is not detected."""
    assert keys.success is not None
    nowhere = np.zeros(len(sample.values), np.bool_)
    below = nowhere if sample.detected is None else ~sample.detected
    above = nowhere if sample.overrange is None else sample.overrange
    inside, unknown = within(keys.success, sample.values, below, above)
    values = (inside | unknown).astype(np.float64)
    return replace(
        sample, values=values, detected=~unknown if unknown.any() else None, overrange=None
    )


def _as_events(sample: Sample, trials: Floats) -> Sample:
    """Make two rows of each: its events as ones, and its other trials as zeros."""
    counts = np.column_stack([sample.values, trials - sample.values]).ravel().astype(np.int64)
    doubled = sample.take(np.repeat(np.arange(len(trials)), 2))
    counts *= 1 if doubled.counts is None else doubled.counts
    return replace(doubled, values=np.tile([1.0, 0.0], len(trials)), counts=counts).take(counts > 0)
