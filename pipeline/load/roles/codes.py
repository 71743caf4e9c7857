"""What laboratories' codes say: qualifiers, yes and no, and the types of sample."""

import re
from functools import lru_cache

from ...model.names import folded
from ..notation import QUALIFIED, Kind, read_cell

YES = frozenset({"1", "y", "yes", "t", "true"})
NO = frozenset({"0", "n", "no", "f", "false"})
TICKS = frozenset({"x", "*", "-1"})  # a yes, in some hands and databases
DETECT_WORDS = YES | {"d", "detect", "detected", "="}

# In order of precedence.
_CODES = {
    Kind.REJECTED: re.compile(r"[BJU]?R[BJU]?"),
    Kind.BELOW: re.compile(
        r"(?!DUP|UNK|UNC|UDQ|UDL|UV)([BCDEHJMNPQT]{0,2}U[BDEHJMNPQT]{0,2}|U[A-Z]{1,2})\d?"
        r"|ND|[<≤]=?|LT|K|DL|B(M?DL|RL|P?QL|LO[DQ])"
    ),
    Kind.ABOVE: re.compile(r"[>≥]=?|GT"),
}
_DETECT_CODE = re.compile(r"[A-FHIJMNPQSTV]{1,3}\d?|=|DNQ|EQ")
_PHRASES = {
    Kind.REJECTED: re.compile(r"rej(ect(ed)?)?|invalid|unusable|omit(ted)?"),
    Kind.BELOW: re.compile(
        r"no[nt].?detect(ed)?( (at|above) .*)?|less than|left.?censored|&lt;?"
        r"|(below|less than|<) ?(the )?(\w+ )?(detection|reporting|quanti\w+)( limit| level)?"
    ),
    Kind.ABOVE: re.compile(r"greater than|(above|over) (the )?(\w+ )?(range|quanti\w+ limit)"),
    Kind.NUMBER: re.compile(
        r"detect(ed)?|estimated?|equals?( to)?|ok|good|valid|accepted|approved|provisional|final"
    ),
}
# Codes that hardly occur but as qualifiers, unlike M or N.
TYPICAL_CODE = re.compile(r"(?i)[<>≤≥]=?|=|[UJBDE][JB]?[-+*]?|[JB]U|U?R|ND|DNQ|NR|EQ|[LG]T")
STANDARD_CODE = re.compile(r"[<>≤≥]=?|=|EQ|[LG]T|UJ?|J[-+]?|ND|R|BL[OQ]Q?|BDL")
SIGN = re.compile(r"([A-Z]?\W)?[<>≤≥]=?\W?[A-Za-z]{0,4}|BDL")
SPEAKS_OF_NON_DETECT = re.compile(
    r"(?i)\b(no[nt].?detect|undetected"
    r"|(below|under|less than) (the )?((\w+ )?(detection|reporting|quanti)|limit$))"
)
# Some agencies number their reasons to reject; some laboratories use the same for mere remarks.
MAY_REJECT = re.compile(r"\bR[A-Z]?\d")
UNQUANTIFIED = re.compile(r"(?i)DNQ|TR|trace|M|present")

# Blanks, spikes, standards and duplicates. A column of sample types has short codes for them too.
CONTROL = re.compile(
    r"(?i)(field|trip|travel|equip\w*|method|lab\w*|rins\w+|reagent|filter|bottle|qc)[\W_]*(blank|spike)"
    r"|^blank[\W\d]*$|matrix[\W_]*spike|lab\w*[\W_]*control|(posi|nega)tive control"
    r"|reference (material|sample)"
)
CONTROL_TYPE = re.compile(
    rf"{CONTROL.pattern}|blank|spike|calib|surrogate|control standard|precision"
    r"|^quality control(?!.*(duplicate|replicate|split|re-analysis|blind|sensitivity))"
    r"|^([FTEMLRA]B|MSD?|SD|LCSD?|B[SD]|[CS]RM|SURR?|(TRIP|FIELD)_B)\d?$"
)
DUPLICATE = re.compile(r"(?i)(?<![a-z])(dup|duplicate)(?![a-z])|(field|lab)[\W_]*(dup|replicate)")
DUPLICATE_TYPE = re.compile(
    r"(?i)dup|replicate|split|re-analysis|blind|sensitivity|^([FL][DR]|REP|(FIELD|LAB|INTERLAB)_D)\d?$"
)
ORDINARY_TYPE = re.compile(
    r"(?i)N|REG|TRG|SA|(normal|regular|routine|primary|original|sample|grab).*"
)


@lru_cache(maxsize=2**12)
def qualifier_kind(text: str) -> Kind:
    """Return what a qualifier makes of its value: NUMBER for a detect, TEXT if it is not known."""
    if (entry := read_cell(text)).kind != Kind.TEXT and not entry.has_digits:
        return entry.kind
    for kind, phrase in _PHRASES.items():
        if phrase.fullmatch(text.lower().strip("*. ")):
            return kind
    text = re.sub(r"^([A-Z]{1,3}[-+]?)[a-tv-z]$", r"\1", text)  # a footnote, as in J+k
    codes = re.findall(r"[A-Z]+\d?|[<>≤≥]=?|=|\d+", text.upper())
    if len(codes) > 4 or any(len(code) > 4 for code in codes) or entry.has_digits:
        return Kind.TEXT  # prose, in which "up" is no code
    for kind, code in _CODES.items():
        if any(map(code.fullmatch, codes)):
            return kind
    return Kind.NUMBER if all(map(_DETECT_CODE.fullmatch, codes)) else Kind.TEXT


def censoring_kind(text: str) -> Kind:
    """Read a code under a title such as QFLAG, where ICES writes D and Q for non-detects."""
    return Kind.BELOW if text in ("D", "Q", "left", "Left") else qualifier_kind(text)


def qualifies(text: str) -> bool:
    """Return whether a code makes its value a limit, or rejects it."""
    return qualifier_kind(text) in QUALIFIED


def says_nothing(text: str) -> bool:
    return qualifier_kind(text) == Kind.MISSING


def is_spelt_out(text: str) -> bool:
    """Return whether a qualifier is in words, such as "Not detected", and not a short code."""
    kind = qualifier_kind(text)
    is_phrase = kind in _CODES and _PHRASES[kind].fullmatch(text.lower().strip("*. "))
    is_nondetect = kind == read_cell(text).kind == Kind.BELOW
    return bool(is_phrase) or (is_nondetect and len(text.replace(".", "")) > 2)


def flag_word(text: str) -> str:
    """Return a flag as the lists of yes and no spell it: "TRUE" as "true", and "1.0" as "1"."""
    return re.sub(r"[.,]0+$", "", folded(text))
