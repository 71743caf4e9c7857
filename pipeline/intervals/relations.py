"""Intervals for a correlation and for a slope, which assume neither normal nor even scatter."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..model.numerics import dot, standardise
from ..model.samples import Floats
from ..statistics.adjusted import ADJUSTED_DIFFERENCE
from ..statistics.definitions import FISHER, LOG
from ..summarize.censored import row_weights
from .effective_size import mean_of
from .evidence import OUTWARD, Evidence, Limits
from .guarded import guarded_t
from .method import RESAMPLES, Method, Need
from .mover import as_in_welch, mover


def _by_sides(limits: Callable[[Evidence], Floats], evidence: Evidence) -> Limits:
    """Groups that are drawn together make one statistic, which has only the jackknife."""
    if evidence.shared and evidence.question.scale is LOG:
        return guarded_t(evidence)
    if evidence.shared:
        return Limits(np.clip(evidence.jackknife_t, *evidence.question.bounds))
    sides = [as_in_welch(evidence, side, Limits(limits(side))) for side in evidence.sides]
    return mover(evidence, sides)


def _fisher_z(evidence: Evidence) -> Floats:
    """Take the larger of the jackknife's reach and that of independent normal pairs."""
    distribution, size = evidence.distribution, evidence.samples[0].size
    centre, excess = distribution.estimate, np.zeros(1)
    if evidence.question.statistic.of_ranks:
        # Ranks in perfect order say no more than with one pair of neighbours swapped.
        nearly = 1 - 12 / (size**3 - size)
        centre = centre.clip(-nearly, nearly)
        excess = centre**2 / 2  # Bonett and Wright (2000)
    normal = evidence.z * np.sqrt(distribution.inflation * (1 + excess) / (size - 3))
    jackknife = evidence.effective_t * distribution.cautious_error * FISHER.derivative(centre)
    limits = FISHER.back(FISHER.forward(centre) + OUTWARD * np.fmax(normal, jackknife))
    return np.asarray(OUTWARD * np.maximum(OUTWARD * limits, OUTWARD * distribution.estimate))


def _robust_t(evidence: Evidence) -> Floats:
    """Give Bell and McCaffrey's limits: the HC2 error, with Satterthwaite's degrees of freedom."""
    if not evidence.independent:
        return evidence.jackknife_t
    (sample,), distribution = evidence.samples, evidence.distribution
    columns = [standardise(np.atleast_2d(column)) for column in sample.variables]
    y, x = (small - mean_of(evidence, small) for _, _, small in columns)
    counts = row_weights(sample)

    def total(terms: Floats) -> Floats:
        return dot(terms, counts)[:, None]

    length = np.sqrt(total(x * x))
    x /= length
    leverage = 1 / sample.size + x * x
    weights = x * x / (1 - leverage)
    error = np.sqrt(total(weights * (y - total(x * y) * x) ** 2)) / length
    freedom = 1 / (
        total(weights**2 * (1 - 2 * leverage))
        + (total(weights) / sample.size) ** 2
        + 2 * total(weights * x) ** 2 / sample.size
        + total(weights * x * x) ** 2
    )
    error *= columns[0][1] / columns[1][1] * np.sqrt(distribution.inflation)
    if evidence.designs[0].summary.serial:
        freedom = np.minimum(freedom, evidence.designs[0].effective_freedom)
    # Nothing shows the scatter of a point that alone sets the slope.
    reach = np.where(
        leverage.max(axis=-1, keepdims=True) < 1 - 1e-9, evidence.t_for(freedom) * error, np.inf
    )
    return np.asarray(distribution.estimate + OUTWARD * reach)


def robust_t(evidence: Evidence) -> Limits:
    """An adjusted difference brings that error and those degrees of freedom with it."""
    if evidence.question.statistic.is_slope:
        return _by_sides(_robust_t, evidence)
    distribution = evidence.distribution
    reach = evidence.effective_t * evidence.error * np.sqrt(distribution.inflation)
    return Limits(distribution.estimate + OUTWARD * np.where(np.isnan(reach), np.inf, reach))


METHODS = (
    Method(
        "fisher_z",
        "Fisher z",
        "Limits on Fisher's scale, from the larger of the normal and the jackknife's error.",
        merit="It is all but exact for normal pairs, and widens for data that vary more.",
        reference="Fisher (1921), Metron 1; Hinkley (1978), Biometrika 65",
        rank=4.6,
        limits=partial(_by_sides, _fisher_z),
        suits=lambda statistic: statistic.is_correlation,
        needs=(RESAMPLES,),
        serial=True,
    ),
    Method(
        "robust_t",
        "Robust t",
        "The estimate plus or minus a t quantile times an error that allows for uneven scatter.",
        merit="It holds where the scatter about the fit varies, or a few points have most say.",
        reference="Bell and McCaffrey (2002), Survey Methodology 28",
        rank=4.7,
        limits=robust_t,
        suits=lambda statistic: statistic.is_slope or ADJUSTED_DIFFERENCE.suits(statistic),
        needs=(
            Need(lambda setting: setting.statistic.is_slope or setting.adjusted, None),
            RESAMPLES,
        ),
        adjusts=True,
        may_be_unbounded=True,
        serial=True,
    ),
)
