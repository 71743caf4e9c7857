"""Non-detects, values over a limit and rejected results, as the manifest or a convention says."""

import re
from collections.abc import Callable

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...model.names import folded
from ...model.samples import Bools
from ..account import RowAccount
from ..notation import QUALIFIED, Kind, quoted
from ..roles import codes, portal, titles
from ..roles.conventions import Role
from ..roles.lookup import Columns
from ..roles.ownership import Metadata
from .filters import rows_meeting
from .numbers import Numbers


class Censoring:
    """Which values of a column lie below or above a limit, or were rejected."""

    def __init__(
        self,
        account: RowAccount,
        columns: Columns,
        keys: Dataset,
        numbers: Numbers,
        metadata: Metadata,
    ) -> None:
        """Start from what the cells themselves say."""
        self.account, self.columns, self.keys, self.table = account, columns, keys, account.table
        self.numbers, self.metadata = numbers, metadata
        self.below, self.above, self.rejected = map(numbers.are, QUALIFIED)

    @property
    def qualified(self) -> Bools:
        return self.below | self.above | self.rejected

    def read_metadata(self) -> None:
        """Add what qualifiers, flags and conditions say, and leave out the rejected results."""
        if self.metadata.is_portal:
            self._read_portal()
        else:
            self._read_qualifiers()
        self.account.exclude(self.rejected, "rejected by the laboratory or in validation")
        for column in self.metadata.of(Role.FLAGS):
            self._read_flags(column)
        for key in ("detected", "censored"):
            self._read_conditions(key)
        reason, remedy = "marked as both under and over a limit", "Correct one of the marks."
        self.account.refuse(self.below & self.above, self.numbers.column, reason, remedy)

    def _where(self, column: int, test: Callable[[str], object]) -> Bools:
        return self.table.cells(column).where(test)

    def _add(
        self, column: int, kind_of: Callable[[str], Kind], among: Bools | bool = True
    ) -> Bools:
        """Take in a column of codes, and return the rows that it qualifies."""
        cells = self.table.cells(column)
        kinds = np.array(list(map(kind_of, cells.texts())), np.int8)[cells.codes]
        below, above, rejected = (np.equal(kinds, kind.value) & among for kind in QUALIFIED)
        self.below |= below
        self.above |= above
        self.rejected |= rejected
        return np.asarray(below | above | rejected)

    def _read_portal(self) -> None:
        named = self.metadata.named

        def where(role: str, test: Callable[[str], object]) -> Bools:
            return self._where(named[role], test) if role in named else np.zeros_like(self.below)

        self._add(named["condition"], portal.condition_kind)
        if "qualifier" in named:
            self._add(named["qualifier"], portal.qualifier_kind)
        self.rejected |= where("status", lambda text: folded(text) == "rejected")
        unnumbered = ~(self.numbers.values > 0)
        present = where("condition", portal.UNQUANTIFIED.search) & unnumbered
        trace = where("condition", portal.TRACE.search) | where("qualifier", portal.TRACE.search)
        for role in ("limit_type", "second_limit_type"):
            trace |= present & where(role, portal.QUANTITATION_LIMIT.search)
        self.below |= trace & unnumbered & ~self.above
        self._refuse_unquantified(present, named["condition"])

    def _read_qualifiers(self) -> None:
        """Read the columns of codes. A validator's code takes the place of the laboratory's."""
        found, table = self.metadata.of(Role.CODES), self.table
        found += filter(self._explains_gaps, self.metadata.uncertain[Role.CODES])
        if signs := [at for at in found if self.columns.profile.tally(at)["<"]]:
            # Beside its signs the USGS has codes in lower case, in which r is a rerun.
            found = [
                at for at in found if at in signs or not "".join(table.cells(at).texts()).islower()
            ]
        reviews = [at for at in found if titles.has(table.header[at], titles.REVIEWED)]
        unreviewed = np.logical_and.reduce([self._where(at, codes.says_nothing) for at in reviews])
        for column in found:
            is_ices = titles.has(table.header[column], titles.NON_DETECT | {"qflag"})
            kind_of = codes.censoring_kind if is_ices else codes.qualifier_kind
            rows = self._add(column, kind_of, column in reviews or unreviewed)
            if column != self.metadata.named.get("qualifier") and (rows & self.account.kept).any():
                self.account.record("qualifiers", f"column {quoted(table.name(column))}")
        for column in () if isinstance(self.keys.censored, dict) else found:
            self._refuse_unquantified(self._where(column, codes.UNQUANTIFIED.fullmatch), column)

    def _explains_gaps(self, column: int) -> bool:
        """Tell words such as "Not detected" that stand only beside empty values or zeros."""
        kept, gaps = self.account.kept, ~(self.numbers.values > 0) | self.below
        rows = kept & self._where(column, lambda text: codes.qualifier_kind(text) in QUALIFIED)
        in_words = (self._where(column, codes.is_spelt_out) & gaps)[rows].all()
        return bool(in_words and 2 * rows.sum() > (gaps & kept).sum())

    def _refuse_unquantified(self, rows: Bools, column: int) -> None:
        rows = rows & self.numbers.are(Kind.MISSING) & ~self.qualified
        self.account.unusable(rows, column, "a detect without a value", "Enter the value.")

    def _read_flags(self, column: int) -> None:
        title, name = self.table.header[column], quoted(self.table.name(column))
        named, yes_detects = self.metadata.named, self.columns.profile.yes_detects(column)
        contradicts = yes_detects is False or (not yes_detects and re.search("cens|below", title))
        if column == named.get("detected") and contradicts and not self._means_above(column):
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
        detects = self._where(column, lambda text: codes.flag_word(text) in yes)
        censored = self._where(column, lambda text: codes.flag_word(text) in no)
        censored |= self._where(column, lambda text: codes.qualifier_kind(text) == Kind.BELOW)
        if not yes_detects and not (column in named.values() and detects.any()):
            detects |= self._where(column, codes.says_nothing) & ~self.below  # what is not ticked
        self._add_flags(column, detects, censored)

    def _read_conditions(self, key: str) -> None:
        if not isinstance(conditions := getattr(self.keys, key), dict):
            return
        tested = {self.columns.named[name]: condition for name, condition in conditions.items()}
        each = [rows_meeting(self.account, self.columns, key, at, tested[at]) for at in tested]
        meets, column = np.logical_and.reduce(each), next(iter(tested))
        if key == "censored":
            self._add_flags(column, ~meets & ~self.below, meets)
        else:
            self._add_flags(column, meets, ~meets & ~self._where(column, codes.says_nothing))

    def _means_above(self, column: int) -> bool:
        header = self.table.header
        return titles.flags_overrange(header[column], header[self.numbers.column])

    def _add_flags(self, column: int, detects: Bools, censored: Bools) -> None:
        name = quoted(self.table.name(column))
        self.account.refuse(
            self.numbers.are(Kind.NUMBER) & ~(detects | censored | self.qualified),
            column,
            f"neither a detect nor a non-detect in {name}",
            f'Write 1 or 0, or give the file\'s words, as in censored = {{ {name} = "absent" }}.',
        )
        if self._means_above(column):
            self.above |= censored
            self.account.record("values over a limit", f"column {name}")
            return
        self.account.refuse(
            self.numbers.are(Kind.BELOW) & detects,
            self.numbers.column,
            f"a non-detect that {name} calls a detect",
            "Correct one of them. In `detected`, 1 is a detect; in `censored`, 1 is a non-detect.",
        )
        self.below |= censored & ~self.above
