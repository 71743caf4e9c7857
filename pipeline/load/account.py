"""The account of every row: used, left out for a reason, or at fault."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..model.messages import Note, note
from ..model.names import label_of
from ..model.origins import name_row
from ..model.samples import Bools, Exclusion, Ints, Rows
from .ambiguity import Ambiguity
from .notation import quoted
from .table import LeftOut, Table

Names = NDArray[np.object_]

_ROWS_LISTED = 100
_ROWS_SHOWN = 5
_OR_SKIP = "To leave such rows out, with a count in the report, set skip_unusable = true."


@dataclass(frozen=True)
class RowFault:
    positions: Ints
    column: int  # whose cells are shown
    reason: str
    remedy: str
    skippable: bool = False  # the message may point to `skip_unusable`


class RowAccount:
    """Rows go by their position in the table, and are named by the number that the user sees."""

    def __init__(self, table: Table, skip_unusable: bool) -> None:
        self.table = table
        self.kept: Bools = np.ones(len(table.rows), dtype=np.bool_)
        self.notes: list[Note] = []
        self.reading = dict(table.reading)
        self.sample_name: Callable[[Ints], Names] | None = None
        self.ambiguities: dict[Hashable, Ambiguity] = dict(enumerate(table.ambiguities))  # by topic
        self.faults: list[RowFault] = []
        self.skipped: list[Ints] = []
        self.unplaced = 0  # skipped rows that may belong to any group
        self._skip_unusable = skip_unusable
        self._left_out: list[tuple[str, Ints]] = []  # by row number
        self._taken: list[tuple[str, Ints]] = []  # by position: a crosstab's cells share a number
        self._unselected: set[str] = set()  # of its reasons

    def fork(self) -> Self:
        """Copy the account for one measure. Notes, ambiguities and the reading stay shared."""
        fork = copy(self)
        fork.kept, fork._left_out, fork._taken = self.kept.copy(), [], []
        fork.faults, fork.skipped = list(self.faults), list(self.skipped)
        return fork

    def exclude(self, rows: Bools, reason: str) -> None:
        """Leave out those of the marked rows that are still kept."""
        self._take(rows, reason)

    def pass_over(self, rows: Bools, reason: str) -> None:
        """Exclude rows that the manifest did not ask for, and so are no loss."""
        self._unselected.add(reason)
        self.exclude(rows, reason)

    def unusable(
        self, rows: Bools, column: int, reason: str, remedy: str, offered: bool = True
    ) -> None:
        """Withhold these rows' groups or, under `skip_unusable`, leave the rows out."""
        if not len(positions := self._take(rows, reason.rstrip(","))):
            return
        if self._skip_unusable:
            self.skipped.append(positions)
        else:
            self.faults.append(RowFault(positions, column, reason, remedy, offered))

    def refuse(self, rows: Bools, column: int, reason: str, remedy: str) -> None:
        """Withhold these rows' groups, where leaving the rows out would bias the answer."""
        if len(positions := self._take(rows, reason.rstrip(","))):
            self.faults.append(RowFault(positions, column, reason, remedy))

    def leave_out(self, omitted: LeftOut) -> None:
        """Count rows that have no group. If they may be data, that takes `skip_unusable`."""
        if omitted.remedy and not self._skip_unusable:
            shown = zip(omitted.rows[:_ROWS_SHOWN], omitted.cells, strict=False)
            places = [f"{self._row(number)} ({quoted(cell)})" for number, cell in shown]
            raise DataError(_sentence(omitted.reason, places, len(omitted.rows), omitted.remedy))
        self.unplaced += len(omitted.rows) if omitted.remedy else 0
        self._left_out.append((omitted.reason, np.asarray(omitted.rows)))

    def unplaceable_at(self, rows: Bools, column: int, reason: str, remedy: str) -> None:
        """Fail for rows whose group is not known, unless they may be left out."""
        if len(positions := self._take(rows)):
            numbers = self.table.rows[positions].tolist()
            self.leave_out(LeftOut(reason, numbers, self._cells(column, positions), remedy))

    def trip(self, topic: Hashable, ambiguity: Ambiguity) -> None:
        """Keep the first ambiguity on a topic. The dataset stops once all tripwires have run."""
        self.ambiguities.setdefault(topic, ambiguity)

    def note(self, code: str, *, caution: bool = True, **values: Any) -> None:
        if (new := note(code, caution=caution, **values)) not in self.notes:
            self.notes.append(new)

    def record(self, aspect: str, finding: str) -> None:
        """Add to what is said of how the file was read."""
        earlier = self.reading.get(aspect)
        if earlier is None or finding not in earlier.split(", "):
            self.reading[aspect] = f"{earlier}, {finding}" if earlier else finding

    def name(self, rows: Bools) -> str:
        numbers = self.table.rows[rows]
        numbers = numbers[np.diff(numbers, prepend=0) > 0]
        return _and_more([self._row(number) for number in numbers[:_ROWS_SHOWN]], len(numbers))

    def describe(self, faults: Sequence[RowFault], remedies: bool = True) -> list[str]:
        """Give a line for each fault and, for the author, the way past them."""
        lines = []
        for fault in faults:
            first = fault.positions[:_ROWS_SHOWN]
            samples = self.sample_name(first) if self.sample_name else [""] * len(first)
            places = [
                f"{self._row(number)} ({quoted(cell)}{f', sample {quoted(name)}' if name else ''})"
                for number, cell, name in zip(
                    self.table.rows[first], self._cells(fault.column, first), samples, strict=True
                )
            ]
            remedy = fault.remedy if remedies else ""
            lines.append(_sentence(fault.reason, places, len(fault.positions), remedy).rstrip())
        offered = remedies and faults and all(fault.skippable for fault in faults)
        return [*lines, _OR_SKIP] if offered else lines

    def reasons(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for reason, numbers in (*self._left_out, *self._taken):
            counts[reason] += len(numbers)
        return counts

    def close(self, forks: Sequence[RowAccount]) -> Rows:
        """Balance the account. A row is used if any measure uses it."""
        used = used_by(forks)
        unused = ((reason, at[~used[at]]) for reason, at in forks[0]._taken)
        taken = ((reason, self.table.rows[at]) for reason, at in (*self._taken, *unused))
        by_reason: dict[str, list[Ints]] = {}
        for reason, numbers in (*self._left_out, *taken):
            by_reason.setdefault(reason, []).append(numbers)
        excluded = []
        for reason, parts in by_reason.items():
            if count := sum(map(len, parts)):
                first = np.unique(np.concatenate([part[:_ROWS_LISTED] for part in parts]))
                listed = tuple(first[:_ROWS_LISTED].tolist())
                excluded.append(Exclusion(reason, count, listed, reason in self._unselected))
        if self.unplaced or any(fork.skipped for fork in forks):
            self.note("unusable_rows")
        count = int(np.count_nonzero(used))
        return Rows(count + sum(left.count for left in excluded), count, tuple(excluded))

    def reason_by_row(self, forks: Sequence[RowAccount]) -> tuple[list[Exclusion], Ints]:
        """Give the reasons for leaving rows out, and each row's among them from 1: 0 is in use."""
        codes, places = np.zeros(len(self.kept), np.int64), dict[str, int]()
        for reason, positions in (*self._taken, *forks[0]._taken):
            codes[positions] = places.setdefault(reason, len(places) + 1)
        codes[used_by(forks)] = 0
        return [Exclusion(reason, 0, (), reason in self._unselected) for reason in places], codes

    def faults_by_group(self, group_of: Ints) -> dict[int, list[RowFault]]:
        found: dict[int, list[RowFault]] = {}
        for fault in self.faults:
            for group, members in members_of(group_of[fault.positions]).items():
                part = replace(fault, positions=fault.positions[members])
                found.setdefault(group, []).append(part)
        return found

    def _take(self, rows: Bools, reason: str | None = None) -> Ints:
        positions = np.flatnonzero(rows & self.kept if rows.any() else ())
        self.kept[positions] = False
        if reason and len(positions):
            self._taken.append((reason, positions))
        return positions

    def _cells(self, column: int, positions: Ints) -> list[str]:
        cells = self.table.pick(column, positions[:_ROWS_SHOWN])
        return [label_of(cells.distinct[code]) for code in cells.codes]

    def _row(self, number: int | np.int64) -> str:
        return f"row {name_row(int(number), self.table.parts)}"


def used_by(accounts: Iterable[RowAccount]) -> Bools:
    """Mark the rows that any of the accounts keeps."""
    return reduce(np.logical_or, (account.kept for account in accounts))


def members_of(codes: Ints) -> dict[int, Ints | slice]:
    """Give the places at which each code stands, in order of appearance."""
    counts = np.bincount(codes)
    if (codes[:-1] <= codes[1:]).all():  # as in most exports; a slice copies nothing
        ends = enumerate(np.cumsum(counts).tolist())
        return {code: slice(end - counts[code], end) for code, end in ends if counts[code]}
    narrow = codes.astype(np.uint16) if len(counts) <= 2**16 else codes  # for a radix sort
    parts = np.split(np.argsort(narrow, kind="stable"), np.cumsum(counts[counts > 0])[:-1])
    members = zip(np.flatnonzero(counts).tolist(), parts, strict=False)
    return dict(sorted(members, key=lambda item: item[1][0]))


def _and_more(places: list[str], count: int) -> str:
    return ", ".join(places) + (f" and {count - len(places):,} more" if count > len(places) else "")


def _sentence(reason: str, places: list[str], count: int, remedy: str) -> str:
    return f"{reason[0].upper()}{reason[1:]}: {_and_more(places, count)}. {remedy}"
