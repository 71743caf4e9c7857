"""Resampling designs: which rows are drawn together, from where, and what each one weighs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..model.counts import run_starts
from ..model.numerics import Counts, kish_size, relative_weights
from ..model.results import DesignSummary
from ..model.samples import Floats, Ints, Sample
from .block_length import block_inflation
from .streams import Stream

# With at most this many units, a 32-bit draw favours none by more than four parts in a million.
# A table of this size also stays in the processor's cache.
SEGMENT = 16_384
MANY_UNITS = 300  # resampling so many loses only a three-hundredth of their variance


class Pool(NamedTuple):
    """Units from which a resample takes a fixed number, with replacement."""

    first: int
    last: int
    draws: int
    # Each resample first sets one unit aside at random, which makes its variance unbiased:
    # the bootknife (Hesterberg, 2004). For two units it is Rao and Wu's method.
    omits: bool = False
    block: int = 0  # if set, unit i is this many rows from row i on, around the end
    absent: int = 0  # further units that are drawn like these, and hold no row of the domain

    @property
    def skipped(self) -> int:
        """Count the absent units whose draws are only counted. A few are drawn like the others."""
        return 0 if self.omits else self.absent

    def segments(self) -> list[Pool]:
        count = -(-(self.last - self.first) // SEGMENT)
        if count == 1:
            return [self]
        cuts = (self.first + (self.last - self.first) * part // count for part in range(count + 1))
        return [self._replace(first=first, last=last) for first, last in pairwise(cuts)]


@dataclass(frozen=True)
class Design:
    """Rows are numbered as `order` arranges them: by stratum, then by cluster."""

    summary: DesignSummary
    rows: int
    strata: tuple[tuple[Pool, ...], ...]
    # The degrees of freedom that are left when units of unequal weight are allowed for.
    effective_freedom: Floats | float
    order: Ints | None = None
    edges: Ints | None = None  # where each cluster, or block laid end to end, starts; and `rows`
    weights: Floats | None = None  # of the rows, with a mean of one
    counts: Ints | None = None  # how often each row occurs
    inflation: Floats | float = 1.0  # the true variance over the one that the units show
    times: int = 0  # how many different ones, where that is for dependence in time
    survey: bool = False  # resampled without bias, and perhaps a domain of a larger sample

    @property
    def independent(self) -> bool:
        """Whether the values are drawn one by one, and all weigh the same."""
        plain = self.edges is None and self.weights is None and not self.survey
        return self.summary.independent and plain

    @cached_property
    def size(self) -> int:
        """Count the values."""
        return self.rows if self.counts is None else int(self.counts.sum())

    @property
    def units(self) -> int:
        return self.size if self.edges is None else len(self.edges) - 1

    @property
    def distinct_units(self) -> int:
        """Count what the jackknife leaves out in turn."""
        return self.rows if self.edges is None else len(self.edges) - 1

    @property
    def unit_counts(self) -> Ints | None:
        """Give how often each unit occurs. In a cluster, a row's repeats stay together."""
        return self.counts if self.edges is None else None

    @property
    def freedom(self) -> float:
        """Give the degrees of freedom of a variance estimated under this design."""
        if length := self.strata[0][0].block:
            return self.rows / length - 1
        return _freedom([pool for (pool,) in self.strata])

    @cached_property
    def absent(self) -> Ints:
        """Count each stratum's units that lie outside the domain."""
        return np.array([pools[0].absent for pools in self.strata])

    @property
    def omits(self) -> bool:
        return any(pools[0].omits for pools in self.strata)

    def fold(self, features: Callable[[slice | Ints], Floats], pool: Pool) -> Floats:
        """Sum the weighted features of rows into those of a pool's units."""

        def weighted(rows: slice | Ints) -> Floats:
            found = features(rows) if self.weights is None else features(rows) * self.weights[rows]
            return found if self.counts is None or self.edges is None else found * self.counts[rows]

        if pool.block:
            rows = np.arange(pool.first - 1, pool.last + pool.block - 1) % self.rows
            running = weighted(rows).cumsum(axis=-1)
            return np.asarray(running[..., pool.block :] - running[..., : -pool.block])
        if self.edges is None:
            return weighted(slice(pool.first, pool.last))
        edges = self.edges[pool.first : pool.last + 1]
        return np.add.reduceat(weighted(slice(edges[0], edges[-1])), edges[:-1] - edges[0], axis=-1)

    def draw(self, stream: Stream, first: int, count: int) -> Counts:
        """List the units of `count` resamples in the order drawn, and -1 for an absent one."""
        from .kernels import draw_units

        draws = self._pools[None, :, 2].copy()
        if self._skipped.any():
            shares = (1 - self._skipped / draws).repeat(count, axis=0)
            draws = stream.branch(first).generator().binomial(draws, shares)
        units = draw_units(self._pools, draws, np.uint64(stream.key), first, count)
        if not (length := self.strata[0][0].block):
            return units
        rows = (units[..., None] + np.arange(length, dtype=np.int32)).reshape(count, -1)
        rows[rows >= self.rows] -= self.rows
        return np.ascontiguousarray(rows[:, : self.rows])

    def tallies(self, stream: Stream, first: int, count: int) -> Counts:
        """Count how often each of `count` resamples holds each row."""
        from .kernels import tally

        if self.unit_counts is not None:
            return self._multinomial(self.unit_counts, stream.branch(first).generator(), count)
        drawn = self.draw(stream, first, count)
        if self.strata[0][0].block:
            return tally(drawn, self.rows)
        return self.by_row(tally(drawn, self.distinct_units))

    def by_row(self, by_unit: Counts) -> Counts:
        """From how often each unit is held, give how often each row is."""
        if self.edges is None:
            return by_unit
        held = by_unit.repeat(np.diff(self.edges), axis=-1)
        return held if self.counts is None else held * self.counts

    def _multinomial(self, counts: Ints, generator: np.random.Generator, count: int) -> Counts:
        parts = []
        for (pool,) in self.strata:
            held = counts[pool.first : pool.last]
            if pool.absent:
                held = np.append(held, pool.absent)
            if pool.omits:
                held = held - generator.multinomial(1, held / pool.draws, count)
            drawn = generator.multinomial(pool.draws, held / (pool.draws - pool.omits), count)
            parts.append(drawn[:, : pool.last - pool.first])
        return np.hstack(parts)

    @cached_property
    def _pools(self) -> Ints:
        pools = (pool for stratum in self.strata for pool in stratum)
        return np.array(
            [pool._replace(absent=pool.absent - pool.skipped) for pool in pools], np.int64
        )

    @cached_property
    def _skipped(self) -> Ints:
        return np.array([pools[0].skipped for pools in self.strata])

    @property
    def cells(self) -> int:
        """Give about the most numbers that one resample takes to hold."""
        return self.rows + int((self.absent - self._skipped).sum())


def design_of(sample: Sample, block: int | None = None, survey: bool | None = None) -> Design:
    """By default a `survey` is a sample with strata, weights or the size of a whole design."""
    rows = sample.values.shape[-1]
    counts = sample.counts if sample.size > rows else None
    weights = None if sample.weights is None else relative_weights(sample.weights, counts)
    if block:
        return _blocks(sample, min(block, rows), weights)
    if survey is None:
        survey = not sample.columns.keys().isdisjoint(("strata", "weights", "stratum_sizes"))
    summary, order, edges, bounds = DesignSummary(), None, None, np.array([0, rows])
    whole: Ints | int = 0 if sample.stratum_sizes is None else sample.stratum_sizes[:1]
    if labels := [codes for codes in (sample.clusters, sample.strata) if codes is not None]:
        order = np.lexsort(labels)
        weights = None if weights is None else weights[order]
        counts = None if counts is None else counts[order]
        if sample.strata is not None:
            bounds = np.append(run_starts(sample.strata[order]), rows)
        if sample.stratum_sizes is not None:
            whole = sample.stratum_sizes[order[bounds[:-1]]]
        if sample.clusters is not None:
            edges = np.append(run_starts(*(codes[order] for codes in labels)), rows)
            bounds = edges.searchsorted(bounds)
        summary = DesignSummary(
            "strata" if edges is None else "cluster",
            clusters=None if edges is None else len(edges) - 1,
            strata=None if sample.strata is None else len(bounds) - 1,
        )
    counted = counts is not None and edges is None
    sizes = np.add.reduceat(counts, bounds[:-1]) if counted else bounds[1:] - bounds[:-1]  # type: ignore[arg-type]
    draws = np.maximum(sizes, whole)
    pools = [
        Pool(first, last, drawn, omits=survey and 1 < drawn < MANY_UNITS, absent=drawn - size)
        for (first, last), size, drawn in zip(
            pairwise(bounds.tolist()), sizes.tolist(), draws.tolist(), strict=True
        )
    ]
    effective = min(_effective_units(rows, edges, weights, counts) / max(sizes.sum() - 1, 1), 1)
    strata = tuple((pool,) for pool in pools)
    freedom = effective * _freedom(pools)
    return Design(summary, rows, strata, freedom, order, edges, weights, counts, survey=survey)


def _freedom(strata: list[Pool]) -> int:
    """Count the units less the strata, but fewer than the units that hold rows."""
    units = sum(pool.draws for pool in strata)
    return min(units - len(strata), units - sum(pool.absent for pool in strata) - 1)


def _effective_units(
    rows: int, edges: Ints | None, weights: Floats | None, counts: Ints | None
) -> float:
    """Count the units of equal weight that would be as informative as these."""
    if edges is None:
        return np.inf if weights is None else kish_size(weights, counts)
    masses = np.ones(rows) if weights is None else weights
    return kish_size(np.add.reduceat(masses if counts is None else masses * counts, edges[:-1]))


def _blocks(sample: Sample, length: int, weights: Floats | None) -> Design:
    """Circular blocks; the last is cut short, so that a resample is as long as the series."""
    rows = sample.values.shape[-1]
    whole, rest = divmod(rows, length)
    pools = (Pool(0, rows, whole, block=length), Pool(0, rows, 1, block=rest))[: 1 + (rest > 0)]
    edges = np.arange(whole + 1) * rows // whole
    return Design(
        DesignSummary("block", block_length=length),
        rows,
        (pools,),
        min(rows / length - 1, _effective_units(rows, edges, weights, None)),
        edges=edges,
        weights=weights,
        inflation=block_inflation(sample, length),
    )
