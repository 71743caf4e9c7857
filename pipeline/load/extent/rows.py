"""Which rows of a text file or a sheet are data. docs/data-files.md states the rules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from ...manifest.extent import RowRange
from ...manifest.labels import folded, label_of
from ..notation import (
    Cell,
    Kind,
    is_blank,
    is_comment,
    is_datum,
    is_measurement,
    label_word,
    read_cell,
)
from ..table import LeftOut, Record, Table, filled, first_label
from ..tripwires.extent import end_doubt, header_doubt, start_doubt
from .header import Wanted

_REMARK = "a comment or footnote"
_HEADING = "a line of units, limits or further headings"
_SUMMARY = "a row of totals or other summaries"
# No place, person or substance is called so; but one may be called Min or SD.
TOTAL = (
    r"((sub|grand|overall)[- ]?)?totals?|sum|summe|gesamt(summe)?|insgesamt|totaal|total[et]"
    r"|totaux|total général|somme|s[ou]mm?a|σ|合计|(arithmetic )?mean|average|avg|mittelwert"
    r"|moyenne|median|st(andar)?d?\.? ?(dev\w*|err(or)?)|std|(\d+ ?% )?[ul][ct]l( ?\d+%?)?"
    r"|.*percentile|geo(metric )?mean|variance"
)
STATISTIC = (
    rf"{TOTAL}|s\.?d|m(in|ax)(imum)?( \w+)?|n|count|(number|no\.?) of .+|s\.?e\.?m?"
    r"|%? ?(cv|rsd)( \(?%)?|range|iqr|q[13]|mode"
)
_FOOTNOTE = re.compile(
    r"[*†‡©]+\s*[^\W\d]|\(?\d+ (rows?|records?)\b|(sources?|notes?|quelle|remarks?)\s*:"
    r"|(generated|exported|printed|created|downloaded) \w|end of \w|page \d",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[(\[].*[^\W\d].*[)\]]|(#\w*|[^\W\d]{1,6}) ?/ ?\w[\w ^.]{0,12}|%|(°|deg(rees?)?[ _]?)[CF]"
    r"|pp[mbt]|[mkµμun]?g|[mck]?m|ms|ft|NTU"
)
_UNITS_LABEL = re.compile(r"(\w+ )?units?( of \w+)?|uom|einheit|unités?")
_DETECTION_LABEL = re.compile(
    r"(\w+ ){0,2}((detection|reporting|quanti\w+) limits?"
    r"|limits? of (detection|report\w+|quanti\w+)|[ml]?[dr]l|[pe]ql|lo[dqr])( \(.*)?"
)
_CRITERION_LABEL = re.compile(
    r".*\b(guidelines?|criteri(on|a)|(action|screening|cleanup|trigger|target) (level|value)s?"
    r"|(quality|water|soil|cleanup) standards?|mcls?|rsls?|threshold)\b(?![-_ ]\d{1,3}$).*"
    r"|limits?|(analy\w+ )?method|cas( ?(no|number|rn|#))?"
)
_EDGE_ROWS = 30
_FEW_ROWS = 5


def data_rows(table: Table, wanted: Wanted) -> Table:
    """Take out and account for every row that is no data."""
    measured, span = wanted.measured(table.header), wanted.extent.rows
    after_gaps = _after_gaps(table)
    table = _without_comments(table)
    top = table.records(slice(2 * _EDGE_ROWS)) if any(table.header) else []
    count = _headings(top, measured)
    lines = top[: min(count, int(np.sum(table.rows[:count] < span.first))) if span else count]
    table = _with_units(table, lines, measured, is_alone=not span)
    if not wanted.extent.header and (doubt := header_doubt(table, lines, wanted.others)):
        table = table.with_ambiguity(doubt)
    if span:
        table = _within(table, span)
    elif count:
        table = table.without(table.rows <= table.rows[count - 1], _HEADING)
    if not span and (found := start_doubt(table, top[count:], follows=count > 0)):
        table = _within(table, found[1]).with_ambiguity(found[0])
    before = len(table.rows)
    for line in [table.above[-1], *lines] if any(table.header) else []:
        table = _without_repeats(table, line)
    table, repeats = _without_footer(table, measured), len(table.rows) < before
    if not (span and span.last) and (found := end_doubt(table, after_gaps, measured, repeats)):
        table = _without_footer(_within(table, found[1]), measured).with_ambiguity(found[0])
    return _without_strays(table)


def is_total(cell: Cell) -> bool:
    return re.fullmatch(TOTAL, label_word(cell)) is not None


def is_footnote(record: Record) -> bool:
    first = label_of(filled(record)[0]).strip()
    is_prose = not any(map(is_datum, record)) and len(first.split()) > 1 and first[0].isalpha()
    return is_comment(first) or bool(_FOOTNOTE.match(first)) or is_prose


def _after_gaps(table: Table) -> list[int]:
    """List the rows that follow an empty one."""
    rows = np.union1d(table.rows, list(table.strays)) if table.strays else table.rows
    if not len(rows) or rows[-1] - rows[0] < len(rows):
        return []
    return list(rows[1:][np.diff(rows) > 1].tolist())


def _within(table: Table, span: RowRange) -> Table:
    outside = [row for row in table.strays if not span.holds(row)]
    strays = {row: record for row, record in table.strays.items() if span.holds(row)}
    left_out = (*table.left_out, LeftOut(span.reason, outside)) if outside else table.left_out
    table = replace(table, strays=strays, left_out=left_out)
    return table.without(
        (table.rows < span.first) | (table.rows > (span.last or np.inf)), span.reason
    )


def _without_comments(table: Table) -> Table:
    """Take out rows that start with #, unless that is how the first column's labels are spelt."""
    marked = table.search(0, pc.starts_with, "#")
    if not marked.any():
        return table
    cells = table.pick(0, np.flatnonzero(marked))
    others = table.pick(0, np.flatnonzero(~marked)[:_EDGE_ROWS]).texts()
    if 2 * np.count_nonzero(marked) > len(marked):
        marked[marked] = cells.where(re.compile(r"# +[^\W\d]").match)
    elif all(re.match(r"-?\d|$", text) for text in others):  # "#7" is then a number struck out
        marked[marked] = cells.where(lambda text: is_comment(text) or text[1:2].isdigit())
    else:
        marked[marked] = cells.where(lambda text: is_comment(text) and not _UNIT.fullmatch(text))
    return table.without(marked, _REMARK)


def _headings(top: Sequence[Record], measured: Sequence[int]) -> int:
    """Count the lines between the header and the data."""
    count = 0
    for at, record in enumerate(top[:_EDGE_ROWS]):
        below = top[at + 1 :]
        is_near = at == count or (count and at < count + _FEW_ROWS)  # other lines may lie between
        if is_near and _is_labelled_line(record, below, measured):
            count = at + 1
        elif at == count and _is_heading(record, below):
            count += 1
    return count


def _is_labelled_line(record: Record, others: Sequence[Record], measured: Sequence[int]) -> bool:
    """Tell a line labelled as units, limits or criteria, unless that is a label like any other."""
    label = first_label(record)
    known = _DETECTION_LABEL.fullmatch(label) or _CRITERION_LABEL.fullmatch(label)
    if not (known or (_UNITS_LABEL.fullmatch(label) and not any(map(is_datum, record)))):
        return False
    is_dated = any(is_datum(cell) and not is_measurement(cell) for cell in record)
    leads = any(filled(record[: max(measured, default=0)]))
    return leads and not is_dated and bool(others) and label not in map(first_label, others)


def _is_heading(record: Record, below: Sequence[Record]) -> bool:
    """Tell a line without numbers that has a unit, or several words, over columns of numbers."""
    if not filled(record) or any(map(is_datum, record)):
        return False
    texts = [label_of(cell).strip() for cell in record]
    if all(re.fullmatch(r"\d*[sdn]", t) or is_comment(t.strip(":")) for t in texts if t):
        return True  # the widths of the USGS's fields, or a rule
    data = [row for row in below if any(map(is_datum, row))]
    numeric = (at for at in range(len(texts)) if 2 * sum(is_datum(r[at]) for r in data) > len(data))
    words = [texts[at] for at in numeric if read_cell(record[at]).kind == Kind.TEXT]
    # A labelled row with one word, or the same word throughout, may be a sample that was lost.
    is_several = len(set(words) if texts[0] else words) > 1
    return is_several or any(map(_UNIT.fullmatch, words))


def _with_units(
    table: Table, lines: Sequence[Record], measured: Sequence[int], is_alone: bool
) -> Table:
    """Keep the units and the detection limits that stand in lines around the header."""
    units: dict[int, str] = {}
    limits: dict[int, dict[str, Cell]] = {}
    above = table.above[:-1]
    if not is_alone:  # what stands over a gap may be another table's
        above = list(takewhile(filled, reversed(above)))[::-1]
    above = [line for line in above if len(line) == len(table.header)]
    for record in [*above, *lines]:
        texts = {at: label_of(cell).strip() for at, cell in enumerate(record) if not is_blank(cell)}
        start, shown = min(texts, default=0), {at for at in texts if _UNIT.fullmatch(texts[at])}
        is_beside = record in lines or (record in table.above[-2:] and len(shown) == len(texts))
        labelled = _UNITS_LABEL.fullmatch(first_label(record))
        if labelled or (is_beside and any(not is_datum(record[at]) for at in shown & {*measured})):
            units = {
                at: re.sub(r"^[(\[](.*)[)\]]$", r"\1", text)
                for at, text in texts.items()
                if not (labelled and at == start) and folded(text) != folded(table.header[at])
            } | units
        elif _DETECTION_LABEL.fullmatch(first_label(record)):
            for at in (at for at in texts if is_measurement(record[at])):
                limits.setdefault(at, {})[texts[start]] = record[at]
    return replace(table, units=units, detection_limits=limits) if units or limits else table


def _without_repeats(table: Table, line: Record) -> Table:
    """Take out the header, or a line under it, where files that were joined repeat it."""
    texts = [label_of(cell).strip() for cell in line][: len(table.header)]
    texts += [""] * (len(table.header) - len(texts))
    marked = np.ones(len(table.rows), np.bool_)
    for column in sorted(table.numbers_first(), key=lambda at: not texts[at]):
        # By its end, since joining files may leave a byte order mark or a space before it.
        marked &= table.search(column, pc.ends_with, texts[column])
        if not marked.any():
            return table
    for position in np.flatnonzero(marked).tolist():
        cells = map(label_of, table.record(position))
        marked[position] = list(map(folded, cells)) == list(map(folded, texts))
    return table.without(marked, "a repeated header")


def _without_footer(table: Table, measured: Sequence[int]) -> Table:
    """Take out last rows of notes or limits, and the totals over them."""
    tail, rows = table.records(slice(-_EDGE_ROWS, None)), table.rows[-_EDGE_ROWS:]
    end = len(tail)
    while end > 1:
        record, cells = tail[end - 1], filled(tail[end - 1])
        is_apart = rows[end - 1] - rows[end - 2] > 1 or not filled(tail[end - 2])
        is_note = bool(cells) and not any(map(is_datum, cells)) and is_footnote(record)
        if is_note and not (
            is_apart or _FOOTNOTE.match(first_label(record)) or is_comment(cells[0])
        ):
            # Prose may also be a sample that has no value, or a value that is mistyped.
            is_note = (
                len(cells) == 1 and len(first_label(record).split()) > 2 and 0 not in measured[:1]
            )
        if not (is_note or not cells or _is_labelled_line(record, tail[: end - 1], measured)):
            break
        end -= 1
    start = end
    while start > 1 and re.fullmatch(STATISTIC, first_label(tail[start - 1])):
        start -= 1
    labels = {first_label(record) for record in tail[start:end]}
    is_summary = any(map(is_total, labels)) or len(labels) > 2
    if end < len(tail):
        notes = [row for row, record in zip(rows[end:], tail[end:], strict=True) if filled(record)]
        table = table.without(np.isin(table.rows, notes), _REMARK)
        table = table.take(table.rows < rows[end])
    if is_summary and labels.isdisjoint(map(first_label, tail[:start])):
        table = table.without(table.rows >= rows[start], _SUMMARY)
    return table


def _without_strays(table: Table) -> Table:
    """Account for the rows of another width than the header's."""
    if not table.strays:
        return table
    last = table.rows[-1] if len(table.rows) else 0
    remarks, summaries, misfits = [], [], []
    for row, record in table.strays.items():
        first = filled(record)[0]
        if row > last and is_total(first):
            summaries.append(row)
        elif is_comment(first) or (row > last and is_footnote(record)):
            remarks.append(row)
        else:
            misfits.append(row)
    remedy = "Give every row one cell for each column, or say with `rows` where the data stand."
    if any(len(table.strays[row]) > len(table.header) for row in misfits):
        remedy = "Put quotes around a cell that holds the separator"
        remedy += ", such as a number with a decimal comma." if table.separator == "," else "."
    misfit = f"a row that does not fit the header's {len(table.header)} columns"
    shown = [table.spelt(table.strays[row]) for row in misfits[:10]]
    found = (
        LeftOut(_REMARK, remarks),
        LeftOut(_SUMMARY, summaries),
        LeftOut(misfit, misfits, shown, remedy),
    )
    return replace(table, strays={}, left_out=(*table.left_out, *(a for a in found if a.rows)))
