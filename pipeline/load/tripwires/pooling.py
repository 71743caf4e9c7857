"""Rows of one group that have no joint mean: other analytes, fractions, media or units."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from ...manifest import Dataset
from ...manifest.columns import MEASURE
from ...model.samples import Bools, Floats, Ints, Times
from ..account import RowAccount
from ..ambiguity import Ambiguity, Keys, ignoring
from ..clean.conversion import rescale
from ..clean.labelling import LabelIndex, Labels, Partition, combined_codes
from ..clean.unit_names import is_concentration, is_unit, read_unit, unit_in_title
from ..notation import Kind, listed, quoted, read_cell
from ..roles import portal, titles
from ..roles.conventions import MOST_CODES, Role
from ..roles.lookup import Columns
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
    profile = columns.profile
    if columns.portal:
        found = {columns.portal[role]: role for role in portal.SUBJECTS if role in columns.portal}
        return {at: role for at, role in found.items() if at in profile.findings}
    labels = profile.having(Role.LABEL, Role.OUTCOME, Role.BOOKKEEPING)
    subjects = {at: _subject(columns, at) for at in labels if at not in columns.measures.values()}
    named = sorted(subjects, key=lambda at: profile.findings[at].role != Role.LABEL)
    return {at: subject for at in named if (subject := subjects[at])}


def _subject(columns: Columns, column: int) -> str | None:
    profile, is_chemistry = columns.profile, columns.is_chemistry
    title, texts = profile.table.header[column], profile.texts(column)[:MOST_CODES]
    if titles.has(title, titles.COMMENT | titles.UNIT | titles.PLACE | {"group", "pargroup"}):
        return None
    if columns.dataset.crosstab and title == MEASURE:
        return ANALYTE
    values = [profile.table.header[at] for at in columns.measures.values()]
    is_long = is_chemistry or any(map(titles.is_result, values))
    substances = sum(bool(SUBSTANCE.search(text)) for text in texts)
    is_titled = titles.has(title, titles.ANALYTE) and not titles.has(
        title, titles.words("type class")
    )
    is_titled |= (
        bool(subject := titles.subject_of(title) - {"id"}) and subject <= _MAY_NAME_ANALYTES
    )
    if is_long + is_titled + (substances > 1 and 3 * substances >= len(texts)) > 1:
        return ANALYTE
    for name, (words, label) in _SUBJECTS.items():
        fits = profile.share(column, re.compile(label).fullmatch) > 0.8
        if titles.has(title, words) + fits + is_chemistry > 1 or (fits and name != "medium"):
            return name
    return "fraction" if is_chemistry and {"T", "D"} <= {*texts} <= {"T", "D", "N"} else None


def mixed_labels(cells: Cells, kept: Bools, group_of: Ints) -> list[str]:
    """Give the labels of the first group that has several. An empty cell differs from none."""
    index = LabelIndex(cells.texts(), exact=False)
    meaning = np.full(len(index.names), -1)
    for family in index.families:
        if read_cell(index.names[family[0]]).kind != Kind.MISSING:
            meaning[family] = family[0]
    codes = meaning[cells.codes]
    rows = kept & (codes >= 0)
    groups, codes = group_of[rows], codes[rows]
    one_of_each = np.zeros(group_of.max(initial=0) + 1, np.int64)
    one_of_each[groups] = codes
    differing = groups[one_of_each[groups] != codes]
    return [index.names[code] for code in np.unique(codes[np.isin(groups, differing[:1])])]


@dataclass
class Pooling:
    """Each check takes it that those before it will be settled, so that all come in one run."""

    account: RowAccount
    columns: Columns
    keys: Dataset
    groups: Partition
    subjects: dict[int, str]

    def check_subjects(self) -> None:
        columns, keys, subjects = self.columns, self.keys, self.subjects
        # A column of names that is grouped by stands for a column of codes beside it.
        told_apart = {subjects.get(column) for column in columns.choosing} & {ANALYTE}
        design = {columns.find(name) for name in (keys.strata, keys.cluster, keys.pair_by)}
        for column, subject in subjects.items():
            if column in columns.grouping | design:
                continue
            if column in columns.listed and (mixed := self._mixed(column)):
                self.account.note("pooled", column=self.account.table.name(column), labels=mixed)
            elif subject not in told_apart and self._part(column):
                told_apart |= {subject} & {ANALYTE}

    def check_sizes(self, column: int, values: Floats) -> None:
        """Ask about labels under which a plain "result" is of wholly different sizes."""
        profile, header = self.columns.profile, self.account.table.header
        if self.columns.portal or not (
            self.columns.is_chemistry and titles.is_result(header[column])
        ):
            return
        for at in self.columns.unused_labels:
            is_label = 1 < len(profile.tally(at)) <= MOST_CODES and not self.groups.keys
            is_label = is_label and not titles.has(header[at], titles.DESIGN)
            if is_label and self._spread(at, values) >= 10 and self._part(at):
                return

    def check_units(
        self,
        column: int,
        values: Floats,
        units: Cells | None,
        metadata: Metadata,
        times: Times | None,
    ) -> None:
        table, found = self.account.table, metadata.of(Role.UNIT)
        if units is not None and len(units.distinct) > 1:
            self._mixed_units(units, table.name(found[0]) if found else None, times)
        is_money = titles.has(table.header[column], titles.MONEY)  # for which kg is what it buys
        if not (
            found or is_money or column in table.units or unit_in_title(table.header[column])[1]
        ):
            for other in metadata.doubtful.get(Role.UNIT, ()):
                self._stray_units(column, values, other)

    def _mixed(self, column: int) -> list[str]:
        return mixed_labels(
            self.account.table.cells(column), self.account.kept, self.groups.group_of
        )

    def _part(self, column: int) -> bool:
        """Ask for groups by a column whose labels vary within one."""
        if not (mixed := self._mixed(column)):
            return False
        name, cells = self.account.table.name(column), self.account.table.cells(column)
        finding = f"Results for {listed(mixed, 4)} in {quoted(name)} would be pooled."
        answers = {"To keep them apart": {"by": [name]}, "To pool them": ignoring(name)}
        self.account.trip(("pooling", column), Ambiguity(finding, answers))
        labels = [*self.groups.keys, Labels(name, cells.texts(), cells.codes)]
        self.groups = Partition(labels, combined_codes([self.groups.group_of, cells.codes]), [])
        return True

    def _spread(self, column: int, values: Floats) -> float:
        """Give the ratio of the labels' medians, if the highest and the lowest do not overlap."""
        rows = self.account.kept & (values > 0)
        by_label = pd.Series(values[rows]).groupby(self.account.table.cells(column).codes[rows])
        sizes = by_label.agg(["count", "min", "median", "max"]).query("count > 2")
        is_apart = sizes["min"].max() > sizes["max"].min()
        return float(sizes["median"].max() / sizes["median"].min()) if is_apart else 1.0

    def _stray_units(self, column: int, values: Floats, other: int) -> None:
        """Ask about units that are unknown or may be another column's."""
        table, unit = self.account.table, self.keys.unit
        texts = table.pick(other, np.flatnonzero(self.account.kept)).texts()
        stated = {read_unit(text).key: text for text in texts if read_unit(text).name}
        wanted = [*unit.values()] if isinstance(unit, dict) else [unit] if unit else []
        differs = [
            (a, b) for a in stated.values() for b in wanted if read_unit(a).key != read_unit(b).key
        ]
        matters = any(is_concentration(b) or _converts(a, b) for a, b in differs)
        if any(map(is_unit, texts)):
            matters |= len(stated) > 1
        elif self._mixed(other):  # wards are units too, but do not change the size of a stay
            matters |= not wanted or self._spread(other, values) >= 3
        if matters:
            name = table.name(other)
            finding = (
                f"{quoted(name)} may hold the units of {quoted(table.name(column))}:"
                f" {listed([*stated.values()], 6)}."
            )
            first = next(iter(stated.values()))
            apart = (
                {} if all(_converts(first, each) for each in stated.values()) else {"by": [name]}
            )
            keys = {"unit_column": name} | (apart if self._mixed(other) else {})
            doubt = Ambiguity(
                finding, {"If it does": keys, "If not": ignoring(name)}, measure=table.name(column)
            )
            self.account.trip(("units", other), doubt)

    def _mixed_units(self, units: Cells, source: str | None, times: Times | None) -> None:
        texts = units.texts()
        firsts: dict[tuple[str, str], str] = {}
        spelt = np.array([firsts.setdefault(read_unit(t).key, t) for t in texts], object)
        rows = pd.DataFrame(
            {"group": self.groups.group_of, "unit": pd.factorize(spelt)[0][units.codes]}
        )
        kinds = rows[self.account.kept].drop_duplicates()
        if not len(mixed := kinds[kinds.duplicated("group", keep=False)]):
            return
        first = mixed[mixed["group"] == mixed["group"].iloc[0]].index[:5]
        places = (
            f"{quoted(spelt[units.codes[at]])} in row {self.account.table.row_name(at)}"
            for at in first
        )
        rows["unit"], rows["time"] = spelt[units.codes], rows.index if times is None else times
        answers = {
            "To bring each to one unit": self._one_unit(
                rows[self.account.kept], mixed["group"], source
            )
        }
        if source and "by" not in answers["To bring each to one unit"]:
            answers["To keep them apart"] = {"by": [source]}
        finding = f"The units differ within one group: {', '.join(places)}."
        self.account.trip("units", Ambiguity(finding, answers))

    def _one_unit(self, rows: pd.DataFrame, mixed: pd.Series[int], source: str | None) -> Keys:
        """Convert each analyte to its commonest unit, and keep apart what does not convert."""
        whole = Labels("", [""], np.zeros(len(self.account.kept), np.int64))
        names = [
            self.account.table.name(at) for at in self.subjects if self.subjects[at] == ANALYTE
        ]
        analytes = min(  # or else the labels that go with the fewest units each
            [key for key in self.groups.keys if key.title in names] or self.groups.keys or [whole],
            key=lambda key: rows.groupby(key.codes[rows.index])["unit"].nunique().mean(),
        )
        targets, is_apart = {}, False
        for code, own in rows.groupby(analytes.codes[rows.index]):
            usual, *others = own["unit"].value_counts().index
            if not own["group"].isin(mixed).any():
                continue
            alike = own["unit"].isin([unit for unit in others if _converts(unit, usual)])
            # The USGS gives one reading of flow twice, in feet and in metres.
            repeats = own.duplicated(["group", "time"], keep=False) & ~own.duplicated(keep=False)
            if alike.any() and repeats[alike].mean() < 0.9:
                targets[analytes.names[cast(int, code)]] = usual
                own = own[~alike]
            is_apart |= own["unit"].nunique() > 1
        keys: Keys = {"by": [source]} if is_apart and source else {}
        if targets or not keys:
            given = self.keys.unit if isinstance(self.keys.unit, dict) else {}
            keys["unit"] = (
                rows["unit"].mode()[0] if analytes is whole or not targets else given | targets
            )
        return keys


def _converts(unit: str, other: str) -> bool:
    same_basis = read_unit(unit).key[1] == read_unit(other).key[1]
    return same_basis and rescale(np.ones(1), unit, other) is not None
