"""The answer: the few sentences that open a report. What was missed comes first."""

from collections.abc import Iterator
from itertools import filterfalse

from ..document import Opening, Tile
from ..views import (
    Names,
    ResultView,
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

_SHORT_TABLE = 40  # results, whose table the reader sees together with the opening
_MOST_TILES = 4


def opening(views: Views, whole: bool = True) -> Opening:
    """Open a `whole` report, or else one group's page, which decides nothing about its arm."""
    shown = by_urgency(current(views))
    if varies(views, lambda view: view.group.series) or (shown[0].contrast and len(shown) > 1):
        if len(shown) <= _SHORT_TABLE:
            periods = split(shown, lambda view: view.group.period)
            shown = by_urgency(view for same in periods for view in with_shared_digits(same))
        names = Names(shown)
        question = f"What do the data say about each {names.nouns[0]}?"
        paragraphs, tiles, remarks = _on_several(names, whole), _tiles(names), []
    else:
        in_order = [*filter(stands_out, shown), *filterfalse(stands_out, current(views))]
        names, question = Names(shown), one_result.question(in_order[0])
        paragraphs = _on_one_series(in_order, names, whole)
        tiles = _tiles(names) if len(shown) > 1 else list(one_result.tiles(shown[0]))
        remarked = shown[:1] if is_many(views) else shown
        remarks = list(dict.fromkeys(x for view in remarked for x in one_result.remarks(view)))
    said = trial_design.mismatches(views, whole), *paragraphs, trial_design.adjusted_for(shown)
    return Opening(question, list(filter(None, said)), tiles, remarks)


def _on_one_series(views: Views, names: Names, whole: bool) -> list[str]:
    """Give a paragraph for each statistic or period of one group."""
    first, *others = views
    if len(others) > 2:  # they have their table
        others = list(filter(stands_out, others))
    latest = max(names.views, key=lambda view: (not view.empty, view.group.period or ""))
    return [
        sentences(one_result.answer(first), verdicts.adoption(views) if whole else ""),
        *map(one_result.answer, others),
        sentences(*_caveats(names), one_result.change(latest), *_incomplete(views)),
    ]


def _on_several(names: Names, whole: bool) -> list[str]:
    """Give a paragraph for each arm, for each of several periods, or else for each finding."""
    first, paragraphs = names.views[0], list[str]()
    periods = split(names.views, lambda view: view.group.period)
    for views in periods:
        said = verdicts.by_arm(views, names, whole)
        if not said:
            said = [*_by_level(views, names), verdicts.adoptable(views) if whole else ""]
        said += _incomplete(views)
        paragraphs += [sentences(*said)] if len(periods) > 1 and not first.contrast else said
    rule = ""
    if first.dataset.judge != "interval" and any(view.thresholds for view in names.views):
        rule = RULES[first.dataset.judge].format(level=first.text.level)
    return [*paragraphs, sentences(*_caveats(names), *_changes(names), rule)]


def _by_level(views: Views, names: Names) -> Iterator[str]:
    """Let the overall results lead, unless a group stands out."""
    levels = split(views, lambda view: len(view.group.pooled))
    levels.sort(key=lambda same: (not any(map(stands_out, same)), -len(same[0].group.pooled)))
    for same in levels:
        if len(same) == 1 and same[0].group.pooled:
            yield one_result.answer(same[0])
            continue
        yield from verdicts.by_finding(same, names)
        if not any(view.thresholds for view in same):
            yield estimates.in_words([v for v in same if v.finding == "estimated"], names)


def _tiles(names: Names) -> list[Tile]:
    """Set the results that matter most in large type. Of many plain estimates, none does."""

    def is_overall(view: ResultView) -> bool:
        return bool(view.group.pooled) and not view.result.of_answer

    given = [v for v in names.views if v.result.estimate is not None or v.result.estimate_range]
    if len(given) > _MOST_TILES:
        given = [view for view in given if view.finding != "estimated" or is_overall(view)]
        given.sort(key=lambda view: (not verdicts.is_clear(view), not is_overall(view)))
    tiles, by_period = [], varies(names.views, lambda view: view.group.period)
    for view in given[:_MOST_TILES]:
        name, number = one_result.deciding_number(view)
        period = view.group.period if by_period else ""
        whose = ", ".join(filter(None, [names.in_table(view), period]))
        what = ", ".join(filter(None, ["" if name in whose else name, view.word.lower()]))
        limits = "" if view.thresholds else view.text.limits
        label = "\n".join(filter(None, [whose, what, limits and f"{view.text.level}: {limits}"]))
        tiles.append(one_result.tile(view, number, label, view.tone))
    return tiles


def _caveats(names: Names) -> Iterator[str]:
    """Say what could reverse a verdict, since the answer travels without the page."""
    judged = [view for view in names.views if view.thresholds]
    if moving := [v for v in judged if v.result.has_note("trend") and v.finding == "met"]:
        whose = first_few(list(map(names.in_sentence, moving)))
        yield f"For {whose} the values have a trend, so this may not hold for the present."
    means = ((view, view.of(view.result.plain_mean)) for view in judged if view.result.plain_mean)
    if others := [
        f"{names.in_sentence(view)} ({deciding_amount(plain)}, {plain.word.lower()})"
        for view, plain in means
        if plain.finding != view.finding
    ]:
        yield f"The plain average, which assumes no shape, says otherwise for {first_few(others)}."


def _changes(names: Names) -> Iterator[str]:
    """Name the clear changes of each series' latest period."""
    steps = (history[-1].change for history in histories(names.views))
    moved = [step for step in steps if step and step.result.effect in ("higher", "lower")]
    for since in split(moved, lambda step: step.group.baseline_cell)[:2]:
        clauses = []
        for same in split(since, lambda step: step.result.effect):
            items = [f"{names.in_sentence(step)} ({deciding_amount(step)})" for step in same[:3]]
            change = "rise" if same[0].result.effect == "higher" else "fall"
            clauses.append(f"a clear {change} for {first_few(items, 3, len(same))}")
        yield f"Since {since[0].group.baseline} there is {', and '.join(clauses)}."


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
