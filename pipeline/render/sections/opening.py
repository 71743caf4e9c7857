"""The answer: the few sentences that open a report. What was missed comes first."""

from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice

from ..document import Opening, Tile
from ..views import (
    Names,
    Views,
    by_urgency,
    current,
    group_by,
    histories,
    is_many,
    stands_out,
    varies,
    with_shared_digits,
)
from ..wording.text import first_few, sentences
from ..wording.verdict_words import RULES
from . import estimates, one_result, trial_design, verdicts
from .one_result import deciding_amount

MOST_STATISTICS = 3  # of one group, that each get a paragraph
_SHORT_TABLE = 40  # results, whose table the reader sees together with the opening
_MOST_TILES = 4


def opening(views: Views, whole: bool = True) -> Opening:
    """Open a `whole` report, or else one group's page, which decides nothing about its arm."""
    shown = by_urgency(current(views))
    remarked = []
    if varies(views, lambda view: view.group.series) or (shown[0].contrast and len(shown) > 1):
        if len(shown) <= _SHORT_TABLE:
            periods = group_by(shown, lambda view: view.group.period)
            shown = by_urgency(chain(*map(with_shared_digits, periods)))
        names = Names(shown)
        paragraphs = list(_on_several(names, whole))
        closing = list(_changes(names))
    else:
        names = Names(shown)
        told = [*filter(stands_out, shown), *filterfalse(stands_out, current(views))]
        if len(told) > MOST_STATISTICS:  # they have their table
            told = [*filter(stands_out, shown)] or told[:1]
        paragraphs = list(map(one_result.answer, told))
        paragraphs[0] = sentences(paragraphs[0], verdicts.adoption(shown) if whole else "")
        latest = max(shown, key=lambda view: (not view.empty, view.group.period or ""))
        closing = [one_result.change(latest), *_incomplete(shown)]
        remarked = shown[:1] if is_many(views) else shown
    said = [
        trial_design.mismatches(views, whole),
        *paragraphs,
        sentences(*_caveats(names), *closing),
        trial_design.adjusted_for(shown),
    ]
    tiles = one_result.tiles(shown[0]) if len(shown) == 1 else _tiles(shown)
    remarks = dict.fromkeys(remark for view in remarked for remark in one_result.remarks(view))
    return Opening(list(filter(None, said)), list(tiles), list(remarks))


def _on_several(names: Names, whole: bool) -> Iterator[str]:
    """Give a paragraph for each arm, for each of several periods, or else for each finding."""
    periods = group_by(names.views, lambda view: view.group.period)
    for views in periods:
        if arms := verdicts.by_arm(views, names, whole):
            yield from [*arms, *_incomplete(views)]
            continue
        # The overall results lead, unless a group stands out.
        levels = group_by(views, lambda view: len(view.group.pooled))
        levels.sort(key=lambda same: (not any(map(stands_out, same)), -len(same[0].group.pooled)))
        said: list[str] = []
        for same in levels:
            said += verdicts.by_finding(same, names)
            if not any(view.thresholds for view in same):
                said.append(estimates.in_words(same, names))
        said += [verdicts.adoptable(views) if whole else "", *_incomplete(views)]
        yield from [sentences(*said)] if len(periods) > 1 else said


def _tiles(views: Views) -> Iterator[Tile]:
    """Set a few results in large type; of more, the first that are clear or that stand out."""
    if len(views) > _MOST_TILES:
        views = [*dict.fromkeys([*filter(verdicts.is_clear, views), *filter(stands_out, views)])]
    for view in islice((view for view in views if view.text.estimate), _MOST_TILES):
        name, number = one_result.deciding_number(view)
        what = ", ".join(filter(None, [name, view.word.lower()]))
        caption = f"{view.group.name}{view.group.so_far}\n{what}"
        yield one_result.tile(view, number, caption.strip(), view.tone)


def _caveats(names: Names) -> Iterator[str]:
    """Say what could reverse a verdict, since the answer travels without the page."""
    judged = [view for view in names.views if view.thresholds]
    if moving := [v for v in judged if v.result.has_note("trend") and v.finding == "met"]:
        whose = first_few(list(map(names.of, moving)))
        yield f"For {whose} the values have a trend, so this may not hold for the present."
    means = ((view, view.of(view.result.plain_mean)) for view in judged if view.result.plain_mean)
    if others := [
        f"{names.of(view)} ({deciding_amount(plain)}, {plain.word.lower()})"
        for view, plain in means
        if plain.finding != view.finding
    ]:
        yield f"The plain average, which assumes no shape, says otherwise for {first_few(others)}."
    if judged and judged[0].dataset.judge == "estimate":
        yield RULES["estimate"]


def _changes(names: Names) -> Iterator[str]:
    """Name the clear changes of each series' latest period."""
    steps = (history[-1].change for history in histories(names.views))
    moved = [step for step in steps if step and step.result.effect in ("higher", "lower")]
    for since in group_by(moved, lambda step: step.group.baseline_cell)[:2]:
        changes = []
        for same in group_by(since, lambda step: step.result.effect):
            items = [f"{names.of(step)} ({deciding_amount(step)})" for step in same[:3]]
            change = "rise" if same[0].result.effect == "higher" else "fall"
            changes.append(f"a clear {change} for {first_few(items, 3, len(same))}")
        yield f"Since {since[0].group.baseline} there is {', and '.join(changes)}."


def _incomplete(views: Views) -> Iterable[str]:
    notes = (note for view in views for note in view.result.notes)
    return dict.fromkeys(note.text for note in notes if note.code == "incomplete_period")
