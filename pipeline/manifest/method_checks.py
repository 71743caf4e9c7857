"""Checks of `methods` and `recommend`. Few manifests set them, so only those import the methods."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import did_you_mean
from ..intervals import PROUCL
from ..intervals.catalogue import METHODS, PROUCL_METHODS, Setting, applicable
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
    settings = [Setting.planned(each.statistic, each.contrast, independent) for each in questions]
    for setting in settings:
        if methods and not any(_applies(name, setting) for name in methods):
            yield (
                f'No method of {", ".join(methods)} applies to "{setting.statistic.name}" under'
                f" this design. Choose from {', '.join(applicable(setting))}."
            )
            return
    for name in filter(None, (*methods, recommend)):
        if not any(_applies(name, setting) for setting in settings):
            offered = (n for n in (*METHODS, PROUCL) if any(_applies(n, s) for s in settings))
            yield (
                f'The method "{name}" applies to none of these statistics under this design.'
                f" Choose from {', '.join(offered)}."
            )


def _applies(name: str, setting: Setting) -> bool:
    choices = PROUCL_METHODS if name == PROUCL else ((name,),)
    return any(all(METHODS[each].applies(setting) for each in needed) for needed in choices)
