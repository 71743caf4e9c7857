"""Groups that mix what must not be averaged: several analytes, fractions, media or units."""

import re
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from ...errors import DataError
from ...model.names import MEASURE
from ...model.samples import Bools, Floats, Ints, Times
from ..ambiguity import Keys, ignoring
from ..clean.conversion import converts
from ..clean.labelling import LabelIndex, Labels, combined_codes, texts_in
from ..clean.results import Results
from ..clean.unit_names import is_concentration, is_unit, read_unit, unit_in_title
from ..clean.units import convert
from ..groups.partition import Partition, partition
from ..notation import Kind, listed, quoted, read_cell
from ..roles import MOST_CODES, Role, portal, titles
from ..roles.lookup import Columns, wanted_units
from ..table import Cells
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
    substances = sum(bool(SUBSTANCE.search(text)) for text in texts)
    has_substances = substances > 1 and 3 * substances >= len(texts)
    signs = [is_chemistry or has_results, _is_titled_analyte(title), has_substances]
    if sum(signs) > 1 or (columns.dataset.crosstab and title == MEASURE):
        return ANALYTE
    for name, (words, label) in _SUBJECTS.items():
        has_labels = columns.profile.share(column, re.compile(label).fullmatch) > 0.8
        signs = [is_chemistry, titles.has(title, words), has_labels]
        if sum(signs) > 1 or (has_labels and name != "medium"):  # only media are everyday words
            return name
    # Total, dissolved and not applicable.
    return "fraction" if is_chemistry and {"T", "D"} <= {*texts} <= {"T", "D", "N"} else None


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
    return [index.names[code] for code in np.sort(codes[_first_mix(codes, given, group_of)])]


def _first_mix(codes: Ints, among: Bools, group_of: Ints) -> Ints:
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


def check_values(
    data: WorkingTable, rows: Partition, column: int, results: Results, times: Times | None
) -> None:
    """Stop where a group mixes units, or a plain "result" of wholly different sizes."""
    title, metadata = data.table.header[column], data.ownership.metadata(column)
    if titles.is_result(title) and not (data.columns.portal or rows.keys):
        rows = _check_sizes(data, rows, results.values)
    unit_columns = [*map(data.table.name, metadata.of(Role.UNIT))]
    if results.units is not None and len(results.units.distinct) > 1:
        _check_one_unit(data, rows, results.units, unit_columns[:1], times)
    is_stated = unit_columns or column in data.table.units or unit_in_title(title)[1]
    if not (is_stated or titles.has(title, titles.MONEY)):  # "kg" beside a price is what it buys
        for other in metadata.uncertain[Role.UNIT]:
            _check_uncertain_units(data, rows, data.table.name(column), results.values, other)


def _check_sizes(data: WorkingTable, rows: Partition, values: Floats) -> Partition:
    """Stop for a laboratory's labels whose values differ tenfold, as those of analytes do."""
    for column in data.columns.unused_labels if data.columns.is_chemistry else ():
        has_few_labels = 1 < len(data.columns.profile.tally(column)) <= MOST_CODES
        if not has_few_labels or titles.has(data.table.header[column], titles.DESIGN):
            continue
        differs = _size_ratio(data, column, values) >= 10
        if differs and (mixed := mixed_labels(data, column, rows.group_of)):
            return _ask_for_groups(data, rows, column, mixed)
    return rows


def _size_ratio(data: WorkingTable, column: int, values: Floats) -> float:
    """Return the highest of the labels' medians over the lowest, or 1 if all labels overlap."""
    rows = data.kept & (values > 0)
    by_label = pd.Series(values[rows]).groupby(data.table.cells(column).codes[rows])
    sizes = by_label.agg(["count", "min", "median", "max"]).query("count > 2")
    is_apart = sizes["min"].max() > sizes["max"].min()
    return float(sizes["median"].max() / sizes["median"].min()) if is_apart else 1.0


def _check_uncertain_units(
    data: WorkingTable, rows: Partition, value: str, values: Floats, column: int
) -> None:
    """Stop for a column that may hold the values' units, if that would change the results."""
    name, wanted = data.table.name(column), wanted_units(data.keys)
    texts = texts_in(data.table.cells(column), data.kept)
    stated = [*{read_unit(text).key: text for text in texts if read_unit(text).name}.values()]
    is_mixed = bool(mixed_labels(data, column, rows.group_of))
    unlike = [(a, b) for a in stated for b in wanted if read_unit(a).key != read_unit(b).key]
    needs_converting = any(is_concentration(b) or _interchangeable(a, b) for a, b in unlike)
    if any(map(is_unit, texts)):
        differ = len(stated) > 1
    else:  # a hospital's wards are called units too, but do not change the size of a stay
        differ = is_mixed and (not wanted or _size_ratio(data, column, values) >= 3)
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
    if not len(examples := _first_mix(units.codes, data.kept, groups.group_of)):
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
        if read_unit(first).key[0] != read_unit(second).key[0] and converts(first, second):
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
    if other.stated is None:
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
        raise DataError(fault)


def check_second_units(data: WorkingTable, groups: Partition, column: int, units: Cells) -> None:
    """Stop where a second column has several units in one group, or in groups that are compared."""
    units, group_of = _spelt_alike(units), _analysed_together(data, groups)
    stated = data.kept & units.where(lambda unit: read_unit(unit).name)
    if len(examples := _first_mix(units.codes, stated, group_of)):
        mixed = listed([units.texts()[code] for code in units.codes[examples]])
        source = data.ownership.metadata(column, is_second=True).of(Role.UNIT)[:1]
        names = [*map(data.table.name, source)] or [data.keys.unit_column or "file"]
        finding = f"{data.title(column)} is in {mixed} within one group. Give it one unit."
        data.ask("paired units", finding, {"Or keep them apart": {"by": names}}, likely=False)


def _spelt_alike(units: Cells) -> Cells:
    spellings: dict[tuple[str, str], str] = {}  # the first of each unit
    same = Cells.of(spellings.setdefault(read_unit(unit).key, unit) for unit in units.texts())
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
    return read_unit(unit).key[1] == read_unit(other).key[1] and converts(unit, other)
