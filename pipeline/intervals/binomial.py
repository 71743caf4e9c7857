"""Intervals for yes/no outcomes, which stay sound when there are no events or nothing else."""

import numpy as np
import scipy

from ..model.samples import Floats
from .effective_size import correlation_between, effective_size
from .evidence import OUTWARD, Evidence, Limits
from .mover import Term, mover


def clopper_pearson(evidence: Evidence) -> Limits:
    share, size = _share_and_size(evidence)
    whole = 1.0
    if evidence.question.statistic.summed:  # a unit outside the group counts as noes
        sample, part = evidence.sample, evidence.designs[0].present
        whole, share, size = sample.mean_weight * sample.size / part, share * part, size / part
    events, others = (share * size).T, ((1 - share) * size).T
    lower = scipy.special.betaincinv(events[0], others[0] + 1, evidence.tail)
    upper = scipy.special.betainccinv(events[1] + 1, others[1], evidence.tail)
    return Limits(whole * np.where(share == [0, 1], share, np.stack([lower, upper], axis=-1)))


def wilson(evidence: Evidence) -> Limits:
    sides = [
        Term(share, Limits(_score_limits(share, size, evidence.z)))
        for share, size in map(_share_and_size, evidence.sides)
    ]
    correlation = correlation_between(evidence, [side.values for side in evidence.sides])
    return mover(evidence.question.contrast, sides, correlation)


def bonett_price(evidence: Evidence) -> Limits:
    scores = [_discordance(side) for side in evidence.sides]
    sides = list(map(_paired_limits, evidence.sides, scores))
    return mover(evidence.question.contrast, sides, correlation_between(evidence, scores))


def _discordance(pairs: Evidence) -> Floats:
    """Return scores whose mean varies as the difference, or the ratio, does."""
    values, paired = pairs.values, pairs.sample.paired
    if paired is None:
        return values
    return values * pairs.average(paired) - paired * pairs.average(values)


def _paired_limits(pairs: Evidence, discordance: Floats) -> Term:
    """Add one disagreement each way (2012); for a ratio, combine two score intervals (2006)."""
    values, paired, size = pairs.values, pairs.sample.paired, effective_size(pairs, discordance)
    if paired is None:  # the values are the differences
        difference = pairs.average(values) * size / (size + 2)
        discordant = (pairs.average(np.abs(values)) * size + 2) / (size + 2)
        error = np.sqrt((discordant - difference**2) / (size + 2))
        limits = np.clip(difference + OUTWARD * pairs.z * error, -1, 1)
        return Term(pairs.average(values), Limits(limits))
    first, second = size * pairs.average(values), size * pairs.average(paired)
    either = size * pairs.average(np.maximum(values, paired))
    error_of_ratio = np.sqrt((2 * either - first - second + 2) / (first + 1) / (second + 1))
    errors = sum(np.sqrt((either + 1 - n) / (either + 2) / (n + 1)) for n in (first, second))
    z = pairs.z * error_of_ratio / errors
    top, bottom = (_score_limits(n / either, either, z) for n in (first, second))
    return Term(first / second, Limits(top / bottom[:, ::-1]))


def _score_limits(share: Floats, size: Floats, z: Floats | float) -> Floats:
    weight = z**2 / size
    half_width = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    limits = (share + weight / 2 + OUTWARD * half_width) / (1 + weight)
    return np.where(share == [0, 1], share, limits)


def _share_and_size(evidence: Evidence) -> tuple[Floats, Floats]:
    """Return the share and the effective size for each limit. Unknown outcomes count against it."""
    highest, known = evidence.values, evidence.sample.detected
    outcomes = [highest] if known is None else [highest * known, highest]
    shares = np.hstack([evidence.average(each) for each in outcomes])
    sizes = np.hstack([effective_size(evidence, each) for each in outcomes])
    return shares[:, [0, -1]], sizes[:, [0, -1]]
