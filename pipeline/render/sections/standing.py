"""Where each result stands, in what order groups are shown, and which get pages of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, TypeVar
from urllib.parse import quote_plus

from ...decide.standing import detailed_groups
from ..wording import numbers
from ..wording.view import ResultView

Tone = Literal["bad", "unsure", "neutral", "quiet", "good"]
Item = TypeVar("Item")

_TONES: tuple[Tone, ...] = ("bad", "unsure", "neutral", "quiet", "good")
# In order of urgency among results of one tone.
STANDINGS = {
    "withheld": "Withheld",
    "above": "Above",
    "inconclusive": "Inconclusive",
    "exceeded": "Too few, some over",
    "fell_short": "Too few, some under",
    "limit_too_high": "Limit too high",
    "lapsed": "No recent data",
    "too_few": "Too few values",
    "below": "Below",
    "within": "Within",
    "not_detected": "Not detected",
    "worse": "Worse",
    "better": "Better",
    "higher": "Higher",
    "lower": "Lower",
    "rising": "Rising",
    "falling": "Falling",
    "positive": "Positive",
    "negative": "Negative",
    "unclear": "Unclear",
    "no_threshold": "No threshold",
    "no_interval": "No interval",
}
_RANKS = {name: rank for rank, name in enumerate(STANDINGS)}
_NOTABLE = ("above", "inconclusive", "exceeded", "limit_too_high")


def standing(view: ResultView) -> str:
    """The verdict, or failing that the effect. Few values stand apart if some look bad."""
    result, decision = view.result, view.result.decision
    if view.withheld:
        return "withheld"
    if view.lapsed and not result.attention:  # an old all-clear is none for the present
        return "lapsed"
    if decision and result.verdict == "too_few" and view.judges_values:
        if result.better == "higher":
            return "fell_short" if decision.shortfalls else "too_few"
        return "exceeded" if decision.exceedances else "too_few"
    if result.verdict:
        return result.verdict
    if result.best is None:
        return "no_interval"
    if result.effect not in ("lower", "higher"):
        return result.effect or "no_threshold"
    if result.better:
        return "better" if result.effect == result.better else "worse"
    words = ("lower", "higher")
    if not result.comparison and view.definition.timed:
        words = ("falling", "rising")
    elif view.effect == "relation":
        words = ("negative", "positive")
    return words[result.effect == "higher"]


def tone(view: ResultView) -> Tone:
    """How a result is coloured. Nothing is good or bad unless a side is known to be better."""
    result, kind = view.result, standing(view)
    if kind == "withheld":
        return "bad"
    if result.attention or view.lapsed:
        return "bad" if kind in ("above", "below", "worse") else "unsure"
    if kind in ("too_few", "no_interval", "no_threshold"):
        return "quiet"
    return "neutral" if result.attention is None else "good"


def rank(view: ResultView) -> tuple[int, int]:
    return _TONES.index(tone(view)), _RANKS[standing(view)]


def urgency(view: ResultView) -> tuple[int, int, float]:
    """Sorts those that call for action to the front, the farthest past the threshold first."""
    result, decision = view.result, view.result.decision
    size = decision.maximum if decision and standing(view) == "exceeded" else result.estimate
    if decision is None or size is None:
        return *rank(view), 0
    excess = (size - decision.ends[-1]) / (abs(decision.ends[-1]) or 1)
    return *rank(view), excess if result.better == "higher" else -excess


def stands_out(view: ResultView) -> bool:
    """Whether it needs attention or, where no side is better, is not plainly unremarkable."""
    if view.withheld or view.lapsed:
        return True
    attention = view.result.attention
    return standing(view) in _NOTABLE or _has_effect(view) if attention is None else attention


def overtaken(views: Iterable[ResultView]) -> list[ResultView]:
    """The last complete periods that look worse than the unfinished ones after them."""
    return [
        before
        for view in views
        if (before := view.last_complete) and rank(before) < rank(view)
        if stands_out(before) and standing(before) != "unclear"
    ]


def _has_effect(view: ResultView) -> bool:
    return view.result.effect in ("lower", "higher") and not view.result.verdict


def natural(view: ResultView) -> tuple[int, ...]:
    """Sorts groups by their labels. Measures stay in the order in which they were given."""
    return view.places


def split(items: Iterable[Item], key: Callable[[Item], object]) -> list[list[Item]]:
    """Gather items with equal keys, in order of first appearance."""
    parts: dict[object, list[Item]] = {}
    for item in items:
        parts.setdefault(key(item), []).append(item)
    return list(parts.values())


def shared_digits(
    views: Sequence[ResultView],
    own: Callable[[ResultView], numbers.Digits] = lambda view: view.digits,
) -> list[numbers.Digits]:
    """One precision for all the rows that measure the same thing."""
    formats = {view: own(view) for view in views}
    given = (view for view in views if view.estimate)
    for same in split(given, lambda view: view.kind):
        formats |= zip(same, numbers.aligned([own(view) for view in same]), strict=True)
    # Only for an effect is it worth an extra figure to tell a limit from zero.
    return [replace(formats[v], landmarks=()) if v.no_effect is None else formats[v] for v in views]


def histories(views: Sequence[ResultView]) -> list[list[ResultView]]:
    """Each statistic of each group, period by period."""
    series = split(views, lambda view: (view.series, view.result.statistic))
    return [sorted(each, key=lambda view: view.period or "") for each in series]


def current(views: Sequence[ResultView]) -> list[ResultView]:
    """Leave out all but each group's latest period that has data."""
    return [
        next((view for view in reversed(each) if view.result.n or view.withheld), each[-1])
        for each in histories(views)
    ]


def detailed(views: Sequence[ResultView]) -> list[list[ResultView]]:
    """The groups that get full pages, the most pressing first."""
    groups = {same[0].key: same for same in split(views, lambda view: view.key)}
    results = [view.result for view in views]
    return [groups[key] for key in detailed_groups(results, views[0].dataset.details)]


def anchor(labels: Iterable[str]) -> str:
    """Name a place after its labels alone, so that a saved link survives new data."""
    quoted = (quote_plus(label, errors="replace").replace("~", "%7E") for label in labels)
    return "group-" + "/".join(quoted).replace("%", "~")
