"""The sentences on several results that were only estimated, such as a share for every answer."""

from ...model.names import ANSWER
from ..views import Names, ResultView, Views, group_by, label_order, shared_unit, varies
from ..wording.text import first_few, listed, sentences, with_unit
from ..wording.verdict_words import NO_INTERVAL

_NAMED = 4  # so many quantities get a sentence, and so many results of each their numbers


def in_words(views: Views, names: Names) -> str:
    views = sorted((view for view in views if view.finding == "estimated"), key=label_order)
    given = [view for view in views if view.result.estimate is not None]
    # A total of each answer would say the same as its share.
    parts = group_by(given, lambda v: v.group.measure if v.result.of_answer else v.quantity.name)
    said = [(_answers if same[0].result.of_answer else _estimates)(same) for same in parts[:_NAMED]]
    if lacking := [view for view in views if view.result.best is None]:
        whose = first_few(list(map(names.of, lacking[:_NAMED])), _NAMED, len(lacking))
        why = listed(dict.fromkeys(NO_INTERVAL[view.result.status] for view in lacking), "or")
        said.append(f"There is no interval for {whose} ({why}).")
    return sentences(*said, "The table has the other results." if len(parts) > _NAMED else "")


def _estimates(views: Views) -> str:
    """Give each estimate of a few; of more, the two extremes."""
    quantity = views[0].quantity.name + views[0].group.when
    if len(views) <= _NAMED or shared_unit(views) is None:
        return f"The {quantity} is {first_few(_with_limits(views[:_NAMED]), _NAMED, len(views))}."
    return f"The {quantity} runs {_range(views)}."


def _answers(views: Views) -> str:
    """Give the commonest answers to one question; of several groups, where they differ most."""
    first = views[0]
    views = [view for view in views if view.quantity.noun == first.quantity.noun]
    quantity = first.quantity.name + first.group.when
    if not varies(views, _whose):
        shares = _with_limits(sorted(views, key=_estimate, reverse=True)[:_NAMED], of_answers=True)
        place = _whose(first) and f" for {_whose(first)}"
        return f"The {quantity}{place} is {first_few(shares, _NAMED, len(views))}."
    answers = group_by(views, lambda view: view.group.labels[ANSWER])
    widest = max(answers, key=lambda same: max(map(_estimate, same)) - min(map(_estimate, same)))
    return f"The {quantity} differs most in {widest[0].group.spoken[ANSWER]}, {_range(widest)}."


def _range(views: Views) -> str:
    ordered = sorted(views, key=_estimate)
    return "from {} to {}".format(*_with_limits([ordered[0], ordered[-1]]))


def _with_limits(views: Views, of_answers: bool = False) -> list[str]:
    """Give "42% for Walk (95% confidence: 32 to 53)", and a level only where it changes."""
    items = []
    level = ""
    for view in views:
        name = view.group.spoken[ANSWER] if of_answers else _whose(view)
        amount, limits = with_unit(view.text.estimate, view.quantity.unit), view.text.limits
        if limits and view.text.confidence != level:
            level = view.text.confidence
            limits = f"{level} confidence: {limits}"
        items.append(sentences(amount, name and f"for {name}", limits and f"({limits})"))
    return items


def _whose(view: ResultView) -> str:
    return view.whose(without=ANSWER if view.result.of_answer else None)


def _estimate(view: ResultView) -> float:
    return view.result.estimate or 0
