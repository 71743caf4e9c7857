"""What the index and the command's message say of a report, as plain JSON data."""

from collections import Counter
from typing import Any

from ..results import Views, anchor, by_urgency, current, split, stands_out
from ..wording.messages import wording_of
from ..wording.text import sentences as joined
from ..wording.view import ResultView
from . import brief, cautions, sentences

_MOST_NAMED = 200  # of each finding


def summary(views: Views, answer: str) -> dict[str, Any]:
    shown, first = by_urgency(current(views)), views[0]
    findings = split(shown, lambda view: (view.finding, view.result.verdict))
    newest = {view.series: view for view in sorted(views, key=lambda view: view.period or "")}
    return {
        "title": first.title,
        "sample": brief.sample_in_words(views),
        "headlines": [answer],
        "tally": [
            [same[0].tone, same[0].word, len(same)]
            for same in split(shown, lambda view: view.word)
            if same[0].word
        ],
        # How many current results `--fail-on` finds under each name, and the first of them.
        "flags": Counter(flag for view in shown for flag in _flags(view)),
        "named": [_entry(view) for same in findings for view in same[:_MOST_NAMED] if _flags(view)],
        "age_limit": first.dataset.age_limit,
        "timezone": first.dataset.timezone,
        "last_times": [
            [" · ".join(view.labels[column] for column in view.names), view.result.last_time]
            for view in newest.values()
            if first.dataset.age_limit and view.result.last_time
        ],
        "advice": _advice(views),
    }


def _flags(view: ResultView) -> list[str]:
    verdict = [view.result.verdict] if view.result.verdict and view.result.current else []
    return [*verdict, *["attention"] * bool(view.result.attention)]


def _entry(view: ResultView) -> dict[str, Any]:
    name = view.heading.replace("\xa0", " ") or view.variable
    return {
        "name": name,
        "anchor": anchor(view.key) if view.key else "",
        "tone": view.tone,
        "label": view.word,
        "text": _in_brief(view),
        "flags": _flags(view),
        "stands_out": stands_out(view),
    }


def _in_brief(view: ResultView) -> str:
    """Its number and its threshold."""
    result = view.result
    if view.empty:
        return result.notes[0].text
    if result.status == "not_detected" and result.decision:
        return sentences.answer(view)
    against = f", against {view.threshold}" if view.threshold else ""
    return joined(
        f"{sentences.headline(view)}{against}.",
        sentences.grounds(view) if result.best else "",
        sentences.single_values(view) if result.verdict == "too_few" else "",
    )


def _advice(views: Views) -> list[str]:
    """What the report's author can do about its cautions, and the results that it lacks."""
    on_source = (wording_of(note).advice for note in views[0].source.notes)
    on_results = (wording_of(n).advice for view in current(views) for n in cautions.pressing(view))
    lacking = (view.result for view in current(views) if view.result.status == "unavailable")
    on_obstacles = (wording_of(result.notes[0]).advice for result in lacking)
    return list(dict.fromkeys(filter(None, [*on_source, *on_obstacles, *on_results])))
