"""How long blocks should be, and how much of a series' dependence they still miss."""

import math

import numpy as np

from ..model.numerics import standardise
from ..model.samples import Floats, Sample
from ..summarize.serial import lag_one_correlation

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
    size = sample.values.shape[-1]
    seen = [lag_one_correlation(standardise(np.atleast_2d(x))[2]) for x in sample.variables]
    r = np.nan_to_num(seen, nan=-1).max(axis=0)[:, None]
    r = np.clip((size * r + 1) / max(size - 4, 1), 0, _STRONGEST_CORRELATION)  # less its bias
    return np.asarray(1 / (1 - 2 * r * (1 - r**length) / (length * (1 - r * r))))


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
