"""Non-detects, values over a limit and rejected results, in each way that tables mark them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.labels import folded
from ...model.samples import Bools
from ..account import RowAccount
from ..notation import Kind, listed, quoted
from ..sources.table import Cells
from . import codes, portal, titles
from .clues import Clues
from .columns import Columns
from .companions import Companions
from .contents import MARKS, Role
from .numbers import Numbers

REJECTED = "rejected by the laboratory or in validation"
_CODES_CHECKED = 200


@dataclass
class Marks:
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
        marked: Bools = np.isin(kinds, MARKS) & among
        return marked


class MarkReader:
    def __init__(
        self,
        account: RowAccount,
        numbers: Numbers,
        companions: Companions,
        columns: Columns,
        dataset: Dataset,
    ) -> None:
        self.account, self.numbers, self.companions = account, numbers, companions
        self.columns, self.table = columns, account.table
        self.clues = Clues(account, numbers, companions, columns, dataset)
        self.marks = Marks(*map(numbers.are, MARKS))

    def read(self) -> Marks:
        """Mark the kept rows by the cells themselves and by their companions."""
        if is_portal := "condition" in self.companions.named:
            self._read_portal()
        else:
            self._read_qualifiers()
        self.account.exclude(self.marks.rejected, REJECTED)
        for column in self.companions.of(Role.FLAGS):
            self._read_flags(column)
        if not is_portal:
            kept = self.account.kept
            self.clues.refuse_doubts(kept & ~self.marks.any, (self.marks.below & kept).any().item())
        self.account.refuse(
            self.marks.below & self.marks.above,
            self.numbers.column,
            "marked as both under and over a limit",
            "Correct one of the marks.",
        )
        return self.marks

    def _read_portal(self) -> None:
        named, marks, table = self.companions.named, self.marks, self.table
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

    def _read_qualifiers(self) -> None:
        """A validator's qualifier, where there is one, takes the place of the laboratory's."""
        doubtful = self.companions.doubtful.get(Role.CODES, [])
        found = self.companions.of(Role.CODES) + list(filter(self.clues.marks_line_up, doubtful))
        if signs := [at for at in found if self.columns.contents.tally(at)["<"]]:
            # Beside its signs the USGS has codes in lower case, in which r is a rerun.
            found = [
                at
                for at in found
                if at in signs or not "".join(self.table.cells(at).texts()).islower()
            ]
        reviews = [at for at in found if titles.has(self.table.header[at], titles.REVIEWED)]
        unreviewed: Bools | bool = True
        for column in reviews:
            unreviewed = unreviewed & self.table.cells(column).where(_says_nothing)
        for column in found:
            cells = self.table.cells(column)
            marked = self.marks.add(cells, codes.qualifier_kind, column in reviews or unreviewed)
            if column != self.companions.named.get("qualifier") and marked[self.account.kept].any():
                self.account.record("qualifiers", f"column {quoted(self.table.name(column))}")
        for column in found:
            self._check_other_codes(column, settled=bool(signs) and column not in signs)
        values = self.numbers.values
        if self.companions.of(Role.LIMIT) and (negative := self.account.kept & (values < 0)).any():
            others = np.flatnonzero(self.account.kept & ~negative)
            if self.clues.at_limits(np.flatnonzero(negative), others):
                self.marks.below |= negative
                self.account.record("non-detects", "a minus sign before the limit")

    def _check_other_codes(self, column: int, settled: bool) -> None:
        cells, name = self.table.cells(column), quoted(self.table.name(column))
        self._refuse_unquantified(cells.where(codes.UNQUANTIFIED.fullmatch), column)
        unmarked = self.account.kept & ~self.marks.any & self.numbers.are(Kind.NUMBER)
        texts, title, unknown = cells.texts(), self.table.header[column], []
        uncoded = np.flatnonzero(unmarked & cells.where(lambda t: t == "=" or _says_nothing(t)))
        censoring = titles.has(title, titles.NON_DETECT | {"qflag"})
        present = np.flatnonzero(np.bincount(cells.codes[unmarked])).tolist()
        for code in present[:_CODES_CHECKED]:
            if _says_nothing(text := texts[code]) or text.upper().startswith(("J", "=")):
                continue
            rows = unmarked & (cells.codes == code)
            if (censoring and codes.CENSORING_CODE.fullmatch(text)) or self.clues.at_limits(
                np.flatnonzero(rows), uncoded
            ):
                self.marks.below |= rows
                self.account.record("non-detects", f"{quoted(text)} in {name}")
            elif codes.qualifier_kind(text) == Kind.TEXT:
                unknown.append(text)
        if len(present) > 1 and (digits := [text for text in unknown if text.isdigit()]):
            raise DataError(
                f"The codes {listed(digits)} in {name} are not known, and may mark non-detects."
                " Write U for a non-detect and R for a rejected result or, if they mark neither,"
                f" leave out `qualifier` and set ignore_columns = [{name}]."
            )
        is_named = column in self.companions.named.values()
        if not (unknown and (is_named or censoring or titles.has(title, titles.REMARK))):
            return
        rows = unmarked & cells.where(unknown.__contains__)
        if not is_named and column not in self.columns.selecting:
            # A remark in words that speaks of no limit is no code.
            unsure = cells.where(lambda t: len(t) < 6 or codes.SPEAKS_OF_NON_DETECT.search(t))
            unsure &= not (settled or self.companions.of(Role.FLAGS))
            self.account.unusable(
                rows & (unsure & ~self.clues.over_limits() | cells.where(codes.MAY_REJECT.search)),
                column,
                f"a code in {name} that is not known",
                f"If it marks a usable detect, set qualifier = {name}. If not, write U for a"
                " non-detect and R for a rejected result, or leave the rows out with `where`.",
            )
        if (rows & self.account.kept).any():
            self.account.note("unknown_qualifier", column=self.table.name(column), codes=unknown)

    def _refuse_unquantified(self, rows: Bools, column: int) -> None:
        rows = rows & self.numbers.are(Kind.MISSING) & ~self.marks.any
        self.account.unusable(rows, column, "a detect without a value", "Enter the value.")

    def _read_flags(self, column: int) -> None:
        title, flags = self.table.header[column], self.table.cells(column)
        name, named = quoted(self.table.name(column)), self.companions.named
        yes_detects = titles.flag_meaning(title)
        says_otherwise = yes_detects is False or re.search(r"cens|non|below", folded(title))
        if (
            column == named.get("detected")
            and says_otherwise
            and not self.clues.is_survival(column)
        ):
            raise DataError(
                f"`detected` names {name}, which by its name marks the non-detects. Write"
                f" censored = {name} in its place or, if 1 does mean a detect, rename the column."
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
            detects |= flags.where(_says_nothing) & ~self.marks.below  # what is not ticked
        self.account.unusable(
            self.numbers.are(Kind.NUMBER) & ~(detects | hidden | self.marks.any),
            column,
            f"neither a detect nor a non-detect in {name}",
            "Write 1 or 0, Y or N, or TRUE or FALSE.",
        )
        if titles.flags_overrange(title) or self.clues.is_survival(column):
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


def _says_nothing(text: str) -> bool:
    return codes.qualifier_kind(text) == Kind.MISSING
