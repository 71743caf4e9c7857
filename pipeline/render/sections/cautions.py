"""The notes that could change a decision: for the reader in plain words, and each only once."""

import math
from collections.abc import Callable, Iterable

from ...model.messages import Note
from ...model.samples import Source
from ..document import Paragraph
from ..views import ResultView, Views, by_urgency, group_by, varies
from ..wording.messages import for_reader, wording_of
from ..wording.text import capital, first_few, listed

MOST_ON_FIRST_PAGE = 3  # of the cautions on many groups; the others stand under the whole table
_CLEAR_BY = 3  # a verdict that would stand with an interval so many times as wide is safe
_SAID_ELSEWHERE = ("incomplete_period", "no_threshold", "sample_ratio")  # by the opening or facts


def pressing(view: ResultView) -> list[Note]:
    """Give those of a result's cautions that could change what is decided."""
    notes = (note for note in _notes(view) if note.caution and note.code not in _SAID_ELSEWHERE)
    return [note for note in notes if not (wording_of(note).about_width and _is_safe(view))]


def on_source(source: Source, word: Callable[[Note], str] = for_reader) -> list[Paragraph]:
    notes = (note for note in source.notes if note.caution and note.code not in _SAID_ELSEWHERE)
    return [Paragraph("", word(note)) for note in notes]


def on_group(views: Views) -> list[Paragraph]:
    return _once_each(views, ((v, for_reader(note)) for v in views for note in pressing(v)))


def for_evidence(views: Views) -> list[Paragraph]:
    """Give the notes on one group that its cautions do not give in full."""
    unsaid = (
        (view, note.text)
        for view in views
        for note in _notes(view)
        if note not in pressing(view) or wording_of(note).technical
        if note.code != "not_lognormal"  # it only repeats the test of fit beside it
    )
    return _once_each(views, unsaid)


def on_groups(views: Views, most_named: int = 6) -> list[Paragraph]:
    """Give the cautions on many results, the weightiest first, each with the groups it concerns."""
    if not varies(views, lambda view: view.key):
        return on_group(views)
    # One with too few values needs no more said.
    given = (v for v in by_urgency(views) if v.result.best and v.result.verdict != "too_few")
    notes = [(view, note) for view in given for note in pressing(view)]
    notes.sort(key=lambda pair: wording_of(pair[1]).about_width)
    paragraphs, groups = [], len({view.key for view in views})
    for same in group_by(notes, lambda pair: pair[1].code):
        names = list(dict.fromkeys(view.group.name for view, _ in same))
        text = for_reader(same[0][1], alone=len({note.text for _, note in same}) == 1)
        lead = f"{first_few(names, most_named)}." if len(names) < groups else ""
        paragraphs.append(Paragraph(lead, text))
    return paragraphs


def _notes(view: ResultView) -> tuple[Note, ...]:
    """Without an interval, the first note is the answer itself."""
    return view.result.notes[0 if view.result.status == "ok" else 1 :]


def _is_safe(view: ResultView) -> bool:
    """Whether no doubt about the interval's width could overturn what was found."""
    by_estimate = bool(view.thresholds) and view.dataset.judge == "estimate"
    return by_estimate or _widths_to_threshold(view) > _CLEAR_BY


def _widths_to_threshold(view: ResultView) -> float:
    """Say how many times as wide the interval would have to be to reach what it is held against."""
    estimate, no_effect = view.result.estimate, view.quantity.no_effect
    levels = view.thresholds or ([] if no_effect is None else [no_effect])
    if not levels or estimate is None or view.result.verdict == "too_few":
        return 0
    nearest = min(levels, key=lambda level: abs(level - estimate))
    if (limit := view.bounds[1 if nearest > estimate else 0]) is None:
        return 0
    return abs(nearest - estimate) / abs(limit - estimate) if limit != estimate else math.inf


def _once_each(views: Views, texts: Iterable[tuple[ResultView, str]]) -> list[Paragraph]:
    """Lead each text by the statistics that it concerns, unless it concerns them all."""
    paragraphs = []
    for same in group_by(texts, lambda pair: pair[1]):
        names = dict.fromkeys(view.quantity.statistic for view, _ in same)
        lead = "" if len(names) == len(views) else f"{capital(listed(names))}."
        paragraphs.append(Paragraph(lead, same[0][1]))
    return paragraphs
