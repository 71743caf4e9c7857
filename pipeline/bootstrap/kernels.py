"""The compiled loops that draw resamples.

The generator is SplitMix64 (Steele, Lea and Flood, 2014), whose i-th output is a function of its
seed and i. Replicate r is seeded with output r of the stream, so any thread can start anywhere.
Importing this module imports Numba, so callers do it when they first draw.
"""

import numpy as np
from numpy.typing import NDArray

from ..model.numerics import Counts
from ..model.samples import Floats, Ints
from .compiled import kernel
from .lanes import add_1, add_2, add_4, add_8

_U = np.uint64
_GOLDEN, _FIRST, _SECOND = _U(0x9E3779B97F4A7C15), _U(0xBF58476D1CE4E5B9), _U(0x94D049BB133111EB)
_HALF, _LOW, _HIGH = _U(32), _U(0xFFFFFFFF), _U(0xFFFFFFFF00000000)


@kernel
def splitmix(seed: np.uint64, position: int) -> np.uint64:
    word = seed + _U(position + 1) * _GOLDEN
    word = (word ^ (word >> _U(30))) * _FIRST
    word = (word ^ (word >> _U(27))) * _SECOND
    return word ^ (word >> _U(31))


@kernel
def _omitted(seed: np.uint64, pool: int, size: int) -> np.uint64:
    """Pick the unit that a replicate sets aside, from a position that no draw reaches."""
    return splitmix(seed, (1 << 48) + pool) % _U(size)


@kernel
def sum_draws(
    tables: Floats,
    draws: Ints,
    omits: bool,
    key: np.uint64,
    sums: Floats,
    replicates: tuple[int, int],
) -> None:
    """For each replicate r in a range, sum every lane over `draws[r]` random units."""
    first, last = replicates
    size, width = _U(np.uint32(tables.shape[1] - 1)), tables.shape[2]
    span = _U(np.uint32(size - _U(omits)))
    total = np.empty(width)
    pairs: NDArray[np.uint64] = np.empty(draws[first:last].max() // 2 + 9, np.uint64)
    for replicate in range(first, last):
        count = draws[replicate]
        seed = splitmix(key, replicate)
        # Two indices from each word, in whole vectors of eight words.
        for position in range((count + 15) // 16 * 8):
            word = splitmix(seed, position)
            pairs[position] = ((word & _LOW) * span >> _HALF) | ((word >> _HALF) * span & _HIGH)
        if omits:
            omitted = _omitted(seed, 0, tables.shape[1] - 1)
            for position in range((count + 1) // 2):
                pair = pairs[position]
                pairs[position] += (
                    _U(pair & _LOW >= omitted) | _U(pair >> _HALF >= omitted) << _HALF
                )
        # The last quartet is filled up with the row of zeros.
        odd = pairs[count // 2] & _LOW if count % 2 else size
        pairs[count // 2], pairs[count // 2 + 1] = odd | size << _HALF, size | size << _HALF
        quartets = (count + 3) // 4
        for at in range(len(tables)):
            table = tables[at]
            if width == 1:
                add_1(table, pairs, quartets, total)
            elif width == 2:
                add_2(table, pairs, quartets, total)
            elif width == 4:
                add_4(table, pairs, quartets, total)
            else:
                add_8(table, pairs, quartets, total)
            for lane in range(min(width, len(sums) - at * width)):
                sums[at * width + lane, replicate] = total[lane]


@kernel
def sum_counts(rows: Floats, counts: Counts, first: int) -> Floats:
    """Sum every column over the rows, from `first` on, that each replicate holds.

    This is a matrix product, but BLAS would tie the last digit to its number of threads.
    """
    sums = np.empty((rows.shape[1], len(counts)))
    running = np.empty(rows.shape[1])
    for replicate in range(len(counts)):
        running[:] = 0
        for row in range(len(rows)):
            count = float(counts[replicate, first + row])
            for column in range(len(running) if count > 0 else 0):
                running[column] += count * rows[row, column]
        for column in range(len(running)):
            sums[column, replicate] = running[column]
    return sums


@kernel
def draw_units(pools: Ints, drawn_from: Ints, key: np.uint64, first: int, count: int) -> Counts:
    """Draw `count` replicates' units from pools, each a row with the fields of `Pool`.

    `drawn_from` has the draws from each pool: in a row for each replicate, or in one for all.
    """
    units = np.empty((count, drawn_from.sum(axis=1).max()), np.int32)
    for replicate in range(count):
        seed = splitmix(key, first + replicate)
        filled = 0
        for pool in range(len(pools)):
            start, stop, _, omits, _, absent = pools[pool]
            draws = drawn_from[replicate % len(drawn_from), pool]
            size = stop - start + absent
            step = (size - omits) / 2.0**52  # 52 bits a draw: even at any size
            omitted = np.int64(_omitted(seed, pool, size)) if omits else size
            drawn = units[replicate, filled : filled + draws]
            for draw in range(draws):
                unit = int(np.int64(splitmix(seed, filled + draw) >> _U(12)) * step)
                unit += start + (unit >= omitted)
                drawn[draw] = unit if unit < stop else -1
            filled += draws
        units[replicate, filled:] = -1
    return units


@kernel
def tally(units: Counts, size: int) -> Counts:
    """Count how often each replicate drew each unit."""
    counts = np.zeros((len(units), size), np.int32)
    for replicate in range(len(units)):
        row = counts[replicate]
        for unit in units[replicate]:
            if unit >= 0:
                row[np.uint32(unit)] += 1
    return counts
