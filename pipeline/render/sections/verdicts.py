"""The sentences on several results that were judged: one for each finding, or for each arm.

The results come with the most pressing first.
"""

from collections.abc import Iterator

from ...model.names import MEASURE
from ..views import Names, ResultView, Views, group_by, label_order, stands_out, varies
from ..wording.text import capital, counted, date, first_few, listed, sentences
from ..wording.verdict_words import EQUIVALENCE, NO_INTERVAL, PREDICATES, SENTENCES
from . import one_result
from .one_result import deciding_amount, deciding_number, nothing_detected, side_of_threshold
from .trial_design import mismatches_in

_NAMED = 4  # so many results of one finding get their names and numbers
_MOST_ARMS = 6  # that get a sentence each
# The decision on an arm, by the first of these standings that any of its measures has.
_ADOPTION = {
    "missed": "On this evidence it should not be adopted.",
    **dict.fromkeys(("no_data", "withheld"), "The evidence is not enough to adopt it."),
    **dict.fromkeys(("unsettled", "too_few"), "The evidence is not yet enough to adopt it."),
    "met": "On this evidence it can be adopted.",
}


def is_clear(view: ResultView) -> bool:
    """Whether it is shown to miss its threshold, or to differ from its baseline."""
    return view.finding in ("missed", "above") or view.result.effect in ("higher", "lower")


def by_finding(views: Views, names: Names) -> Iterator[str]:
    """Give a sentence for each finding among the results of one period."""
    first = views[0]
    setting = [first.group.when.strip(), first.contrast and f"against {first.group.baseline}"]
    lead = "".join(f"{each}, " for each in setting if each)
    judged = [view for view in views if view.finding != "estimated"]
    # A difference that is shown says more than one that may be none.
    judged.sort(key=lambda view: not view.thresholds and view.result.effect == "unclear")
    statistics = {view.result.statistic for view in judged}
    total = sum(view.result.statistic in statistics for view in views)  # a level is no trend
    previous = ""
    for same in group_by(judged, lambda v: (_predicate(v), bool(v.thresholds) or v.quantity.noun)):
        subject = "the result" if varies(same, _subject) else f"the {_subject(same[0])}"
        if _starts_with_groups(same):
            said = _groups_first(same, names, total, "" if subject == previous else subject)
        else:
            clause = _clause(same, names, total, of_arm=False)
            said = f"{'it' if subject == previous else subject} {clause}"
        yield capital(f"{lead}{said}.")
        lead = ""
        if not same[0].empty:  # a sentence on groups without a result does not name the subject
            previous = subject


def _starts_with_groups(views: Views) -> bool:
    """Whether the news is which groups met a threshold, and not what a quantity is like."""
    first = views[0]
    is_judged = first.finding in SENTENCES and (first.thresholds or first.empty)
    return bool(is_judged and not first.contrast and all(view.whose() for view in views))


def _groups_first(views: Views, names: Names, total: int, subject: str) -> str:
    """Such as "Brook (29 h) missed the threshold of 24 h for the average of “Waiting time”"."""
    first, is_named = views[0], not varies(views, _subject)
    threshold, shared = _threshold_in_words(views)
    if subject and is_named:
        threshold += f" for {subject}"
    items = [
        f"{view.whose() if is_named else names.of(view)} ({_numbers(view, not shared, is_named)})"
        for view in _in_order(views, is_named)[:_NAMED]
    ]
    who, examples = _listed_or_counted(views, items, total, names)
    return SENTENCES[first.finding].format(who=who, threshold=threshold) + examples


def _subject(view: ResultView) -> str:
    return one_result.subject(view, with_sides=False) if view.thresholds else view.quantity.name


def by_arm(views: Views, names: Names, whole: bool) -> list[str]:
    """Give a paragraph for each arm of a comparison; or none, if it has no arms or too many."""
    arms = _arms(views)
    if views[0].dataset.compare not in views[0].group.spoken or len(arms) > _MOST_ARMS:
        return []
    paragraphs = []
    for arm in arms:
        ordered = sorted(arm, key=lambda view: (not view.group.pooled, not is_clear(view)))
        clauses = [
            _clause(same, names, len(level), of_arm=True)
            for level in group_by(ordered, lambda view: len(view.group.pooled))
            for same in group_by(level, _predicate)
        ]
        found = ("; it " if len(clauses) > 2 else ", and ").join(clauses)
        group = arm[0].group
        what = f" on the {arm[0].quantity.name}" if _only_groups(names) else ""
        said = f"Against {group.baseline}{group.when}{what}, {group.compared} {found}."
        paragraphs.append(sentences(said, adoption(arm) if whole else ""))
    return paragraphs


def _only_groups(names: Names) -> bool:
    """Whether an arm's results are named by their groups, without what was measured."""
    return bool(names.views[0].dataset.by) and names.one_quantity


def _arms(views: Views) -> list[list[ResultView]]:
    arms = group_by(views, lambda view: view.group.compared_cell) if views[0].contrast else []
    return sorted(arms, key=lambda arm: not any(map(is_clear, arm)))


def _predicate(view: ResultView) -> str:
    """Say what was found: "is better", "missed {threshold}"."""
    result, finding = view.result, view.finding
    if view.contrast and not view.empty:
        if len(view.thresholds) > 1 and finding in EQUIVALENCE:
            return f"is {EQUIVALENCE[finding]}"
        if result.best is None and finding in ("unclear", "unsettled"):
            return "cannot be judged"
        if finding == "met" and result.effect == result.better:
            return "is better"  # a gain is the news, more than that it clears a guardrail
    if view.thresholds or view.empty:
        return PREDICATES[finding]
    if finding == "unclear":
        no_effect = "" if view.contrast else f" from {view.quantity.no_effect:g}"
        return f"is not clearly different{no_effect}"
    if finding in ("better", "worse") and not view.contrast:
        return f"is {view.direction}, and so {finding},"
    return f"is {view.word.lower()}"


def _clause(views: Views, names: Names, total: int, of_arm: bool) -> str:
    """Say what was found for these of `total` results. The subject is an arm, or their quantity."""
    predicate = _predicate(views[0])
    is_named = not (of_arm or varies(views, _subject))  # the subject says what the numbers are
    threshold, shared = _threshold_in_words(views)
    is_said = shared and "{threshold}" in predicate
    predicate = predicate.format(threshold=threshold)
    items = []
    for view in _in_order(views, is_named)[:_NAMED]:
        whose = view.whose() if is_named else names.of(view, view.dataset.compare if of_arm else "")
        numbers = _numbers(view, not is_said, is_named)
        if not whose:  # the subject names the measure, and there are no groups
            return f"{predicate}: {numbers}"
        items.append(f"{whose} ({numbers})")
    # After an arm, "on" goes before a measure and "for" before a group.
    link = "on" if of_arm and not _only_groups(names) else "for"
    return f"{predicate} {link} {''.join(_listed_or_counted(views, items, total, names))}"


def _is_pressing(view: ResultView) -> bool:
    return stands_out(view) or is_clear(view)


def _in_order(views: Views, is_named: bool) -> Views:
    """Keep the most pressing first, or put the largest effects first, or else go by label."""
    first = views[0]
    if not _is_pressing(first):
        return sorted(views, key=label_order)
    if is_named and not first.thresholds:
        no_effect = first.quantity.no_effect or 0
        return sorted(views, key=lambda view: -abs((view.result.estimate or 0) - no_effect))
    return views


def _threshold_in_words(views: Views) -> tuple[str, bool]:
    """Name the threshold, with its value if they all share one, and say whether they do."""
    noun = f"the {views[0].threshold_noun}"
    if varies(views, lambda view: (view.thresholds, view.quantity.unit)):
        return noun, False
    return f"{noun} of {views[0].text.threshold}", True


def _listed_or_counted(views: Views, items: list[str], total: int, names: Names) -> tuple[str, str]:
    """List a few results. Count more, and give the words that name the most pressing of them."""
    if len(views) <= _NAMED:
        return listed(items), ""
    some = "all" if len(views) == total else f"{len(views):,} of the"
    examples = f", {'most of all' if is_clear(views[0]) else 'among them'} {listed(items[:-1])}"
    return f"{some} {total:,} {names.plural}", examples if _is_pressing(views[0]) else ""


def _numbers(view: ResultView, with_threshold: bool, is_named: bool) -> str:
    """Give what stands in brackets after a name: "29.9 hours, above 24 hours"."""
    result, text = view.result, view.text
    if view.finding == "withheld":
        return "a fault in the data"
    if view.finding == "no_data":
        whose = "baseline " if result.has_note("no_baseline_data") else ""
        return f"no {whose}data" + (f" after {date(result.last_time)}" if result.last_time else "")
    parts = [nothing_detected(view) or deciding_amount(view) or NO_INTERVAL[result.status]]
    if view.deciding_limit is not None:
        parts = parts if is_named else [f"{deciding_number(view)[0]} {parts[0]}"]
    elif result.has_note("negative_baseline"):
        parts = [" against ".join(side.text.amount(side.result.estimate) for side in view.sides)]
    elif text.relative_change:
        parts.append(f"or {text.relative_change}")
    side = side_of_threshold(view)
    if view.thresholds and with_threshold:
        level = f"the range of {text.threshold}" if len(view.thresholds) > 1 else text.threshold
        parts.append(f"{side or 'against'} {level}")
    elif side and view.finding in ("unsettled", "inconclusive"):
        parts.append(f"{side} the {view.threshold_noun}")
    if result.verdict == "too_few" and view.finding == "unsettled":
        parts.append(f"from only {counted(result.n, 'value')}")
        if result.decision and result.decision.exceedances:
            largest, sign = view.extreme(low=False)
            parts.append(f"{'one over' if sign == '>' else 'up to'} {text.datum(largest)}")
    return ", ".join(parts)


def adoption(views: Views) -> str:
    """Say whether an arm can be adopted; nothing, where what is compared is not arms."""
    first = views[0]
    wanted = any(view.dataset.better for view in views)
    if not (first.contrast and wanted) or first.group.period or first.dataset.compare == MEASURE:
        return ""
    judged = [view for view in views if view.result.better or len(view.thresholds) > 1]
    if any(view.group.pooled for view in views):  # a group has a say only if shown to be worse
        judged = [view for view in judged if view.group.pooled or view.result.standing == "missed"]
    standings = {view.result.standing for view in judged}
    if any(standings) and mismatches_in(first.source.notes):
        return "It should not be adopted until the arms’ sizes are explained."
    return next((text for standing, text in _ADOPTION.items() if standing in standings), "")


def adoptable(views: Views) -> str:
    """Of more arms than get a sentence each, name those that can be adopted."""
    decisions = {arm[0].group.compared: adoption(arm) for arm in _arms(views)}
    if not any(decisions.values()):
        return ""
    ready = [arm for arm, decision in decisions.items() if decision == _ADOPTION["met"]]
    return f"On this evidence {first_few(ready, 12) if ready else 'none'} can be adopted."
