"""The shape of a sample: its skewness, and its gamma fit. Samples run along the last axis."""

import numpy as np
import scipy

from ..model.numerics import dot, mean_and_sd, relative_logs, standardise
from ..model.samples import Floats, Ints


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


def normal_scores(size: int) -> Floats:
    """Return Blom's positions of a sorted normal sample."""
    scores: Floats = scipy.special.ndtri((np.arange(size) + 0.625) / (size + 0.25))
    return scores


def _log_gap(logs: Floats, counts: Ints | None = None) -> Floats:
    """Return ln mean - mean ln, without the cancellation that a large offset would cause."""
    centred = logs - np.average(logs, -1, counts, keepdims=True)
    excess = np.expm1(centred)
    excess -= centred
    gap: Floats = np.log1p(np.average(excess, -1, counts))
    return gap


def _shape_for(gap: Floats) -> Floats:
    """Solve for the shape by fixed-point iteration, from Minka's approximation."""

    def roughly(gap: Floats) -> Floats:
        return (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)

    shape = start = roughly(gap)
    for _ in range(5):
        shape = shape * start / roughly(np.log(shape) - scipy.special.digamma(shape))
    return np.where(start < 1e4, shape, start)  # there the start is the more exact
