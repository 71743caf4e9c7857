"""The sentence for each code that a stage can send, in a table for each topic."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ....model.messages import Message, Note
from ....model.origins import SourcePart, name_row
from ....model.results import Checks, CoverageCheck, Result
from ....model.samples import Source
from . import censoring, columns, decisions, files, methods, studies, time
from .entry import Wording

TABLES = [
    topic.SENTENCES for topic in (censoring, columns, decisions, files, methods, studies, time)
]
SENTENCES = {
    code: entry if isinstance(entry, Wording) else Wording(entry)
    for table in TABLES
    for code, entry in table.items()
}


def wording_of(note: Note) -> Wording:
    return SENTENCES.get(note.code) or Wording(note.text)


def for_reader(note: Note, alone: bool = True) -> str:
    """Put a caution for the first page; unless `alone`, so that it holds for several groups."""
    wording = wording_of(note)
    general = wording.general if wording.technical or not alone else ""
    return f"{general or note.text} {wording.reader}".strip()


def for_author(note: Note) -> str:
    return f"{note.text} {wording_of(note).author}".strip()


def sentence(message: Message | Note) -> str:
    """Put a message into words, after any messages among its values."""
    if isinstance(message, Note) and message.text:
        return message.text
    words = SENTENCES[message.code].text
    values = {name: _worded_value(value) for name, value in message.values.items()}
    return words.format(**values) if isinstance(words, str) else words(**values)


def worded_notes(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(replace(note, text=sentence(note)) for note in notes)


def worded_source(source: Source) -> Source:
    return replace(source, notes=worded_notes(source.notes))


def worded(result: Result, parts: Sequence[SourcePart] = ()) -> Result:
    """Fill in each field of text from the message beside it. Rows are named by their `parts`."""
    decision = result.decision
    if decision and decision.grounds:
        decision = replace(decision, reason=sentence(decision.grounds))
    return replace(
        result,
        intervals={
            name: replace(interval, reason=_joined(interval.flaws)) if interval.flaws else interval
            for name, interval in result.intervals.items()
        },
        recommendation=sentence(result.chosen_for) if result.chosen_for else result.recommendation,
        proucl=result.proucl and replace(result.proucl, path=worded_notes(result.proucl.path)),
        decision=decision,
        change=result.change and worded(result.change),
        latest=result.latest and worded(result.latest),
        plain_mean=result.plain_mean and worded(result.plain_mean),
        unadjusted=result.unadjusted and worded(result.unadjusted),
        notes=worded_notes(tuple(_with_row(note, parts) for note in result.notes)),
        checks=result.checks and _worded_checks(result.checks),
        coverage_check=result.coverage_check and _worded_coverage(result.coverage_check),
    )


def _with_row(note: Note, parts: Sequence[SourcePart]) -> Note:
    if note.text or (row := note.values.get("row")) is None:
        return note
    return replace(note, values=note.values | {"row": name_row(row, parts)})


def _worded_checks(checks: Checks) -> Checks:
    fits = (
        replace(fit, test=sentence(fit.tested_by)) if fit.tested_by else fit for fit in checks.fits
    )
    return replace(checks, fits=tuple(fits)) if checks.fits else checks


def _worded_coverage(check: CoverageCheck) -> CoverageCheck:
    return replace(
        check,
        populations=tuple(map(sentence, check.simulated)) or check.populations,
        skipped=sentence(check.skipped_for) if check.skipped_for else check.skipped,
    )


def _worded_value(value: Any) -> Any:
    if isinstance(value, Message | Note):
        return sentence(value)
    if isinstance(value, tuple) and value and isinstance(value[0], Message):
        return _joined(value)
    return value


def _joined(messages: Iterable[Message]) -> str:
    return " ".join(map(sentence, messages))
