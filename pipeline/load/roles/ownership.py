"""Which column of values each column of signs, flags, limits or units belongs to."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property

from ...manifest import Dataset
from ...manifest.labels import folded
from ..table import columns_named
from . import codes, titles
from .conventions import Role
from .lookup import Columns, find_named, named_metadata

_KEYS = {
    "qualifier": Role.CODES,
    "detected": Role.FLAGS,
    "censored": Role.FLAGS,
    "limit": Role.LIMIT,
    "unit_column": Role.UNIT,
}


@dataclass
class Metadata:
    """The columns that say what one column's numbers mean."""

    named: dict[str, int] = field(default_factory=dict)  # by key, from the manifest or the layout
    found: dict[Role, list[int]] = field(default_factory=dict)  # by a convention
    doubtful: dict[Role, list[int]] = field(default_factory=dict)  # may be labels, or another's
    limit_units: dict[int, int] = field(default_factory=dict)  # by column of limits

    def of(self, role: Role) -> list[int]:
        named = [self.named[key] for key in _KEYS if _KEYS[key] == role and key in self.named]
        return named + self.found.get(role, [])


class Ownership:
    """A column of metadata is passed over only where it is clear that another column owns it."""

    def __init__(self, columns: Columns, dataset: Dataset) -> None:
        self._columns, self._dataset = columns, dataset
        self._profile, self._table = columns.profile, columns.profile.table
        paired = (columns.find(each.paired_with) for each in dataset.each_measure())
        self._measured = {*columns.measures.values(), *(at for at in paired if at is not None)}

    def metadata(self, value: int, *, is_second: bool = False) -> Metadata:
        """Of the columns that the manifest names, only that of units serves a pair's second."""
        if self._columns.portal.get("column") == value:
            return self._of_portal(value)
        named = self._named(value)
        metadata = Metadata({k: named[k] for k in named if not is_second or k == "unit_column"})
        is_stated = {
            key for key in _KEYS if not isinstance(getattr(self._dataset, key), str | None)
        }
        settled = {_KEYS[key] for key in {*metadata.named, *is_stated} & {*_KEYS}} - {Role.CODES}
        if self._dataset.ignore_flags:
            settled |= {Role.CODES, Role.FLAGS}
        for column in sorted({*self._owned.get(value, ()), *self._owned.get(None, ())}):
            role, clear = self._profile.findings[column]
            if role in settled or column in named.values():
                continue
            if clear and value in self._owners[column][0]:
                metadata.found.setdefault(role, []).append(column)
            elif column not in self._columns.named.values():
                metadata.doubtful.setdefault(role, []).append(column)
        for limit in metadata.of(Role.LIMIT):
            unit = metadata.named.get("limit_unit_column", self._unit_of_limit(limit))
            if unit is not None:
                metadata.limit_units[limit] = unit
        return metadata

    def _of_portal(self, value: int) -> Metadata:
        named = self._columns.portal | self._named(value)
        pairs = (("limit", "limit_unit_column"), ("second_limit", "second_limit_unit_column"))
        units = {named[limit]: named[unit] for limit, unit in pairs if {limit, unit} <= {*named}}
        second = [named["second_limit"]] if "second_limit" in named else []
        return Metadata(named, {Role.LIMIT: second}, {}, units)

    def _named(self, value: int) -> dict[str, int]:
        """Of columns with the same title, the one that follows the values is meant."""
        named = {}
        for key, name in named_metadata(self._dataset).items():
            if len(matches := columns_named(self._table.header, name)) > 1:
                matches = [at for at in matches if self._neighbours(at)[0] == value]
                if not matches and self._dataset.several_measures:
                    continue
            if (column := matches[0] if matches else find_named(self._table, name)) is not None:
                named[key] = column
        return named

    @cached_property
    def _values(self) -> list[int]:
        """List the columns that metadata may be about."""
        named = {*self._columns.named.values()} - self._columns.selecting
        for name in named_metadata(self._dataset).values():
            named.update(columns_named(self._table.header, name))
        return sorted({*self._profile.having(Role.MEASUREMENT)} - named | self._measured)

    @cached_property
    def _limit_units(self) -> list[int]:
        units = self._profile.having(Role.UNIT)
        return [at for at in units if titles.has(self._table.header[at], titles.LIMIT)]

    @cached_property
    def _owners(self) -> dict[int, tuple[list[int], bool]]:
        grouping = self._columns.grouping - {*self._profile.having(Role.UNIT)}
        omitted = {*self._measured, *self._limit_units, *grouping}
        metadata = self._profile.having(*_KEYS.values())
        return {at: self._owners_of(at) for at in metadata if at not in omitted}

    @cached_property
    def _owned(self) -> dict[int | None, list[int]]:
        """List the metadata by owner, and under None those that may be anyone's."""
        owned: dict[int | None, list[int]] = {}
        for column, (owners, sure) in self._owners.items():
            for owner in owners if sure else [None]:
                owned.setdefault(owner, []).append(column)
        return owned

    def _owners_of(self, column: int) -> tuple[list[int], bool]:
        """Give the values that a column is about, and whether the others are ruled out."""
        header = self._table.header
        if named := self._profile.namesakes(column):
            return named, True
        before, after = self._neighbours(column)
        if before is not None and titles.flags_overrange(header[column], header[before]):
            return [before], titles.has(header[before], titles.DURATION)
        leads = before is None or self._profile.share(column, codes.SIGN.fullmatch) > 0.5
        if len(peers := self._peers.get(_stem(header[column]), ())) > 1:
            sides = [[self._neighbours(at)[side] for at in peers] for side in (0, 1)]
            fits = [None not in side and len(set(side)) == len(side) for side in sides]
            if any(fits):
                owner = after if fits[1] and (leads or not fits[0]) else before
                return [owner or 0], True
        if results := [at for at in self._values if titles.is_result(header[at])]:
            return results, not self._measured.isdisjoint(results)
        owner = after if leads and after is not None else before
        if len(self._values) == 1 or self._adjoins(owner, column):
            # A lone column at either end may be about the whole row.
            return [owner or 0], owner in self._measured and None not in (before, after)
        return [], False

    @cached_property
    def _peers(self) -> dict[str, list[int]]:
        """Gather the columns that repeat one title, such as an MRL after each analyte."""
        peers: dict[str, list[int]] = {}
        for column in self._profile.having(*_KEYS.values(), Role.EMPTY, Role.LABEL):
            title, role = self._table.header[column], self._profile.findings[column].role
            if titles.has(title, titles.ROLE) or (not title and role == Role.CODES):
                peers.setdefault(_stem(title), []).append(column)
        return peers

    def _neighbours(self, column: int) -> tuple[int | None, int | None]:
        at = bisect_left(self._values, column)
        return self._values[at - 1] if at else None, next(iter(self._values[at : at + 1]), None)

    def _adjoins(self, value: int | None, column: int) -> bool:
        labels = self._profile.having(Role.LABEL, Role.BOOKKEEPING, Role.OUTCOME)
        return value is not None and not any(
            value < at < column or column < at < value for at in labels
        )

    def _unit_of_limit(self, limit: int) -> int | None:
        """Of the columns of limits' units, take the one most like it in title, and the nearest."""
        header = self._table.header

        def rank(at: int) -> tuple[int, bool, int]:
            shared = {*titles.words_of(header[limit])} & {*titles.words_of(header[at])}
            return -len(shared), at < limit, abs(at - limit)

        return min(self._limit_units, key=rank, default=None)


def _stem(title: str) -> str:
    """Give what the repeats of a title share, such as "MRL", "MRL.1" and "MRL_2"."""
    return folded(title).rstrip("0123456789._")
