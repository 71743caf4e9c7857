"""Finding the columns that the manifest names, and the columns of values."""

from collections.abc import Iterable
from functools import cached_property

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.column_keys import EVERY_COLUMN
from ...manifest.values import EVERY_ANSWER
from ...model.names import MEASURE, PERIOD, folded
from ..clean.unit_names import is_concentration, unit_in_title
from ..extent.header import TableSpec
from ..notation import listed, quoted
from ..table import Table, columns_named
from . import portal, titles
from .conventions import Profile, Role

_FEW_LABELS = 12
_SINGLE_KEYS = ("compare", "cluster", "strata", "pair_by", "weights", "count", "time")
_MEASURE_KEYS = ("paired_with", "trials", "adjust")
_LIST_KEYS = ("by", "where", "sample", "ignore_columns")
_METADATA_KEYS = ("detected", "censored", "qualifier", "limit", "unit_column", "limit_unit_column")


class Columns:
    """What each column of a table is to one dataset."""

    def __init__(
        self,
        profile: Profile,
        measures: dict[str, int],  # the columns of values, by the measures' names
        named: dict[str, int],  # every other column that the manifest names, by that name
        portal: dict[str, int],  # by role; empty unless the table is the Water Quality Portal's
        dataset: Dataset,
    ) -> None:
        self.profile, self.table, self.dataset = profile, profile.table, dataset
        self.measures, self.named, self.portal = measures, named, portal
        # The columns that form groups, and those that `where` tests.
        self.grouping = self._called([*dataset.by, dataset.compare])
        self.selecting = self._called(dataset.where)
        # Those of which `where` lists the labels to keep.
        self.listed = self._called(name for name, kept in dataset.conditions.items() if kept.one_of)
        self.choosing = self.grouping | self.listed
        self.labelling = profile.having(Role.LABEL, Role.OUTCOME, Role.BOOKKEEPING)

        # Those to which neither a key nor a convention gives a role.
        names = (name for key, name in _named_by(dataset) if key not in ("where", "censored"))
        free = {*self.labelling, *profile.having(Role.MEASUREMENT, Role.CODES)}
        self.unused = sorted(free - self._called(names) - {*measures.values()})
        self.unused_labels = sorted({*self.unused} & {*profile.having(Role.LABEL)})
        self.unused_numbers = sorted({*self.unused} & {*profile.numeric})
        self.with_few_labels = [*filter(self._has_few_labels, self.unused)][:40]

    def _called(self, names: Iterable[str | None]) -> set[int]:
        return {self.named[name] for name in names if name in self.named}

    def _has_few_labels(self, column: int) -> bool:
        """Return whether a column holds a few words, or a few whole numbers as codes."""
        texts = self.profile.texts(column)
        are_codes = len(texts) <= 6 and all(map(str.isdigit, texts))
        is_few = 1 < len(self.profile.tally(column)) <= _FEW_LABELS
        return is_few and (are_codes or column not in self.unused_numbers)

    def find(self, name: str | None) -> int | None:
        return None if name is None else self.named.get(name)

    def measure_of(self, labels: dict[str, str]) -> str:
        """Return the name of the measure that a group with these labels has."""
        return labels[MEASURE] if self.dataset.several_measures else next(iter(self.measures))

    @cached_property
    def is_chemistry(self) -> bool:
        """Whether the table looks like a laboratory's. Only tripwires and `init` may ask."""
        profile, table = self.profile, self.table
        units = [*wanted_units(self.dataset), *table.units.values()]
        units += (unit_in_title(table.header[at])[0] for at in profile.numeric)
        units += (text for at in profile.having(Role.UNIT) for text in profile.texts(at))
        metadata = profile.having(Role.LIMIT, Role.CODES, Role.FLAGS)
        return (
            any(map(is_concentration, units))
            or any(profile.findings[at].clear for at in metadata)
            or any(titles.has(title, titles.words("analyte determinand")) for title in table.header)
            or bool(table.detection_limits or {*profile.with_signs} & {*self.measures.values()})
        )


def made_labels(dataset: Dataset) -> list[str]:
    """List the labels that no column of the file holds."""
    return [MEASURE] * dataset.several_measures + [PERIOD] * bool(dataset.period)


def wanted_units(dataset: Dataset) -> list[str]:
    units = dataset.unit.values() if isinstance(dataset.unit, dict) else [dataset.unit]
    return [unit for unit in units if unit]


def table_spec(dataset: Dataset) -> TableSpec:
    """Return the names by which a reader finds the table's header."""
    values = [each.column for each in dataset.each_measure()]
    measured = [name for name in values if name is not None and name != EVERY_COLUMN]
    names = [*(name for _, name in _named_by(dataset)), *named_metadata(dataset).values()]
    names += portal.VALUE_NAMES if dataset.layout else ()
    grouping = (*dataset.by, *dataset.where, *filter(None, [dataset.compare]))
    if not measured:
        return TableSpec(None, tuple(names), grouping, finds_column=True)
    return TableSpec(measured[0], tuple(names), grouping, tuple(measured[1:]))


def named_metadata(dataset: Dataset) -> dict[str, str]:
    """Return the columns of signs, flags, limits and units that the manifest names, by key."""
    return {key: name for key in _METADATA_KEYS if isinstance(name := getattr(dataset, key), str)}


def _named_by(dataset: Dataset) -> list[tuple[str, str]]:
    """List the keys that name other columns than values and metadata, with each name."""
    given = [(key, getattr(dataset, key)) for key in _SINGLE_KEYS + _LIST_KEYS]
    for each in dataset.each_measure():
        given += [(key, getattr(each, key)) for key in _MEASURE_KEYS]
        given += [("threshold", each.threshold)] if isinstance(each.threshold, str) else []
    flags = {"detected": dataset.detected, "censored": dataset.censored}
    given += [(key, value) for key, value in flags.items() if isinstance(value, dict)]
    lists = ((key, [value] if isinstance(value, str) else value or ()) for key, value in given)
    made = made_labels(dataset)
    return [(key, name) for key, names in lists for name in names if name not in made]


def find_columns(table: Table, dataset: Dataset) -> Columns:
    """Find the dataset's columns, or raise a DataError that names all which are absent."""
    absent: list[str] = []  # a message for each

    def locate(key: str, name: str) -> int:
        if (column := find_named(table, name)) is None:
            absent.append(table.absence(key, name))
        return column or 0

    named = {name: locate(key, name) for key, name in _named_by(dataset)}
    taken = {*named.values()}  # and so not found as measures by convention
    for key, name in named_metadata(dataset).items():
        taken.update(columns_named(table.header, name) or [locate(key, name)])
    measures = {name: locate("column", each.column) for name, each in dataset.measures.items()}
    if not dataset.several_measures and dataset.column is not None:
        measures[dataset.column] = locate("column", dataset.column)
    roles = portal.portal_columns(table)
    lacking = [name for role, name in portal.ESSENTIALS.items() if role not in roles]
    if dataset.layout:
        absent += (table.absence("layout", name) for name in lacking)
    elif lacking or {*measures.values()} - {roles["column"]}:
        roles = {}  # it is no Portal export, or the dataset is about another of its columns
    if dataset.period and table.find(PERIOD) is not None:
        absent.append('The table has a column "period" already. Rename it, or leave `period` out.')
    if absent:
        raise DataError("\n".join(dict.fromkeys(absent)))

    ignored = {named[name] for name in dataset.ignore_columns} | set(table.added)
    profile = Profile(table, ignored - {*measures.values()})
    if dataset.column == EVERY_COLUMN:
        taken -= {named[name] for name in dataset.where if name in named}  # still measures
        measures |= _every_measure(profile, dataset, taken | {*measures.values()})
        measures = dict(sorted(measures.items(), key=lambda item: item[1]))
    elif not measures:
        found = [roles["column"]] if roles else _only_measure(profile, taken)
        measures = {table.name(column): column for column in found}
    if not measures:
        names = listed([*map(table.name, range(len(table.header)))])
        raise DataError(f"No column holds numbers. Set `column` to one of {names}.")
    return Columns(profile, measures, named, roles, dataset)


def find_named(table: Table, name: str) -> int | None:
    """Find a column. The Portal writes a slash in its names where R writes a point."""
    spellings = (name, name.replace(".", "/"), name.replace("/", "."))
    return next((at for spelling in spellings if (at := table.find(spelling)) is not None), None)


def _every_measure(profile: Profile, dataset: Dataset, taken: set[int]) -> dict[str, int]:
    """Return the columns that `column = "*"` stands for, by name."""
    table, success = profile.table, dataset.success
    if dataset.has_outcomes and not (success or dataset.trials):
        found = {*profile.having(Role.OUTCOME)}
    elif success == EVERY_ANSWER:
        found = {at for at in profile.columns if 1 < len(profile.texts(at)) <= _FEW_LABELS}
    elif success and not success.bounds:
        wanted = {*map(folded, success.one_of or success.none_of)}
        found = {at for at in profile.columns if wanted & {*map(folded, profile.texts(at))}}
    else:
        ones_and_zeros = {*profile.having(Role.OUTCOME)} & {*profile.numeric}
        found = {*profile.having(Role.MEASUREMENT), *ones_and_zeros}
    free = [at for at in found - taken if table.header[at]] or [*found - taken]
    for column in sorted(free):
        table.find(table.name(column))  # refuses a repeated title
    return {table.name(column): column for column in free}


def _only_measure(profile: Profile, taken: set[int]) -> list[int]:
    """List the columns of numbers that no key names, or raise DataError if there are several."""
    table = profile.table
    if len(table.header) == 1:
        return [0]
    if not len(table.rows):
        raise DataError("The table is empty below its header. Export the data again.")
    # Columns without a title, and flags and limits, count only where there is no other.
    found = [at for at in profile.numeric if at not in taken]
    found = [at for at in found if table.header[at]] or found
    found = sorted({*found} - {*profile.having(Role.FLAGS, Role.LIMIT)}) or found
    if len(found) > 1:
        likely = min(found, key=lambda at: profile.findings[at].role != Role.MEASUREMENT)
        raise DataError(
            f"Several columns hold numbers: {listed([*map(table.name, found)])}. Choose one, as in"
            f' column = {quoted(table.name(likely))}, or all with column = "*".'
        )
    return found
