"""The group's coefficient in least squares, refitted in each resample."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..model.numerics import magnitude
from ..model.samples import Floats, Ints, Sample
from .compiled import Kernel
from .designs import Design
from .estimator import Estimates, Estimator
from .formula import Formula, Size
from .jackknife import Jackknife
from .least_squares import LeastSquares
from .moments import Moments
from .sandwich import Sandwich
from .streams import Stream

_MOST_AS_MOMENTS = 14  # columns; the products of more leave the processor's cache
_VANISHED = 1e-10  # a variance, of columns whose own is about one


class Regression(Estimator):
    """A refit regresses the residuals, which gives its distance from the estimate."""

    def __init__(self, both: Sample, design: Design, studentized: bool) -> None:
        super().__init__(design)
        self._fit = fit = LeastSquares(both)
        self._scale = magnitude(fit.residuals)
        self._columns = np.array([*fit.columns, fit.residuals / self._scale])
        # Each group is a stratum of the design even where the data have none.
        self._stratified = (
            both.strata is not None and len(np.unique(2 * both.strata + fit.in_group)) > 2
        )

    def effective_freedom(self) -> Floats | float:
        return np.minimum(super().effective_freedom(), self._sandwich.freedom)

    def estimate(self) -> Estimates:
        value = np.full((1, 1), self._fit.coefficient)
        if not self._fit.estimable:
            return Estimates(value)
        return Estimates(value, np.full((1, 1), self._sandwich.error(self._stratified)))

    def jackknife(self) -> Jackknife:
        return self.by_unit(self._fit.coefficient - self._sandwich.shifts[None])

    def weighted(self, counts: Ints) -> Estimates:
        return Estimates(self._solved(_covariances(*self._by_level, counts)))

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        columns = self._columns
        if self._fit.levels.any() or len(columns) > _MOST_AS_MOMENTS:
            return super().replicates(stream, resamples, threads)
        first, second = (each[:-1] for each in np.triu_indices(len(columns)))

        def features(rows: slice | Ints) -> list[Floats]:
            own = columns[:, None, rows]
            return [*own, *(own[first] * own[second])]

        def value(means: Floats, size: Size) -> Floats:
            own, products = np.split(means[:, 0], [len(columns)])
            covariances = np.zeros((means.shape[-1], len(columns), len(columns)))
            covariances[:, first, second] = (products - own[first] * own[second]).T
            return self._solved(covariances)

        formula = Formula(features, value, lambda means, value: (np.nan, ()))  # no errors are asked
        return Moments(formula, self.design, studentized=False).replicates(
            stream, resamples, threads
        )

    @cached_property
    def _sandwich(self) -> Sandwich:
        return Sandwich(self._fit, self.design)

    @cached_property
    def _by_level(self) -> tuple[Floats, Floats, Ints, Ints]:
        levels, weights = self._fit.levels, self.design.weights
        order = np.argsort(levels, kind="stable")
        return (
            np.ascontiguousarray(self._columns.T[order]),
            np.ones(len(order)) if weights is None else weights[order],
            order,
            np.append(0, np.bincount(levels).cumsum()),
        )

    def _solved(self, covariances: Floats) -> Floats:
        shifts = self._scale * self._fit.gain * _last_coefficients(covariances)
        return np.asarray(self._fit.coefficient + shifts[None])


@Kernel
def _covariances(rows: Floats, weights: Floats, order: Ints, edges: Ints, counts: Ints) -> Floats:
    """Give each resample's covariances within the absorbed labels, as an upper triangle."""
    width = np.uint64(rows.shape[1])  # unsigned, which spares each look-up a test of its sign
    found = np.zeros((len(counts), rows.shape[1], rows.shape[1]))
    sums = np.empty(rows.shape[1])
    for replicate in range(len(counts)):
        products, total = found[replicate], 0.0
        for level in range(len(edges) - 1):
            sums[:], mass = 0.0, 0.0
            for row in range(np.uint64(edges[level]), np.uint64(edges[level + 1])):
                weight = counts[replicate, np.uint64(order[row])] * weights[row]
                if weight == 0:
                    continue
                mass += weight
                for i in range(width):
                    term = weight * rows[row, i]
                    if term != 0:
                        sums[i] += term
                        for j in range(i, width):
                            products[i, j] += term * rows[row, j]
            total += mass
            for i in range(width):
                if sums[i] != 0:
                    mean = sums[i] / mass
                    for j in range(i, width):
                        products[i, j] -= mean * sums[j]
        products /= total
    return found


@Kernel
def _last_coefficients(covariances: Floats) -> Floats:
    """Regress the last column on the one before, given all the others that still vary."""
    found, last = np.full(len(covariances), np.nan), covariances.shape[1] - 2
    for replicate, left in enumerate(covariances):
        for pivot in range(last):
            if left[pivot, pivot] <= _VANISHED:
                continue
            for i in range(pivot + 1, last + 1):
                slope = left[pivot, i] / left[pivot, pivot]
                for j in range(i, last + 2):
                    left[i, j] -= slope * left[pivot, j]
        if left[last, last] > _VANISHED:
            found[replicate] = left[last, last + 1] / left[last, last]
    return found
