"""Which column of values each column of signs, flags, limits or units belongs to."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from ...model.names import folded
from ..table import columns_named
from . import codes, titles
from .conventions import Role
from .lookup import Columns, find_named, named_metadata

_ROLES = {
    "qualifier": Role.CODES,
    "detected": Role.FLAGS,
    "censored": Role.FLAGS,
    "limit": Role.LIMIT,
    "second_limit": Role.LIMIT,  # of the Portal
    "unit_column": Role.UNIT,
}


@dataclass
class Metadata:
    """The columns that say what one column's numbers mean."""

    named: dict[str, int]  # by key, from the manifest or the Portal's layout
    found: dict[Role, list[int]] = field(default_factory=lambda: defaultdict(list))  # by convention
    # Those that may be mere labels, or be about another column.
    uncertain: dict[Role, list[int]] = field(default_factory=lambda: defaultdict(list))
    limit_units: dict[int, int] = field(default_factory=dict)  # by column of limits

    @property
    def is_portal(self) -> bool:
        return "condition" in self.named

    def of(self, role: Role) -> list[int]:
        named = [self.named[key] for key in _ROLES if _ROLES[key] == role and key in self.named]
        return named + self.found[role]


class Ownership:
    """A column of metadata is passed over only where it is clear that another column owns it."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self._header = columns, columns.table.header
        profile = columns.profile
        paired = (columns.find(each.paired_with) for each in columns.dataset.each_measure())
        self._measured = {*columns.measures.values(), *(at for at in paired if at is not None)}
        named = {*columns.named.values()} - columns.selecting
        for name in named_metadata(columns.dataset).values():
            named.update(columns_named(self._header, name))
        # The columns that metadata may be about.
        self._values = sorted({*profile.having(Role.MEASUREMENT)} - named | self._measured)
        self._results = [at for at in self._values if titles.is_result(self._header[at])]
        units = profile.having(Role.UNIT)
        self._limit_units = [at for at in units if titles.has(self._header[at], titles.LIMIT)]
        # The columns that repeat one title, such as an MRL after each analyte.
        self._peers = defaultdict(list)
        for column in profile.having(*_ROLES.values(), Role.EMPTY, Role.LABEL):
            title, role = self._header[column], profile.findings[column].role
            if titles.has(title, titles.ROLE) or (not title and role == Role.CODES):
                self._peers[_stem(title)].append(column)
        # The metadata with their owners, under each owner, or under None if they may be anyone's.
        self._claims: dict[int | None, dict[int, list[int]]] = defaultdict(dict)
        omitted = {*self._measured, *self._limit_units, *columns.grouping - {*units}}
        for column in {*profile.having(*_ROLES.values())} - omitted:
            owners, is_sure = self._owners(column)
            for owner in owners if is_sure else [None]:
                self._claims[owner][column] = owners

    def metadata(self, value: int, *, is_second: bool = False) -> Metadata:
        """Return a column's metadata. Of those that keys name, only units serve a pair's second."""
        columns, keys = self.columns, self.columns.dataset
        named = self._named(value)
        if columns.portal.get("column") == value:
            named = columns.portal | named
            metadata = Metadata(named)
            for key in ("limit", "second_limit"):
                if {key, f"{key}_unit_column"} <= named.keys():
                    metadata.limit_units[named[key]] = named[f"{key}_unit_column"]
            return metadata
        metadata = Metadata({k: named[k] for k in named if not is_second or k == "unit_column"})
        # A key overrules the conventions for its role, but there may be several qualifiers.
        stated = [key for key in _ROLES if isinstance(getattr(keys, key, None), dict | float)]
        settled = {_ROLES.get(key) for key in (*metadata.named, *stated)} - {Role.CODES}
        if keys.ignore_flags:
            settled |= {Role.CODES, Role.FLAGS}
        for column, owners in sorted((self._claims[value] | self._claims[None]).items()):
            role, is_clear = columns.profile.findings[column]
            if role in settled or column in named.values():
                continue
            if is_clear and value in owners:
                metadata.found[role].append(column)
            elif column not in columns.named.values():
                metadata.uncertain[role].append(column)
        for limit in metadata.of(Role.LIMIT):
            unit = metadata.named.get("limit_unit_column", self._unit_of_limit(limit))
            if unit is not None:
                metadata.limit_units[limit] = unit
        return metadata

    def _named(self, value: int) -> dict[str, int]:
        """Find the metadata that keys name. Of several alike, take the one that follows."""
        named = {}
        for key, name in named_metadata(self.columns.dataset).items():
            if len(matches := columns_named(self._header, name)) > 1:
                matches = [at for at in matches if self._neighbours(at)[0] == value]
                if not matches and self.columns.dataset.several_measures:
                    continue
            column = matches[0] if matches else find_named(self.columns.table, name)
            if column is not None:
                named[key] = column
        return named

    def _owners(self, column: int) -> tuple[list[int], bool]:
        """Return the values that a column is about, and whether the others are ruled out."""
        header, profile = self._header, self.columns.profile
        if named := profile.namesakes(column):
            return named, True
        before, after = self._neighbours(column)
        if before is not None and titles.flags_overrange(header[column], header[before]):
            return [before], titles.has(header[before], titles.DURATION)
        leads = before is None or profile.share(column, codes.SIGN.fullmatch) > 0.5
        if len(peers := self._peers[_stem(header[column])]) > 1:
            sides = zip(*map(self._neighbours, peers), strict=True)
            follow, precede = (None not in side and len({*side}) == len(side) for side in sides)
            owner = after if precede and (leads or not follow) else before
            if (follow or precede) and owner is not None:
                return [owner], True
        if self._results:
            return self._results, not self._measured.isdisjoint(self._results)
        owner = after if leads and after is not None else before
        if owner is None:
            return [], False
        between = range(min(owner, column) + 1, max(owner, column))
        if len(self._values) == 1 or not any(at in between for at in self.columns.labelling):
            # A lone column at either end may be about the whole row.
            return [owner], owner in self._measured and None not in (before, after)
        return [], False

    def _neighbours(self, column: int) -> tuple[int | None, int | None]:
        """Return the columns of values before and after a column."""
        at = bisect_left(self._values, column)
        return self._values[at - 1] if at else None, next(iter(self._values[at : at + 1]), None)

    def _unit_of_limit(self, limit: int) -> int | None:
        """Of the columns of limits' units, take the one most like it in title, and the nearest."""
        words = {*titles.words_of(self._header[limit])}

        def rank(at: int) -> tuple[int, bool, int]:
            return -len(words & {*titles.words_of(self._header[at])}), at < limit, abs(at - limit)

        return min(self._limit_units, key=rank, default=None)


def _stem(title: str) -> str:
    """Return what the repeats of a title share, such as "MRL", "MRL.1" and "MRL_2"."""
    return folded(title).rstrip("0123456789._")
