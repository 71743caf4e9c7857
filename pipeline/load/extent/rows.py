"""Which rows of a text file or a sheet are data. docs/data-files.md states the rules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow.compute as pc

from ...model.names import folded, label_of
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
from ..tripwires.extent import check_end, check_header, check_start
from .header import Header, TableSpec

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
    r"|(generated|exported|printed|created|downloaded) \w|end( of \w|$)|page \d",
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


def data_rows(table: Table, header: Header, spec: TableSpec) -> Table:
    """Take out and account for every row that is no data."""
    measured, span = spec.measured(table.header), spec.keys.rows
    in_use = table.rows
    table = _without_comments(table)
    first = zip(table.rows, table.records(slice(2 * _EDGE_ROWS)), strict=False)
    top = {int(row): cells for row, cells in first if row not in table.ragged and any(table.header)}
    rows = [*top][: _count_headings([*top.values()], measured)]
    headings = {row: top.pop(row) for row in rows if not span or row < span.first}
    above = header.above[:-1]
    if span:  # what stands over a gap may be another table's
        above = list(takewhile(filled, reversed(above)))[::-1]
    table = _with_units(table, above, [*headings.values()], measured)
    if not spec.keys.header:
        table = check_header(table, header.above, headings, spec.others)
    if span:
        table = table.within(span)
    else:
        table = table.without_rows(list(headings), _HEADING)
        table = check_start(table, top, under_headings=bool(headings))
    before = len(table.rows)
    for line in [header.above[-1], *headings.values()] if any(table.header) else []:
        texts = [label_of(cell).strip() for cell in line] + [""] * len(table.header)
        table = table.without(table.rows_like(texts[: len(table.header)]), "a repeated header")
    repeats_header = len(table.rows) < before
    table = _without_footer(table, measured)
    if not (span and span.last):
        checked = check_end(table, in_use, measured, repeats_header)
        table = table if checked is table else _without_footer(checked, measured)
    return _without_ragged(table)


def is_total(cell: Cell) -> bool:
    return re.fullmatch(TOTAL, label_word(cell)) is not None


def is_footnote(record: Record) -> bool:
    first = label_of(filled(record)[0]).strip()
    is_prose = not any(map(is_datum, record)) and len(first.split()) > 1 and first[0].isalpha()
    return is_comment(first) or bool(_FOOTNOTE.match(first)) or is_prose


def _without_comments(table: Table) -> Table:
    """Take out rows that start with #, unless that is how the first column's labels are spelt."""
    remarks = [row for row, record in table.ragged.items() if is_comment(filled(record)[0])]
    table = table.without_rows(remarks, _REMARK)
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


def _count_headings(top: Sequence[Record], measured: Sequence[int]) -> int:
    """Count the lines between the header and the data."""
    count = 0
    for at, record in enumerate(top[:_EDGE_ROWS]):
        if at > count + (_FEW_ROWS - 1 if count else 0):  # other lines may lie between headings
            break
        below = top[at + 1 :]
        is_next = at == count and _is_heading(record, below)
        if is_next or _is_labelled_line(record, below, measured):
            count = at + 1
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
    table: Table, above: Sequence[Record], under: Sequence[Record], measured: Sequence[int]
) -> Table:
    """Keep the units and the detection limits that stand in lines around the header."""
    units: dict[int, str] = {}
    limits: dict[int, dict[str, Cell]] = {}
    for record in (line for line in [*above, *under] if len(line) == len(table.header)):
        texts = {at: label_of(cell).strip() for at, cell in enumerate(record) if not is_blank(cell)}
        start, shown = min(texts, default=0), {at for at in texts if _UNIT.fullmatch(texts[at])}
        is_beside = record in under or (record in above[-1:] and len(shown) == len(texts))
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


def _without_footer(table: Table, measured: Sequence[int]) -> Table:
    """Take out last rows of notes or limits, and the totals over them."""
    tail, rows = table.records(slice(-_EDGE_ROWS, None)), table.rows[-_EDGE_ROWS:]

    def is_note(at: int) -> bool:
        cells = filled(tail[at])
        if not cells or rows[at] in table.ragged:
            return not cells or (is_footnote(table.ragged[rows[at]]) and not is_total(cells[0]))
        if any(map(is_datum, cells)) or not is_footnote(cells):
            return _is_labelled_line(tail[at], tail[:at], measured)
        # Prose that is not set apart may also be a sample without a value, or a mistyped value.
        is_apart = rows[at] - rows[at - 1] > 1 or not filled(tail[at - 1])
        is_marked = _FOOTNOTE.match(first_label(cells)) or is_comment(cells[0])
        is_sentence = len(cells) == 1 and len(first_label(cells).split()) > 2
        return bool(is_apart or is_marked or (is_sentence and 0 not in measured[:1]))

    end = len(tail)
    while end > 1 and is_note(end - 1):
        end -= 1
    start = end
    while start > 1 and re.fullmatch(STATISTIC, first_label(tail[start - 1])):
        start -= 1
    if end < len(tail):
        notes = [row for row, record in zip(rows[end:], tail[end:], strict=True) if filled(record)]
        table = table.without_rows(notes, _REMARK)
        table = table.take(table.rows < rows[end])
    labels = {first_label(record) for record in tail[start:end]}
    is_summary = any(map(is_total, labels)) or len(labels) > 2
    if is_summary and labels.isdisjoint(map(first_label, tail[:start])):
        return _without_footer(table.without(table.rows >= rows[start], _SUMMARY), measured)
    return table


def _without_ragged(table: Table) -> Table:
    """Hold the remaining rows of another width than the header's against the dataset."""
    marked = np.isin(table.rows, list(table.ragged)) if table.ragged else np.zeros(0, np.bool_)
    if not marked.any():
        return table
    rows, width = table.rows[marked].tolist(), len(table.header)
    remedy = "Give every row one cell for each column, or say with `rows` where the data stand."
    if any(len(table.ragged[row]) > width for row in rows):
        remedy = "Put quotes around a cell that holds the separator, such as a decimal comma."
    shown = [table.as_line(table.ragged[row]) for row in rows[:10]]
    omitted = LeftOut(f"a row that does not fit the header's {width} columns", rows, shown, remedy)
    return replace(table.take(~marked), left_out=(*table.left_out, omitted))
