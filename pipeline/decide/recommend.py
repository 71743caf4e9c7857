"""Choosing one interval, and saying why."""

from dataclasses import replace

from ..intervals.catalogue import METHODS, RANKING
from ..intervals.evaluate import is_usable
from ..intervals.evidence import OUTWARD, Evidence
from ..intervals.families import is_likely
from ..model.messages import message, note
from ..model.results import Interval, Result
from ..summarize.skewness import skewness
from .proucl import with_suggestion


def with_recommendation(result: Result, evidence: Evidence) -> Result:
    """Take the method that was named, or else the best ranked that is sound. One must be usable.

    The coverage check has no say: if the sample missed a tail, it favours too narrow an interval.
    """
    question, intervals = evidence.question, result.intervals
    usable = [n for n in RANKING if n in intervals and is_usable(n, intervals[n], question.side)]
    method = next((name for name in usable if intervals[name].sound), usable[0])
    reason = message("best_ranked", method=method)
    if question.recommend in usable:
        method, reason = question.recommend, message("specified")
    elif len(intervals) == 1 and question.methods:
        reason = message("only_method")
    notes = []
    named = (question.recommend,) if question.recommend else question.methods or ()
    if named and named[0] in intervals and method not in named:
        notes.append(note("method_replaced"))
    if not intervals[method].sound:
        notes.append(note("unsound_method", method=method, flaws=intervals[method].flaws))
    result = result.updated(recommended=method, chosen_for=reason, notes=(*notes, *result.notes))
    for step in (_with_fitted_tail, with_suggestion, _with_named_percentile, _stopping_at_zero):
        result = step(result, evidence)
    return result


def _with_fitted_tail(result: Result, evidence: Evidence) -> Result:
    """Where no value bounds a percentile, take the most cautious tolerance limit that fits.

    So few values seldom reject a wrong family, so it must also be about as likely as the best, and
    give a limit beyond every measured value. Where they are still skewed towards that limit on the
    family's scale, and their own continued tail goes further, that tail is kept.
    """
    question, sample, best = evidence.question, evidence.sample, _best(result)
    probability = question.statistic.probability
    if (
        all(flaw.code not in ("extrapolated", "beyond_sample") for flaw in best.flaws)
        or (question.side == "two-sided" and probability == 0.5)
        or question.recommend == result.recommended
        or evidence.serial
    ):
        return result
    index = question.limit_indices[-1 if (probability or 0) > 0.5 else 0]
    sign, censoring = OUTWARD[index], sample.censoring
    if sign in censoring:  # censored there, so the family alone would speak for that whole tail
        return result
    outermost = (sign * sample.values[censoring == 0]).max(initial=-float("inf"))
    fitting = {}
    for name, found in result.intervals.items():
        family, limit = METHODS[name].assumes, sign * found.bounds[index]
        stops_at_zero = family != "normal" and sign < 0 and evidence.may_cross_zero
        usable = found.computed and found.sound and limit > outermost and not stops_at_zero
        if family and usable and is_likely(evidence.family_fits, family):
            fitting[name, family] = limit
    if not fitting:
        return result
    name, family = max(fitting, key=fitting.__getitem__)
    found = result.intervals[name]
    by_family, by_values = sign * found.bounds[index], sign * best.bounds[index]
    # A family that is chosen for being cautious on one side is rash on the other.
    lower, upper = (best.lower, found.upper) if sign > 0 else (found.lower, best.upper)
    if question.side == "two-sided":
        flaws = (message("family_tail", family=family),)
        wider = replace(best, lower=lower, upper=upper, flaws=flaws)
        return _with_best(result, wider) if by_family > by_values else result
    heavier = sign * skewness(evidence.family_fits[family].filled).item() > 0
    if heavier and by_family < by_values < float("inf"):
        return result.updated(chosen_for=message("heavier_than_family", family=family))
    result = result.updated(recommended=name, chosen_for=message("family_fits", family=family))
    return _with_best(result, replace(found, lower=lower, upper=upper))


def _with_named_percentile(result: Result, evidence: Evidence) -> Result:
    """Take the estimate from a family that was named, or note the outermost value's confidence."""
    if (probability := evidence.question.statistic.probability) is None:
        return result
    for flaw in _best(result).flaws:
        if flaw.code == "short_of_level":
            notes = (each for each in result.notes if each.code != "quantile_beyond_sample")
            return result.updated(notes=(note(flaw.code, **flaw.values), *notes))
    family = METHODS[str(result.recommended)].assumes
    if family is None or result.chosen_for == message("family_fits", family=family):
        return result
    return result.updated(
        estimate=evidence.family_fits[family].percentile(probability).item(),
        estimate_range=None,
        notes=(*result.notes, note("fitted_percentile", caution=False, family=family)),
    )


def _stopping_at_zero(result: Result, evidence: Evidence) -> Result:
    """Raise a negative lower limit to zero, for the level of a quantity such as a concentration."""
    statistic, best = evidence.question.statistic, _best(result)
    is_level = statistic.locates and not (statistic.paired or evidence.question.contrast)
    is_negative = best.lower is not None and best.lower < 0
    if not (is_level and is_negative) or evidence.may_cross_zero or evidence.values.min() < 0:
        return result
    upper = None if best.upper is None else max(best.upper, 0.0)
    flaws = (*best.flaws, message("stops_at_zero"))
    best = replace(best, lower=0.0, upper=upper, lower_mc_error=None, flaws=flaws)
    return _with_best(result, best)


def _best(result: Result) -> Interval:
    return result.intervals[str(result.recommended)]


def _with_best(result: Result, interval: Interval) -> Result:
    return result.updated(intervals=result.intervals | {str(result.recommended): interval})
