"""The role of each column, by the conventions in docs/data-files.md."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...model.names import folded
from ...model.samples import Ints
from ..clean.unit_names import is_unit, is_unmistakable
from ..notation import QUALIFIED, Kind, is_measurement, read_cell
from ..table import Cells, Table
from . import codes, titles

MOST_CODES = 200
_PROBED_ROWS = 2_000
_PROBED_NUMBERS = 60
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
    clear: bool = True  # False: it only looks so, and is for a tripwire to ask about


def probe(rows: Ints, most: int = _PROBED_ROWS) -> Ints:
    """Spread a choice of rows over many."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


class Profile:
    """A large table is judged by rows spread over it, and read whole where a rare code may hide."""

    def __init__(self, table: Table, ignored: Collection[int] = ()) -> None:
        self.table = table
        self.columns = [at for at in range(len(table.header)) if at not in ignored]
        count = len(table.rows)
        self._probed = np.linspace(0, count - 1, min(count, _PROBED_ROWS), dtype=int)
        self._tallies: dict[int, Counter[str]] = {}
        self._having: dict[tuple[Role, ...], list[int]] = {}

    def tally(self, column: int) -> Counter[str]:
        """Count a column's texts, with "" for every way to write nothing."""
        if column not in self._tallies:
            tally = _tally(self.table.pick(column, self._probed))
            sparse = tally[""] > 0.9 * tally.total() or all(len(text) < 4 for text in tally)
            if len(self._probed) < len(self.table.rows) and sparse and len(tally) < 20:
                tally = _tally(self.table.cells(column))
            self._tallies[column] = tally
        return self._tallies[column]

    def texts(self, column: int) -> list[str]:
        return [text for text in self.tally(column) if text]

    def share(self, column: int, test: Callable[[str], object]) -> float:
        """Give the share of the filled cells that pass a test, among the commonest texts."""
        counts = [item for item in self.tally(column).most_common(MOST_CODES) if item[0]]
        passed = sum(count for text, count in counts if test(text))
        return passed / max(sum(count for _, count in counts), 1)

    def holds_any(self, column: int, labels: Collection[str]) -> bool:
        return not {*map(folded, labels)}.isdisjoint(map(folded, self.texts(column)))

    def having(self, *roles: Role) -> list[int]:
        if roles not in self._having:
            self._having[roles] = [at for at, found in self.findings.items() if found.role in roles]
        return self._having[roles]

    def namesakes(self, column: int) -> list[int]:
        """Find the values that a title such as "D_Lead" or "Lead MDL" is named after."""
        header = self.table.header
        if (named := self._flagged_by_d.get(column)) is not None:
            return [named]
        subject, own = titles.subject_of(header[column]), {*titles.words_of(header[column])}
        if not (subject and own & titles.ROLE):
            return []
        index = self._values_by_subject
        alike = {*index.get(subject, ())} - {column}
        ranks = {}
        for at in alike or {at for word in subject for at in index.get(word, ())}:
            other, words = titles.subject_of(header[at]), {*titles.words_of(header[at])}
            if (own - words) & titles.ROLE and (other <= subject or subject <= other):
                ranks[at] = len(other & subject), -len(words ^ own)
        best = max(ranks.values(), default=None)
        return sorted(at for at, rank in ranks.items() if rank == best)

    def yes_detects(self, column: int) -> bool | None:
        """Read a flag's title, without the part that only repeats the title of its value."""
        header, owners = self.table.header, self.namesakes(column)
        own = Counter(titles.words_of(header[column]))
        own -= Counter(titles.words_of(header[owners[0]]) if owners else ())
        if "d" in own and not header[column].lower().startswith("d_"):
            del own["d"]
        return titles.flag_meaning(own)

    @cached_property
    def findings(self) -> dict[int, Finding]:
        return {column: self._judge(column) for column in self.columns}

    @cached_property
    def numeric(self) -> list[int]:
        return [column for column in self.columns if self._is_numeric(column)]

    @cached_property
    def with_signs(self) -> list[int]:
        """List the columns of numbers in which some cell is a limit."""
        return [
            at for at in self.numeric if any(read_cell(t).kind in QUALIFIED for t in self.texts(at))
        ]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {folded(title): at for at, title in enumerate(self.table.header)}

    @cached_property
    def _flagged_by_d(self) -> dict[int, int]:
        """Pair each of ProUCL's flags, D_name, with the column of that very name."""
        places = self._places
        flags = ((at, title[2:]) for title, at in places.items() if title.startswith("d_"))
        return {
            at: places[name] for at, name in flags if name in places and self._is_two_valued(at)
        }

    @cached_property
    def _values_by_subject(self) -> dict[object, list[int]]:
        """List the columns of values under their titles' subjects, and under each word of one."""
        found: dict[object, list[int]] = {}
        for column, title in enumerate(self.table.header):
            holds_values = self._is_numeric(column) or all(map(is_measurement, self.texts(column)))
            if holds_values and not (
                self._is_two_valued(column) and titles.has(title, titles.ROLE)
            ):
                for key in (subject := titles.subject_of(title), *subject):
                    found.setdefault(key, []).append(column)
        return found

    def _is_numeric(self, column: int) -> bool:
        texts = list(islice(filter(None, self.tally(column)), _PROBED_NUMBERS))
        # "12 mg" counts, or a column of sample numbers beside it would be the only numeric one.
        quantities = sum(is_measurement(text) or bool(_QUANTITY.fullmatch(text)) for text in texts)
        bands = sum(bool(_BAND.fullmatch(text)) for text in texts)
        has_digits = any(read_cell(text).has_digits or _QUANTITY.fullmatch(text) for text in texts)
        return has_digits and 3 * quantities >= len(texts) and 4 * bands < len(texts)

    def _is_two_valued(self, column: int) -> bool:
        known = codes.DETECT_WORDS | codes.NO | codes.TICKS
        return all(codes.flag_word(text) in known for text in self.texts(column))

    def _judge(self, column: int) -> Finding:
        title, texts = self.table.header[column], self.texts(column)
        if not texts:
            return Finding(Role.EMPTY)
        if f"d_{folded(title)}" in self._places and self._is_numeric(column):
            return Finding(Role.MEASUREMENT)
        has_role = titles.has(title, titles.ROLE)
        is_named = bool(self.namesakes(column))
        # "Pb flag" is about something, but in a table without "Pb" it is not known about what.
        is_placed = is_named or not (has_role and titles.subject_of(title))
        if self._is_two_valued(column) and (found := self._as_flags(column, is_placed)):
            return found
        if titles.has(title, titles.words("qualifier qualifiers")):
            return Finding(Role.CODES, is_placed)
        if self._is_numeric(column) and any(read_cell(text).has_digits for text in texts):
            subjects = [titles.subject_of(self.table.header[at]) for at in self.namesakes(column)]
            is_its = titles.has(title, titles.LIMIT) and titles.subject_of(title) in subjects
            if titles.is_limit(title) or is_its:
                return Finding(Role.LIMIT, is_placed)
            if titles.may_be_limit(title):
                return Finding(Role.LIMIT, clear=False)
            is_name = titles.is_bookkeeping(title) or titles.has(title, titles.STANDARD)
            return Finding(
                Role.BOOKKEEPING if is_name or self._numbers_rows(column) else Role.MEASUREMENT
            )
        found = self._as_units(column) or self._as_codes(column, is_placed) or Finding(Role.LABEL)
        return found._replace(clear=found.clear and is_placed)

    def _as_flags(self, column: int, is_placed: bool) -> Finding | None:
        title, words = self.table.header[column], set(map(codes.flag_word, self.texts(column)))
        plain, is_censored = words <= codes.YES | codes.NO, titles.has(title, titles.CENSORED)
        if self.yes_detects(column) is not None:
            if is_placed:
                # "censored" alone, or of a duration, says neither which side nor what 1 means.
                is_open = not self.namesakes(column) or titles.has(title, titles.DURATION)
                return Finding(Role.FLAGS, plain and not (is_censored and is_open))
            if is_censored or title.lower().startswith("d_") or titles.has(title, titles.LIMIT):
                return Finding(Role.FLAGS, clear=False)
        varies = len(words) > 1 or not self._is_numeric(column)
        is_other = titles.is_bookkeeping(title) or titles.is_limit(title)
        return Finding(Role.OUTCOME) if plain and varies and not is_other else None

    def _numbers_rows(self, column: int) -> bool:
        texts = self.texts(column)
        if 2 * sum(map(bool, map(_DIGITS_OF_A_NAME.fullmatch, texts[:100]))) > len(texts[:100]):
            return True
        if len(texts) < 3 or "%" in self.table.header[column] or not all(map(str.isdecimal, texts)):
            return False
        numbers = np.array([int(text[:18]) for text in texts])
        if len(texts) < len(self._probed):  # subjects 1, 2, 3 ..., each with a run of rows
            in_runs = (np.diff(self.table.pick(column, self._probed).codes) >= 0).all()
            counted = len(texts) > 3 and numbers[0] == 1 and (np.diff(numbers) == 1).all()
            return bool(in_runs and counted and len(self.numeric) > 1)
        offsets = numbers - self._probed
        return bool((offsets == offsets[0]).all())

    def _as_units(self, column: int) -> Finding | None:
        title, texts = self.table.header[column], self.texts(column)
        named, sure = titles.has(title, titles.UNIT), self.share(column, is_unmistakable)
        if sure > 0.3 or (named and (sure or self.share(column, is_unit) > 0.8)):
            return Finding(Role.UNIT)
        # Capitals are more often states or sizes: MS, MI, M, L.
        is_short = all(is_unit(text) and not text.isupper() for text in texts) and any(
            1 < len(text) < 4 and text.islower() for text in texts
        )
        is_titled = (
            named and not titles.subject_of(title) and len(texts) < self.tally(column).total()
        )
        return Finding(Role.UNIT, clear=False) if is_short or is_titled else None

    def _as_codes(self, column: int, is_placed: bool) -> Finding | None:
        title, texts, tally = self.table.header[column], self.texts(column), self.tally(column)
        if is_placed and titles.has(title, titles.QUALIFIER | titles.CENSORED):
            return Finding(Role.CODES)
        kinds = [*map(codes.qualifier_kind, texts[:MOST_CODES])]
        marks = [text for text, kind in zip(texts, kinds, strict=False) if kind in QUALIFIED]
        if not marks or 2 * tally["R"] > tally.total():  # so many are reviewed, not rejected
            return None
        if any(map(codes.SIGN.fullmatch, marks)):
            return Finding(Role.CODES, clear=len(texts) < MOST_CODES)
        is_titled = titles.has(title, titles.REMARK | titles.DETECT | titles.NON_DETECT)
        typical = self.share(column, codes.TYPICAL_CODE.fullmatch) >= 0.8
        in_words = any(map(codes.is_spelt_out, marks))
        detects = sum(tally[code] for code in ("", "=", "EQ", "J"))
        if not (is_titled or detects) and all(read_cell(t).kind == Kind.BELOW for t in texts):
            # An analyte that was never found, or else North Dakota.
            return Finding(Role.MEASUREMENT) if self.with_signs else None
        if is_titled and (typical or Kind.BELOW in kinds):
            return Finding(
                Role.CODES, (typical or in_words) and (Kind.BELOW in kinds or "J" in tally)
            )
        if detects and all(map(codes.STANDARD_CODE.fullmatch, texts)):
            # U alone may as well be "unfiltered" or "unknown".
            return Finding(
                Role.CODES, clear=marks != ["R"] and (marks != ["U"] or len(texts) > 1 or not title)
            )
        is_suspect = (in_words and Kind.BELOW in kinds) or set(texts) == {"D", "ND"}
        is_suspect |= typical and 2 * detects > tally.total()
        is_test = titles.has(title, titles.words("test assay"))  # whose outcome is a label
        return Finding(Role.CODES, clear=False) if is_suspect and not is_test else None


def _tally(cells: Cells) -> Counter[str]:
    tally: Counter[str] = Counter()
    counts = np.bincount(cells.codes, minlength=len(cells.distinct)).tolist()
    for text, count in zip(cells.texts(), counts, strict=True):
        if count:
            blank = (
                not text[:1].isdigit() and len(text) < 16 and read_cell(text).kind == Kind.MISSING
            )
            tally["" if blank and text != "ns" else text] += count
    return tally
