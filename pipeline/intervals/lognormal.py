"""How far a statistic may be from zero, where the data may well be lognormal."""

from __future__ import annotations

import numpy as np
import scipy

from ..model.numerics import mean_and_sd, relative_logs
from ..model.samples import Floats
from ..summarize.checks import REJECTED_UNDER
from ..summarize.fits import MOST_TESTED, lognormal_advantage, shapiro_wilk
from .evidence import Evidence
from .families import LEAST_ADVANTAGE, lognormal_mean_limit

LONG_TAIL = 0.5  # the variance of the logarithms


def lognormal_limit(evidence: Evidence, long_only: bool) -> Floats:
    """Give the outer limit of the statistic's size, or NaN, as if the values were independent.

    It combines the exact limits of the logarithms' mean and variance (Zou and Donner, 2008).
    A contrast asks for it `long_only`: on a short tail it adds width and no coverage.
    """
    values, log_of = evidence.values, evidence.question.statistic.lognormal
    limit, size = np.full((len(values), 1), np.nan), values.shape[-1]
    if log_of is None or evidence.question.contrast or evidence.counted or size > MOST_TESTED:
        return limit
    if evidence.censored:  # only a mean gets this far
        return lognormal_mean_limit(evidence.family_fits, evidence.tail)
    if not (rows := (values * np.sign(values[:, :1]) > 0).all(axis=-1)).any():
        return limit
    sizes = np.abs(values[rows])
    logs = relative_logs(sizes)[1]
    # A spread hangs on the unseen tail far more than a mean does, and gets more benefit of doubt.
    doubt = 2 if evidence.question.statistic.is_spread else 1
    plausible = lognormal_advantage(sizes) > doubt * LEAST_ADVANTAGE
    plausible &= shapiro_wilk(logs) >= REJECTED_UNDER
    mean, sd = np.log(sizes).mean(axis=-1), mean_and_sd(logs)[1]
    fitted = log_of(mean, sd**2)
    by_mean = log_of(mean + evidence.t_for(size - 1) * sd / np.sqrt(size), sd**2) - fitted
    widest = sd**2 * (size - 1) / scipy.special.chdtri(size - 1, 1 - evidence.tail)
    by_variance = log_of(mean, widest) - fitted
    plausible &= sd**2 >= LONG_TAIL * long_only
    limit[rows, 0] = np.where(plausible, np.exp(fitted + np.hypot(by_mean, by_variance)), np.nan)
    return limit
