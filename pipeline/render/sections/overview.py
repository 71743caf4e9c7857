"""The opening words of a report on many groups."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..wording.phrases import STATUSES
from ..wording.text import are, capital, counted, first_few, listed, sentences, with_unit
from ..wording.view import MEASURE, ResultView
from . import answers
from .names import FEW, named, named_or_counted, short_name
from .parts import Remark, Tile
from .standing import (
    STANDINGS,
    natural,
    overtaken,
    rank,
    shared_digits,
    split,
    standing,
    stands_out,
    tone,
    urgency,
)


@dataclass(frozen=True)
class Conclusion:
    question: str
    sentence: str
    tiles: tuple[Tile, ...] = ()
    remarks: tuple[Remark, ...] = ()

    @property
    def tally(self) -> list[tuple[str, str, str]]:
        return [(tile.tone, tile.value, tile.label) for tile in self.tiles]


def is_many(views: Sequence[ResultView]) -> bool:
    """Whether a report opens with a table: of groups, or the scorecard of several comparisons."""
    return len({view.key for view in views}) > 1 or (len(views) > 1 and bool(views[0].contrast))


def findings(views: Sequence[ResultView]) -> list[Conclusion]:
    """One for each of the report's questions, on the views that are current."""
    if not is_many(views):
        return [
            Conclusion(
                each.question if view.contrast else f"{view.period}: {each.question}",
                each.sentence,
                each.tiles,
                each.remarks,
            )
            for view, each in zip(views, answers.answers_for(views), strict=True)
        ]
    return [_finding(same) for same in by_question(views)]


def by_question(views: Sequence[ResultView]) -> list[list[ResultView]]:
    """A comparison is one question, whatever it measures. Otherwise each statistic is one."""
    return split(views, lambda view: bool(view.result.comparison) or view.result.statistic)


def _finding(views: Sequence[ResultView]) -> Conclusion:
    first, quantity = views[0], _quantity(views)
    newest = max(view.period or "" for view in views)
    when = f" in {newest}" if newest and not all(view.lapsed for view in views) else ""
    if any(view.result.decision for view in views):
        side = "below" if {view.result.better for view in views} == {"higher"} else "above"
        subject = answers.subject_of(views, quantity)
        verb = "exceed" if side == "above" else "fall short of"
        question = f"Where does the {subject} {verb} {_threshold(views, 'its')}{when}?"
        text = _verdicts(views, side)
    elif first.result.comparison:
        one = len({view.baseline for view in views}) == 1
        baseline = f"“{first.baseline}”" if one else "its baseline"
        one = len({view.compared for view in views}) == 1
        who = f"“{first.compared}”" if one else "each group"
        what = f" in the {quantity}" if len({view.quantity for view in views}) == 1 else ""
        question, text = f"How does {who} compare with {baseline}{what}?", _effects(views)
    else:
        each = "each measure" if list(first.labels) == [MEASURE] else "each group"
        link = "of" if quantity == first.noun else "in"
        question = f"What is the {quantity} {link} {each}{when}?"
        estimates = _range(views)
        text = sentences(estimates, _effects(views), _without_interval(views, bool(estimates)))
    return Conclusion(
        question,
        sentences(text, _scope(views)),
        _tally(views),
        (*_last_complete(views), *_lapses(views), *_where(views), *_changes(views)),
    )


def _quantity(views: Sequence[ResultView]) -> str:
    """What they all estimate or, where some have a threshold, what those do."""
    views = [view for view in views if view.result.decision] or views
    quantities = {view.quantity for view in views}
    nouns = dict.fromkeys(view.noun for view in views)
    return quantities.pop() if len(quantities) == 1 else listed(nouns, "or")


def _threshold(views: Sequence[ResultView], article: str = "the") -> str:
    thresholds = {view.threshold for view in views} - {""}
    return (
        f"the threshold of {thresholds.pop()}" if len(thresholds) == 1 else f"{article} threshold"
    )


def _tally(views: Sequence[ResultView]) -> tuple[Tile, ...]:
    if not any(view.result.verdict or view.result.effect for view in views):
        return ()

    def kind(view: ResultView) -> str:
        lacking = judged and view.result.decision is None and not view.withheld
        return "no_threshold" if lacking else standing(view)

    judged = any(view.result.decision for view in views)
    kinds = split(sorted(views, key=rank), kind)
    return tuple(
        Tile(
            f"{len(same):,}",
            STANDINGS[kind(same[0])],
            tone=tone(same[0]) if tone(same[0]) == tone(same[-1]) else "neutral",
        )
        for same in kinds
    )


def _verdicts(views: Sequence[ResultView], side: str) -> str:
    first, other = views[0], "below" if side == "above" else "above"
    kinds = defaultdict(list, {standing(same[0]): same for same in split(views, standing)})
    noun = first.contrast_noun if first.contrast else first.noun
    judged = sum(bool(view.result.decision) and not view.withheld for view in views)
    lacks = {
        "a result": kinds["withheld"],
        "a threshold": judged + len(kinds["withheld"]) < len(views),
    }
    which = f" with {listed(has)}" if (has := [x for x, some in lacks.items() if some]) else ""
    groups = counted(judged, "group") + which
    every, any_one = {
        1: (f"the one group{which}",) * 2,
        2: (f"both groups{which}", f"either group{which}"),
    }.get(judged, (f"all {groups}", f"any of the {groups}"))
    if found := kinds[side]:
        share = f"{len(found):,} of the {groups}" if len(found) < judged else every
        opening = (
            f"With {first.level} confidence, the {noun} is {side} {_threshold(views)} in {share}:"
            f" {named(found, views, sized=True)}."
        )
    elif not judged:
        opening = ""
    elif len(kinds["too_few"]) == judged:
        opening = f"There are too few values to judge the {noun} in {any_one}."
        del kinds["too_few"]
    else:
        opening = f"The {noun} is not shown to be {side} {_threshold(views)} in {any_one}."
    parts = [opening]
    if unsure := kinds["inconclusive"] + kinds["limit_too_high"]:
        parts.append(f"The data cannot settle it for {named_or_counted(unsure, views)}.")
    if few := kinds["exceeded"] + kinds["fell_short"]:
        worst = min(few, key=urgency)
        verb, way = "has" if len(few) == 1 else "have", "over" if kinds["exceeded"] else "under"
        text = f"{named(few, views, 3)} {verb} too few values to judge"
        text += f", but some are {way} the threshold"
        if kinds["exceeded"] and (times := answers.times_over(worst)):
            text += f" (up to {times} times it"
            text += f", in {short_name(worst, views)})" if len(few) > 1 else ")"
        parts.append(f"{text}.")
    others = {
        "it is " + other: other,
        "nothing was detected": "not_detected",
        "there are too few values to judge": "too_few",
        "a fault in the data leaves no result": "withheld",
    }
    if rest := [
        f"{words} in {named_or_counted(kinds[kind], views, bool(few) and kind == 'too_few')}"
        for words, kind in others.items()
        if kinds[kind]
    ]:
        parts.append(f"{capital('; '.join(rest))}.")
    return sentences(*parts)


def _effects(views: Sequence[ResultView]) -> str:
    first = views[0]
    given = [view for view in views if view.result.effect and view.result.best and not view.lapsed]
    clear = sorted((view for view in given if view.result.effect != "unclear"), key=urgency)
    if not given:
        return "None has the data for an interval." if first.contrast else ""
    if not clear:
        return f"No {first.effect} has been shown, though one is not ruled out."
    claims = [_claim(same, views) for same in split(clear, standing)]
    others = (
        "the other one"
        if len(given) - len(clear) == 1
        else f"the other {len(given) - len(clear):,}"
    )
    return sentences(
        f"With {first.level} confidence, {'; '.join(claims)}.",
        f"No {first.effect} has been shown in {others}." if len(clear) < len(given) else "",
    )


def _claim(same: Sequence[ResultView], among: Sequence[ResultView]) -> str:
    """Say which results lie to one side of no effect."""
    first, word = same[0], standing(same[0])
    if not first.contrast:
        sides = {"higher": f"above {first.no_effect:g}", "lower": f"below {first.no_effect:g}"}
        sides |= {"rising": "upward", "falling": "downward"}
        return f"the {first.noun} is {sides.get(word, word)} for {named(same, among, sized=True)}"
    arms = split(same, lambda view: view.compared)
    if len(first.labels) == 1 and len({view.key for view in among}) == len(among):
        return f"{named(same, among, sized=True)} {are(len(same))} {word}"
    if len(arms) > 2:
        return f"the result is {word} for {named(same, among, sized=True)}"
    claims = []
    for arm in arms:
        names = named(arm, among, sized=True, arm=False)
        claims.append(f"“{arm[0].compared}” is {word} for {names}")
    return "; ".join(claims)


def _range(views: Sequence[ResultView]) -> str:
    """Give each estimate or else the two extremes, which need have no interval."""
    given = sorted((view for view in views if view.result.estimate is not None), key=natural)
    digits = dict(zip(given, shared_digits(given), strict=True))

    def size(view: ResultView) -> str:
        return with_unit(view.estimate_in_cell(digits[view]), view.unit)

    if len(limited := [view for view in given if view.limits]) <= FEW + 1:
        each = (
            f"{short_name(view, views)}: {size(view)}"
            f" ({view.level} confidence: {view.limits_to(digits[view])})."
            for view in limited
        )
        return sentences(*each)
    if len({view.kind for view in given}) > 1:
        return ""
    given.sort(key=lambda view: view.result.estimate or 0.0)
    low, high = (f"{size(end)} ({short_name(end, views)})" for end in (given[0], given[-1]))
    text = f"The estimated {views[0].noun} runs from {low} to {high}."
    top = max(limited, key=lambda view: view.bounds[1] or 0.0)
    if top.result.side != "upper" or top.finite_bounds[1] is None:
        return text
    limit = f"{with_unit(digits[top](top.bounds[1]), top.unit)} ({short_name(top, views)})"
    return f"{text} The highest {top.interval_name} is {limit}."


def _without_interval(views: Sequence[ResultView], estimates_given: bool) -> str:
    lacking = [view for view in views if not view.limits]
    if len(lacking) == len(views):
        return "No group has the data for an interval."
    groups = (
        "each" if not lacking else f"{len(views) - len(lacking):,} of the {len(views):,} groups"
    )
    table = f"The table gives the {views[0].noun} and its {views[0].interval_name} for {groups}."
    reasons = Counter(
        STATUSES[view.result.status].lower() for view in lacking if not view.result.best
    )
    why = (
        listed(f"{reason} ({count:,})" for reason, count in reasons.most_common())
        if len(reasons) > 1
        else "".join(reasons)
    )
    return sentences(
        table if not estimates_given or len(lacking) > FEW else "",
        why and f"No interval can be given for {named_or_counted(lacking, views)}: {why}.",
    )


def _scope(views: Sequence[ResultView]) -> str:
    nouns = {
        view.noun
        for view in views
        if view.definition.locates
        and view.result.best
        and view.definition.probability in (None, 0.5)
    }
    if not nouns:
        return ""
    return f"The limits are about each {listed(sorted(nouns), 'or')}, not single values."


def _last_complete(views: Sequence[ResultView]) -> list[Remark]:
    return [
        Remark(
            f"More pressing in {period[0].period}, the last complete period:",
            "; ".join(
                f"{STANDINGS[standing(same[0])].lower()} for {named(same, views, sized=True)}"
                for same in split(period, standing)
            )
            + ".",
        )
        for period in split(sorted(overtaken(views), key=rank), lambda view: view.period)[:FEW]
    ]


def _lapses(views: Sequence[ResultView]) -> list[Remark]:
    return [
        Remark(
            f"No data since {same[0].period}:",
            f"{named(same, views)}. The table shows that period.",
        )
        for same in split((view for view in views if view.lapsed), lambda view: view.period)[:FEW]
    ]


def _changes(views: Sequence[ResultView]) -> list[Remark]:
    views = [view for view in views if not view.lapsed]
    changes = [view.change for view in views if view.change and view.change.result.best]
    if not changes:
        return []
    moved = [
        f"a clear {word} in {named(same, views)}"
        for effect, word in (("higher", "rise"), ("lower", "fall"))
        if (same := [v for v in views if v.change and v.change.result.effect == effect])
    ]
    before = {change.baseline for change in changes}
    lead = f"Since {before.pop() if len(before) == 1 else 'the period before'}."
    return [Remark(lead, f"{capital('; '.join(moved))}." if moved else "No clear change.")]


def _where(views: Sequence[ResultView]) -> list[Remark]:
    """When too many stand out to be named, say which kinds of group they are."""
    pressing = [view for view in views if stands_out(view)]
    if len(pressing) <= 12 or len(views[0].labels) < 2:
        return []

    def counts(column: str) -> Counter[str]:
        return Counter(view.labels[column] for view in pressing)

    def excess(column: str) -> float:
        """How much more of them its commonest labels hold than of all the groups."""
        top = dict(counts(column).most_common(FEW))
        every = Counter(view.labels[column] for view in views)
        return sum(max(0, n / len(pressing) - every[x] / len(views)) for x, n in top.items())

    columns = [c for c in views[0].labels if len({view.labels[c] for view in views}) > 1]
    column = max(columns, key=lambda column: (excess(column), -len(counts(column))))
    names = [f"{name} ({count:,})" for name, count in counts(column).most_common()]
    return [
        Remark(f"The {len(pressing):,} that stand out, by {column}:", f"{first_few(names, 6)}.")
    ]
