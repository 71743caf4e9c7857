"""The close of a report: the methods used, and how to make it again."""

import platform
from functools import cache
from importlib.metadata import version

from ... import __version__
from ...intervals.catalogue import METHODS
from ...model.samples import name_rows
from ..document import Paragraph
from ..views import Views, group_by
from ..wording.text import capital, counted, first_few, listed, sentences
from .facts import FIRST_PAGE_NOTES

PROUCL_CAVEATS = ("proucl_second_hand", "proucl_other_level")  # they stand once, under Methods
_LIBRARIES = ("NumPy", "SciPy", "Numba", "matplotlib", "WeasyPrint")
_PARTS_NAMED = 400


def meaning(views: Views) -> str:
    """Say what the level of confidence promises."""
    return (
        f"A {views[0].text.interval_name} comes from a method meant to hold the true value in"
        f" {views[0].text.level} of samples. It allows for chance in sampling, not for bias in how"
        " the data were collected, and it is not a range for single values."
    )


def methods_used(views: Views) -> list[Paragraph]:
    """Describe each method that the report shows, with its reference."""
    shown = {view.result.recommended for view in views}
    shown |= {name for view in views if view.result.detailed for name in view.result.intervals}
    methods = [method for name, method in METHODS.items() if name in shown]
    references = [
        f"{listed(method.label for method in same)}: {same[0].reference.rstrip('.')}."
        for same in group_by(methods, lambda method: method.reference)
    ]
    if any(view.result.nondetects and view.definition.locates for view in views):
        references.append("Kaplan-Meier: Kaplan and Meier (1958), JASA 53.")
    remarks = [Paragraph(f"{method.label}:", method.description) for method in methods]
    steps = (step for view in views if view.result.proucl for step in view.result.proucl.path)
    if caveats := dict.fromkeys(step.text for step in steps if step.code in PROUCL_CAVEATS):
        remarks.append(Paragraph("ProUCL’s rules:", sentences(*caveats)))
    return [*remarks, Paragraph("References.", sentences(*references))] if methods else []


def provenance(views: Views) -> list[tuple[str, str]]:
    dataset, source = views[0].dataset, views[0].source
    how = "".join(f"; {what}: {found}" for what, found in source.reading.items())
    checksum = "SHA-256 of the values used" if source.is_part else "SHA-256"
    facts = [("Data", f"{source.name}, column “{source.column}”{how}"), (checksum, source.sha256)]
    if parts := [f"{part.name} ({part.sha256[:8]})" for part in source.parts]:
        files = first_few(parts, _PARTS_NAMED)
        facts.append(("Combined", f"{files}; each with the start of its SHA-256"))
    facts.append(("Rows", f"{source.rows.read:,} read, {source.rows.used:,} used"))
    for each in source.rows.excluded:
        rows = f" ({name_rows(each.rows, each.count, source.parts)})" if each.rows else ""
        why = f"{capital(each.reason)}: {counted(each.count, 'row')}{rows}"
        facts.append(("Not selected" if each.unselected else "Left out", why))
    notes = (note for note in source.notes if not (note.caution or note.code in FIRST_PAGE_NOTES))
    facts += [("Note", note.text) for note in notes]
    decisions = (view.result.decision for view in views)
    if sources := dict.fromkeys(each.source for each in decisions if each and each.source):
        facts.append(("Thresholds", "; ".join(sources)))
    resamples = f"{dataset.resamples:,} resamples"
    if (most := max(view.result.resamples for view in views)) > dataset.resamples:
        resamples += f" (up to {most:,} where the call was close or the level high)"
    return [*facts, ("Settings", f"{resamples}, seed {dataset.seed}"), ("Software", _software())]


@cache
def _software() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"bootreport {__version__}, Python {platform.python_version()}, {libraries}"
