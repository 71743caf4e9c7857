"""The role of each column, by the conventions in docs/data-files.md."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...model.names import folded
from ...model.samples import Ints
from ..clean.unit_names import is_unit, is_unmistakable
from ..notation import QUALIFIED, Kind, is_measurement, read_cell
from ..table import Cells, Table
from . import codes, titles

MOST_CODES = 200
_QUANTITY = re.compile(r"[<>]?\s*-?[\d.,]+ ?[^\d\s]{1,8}")
_BAND = re.compile(r"\d+ ?(-|–|to) ?\d+")
_DIGITS_OF_A_NAME = re.compile(r"0\d+|(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")


class Role(Enum):
    EMPTY = auto()
    LABEL = auto()
    MEASUREMENT = auto()
    BOOKKEEPING = auto()  # numbers that were not measured: ids, dates, coordinates
    OUTCOME = auto()  # yes and no
    FLAGS = auto()  # yes and no, about detection
    CODES = auto()  # signs and qualifiers
    LIMIT = auto()
    UNIT = auto()


class Finding(NamedTuple):
    role: Role
    clear: bool = True  # if False, the role changes no number, and a tripwire may ask about it


def probe(rows: Ints, most: int = 2_000) -> Ints:
    """Return some of the rows, spread evenly over all."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


class Profile:
    """What each column holds, and its role by convention. A large table is judged by a probe."""

    def __init__(self, table: Table, ignored: Collection[int] = ()) -> None:
        self.table, self._probed = table, probe(table.positions)
        self._tallies: dict[int, Counter[str]] = {}
        self._places = {folded(title): at for at, title in enumerate(table.header)}
        self.columns = [at for at in range(len(table.header)) if at not in ignored]
        self.numeric = [*filter(self._is_numeric, self.columns)]
        # The columns of numbers in which some cell is a limit.
        self.with_signs = [at for at in self.numeric if self._kinds(at) & {*QUALIFIED}]
        self.findings = {column: self._judge(column) for column in self.columns}

    def tally(self, column: int) -> Counter[str]:
        """Count a column's texts, with "" for every way to write nothing."""
        if column not in self._tallies:
            tally = _tally(self.table.pick(column, self._probed))
            # A rare code may hide between the probed rows.
            sparse = tally[""] > 0.9 * tally.total() or all(len(text) < 4 for text in tally)
            if len(self._probed) < len(self.table.rows) and sparse and len(tally) < 20:
                tally = _tally(self.table.cells(column))
            self._tallies[column] = tally
        return self._tallies[column]

    def texts(self, column: int) -> list[str]:
        return [text for text in self.tally(column) if text]

    def share(self, column: int, test: Callable[[str], object]) -> float:
        """Return the share of the filled cells that pass a test, among the commonest texts."""
        counts = {text: count for text, count in self.tally(column).most_common(MOST_CODES) if text}
        return sum(counts[text] for text in filter(test, counts)) / max(sum(counts.values()), 1)

    def having(self, *roles: Role) -> list[int]:
        return [at for at, found in self.findings.items() if found.role in roles]

    def namesakes(self, column: int) -> list[int]:
        """Find the values that a title such as "D_Lead" or "Lead MDL" is named after."""
        header = self.table.header
        name = folded(header[column])
        if name.startswith("d_") and name[2:] in self._places and self._is_two_valued(column):
            return [self._places[name[2:]]]  # ProUCL's flag goes with the column of that very name
        subject = titles.subject_of(header[column])
        words = {*titles.words_of(header[column])}
        if not (subject and words & titles.ROLE):
            return []
        index, ranks = self._values_by_subject, {}
        for at in {*index[subject]} - {column} or {at for word in subject for at in index[word]}:
            other, other_words = titles.subject_of(header[at]), {*titles.words_of(header[at])}
            adds_a_role = (words - other_words) & titles.ROLE
            if adds_a_role and (other <= subject or subject <= other):
                # The best share most of the subject, and then differ in the fewest words.
                ranks[at] = len(other & subject), -len(other_words ^ words)
        best = max(ranks.values(), default=None)
        return sorted(at for at, rank in ranks.items() if rank == best)

    def yes_detects(self, column: int) -> bool | None:
        """Return whether yes in a column of flags means a detect; None if its title does not say.

        The words that it shares with the title of its value do not count.
        """
        header = self.table.header
        words = Counter(titles.words_of(header[column]))
        for value in self.namesakes(column)[:1]:
            words -= Counter(titles.words_of(header[value]))
        if not header[column].lower().startswith("d_"):
            del words["d"]
        return titles.flag_meaning(frozenset(words))

    @cached_property
    def _values_by_subject(self) -> dict[object, list[int]]:
        """List the columns of values under their titles' subjects, and under each word of one."""
        found: dict[object, list[int]] = defaultdict(list)
        for column, title in enumerate(self.table.header):
            holds_values = self._is_numeric(column) or all(map(is_measurement, self.texts(column)))
            is_flag = titles.has(title, titles.ROLE) and self._is_two_valued(column)
            if holds_values and not is_flag:
                for key in (subject := titles.subject_of(title), *subject):
                    found[key].append(column)
        return found

    def _kinds(self, column: int) -> set[Kind]:
        """Return the kinds of the cells that are more than digits."""
        return {read_cell(text).kind for text in self.texts(column) if text.strip("0123456789.,-")}

    def _is_numeric(self, column: int) -> bool:
        """Return whether a third of the texts are numbers, and few are bands such as 18-24."""
        texts = self.texts(column)[:60]
        # "12 mg" counts, or a column of sample numbers beside it would be the only numeric one.
        quantities = sum(is_measurement(text) or bool(_QUANTITY.fullmatch(text)) for text in texts)
        bands = sum(bool(_BAND.fullmatch(text)) for text in texts)
        has_digits = any(read_cell(text).has_digits or _QUANTITY.fullmatch(text) for text in texts)
        return has_digits and 3 * quantities >= len(texts) and 4 * bands < len(texts)

    def _is_two_valued(self, column: int) -> bool:
        known = codes.DETECT_WORDS | codes.NO | codes.TICKS
        return all(codes.flag_word(text) in known for text in self.texts(column))

    def _judge(self, column: int) -> Finding:
        """Return a column's role, by the first convention that fits its title and its cells."""
        title, texts = self.table.header[column], self.texts(column)
        is_numeric = self._is_numeric(column)
        if not texts:
            return Finding(Role.EMPTY)
        if is_numeric and f"d_{folded(title)}" in self._places:  # it has a flag in ProUCL's way
            return Finding(Role.MEASUREMENT)
        # "Pb flag" in a table without "Pb" is an orphan: it is not known what it is about.
        names_a_value = titles.subject_of(title) and titles.has(title, titles.ROLE)
        is_orphan = bool(names_a_value) and not self.namesakes(column)
        if self._is_two_valued(column) and (found := self._as_flags(column, is_orphan)):
            return found
        if titles.has(title, titles.words("qualifier qualifiers")):
            found = Finding(Role.CODES)
        elif is_numeric and any(read_cell(text).has_digits for text in texts):
            found = self._as_numbers(column)
        else:
            found = self._as_units(column) or self._as_codes(column, is_orphan)
        return found._replace(clear=False) if is_orphan else found

    def _as_flags(self, column: int, is_orphan: bool) -> Finding | None:
        """Return the role of a column of yes and no, if it is one of flags or of outcomes."""
        title = self.table.header[column]
        words = set(map(codes.flag_word, self.texts(column)))
        is_plain = words <= codes.YES | codes.NO
        is_censored = titles.has(title, titles.CENSORED)
        if self.yes_detects(column) is not None:
            # "censored" alone, or of a duration, says neither which side nor what 1 means.
            is_open = not self.namesakes(column) or titles.has(title, titles.DURATION)
            if not is_orphan:
                return Finding(Role.FLAGS, is_plain and not (is_censored and is_open))
            if is_censored or title.lower().startswith("d_") or titles.has(title, titles.LIMIT):
                return Finding(Role.FLAGS, clear=False)
        varies = len(words) > 1 or not self._is_numeric(column)
        is_other = titles.is_bookkeeping(title) or titles.is_limit(title)
        return Finding(Role.OUTCOME) if is_plain and varies and not is_other else None

    def _as_numbers(self, column: int) -> Finding:
        """Return the role of a column of numbers: limits, measurements or bookkeeping."""
        title = self.table.header[column]
        subjects = (titles.subject_of(self.table.header[at]) for at in self.namesakes(column))
        is_named_after_value = titles.subject_of(title) in subjects
        if titles.is_limit(title) or (is_named_after_value and titles.has(title, titles.LIMIT)):
            return Finding(Role.LIMIT)
        if titles.LIMIT_ABROAD.search(title):
            return Finding(Role.LIMIT, clear=False)
        is_name = titles.is_bookkeeping(title) or self._holds_identifiers(column)
        is_measured = not (is_name or titles.has(title, titles.STANDARD))
        return Finding(Role.MEASUREMENT if is_measured else Role.BOOKKEEPING)

    def _holds_identifiers(self, column: int) -> bool:
        """Return whether digits are codes or dates, count the rows, or number runs of them."""
        texts = self.texts(column)
        if 2 * sum(map(bool, map(_DIGITS_OF_A_NAME.fullmatch, texts[:100]))) > len(texts[:100]):
            return True
        if len(texts) < 3 or "%" in self.table.header[column] or not all(map(str.isdecimal, texts)):
            return False
        numbers = np.array([int(text[:18]) for text in texts])
        if len(texts) == len(self._probed):
            return bool(np.ptp(numbers - self._probed) == 0)
        in_runs = (np.diff(self.table.pick(column, self._probed).codes) >= 0).all()
        counts_from_one = len(texts) > 3 and numbers[0] == 1 and (np.diff(numbers) == 1).all()
        return bool(in_runs and counts_from_one and len(self.numeric) > 1)

    def _as_units(self, column: int) -> Finding | None:
        """Return the finding that a column of text holds units, or None."""
        title, texts = self.table.header[column], self.texts(column)
        is_titled = titles.has(title, titles.UNIT)
        sure = self.share(column, is_unmistakable)
        if sure > 0.3 or (is_titled and (sure > 0 or self.share(column, is_unit) > 0.8)):
            return Finding(Role.UNIT)
        # Capitals are more often states or sizes: MS, MI, M, L.
        are_units = all(is_unit(text) and not text.isupper() for text in texts)
        has_symbol = any(1 < len(text) < 4 and text.islower() for text in texts)
        repeats = len(texts) < self.tally(column).total()
        if (are_units and has_symbol) or (is_titled and repeats and not titles.subject_of(title)):
            return Finding(Role.UNIT, clear=False)
        return None

    def _as_codes(self, column: int, is_orphan: bool) -> Finding:
        """Return the role of a column of text: signs and qualifiers, or labels."""
        title, texts, tally = self.table.header[column], self.texts(column), self.tally(column)
        if titles.has(title, titles.QUALIFIER | titles.CENSORED) and not is_orphan:
            return Finding(Role.CODES)
        found = [*filter(codes.qualifies, texts[:MOST_CODES])]
        if not found or 2 * tally["R"] > tally.total():  # so many are reviewed, not rejected
            return Finding(Role.LABEL)
        if any(map(codes.SIGN.fullmatch, found)):
            return Finding(Role.CODES, clear=len(texts) < MOST_CODES)
        is_titled = titles.has(title, titles.REMARK | titles.DETECT | titles.NON_DETECT)
        are_typical = self.share(column, codes.TYPICAL_CODE.fullmatch) >= 0.8
        in_words = any(map(codes.is_spelt_out, found))
        has_nondetect = Kind.BELOW in map(codes.qualifier_kind, found)
        detects = sum(tally[code] for code in ("", "=", "EQ", "J"))
        if not (is_titled or detects) and all(read_cell(t).kind == Kind.BELOW for t in texts):
            # "ND" throughout is an analyte that was never found, or else North Dakota.
            is_result = any(Kind.BELOW in self._kinds(at) for at in self.with_signs)
            return Finding(Role.MEASUREMENT if is_result else Role.LABEL)
        if is_titled and (are_typical or has_nondetect):
            is_known = are_typical or in_words
            return Finding(Role.CODES, is_known and (has_nondetect or "J" in tally))
        if detects and all(map(codes.STANDARD_CODE.fullmatch, texts)):
            may_be_unfiltered = texts == ["U"] and bool(title)
            return Finding(Role.CODES, clear=found != ["R"] and not may_be_unfiltered)
        says_nondetect = (in_words and has_nondetect) or set(texts) == {"D", "ND"}
        mostly_detects = are_typical and 2 * detects > tally.total()
        is_outcome = titles.has(title, titles.words("test assay"))  # "not detected" is its result
        if (says_nondetect or mostly_detects) and not is_outcome:
            return Finding(Role.CODES, clear=False)
        return Finding(Role.LABEL)


def _tally(cells: Cells) -> Counter[str]:
    tally: Counter[str] = Counter()
    for text, count in zip(cells.texts(), np.bincount(cells.codes).tolist(), strict=True):
        may_be_empty = not text[:1].isdigit() and len(text) < 16 and text != "ns"  # nanoseconds
        tally["" if may_be_empty and read_cell(text).kind == Kind.MISSING else text] += count
    return tally
