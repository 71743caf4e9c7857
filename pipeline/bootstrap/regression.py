"""The least squares fit of values on their group and on covariates, and its refits."""

from functools import cached_property

import numpy as np
import scipy

from ..model.numerics import dot, frequencies, magnitude, standardise
from ..model.samples import Floats, Ints, Sample
from ..summarize.skewness import skewness
from .compiled import Kernel
from .designs import Design
from .estimator import Estimates, Estimator
from .formula import Formula, Size
from .jackknife import Jackknife
from .moments import Moments
from .sandwich import Sandwich
from .streams import Stream

_FEW_LABELS = 5  # are quicker as columns of zeros and ones
_COLLINEAR = 1e-7  # the share of a column's length under which nothing is left of it, as in R
_MOST_AS_MOMENTS = 14  # columns; the products of more leave the processor's cache
_VANISHED = 1e-10  # a variance, of columns that begin with one


class LeastSquares:
    """Fits the rows of a group and its baseline, joined.

    The largest category is absorbed: its labels' means are taken out of every other column
    (Frisch and Waugh, 1933). The rest are made orthonormal in turn, and the group comes last.
    """

    def __init__(self, both: Sample) -> None:
        size = both.values.shape[-1]
        mass = frequencies(both.weights, both.counts)
        self.shares = np.full(size, 1 / size) if mass is None else mass / mass.sum()
        categories = labels_of(both)
        largest = max(categories, key=np.max, default=np.zeros(size, np.int64))
        self.levels = largest if largest.max() >= _FEW_LABELS else np.zeros(size, np.int64)
        self.level_shares = np.bincount(self.levels, self.shares)
        self.basis: list[Floats] = []
        # The same span as the basis, but categories keep their zeros, which a refit can skip.
        self.columns: list[Floats] = []
        # Whether each category, and then each number, adds to those before it.
        self.used = [self._add_category(codes) for codes in categories]
        self.used += [self._add(column) for column in both.columns.get("covariates", ())]

        self.in_group = both.columns["in_group"]
        self.estimable = self._add(self.in_group)
        self._centre, self._scale, values = standardise(both.values.ravel())
        self._mean = dot(self.shares, values)
        self.residuals = self._scale * self._residual(values)
        group = self.basis[-1] if self.estimable else np.full(size, np.nan)
        self.gain = 1 / dot(self.shares, group * self.in_group)  # from its basis column to 0 and 1
        self.coefficient = (self._scale * self.gain * dot(self.shares, group * values)).item()

    @property
    def adjusted_values(self) -> Floats:
        """Return the values as they would be at the covariates' means over both groups."""
        effect = self.coefficient * (self.in_group - dot(self.shares, self.in_group))
        return np.asarray(self._centre + (self._scale * self._mean + effect + self.residuals))

    def _add_category(self, codes: Ints) -> bool:
        if codes is self.levels:
            return True
        labels = range(1, codes.max() + 1)
        return sum(self._add(1.0 * (codes == label), sparse=True) for label in labels) > 0

    def _add(self, column: Floats, sparse: bool = False) -> bool:
        """Add a column to the basis, and say whether anything was left of it."""
        small = standardise(column)[2]
        small -= dot(self.shares, small)
        left = self._residual(small)
        if (length := self._length(left)) <= _COLLINEAR * self._length(small):
            return False
        self.basis.append(left / length)
        self.columns.append(column if sparse else self.basis[-1])
        return True

    def _residual(self, column: Floats) -> Floats:
        means = np.bincount(self.levels, self.shares * column) / self.level_shares
        left: Floats = column - means[self.levels]
        for earlier in self.basis:
            left -= dot(self.shares * earlier, left) * earlier
        return left

    def _length(self, column: Floats) -> float:
        return float(np.sqrt(dot(self.shares, column * column)))


def labels_of(sample: Sample) -> list[Ints]:
    """Number the labels that each category has in these rows from zero."""
    categories = sample.columns.get("categories", ())
    return [np.unique(codes, return_inverse=True)[1] for codes in categories]


class Regression(Estimator):
    """The group's coefficient. A refit regresses the residuals, and so finds its change."""

    def __init__(self, both: Sample, design: Design, studentized: bool) -> None:
        super().__init__(design)
        self._fit = fit = LeastSquares(both)
        self._columns = np.array([*fit.columns, fit.residuals / magnitude(fit.residuals)])
        self._scale = magnitude(fit.residuals) * fit.gain  # from those columns to the coefficient
        counts = design.unit_counts
        self._unit_counts = np.ones(design.distinct_units) * (1 if counts is None else counts)
        # Each group is a stratum of the design even where the data have none.
        stratum_and_group = 2 * both.columns.get("strata", 0) + fit.in_group
        self._stratified = len(np.unique(stratum_and_group)) > 2

    def effective_freedom(self) -> Floats | float:
        return np.minimum(super().effective_freedom(), self._sandwich.freedom)

    def skewness(self) -> float:
        """Assume that all units' errors have one shape, as a small group cannot show its own.

        The skewness cancels between groups of one size, and within a cluster that holds both.
        """
        fit, design, group = self._fit, self.design, self._fit.basis[-1]
        parts, errors, weights = self._by_unit(group, fit.residuals, np.ones(design.rows))
        counts, row_weights = self._unit_counts, 1 if design.weights is None else design.weights
        if_independent = design.size * dot(fit.shares * row_weights, group**2)
        variance = max(if_independent, dot(counts, parts**2))
        found = skewness(errors / weights, counts) * dot(counts, parts**3) / variance**1.5
        return float(np.nan_to_num(found).clip(-1, 1))

    def estimate(self) -> Estimates:
        value = np.full((1, 1), self._fit.coefficient)
        if not self._fit.estimable:
            return Estimates(value)
        sandwich = self._sandwich
        error = sandwich.stratified_error(self.design) if self._stratified else sandwich.error
        return Estimates(value, np.atleast_2d(self._scale * error))

    def jackknife(self) -> Jackknife:
        return self.by_unit(self._fit.coefficient - self._scale * self._sandwich.shifts[None])

    def weighted(self, counts: Ints) -> Estimates:
        return Estimates(self._solved(_covariances(*self._by_level, counts)))

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        """Resample the products of a few columns as moments, which is far quicker than counting."""
        columns = self._columns
        if self._fit.levels.any() or len(columns) > _MOST_AS_MOMENTS:
            return super().replicates(stream, resamples, threads)
        first, second = np.array(np.triu_indices(len(columns)))[:, :-1]  # but the residuals' square

        def features(rows: slice | Ints) -> list[Floats]:
            x = columns[:, None, rows]
            return [*x, *(x[first] * x[second])]

        def value(means: Floats, size: Size) -> Floats:
            x, products = np.split(means[:, 0], [len(columns)])
            covariances = np.zeros((means.shape[-1], len(columns), len(columns)))
            covariances[:, first, second] = (products - x[first] * x[second]).T
            return self._solved(covariances)

        formula = Formula(features, value, lambda means, value: (np.nan, ()))  # needs no gradient
        moments = Moments(formula, self.design, studentized=False)
        return moments.replicates(stream, resamples, threads)

    def _by_unit(self, *columns: Floats) -> Floats:
        """Sum each column over the weighted rows of each unit."""
        return self.design.fold(lambda rows: np.array(columns)[:, rows], self.design.all_units)

    @cached_property
    def _sandwich(self) -> Sandwich:
        fit, design, sparse = self._fit, self.design, scipy.sparse
        group, rows = fit.basis[-1], np.arange(design.rows)
        scores, variances = self._by_unit(group * self._columns[-1] / design.size, group * group)
        counts = self._unit_counts

        absorbed = sparse.csr_array((fit.level_shares[fit.levels] ** -0.5, (rows, fit.levels)))
        directions = sparse.hstack([absorbed, sparse.csr_array(np.transpose(fit.basis))], "csr")
        parts = group * fit.shares * np.sqrt(design.size)
        if design.edges is None:
            by_unit = sparse.diags_array(parts / counts)
        else:
            by_unit = sparse.csr_array((parts, rows, design.edges))
        return Sandwich(scores, variances, by_unit @ directions, counts)

    @cached_property
    def _by_level(self) -> tuple[Floats, Floats, Ints, Ints]:
        """Return the rows sorted by absorbed label, their weights and order, and the edges."""
        levels, weights = self._fit.levels, self.design.weights
        order = np.argsort(levels, kind="stable")
        return (
            np.ascontiguousarray(self._columns.T[order]),
            np.ones(len(order)) if weights is None else weights[order],
            order,
            np.append(0, np.bincount(levels).cumsum()),
        )

    def _solved(self, covariances: Floats) -> Floats:
        """Regress the last column on the one before, given all the others."""
        numpy = len(self._columns) <= _MOST_AS_MOMENTS
        _sweep(range(len(covariances)), covariances, numpy=numpy)
        variance, covariance = covariances[None, :, -2, -2], covariances[None, :, -2, -1]
        shifts = np.where(variance > _VANISHED, covariance / variance, np.nan)
        return np.asarray(self._fit.coefficient + self._scale * shifts)


@Kernel
def _covariances(rows: Floats, weights: Floats, order: Ints, edges: Ints, counts: Ints) -> Floats:
    """Return each resample's covariances within the absorbed labels, as an upper triangle."""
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
def _sweep(replicates: Ints, covariances: Floats) -> None:
    """Take each column that still varies, but the last two, out of the columns after it."""
    width = covariances.shape[1]
    for at in replicates:
        for pivot in range(width - 2):
            variance = covariances[at, pivot, pivot]
            inverse = (variance > _VANISHED) / np.maximum(variance, _VANISHED)
            for i in range(pivot + 1, width - 1):
                slope = covariances[at, pivot, i] * inverse
                for j in range(i, width):
                    covariances[at, i, j] -= slope * covariances[at, pivot, j]
