"""The close of a report: the methods used, and how to make it again."""

import platform
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

from ... import __version__
from ...intervals.catalogue import METHODS
from ...model.samples import Exclusion, Source, name_rows
from ..document import Paragraph
from ..results import split
from ..wording.text import (
    capital,
    counted,
    first_few,
    listed,
    sentences,
)
from ..wording.view import ResultView
from .brief import FIRST_PAGE_NOTES
from .evidence import PROUCL_CAVEATS

_LIBRARIES = ("NumPy", "SciPy", "Numba", "matplotlib", "WeasyPrint")
_PARTS_NAMED = 400


def meaning(views: Sequence[ResultView]) -> str:
    """What the level promises, and what the rows of the tables mean."""
    first, results = views[0], [view.result for view in views]
    side = first.result.side
    text = (
        f"A {first.interval_name} comes from a method meant to hold the true value in"
        f" {first.level} of samples. It allows for chance in sampling, not for bias"
        " in how the data were collected, and it is not a range for single values."
    )
    if any(result.detailed and result.standard_error is not None for result in results):
        limit = "the lower / upper limit" if side == "two-sided" else "a limit"
        text += f" Monte Carlo error is how far {limit} would typically move with other resamples."
    if any(result.coverage_check and result.coverage_check.methods for result in results):
        text += (
            " The simulation compares the methods with each other. It does not give the chance that"
            " an interval here holds, since a sample that lacks its tail looks safe in it."
        )
        text += " “Too low” means wholly under the true value." if side == "two-sided" else ""
    if any(result.cross_check for result in results):
        text += " The check against SciPy ran scipy.stats.bootstrap on random draws of its own."
    return text


def methods_used(views: Sequence[ResultView]) -> list[Paragraph]:
    """Describe each method that the report shows, with its reference."""
    shown = {view.result.recommended for view in views}
    shown |= {name for view in views if view.result.detailed for name in view.result.intervals}
    methods = [method for method in METHODS.values() if method.name in shown]
    references = [
        f"{listed(method.label for method in same)}: {same[0].reference.rstrip('.')}."
        for same in split(methods, lambda method: method.reference)
    ]
    if any(view.result.nondetects and view.definition.locates for view in views):
        references.append("Kaplan-Meier (KM): Kaplan and Meier (1958), JASA 53.")
    remarks = [Paragraph(f"{method.label}:", method.description) for method in methods]
    steps = (step for view in views if view.result.proucl for step in view.result.proucl.path)
    if caveats := dict.fromkeys(step.text for step in steps if step.code in PROUCL_CAVEATS):
        remarks.append(Paragraph("ProUCL’s rules:", sentences(*caveats)))
    return [*remarks, Paragraph("References.", sentences(*references))] if methods else []


def provenance(views: Sequence[ResultView]) -> list[tuple[str, str]]:
    dataset, source = views[0].dataset, views[0].source
    how = "".join(f"; {what}: {found}" for what, found in source.reading.items())
    checksum = "SHA-256 of the values used" if source.is_part else "SHA-256"
    facts = [("Data", f"{source.name}, column “{source.column}”{how}"), (checksum, source.sha256)]
    if source.parts:
        parts = [f"{part.name} ({part.sha256[:8]})" for part in source.parts]
        facts.append(
            ("Combined", f"{first_few(parts, _PARTS_NAMED)}; each with the start of its SHA-256")
        )
    facts.append(("Rows", f"{source.rows.read:,} read, {source.rows.used:,} used"))
    if dataset.conditions:
        kept = (f"{column} is {condition}" for column, condition in dataset.conditions.items())
        facts.append(("Selection", f"Rows where {listed(kept)}"))
    facts += [
        ("Not selected" if each.unselected else "Left out", _exclusion(each, source))
        for each in source.rows.excluded
    ]
    facts += [
        ("Note", note.text)
        for note in source.notes
        if not (note.caution or note.code in FIRST_PAGE_NOTES)
    ]
    decisions = (view.result.decision for view in views)
    if sources := list(dict.fromkeys(each.source for each in decisions if each and each.source)):
        facts.append(("Thresholds", "; ".join(sources)))
    most = max(view.result.resamples for view in views)
    more = (
        f" (up to {most:,} where the call was close or the level high)"
        if most > dataset.resamples
        else ""
    )
    facts.append(("Settings", f"{dataset.resamples:,} resamples{more}, seed {dataset.seed}"))
    return [*facts, ("Software", _software())]


def _exclusion(exclusion: Exclusion, source: Source) -> str:
    rows = (
        f" ({name_rows(exclusion.rows, exclusion.count, source.parts)})" if exclusion.rows else ""
    )
    return f"{capital(exclusion.reason)}: {counted(exclusion.count, 'row')}{rows}"


@cache
def _software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"bootreport {__version__}, Python {platform.python_version()}, {libraries}"
