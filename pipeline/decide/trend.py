"""Results that are read from the trend line, and verdicts that a trend puts in doubt."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..errors import ManifestError
from ..intervals.evidence import Evidence
from ..intervals.trend_line import fit_trend
from ..model.counts import MAX_EXPANDED, cheapest_form
from ..model.figures import Band
from ..model.messages import Note, message, note
from ..model.numerics import finite, is_constant, is_flat
from ..model.results import Interval, Result, Status
from ..model.samples import Group, Sample
from ..statistics.question import Question
from ..statistics.trend import LATEST
from ..summarize.censored import rank_scores
from ..summarize.serial import Batches, Trend, elapsed, times_of, trend_of
from .cautions import about_censoring
from .dependence import with_dependence
from .verdict import position_of

_FEWEST_TIMES = 3
_BAND_POINTS = 21


def from_trend_line(result: Result, evidence: Evidence) -> Result:
    question, sample, times = evidence.question, evidence.sample, evidence.sample.times
    if times is None:
        raise ManifestError(f'"{question.statistic.name}" needs the time of each value: add time.')

    def without_line(status: Status, why: Note) -> Result:
        return result.updated(status=status, notes=(why, *result.notes))

    if sample.detected is not None and not sample.detected.any():
        return without_line("not_detected", note("not_detected"))
    if (count := len(np.unique(times[sample.censoring == 0]))) < _FEWEST_TIMES:
        why = note("too_few_times", count=count, fewest=_FEWEST_TIMES, censored=sample.censored)
        return without_line("too_few", why)
    if not sample.censored and is_constant(sample.values):
        return without_line("constant", note("constant"))
    line, found = fit_trend(evidence)
    lower, estimate, upper = found.tolist()
    if not math.isfinite(estimate):
        return without_line("unavailable", note("trend_unknown"))

    flaws, band, runs = [], None, []
    if question.statistic.locates:
        least, most = line.reach_of_last_run(estimate)
        runs = [note("leaves_line", over=most > upper)] if least < lower or most > upper else []
        lower, upper = min(lower, least), max(upper, most)
    if not all(math.isfinite((lower, upper)[index]) for index in question.limit_indices):
        flaws = ["trend_unbounded"]
    elif math.isfinite(upper - lower) and is_flat(lower, upper):
        flaws = ["tied_slopes"]
    if question.detailed:
        x = times.min() + (times.max() - times.min()) * np.linspace(0, 1, _BAND_POINTS)
        low, middle, high = line.at(elapsed(x, times.min()))
        if runs:
            low[-1], high[-1] = lower, upper
        band = Band(x, middle, low, high)
    result = result.updated(
        estimate=estimate + 0.0,
        intervals={"sen": Interval(finite(lower), finite(upper), flaws=(*map(message, flaws),))},
        recommended="sen",
        chosen_for=message("best_ranked", method="sen"),
        notes=(*about_censoring(evidence), *map(note, flaws), *runs, *result.notes),
        band=band,
    )
    return with_dependence(result, line.dependence) if line.dependence.inflation > 1 else result


def trend_in(sample: Sample) -> Trend:
    scores, strata = rank_scores(sample), sample.strata
    if strata is not None:  # visiting one stratum after another makes no trend
        scores -= np.bincount(strata, scores)[strata] / np.bincount(strata)[strata]
    return trend_of(*Batches.of(times_of(sample), scores, sample.counts))


def check_against_trend(
    result: Result, group: Group, question: Question, analyse: Callable[[Group, Question], Result]
) -> Result:
    """Where the values rise or fall, let a verdict stand only if the present bears it out.

    A comparison is about the time that its groups share, and an earlier period about its own.
    """
    statistic, sample, decision = question.statistic, group.sample, result.decision
    is_level = (statistic.locates or statistic.binary) and not (statistic.timed or group.baseline)
    if sample.times is None or group.superseded or result.estimate is None or not is_level:
        return result
    trend = trend_in(cheapest_form(question.prepared(group)[0]))
    rising, decided = trend.direction > 0, result.verdict in ("below", "above", "within")
    # The values approach the threshold from the side of the verdict. Either way leaves a range.
    approaching = trend.direction and result.verdict in ("within", "below" if rising else "above")
    if not (trend.clear or approaching):
        return result

    group, latest, recent = replace(group, since_previous=None, superseded=True), None, None
    if _has_latest(sample, question):
        latest = analyse(group, replace(question, statistic=LATEST, methods=None, recommend=None))
    stands = decided and (latest is None or latest.verdict == result.verdict)
    if decision and stands and approaching:
        # The line follows the median, and says little of a tail, a share or a skewed mean.
        times = np.unique(sample.times)
        last_third = replace(group, sample=sample.take(sample.times >= times[2 * len(times) // 3]))
        quick = replace(question, min_values=1, thorough=False, detailed=False, cross_check=False)
        recent = analyse(last_third, quick)
        if latest is None:
            stands = recent.verdict == result.verdict
        elif recent.estimate is not None:
            stands = position_of(recent.estimate, decision.threshold, None) == result.verdict
    if stands and not trend.clear:
        return result

    band, latest = (latest.band, replace(latest, band=None)) if latest else (None, None)
    said = note(
        "trend_agrees" if stands else "trend",
        caution=decision is not None and not stands,
        label=statistic.label,
        rising=rising,
        latest=latest,
        recent=None if stands and latest else recent,
        share=statistic.binary,
    )
    notes = (said, *result.notes) if result.best else (*result.notes, said)
    result = result.updated(latest=latest, band=band, notes=notes)
    # A rule that names its number is not overruled, and a period's result is about that period.
    is_period = group.period_days is not None
    if stands or decision is None or question.judge != "interval" or is_period:
        return result
    if decided:
        facts = {"label": statistic.label, "position": result.verdict, "rising": rising}
        decision = replace(decision, grounds=message("trend_overrules", **facts))
        result = result.updated(verdict="inconclusive")
    # What other methods would say of the whole record is then beside the point too.
    return result.updated(decision=replace(decision, dissenting=()))


def _has_latest(sample: Sample, question: Question) -> bool:
    """Say whether this is an average, of rows that the trend line can take."""
    statistic = question.statistic
    average = statistic.locates and not statistic.paired and statistic.probability in (None, 0.5)
    plain = sample.columns.keys().isdisjoint({"weights", "clusters", "strata"})
    return average and plain and (sample.counts is None or sample.size <= MAX_EXPANDED)
