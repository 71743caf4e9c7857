"""Each group's action levels: from the manifest, a file of them, or a column of the table."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from ...errors import DataError, did_you_mean
from ...manifest import Dataset
from ...model.names import MEASURE, PERIOD, label_of
from ...model.results import Level
from ...model.samples import Group, Threshold
from ...statistics import statistic_named
from ..clean.conversion import rescale
from ..clean.gaps import with_sure_codes
from ..clean.labelling import LabelIndex, Labels, combined_codes, label_cells
from ..clean.numbers import Numbers, read_numbers
from ..clean.unit_names import read_unit
from ..clean.units import constant, limit_unit
from ..extent.header import TableSpec
from ..notation import Kind, listed, quoted
from ..readers.file_types import read_table
from ..readers.files import DataFile, read_file
from ..roles import Role
from ..roles.lookup import made_labels
from ..roles.titles import COMMENT, PLACE, STANDARD, has, joined, subject_of
from ..table import Table
from ..tripwires.pooling import ANALYTE, SUBSTANCE, signs_of_analytes, subject_in, subjects_of
from ..working_table import WorkingTable
from .partition import Measures, partition
from .threshold_units import Rule, check_one_unit, in_unit, units_beside

_SPELLINGS_COMPARED = 20_000  # pairs of a name without a group and a group without a threshold
_RANGE = re.compile(r"(-?\d*\.?\d+)\s*(?:to|-|–)\s*(-?\d*\.?\d+)")


@dataclass
class Thresholds:
    data: WorkingTable
    data_file: DataFile
    labels: list[Labels]  # that form the groups
    measures: Measures

    def applied_to(self, groups: list[Group]) -> list[Group]:
        """Look up each group by its labels, and put its thresholds into its unit."""
        names = [self.data.columns.measure_of(group.labels) for group in groups]
        keys = [self.measures[name].data.keys for name in names]
        sharing: dict[Hashable, list[int]] = defaultdict(list)
        for at, given in enumerate(each.threshold for each in keys):
            if given is not None:
                setter = self.data.keys.set_by("threshold", names[at])
                sharing[given if isinstance(given, Path | str) else (setter,)].append(at)
        self._indexes = self._index_labels(groups) if sharing else {}
        self._implied: dict[str, Labels] = {}  # what a file names, though it forms no groups
        levels: dict[int, tuple[Threshold, ...]] = defaultdict(tuple)
        for shared, members in sharing.items():
            # The dataset's one number is in the dataset's unit, even if a measure has its own.
            is_plain = shared == (None,) and not isinstance(self.data.keys.threshold, dict)
            unit = self.data.keys.unit if is_plain else None
            found = self._look_up([groups[at] for at in members], keys[members[0]])
            met: dict[int, str] = {}
            for at, rules in zip(members, found, strict=True):
                for rule in rules:
                    check_one_unit(keys[at], rule, groups[at], unit, met)
                    levels[at] += (in_unit(self.measures[names[at]].data, rule, groups[at]),)
        is_share = [each.has_outcomes or each.success for each in keys]  # and so has no unit
        return [
            replace(group, thresholds=levels[at], unit=None if is_share[at] else group.unit)
            for at, group in enumerate(groups)
        ]

    def _index_labels(self, groups: list[Group]) -> dict[str, LabelIndex]:
        """Index the groups' labels and the file's, which are known though `where` left them out."""
        table, exact = self.data.table, self.data.keys.exact_labels
        in_file = {MEASURE: list(self.data.columns.measures)}
        in_file |= {table.name(at): table.cells(at).texts() for at in self.data.columns.grouping}
        known = defaultdict(set)
        for title, label in (item for group in groups for item in group.labels.items()):
            known[title].add(label)
        return {t: LabelIndex([*known[t], *in_file.get(t, ())], exact) for t in known}

    def _codes(self, labels: dict[str, str]) -> dict[str, int | None]:
        found = {t: self._indexes[t].find(labels[t]) if t in self._indexes else [] for t in labels}
        return {title: next(iter(codes), None) for title, codes in found.items()}

    def _look_up(self, groups: list[Group], keys: Dataset) -> list[list[Rule]]:
        """Return each group's rules: for each statistic, the one that has most of its labels."""
        # By the titles that they depend on, and then by those labels.
        lookup: dict[tuple[str, ...], dict[Hashable, list[Rule]]] = {}
        unknown: dict[str, None] = {}
        for rule in sorted(self._rules(keys), key=lambda rule: -len(rule.labels)):
            codes = self._codes(rule.labels)
            unknown |= {rule.labels[title]: None for title in codes if codes[title] is None}
            if None not in codes.values():
                lookup.setdefault((*codes,), {}).setdefault((*codes.values(),), []).append(rule)
        keyed = {title for titles in lookup for title in titles} or {*self._indexes}
        found, lacking = [], []
        for group, labels in zip(groups, self._all_labels(groups), strict=True):
            codes = self._codes(labels)
            best = dict[str | None, Rule]()
            for titles, by_labels in lookup.items():
                for rule in by_labels.get(tuple(map(codes.get, titles)), ()):
                    chosen = best.setdefault(rule.threshold.statistic, rule)
                    if not group.silent:
                        _check_agreement(chosen, rule)
            if not (best or group.silent) and keyed - {*self._implied} <= {*codes}:
                lacking.append(tuple(labels[t] for t in codes if t in keyed) or group.key)
            found.append([*best.values()])
        is_file = isinstance(keys.threshold, Path)
        self._report([*unknown], [*dict.fromkeys(lacking)], any(found), is_file)
        return found

    def _all_labels(self, groups: list[Group]) -> list[dict[str, str]]:
        """Return each group's labels, with the implied ones that all of its rows share."""
        found, made = [dict(group.labels) for group in groups], made_labels(self.data.keys)
        for title, implied in self._implied.items():
            for level in {tuple(group.labels) for group in groups}:
                keys = [key for key in self.labels if key.title in {*level} - {*made}]
                held = defaultdict(list)
                given = self.data.kept & (np.array(implied.names) != "")[implied.codes]
                for labels in partition([*keys, implied], given).labels if given.any() else ():
                    held[tuple(labels[key.title] for key in keys)].append(labels[title])
                for group, labels in zip(groups, found, strict=True):
                    names = held[tuple(labels.get(key.title, "") for key in keys)]
                    if tuple(group.labels) == level and len(names) == 1:
                        labels[title] = names[0]
        return found

    def _report(
        self, unknown: list[str], lacking: list[tuple[str, ...]], any_used: bool, is_file: bool
    ) -> None:
        """Report names without a group, and of groups without a threshold.

        A file may serve many datasets, so only in the manifest is a misspelt name an error.
        """
        near, names = {}, [", ".join(labels) for labels in lacking]
        by_folded = {label.casefold(): label for labels in lacking for label in labels}
        for name in unknown[: 1 + _SPELLINGS_COMPARED // max(len(by_folded), 1)]:
            for match in get_close_matches(name.casefold(), by_folded, 1, 0.75 if is_file else 0.6):
                near[name] = by_folded[match]
        if unknown and (not any_used or (near and not is_file)):
            lines = (
                f"`threshold` names {quoted(name)}, which is no group."
                f"{did_you_mean(name, by_folded.values())}\n"
                for name in ([*near] if any_used else unknown)[:5]
            )
            remedy = f"Correct or remove it. Without a threshold are {listed(names)}."
            raise DataError("".join(lines) + remedy)
        if near:
            self.data.note("threshold_near_miss", names=near)
        if unknown and not is_file:
            self.data.note("unused_threshold", caution=bool(names), names=unknown)
        if names:
            self.data.note("no_threshold", names=names)

    def _rules(self, keys: Dataset) -> list[Rule]:
        match keys.threshold:
            case dict() as levels:
                return list(self._in_manifest(levels))
            case str() as name:
                return list(self._in_column(name))
            case Path() as path:
                file = self.data_file.thresholds.get(str(path)) or read_file(path)
                try:
                    return list(self._in_file(file))
                except DataError as error:
                    raise DataError(f"The thresholds in {file.name}: {error}") from None
            case level:
                return [] if level is None else [Rule("", {}, Threshold(level))]

    def _in_manifest(self, levels: dict[str, Level]) -> Iterator[Rule]:
        """Read keys that are a label, a statistic, or both, as in Lead.p95."""
        statistics = {s for keys in self.data.keys.each_measure() for s in keys.statistics}
        for key, level in levels.items():
            statistic = None
            if not any(index.find(key) for index in self._indexes.values()):
                statistic = next((s for s in statistics if f".{key}".endswith(f".{s}")), None)
            label = key.removesuffix(statistic).removesuffix(".") if statistic else key
            titles = [title for title, index in self._indexes.items() if index.find(label)]
            for labels in [{}] if key == statistic else [{t: label} for t in titles or [""]]:
                yield Rule(label or key, labels, Threshold(level, statistic))

    def _in_file(self, file: DataFile) -> Iterator[Rule]:
        plain = Dataset(id="thresholds", file=Path(file.name))
        table = read_table(file, plain, TableSpec("threshold", grouping=tuple(self._indexes)))
        if faulty := next((omitted for omitted in table.left_out if omitted.remedy), None):
            raise DataError(f"Row {faulty.rows[0]} is {faulty.reason}. {faulty.remedy}")
        if (column := table.find("threshold")) is None:
            raise DataError(table.absence("threshold", "threshold"))
        levels = read_numbers(table, column, plain, np.ones(len(table.rows), np.bool_))
        names = ("units", "unit", "source", "statistic")
        places = {n.removesuffix("s"): at for n in names if (at := table.find(n)) is not None}
        taken = {column, *places.values()}
        labelling = _label_columns(table, self._indexes, taken, self._subjects)
        labelling |= self._implied_columns(table, taken | {*labelling.values()})
        measures = self._analytes_as_measures(table, labelling, taken)
        if not labelling and "statistic" not in places:
            wanted = f"one of {listed([*self._indexes])}" if self._indexes else '"statistic"'
            raise DataError(f"No column says which group a row is for. Call one {wanted}.")
        self.data.record("thresholds", file.name)
        records = table.records(slice(None))
        for row in np.flatnonzero(~levels.are(Kind.MISSING)).tolist():
            texts = [label_of(cell).strip() for cell in records[row]]
            labels = {title: texts[at] for title, at in labelling.items() if texts[at]}
            if measure := measures.get(labels.get(MEASURE, "")):
                labels[MEASURE] = measure
            given = {name: texts[at] for name, at in places.items() if texts[at]}
            name = given.get("statistic") and statistic_named(given["statistic"].lower()).name
            threshold = Threshold(_level(table, levels, row), name, given.get("source", file.name))
            unit = given.get("unit", table.units.get(column, levels.symbol))
            yield Rule(", ".join(labels.values()), labels, threshold, unit)

    def _implied_columns(self, table: Table, taken: set[int]) -> dict[str, int]:
        """Find a file's columns for labels that form no groups, such as a fraction or land use."""
        data, columns = self.data, self.data.columns
        subjects = subjects_of(columns)
        chosen = {*map(subjects.get, columns.choosing)}  # and so need no second column, of codes
        cells = {MEASURE: constant(next(iter(self.measures)), len(data.kept))}
        labelled = columns.profile.having(Role.LABEL)
        in_both = {at for at in labelled if _twin(table, data.table.name(at)) is not None}
        found_at = {at for at in {*subjects, *in_both} if subjects.get(at, at) not in chosen}
        for at in sorted(found_at | columns.listed):
            cells[data.table.name(at)] = label_cells(data, at)
        others = [title for title in cells if title not in {key.title for key in self.labels}]
        indexes = {t: LabelIndex(cells[t].texts(), data.keys.exact_labels) for t in others}
        found = {}
        for title, at in _label_columns(table, indexes, taken, self._subjects).items():
            texts, index = table.cells(at).texts(), indexes[title]
            if not any(map(index.find, filter(None, texts))):
                # An empty column says nothing, and a title or `label` may yet name the analyte.
                is_analyte = title == MEASURE or self._subjects.get(title) == ANALYTE
                if is_analyte or not (any(texts) and any(index.names)):
                    continue
                if all(texts):
                    raise DataError(
                        f"{quoted(table.name(at))} names {listed(texts, 6)}, and the data have"
                        f" {listed(index.names, 6)} in {quoted(title)}. Spell them alike or, if"
                        ' that column is only a remark, call it "notes".'
                    )
            self._indexes[title] = index
            self._implied[title] = Labels(title, index.names, index.codes[cells[title].codes])
            found[title] = at
        return found

    @cached_property
    def _subjects(self) -> dict[str, str]:
        """By title, the data's columns that name the analyte, the medium or the like."""
        return {self.data.table.name(at): s for at, s in subjects_of(self.data.columns).items()}

    def _analytes_as_measures(
        self, table: Table, labelling: dict[str, int], taken: set[int]
    ) -> dict[str, str]:
        """Add a file's column of analytes to `labelling`, if no column of the data answers to it.

        Return the measure that each analyte is: the one with that name as its title or `label`.
        """
        data, in_data = self.data, {t for t, named in self._subjects.items() if named == ANALYTE}
        found = [
            at for at in range(len(table.header)) if at not in taken and _has_analytes(table, at)
        ]
        if not found or any(at in found or t in {MEASURE, *in_data} for t, at in labelling.items()):
            return {}
        names = {text: n for n, m in self.measures.items() for text in (m.data.keys.label or n, n)}
        known = {subject_of(text): name for text, name in names.items() if subject_of(text)}
        texts = {at: table.cells(at).texts() for at in found}
        column = max(found, key=lambda at: len(known.keys() & map(subject_of, texts[at])))
        analytes = texts[column]
        matched = {text: known[subject_of(text)] for text in analytes if subject_of(text) in known}
        is_named = in_data or any(map(SUBSTANCE.search, names))
        if len(analytes) == 1 and not (matched or is_named):
            return {}  # the file is about one thing, and nothing says that the values are not
        if not (matched or (is_named and "" in analytes)):  # an empty label matches any
            raise DataError(
                f"{quoted(table.name(column))} names {listed([*filter(None, analytes)], 6)}, and"
                " the values go by none of these. Say with `label` which they are or, if that"
                ' column is only a remark, call it "notes".'
            )
        labelling[MEASURE] = column
        if not data.keys.several_measures:
            self._indexes[MEASURE] = LabelIndex([*self.measures], data.keys.exact_labels)
            self._implied[MEASURE] = Labels(
                MEASURE, [*self.measures], np.zeros_like(data.table.rows)
            )
        return matched

    def _in_column(self, name: str) -> Iterator[Rule]:
        """Read levels that are in the unit which is stated for them, or else in their result's."""
        table, kept, column = self.data.table, self.data.kept, self.data.columns.named[name]
        levels = read_numbers(table, column, with_sure_codes(table, column, self.data.keys), kept)
        cells = table.cells(column)
        stated = limit_unit(table, column, self.data.ownership.units_named_after(column))
        units = stated or units_beside(self.data, self.measures, name)
        has_digits = cells.where(re.compile(r"\d").search)
        given = np.flatnonzero(kept & has_digits & ~levels.are(Kind.MISSING))
        names = [unit if read_unit(unit).name else "" for unit in units.texts()]
        # A level holds for all measures, and for the periods that give none themselves.
        made = {*made_labels(self.data.keys)}
        for unsaid in dict.fromkeys(map(frozenset, (made - {PERIOD}, made))):
            keys = [key for key in self.labels if key.title not in unsaid]
            parts = [cells.codes, units.codes, *(key.codes for key in keys)]
            kinds = combined_codes([codes[given] for codes in parts])
            for at in given[np.unique(kinds, return_index=True)[1]].tolist():
                labels = {key.title: key.names[key.codes[at]] for key in keys}
                threshold = Threshold(_level(table, levels, at), None, table.name(column))
                yield Rule(f"row {table.row_name(at)}", labels, threshold, names[units.codes[at]])


def _label_columns(
    table: Table, indexes: dict[str, LabelIndex], taken: set[int], subjects: dict[str, str]
) -> dict[str, int]:
    """Find each label's column in a file by its title, what it holds, or what it is about."""
    found = {title: at for title in indexes if (at := table.find(title)) is not None}
    for by_labels in (True, False):
        for column in sorted({*range(len(table.header))} - taken - {*found.values()}):
            texts = [text for text in table.cells(column).texts() if any(map(str.isalpha, text))]
            subject = texts and subject_in(table.header[column], texts)
            for title, index in indexes.items():
                is_alike = subject == subjects.get(title, "") or _twin(table, title) == column
                if title not in found and (any(map(index.find, texts)) if by_labels else is_alike):
                    found[title] = column
                    break
    return found


def _has_analytes(table: Table, column: int) -> bool:
    title, texts = table.header[column], table.cells(column).texts()
    return any(signs_of_analytes(title, texts)) and not has(title, COMMENT | PLACE | STANDARD)


def _twin(table: Table, title: str) -> int | None:
    """Find the column with the same words in its title, such as "land_use" for "Land use"."""
    alike = (at for at, other in enumerate(table.header) if joined(other) == joined(title) != "")
    return None if has(title, COMMENT) else next(alike, None)


def _check_agreement(chosen: Rule, rule: Rule) -> None:
    if rule is chosen or len(chosen.labels) != len(rule.labels):
        return
    ends = rescale(np.array(rule.threshold.ends), rule.unit, chosen.unit)
    if ends is None or (*ends.tolist(),) != chosen.threshold.ends:
        raise DataError(
            f"`threshold` has {listed([chosen.name, rule.name])}, which give one group different"
            " levels. Give each group one."
        )


def _level(table: Table, levels: Numbers, row: int) -> Level:
    """Return the number or the range in one cell."""
    if levels.kinds[row] == Kind.NUMBER and not levels.clashing[row]:
        return float(levels.values[row])
    cell = table.record(row)[levels.column]
    if (ends := _RANGE.fullmatch(str(cell).strip())) and float(ends[1]) < float(ends[2]):
        return float(ends[1]), float(ends[2])
    raise DataError(
        f"Row {table.row_name(row)} has {quoted(cell)} for a threshold. Write a plain number, or a"
        " range such as 6.5 to 8.5."
    )
