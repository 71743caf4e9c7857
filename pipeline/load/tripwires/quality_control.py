"""Rows that are no samples of their own: blanks, spikes and duplicates."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...manifest import Dataset
from ...manifest.labels import folded
from ...model.samples import Bools, Ints
from ..account import RowAccount
from ..ambiguity import Ambiguity, ignoring, leaving_out
from ..clean.duplicates import parents_among
from ..clean.labelling import BLANK, combined_codes, labels_in
from ..notation import listed, quoted
from ..roles import codes, titles
from ..roles.conventions import MOST_CODES, Role
from ..roles.lookup import Columns

_Test = Callable[[str], object]
_COLUMNS_TRIED = 60


def check_controls(account: RowAccount, columns: Columns) -> None:
    """Ask about blanks, spikes and what is not reportable, unless the manifest chose them."""
    for column, test in _tests(columns, duplicates=False):
        rows = _marked(account, columns, column, test)
        name, labels = account.table.name(column), labels_in(account.table, column, rows)
        is_group = column in columns.grouping and {*map(folded, labels)} == {"blank"}
        if labels and (account.kept & ~rows).any() and not is_group:
            finding = (
                f"{quoted(name)} marks blanks, spikes or other results that are not to be reported:"
                f" {listed(labels, 6)} ({account.name(rows)})."
            )
            answers = {
                "To leave them out": leaving_out(name, labels),
                "To use them": ignoring(name),
            }
            account.trip(("controls", column), Ambiguity(finding, answers))
            account.exclude(rows, "in doubt")
    _check_nameless(account, columns)


def _check_nameless(account: RowAccount, columns: Columns) -> None:
    """Ask about duplicates that were sent blind, and so have nothing in a column of `sample`."""
    for name in columns.dataset.sample:
        blank = account.kept & ~account.table.cells(columns.named[name]).where(bool)
        if blank.any() and (blank == (blank & marked_duplicates(account, columns))).all():
            finding = f"Some duplicates have nothing in {quoted(name)} ({account.name(blank)})."
            answers = {"To leave them out": leaving_out(name, [BLANK])}
            account.trip(("controls", name), Ambiguity(finding, answers))


def check_duplicates(account: RowAccount, columns: Columns, keys: Dataset, group_of: Ints) -> None:
    """Ask about rows that are marked as duplicates, until `sample` says of what."""
    if keys.sample or keys.cluster or {"site", "date"} <= columns.portal.keys():
        return
    marking = {
        column: rows
        for column, test in _tests(columns, duplicates=True)
        if column not in columns.grouping
        if (rows := _marked(account, columns, column, test, chosen_too=True)).any()
    }
    marked = np.logical_or.reduce([np.zeros_like(account.kept), *marking.values()])
    if not marked.any() or not (account.kept & ~marked).any():
        return
    column = min(
        marking, key=lambda at: (-marking[at].sum(), len(labels_in(account.table, at, marked)))
    )
    name = account.table.name(column)
    shared = _parent_and_name(columns) or _shared(account, columns, marked, group_of, {*marking})
    answers = (
        {"To count each sample once": {"sample": [*map(account.table.name, shared)]}}
        if shared
        else {}
    )
    answers["To leave the duplicates out"] = leaving_out(
        name, labels_in(account.table, column, marking[column])
    )
    answers["If they are independent"] = {"ignore_columns": [*map(account.table.name, marking)]}
    finding = (
        f"{quoted(name)} marks duplicates ({account.name(marked)}), which would count as samples of"
        " their own. `sample` names the columns that a duplicate shares with its sample."
    )
    account.trip("duplicates", Ambiguity(finding, answers))


def marked_duplicates(account: RowAccount, columns: Columns) -> Bools:
    tests = (
        (at, test) for at, test in _tests(columns, duplicates=True) if at not in columns.grouping
    )
    marks = (_marked(account, columns, at, test, chosen_too=True) for at, test in tests)
    marked: Bools = np.logical_or.reduce([np.zeros_like(account.kept), *marks])
    return marked


def _tests(columns: Columns, duplicates: bool) -> Iterator[tuple[int, _Test]]:
    profile, header = columns.profile, columns.profile.table.header
    marks = codes.is_duplicate if duplicates else codes.is_control
    if columns.portal:
        if duplicates and (column := columns.portal.get("activity")) in profile.findings:
            yield column, partial(marks, is_type=True)
        return
    for column in profile.having(Role.LABEL, Role.OUTCOME, Role.BOOKKEEPING):
        words = titles.words_of(header[column])
        if holds_sample_types(columns, column):
            yield column, partial(marks, is_type=True)
        elif not columns.is_chemistry or titles.has(
            header[column], titles.COMMENT | titles.ANALYTE
        ):
            continue
        elif not duplicates:
            is_flag = "reportable" in words
            yield (
                column,
                (lambda t: codes.flag_word(t) in codes.NO)
                if is_flag
                else partial(marks, is_type=False),
            )
        elif re.fullmatch(
            r"(collection|results?|lab|field)rep(licate)?(number|no)?", "".join(words)
        ):
            yield column, lambda text: text.isdigit() and int(text) > 1
        elif "parent" in words and profile.tally(column)[""]:  # only a duplicate has one
            yield column, bool
        elif {"dup", "duplicate"} & {*words}:
            yield column, lambda t: codes.flag_word(t) in codes.YES or marks(t, is_type=True)
        else:
            yield column, partial(marks, is_type=False)


def holds_sample_types(columns: Columns, column: int) -> bool:
    """Tell a column of N, FD and FB, or of their names."""
    texts, title = columns.profile.texts(column), columns.profile.table.header[column]
    if len(texts) > MOST_CODES:
        return False
    special = [
        t for t in texts if codes.is_control(t, is_type=True) or codes.is_duplicate(t, is_type=True)
    ]
    ordinary = list(filter(codes.ORDINARY_TYPE.fullmatch, texts))
    is_titled = re.search(
        r"(sample|activity|result)\w*(type|class|category)|^(qa)?qc",
        "".join(titles.words_of(title)),
    )
    if columns.is_chemistry and is_titled:
        return bool(ordinary) or special != ["SD"]  # among media, SD is sediment and no spike
    typical = columns.is_chemistry or any(re.match(r"(?i)FD$|field.?[db]", t) for t in special)
    return bool(special and ordinary and typical) and len({*special, *ordinary}) == len(texts)


def _marked(
    account: RowAccount, columns: Columns, column: int, test: _Test, chosen_too: bool = False
) -> Bools:
    """A large table's column of many texts is read whole only if its probed rows show a mark."""
    texts = columns.profile.texts(column)
    is_costly = len(texts) > 2 * MOST_CODES and len(account.kept) > 200_000
    if (is_costly and not any(map(test, texts))) or (column in columns.listed and not chosen_too):
        return np.zeros_like(account.kept)
    return account.kept & account.table.cells(column).where(test)


def _parent_and_name(columns: Columns) -> list[int]:
    labels = columns.profile.having(Role.LABEL, Role.BOOKKEEPING)[:_COLUMNS_TRIED]
    return list(parents_among(columns.profile.table, labels) or ())


def _shared(
    account: RowAccount, columns: Columns, marked: Bools, group_of: Ints, marking: set[int]
) -> list[int]:
    """Find columns that tell the samples apart, and still leave each duplicate with one."""
    labels = columns.profile.having(Role.LABEL, Role.BOOKKEEPING, Role.MEASUREMENT)
    free = [at for at in labels if at not in {*marking, *columns.measures.values()}]
    rows = np.flatnonzero(account.kept)
    keys, again, chosen = group_of[rows], marked[rows], []

    def with_column(column: int) -> Ints:
        return combined_codes([keys, account.table.cells(column).codes[rows]])

    def samples(codes: Ints) -> int:
        is_matched = np.isin(codes[again], codes[~again]).mean() >= 0.8
        return len(np.unique(codes[~again])) if is_matched else 0

    for column in (at for at in free if at not in columns.grouping):
        if titles.names_places(account.table.header[column]) and samples(with_column(column)):
            chosen.append(column)  # though the days alone may tell today's samples apart
            keys = with_column(column)
            break
    while samples(keys) < np.count_nonzero(~again):
        gains = {at: samples(with_column(at)) for at in free[:_COLUMNS_TRIED]}
        if max(gains.values(), default=0) <= samples(keys):
            break
        chosen.append(max(gains, key=gains.__getitem__))
        keys = with_column(chosen[-1])
    return sorted(chosen) if samples(keys) >= 0.9 * np.count_nonzero(~again) else []
