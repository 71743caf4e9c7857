"""Rows among the data that are sums or other statistics of the rows beside them."""

import re
from collections.abc import Iterator

import numpy as np

from ...model.samples import Bools, Floats, Ints
from ..account import RowAccount
from ..clean.labels import labels_in
from ..doubts import Doubt, ignoring, leaving_out
from ..extent.rows import STATISTIC, TOTAL, is_total, label_word
from ..notation import listed, quoted
from ..roles.conventions import Role
from ..roles.named import Columns

_NAMED = re.compile(rf"{STATISTIC}|({TOTAL})\W.+|.+\W({TOTAL})")
_CERTAIN = re.compile(r"(sub|grand|overall)[- ]?totals?|zwischensumme|sous-total|total général")
_TOTALLING = re.compile(rf"\b({TOTAL})\b")
_SUBTOTAL = re.compile(rf".+(?=\W({TOTAL})$)|(?<=^total )\w.*")
_TRAILING = 5
_LONGEST_RUN = 5_000
_BLOCKS_CHECKED = 50


def check_totals(account: RowAccount, columns: Columns, column: int, values: Floats) -> None:
    table = account.table
    labelling = [at for at in columns.contents.having(Role.LABEL, Role.BOOKKEEPING) if at != column]
    for labels in () if table.typed else labelling:
        _doubt(account, labels, _named_rows(account, columns, labels, values))
    given = account.kept & ~np.isnan(values)
    rows = None if given.all() else np.flatnonzero(given)
    if not len(sums := _sums(values if rows is None else values[rows])):
        return
    marked = np.zeros_like(given)
    marked[sums if rows is None else rows[sums]] = True
    codes = {at: table.cells(at).codes for at in labelling}
    own = [
        at for at in labelling if not np.isin(codes[at][given & ~marked], codes[at][marked]).any()
    ]
    span, ignored = columns.dataset.rows, columns.dataset.ignore_columns
    if own and table.typed:
        account.note("summary_rows", rows=account.name(marked))
    elif own:
        if own[0] not in columns.choosing or len(np.unique(codes[own[0]][marked])) == len(sums):
            _doubt(account, own[0], marked)
    elif marked[-1] and not (
        labelling or ignored or table.typed or table.parts or (span and span.last)
    ):
        first, last = table.rows[0], table.rows[-1]
        answers = {
            "If it is a summary": {"rows": f"{first}:{last - 1}"},
            "If it is a measurement": {"rows": f"{first}:{last}"},
        }
        finding = f"The value in row {last} is the sum or the mean of all the others."
        account.doubt("last row", Doubt(finding, answers))


def _doubt(account: RowAccount, column: int, rows: Bools) -> None:
    if not rows.any():
        return
    name = account.table.name(column)
    labels = labels_in(account.table, column, rows)
    finding = (
        f"The rows with {listed(labels, 6)} in {quoted(name)} look like totals or other summaries"
        f" of the rows beside them ({account.name(rows)})."
    )
    answers = {"If they are": leaving_out(name, labels), "If they are data": ignoring(name)}
    account.doubt(("totals", column), Doubt(finding, answers))
    account.exclude(rows, "in doubt")


def _sums(values: Floats) -> Ints:
    """Find the values that each add up all those since the one before, in any language."""
    found: list[int] = []
    total, start, is_proof = 0.0, 0, False
    for at, value in enumerate(map(float, values)):
        if at - start > _LONGEST_RUN:
            break
        if at - start > 1 and value and _agrees(total, value) and values[start:at].all():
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
    return np.array([len(values) - 1] if _ends_in_a_summary(values) else [], np.int64)


def _ends_in_a_summary(values: Floats) -> bool:
    """By chance a value may be the sum where signs differ, or the mean if it has no more digits."""
    if len(values) < 5:
        return False
    data, shown = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        total = data.sum()
    if _agrees(total, shown):
        return bool(np.count_nonzero(data) > 3 and (data.min() >= 0 or data.max() <= 0))
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    is_mean = decimals > 1 and np.isclose(total / len(data), shown, rtol=1e-9, atol=0)
    return bool(is_mean and (data.round(decimals - 2) == data).all())


def _named_rows(account: RowAccount, columns: Columns, column: int, values: Floats) -> Bools:
    """Mark the rows that are labelled as statistics, unless that is a label like any other."""
    found = np.zeros_like(account.kept)
    if not any(
        _NAMED.fullmatch(label_word(t)) for t in columns.contents.texts(column) if len(t) < 60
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
    return len(np.format_float_positional(abs(value)).replace(".", "").lstrip("0"))
