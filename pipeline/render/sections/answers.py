"""What the opening says of a share for every answer."""

from collections.abc import Iterable

from ...model.origins import ANSWER
from ..results import Views, natural, shared_digits, split, varies
from ..wording.text import capital, counted, first_few, listed, quoted, sentences, with_unit
from ..wording.view import MEASURE, ResultView

_NAMED = 5


def in_words(views: Views) -> str:
    """Give one question's shares or, of several questions or groups, the commonest answers."""
    given = sorted((view for view in views if view.result.estimate is not None), key=natural)
    if not given:
        return ""
    views = split(given, lambda view: view.noun)[0]  # a total would say the same again
    questions = split(views, lambda view: (view.measure, _whose(view)))
    if len(questions) == 1:
        return _shares(views)
    return sentences(_commonest(questions), _widest_gap(views))


def _shares(views: Views) -> str:
    first, ranked = views[0], sorted(views, key=_size, reverse=True)
    items = _with_limits(ranked[:_NAMED], (view.names[ANSWER] for view in ranked))
    rest = len(ranked) - len(items)
    setting = [first.when.strip(), _whose(first) and f"for {_whose(first)}"]
    return sentences(
        capital("".join(f"{each}, " for each in setting if each) + f"the {first.quantity}"),
        f"is {listed(items)}.",
        f"The table has {counted(rest, 'more answer')}." if rest else "",
    )


def _commonest(questions: list[list[ResultView]]) -> str:
    tops = [view for same in questions for view in same if _size(view) == max(map(_size, same))]
    first, one_question = tops[0], not varies(tops, lambda view: view.measure)
    one_group = not varies(tops, _whose)

    def name(view: ResultView) -> str:
        parts = ["" if one_question else view.names[MEASURE], "" if one_group else _whose(view)]
        return f"{' in '.join(filter(None, parts))} ({with_unit(view.estimate, view.unit)})"

    answers = sorted(split(tops, lambda view: view.group[ANSWER]), key=len, reverse=True)
    clauses = [
        f"{same[0].names[ANSWER]} for {first_few(list(map(name, same)), 3)}"
        for same in answers[:_NAMED]
    ]
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}" if len(answers) <= _NAMED else "and so on"
    setting = f" to {quoted(first.variable)}" if one_question else ""
    setting += f" for {_whose(first)}" if one_group and _whose(first) else ""
    return f"The commonest answer{setting}{first.when} is {'; '.join(clauses)}."


def _widest_gap(views: Views) -> str:
    answers = split(views, lambda view: (view.measure, view.group[ANSWER]))
    ends = [(min(same, key=_size), max(same, key=_size)) for same in answers]
    low, high = max(ends, key=lambda pair: _size(pair[1]) - _size(pair[0]))
    if low is high:
        return ""
    question = f" to {low.names[MEASURE]}" if varies(views, lambda view: view.measure) else ""
    least, most = _with_limits([low, high], map(_whose, (low, high)))
    answer = low.names[ANSWER] + question
    return f"The widest gap between groups is in the answer {answer}, from {least} to {most}."


def _with_limits(views: Views, names: Iterable[str]) -> list[str]:
    """ "42% for Walk (95% confidence: 32 to 53)", and the others without the level."""
    items: list[str] = []
    for view, name, digits in zip(views, names, shared_digits(views), strict=False):
        level, limits = "" if items else f"{view.level} confidence: ", view.limits_to(digits)
        number = with_unit(view.estimate_to(digits), view.unit)
        items += [sentences(number, f"for {name}", limits and f"({level}{limits})")]
    return items


def _whose(view: ResultView) -> str:
    return "\xa0· ".join(name for at, name in view.names.items() if at not in (MEASURE, ANSWER))


def _size(view: ResultView) -> float:
    return view.result.estimate or 0
