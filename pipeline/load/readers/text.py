"""Delimited text: its encoding, its separator and its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ...errors import DataError
from ...manifest.decoding import encoding_of
from ...manifest.source import SEPARATORS
from ..caps import HEAD_ROWS, MAX_ROW_BYTES, MAX_ROWS, check_count
from ..extent.crosstab import unpivot
from ..extent.header import Header, Outline, Wanted, find_header, joined_titles
from ..notation import is_blank, is_comment, quoted
from ..table import Record, Table, filled
from .delimited import count_lines, read_rows

_NONE = "\x1f"  # a separator that no file uses, for a single column
_SPACE, _ALIGNED = " ", "  "
_TRIED = ("\t", ";", "|", ",", _ALIGNED, _SPACE, _NONE)  # the first wins a tie
_NAMES = {character: name for name, character in SEPARATORS.items()} | {
    _NONE: "none (one column)",
    _ALIGNED: "two or more spaces",
}
_SPELLINGS = {"ascii": "UTF-8", "utf-8-sig": "UTF-8", "windows-1252": "Windows-1252"}
_HEAD_BYTES = 2**21


class EncodingError(DataError):
    """The text is not in the encoding that was given or found."""


class TextFile:
    def __init__(self, content: bytes, encoding: str | None) -> None:
        self.content, self.encoding = _as_utf8(content, encoding)
        if len(self.content) > MAX_ROWS and count_lines(self.content, every=8) > MAX_ROWS / 16:
            check_count(count_lines(self.content) - 1, MAX_ROWS, "rows")
        self._start = self.content[:_HEAD_BYTES]
        self._heads: dict[tuple[str, int], list[Record]] = {}
        self._tables: dict[tuple[str, tuple[int, ...], bool], Table] = {}

    def table(self, wanted: Wanted, separator: str | None, decimal: str | None) -> Table:
        if wanted.extent.crosstab:
            separator = separator or self._most_regular()
            grid = list(_records(self.content, separator))
            return self._described(unpivot(grid, wanted), separator)
        separator, header = self._dialect(wanted, separator)
        head = self._head(separator, wanted.depth)
        if not header.positions and decimal is None and not wanted.extent.header:
            _check_single(head)
        outline = Outline.at(head, header.positions, separator)
        to_end = wanted.extent.rows is None or wanted.extent.rows.last is None
        key, numeric = (separator, header.positions, to_end), []
        # Between commas, a point is the decimal mark whatever the other cells say.
        is_named = wanted.column and header.names_found > len(wanted.others)
        if is_named and separator in (",", _NONE) and decimal != ",":
            numeric = wanted.measured(outline.header)
        if key not in self._tables:
            self._tables[key] = self._parse(separator, outline, numeric, to_end)
        elif any(
            own.dtype.kind == "f" and at not in numeric
            for at, own in enumerate(self._tables[key].columns)
        ):  # another dataset may need them as labels
            self._tables[key] = self._parse(separator, outline, [], to_end)
        return self._tables[key]

    def grid(self) -> list[Record]:
        """Give the first rows, before it is known which is the header."""
        return self._head(self._most_regular(), HEAD_ROWS)

    def _most_regular(self) -> str:
        """Find the separator that splits the most rows into the same number of cells."""

        def regularity(separator: str) -> int:
            widths = Counter(map(len, self._head(separator, HEAD_ROWS)))
            return max((rows for width, rows in widths.items() if width > 1), default=0)

        return max(_TRIED[:4], key=regularity)

    def _dialect(self, wanted: Wanted, given: str | None) -> tuple[str, Header]:
        dialects: list[tuple[str, Header]] = []
        for separator in [given, _NONE] if given else _TRIED:
            if separator == _ALIGNED and any(_is_sound(header, wanted) for _, header in dialects):
                break  # spaces are a last resort: they would close up the empty cells of a TSV
            if separator != _NONE and separator.strip(" ").encode() not in self._start:
                continue
            head = self._head(separator, wanted.depth)
            header = find_header(head, wanted)
            if header is None:
                continue
            width = len(joined_titles(head, header.positions)) if header.positions else 1
            width = len(head[0]) if wanted.extent.header == (0,) else width
            # Any title or two-word name can be split at its spaces.
            loose = separator in (_SPACE, _ALIGNED) and not given and not _is_regular(head, header)
            if separator == _NONE or (width > 1 and not loose):
                dialects.append((separator, header))
        if not dialects:
            raise DataError(
                "No header row was found. Give the number of its row, as in header = 1; or set"
                ' header = 0 if there is none, and call the columns "column 1" and so on.'
            )
        return max(dialects, key=lambda d: (d[1].names_found, d[1].fit + d[1].numeric))

    def _head(self, separator: str, depth: int) -> list[Record]:
        if (separator, depth) not in self._heads:
            start = self.content if depth > 2 * HEAD_ROWS else self._start
            head: list[Record] = list(islice(_records(start, separator), depth))
            self._heads[separator, depth] = _with_row_names(head, start, separator)
        return self._heads[separator, depth]

    def _parse(self, separator: str, outline: Outline, numeric: list[int], to_end: bool) -> Table:
        content, delimiter = self.content, separator
        if separator in (_SPACE, _ALIGNED) or f'{separator} "'.encode() in self._start:
            content, delimiter = _unpadded(content, separator), _NONE
        return self._described(read_rows(content, delimiter, outline, numeric, to_end), separator)

    def _described(self, table: Table, separator: str) -> Table:
        check_count(len(table.rows), MAX_ROWS, "rows")
        reading = {"encoding": self.encoding, "separator": _NAMES.get(separator, separator)}
        shown = None if separator == _NONE else separator
        return replace(table, reading=reading | table.reading, separator=shown)


def _as_utf8(content: bytes, given: str | None) -> tuple[bytes, str]:
    """Return the text in UTF-8 with Unix line endings, and the name of its own encoding."""
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS programs
    encoding = given or encoding_of(content)
    if encoding is None:
        raise DataError(
            "It is neither text nor a workbook nor Parquet. Save it as CSV or xlsx or, if it is"
            " text, give its `encoding`."
        )
    if given or encoding != "ascii":
        try:
            content = content.decode(encoding).lstrip("\ufeff").encode()
        except UnicodeError as error:
            row = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise EncodingError(
                f"The text in row {row} is not valid {encoding}. Give the right `encoding`, or"
                " save the file as UTF-8."
            ) from None
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content or content.isspace():
        raise DataError("The file is empty. Export the data again.")
    return content, _SPELLINGS.get(encoding.lower(), encoding.upper())


def _records(content: bytes, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(content), "utf-8", "replace", "\n")
    if separator == _ALIGNED:
        lines, separator = (re.sub(r"\s{2,}|\t", _NONE, line.strip()) for line in lines), _NONE
    elif separator == _SPACE:
        lines = (re.sub(r"^# +", "#", line.strip().replace("\t", " ")) + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _unpadded(content: bytes, separator: str) -> bytes:
    """Write the rows again without the spaces around their cells, which Arrow cannot skip."""
    text = io.StringIO()
    try:
        csv.writer(text, delimiter=_NONE, lineterminator="\n").writerows(
            _records(content, separator)
        )
    except csv.Error as error:
        raise DataError(f'A quote (") is not closed ({error}). Close or remove it.') from None
    return text.getvalue().encode()


def _with_row_names(head: list[Record], start: bytes, separator: str) -> list[Record]:
    """Complete the header of R's write.table, which has no cell over the names of the rows."""
    places = [at for at, record in enumerate(head) if record and not is_comment(record[0])]
    header, *body = [head[at] for at in places] or [[]]
    names = {str(record[0]) for record in body if len(record) == len(header) + 1}
    if len(names) == len(body) > 1 and not all(is_blank(record[-1]) for record in body):
        numbered = separator != "," and all(name.isdigit() for name in names)
        if numbered or all(f'\n"{record[0]}"'.encode() in start for record in body[:3]):
            head[places[0]] = ["", *header]
    return head


def _is_sound(header: Header, wanted: Wanted) -> bool:
    named = header.names_found == (wanted.column is not None) + len(wanted.others)
    return named and header.fit >= 0.9 and header.numeric > 0


def _is_regular(head: list[Record], header: Header) -> bool:
    widths = [len(record) for record in head[max(header.positions, default=0) :] if record][:30]
    alike = sum(width - widths[0] in (0, 1) for width in widths[1:])
    return header.numeric > 0 and 2 * alike >= len(widths)


def _check_single(head: list[Record]) -> None:
    """Without a header, "3,14" may be one number or two, and so may "100 250"."""
    texts = [str(cell).strip() for record in head for cell in filled(record)]
    pairs = all(re.fullmatch(r"-?\d+,(0|[1-9]\d*)|\d{1,3}( \d{3})+", text) for text in texts)
    if pairs:
        raise DataError(
            f"There is no header, and a line such as {quoted(texts[0])} may be one number or two."
            ' Add a header row or, if each line is one number, set decimal = "," or ".".'
        )
