"""Rows among the data that are sums or other statistics of the rows beside them."""

import re
from collections.abc import Iterator

import numpy as np

from ...model.samples import Bools, Floats, Ints
from ..account import RowAccount
from ..ambiguity import Ambiguity, ignoring, leaving_out
from ..caps import MAX_ROWS
from ..clean.labelling import labels_in
from ..extent.rows import STATISTIC, TOTAL, is_total
from ..notation import label_word, listed, quoted
from ..roles.conventions import Role
from ..roles.lookup import Columns

_NAMED = re.compile(rf"{STATISTIC}|({TOTAL})\W.+|.+\W({TOTAL})")
_CERTAIN = re.compile(r"(sub|grand|overall)[- ]?totals?|zwischensumme|sous-total|total général")
_TOTALLING = re.compile(rf"\b({TOTAL})\b")
_SUBTOTAL = re.compile(rf".+(?=\W({TOTAL})$)|(?<=^total )\w.*")
_TRAILING = 5
_COLUMNS_CHECKED = 3
_MOST_ROWS = 200_000
_LONGEST_RUN = 5_000
_BLOCKS_CHECKED = 50


def check_totals(account: RowAccount, columns: Columns, column: int, values: Floats) -> None:
    table, found = account.table, dict[int, Bools]()
    labelling = [at for at in columns.profile.having(Role.LABEL, Role.BOOKKEEPING) if at != column]
    for labels, rows in _summaries(account, columns, labelling, values):
        if rows.any() and table.typed:
            account.note("summary_rows", rows=account.name(rows))
        elif rows.any():
            found[labels] = rows | found.get(labels, False)
            account.exclude(rows, "in doubt")  # so that a total of totals shows next
    for labels, rows in found.items():
        name, shown = table.name(labels), labels_in(table, labels, rows)
        finding = (
            f"The rows with {listed(shown, 6)} in {quoted(name)} look like totals or other"
            f" summaries of the rows beside them ({account.name(rows)})."
        )
        answers = {"If they are": leaving_out(name, shown), "If they are data": ignoring(name)}
        account.trip(("totals", labels), Ambiguity(finding, answers))
    span, is_ignoring = columns.dataset.rows, columns.dataset.ignore_columns
    if labelling or is_ignoring or table.typed or table.parts or (span and span.last):
        return
    given, own = _given(account, values)
    if _ends_in_a_summary(own) and given[-1]:
        first, last = table.rows[0], table.rows[-1]
        answers = {
            "If it is a summary": {"rows": f"{first}:{last - 1}"},
            "If it is a measurement": {"rows": f"{first}:{MAX_ROWS}"},
        }
        finding = f"The value in row {last} is the sum or the mean of all the others."
        account.trip("last row", Ambiguity(finding, answers))


def _summaries(
    account: RowAccount, columns: Columns, labelling: list[int], values: Floats
) -> Iterator[tuple[int, Bools]]:
    """Give rows that look like summaries, with the column whose labels tell them from the data."""
    for labels in () if account.table.typed else labelling:
        yield labels, _named_rows(account, columns, labels, values)
    for labels in labelling[:_COLUMNS_CHECKED] if len(values) <= _MOST_ROWS else ():
        yield labels, _subtotals(account, labels, values)
    given, own = _given(account, values)
    if not labelling or not len(sums := _sums(own)):
        return
    marked = np.zeros_like(given)
    marked[np.flatnonzero(given)[sums]] = True
    for labels in labelling:
        codes = account.table.cells(labels).codes
        if not np.isin(codes[given & ~marked], codes[marked]).any():
            if labels not in columns.choosing or len(np.unique(codes[marked])) == len(sums):
                yield labels, marked
            return


def _given(account: RowAccount, values: Floats) -> tuple[Bools, Floats]:
    given = account.kept & ~np.isnan(values)
    return given, values if given.all() else values[given]


def _subtotals(account: RowAccount, column: int, values: Floats) -> Bools:
    """Mark the single rows that add up the run of one label above them, if most such rows do."""
    found, rows = np.zeros_like(account.kept), np.flatnonzero(account.kept)
    codes, own = account.table.cells(column).codes[rows], np.nan_to_num(values[rows])
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    lengths = np.diff(starts, append=len(rows))
    runs = np.flatnonzero((lengths[:-1] > 1) & (lengths[1:] == 1))
    if len(runs):
        shown, totals = own[starts[runs + 1]], np.add.reduceat(own, starts)[runs]
        agree = np.isclose(shown, totals, rtol=1e-9, atol=0) & (
            shown > np.maximum.reduceat(own, starts)[runs]
        )
        sums = starts[runs[agree] + 1]
        is_proof = sum(_digits(value) for value in own[sums[:3]]) > 2
        if (
            is_proof
            and 2 * len(sums) > len(runs)
            and np.isin(codes, codes[sums]).sum() < 2 * len(sums)
        ):
            found[rows] = np.isin(codes, codes[sums])
    return found


def _sums(values: Floats) -> Ints:
    """Find the values that each add up all those since the one before, in any language."""
    found: list[int] = []
    total, start, is_proof = 0.0, 0, False
    for at, value in enumerate(map(float, values)):
        if at - start > _LONGEST_RUN:
            break
        if at - start > 1 and _agrees(total, value) and np.count_nonzero(values[start:at]) > 1:
            is_proof |= at - start > 2 and _digits(value) > 2
            found.append(at)
            total, start = 0.0, at + 1
        else:
            total += value
    if len(found) > 1 or is_proof:
        last = len(values) - 1
        is_grand = found[-1] == last - 1 and _agrees(values[found].sum(), values[last])
        if is_proof or found[-1] == last or is_grand:
            return np.array(found + [last] * is_grand)
    ends = {len(values) - 1: values, 0: values[::-1]}
    return np.array([at for at, own in ends.items() if _ends_in_a_summary(own)][:1], np.int64)


def _ends_in_a_summary(values: Floats) -> bool:
    """By chance a value may be the sum where signs differ, or the mean if it has no more digits."""
    if len(values) < 5:
        return False
    data, shown = values[:-1], values[-1]
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    is_finer = decimals > 1 and (data[:100].round(decimals - 2) == data[:100]).all()
    if not (is_finer or abs(shown) > np.abs(data[:100]).max()):
        return False
    with np.errstate(all="ignore"):
        total = data.sum()
    if _agrees(total, shown):
        return bool(np.count_nonzero(data) > 3 and (data.min() >= 0 or data.max() <= 0))
    return bool(is_finer and np.isclose(total / len(data), shown, rtol=1e-9, atol=0))


def _named_rows(account: RowAccount, columns: Columns, column: int, values: Floats) -> Bools:
    """Mark the rows that are labelled as statistics, unless that is a label like any other."""
    found = np.zeros_like(account.kept)
    if not any(
        _NAMED.fullmatch(label_word(t)) for t in columns.profile.texts(column) if len(t) < 60
    ):
        return found
    cells, rows = account.table.cells(column), np.flatnonzero(account.kept)
    codes, own = cells.codes[rows], values[rows]
    words, uses = (
        [*map(label_word, cells.texts())],
        np.bincount(codes, minlength=len(cells.distinct)),
    )
    named = np.array([bool(_NAMED.fullmatch(word)) for word in words])[codes]
    if named.all():
        return found
    # "A total" and "B total" are one kind of row, where each stands once.
    kinds = [_SUBTOTAL.sub("\0", w) if uses[at] == 1 else w for at, w in enumerate(words)]
    data = own[~named]
    blocks = np.flatnonzero(np.diff(named, prepend=False, append=False)).reshape(-1, 2).tolist()
    votes: dict[str, list[bool]] = {}
    for at, (start, end) in enumerate(blocks[:_BLOCKS_CHECKED]):
        runs = [own[blocks[at - 1][1] if at else 0 : start]]
        if named[0]:  # totals may stand over their parts
            runs.append(own[end : blocks[at + 1][0] if at + 1 < len(blocks) else None])
        is_edge = start == 0 or end == len(rows)
        block = dict(zip(codes[start:end][:20].tolist(), own[start:end], strict=False))
        follow = {
            c
            for c in block
            if _TOTALLING.search(words[c]) and _follows(runs + [data] * is_edge, block[c])
        }
        listing = {c for c in block if re.fullmatch(STATISTIC, words[c])}
        is_list = len(listing) > 1 and any(is_total(words[c]) for c in listing)
        is_list = is_list and bool(follow or all(uses[c] == 1 for c in listing))
        for code, value in block.items():
            is_odd = is_total(words[code]) or value / 2 > np.fmax.reduce(data)
            is_odd |= words[code].startswith("max") and value == np.fmax.reduce(data)
            is_summary = code in follow or (is_edge and uses[code] == 1 and is_odd)
            is_summary &= column not in columns.choosing or uses[code] == 1
            is_summary |= (is_list and code in listing) or bool(_CERTAIN.fullmatch(words[code]))
            votes.setdefault(kinds[code], []).append(is_summary)
    is_summary = np.array([np.mean(votes.get(kind, [0])) >= 0.5 for kind in kinds])[codes]
    for start in np.flatnonzero(np.diff(is_summary.astype(np.int8)) < 0)[:_BLOCKS_CHECKED] + 1:
        # Rows that trail a summary, with labels of their own, are more of the same.
        if is_summary[start : start + _TRAILING].any():
            continue
        trailing = np.logical_and.accumulate(uses[codes[start : start + _TRAILING]] == 1)
        if (len(rows) - start < _TRAILING and start > len(rows) / 2) or np.median(uses[codes]) > 1:
            is_summary[start : start + _TRAILING] |= trailing
    found[rows] = is_summary
    return found


def _follows(runs: list[Floats], shown: float) -> bool:
    return any(_agrees(figure, shown) for run in runs for figure in _figures(run, shown))


def _figures(run: Floats, shown: float) -> Iterator[float]:
    if len(run := run[~np.isnan(run)]) > 1:
        yield run.sum()
        if _digits(shown) > 1 and run.min() < run.max():
            yield from (run.mean(), float(np.median(run)))


def _agrees(figure: float, shown: float) -> bool:
    """Compare to the digits shown, which is slow, and so is done for near values alone."""
    if not abs(figure - shown) <= 0.01 * abs(shown):
        return False
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    return bool(abs(figure - shown) <= 0.5 * 10.0**-decimals + 1e-9 * abs(shown))


def _digits(value: float) -> int:
    return len(np.format_float_positional(abs(value)).replace(".", "").strip("0"))
