"""What resampling found, for each sample of a stack."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..model.numerics import EPSILON, magnitude
from ..model.results import DesignSummary
from ..model.samples import Floats, Ints
from .estimator import Estimates
from .jackknife import Jackknife
from .sorting import sort_rows

_READ_BY_RESULTS = ("defined", "ordered", "deviations", "standard_error", "rounding")


@dataclass(frozen=True)
class Distribution:
    """Arrays have a row for each sample, and one column unless they hold replicates."""

    original: Estimates
    replicates: Estimates
    jackknives: tuple[Jackknife, ...]  # one for each group that is resampled on its own
    design: DesignSummary
    freedom: Floats | float
    effective_freedom: Floats | float  # as the design defines them
    shrinkage: Floats | float  # the share of an unbiased variance that resampling reproduces
    inflation: Floats | float
    skewness: float = 0.0  # of the estimate, where its estimator can tell without resampling
    sides: tuple[Distribution, ...] = ()  # of a contrast: the group, then its baseline

    @property
    def estimate(self) -> Floats:
        return self.original.values

    def rows(self) -> list[Distribution]:
        """Split a stack into a distribution for each sample.

        What every result reads is computed once for the whole stack, and handed down.
        """
        shared = {name: getattr(self, name) for name in _READ_BY_RESULTS}
        distributions = []
        for row in (slice(at, at + 1) for at in range(len(self.estimate))):
            single = replace(
                self,
                original=Estimates(*_sliced(self.original, row)),
                replicates=Estimates(*_sliced(self.replicates, row)),
                jackknives=tuple(j._replace(values=j.values[row]) for j in self.jackknives),
            )
            vars(single).update((name, _sliced(value, row)) for name, value in shared.items())
            distributions.append(single)
        return distributions

    @cached_property
    def defined(self) -> Ints:
        """Count the replicates that are numbers."""
        values = self.replicates.values
        if self._complete:
            return np.full((len(values), 1), values.shape[-1])
        return np.asarray(np.isfinite(values).sum(axis=-1, keepdims=True))

    @cached_property
    def ordered(self) -> Floats:
        """Sort the replicates, the undefined ones last."""
        return sort_rows(self._filled(np.nan))

    @cached_property
    def deviations(self) -> tuple[Floats, Floats, Floats]:
        """Write the defined replicates as `estimate + bias + scale * small`."""
        small = self._filled(self.estimate) - self.estimate
        scale = magnitude(small)
        small /= scale
        bias = small.sum(axis=-1, keepdims=True) / self.defined
        small -= bias if self._complete else bias * np.isfinite(self.replicates.values)
        return bias * scale, scale, small

    @cached_property
    def standard_error(self) -> Floats:
        _, scale, small = self.deviations
        squares = (small * small).sum(axis=-1, keepdims=True)  # `dot` would round by the stack
        return np.asarray(scale * np.sqrt(squares / (self.defined - 1)))

    @cached_property
    def rounding(self) -> Floats:
        """Return the distance within which a replicate is tied with the estimate."""
        size = np.abs(self.estimate)
        if self.sides:  # a difference carries the rounding of both of its terms
            group, baseline = (side.estimate for side in self.sides)
            if (self.estimate == group - baseline).all():
                size += np.abs(group) + np.abs(baseline)
        rows, quarter = np.arange(len(self.ordered))[:, None], self.defined // 4
        spread = self.ordered[rows, self.defined - 1 - quarter] - self.ordered[rows, quarter]
        return np.asarray(1e-9 * spread + 4 * EPSILON * size)

    @cached_property
    def pivots(self) -> Floats:
        """Sort the replicates' distances from the estimate, each in its own standard errors."""
        values, errors = self.replicates
        assert errors is not None
        return self.pivots_from(values - self.estimate, errors)

    def pivots_from(self, shifts: Floats, errors: Floats) -> Floats:
        """Sort the pivots, given the replicates' shifts and errors on some scale."""
        values = self.replicates.values
        pivots = shifts / errors  # infinite for a resample without spread, and kept so
        pivots[np.abs(values - self.estimate) <= self.rounding] = 0
        if (lost := np.isnan(pivots)).any():
            pivots[lost] = np.copysign(np.inf, shifts[lost])
        if not self._complete:
            pivots[~np.isfinite(values)] = np.nan
        return sort_rows(pivots)

    @property
    def influences(self) -> list[Floats]:
        """Give each unit's influence, on one arbitrary scale; zeros where the estimate is flat."""
        return self._scaled_influences[1]

    @cached_property
    def acceleration(self) -> Floats:
        parts = list(zip(self.jackknives, self.influences, strict=True))
        second = sum(jackknife.total(x * x) for jackknife, x in parts)
        third = sum(jackknife.total(x * x * x) for jackknife, x in parts)
        return np.where(second > 0, third / (6 * second**1.5), 0.0)

    @property
    def error(self) -> Floats:
        """Return the standard error by the statistic's formula, or else by the replicates."""
        errors = self.original.errors
        return self.standard_error / np.sqrt(self.shrinkage) if errors is None else errors

    @cached_property
    def cautious_error(self) -> Floats:
        """Return the larger of the formula's and the jackknife's standard error, inflated.

        The formula's is too small where a few units carry much of the estimate.
        """
        scale, influences = self._scaled_influences
        variance = sum(
            jackknife.variance(influence)
            for jackknife, influence in zip(self.jackknives, influences, strict=True)
            if not jackknife.grouped
        )
        error = scale * np.sqrt(variance)
        if self.original.errors is not None or any(each.grouped for each in self.jackknives):
            error = np.fmax(self.error, error)
        return np.asarray(error * np.sqrt(self.inflation))

    @cached_property
    def _scaled_influences(self) -> tuple[Floats, list[Floats]]:
        influences = [jackknife.influences() for jackknife in self.jackknives]
        scale = np.maximum.reduce(list(map(magnitude, influences)))
        scale[scale <= 4 * EPSILON * np.abs(self.estimate)] = np.inf
        for influence in influences:
            influence /= scale
        return scale, influences

    @cached_property
    def _complete(self) -> bool:
        return bool(np.isfinite(self.replicates.values).all())

    def _filled(self, stand_in: Floats | float) -> Floats:
        values = self.replicates.values
        return values if self._complete else np.where(np.isfinite(values), values, stand_in)


def _sliced(value: Any, row: slice) -> Any:
    if isinstance(value, tuple):
        return tuple(None if part is None else part[row] for part in value)
    return value[row]
