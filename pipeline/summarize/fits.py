"""The shape of a sample, and how the usual families fit it. Samples run along the last axis."""

from functools import lru_cache

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval

from ..model.numerics import dot, mean_and_sd, relative_logs, standardise
from ..model.samples import Floats, Ints

MOST_TESTED = 5000  # the range of Royston's approximation


def skewness(values: Floats, frequencies: Floats | None = None) -> Floats:
    """Return the adjusted Fisher-Pearson coefficient, as spreadsheets do."""
    size = values.shape[-1] if frequencies is None else frequencies.sum()
    small = standardise(values)[2]
    small -= np.average(small, axis=-1, weights=frequencies, keepdims=True)
    squares = small * small if frequencies is None else small * small * frequencies
    skew = dot(squares, small) / squares.sum(axis=-1) ** 1.5
    return np.asarray(skew * size * (size - 1) ** 0.5 / (size - 2))


def l_skewness(values: Floats, counts: Ints | None = None) -> Floats:
    """Return Hosking's L-skewness, which small samples understate far less than the usual kind.

    Both L-moments are weighted sums of the gaps between the sorted values.
    """
    if counts is None:
        size = values.shape[-1]
        gaps, under = np.diff(np.sort(values)), np.arange(1.0, size)
    else:
        size, order = int(counts.sum()), values.argsort()
        gaps = np.diff(np.take_along_axis(values, order, axis=-1))
        under = counts[order].cumsum(axis=-1, dtype=float)[..., :-1]
    gaps *= under * (size - under)
    second = gaps.sum(axis=-1)
    return np.where(second > 0, dot(gaps, 2 * under - size) / max(size - 2, 1) / second, 0.0)


def gamma_shape(values: Floats, counts: Ints | None = None) -> Floats:
    """Solve ln k - digamma(k) = ln mean - mean ln for the maximum likelihood shape k."""
    return _shape_for(_log_gap(relative_logs(values)[1], counts))


def lognormal_advantage(values: Floats) -> Floats:
    """Return the lognormal log likelihood, less the better of the gamma and the normal one."""
    logs = relative_logs(values)[1]
    gap = _log_gap(logs)
    shape = _shape_for(gap)
    mean, sd = mean_and_sd(values)
    size = values.shape[-1]
    # Each is a value's mean log likelihood, with the data in units of their geometric mean.
    normal = -0.5 * np.log(2 * np.pi * np.e * (sd / mean) ** 2 * (size - 1) / size) - gap
    lognormal = -0.5 * np.log(2 * np.pi * np.e * logs.var(axis=-1))
    gamma = shape * (np.log(shape) - 1 - gap) - scipy.special.gammaln(shape)
    gamma = np.where(shape < 1e5, gamma, normal)
    advantage: Floats = size * (lognormal - np.maximum(normal, gamma))
    return advantage


def gamma_scores(values: Floats) -> Floats:
    """Map values to what would be standard normal under their fitted gamma distribution."""
    shape = gamma_shape(values)[..., None]
    ratio = values / mean_and_sd(values)[0][..., None]
    below, above = (
        scipy.special.gammainc(shape, shape * ratio),
        scipy.special.gammaincc(shape, shape * ratio),
    )
    scores = scipy.special.ndtri(np.maximum(np.minimum(below, above), 1e-300))
    # Wilson and Hilferty's cube root is exact enough, where gammainc is not.
    return np.where(shape > 1e5, np.cbrt(ratio), np.where(below < above, scores, -scores))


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


def normal_scores(size: int) -> Floats:
    """Return Blom's positions of a sorted normal sample."""
    scores: Floats = scipy.special.ndtri((np.arange(size) + 0.625) / (size + 0.25))
    return scores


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


def _log_gap(logs: Floats, counts: Ints | None = None) -> Floats:
    """Return ln mean - mean ln, without the cancellation that a large offset would cause."""
    centred = logs - np.average(logs, -1, counts, keepdims=True)
    excess = np.expm1(centred)
    excess -= centred
    gap: Floats = np.log1p(np.average(excess, -1, counts))
    return gap


def _shape_for(gap: Floats) -> Floats:
    """Start from Minka's approximation, and divide out its error at each new guess."""

    def roughly(gap: Floats) -> Floats:
        return (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)

    shape = start = roughly(gap)
    for _ in range(5):
        shape = shape * start / roughly(np.log(shape) - scipy.special.digamma(shape))
    return np.where(start < 1e4, shape, start)  # there the start is the more exact
