"""Limits from a formula, as in the ProUCL 5.2 Technical Guide (US EPA, 2022, chapters 2 to 4)."""

import math
from functools import cache

import numpy as np
import scipy

from ..model.messages import message
from ..model.numerics import frequencies, mean_and_sd, relative_logs
from ..model.results import Family
from ..model.samples import Floats
from ..summarize.gamma_fit import gamma_shape
from .evidence import OUTWARD, Evidence, Limits

_TABULATED_SIZES = np.array([5, 10, 20, 40])  # in Grice and Bain's table
_SMOOTH_FROM = 20  # values; Land's density is then near enough to normal for half the nodes


def student_t(evidence: Evidence) -> Limits:
    return _symmetric(evidence, evidence.t_for(evidence.distribution.freedom))


def clt(evidence: Evidence) -> Limits:
    return _symmetric(evidence, evidence.z)


def chebyshev(evidence: Evidence) -> Limits:
    return _symmetric(evidence, evidence.chebyshev)


def _symmetric(evidence: Evidence, critical: Floats | float) -> Limits:
    return Limits(evidence.estimate + OUTWARD * critical * evidence.distribution.error)


def gamma(evidence: Evidence, adjusted: bool = False) -> Limits:
    """Return the mean times 2nk / χ²(2nk), for the gamma shape k."""
    size, counts = evidence.sample.size, evidence.sample.counts
    tail = adjusted_tail(evidence.tail, size) if adjusted else evidence.tail
    if evidence.censored:  # from the Kaplan-Meier mean and variance
        curve = evidence.kaplan_meier
        mean, sd = curve.mean_and_sd(np.atleast_2d(curve.values))
        shape = size * (mean / sd) ** 2
    else:  # by maximum likelihood, less its bias
        shape = (size - 3) * gamma_shape(evidence.values, counts)[:, None] + 2 / 3
    quantiles = scipy.special.gammainccinv(shape, tail), scipy.special.gammaincinv(shape, tail)
    return Limits(evidence.estimate * (shape / np.hstack(quantiles)))


def adjusted_tail(tail: float, size: int) -> float:
    """Return Grice and Bain's adjusted level, read from their table as ProUCL reads it.

    The table holds, to four places, the normal tail beyond t √(n / (n - 1)).
    """
    sizes = np.append(_TABULATED_SIZES, size)
    t = scipy.special.stdtrit(sizes - 1, tail)
    exact = scipy.special.ndtr(t * np.sqrt(sizes / (sizes - 1)))
    table = np.where(exact > 0.0009, exact.round(4), exact)[:-1]
    if size < _TABULATED_SIZES[0]:
        return float(exact[-1])
    if size > _TABULATED_SIZES[-1]:
        return float(tail - (tail - table[-1]) * _TABULATED_SIZES[-1] / size)
    return float(np.interp(size, _TABULATED_SIZES, table))


def tolerance(evidence: Evidence, family: Family) -> Limits:
    """Return the noncentral t limits of a family's percentile, which are exact if uncensored."""
    fit, size = evidence.family_fits[family], evidence.sample.size
    score = scipy.special.ndtri(evidence.question.statistic.probability)
    root, freedom = np.sqrt(size), np.asarray(size - 1.0)
    if evidence.censored:  # from the observed information
        score = score + fit.normal.tilt
        root, freedom = np.sqrt(fit.normal.size_for_mean), fit.freedom
    shares = [evidence.tail, 1 - evidence.tail]
    factors = scipy.special.nctdtrit(freedom, score * root, shares) / root
    limits = fit.back(fit.anchor + factors * fit.sd)
    return Limits(limits, flaws=[(np.isnan(limits), message("too_few_measured"))])


def land(evidence: Evidence) -> Limits:
    """Return Land's (1971) exact limits for a lognormal mean, from Kaplan-Meier's if censored."""
    size, counts = evidence.sample.size, frequencies(None, evidence.sample.counts)
    if evidence.censored:
        centre, logs = relative_logs(np.atleast_2d(evidence.kaplan_meier.values))
        mean, sd = evidence.kaplan_meier.mean_and_sd(logs)
    else:
        centre, logs = relative_logs(evidence.values)
        mean, sd = (each[:, None] for each in mean_and_sd(logs, counts))
    wanted = -OUTWARD * _nearly_normal(-scipy.special.logit(evidence.tail))
    step = 1 / math.sqrt(size - 1)

    # The secant method. Each limit stops on its own, so that a stack changes no digit.
    angle = -np.arcsinh(sd / 2) - OUTWARD * evidence.z * step
    miss = _land_score(angle, sd, size) - wanted
    change = -miss * step
    for _ in range(30):
        angle += change
        unfinished = np.abs(miss) > 1e-5  # under that, the step just taken is enough
        if not unfinished.any():
            break
        before, miss = miss, np.where(unfinished, _land_score(angle, sd, size) - wanted, 0)
        change = np.where(unfinished, change * miss / (before - miss), 0)
    return Limits(centre * np.exp(mean - sd * np.sinh(angle) * math.sqrt((size - 1) / size)))


def _land_score(angle: Floats, sd: Floats, size: int) -> Floats:
    """Return roughly the normal score of w = `angle` in Land's conditional distribution.

    Let the logs have mean m and sd s, and write a trial value of the log of the population mean as
    m - s sinh(w) √((n - 1) / n). Given the logs' sum of squares about that value, w has a density
    proportional to sech(w)^(n - 1) exp(-k tanh w), where k = s cosh(w) √(n (n - 1)) / 2 at the w
    observed. A limit is the trial value that leaves the observed w at the edge of a tail.
    """
    freedom = size - 1
    nodes, weights = _gauss_legendre(48 if size < _SMOOTH_FROM else 24)
    twice_k = sd * np.cosh(angle) * math.sqrt(size * freedom)
    mode = -np.arcsinh(twice_k / freedom) / 2
    # How far the density extends under the angle and over it.
    spans = np.maximum(OUTWARD * (mode - angle)[..., None], 0) + 8 / freedom**0.5 + 20 / freedom
    w = angle[..., None, None] + (OUTWARD * spans)[..., None] * nodes
    q = 1 + np.exp(-2 * w)  # cosh w is q exp(w) / 2, and 1 + tanh w is 2 / q
    logs = -freedom * (w + np.log(q)) - twice_k[..., None, None] / q
    density = np.exp(logs - logs.max(axis=(-2, -1), keepdims=True))
    masses = spans * (density * weights).sum(axis=-1)
    return _nearly_normal(np.log(masses[..., 0] / masses[..., 1]))


def _nearly_normal(log_odds: Floats) -> Floats:
    """Approximate a normal score, on which secants converge faster than on the log odds."""
    return np.asarray(log_odds / np.sqrt(2.5 + np.abs(log_odds) / 2))


@cache
def _gauss_legendre(count: int) -> tuple[Floats, Floats]:
    """Return the nodes on [0, 1], and their weights."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights
