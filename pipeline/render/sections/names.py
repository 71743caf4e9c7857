"""How a sentence names some results among others."""

from collections.abc import Iterator, Sequence

from ..wording.text import counted, first_few, with_unit
from ..wording.view import MEASURE, PERIOD, ResultView
from . import answers
from .standing import natural, shared_digits, urgency

FEW = 3  # so few are named
_SHORT_TABLE = 20


def short_name(view: ResultView, among: Sequence[ResultView], arm: bool = True) -> str:
    """Name a result by what tells it from the others, which with `arm` may be the side compared."""
    one_measure = all(other.measure == view.measure for other in among) and len(among) > 1
    apart = (
        view.dataset.compare,
        PERIOD if view.period else None,
        MEASURE if one_measure else None,
    )
    labels = [label for column, label in view.names.items() if column not in apart]
    if any(
        other.result.statistic != view.result.statistic for other in among if other.key == view.key
    ):
        labels.append(view.definition.label)
    name = "\xa0· ".join(labels)
    if (
        name
        and arm
        and view.contrast
        and not view.period
        and any(other.compared != view.compared for other in among)
    ):
        return f"{name} ({view.compared})"
    return name or view.name


def named(
    some: Sequence[ResultView],
    among: Sequence[ResultView],
    most: int = 4,
    sized: bool = False,
    arm: bool = True,
) -> str:
    ordered = sorted(some, key=natural if len(some) <= most else urgency)
    names = [short_name(view, among, arm) for view in ordered[:most]]
    if sized:
        names = [
            f"{name} ({size})" if size else name
            for name, size in zip(names, _sizes(ordered[:most], among), strict=True)
        ]
    return first_few(names, most, len(some))


def named_or_counted(
    some: Sequence[ResultView], among: Sequence[ResultView], more: bool = False
) -> str:
    noun = "more group" if more else "group"
    return named(some, among) if len(some) <= FEW else counted(len(some), noun)


def _sizes(views: Sequence[ResultView], among: Sequence[ResultView]) -> Iterator[str]:
    """Their estimates, with the digits that a short table of them all has."""
    table = list(dict.fromkeys([*views, *(among if len(among) <= _SHORT_TABLE else ())]))
    for view, digits in zip(views, shared_digits(table), strict=False):
        if not (number := view.estimate_in_cell(digits)):
            yield ""
            continue
        size = with_unit(answers.signed_effect(view, number), view.short_unit)
        size += "\xa0times" if view.no_effect == 1 else ""
        yield f"{size}, in {view.period}" if view.lapsed else size
