"""Small tools of English, which know nothing of results."""

import re
from collections.abc import Iterable, Sequence

from .controls import CONTROLS

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# Only these are given a plural. Any other title may be no noun, or not English.
_NOUNS = frozenset(
    """agent airline airport analyte answer area arm basin batch beach borehole branch brand
    building campaign carrier category centre center channel chemical city class clinic cohort
    company compound condition contaminant country county crop customer department depot depth
    device diet district division dose endpoint facility factory farm feed field group
    hospital instrument lab laboratory lake line location lot machine market material measure
    metal method metric model month office operator origin outfall parameter plant platform plot
    point pollutant product province question region river route school season sector segment
    sensor service shift shop site source state station store stream substance supplier team
    town treatment type unit variant variety vendor version village ward warehouse well year
    zone""".split()  # noqa: SIM905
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
    """Give "4.2 mg/kg", "12%", "−$1.12" or "$3 per visit"; without a number, nothing."""
    if not (unit and number):
        return number
    if is_money(unit):
        return re.sub(r"(?<![\d.,])(?<!×\xa0)(?=\d)", unit[0], number) + unit[1:]
    if number.lstrip("+−") == "1" and unit in ("points", "percentage points"):
        unit = unit.removesuffix("s")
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
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]  # pH stays


def quoted(text: str) -> str:
    return f"“{text}”"


def readable(title: str) -> str:
    """Part the words of a column's title: "Exposure_area", "siteName". "pH" stays as it is."""
    parted = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda found: f" {found[0].lower()}", title)
    separators = r"_+|(?<=[^\W\d])\.(?=[^\W\d])|(?<=[a-z]{2})(?=ID$)"
    return re.sub(separators, " ", parted).strip() or title


def heading(title: str) -> str:
    words = readable(title)
    return capital(words) if words.partition(" ")[0].islower() else words


def in_words(title: str) -> str:
    """Give a column's title as it stands inside a heading: "depot" for "Depot_ID"."""
    return _noun(title) or readable(title)


def plural_of(titles: Sequence[str], otherwise: str = "groups") -> str:
    """Name the groups of these columns: "depots", if there is one and it is a known noun."""
    if len(titles) != 1 or not (noun := _noun(titles[0])):
        return otherwise
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "ch")) else "s")


def _noun(title: str) -> str:
    words = re.sub(r" (id|identifier|name|code|no|number)$", "", readable(title).lower())
    is_known = words.rpartition(" ")[2] in _NOUNS and re.fullmatch("[a-z]+( [a-z]+)?", words)
    return words if is_known else ""


def dates(first: str, last: str) -> str:
    """Write a stretch of days: "7 to 13 April 2031"."""
    start, end = date(first).split(), date(last).split()
    shared = 0 if start[2] != end[2] else 1 if start[1] != end[1] else 2
    return date(last) if start == end else " ".join([*start[: 3 - shared], "to", *end])


def date(iso: str) -> str:
    """Write "2031-03-02", or a time on that day, as "2 March 2031", whatever the locale."""
    year, month, day = map(int, iso[:10].split("-"))
    return f"{day} {MONTHS[month - 1]} {year}"
