"""The standard error of a least squares coefficient, and its degrees of freedom.

For independent rows these are HC2 and Bell and McCaffrey's (2002). A cluster is treated as a row
is, with one leverage for the whole of it; strata are centred, as in a survey's linearisation.
"""

from __future__ import annotations

import numpy as np
import scipy

from ..model.numerics import dot, magnitude
from ..model.samples import Floats
from .designs import Design, Pool
from .least_squares import LeastSquares

_NOTHING = 1e-9  # of a variance


class Sandwich:
    """Arrays run over the design's units."""

    def __init__(self, fit: LeastSquares, design: Design) -> None:
        self._design, units = design, Pool(0, design.distinct_units, 0)
        self._counts = np.ones(units.last) if design.unit_counts is None else design.unit_counts
        self._scale = magnitude(fit.residuals) * fit.gain / design.size
        group, residuals = fit.basis[-1], fit.residuals / magnitude(fit.residuals)
        # What each unit adds to the coefficient, and the variance of that under even scatter.
        self._scores, self._variances = design.fold(
            lambda rows: np.array([group * residuals, group * group]), units
        )
        self._fitted = _loadings(fit, design)
        self._lost = self._fitted.power(2).sum(axis=1)  # of that variance, to the fit
        self._corrections = _corrections(self._variances, self._lost)

    @property
    def shifts(self) -> Floats:
        """Give how far each unit moves the coefficient. For a row that is exact."""
        return np.asarray(self._scale * self._scores * self._corrections)

    @property
    def freedom(self) -> float:
        """Give Satterthwaite's degrees of freedom, or zero if one unit alone sets the result."""
        if np.isinf(self._corrections).any():
            return 0.0
        weights = self._counts * self._corrections
        own = self._corrections * self._variances * (self._variances - 2 * self._lost)
        scaled = self._fitted.T * np.sqrt(weights)
        # Either product has the same sum of squares, so take the smaller.
        shared = scaled @ scaled.T if scaled.shape[0] < scaled.shape[1] else scaled.T @ scaled
        total = dot(self._counts, self._variances)
        return float(total**2 / (dot(weights, own) + shared.power(2).sum()))

    def error(self, stratified: bool) -> float:
        if stratified:
            variance = self._within_strata()
        else:
            variance = dot(self._counts * self._corrections, self._scores**2).item()
        return float((self._scale * np.sqrt(variance)).item())

    def _within_strata(self) -> float:
        """A stratum of one unit is not centred, so that its variance is not lost."""
        pools = self._design.strata
        draws = np.array([pool.draws for pool in pools])
        stratum = np.arange(len(pools)).repeat([pool.units for pool in pools])
        part, factor = (draws > 1) / draws, draws / np.maximum(draws - 1, 1)
        averaging = scipy.sparse.csr_array(
            (part[stratum] * self._counts, (stratum, np.arange(len(stratum))))
        )
        mean, centres = averaging @ self._scores, averaging @ self._fitted
        cells = self._fitted.tocoo()
        crossed = np.bincount(
            cells.row, cells.data * centres[stratum[cells.row], cells.col], len(stratum)
        )
        lost = self._lost - 2 * crossed + centres.power(2).sum(axis=1)[stratum]
        variances = self._variances * (1 - 2 * part[stratum])
        variances += (part * (averaging @ self._variances))[stratum]
        weights = self._counts * factor[stratum] * _corrections(variances, lost)
        absent = dot(self._design.absent * factor, mean**2)
        return float(dot(weights, (self._scores - mean[stratum]) ** 2) + absent)


def _loadings(fit: LeastSquares, design: Design) -> scipy.sparse.csr_array:
    """Give each unit's part in the coefficient along each direction that was fitted."""
    rows, sparse = np.arange(design.rows), scipy.sparse
    absorbed = sparse.csr_array((fit.level_shares[fit.levels] ** -0.5, (rows, fit.levels)))
    directions = sparse.hstack([absorbed, sparse.csr_array(np.transpose(fit.basis))], "csr")
    parts = fit.basis[-1] * fit.shares * np.sqrt(design.size)
    if design.unit_counts is not None:
        parts /= design.unit_counts
    edges = np.arange(design.rows + 1) if design.edges is None else design.edges
    return sparse.csr_array((parts, rows, edges)) @ directions


def _corrections(variances: Floats, lost: Floats) -> Floats:
    """Give 1 / (1 - leverage), and zero for a unit that has no say."""
    left = np.where(variances - lost > _NOTHING * variances, variances - lost, 0)
    return np.where(variances > _NOTHING**2, variances / left, 0)
