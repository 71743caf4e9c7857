"""The notes that could change a decision: for the reader in plain words, and each only once."""

import math

from ...model.messages import Note
from ...model.samples import Source
from ..document import Paragraph
from ..results import Names, Views, natural, split
from ..wording.messages import for_reader, wording_of
from ..wording.text import capital, first_few, listed
from ..wording.view import ResultView

MOST_IN_BRIEF = 3  # of the cautions on many groups; the others stand under the whole table
_CLEAR_BY = 3  # a verdict that would stand with an interval so many times as wide is safe
_CLOSE = 1.5  # and one that would not stand at this width could be chance, among many
# The opening, the facts or a remark beside the answer says these already.
_SAID = ("incomplete_period", "no_threshold")
_OPENS = "sample_ratio"  # the opening gives it in full, and a table marks its rows


def pressing(view: ResultView) -> list[Note]:
    """Those of a result's cautions that could change what is decided."""
    notes = (note for note in _notes(view) if note.caution and note.code not in _SAID)
    return [note for note in notes if not _is_moot(note, view)]


def on_source(source: Source) -> list[Paragraph]:
    notes = (note for note in source.notes if note.caution and note.code not in (*_SAID, _OPENS))
    return [Paragraph("", for_reader(note)) for note in notes]


def for_brief(views: Views) -> list[Paragraph]:
    """The cautions on one group."""
    said = [(v, for_reader(note)) for v in views for note in pressing(v) if note.code != _OPENS]
    return _once_each(views, said)


def for_evidence(views: Views) -> list[Paragraph]:
    """The notes on one group that its cautions leave unsaid."""
    unsaid = [
        (view, note.text)
        for view in views
        for note in _notes(view)
        if note not in pressing(view) or wording_of(note).technical
        if note.code != "not_lognormal"  # it only repeats the test of fit beside it
    ]
    return _once_each(views, unsaid)


def flags(view: ResultView) -> list[str]:
    """The codes of the cautions on a row. One with too few values needs no more said."""
    if view.result.best is None or view.result.verdict == "too_few":
        return []
    return list(dict.fromkeys(note.code for note in pressing(view)))


def letters(views: Views) -> dict[str, str]:
    """Letter the cautions, the weightiest first. One that holds for every row needs no letter."""
    flagged = [flags(view) for view in views]
    notes = {note.code: note for view in views if flags(view) for note in pressing(view)}
    ordered = sorted(notes, key=lambda code: wording_of(notes[code]).about_width)
    alphabet = iter("abcdefghijklmnopqrstuvwxyz")
    return {code: "" if all(code in own for own in flagged) else next(alphabet) for code in ordered}


def for_groups(views: Views) -> list[Paragraph]:
    """The cautions on many results, each with its letter in the table."""
    if len({view.key for view in views}) == 1:
        return for_brief(views)
    remarks, names = [], Names(views)
    for code, letter in letters(views).items():
        flagged = sorted((view for view in views if code in flags(view)), key=natural)
        notes = [note for view in flagged for note in pressing(view) if note.code == code]
        if code == _OPENS and not letter:
            continue
        text = for_reader(notes[0], code != _OPENS and len({note.text for note in notes}) == 1)
        which = first_few(list(dict.fromkeys(map(names.in_table, flagged))), 3)
        remarks.append(Paragraph(letter and f"({letter}) {which or flagged[0].period}.", text))
    return remarks


def multiplicity(views: Views) -> list[Paragraph]:
    """Warn where so many claims are made that one may well be wrong."""
    first = views[0]
    if first.dataset.judge != "interval":
        return []
    given = (view.result for view in views if view.result.best)
    claims = sum(
        bool(each.effect) or each.verdict in ("above", "below", "inconclusive") for each in given
    )
    if (
        not any(1 < _margin(view) < _CLOSE for view in views)
        or first.result.family > 1
        or claims * (1 - first.result.level) < 0.2
    ):
        return []
    expected = round(claims * (1 - first.result.level))
    risk = f"about {expected:,} intervals may" if expected > 1 else "one interval may"
    text = (
        f"The {first.level} holds for each alone, so {risk} miss by chance: confirm a close call."
    )
    return [Paragraph(f"{claims:,} separate checks.", text)]


def _notes(view: ResultView) -> tuple[Note, ...]:
    """Without an interval, the first note is the answer itself."""
    return view.result.notes[0 if view.result.status == "ok" else 1 :]


def _is_moot(note: Note, view: ResultView) -> bool:
    """A doubt about an interval's width cannot overturn a call that is far from close."""
    by_estimate = view.marks and view.dataset.judge == "estimate"
    return wording_of(note).about_width and bool(by_estimate or _margin(view) > _CLEAR_BY)


def _margin(view: ResultView) -> float:
    """Say how many times as wide the interval would have to be to reach what it is held against."""
    result = view.result
    marks = view.marks or ([] if view.no_effect is None else [view.no_effect])
    if not marks or (estimate := result.estimate) is None or result.verdict == "too_few":
        return 0
    mark = min(marks, key=lambda mark: abs(mark - estimate))
    if (limit := view.bounds[mark > estimate]) is None:
        return 0
    return abs(mark - estimate) / abs(limit - estimate) if limit != estimate else math.inf


def _once_each(views: Views, said: list[tuple[ResultView, str]]) -> list[Paragraph]:
    """Lead each text by the statistics that it concerns, unless it concerns them all."""
    remarks = []
    for same in split(said, lambda pair: pair[1]):
        names = dict.fromkeys(view.statistic for view, _ in same)
        lead = "" if len(names) == len(views) else f"{capital(listed(names))}."
        remarks.append(Paragraph(lead, same[0][1]))
    return remarks
