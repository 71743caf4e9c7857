"""Tolerance limits: which to recommend for a small sample, and what a named one entails."""

from dataclasses import replace

from ..intervals.catalogue import METHODS
from ..intervals.evidence import OUTWARD, Evidence
from ..intervals.families import is_likely
from ..intervals.tolerance import fitted_percentile
from ..model.messages import message, note
from ..model.results import Result
from ..summarize.censored import sides_of
from ..summarize.fits import skewness

_BEYOND_THE_SAMPLE = {"extrapolated", "beyond_sample"}


def as_named(result: Result, evidence: Evidence) -> Result:
    """A family that was asked for gives the estimate too, and the largest value its confidence."""
    best, statistic = result.best, evidence.question.statistic
    if best is None or result.chosen_for is None or statistic.probability is None:
        return result
    notes = tuple(each for each in result.notes if each.code != "quantile_beyond_sample")
    for flaw in best.flaws:
        if flaw.code == "short_of_level":
            return replace(result, notes=(note(flaw.code, **flaw.values), *notes))
    family = METHODS[str(result.recommended)].assumes
    if family is None or result.chosen_for.code == "family_fits":
        return result
    return replace(
        result,
        estimate=fitted_percentile(family, evidence).item(),
        estimate_range=None,
        notes=(*result.notes, note("fitted_percentile", caution=False, family=family)),
    )


def with_fitted_tail(result: Result, evidence: Evidence) -> Result:
    """Take the most cautious family that fits, unless the data's own tail calls for more.

    So few values seldom reject a wrong family, so passing its test is not enough.
    """
    question, sample, best = evidence.question, evidence.samples[0], result.best
    if (
        best is None
        or _BEYOND_THE_SAMPLE.isdisjoint(flaw.code for flaw in best.flaws)
        or (question.side == "two-sided" and question.statistic.probability == 0.5)
        or question.recommend == result.recommended
        or result.design.serial
    ):
        return result
    side = question.limit_indices[-1 if (question.statistic.probability or 0) > 0.5 else 0]
    sign, sides = OUTWARD[side], sides_of(sample)
    reaches = {
        (name, family): sign * found.bounds[side]
        for name, found in result.intervals.items()
        if (family := METHODS[name].assumes) and found.computed and found.sound
    }
    if not reaches or sign in sides:  # or the family alone would speak for that whole tail
        return result
    fits = evidence.family_fits
    # Even the outermost value falls short too often, so no limit inside it will do.
    outermost = (sign * sample.values[sides == 0]).max()
    fitting = [
        key for key, reach in reaches.items() if is_likely(fits, key[1]) and reach > outermost
    ]
    if not fitting:
        return result
    name, family = max(fitting, key=reaches.__getitem__)
    if question.side == "two-sided":
        if reaches[name, family] <= sign * best.bounds[side]:
            return result
        limit = result.intervals[name].bounds[side]
        flaws = (message("family_tail", family=family),)
        wider = replace(best, upper=limit) if side else replace(best, lower=limit)
        intervals = result.intervals | {str(result.recommended): replace(wider, flaws=flaws)}
        return replace(result, intervals=intervals)
    heavier = sign * skewness(fits[family].filled).item() > 0
    if heavier and reaches[name, family] < sign * best.bounds[side] < float("inf"):
        return replace(result, chosen_for=message("heavier_than_family", family=family))
    # The other limit serves only a verdict. A family that is chosen for being cautious on one side
    # is rash on the other, so there the sorted values keep their say.
    found = result.intervals[name]
    found = replace(found, lower=best.lower) if side else replace(found, upper=best.upper)
    return replace(
        result,
        intervals=result.intervals | {name: found},
        recommended=name,
        chosen_for=message("family_fits", family=family),
    )
