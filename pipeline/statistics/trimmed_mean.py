"""The mean without the most extreme values at each end."""

from functools import lru_cache

import numpy as np
import scipy

from ..bootstrap.compiled import Kernel
from ..bootstrap.designs import Design
from ..bootstrap.estimator import Estimates, Estimator
from ..bootstrap.formula import CANCELLED
from ..model.numerics import Indices, standardise
from ..model.samples import Floats, Ints
from .definitions import Statistic

USUAL_TRIM = 0.1


class _TrimmedMean(Estimator):
    def __init__(self, values: Floats, design: Design, trim: float) -> None:
        super().__init__(design)
        self._trim = trim
        self._centre, self._scale, small = standardise(values)
        self._order = small.argsort().astype(np.uint32)
        self._ordered = np.take_along_axis(small, self._order, axis=-1)
        if design.independent:
            self.freedom = max(1, design.size - 2 * int(trim * design.size + 1e-9) - 1)

    def weighted(self, counts: Ints) -> Estimates:
        means, errors = _trimmed_means(self._ordered, self._order, counts, self._trim, CANCELLED)
        means = self._centre + self._scale * means
        return Estimates(means, self._scale * errors if self.design.independent else None)


@Kernel
def _trimmed_means(
    ordered: Floats, order: Indices, counts: Ints, trim: float, cancelled: float
) -> tuple[Floats, Floats]:
    """Return each resample's trimmed mean, and Yuen's error from the winsorised values."""
    means = np.empty((len(ordered), len(counts)))
    errors = np.empty_like(means)
    for resample in range(len(counts)):
        held = counts[resample]
        size = held.sum()
        cut = int(trim * size + 1e-9)
        kept = size - 2 * cut
        for sample in range(len(ordered)):
            values, rows = ordered[sample], order[sample]
            low, high = 0, len(rows) - 1
            below, above = held[rows[low]], held[rows[high]]
            while below <= cut and low < high:
                low += 1
                below += held[rows[low]]
            while above <= cut and high > low:
                high -= 1
                above += held[rows[high]]
            # Measured from the lowest value kept, to which all below it are winsorised.
            width = values[high] - values[low]
            total, squares = above * width, above * width * width
            for position in range(low + 1, high):
                step = values[np.uint32(position)] - values[low]
                weighted = held[rows[np.uint32(position)]] * step
                total += weighted
                squares += weighted * step
            scatter = squares - total * total / size
            scatter *= scatter > cancelled * squares
            means[sample, resample] = values[low] + (total - cut * width) / kept
            errors[sample, resample] = np.sqrt(scatter / (kept * max(kept - 1.0, 1.0)))
    return means, errors


@lru_cache(maxsize=16)
def trimmed_mean(trim: float) -> Statistic:
    return Statistic(
        "trimmed_mean",
        f"{100 * trim:.10g}% trimmed mean",
        "the mean of the values left when the lowest and the highest are set aside",
        lambda sample, design, studentized: _TrimmedMean(sample.values, design, trim),
        lambda x, axis: scipy.stats.trim_mean(x, trim, axis),
        error_formula="independent values",
        locates=True,
        robust=trim > 0,
        cost=(60, 0.8),
    )


TRIMMED_MEAN = trimmed_mean(USUAL_TRIM)
DEFINITIONS = (TRIMMED_MEAN,)
