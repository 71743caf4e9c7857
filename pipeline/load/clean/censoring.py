"""Non-detects, values over a limit and rejected results, as the manifest or a convention says."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.conditions import Condition
from ...manifest.labels import folded
from ...model.samples import Bools
from ..account import RowAccount
from ..notation import QUALIFIED, Kind, quoted
from ..roles import codes, portal, titles
from ..roles.conventions import Role
from ..roles.lookup import Columns
from ..roles.ownership import Metadata
from ..table import Cells
from .filters import rows_meeting
from .numbers import Numbers

REJECTED = "rejected by the laboratory or in validation"


@dataclass
class Censoring:
    below: Bools
    above: Bools
    rejected: Bools

    @property
    def any(self) -> Bools:
        return self.below | self.above | self.rejected

    def add(
        self, cells: Cells, kind_of: Callable[[str], Kind], among: Bools | bool = True
    ) -> Bools:
        """Take in a column of codes, and return the rows that it marks."""
        kinds = np.array(list(map(kind_of, cells.texts())), np.int8)[cells.codes]
        self.below |= (kinds == Kind.BELOW.value) & among
        self.above |= (kinds == Kind.ABOVE.value) & among
        self.rejected |= (kinds == Kind.REJECTED.value) & among
        marked: Bools = np.isin(kinds, QUALIFIED) & among
        return marked


class CensoringReader:
    def __init__(
        self, account: RowAccount, numbers: Numbers, metadata: Metadata, columns: Columns
    ) -> None:
        self.account, self.numbers, self.metadata = account, numbers, metadata
        self.columns, self.table = columns, account.table
        self.marks = Censoring(*map(numbers.are, QUALIFIED))

    def read(self, keys: Dataset) -> Censoring:
        """Mark the kept rows by the cells themselves and by their metadata."""
        if "condition" in self.metadata.named:
            self._read_portal()
        else:
            self._read_qualifiers(keys)
        self.account.exclude(self.marks.rejected, REJECTED)
        for column in self.metadata.of(Role.FLAGS):
            self._read_flags(column)
        for key, conditions in (("detected", keys.detected), ("censored", keys.censored)):
            if isinstance(conditions, dict):
                self._read_conditions(key, conditions, keys)
        self.account.refuse(
            self.marks.below & self.marks.above,
            self.numbers.column,
            "marked as both under and over a limit",
            "Correct one of the marks.",
        )
        return self.marks

    def _read_portal(self) -> None:
        named, marks, table = self.metadata.named, self.marks, self.table
        conditions = table.cells(named["condition"])
        marks.add(conditions, portal.condition_kind)
        trace = conditions.where(portal.TRACE.search)
        if "qualifier" in named:
            marks.add(table.cells(named["qualifier"]), portal.qualifier_kind)
            trace |= table.cells(named["qualifier"]).where(portal.TRACE.search)
        if "status" in named:
            marks.rejected |= table.cells(named["status"]).where(lambda t: folded(t) == "rejected")
        unnumbered = ~(self.numbers.values > 0)
        present = conditions.where(portal.UNQUANTIFIED.search) & unnumbered
        for kind in {"limit_type", "second_limit_type"} & named.keys():
            trace |= present & table.cells(named[kind]).where(portal.QUANTITATION_LIMIT.search)
        marks.below |= trace & unnumbered & ~marks.above
        self._refuse_unquantified(present, named["condition"])

    def _read_qualifiers(self, keys: Dataset) -> None:
        """A validator's qualifier, where there is one, takes the place of the laboratory's."""
        found, table = self.metadata.of(Role.CODES), self.table
        found += filter(self._marks_only_gaps, self.metadata.doubtful.get(Role.CODES, ()))
        if signs := [at for at in found if self.columns.profile.tally(at)["<"]]:
            # Beside its signs the USGS has codes in lower case, in which r is a rerun.
            found = [
                at for at in found if at in signs or not "".join(table.cells(at).texts()).islower()
            ]
        reviews = [at for at in found if titles.has(table.header[at], titles.REVIEWED)]
        unreviewed: Bools | bool = True
        for column in reviews:
            unreviewed = unreviewed & table.cells(column).where(codes.says_nothing)
        for column in found:
            is_ices = titles.has(table.header[column], titles.NON_DETECT | {"qflag"})
            kind_of = codes.censoring_kind if is_ices else codes.qualifier_kind
            marked = self.marks.add(table.cells(column), kind_of, column in reviews or unreviewed)
            if column != self.metadata.named.get("qualifier") and marked[self.account.kept].any():
                self.account.record("qualifiers", f"column {quoted(table.name(column))}")
        for column in () if isinstance(keys.censored, dict) else found:
            self._refuse_unquantified(
                table.cells(column).where(codes.UNQUANTIFIED.fullmatch), column
            )

    def _marks_only_gaps(self, column: int) -> bool:
        """Words such as "Not detected" are about this value where it is then empty or zero."""
        cells = self.table.cells(column)
        marked = self.account.kept & cells.where(
            lambda text: codes.qualifier_kind(text) in QUALIFIED
        )
        in_words = cells.where(codes.is_spelt_out)[marked].all()
        gaps = self.account.kept & (~(self.numbers.values > 0) | self.marks.below)
        return bool(in_words and gaps[marked].all() and 2 * marked.sum() > gaps.sum())

    def _refuse_unquantified(self, rows: Bools, column: int) -> None:
        rows = rows & self.numbers.are(Kind.MISSING) & ~self.marks.any
        self.account.unusable(rows, column, "a detect without a value", "Enter the value.")

    def _read_flags(self, column: int) -> None:
        title, flags = self.table.header[column], self.table.cells(column)
        name, named = quoted(self.table.name(column)), self.metadata.named
        yes_detects = self.columns.profile.yes_detects(column)
        is_over = titles.flags_overrange(title, self.table.header[self.numbers.column])
        contradicts = yes_detects is False or (not yes_detects and re.search("cens|below", title))
        if column == named.get("detected") and contradicts and not is_over:
            raise DataError(
                f"`detected` names {name}, which by its name marks the non-detects. Write"
                f" censored = {name} in its place or, if 1 does mean a detect,"
                f" detected = {{ {name} = 1 }}."
            )
        if column in named.values():
            yes_detects = column == named.get("detected")
        else:
            self.account.record("detects marked in", f"column {name}")
        yes, no = (codes.DETECT_WORDS, codes.NO) if yes_detects else (codes.NO, codes.YES)
        detects = flags.where(lambda text: codes.flag_word(text) in yes)
        hidden = flags.where(
            lambda text: codes.flag_word(text) in no or codes.qualifier_kind(text) == Kind.BELOW
        )
        if not yes_detects and not (column in named.values() and detects.any()):
            detects |= flags.where(codes.says_nothing) & ~self.marks.below  # what is not ticked
        self._mark(column, detects, hidden)

    def _read_conditions(self, key: str, conditions: dict[str, Condition], keys: Dataset) -> None:
        tested = {self.columns.named[name]: condition for name, condition in conditions.items()}
        meets = np.logical_and.reduce(
            [rows_meeting(self.account, key, at, tested[at], keys) for at in tested]
        )
        column = next(iter(tested))
        if key == "censored":
            self._mark(column, ~meets & ~self.marks.below, meets)
        else:
            self._mark(column, meets, ~meets & ~self.table.cells(column).where(codes.says_nothing))

    def _mark(self, column: int, detects: Bools, hidden: Bools) -> None:
        name, header = quoted(self.table.name(column)), self.table.header
        self.account.refuse(
            self.numbers.are(Kind.NUMBER) & ~(detects | hidden | self.marks.any),
            column,
            f"neither a detect nor a non-detect in {name}",
            f'Write 1 or 0, or give the file\'s words, as in censored = {{ {name} = "absent" }}.',
        )
        if titles.flags_overrange(header[column], header[self.numbers.column]):
            self.marks.above |= hidden
            self.account.record("values over a limit", f"column {name}")
            return
        self.account.refuse(
            self.numbers.are(Kind.BELOW) & detects,
            self.numbers.column,
            f"a non-detect that {name} calls a detect",
            "Correct one of them. In `detected`, 1 is a detect; in `censored`, 1 is a non-detect.",
        )
        self.marks.below |= hidden & ~self.marks.above
