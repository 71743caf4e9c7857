"""Numbers whose unit is in doubt, and groups that mix units."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.samples import Floats, Ints, Times
from ..ambiguity import Keys, ignoring
from ..clean.conversion import converts
from ..clean.labelling import texts_in
from ..clean.results import Results
from ..clean.unit_names import (
    is_concentration,
    is_unit,
    read_unit,
    same_scale,
    unit_in_title,
    unit_key,
)
from ..clean.units import convert
from ..groups.partition import Partition, partition
from ..notation import listed, quoted
from ..roles import Role, titles
from ..roles.lookup import wanted_units
from ..table import Cells
from ..working_table import WorkingTable
from .pooling import ANALYTE, first_mix, mixed_labels, size_ratio, subjects_of


def check_units(
    data: WorkingTable, rows: Partition, column: int, results: Results, times: Times | None
) -> None:
    """Stop where a group mixes units, or a column may hold units that were not read."""
    title, metadata = data.table.header[column], data.ownership.metadata(column)
    unit_columns = [*map(data.table.name, metadata.of(Role.UNIT))]
    if results.units is not None and len(results.units.distinct) > 1:
        _check_one_unit(data, rows, results.units, unit_columns[:1], times)
    is_stated = unit_columns or column in data.table.units or unit_in_title(title)[1]
    if not (is_stated or titles.has(title, titles.MONEY)):  # "kg" beside a price is what it buys
        for other in metadata.uncertain[Role.UNIT]:
            _check_uncertain_units(data, rows, data.table.name(column), results.values, other)


def _check_uncertain_units(
    data: WorkingTable, rows: Partition, value: str, values: Floats, column: int
) -> None:
    """Stop for a column that may hold the values' units, if that would change the results."""
    name, wanted = data.table.name(column), wanted_units(data.keys)
    texts = texts_in(data.table.cells(column), data.kept)
    stated = [*{unit_key(text): text for text in texts if read_unit(text).name}.values()]
    is_mixed = bool(mixed_labels(data, column, rows.group_of))
    unlike = [(a, b) for a in stated for b in wanted if unit_key(a) != unit_key(b)]
    needs_converting = any(is_concentration(b) or _interchangeable(a, b) for a, b in unlike)
    if any(map(is_unit, texts)):
        differ = len(stated) > 1
    else:  # a hospital's wards are called units too, but do not change the size of a stay
        differ = is_mixed and (not wanted or size_ratio(data, column, values) >= 3)
    if needs_converting or differ:
        answer: Keys = {"unit_column": name}
        if is_mixed and not all(_interchangeable(stated[0], unit) for unit in stated):
            answer["by"] = [name]
        finding = f"{quoted(name)} may hold the units of {quoted(value)}: {listed(stated, 6)}."
        answers = {"If it does": answer, "If not": ignoring(name)}
        data.ask(("units", column), finding, answers, measure=value)


def _check_one_unit(
    data: WorkingTable, groups: Partition, units: Cells, source: list[str], times: Times | None
) -> None:
    """Stop where a group has several units. `source` names their column, if they have one."""
    units = _spelt_alike(units)
    if not len(examples := first_mix(units.codes, data.kept, groups.group_of)):
        return
    rows = pd.DataFrame({"group": groups.group_of, "unit": np.array(units.distinct)[units.codes]})
    rows = rows.assign(time=rows.index if times is None else times)[data.kept]
    targets, must_stay_apart = _target_units(data, groups, rows)
    answer: Keys = {"by": source} if must_stay_apart and source else {}
    if targets and groups.keys:
        answer["unit"] = (data.keys.unit if isinstance(data.keys.unit, dict) else {}) | targets
    elif targets or not answer:
        answer["unit"] = rows["unit"].mode()[0]
    answers = {"To bring each to one unit": answer}
    if source and "by" not in answer:
        answers["To keep them apart"] = {"by": source}
    places = (f"{quoted(rows['unit'][at])} in row {data.table.row_name(at)}" for at in examples[:5])
    data.ask("units", f"The units differ within one group: {', '.join(places)}.", answers)


def check_one_scale(what: str, units: Iterable[str], remedy: str) -> None:
    """Stop where one of the manifest's numbers would mean different amounts in different rows."""
    for first, second in combinations(sorted({*units}), 2):
        if not same_scale(first, second) and converts(first, second):
            raise DataError(f"{what} may be in {quoted(first)} or in {quoted(second)}. {remedy}")


def check_percent(data: WorkingTable, column: int, numbers: Iterable[float], noun: str) -> None:
    """Stop for a small number against cells that show percent, and hold a hundredth of that."""
    number = max(numbers, key=abs)
    if column in data.table.percent and not data.keys.unit and 0 < abs(number) <= 1:
        raise DataError(
            f"{data.title(column)} is shown in percent, so the {noun} {number:g} may mean"
            f' {number:g}% or {100 * number:g}%. Set unit = "%", and give it in percent.'
        )


def _analysed_together(data: WorkingTable, groups: Partition) -> Ints:
    return partition(groups.keys[:-1] if data.keys.compare else groups.keys, data.kept).group_of


def check_unstated_unit(
    data: WorkingTable, groups: Partition, column: int, values: Floats, other: Results, alike: bool
) -> None:
    """Stop where a column without a unit may share that of another, which was converted.

    It may if the two are `alike` in kind, or if converting it too would make its rows agree.
    """
    if other.stated is None or column in map(data.columns.find, data.keys.ignore_columns):
        return
    kept, converted = data.kept, values.copy()
    convert(data.for_trial(None), converted, other.stated, other.units, column)
    if np.allclose(converted[kept], values[kept], atol=0):
        return
    both = pd.DataFrame({"as given": values[kept], "converted": converted[kept]})
    ranks = both.groupby(_analysed_together(data, groups)[kept]).rank(pct=True)
    apart = ranks.groupby(other.stated.codes[kept]).transform("mean").var()
    if alike or 4 * apart["converted"] < apart["as given"]:
        name = data.table.name(column)
        fault = (
            f"{quoted(name)} states no unit, and may be in {listed(texts_in(other.stated, kept))}"
            " like the column that is converted. Give its unit in its title, or in a column"
            f" {quoted(f'{name} unit')}."
        )
        if data.keys.paired_with and not data.keys.unit_column:
            fault += " If a pair shares a column of units, name it as `unit_column`."
        raise DataError(f"{fault} To take it as it is, list it in `ignore_columns`.")


def check_second_units(data: WorkingTable, groups: Partition, column: int, units: Cells) -> None:
    """Stop where a second column has several units in one group, or in groups that are compared."""
    units, group_of = _spelt_alike(units), _analysed_together(data, groups)
    stated = data.kept & units.where(lambda unit: read_unit(unit).name)
    if len(examples := first_mix(units.codes, stated, group_of)):
        mixed = listed([units.texts()[code] for code in units.codes[examples]])
        source = data.ownership.metadata(column, is_second=True).of(Role.UNIT)[:1]
        names = [*map(data.table.name, source)] or [data.keys.unit_column or "file"]
        finding = f"{data.title(column)} is in {mixed} within one group. Give it one unit."
        data.ask("paired units", finding, {"Or keep them apart": {"by": names}}, likely=False)


def _spelt_alike(units: Cells) -> Cells:
    spellings: dict[tuple[str, str], str] = {}  # the first of each unit
    same = Cells.of(spellings.setdefault(unit_key(unit), unit) for unit in units.texts())
    return Cells(same.distinct, same.codes[units.codes])


def _target_units(
    data: WorkingTable, groups: Partition, rows: pd.DataFrame
) -> tuple[dict[str, str], bool]:
    """Return each mixed analyte's commonest unit, and whether some units must be kept apart."""
    subjects = subjects_of(data.columns)
    names = [data.table.name(at) for at in subjects if subjects[at] == ANALYTE]
    keys = [key for key in groups.keys if key.title in names] or groups.keys
    labels = [np.array(key.names)[key.codes[rows.index]] for key in keys] or [np.zeros(len(rows))]
    # Without a column of analytes, take the labels that go with the fewest units each.
    analytes = min(labels, key=lambda each: rows.groupby(each)["unit"].nunique().mean())
    targets, must_stay_apart = {}, False
    for name, part in rows.groupby(analytes, sort=False):
        if part.groupby("group")["unit"].nunique().max() > 1:
            usual, *others = part["unit"].value_counts().index
            alike = [unit for unit in others if _interchangeable(unit, usual)]
            converting = part["unit"].isin(alike)
            # The USGS gives one reading of flow twice, in feet and in metres.
            twice = part.duplicated(["group", "time"], keep=False) & ~part.duplicated(keep=False)
            if converting.any() and twice[converting].mean() < 0.9:
                targets[str(name)], part = usual, part[~converting]
            must_stay_apart |= part["unit"].nunique() > 1
    return targets, must_stay_apart


def _interchangeable(unit: str, other: str) -> bool:
    """Return whether two units convert, and have the same basis, such as dry weight."""
    return unit_key(unit)[1] == unit_key(other)[1] and converts(unit, other)
