"""Guesses at the groups: the labels that a table's owner would not average over."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.samples import Ints
from ..ambiguity import Keys
from ..clean.labelling import combined_codes, label_cells
from ..clean.times import date_columns
from ..roles import titles
from ..roles.conventions import Role, probe
from ..roles.lookup import Columns
from ..tripwires.pooling import ANALYTE, subjects_of
from ..tripwires.quality_control import holds_sample_types
from ..working_table import WorkingTable
from .guess_measures import ARM, PERIODS, is_balanced, is_factor

# Rows in the average group. A further division that only the values suggest must leave more.
_FEWEST_IN_A_GROUP, _FEWEST_IN_A_SUBGROUP = 3, 5
_FEW_LEVELS, _MANY_LEVELS, _MANY_PLACES = 12, 300, 3_000
_LONGEST_LABEL = 50
_SUBJECT = titles.words(
    "subject participant patient user respondent animal mouse chick person worker"
)
_ABOUT_A_METHOD = titles.words("method version group model")
_GROUPING = titles.DESIGN - titles.words("run trial block of df")
_NO_GROUP = _SUBJECT | titles.words("comment comments note notes date flag")
_REVIEW_STAGE = re.compile(r"(?i)\b(provisional|preliminary|(un)?(ratified|verified|validated))\b")
_STATUS_CODE = re.compile(r"[A-Z\d]\W*( .*)?")  # such as R, P* or "V ugm-3"


def analyte_column(columns: Columns) -> int | None:
    """Find the column that says what was measured; of several, the one with full names."""
    found = [at for at, subject in subjects_of(columns).items() if subject == ANALYTE]
    if columns.dataset.crosstab and not found:
        found = columns.profile.having(Role.LABEL)[:1]
    return _fullest_names(columns, found) if found else None


class GroupGuesser:
    """Divides the rows by one column after another. It judges a large table by a part of it."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._profile, self._table = columns.profile, columns.profile.table
        self._rows = probe(self._table.positions, 20_000)
        self._groups = np.zeros(len(self._rows), np.int64)
        self._dates = date_columns(self._table)
        self._chosen: dict[int, str] = {}

    def by(self) -> dict[int, str]:
        """Give the columns of `by`, each with its reason."""
        analyte = analyte_column(self._columns)
        is_laboratory = self._columns.is_chemistry or analyte is not None
        choice = self._next(is_laboratory) if analyte is None else (analyte, "what was measured")
        while choice:
            column, reason = choice
            self._chosen[column] = reason
            self._groups = self._divided(column)
            choice = self._next(is_laboratory)
        return dict(sorted(self._chosen.items(), key=lambda item: item[1] != "where"))

    def _next(self, is_laboratory: bool) -> tuple[int, str] | None:
        """Choose a laboratory's places, what parts a day, the arms, or what explains most."""
        header, options = self._table.header, self._options(_MANY_LEVELS)
        places = [at for at in self._options(_MANY_PLACES) if titles.names_places(header[at])]
        if is_laboratory and places:
            return _fullest_names(self._columns, places), "where"
        if (column := self._within_a_day(options)) is not None:
            return column, "each day has a row for each of its labels"
        few = [at for at in options if self._levels(at) <= _FEW_LEVELS]
        words = ARM - _ABOUT_A_METHOD if self._columns.is_chemistry else ARM
        arms = [at for at in few if titles.has(header[at], words)]
        if arms and len(self._chosen) < 3:
            return arms[0], "the arms"
        if len(self._chosen) > 3 or "where" in self._chosen.values():
            return None
        if self._chosen:
            options = self._options(_MANY_LEVELS, _FEWEST_IN_A_SUBGROUP)
        effects = {at: self._effect(at) for at in options}
        ranked = sorted(options, key=lambda at: self._levels(at) / 500 - effects[at])
        if strong := [at for at in ranked if effects[at] > self._effect_needed(at)]:
            return strong[0], "the values differ by it"
        designed = [at for at in few if titles.has(header[at], titles.DESIGN)]
        weak = [at for at in places if at in options] or designed or few
        if self._chosen or not weak:
            return None
        return min(weak, key=ranked.index), "it forms a few groups"

    def cluster(self) -> Keys:
        """Find subjects who each have several rows in one group."""
        for column in self._columns.unused:
            words = {*titles.words_of(self._table.header[column])}
            if words & (_SUBJECT | {"id"}) and words <= _SUBJECT | titles.NAMING:
                count = self._divided(column).max() + 1
                if 4 * (self._groups.max() + 1) <= count < len(self._rows) / 1.2:
                    return {"cluster": self._table.unique_name(column)}
        return {}

    def series(self) -> Keys:
        """Find years or months in digits, where the groups are series over them."""
        for column in (at for at in self._columns.unused if at not in self._chosen):
            for pattern, digits in PERIODS.items():
                is_period = all(re.fullmatch(digits, text) for text in self._profile.tally(column))
                is_long = is_period and self._levels(column) >= 8
                if is_long and self._divided(column).max() + 1 == len(self._rows):
                    return {"time": self._table.unique_name(column), "time_format": pattern}
        return {}

    def _within_a_day(self, options: list[int]) -> int | None:
        """In a table with one column of results, find the label that best parts a day's rows."""
        first, *others = self._columns.measures.values()
        if others or not self._dates or not titles.is_result(self._table.header[first]):
            return None
        days = self._table.cells(self._dates[0]).codes[self._rows]
        fewest = 1.3 * (combined_codes([self._groups, days]).max() + 1)
        slots = {at: combined_codes([self._divided(at), days]).max() + 1 for at in options}
        better = [at for at in options if slots[at] > fewest]
        return max(better, key=lambda at: (slots[at], -self._levels(at)), default=None)

    @cached_property
    def _labels(self) -> dict[int, Ints]:
        """Give the codes of each column that could form groups."""
        columns, profile = self._columns, self._profile
        taken = {*columns.named.values(), *self._dates} - columns.selecting
        numbered = profile.having(Role.BOOKKEEPING)
        candidates = {
            *profile.having(Role.LABEL, Role.OUTCOME),
            *(at for at in numbered if titles.has(self._table.header[at], _GROUPING)),
            *(at for at in profile.having(Role.MEASUREMENT) if is_factor(profile, at)),
        }
        found = {}
        for at in sorted(candidates.intersection(columns.unused) - taken):
            if not _is_about_the_record(columns, at):
                cells = label_cells(WorkingTable(self._table, columns.dataset), at)
                is_prose = np.median([*map(len, cells.texts())]) > _LONGEST_LABEL
                if cells.where(lambda text: text not in ("", "NA")).mean() >= 0.7 and not is_prose:
                    found[at] = cells.codes[self._rows]
        return found

    @cached_property
    def _values(self) -> pd.DataFrame:
        """Give the first measures as numbers; for outcomes in words, their codes."""
        picked = (self._table.pick(at, self._rows) for at in [*self._columns.measures.values()][:5])
        values = (c.codes if np.isnan(numbers := c.numbers()).all() else numbers for c in picked)
        return pd.DataFrame(dict(enumerate(values)))

    def _options(self, levels: int, fewest: int = _FEWEST_IN_A_GROUP) -> list[int]:
        """List the columns that divide the groups further, and leave them large enough."""
        most, now = len(self._rows) / fewest, self._groups.max() + 1
        few = (at for at in self._labels if self._levels(at) <= levels)
        return [at for at in few if now < self._divided(at).max() + 1 <= most]

    def _divided(self, column: int) -> Ints:
        codes = self._labels.get(column, self._table.cells(column).codes[self._rows])
        return combined_codes([self._groups, codes])

    def _levels(self, column: int) -> int:
        return len(self._profile.tally(column))

    def _effect_needed(self, column: int) -> float:
        """A small effect will do for a factor of a design, and only a great one for many labels."""
        if self._levels(column) > _FEW_LEVELS:
            return 0.8
        return 0.05 if is_balanced(self._profile, column) and self._levels(column) <= 6 else 0.3

    def _effect(self, column: int) -> float:
        """Give the greatest share of a measure's remaining variance that a column explains."""
        ranks = self._values.groupby(self._groups).rank(pct=True)
        variances = []
        for groups in map(ranks.groupby, (self._groups, self._divided(column))):
            freedom = (groups.count() - 1).clip(lower=0)
            variances.append((groups.var() * freedom).sum() / freedom.sum())
        return float((1 - variances[1] / variances[0]).fillna(0).max())


def _is_about_the_record(columns: Columns, column: int) -> bool:
    """Tell a column that names, annotates or vouches for its rows, and so forms no groups."""
    title, share = columns.table.header[column], columns.profile.share
    # "Status.1" and "Ozone status" are about a result, but "Marital status" is about a person.
    measured = (titles.subject_of(columns.table.header[at]) for at in columns.measures.values())
    is_status = titles.subject_of(title).difference(*measured, "123456789") == {"status"}
    return (
        titles.has(title, _NO_GROUP)
        or holds_sample_types(columns, column)
        or (is_status and share(column, _STATUS_CODE.fullmatch) == 1)
        or share(column, _REVIEW_STAGE.search) > 0
    )


def _fullest_names(columns: Columns, options: list[int]) -> int:
    """Prefer names to codes, and then the column that tells most things apart."""

    def rank(column: int) -> tuple[bool, int, int]:
        texts, title = columns.profile.texts(column), columns.profile.table.header[column]
        is_code = 2 * sum(any(map(str.isalpha, text)) for text in texts) < len(texts)
        return is_code or titles.has(title, titles.words("code cas")), -len(texts), column

    return min(options, key=rank)
