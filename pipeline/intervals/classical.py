"""Intervals for a mean from a formula."""

import numpy as np
from scipy import special

from ..summarize.fits import gamma_shape
from .evidence import OUTWARD, Evidence, Limits

_TABULATED_SIZES = np.array([5, 10, 20, 40])


def student_t(evidence: Evidence) -> Limits:
    return Limits(evidence.distribution.estimate + OUTWARD * evidence.t * evidence.error)


def clt(evidence: Evidence) -> Limits:
    return Limits(evidence.distribution.estimate + OUTWARD * evidence.z * evidence.error)


def chebyshev(evidence: Evidence) -> Limits:
    reach = np.sqrt(1 / evidence.tail - 1)
    return Limits(evidence.distribution.estimate + OUTWARD * reach * evidence.error)


def gamma(evidence: Evidence) -> Limits:
    return _gamma(evidence, evidence.tail)


def gamma_adjusted(evidence: Evidence) -> Limits:
    return _gamma(evidence, adjusted_tail(evidence.tail, evidence.values.shape[-1]))


def adjusted_tail(tail: float, size: int) -> float:
    """Give Grice and Bain's adjusted level, read from their table as ProUCL reads it.

    The table holds, to four places, the normal tail beyond t * sqrt(n / (n - 1)).
    """
    sizes = np.append(_TABULATED_SIZES, size)
    *exact, own = special.ndtr(special.stdtrit(sizes - 1, tail) * np.sqrt(sizes / (sizes - 1)))
    table = np.where(np.array(exact) > 0.0009, np.round(exact, 4), exact)
    if size < _TABULATED_SIZES[0]:
        return float(own)
    if size > _TABULATED_SIZES[-1]:
        return float(tail - (tail - table[-1]) * _TABULATED_SIZES[-1] / size)
    return float(np.interp(size, _TABULATED_SIZES, table))


def _gamma(evidence: Evidence, tail: float) -> Limits:
    values = evidence.values
    size = values.shape[-1]
    shape = ((size - 3) * gamma_shape(values) + 2 / 3)[:, None]  # of the sum, less its bias
    cuts = np.hstack([special.gammainccinv(shape, tail), special.gammaincinv(shape, tail)])
    return Limits(evidence.distribution.estimate * (shape / cuts))
