"""Resampling for formulas on means: sum the features of the units drawn, then apply the formula."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations_with_replacement, pairwise

import numpy as np

from ..model.numerics import Counts
from ..model.samples import Floats, Ints, Sample
from .compiled import thread_count, thread_map
from .designs import MANY_UNITS, Design, Pool
from .estimator import Estimates, Estimator, EstimatorFactory
from .formula import CANCELLED, Formula, Size, Slopes
from .jackknife import Jackknife
from .streams import Stream


class Moments(Estimator):
    """Arrays of sums run over (feature, sample, resample)."""

    def __init__(self, formula: Formula, design: Design, studentized: bool) -> None:
        super().__init__(design)
        self.formula = formula
        # Where units differ in weight, that is their last feature.
        self._sized = not formula.summed and not (design.edges is None and design.weights is None)
        features = formula.features(slice(0))
        self._samples, self._width = len(features[0]), len(features) + self._sized
        pairs = combinations_with_replacement(range(self._width), 2)
        self._pairs = list(pairs) if studentized else []

    def effective_freedom(self) -> Floats | float:
        """Count no more than the units of equal leverage that would be as informative."""
        if self.formula.leverage is None:
            return super().effective_freedom()
        units = Pool(0, self.design.distinct_units, 0)
        leverage = self.design.fold(self.formula.leverage, units)
        equal = self._total(leverage, units) ** 2 / self._total(leverage**2, units)
        return np.fmin(super().effective_freedom(), equal)

    def estimate(self) -> Estimates:
        return self._combine(self._expected_sums, self.design.size, resampled=False)

    def weighted(self, counts: Counts) -> Estimates:
        from .kernels import sum_counts

        assert self.design.edges is None

        def weighted_sums(pool: Pool) -> Iterator[Floats]:
            for segment in pool.segments():
                columns = self._columns(segment)
                by_row = np.ascontiguousarray(columns.reshape(-1, columns.shape[-1]).T)
                sums = sum_counts(by_row, counts, segment.first)
                yield sums.reshape(*columns.shape[:2], -1)

        return self._combine(weighted_sums, counts.sum(axis=-1, dtype=float), resampled=True)

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        from .kernels import sum_draws
        from .lanes import in_lanes

        if self.design.unit_counts is not None:
            return super().replicates(stream, resamples, threads)
        pools = [pool for stratum in self.design.strata for pool in stratum]
        work = sum(pool.draws for pool in pools)
        workers = thread_count(threads, resamples * work // len(pools))
        shares = list(pairwise(resamples * part // workers for part in range(workers + 1)))

        def segment_sums(segment: Pool, draws: Ints) -> Floats:
            columns = self._columns(segment).reshape(-1, segment.last - segment.first)
            if segment.absent > segment.skipped:  # they are drawn as rows of zeros
                columns = np.pad(columns, ((0, 0), (0, segment.absent)))
            branch = stream.branch(segment.first, segment.block)
            if (sums := _sums_of_two_kinds(columns, draws, branch)) is None:
                sums = np.empty((len(columns), resamples))
                key = np.uint64(branch.key)
                add = partial(sum_draws, in_lanes(columns), draws, segment.omits, key, sums)
                list(each(add, shares))
            return sums.reshape(-1, self._samples, resamples)

        def drawn_sums(pool: Pool) -> Iterator[Floats]:
            for segment, draws in _share_out(pool, stream, resamples):
                yield segment_sums(segment, draws)

        with thread_map(workers) as each:
            return self._combine(drawn_sums, self.design.size, resampled=True)

    def jackknife(self) -> Jackknife:
        design, units = self.design, self.design.distinct_units
        segments = Pool(0, units, 0).segments()
        total = sum(self._total(design.fold(self._features, part), part) for part in segments)
        values = np.empty((self._samples, units))
        for part in segments:
            means, size = self._means(total - design.fold(self._features, part), design.size - 1)
            values[:, part.first : part.last] = self.formula.value(means, size)
        return self.by_unit(values)

    def _total(self, columns: Floats, pool: Pool) -> Floats:
        if (counts := self.design.unit_counts) is not None:
            columns = columns * counts[pool.first : pool.last]
        return np.asarray(columns.sum(axis=-1, keepdims=True))

    def _expected_sums(self, pool: Pool) -> Iterator[Floats]:
        share = pool.draws / (pool.last - pool.first) if pool.block else 1
        for segment in pool.segments():
            yield self._total(self._columns(segment), segment) * share

    def _features(self, rows: slice | Ints) -> Floats:
        features = self.formula.features(rows)
        return np.array([*features, np.ones_like(features[0])] if self._sized else features)

    def _columns(self, pool: Pool) -> Floats:
        """Give the units' features and, for the standard error, their products."""
        features = self.design.fold(self._features, pool)
        if not self._pairs:
            return features
        return np.array([*features, *(features[i] * features[j] for i, j in self._pairs)])

    def _means(self, sums: Floats, size: Size) -> tuple[Floats, Size]:
        """Give the features' means, and the number of values behind them."""
        if not self._sized:
            return sums / self._divisor(sums, size), size
        return sums[:-1] / sums[-1], sums[-1] if self.design.weights is None else size

    def _divisor(self, sums: Floats, size: Size) -> Size:
        return 1 if self.formula.summed else sums[self._width - 1] if self._sized else size

    def _scatter(self, sums: Floats, stratum: tuple[Pool, ...], resampled: bool) -> list[Floats]:
        """Estimate the covariances of a stratum's sums, without bias."""
        draws, lost = sum(pool.draws for pool in stratum), 1 + (resampled and stratum[0].omits)
        if draws == lost == 2:  # such a resample holds one unit twice, and shows no spread
            return self._scatter(_add_up(self._expected_sums(stratum[0])), stratum, False)
        return [
            (products - sums[i] * sums[j] / draws) * (draws / max(draws - lost, 1))
            for (i, j), products in zip(self._pairs, sums[self._width :], strict=True)
        ]

    def _combine(
        self, sums_of: Callable[[Pool], Iterable[Floats]], size: Size, resampled: bool
    ) -> Estimates:
        """Add up the strata, and apply the formula and the delta method."""
        totals: Floats | None = None
        scatter: dict[tuple[int, int], Floats | float] = dict.fromkeys(self._pairs, 0.0)
        for stratum in self.design.strata:
            sums = _add_up(part for pool in stratum for part in sums_of(pool))
            for pair, own in zip(self._pairs, self._scatter(sums, stratum, resampled), strict=True):
                scatter[pair] = scatter[pair] + own
            totals = sums if totals is None else totals + sums
        assert totals is not None
        means, size = self._means(totals[: self._width], size)
        values = self.formula.value(means, size)
        if not self._pairs:
            return Estimates(values)
        factor, slopes = self.formula.gradient(means, values)
        if self._sized:
            by_size = -sum(slope * mean for slope, mean in zip(slopes, means, strict=True))
            slopes = [*slopes, by_size]
        variance = _delta_variance(slopes, scatter, totals[self._width :])
        return Estimates(values, np.abs(factor) / self._divisor(totals, size) * np.sqrt(variance))


def from_moments(formula: Callable[[Sample], Formula]) -> EstimatorFactory:
    return lambda sample, design, studentized: Moments(formula(sample), design, studentized)


def _delta_variance(
    slopes: Slopes, scatter: dict[tuple[int, int], Floats | float], products: Floats
) -> Floats:
    variance, terms = np.zeros_like(products[0]), np.zeros_like(products[0])
    for ((i, j), about_mean), about_zero in zip(scatter.items(), products, strict=True):
        weight = slopes[i] * slopes[j]
        if i == j:
            variance += weight * about_mean
            terms += weight * about_zero
        else:
            variance += 2 * weight * about_mean
    return np.where(variance > CANCELLED * terms, variance, 0.0)


def _add_up(parts: Iterable[Floats]) -> Floats:
    remaining = iter(parts)
    total = next(remaining)
    for part in remaining:
        total += part
    return total


def _sums_of_two_kinds(columns: Floats, draws: Ints, stream: Stream) -> Floats | None:
    """Where units are of two kinds, as zeros and ones are, one binomial draw is the resample."""
    if columns.shape[1] < MANY_UNITS or len(set(columns[0, :8])) > 2:
        return None
    like_first = (columns == columns[:, :1]).all(axis=0)
    other = columns[:, like_first.argmin(), None]
    if not (like_first | (columns == other).all(axis=0)).all():
        return None
    firsts = stream.generator().binomial(draws, like_first.mean())
    return np.asarray(columns[:, :1] * firsts + other * (draws - firsts))


def _share_out(pool: Pool, stream: Stream, resamples: int) -> Iterator[tuple[Pool, Ints]]:
    """Split each resample's draws among the pool's segments, as one multinomial draw."""
    left = np.full(resamples, pool.draws, np.int64)
    for segment in pool.segments():
        draws = left
        if (
            chance := (segment.last - segment.first) / (pool.last + pool.skipped - segment.first)
        ) < 1:
            draws = (
                stream.branch("share", segment.first, segment.block)
                .generator()
                .binomial(left, chance)
            )
            left = left - draws
        yield segment, draws
