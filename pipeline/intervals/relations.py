"""Intervals for a correlation, a slope and an adjusted difference. None assumes even scatter."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..bootstrap.streams import Stream
from ..model.samples import Floats
from ..statistics.contrasts import DIFFERENCE
from ..statistics.definitions import FISHER, LOG
from ..statistics.slope import robust_error
from .binomial import wilson
from .evidence import OUTWARD, Evidence, Limits, widest
from .guarded import guarded_t
from .mover import at_welch_freedom, mover


def fisher_z(evidence: Evidence) -> Limits:
    return _by_sides(evidence, _of_correlation)


def robust_t(evidence: Evidence) -> Limits:
    """Return Bell and McCaffrey's limits: HC2, with Satterthwaite's degrees of freedom."""
    if evidence.question.statistic.is_slope:
        return _by_sides(evidence, _of_slope)
    return Limits(evidence.estimate + OUTWARD * _of_adjusted(evidence))


def adjusted_t(evidence: Evidence) -> Limits:
    """Move robust t by Johnson's (1978) γ(2z² + 1)/6 errors: in full outwards, by half inwards."""
    shift = OUTWARD * evidence.distribution.skewness * (2 * evidence.z**2 + 1) / 6 / evidence.t
    stretch = 1 + np.where(shift > 0, shift, np.fmax(shift, -1) / 2)
    return Limits(evidence.estimate + OUTWARD * stretch * _of_adjusted(evidence))


def adjusted_wilson(evidence: Evidence) -> Limits:
    """Scale the unadjusted score limits as the adjustment scales the robust t limits."""
    question = replace(evidence.question, contrast=DIFFERENCE, resamples=0)
    samples = tuple(replace(each, values=each.columns["observed"]) for each in evidence.samples)
    plain = replace(evidence, question=question, samples=samples).bootstrapped(Stream(0), True)
    by_score = np.abs(wilson(plain).values - plain.estimate)
    by_t = np.abs(plain.t_limits - plain.estimate)
    scaled = by_score * np.where(by_t > 0, _of_adjusted(evidence) / by_t, 1)
    # Even where covariates predict every outcome, be no narrower than Wilson is for no events.
    no_events = evidence.z**2 / (min(sample.size for sample in samples) + evidence.z**2)
    distances = np.maximum(scaled, np.minimum(by_score, no_events))
    return Limits(np.clip(evidence.estimate + OUTWARD * distances, *evidence.question.bounds))


def _by_sides(evidence: Evidence, limits_of: Callable[[Evidence], Floats]) -> Limits:
    """Combine each sample's limits. Groups that are drawn together have only the jackknife."""
    if evidence.drawn_together and evidence.question.scale is LOG:
        return guarded_t(evidence)
    if evidence.drawn_together:
        return Limits(np.clip(evidence.t_limits, *evidence.question.bounds))
    sides = [at_welch_freedom(evidence, side, Limits(limits_of(side))) for side in evidence.sides]
    return mover(evidence.question.contrast, sides)


def _of_correlation(evidence: Evidence) -> Floats:
    """Go the further of z / √(n - 3) and t jackknife errors each way, on Fisher's scale."""
    distribution, size = evidence.distribution, evidence.sample.size
    centre, variance = evidence.estimate, distribution.inflation / np.float64(size - 3)
    if evidence.question.statistic.of_ranks:
        # Ranks in perfect order say no more than with one pair of neighbours swapped.
        nearly_one = 1 - 12 / (size**3 - size)
        centre = centre.clip(-nearly_one, nearly_one)
        variance = variance * (1 + centre**2 / 2)  # Bonett and Wright (2000)
    jackknife = evidence.t * distribution.cautious_error * FISHER.derivative(centre)
    half_width = np.fmax(evidence.z * np.sqrt(variance), jackknife)
    return widest(FISHER.back(FISHER.forward(centre) + OUTWARD * half_width), evidence.estimate)


def _of_slope(evidence: Evidence) -> Floats:
    if not evidence.independent:
        return evidence.t_limits
    error, freedom = robust_error(evidence.sample)
    if evidence.serial:
        freedom = np.minimum(freedom, evidence.designs[0].effective_freedom)
    half_width = _half_width(evidence, evidence.t_for(freedom) * error)
    return np.asarray(evidence.estimate + OUTWARD * half_width)


def _of_adjusted(evidence: Evidence) -> Floats:
    """Return an adjusted difference's half width. Its estimator gives HC2 and the freedom."""
    return _half_width(evidence, evidence.t * evidence.distribution.error)


def _half_width(evidence: Evidence, if_independent: Floats) -> Floats:
    """Widen for time. Nothing shows the scatter of a unit that alone sets the estimate."""
    half_width = if_independent * np.sqrt(evidence.distribution.inflation)
    return np.where(np.isnan(half_width), np.inf, half_width)
