"""The gamma distribution, fitted by maximum likelihood. Samples run along the last axis."""

import numpy as np
import scipy

from ..model.numerics import mean_and_sd, relative_logs
from ..model.samples import Floats, Ints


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
