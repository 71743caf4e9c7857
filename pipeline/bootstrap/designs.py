"""Resampling designs: which rows are drawn together, from where, and what each one weighs.

A unit is what is drawn: a row, a cluster or a block.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..model.counts import run_starts
from ..model.numerics import kish_size, relative_weights
from ..model.results import DesignSummary
from ..model.samples import Floats, Ints, Sample
from .block_length import block_inflation

# With at most this many units, a 32-bit draw favours none by more than four parts in a million.
# A table of this size also stays in the processor's cache.
SEGMENT = 16_384
MANY_UNITS = 300  # resampling so many loses only a three-hundredth of their variance
_OF_SURVEYS = {"strata", "weights", "stratum_sizes"}  # columns


class Stratum(NamedTuple):
    """Units from which a resample takes a fixed number, with replacement."""

    first: int
    last: int
    draws: int
    # Each resample first sets one unit aside at random, which makes its variance unbiased:
    # the bootknife (Hesterberg, 2004). For two units it is Rao and Wu's method.
    bootknife: bool = False
    block: int = 0  # if set, unit i is this many rows from row i on, around the end
    absent: int = 0  # further units that are drawn like these, and hold no row of the domain

    @property
    def units(self) -> int:
        return self.last - self.first

    @property
    def undrawn(self) -> int:
        """Count the absent units that are not drawn one by one, but as one binomial number."""
        return 0 if self.bootknife else self.absent

    def segments(self, most: int = SEGMENT) -> list[Stratum]:
        """Cut the stratum into even parts of at most so many units."""
        if (count := -(-self.units // most)) == 1:
            return [self]
        cuts = (self.first + self.units * part // count for part in range(count + 1))
        return [self._replace(first=first, last=last) for first, last in pairwise(cuts)]


@dataclass(frozen=True)
class Design:
    """Rows are numbered as `order` arranges them: by stratum, then by cluster."""

    summary: DesignSummary
    rows: int
    strata: tuple[Stratum, ...]
    # The degrees of freedom that are left when units of unequal weight are allowed for.
    effective_freedom: Floats | float
    order: Ints | None = None
    edges: Ints | None = None  # where each cluster, or block laid end to end, starts; and `rows`
    weights: Floats | None = None  # of the rows, with a mean of one
    counts: Ints | None = None  # how often each row occurs
    inflation: Floats | float = 1.0  # the true variance over the one that the units show
    times: int = 0  # how many different ones, where the inflation is for dependence in time
    survey: bool = False  # resampled without bias, and perhaps a domain of a larger sample
    short_block: tuple[Stratum, ...] = ()  # fills a resample of blocks up to the series' length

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
        """Count the units, a row with a count as one."""
        return self.rows if self.edges is None else len(self.edges) - 1

    @property
    def all_units(self) -> Stratum:
        """Return the distinct units of all strata as one."""
        return Stratum(0, self.distinct_units, 0)

    @property
    def unit_counts(self) -> Ints | None:
        """Return how often each unit occurs. In a cluster, a row's repeats stay together."""
        return self.counts if self.edges is None else None

    @property
    def freedom(self) -> float:
        """Return the degrees of freedom of a variance estimated under this design."""
        return self.rows / self.block - 1 if self.block else _freedom(self.strata)

    @property
    def block(self) -> int:
        """Return the length of the blocks that are drawn, or zero."""
        return self.strata[0].block

    @property
    def absent(self) -> list[int]:
        """Count each stratum's units that lie outside the domain."""
        return [stratum.absent for stratum in self.strata]

    @property
    def present(self) -> float:
        """Return the share of the units drawn that lie inside the domain."""
        return self.units / (self.units + sum(self.absent))

    @property
    def bootknife(self) -> bool:
        return any(stratum.bootknife for stratum in self.strata)

    @property
    def cells(self) -> int:
        """Count about the most numbers that it takes to hold one resample."""
        return self.rows + sum(stratum.absent - stratum.undrawn for stratum in self.strata)

    @property
    def suits_numpy(self) -> bool:
        """Whether NumPy can pass over the rows, for many resamples at once, in little time."""
        return self.rows <= MANY_UNITS

    @cached_property
    def strata_table(self) -> tuple[Ints, Ints, Ints]:
        """Return the strata as the kernels take them, their draws, and their `undrawn` units."""
        strata = self.strata + self.short_block
        return (
            np.array(
                [(s.first, s.units, s.units + s.absent - s.undrawn, s.bootknife) for s in strata]
            ),
            np.array([[stratum.draws for stratum in strata]]),
            np.array([stratum.undrawn for stratum in strata]),
        )

    def fold(self, features: Callable[[slice | Ints], Floats], stratum: Stratum) -> Floats:
        """Sum the weighted features of rows into those of a stratum's units."""

        def weighted(rows: slice | Ints) -> Floats:
            found = features(rows) if self.weights is None else features(rows) * self.weights[rows]
            return found if self.counts is None or self.edges is None else found * self.counts[rows]

        if stratum.block:
            rows = np.arange(stratum.first - 1, stratum.last + stratum.block - 1) % self.rows
            running = weighted(rows).cumsum(axis=-1)
            return np.asarray(running[..., stratum.block :] - running[..., : -stratum.block])
        if self.edges is None:
            return weighted(slice(stratum.first, stratum.last))
        edges = self.edges[stratum.first : stratum.last + 1]
        return np.add.reduceat(weighted(slice(edges[0], edges[-1])), edges[:-1] - edges[0], axis=-1)

    def by_row(self, by_unit: Ints) -> Ints:
        """From how often each unit is held, return how often each row is."""
        if self.edges is None:
            return by_unit
        held = by_unit.repeat(np.diff(self.edges), axis=-1)
        return held if self.counts is None else held * self.counts


def design_of(sample: Sample, block: int | None = None, survey: bool | None = None) -> Design:
    """Make a sample's design. One with strata, weights or a domain is by default a `survey`."""
    rows = sample.values.shape[-1]
    counts = sample.counts if sample.size > rows else None
    weights = None if sample.weights is None else relative_weights(sample.weights, counts)
    if block:
        return _blocks(sample, min(block, rows), weights)
    if {"clusters", "counts", *_OF_SURVEYS}.isdisjoint(sample.columns):
        return Design(DesignSummary(), rows, (Stratum(0, rows, rows),), rows - 1)
    if survey is None:
        survey = not _OF_SURVEYS.isdisjoint(sample.columns)
    summary, order, edges, bounds = DesignSummary(), None, None, np.array([0, rows])
    surveyed: Ints | int = 0 if sample.stratum_sizes is None else sample.stratum_sizes[:1]
    if labels := [codes for codes in (sample.clusters, sample.strata) if codes is not None]:
        order = np.lexsort(labels)
        weights = None if weights is None else weights[order]
        counts = None if counts is None else counts[order]
        if sample.strata is not None:
            bounds = np.append(run_starts(sample.strata[order]), rows)
        if sample.stratum_sizes is not None:
            surveyed = sample.stratum_sizes[order[bounds[:-1]]]
        if sample.clusters is not None:
            edges = np.append(run_starts(*(codes[order] for codes in labels)), rows)
            bounds = edges.searchsorted(bounds)
        summary = DesignSummary(
            "strata" if edges is None else "cluster",
            clusters=None if edges is None else len(edges) - 1,
            strata=None if sample.strata is None else len(bounds) - 1,
        )
    sizes = bounds[1:] - bounds[:-1]
    if counts is not None and edges is None:
        sizes = np.add.reduceat(counts, bounds[:-1])
    strata = tuple(
        Stratum(
            first, last, draws, bootknife=survey and 1 < draws < MANY_UNITS, absent=draws - size
        )
        for (first, last), size, draws in zip(
            pairwise(bounds.tolist()),
            sizes.tolist(),
            np.maximum(sizes, surveyed).tolist(),
            strict=True,
        )
    )
    effective = _effective_units(rows, edges, weights, counts)
    freedom = _freedom(strata) * min(effective / max(sizes.sum() - 1, 1), 1)
    return Design(summary, rows, strata, freedom, order, edges, weights, counts, survey=survey)


def _freedom(strata: tuple[Stratum, ...]) -> int:
    """Return the units minus the strata, and at most the units in the domain minus one."""
    units = sum(stratum.draws for stratum in strata)
    return min(units - len(strata), units - sum(stratum.absent for stratum in strata) - 1)


def _effective_units(
    rows: int, edges: Ints | None, weights: Floats | None, counts: Ints | None
) -> float:
    """Count the units of equal weight that would be as informative as these."""
    if edges is None:
        return np.inf if weights is None else kish_size(weights, counts)
    masses = np.ones(rows) if weights is None else weights
    return kish_size(np.add.reduceat(masses if counts is None else masses * counts, edges[:-1]))


def _blocks(sample: Sample, length: int, weights: Floats | None) -> Design:
    """Make the design of circular blocks (Politis and Romano, 1992)."""
    rows = sample.values.shape[-1]
    whole, rest = divmod(rows, length)
    edges = np.arange(whole + 1) * rows // whole
    return Design(
        DesignSummary("block", block_length=length),
        rows,
        (Stratum(0, rows, whole, block=length),),
        min(rows / length - 1, _effective_units(rows, edges, weights, None)),
        edges=edges,
        weights=weights,
        inflation=block_inflation(sample, length),
        short_block=(Stratum(0, rows, 1, block=rest),) if rest else (),
    )
