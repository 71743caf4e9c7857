"""What is said of trends and of dependence in time."""

from collections.abc import Callable
from functools import partial

from ....model.results import Result
from ..numbers import percent, result_digits
from .entry import Entry, Wording

_COURSES = {True: "rising", False: "falling"}


def _with_limits(result: Result, share: bool) -> str:
    digits: Callable[..., str] = partial(percent, decimals=1) if share else result_digits(result)
    unit = f" {result.unit}" if result.unit and not share else ""
    limits = result.decision or result.best
    lower, upper = (limits.lower, limits.upper) if limits else (None, None)
    words = f"{digits(result.estimate)}{unit}"
    if lower is not None and upper is not None:
        return f"{words} (limits {digits(lower)} to {digits(upper)})"
    if lower is None and upper is None:
        return f"{words}, with no confidence limits"
    return (
        f"{words} (at least {digits(lower)})"
        if upper is None
        else f"{words} (at most {digits(upper)})"
    )


def _present(label: str, latest: Result | None, recent: Result | None, share: bool) -> str:
    words = ""
    if latest and latest.estimate is not None:
        words += f" The trend line ends at {_with_limits(latest, share)}."
    if recent and recent.estimate is not None:
        words += f" In the last third of the record the {label} is {_with_limits(recent, share)}."
    return words


def _trend(
    label: str, rising: bool, latest: Result | None, recent: Result | None, share: bool
) -> str:
    return (
        f"The values are {_COURSES[rising]}, so the {label} of the whole record is"
        f" not that of the present.{_present(label, latest, recent, share)}"
    )


def _trend_agrees(
    label: str, rising: bool, latest: Result | None, recent: Result | None, share: bool
) -> str:
    return (
        f"The values are {_COURSES[rising]}, but the verdict also holds for the"
        f" present.{_present(label, latest, recent, share)}"
    )


def _trend_overrules(label: str, position: str, rising: bool) -> str:
    return (
        f"The {label} of the whole record is {position} the threshold, but the values are"
        f" {_COURSES[rising]}, and the present is not shown to be {position} it."
    )


def _serial_dependence(n: int, size: float, clear: bool) -> str:
    if size == n:
        return "The limits allow for the baseline's values resembling those close to them in time."
    worth = "one independent value" if size < 1.5 else f"{size:,.0f} independent ones"
    return (
        f"Values that are close in time {'resemble' if clear else 'may resemble'} each other. The"
        f" limits allow for that, and count these {n:,} values as about {worth}. Further"
        " values narrow them only as far as they cover more time."
    )


def _too_few_times(count: int, fewest: int, censored: bool) -> str:
    values = "measured values" if censored else "values"
    return (
        f"A trend needs {values} from at least {fewest} different times, and has them from {count}."
    )


SENTENCES: dict[str, Entry] = {
    "trend": Wording(
        _trend,
        general="The values have a trend, so the whole record does not stand for the present.",
    ),
    "trend_agrees": _trend_agrees,
    "trend_overrules": _trend_overrules,
    "too_few_times": _too_few_times,
    "trend_unknown": "So many values are known only by a limit that no one line fits them best.",
    "trend_unbounded": "Too few values were measured to bound the trend at this confidence.",
    "tied_slopes": "So many pairs of values have the same slope that the limits coincide. A trend"
    " smaller than the steps in which the values are recorded would not show.",
    "serial_dependence": _serial_dependence,
    "dependence_ignored": "It takes the values as independent, and those close in time are not.",
    "dependent_values": "The values depend on each other in time, and simulated samples would not.",
}
