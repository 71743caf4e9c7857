"""Drawing resamples under a design: as lists of units, as counts of rows, or as sums."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from operator import iadd

import numpy as np
from numpy.typing import NDArray

from ..model.samples import Floats, Ints
from . import kernels
from .compiled import always_compile, prefers_numpy, thread_count, thread_map, thread_starts
from .designs import MANY_UNITS, SEGMENT, Design, Stratum
from .streams import Stream

_CACHE_LINE, _CACHE_BYTES = 64, 1 << 20
_UNITS_IN_FIRST_CACHE = 3072  # drawing from more at once takes half as long again
# NumPy is worth it for sums of up to so many draws, taken for so many replicates at a time.
_MOST_IN_NUMPY, _NUMPY_REPLICATES = 2000, 2000


def draw_units(design: Design, stream: Stream, first: int, count: int) -> NDArray[np.int32]:
    """List the units of `count` resamples in the order drawn, and -1 for an absent one.

    Under a design of blocks, list the rows.
    """
    strata, draws, undrawn = design.strata_table
    if undrawn.any():
        shares = (1 - undrawn / draws).repeat(count, axis=0)
        draws = stream.branch(first).generator().binomial(draws, shares)
    units = np.full((count, draws.sum(axis=1).max()), -1, np.int32)
    numpy = design.suits_numpy and not undrawn.any()
    kernels.draw_units(
        range(count), first, strata, draws, np.uint64(stream.key), units, numpy=numpy
    )
    if not design.block:
        return units
    rows = (units[..., None] + np.arange(design.block, dtype=np.int32)).reshape(count, -1)
    rows[rows >= design.rows] -= design.rows
    return rows[:, : design.rows]


def draw_counts(design: Design, stream: Stream, first: int, count: int) -> Ints:
    """Count how often each of `count` resamples holds each row."""
    if design.unit_counts is not None:
        generator, held = stream.branch(first).generator(), design.unit_counts
        return np.hstack([_multinomial(held, each, generator, count) for each in design.strata])
    drawn = draw_units(design, stream, first, count)
    counts = np.zeros((count, design.rows if design.block else design.distinct_units), np.int64)
    kernels.tally(range(count), drawn, counts, numpy=design.suits_numpy)
    return counts if design.block else design.by_row(counts)


def _multinomial(
    counts: Ints, stratum: Stratum, generator: np.random.Generator, count: int
) -> Ints:
    held = counts[stratum.first : stratum.last]
    if stratum.absent:
        held = np.append(held, stratum.absent)
    if stratum.bootknife:
        held = held - generator.multinomial(1, held / stratum.draws, count)
    drawn = generator.multinomial(stratum.draws, held / (stratum.draws - stratum.bootknife), count)
    return drawn[:, : stratum.units]


def draws_by_segment(
    stratum: Stratum, stream: Stream, resamples: int, features: int
) -> Iterator[tuple[Stratum, Ints]]:
    """Split each resample's draws among the stratum's segments, as one multinomial draw."""
    tables = -(-features // kernels.LANES[-1])  # which should all fit in the processor's cache
    return _shared_out(stratum, np.full(resamples, stratum.draws), SEGMENT // tables, stream)


def _shared_out(
    stratum: Stratum, left: Ints, most: int, stream: Stream
) -> Iterator[tuple[Stratum, Ints]]:
    for segment in stratum.segments(most):
        chance = segment.units / (stratum.last + stratum.undrawn - segment.first)
        draws = left
        if chance < 1:
            generator = stream.branch("share", segment.first, segment.block).generator()
            draws = generator.binomial(left, chance)
            left = left - draws
        yield segment, draws


def draw_sums(
    columns: Floats, segment: Stratum, draws: Ints, stream: Stream, threads: int | None
) -> Floats:
    """Sum each column over the units that each resample draws from a segment."""
    if segment.absent > segment.undrawn:  # they are drawn as rows of zeros
        columns = np.pad(columns, ((0, 0), (0, segment.absent)))
    stream = stream.branch(segment.first, segment.block)
    if (found := _sums_of_two_kinds(columns, draws, stream)) is not None:
        return found
    if (units := columns.shape[1]) > _UNITS_IN_FIRST_CACHE:
        parts = _shared_out(Stratum(0, units, 0), draws, _UNITS_IN_FIRST_CACHE, stream)
        sums_of_parts = (
            draw_sums(columns[:, part.first : part.last], part, share, stream, threads)
            for part, share in parts
        )
        return reduce(iadd, sums_of_parts)
    tables = _in_lanes(columns)
    resamples, most = len(draws), int(draws.max())
    sums = np.empty((len(tables), tables.shape[-1], resamples))
    numpy = prefers_numpy() and draws.min() == most <= _MOST_IN_NUMPY
    if numpy:
        threads, starts = 1, [*range(0, resamples, _NUMPY_REPLICATES)]
    else:
        threads = thread_count(threads, most * resamples)
        starts = thread_starts(resamples, most, threads)
    key = np.uint64(stream.key)
    step = max(1, _CACHE_BYTES // tables[0].nbytes)

    def add(replicates: range) -> None:
        first = replicates.start
        for at in range(0, len(tables), step):  # drawing again is cheaper than leaving the cache
            arguments = tables[at : at + step], draws[first:], most, segment.bootknife, key
            kernels.sum_draws(replicates, *arguments, sums[at : at + step], numpy=numpy)

    thread_map(add, [range(*ends) for ends in pairwise([*starts, resamples])], threads)
    return sums.reshape(-1, resamples)[: len(columns)]


def warm_up() -> None:
    """Load the kernel that most statistics use, and run kernels compiled from now on."""
    always_compile()
    draw_sums(np.zeros((1, 2)), Stratum(0, 2, 0), np.full(1, 2), Stream(0), threads=1)


def _sums_of_two_kinds(columns: Floats, draws: Ints, stream: Stream) -> Floats | None:
    """Draw each resample as one binomial number, if the units are of two kinds, as 0 and 1 are."""
    if columns.shape[1] < MANY_UNITS or len(set(columns[0, :8])) > 2:
        return None
    like_first = (columns == columns[:, :1]).all(axis=0)
    other = columns[:, like_first.argmin(), None]
    if not (like_first | (columns == other).all(axis=0)).all():
        return None
    firsts = stream.generator().binomial(draws, like_first.mean())
    return np.asarray(columns[:, :1] * firsts + other * (draws - firsts))


def _in_lanes(columns: Floats) -> Floats:
    """Rearrange (column, unit) as (table, unit, lane), cache-aligned, and add a unit of zeros."""
    count, units = len(columns), columns.shape[1] + 1
    width = next((lanes for lanes in kernels.LANES if lanes >= count), kernels.LANES[-1])
    cells = -(-count // width) * units * width
    memory = np.zeros(cells + _CACHE_LINE // 8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE // 8
    tables = memory[start : start + cells].reshape(-1, units, width)
    for lane in range(min(width, count)):
        tables[: len(columns[lane::width]), :-1, lane] = columns[lane::width]
    return tables
