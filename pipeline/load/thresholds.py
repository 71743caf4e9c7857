"""Each group's action levels, from the manifest or from a file."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from ..errors import DataError, did_you_mean
from ..manifest import Dataset
from ..manifest.columns import MEASURE
from ..manifest.labels import folded
from ..model.results import Level
from ..model.samples import Group, Threshold
from ..statistics import contrast_named, statistic_named
from .account import RowAccount
from .clean.conversion import rescale
from .clean.labelling import LabelIndex, Partition, combined_codes
from .clean.numbers import read_numbers
from .clean.unit_names import read_unit
from .clean.units import constant, limit_unit, stated_units
from .extent.header import Wanted
from .notation import Kind, listed, quoted
from .readers.files import DataFile, read_file
from .readers.formats import read_table
from .roles.lookup import PERIOD, Columns
from .roles.ownership import Ownership
from .table import Table

_SPELLINGS_COMPARED = 20_000  # pairs of a name without a group and a group without a threshold
_OWN_COLUMNS = ("threshold", "unit", "source", "statistic")
_RANGE = re.compile(r"(-?\d*\.?\d+)\s*(?:to|-|–)\s*(-?\d*\.?\d+)")


@dataclass(frozen=True)
class Rule:
    """A threshold, for the groups that have all of some labels."""

    name: str  # as the user wrote the labels
    labels: dict[str, str]  # by title
    threshold: Threshold
    unit: str = ""


def with_thresholds(
    groups: list[Group], account: RowAccount, columns: Columns, rows: Partition, data: DataFile
) -> list[Group]:
    """Look up each group by its labels, and put its thresholds into its unit."""
    dataset = columns.dataset
    keys = [dataset.for_group(group.labels) for group in groups]
    sharing: dict[Hashable, list[int]] = {}
    for at, own in enumerate(keys):
        given = own.threshold
        sharing.setdefault(given if isinstance(given, Path | str) else id(given), []).append(at)
    judged = any(own.threshold is not None for own in keys)
    indexes = _label_indexes(groups, account, columns, dataset.exact_labels) if judged else {}
    statistics = {name for each in dataset.each_measure() for name in each.statistics}
    finished = list(groups)
    for members in sharing.values():
        given = keys[members[0]].threshold
        found: list[list[Rule]] = [[] for _ in members]
        if given is not None:
            if isinstance(given, str):
                rules = list(_rules_in_column(columns.named[given], account, columns, rows))
            else:
                rules = _rules(given, indexes, statistics, account, data)
            alike = [groups[at] for at in members]
            found = _look_up(alike, rules, indexes, account, isinstance(given, Path))
        for at, own_rules in zip(members, found, strict=True):
            finished[at] = _with_rules(groups[at], own_rules, keys[at], account, columns)
    return finished


def _label_indexes(
    groups: Sequence[Group], account: RowAccount, columns: Columns, exact: bool
) -> dict[str, LabelIndex]:
    # A label is not unknown just because `where` left its rows out.
    in_file = {account.table.name(at): account.table.cells(at).texts() for at in columns.grouping}
    in_file.setdefault(MEASURE, list(columns.measures))
    known: dict[str, set[str]] = {}
    for title, label in (item for group in groups for item in group.labels.items()):
        known.setdefault(title, set()).add(label)
    return {t: LabelIndex([*own.union(in_file.get(t, ()))], exact) for t, own in known.items()}


def _rules(
    given: Level | dict[str, Level] | Path,
    indexes: dict[str, LabelIndex],
    statistics: set[str],
    account: RowAccount,
    data: DataFile,
) -> list[Rule]:
    if isinstance(given, dict):
        return list(_rules_in_table(given, indexes, statistics))
    if not isinstance(given, Path):
        return [Rule("", {}, Threshold(given))]
    file = data.thresholds.get(str(given)) or read_file(given)
    try:
        return list(_rules_in_file(file, indexes, account))
    except DataError as error:
        raise DataError(f"The thresholds in {file.name}: {error}") from None


def _look_up(
    groups: Sequence[Group],
    rules: list[Rule],
    indexes: dict[str, LabelIndex],
    account: RowAccount,
    is_file: bool,
) -> list[list[Rule]]:
    # By the titles that they depend on, the most particular first, and then by those labels.
    lookup: dict[tuple[str, ...], dict[tuple[str, ...], dict[Hashable, Rule]]] = {}
    unknown = []
    for rule in sorted(rules, key=lambda rule: -len(rule.labels)):
        places = [
            indexes[t].find(label) if t in indexes else [] for t, label in rule.labels.items()
        ]
        if not all(places):
            unknown += [
                label for label, at in zip(rule.labels.values(), places, strict=True) if not at
            ]
            continue
        chosen = [indexes[title] for title in rule.labels]
        labels = tuple(
            index.key(index.names[at[0]]) for index, at in zip(chosen, places, strict=True)
        )
        distinct = lookup.setdefault(tuple(rule.labels), {}).setdefault(labels, {})
        distinct.setdefault((rule.threshold.statistic, rule.threshold.value, rule.unit), rule)
    found = [
        _most_particular(
            rule
            for titles, by_labels in lookup.items()
            if group.labels.keys() >= set(titles)
            for rule in by_labels.get(
                tuple(indexes[t].key(group.labels[t]) for t in titles), {}
            ).values()
        )
        for group in groups
    ]
    keyed = {title for titles in lookup for title in titles} or indexes.keys()
    lacking = (
        tuple(label for title, label in group.labels.items() if title in keyed)
        for group, own in zip(groups, found, strict=True)
        if not own and group.labels.keys() >= keyed
    )
    _report(account, [*dict.fromkeys(unknown)], [*dict.fromkeys(lacking)], any(found), is_file)
    _refuse_two_units(groups, found)
    return found


def _most_particular(rules: Iterator[Rule]) -> list[Rule]:
    best: dict[str | None, Rule] = {}
    for rule in rules:
        first = best.setdefault(rule.threshold.statistic, rule)
        differs = (first.threshold.value, first.unit) != (rule.threshold.value, rule.unit)
        if differs and len(first.labels) == len(rule.labels):
            raise DataError(
                f"`threshold` has {listed([first.name, rule.name])}, which give one group different"
                " levels. Give each group one."
            )
    return list(best.values())


def _report(
    account: RowAccount,
    unknown: list[str],
    groups: list[tuple[str, ...]],
    any_used: bool,
    is_file: bool,
) -> None:
    """A file may serve many datasets, so only in the manifest is a misspelt name a fault."""
    near, lacking = {}, [", ".join(labels) for labels in groups]
    by_folded = {label.casefold(): label for labels in groups for label in labels}
    for name in unknown[: 1 + _SPELLINGS_COMPARED // max(len(by_folded), 1)]:
        for match in get_close_matches(name.casefold(), by_folded, 1, 0.75 if is_file else 0.6):
            near[name] = by_folded[match]
    if suspect := (unknown if not any_used else [] if is_file else list(near)):
        lines = [
            f"`threshold` names {quoted(name)}, which is no group."
            + did_you_mean(name, by_folded.values())
            for name in suspect[:5]
        ]
        raise DataError(
            "\n".join([*lines, f"Correct or remove it. Without a threshold are {listed(lacking)}."])
        )
    if near:
        account.note("threshold_near_miss", names=near)
    if unknown and not is_file:
        account.note("unused_threshold", caution=bool(lacking), names=unknown)
    if lacking:
        account.note("no_threshold", names=lacking)


def _refuse_two_units(groups: Sequence[Group], found: Sequence[list[Rule]]) -> None:
    units: dict[int, str] = {}
    for group, rules in zip(groups, found, strict=True):
        for rule in rules if group.unit and not group.withheld else ():
            first = units.setdefault(id(rule), str(group.unit))
            if not rule.unit and read_unit(first).key[0] != read_unit(str(group.unit)).key[0]:
                raise DataError(
                    f"The threshold {rule.threshold} would be held against values in"
                    f" {listed([first, str(group.unit)])}. Say with `unit` which it is in, or give"
                    " each group its own."
                )


def _rules_in_table(
    levels: dict[str, Level], indexes: dict[str, LabelIndex], statistics: set[str]
) -> Iterator[Rule]:
    """A key is a label, a statistic, or both, as TOML spells {Lead = {p95 = 3}}: Lead.p95."""
    for key, level in levels.items():
        label, statistic = key, None
        if not any(index.find(key) for index in indexes.values()):
            statistic = next((name for name in statistics if f".{key}".endswith(f".{name}")), None)
            label = key.removesuffix(statistic).removesuffix(".") if statistic else key
        threshold = Threshold(level, statistic)
        if statistic and not label:
            yield Rule(key, {}, threshold)
            continue
        titles = [title for title, index in indexes.items() if index.find(label)]
        yield from (Rule(label, {title: label}, threshold) for title in titles or [""])


def _rules_in_file(
    file: DataFile, indexes: dict[str, LabelIndex], account: RowAccount
) -> Iterator[Rule]:
    plain = Dataset(id="thresholds", file=Path(file.name))
    table = read_table(file, plain, Wanted("threshold", grouping=tuple(indexes)))
    if faulty := next((omitted for omitted in table.left_out if omitted.remedy), None):
        raise DataError(f"Row {faulty.rows[0]} is {faulty.reason}. {faulty.remedy}")
    if (column := table.find("threshold")) is None:
        raise DataError(table.absence("threshold", "threshold"))
    numbers = read_numbers(table, column, plain, np.ones(len(table.rows), np.bool_))
    given = numbers.are(Kind.NUMBER) & ~numbers.clashing
    levels: dict[int, Level] = {
        at: float(numbers.values[at]) if given[at] else _range_in(table, at, column)
        for at in np.flatnonzero(given | ~numbers.are(Kind.MISSING)).tolist()
    }

    def texts(column: int | None) -> list[str]:
        if column is None:
            return [""] * len(table.rows)
        cells = table.cells(column)
        return list(np.array(cells.texts(), object)[cells.codes])

    labels = {title: texts(at) for title, at in _label_columns(table, indexes).items()}
    units = table.find("unit") if table.find("unit") is not None else table.find("units")
    unit, source, statistic = (
        texts(units),
        texts(table.find("source")),
        texts(table.find("statistic")),
    )
    account.record("thresholds", file.name)
    for at, level in levels.items():
        own = {title: column[at] for title, column in labels.items() if column[at]}
        name = statistic_named(statistic[at].lower()).name if statistic[at] else None
        threshold = Threshold(level, name, source[at] or file.name)
        yield Rule(
            ", ".join(own.values()),
            own,
            threshold,
            unit[at] or table.units.get(column, numbers.symbol),
        )


def _rules_in_column(
    column: int, account: RowAccount, columns: Columns, rows: Partition
) -> Iterator[Rule]:
    """A level is in the unit that its title gives, or else in that of its row's result."""
    table, value = account.table, min(columns.measures.values())
    plain = columns.dataset.model_copy(update={"statistics": (), "unit": None})
    levels, cells = read_numbers(table, column, plain, account.kept), table.cells(column)
    metadata = Ownership(columns, columns.dataset).metadata(value)
    units = limit_unit(table, metadata, column) or stated_units(
        account, replace(levels, column=value), metadata, None
    )
    units = units or constant("", len(table.rows))
    given = np.flatnonzero(account.kept & cells.where(lambda text: re.search(r"\d", text)))
    kinds = combined_codes([codes[given] for codes in (rows.group_of, cells.codes, units.codes)])
    for at in given[np.unique(kinds, return_index=True)[1]].tolist():
        labels = {t: label for t, label in rows.labels[rows.group_of[at]].items() if t != PERIOD}
        is_number = levels.kinds[at] == Kind.NUMBER and not levels.clashing[at]
        level = float(levels.values[at]) if is_number else _range_in(table, at, column)
        name, unit = f"row {table.row_name(at)}", str(units.distinct[units.codes[at]]).strip()
        unit = unit if read_unit(unit).name else ""
        yield Rule(name, labels, Threshold(level, None, table.name(column)), unit)


def _range_in(table: Table, row: int, column: int) -> Level:
    cell = table.record(row)[column]
    if (ends := _RANGE.fullmatch(str(cell).strip())) and float(ends[1]) < float(ends[2]):
        return float(ends[1]), float(ends[2])
    raise DataError(
        f"Row {table.row_name(row)} has {quoted(cell)} for a threshold. Write a plain number, or a"
        " range such as 6.5 to 8.5."
    )


def _label_columns(table: Table, indexes: dict[str, LabelIndex]) -> dict[str, int]:
    """Find a label's column by its title or, failing that, by the labels that it holds."""
    found = {title: at for title in indexes if (at := table.find(title)) is not None}
    for column, title in enumerate(table.header):
        if column not in found.values() and folded(title).removesuffix("s") not in _OWN_COLUMNS:
            texts = [text for text in table.cells(column).texts() if any(map(str.isalpha, text))]
            for label, index in indexes.items():
                if label not in found and any(map(index.find, texts)):
                    found[label] = column
                    break
    if not found and table.find("statistic") is None:
        wanted = f"one of {listed(list(indexes))}" if indexes else '"statistic", or add `by`'
        raise DataError(f"No column says which group a row is for. Call one {wanted}.")
    return found


def _with_rules(
    group: Group, rules: list[Rule], keys: Dataset, account: RowAccount, columns: Columns
) -> Group:
    """A share's threshold may be written in percent, but is kept as a share of one."""
    is_share = keys.has_outcomes
    is_scaled = contrast_named(keys.contrast).keeps_unit or keys.compare is None
    value = (
        columns.measures[group.labels[MEASURE]]
        if keys.several_measures
        else min(columns.measures.values())
    )
    thresholds = []
    for rule in rules:
        ends = np.array(rule.threshold.ends)
        named = rule.threshold.statistic
        if is_share and is_scaled and not (named and statistic_named(named).summed):
            given = rule.unit or (keys.unit if isinstance(keys.unit, str) else "")
            if read_unit(given).name == "%":
                ends = np.array([float(f"{end / 100:.15g}") for end in ends])
            if abs(ends).max() > 1 and len(keys.statistics) == 1:
                raise DataError(
                    f"The threshold {rule.threshold} is more than any proportion. Write 5%"
                    ' as 0.05, or as 5 with unit = "%".'
                )
        elif rule.unit and not group.withheld:
            if (converted := rescale(ends, rule.unit, group.unit or "")) is None:
                values = f"are in {quoted(group.unit)}" if group.unit else "have no unit"
                raise DataError(
                    f"The threshold for {quoted(rule.name)} is in {quoted(rule.unit)}, but the"
                    f" values {values}. Set `unit`, or correct the threshold's."
                )
            ends = converted
        elif value in account.table.percent and keys.unit is None and 0 < abs(ends).max() <= 1:
            level = max(ends, key=abs)
            raise DataError(
                f"{quoted(account.table.name(value))} is shown in percent, so the threshold"
                f' {level:g} may mean {level:g}% or {100 * level:g}%. Set unit = "%", and give it'
                " in percent."
            )
        low, *high = ends.tolist()
        thresholds.append(replace(rule.threshold, value=(low, high[0]) if high else low))
    unit = None if is_share or keys.success else group.unit
    return replace(group, thresholds=tuple(thresholds), unit=unit)
