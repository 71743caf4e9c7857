"""Guesses at the groups: the labels that a table's owner would not average over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from ...model.samples import Floats, Ints
from ..account import RowAccount
from ..ambiguity import Keys
from ..clean.labelling import combined_codes, label_cells
from ..clean.times import date_columns
from ..roles import titles
from ..roles.conventions import Role, probe
from ..roles.lookup import Columns
from ..tripwires.pooling import ANALYTE, subjects_of
from ..tripwires.quality_control import holds_sample_types
from .measures import ARM, PERIODS, is_balanced, is_factor

_FEWEST_IN_A_GROUP = 3  # on average
_FEW_LEVELS, _MANY_LEVELS = 12, 300
_MEASURES_CONSULTED = 5
_LONGEST_LABEL = 50
_SUBJECT = titles.words("subject participant patient user respondent animal mouse chick person")


class GroupGuesser:
    """Judges a large table by rows spread over it."""

    def __init__(self, columns: Columns) -> None:
        self._columns, self._profile = columns, columns.profile
        self._table = table = columns.profile.table
        self._rows = probe(np.arange(len(table.rows)), 20_000)
        self._groups = np.zeros(len(self._rows), np.int64)
        self._chosen: dict[int, str] = {}

    def by(self) -> dict[int, str]:
        """Give the columns of `by`, each with its reason."""
        header, is_chemistry = self._table.header, self._columns.is_chemistry
        if (analyte := self.analyte()) is not None:
            self._choose(analyte, "what was measured")
        while is_chemistry or analyte is not None:
            options = self._options(10 * _MANY_LEVELS)
            if not (places := [at for at in options if titles.names_places(header[at])]):
                break
            self._choose(min(places, key=self._rank_as_name), "where")
        while (column := self._within_a_day()) is not None:
            self._choose(column, "each day has a row for each of its labels")
        arms = ARM - titles.words("method version group model") if is_chemistry else ARM
        for column in self._options(_FEW_LEVELS):
            if titles.has(header[column], arms) and len(self._chosen) < 3:
                self._choose(column, "the arms")
        while len(self._chosen) < 4 and "where" not in self._chosen.values():
            effects = {at: self._effect(at) for at in self._options(_MANY_LEVELS)}
            strong = [at for at in effects if effects[at] > self._effect_needed(at)]
            few = [at for at in effects if self._levels(at) <= _FEW_LEVELS and not self._chosen]
            places = [at for at in effects if titles.names_places(header[at]) and not self._chosen]
            few = places or [at for at in few if titles.has(header[at], titles.DESIGN)] or few
            if not (strong or few):
                break
            best = max(strong or few, key=lambda at: round(effects[at] - self._levels(at) / 500, 3))
            self._choose(best, "the values differ by it" if strong else "it forms a few groups")
        return dict(sorted(self._chosen.items(), key=lambda item: item[1] != "where"))

    def analyte(self) -> int | None:
        """Of the columns that say what was measured, a report is best served by full names."""
        found = [at for at, subject in subjects_of(self._columns).items() if subject == ANALYTE]
        if self._columns.dataset.crosstab and not found:
            found = self._profile.having(Role.LABEL)[:1]
        return min(found, key=self._rank_as_name, default=None)

    def cluster(self) -> int | None:
        """Find subjects who each have several rows in one group."""
        for column in self._profile.having(Role.LABEL, Role.BOOKKEEPING, Role.MEASUREMENT):
            words = {*titles.words_of(self._table.header[column])}
            if (
                words & (_SUBJECT | {"id"})
                and words <= _SUBJECT | titles.NAMING
                and column in self._columns.unused
            ):
                subjects = len(self._rows) / self._size(column) / (self._groups.max() + 1)
                if self._size(column) > 1.2 and subjects >= 4:
                    return column
        return None

    def series(self) -> Keys:
        """Find years or months in digits, where the groups are series over them."""
        for column in self._profile.numeric:
            for pattern, digits in PERIODS.items():
                is_period = all(re.fullmatch(digits, text) for text in self._profile.texts(column))
                is_free = (
                    is_period and column in self._columns.unused and column not in self._chosen
                )
                is_long = self._levels(column) >= 8 and not self._profile.tally(column)[""]
                if is_free and is_long and self._size(column) == 1:
                    return {"time": self._table.unique_name(column), "time_format": pattern}
        return {}

    def _within_a_day(self) -> int | None:
        """In a table with one column of results, find the label that best parts a day's rows."""
        (first, *others), dates = self._columns.measures.values(), date_columns(self._table)
        if others or not dates or not titles.is_result(self._table.header[first]):
            return None
        days = self._table.cells(dates[0]).codes[self._rows]
        slots = {
            at: combined_codes([self._codes(at), days]).max() + 1
            for at in self._options(_MANY_LEVELS)
        }
        best = max(slots, key=lambda at: (slots[at], -self._levels(at)), default=None)
        is_better = best is not None and slots[best] > 1.3 * (
            combined_codes([self._groups, days]).max() + 1
        )
        return best if is_better else None

    @cached_property
    def _labels(self) -> dict[int, Ints]:
        """Give the codes of each column that could form groups."""
        profile, found = self._profile, {}
        taken = {*self._columns.named.values()} - self._columns.selecting | {
            *date_columns(self._table)
        }
        for column in (at for at in self._columns.unused if at not in taken):
            role, title = profile.findings[column].role, self._table.header[column]
            is_design = titles.has(title, titles.DESIGN - titles.words("run trial block of df"))
            is_label = role in (Role.LABEL, Role.OUTCOME) or (
                role == Role.BOOKKEEPING and is_design
            )
            is_label |= role == Role.MEASUREMENT and is_factor(profile, column)
            is_other = titles.has(
                title, _SUBJECT | titles.words("comment comments note notes date time flag")
            )
            if is_label and not is_other and not holds_sample_types(self._columns, column):
                cells = label_cells(RowAccount(self._table, True), column, exact=False)
                is_prose = np.median([*map(len, cells.texts())]) > _LONGEST_LABEL
                if cells.where(lambda text: text not in ("", "NA")).mean() >= 0.7 and not is_prose:
                    found[column] = cells.codes[self._rows]
        return found

    @cached_property
    def _values(self) -> list[Floats]:
        measures = [*self._columns.measures.values()][:_MEASURES_CONSULTED]
        picked = (self._table.pick(column, self._rows) for column in measures)
        return [c.codes.astype(float) if np.isnan(v := c.numbers()).all() else v for c in picked]

    def _options(self, levels: int) -> Iterator[int]:
        """List the columns that divide the groups further, and leave them large enough."""
        for column in self._labels:
            is_new = (
                self._levels(column) <= levels and self._codes(column).max() > self._groups.max()
            )
            if is_new and self._size(column) >= _FEWEST_IN_A_GROUP:
                yield column

    def _codes(self, column: int) -> Ints:
        own = self._labels.get(column, self._table.cells(column).codes[self._rows])
        return combined_codes([self._groups, own])

    def _choose(self, column: int, reason: str) -> None:
        self._chosen[column], self._groups = reason, self._codes(column)

    def _levels(self, column: int) -> int:
        return len(self._profile.tally(column))

    def _size(self, column: int) -> float:
        return len(self._rows) / float(self._codes(column).max() + 1)

    def _effect_needed(self, column: int) -> float:
        """A small effect will do for a factor of a design, and only a great one for many labels."""
        if self._levels(column) > _FEW_LEVELS:
            return 0.8
        return 0.05 if is_balanced(self._profile, column) and self._levels(column) <= 6 else 0.3

    def _effect(self, column: int) -> float:
        """Give the share of the ranks' variance within the groups that a column explains."""
        shares = []
        for values in self._values:
            ranks = pd.Series(values).groupby(self._groups).rank(pct=True).dropna()
            before, after = _variance(ranks, self._groups), _variance(ranks, self._codes(column))
            shares.append(1 - after / before if before > 0 else 0)
        return max(shares)

    def _rank_as_name(self, column: int) -> tuple[bool, int, int]:
        texts = self._profile.texts(column)
        is_code = 2 * sum(any(map(str.isalpha, text)) for text in texts) < len(texts)
        return (
            is_code or titles.has(self._table.header[column], titles.words("code cas")),
            -len(texts),
            column,
        )


def _variance(given: pd.Series[float], groups: Ints) -> float:
    """Pool the variances within groups."""
    by_group = given.groupby(groups[given.index])
    freedom = len(given) - by_group.ngroups
    return float(((given - by_group.transform("mean")) ** 2).sum() / freedom) if freedom else np.inf
