"""The least squares fit of two groups' values on the group and on covariates."""

import numpy as np

from ..model.numerics import dot, frequencies, standardise
from ..model.samples import Floats, Ints, Sample

_FEW_LABELS = 5  # are quicker as columns of zeros and ones
_COLLINEAR = 1e-7  # the share of a column's length under which nothing is left of it, as in R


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
