"""What is said of trends and of dependence in time."""

from functools import partial

from ....model.results import Result
from ..numbers import result_digits
from ..text import with_unit
from .slots import Entry, Wording


def _with_limits(result: Result, share: bool) -> str:
    digits = result_digits(result, shift=2 if share else 0)
    ends = result.decision or result.best
    limits = ends and digits.span(ends.lower, ends.upper)
    estimate = with_unit(digits(result.estimate), "%" if share else result.unit)
    return f"{estimate} (confidence limits: {limits or 'none'})"


def _trend(
    claim: str, label: str, rising: bool, latest: Result | None, recent: Result | None, share: bool
) -> str:
    words = f"The values are {'rising' if rising else 'falling'}, {claim.format(label=label)}."
    if latest and latest.estimate is not None:
        words += f" The trend line ends at {_with_limits(latest, share)}."
    if recent and recent.estimate is not None:
        words += f" In the last third of the record the {label} is {_with_limits(recent, share)}."
    return words


def _serial_dependence(n: int, size: float, clear: bool) -> str:
    if size == n:
        return "The limits allow for the baseline's values resembling those close to them in time."
    worth = "one independent value" if size < 1.5 else f"{size:,.0f} independent ones"
    return (
        f"Values that are close in time {'resemble' if clear else 'may resemble'} each other. The"
        f" limits allow for that, and count these {n:,} values as about {worth}. Further"
        " values narrow them only as far as they cover more time."
    )


SENTENCES: dict[str, Entry] = {
    "trend": Wording(
        partial(_trend, "so the {label} of the whole record is not that of the present"),
        general="The values have a trend, so the whole record does not stand for the present.",
    ),
    "trend_agrees": partial(_trend, "but the verdict also holds for the present"),
    "trend_overrules": "The {label} of the whole record is {position} the threshold, but the values"
    " are {rising:rising|falling}, and the present is not shown to be {position} it.",
    "too_few_times": "A trend needs {censored:measured values|values} from at least {fewest}"
    " different times, and has them from {count}.",
    "trend_unknown": "So many values are known only by a limit that no one line fits them best.",
    "trend_unbounded": "Too few values were measured to bound the trend at this confidence.",
    "tied_slopes": "So many pairs of values have the same slope that the limits coincide. A trend"
    " smaller than the steps in which the values are recorded would not show.",
    "leaves_line": "The last values lie {over:over|under} the trend line, so the present level may"
    " be {over:higher|lower} than the estimate. The limits allow for that.",
    "same_season": "The two years are compared only over the dates that both cover.",
    "serial_dependence": _serial_dependence,
    "dependence_ignored": "It takes the values as independent, and those close in time are not.",
    "dependent_values": "The values depend on each other in time, and simulated samples would not.",
}
