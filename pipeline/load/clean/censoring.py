"""Non-detects, values over a limit and rejected results, as the manifest or a convention says."""

import re
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from ...errors import DataError
from ...model.names import folded
from ...model.samples import Bools
from ..notation import QUALIFIED, Kind
from ..roles import Metadata, Role, codes, portal, titles
from ..working_table import WorkingTable
from .filters import rows_meeting
from .numbers import Numbers


class Censoring:
    """Which values of a column lie below or above a limit, or were rejected."""

    def __init__(self, data: WorkingTable, numbers: Numbers, metadata: Metadata) -> None:
        """Start from what the cells themselves say."""
        self.data, self.table, self.numbers, self.metadata = data, data.table, numbers, metadata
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
        self.data.exclude(self.rejected, "rejected by the laboratory or in validation")
        for column in self.metadata.of(Role.FLAGS):
            self._read_flags(column)
        for key in ("detected", "censored"):
            self._read_conditions(key)
        reason, remedy = "marked as both under and over a limit", "Correct one of the marks."
        self.data.refuse(self.below & self.above, self.numbers.column, reason, remedy)

    def _add(self, column: int, kind_of: Callable[[str], Kind], among: Bools) -> Bools:
        """Apply a column of codes to some rows, and return those that it qualifies."""
        cells = self.table.cells(column)
        kinds = np.array(list(map(kind_of, cells.texts())), np.int8)[cells.codes] * among
        self.below |= kinds == Kind.BELOW.value
        self.above |= kinds == Kind.ABOVE.value
        self.rejected |= kinds == Kind.REJECTED.value
        return np.isin(kinds, QUALIFIED)

    def _read_portal(self) -> None:
        named, nowhere = self.metadata.named, np.zeros_like(self.below)

        def where(role: str, test: Callable[[str], object]) -> Bools:
            return self.data.where(named[role], test) if role in named else nowhere

        self._add(named["condition"], portal.condition_kind, self.data.kept)
        if "qualifier" in named:
            self._add(named["qualifier"], portal.qualifier_kind, self.data.kept)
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
        if signs := [at for at in found if self.data.columns.profile.tally(at)["<"]]:
            # Beside its signs the USGS has codes in lower case, in which r is a rerun.
            lower = {at for at in found if "".join(table.cells(at).texts()).islower()} - {*signs}
            found = [at for at in found if at not in lower]
        reviews = [at for at in found if titles.has(table.header[at], titles.REVIEWED)]
        unreviewed = self.data.kept.copy()
        for column in reviews:
            unreviewed &= self.data.where(column, codes.says_nothing)
        for column in found:
            is_ices = titles.has(table.header[column], titles.NON_DETECT | {"qflag"})
            kind_of = codes.censoring_kind if is_ices else codes.qualifier_kind
            rows = self._add(column, kind_of, self.data.kept if column in reviews else unreviewed)
            if column != self.metadata.named.get("qualifier") and rows.any():
                self.data.record("qualifiers", f"column {self.data.title(column)}")
        for column in () if isinstance(self.data.keys.censored, dict) else found:
            self._refuse_unquantified(self.data.where(column, codes.UNQUANTIFIED.fullmatch), column)

    def _explains_gaps(self, column: int) -> bool:
        """Return whether words such as "Not detected" stand beside most gaps, and only there."""
        gaps = self.data.kept & (~(self.numbers.values > 0) | self.below)
        rows = self.data.where(column, codes.qualifies)
        in_words = (self.data.where(column, codes.is_spelt_out) & gaps)[rows].all()
        return bool(in_words and 2 * rows.sum() > gaps.sum())

    def _refuse_unquantified(self, rows: Bools, column: int) -> None:
        rows = rows & self.numbers.are(Kind.MISSING) & ~self.qualified
        self.data.refuse(rows, column, "a detect without a value", "Enter the value.", "suggested")

    def _read_flags(self, column: int) -> None:
        title, name = self.table.header[column], self.data.title(column)
        named = self.metadata.named
        yes_detects = self.data.columns.profile.yes_detects(column)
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
            self.data.record("detects marked in", f"column {name}")
        found, absent = (codes.DETECT_WORDS, codes.NO) if yes_detects else (codes.NO, codes.YES)
        detects = self.data.where(column, lambda text: codes.flag_word(text) in found)
        censored = self.data.where(column, lambda text: codes.flag_word(text) in absent)
        censored |= self.data.where(column, lambda text: codes.qualifier_kind(text) == Kind.BELOW)
        if not yes_detects and not (column in named.values() and detects.any()):
            unticked = self.data.where(column, codes.says_nothing)
            detects |= unticked & ~self.below
        self._add_flags(column, detects, censored)

    def _read_conditions(self, key: str) -> None:
        if not (conditions := self.data.ownership.conditions(key, self.numbers.column)):
            return
        tested = [*conditions]
        each = map(partial(rows_meeting, self.data, key), tested, conditions.values())
        meets, column = reduce(np.logical_and, each), tested[0]
        if key == "censored":
            self._add_flags(column, ~meets & ~self.below, meets)
        else:
            self._add_flags(column, meets, ~meets & ~self.data.where(column, codes.says_nothing))

    def _means_above(self, column: int) -> bool:
        header = self.table.header
        return titles.flags_overrange(header[column], header[self.numbers.column])

    def _add_flags(self, column: int, detects: Bools, censored: Bools) -> None:
        """Apply a column of flags, and refuse rows that it leaves open or contradicts."""
        name = self.data.title(column)
        neither = self.numbers.are(Kind.NUMBER) & ~(detects | censored | self.qualified)
        remedy = f'Write 1 or 0, or give the words, as in censored = {{ {name} = "absent" }}.'
        self.data.refuse(neither, column, f"neither a detect nor a non-detect in {name}", remedy)
        if self._means_above(column):
            self.above |= censored
            self.data.record("values over a limit", f"column {name}")
            return
        reason = f"a non-detect that {name} calls a detect"
        remedy = "Correct one of them. A 1 is a detect in `detected`, a non-detect in `censored`."
        signed = self.numbers.are(Kind.BELOW)
        self.data.refuse(signed & detects, self.numbers.column, reason, remedy)
        self.below |= censored & ~self.above
