"""The standard error of a least squares coefficient, and its degrees of freedom.

For independent rows these are HC2 and Bell and McCaffrey's (2002). A cluster is treated as a row
is, with one leverage for the whole of it; strata are centred, as in a survey's linearisation.
"""

from typing import Any

import numpy as np
import scipy

from ..model.numerics import dot
from ..model.samples import Floats
from .designs import Design

_NOTHING = 1e-9  # of a variance


class Sandwich:
    """Arrays run over the units, and may have a leading axis for a stack of samples."""

    def __init__(self, scores: Floats, variances: Floats, loadings: Any, counts: Floats) -> None:
        """Take the parts of a fit.

        `scores` are what the units add to the coefficient, and `variances` the variances of those
        under even scatter. `loadings`, dense or sparse, has a further axis for the orthonormal
        directions that were fitted; its squares are what the fit takes out of those variances.
        `counts` say how often each unit occurs.
        """
        self._scores, self._variances, self._counts = scores, variances, counts
        self._loadings, self._lost = loadings, (loadings**2).sum(axis=-1)
        self._corrections = _corrections(variances, self._lost)

    @property
    def shifts(self) -> Floats:
        """Return how far each unit moves the coefficient. For a row that is exact."""
        return self._scores * self._corrections

    @property
    def error(self) -> Floats:
        return np.sqrt(dot(self._counts * self._corrections, self._scores**2))

    @property
    def freedom(self) -> Floats:
        """Return Satterthwaite's degrees of freedom, or zero if one unit alone sets the result."""
        weights = self._counts * self._corrections
        diagonal = self._corrections * self._variances * (self._variances - 2 * self._lost)
        scaled = self._loadings * np.sqrt(weights)[..., None]
        if isinstance(scaled, np.ndarray):
            shared = ((scaled.mT @ scaled) ** 2).sum(axis=(-2, -1))
        else:  # either product has the same sum of squares, so take the smaller
            wide = scaled.shape[0] < scaled.shape[1]
            shared = ((scaled @ scaled.T if wide else scaled.T @ scaled) ** 2).sum()
        freedom = dot(self._counts, self._variances) ** 2 / (dot(weights, diagonal) + shared)
        return np.where(np.isinf(self._corrections).any(axis=-1), 0.0, freedom)

    def stratified_error(self, design: Design) -> Floats:
        """Centre the scores in each stratum, except in one of a single unit, which would vanish."""
        draws = np.array([each.draws for each in design.strata])
        stratum = np.arange(len(draws)).repeat([each.units for each in design.strata])
        part, factor = (draws > 1) / draws, draws / np.maximum(draws - 1, 1)
        averaging = scipy.sparse.csr_array(
            (part[stratum] * self._counts, (stratum, np.arange(len(stratum))))
        )
        mean, centres = averaging @ self._scores, averaging @ self._loadings
        cells = self._loadings.tocoo()
        crossed = np.bincount(
            cells.row, cells.data * centres[stratum[cells.row], cells.col], len(stratum)
        )
        lost = self._lost - 2 * crossed + (centres**2).sum(axis=1)[stratum]
        variances = self._variances * (1 - 2 * part[stratum])
        variances += (part * (averaging @ self._variances))[stratum]
        weights = self._counts * factor[stratum] * _corrections(variances, lost)
        absent = dot(factor * design.absent, mean**2)
        return np.sqrt(dot(weights, (self._scores - mean[stratum]) ** 2) + absent)


def _corrections(variances: Floats, lost: Floats) -> Floats:
    """Return 1 / (1 - leverage), and zero for a unit that does not affect the coefficient."""
    left = np.where(variances - lost > _NOTHING * variances, variances - lost, 0)
    return np.where(variances > _NOTHING**2, variances / left, 0)
