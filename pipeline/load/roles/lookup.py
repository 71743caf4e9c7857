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
_LABEL_KEYS = ("by", "where", "compare", "cluster", "strata", "pair_by", "sample")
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
    names = [*(name for _, name in _named_by(dataset)), *named_metadata(dataset).values()]
    names += portal.VALUE_NAMES if dataset.layout else ()
    bounded = {name for name, condition in dataset.conditions.items() if condition.bounds}
    labels = (name for key, name in _named_by(dataset) if key in _LABEL_KEYS)
    grouping = tuple(name for name in labels if name not in bounded)
    if not (measured := [*_named_measures(dataset).values()]):
        return TableSpec(None, tuple(names), grouping, finds_column=True)
    return TableSpec(measured[0], tuple(names), grouping, tuple(measured[1:]))


def _named_measures(dataset: Dataset) -> dict[str, str]:
    """Return the columns of values that the manifest names, by the measures' names."""
    if dataset.several_measures or dataset.column is None:
        return {name: measure.column for name, measure in dataset.measures.items()}
    return {dataset.column: dataset.column}


def named_metadata(dataset: Dataset) -> dict[str, str]:
    """Return the columns of signs, flags, limits and units that the manifest names, by key."""
    return {key: name for key in _METADATA_KEYS if isinstance(name := getattr(dataset, key), str)}


def metadata_columns(table: Table, dataset: Dataset) -> set[int]:
    """Return every column that has one of those titles."""
    names = named_metadata(dataset).values()
    return {column for name in names for column in columns_named(table.header, name)}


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


def non_measurements(dataset: Dataset) -> list[str]:
    """List the columns that say where, when or how a value counts, and what it is held against."""
    keys = (*_SINGLE_KEYS, "sample", "trials", "threshold")
    return [*dict.fromkeys(name for key, name in _named_by(dataset) if key in keys)]


def find_columns(table: Table, dataset: Dataset) -> Columns:
    """Find the dataset's columns, or raise a DataError that names all which are absent."""
    roles = portal.portal_columns(table)
    found = _locate(table, dataset, roles)
    named = {name: found[name] for _, name in _named_by(dataset)}
    measures = {name: found[column] for name, column in _named_measures(dataset).items()}
    is_portal = portal.ESSENTIALS.keys() <= roles.keys()
    if not dataset.layout and not (is_portal and {*measures.values()} <= {roles["column"]}):
        roles = {}  # it is no Portal export, or the dataset is about another of its columns
    ignored = {named[name] for name in dataset.ignore_columns} | table.added
    profile = Profile(table, ignored - {*measures.values()})
    taken = {*found.values(), *metadata_columns(table, dataset)}  # and so no further measures
    if dataset.column == EVERY_COLUMN:
        taken -= {named[name] for name in dataset.where if name in named} - {*measures.values()}
        measures = _every_measure(profile, dataset, measures, taken)
    elif not measures:
        column = roles["column"] if roles else _only_measure(profile, taken)
        measures = {table.name(column): column}
    return Columns(profile, measures, named, roles, dataset)


def _locate(table: Table, dataset: Dataset, roles: dict[str, int]) -> dict[str, int]:
    """Find every column that a key names, apart from metadata, whose titles may repeat."""
    metadata = named_metadata(dataset).items()
    wanted = [*_named_by(dataset), *(n for n in metadata if not columns_named(table.header, n[1]))]
    wanted += (("column", name) for name in _named_measures(dataset).values())
    found = {name: at for _, name in wanted if (at := find_named(table, name)) is not None}
    faults = [table.absence(key, name) for key, name in wanted if name not in found]
    if dataset.layout:
        lacking = (name for role, name in portal.ESSENTIALS.items() if role not in roles)
        faults += (table.absence("layout", name) for name in lacking)
    if dataset.period and table.find(PERIOD) is not None:
        faults.append('The table has a column "period" already. Rename it, or leave `period` out.')
    if faults:
        raise DataError("\n".join(dict.fromkeys(faults)))
    return found


def find_named(table: Table, name: str) -> int | None:
    """Find a column. The Portal writes a slash in its names where R writes a point."""
    spellings = (name, name.replace(".", "/"), name.replace("/", "."))
    return next((at for spelling in spellings if (at := table.find(spelling)) is not None), None)


def _every_measure(
    profile: Profile, dataset: Dataset, named: dict[str, int], taken: set[int]
) -> dict[str, int]:
    """Return the named measures and those that `column = "*"` stands for, in the table's order."""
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
    if not (measures := named | {table.name(column): column for column in free}):
        raise _no_numbers(table)
    return dict(sorted(measures.items(), key=lambda item: item[1]))


def _only_measure(profile: Profile, taken: set[int]) -> int:
    """Return the one column of numbers that no key names, or raise DataError."""
    table = profile.table
    if len(table.header) == 1:
        return 0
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
    if not found:
        raise _no_numbers(table)
    return found[0]


def _no_numbers(table: Table) -> DataError:
    names = listed([*map(table.name, range(len(table.header)))])
    return DataError(f"No column holds numbers. Set `column` to one of {names}.")
