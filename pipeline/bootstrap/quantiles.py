"""Percentiles, and differences of percentiles."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..model.numerics import Indices, Ranking, blend, dot, quantile_ranks
from ..model.samples import Floats, Ints
from .compiled import Kernel
from .designs import Design
from .estimator import Estimates, Estimator, EstimatorFactory
from .jackknife import Jackknife
from .streams import Stream


class Quantiles(Estimator):
    """The sum of `sign * quantile(probability)` over the terms.

    With weights, the total weight is cut into n equal shares, and the value in the middle of each
    stands for it. Equal weights then give the usual quantile of type 7.
    """

    def __init__(self, values: Floats, design: Design, terms: dict[float, int]) -> None:
        super().__init__(design)
        self._values, self._terms = values, terms
        self._ranking = Ranking.of(values, design.weights, design.counts)

    def estimate(self) -> Estimates:
        return Estimates(self._value(self.design.size, lambda rank: self._at(np.array([rank]))))

    def weighted(self, counts: Ints) -> Estimates:
        sizes, weights = counts.sum(axis=-1), self.design.weights
        mean_weight = 1.0 if weights is None else dot(counts, weights) / sizes
        total = np.zeros((1, len(counts)))
        for probability, sign in self._terms.items():
            *ranks, fraction = quantile_ranks(sizes, probability)
            targets = (np.array(ranks) + 0.5) * mean_weight
            low, high = _order_statistics(
                self._ranking.ordered, *self._sorted_rows, counts, targets
            )
            total = total + sign * blend(low, high, fraction)
        return Estimates(np.where(sizes > 0, total, np.nan))

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        if not self.design.independent:
            return super().replicates(stream, resamples, threads)
        values, size = self._values, self.design.size
        ranks, rows = self._ranks(size), np.arange(len(values))
        shape = (min(len(values), stream.sets), resamples)
        # Negated data draw from the other end, and so give exactly the mirrored interval.
        first_change = (values != values[:, :1]).argmax(axis=-1)
        mirrored = values[rows, first_change] < values[:, 0]
        ends, end_of_row = np.unique(mirrored, return_inverse=True)
        drawn = np.array([self._draw(ranks, stream, shape, end) for end in ends])

        def order_statistic(rank: int) -> Floats:
            return self._at(drawn[end_of_row, ranks.index(rank), rows % shape[0]])

        return Estimates(self._value(size, order_statistic))

    def jackknife(self) -> Jackknife:
        """Leaving out a value moves each rank above it by one, so only a few values arise."""
        if self.design.weights is not None:  # the steps of unequal weights would pass for skewness
            return Jackknife(self.estimate().values)
        if not self.design.independent:
            return super().jackknife()
        size = self.design.size
        left_out = np.unique([-1, *self._ranks(size - 1), size - 1])
        values = self._value(size - 1, lambda rank: self._at(rank + (left_out[1:] <= rank)))
        return Jackknife(values, counts=np.diff(left_out))

    def _at(self, ranks: Ints) -> Floats:
        return self._ranking.at(ranks, self.design.size)

    def _value(self, size: int, order_statistic: Callable[[int], Floats]) -> Floats:
        terms = []
        for probability, sign in self._terms.items():
            low, high, weight = quantile_ranks(size, probability)
            value = order_statistic(low)
            terms.append(sign * (blend(value, order_statistic(high), weight) if weight else value))
        return sum(terms[1:], terms[0])

    def _ranks(self, size: int) -> list[int]:
        return sorted({rank for term in self._terms for rank in quantile_ranks(size, term)[:2]})

    def _draw(
        self, ranks: list[int], stream: Stream, shape: tuple[int, int], mirrored: bool
    ) -> list[Ints]:
        """Draw which of the sorted values a resample has at these ranks, at any n in equal time.

        The gaps between sorted uniform numbers are gamma variables over their sum.
        """
        size = self.design.size
        edges = [-1, *(sorted(size - 1 - rank for rank in ranks) if mirrored else ranks), size]
        generator = stream.generator()
        running = [generator.standard_gamma(edges[1] - edges[0], shape)]
        for low, high in pairwise(edges[1:]):
            running.append(running[-1] + generator.standard_gamma(high - low, shape))
        scale = size / running.pop()
        drawn = [np.minimum((part * scale).astype(np.int64), size - 1) for part in running]
        return [size - 1 - index for index in reversed(drawn)] if mirrored else drawn

    @cached_property
    def _sorted_rows(self) -> tuple[Indices, Floats]:
        """Return the row and the weight of each sorted value."""
        order, weights = self._values.argsort(kind="stable"), self.design.weights
        return order.astype(np.uint32), np.ones(order.shape) if weights is None else weights[order]


@Kernel
def _order_statistics(
    ordered: Floats, order: Indices, weights: Floats, counts: Ints, targets: Floats
) -> Floats:
    """Going up each resample, find the values at which its weight passes the rising targets."""
    found = np.empty((len(targets), len(ordered), len(counts)))
    for sample in range(len(ordered)):
        rows, row_weights = order[sample], weights[sample]
        for resample in range(len(counts)):
            held, passed, running = counts[resample], 0, 0.0
            for target in range(len(targets)):
                wanted = targets[target, resample]
                while running <= wanted and passed < len(rows):
                    running += held[rows[np.uint32(passed)]] * row_weights[np.uint32(passed)]
                    passed += 1
                found[target, sample, resample] = ordered[sample, max(passed - 1, 0)]
    return found


def from_quantiles(terms: dict[float, int]) -> EstimatorFactory:
    return lambda sample, design, studentized: Quantiles(sample.values, design, terms)
