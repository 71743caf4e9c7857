"""Two measures of how lopsided a sample is. Samples run along the last axis."""

import numpy as np

from ..model.numerics import dot, standardise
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
