"""Rows that are no samples in their own right: blanks, spikes and duplicates."""

import re
from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np
import pandas as pd

from ...model.names import folded
from ...model.samples import Bools, Ints
from ..ambiguity import Keys, ignoring, leaving_out
from ..clean.duplicates import has_name, names_and_parents
from ..clean.labelling import BLANK, Labels, combined_codes, labels_in
from ..groups.partition import Partition
from ..notation import listed, quoted
from ..roles import MOST_CODES, codes, titles
from ..roles.lookup import Columns
from ..working_table import WorkingTable

_Test = Callable[[str], object]
_COLUMNS_TRIED = 60
_TYPE_TITLE = re.compile(r"(sample|activity|result)\w*(type|class|category)|^(qa)?qc")
_REPLICATE_TITLE = re.compile(r"(collection|results?|lab|field)rep(licate)?(number|no)?")


def check_controls(data: WorkingTable) -> None:
    """Stop for blanks, spikes and what is not reportable, unless the manifest chose them."""
    columns = data.columns
    for column in () if columns.portal else columns.labelling:
        test = None if column in columns.listed else _control_test(columns, column)
        if test is None or not (rows := _rows(data, column, test)).any():
            continue
        name, labels = data.table.name(column), labels_in(data.table, column, rows)
        is_group = column in columns.grouping and {*map(folded, labels)} == {"blank"}
        if (data.kept & ~rows).any() and not is_group:
            finding = (
                f"{quoted(name)} marks blanks, spikes or other results that are not to be reported:"
                f" {listed(labels, 6)} ({data.name(rows)})."
            )
            answers = {"To leave them out": leaving_out(name, labels)}
            answers["To use them"] = ignoring(name)
            data.ask(("controls", column), finding, answers)
            data.exclude(rows, "in doubt")
    for name in columns.dataset.sample:  # duplicates that were sent blind have nothing there
        blank = data.where(columns.named[name], lambda text: not text)
        if blank.any() and _duplicates(data)[0][blank].all():
            finding = f"Some duplicates have nothing in {quoted(name)} ({data.name(blank)})."
            answers = {"To leave them out": leaving_out(name, [BLANK])}
            data.ask(("controls", name), finding, answers)


def check_duplicates(data: WorkingTable, groups: Partition) -> Bools:
    """Return the rows that the table calls duplicates, and stop until `sample` says of what."""
    table, columns, dataset = data.table, data.columns, data.keys
    duplicates, by_column = _duplicates(data)
    is_settled = dataset.sample or dataset.cluster or {"site", "date"} <= columns.portal.keys()
    if is_settled or not by_column or not (data.kept & ~duplicates).any():
        return duplicates
    labels = {at: labels_in(table, at, rows) for at, rows in by_column.items()}
    column = min(by_column, key=lambda at: (-by_column[at].sum(), len(labels[at])))
    answers: dict[str, Keys] = {}
    named = names_and_parents(data, columns.labelling)
    if not named and (named := _shared(data, duplicates, groups.group_of, {*by_column})):
        # These tell the samples apart only within a group.
        named = [*_pooled_by_overall(data), *named]
    if named:
        answers["To count each sample once"] = {"sample": [*map(table.name, named)]}
    answers["To leave the duplicates out"] = leaving_out(table.name(column), labels[column])
    answers["If they are independent"] = {"ignore_columns": [*map(table.name, by_column)]}
    finding = (
        f"{data.title(column)} marks duplicates ({data.name(duplicates)}), which would"
        " count as samples of their own. `sample` names the columns that a duplicate shares with"
        " its sample."
    )
    data.ask("duplicates", finding, answers)
    return duplicates


def check_sample_names(
    data: WorkingTable, names: list[Labels], levels: list[Partition], design: Iterable[Labels]
) -> None:
    """Stop where rows would be merged whose names may start anew in each group or stratum.

    They may if a name is at several places or parts of the design, or most are in several groups.
    """
    keys, groups = data.keys, {*map(data.table.name, _pooled_by_overall(data))}
    divisions = [*(key for key in levels[0].keys if key.title in groups), *design]
    if not (keys.sample and divisions and (rows := data.kept & has_name(names)).any()):
        return
    samples = combined_codes([levels[-1].group_of[rows], *(each.codes[rows] for each in names)])
    ignored = {data.table.name(data.columns.named[name]) for name in keys.ignore_columns}
    for labels in (each for each in divisions if each.title not in ignored):
        name = labels.title
        spread = pd.Series(labels.codes[rows]).groupby(samples).nunique().to_numpy() > 1
        if spread.mean() > (0.5 if name in groups and not titles.has(name, titles.PLACE) else 0):
            shared = np.isin(data.table.positions, np.flatnonzero(rows)[spread[samples]])
            finding = (
                f"Rows with the same `sample` differ in {quoted(name)} ({data.name(shared)}),"
                " and would count once."
            )
            apart = dict.fromkeys([*(each.title for each in divisions), *keys.sample])
            answers = {"If they are different samples": {"sample": [*apart]}}
            data.ask("sample names", finding, answers | {"If they are one": ignoring(name)})


def _pooled_by_overall(data: WorkingTable) -> list[int]:
    by = map(data.columns.find, data.keys.by if data.keys.overall else ())
    return [column for column in by if column is not None]


def holds_sample_types(columns: Columns, column: int) -> bool:
    """Return whether a column holds types of sample, such as N, FD and FB, or their names."""
    texts = columns.profile.texts(column)
    if len(texts) > MOST_CODES:
        return False
    special = [t for t in texts if codes.CONTROL_TYPE.search(t) or codes.DUPLICATE_TYPE.search(t)]
    ordinary = list(filter(codes.ORDINARY_TYPE.fullmatch, texts))
    if columns.is_chemistry and _TYPE_TITLE.search(titles.joined(columns.table.header[column])):
        return bool(ordinary) or special != ["SD"]  # among media, SD is sediment and no spike
    typical = columns.is_chemistry or any(re.match(r"(?i)FD$|field.?[db]", t) for t in special)
    return bool(special and ordinary and typical) and len({*special, *ordinary}) == len(texts)


def _control_test(columns: Columns, column: int) -> _Test | None:
    """Return a test for the texts that mark a control, or None if the column marks none."""
    title = columns.table.header[column]
    if holds_sample_types(columns, column):
        return codes.CONTROL_TYPE.search
    if not columns.is_chemistry or titles.has(title, titles.COMMENT | titles.ANALYTE):
        return None
    if "reportable" in titles.words_of(title):
        return lambda text: codes.flag_word(text) in codes.NO
    return codes.CONTROL.search


def _duplicate_test(columns: Columns, column: int) -> _Test | None:
    """Return a test for the texts that mark a duplicate, or None if the column marks none."""
    title, is_type = columns.table.header[column], codes.DUPLICATE_TYPE.search
    if columns.portal:
        return is_type if column == columns.portal.get("activity") else None
    if holds_sample_types(columns, column):
        return is_type
    if not columns.is_chemistry or titles.has(title, titles.COMMENT | titles.ANALYTE):
        return None
    if _REPLICATE_TITLE.fullmatch(titles.joined(title)):
        return lambda text: text.isdigit() and int(text) > 1
    if titles.has(title, titles.PARENT) and columns.profile.tally(column)[""]:
        return bool  # only a duplicate has one
    if titles.has(title, titles.words("dup duplicate")):
        return lambda text: codes.flag_word(text) in codes.YES or is_type(text)
    return codes.DUPLICATE.search


def _duplicates(data: WorkingTable) -> tuple[Bools, dict[int, Bools]]:
    """Return the rows that any column calls duplicates, and those that each column does."""
    found = {}
    for column in (at for at in data.columns.labelling if at not in data.columns.grouping):
        test = _duplicate_test(data.columns, column)
        if test and (rows := _rows(data, column, test)).any():
            found[column] = rows
    return reduce(np.logical_or, found.values(), np.zeros_like(data.kept)), found


def _rows(data: WorkingTable, column: int, test: _Test) -> Bools:
    """Return the kept rows that pass. In a large table, many texts are judged by those probed."""
    texts = data.columns.profile.texts(column)
    if len(texts) > 2 * MOST_CODES and len(data.kept) > 200_000 and not any(map(test, texts)):
        return np.zeros_like(data.kept)
    return data.where(column, test)


def _shared(data: WorkingTable, duplicates: Bools, group_of: Ints, taken: set[int]) -> list[int]:
    """Find columns that tell the samples apart, and still leave most duplicates with one."""
    columns, table, kept = data.columns, data.table, data.kept
    is_duplicate = duplicates[kept]
    taken = taken | columns.grouping | {*columns.measures.values()}
    free = sorted({*columns.labelling, *columns.unused_numbers} - taken)

    def samples(*chosen: int) -> int:
        keys = combined_codes([group_of[kept], *(table.cells(at).codes[kept] for at in chosen)])
        is_matched = np.isin(keys[is_duplicate], keys[~is_duplicate]).mean() >= 0.8
        return len(np.unique(keys[~is_duplicate])) if is_matched else 0

    # A place counts even if the days alone tell today's samples apart.
    chosen = [at for at in free if titles.names_places(table.header[at]) and samples(at)][:1]
    while gains := {at: samples(*chosen, at) for at in free[:_COLUMNS_TRIED]}:
        if max(gains.values()) <= samples(*chosen):
            break
        chosen.append(max(gains, key=gains.__getitem__))
    return sorted(chosen) if samples(*chosen) >= 0.9 * np.count_nonzero(~is_duplicate) else []
