"""Estimators for values of which some are known only by a limit.

Pseudo-values are an estimate plus each row's influence on it. Their mean is the estimate, and it
varies as the estimate does to first order, so every design for a mean serves for them too.
"""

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
from ..summarize.censored import kaplan_meier
from ..summarize.normal_fit import censored_normal, expected_score

_MOST_RECOMPUTED = 1000  # rows
_LOWEST = np.s_[:, :_MOST_RECOMPUTED]


class _KaplanMeierMean(Estimator):
    """The mean of independent values with non-detects, of which the smallest counts as detected.

    A value over a limit counts as that limit, which makes this the least that the mean can be.
    """

    def __init__(self, sample: Sample, design: Design) -> None:
        super().__init__(design)
        self._curve = kaplan_meier(sample)
        self._centre, self._scale, small = standardise(self._curve.values)
        self._sorted = small, self._curve.detected, self._curve.order.astype(np.uint32)
        self.further_detects = np.zeros(len(small))  # where these rows are part of a sample

    def weighted(self, counts: Ints) -> Estimates:
        found = np.empty((3, len(self._scale), len(counts)))
        loops = range(len(self._scale)), range(len(counts))
        _kaplan_meier(*loops, *self._sorted, counts, found, numpy=self.design.suits_numpy)
        means, variances, detects = found
        errors = np.sqrt(variances * _unbiasing(detects + self.further_detects[:, None]))
        return Estimates(self._centre + self._scale * means, self._scale * errors)


class _LargeKaplanMeierMean(_KaplanMeierMean):
    """Resamples a large sample quickly: exactly on its lowest rows, and linearly above them.

    The estimate is unchanged when those rows are set to their own Kaplan-Meier mean. Above them
    so many values are at risk that it is as good as linear, and pseudo-values serve. To those is
    added how the lowest rows' mean varies, times the share of the population that they stand for.
    """

    @cached_property
    def _lowest(self) -> _KaplanMeierMean:
        curve = self._curve
        lowest = Sample(curve.values[_LOWEST], detected=curve.detected[_LOWEST])
        estimator = _KaplanMeierMean(lowest, design_of(lowest))
        estimator.further_detects += curve.detected[:, _MOST_RECOMPUTED:].sum(axis=-1)
        return estimator

    @cached_property
    def _linear(self) -> Moments:
        """Resamples the pseudo-values of the sorted rows, with the lowest set to their mean."""
        values, detected = self._curve.values.copy(), self._curve.detected.copy()
        values[_LOWEST], detected[_LOWEST] = self._lowest.estimate().values, True
        formula = mean_formula(mean_pseudo_values(Sample(values, detected=detected)))
        return Moments(formula, self.design, studentized=True)

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        means, errors = self._linear.replicates(stream, resamples, threads)
        lowest = self._lowest.replicates(stream.branch("lowest"), resamples, threads)
        assert errors is not None and lowest.errors is not None
        errors *= np.sqrt(_unbiasing(self._curve.detected.sum(axis=-1, keepdims=True)))
        errors = np.hypot(errors, self._share * lowest.errors)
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


def kaplan_meier_mean(sample: Sample, design: Design) -> Estimator:
    if design.rows > _MOST_RECOMPUTED and design.counts is None:
        return _LargeKaplanMeierMean(sample, design)
    return _KaplanMeierMean(sample, design)


def _unbiasing(detects: Floats) -> Floats:
    """Return the factor d / (d - 1) by which Greenwood's variance is raised."""
    return detects / np.maximum(detects - 1, 1)


@Kernel
def _kaplan_meier(
    samples: Ints,
    resamples: Ints,
    ordered: Floats,
    detected: Bools,
    order: Indices,
    counts: Ints,
    found: Floats,
) -> None:
    """Find each resample's mean, Greenwood's variance and number of detects.

    Going up the sorted values, each detect takes its share of all the values so far.
    """
    for sample in samples:
        for resample in resamples:
            seen = detects = mean = variance = 0.0
            for position in range(order.shape[1]):
                held = counts[resample, order[sample, position]] * 1.0
                is_detect = detected[sample, position]
                counted = held * (is_detect | (seen == 0))  # the first counts as detected
                detects = detects + held * is_detect
                seen = seen + held
                at_risk = seen + (seen == 0)  # never zero
                share = counted / at_risk
                gap, rest = ordered[sample, position] - mean, 1 - share
                variance = rest * rest * variance + gap * gap * share * rest / at_risk
                mean = mean + share * gap
            found[0, sample, resample] = mean * (seen / seen)  # an empty resample has none
            found[1, sample, resample] = variance
            found[2, sample, resample] = detects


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
    fit, censoring = censored_normal(logs, sample), sample.censoring
    z, measured = (logs - fit.mean) / fit.sd, censoring == 0
    expected = np.where(measured, z, expected_score(z, censoring))
    on_sd = (expected * (z + fit.tilt) - measured) / (2 * fit.size_for_sd)
    on_mean = expected / fit.size_for_mean + fit.tilt * on_sd
    return centre, fit.mean + fit.sd * sample.size * on_mean
