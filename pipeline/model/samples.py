"""What the load stage hands on: groups of numbers, with every row of the file accounted for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .messages import Note
from .names import PERIOD
from .origins import SourcePart, Timespan, name_row
from .results import CovariateKind, Level, ends_of

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Times: TypeAlias = NDArray[np.datetime64] | Floats


@dataclass(frozen=True)
class Sample:
    """Named columns of equal length, in file order. A column that the data lack is None."""

    values: Floats  # finite; a value known only by a limit stands here as that limit
    rows: Ints | None = None  # as the user's editor numbers them
    paired: Floats | None = None
    detected: Bools | None = None  # False: known only to lie under the value
    clusters: Ints | None = None  # codes: equal for equal labels, not necessarily consecutive
    strata: Ints | None = None
    overrange: Bools | None = None  # True: known only to lie over the value
    weights: Floats | None = None  # positive
    counts: Ints | None = None  # how often each row occurred, at least once
    times: Times | None = None
    names: NDArray[np.object_] | None = None  # of the physical samples
    covariates: Floats | None = None  # a row for each number that is adjusted for
    categories: Ints | None = None  # and one of codes for each category
    observed: Floats | None = None  # the values as they were, once those are adjusted
    in_group: Floats | None = None  # where two groups are joined: 1, or 0 for the baseline
    # The clusters, or else the rows, that each row's stratum has in the whole survey. Rows that
    # come from fewer are a domain, whose share of each stratum is itself a matter of chance.
    stratum_sizes: Ints | None = None

    @staticmethod
    def stacked(samples: Sequence[Sample]) -> Sample:
        """Stack the values of samples of one size as rows. A single sample stays as it is."""
        return samples[0] if len(samples) == 1 else Sample(np.array([s.values for s in samples]))

    @property
    def size(self) -> int:
        """Count the values, each as often as it occurred."""
        return self.values.shape[-1] if self.counts is None else int(self.counts.sum())

    @property
    def mean_weight(self) -> float:
        return 1.0 if self.weights is None else float(np.average(self.weights, weights=self.counts))

    @property
    def second(self) -> Floats:
        """Return the second column of a sample of pairs."""
        assert self.paired is not None
        return self.paired

    @property
    def variables(self) -> tuple[Floats, ...]:
        """Return the values and, of pairs, the second column."""
        return (self.values,) if self.paired is None else (self.values, self.paired)

    @property
    def censored(self) -> bool:
        return self.detected is not None or self.overrange is not None

    @property
    def censoring(self) -> Floats:
        """Return -1 where the truth lies under the value, 1 where it lies over, and otherwise 0."""
        sides = np.zeros(self.values.shape)
        if self.overrange is not None:
            sides += self.overrange
        if self.detected is not None:
            sides -= ~self.detected
        return sides

    @property
    def adjustable(self) -> bool:
        return self.covariates is not None or self.categories is not None

    @property
    def is_survey(self) -> bool:
        """Whether it has strata, with weights or clusters."""
        return self.strata is not None and not (self.weights is None and self.clusters is None)

    @property
    def columns(self) -> dict[str, Any]:
        return {name: column for name, column in vars(self).items() if column is not None}

    def count(self, rows: Bools) -> int:
        """Count the values in these rows, each as often as it occurred."""
        return int(rows.sum() if self.counts is None else self.counts[rows].sum())

    def take(self, rows: Ints | Bools | slice) -> Sample:
        """Return these rows of every column."""
        columns = {name: column[..., rows] for name, column in self.columns.items()}
        if "detected" in columns and columns["detected"].all():
            del columns["detected"]
        if "overrange" in columns and not columns["overrange"].any():
            del columns["overrange"]
        return Sample(**columns)

    def extended(self, value: float, count: int) -> Sample:
        """Add `count` detected values. Their other columns are copied from evenly spaced rows."""
        size = len(self.values)
        sample = self.take(np.append(np.arange(size), np.arange(count) * size // count))
        added = {"values": value, "detected": True, "overrange": False, "counts": 1}
        for name in added.keys() & sample.columns:
            sample.columns[name][size:] = added[name]
        return sample


@dataclass(frozen=True)
class Threshold:
    value: Level  # in the unit of the statistic; for a proportion, a share of one
    statistic: str | None = None  # None: for whichever statistics say where the values lie
    source: str | None = None

    @property
    def ends(self) -> tuple[float, ...]:
        return ends_of(self.value)

    def __str__(self) -> str:
        return " to ".join(f"{end:g}" for end in self.ends)


@dataclass(frozen=True)
class Group:
    """The data behind one result for each statistic."""

    sample: Sample
    labels: dict[str, str] = field(default_factory=dict)  # `by` columns, then the `compare` one
    baseline: Sample | None = None
    baseline_label: str | None = None
    unit: str | None = None
    thresholds: tuple[Threshold, ...] = ()
    matched: bool = False  # row i of the baseline is the same subject as row i of the sample
    withheld: Note | None = None  # why it gets no numbers; its sample may then be empty
    skipped: int = 0  # unusable rows that were left out, and may have held any value
    notes: tuple[Note, ...] = ()  # for each of its results
    stratum_names: tuple[str, ...] = ()  # by code
    cluster_names: tuple[str, ...] = ()
    of_answer: bool = False  # its values say which rows gave the answer among its labels
    paired_unit: str | None = None
    covariates: dict[str, CovariateKind] = field(default_factory=dict)  # by column

    # What depends on the dataset's other groups.
    alone: bool = False
    family: int = 1  # how many intervals must hold at once
    superseded: bool = False  # a period that a later one with data follows
    covered: tuple[float, ...] = ()  # each sample's share of its period, unless all are whole
    period_days: Times | None = None  # days that could have values, of the period it is about
    baseline_lag: np.timedelta64 | None = None  # of an earlier period with the same cycle
    current: bool = True  # alerts judge it
    since_previous: Group | None = None  # of a current period: itself against the one before

    @property
    def silent(self) -> bool:
        """Whether it gets no numbers because no data came."""
        return self.withheld is not None and self.withheld.code in ("no_data", "no_baseline_data")

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(self.labels.values())

    @property
    def samples(self) -> tuple[Sample, ...]:
        return (self.sample,) if self.baseline is None else (self.sample, self.baseline)


@dataclass(frozen=True)
class Exclusion:
    reason: str  # plain words, fit for a report
    count: int
    rows: tuple[int, ...]  # the first hundred
    unselected: bool = False  # `where`, `since`, `until` or `last` did not ask for them


@dataclass(frozen=True)
class Rows:
    read: int
    used: int
    excluded: tuple[Exclusion, ...] = ()


@dataclass(frozen=True)
class Source:
    """A data file and how it was understood."""

    name: str  # without its folder, so that reports do not depend on where they were built
    sha256: str
    column: str  # as the file spells it
    rows: Rows
    reading: dict[str, str]  # in plain words, such as {"separator": "semicolon"}
    notes: tuple[Note, ...] = ()
    parts: tuple[SourcePart, ...] = ()  # of a table combined from files or sheets
    span: Timespan | None = None
    is_part: bool = False  # it covers one label of `split`, and `sha256` is of that label's values


@dataclass(frozen=True)
class Loaded:
    source: Source
    groups: tuple[Group, ...]  # in order of appearance
    by_label: dict[str, Source] = field(default_factory=dict)  # with `split`, each label's account


def withheld_periods(groups: Sequence[Group]) -> set[str]:
    """Return the periods in which a fault withholds a group that has data."""
    return {group.labels[PERIOD] for group in groups if group.withheld and not group.silent}


def previous_periods(groups: Sequence[Group]) -> dict[tuple[str, ...], Group]:
    """Find, by the key of each group with data, the last earlier one of its series with data."""
    found, last = {}, dict[tuple[str, ...], Group]()
    given = (group for group in groups if not group.silent)
    for group in sorted(given, key=lambda group: group.labels[PERIOD]):  # labels sort by time
        series = tuple(label for name, label in group.labels.items() if name != PERIOD)
        if series in last:
            found[group.key] = last[series]
        last[series] = group
    return found


def stratum_sizes(
    strata: Ints | None, clusters: Ints | None, counts: Floats | None, known: Bools
) -> Ints:
    """Give each row the number of sampling units in its stratum, among the `known` rows."""
    strata = np.zeros(len(known), np.int64) if strata is None else strata
    count = strata.max(initial=0) + 1
    if clusters is None:
        sizes = np.bincount(strata[known], None if counts is None else counts[known], count)
    else:
        sizes = np.bincount(np.unique((clusters * count + strata)[known]) % count, minlength=count)
    return sizes.astype(np.int64)[strata]


def name_rows(rows: Sequence[int], count: int, parts: Sequence[SourcePart] = ()) -> str:
    """Name the first few of `count` rows."""
    shown = rows[:5]
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    if parts:
        return ", ".join(name_row(row, parts) for row in shown) + more
    return f"{'row' if count == 1 else 'rows'} {', '.join(map(str, shown))}{more}"
