"""Rows of one group that have no joint mean: other analytes, fractions, media or units."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...manifest import Dataset
from ...model.names import MEASURE
from ...model.samples import Bools, Floats, Ints, Times
from ..account import RowAccount
from ..ambiguity import Ambiguity, Keys, ignoring
from ..clean.conversion import converts
from ..clean.labelling import LabelIndex, Labels, combined_codes, texts_in
from ..clean.results import Results
from ..clean.unit_names import is_concentration, is_unit, read_unit, unit_in_title
from ..groups.partition import Partition
from ..notation import Kind, listed, quoted, read_cell
from ..roles import portal, titles
from ..roles.conventions import MOST_CODES, Role
from ..roles.lookup import Columns, wanted_units
from ..roles.ownership import Metadata
from ..table import Cells

ANALYTE = "analyte"
SUBSTANCE = re.compile(
    r"\b(alumin\w+|antimony|arsenic|barium|beryllium|boron|cadmium|calcium|chromium|cobalt|copper"
    r"|iron|lead|magnesium|manganese|mercury|nickel|potassium|selenium|silver|sodium|uranium|zinc"
    r"|\w*(chlor|fluor|brom|sulf|sulph|nitr|phosph|benz|ammoni|methyl)\w+"
    r"|\w{3,}(enes?|azine|amine|enol|thrin|thion|fos|dane)|\w*(ethane|drin)"
    r"|ph|tss|tds|bod|cod|toc|pf[a-z]{2,4}|turbidity|conductance|conductivity|alkalinity|oxygen"
    r"|temperature|coli\w*|pm ?(10|2\.?5)|no[23x]|so[24]|nh[34]|o3|ozone)\b"
    r"|^(as|cd|cr|cu|fe|hg|mn|ni|pb|se|zn|([a-z]{1,2}2?o[235]?)t?|\d{2,7}-\d\d-\d)$",
    re.IGNORECASE,
)
_KIND_OF_ANALYTE = titles.words("type class")
_MAY_NAME_ANALYTES = titles.words("chemical chem compound substance element variable metric test")
# Labels that make results incomparable: by a word in the title, and by the labels themselves.
_SUBJECTS = {
    "fraction": (
        titles.words("fraction filtered filtration"),
        r"(?i)total( recoverable)?|(dissolved|(un)?filtered|suspended|particulate).*",
    ),
    "medium": (
        titles.words("matrix matrx media medium"),
        r"(?i)(ground|surface|pore|waste|sea|fresh)? ?water|soil|sediment|air|tissue|biota",
    ),
    "basis": (titles.words("basis"), r"(?i)(dry|wet|lipid)[ -]?(weight|wt\.?)|[dw]w"),
    "speciation": (titles.words("speciation"), r"(?i)as [a-z][a-z\d]{0,5}"),
}


def subjects_of(columns: Columns) -> dict[int, str]:
    """Find the columns that say what was measured: the analyte, its fraction, the medium."""
    findings = columns.profile.findings
    if columns.portal:
        return {
            at: role for role in portal.SUBJECTS if (at := columns.portal.get(role)) in findings
        }
    others = [at for at in columns.labelling if at not in columns.measures.values()]
    names_first = sorted(others, key=lambda at: findings[at].role != Role.LABEL)
    return {at: subject for at in names_first if (subject := _subject(columns, at))}


def _subject(columns: Columns, column: int) -> str | None:
    """Return what a column says was measured, given two signs of three: table, title and labels."""
    header, is_chemistry = columns.table.header, columns.is_chemistry
    title, texts = header[column], columns.profile.texts(column)[:MOST_CODES]
    if titles.has(title, titles.COMMENT | titles.UNIT | titles.PLACE | {"group", "pargroup"}):
        return None
    is_long = is_chemistry or any(titles.is_result(header[at]) for at in columns.measures.values())
    is_titled = titles.has(title, titles.ANALYTE) and not titles.has(title, _KIND_OF_ANALYTE)
    is_titled |= frozenset() < titles.subject_of(title) - {"id"} <= _MAY_NAME_ANALYTES
    substances = sum(bool(SUBSTANCE.search(text)) for text in texts)
    signs = is_long + is_titled + (substances > 1 and 3 * substances >= len(texts))
    if signs > 1 or (columns.dataset.crosstab and title == MEASURE):
        return ANALYTE
    for name, (words, label) in _SUBJECTS.items():
        fits = columns.profile.share(column, re.compile(label).fullmatch) > 0.8
        if titles.has(title, words) + fits + is_chemistry > 1 or (fits and name != "medium"):
            return name
    return "fraction" if is_chemistry and {"T", "D"} <= {*texts} <= {"T", "D", "N"} else None


def mixed_labels(cells: Cells, kept: Bools, group_of: Ints) -> list[str]:
    """List the labels of the first group that has several. An empty cell differs from none."""
    index = LabelIndex(cells.texts(), exact=False)
    given = kept & cells.where(lambda text: read_cell(text).kind != Kind.MISSING)
    codes = index.codes[cells.codes]
    return [index.names[code] for code in np.sort(codes[_first_mix(codes, given, group_of)])]


def _first_mix(codes: Ints, among: Bools, group_of: Ints) -> Ints:
    """Return the first row of each code, in the first group that has several codes."""
    example = np.zeros(group_of.max(initial=0) + 1, np.int64)
    example[group_of[among]] = codes[among]
    differing = group_of[among & (example[group_of] != codes)]
    rows = np.flatnonzero(among & np.isin(group_of, differing[:1]))
    return rows[np.sort(np.unique(codes[rows], return_index=True)[1])]


@dataclass
class Pooling:
    """Each check takes it that those before it will be settled, so that all come in one run."""

    account: RowAccount
    columns: Columns
    rows: Partition
    times: Times | None

    def check_subjects(self) -> None:
        """Stop where a group mixes analytes, fractions or media, unless `where` lists them."""
        columns, keys, subjects = self.columns, self.columns.dataset, subjects_of(self.columns)
        # A column of analytes' names that is grouped by stands for a column of codes beside it.
        is_by_analyte = ANALYTE in map(subjects.get, columns.choosing)
        design = {columns.find(name) for name in (keys.strata, keys.cluster, keys.pair_by)}
        for column in (at for at in subjects if at not in columns.grouping | design):
            if column in columns.listed and (mixed := self._mixed(column)):
                self.account.note("pooled", column=columns.table.name(column), labels=mixed)
            elif not (is_by_analyte and subjects[column] == ANALYTE) and self._separate(column):
                is_by_analyte |= subjects[column] == ANALYTE

    def check_values(
        self, column: int, results: Results, metadata: Metadata, keys: Dataset
    ) -> None:
        """Stop where a group mixes units, or a plain "result" of wholly different sizes."""
        columns, table, title = self.columns, self.columns.table, self.columns.table.header[column]
        is_ungrouped = not (columns.portal or self.rows.keys)
        if is_ungrouped and columns.is_chemistry and titles.is_result(title):
            for at in columns.unused_labels:
                is_few = 1 < len(columns.profile.tally(at)) <= MOST_CODES
                is_free = is_few and not titles.has(table.header[at], titles.DESIGN)
                if is_free and self._size_ratio(at, results.values) >= 10 and self._separate(at):
                    break
        found = [*map(table.name, metadata.of(Role.UNIT))]
        if results.units is not None and len(results.units.distinct) > 1:
            self._check_one_unit(results.units, found[:1], keys)
        is_stated = found or column in table.units or unit_in_title(title)[1]
        if not (is_stated or titles.has(title, titles.MONEY)):  # for which kg is what it buys
            for other in metadata.uncertain[Role.UNIT]:
                self._check_other_units(table.name(column), results.values, other, keys)

    def _mixed(self, column: int) -> list[str]:
        return mixed_labels(self.columns.table.cells(column), self.account.kept, self.rows.group_of)

    def _separate(self, column: int) -> bool:
        """Ask for groups by a column if its labels vary within one, and return whether they do."""
        if mixed := self._mixed(column):
            name, cells = self.columns.table.name(column), self.columns.table.cells(column)
            finding = f"Results for {listed(mixed, 4)} in {quoted(name)} would be pooled."
            answers = {"To keep them apart": {"by": [name]}, "To pool them": ignoring(name)}
            self.account.trip(("pooling", column), Ambiguity(finding, answers))
            keys = [*self.rows.keys, Labels(name, cells.texts(), cells.codes)]
            self.rows = Partition(keys, combined_codes([self.rows.group_of, cells.codes]), [])
        return bool(mixed)

    def _size_ratio(self, column: int, values: Floats) -> float:
        """Return the ratio of the labels' medians, if the highest and the lowest do not overlap."""
        rows = self.account.kept & (values > 0)
        by_label = pd.Series(values[rows]).groupby(self.columns.table.cells(column).codes[rows])
        sizes = by_label.agg(["count", "min", "median", "max"]).query("count > 2")
        is_apart = sizes["min"].max() > sizes["max"].min()
        return float(sizes["median"].max() / sizes["median"].min()) if is_apart else 1.0

    def _check_other_units(self, value: str, values: Floats, column: int, keys: Dataset) -> None:
        """Stop for units that are not known or may be another column's, where they would matter."""
        table, name = self.columns.table, self.columns.table.name(column)
        texts, wanted = texts_in(table.cells(column), self.account.kept), wanted_units(keys)
        stated = [*{read_unit(text).key: text for text in texts if read_unit(text).name}.values()]
        unlike = [(a, b) for a in stated for b in wanted if read_unit(a).key != read_unit(b).key]
        matters = any(is_concentration(b) or _interchangeable(a, b) for a, b in unlike)
        if any(map(is_unit, texts)):
            matters |= len(stated) > 1
        elif self._mixed(column):  # wards are units too, but do not change the size of a stay
            matters |= not wanted or self._size_ratio(column, values) >= 3
        if matters:
            answer: Keys = {"unit_column": name}
            if self._mixed(column) and not all(_interchangeable(stated[0], u) for u in stated):
                answer["by"] = [name]
            finding = f"{quoted(name)} may hold the units of {quoted(value)}: {listed(stated, 6)}."
            answers = {"If it does": answer, "If not": ignoring(name)}
            self.account.trip(("units", column), Ambiguity(finding, answers, measure=value))

    def _check_one_unit(self, units: Cells, source: list[str], keys: Dataset) -> None:
        """Stop where a group has several units. `source` names their column, if they have one."""
        spellings: dict[tuple[str, str], str] = {}
        same = Cells.of(spellings.setdefault(read_unit(unit).key, unit) for unit in units.texts())
        codes, kept = same.codes[units.codes], self.account.kept
        if not len(examples := _first_mix(codes, kept, self.rows.group_of)):
            return
        rows = pd.DataFrame({"group": self.rows.group_of, "unit": np.array(same.distinct)[codes]})
        rows["time"] = rows.index if self.times is None else self.times
        targets, is_apart = self._target_units(rows[kept])
        answer: Keys = {"by": source} if is_apart and source else {}
        if targets or not answer:
            given = keys.unit if isinstance(keys.unit, dict) else {}
            is_by_label = targets and self.rows.keys
            answer["unit"] = given | targets if is_by_label else rows["unit"][kept].mode()[0]
        answers = {"To bring each to one unit": answer}
        if source and "by" not in answer:
            answers["To keep them apart"] = {"by": source}
        row_name = self.columns.table.row_name
        places = (f"{quoted(rows['unit'][at])} in row {row_name(at)}" for at in examples[:5])
        finding = f"The units differ within one group: {', '.join(places)}."
        self.account.trip("units", Ambiguity(finding, answers))

    def _target_units(self, rows: pd.DataFrame) -> tuple[dict[str, str], bool]:
        """Return each mixed analyte's commonest unit, and whether some units must be kept apart."""
        subjects, table = subjects_of(self.columns), self.columns.table
        names = [table.name(at) for at in subjects if subjects[at] == ANALYTE]
        keys = self.rows.keys or [Labels("", [""], np.zeros(len(table.rows), np.int64))]
        analytes = min(  # or else the labels that go with the fewest units each
            [key for key in keys if key.title in names] or keys,
            key=lambda key: rows.groupby(key.codes[rows.index])["unit"].nunique().mean(),
        )
        targets, is_apart = {}, False
        for name, part in rows.groupby(
            np.array(analytes.names)[analytes.codes[rows.index]], sort=False
        ):
            if part.groupby("group")["unit"].nunique().max() > 1:
                usual, *others = part["unit"].value_counts().index
                alike = part["unit"].isin(
                    [unit for unit in others if _interchangeable(unit, usual)]
                )
                # The USGS gives one reading of flow twice, in feet and in metres.
                twice = part.duplicated(["group", "time"], keep=False) & ~part.duplicated(
                    keep=False
                )
                if alike.any() and twice[alike].mean() < 0.9:
                    targets[str(name)], part = usual, part[~alike]
                is_apart |= part["unit"].nunique() > 1
        return targets, is_apart


def _interchangeable(unit: str, other: str) -> bool:
    return read_unit(unit).key[1] == read_unit(other).key[1] and converts(unit, other)
