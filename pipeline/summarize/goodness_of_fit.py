"""Tests of fit to the usual families, with the parameters estimated from the same values."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval

from ..model.messages import message
from ..model.numerics import dot, mean_and_sd, relative_logs, standardise
from ..model.results import Family, Fit
from ..model.samples import Floats, Ints
from .gamma_fit import gamma_scores

# What is normal, if the values come from each family.
_SCORES: dict[Family, Callable[[Floats], Floats]] = {
    "normal": lambda values: values,
    "lognormal": lambda values: relative_logs(values)[1],
    "gamma": gamma_scores,
}
FAMILIES = tuple(_SCORES)
REJECTED_UNDER = 0.05
MOST_TESTED = 5000  # the range of Royston's approximation

# Critical values, simulated by benchmarks/critical_values.py: a column for each size and, for the
# gamma family at 5%, a row for each shape. Distances are multiplied by the root of the size.
SIZES = (3, 4, 5, 7, 10, 20, 50, 200)
SHAPES = (0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5, 50)
_NORMAL_DISTANCES = {
    0.01: (0.664, 0.824, 0.89, 0.935, 0.956, 0.999, 1.029, 1.035),
    0.1: (0.635, 0.692, 0.714, 0.741, 0.762, 0.79, 0.806, 0.822),
}
_GAMMA_SQUARES = (
    (0.932, 0.945, 0.99, 1.026, 1.055, 1.089, 1.104, 1.129),
    (0.755, 0.81, 0.865, 0.914, 0.949, 0.977, 1.023, 1.027),
    (0.635, 0.731, 0.778, 0.822, 0.853, 0.905, 0.913, 0.919),
    (0.605, 0.703, 0.741, 0.781, 0.817, 0.845, 0.867, 0.858),
    (0.592, 0.681, 0.711, 0.75, 0.783, 0.808, 0.821, 0.83),
    (0.587, 0.668, 0.692, 0.726, 0.742, 0.77, 0.773, 0.781),
    (0.585, 0.66, 0.685, 0.716, 0.735, 0.753, 0.762, 0.772),
    (0.585, 0.659, 0.68, 0.708, 0.726, 0.748, 0.751, 0.758),
    (0.584, 0.657, 0.681, 0.706, 0.726, 0.739, 0.746, 0.749),
)
_GAMMA_DISTANCES = (
    (0.86, 0.88, 0.931, 0.958, 0.986, 1.018, 1.03, 1.052),
    (0.807, 0.868, 0.902, 0.938, 0.96, 0.992, 1.02, 1.03),
    (0.759, 0.847, 0.869, 0.906, 0.93, 0.967, 0.978, 1.001),
    (0.744, 0.835, 0.85, 0.884, 0.911, 0.941, 0.953, 0.976),
    (0.736, 0.82, 0.831, 0.866, 0.89, 0.919, 0.93, 0.953),
    (0.729, 0.806, 0.815, 0.843, 0.863, 0.89, 0.91, 0.921),
    (0.725, 0.796, 0.806, 0.833, 0.852, 0.876, 0.903, 0.915),
    (0.723, 0.792, 0.801, 0.826, 0.847, 0.868, 0.886, 0.902),
    (0.722, 0.789, 0.798, 0.825, 0.841, 0.865, 0.891, 0.898),
)


def check_fits(
    values: Floats, families: Iterable[Family] = FAMILIES, counts: Ints | None = None
) -> list[tuple[Fit, ...]]:
    """Test each family that the values could come from, for each sample of a stack."""
    values = np.atleast_2d(values)
    positive = values.min() > 0
    size = values.shape[-1] if counts is None else int(counts.sum())
    drawn = MOST_TESTED if size > MOST_TESTED else None
    values = values[:, rows_to_test(size, counts)]
    fits: list[list[Fit]] = [[] for _ in values]
    for family in families:
        if positive or family == "normal":
            test = message("shapiro_wilk", family=family, drawn=drawn)
            for found, p in zip(fits, shapiro_wilk(_SCORES[family](values)).tolist(), strict=True):
                if math.isfinite(p):
                    found.append(Fit(family, "", p, p < REJECTED_UNDER, test))
    return list(map(tuple, fits))


def rows_to_test(size: int, counts: Ints | None = None) -> Ints | slice:
    """Pick at most `MOST_TESTED` of `size` values at random, and return their rows."""
    if size <= MOST_TESTED:
        return slice(None)
    picked = np.random.default_rng(0).choice(size, MOST_TESTED, replace=False)
    return picked if counts is None else counts.cumsum().searchsorted(picked, "right")


def shapiro_wilk(values: Floats) -> Floats:
    """Return the p-value by Royston's method (1995), for many samples at once."""
    size = values.shape[-1]
    ordered = np.sort(standardise(values)[2])
    ordered -= ordered.mean(axis=-1, keepdims=True)
    w = np.minimum(dot(ordered, _shapiro_weights(size)) ** 2 / dot(ordered, ordered), 1)
    if size == 3:
        return np.maximum(6 / np.pi * (np.arcsin(np.sqrt(w)) - np.pi / 3), 0)
    if size < 12:
        y = -np.log(np.maximum(0.459 * size - 2.273 - np.log1p(-w), 1e-300))
        mean = polyval(size, [0.544, -0.39978, 0.025054, -6.714e-4])
        log_sd = polyval(size, [1.3822, -0.77857, 0.062767, -0.0020322])
    else:
        y = np.log1p(-w)
        mean = polyval(np.log(size), [-1.5861, -0.31082, -0.083751, 0.0038915])
        log_sd = polyval(np.log(size), [-0.4803, -0.082676, 0.0030302])
    p_value: Floats = scipy.special.ndtr((mean - y) / np.exp(log_sd))
    return p_value


@lru_cache(maxsize=64)
def _shapiro_weights(size: int) -> Floats:
    if size == 3:
        return np.asarray(np.sqrt(0.5) * np.array([-1.0, 0, 1]))
    scores = normal_scores(size)
    corrections = [
        [0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
        [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ][: 1 + (size > 5)]
    length = np.sqrt(dot(scores, scores))
    ends = np.array(
        [scores[-1 - i] / length + polyval(size**-0.5, c) for i, c in enumerate(corrections)]
    )
    inner = scores[len(ends) : -len(ends)]
    inner *= np.sqrt((1 - 2 * dot(ends, ends)) / dot(inner, inner))
    return np.concatenate([-ends, inner, ends[::-1]])


def normal_scores(size: int) -> Floats:
    """Return Blom's positions of a sorted normal sample."""
    scores: Floats = scipy.special.ndtri((np.arange(size) + 0.625) / (size + 0.25))
    return scores


def largest_distance(scores: Floats) -> Floats:
    """Return Kolmogorov and Smirnov's D, for values that should be standard normal."""
    size = scores.shape[-1]
    gaps = scipy.special.ndtr(np.sort(scores)) - (np.arange(size) + 0.5) / size
    return np.asarray(np.abs(gaps).max(axis=-1) + 0.5 / size)


def anderson_darling(scores: Floats) -> Floats:
    """Return A², for values that should be standard normal."""
    size, ordered = scores.shape[-1], np.sort(scores)
    logs = scipy.special.log_ndtr(ordered) + scipy.special.log_ndtr(-ordered[..., ::-1])
    return np.asarray(-size - (logs * (2 * np.arange(size) + 1)).mean(axis=-1))


def standard_scores(values: Floats) -> Floats:
    mean, sd = mean_and_sd(values)
    return (values - mean[..., None]) / sd[..., None]


def lilliefors(values: Floats, level: float) -> tuple[float, float]:
    """Return D against a normal fit, and its critical value at the level 0.01 or 0.1."""
    size = len(values)
    critical = _at_size(_NORMAL_DISTANCES[level], size) / math.sqrt(size)
    return float(largest_distance(standard_scores(values))), critical


def gamma_tests(values: Floats, shape: float) -> tuple[tuple[float, float], tuple[float, float]]:
    """Return A², then D, against a gamma fit of this shape, each with its 5% critical value."""
    size, scores = len(values), gamma_scores(values)
    squares, distance = (
        float(np.interp(math.log(shape), np.log(SHAPES), [_at_size(row, size) for row in table]))
        for table in (_GAMMA_SQUARES, _GAMMA_DISTANCES)
    )
    return (
        (float(anderson_darling(scores)), squares),
        (float(largest_distance(scores)), distance / math.sqrt(size)),
    )


def _at_size(row: tuple[float, ...], size: int) -> float:
    return float(np.interp(-(size**-0.5), -np.power(SIZES, -0.5), row))
