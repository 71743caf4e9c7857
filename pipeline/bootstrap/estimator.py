"""A statistic bound to a stack of samples: one row for real data, many in a simulation."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ..model.samples import Floats, Ints, Sample
from .compiled import prefers_numpy, thread_count, thread_map
from .designs import Design
from .draws import draw_counts
from .jackknife import Jackknife
from .streams import Stream

_CELLS_AT_ONCE = 1 << 17
MOST_LEFT_OUT = 1000  # units that the jackknife leaves out one by one
_GROUPS_LEFT_OUT = 200


class Estimates(NamedTuple):
    """A row for each sample and a column for each resample. Undefined values are not finite."""

    values: Floats
    errors: Floats | None = None  # by the statistic's standard error formula


class Estimator(ABC):
    """A subclass must define `weighted`, and overrides the rest where it knows a shortcut."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.freedom = design.freedom

    def effective_freedom(self) -> Floats | float:
        return np.minimum(self.freedom, self.design.effective_freedom)

    def skewness(self) -> float:
        """Return the skewness of the estimate, where a formula gives it."""
        return 0.0

    @abstractmethod
    def weighted(self, counts: Ints) -> Estimates:
        """Compute the statistic for resamples, each given as how often it holds each row."""

    def estimate(self) -> Estimates:
        rows, counts = self.design.rows, self.design.counts
        return self.weighted(np.ones((1, rows), np.int64) if counts is None else counts[None])

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        def chunk(first: int, count: int) -> Estimates:
            return self.weighted(draw_counts(self.design, stream, first, count))

        return self.in_chunks(chunk, resamples, threads)

    def jackknife(self) -> Jackknife:
        """Leave out each unit or, so as not to be quadratic, each of a fixed number of groups."""
        design, units, counts = self.design, self.design.distinct_units, self.design.unit_counts
        groups = units if units <= MOST_LEFT_OUT else _GROUPS_LEFT_OUT
        group_of_unit = np.arange(units, dtype=np.int32) % groups
        generator = Stream(0).generator()
        if groups < units:
            generator.shuffle(group_of_unit)

        def chunk(first: int, count: int) -> Estimates:
            left_out = group_of_unit == np.arange(first, first + count)[:, None]
            if counts is None:
                return self.weighted(design.by_row(1 - left_out))
            if groups < units:
                return self.weighted(generator.binomial(counts, 1 - 1 / groups, left_out.shape))
            return self.weighted(counts - left_out)

        values = self.in_chunks(chunk, groups, threads=1).values
        return self.by_unit(values) if groups == units else Jackknife(values, grouped=True)

    def by_unit(self, values: Floats) -> Jackknife:
        """Make the jackknife of these values, each of which leaves out one unit."""
        design, counts = self.design, self.design.unit_counts
        starts = np.array([stratum.first for stratum in design.strata])
        if any(design.absent):  # leaving out an absent unit leaves the estimate as it is
            values = np.insert(values, starts, self.estimate().values, axis=-1)
            present = np.ones(design.distinct_units, np.int64) if counts is None else counts
            counts = np.insert(present, starts, design.absent)
            starts += np.arange(len(starts))
        by_row = design.summary.independent and design.edges is None and counts is None
        return Jackknife(values, starts if len(starts) > 1 else None, counts, by_row)

    def in_chunks(
        self, compute: Callable[[int, int], Estimates], total: int, threads: int | None
    ) -> Estimates:
        """Work through resamples a few at a time, in memory that does not grow with their count."""
        step = max(1, _CELLS_AT_ONCE // self.design.cells)
        if step >= total:
            return compute(0, total)
        if self.design.suits_numpy and prefers_numpy():
            threads = 1  # more would only take turns at the interpreter lock
        parts = thread_map(
            lambda first: compute(first, min(step, total - first)),
            range(0, total, step),
            thread_count(threads, total * self.design.rows),
        )
        errors = [part.errors for part in parts if part.errors is not None]
        values = np.hstack([part.values for part in parts])
        return Estimates(values, np.hstack(errors) if errors else None)


# From a stack of samples in the design's order, and whether standard errors are wanted.
EstimatorFactory: TypeAlias = Callable[[Sample, Design, bool], Estimator]
