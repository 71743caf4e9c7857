"""Finding the columns that the manifest names, and the columns of values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ...errors import DataError
from ...manifest import Dataset
from ...manifest.column_keys import EVERY_COLUMN
from ...manifest.values import EVERY_ANSWER
from ...model.names import MEASURE, PERIOD
from ...model.samples import Bools
from ..clean.unit_names import is_concentration, unit_in_title
from ..extent.header import TableSpec
from ..notation import Kind, listed, quoted, read_cell
from ..table import Table, columns_named
from . import portal, titles
from .conventions import Profile, Role

_FEW_LABELS = 12
_FOR_ALL_MEASURES = ("compare", "cluster", "strata", "pair_by", "weights", "count")
_OF_A_MEASURE = ("paired_with", "trials")
_METADATA_KEYS = ("detected", "censored", "qualifier", "limit", "unit_column", "limit_unit_column")


@dataclass(frozen=True)
class Columns:
    profile: Profile
    measures: dict[str, int]  # the columns of values, by the measures' names
    named: dict[str, int]  # every other column that the manifest names, by that name
    portal: dict[str, int]  # by role; empty for any other table
    dataset: Dataset

    @property
    def table(self) -> Table:
        return self.profile.table

    @cached_property
    def labelling(self) -> list[int]:
        """List the columns that are neither measurements nor their metadata."""
        return self.profile.having(Role.LABEL, Role.OUTCOME, Role.BOOKKEEPING)

    @cached_property
    def grouping(self) -> frozenset[int]:
        return self._called([*self.dataset.by, self.dataset.compare])

    @cached_property
    def selecting(self) -> frozenset[int]:
        return self._called(self.dataset.where)

    @cached_property
    def listed(self) -> frozenset[int]:
        """Give the columns of which `where` lists the labels to keep."""
        return self._called(name for name, kept in self.dataset.conditions.items() if kept.one_of)

    @cached_property
    def choosing(self) -> frozenset[int]:
        return self.grouping | self.listed

    @cached_property
    def unused(self) -> list[int]:
        """List the columns to which neither a key nor a convention gives a role."""
        names = (name for key, name in _named_by(self.dataset) if key not in ("where", "censored"))
        taken = self._called(names) | {*self.measures.values()}
        roles = (Role.LABEL, Role.OUTCOME, Role.MEASUREMENT, Role.BOOKKEEPING, Role.CODES)
        return [at for at in self.profile.having(*roles) if at not in taken]

    @cached_property
    def unused_labels(self) -> list[int]:
        return [at for at in self.unused if self.profile.findings[at].role == Role.LABEL]

    @cached_property
    def with_few_labels(self) -> list[int]:
        """List the unused columns that hold a few words, or a few whole numbers as codes."""
        few = {
            at: self.profile.texts(at)
            for at in self.unused
            if 1 < len(self.profile.tally(at)) <= _FEW_LABELS
        }
        codes = {at for at in few if len(few[at]) <= 6 and all(map(str.isdigit, few[at]))}
        return [at for at in few if at in codes or at not in self.profile.numeric][:40]

    @cached_property
    def unused_numbers(self) -> list[int]:
        return sorted({*self.unused} & {*self.profile.numeric})

    @cached_property
    def with_values(self) -> Bools:
        """Return the rows that may have a value of any measure."""
        return reduce(np.logical_or, map(self.has_value, self.measures.values()))

    def has_value(self, column: int) -> Bools:
        """Return the rows that may have a value. Where non-detects are flagged, any may."""
        keys, found = self.dataset, np.ones(len(self.table.rows), np.bool_)
        if not (
            self.portal
            or keys.censored
            or keys.detected
            or self.profile.having(Role.CODES, Role.FLAGS)
        ):
            gaps = np.flatnonzero(np.isnan(self.table.plain_numbers(column, ".")))
            cells = self.table.pick(column, gaps)
            found[gaps] = cells.where(lambda text: read_cell(text).kind != Kind.MISSING)
        return found

    def measure_of(self, labels: dict[str, str]) -> str:
        """Return the name of the measure that a group with these labels has."""
        return labels[MEASURE] if self.dataset.several_measures else next(iter(self.measures))

    @cached_property
    def is_chemistry(self) -> bool:
        """Whether the table looks like a laboratory's. Only tripwires and `init` may ask."""
        profile, table = self.profile, self.table
        units = [*wanted_units(self.dataset), *table.units.values()]
        units += (unit_in_title(table.header[at])[0] for at in profile.numeric)
        for column in profile.having(Role.UNIT):
            units += profile.texts(column)
        metadata = profile.having(Role.LIMIT, Role.CODES, Role.FLAGS)
        return (
            any(map(is_concentration, units))
            or any(profile.findings[at].clear for at in metadata)
            or any(titles.has(title, titles.words("analyte determinand")) for title in table.header)
            or bool(table.detection_limits or {*profile.with_signs} & {*self.measures.values()})
        )

    def _called(self, names: Iterable[str | None]) -> frozenset[int]:
        return frozenset(self.named[name] for name in names if name in self.named)

    def find(self, name: str | None) -> int | None:
        return None if name is None else self.named.get(name)


def made_labels(dataset: Dataset) -> list[str]:
    """List the labels that no column of the file holds."""
    made = {MEASURE: dataset.several_measures, PERIOD: bool(dataset.period)}
    return [label for label, wanted in made.items() if wanted]


def wanted_units(dataset: Dataset) -> list[str]:
    unit = dataset.unit
    return [*unit.values()] if isinstance(unit, dict) else [unit] if unit else []


def table_spec(dataset: Dataset) -> TableSpec:
    values = [each.column for each in dataset.each_measure()]
    measured = [name for name in values if name is not None and name != EVERY_COLUMN]
    names = [name for _, name in _named_by(dataset)]
    names += named_metadata(dataset).values()
    if dataset.layout:
        names += portal.VALUE_NAMES
    grouping = (*dataset.by, *dataset.where, *filter(None, [dataset.compare]))
    return TableSpec(next(iter(measured), None), tuple(names), grouping, tuple(measured[1:]))


def named_metadata(dataset: Dataset) -> dict[str, str]:
    """Give the columns of signs, flags, limits and units that the manifest names, by key."""
    given = {key: getattr(dataset, key) for key in _METADATA_KEYS}
    return {key: name for key, name in given.items() if isinstance(name, str)}


def find_columns(table: Table, dataset: Dataset) -> Columns:
    absent: list[str] = []

    def locate(key: str, name: str) -> int:
        if (column := find_named(table, name)) is None:
            absent.append(table.absence(key, name))
        return column or 0

    named = {name: locate(key, name) for key, name in _named_by(dataset)}
    metadata = set()
    for key, name in named_metadata(dataset).items():
        metadata.update(columns_named(table.header, name) or [locate(key, name)])
    measures = {name: locate("column", each.column) for name, each in dataset.measures.items()}
    if not dataset.several_measures and dataset.column is not None:
        measures[dataset.column] = locate("column", dataset.column)
    roles = portal.portal_columns(table)
    if dataset.layout:
        absent += [
            table.absence("layout", n) for r, n in portal.ESSENTIALS.items() if r not in roles
        ]
    elif not portal.ESSENTIALS.keys() <= roles.keys() or {*measures.values()} - {roles["column"]}:
        roles = {}
    if dataset.period and table.find(PERIOD) is not None:
        absent.append(
            'The table has a column "period" of its own. Rename it, or leave `period` out.'
        )
    if absent:
        raise DataError("\n".join(dict.fromkeys(absent)))

    ignored = {named[name] for name in dataset.ignore_columns} | set(table.added)
    profile = Profile(table, ignored - {*measures.values()})
    taken = {*named.values(), *metadata}
    if dataset.column == EVERY_COLUMN:
        taken -= {named[name] for name in dataset.where if name in named}
        measures = _every_measure(profile, dataset, measures, taken)
    elif not measures:
        column = roles["column"] if roles else _only_measure(profile, taken)
        measures = {table.name(column): column}
    return Columns(profile, measures, named, roles, dataset)


def find_named(table: Table, name: str) -> int | None:
    """Find a column. The Portal writes a slash in its names where R writes a point."""
    spellings = (name, name.replace(".", "/"), name.replace("/", "."))
    return next((at for spelling in spellings if (at := table.find(spelling)) is not None), None)


def _named_by(dataset: Dataset) -> list[tuple[str, str]]:
    named = [(key, getattr(dataset, key)) for key in (*_FOR_ALL_MEASURES, "time")]
    named += [(key, getattr(each, key)) for each in dataset.each_measure() for key in _OF_A_MEASURE]
    named += [("adjust", name) for each in dataset.each_measure() for name in each.adjust]
    for key in ("by", "where", "sample", "ignore_columns"):
        named += [(key, name) for name in getattr(dataset, key)]
    for key in ("detected", "censored"):
        if isinstance(conditions := getattr(dataset, key), dict):
            named += [(key, name) for name in conditions]
    levels = (each.threshold for each in dataset.each_measure())
    named += [("threshold", name) for name in levels if isinstance(name, str)]
    return [(key, name) for key, name in named if name not in (None, *made_labels(dataset))]


def _every_measure(
    profile: Profile, dataset: Dataset, described: dict[str, int], taken: set[int]
) -> dict[str, int]:
    table = profile.table
    columns = profile.having(Role.MEASUREMENT, Role.OUTCOME)
    if dataset.has_outcomes and not (dataset.success or dataset.trials):
        columns = profile.having(Role.OUTCOME)
    elif dataset.success == EVERY_ANSWER:
        columns = [at for at in profile.columns if 1 < len(profile.texts(at)) <= _FEW_LABELS]
    elif dataset.success and not dataset.success.bounds:
        wanted = dataset.success.one_of or dataset.success.none_of
        columns = [at for at in profile.columns if profile.holds_any(at, wanted)]
    else:
        columns = [
            at
            for at in columns
            if profile.findings[at].role != Role.OUTCOME or at in profile.numeric
        ]
    free = [at for at in columns if at not in taken and at not in described.values()]
    free = [at for at in free if table.header[at]] or free
    for column in free:
        table.find(table.name(column))  # refuses a repeated title
    measures = described | {table.name(column): column for column in free}
    if not measures:
        raise DataError(f"No column holds measurements. Name `column` from {_titles(table)}.")
    return dict(sorted(measures.items(), key=lambda item: item[1]))


def _only_measure(profile: Profile, taken: set[int]) -> int:
    table = profile.table
    if len(table.header) == 1:
        return 0
    if not len(table.rows):
        raise DataError("The table is empty below its header. Export the data again.")
    numeric = [column for column in profile.numeric if column not in taken]
    numeric = [column for column in numeric if table.header[column]] or numeric
    beside = profile.having(Role.FLAGS, Role.LIMIT)
    found = [column for column in numeric if column not in beside] or numeric
    if len(found) == 1:
        return found[0]
    if not found:
        raise DataError(f"No column holds numbers. Set `column` to one of {_titles(table)}.")
    names = [table.name(column) for column in found]
    likely = [table.name(at) for at in found if at in profile.having(Role.MEASUREMENT)] or names
    raise DataError(
        f"Several columns hold numbers: {listed(names)}."
        f' Choose one, as in column = {quoted(likely[0])}, or all with column = "*".'
    )


def _titles(table: Table) -> str:
    return listed([table.name(column) for column in range(len(table.header))])
