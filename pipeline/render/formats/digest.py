"""What the index, the spreadsheets and the command need of a report, as plain JSON data."""

from collections import Counter
from typing import Any

from ..sections import cautions, facts, one_result
from ..sections.opening import opening
from ..sections.trial_design import mismatches_in
from ..views import ResultView, Views, by_urgency, current, group_by, stands_out
from ..wording.messages import wording_of
from ..wording.text import sentences
from .spreadsheet import result_row

_MOST_NAMED = 200  # of each finding


def digest_of(views: Views) -> dict[str, Any]:
    shown, first = by_urgency(current(views)), views[0]
    findings = group_by(shown, lambda view: (view.finding, view.result.verdict))
    words = group_by((view for view in shown if view.word), lambda view: view.word)
    newest = {v.group.series: v for v in sorted(views, key=lambda view: view.group.period or "")}
    return {
        "title": first.title,
        "sample": facts.sample_in_words(views),
        "headlines": [opening(views).plain_text],
        "tally": [[same[0].tone, same[0].word, len(same)] for same in words],
        # How many current results `--fail-on` finds under each name, and the first of them.
        "flags": Counter(flag for view in shown for flag in _flags(view)),
        "named": [_entry(view) for same in findings for view in same[:_MOST_NAMED] if _flags(view)],
        "age_limit": first.dataset.age_limit,
        "timezone": first.dataset.timezone,
        "last_times": [
            [" · ".join(view.group.cells[at] for at in view.group.spoken), view.result.last_time]
            for view in newest.values()
            if first.dataset.age_limit and view.result.last_time
        ],
        "advice": _advice(shown),
        "results": list(map(result_row, views)),
    }


def _flags(view: ResultView) -> list[str]:
    verdict = [view.result.verdict] if view.result.verdict and view.result.current else []
    return [*verdict, "attention"] if view.result.attention else [*verdict]


def _entry(view: ResultView) -> dict[str, Any]:
    result = view.result
    against = view.text.threshold and f", against {view.text.threshold}"
    numbers = sentences(
        f"{one_result.headline(view)}{against}.",
        one_result.grounds(view) if result.best else "",
        one_result.single_values(view) if result.verdict == "too_few" else "",
        *(note.text for note in mismatches_in(result.notes)),
    )
    return {
        "name": view.group.heading.replace("\xa0", " ") or view.quantity.variable,
        "anchor": view.group.anchor if view.key else "",
        "tone": view.tone,
        "label": view.word,
        "text": result.notes[0].text if view.empty else numbers,
        "flags": _flags(view),
        "stands_out": stands_out(view),
    }


def _advice(views: Views) -> list[str]:
    """Give what the report's author can do about its cautions, and the results that it lacks."""
    obstacles = (view.result.notes[0] for view in views if view.result.status == "unavailable")
    pressing = (note for view in views for note in cautions.pressing(view))
    advice = (wording_of(note).advice for note in (*views[0].source.notes, *obstacles, *pressing))
    return list(dict.fromkeys(filter(None, advice)))
