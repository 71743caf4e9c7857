"""How a column lines up with the values, which settles or raises a doubt about its marks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...model.samples import Bools, Floats, Ints
from ..account import RowAccount, UnsettledError
from ..notation import Kind, quoted, read_cell
from . import codes, titles
from .columns import Columns
from .companions import Companions
from .contents import MARKS, Role
from .numbers import Numbers

_FEWEST_ALIGNED = 3
_ROWS_COMPARED = 200
_COLUMNS_COMPARED = 20


@dataclass(frozen=True)
class Clues:
    account: RowAccount
    numbers: Numbers
    companions: Companions
    columns: Columns
    dataset: Dataset

    def refuse_doubts(self, unmarked: Bools, any_below: bool) -> None:
        """Fail for a column that may be about these values, and would then change them."""
        doubtful = self.companions.doubtful
        suspects = [
            column
            for column in doubtful.get(Role.CODES, ())
            if self.account.table.cells(column)
            .where(lambda t: codes.qualifier_kind(t) in MARKS)[unmarked]
            .any()
        ]
        for column in doubtful.get(Role.FLAGS, ()):
            no = codes.NO if titles.flag_meaning(self.account.table.header[column]) else codes.YES
            words = self.account.table.pick(column, np.flatnonzero(unmarked)).texts()
            if not (no | codes.TICKS).isdisjoint(map(codes.flag_word, words)):
                suspects.append(column)
        is_marked = self.companions.of(Role.FLAGS) or any_below
        if not (suspects or self.dataset.ignore_flags):
            self._refuse_twin(unmarked)
            gaps = self.numbers.are(Kind.MISSING)
            suspects = self._in_remarks(unmarked & gaps if is_marked else unmarked)
            if not (suspects or is_marked):
                suspects = self._lining_up(unmarked)
                if not (suspects or self.companions.of(Role.CODES)):
                    self._refuse_stand_ins(unmarked)
        if suspects:
            name = quoted(self.account.table.name(suspects[0]))
            if suspects[0] in doubtful.get(Role.FLAGS, ()) and self.is_survival(suspects[0]):
                raise DataError(
                    f"The column {name} may mark times that were cut short, and so are longer than"
                    f" their numbers. If 1 marks such a time, set censored = {name}; if 1 marks an"
                    f" event that was seen, set detected = {name}; if neither, set"
                    f" ignore_columns = [{name}]."
                )
            raise DataError(
                f"The column {name} may mark non-detects or rejected results in"
                f" {quoted(self.account.table.name(self.numbers.column))}. If it does, name it with"
                " `qualifier` (codes such as U), `detected` (1 is a detect) or `censored` (1 is a"
                f" non-detect). If not, set ignore_columns = [{name}], or ignore_flags = true for"
                " every such column."
            )

    def marks_line_up(self, column: int) -> bool:
        """A doubt is settled where the rows that a column marks have the values of limits."""
        below = self.account.table.cells(column).where(
            lambda t: codes.qualifier_kind(t) == Kind.BELOW
        )
        rows, others = (np.flatnonzero(self.account.kept & side) for side in (below, ~below))
        values = self.numbers.values
        return self.at_limits(rows, others) or _like_limits(
            values[rows], values[others], likely=True
        )

    def is_survival(self, flags: int) -> bool:
        header = self.account.table.header
        timed = titles.flags_survival(header[flags], header[self.numbers.column])
        return timed and not self.columns.contents.laboratory

    def at_limits(self, rows: Ints, others: Ints) -> bool:
        """Tell rows whose values another column repeats, as it does not for the other rows."""
        if len(rows) < _FEWEST_ALIGNED or not len(others):
            return False
        contents = self.columns.contents
        measures = self.columns.measures.values()
        candidates = contents.having(Role.LIMIT) + contents.having(Role.MEASUREMENT)
        unnamed = [at for at in candidates if at not in measures]
        for column in (*self.companions.of(Role.LIMIT), *unnamed[:_COLUMNS_COMPARED]):
            if self._share_equal(column, rows) >= 0.8 and self._share_equal(column, others) < 0.3:
                return True
        return False

    def over_limits(self) -> Bools:
        """Mark the values that lie over every limit that their row gives."""
        limits = np.full(len(self.account.table.rows), np.nan)
        for column in self.companions.of(Role.LIMIT):
            limits = np.fmax(
                limits, self.account.table.plain_numbers(column, self.numbers.mark or ".")
            )
        return self.numbers.values > limits

    def _refuse_twin(self, unmarked: Bools) -> None:
        """Fail where another column has the same results, with the signs that these lost."""
        contents, table, own = self.columns.contents, self.account.table, self.numbers.column
        for column in contents.having(Role.MEASUREMENT)[:_COLUMNS_COMPARED]:
            if column == own or not any(read_cell(t).kind in MARKS for t in contents.texts(column)):
                continue
            cells = table.cells(column)
            kinds = np.array([read_cell(cell).kind for cell in cells.distinct])[cells.codes]
            detects = np.flatnonzero(unmarked & (kinds == Kind.NUMBER))
            lost = unmarked & np.isin(kinds, MARKS)
            distinct = len(np.unique(self.numbers.values[detects]))
            if (
                lost.any()
                and distinct > _FEWEST_ALIGNED
                and self._share_equal(column, detects) > 0.9
            ):
                name, values = quoted(table.name(column)), quoted(table.name(own))
                others = [n for n, at in self.columns.measures.items() if at != own]
                raise UnsettledError(
                    f"{name} has the same results as {values}, but gives some only as limits"
                    f" ({self.account.name(lost)}). Set column = {name} or, if it is about"
                    f" something else, ignore_columns = [{name}].",
                    {"column": others or table.name(column)},
                )

    def _refuse_stand_ins(self, unmarked: Bools) -> None:
        """Doubt zeros and gaps beside a limit, in a table that marks no non-detects."""
        table = self.account.table
        for column in self.companions.found.get(Role.LIMIT, ()):
            limits = table.plain_numbers(column, self.numbers.mark or ".")
            empty = self.numbers.are(Kind.MISSING) | (self.numbers.values == 0)
            if np.count_nonzero(rows := unmarked & empty & (limits > 0)) >= _FEWEST_ALIGNED:
                name = quoted(table.name(column))
                self.account.refuse(
                    rows,
                    self.numbers.column,
                    f"zeros or gaps beside a limit in {name}, which may be non-detects",
                    f"If they are, write ND in them; if not, set ignore_columns = [{name}].",
                )

    def _in_remarks(self, rows: Bools) -> list[int]:
        """Find remarks that speak of a non-detect in these rows."""
        contents = self.columns.contents
        if not (contents.laboratory or contents.having(Role.LIMIT)):
            return []
        speaks = codes.SPEAKS_OF_NON_DETECT.search
        return [
            column
            for column in contents.having(Role.LABEL)
            if column not in self.columns.selecting and any(map(speaks, contents.texts(column)))
            if contents.namesake(column, ()) is None
            if self.account.table.cells(column).where(speaks)[rows].any()
        ]

    def _lining_up(self, unmarked: Bools) -> list[int]:
        """Find columns of a few codes, one of which goes with values that look like limits."""
        contents, values = self.columns.contents, self.numbers.values
        named = {*self.columns.named.values(), *self.companions.named.values(), self.numbers.column}
        found = []
        for column in contents.few_codes:
            owner = contents.namesake(column, ())
            if (
                column in named
                or column in self.columns.subjects
                or owner not in (None, self.numbers.column)
            ):
                continue
            hinted = titles.has(title := self.account.table.header[column], titles.REMARK)
            is_flag = contents.findings[column].role != Role.LABEL
            is_flag |= hinted and titles.is_general(title)
            likely = contents.laboratory or hinted
            rows = np.flatnonzero(unmarked[: _ROWS_COMPARED**2])
            labels = self.account.table.pick(column, rows).codes
            for code in np.unique(labels):
                side, rest = rows[labels == code], rows[labels != code]
                if ((likely or contents.having(Role.LIMIT)) and self.at_limits(side, rest)) or (
                    is_flag and _like_limits(values[side], values[rest], likely)
                ):
                    found.append(column)
        return found

    def _share_equal(self, column: int, rows: Ints) -> float:
        rows = rows[:: 1 + len(rows) // _ROWS_COMPARED]
        numbers = self.account.table.pick(column, rows).numbers(self.numbers.mark)
        values = np.abs(self.numbers.values[rows])
        return float(np.mean((numbers == values) & (values > 0)))


def _like_limits(side: Floats, rest: Floats, likely: bool) -> bool:
    """Limits repeat where measurements vary; or the values of non-detects are left empty."""
    count = min(len(side), len(rest), _ROWS_COMPARED)
    rest = rest[~np.isnan(rest)]
    if count < _FEWEST_ALIGNED or len(rest) < count:
        return False
    distinct = len(np.unique(side[:count]))
    repeats = distinct * (2 if distinct <= _FEWEST_ALIGNED else 5) < len(np.unique(rest[:count]))
    if likely:
        return repeats
    # Elsewhere, only the one fraction that takes the place of everything under it.
    return repeats and count >= 10 and bool(side.max() == side.min() < rest.min() and side[0] % 1)
