"""How long blocks should be, and how much of a series' dependence they still miss."""

import math

import numpy as np

from ..model.numerics import dot, standardise
from ..model.samples import Floats, Sample

_LONGEST_STRETCH = 1_000_000
_FEWEST_BLOCKS = 5
# Politis and White's length is the best for a variance. An interval suffers more from bias.
_LENGTHENING = 1.5
_STRONGEST_CORRELATION = 0.92


def block_length(sample: Sample) -> int:
    """Choose the length for `block = "auto"`."""
    wanted = _LENGTHENING * max(_optimal_length(values) for values in sample.variables)
    return max(1, min(math.ceil(wanted), len(sample.values) // _FEWEST_BLOCKS))


def block_inflation(sample: Sample, length: int) -> Floats:
    """Return the variance of a long mean over the one that blocks show, were the series AR(1)."""
    r = np.maximum.reduce([lag_one_correlation(values) for values in sample.variables])
    return np.asarray(1 / (1 - 2 * r * (1 - r**length) / (length * (1 - r * r))))


def lag_one_correlation(values: Floats) -> Floats:
    """Correlate neighbours, without the bias of a short series. Give a row for each sample."""
    size = values.shape[-1]
    series = standardise(np.atleast_2d(values))[2]
    series -= series.mean(axis=-1, keepdims=True)
    seen = np.nan_to_num(dot(series[:, 1:], series[:, :-1]) / dot(series, series), nan=-1)
    unbiased: Floats = (size * seen[:, None] + 1) / max(size - 4, 1)
    return unbiased.clip(0, _STRONGEST_CORRELATION)


def _optimal_length(values: Floats) -> float:
    """Return Politis and White's length (2004), with Patton's correction (2009)."""
    series = standardise(values[:_LONGEST_STRETCH])[2]
    series -= series.mean()
    size = len(series)
    if size < 2 * _FEWEST_BLOCKS or not series.any():
        return 1.0
    run = max(5, math.ceil(math.log10(size)))
    lags = min(math.ceil(math.sqrt(size)) + run, size - 1)
    padded = 1 << (size + lags).bit_length()
    covariance = np.fft.irfft(np.abs(np.fft.rfft(series, padded)) ** 2)[: lags + 1]
    correlation = covariance[1:] / covariance[0]

    # Dependence is taken to end where a run of correlations is too small to tell from zero.
    small = np.abs(correlation) < 2 * math.sqrt(math.log10(size) / size)
    quiet = np.flatnonzero(np.convolve(small, np.ones(run), "valid") == run)
    window = min(2 * (int(quiet[0]) + 1), lags) if len(quiet) else lags
    lag = np.arange(1, window + 1)
    tapered = np.minimum(1, 2 * (1 - lag / window)) * correlation[:window]
    ratio = 2 * (lag * tapered).sum() / (1 + 2 * tapered.sum())
    return float(min((1.5 * ratio**2 * len(values)) ** (1 / 3), len(values)))
