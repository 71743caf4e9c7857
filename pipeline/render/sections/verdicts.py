"""The sentences on several results that were judged: one for each finding, or for each arm.

The results come with the most pressing first.
"""

from collections.abc import Iterator

from ...model.names import MEASURE
from ..views import Names, ResultView, Views, label_order, split, stands_out, varies
from ..wording.findings import EQUIVALENCE, phrases_for
from ..wording.text import capital, counted, date, first_few, listed, quoted, sentences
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
    # A threshold that all share is given once, and others beside each number.
    with_threshold = [view for view in names.views if view.thresholds and not view.empty]
    shared = not varies(with_threshold, lambda view: (view.thresholds, view.quantity.unit))
    unsaid = shared

    def kind(view: ResultView) -> object:
        return view.finding, bool(view.thresholds) or (view.quantity.noun, view.direction)

    for same in split(judged, kind):
        first, threshold = same[0], f"the {same[0].threshold_noun}"
        phrases = phrases_for(first.finding, bool(first.thresholds))
        sentence = phrases.few if len(same) <= _NAMED else phrases.many
        if unsaid and "{threshold}" in sentence:
            threshold, unsaid = f"{threshold} of {first.text.threshold}", False
            if first.result.standing and names.one_quantity:
                threshold += f" for {quoted(first.quantity.variable)}"
        some = "all" if len(same) == len(views) else f"{len(same):,} of the"
        count = f"{some} {len(views):,} {names.plural}"
        slots = _slots(same, names, sentence, against=unsaid or not shared)
        # This changes no label, since one in small letters is quoted.
        yield capital(lead + sentence.format(threshold=threshold, count=count, **slots))
        lead = ""


def _slots(views: Views, names: Names, sentence: str, against: bool) -> dict[str, str]:
    """Give what fills the sentence on the results of one finding."""
    first, is_few = views[0], len(views) <= _NAMED
    alike = not varies(views, lambda view: view.quantity.name)
    if is_few and not (stands_out(first) or is_clear(first)):
        views = sorted(views, key=label_order)
    elif alike and not first.thresholds:  # the largest effects first
        no_effect = first.quantity.no_effect or 0
        views = sorted(views, key=lambda view: -abs((view.result.estimate or 0) - no_effect))
    named = views if is_few else views[: _NAMED - 1]
    mixed = varies(named, lambda view: deciding_number(view)[0])
    says_what = alike and ("{quantity}" in sentence or "{effect}" in sentence)
    items = []
    for view in named:
        # A group that sent nothing at all is named once, and not for each measure.
        whose = view.group.without(MEASURE) if says_what or _sent_nothing(view, names) else ""
        noun = deciding_number(view)[0]
        with_noun = (view is named[0] or mixed) and noun not in names.in_sentence(view)
        items.append((whose or names.in_sentence(view)) + _numbers(view, against, with_noun))
    quantity = first.quantity.name if alike else "result"
    return {
        "names": listed(dict.fromkeys(items)),
        "first": items[0],
        "word": first.word.lower(),
        "effect": first.quantity.effect,
        "quantity": quantity if first.deciding_limit is None else deciding_number(first)[0],
        "direction": first.direction,
        "judged": f", which is {first.finding}" if first.result.standing else "",
    }


def _sent_nothing(view: ResultView, names: Names) -> bool:
    whose = view.group.without(MEASURE), view.group.period
    measures = (v for v in names.views if (v.group.without(MEASURE), v.group.period) == whose)
    return view.finding == "no_data" and all(each.finding == "no_data" for each in measures)


def _numbers(view: ResultView, against: bool, with_noun: bool = False) -> str:
    """Give what follows a name: " (average 29.9 hours, above 24 hours)"."""
    result, text = view.result, view.text
    if view.finding == "no_data":
        of_baseline = result.has_note("no_baseline_data")
        if result.last_time:
            whose = "the baseline’s " if of_baseline else ""
            return f" ({whose}last value on {date(result.last_time)})"
        return " (no baseline data)" if of_baseline else " (no data)" if view.contrast else ""
    if words := nothing_detected(view):
        against = against and bool(view.thresholds) and view.quantity.judges_values
        return f" ({words}, against {text.threshold})" if against else f" ({words})"
    if not (amount := deciding_amount(view)):
        return ""
    is_limit = view.deciding_limit is not None
    with_noun = with_noun or (is_limit and bool(view.contrast))  # a limit is not the change
    parts = [f"{deciding_number(view)[0]} {amount}" if with_noun else amount]
    if not is_limit and result.has_note("negative_baseline"):
        parts = [" against ".join(side.text.amount(side.result.estimate) for side in view.sides)]
    elif not is_limit and text.relative_change:
        parts.append(f"or {text.relative_change}")
    unsettled = view.finding in ("unsettled", "inconclusive")
    if view.thresholds and (against or unsettled):
        level = f"the range of {text.threshold}" if len(view.thresholds) > 1 else text.threshold
        level = level if against else f"the {view.threshold_noun}"
        parts.append(f"{side_of_threshold(view) or 'against'} {level}")
    if unsettled and result.verdict == "too_few":
        parts.append(f"from only {counted(result.n, 'value')}")
        if result.decision and result.decision.exceedances:
            parts.append(f"up to {text.datum(result.summary.max)}")
    return f" ({', '.join(parts)})"


def by_arm(views: Views, names: Names, whole: bool) -> list[str]:
    """Give a paragraph for each arm of a comparison; or none, if it has no arms or too many."""
    first, arms, paragraphs = views[0], _arms(views), []
    if not first.contrast or first.dataset.compare not in first.group.spoken:
        return []
    for arm in arms if len(arms) <= _MOST_ARMS else ():
        group, clauses = arm[0].group, _clauses(arm, names)
        said = f"Against {group.baseline}{group.when}, {group.compared} {clauses}."
        paragraphs.append(sentences(said, adoption(arm) if whole else ""))
    return paragraphs


def _arms(views: Views) -> list[list[ResultView]]:
    arms = split(views, lambda view: view.group.compared_cell) if views[0].contrast else []
    return sorted(arms, key=lambda arm: not any(map(is_clear, arm)))


def _clauses(views: Views, names: Names) -> str:
    """Complete "the arm ..." with a clause for each finding."""
    # One is better on a measure, and for a group.
    link = "for" if names.one_quantity and views[0].dataset.by else "on"
    clauses, ordered = [], sorted(views, key=lambda v: (not v.group.pooled, not is_clear(v)))
    for same in split(ordered, _predicate):
        items = [
            names.in_sentence(view, without=view.dataset.compare) + _numbers(view, against=True)
            for view in same[:_NAMED]
        ]
        clauses.append(f"{_predicate(same[0])} {link} {first_few(items, _NAMED, len(same))}")
    return ("; it " if len(clauses) > 2 else ", and ").join(clauses)


def _predicate(view: ResultView) -> str:
    """Say what an arm does on one measure: "is better", "misses the threshold"."""
    result, finding = view.result, view.finding
    if len(view.thresholds) > 1 and finding in EQUIVALENCE:
        return f"is {EQUIVALENCE[finding]}"
    if finding in ("unclear", "unsettled") and result.best is None:
        finding = "too_few" if result.status == "too_few" else "no_data"
    elif finding == "met" and result.effect == result.better:
        finding = "better"  # a gain is the news, more than that it clears a guardrail
    return phrases_for(finding, bool(view.thresholds)).arm.format(word=finding)


def adoption(views: Views) -> str:
    """Decide on an arm. A measure, a site against its background or a period is not adopted."""
    first = views[0]
    wanted = any(view.dataset.better for view in views)
    if not (first.contrast and wanted) or first.group.period or first.dataset.compare == MEASURE:
        return ""
    judged = [view for view in views if view.dataset.better or len(view.thresholds) > 1]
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
