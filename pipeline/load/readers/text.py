"""Delimited text: its encoding, its separator and its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ...errors import DataError
from ...manifest.source_keys import SEPARATORS
from ..caps import HEAD_ROWS, MAX_ROW_BYTES, MAX_ROWS, check_count
from ..extent.crosstab import unpivot
from ..extent.header import Header, TableSpec, find_header
from ..extent.rows import data_rows
from ..notation import is_blank, is_comment, quoted
from ..table import Record, Table, filled
from .delimited import count_lines, read_rows
from .files import explaining

_NONE = "\x1f"  # a separator that no file uses, for a single column
_SPACE, _ALIGNED = " ", "  "
_DELIMITERS = ("\t", ";", "|", ",")  # the first wins a tie
_NAMES = {character: name for name, character in SEPARATORS.items()}
_NAMES |= {_NONE: "none (one column)", _ALIGNED: "two or more spaces"}
HEAD_BYTES = 2**21


class TextFile:
    """Text in UTF-8 with Unix line endings. `encoding` is the one that it was saved in."""

    def __init__(self, content: bytes, encoding: str) -> None:
        if len(content) > MAX_ROWS and count_lines(content, every=8) > MAX_ROWS / 16:
            check_count(count_lines(content) - 1, MAX_ROWS, "rows")
        self._content, self._start, self._encoding = content, content[:HEAD_BYTES], encoding
        self._parsed: dict[tuple[object, ...], Table] = {}

    def tables(self, spec: TableSpec) -> list[Table]:
        if spec.keys.crosstab:
            separator = spec.keys.separator or self._most_regular()
            grid = list(_records(self._content, separator))
            return [self._described(unpivot(grid, spec), separator)]
        separator, header = self._separator_and_header(spec)
        if not header.positions and spec.keys.decimal is None and not spec.keys.header:
            _check_one_number_a_line(header.body)
        return [data_rows(self._rows(separator, header, spec), header, spec)]

    def _rows(self, separator: str, header: Header, spec: TableSpec) -> Table:
        """Parse the file, or find it parsed for an earlier dataset."""
        # Between commas, a point is the decimal mark whatever the other cells say.
        has_points = separator in (",", _NONE) and spec.keys.decimal != ","
        is_known = spec.column or (spec.finds_column and len(header.titles) == 1)
        has_numbers = has_points and is_known and _has_all_names(header, spec)
        numeric = spec.measured(header.titles) if has_numbers else []
        to_end = spec.keys.rows is None or spec.keys.rows.last is None
        key = (separator, header.positions, to_end)
        if table := self._parsed.get(key):
            if all(cells.dtype == "str" or at in numeric for at, cells in enumerate(table.columns)):
                return table
            numeric = []  # what one dataset has read as numbers, another may need as labels
        is_padded = separator in (_SPACE, _ALIGNED) or f'{separator} "'.encode() in self._start
        content = _unpadded(self._content, separator) if is_padded else self._content
        table = read_rows(content, separator[0], header, numeric, to_end)
        self._parsed[key] = self._described(table, separator)
        return self._parsed[key]

    def grid(self) -> list[Record]:
        """Give the first rows, before it is known which is the header."""
        return self._head(self._most_regular(), HEAD_ROWS)

    def _most_regular(self) -> str:
        """Find the separator that splits the most rows into the same number of cells."""

        def regularity(separator: str) -> int:
            widths = Counter(map(len, self._head(separator, HEAD_ROWS)))
            return max((rows for width, rows in widths.items() if width > 1), default=0)

        return max(_DELIMITERS, key=regularity)

    def _separator_and_header(self, spec: TableSpec) -> tuple[str, Header]:
        """Choose the separator under which the header has most names, and then suits most rows."""
        given = spec.keys.separator
        found: dict[str, Header] = {}
        for separator in [given, _NONE] if given else (*_DELIMITERS, _ALIGNED, _SPACE, _NONE):
            if separator == _ALIGNED and any(_is_sound(each, spec) for each in found.values()):
                break  # spaces are a last resort: they would close up the empty cells of a TSV
            if separator in _DELIMITERS and separator.encode() not in self._start:
                continue
            head = self._head(separator, spec.depth)
            if (header := find_header(head, spec)) is None:
                continue
            is_split = len(header.titles) > 1 and bool(header.positions or spec.keys.header)
            is_prose = separator in (_SPACE, _ALIGNED) and not (given or _is_regular(head, header))
            if separator == _NONE or (is_split and not is_prose):
                found[separator] = header
        if not found:
            raise DataError(
                "No header row was found. Give the number of its row, as in header = 1; or set"
                ' header = 0 if there is none, and call the columns "column 1" and so on.'
            )
        return max(found.items(), key=lambda f: (f[1].names_found, f[1].fit + f[1].numeric))

    def _head(self, separator: str, depth: int) -> list[Record]:
        start = self._content if depth > 2 * HEAD_ROWS else self._start
        head: list[Record] = list(islice(_records(start, separator), depth))
        return _with_row_names(head, start, separator)

    def _described(self, table: Table, separator: str) -> Table:
        check_count(len(table.rows), MAX_ROWS, "rows")
        reading = {"encoding": self._encoding, "separator": _NAMES.get(separator, separator)}
        shown = None if separator == _NONE else separator
        return replace(table, reading=reading | table.reading, separator=shown)


def _records(content: bytes, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(content), "utf-8", "replace")
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}|\t", _NONE, line.strip()) for line in lines), _NONE
    elif separator == _SPACE:
        lines = (re.sub(r"^# +", "#", line.strip().replace("\t", " ")) + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _unpadded(content: bytes, separator: str) -> bytes:
    """Write the rows again without the spaces around their cells, which Arrow cannot skip."""
    writer = csv.writer(text := io.StringIO(), delimiter=separator[0], lineterminator="\n")
    with explaining('A quote (") is not closed', "Close or remove it."):
        writer.writerows(_records(content, separator))
    return text.getvalue().encode()


def _with_row_names(head: list[Record], start: bytes, separator: str) -> list[Record]:
    """Complete the header of R's write.table, which has no cell over the names of the rows."""
    records = (record for record in head if record and not is_comment(record[0]))
    header, *body = list(islice(records, 30)) or [[]]
    names = {str(record[0]) for record in body if len(record) == len(header) + 1}
    if len(names) == len(body) > 1 and not all(is_blank(record[-1]) for record in body):
        numbered = separator != "," and all(name.isdigit() for name in names)
        if numbered or all(f'\n"{record[0]}"'.encode() in start for record in body[:3]):
            head[head.index(header)] = ["", *header]
    return head


def _has_all_names(header: Header, spec: TableSpec) -> bool:
    return header.names_found == (spec.column is not None) + len(spec.others)


def _is_sound(header: Header, spec: TableSpec) -> bool:
    return _has_all_names(header, spec) and header.fit >= 0.9 and header.numeric > 0


def _is_regular(head: list[Record], header: Header) -> bool:
    """Tell a table from sentences, which can be split at their spaces too."""
    widths = [len(record) for record in head[max(header.positions, default=0) :] if record][:30]
    alike = sum(width - widths[0] in (0, 1) for width in widths[1:])
    return header.numeric > 0 and 2 * alike >= len(widths)


def _check_one_number_a_line(head: Iterable[Record]) -> None:
    """Without a header, "3,14" may be one number or two, and so may "100 250"."""
    texts = [str(cell).strip() for record in head for cell in filled(record)]
    if all(re.fullmatch(r"-?\d+,(0|[1-9]\d*)|\d{1,3}( \d{3})+", text) for text in texts):
        raise DataError(
            f"There is no header, and a line such as {quoted(texts[0])} may be one number or two."
            ' Add a header row or, if each line is one number, set decimal = "," or ".".'
        )
