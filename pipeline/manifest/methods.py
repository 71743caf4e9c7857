"""Checks of `methods` and `recommend`. Few manifests set them, so only those import the methods."""

from collections.abc import Iterable
from itertools import chain

from ..errors import ManifestError, did_you_mean
from ..intervals.catalogue import METHODS, applicable
from ..intervals.classical import PROUCL, PROUCL_METHODS
from ..intervals.method import Setting
from ..statistics.question import Question


def known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(
            f'"{name}" is not a method.{did_you_mean(name, METHODS)}'
            f" Choose from {', '.join(METHODS)}."
        )
    return name


def known_recommendation(name: str) -> str:
    return name if name == PROUCL else known_method(name)


def with_candidates(methods: tuple[str, ...], recommend: str) -> tuple[str, ...]:
    """Add the methods that ProUCL's rules choose among. Any other headline must be listed."""
    if recommend == PROUCL:
        return tuple(dict.fromkeys(chain(methods, *PROUCL_METHODS)))
    if recommend not in methods:
        raise ValueError(f'recommend names "{recommend}": add it to methods.')
    return methods


def check_methods(
    methods: tuple[str, ...],
    recommend: str | None,
    questions: Iterable[Question],
    independent: bool,
) -> None:
    settings = [Setting.planned(each.statistic, each.contrast, independent) for each in questions]
    for setting in settings:
        if methods and not any(_applies(name, setting) for name in methods):
            raise ManifestError(
                f"No method of {', '.join(methods)} applies to"
                f' "{setting.statistic.name}" under this design.'
                f" Choose from {', '.join(applicable(setting))}."
            )
    for name in (*methods, recommend):
        if name and not any(_applies(name, setting) for setting in settings):
            offered = (n for n in (*METHODS, PROUCL) if any(_applies(n, s) for s in settings))
            raise ManifestError(
                f'The method "{name}" applies to none of these statistics under this design.'
                f" Choose from {', '.join(offered)}."
            )


def _applies(name: str, setting: Setting) -> bool:
    choices = PROUCL_METHODS if name == PROUCL else ((name,),)
    return any(all(METHODS[each].applies(setting) for each in needed) for needed in choices)
