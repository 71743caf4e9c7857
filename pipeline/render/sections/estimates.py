"""The sentences on several results that were only estimated, such as a share for every answer."""

from ...model.names import ANSWER, MEASURE
from ..views import Names, ResultView, Views, label_order, split, varies
from ..wording.findings import NO_INTERVAL
from ..wording.text import first_few, listed, quoted, sentences, with_unit

_NAMED = 4  # so many quantities get a sentence, and so many results of each their numbers


def in_words(views: Views, names: Names) -> str:
    given = sorted((view for view in views if view.result.estimate is not None), key=label_order)
    # A total of each answer would say the same as its share.
    parts = split(given, lambda v: v.group.measure if v.result.of_answer else v.quantity.name)
    beside_overall = any(v.group.pooled for v in names.views) and not any(
        view.group.pooled for view in views
    )
    said = [
        _answers(same, alone=len(parts) == 1, beside_overall=beside_overall)
        if same[0].result.of_answer
        else _estimates(same, names, most=2 if beside_overall else _NAMED)
        for same in parts[:_NAMED]
    ]
    if lacking := [v for v in views if v.result.best is None]:
        whose = first_few(list(map(names.in_sentence, lacking[:_NAMED])), _NAMED, len(lacking))
        why = listed(dict.fromkeys(NO_INTERVAL[view.result.status] for view in lacking), "or")
        said.append(f"There is no interval for {whose} ({why}).")
    return sentences(*said, "The table has the other results." if len(parts) > _NAMED else "")


def _estimates(views: Views, names: Names, most: int) -> str:
    """Give each estimate of a few; of more than `most`, the two extremes."""
    first = views[0]
    quantity = first.quantity.name + first.group.when
    if len(views) > most and not varies(views, lambda view: view.quantity.unit):
        said = f"The {quantity} runs {_range(views)}."
    else:
        said = f"The {quantity} is {first_few(_with_limits(views[:_NAMED]), _NAMED, len(views))}."
    limited = [view for view in views if view.finite_bounds[1] is not None]
    if len(limited) > _NAMED and first.result.side == "upper":
        top = max(limited, key=lambda view: view.bounds[1] or 0)
        limit = f"{top.text.amount(top.bounds[1])}, for {names.in_sentence(top)}"
        said += f" The highest {top.text.interval_name} is {limit}."
    return said


def _answers(views: Views, alone: bool, beside_overall: bool) -> str:
    """Give the shares of one question's answers; of several groups, how those differ."""
    first = views[0]
    views = [view for view in views if view.quantity.noun == first.quantity.noun]
    groups = split(views, _whose)
    if len(groups) == 1:
        ranked = sorted(views, key=_estimate, reverse=True)[: _NAMED + 1 if alone else 2]
        shares = listed(_with_limits(ranked, of_answers=True))
        place = (_whose(first) and f" for {_whose(first)}") + first.group.when
        rest = "; the table has the other answers" if alone and len(ranked) < len(views) else ""
        return f"The {first.quantity.name}{place} is {shares}{rest}."
    tops = [v for same in groups for v in same if _estimate(v) == max(map(_estimate, same))]
    clauses = [
        f"{same[0].group.spoken[ANSWER]} for "
        + (listed(map(_whose, same)) if len(same) <= 2 else f"{len(same):,} of the groups")
        for same in sorted(split(tops, lambda v: v.group.labels[ANSWER]), key=len, reverse=True)
    ]
    question = quoted(first.quantity.variable) + first.group.when
    commonest = f"The commonest answer to {question} is {'; '.join(clauses[:_NAMED])}."
    answers = split(views, lambda view: view.group.labels[ANSWER])
    widest = max(answers, key=lambda same: max(map(_estimate, same)) - min(map(_estimate, same)))
    gap = f"The groups differ most in {widest[0].group.spoken[ANSWER]}, {_range(widest)}."
    if not alone:
        return "" if beside_overall else commonest
    return gap if beside_overall else f"{commonest} {gap}"


def _range(views: Views) -> str:
    ordered = sorted(views, key=_estimate)
    return "from {} to {}".format(*_with_limits([ordered[0], ordered[-1]]))


def _with_limits(views: Views, of_answers: bool = False) -> list[str]:
    """Give "42% for Walk (95% confidence: 32 to 53)", and the others without the level."""
    items, level = [], f"{views[0].text.level} confidence: "
    for view in views:
        name = view.group.spoken[ANSWER] if of_answers else _whose(view)
        amount, limits = with_unit(view.text.estimate, view.quantity.unit), view.text.limits
        items.append(sentences(amount, name and f"for {name}", limits and f"({level}{limits})"))
        level = "" if limits else level
    return items


def _whose(view: ResultView) -> str:
    return view.group.without(MEASURE, ANSWER if view.result.of_answer else None)


def _estimate(view: ResultView) -> float:
    return view.result.estimate or 0
