"""Estimators for values of which some are known only by a limit.

Pseudo-values are an estimate plus each row's influence on it. Their mean is the estimate, and it
varies as the estimate does to first order, so every design for a mean serves for them too.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..bootstrap.compiled import Kernel
from ..bootstrap.designs import Design, design_of
from ..bootstrap.estimator import Estimates, Estimator
from ..bootstrap.formula import mean_formula
from ..bootstrap.jackknife import Jackknife
from ..bootstrap.moments import Moments
from ..bootstrap.streams import Stream
from ..model.numerics import Indices, relative_logs, standardise
from ..model.samples import Bools, Floats, Ints, Sample
from ..summarize.censored import kaplan_meier, sides_of
from ..summarize.normal_fit import censored_normal, expected_score

_MOST_RECOMPUTED = 1000  # rows
_LOWEST = np.s_[:, :_MOST_RECOMPUTED]


def kaplan_meier_mean(sample: Sample, design: Design) -> Estimator:
    if design.rows > _MOST_RECOMPUTED and design.counts is None:
        return _LargeKaplanMeierMean(sample, design)
    return _KaplanMeierMean(sample, design)


class _KaplanMeierMean(Estimator):
    """The mean with non-detects, of which the smallest value counts as detected.

    A value over a limit counts as that limit, which makes this the least that the mean can be.
    """

    def __init__(
        self, sample: Sample, design: Design, further_detects: Floats | None = None
    ) -> None:
        super().__init__(design)
        self._curve = kaplan_meier(sample)
        self._order = self._curve.order.astype(np.uint32)
        self._centre, self._scale, self._ordered = standardise(self._curve.values)
        self._further = np.zeros(len(self._order)) if further_detects is None else further_detects

    def weighted(self, counts: Ints) -> Estimates:
        means, errors = np.empty((2, len(self._order), len(counts)))
        _kaplan_meier_means(
            range(len(self._order)),
            range(len(counts)),
            self._ordered,
            self._curve.detected,
            self._order,
            self._further,
            counts,
            means,
            errors,
            small=self.design.small,
        )
        return self.unstandardised(means, errors, self._centre, self._scale)


class _LargeKaplanMeierMean(_KaplanMeierMean):
    """Recomputes only the lowest rows in each resample, which costs little more than a mean.

    The estimate is unchanged when those rows are set to their own Kaplan-Meier mean. Above them
    so many values are at risk that it is as good as linear, and pseudo-values serve. To those is
    added how the lowest rows' mean varies, times the share of the population that they stand for.
    """

    @cached_property
    def _lowest(self) -> _KaplanMeierMean:
        curve = self._curve
        lowest = Sample(curve.values[_LOWEST], detected=curve.detected[_LOWEST])
        further = curve.detected[:, _MOST_RECOMPUTED:].sum(axis=-1, dtype=float)
        return _KaplanMeierMean(lowest, design_of(lowest), further)

    @cached_property
    def _linear(self) -> Moments:
        """Resamples the sorted rows, so that their order in the file changes nothing."""
        values, detected = self._curve.values.copy(), self._curve.detected.copy()
        values[_LOWEST], detected[_LOWEST] = self._lowest.estimate().values, True
        formula = mean_formula(mean_pseudo_values(Sample(values, detected=detected)))
        return Moments(formula, self.design, studentized=True)

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        means, errors = self._linear.replicates(stream, resamples, threads)
        lowest = self._lowest.replicates(stream.branch("lowest"), resamples, threads)
        assert errors is not None and lowest.errors is not None
        detects = self._curve.detected.sum(axis=-1, keepdims=True)
        errors = np.hypot(errors * np.sqrt(detects / (detects - 1)), self._share * lowest.errors)
        return Estimates(means + self._shifts(lowest.values), errors)

    def jackknife(self) -> Jackknife:
        values = self._linear.jackknife().values
        values[_LOWEST] += self._shifts(self._lowest.jackknife().values)
        return self.by_unit(self._curve.unsorted(values))

    @property
    def _share(self) -> Floats:
        return self._curve.shares[:, _MOST_RECOMPUTED - 1, None]

    def _shifts(self, lowest_means: Floats) -> Floats:
        return self._share * (lowest_means - self._lowest.estimate().values)


@Kernel
def _kaplan_meier_means(
    samples: Ints,
    resamples: Ints,
    ordered: Floats,
    detected: Bools,
    order: Indices,
    further_detects: Floats,
    counts: Ints,
    means: Floats,
    errors: Floats,
) -> None:
    """Going up, each detect takes its share of all values so far.

    The variance is Greenwood's, times d / (d - 1) for d detects.
    """
    for sample in samples:
        for resample in resamples:
            seen, mean, variance, detects = 0.0, 0.0, 0.0, further_detects[sample]
            for position in range(order.shape[1]):
                held = counts[resample, order[sample, position]] * 1.0
                is_detect, is_first = detected[sample, position], seen == 0
                seen, detects = seen + held, detects + held * is_detect
                at_risk = seen + (seen == 0)
                share = held * (is_detect | is_first) / at_risk
                gap, rest = ordered[sample, position] - mean, 1 - share
                variance = rest * rest * variance + gap * gap * share * rest / at_risk
                mean = mean + share * gap
            means[sample, resample] = mean * (seen / seen)  # an empty resample has none
            errors[sample, resample] = np.sqrt(variance * detects / np.maximum(detects - 1, 1))


def mean_pseudo_values(sample: Sample) -> Sample:
    """Return values whose mean is the Kaplan-Meier mean."""
    if sample.detected is None:
        return sample
    curve = kaplan_meier(sample)
    running = curve.weights.cumsum(axis=-1)
    areas = np.zeros(curve.values.shape)  # under the distribution function, up to each value
    areas[..., 1:] = (curve.shares[..., :-1] * np.diff(curve.values)).cumsum(axis=-1)
    influences = curve.detected * areas / running
    steps = influences[..., 1:] * curve.weights[..., 1:] / running[..., :-1]
    influences[..., :-1] -= steps[..., ::-1].cumsum(axis=-1)[..., ::-1]
    mean = curve.values[..., -1:] - areas[..., -1:]
    values = curve.unsorted(mean + running[..., -1:] * influences)
    return replace(sample, values=values, detected=None, overrange=None)


def pseudo_logs(sample: Sample) -> tuple[Floats, Floats]:
    """Like `relative_logs`, but their mean is that of the normal fit to the censored logarithms."""
    centre, logs = relative_logs(sample.values)
    if not sample.censored:
        return centre, logs
    fit, sides = censored_normal(logs, sample), sides_of(sample)
    z, measured = (logs - fit.mean) / fit.sd, sides == 0
    expected = np.where(measured, z, expected_score(z, sides))
    on_sd = (expected * (z + fit.tilt) - measured) / (2 * fit.size_for_sd)
    on_mean = expected / fit.size_for_mean + fit.tilt * on_sd
    return centre, fit.mean + fit.sd * sample.size * on_mean
