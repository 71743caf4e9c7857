"""The normal distribution, fitted by maximum likelihood to values that may be censored."""

from typing import NamedTuple

import numpy as np
import scipy

from ..model.counts import run_starts
from ..model.samples import Floats, Sample
from .censored import row_weights

_MOST_STEPS = 60


class NormalFit(NamedTuple):
    """A row for each sample, which is NaN unless two different values were measured."""

    mean: Floats
    sd: Floats
    log_likelihood: Floats
    # From the observed information. Without censoring they are n, n and 0.
    size_for_mean: Floats  # were the sd known
    size_for_sd: Floats
    tilt: Floats  # how far the fitted mean moves with the fitted sd


def censored_normal(values: Floats, like: Sample) -> NormalFit:
    """Fit each row of values of moderate size, censored and weighted as the sample is.

    The rows may be the samples of a stack several times over, as on different scales.

    This is Newton's method in Olsen's parameters, mean / sd and 1 / sd, where the likelihood is
    concave. The measured values enter only through their number, mean and sum of squares.
    """
    values, weights = np.atleast_2d(values), row_weights(like)
    censoring = np.resize(like.censoring.astype(np.int8), values.shape)
    measured = censoring == 0
    count = np.einsum("si,i->s", measured, weights)
    centre = np.einsum("si,si,i->s", values, measured, weights) / count
    deviations = values - centre[:, None]
    unit = np.sqrt(np.einsum("si,si,i->s", deviations, deviations, weights) / weights.sum())
    squares = np.einsum("si,si,si,i->s", deviations, deviations, measured, weights) / unit**2

    # The censored rows of all samples, in one list. Neighbours with one limit make one entry.
    sample, row = np.nonzero(censoring)
    limit, side = deviations[sample, row] / unit[sample], 1.0 * censoring[sample, row]
    starts = run_starts(sample, limit, side)[: len(row)]
    weight = np.add.reduceat(weights[row], starts)
    sample, limit, side = sample[starts], limit[starts], side[starts]

    def total(terms: Floats) -> Floats:
        return np.bincount(sample, weight * terms, len(values)).astype(float)

    lowest = values.min(axis=-1, where=measured, initial=np.inf)
    varies = lowest < values.max(axis=-1, where=measured, initial=-np.inf)
    ratio, precision = np.zeros(len(values)), np.where(varies, 1.0, np.nan)
    for _ in range(_MOST_STEPS):
        z = precision[sample] * limit - ratio[sample]
        expected = expected_score(z, side)
        curvature = np.clip(expected * (expected - z), 0, 1)
        by_ratio = total(expected) - ratio * count
        by_precision = count / precision - precision * squares - total(expected * limit)
        # The information matrix is [[first, mixed], [mixed, second]].
        first, mixed = count + total(curvature), -total(curvature * limit)
        second = count / precision**2 + squares + total(curvature * limit**2)
        determinant = first * second - mixed**2
        shift = (second * by_ratio - mixed * by_precision) / determinant
        growth = (first * by_precision - mixed * by_ratio) / determinant
        moving = np.maximum(np.abs(shift), np.abs(growth)) > 1e-11 * precision
        if not moving.any():
            break
        step = moving / np.maximum(1, -2 * growth / precision)  # at most halves the precision
        ratio, precision = ratio + step * shift, precision + step * growth

    precision[moving] = np.nan
    likelihood = count * (np.log(precision / unit) - ratio**2 / 2) - precision**2 * squares / 2
    fit = NormalFit(
        mean=centre + unit * ratio / precision,
        sd=unit / precision,
        log_likelihood=likelihood + total(scipy.special.log_ndtr(-side * z)),
        size_for_mean=first,
        size_for_sd=precision**2 * determinant / first / 2,
        tilt=ratio + precision * mixed / first,
    )
    return NormalFit(*(field[:, None] for field in fit))


def expected_score(z: Floats, side: Floats) -> Floats:
    """Return the mean of a standard normal value that lies under z (side -1) or over it (1)."""
    return np.asarray(side * np.sqrt(2 / np.pi) / scipy.special.erfcx(side * z / np.sqrt(2)))
