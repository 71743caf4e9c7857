"""The number formats of a workbook that change what a value means: percentages and limits."""

import operator
import re

from ..notation import QUALIFIED, Cell, read_cell

MEANINGFUL = re.compile(r"""[%<>≤≥]|["\\ ]\s*\\?(U|R|N\\?\.?D|BDL)""")
_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|((?i:general)|[0#?][0#?,.]*(?:[eE][-+]0+)?|\.[0#?]+)|(.)'
)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+|(?<=;)(?=;|$)|^(?=;)')
_CONDITION = re.compile(r"\[([<>=]{1,2})\s*(-?\d*\.?\d+)\]")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_BOUND = re.compile(r"[<>≤≥]=?\s*-?\d[\d.]*(e[-+]\d+)?%?")
_UNIT = re.compile(r"[^\W\d]+/\S+|pp[mbt]")


def as_shown(value: float, code: str) -> Cell:
    """Spell a number as its format does, but unrounded, if that shows a percentage or a limit."""
    sections = _SECTION.findall(code)
    section = _section(value, sections)
    tokens = _TOKEN.findall(section)
    scale = 100 if any(other == "%" for *_, other in tokens) else 1
    text, digits = "", f"{value * scale:.15g}"
    for words, escaped, number, other in tokens:
        text += words + escaped + (other if other != "-" else "") + (digits if number else "")
        digits = "" if number else digits
    if section != sections[0] and "-" not in section and not _CONDITION.search(section):
        text = re.sub(r"(?<![\de])-(?=\d)", "", text)  # as in 0.0;"<"0.0, which shows no sign
    bound = _BOUND.search(text)
    for bare in (text, _UNIT.sub("", text), bound[0] if bound else ""):
        if read_cell(bare).kind in QUALIFIED:
            return bare.strip()
    return f"{value * scale:.15g}%" if "%" in text else value


def _section(value: float, sections: list[str]) -> str:
    """Choose by the sections' conditions or else by sign: positive; negative; zero."""
    conditions = [_CONDITION.search(section) for section in sections[:3]]
    if not any(conditions):
        at = 0 if value > 0 else 1 if value < 0 else 2
        return sections[at if at < len(sections) else 0]
    for section, found in zip(sections, conditions, strict=False):
        if found is None or any(_COMPARISONS[sign](value, float(found[2])) for sign in found[1]):
            return section
    return ""
