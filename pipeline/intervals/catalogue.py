"""Every interval method by name, and the step from its limits to a reported interval."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from ..model.messages import Message, message
from ..model.numerics import finite
from ..model.results import Fit, Interval
from ..model.samples import Bools, Floats
from ..statistics.question import Question
from . import (
    adjusted,
    binomial,
    censored,
    classical,
    guarded,
    order,
    relations,
    resampled,
    sen,
    spread,
    tolerance,
)
from .evidence import Evidence
from .method import Method, Setting

_BROKEN_DOWN = 4  # times Chebyshev's reach

# In the order in which they are shown.
METHODS: dict[str, Method] = {
    method.name: method
    for module in (
        resampled,
        guarded,
        adjusted,
        classical,
        spread,
        relations,
        order,
        tolerance,
        censored,
        binomial,
        sen,
    )
    for method in module.METHODS
}


def applicable(setting: Setting) -> list[str]:
    return [name for name, method in METHODS.items() if method.applies(setting)]


def by_rank(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: METHODS[name].rank)


def answers(name: str, interval: Interval, side: str) -> bool:
    """Say whether an interval can be the headline for the side that was asked for."""
    if METHODS[name].may_be_unbounded and interval.computed:
        return True
    return (side == "upper" or interval.lower is not None) and (
        side == "lower" or interval.upper is not None
    )


def intervals_of(evidence: Evidence, fits: Sequence[tuple[Fit, ...]]) -> list[dict[str, Interval]]:
    """For each sample, compute the methods asked for and, if none answers, the best that does."""
    question, setting = evidence.question, Setting.of(evidence)
    named = (*(question.methods or applicable(setting)), question.recommend)
    short = bool(setting.resampled and question.statistic.probability and order.shortfall(evidence))
    column_of = cache(lambda name: _intervals(METHODS[name], evidence, fits, short))
    columns = {}
    for name, method in METHODS.items():
        if name not in named or not method.suits(question.statistic):
            continue
        if (need := method.unmet(setting)) is None:
            columns[name] = column_of(name)
        elif need.code:
            columns[name] = [_no_interval(message(need.code))] * len(fits)
    rows = [{name: column[row] for name, column in columns.items()} for row in range(len(fits))]
    for row, intervals in enumerate(rows):
        if any(answers(name, found, question.side) for name, found in intervals.items()):
            continue
        for name in by_rank(applicable(setting)):
            found = column_of(name)[row]
            if answers(name, found, question.side) and not found.rejected:
                intervals[name] = found
                break
    return rows


def _intervals(
    method: Method, evidence: Evidence, fits: Sequence[tuple[Fit, ...]], short: bool
) -> list[Interval]:
    """Compute both limits, whichever side was asked for, and say what is amiss with them.

    The samples are `short` if they have too few values to bound the percentile.
    """
    question, limits = evidence.question, censored.open_ended(evidence, method.limits(evidence))
    errors = np.full(limits.values.shape, np.nan) if limits.errors is None else limits.errors
    rounding = np.zeros(len(fits)) if evidence.resampled is None else evidence.resampled.rounding
    table = np.column_stack([limits.values, errors, rounding]).tolist()
    broken = _has_broken_down(method, evidence, limits.values).tolist()
    unfit = []  # objections that hold for the whole stack
    if method.resampled and short:
        unfit.append(message("resamples_stop_short"))
    if evidence.dependent and not method.serial:
        unfit.append(message("dependence_ignored"))
    intervals = []
    for row, numbers in enumerate(table):
        objections = unfit
        if method.assumes and any(
            fit.rejected for fit in fits[row] if fit.family == method.assumes
        ):
            objections = [message("family_rejected", family=method.assumes), *unfit]
        elif broken[row]:
            objections = [message("broken_down"), *unfit]
        intervals.append(_interval(question, numbers, limits.flaw_of(row), objections))
    return intervals


def _interval(
    question: Question, numbers: list[float], flaw: Message | None, objections: list[Message]
) -> Interval:
    lower, upper, lower_error, upper_error, rounding = numbers
    flaws = [flaw] if flaw else []
    if upper - lower <= rounding:
        if question.statistic.probability is None:
            return _no_interval(message("too_little_variation"))
        lower, upper = sorted((lower, upper))
        flaws = [message("tied_limits")]
    asked = [(lower, upper)[index] for index in question.limit_indices]
    low, high = question.bounds
    if not all(map(math.isfinite, asked)):
        flaws = flaws or [message("unbounded")]
    elif min(asked) < low - rounding or max(asked) > high + rounding:
        flaws.append(message("outside_range"))
    return Interval(
        finite(lower),
        finite(upper),
        finite(lower_error) if math.isfinite(lower) else None,
        finite(upper_error) if math.isfinite(upper) else None,
        rejected=bool(objections),
        flaws=(*flaws, *objections),
        computed=not any(map(math.isnan, asked)),
    )


def _has_broken_down(method: Method, evidence: Evidence, limits: Floats) -> Bools:
    """Say whether a limit is many times further out than one that assumes nothing."""
    resampled, statistic = evidence.resampled, evidence.question.statistic
    exempt = (
        method.may_be_unbounded
        or method.conservative
        or not (statistic.is_mean or statistic.assumes)
    )
    if exempt or resampled is None or resampled.original.errors is None:
        return np.zeros(len(limits), bool)
    reach = np.abs(limits - resampled.estimate) / resampled.cautious_error
    return np.asarray((np.isfinite(limits) & (reach > _BROKEN_DOWN * evidence.chebyshev)).any(-1))


def _no_interval(reason: Message) -> Interval:
    return Interval(None, None, flaws=(reason,), computed=False)
