"""Arithmetic that keeps its digits at any offset or scale. Samples run along the last axis."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .samples import Floats, Ints

Counts: TypeAlias = NDArray[np.int32 | np.int64]
Indices: TypeAlias = NDArray[np.uint32]  # unsigned, which spares each look-up a test of its sign

EPSILON = float(np.finfo(float).eps)


def magnitude(values: Floats) -> Floats:
    """Return a power of two near each sample's largest size: dividing by it loses nothing."""
    scale: Floats = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=-1, keepdims=True))[1])
    return scale


def middle(values: Floats) -> Floats:
    """Return the median of about 100 values of each sample.

    Unlike the mean it stays among the bulk of the values however far off an outlier is.
    """
    few = np.sort(values[..., :: max(1, values.shape[-1] // 100)])
    half = few.shape[-1] // 2
    return 0.5 * few[..., half, None] + 0.5 * few[..., -half - 1, None]


def deciles(values: Floats, used: int) -> tuple[Floats, Floats]:
    """Return the lowest and the highest decile of about `used` values of each row."""
    few = np.sort(values[:, :: max(1, values.shape[-1] // used)])
    tenth = few.shape[-1] // 10
    return few[:, tenth, None], few[:, -1 - tenth, None]


def standardise(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Write values as `centre + scale * small`, so that their powers stay exact and in range."""
    centre = middle(values)
    small = values - centre
    scale = magnitude(small)
    small /= scale
    return centre, scale, small


def relative_logs(values: Floats) -> tuple[Floats, Floats]:
    """Write positive values as `centre * exp(logs)`."""
    centre = middle(values)
    logs = np.log(values)
    logs -= np.log(centre)
    if (close := values.max(axis=-1) <= 2 * values.min(axis=-1)).any():
        # The difference is exact, where two close logarithms would cancel.
        logs[close] = np.log1p((values[close] - centre[close]) / centre[close])
    return centre, logs


def dot(first: Floats | Counts, second: Floats | Counts) -> Floats:
    """Sum products without BLAS, whose last digit can depend on its thread count."""
    total: Floats = np.einsum("...i,...i->...", first, second)
    return total


def relative_weights(weights: Floats, counts: Ints | None = None) -> Floats:
    """Scale sampling weights so that their mean over the values is one."""
    small = weights / weights.max()
    return np.asarray(small / _mean(small, counts))


def frequencies(weights: Floats | None, counts: Ints | None) -> Floats | None:
    """Return the number of values that each row is worth, or None if that is one for all."""
    if weights is None:
        return None if counts is None else counts.astype(float)
    return relative_weights(weights, counts) * (1 if counts is None else counts)


def kish_size(weights: Floats, counts: Ints | None = None) -> float:
    """Count the values of equal weight whose mean would be as precise (Kish, 1965)."""
    size = len(weights) if counts is None else counts.sum()
    return float(size / _mean(relative_weights(weights, counts) ** 2, counts))


def _mean(values: Floats, counts: Ints | None) -> float:
    """Do as `np.average`, whose checks take longer than the sum of a small sample."""
    if counts is None:
        return float(values.sum() / len(values))
    return float((values * counts).sum() / counts.sum())


def mean_and_sd(values: Floats, frequencies: Floats | None = None) -> tuple[Floats, Floats]:
    """Return each sample's mean and its standard deviation (divisor n - 1)."""
    size = values.shape[-1] if frequencies is None else frequencies.sum()
    centre, scale, small = standardise(values)
    offset = (small if frequencies is None else small * frequencies).sum(-1, keepdims=True) / size
    small -= offset
    squares = dot(small, small if frequencies is None else small * frequencies)
    return (centre + scale * offset)[..., 0], scale[..., 0] * np.sqrt(squares / (size - 1))


def finite(number: float) -> float | None:
    """Return None for a number that is not finite, and zero without its sign."""
    return number + 0.0 if math.isfinite(number) else None


def is_flat(low: float, high: float, size: float = 0.0) -> bool:
    """Say whether two numbers differ by no more than rounding, theirs or that of `size`."""
    return high - low <= 4 * EPSILON * max(abs(low), abs(high), size)


def is_constant(values: Floats, size: float = 0.0) -> bool:
    return is_flat(values.min(), values.max(), size)


def quantile_ranks(size: Any, probability: Any) -> tuple[Any, Any, Any]:
    """Return the two ranks, from zero, around a type 7 quantile, and the weight of the second.

    Either may be an array. Rounding keeps a whole position, such as 0.9 x 10, whole.
    """
    position = np.rint((size - 1) * probability * 1e9) / 1e9
    below = position.astype(np.int64)
    return below, below + (position > below), position - below


def quantile(ordered: Floats, probability: float) -> float:
    """Return the type 7 quantile of one sorted sample."""
    below, above, weight = quantile_ranks(len(ordered), probability)
    return float(blend(ordered[below], ordered[above], weight))


def blend(low: Floats, high: Floats, weight: Floats | float) -> Floats:
    """Interpolate, exactly between equal values and soundly next to an infinite one."""
    return np.where(low == high, low, low * (1 - weight) + high * weight)


class Ranking(NamedTuple):
    """Sorted samples with their cumulative weights, from which quantiles are read."""

    ordered: Floats
    cumulative: Floats | None = None  # the share of the weight up to and with each value

    @staticmethod
    def of(values: Floats, weights: Floats | None = None, counts: Ints | None = None) -> Ranking:
        if (worth := frequencies(weights, counts)) is None:
            return Ranking(np.sort(values))
        order = values.argsort(kind="stable")
        running = worth[order].cumsum(axis=-1)
        return Ranking(values[np.arange(len(values))[:, None], order], running / running[:, -1:])

    def at(self, ranks: Ints, size: int) -> Floats:
        """Cut each sample into `size` equal shares, and give the middle value of these, from 0."""
        samples, rows = self.ordered.shape
        if self.cumulative is not None:
            shares = (ranks + np.full((samples, 1), 0.5)) / size
            ranks = np.array(list(map(np.ndarray.searchsorted, self.cumulative, shares)))
        elif size != rows:
            ranks = (2 * ranks + 1) * rows // (2 * size)
        cells = np.minimum(np.maximum(ranks, 0), rows - 1) + rows * np.arange(samples)[:, None]
        return np.asarray(self.ordered.take(cells))

    def quantiles(self, probabilities: Floats, size: int) -> Floats:
        """Return the type 7 quantiles of `size` values."""
        below, above, weight = quantile_ranks(size, probabilities)
        both = self.at(np.concatenate([below, above]), size)
        return blend(both[:, : len(below)], both[:, len(below) :], weight)
