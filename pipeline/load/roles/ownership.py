"""Which column of values each column of signs, flags, limits or units belongs to."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from ...manifest.values import Condition
from ...model.names import folded
from ..clean.unit_names import unit_in_title
from ..table import columns_named
from . import codes, titles
from .conventions import Role
from .lookup import Columns, find_named, metadata_columns, named_metadata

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
        """List the columns that have a role, by a key or by a convention."""
        named = [self.named[key] for key in _ROLES if _ROLES[key] == role and key in self.named]
        return named + self.found[role]


class Ownership:
    """Gives each column of values its metadata, by titles and positions.

    Metadata that do not clearly belong to some column are uncertain for all of them.
    """

    def __init__(self, columns: Columns) -> None:
        self.columns, self._header = columns, columns.table.header
        profile = columns.profile
        paired = (columns.find(each.paired_with) for each in columns.dataset.each_measure())
        self._measured = {*columns.measures.values(), *(at for at in paired if at is not None)}
        adjusted = {columns.find(n) for each in columns.dataset.each_measure() for n in each.adjust}
        named = {*columns.named.values()} - columns.selecting - adjusted
        named |= metadata_columns(columns.table, columns.dataset)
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
        # Metadata under the values that surely own them; and the rest, with their likely owners.
        self._sure: dict[int, list[int]] = defaultdict(list)
        self._unsure: dict[int, list[int]] = {}
        omitted = {*self._measured, *self._limit_units, *columns.grouping - {*units}}
        for column in {*profile.having(*_ROLES.values())} - omitted:
            owners, is_sure = self._owners(column)
            if not is_sure:
                self._unsure[column] = owners
            for owner in owners if is_sure else ():
                self._sure[owner].append(column)

    def metadata(self, value: int, *, is_second: bool = False) -> Metadata:
        """Return the metadata of a column of values. Keys name none for a second one beside it."""
        columns, keys = self.columns, self.columns.dataset
        named = self._named(value)
        if columns.portal.get("column") == value:
            return _portal_metadata(columns.portal | named)
        metadata = Metadata({} if is_second else named)
        # A key overrules the conventions for its role, but there may be several qualifiers.
        stated = [key for key in _ROLES if isinstance(getattr(keys, key, None), float)]
        stated += (key for key in ("detected", "censored") if self.conditions(key, value))
        settled = {_ROLES.get(key) for key in (*metadata.named, *stated)} - {Role.CODES}
        if keys.ignore_flags:
            settled |= {Role.CODES, Role.FLAGS}
        for column in sorted([*self._sure[value], *self._unsure]):
            role, is_clear = columns.profile.findings[column]
            if role in settled or column in named.values():
                continue
            if is_clear and (column not in self._unsure or value in self._unsure[column]):
                metadata.found[role].append(column)
            elif column not in columns.named.values():
                metadata.uncertain[role].append(column)
        for limit in metadata.of(Role.LIMIT):
            unit = metadata.named.get("limit_unit_column", self._unit_of_limit(limit))
            if unit is not None:
                metadata.limit_units[limit] = unit
        return metadata

    def conditions(self, key: str, value: int) -> dict[int, Condition]:
        """Return the conditions of `detected` or `censored` that mark some values, by column."""
        given = getattr(self.columns.dataset, key)
        if not isinstance(given, dict) or value not in self._measured:
            return {}
        tested = {self.columns.named[name]: condition for name, condition in given.items()}
        return {at: tested[at] for at in tested if self.may_describe(at, value)}

    def units_named_after(self, column: int) -> dict[int, int]:
        """Find the column of units whose title is another's, as in "Action level units"."""
        found = titles.words_of(self._header[column])
        for at in self.columns.profile.having(Role.UNIT):
            words = titles.words_of(self._header[at])
            if found and found == tuple(word for word in words if word not in titles.UNIT):
                return {column: at}
        return {}

    def _named(self, value: int) -> dict[str, int]:
        """Find the columns that keys name. Where a title repeats, take that after the value."""
        named = {}
        for key, name in named_metadata(self.columns.dataset).items():
            if len(matches := columns_named(self._header, name)) > 1:
                matches = [at for at in matches if self._neighbours(at)[0] == value]
                if not matches and self.columns.dataset.several_measures:
                    continue
            column = matches[0] if matches else find_named(self.columns.table, name)
            if column is not None and self.may_describe(column, value):
                named[key] = column
        if self.columns.dataset.several_measures and unit_in_title(self._header[value])[1]:
            named.pop("unit_column", None)  # that is for the measures which state none
        return named

    def may_describe(self, column: int, value: int) -> bool:
        """Return False for a column that is named after another of the dataset's values."""
        owners = self._measured & {*self.columns.profile.namesakes(column)}
        return not owners or value in owners

    def _owners(self, column: int) -> tuple[list[int], bool]:
        """Return the values that a column is about, and whether the others are ruled out."""
        header, profile = self._header, self.columns.profile
        if named := profile.namesakes(column) or self._by_stem_of_signs(column):
            return named, True
        before, after = self._neighbours(column)
        if before is not None and titles.flags_overrange(header[column], header[before]):
            return [before], titles.has(header[before], titles.DURATION)
        # A sign is written before its number, and other metadata after it.
        leads = before is None or profile.share(column, codes.SIGN.fullmatch) > 0.5
        if (owner := self._owner_by_pattern(column, leads)) is not None:
            return [owner], True
        if self._results:
            return self._results, not self._measured.isdisjoint(self._results)
        owner = after if leads and after is not None else before
        if owner is None:
            return [], False
        between = range(min(owner, column) + 1, max(owner, column))
        if len(self._values) > 1 and any(at in between for at in self.columns.labelling):
            return [], False
        is_at_an_end = None in (before, after)  # and so may be about the whole row
        return [owner], owner in self._measured and not is_at_an_end

    def _by_stem_of_signs(self, column: int) -> list[int]:
        """Where titles of signs end alike, as "tn_symbol" and "tp_symbol", go by the rest."""
        signs = self.columns.profile.having(Role.CODES)
        words = {at: titles.words_of(self._header[at]) for at in (*signs, *self._values)}
        stem, ending = words.get(column, ())[:-1], words.get(column, ())[-1:]
        if not stem or sum(words[at][-1:] == ending for at in signs) < 2:
            return []
        return [at for at in self._values if words[at][: len(stem)] == stem]

    def _owner_by_pattern(self, column: int, leads: bool) -> int | None:
        """Return the owner of a column whose title repeats after each value, or before each."""
        if len(peers := self._peers[_stem(self._header[column])]) < 2:
            return None
        sides = zip(*map(self._neighbours, peers), strict=True)
        follow, precede = (None not in side and len({*side}) == len(side) for side in sides)
        before, after = self._neighbours(column)
        if precede and (leads or not follow):
            return after
        return before if follow else None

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


def _portal_metadata(named: dict[str, int]) -> Metadata:
    keys = (k for k in ("limit", "second_limit") if {k, f"{k}_unit_column"} <= named.keys())
    return Metadata(named, limit_units={named[k]: named[f"{k}_unit_column"] for k in keys})


def _stem(title: str) -> str:
    """Return what the repeats of a title share, such as "MRL", "MRL.1" and "MRL_2"."""
    return folded(title).rstrip("0123456789._")
