"""The account of every row: used, left out for a reason, or at fault."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..model.names import label_of
from ..model.origins import name_row
from ..model.samples import Bools, Exclusion, Ints, Rows
from .notation import Cell, quoted
from .table import Table

Names = NDArray[np.object_]
# Whether `skip_unusable` may leave a faulty row out, and whether the message then suggests it.
Skip = Literal["never", "allowed", "suggested"]

_ROWS_LISTED = 100
_ROWS_SHOWN = 5
_OR_SKIP = "To leave such rows out, with a count in the report, set skip_unusable = true."


@dataclass(frozen=True)
class RowFault:
    positions: Ints
    column: int  # whose cells are shown
    reason: str
    remedy: str
    skip: Skip = "never"


class RowAccount:
    """Rows go by their position in the table, and are named by the number that the user sees."""

    def __init__(self, table: Table, skip_unusable: bool) -> None:
        self.table = table
        self.kept: Bools = np.ones(len(table.rows), dtype=np.bool_)
        self.sample_name: Callable[[Ints], Names] | None = None
        self.faults: list[RowFault] = []
        self.skipped: list[Ints] = []
        self.unplaced = 0  # skipped rows that may belong to any group
        self.unselected: set[str] = set()  # the reasons that only follow the manifest's choice
        self._skip_unusable = skip_unusable
        self._excluded: list[tuple[str, Ints]] = []

    def fork(self) -> Self:
        """Return a copy that accounts for one measure's rows from here on."""
        fork = copy(self)
        fork.kept, fork._excluded = self.kept.copy(), []
        fork.faults, fork.skipped = list(self.faults), list(self.skipped)
        return fork

    def exclude(self, rows: Bools, reason: str, *, unselected: bool = False) -> Ints:
        """Leave out those of the rows that are still kept, and return their positions."""
        positions = np.flatnonzero(rows & self.kept if rows.any() else ())
        self.kept[positions] = False
        if len(positions):
            self._excluded.append((reason, positions))
        if unselected:
            self.unselected.add(reason)
        return positions

    def refuse(
        self, rows: Bools, column: int, reason: str, remedy: str, skip: Skip = "never"
    ) -> None:
        """Withhold these rows' groups, unless `skip_unusable` is set and may leave them out."""
        if not len(positions := self.exclude(rows, reason.rstrip(","))):
            return
        if self._skip_unusable and skip != "never":
            self.skipped.append(positions)
        else:
            self.faults.append(RowFault(positions, column, reason, remedy, skip))

    def refuse_unplaced(self, rows: Bools, column: int, reason: str, remedy: str) -> None:
        """Fail the dataset for rows whose group is not known, unless `skip_unusable` is set."""
        if len(positions := self.exclude(rows, reason)):
            numbers = self.table.rows[positions].tolist()
            self.skip_or_fail(numbers, self._cells(column, positions), reason, remedy)

    def skip_or_fail(
        self, numbers: Sequence[int], cells: Sequence[Cell], reason: str, remedy: str
    ) -> None:
        """Count rows that may be data of any group as skipped, or raise DataError for them."""
        if not self._skip_unusable:
            shown = zip(numbers[:_ROWS_SHOWN], cells, strict=False)
            places = [f"{self._row(number)} ({quoted(cell)})" for number, cell in shown]
            raise DataError(_sentence(reason, places, len(numbers), remedy))
        self.unplaced += len(numbers)

    def name(self, rows: Bools) -> str:
        """Name the first few of these rows, for a message."""
        numbers = self.table.rows[rows]
        numbers = numbers[np.diff(numbers, prepend=0) > 0]
        return _and_more([self._row(number) for number in numbers[:_ROWS_SHOWN]], len(numbers))

    def describe(self, faults: Sequence[RowFault], remedies: bool = True) -> list[str]:
        """Return a line for each fault, with or without its remedy."""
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
        offered = remedies and faults and all(fault.skip == "suggested" for fault in faults)
        return [*lines, _OR_SKIP] if offered else lines

    def counts(self) -> Counter[str]:
        """Count the rows that this account has excluded, by reason."""
        counts: Counter[str] = Counter()
        for reason, positions in self._excluded:
            counts[reason] += len(positions)
        return counts

    def unused(self, forks: Sequence[RowAccount]) -> list[tuple[str, Ints]]:
        """List the rows that no measure uses, with the table's reason or the first measure's."""
        used = used_by(forks)
        return [*self._excluded, *((reason, at[~used[at]]) for reason, at in forks[0]._excluded)]

    def close(self, forks: Sequence[RowAccount]) -> Rows:
        """Return the account of all the file's rows. A row is used if any measure uses it."""
        by_reason: dict[str, list[Ints]] = defaultdict(list)
        for omitted in self.table.left_out:
            by_reason[omitted.reason].append(np.asarray(omitted.rows))
        for reason, positions in self.unused(forks):
            by_reason[reason].append(self.table.rows[positions])
        excluded = []
        for reason, parts in by_reason.items():
            if count := sum(map(len, parts)):
                first = np.unique(np.concatenate([part[:_ROWS_LISTED] for part in parts]))
                listed = tuple(first[:_ROWS_LISTED].tolist())
                excluded.append(Exclusion(reason, count, listed, reason in self.unselected))
        count = int(np.count_nonzero(used_by(forks)))
        return Rows(count + sum(left.count for left in excluded), count, tuple(excluded))

    def faults_by_group(self, group_of: Ints) -> dict[int, list[RowFault]]:
        found: dict[int, list[RowFault]] = {}
        for fault in self.faults:
            for group, members in members_of(group_of[fault.positions]).items():
                part = replace(fault, positions=fault.positions[members])
                found.setdefault(group, []).append(part)
        return found

    def _cells(self, column: int, positions: Ints) -> list[str]:
        cells = self.table.pick(column, positions[:_ROWS_SHOWN])
        return [label_of(cells.distinct[code]) for code in cells.codes]

    def _row(self, number: int | np.int64) -> str:
        return f"row {name_row(int(number), self.table.parts)}"


def used_by(accounts: Iterable[RowAccount]) -> Bools:
    """Return the rows that any of the accounts keeps."""
    return reduce(np.logical_or, (account.kept for account in accounts))


def members_of(codes: Ints) -> dict[int, Ints | slice]:
    """Return the positions of each code, with the codes in order of appearance."""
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
