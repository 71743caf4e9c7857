"""Rows among the data that are sums or other statistics of the rows beside them.

Sums are found by arithmetic alone, in any language; other statistics by their labels.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...model.samples import Bools, Floats, Ints
from ..ambiguity import ignoring, leaving_out
from ..caps import MAX_ROWS
from ..clean.labelling import labels_in
from ..extent.rows import STATISTIC, TOTAL, is_total
from ..notation import label_word, listed, quoted
from ..roles.conventions import Role
from ..working_table import WorkingTable

_NAMED = re.compile(rf"{STATISTIC}|({TOTAL})\W.+|.+\W({TOTAL})")
_CERTAIN = re.compile(r"(sub|grand|overall)[- ]?totals?|zwischensumme|sous-total|total général")
_TOTALLING = re.compile(rf"\b({TOTAL})\b")
_SUBTOTAL = re.compile(rf".+(?=\W({TOTAL})$)|(?<=^total )\w.*")
_TRAILING = 5
_COLUMNS_CHECKED = 3
_MOST_ROWS = 200_000
_LONGEST_RUN = 5_000  # rows; a sum of more is found only in the first or the last row
_BLOCKS_CHECKED = 50


def check_totals(data: WorkingTable, column: int, values: Floats) -> None:
    """Ask about the rows that summarise others or, in a typed source, point them out."""
    table, columns, found = data.table, data.columns, dict[int, Bools]()
    labelling = [at for at in columns.profile.having(Role.LABEL, Role.BOOKKEEPING) if at != column]
    for labels, rows in _summaries(data, labelling, values):
        if rows.any() and table.typed:
            data.note("summary_rows", rows=data.name(rows))
        elif rows.any():
            found[labels] = rows | found.get(labels, False)
            data.exclude(rows, "in doubt")  # so that a total of totals shows next
    for labels, rows in found.items():
        name, shown = table.name(labels), labels_in(table, labels, rows)
        finding = (
            f"The rows with {listed(shown, 6)} in {quoted(name)} look like totals or other"
            f" summaries of the rows beside them ({data.name(rows)})."
        )
        answers = {"If they are": leaving_out(name, shown), "If they are data": ignoring(name)}
        data.ask(("totals", labels), finding, answers)
    span, is_ignoring = columns.dataset.rows, columns.dataset.ignore_columns
    if labelling or is_ignoring or table.typed or table.parts or (span and span.last):
        return
    is_last_given = len(values) and data.kept[-1] and not np.isnan(values[-1])
    if is_last_given and _ends_in_a_summary(_given(data.kept, values)):
        first, last = table.rows[[0, -1]]
        answers = {
            "If it is a summary": {"rows": f"{first}:{last - 1}"},
            "If it is a measurement": {"rows": f"{first}:{MAX_ROWS}"},
        }
        finding = f"The value in row {last} is the sum or the mean of all the others."
        data.ask("last row", finding, answers)


def _summaries(
    data: WorkingTable, labelling: list[int], values: Floats
) -> Iterator[tuple[int, Bools]]:
    """Yield rows that look like summaries, with the column whose labels tell them from the data."""
    table, columns, kept = data.table, data.columns, data.kept
    for labels in () if table.typed else labelling:
        if any(_NAMED.fullmatch(label_word(t[:60])) for t in columns.profile.texts(labels)):
            cells, is_chosen = table.cells(labels), labels in columns.choosing
            words = [*map(label_word, cells.texts())]
            found = _named_summaries(words, cells.codes[kept], values[kept], is_chosen)
            yield labels, np.isin(cells.codes, found) & kept
    for labels in labelling[:_COLUMNS_CHECKED] if len(values) <= _MOST_ROWS else ():
        codes = table.cells(labels).codes
        yield labels, np.isin(codes, _subtotals(codes[kept], np.nan_to_num(values[kept]))) & kept
    if labelling and (sums := _sums(_given(kept, values))):
        given = kept & ~np.isnan(values)
        for labels in labelling:
            codes = table.cells(labels).codes
            found = codes[given][sums]
            if (rows := np.isin(codes, found) & given).sum() == len(sums):
                if labels not in columns.choosing or len({*found}) == len(sums):
                    yield labels, rows
                return


def _given(kept: Bools, values: Floats) -> Floats:
    is_whole = kept.all() and not np.isnan(values.min(initial=0))  # which needs no copy
    return values if is_whole else values[kept & ~np.isnan(values)]


def _subtotals(codes: Ints, values: Floats) -> Ints:
    """Return the labels of single rows that add up the run of one label above, if most such do."""
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    lengths = np.diff(starts, append=len(codes))
    if not len(runs := np.flatnonzero((lengths[:-1] > 1) & (lengths[1:] == 1))):
        return runs
    after = starts[runs + 1]
    totals, greatest = (f.reduceat(values, starts)[runs] for f in (np.add, np.maximum))
    sums = after[np.isclose(values[after], totals, rtol=1e-9, atol=0) & (totals > greatest)]
    is_beyond_chance = sum(map(_digits, values[sums[:3]])) > 2 and 2 * len(sums) > len(runs)
    are_apart = is_beyond_chance and np.isin(codes, codes[sums]).sum() < 2 * len(sums)
    return codes[sums] if are_apart else codes[:0]


def _sums(values: Floats) -> list[int]:
    """Find the values that each add up all those since the one before, or else one at an end."""
    found: list[int] = []
    total, start, is_beyond_chance, last = 0.0, 0, False, len(values) - 1
    for at, value in enumerate(map(float, values)):
        if at - start > _LONGEST_RUN:
            break
        if at - start > 1 and _agrees(total, value) and np.count_nonzero(values[start:at]) > 1:
            is_beyond_chance |= at - start > 2 and _digits(value) > 2
            found.append(at)
            total, start = 0.0, at + 1
        else:
            total += value
    is_beyond_chance |= len(found) > 1 and found[-1] == last
    if found and found[-1] == last - 1 and _agrees(values[found].sum(), values[last]):
        found.append(last)  # a grand total
        is_beyond_chance |= len(found) > 2
    if is_beyond_chance:
        return found
    return [at for at, run in ((last, values), (0, values[::-1])) if _ends_in_a_summary(run)][:1]


def _ends_in_a_summary(values: Floats) -> bool:
    """Return whether the last value is the sum of others of one sign, or their unrounded mean."""
    if len(values) < 5:
        return False
    data, shown = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        total = data.sum()
    if _agrees(total, shown):
        return bool(np.count_nonzero(data) > 3 and (data.min() >= 0 or data.max() <= 0))
    decimals = _decimals(shown) - 2
    is_finer = decimals >= 0 and (data[:100].round(decimals) == data[:100]).all()
    return bool(is_finer and np.isclose(total / len(data), shown, rtol=1e-9, atol=0))


def _named_summaries(words: list[str], codes: Ints, values: Floats, is_chosen: bool) -> Ints:
    """Return the labels such as "Total" or "Mean" whose rows are summaries, and not data.

    Most of a label's rows must follow from the data beside them, stand in a list of statistics,
    or stand alone at an end of the table. `is_chosen` says that the labels form groups.
    """
    uses = np.bincount(codes, minlength=len(words))
    named = np.array([bool(_NAMED.fullmatch(word)) for word in words])[codes]
    if named.all():
        return codes[:0]
    # "A total" and "B total" are one kind of row, where each stands once.
    kinds = [_SUBTOTAL.sub("\0", w) if uses[code] == 1 else w for code, w in enumerate(words)]
    data, votes = values[~named], defaultdict[str, list[bool]](list)
    greatest = np.fmax.reduce(data)
    edges = [0, *np.flatnonzero(np.diff(named, prepend=False, append=False)).tolist(), len(codes)]
    for at in range(0, min(len(edges) - 2, 2 * _BLOCKS_CHECKED), 2):
        before, start, end, after = edges[at : at + 4]
        is_edge = start == 0 or end == len(codes)
        # Totals stand under their parts or, if the first row is one, over them.
        runs = [values[before:start], values[end:after]] if named[0] else [values[before:start]]
        runs += [data] if is_edge else []
        block = dict(zip(codes[start:end][:20].tolist(), values[start:end], strict=False))
        follow = {c for c in block if _TOTALLING.search(words[c]) and _follows(runs, block[c])}
        listing = {c for c in block if re.fullmatch(STATISTIC, words[c])}
        is_list = len(listing) > 1 and any(is_total(words[c]) for c in listing)
        is_list = is_list and bool(follow or all(uses[c] == 1 for c in listing))
        for code, value in block.items():
            word, is_single = words[code], uses[code] == 1
            is_maximum = word.startswith("max") and value == greatest
            is_odd = is_total(word) or is_maximum or value / 2 > greatest
            signs = (
                _CERTAIN.fullmatch(word),
                code in follow and (is_single or not is_chosen),
                is_list and code in listing,
                is_edge and is_single and is_odd,
            )
            votes[kinds[code]].append(any(signs))
    found = np.array([np.mean(votes.get(kind, [0])) >= 0.5 for kind in kinds])[codes]
    for start in np.flatnonzero(found[:-1] & ~found[1:])[:_BLOCKS_CHECKED] + 1:
        # Rows that trail a summary, with labels that stand once, are more of the same.
        trailing = slice(start, start + _TRAILING)
        is_last = len(codes) - start < min(_TRAILING, start)
        if not found[trailing].any() and (is_last or np.median(uses[codes]) > 1):
            found[trailing] = np.logical_and.accumulate(uses[codes[trailing]] == 1)
    return np.unique(codes[found])


def _follows(runs: list[Floats], shown: float) -> bool:
    """Return whether a value is a run's sum or, if it has two digits, its mean or median."""
    for run in (run[~np.isnan(run)] for run in runs):
        has_average = len(run) > 1 and _digits(shown) > 1 and run.min() < run.max()
        figures = (np.sum, np.mean, np.median) if has_average else (np.sum,)
        if len(run) > 1 and any(_agrees(float(figure(run)), shown) for figure in figures):
            return True
    return False


def _agrees(figure: float, shown: float) -> bool:
    """Compare to the digits shown, which is slow, and so is done for near values alone."""
    gap = abs(figure - shown)
    is_near = gap <= 0.01 * abs(shown)
    return bool(is_near and gap <= 0.5 * 10.0 ** -_decimals(shown) + 1e-9 * abs(shown))


def _decimals(value: float) -> int:
    return len(np.format_float_positional(value).partition(".")[2])


def _digits(value: float) -> int:
    return len(np.format_float_positional(abs(value)).replace(".", "").strip("0"))
