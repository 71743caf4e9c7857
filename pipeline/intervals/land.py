"""Land's exact limits for the mean of a lognormal population (1971), by integration.

Let the logs have mean m and sd s, and write a trial value of the log of the population mean as
m - s sinh(w) sqrt((n - 1) / n). Given the logs' sum of squares about that value, w has a density
proportional to sech(w)^(n - 1) exp(-k tanh w), where k = s cosh(w) sqrt(n (n - 1)) / 2 at the w
observed. A limit is the trial value that leaves the observed w at the edge of a tail.
"""

import math
from functools import cache

import numpy as np

from ..model.numerics import dot, frequencies, mean_and_sd, relative_logs
from ..model.samples import Floats
from ..summarize.censored import kaplan_meier, moments
from .evidence import OUTWARD, Evidence

_SMOOTH_FROM = 20  # values; the density is then near enough to normal for half the nodes


def land_limits(evidence: Evidence) -> Floats:
    """With non-detects, take the Kaplan-Meier mean and sd of the logarithms, as ProUCL does."""
    sample, size = evidence.samples[0], evidence.samples[0].size
    if evidence.censored:
        curve = kaplan_meier(sample)
        centre, logs = relative_logs(np.atleast_2d(curve.values))
        mean, sd = moments(logs, curve.masses)
    else:
        centre, logs = relative_logs(evidence.values)
        mean, sd = (each[:, None] for each in mean_and_sd(logs, frequencies(None, sample.counts)))
    angles = _angles(sd, size, evidence.z, evidence.tail)
    return centre * np.exp(mean - sd * np.sinh(angles) * math.sqrt((size - 1) / size))


@cache
def _gauss_legendre(count: int) -> tuple[Floats, Floats]:
    """Give the nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights


def _angles(sd: Floats, size: int, z: float, tail: float) -> Floats:
    """Find w for both limits of each sample, by the secant method."""
    step = 1 / math.sqrt(size - 1)
    wanted = -OUTWARD * _normal_score(np.log((1 - tail) / tail))
    angle = -np.arcsinh(sd / 2) - OUTWARD * z * step
    miss = _normal_score(_log_odds(angle, sd, size)) - wanted
    change = -miss * step
    for _ in range(30):
        angle += change
        moving = np.abs(miss) > 1e-5  # where it is less, the step just taken has removed it
        if not moving.any():
            break
        before, miss = miss, moving * (_normal_score(_log_odds(angle, sd, size)) - wanted)
        change = np.where(moving, change * miss / (before - miss), 0)
    return np.asarray(angle)


def _normal_score(log_odds: Floats) -> Floats:
    """Roughly turn log odds into a normal score, which is nearly linear in w."""
    return np.asarray(log_odds / np.sqrt(2.5 + np.abs(log_odds) / 2))


def _log_odds(angle: Floats, sd: Floats, size: int) -> Floats:
    """Integrate the density under and over the observed w, and return the log of their ratio."""
    freedom = size - 1
    span = 8 / math.sqrt(freedom) + 20 / freedom
    nodes, weights = _gauss_legendre(48 if size < _SMOOTH_FROM else 24)
    k = sd * np.cosh(angle) * math.sqrt(size * freedom) / 2
    mode = -np.arcsinh(2 * k / freedom) / 2
    widths = np.array([np.minimum(mode - angle, 0) - span, np.maximum(mode - angle, 0) + span])
    w = angle[..., None] + widths[..., None] * nodes
    # With q = exp(-2|w|), cosh w is exp|w| (1 + q) / 2, and 1 + tanh w has no cancellation.
    q = np.exp(-2 * np.abs(w))
    logs = -freedom * (np.abs(w) + np.log1p(q)) - 2 * k[..., None] * np.where(w > 0, 1, q) / (1 + q)
    peak = logs.max(axis=-1)
    under, over = peak + np.log(dot(np.exp(logs - peak[..., None]), weights) * np.abs(widths))
    return np.asarray(under - over)
