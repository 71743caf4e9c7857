"""Sorting replicates, by whichever of two ways is quicker on this processor."""

from collections.abc import Callable
from functools import cache, partial
from timeit import repeat

import numpy as np

from ..model.numerics import deciles
from ..model.samples import Floats

_FEWEST_TO_BIN = 500  # NumPy is quick on shorter rows everywhere


def sort_rows(values: Floats) -> Floats:
    """Do as `np.sort`."""
    return np.sort(values) if values.shape[-1] < _FEWEST_TO_BIN else _quicker_sort()(values)


@cache
def _quicker_sort() -> Callable[[Floats], Floats]:
    """NumPy's own sort wins on most processors. On AMD's Zen 4 its AVX-512 code is slow."""
    trial = np.random.default_rng(0).normal(size=(1, 9999))
    sorts: list[Callable[[Floats], Floats]] = [np.sort, binned_sort]
    return min(sorts, key=lambda sort: min(repeat(partial(sort, trial), repeat=3, number=1)))


@np.errstate(all="ignore")
def binned_sort(values: Floats) -> Floats:
    """Radix-sort each row by 16-bit bins, which leaves little for a merge sort to do.

    The bins span four times the middle 80% of the values. They decide only the speed.
    """
    rows, size = values.shape
    low, high = deciles(values, 50)
    bins = values - (low + high) / 2
    bins *= 2**14 / (high - low)
    order = bins.clip(-(2**15), 2**15 - 1, bins).astype(np.int16).argsort(kind="stable")
    order[1:] += np.arange(size, rows * size, size)[:, None]
    ordered: Floats = values.take(order)
    ordered.sort(kind="stable")
    return ordered
