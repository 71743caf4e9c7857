"""How far a statistic may be from zero, where the data may well be lognormal."""

from __future__ import annotations

import numpy as np
import scipy

from ..model.numerics import mean_and_sd, relative_logs
from ..model.samples import Floats
from ..statistics import Statistic
from ..summarize.checks import REJECTED_UNDER
from ..summarize.fits import lognormal_advantage, shapiro_wilk
from .families import LEAST_ADVANTAGE

_LONG_TAIL = 0.5  # the variance of the logarithms


def lognormal_limit(values: Floats, statistic: Statistic, tail: float, compared: bool) -> Floats:
    """Give the outer limit of the statistic's size, or NaN, as if the values were independent.

    It combines the exact limits of the logarithms' mean and variance (Zou and Donner, 2008). In a
    comparison it counts only on a long tail: on a short one it adds width and no coverage.
    """
    limit, size = np.full((len(values), 1), np.nan), values.shape[-1]
    log_of = statistic.lognormal
    assert log_of is not None
    rows = (values * np.sign(values[:, :1]) > 0).all(axis=-1)
    if compared:
        rows &= np.log(np.abs(values)).var(axis=-1, ddof=1) >= _LONG_TAIL
    if not rows.any():
        return limit
    sizes = np.abs(values[rows])
    logs = relative_logs(sizes)[1]
    mean, sd = np.log(sizes).mean(axis=-1), mean_and_sd(logs)[1]
    # A spread hangs on a long tail far more than a mean does, and gets more benefit of doubt.
    doubt = 1 + statistic.is_spread * (sd**2 >= _LONG_TAIL)
    plausible = lognormal_advantage(sizes) > doubt * LEAST_ADVANTAGE
    plausible &= shapiro_wilk(logs) >= REJECTED_UNDER
    fitted = log_of(mean, sd**2)
    highest = mean - scipy.special.stdtrit(size - 1, tail) * sd / np.sqrt(size)
    widest = sd**2 * (size - 1) / scipy.special.chdtri(size - 1, 1 - tail)
    reach = np.hypot(log_of(highest, sd**2) - fitted, log_of(mean, widest) - fitted)
    limit[rows, 0] = np.where(plausible, np.exp(fitted + reach), np.nan)
    return limit * size if statistic.summed else limit
