"""The sentence for each code that a stage can send, in a table for each topic."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....model.messages import Message, Note
from ....model.origins import SourcePart, name_row
from ....model.results import Result
from ....model.samples import Source
from . import censoring, decisions, loading, methods, trends, trials
from .slots import Wording, filled

TABLES = [topic.SENTENCES for topic in (censoring, decisions, loading, methods, trends, trials)]
SENTENCES = {
    code: entry if isinstance(entry, Wording) else Wording(entry)
    for table in TABLES
    for code, entry in table.items()
}


def wording_of(note: Note) -> Wording:
    return SENTENCES.get(note.code) or Wording(note.text)


def for_reader(note: Note, alone: bool = True) -> str:
    """Word a caution for the first page; unless `alone`, so that it holds for several groups."""
    wording = wording_of(note)
    return note.text if alone and not wording.technical else wording.general or note.text


def for_author(note: Note) -> str:
    return f"{note.text} {wording_of(note).advice}".strip()


def sentence(message: Message | Note) -> str:
    """Put a message into words, after any messages among its values."""
    if isinstance(message, Note) and message.text:
        return message.text
    values = {name: _in_words(value) for name, value in message.values.items()}
    return filled(SENTENCES[message.code].text, values)


def _in_words(value: Any) -> Any:
    if isinstance(value, tuple) and value and isinstance(value[0], Message):
        return " ".join(map(sentence, value))
    return sentence(value) if isinstance(value, Message | Note) else value


def worded_notes(notes: Sequence[Note], parts: Sequence[SourcePart] = ()) -> tuple[Note, ...]:
    """Give each note its text. A row of a combined table is named by its own file, of `parts`."""

    def with_text(note: Note) -> Note:
        row = note.values.get("row")
        values = note.values if row is None else note.values | {"row": name_row(row, parts)}
        return replace(note, text=sentence(Message(note.code, values)))

    return tuple(note if note.text else with_text(note) for note in notes)


def worded_source(source: Source) -> Source:
    return replace(source, notes=worded_notes(source.notes))


def worded(result: Result, parts: Sequence[SourcePart] = ()) -> Result:
    """Fill in each of a result's fields of text from the message beside it."""
    checks, coverage, proucl = result.checks, result.coverage_check, result.proucl
    if checks and checks.fits:
        fits = tuple(_with_text(fit, "test", fit.tested_by) for fit in checks.fits)
        checks = replace(checks, fits=fits)
    if coverage and coverage.simulated:
        coverage = replace(coverage, populations=tuple(map(sentence, coverage.simulated)))
    return result.updated(
        intervals={name: _with_text(x, "reason", x.flaws) for name, x in result.intervals.items()},
        recommendation=_in_words(result.chosen_for) or result.recommendation,
        proucl=proucl and replace(proucl, path=worded_notes(proucl.path)),
        decision=result.decision and _with_text(result.decision, "reason", result.decision.grounds),
        notes=worded_notes(result.notes, parts),
        checks=checks,
        coverage_check=coverage and _with_text(coverage, "skipped", coverage.skipped_for),
        change=result.change and worded(result.change),
        latest=result.latest and worded(result.latest),
        plain_mean=result.plain_mean and worded(result.plain_mean),
        unadjusted=result.unadjusted and worded(result.unadjusted),
    )


def _with_text(record: Any, field: str, messages: Message | tuple[Message, ...] | None) -> Any:
    return replace(record, **{field: _in_words(messages)}) if messages else record
