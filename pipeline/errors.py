"""Faults in what the user gave us. Their text is shown as it stands, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class BootreportError(ValueError):
    """A fault whose message names its place and its remedy."""


class ManifestError(BootreportError):
    """The manifest, the options or the arguments are wrong, so nothing can be built."""


class DataError(BootreportError):
    """One dataset cannot be built; the others can."""


class OutputError(BootreportError):
    """The output folder is busy, or cannot be written."""


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a sentence, with a leading space, that offers the nearest names; or nothing."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=cutoff)
    if not nearest:
        return ""
    return " Did you mean " + " or ".join(f'"{by_folded[match]}"' for match in nearest) + "?"
