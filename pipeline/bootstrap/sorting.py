"""Sorting replicates, by whichever of two ways is quicker on this processor."""

from collections.abc import Callable
from functools import cache, partial
from timeit import repeat

import numpy as np

from ..model.numerics import deciles
from ..model.samples import Floats
from .compiled import Kernel, prefers_numpy, run_in_numpy

_FEWEST_TO_BIN = 500  # NumPy is quick on shorter rows everywhere
_SECONDS_TO_COMPILE = 0.5
_SWEEPS = 6


def sort_rows(values: Floats) -> Floats:
    """Do as `np.sort`."""
    if values.shape[-1] < _FEWEST_TO_BIN:
        return np.sort(values)
    if prefers_numpy(_SECONDS_TO_COMPILE):
        return run_in_numpy(np.sort, values)
    return _quicker_sort()(values)


@cache
def _quicker_sort() -> Callable[[Floats], Floats]:
    """NumPy's own sort wins with AVX-512, except on AMD's Zen 4."""
    trial = np.random.default_rng(0).normal(size=(1, 9999))
    sorts: list[Callable[[Floats], Floats]] = [np.sort, binned_sort]
    return min(sorts, key=lambda sort: min(repeat(partial(sort, trial), repeat=3, number=1)))


def binned_sort(values: Floats) -> Floats:
    """Put each row nearly in order, which leaves little for a merge sort to do."""
    ordered = np.empty(values.shape)
    _bucket_sort(values, *deciles(values, 50), ordered)
    ordered.sort(kind="stable")
    return ordered


@Kernel
def _bucket_sort(values: Floats, lows: Floats, highs: Floats, ordered: Floats) -> None:
    """Use as many buckets as values, over 2.5 times the span from low to high."""
    size = values.shape[1]
    buckets = np.empty(size, np.uint32)
    for row in range(len(values)):
        given, found = values[row], ordered[row]
        low, high = lows[row, 0], highs[row, 0]
        centre, density = (low + high) / 2, size / (2.5 * (high - low))
        for at in range(size):
            place = size / 2 + (given[at] - centre) * density
            buckets[at] = np.int32(max(place, 0.0) if place < size else size - 1.0)  # NaN is last
        starts = np.zeros(size + 1, np.uint32)
        for bucket in buckets:
            starts[bucket + 1] += 1
        for at in range(size):
            starts[at + 1] += starts[at]
        for at, bucket in enumerate(buckets):
            free = starts[bucket]
            found[free], starts[bucket] = given[at], free + 1
        # Odd and even neighbours swap in turn, which needs no branch and settles most buckets.
        for sweep in range(_SWEEPS):
            rest = found[sweep % 2 :]
            for at in range(len(rest) // 2):
                left, right = rest[2 * at], rest[2 * at + 1]
                rest[2 * at], rest[2 * at + 1] = (right, left) if right < left else (left, right)
