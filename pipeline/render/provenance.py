"""The close of a report: the methods used, and how to make it again."""

import platform
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

from .. import __version__
from ..catalog import METHODS
from ..samples import Exclusion
from .numbers import level
from .parts import Remark
from .wording import Reading, capital, counted, listed

_LIBRARIES = ("NumPy", "SciPy", "Numba", "WeasyPrint")
_ROWS_NAMED = 8


def meaning(readings: Sequence[Reading]) -> str:
    """What the level promises, and what it does not."""
    first = readings[0]
    text = (
        f"The bootstrap drew {first.result.resamples:,} new samples from the data, with"
        f" replacement, to see how much the answer varies. A {first.interval_name} comes from a"
        f" method meant to hold the true value in {level(first.result.level)} of samples. It allows"
        " for chance in sampling, not for bias in how the data were collected, and it is not a"
        " range for single values."
    )
    if any(reading.result.cross_check for reading in readings):
        text += " The check against SciPy ran scipy.stats.bootstrap on random draws of its own."
    return text


def methods_used(readings: Sequence[Reading]) -> list[Remark]:
    names = {name for reading in readings for name in reading.result.intervals}
    return [Remark(f"{m.label}.", m.description) for m in METHODS.values() if m.name in names]


def provenance(readings: Sequence[Reading]) -> list[tuple[str, str]]:
    dataset, source = readings[0].dataset, readings[0].source
    how = "".join(f"; {what}: {found}" for what, found in source.reading.items())
    rows = f"{source.rows.read:,} read, {source.rows.used:,} used"
    facts = [
        ("Data", f"{source.name}, column “{source.column}”{how}"),
        ("SHA-256", source.sha256),
        ("Rows", rows),
    ]
    if dataset.where:
        kept = (f"{column} is {' or '.join(values)}" for column, values in dataset.where.items())
        facts.append(("Selection", f"Rows where {listed(kept)}"))
    facts += [("Left out", _exclusion(exclusion)) for exclusion in source.rows.excluded]
    facts += [("Note", note.text) for note in source.notes if not note.caution]
    facts.append(("Resampling", f"{dataset.resamples:,} resamples, seed {dataset.seed}"))
    return [*facts, ("Software", _software())]


def _exclusion(exclusion: Exclusion) -> str:
    named = [str(row) for row in exclusion.rows[:_ROWS_NAMED]]
    if exclusion.count > len(named):
        named.append(f"{exclusion.count - len(named):,} more")
    where = (
        f" ({'row' if exclusion.count == 1 else 'rows'} {listed(named)})" if exclusion.rows else ""
    )
    return f"{capital(exclusion.reason)}: {counted(exclusion.count, 'row')}{where}"


@cache
def _software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"bootreport {__version__}, Python {platform.python_version()}, {libraries}"
