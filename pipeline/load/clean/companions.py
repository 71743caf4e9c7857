"""Which column of values each column of signs, flags, limits or units belongs to."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property

from ...manifest import Dataset
from ...manifest.labels import folded
from ..sources.table import columns_named
from . import codes, titles
from .columns import Columns, find_named
from .contents import Role
from .spelling import is_concentration
from .subjects import ANALYTE

_ROLES = (Role.CODES, Role.FLAGS, Role.LIMIT, Role.UNIT)
_KEYS = {
    "qualifier": Role.CODES,
    "detected": Role.FLAGS,
    "censored": Role.FLAGS,
    "limit": Role.LIMIT,
    "unit_column": Role.UNIT,
}


@dataclass
class Companions:
    """The columns that say what one column's numbers mean."""

    named: dict[str, int] = field(default_factory=dict)  # by key, from the manifest or the layout
    found: dict[Role, list[int]] = field(default_factory=dict)
    doubtful: dict[Role, list[int]] = field(default_factory=dict)  # may be labels, or another's
    limit_units: dict[int, int] = field(default_factory=dict)  # by column of limits

    def of(self, role: Role) -> list[int]:
        named = [self.named[key] for key in _KEYS if _KEYS[key] == role and key in self.named]
        return named + self.found.get(role, [])


class Ownership:
    """A companion belongs to the column that it is named after, or that alone can be meant."""

    def __init__(self, columns: Columns, dataset: Dataset) -> None:
        self._columns, self._dataset = columns, dataset
        self._contents, self._table = columns.contents, columns.contents.table
        paired = (columns.find(each.paired_with) for each in dataset.each_measure())
        self._measured = {*columns.measures.values(), *(at for at in paired if at is not None)}

    def companions(self, value: int, *, is_second: bool = False) -> Companions:
        """Of the columns that the manifest names, only that of units serves a pair's second."""
        if self._columns.portal.get("column") == value:
            return self._of_portal(value)
        named = self._named(value).items()
        companions = Companions({k: at for k, at in named if not is_second or k == "unit_column"})
        settled = {_KEYS[key] for key in companions.named if key in _KEYS} - {Role.CODES}
        if self._dataset.ignore_flags:
            settled |= {Role.CODES, Role.FLAGS}
        for column in sorted({*self._owned.get(value, ()), *self._owned.get(None, ())}):
            owner = self._owners[column][0]
            role, clear = self._contents.findings[column]
            if role in settled or column in dict(named).values():
                continue
            if owner == value and clear:
                companions.found.setdefault(role, []).append(column)
            elif column in self._columns.selecting:
                continue
            elif owner == value or clear or self._contents.laboratory or role == Role.FLAGS:
                companions.doubtful.setdefault(role, []).append(column)
        for limit in companions.of(Role.LIMIT) + companions.doubtful.get(Role.LIMIT, []):
            unit = companions.named.get("limit_unit_column", self._unit_of_limit(limit))
            if unit is not None:
                companions.limit_units[limit] = unit
        return companions

    def _of_portal(self, value: int) -> Companions:
        named = self._columns.portal | self._named(value)
        pairs = (("limit", "limit_unit_column"), ("second_limit", "second_limit_unit_column"))
        units = {named[limit]: named[unit] for limit, unit in pairs if {limit, unit} <= {*named}}
        second = [named["second_limit"]] if "second_limit" in named else []
        return Companions(named, {Role.LIMIT: second}, {}, units)

    def _named(self, value: int) -> dict[str, int]:
        """Of columns with the same title, the one that follows the values is meant."""
        named = {}
        for key in (*_KEYS, "limit_unit_column"):
            if (name := getattr(self._dataset, key)) is None:
                continue
            matches = columns_named(self._table.header, name)
            if len(matches) > 1:
                own = [at for at in matches if self._neighbours(at)[0] == value]
                matches = own if own or self._dataset.several_measures else []
                if not matches and self._dataset.several_measures:
                    continue
            column = matches[0] if matches else find_named(self._table, name)
            if column is not None:
                named[key] = column
        return named

    @cached_property
    def _values(self) -> list[int]:
        """List the columns that a companion may be about."""
        named = {*self._columns.named.values()} - self._columns.selecting
        for key in _KEYS:
            named.update(columns_named(self._table.header, getattr(self._dataset, key) or "\0"))
        return sorted({*self._contents.having(Role.MEASUREMENT)} - named | self._measured)

    @cached_property
    def _limit_units(self) -> list[int]:
        header = self._table.header
        return [at for at in self._contents.having(Role.UNIT) if titles.names_a_limit(header[at])]

    @cached_property
    def _owners(self) -> dict[int, tuple[int | None, bool]]:
        """Give each companion's likeliest owner, and whether the others are ruled out."""
        grouping = self._columns.grouping - {*self._contents.having(Role.UNIT)}
        aside = {*self._measured, *self._limit_units, *grouping}
        return {at: self._owner(at) for at in self._contents.having(*_ROLES) if at not in aside}

    @cached_property
    def _owned(self) -> dict[int | None, list[int]]:
        """List the companions by owner, and under None those that may be anyone's."""
        owned: dict[int | None, list[int]] = {}
        for column, (owner, sure) in self._owners.items():
            if not sure or owner is not None:
                owned.setdefault(owner if sure else None, []).append(column)
        return owned

    def _owner(self, column: int) -> tuple[int | None, bool]:
        header, role = self._table.header, self._contents.findings[column].role
        if (namesake := self._contents.namesake(column, self._measured)) is not None:
            others = (at for at in self._contents.having(role) if at != column)
            is_habit = any(self._contents.namesake(at, ()) is not None for at in others)
            return namesake, is_habit or titles.subject_of(header[column]) == titles.subject_of(
                header[namesake]
            )
        if len(self._values) == 1:
            return self._values[0], True
        if role == Role.FLAGS and not self._contents.laboratory:
            timed = [at for at in self._values if titles.flags_survival(header[column], header[at])]
            if len(timed) == 1:
                return timed[0], True
        before, after = self._neighbours(column)
        is_sign = role == Role.CODES and self._contents.share(column, codes.SIGN.fullmatch) > 0.5
        if len(peers := self._peers[_stem(header[column]), role]) > 1:
            sides = [[self._neighbours(at)[side] for at in peers] for side in (0, 1)]
            fits = [None not in side and len(set(side)) == len(side) for side in sides]
            if any(fits):
                return (after if fits[1] and (is_sign or not fits[0]) else before), True
        if len(self._results) == 1:
            return self._results[0], True
        follows, leads = self._adjoins(before, column), self._adjoins(after, column)
        owner = after if leads and is_sign else before if follows else None
        # A lone column at either end may be about the whole row.
        is_amid = owner is not None and None not in (before, after)
        if role == Role.UNIT:
            if any(map(is_concentration, self._contents.texts(column))):
                return (after if leads and not follows else owner), False
            return owner, is_amid
        return owner, is_amid and owner in self._measured

    @cached_property
    def _peers(self) -> dict[tuple[str, Role], list[int]]:
        """Gather the companions that repeat one title, such as an MRL after each analyte."""
        peers: dict[tuple[str, Role], list[int]] = {}
        for column in self._contents.having(*_ROLES):
            title, role = self._table.header[column], self._contents.findings[column].role
            stem = _stem(title)
            is_repeat = not title or titles.has(title, titles.COMPANION)
            empty = [at for at in self._empty.get(stem, ()) if (stem, role) not in peers]
            peers.setdefault((stem, role), []).extend([column, *empty] if is_repeat else [])
        return peers

    @cached_property
    def _empty(self) -> dict[str, list[int]]:
        empty: dict[str, list[int]] = {}
        for column in self._contents.having(Role.EMPTY):
            if stem := _stem(self._table.header[column]):
                empty.setdefault(stem, []).append(column)
        return empty

    @cached_property
    def _results(self) -> list[int]:
        results = titles.results_among({at: self._table.header[at] for at in self._values})
        if not results and ANALYTE in self._columns.subjects.values():
            return [at for at in self._values if at in self._measured]
        return results

    def _neighbours(self, column: int) -> tuple[int | None, int | None]:
        at = bisect_left(self._values, column)
        return self._values[at - 1] if at else None, next(iter(self._values[at : at + 1]), None)

    def _adjoins(self, value: int | None, column: int) -> bool:
        if value is None:
            return False
        between = range(min(value, column) + 1, max(value, column))
        findings = self._contents.findings
        return all(
            at not in findings or findings[at].role in (*_ROLES, Role.EMPTY) for at in between
        )

    def _unit_of_limit(self, limit: int) -> int | None:
        header = self._table.header
        words = set(titles.words_of(header[limit]))
        return min(
            self._limit_units,
            key=lambda at: (
                -len(words & {*titles.words_of(header[at])}),
                at < limit,
                abs(at - limit),
            ),
            default=None,
        )


def _stem(title: str) -> str:
    """Give what the repeats of a title share, such as "MRL", "MRL.1" and "MRL_2"."""
    return folded(title).rstrip("0123456789._")
