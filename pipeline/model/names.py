"""Names and labels, which the manifest and the data must spell alike."""

import datetime
from unicodedata import normalize

# The labels that bootreport adds to those of the data.
MEASURE = "measure"  # tells several measures apart
PERIOD = "period"
ANSWER = "answer"  # of a share for every answer

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))


def label_of(value: object) -> str:
    """Spell a value from TOML or from a typed cell as a text file would hold it."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)


def folded(text: str) -> str:
    """Return what names share when they differ only in letter case or spacing."""
    plain = text if text.isascii() else normalize("NFKC", text).translate(_INVISIBLE)
    return "".join(plain.casefold().split())
