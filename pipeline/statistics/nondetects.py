"""Estimators for values of which some are known only by a limit.

Pseudo-values are an estimate plus each row's influence on it. Their mean is the estimate, and it
varies as the estimate does to first order, so every design for a mean serves for them too.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..bootstrap.compiled import deferred_kernel
from ..bootstrap.designs import Design
from ..bootstrap.estimator import Estimates, Estimator
from ..model.numerics import Counts, Indices, relative_logs, standardise
from ..model.samples import Bools, Floats, Sample
from ..summarize.censored import kaplan_meier, sides_of
from ..summarize.normal_fit import censored_normal, expected_score


class KaplanMeierMean(Estimator):
    """The mean with non-detects, of which the smallest value counts as detected.

    A value over a limit counts as that limit, which makes this the least that the mean can be.
    """

    def __init__(self, sample: Sample, design: Design) -> None:
        super().__init__(design)
        assert sample.detected is not None
        self._centre, self._scale, small = standardise(sample.values)
        # A non-detect lies under its limit, and so before a detect of that same value.
        self._order = np.lexsort((sample.detected, small)).astype(np.uint32)
        self._ordered = np.take_along_axis(small, self._order, axis=-1)
        self._detected = np.take_along_axis(sample.detected, self._order, axis=-1)

    def weighted(self, counts: Counts) -> Estimates:
        means, errors = _kaplan_meier_means(self._ordered, self._detected, self._order, counts)
        return self.restored(means, errors, self._centre, self._scale)


@deferred_kernel
def _kaplan_meier_means(
    ordered: Floats, detected: Bools, order: Indices, counts: Counts
) -> tuple[Floats, Floats]:
    """Going up, each detect takes its share of all values so far; the variance is Greenwood's."""
    means = np.empty((len(ordered), len(counts)))
    errors = np.empty_like(means)
    for sample in range(len(ordered)):
        values, flags, rows = ordered[sample], detected[sample], order[sample]
        for resample in range(len(counts)):
            held = counts[resample]
            first = 0
            while first < len(rows) - 1 and held[rows[first]] == 0:
                first += 1
            seen = float(held[rows[first]])
            detects = seen * flags[first]
            mean, variance = values[first] if seen else np.nan, 0.0
            for position in range(first + 1, len(rows)):
                index = np.uint32(position)
                seen += held[rows[index]]
                count = held[rows[index]] * flags[index]
                inverse = 1 / seen
                share, gap = count * inverse, values[index] - mean
                variance = (1 - share) ** 2 * variance + gap * gap * share * (1 - share) * inverse
                mean += share * gap
                detects += count
            means[sample, resample] = mean
            errors[sample, resample] = np.sqrt(variance * detects / max(detects - 1, 1))
    return means, errors


def mean_pseudo_values(sample: Sample) -> Sample:
    """Give values whose mean is the Kaplan-Meier mean."""
    if sample.detected is None:
        return sample
    curve = kaplan_meier(sample)
    running = curve.weights.cumsum(axis=-1)
    areas = np.zeros(curve.values.shape)  # under the distribution function, up to each value
    areas[..., 1:] = (curve.shares[..., :-1] * np.diff(curve.values)).cumsum(axis=-1)
    own = curve.detected * areas / running
    steps = own[..., 1:] * curve.weights[..., 1:] / running[..., :-1]
    own[..., :-1] -= steps[..., ::-1].cumsum(axis=-1)[..., ::-1]
    values = np.empty(own.shape)
    mean = curve.values[..., -1:] - areas[..., -1:]
    np.put_along_axis(values, curve.order, mean + running[..., -1:] * own, axis=-1)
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
