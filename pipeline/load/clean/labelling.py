"""Columns of labels: spellings that belong together, and finding the manifest's among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...errors import did_you_mean
from ...model.names import folded
from ...model.samples import Bools, Ints
from ..ambiguity import Keys
from ..notation import Kind, listed, quoted, read_cell
from ..readers.decimals import is_ambiguous, proven_mark
from ..table import Cells, Table
from ..working_table import WorkingTable
from .unit_names import is_unit

BLANK = "(blank)"
_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.(\d*?)0*")


@dataclass(frozen=True)
class Labels:
    title: str
    names: list[str]
    codes: Ints  # one for each row of the table; only those of selected rows have a meaning


class LabelIndex:
    """Numbers texts so that the spellings of one label share a code: "a b", "AB"; "1", "1.0"."""

    def __init__(self, texts: Sequence[str], exact: bool) -> None:
        self._exact = exact
        # Where 1.10 follows 1.9, they are versions or sections, not numbers.
        present = set(texts)
        has_versions = any(t.endswith(".10") and f"{t[:-2]}9" in present for t in present)
        self._merges_numbers = not (exact or has_versions)
        # Combined files may write one label as 0.5 and as 0,5.
        self._merges_marks = not exact and all(_shows_mark(present, mark) for mark in ",.")
        self._code_of: dict[str, int] = {}
        codes = [self._code_of.setdefault(self._key(text), len(self._code_of)) for text in texts]
        self.codes = np.array(codes, np.int64)
        self.names = [texts[at] for at in np.unique(self.codes, return_index=True)[1].tolist()]

    def find(self, label: str) -> list[int]:
        """Return the codes that match a label as text, as a number, or but for their unit."""
        if (code := self._code_of.get(self._key(label))) is not None:
            return [code]
        entry = read_cell(label)
        if entry.kind == Kind.NUMBER:
            return self._by_value.get(entry.with_point, [])
        return self._by_bare_name.get(self._key(label), [])

    def matching(self, labels: Iterable[str]) -> Bools:
        """Return which of the texts match one of the labels."""
        return np.isin(self.codes, [code for label in labels for code in self.find(label)])

    def _key(self, text: str) -> str:
        if text == BLANK:
            return ""
        key = text.strip() if self._exact else folded(text)
        if self._merges_marks and _DECIMAL.fullmatch(key.replace(",", ".")):
            key = key.replace(",", ".")
        if "." in key and self._merges_numbers and (number := _DECIMAL.fullmatch(key)):
            return f"{number[1]}.{number[2]}".rstrip(".")
        return key

    @cached_property
    def _by_bare_name(self) -> dict[str, list[int]]:
        codes = defaultdict(list)
        for code, name in enumerate(self.names):
            bare, _, unit = name.removesuffix(")").rpartition("(")
            if bare and is_unit(unit):
                codes[self._key(bare)].append(code)
        return {bare: found for bare, found in codes.items() if len(found) == 1}

    @cached_property
    def _by_value(self) -> dict[float, list[int]]:
        codes = defaultdict(list)
        for code, name in enumerate(self.names):
            if (entry := read_cell(name)).kind == Kind.NUMBER:
                codes[entry.with_comma if "," in name else entry.with_point].append(code)
        return codes


def _shows_mark(texts: Iterable[str], mark: str) -> bool:
    return any(proven_mark([read_cell(text)]) == mark for text in texts if mark in text)


def label_cells(data: WorkingTable, column: int) -> Cells:
    """Return a column, filling down a label that stands only on the first of its rows."""
    table, cells = data.table, data.table.cells(column)
    if data.keys.exact_labels or table.typed or (starts := _starts_of_runs(table, column)) is None:
        return cells
    name = table.name(column)
    after_gap = np.diff(table.rows, prepend=table.rows[0]) > 1
    if table.parts:
        after_gap |= np.diff(table.part_of, prepend=0) > 0
    if (unlabelled := after_gap & ~cells.where(bool)).any():
        finding = (
            f"Each label in {quoted(name)} is written once, but none stands after a gap or at the"
            f" top of a file ({data.name(unlabelled)}). Write the label there."
        )
        answers = {"To leave every empty label empty": {"exact_labels": True}}
        data.ask(("labels", column), finding, answers, likely=False)
    data.note("labels_filled", column=name)
    lengths = np.diff(starts, append=len(cells.codes))
    return Cells(cells.distinct, np.repeat(cells.codes[starts], lengths))


def _starts_of_runs(table: Table, column: int) -> Ints | None:
    """Return the filled rows, if each label stands once, or once under each label to its left."""
    cells = table.cells(column)
    if not len(cells.codes) or all(cells.texts()):
        return None
    starts = np.flatnonzero(cells.where(bool))
    if len(starts) < 2 or starts[0] or 2 * len(starts) > len(cells.codes):
        return None
    keys = cells.codes[starts]
    if len(np.unique(keys)) < len(keys) and column:
        if (outer := _starts_of_runs(table, column - 1)) is None:
            return None
        keys = keys + len(cells.distinct) * np.searchsorted(outer, starts, side="right")
    return starts if len(np.unique(keys)) == len(keys) else None


def read_labels(data: WorkingTable, column: int, cells: Cells) -> Labels:
    """Return the kept rows' labels, each in its commonest spelling."""
    counts = np.bincount(cells.codes[data.kept], minlength=len(cells.distinct))
    present, title = np.flatnonzero(counts), data.table.name(column)
    texts = Cells([cells.distinct[code] for code in present.tolist()], present).texts()
    index = LabelIndex(texts, data.keys.exact_labels)
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    for at in np.flatnonzero(np.bincount(index.codes)[index.codes] > 1):
        spellings[index.codes[at]][texts[at]] += counts[present[at]]
    for code, uses in spellings.items():
        index.names[code] = uses.most_common(1)[0][0]
    if merged := [list(uses) for uses in spellings.values() if len(uses) > 1]:
        note_merged(data, title, merged)
    codes = np.zeros(len(counts), np.int64)
    codes[present] = index.codes
    return Labels(title, [name or BLANK for name in index.names], codes[cells.codes])


def note_merged(
    data: WorkingTable, title: str, families: list[list[str]], caution: bool = True
) -> None:
    """Say which spellings were taken as one label. Where "1.000" may be a thousand, ask."""
    data.note("labels_merged", caution=caution, column=title, families=families[:5])
    if (data.keys.decimal or ("," if data.table.separator == ";" else ".")) != ",":
        return
    for family in families:
        if sum(map(is_ambiguous, map(read_cell, family))) == 1 and any(map(str.isdigit, family)):
            finding = f"In {quoted(title)}, {listed(family)} may be different numbers."
            answers: dict[str, Keys] = {
                "If the point separates thousands": {"exact_labels": True},
                "If it is the decimal mark": {"decimal": "."},
            }
            data.ask(("thousands", title), finding, answers, likely=False)


def labels_in(table: Table, column: int, rows: Bools) -> list[str]:
    """List some rows' labels as a manifest would name them."""
    return [*dict.fromkeys(t or BLANK for t in table.pick(column, np.flatnonzero(rows)).texts())]


def texts_in(cells: Cells, rows: Bools) -> list[str]:
    """List the distinct texts that some rows hold."""
    texts = cells.texts()
    return [*dict.fromkeys(texts[code] for code in np.flatnonzero(np.bincount(cells.codes[rows])))]


def replaced_in(cells: Cells, rows: Bools, others: Cells) -> Cells:
    """Return a column in which some rows have another column's cells."""
    both = Cells.of([*cells.distinct, *others.distinct])
    codes = np.where(rows, len(cells.distinct) + others.codes, cells.codes)
    return Cells(both.distinct, both.codes[codes])


def combined_codes(columns: Sequence[Ints]) -> Ints:
    """Number the combinations of several columns' codes, in order of appearance."""
    combined: Ints = pd.factorize(columns[0])[0]
    for codes in columns[1:]:
        combined = pd.factorize(combined * (codes.max(initial=0) + 1) + codes)[0]
    return combined


def unknown_label(key: str, wanted: str, column: str, names: Sequence[str]) -> str:
    """Return the message for a label that a key names and the column lacks."""
    known = [name for name in dict.fromkeys(names) if name]
    return (
        f"`{key}` names {quoted(wanted)}, which is not in {quoted(column)}."
        f"{did_you_mean(wanted, known[:5000])} It holds {listed(known) or 'nothing'}."
    )
