"""From the rows below a header to a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...manifest.labels import label_of
from ...model.samples import Ints
from ..notation import is_blank, is_comment, is_measurement
from .caps import MAX_COLUMNS, check_count
from .table import Record, Table, is_empty


@dataclass(frozen=True)
class Outline:
    """The header, and what a row must look like to stand under it."""

    header: list[str]
    first_row: int
    least: int  # the fewest cells that a row may have
    above: Sequence[Record] = ()

    @classmethod
    def at(cls, head: Sequence[Record], position: int | None, separator: str | None) -> Self:
        if position is None:
            return cls([""] * max(map(len, head)), 1, 1)
        header = [label_of(cell).strip() for cell in head[position]]
        check_count(len(header), MAX_COLUMNS, "columns")
        body = [record for record in head[position + 1 :] if not is_empty(record)]
        # Digits under no name are what unquoted decimal commas leave behind.
        while separator == "," and not header[-1] and _holds_only_digits(body, len(header) - 1):
            header.pop()
        least = len(header)
        while least > 1 and not (separator or "").startswith(" ") and _optional(body, least - 1):
            least -= 1
        return cls(header, position + 2, least, head[:position])

    def fits(self, record: Record) -> bool:
        if len(record) < len(self.header):
            return len(record) >= self.least and not is_comment(record[0])
        return is_empty(record[len(self.header) :])

    def table(self, frame: pd.DataFrame, rows: Ints) -> Table:
        """Put the header over the rows, and drop the empty ones."""
        reading = {"header row": str(self.first_row - 1) if self.first_row > 1 else "none"}
        table = Table(self.header, frame, rows, reading, above=self.above)
        empty = np.ones(len(rows), np.bool_)
        for column in table.numbers_first():
            if empty.any():
                cells = table.columns[column]
                is_text = cells.dtype.kind == "O"
                empty &= table.search(column, _are_blank) if is_text else cells.isna().to_numpy()
        if empty.any() and self._single:
            empty &= np.logical_and.accumulate(empty) | np.logical_and.accumulate(empty[::-1])[::-1]
        return table.take(~empty)

    @property
    def _single(self) -> bool:
        """With one column, an empty line among the values is an empty cell."""
        return sum(map(bool, self.header)) <= 1 and (len(self.header) == 1 or self.first_row == 1)


def _are_blank(texts: Any) -> Any:
    return pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts))


def _optional(body: Sequence[Record], column: int) -> bool:
    """Tell a last column that rows may stop short of: remarks, or one that is often empty.

    Where it always holds a number, a short row more likely lost a cell further to the left.
    """
    cells = [record[column] for record in body if len(record) > column]
    return any(map(is_blank, cells)) or not any(map(is_measurement, cells))


def _holds_only_digits(body: Sequence[Record], column: int) -> bool:
    cells = [label_of(record[column]) for record in body if len(record) > column]
    return "".join(cells).isdigit()
