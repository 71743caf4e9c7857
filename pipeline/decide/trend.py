"""Results that are read from the trend line, and verdicts that a trend puts in doubt."""

import math
from dataclasses import replace

import numpy as np

from ..errors import ManifestError
from ..intervals.evidence import Evidence
from ..intervals.sen import SEN, TrendEvidence
from ..model.counts import MAX_EXPANDED, cheapest_form
from ..model.messages import message, note
from ..model.numerics import finite, is_constant, is_flat
from ..model.results import Interval, Result
from ..model.samples import Group, Sample, Times
from ..model.shapes import Band
from ..statistics.question import Question
from ..statistics.trend import LATEST
from ..summarize.series import elapsed, times_of
from .censoring import censoring_cautions
from .dependence import trend_in, with_allowance
from .obstacles import Obstacle
from .verdict import Analysis, position_of

_FEWEST_TIMES = 3
_BAND_POINTS = 21
_SIDES = {"below": -1, "above": 1}


def from_trend_line(result: Result, evidence: Evidence) -> Result:
    question, sample = evidence.question, evidence.samples[0]
    if sample.times is None:
        raise ManifestError(f'"{question.statistic.name}" needs the time of each value: add time.')
    trend = TrendEvidence(question, evidence.samples, evidence.designs)
    if obstacle := _obstacle(trend):
        return replace(result, status=obstacle.status, notes=(obstacle.note, *result.notes))
    lower, upper = SEN.limits(trend).values[0].tolist()
    flaws, cautions = [], list(censoring_cautions(evidence))
    if not all(math.isfinite((lower, upper)[index]) for index in question.limit_indices):
        flaws.append(message("trend_unbounded"))
        cautions.append(note("trend_unbounded"))
    elif math.isfinite(upper - lower) and is_flat(lower, upper):
        flaws.append(message("tied_slopes"))
        cautions.append(note("tied_slopes"))
    result = replace(
        result,
        estimate=trend.answer.item(1) + 0.0,
        intervals={SEN.name: Interval(finite(lower), finite(upper), flaws=tuple(flaws))},
        recommended=SEN.name,
        chosen_for=message("best_ranked", method=SEN.name),
        notes=(*cautions, *result.notes),
        band=_band(trend, sample.times) if question.detailed else None,
    )
    allowance = trend.line.allowance
    return with_allowance(result, allowance) if allowance.inflation > 1 else result


def held_to_trend(result: Result, group: Group, question: Question, analyse: Analysis) -> Result:
    """Where the values rise or fall, let a verdict stand only if the present bears it out.

    A comparison is about the time that its groups share, and an earlier period about its own.
    """
    statistic = question.statistic
    if (
        group.sample.times is None
        or group.baseline is not None
        or group.superseded
        or result.estimate is None
        or statistic.timed
        or not (statistic.locates or statistic.binary)
    ):
        return result
    trend = trend_in(cheapest_form(question.prepared(group)[0]))
    rising, side = trend.direction > 0, _SIDES.get(str(result.verdict), 0)
    if result.verdict == "within":  # either way leads out of a range
        side = -1 if rising else 1
    approaching = trend.direction * side < 0
    if not (trend.clear or approaching):
        return result

    group = replace(group, since_previous=None, superseded=True)
    latest = recent = None
    if _has_latest(group.sample, question):
        latest = analyse(group, replace(question, statistic=LATEST, methods=None, recommend=None))
    stands = side != 0 and (latest is None or latest.verdict == result.verdict)
    if stands and approaching:
        # The line follows the median, and says little of a tail, a share or a skewed mean.
        quick = replace(question, min_values=1, thorough=False, detailed=False, cross_check=False)
        recent = analyse(replace(group, sample=_last_third(group.sample)), quick)
        stands = _on_same_side(recent, result) if latest else recent.verdict == result.verdict
    if stands and not trend.clear:
        return result

    said = note(
        "trend_agrees" if stands else "trend",
        caution=result.decision is not None and not stands,
        label=statistic.label,
        rising=rising,
        latest=latest and replace(latest, band=None),
        recent=None if stands and latest else recent,
        share=statistic.binary,
    )
    result = replace(
        result,
        latest=said.values["latest"],
        band=latest.band if latest else None,
        notes=(said, *result.notes) if result.best else (*result.notes, said),
    )
    # A rule that names its number is not overruled, and a period's result is about that period.
    if stands or question.judge != "interval" or group.period_days:
        return result
    return _in_doubt(result, statistic.label, rising)


def _obstacle(trend: TrendEvidence) -> Obstacle | None:
    sample, series = trend.samples[0], trend.straight.series
    if sample.detected is not None and not sample.detected.any():
        return Obstacle("not_detected", note("not_detected"))
    measured = series.take(series.sides == 0)
    if (count := len(measured.runs) if len(measured.times) else 0) < _FEWEST_TIMES:
        why = note("too_few_times", count=count, fewest=_FEWEST_TIMES, censored=sample.censored)
        return Obstacle("too_few", why)
    if not sample.censored and is_constant(series.values):
        return Obstacle("constant", note("constant"))
    if not math.isfinite(trend.answer[1]):
        return Obstacle("unavailable", note("trend_unknown"))
    return None


def _band(trend: TrendEvidence, times: Times) -> Band:
    first, last = times.min(), times.max()
    x = first + (last - first) * np.linspace(0, 1, _BAND_POINTS)
    lower, middle, upper = trend.line.at(elapsed(x, first))
    return Band(x, middle, lower, upper)


def _has_latest(sample: Sample, question: Question) -> bool:
    """Say whether this is an average, of rows that the trend line can take."""
    statistic = question.statistic
    average = statistic.locates and not statistic.paired and statistic.probability in (None, 0.5)
    plain = sample.columns.keys().isdisjoint({"weights", "clusters", "strata"})
    return average and plain and (sample.counts is None or sample.size <= MAX_EXPANDED)


def _last_third(sample: Sample) -> Sample:
    times = times_of(sample)
    distinct = np.unique(times)
    return sample.take(times >= distinct[2 * len(distinct) // 3])


def _on_same_side(recent: Result, whole: Result) -> bool:
    assert whole.decision is not None
    if recent.estimate is None:
        return True
    return position_of(recent.estimate, whole.decision.threshold, None) == whole.verdict


def _in_doubt(result: Result, label: str, rising: bool) -> Result:
    """What other methods would say of the whole record is then beside the point too."""
    if (decision := result.decision) is None:
        return result
    if result.verdict in (*_SIDES, "within"):
        grounds = message("trend_overrules", label=label, position=result.verdict, rising=rising)
        decision = replace(decision, grounds=grounds)
        result = replace(result, verdict="inconclusive")
    notes = tuple(each for each in result.notes if each.code != "method_dependent")
    return replace(result, decision=replace(decision, dissenting=()), notes=notes)
