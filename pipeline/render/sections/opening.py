"""The answer: the few sentences that open a report. What was missed comes first."""

from collections.abc import Iterator
from itertools import chain, filterfalse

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

MOST_STATISTICS = 3  # of one group, that each get a paragraph
_SHORT_TABLE = 40  # results, whose table the reader sees together with the opening
_MOST_TILES = 4


def opening(views: Views, whole: bool = True) -> Opening:
    """Open a `whole` report, or else one group's page, which decides nothing about its arm."""
    shown = by_urgency(current(views))
    if varies(views, lambda view: view.group.series) or (shown[0].contrast and len(shown) > 1):
        periods = split(shown, lambda view: view.group.period)
        if len(shown) <= _SHORT_TABLE:
            periods = list(map(with_shared_digits, periods))
        names = Names(by_urgency(chain(*periods)))
        parts = [_on_several(same, names, whole) for same in periods]
        # Of several periods, each is one paragraph, unless its arms have theirs.
        by_period = len(periods) > 1 and not shown[0].contrast
        paragraphs = [sentences(*said) for said in parts] if by_period else [*chain(*parts)]
        closing, remarked = list(_changes(names)), []
    else:
        names, others = Names(shown), list(filterfalse(stands_out, current(views)))
        told = [*filter(stands_out, shown), *others]
        if len(told) > MOST_STATISTICS:  # they have their table
            told = [*filter(stands_out, shown)] or others[:1]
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
    is_alone = len(shown) == 1 and remarked
    tiles = list(one_result.tiles(shown[0])) if is_alone else _tiles(names)
    remarks = dict.fromkeys(remark for view in remarked for remark in one_result.remarks(view))
    return Opening(list(filter(None, said)), tiles, list(remarks))


def _on_several(views: Views, names: Names, whole: bool) -> list[str]:
    """Give a sentence for each arm, or else for each finding, among the results of one period."""
    said = verdicts.by_arm(views, names, whole)
    said = said or [*_by_level(views, names), verdicts.adoptable(views) if whole else ""]
    return [*said, *_incomplete(views)]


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
    if judged and judged[0].dataset.judge == "estimate":
        yield RULES["estimate"]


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
