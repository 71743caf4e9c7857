"""The guarded t interval: bootstrap-t with a floor and a ceiling.

Resampling cannot see a tail that the sample missed, and is then too short; with ties or very few
values it is erratic or unbounded. docs/methods.md gives the formulas.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from ..numerics import dot, mean_and_sd, relative_logs
from ..samples import Floats
from ..summarize.fits import MOST_TESTED, l_skewness, lognormal_advantage, shapiro_wilk
from .evidence import OUTWARD, Evidence, Limits
from .resampled import pivot_reach

_RESAMPLED_CEILING = 2  # times the skewed t reach
_CEILING = 4  # times Student's reach


class _Scale(NamedTuple):
    """A scale on which the statistic is unbounded and its standard error steadier."""

    forward: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats | float]
    back: Callable[[Floats], Floats]


_LINEAR = _Scale(lambda x: x, lambda x: 1.0, lambda x: x)
_LOG = _Scale(np.log, np.reciprocal, np.exp)
_FISHER = _Scale(np.arctanh, lambda r: 1 / (1 - r * r), np.tanh)


def guarded_t(evidence: Evidence) -> Limits:
    distribution, t = evidence.distribution, evidence.t
    values, errors = distribution.replicates
    assert errors is not None
    scale = _scale(evidence)
    centre = scale.forward(distribution.estimate)
    error = evidence.error * scale.slope(distribution.estimate)
    resampled, noise, _ = pivot_reach(
        evidence, scale.forward(values) - centre, errors * scale.slope(values)
    )
    assert noise is not None

    bend = OUTWARD * _bend(evidence)
    skewed = t * special.exprel(bend * t) + bend / 4
    floor = np.maximum(np.fmax(skewed, _lognormal_reach(evidence)), evidence.z / 2)
    ceiling = _RESAMPLED_CEILING * np.maximum(skewed, t)

    def limits(reach: Floats) -> Floats:
        reach = np.minimum(np.maximum(np.minimum(reach, ceiling), floor), _CEILING * t)
        return np.clip(scale.back(centre + OUTWARD * reach * error), *_range(evidence))

    noise = np.where(np.isfinite(noise), noise, 0)
    swing = np.abs(limits(resampled + noise) - limits(resampled - noise))
    return Limits(limits(resampled), swing / 2)


def _scale(evidence: Evidence) -> _Scale:
    distribution = evidence.distribution
    if evidence.bounds == (-1, 1) and not evidence.contrast:
        return _FISHER
    ratio = evidence.contrast == "ratio" or (
        evidence.question.statistic.name in ("cv", "ratio_of_means") and not evidence.contrast
    )
    if (ratio or evidence.bounds == (0, np.inf)) and distribution.estimate.min() > 0:
        return _LOG if distribution.ordered[:, 0].min() >= 0 else _LINEAR
    return _LINEAR


def _bend(evidence: Evidence) -> Floats:
    """Give two thirds of the estimate's skewness, taking skewness as six times L-skewness."""
    pulls = evidence.distribution.influences
    parts = [dot(pull, pull) for pull in pulls]
    whole = sum(parts)
    bend = sum(
        4 * l_skewness(pull) / np.sqrt(pull.shape[-1]) * (part / whole) ** 1.5
        for pull, part in zip(pulls, parts, strict=True)
    )
    return np.nan_to_num(bend)[:, None]


def _lognormal_reach(evidence: Evidence) -> Floats:
    """Give Cox's limit for a mean, in standard errors, wherever the data may well be lognormal."""
    values = evidence.values
    reach = np.full((len(values), 2), np.nan)
    size = values.shape[-1]
    if (
        not _is_plain_mean(evidence)
        or evidence.samples[0].detected is not None
        or size > MOST_TESTED
    ):
        return reach
    for side, sign in enumerate(OUTWARD):
        if not (rows := (sign * values > 0).all(axis=-1)).any():
            continue
        sizes = sign * values[rows]
        centre, logs = relative_logs(sizes)
        plausible = (lognormal_advantage(sizes) > -np.log(2)) & (shapiro_wilk(logs) > 0.01)
        mean, sd = mean_and_sd(logs)
        error = sd * np.sqrt(1 / size + sd**2 / (2 * size - 2))
        limit = centre[:, 0] * np.exp(mean + sd**2 / 2 + evidence.t * error)
        distance = (limit - sign * evidence.distribution.estimate[rows, 0]) / evidence.error[
            rows, 0
        ]
        reach[rows, side] = np.where(plausible, distance, np.nan)
    return reach


def _range(evidence: Evidence) -> tuple[Floats | float, Floats | float]:
    """Keep the mean of values that all have one sign on that side of zero."""
    if not _is_plain_mean(evidence) or evidence.question.statistic.paired:
        return evidence.bounds
    low, high = (
        evidence.values.min(axis=-1, keepdims=True),
        evidence.values.max(axis=-1, keepdims=True),
    )
    return np.where(low >= 0, 0.0, -np.inf), np.where(high <= 0, 0.0, np.inf)


def _is_plain_mean(evidence: Evidence) -> bool:
    return (
        evidence.question.statistic.name in ("mean", "mean_difference")
        and evidence.distribution.design.scheme == "independent"
        and not evidence.contrast
    )
