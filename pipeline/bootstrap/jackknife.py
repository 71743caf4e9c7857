"""The statistic without each unit in turn, and what that says of each unit's influence."""

from typing import NamedTuple

import numpy as np

from ..model.samples import Floats, Ints


class Jackknife(NamedTuple):
    values: Floats  # a row for each sample, and a column for each unit
    strata: Ints | None = None  # where each stratum starts, if there are several
    counts: Ints | None = None  # how many equal units each column stands for
    by_row: bool = False  # column i leaves out row i and nothing else
    grouped: bool = False  # a column leaves out a random group of units, which is rougher

    @property
    def size(self) -> int:
        return self.values.shape[-1] if self.counts is None else int(self.counts.sum())

    def total(self, terms: Floats) -> Floats:
        """Sum a term for each unit."""
        weighted = terms if self.counts is None else terms * self.counts
        return np.asarray(weighted.sum(axis=-1, keepdims=True))

    def influences(self) -> Floats:
        """Centre the values within each stratum. A unit that cannot be left out has none."""
        values = self.values
        if not (finite := np.isfinite(values)).all():
            usual = np.where(finite, values, 0).sum(axis=-1) / np.maximum(finite.sum(axis=-1), 1)
            values = np.where(finite, values, usual[:, None])
        influences = values[:, :1] - values
        influences -= self._stratum_sums(influences) / self._stratum_sizes()
        influences *= 1 - 1 / self.size
        return influences

    def variance(self, influences: Floats) -> Floats:
        sizes = self._stratum_sizes()
        return self.total(influences**2 * (sizes / np.maximum(sizes - 1, 1)))

    def _stratum_sizes(self) -> Floats | int:
        if self.strata is None:
            return self.size
        return self._stratum_sums(np.ones(self.values.shape[-1]))

    def _stratum_sums(self, terms: Floats) -> Floats:
        """Return, for each unit, the sum over its stratum."""
        if self.strata is None:
            return self.total(terms)
        sums = np.add.reduceat(
            terms if self.counts is None else terms * self.counts, self.strata, -1
        )
        return np.asarray(sums.repeat(np.diff(self.strata, append=terms.shape[-1]), axis=-1))
