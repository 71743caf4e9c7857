"""Checks of `methods` and `recommend`. Few manifests set them, so only those import the methods."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import did_you_mean
from ..intervals import PROUCL
from ..intervals.catalogue import METHODS, PROUCL_METHODS, applicable
from ..intervals.evidence import Evidence
from ..statistics.question import Question


def with_candidates(methods: tuple[str, ...], recommend: str) -> tuple[str, ...]:
    """Add the methods that ProUCL's rules choose among, if they are to choose."""
    return tuple(dict.fromkeys(chain(methods, *PROUCL_METHODS))) if recommend == PROUCL else methods


def method_conflicts(
    methods: tuple[str, ...],
    recommend: str | None,
    questions: Iterable[Question],
    independent: bool,
) -> Iterator[str]:
    headline = [] if recommend in (None, PROUCL) else [str(recommend)]
    for name in (*methods, *headline):
        if name not in METHODS:
            hint = did_you_mean(name, METHODS)
            yield f'"{name}" is not a method.{hint} Choose from {", ".join(METHODS)}.'
            return
    if methods and headline and recommend not in methods:
        yield f'recommend names "{recommend}": add it to methods.'
    plans = [Evidence.planned(question, independent) for question in questions]
    for plan in plans:
        if methods and not any(_applies(name, plan) for name in methods):
            yield (
                f'No method of {", ".join(methods)} applies to "{plan.question.statistic.name}"'
                f" under this design. Choose from {', '.join(applicable(plan))}."
            )
            return
    for name in filter(None, (*methods, recommend)):
        if not any(_applies(name, plan) for plan in plans):
            offered = (n for n in (*METHODS, PROUCL) if any(_applies(n, s) for s in plans))
            yield (
                f'The method "{name}" applies to none of these statistics under this design.'
                f" Choose from {', '.join(offered)}."
            )


def _applies(name: str, plan: Evidence) -> bool:
    choices = PROUCL_METHODS if name == PROUCL else ((name,),)
    return any(all(METHODS[each].applies(plan) for each in needed) for needed in choices)
