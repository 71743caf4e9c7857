"""The normal, gamma and lognormal families, fitted alike with or without censoring.

Each is a normal fit to a power of the values: the cube root makes a gamma population very nearly
normal (Wilson and Hilferty), and the logarithm a lognormal one exactly.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ..model.messages import message
from ..model.numerics import dot, relative_logs, standardise
from ..model.results import Family, Fit
from ..model.samples import Bools, Floats, Ints, Sample
from ..summarize.censored import row_weights, sides_of
from ..summarize.checks import REJECTED_UNDER
from ..summarize.fits import rows_to_test, shapiro_wilk
from ..summarize.normal_fit import NormalFit, censored_normal

LEAST_ADVANTAGE = -1.0  # in log likelihood: within two of the best fit's AIC
_POWERS = {"gamma": 1 / 3, "lognormal": 0.0}
_GOLDEN = (math.sqrt(5) - 1) / 2  # any run of its multiples is evenly spread between whole numbers


@dataclass(frozen=True)
class FamilyFit:
    """A row for each sample; NaN where the family cannot give its values."""

    scores: Floats  # the values, on the scale on which the family is normal
    sides: Floats
    normal: NormalFit
    back: Callable[[Floats], Floats]  # from that scale
    log_likelihood: Floats  # comparable between families
    tested: Ints | slice  # the rows for a test of fit

    @cached_property
    def freedom(self) -> Floats:
        return np.maximum(self.normal.size_for_sd - 1, 1)

    @cached_property
    def sd(self) -> Floats:
        """Give the sd as if with divisor n - 1."""
        return self.normal.sd * np.sqrt(1 + 1 / self.freedom)

    @property
    def anchor(self) -> Floats:
        """Give the mean less `tilt` times the sd. Like a sample mean, it is free of that sd."""
        return self.normal.mean - self.normal.tilt * self.normal.sd

    @cached_property
    def filled(self) -> Floats:
        """Give standard scores to test, the censored ones spread where the fit expects them."""
        scores = (self.scores[:, self.tested] - self.normal.mean) / self.normal.sd
        sides = self.sides[:, self.tested]
        order = np.lexsort((scores, sides))
        scores, sides = (np.take_along_axis(each, order, axis=-1) for each in (scores, sides))
        spread = (0.5 + _GOLDEN * np.arange(scores.shape[-1])) % 1
        hidden = sides != 0
        chances = (
            scipy.special.log_ndtr(-(sides * scores)[hidden]) + np.log(spread * hidden)[hidden]
        )
        scores[hidden] = -sides[hidden] * scipy.special.ndtri_exp(chances)
        return scores


def fit_family(sample: Sample, family: Family) -> FamilyFit:
    values, sides = np.atleast_2d(sample.values, sides_of(sample))
    if family == "normal":
        centre, scale, scores = standardise(values)
        log_slopes = np.broadcast_to(-np.log(scale), scores.shape)

        def back(scores: Floats) -> Floats:
            return centre + scale * scores

    else:
        power = _POWERS[family]
        centre, logs = relative_logs(np.where(values > 0, values, np.nan))
        scores = np.expm1(power * logs) / power if power else logs
        log_slopes = (power - 1) * logs - np.log(centre)

        def back(scores: Floats) -> Floats:
            logs = np.log1p(np.maximum(power * scores, -1)) / power if power else scores
            return centre * np.exp(logs)

    fit = censored_normal(scores, sample)
    stretch = dot(log_slopes, (sides == 0) * row_weights(sample))[:, None]
    tested = rows_to_test(sample.size, sample.counts)
    return FamilyFit(scores, sides, fit, back, fit.log_likelihood + stretch, tested)


def is_likely(fits: dict[Family, FamilyFit], family: Family, doubt: int = 1) -> Bools:
    """Say where a family does about as well as the best."""
    best = np.fmax.reduce([fit.log_likelihood for fit in fits.values()])
    return np.asarray(fits[family].log_likelihood - best > doubt * LEAST_ADVANTAGE)


def check_censored_fits(fits: dict[Family, FamilyFit], families: Iterable[Family]) -> Iterator[Fit]:
    """Filling in values from the fit flatters it, so these tests reject less often than 5%."""
    for family in families:
        if math.isfinite(p_value := shapiro_wilk(fits[family].filled).item()):
            test = message("censored_shapiro_wilk", family=family)
            yield Fit(family, "", p_value, p_value < REJECTED_UNDER, test)


def lognormal_mean_limit(fits: dict[Family, FamilyFit], tail: float) -> Floats:
    """Give an upper limit of the mean where censored values may well be lognormal, or else NaN.

    It combines the limits of the two parts of the fit that vary apart (Zou and Donner, 2008).
    """
    # Censoring hides what tells the families apart, so only a highly skewed fit counts.
    fit = fits["lognormal"]
    likely = is_likely(fits, "lognormal", doubt=2) & (fit.sd > 1)
    likely &= shapiro_wilk(fit.filled)[:, None] >= REJECTED_UNDER

    def from_sd(sd: Floats) -> Floats:
        return sd * (fit.normal.tilt + sd / 2)

    widest = fit.sd * np.sqrt(fit.freedom / scipy.special.chdtri(fit.freedom, 1 - tail))
    reach = np.hypot(
        scipy.special.ndtri(tail) * fit.sd / np.sqrt(fit.normal.size_for_mean),
        np.maximum(from_sd(widest) - from_sd(fit.sd), 0),
    )
    return np.where(likely, fit.back(fit.anchor + from_sd(fit.sd) + reach), np.nan)
