"""The group of each row, and one measure's values as groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ...errors import DataError
from ...model.messages import note
from ...model.names import MEASURE
from ...model.samples import Bools, Group, Ints
from ..account import members_of
from ..caps import MAX_GROUPS
from ..clean.labelling import Labels, combined_codes
from ..clean.unit_names import read_unit, unit_key
from ..notation import quoted
from ..roles.lookup import made_labels
from ..table import Cells
from ..working_table import WorkingTable


@dataclass(frozen=True)
class Partition:
    """The selected rows, divided by their labels."""

    keys: list[Labels]
    group_of: Ints  # for each of the table's rows
    labels: list[dict[str, str]]  # by group


@dataclass(frozen=True)
class MeasureValues:
    """One measure, before its rows are divided into groups."""

    data: WorkingTable
    # All its rows, for each level of groups by its number of labels, since duplicates are merged
    # within a group. Until the load ends, `rows` are positions in the table.
    wholes: dict[int, Group]
    units: Cells | None  # for each of the table's rows
    stated_units: Cells | None  # the same, before they were converted
    merged_into: dict[int, Ints]  # by level: the row that stands for each, if any were merged
    answers: dict[int, str]  # where every answer gets a share: those that the values stand for


Measures: TypeAlias = dict[str, MeasureValues]  # by name


def partition(keys: list[Labels], selected: Bools, measures: int = 1) -> Partition:
    """Number the combinations of labels that the selected rows have, in order of appearance."""
    group_of = np.zeros(len(selected), np.int64)
    rows = np.flatnonzero(selected if keys else ())
    if varying := [key.codes[rows] for key in keys if len(key.names) > 1]:
        group_of[rows] = combined_codes(varying)
    examples = np.zeros(group_of[rows].max(initial=-1) + 1, np.int64)
    check_group_count(len(examples) * measures, MAX_GROUPS)
    examples[group_of[rows]] = rows
    labels = [{key.title: key.names[key.codes[row]] for key in keys} for row in examples.tolist()]
    return Partition(keys, group_of, labels or [{}])


def check_group_count(count: int | np.integer, cap: int) -> None:
    if count > cap:
        raise DataError(
            f"The rows fall into {count:,} groups, and the limit is {MAX_GROUPS:,}. Check that `by`"
            " names no column of sample numbers or times, or keep fewer rows with `where`."
        )


def divide(
    data: WorkingTable, measures: Measures, levels: list[Partition], periods: list[str]
) -> list[Group]:
    """Return each level's groups in order of appearance; measures and periods keep their order."""
    known = dict.fromkeys([*periods, *measures])
    ranks: dict[object, int] = {label: at for at, label in enumerate(known)}
    made = made_labels(data.keys)

    def rank(group: Group) -> list[int]:
        """Rank the labels before a measure or a period together, and each later one apart."""
        first = next((at for at, title in enumerate(group.labels) if title in made), len(group.key))
        labels = (group.key[:first], *group.key[first:])
        return [ranks.setdefault(label, len(ranks)) for label in labels]

    groups: list[Group] = []
    for rows in levels:
        found = (group for name in measures for group in _groups_of(name, measures[name], rows))
        groups += sorted(found, key=rank)
    if not groups:
        excluded = data.close([next(iter(measures.values())).data]).excluded
        reasons = "; ".join(f"{each.reason}: {each.count:,}" for each in excluded)
        raise DataError(
            f"No row has a value to use ({reasons or 'the table is empty below its header'})."
            " Check `column` and `where`, or export the data again."
        )
    if len(levels) > 1:
        _check_overall_units(data, groups)
    return groups


def _check_overall_units(data: WorkingTable, groups: list[Group]) -> None:
    units: dict[str, str] = {}  # each measure's first
    for group in groups:
        if group.unit and not group.withheld:
            unit = units.setdefault(data.columns.measure_of(group.labels), group.unit)
            if unit_key(unit) != unit_key(group.unit):
                raise DataError(
                    f"`overall` would pool values in {quoted(unit)} and {quoted(group.unit)}."
                    " Leave it out, or give one `unit` to convert them to."
                )


def _groups_of(name: str, measure: MeasureValues, rows: Partition) -> Iterator[Group]:
    data, whole = measure.data, measure.wholes[len(rows.keys)].sample
    members: dict[int, Ints | slice] = {0: slice(None)} if len(whole.values) else {}
    if len(rows.labels) > 1:
        members = members_of(rows.group_of[whole.rows])
    faults = data.faults_by_group(rows.group_of)
    skipped = np.full(len(rows.labels), data.unplaced)
    for positions in data.skipped:
        np.add.at(skipped, rows.group_of[positions], 1)
    units = [] if measure.units is None else measure.units.texts()
    units = [unit if len(units) == 1 or read_unit(unit).name else "" for unit in units]
    second = measure.wholes[len(rows.keys)].paired_unit
    for at in members | dict.fromkeys(faults):
        sample = whole.take(members.get(at, slice(0)))
        first = sample.columns["rows"][:1]  # tripwires have seen to it that a group has one unit
        unit = units[measure.units.codes[first[0]]] if measure.units and len(first) else None
        alike = unit and second and unit_key(unit) == unit_key(second)
        yield replace(
            measure.wholes[len(rows.keys)],
            sample=sample,
            labels=rows.labels[at] | ({MEASURE: name} if data.keys.several_measures else {}),
            unit=unit or None,
            paired_unit=unit if alike else second,  # spelt alike, so that they cancel
            skipped=int(skipped[at]),
            withheld=note("withheld", faults=data.describe(faults[at])) if at in faults else None,
        )
