"""Columns of labels: spellings that belong together, and finding the manifest's among them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...errors import did_you_mean
from ...manifest.labels import folded
from ...model.samples import Bools, Ints
from ..account import RowAccount
from ..ambiguity import Ambiguity
from ..notation import Kind, listed, quoted, read_cell
from ..table import Cells, Table

BLANK = "(blank)"
_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.(\d*?)0*")


@dataclass(frozen=True)
class Labels:
    title: str
    names: list[str]
    codes: Ints  # one for each row of the table; only those of selected rows have a meaning


@dataclass(frozen=True)
class Partition:
    """The selected rows, by the labels that the table gives them."""

    keys: list[Labels]
    group_of: Ints  # for each of the table's rows
    labels: list[dict[str, str]]  # by group


class LabelIndex:
    """Finds labels as people mean them: in any letter case and spacing, and 1 for 1.0."""

    def __init__(self, names: Sequence[str], exact: bool) -> None:
        self.names, self._exact = names, exact
        # Where 1.10 follows 1.9, they are versions or sections, not numbers.
        present = set(names)
        self._numbers = not any(n.endswith(".10") and f"{n[:-2]}9" in present for n in present)
        self._places: dict[str, list[int]] = {}
        for at, name in enumerate(names):
            self._places.setdefault(self.key(name), []).append(at)

    def key(self, text: str) -> str:
        text = "" if text == BLANK else text.strip() if self._exact else folded(text)
        if (
            "." in text
            and self._numbers
            and not self._exact
            and (number := _DECIMAL.fullmatch(text))
        ):
            return f"{number[1]}.{number[2]}".rstrip(".")
        return text

    @property
    def families(self) -> list[list[int]]:
        return list(self._places.values())

    def find(self, wanted: str) -> list[int]:
        """Give the places of a label: as text or, failing that, as a number."""
        if found := self._places.get(self.key(wanted)):
            return found
        entry = read_cell(wanted)
        return self._by_value.get(entry.with_point, []) if entry.kind == Kind.NUMBER else []

    @cached_property
    def _by_value(self) -> dict[float, list[int]]:
        places: dict[float, list[int]] = {}
        for at, name in enumerate(self.names):
            if (entry := read_cell(name)).kind == Kind.NUMBER:
                value = entry.with_comma if "," in name else entry.with_point
                places.setdefault(value, []).append(at)
        return places


def label_cells(account: RowAccount, column: int, exact: bool) -> Cells:
    """Read a column. A label written only on the first of its rows holds for the others too."""
    cells = account.table.cells(column)
    table = account.table
    if exact or table.typed or (starts := _starts_of_runs(table, column)) is None:
        return cells
    name, parted = table.name(column), np.diff(table.rows, prepend=table.rows[0]) > 1
    if table.parts:
        parted |= np.diff(table.part_of, prepend=0) > 0
    if (orphans := parted & ~cells.where(bool)).any():
        finding = (
            f"Each label in {quoted(name)} is written once, but none stands after a gap or at the"
            f" top of a file ({account.name(orphans)}). Write the label there."
        )
        answers = {"To leave every empty label empty": {"exact_labels": True}}
        account.trip(("labels", column), Ambiguity(finding, answers, likely=False))
    account.note("labels_filled", column=name)
    lengths = np.diff(starts, append=len(cells.codes))
    return Cells(cells.distinct, np.repeat(cells.codes[starts], lengths))


def read_labels(account: RowAccount, column: int, cells: Cells, exact: bool) -> Labels:
    """Read the kept rows' labels. The spellings of one label become the commonest."""
    counts = np.bincount(cells.codes[account.kept], minlength=len(cells.distinct))
    present = np.flatnonzero(counts)
    texts = Cells([cells.distinct[code] for code in present], cells.codes).texts()
    sizes: Counter[str] = Counter()
    for text, count in zip(texts, counts[present].tolist(), strict=True):
        sizes[text] += count
    title = account.table.name(column)
    families = LabelIndex(texts, exact).families
    spellings = [[*dict.fromkeys(map(texts.__getitem__, family))] for family in families]
    names = [max(family, key=sizes.__getitem__) or BLANK for family in spellings]
    recoded = np.zeros(len(counts), np.int64)
    members = [at for family in families for at in family]
    recoded[present[members]] = np.repeat(np.arange(len(families)), list(map(len, families)))
    if merged := [family for family in spellings if len(family) > 1]:
        account.note("labels_merged", column=title, families=merged[:5])
    return Labels(title, names, recoded[cells.codes])


def labels_in(table: Table, column: int, rows: Bools) -> list[str]:
    """List some rows' labels as a manifest would name them."""
    return [*dict.fromkeys(t or BLANK for t in table.pick(column, np.flatnonzero(rows)).texts())]


def combined_codes(columns: Sequence[Ints]) -> Ints:
    """Number the combinations of several columns' codes, in order of appearance."""
    combined: Ints = pd.factorize(columns[0])[0]
    for codes in columns[1:]:
        combined = pd.factorize(combined * (codes.max(initial=0) + 1) + codes)[0]
    return combined


def unknown_label(key: str, wanted: str, column: str, names: Sequence[str]) -> str:
    known = [name for name in dict.fromkeys(names) if name]
    return (
        f"`{key}` names {quoted(wanted)}, which is not in {quoted(column)}."
        f"{did_you_mean(wanted, known[:5000])} It holds {listed(known) or 'nothing'}."
    )


def _starts_of_runs(table: Table, column: int) -> Ints | None:
    """Tell a column in which each label stands once, or once under each label to its left."""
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
