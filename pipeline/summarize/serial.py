"""Dependence in time, and how much it adds to the variance of a level or a slope.

The variance is the mean square of the slowest terms of the series' cosine transform, with as many
degrees of freedom as terms (Müller, 2007; Lazarus, Lewis, Stock and Watson, 2018). Their number is
halved until von Neumann's test finds no dependence among them, as Fishman (1978) does with batches.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import scipy

from ..model.numerics import deciles, dot, magnitude
from ..model.samples import Bools, Floats, Ints, Sample, Times

MOST_BATCHES = 1024

_YEAR = np.timedelta64(31_557_600, "s")  # of 365.25 days
_SHORTEST_SERIES, _LONGEST_SERIES = 15, 200_000  # rows, for a correlation of neighbours
_FEWEST_TERMS = 4
_ROWS_TO_SHOW_NOISE = 3  # in a batch
# Levels of the tests: to go on halving; to start again among slower terms, where a cycle hid their
# dependence; and to call dependence clear.
_SUSPECTED, _SHOWN, _CLEAR = 0.2, 0.025, 0.002
_FEWEST_FOR_A_TREND = 5  # times; one series of four in twelve rises or falls at every step
_TREND_LIKELY, _TREND_CLEAR = 0.01, 0.001


def times_of(sample: Sample) -> Times:
    assert sample.times is not None
    return sample.times


def weekdays_of(days: Times) -> Bools:
    """Say which days of the week occur, from Monday."""
    return np.bincount((days.view(np.int64) + 3) % 7, minlength=7) > 0


def elapsed(times: Times, start: np.generic) -> Floats:
    """Count from `start`, in years where the times are dates."""
    since = np.subtract(times, start)
    return np.asarray(since / _YEAR if times.dtype.kind == "M" else since, float)


def lag_one_correlation(series: Floats) -> Floats:
    """Correlate the neighbours in each row of values of moderate size."""
    centred = series - series.sum(axis=-1, keepdims=True) / series.shape[-1]
    return dot(centred[:, 1:], centred[:, :-1]) / dot(centred, centred)


def autocorrelation(*columns: Floats) -> Floats:
    """Correlate neighbouring rows. NaN where they are few, or were simply sorted by value."""
    series = np.vstack([column[..., :_LONGEST_SERIES] for column in columns])
    if series.shape[-1] < _SHORTEST_SERIES:
        return np.full(len(series), np.nan)
    steps = series[:, 1:] - series[:, :-1]
    in_order = (steps >= 0).all(axis=-1) | (steps <= 0).all(axis=-1)
    # Drawing in the extremes keeps two neighbouring outliers from passing for dependence.
    low, high = deciles(series, 500)
    series = np.where(low < high, np.minimum(np.maximum(series, low), high), series) - low
    return np.where(in_order, np.nan, lag_one_correlation(series / magnitude(series)))


class Dependence(NamedTuple):
    inflation: float = 1.0  # the true variance over that of independent values
    freedom: float = np.inf
    clear: bool = False
    times: int = 0  # how many different ones the series has; none if it passes for independent

    def of_part(self, unobserved: float) -> Dependence:
        """Count the excess only for the share of a period's days that were not observed.

        That is two-stage sampling (Cochran, 1977, chapter 10), with Satterthwaite's freedom.
        """
        if unobserved <= 0:
            return Dependence()
        inflation = 1 + unobserved * (self.inflation - 1)
        freedom = self.freedom * (inflation / (unobserved * self.inflation)) ** 2
        return self._replace(inflation=inflation, freedom=freedom)


class Trend(NamedTuple):
    direction: int = 0  # 1 where a rise is likely, and -1 where a fall is
    clear: bool = False


class Batches(NamedTuple):
    """The scores of a series, reduced to their means over consecutive batches of time."""

    means: Floats  # centred
    sizes: Floats
    squares_within: float  # the sum of squares about those means
    sloped: bool = False  # a line has been taken out

    @staticmethod
    def of(
        times: Times, scores: Floats, counts: Ints | None = None, most: int = MOST_BATCHES
    ) -> list[Batches]:
        """Reduce each row of scores. Values that share a time share a batch, in any order."""
        starts = np.unique(times)
        if len(starts) > most:
            starts = starts[np.arange(most) * len(starts) // most]
        batch = starts[1:].searchsorted(times, "right")
        each = 1 if counts is None else counts
        sizes = np.bincount(batch, counts).astype(float)
        found = []
        for row in np.atleast_2d(scores / magnitude(scores)):
            means = np.bincount(batch, row * each) / sizes
            row -= means[batch]
            within = float(dot(row, row * each))
            found.append(Batches(means - dot(means, sizes) / sizes.sum(), sizes, within))
        return found

    @property
    def variance(self) -> float:
        """Return the variance of the rows' scores."""
        squares = self.squares_within + dot(self.sizes, self.means**2)
        return float(squares / (self.sizes.sum() - 1 - self.sloped))

    @property
    def positions(self) -> Floats:
        """Return the centred rank in time, scaled so that the rows' squares add up to one."""
        ranks = self.sizes.cumsum() - self.sizes / 2 - self.sizes.sum() / 2
        return np.asarray(ranks / np.sqrt(dot(self.sizes, ranks**2)))

    @property
    def slope(self) -> float:
        return float(dot(self.sizes * self.positions, self.means))

    def about_line(self) -> Batches:
        return self._replace(means=self.means - self.slope * self.positions, sloped=True)

    def power(self, weights: Floats) -> Floats:
        """Square the cosine terms of the weighted means, less those of the level and the line."""
        return np.asarray(scipy.fft.dct(self.means * weights, norm="ortho")[1 + self.sloped :] ** 2)


def dependence_of(
    scores: Batches, ranks: Batches, variance: float | None = None, serial: bool = True
) -> Dependence:
    """Estimate the dependence from the scores. Their ranks say how many terms to use.

    `variance` is what the limits for independent values rest on, if not that of these scores.
    Unless `serial`, the batches are taken as independent clusters.
    """
    count, rows = len(scores.sizes), scores.sizes.sum()
    if count < 2 + scores.sloped or np.abs(ranks.means).max() < 1e-12 or not scores.variance:
        return Dependence()
    spectrum = ranks.power(np.sqrt(ranks.sizes))
    between = 1.0
    if rows > count:  # do the batches differ more than their rows explain?
        ratio = np.divide(spectrum.mean(), ranks.squares_within / (rows - count))
        between = float(scipy.special.fdtrc(len(spectrum), rows - count, ratio))
    differ = between < (_SUSPECTED if len(spectrum) > 1 else _SHOWN)
    suspected = differ or rows < _ROWS_TO_SHOW_NOISE * count
    terms, p_value = _terms(spectrum, suspected) if serial else (None, 1.0)
    if terms is None and differ:
        terms = len(spectrum)
    if terms is None:
        return Dependence()

    # A large batch draws the mean towards itself (Bell and McCaffrey, 2002).
    power = scores.power(scores.sizes * np.sqrt((1 - 1 / count) / (1 - scores.sizes / rows)))
    if terms < _FEWEST_TERMS < len(power):
        terms = _FEWEST_TERMS
        power *= _recolouring(spectrum)
    inflation = float(power[:terms].mean() * count / rows / (variance or scores.variance))
    freedom = min(terms, max(rows**2 / dot(scores.sizes, scores.sizes).item() - 1, 1))
    if inflation < 1:  # then only its uncertainty can widen the limits
        inflation *= (_t(freedom) / _t(rows - 1)) ** 2
        freedom = rows - 1
    clear = min(p_value, between) < _CLEAR
    return Dependence(inflation, freedom, clear, count) if inflation > 1 else Dependence()


def trend_of(ranks: Batches) -> Trend:
    """Test for a rise or a fall that the wandering of a flat series would not explain."""
    if len(ranks.sizes) < _FEWEST_FOR_A_TREND:
        return Trend()
    slope, residuals = ranks.slope, ranks.about_line()

    def p_value(dependence: Dependence) -> float:
        t = np.divide(abs(slope), math.sqrt(dependence.inflation * residuals.variance))
        return float(2 * scipy.special.stdtr(min(dependence.freedom, ranks.sizes.sum() - 2), -t))

    if not p_value(Dependence()) < _TREND_LIKELY:
        return Trend()  # not even independent values would show one
    found = p_value(dependence_of(residuals, residuals))
    return Trend(int(np.sign(slope)), found < _TREND_CLEAR) if found < _TREND_LIKELY else Trend()


def is_steep(ranks: Batches) -> bool:
    """Say whether a trend is clear even beside the slowest terms, which a long cycle inflates."""
    if len(ranks.sizes) < _FEWEST_FOR_A_TREND:
        return False
    slowest = ranks.about_line().power(np.sqrt(ranks.sizes))[:_FEWEST_TERMS]
    ratio = np.divide(ranks.slope**2, slowest.mean())
    return bool(scipy.special.fdtrc(1, len(slowest), ratio) < _TREND_CLEAR)


def _terms(spectrum: Floats, suspected: bool) -> tuple[int | None, float]:
    """Choose the number of terms, and return it with the least p-value met.

    The slowest terms are halved until they pass the test, and then once more, since the test
    misses weak dependence. The number is None if no test fails.
    """
    terms, least = None, 1.0
    count = len(spectrum)
    while count > _FEWEST_TERMS:
        z = _correlation(spectrum[:count]) * math.sqrt(count * (count + 2) / (count - 1))
        p_value = float(scipy.special.ndtr(-z))
        least = min(least, p_value)
        suspected = p_value < (_SUSPECTED if suspected else _SHOWN)
        count //= 2
        if suspected:
            terms = count // 2
    return terms, least


def _correlation(spectrum: Floats) -> float:
    """Return von Neumann's correlation of neighbours in the series that has these terms."""
    angles = np.pi * np.arange(1, len(spectrum) + 1) / (len(spectrum) + 1)
    return float(dot(spectrum, np.cos(angles)) / spectrum.sum())


def _recolouring(spectrum: Floats) -> Floats:
    """Return the factors that restore the power which each term of an AR(1) series loses.

    This is prewhitening (Andrews and Monahan, 1992), within the bound of Sul, Phillips and Choi.
    """
    count = len(spectrum) + 1
    r = min(max(_correlation(spectrum), 0), 1 - count**-0.5)
    sines = np.sin(np.pi * np.arange(1, count) / (2 * count))
    return np.asarray(1 + 4 * r * (sines / (1 - r)) ** 2)


def _t(freedom: float) -> float:
    return float(scipy.special.stdtrit(freedom, 0.975))
