"""The answer: the few sentences that open a report. What was missed comes first."""

from collections.abc import Iterator
from itertools import filterfalse

from ..document import Opening, Tile
from ..views import (
    Names,
    Views,
    by_urgency,
    current,
    histories,
    is_many,
    split,
    stands_out,
    varies,
    with_shared_digits,
)
from ..wording.findings import RULES
from ..wording.text import capital, date, first_few, sentences
from . import estimates, one_result, trial_design, verdicts
from .one_result import deciding_amount

MOST_STATISTICS = 3  # of one group, that each get a paragraph
_SHORT_TABLE = 40  # results, whose table the reader sees together with the opening
_MOST_TILES = 4


def opening(views: Views, whole: bool = True) -> Opening:
    """Open a `whole` report, or else one group's page, which decides nothing about its arm."""
    shown = by_urgency(current(views))
    names = Names(shown)
    if varies(views, lambda view: view.group.series) or (shown[0].contrast and len(shown) > 1):
        paragraphs = list(_on_several(names, whole))
        closing, remarked = list(_changes(names)), []
    else:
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
    tiles = list(one_result.tiles(shown[0]) if len(shown) == 1 else _tiles(names))
    remarks = dict.fromkeys(remark for view in remarked for remark in one_result.remarks(view))
    return Opening(list(filter(None, said)), tiles, list(remarks))


def _on_several(names: Names, whole: bool) -> Iterator[str]:
    """Give a paragraph for each arm, for each of several periods, or else for each finding."""
    periods = split(names.views, lambda view: view.group.period)
    for views in periods:
        if len(views) <= _SHORT_TABLE:
            views = with_shared_digits(views)
        if arms := verdicts.by_arm(views, names, whole):
            yield from [*arms, *_incomplete(views)]
            continue
        # The overall results lead, unless a group stands out.
        levels, said = split(views, lambda view: len(view.group.pooled)), list[str]()
        levels.sort(key=lambda same: (not any(map(stands_out, same)), -len(same[0].group.pooled)))
        for same in levels:
            said += verdicts.by_finding(same, names)
            if not any(view.thresholds for view in same):
                said.append(estimates.in_words(same, names))
        said += [verdicts.adoptable(views) if whole else "", *_incomplete(views)]
        yield from [sentences(*said)] if len(periods) > 1 else said


def _tiles(names: Names) -> Iterator[Tile]:
    """Set a few results in large type; of more, the first of those that stand out."""
    views = names.views
    if len(views) > _MOST_TILES:
        views = [view for view in views if stands_out(view) or verdicts.is_clear(view)]
    for view in [view for view in views[:_SHORT_TABLE] if view.text.estimate][:_MOST_TILES]:
        name, number = one_result.deciding_number(view)
        what = ", ".join(filter(None, [name, view.word.lower()]))
        label = f"{view.group.name}\n{what}".strip()
        yield one_result.tile(view, number, label, view.tone)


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
    for same in split(moved, lambda step: (step.group.baseline_cell, step.result.effect))[:4]:
        items = [f"{names.of(step)} ({deciding_amount(step)})" for step in same[:3]]
        change = "rise" if same[0].result.effect == "higher" else "fall"
        whom = first_few(items, 3, len(same))
        yield f"Since {same[0].group.baseline} there is a clear {change} for {whom}."


def _incomplete(views: Views) -> Iterator[str]:
    if (span := views[0].source.span) is None:
        return
    shown = {view.group.period for view in views}
    for period in span.periods:
        if period.rows and not period.complete and period.label in shown:
            ends = span.last[:10] <= period.last
            extent = f"end on {date(span.last)}" if ends else f"begin on {date(span.first)}"
            name = capital(views[0].group.period_name(period.label))
            yield f"{name} is not complete: the data {extent}."
