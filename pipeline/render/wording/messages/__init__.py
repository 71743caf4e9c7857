"""The sentence for each code that a stage can send, in a table for each topic."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ....model.messages import Message, Note
from ....model.results import Checks, CoverageCheck, Result
from ....model.samples import Source
from . import censoring, columns, decisions, files, methods, time

TABLES = [topic.SENTENCES for topic in (censoring, columns, decisions, files, methods, time)]
# A template for `str.format`, or a function; either takes the message's values by name.
SENTENCES: dict[str, str | Callable[..., str]] = {
    code: words for table in TABLES for code, words in table.items()
}


def sentence(message: Message | Note) -> str:
    """Put a message into words, after any messages among its values."""
    if isinstance(message, Note) and message.text:
        return message.text
    words = SENTENCES[message.code]
    values = {name: _worded_value(value) for name, value in message.values.items()}
    return words.format(**values) if isinstance(words, str) else words(**values)


def worded_notes(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    return tuple(replace(note, text=sentence(note)) for note in notes)


def worded_source(source: Source) -> Source:
    return replace(source, notes=worded_notes(source.notes))


def worded(result: Result) -> Result:
    """Fill in each field of text from the message beside it."""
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
        notes=worded_notes(result.notes),
        checks=result.checks and _worded_checks(result.checks),
        coverage_check=result.coverage_check and _worded_coverage(result.coverage_check),
    )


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
