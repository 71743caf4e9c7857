"""From the methods' limits to the intervals of a result, each with what is amiss with it."""

import math
from collections.abc import Sequence

import numpy as np

from ..model.messages import Message, message
from ..model.numerics import finite
from ..model.results import Fit, Interval
from ..model.samples import Bools, Floats
from ..statistics.question import Question
from .catalogue import METHODS, Method, applicable
from .censored_ranges import open_ended
from .evidence import Evidence
from .order_statistics import shortfall

_BROKEN_DOWN = 4  # times as far out as Chebyshev's limit


def intervals_of(evidence: Evidence, fits: Sequence[tuple[Fit, ...]]) -> list[dict[str, Interval]]:
    """For each sample, compute the methods asked for and, if none is usable, the best that is."""
    question = evidence.question
    named = (*(question.methods or applicable(evidence)), question.recommend)
    columns = {}
    for name, method in METHODS.items():
        if name in named and method.suits(question.statistic):
            if (need := method.unmet(evidence)) is None:
                columns[name] = _intervals(method, evidence, fits)
            elif need.code:
                columns[name] = [_no_interval(message(need.code))] * len(fits)
    rows = [{name: column[at] for name, column in columns.items()} for at in range(len(fits))]
    for at, row in enumerate(rows):
        if any(is_usable(name, found, question.side) for name, found in row.items()):
            continue
        for name in applicable(evidence):
            columns[name] = columns.get(name) or _intervals(METHODS[name], evidence, fits)
            found = columns[name][at]
            if is_usable(name, found, question.side) and not found.rejected:
                row[name] = found
                break
    return rows


def is_usable(name: str, interval: Interval, side: str) -> bool:
    """Say whether an interval can be the headline for the side that was asked for."""
    if METHODS[name].may_be_unbounded and interval.computed:
        return True
    has_lower, has_upper = interval.lower is not None, interval.upper is not None
    return (has_lower or side == "upper") and (has_upper or side == "lower")


def _intervals(
    method: Method, evidence: Evidence, fits: Sequence[tuple[Fit, ...]]
) -> list[Interval]:
    """Return each sample's interval, with both limits whichever side was asked for."""
    limits, errors, flaws = open_ended(evidence, method.limits(evidence))
    rounding = evidence.resampled.rounding if evidence.resampled else np.zeros((len(fits), 1))
    table = np.concatenate([limits, np.full(limits.shape, errors), rounding], axis=1).tolist()
    broken = _has_broken_down(method, evidence, limits)
    to_all = []
    if method.resampled and evidence.question.statistic.probability and shortfall(evidence):
        to_all.append(message("resamples_stop_short"))
    if evidence.dependent and not method.serial:
        to_all.append(message("dependence_ignored"))
    intervals = []
    for at, numbers in enumerate(table):
        objections = to_all
        if any(fit.rejected for fit in fits[at] if fit.family == method.assumes):
            objections = [message("family_rejected", family=method.assumes), *to_all]
        elif broken[at]:
            objections = [message("broken_down"), *to_all]
        first_flaw = [flaw for rows, flaw in flaws if any(rows[at])][:1]
        intervals.append(_interval(evidence.question, numbers, first_flaw, objections))
    return intervals


def _interval(
    question: Question, numbers: list[float], flaws: list[Message], objections: list[Message]
) -> Interval:
    """Make one interval. A flaw calls for care, and an objection rejects the method."""
    lower, upper, lower_error, upper_error, rounding = numbers
    if upper - lower <= rounding:
        if question.statistic.probability is None:
            return _no_interval(message("too_little_variation"))
        lower, upper = sorted((lower, upper))
        flaws = [message("tied_limits")]
    wanted = [(lower, upper)[index] for index in question.limit_indices]
    low, high = question.bounds
    if not all(map(math.isfinite, wanted)):
        flaws = flaws or [message("unbounded")]
    elif min(wanted) < low - rounding or max(wanted) > high + rounding:
        flaws.append(message("outside_range"))
    return Interval(
        finite(lower),
        finite(upper),
        finite(lower_error) if math.isfinite(lower) else None,
        finite(upper_error) if math.isfinite(upper) else None,
        rejected=bool(objections),
        flaws=(*flaws, *objections),
        computed=not any(map(math.isnan, wanted)),
    )


def _has_broken_down(method: Method, evidence: Evidence, limits: Floats) -> Bools:
    """Say where a limit of a mean is many times further out than one that assumes nothing."""
    statistic = evidence.question.statistic
    exempt = method.may_be_unbounded or method.conservative or not evidence.has_error
    if exempt or not (statistic.is_mean or statistic.assumes):
        return np.zeros(len(limits), bool)
    chebyshev = np.maximum(evidence.chebyshev, evidence.t)
    errors_out = np.abs(limits - evidence.estimate) / evidence.distribution.cautious_error
    return np.asarray((np.isfinite(limits) & (errors_out > _BROKEN_DOWN * chebyshev)).any(-1))


def _no_interval(reason: Message) -> Interval:
    return Interval(None, None, flaws=(reason,), computed=False)
