"""The loops that draw resamples. Each runs compiled or in NumPy, as `Kernel` explains.

The generator is SplitMix64 (Steele, Lea and Flood, 2014), whose i-th output is a function of its
seed and i. Replicate r is seeded with output r of the stream, so any thread can start anywhere.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from ..model.samples import Floats, Ints
from .compiled import Kernel

LANES = (1, 2, 4, 8)  # the widths of a table, whose rows are added by one vector instruction

_U = np.uint64
_GOLDEN, _FIRST, _SECOND = _U(0x9E3779B97F4A7C15), _U(0xBF58476D1CE4E5B9), _U(0x94D049BB133111EB)
_HALF, _LOW, _HIGH = _U(32), _U(0xFFFFFFFF), _U(0xFFFFFFFF00000000)
_DRAWS_AT_ONCE = 2000
_PAST_ALL_DRAWS = 1 << 48  # the position in a replicate's stream that picks the unit to set aside


def splitmix(seed: Any, position: Any) -> Any:
    return _mix(seed + _U(position + 1) * _GOLDEN)


def _mix(state: Any) -> Any:
    word = (state ^ (state >> _U(30))) * _FIRST
    word = (word ^ (word >> _U(27))) * _SECOND
    return word ^ (word >> _U(31))


def _add_rows(tables: Floats, pairs: Any, quartets: int, sums: Floats, replicate: Any) -> None:
    """Sum rows of each table, given by their first cells, which stand two to a word in `pairs`.

    Four running sums take turns, so that their additions can overlap in the processor.
    """
    words = pairs[: 2 * quartets].reshape(quartets, 2, -1) // _U(tables.shape[2])
    halves = (words & _LOW).view(np.int64), (words >> _HALF).view(np.int64)
    for table, found in zip(tables, sums, strict=True):
        (a, c), (b, d) = (table.take(rows, axis=0).sum(axis=0) for rows in halves)
        found[:, replicate] = ((a + b) + (c + d)).T


def _emit_vector_sum(
    code: Any, lanes: int, table: Any, pairs: Any, quartets: Any, to: Any, stride: Any
) -> None:
    """Write `_add_rows` for the compiler, which does not vectorise a sum of random rows itself."""
    from llvmlite import ir

    word, vector = ir.IntType(64), ir.VectorType(ir.DoubleType(), lanes)
    cells = code.inttoptr(table, vector.element.as_pointer())
    words = code.inttoptr(pairs, word.as_pointer())
    start, loop, end = code.block, code.append_basic_block(), code.append_basic_block()
    code.branch(loop)
    code.position_at_end(loop)
    quartet, running = code.phi(word), [code.phi(vector) for _ in range(4)]
    updated = [code.add(quartet, word(1))]
    for turn, total in enumerate(running):
        pair = code.load(code.gep(words, [code.add(code.mul(quartet, word(2)), word(turn // 2))]))
        cell = code.lshr(pair, word(32)) if turn % 2 else code.and_(pair, word(0xFFFFFFFF))
        row = code.bitcast(code.gep(cells, [cell]), vector.as_pointer())
        updated.append(code.fadd(total, code.load(row, align=8)))
    for variable, value in zip([quartet, *running], updated, strict=True):
        variable.add_incoming(variable.type(None), start)  # zero
        variable.add_incoming(value, loop)
    done, a, b, c, d = updated
    code.cbranch(code.icmp_signed("<", done, quartets), loop, end)
    code.position_at_end(end)
    added = code.fadd(code.fadd(a, b), code.fadd(c, d))
    for lane in map(word, range(lanes)):
        cell = code.inttoptr(code.add(to, code.mul(lane, stride)), vector.element.as_pointer())
        code.store(code.extract_element(added, lane), cell)


@cache
def _register_helpers() -> None:
    """Tell Numba how to compile the functions that the kernels call."""
    from numba import extending, types

    def emit(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        width, *others = arguments
        for lanes in LANES:
            with code.if_then(code.icmp_signed("==", width, width.type(lanes))):
                _emit_vector_sum(code, lanes, *others)

    signature = types.void(*[types.intp] * 6)
    add = extending.intrinsic(
        lambda typing, width, table, pairs, quartets, to, stride: (signature, emit)
    )

    def add_rows(tables, pairs, quartets, sums, replicate):  # type: ignore[no-untyped-def]
        for at in range(len(tables)):
            table = tables.ctypes.data + at * tables.strides[0]
            to = sums.ctypes.data + at * sums.strides[0] + replicate * sums.strides[2]
            add(tables.shape[2], table, pairs.ctypes.data, quartets, to, sums.strides[1])

    extending.overload(_add_rows, jit_options={"forceinline": True}, strict=False)(
        lambda *kinds: add_rows
    )
    extending.register_jitable(splitmix)
    extending.register_jitable(_mix)


_kernel = partial(Kernel, register=_register_helpers)


@_kernel
def sum_draws(
    replicates: Ints,
    tables: Floats,
    draws: Ints,
    most: int,
    bootknife: bool,
    key: Any,
    sums: Floats,
) -> None:
    """Sum each table over random rows: for each replicate its number of `draws`, up to `most`.

    The last row of a table holds zeros. NumPy gives all replicates the first number of draws.
    """
    size = _U(np.uint32(tables.shape[1] - 1))  # known to fit 32 bits, which multiplies faster
    span = _U(np.uint32(size - _U(bootknife)))
    shift = _U(np.log2(tables.shape[2]))  # from a row's number to its first cell
    zeros = size << shift
    # Short resamples are drawn several at a time, so that no sum waits for its draws.
    step = min(len(replicates), 1 + _DRAWS_AT_ONCE // (most + 16))
    batch = np.empty((step, most // 16 * 8 + 16, *replicates.shape[1:]), np.uint64)
    for first in range(0, len(replicates), step):
        last = min(first + step, len(replicates))
        for at in range(first, last):
            count, seed, pairs = draws[at], splitmix(key, replicates[at]), batch[at - first]
            # Two row numbers from each word, in whole vectors of eight words.
            state, words = seed, (count + 15) // 16 * 8
            for position in range(words):
                state = state + _GOLDEN
                word = _mix(state)
                rows = ((word & _LOW) * span >> _HALF) | ((word >> _HALF) * span & _HIGH)
                pairs[position] = rows << shift
            if bootknife:
                omitted = splitmix(seed, _PAST_ALL_DRAWS) % size << shift
                for position in range(words):
                    low, high = pairs[position] & _LOW, pairs[position] >> _HALF
                    pairs[position] += (_U(low >= omitted) | _U(high >= omitted) << _HALF) << shift
            # The last quartet is filled up with the row of zeros.
            odd = pairs[count // 2] & _LOW if count % 2 else zeros
            pairs[count // 2], pairs[count // 2 + 1] = odd | zeros << _HALF, zeros | zeros << _HALF
        for at in range(first, last):
            _add_rows(tables, batch[at - first], draws[at] // 4 + 1, sums, replicates[at])


@_kernel
def draw_units(rows: Ints, first: int, strata: Ints, draws: Ints, key: Any, units: Any) -> None:
    """Fill each row of `units` with the draws of one replicate, counted from `first`.

    A stratum is (first unit, units present, units to draw from, whether one is set aside). `draws`
    has each replicate's number from each stratum; NumPy gives them all the first one's.
    """
    for at, row in enumerate(rows):
        state = seed = splitmix(key, first + row)
        filled = 0
        for stratum in range(len(strata)):
            start, present, size, bootknife = strata[stratum]
            span = _U(np.uint32(size - bootknife))
            omitted = (
                np.int64(splitmix(seed, _PAST_ALL_DRAWS + stratum) % _U(size))
                if bootknife
                else size
            )
            count = draws[at % len(draws), stratum]
            for draw in range(count):
                state = state + _GOLDEN
                word = _mix(state)
                # The upper half of word × span, which is even at any size.
                unit = np.int64((word >> _HALF) * span + ((word & _LOW) * span >> _HALF) >> _HALF)
                unit += unit >= omitted
                # An absent unit becomes -1, without a branch.
                units[row, _U(filled + draw)] = (start + unit + 1) * (unit < present) - 1
            filled += count


@Kernel
def tally(rows: Ints, units: Any, counts: Ints) -> None:
    """Count how often each row of `units` holds each unit. An entry of -1 is none."""
    for row in rows:
        for draw in range(units.shape[1]):
            unit = units[row, draw]
            counts[row, np.uint32(np.maximum(unit, 0))] += unit >= 0
