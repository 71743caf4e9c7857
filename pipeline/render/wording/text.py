"""Small tools of English, which know nothing of results."""

import re
from collections.abc import Iterable, Sequence

from .controls import CONTROLS

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_CURRENCIES = ("$", "£", "€", "¥", "₹")


def printable(text: str) -> str:
    return CONTROLS.sub(" ", text)


def shortened(text: str, most: int = 100) -> str:
    """Keep both ends, since labels that start alike often differ at the end."""
    return text if len(text) <= most else f"{text[: most - 21]}…{text[-20:]}"


def is_number(label: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+(\.\d*)?|\.\d+)", label) is not None


def is_money(unit: str) -> bool:
    return unit.partition(" ")[0] in _CURRENCIES


def with_unit(number: str, unit: str | None) -> str:
    """ "4.2 mg/kg", "12%", "−$1.12", "$3 per visit"."""
    if not unit:
        return number
    if is_money(unit):
        return re.sub(r"(?<![\d.,])(?<!×\xa0)(?=\d)", unit[0], number) + unit[1:]
    return number + unit if unit[0] == "%" or unit == "°" else f"{number}\xa0{unit}"


def titled(name: str, unit: str | None) -> str:
    if not unit:
        return name
    return f"{name}, in {unit}" if "(" in unit else f"{name} ({unit})"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some_of(count: int, total: int, noun: str) -> str:
    """Start a sentence on some of a number of things, as far as its verb: "2 of 9 values are"."""
    if total == 1:
        return f"The only {noun} is" if count else f"The only {noun} is not"
    if count == total:
        return f"Both {noun}s are" if total == 2 else f"All {total:,} {noun}s are"
    return f"{f'{count:,}' if count else 'None'} of the {total:,} {noun}s {are(count or 1)}"


def are(count: int) -> str:
    return "is" if count == 1 else "are"


def listed(items: Iterable[str], link: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {link} {last}" if others else last


def first_few(names: Sequence[str], most: int = 4, total: int = 0) -> str:
    """List the names, or the first of them. They may be the first of a larger `total`."""
    if (total := total or len(names)) <= most:
        return listed(names)
    return listed([*names[: most - 1], f"{total - most + 1:,} more"])


def sentences(*parts: str | None) -> str:
    """Join those that say something."""
    return " ".join(filter(None, parts))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_sentence(label: str) -> str:
    """Lower an ordinary first word, but not a symbol or an acronym such as Pb, PM10 or NaCl."""
    word, *others = label.split(" ")
    ordinary = len(word) > 2 and word.isalpha() and word[1:].islower()
    proper = any(other[:1].isupper() and other[1:].islower() for other in others)
    return label[0].lower() + label[1:] if ordinary and not proper else label


def date(iso: str) -> str:
    """Write "2031-03-02", or a time on that day, as "2 March 2031"."""
    return day(*map(int, iso[:10].split("-")))


def day(year: int, month: int, number: int) -> str:
    """Write a date in English, whatever the locale."""
    return f"{number} {MONTHS[month - 1]} {year}"
