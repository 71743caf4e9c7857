"""Resampling for formulas on means: sum the features of the units drawn, then apply the formula."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, combinations_with_replacement
from operator import iadd

import numpy as np

from ..model.numerics import dot
from ..model.samples import Floats, Ints, Sample
from .designs import Design, Stratum
from .draws import draw_sums, draws_by_segment
from .estimator import Estimates, Estimator, EstimatorFactory
from .formula import CANCELLED, Formula, Size, partial_by_weight
from .jackknife import Jackknife
from .streams import Stream

_FEW_COLUMNS = 4  # are summed about as quickly as one


class Moments(Estimator):
    """A `Formula` under a design. Arrays of sums run over (column, sample, resample).

    The columns are the features; then the units' weights, where those differ; and then, for the
    standard error, the products of each pair of these.
    """

    def __init__(self, formula: Formula, design: Design, studentized: bool) -> None:
        super().__init__(design)
        self.formula = formula
        self._weighs = not formula.summed and not (design.edges is None and design.weights is None)
        self._width = len(formula.features(slice(0))) + self._weighs
        pairs = combinations_with_replacement(range(self._width), 2)
        self._pairs = list(pairs) if studentized else []
        self._last_folded: tuple[object, Floats] = None, np.empty(0)

    def effective_freedom(self) -> Floats | float:
        """Count no more than the units of equal leverage that would be as informative."""
        if self.formula.leverage is None:
            return super().effective_freedom()
        units = self.design.all_units
        leverage = self.design.fold(self.formula.leverage, units)
        equal = self._total(leverage, units) ** 2 / self._total(leverage**2, units)
        return np.fmin(super().effective_freedom(), equal)

    def estimate(self) -> Estimates:
        return self._combine(self._expected_sums, self.design.size, resampled=False)

    def weighted(self, counts: Ints) -> Estimates:
        assert self.design.edges is None
        held = counts.astype(float)

        def weighted_sums(stratum: Stratum) -> Iterator[Floats]:
            for part in stratum.segments():
                yield dot(self._columns(part)[..., None, :], held[:, part.first : part.last])

        return self._combine(weighted_sums, held.sum(axis=-1), resampled=True)

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        if self.design.unit_counts is not None:
            return super().replicates(stream, resamples, threads)

        def drawn_sums(stratum: Stratum) -> Iterator[Floats]:
            for segment, draws in draws_by_segment(stratum, stream, resamples, self._width):
                columns, copies = _distinct(self._columns(segment))
                sums = draw_sums(
                    columns.reshape(-1, segment.units), segment, draws, stream, threads
                )
                yield sums.reshape(*columns.shape[:2], resamples)[copies]

        return self._combine(drawn_sums, self.design.size, resampled=True)

    def jackknife(self) -> Jackknife:
        """Take each unit from the total, a segment at a time so as to bound the memory."""
        design, segments = self.design, self.design.all_units.segments()
        total = sum(self._total(self._folded(part), part) for part in segments)
        values = np.empty((np.shape(total)[1], design.distinct_units))
        for part in segments:
            means, size = self._means(total - self._folded(part), design.size - 1)
            values[:, part.first : part.last] = self.formula.value(means, size)
        return self.by_unit(values)

    def _features(self, rows: slice | Ints) -> Floats:
        features = self.formula.features(rows)
        return np.array([*features, np.ones_like(features[0])] if self._weighs else features)

    def _folded(self, segment: Stratum) -> Floats:
        """Return the units' features. The last are kept, since most samples are one segment."""
        units, (known, features) = (segment.first, segment.last, segment.block), self._last_folded
        if units != known:
            features = self.design.fold(self._features, segment)
            self._last_folded = units, features
        return features

    def _columns(self, stratum: Stratum) -> Floats:
        features = self._folded(stratum)
        if not self._pairs:
            return features
        return np.array([*features, *(features[i] * features[j] for i, j in self._pairs)])

    def _total(self, columns: Floats, stratum: Stratum) -> Floats:
        if (counts := self.design.unit_counts) is not None:
            columns = columns * counts[stratum.first : stratum.last]
        return np.asarray(columns.sum(axis=-1, keepdims=True))

    def _expected_sums(self, stratum: Stratum) -> Iterator[Floats]:
        share = stratum.draws / stratum.units if stratum.block else 1
        for segment in stratum.segments():
            yield self._total(self._columns(segment), segment) * share

    def _means(self, sums: Floats, size: Size) -> tuple[Floats, Size]:
        """Return the features' means, and the number of values behind them."""
        if not self._weighs:
            return sums / self._divisor(sums, size), size
        return sums[:-1] / sums[-1], sums[-1] if self.design.weights is None else size

    def _divisor(self, sums: Floats, size: Size) -> Size:
        if self._weighs:
            return np.asarray(sums[self._width - 1])
        return 1 if self.formula.summed else size

    def _covariances(self, sums: Floats, stratum: Stratum, resampled: bool) -> list[Floats]:
        """Estimate the covariance of a stratum's sums for each pair, without bias."""
        draws = stratum.draws + len(self.design.short_block)
        lost = 2 if resampled and stratum.bootknife else 1  # degrees of freedom
        if lost == 2 and draws == 2:  # such a resample holds one unit twice, and shows no spread
            return self._covariances(reduce(iadd, self._expected_sums(stratum)), stratum, False)
        return [
            (products - sums[i] * sums[j] / draws) * (draws / max(draws - lost, 1))
            for (i, j), products in zip(self._pairs, sums[self._width :], strict=True)
        ]

    def _combine(
        self, sums_of: Callable[[Stratum], Iterator[Floats]], size: Size, resampled: bool
    ) -> Estimates:
        """Add up the strata, and apply the formula and the delta method."""
        totals: Floats | None = None
        covariances = [np.zeros(1)] * len(self._pairs)
        for stratum in self.design.strata:
            sums = reduce(iadd, chain(*map(sums_of, (stratum, *self.design.short_block))))
            added = self._covariances(sums, stratum, resampled)
            covariances = list(map(np.add, covariances, added))
            totals = sums if totals is None else totals + sums
        assert totals is not None
        means, size = self._means(totals[: self._width], size)
        values = self.formula.value(means, size)
        if not self._pairs:
            return Estimates(values)

        factor, partials = self.formula.gradient(means, values)
        if self._weighs:
            partials = [*partials, partial_by_weight(partials, means)]
        variance, terms = np.zeros(values.shape), np.zeros(values.shape)
        for (i, j), covariance, products in zip(
            self._pairs, covariances, totals[self._width :], strict=True
        ):
            weight = partials[i] * partials[j] * (1 if i == j else 2)
            variance += weight * covariance
            if i == j:
                terms += weight * products
        variance = np.where(variance > CANCELLED * terms, variance, 0.0)
        return Estimates(values, np.abs(factor) / self._divisor(totals, size) * np.sqrt(variance))


def _distinct(columns: Floats) -> tuple[Floats, Ints | slice]:
    """Drop the repeats among many columns, such as x·x beside x², and say how to restore them."""
    if len(columns) <= _FEW_COLUMNS:
        return columns, slice(None)
    first: dict[bytes, int] = {}
    originals = [first.setdefault((each + 0.0).tobytes(), at) for at, each in enumerate(columns)]
    kept, copies = np.unique(originals, return_inverse=True)
    return columns[kept], copies


def from_moments(formula: Callable[[Sample], Formula]) -> EstimatorFactory:
    return lambda sample, design, studentized: Moments(formula(sample), design, studentized)
