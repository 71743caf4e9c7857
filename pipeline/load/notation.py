"""What one cell says: a number, a non-detect, a gap, or something that cannot be used."""

import math
import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ..model.names import folded, label_of

Cell: TypeAlias = str | float  # a float where the file itself stores a number


class Kind(IntEnum):
    NUMBER = 0
    MISSING = 1
    BELOW = 2  # a non-detect, with or without its limit
    ABOVE = 3
    REJECTED = 4
    TEXT = 5


QUALIFIED = (Kind.BELOW, Kind.ABOVE, Kind.REJECTED)


class Entry(NamedTuple):
    """A cell's value under each decimal mark; NaN where it is no number under that mark."""

    kind: Kind
    with_point: float = math.nan
    with_comma: float = math.nan
    symbol: str = ""  # a percent or currency sign

    @property
    def has_digits(self) -> bool:
        return not (math.isnan(self.with_point) and math.isnan(self.with_comma))

    def value(self, mark: str | None) -> float:
        return self.with_comma if mark == "," else self.with_point


_MISSING = re.compile(
    r"|n/?a|n\.a\.?|<na>|[-+]?nan|null|none|missing|\\n|[-–—−]+|\.{1,3}|…|\?|n/?s|nodata"
    r"|not(available|applicable|sampled|measured|analy[sz]ed|tested|recorded)"
)
_LIMIT_NAME = r"(?:m?[dr]l|p?ql|l?lo[dqr]|mql|l?lq)"
_NON_DETECT = (
    rf"n\.?/?d\.?|b\.?d\.?l\.?|(?:<?b|<|below)\s*{_LIMIT_NAME}|u|undetected"
    r"|no[nt][- ]?detect(?:ed)?|below (?:the )?(?:detection|reporting|quanti\w+)(?: limit)?"
)
_BARE_NON_DETECT = re.compile(_NON_DETECT, re.IGNORECASE)
_BARE_OVERRANGE = re.compile(
    r"(?i)tntc|too numerous( to count)?|(>|above) ?(u?lo?q|u?[qd]l|range)|over ?range"
)
_LIMIT_AFTER_WORD = re.compile(
    rf"(?i)(?:{_NON_DETECT})\s*(?:at|@)?\s*[(\[]?\s*<?\s*([\d.,][^()\[\]]*)[)\]]?"
)
_CURRENCY = "[$€£¥₹]"
_DECORATED = re.compile(
    rf"(?P<bound><=?|>=?|[≤≥]|)\s*(?P<sign>[-+]?)(?P<before>{_CURRENCY}?)\s*"
    rf"(?P<digits>[-+]?[\d.,][\d.,'’ ]*(?:[eE][-+]?\d+)?)\s*(?P<after>%|{_CURRENCY}|)\s*"
    r"(?P<flag>[Uu][JjB*]?|[JB]U|ND|[Jj][-+B*]?|BJ|U?R|)"
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("−–‐‑‒－", "-")
    | dict.fromkeys("\u00a0\u202f\u2009", " ")
    | dict.fromkeys("\ufeff\u200b\u200e\u200f")
    | {chr(0xFEE0 + ord(char)): char for char in "0123456789.,+%<>"}  # full-width forms
)
_FORCED_TEXT = re.compile(r"'(.+?)'?|=\"(.*)\"")  # how spreadsheets are made to keep a text
# How accounts write a negative. Bare brackets are left out: laboratories mean "estimated".
_DEBIT = re.compile(rf"({_CURRENCY}? ?\d[\d.,' ]*[.,]\d+)-|(?=.*{_CURRENCY})(.? ?)\(([^-()]+)\)")
_ERROR = re.compile(r"#(N/A|NV|N/D|DIV/0!|[A-ZÄÖÜ_¡¿ ]+[!?]|#+)|Err:\d+")
_COMMENT = re.compile(r"#(?!\d)|//|[-=_`]{3,}$")
_PLAIN = re.compile(r"-?\d{1,99}(\.\d+)?")


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{other}'’ ])\d{{3}}(?:\1\d{{3}})*"
    lakhs = rf"[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}" if other == "," else grouped
    fraction = rf"(?:[{mark}]\d*)?"
    plain = rf"(?:\d+{fraction}|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"[-+]?(?:{plain}|(?:{grouped}|{lakhs}){fraction})")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("", "", ",'’ "),
    ",": str.maketrans(",", ".", ".'’ "),
}
_LONGEST_NUMBER = 400


@lru_cache(maxsize=2**14)
def read_cell(cell: Cell) -> Entry:
    """Return what a cell says, under either decimal mark."""
    if not isinstance(cell, str):
        if math.isfinite(cell):
            return Entry(Kind.NUMBER, cell, cell)
        return Entry(Kind.MISSING if math.isnan(cell) else Kind.TEXT)
    if _PLAIN.fullmatch(cell):
        return Entry(Kind.NUMBER, float(cell), _number(cell, ","))
    text = " ".join(cell.translate(_TYPOGRAPHY).split())
    if len(text) > _LONGEST_NUMBER:
        return Entry(Kind.TEXT)
    if forced := _FORCED_TEXT.fullmatch(text):
        text = forced[1] or forced[2]
    if debit := _DEBIT.fullmatch(text):
        text = "-" + "".join(debit.groups(""))
    if parts := _DECORATED.fullmatch(text):
        entry = _decorated(parts)
        if entry.kind != Kind.TEXT:
            return entry
    if _MISSING.fullmatch(folded(text)):
        return Entry(Kind.MISSING)
    if _BARE_NON_DETECT.fullmatch(text):
        return Entry(Kind.BELOW)
    if _BARE_OVERRANGE.fullmatch(text):
        return Entry(Kind.ABOVE)
    if limit := _LIMIT_AFTER_WORD.fullmatch(text):
        return _entry(Kind.BELOW, limit[1].strip())
    return Entry(Kind.TEXT)


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def is_measurement(cell: Cell) -> bool:
    return read_cell(cell).kind not in (Kind.MISSING, Kind.TEXT)


def is_datum(cell: Cell) -> bool:
    """Return whether a cell is a measurement, a date or a time of day."""
    return is_measurement(cell) or bool(re.match(r"\s*\d+([-/.:])\w+\1\d", label_of(cell)))


def label_word(cell: Cell) -> str:
    """Spell a label such as "TOTAL:" for a match with the words that are known."""
    return " ".join(label_of(cell).casefold().split()).strip("#:.*= ")


def is_error(cell: Cell) -> bool:
    """Return whether a cell is a spreadsheet's error value, such as #DIV/0!."""
    return isinstance(cell, str) and _ERROR.fullmatch(cell.strip()) is not None


def is_comment(cell: Cell) -> bool:
    return _COMMENT.match(str(cell).strip()) is not None and not is_error(cell)


def quoted(cell: Cell) -> str:
    """Show a cell in a message: short, on one line, and harmless to a terminal."""
    text = " ".join(label_of(cell).split())
    text = text if len(text) <= 60 else f"{text[:57]}..."
    return '"' + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text) + '"'


def listed(cells: list[str], most: int = 12) -> str:
    more = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return ", ".join(map(quoted, cells[:most])) + more


def _decorated(parts: re.Match[str]) -> Entry:
    flag = parts["flag"].upper()
    if "R" in flag:
        kind = Kind.REJECTED
    elif parts["bound"].startswith((">", "≥")):
        kind = Kind.ABOVE
    elif parts["bound"] or "U" in flag or flag == "ND":
        kind = Kind.BELOW
    else:
        kind = Kind.NUMBER
    return _entry(kind, parts["sign"] + parts["digits"].strip(), parts["before"] + parts["after"])


def _entry(kind: Kind, digits: str, symbol: str = "") -> Entry:
    entry = Entry(kind, _number(digits, "."), _number(digits, ","), symbol)
    return entry if entry.has_digits else Entry(Kind.TEXT)


def _number(digits: str, mark: str) -> float:
    if _NUMBER[mark].fullmatch(digits) is None:
        return math.nan
    value = float(digits.translate(_TO_PYTHON[mark]))
    return value if math.isfinite(value) else math.nan
