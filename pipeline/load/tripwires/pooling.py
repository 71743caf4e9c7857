"""Groups that mix what must not be averaged: several analytes, fractions or media."""

import re

import numpy as np
import pandas as pd

from ...model.names import MEASURE
from ...model.samples import Bools, Floats, Ints
from ..ambiguity import ignoring
from ..clean.labelling import LabelIndex, Labels, combined_codes
from ..groups.partition import Partition
from ..notation import Kind, listed, quoted, read_cell
from ..roles import MOST_CODES, Role, portal, titles
from ..roles.lookup import Columns
from ..working_table import WorkingTable

ANALYTE = "analyte"
SUBSTANCE = re.compile(
    r"(?i)\b(alumin\w+|antimony|arsenic|barium|beryllium|boron|cadmium|calcium|chromium|cobalt|copper"
    r"|iron|lead|magnesium|manganese|mercury|nickel|potassium|selenium|silver|sodium|uranium|zinc"
    r"|\w*(chlor|fluor|brom|sulf|sulph|nitr|phosph|benz|ammoni|methyl)\w+"
    r"|\w{3,}(enes?|azine|amine|enol|thrin|thion|fos|dane)|\w*(ethane|drin)"
    r"|ph|tss|tds|bod|cod|toc|pf[a-z]{2,4}|turbidity|conductance|conductivity|alkalinity|oxygen"
    r"|temperature|coli\w*|pm ?(10|2\.?5)|no[23x]|so[24]|nh[34]|o3|ozone)\b"
    r"|^(as|cd|cr|cu|fe|hg|mn|ni|pb|se|zn|([a-z]{1,2}2?o[235]?)t?|\d{2,7}-\d\d-\d)$"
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
        roles = {columns.portal[role]: role for role in portal.SUBJECTS if role in columns.portal}
        return {at: role for at, role in roles.items() if at in findings}
    others = [at for at in columns.labelling if at not in columns.measures.values()]
    names_first = sorted(others, key=lambda at: findings[at].role != Role.LABEL)
    return {at: subject for at in names_first if (subject := _subject(columns, at))}


def _subject(columns: Columns, column: int) -> str | None:
    """Return what a column names, such as the analyte or the fraction, or None.

    That takes two signs of three: the kind of table, the column's title, and its labels.
    """
    header, is_chemistry = columns.table.header, columns.is_chemistry
    title, texts = header[column], columns.profile.texts(column)[:MOST_CODES]
    if titles.has(title, titles.COMMENT | titles.UNIT | titles.PLACE | {"group", "pargroup"}):
        return None
    has_results = any(titles.is_result(header[at]) for at in columns.measures.values())
    signs = [is_chemistry or has_results, *signs_of_analytes(title, texts)]
    if sum(signs) > 1 or (columns.dataset.crosstab and title == MEASURE):
        return ANALYTE
    for name, (words, label) in _SUBJECTS.items():
        has_labels = columns.profile.share(column, re.compile(label).fullmatch) > 0.8
        signs = [is_chemistry, titles.has(title, words), has_labels]
        if sum(signs) > 1 or (has_labels and name != "medium"):  # only media are everyday words
            return name
    # Total, dissolved and not applicable.
    return "fraction" if is_chemistry and {"T", "D"} <= {*texts} <= {"T", "D", "N"} else None


def subject_in(title: str, texts: list[str]) -> str | None:
    """Return what a column in a file of thresholds names, such as the medium, or None."""
    for name, (words, label) in () if titles.has(title, titles.COMMENT) else _SUBJECTS.items():
        if titles.has(title, words) or all(map(re.compile(label).fullmatch, texts)):
            return name
    return None


def signs_of_analytes(title: str, texts: list[str]) -> tuple[bool, bool]:
    """Return whether a column's title is one of analytes, and whether its labels are."""
    substances = sum(bool(SUBSTANCE.search(text)) for text in texts)
    return _is_titled_analyte(title), substances > 1 and 3 * substances >= len(texts)


def _is_titled_analyte(title: str) -> bool:
    if (words := titles.subject_of(title) - {"id"}) and words <= _MAY_NAME_ANALYTES:
        return True
    return titles.has(title, titles.ANALYTE) and not titles.has(title, _KIND_OF_ANALYTE)


def mixed_labels(data: WorkingTable, column: int, group_of: Ints) -> list[str]:
    """List a column's labels in the first group that has several. An empty cell is none."""
    cells = data.table.cells(column)
    index = LabelIndex(cells.texts(), exact=False)
    given = data.where(column, lambda text: read_cell(text).kind != Kind.MISSING)
    codes = index.codes[cells.codes]
    return [index.names[code] for code in np.sort(codes[first_mix(codes, given, group_of)])]


def first_mix(codes: Ints, among: Bools, group_of: Ints) -> Ints:
    """Return the first row of each code, in the first group that has several codes."""
    example = np.zeros(group_of.max(initial=0) + 1, np.int64)
    example[group_of[among]] = codes[among]
    differing = group_of[among & (example[group_of] != codes)]
    rows = np.flatnonzero(among & np.isin(group_of, differing[:1]))
    return rows[np.sort(np.unique(codes[rows], return_index=True)[1])]


def check_subjects(data: WorkingTable, rows: Partition) -> Partition:
    """Stop where a group mixes analytes, fractions or media, unless `where` lists them.

    Return the groups as they will be once that is settled, so that all stops come in one run.
    """
    columns, keys = data.columns, data.keys
    subjects = subjects_of(data.columns)
    # Once one column tells the analytes apart, another with their codes needs no question.
    is_by_analyte = ANALYTE in map(subjects.get, columns.choosing)
    design = {columns.find(name) for name in (keys.strata, keys.cluster, keys.pair_by)}
    for column in (at for at in subjects if at not in columns.grouping | design):
        if not (mixed := mixed_labels(data, column, rows.group_of)):
            continue
        if column in columns.listed:
            data.note("pooled", column=data.table.name(column), labels=mixed)
        elif not (is_by_analyte and subjects[column] == ANALYTE):
            rows = _ask_for_groups(data, rows, column, mixed)
            is_by_analyte |= subjects[column] == ANALYTE
    return rows


def check_overall(data: WorkingTable, widest: Partition) -> None:
    """Stop where `overall` would pool the analytes or fractions that `by` has beside the places."""
    if not data.keys.overall:
        return
    subjects, by = subjects_of(data.columns), [*map(data.columns.find, data.keys.by)]
    if subjects.keys() >= {*by} - {None}:
        return
    for column in (at for at in subjects if at in by):
        if mixed := mixed_labels(data, column, widest.group_of):
            name = data.table.name(column)
            finding = f"`overall` would pool {listed(mixed, 4)} in {quoted(name)}. Leave it out."
            data.ask(
                ("pooling", column), finding, {"Or to pool them": ignoring(name)}, likely=False
            )


def _ask_for_groups(
    data: WorkingTable, rows: Partition, column: int, mixed: list[str]
) -> Partition:
    """Stop for a column's mixed labels, and return the groups as divided by that column too."""
    name, cells = data.table.name(column), data.table.cells(column)
    finding = f"Results for {listed(mixed, 4)} in {quoted(name)} would be pooled."
    answers = {"To keep them apart": {"by": [name]}, "To pool them": ignoring(name)}
    data.ask(("pooling", column), finding, answers)
    keys = [*rows.keys, Labels(name, cells.texts(), cells.codes)]
    return Partition(keys, combined_codes([rows.group_of, cells.codes]), [])


def check_sizes(data: WorkingTable, rows: Partition, value: int, values: Floats) -> Partition:
    """Stop for a laboratory's labels whose values differ tenfold, as those of analytes do."""
    if rows.keys or data.columns.portal or not titles.is_result(data.table.header[value]):
        return rows
    for column in data.columns.unused_labels if data.columns.is_chemistry else ():
        has_few_labels = 1 < len(data.columns.profile.tally(column)) <= MOST_CODES
        if not has_few_labels or titles.has(data.table.header[column], titles.DESIGN):
            continue
        differs = size_ratio(data, column, values) >= 10
        if differs and (mixed := mixed_labels(data, column, rows.group_of)):
            return _ask_for_groups(data, rows, column, mixed)
    return rows


def size_ratio(data: WorkingTable, column: int, values: Floats) -> float:
    """Return the highest of the labels' medians over the lowest, or 1 if all labels overlap."""
    rows = data.kept & (values > 0)
    by_label = pd.Series(values[rows]).groupby(data.table.cells(column).codes[rows])
    sizes = by_label.agg(["count", "min", "median", "max"]).query("count > 2")
    is_apart = sizes["min"].max() > sizes["max"].min()
    return float(sizes["median"].max() / sizes["median"].min()) if is_apart else 1.0
