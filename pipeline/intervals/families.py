"""The normal, gamma and lognormal families, fitted alike with or without censoring.

Each is a normal fit to a power of the values: the cube root makes a gamma population very nearly
normal (Wilson and Hilferty, 1931), and the logarithm a lognormal one exactly.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ..model.messages import message
from ..model.numerics import dot, mean_and_sd, relative_logs, standardise
from ..model.results import Family, Fit
from ..model.samples import Bools, Floats, Ints, Sample
from ..statistics import Statistic
from ..summarize.censored import row_weights
from ..summarize.gamma_fit import lognormal_advantage
from ..summarize.goodness_of_fit import FAMILIES, REJECTED_UNDER, rows_to_test, shapiro_wilk
from ..summarize.normal_fit import NormalFit, censored_normal

_POWERS = {"gamma": 1 / 3, "lognormal": 0.0}
_GOLDEN = (math.sqrt(5) - 1) / 2  # any run of its multiples is evenly spread between whole numbers
_LONG_TAIL = 0.5  # the variance of the logarithms


@dataclass(frozen=True)
class FamilyFit:
    """A row for each sample; NaN where the family cannot give its values."""

    scores: Floats  # the values, on the scale on which the family is normal
    censoring: Floats
    normal: NormalFit
    back: Callable[[Floats], Floats]  # from that scale
    log_likelihood: Floats  # comparable between families
    tested: Ints | slice  # the rows for a test of fit

    @property
    def freedom(self) -> Floats:
        return np.maximum(self.normal.size_for_sd - 1, 1)

    @cached_property
    def sd(self) -> Floats:
        """The sd as if with divisor n - 1."""
        return self.normal.sd * np.sqrt(1 + 1 / self.freedom)

    @property
    def anchor(self) -> Floats:
        """The mean less `tilt` times the sd. Like a sample mean, it is independent of that sd."""
        return self.normal.mean - self.normal.tilt * self.normal.sd

    def percentile(self, probability: float) -> Floats:
        score = scipy.special.ndtri(probability)
        return self.back(self.anchor + (score + self.normal.tilt) * self.sd)

    @cached_property
    def filled(self) -> Floats:
        """Standard scores to test, with the censored ones spread where the fit expects them."""
        scores = (self.scores[:, self.tested] - self.normal.mean) / self.normal.sd
        censoring = self.censoring[:, self.tested]
        order = np.lexsort((scores, censoring))
        scores, censoring = (np.take_along_axis(x, order, axis=-1) for x in (scores, censoring))
        hidden = censoring != 0
        uniform = (0.5 + _GOLDEN * hidden.nonzero()[1]) % 1
        log_chances = scipy.special.log_ndtr(-(censoring * scores)[hidden]) + np.log(uniform)
        scores[hidden] = -censoring[hidden] * scipy.special.ndtri_exp(log_chances)
        return scores


def fit_families(sample: Sample) -> dict[Family, FamilyFit]:
    values, censoring = np.atleast_2d(sample.values, sample.censoring)
    measured = (censoring == 0) * row_weights(sample)
    tested = rows_to_test(sample.size, sample.counts)
    scales = [_scale(values, family) for family in FAMILIES]
    # One stack of all three families is quicker to fit.
    fits = np.array(censored_normal(np.vstack([scores for scores, _, _ in scales]), sample))
    found = {}
    for at, (scores, log_slopes, back) in enumerate(scales):
        fit = NormalFit(*np.hsplit(fits, len(scales))[at])
        log_likelihood = fit.log_likelihood + dot(log_slopes, measured)[:, None]
        found[FAMILIES[at]] = FamilyFit(scores, censoring, fit, back, log_likelihood, tested)
    return found


def _scale(values: Floats, family: Family) -> tuple[Floats, Floats, Callable[[Floats], Floats]]:
    """Return the values on a family's scale, the log of its slope at each, and the way back."""
    if (power := _POWERS.get(family)) is None:
        centre, scale, scores = standardise(values)
        log_slopes = np.broadcast_to(-np.log(scale), scores.shape)
    else:  # Box and Cox's transformation
        centre, logs = relative_logs(np.where(values > 0, values, np.nan))
        scores = np.expm1(power * logs) / power if power else logs
        log_slopes = (power - 1) * logs - np.log(centre)

    def back(scores: Floats) -> Floats:
        if power is None:
            return centre + scale * scores
        logs = np.log1p(np.maximum(power * scores, -1)) / power if power else scores
        return centre * np.exp(logs)

    return scores, log_slopes, back


def is_likely(fits: dict[Family, FamilyFit], family: Family, within: float = 1) -> Bools:
    """Say where a family's log likelihood is near the best. Within 1 is within 2 of its AIC."""
    best = np.fmax.reduce([fit.log_likelihood for fit in fits.values()])
    return np.asarray(best - fits[family].log_likelihood < within)


def check_censored_fits(fits: dict[Family, FamilyFit], families: Iterable[Family]) -> Iterator[Fit]:
    """Test each family. Values filled in from a fit flatter it, so under 5% are rejected."""
    for family in families:
        if math.isfinite(p_value := shapiro_wilk(fits[family].filled).item()):
            test = message("censored_shapiro_wilk", family=family)
            yield Fit(family, "", p_value, p_value < REJECTED_UNDER, test)


def lognormal_limit(values: Floats, statistic: Statistic, tail: float, compared: bool) -> Floats:
    """Return the outer limit of a statistic's size where the values may be lognormal, or NaN.

    It combines the exact limits of the logarithms' mean and variance (Zou and Donner, 2008). In a
    comparison it counts only on a long tail: on a short one it adds width and no coverage.
    """
    log_of = statistic.lognormal
    assert log_of is not None
    limits, size = np.full((len(values), 1), np.nan), values.shape[-1]
    rows = (values * np.sign(values[:, :1]) > 0).all(axis=-1)
    if compared:
        rows &= np.log(np.abs(values)).var(axis=-1, ddof=1) >= _LONG_TAIL
    if rows.any():
        sizes = np.abs(values[rows])
        centre, logs = relative_logs(sizes)
        mean, sd = mean_and_sd(logs)
        mean += np.log(centre[:, 0])
        # A spread hangs on a long tail far more than a mean does, so a worse fit counts for it.
        within = np.where(statistic.is_spread & (sd**2 >= _LONG_TAIL), 2, 1)
        likely = (lognormal_advantage(sizes) > -within) & (shapiro_wilk(logs) >= REJECTED_UNDER)
        highest_mean = mean - scipy.special.stdtrit(size - 1, tail) * sd / np.sqrt(size)
        widest = sd**2 * (size - 1) / scipy.special.chdtri(size - 1, 1 - tail)
        fitted = log_of(mean, sd**2)
        above = np.hypot(log_of(highest_mean, sd**2) - fitted, log_of(mean, widest) - fitted)
        limits[rows, 0] = np.where(likely, np.exp(fitted + above), np.nan)
    return limits * size if statistic.summed else limits


def censored_lognormal_limit(fits: dict[Family, FamilyFit], tail: float) -> Floats:
    """Return the upper limit of a censored mean where a very skewed lognormal fits, or NaN."""
    fit = fits["lognormal"]
    likely = is_likely(fits, "lognormal", within=2) & (fit.sd > 1)
    likely &= shapiro_wilk(fit.filled)[:, None] >= REJECTED_UNDER
    widest = fit.sd * np.sqrt(fit.freedom / scipy.special.chdtri(fit.freedom, 1 - tail))
    fitted, highest = (fit.anchor + sd * (fit.normal.tilt + sd / 2) for sd in (fit.sd, widest))
    by_mean = scipy.special.ndtri(tail) * fit.sd / np.sqrt(fit.normal.size_for_mean)
    above = np.hypot(by_mean, np.maximum(highest - fitted, 0))
    return np.where(likely, fit.back(fitted + above), np.nan)
