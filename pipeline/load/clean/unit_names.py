"""Units as people write them: which texts are units, and which are the same one."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SIMPLE = (
    r"(?:[kmunpf]|mc)?g|lbs?|oz|tons?|tonnes?"
    r"|(?:kilo|milli|micro)?(?:gram|lit(?:er|re)|met(?:er|re))s?"
    r"|[mudc]?l|m?gal|(?:[kcdmun]?m|ft|in|mi)\^?[23]?|feet|inch(?:es)?|miles?|ha|acres?"
    r"|[mun]?s|m?secs?|(?:milli)?seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?"
    r"|yrs?|years?|%|percent|[mun]?mol|[mu]?eq|[mu]?mhos?|[pn]?ci|m?bq|[mk]?v|[kmg]?wh?"
    r"|[kmgt]i?b(?:it|ps)?|bytes|[hkm]?pa|psi|mmhg|m?bar|cfs|mgd|mph|kcal|[km]j|[cfk]"
)
_UNMISTAKABLE = re.compile(
    rf"(?:{_SIMPLE}|cfu|mpn|#|no|count|col|cells|copies)(?: ?[a-z]\w{{0,4}})?"
    rf"/\d* ?(?:{_SIMPLE})(?:/\w+)?"
    r"|pp[mbt]v?|[nf]tu|fnu|deg[cf]|kelvin"
)
_CONCENTRATION = re.compile(r"[munp]?(g|mol|eq|ci|bq)/([mdu]?l|kg|g|m\^?3)|pp[mbt]v?|.+/100ml")
_BASIS = re.compile(
    r"(?i)(.+?)[\s,-]+\(?(as\s*.+?|of\s.+?|(?:dry|wet)(?:[\s-]*(?:weight|wt\.?|basis))?|[dw]w"
    r"|n|p|no3|po4|nh4|caco3)\)?"
)
_NO_UNIT = re.compile(
    r"|n/?a|nan|null|none|-+|unitless|dimensionless|nu"
    r"|s\.?u\.?|ph ?(units?)?|(std|standard) ?units?|std"
)
_SYNONYMS = {
    r"(deg(rees?)?\.? ?|[°º] ?)?c(el(sius)?)?": "degC",
    r"(deg(rees?)?\.? ?|[°º] ?)?f(ahrenheit)?": "degF",
    r"(deg(rees?)?\.? ?|[°º] ?)?k(elvin)?": "kelvin",
    r"percent(age)?( points?)?|per cent|pct": "%",
    "hrs": "hour",
    "mins": "minute",
    "secs": "second",
    "msecs?": "ms",
    "yrs": "year",
}
_SYMBOLS = {
    r"^([munp]g|pci|[mu]s|mpn|cfu)[_ ]?(l|kg|m3|cm|100ml)$": r"\1/\2",
    r"(?<=/100) ": "",
    r"mcg|micrograms?(?=/)": "ug",
    r"milligrams?(?=/)": "mg",
    r"nanograms?(?=/)": "ng",
    r"(?<=/)lit(er|re)$": "l",
    r"(?<=/)kilogram$": "kg",
    r"(?<=/)cubic met(er|re)": "m3",
    r"^micro(mhos?|siemens)(?=/)": "us",
    r"^parts/([mb])illion": r"pp\1",
}
# Laboratories write MG/L and MS/CM. Letter case is forgiven in these two lists alone.
_ANY_CASE = re.compile(
    rf"(?!mbq|mci)(?:{_CONCENTRATION.pattern})|[mud]?(s|mhos?)/c?m|[nf]tu|fnu|(cfu|mpn)(/\w+)?"
)
_EXACT_CASE = ("Mg/m3", "MS/m")  # the density of a soil and the conductivity of a metal
_NAME_IN_ANY_CASE = re.compile(
    r"(?i:[kun]?g|l|lbs?|oz|[ck]m[23]?|m[23]|ft[23]?|in|ha|cfs|mgd|mph|psi|gal|hrs?|min|sec|days?|yr"
    r"|feet|inch(es)?|miles?|acres?|kwh?|[hk]pa|mmhg|(kilo|milli|micro)?(gram|lit(er|re)"
    r"|met(er|re)|second)s?|minutes?|hours?|weeks?|months?|years?|watts?|volts?|bytes?"
    r"|bar|kcal)|M[GM]|mv"
)
_CASES = {
    r"\b([mudc]?)l\b": r"\1L",
    r"^([mud]?)(s|mhos?)(?=/c?m$)": r"\1S",
    r"^([pn]?)ci\b": r"\1Ci",
    r"^bq\b": "Bq",
    r"^mv$": "mV",
    r"^kw": "kW",
    r"(?<=^[hk])pa$": "Pa",
    r"^mmhg$": "mmHg",
}
# B is a byte and b a bit, but "kb" and "mb" are written for either.
_DATA = {
    r"^([kKMGT]i?[bB])ps$": r"\1/s",
    r"^([KMGT]i?|k(?=b/))b\b": r"\1bit",
    r"^K(?=B|bit)": "k",
}
_BRACKETED = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+)[)\]](?=(\W*$)?)")
_WITHIN_TITLE = re.compile(
    r"(?i)(?<![^\W_])([muµμnp]g)(?:[/_.]?|[_. ]per[_. ])(l|kg|m3)"
    r"(?![^\W_]|/|[_. ]*(per|d|day)(\b|_))"
)
# At the end of a name, these more often mean something else: a minimum, a country, a date.
_ALSO_WORDS = re.compile(
    r"[^g%]|in|min|mi|us|ns|pg|ha|ci|pa|wh|dl|cl|ml|fg|eq|bar|day|week|month|year|yr|hour|hr|ton|\w[23]"
)


class Unit(NamedTuple):
    name: str  # in Pint's spelling, where we know it; empty for no unit
    basis: str  # such as "dry" or "as N"

    @property
    def key(self) -> tuple[str, str]:
        """What all spellings of the unit share."""
        return self.name.replace(" ", "").replace("^", ""), self.basis.lower()


@lru_cache(maxsize=2**12)
def read_unit(text: str) -> Unit:
    """Return a unit in its standard spelling, apart from its basis.

    Letter case counts, except in concentrations, conductivities, counts and turbidity, and in
    names and symbols that have but one meaning.
    """
    name = " ".join(unicodedata.normalize("NFKC", text).split()).replace("μ", "u").replace("Μ", "u")
    basis = ""
    if not name.lower().startswith("deg") and (parts := _BASIS.fullmatch(name)):
        name, basis = parts[1], _basis(parts[2])
    name = re.sub(r"\s*/\s*|[ _]per[ _]", "/", name)
    name = re.sub(r"^(\w+)[ .·]([A-Za-z]+)[ ^]?[-−]1$", r"\1/\2", name)
    if weighed_as := re.fullmatch(r"([munp]?g)[ -]([A-Z][\w-]{0,6})(/\w+)", name):  # mg N/L
        name, basis = weighed_as[1] + weighed_as[3], basis or f"as {weighed_as[2]}"
    lower = _replaced(name.lower(), _SYMBOLS)
    if _NO_UNIT.fullmatch(lower):
        return Unit("", "")
    for pattern, standard in _SYNONYMS.items():
        if re.fullmatch(pattern, lower):
            return Unit(standard, basis)
    if _ANY_CASE.fullmatch(lower) and name.replace("^", "") not in _EXACT_CASE:
        return Unit(_replaced(lower, _CASES), basis)
    parts_of_ratio = (
        _replaced(part.lower(), _CASES) if _NAME_IN_ANY_CASE.fullmatch(part) else part
        for part in re.sub(r"(?<=/)[SHD]$", lambda time: time[0].lower(), name).split("/")
    )
    return Unit(_replaced("/".join(parts_of_ratio), _DATA), basis)


def unit_key(text: str) -> tuple[str, str]:
    return read_unit(text).key


def same_scale(one: str, other: str) -> bool:
    """Return whether two texts spell one unit, whatever their basis."""
    return unit_key(one)[0] == unit_key(other)[0]


def _replaced(name: str, replacements: dict[str, str]) -> str:
    for pattern, replacement in replacements.items():
        name = re.sub(pattern, replacement, name)
    return name


def is_unit(text: str) -> bool:
    return is_unmistakable(text) or bool(re.fullmatch(_SIMPLE, read_unit(text).name.lower()))


def is_unmistakable(text: str) -> bool:
    """Return whether a text can be nothing but a unit, unlike "m" or the size "M/L"."""
    names = (read_unit(text).name.lower(), _first_word(text))
    may_be_size = re.fullmatch(r"[A-Z](/[A-Z])?|[cfk]", text)
    return any(map(_UNMISTAKABLE.fullmatch, names)) and not may_be_size


def is_concentration(text: str) -> bool:
    return bool(_CONCENTRATION.fullmatch(_first_word(text)))


def unit_in_title(title: str) -> tuple[str, bool]:
    """Find the unit in "Lead (mg/L)", "lead_mg_l" or "latency_ms", and say if it is sure."""
    title = " ".join(title.split())
    for brackets in reversed([*_BRACKETED.finditer(title[:200])]):
        inner = [brackets[1].strip(), *(part.strip() for part in brackets[1].split(","))]
        is_last = brackets[2] is not None
        if found := next(filter(is_unit if is_last else is_unmistakable, inner), None):
            return found, len(found) > 1 or found == "%"
    tails = [title[gap.end() :].strip(" .") for gap in re.finditer(r"[\s_.,-]+", title)][-6:]
    for tail in tails:
        for unit in (tail, re.sub(r"[\s_.]+(per[\s_.]+)?", "/", tail, count=1)):
            is_whole = " " not in read_unit(unit).name
            if is_whole and (is_concentration(unit) or (unit == tail and is_unmistakable(unit))):
                return unit, True
    if within := _WITHIN_TITLE.search(title):
        return f"{within[1]}/{within[2]}", True
    if tails and is_unit(tails[-1]) and not _ALSO_WORDS.fullmatch(tails[-1].lower()):
        return tails[-1], tails[-1][-1] in "bB"  # a size in bytes must not be relabelled
    return "", False


def _first_word(text: str) -> str:
    """Drop the conditions from a unit such as "ug/m3 LC" or "uS/cm @25C"."""
    return read_unit(text).name.lower().partition(" ")[0] if len(text) < 40 else ""


def _basis(text: str) -> str:
    if text.lower().startswith(("as", "of ")):
        return f"{text[:2]} {text[2:].strip()}"
    return {"d": "dry", "w": "wet"}.get(text[0].lower(), f"as {text}")
