"""The same intervals from scipy.stats.bootstrap, with its own draws and its own formulas."""

import warnings

import numpy as np
import scipy

from ..bootstrap.streams import Stream
from ..model.numerics import finite
from ..model.results import Interval, PeerInterval
from .evidence import Evidence

_TOLERATED_ERRORS = {"percentile": 4, "basic": 4, "bca": 6}  # BCa's bias term adds its own
_LARGEST_FOR_BCA = 5000  # SciPy's jackknife is quadratic
_DRAWS, _FEWEST_RESAMPLES = 400_000, 1999


def cross_check(
    evidence: Evidence, intervals: dict[str, Interval], stream: Stream
) -> dict[str, PeerInterval]:
    """Compare where SciPy can do the same job: independent values, all of them detected."""
    question, samples = evidence.question, evidence.samples
    form, contrast = question.statistic.scipy_form, question.contrast
    paired = evidence.sample.paired is not None
    plain = all(sample.counts is None and not sample.adjustable for sample in samples)
    if not (form and plain and evidence.independent) or evidence.censored or (paired and contrast):
        return {}
    statistic = contrast.scipy_form(form) if contrast else form
    size = sum(sample.size for sample in samples)
    enough = max(_DRAWS // size, _FEWEST_RESAMPLES, int(20 / question.tail))
    resamples, found, drawn = min(question.resamples, enough), {}, None
    for name, tolerated in _TOLERATED_ERRORS.items():
        if name not in intervals or (name == "bca" and size > _LARGEST_FOR_BCA):
            continue
        with warnings.catch_warnings(action="ignore"):
            drawn = scipy.stats.bootstrap(
                [column for sample in samples for column in sample.variables],
                lambda *columns, axis: statistic(*columns, axis=axis),
                paired=paired,
                confidence_level=1 - 2 * question.tail,
                batch=max(1, 2**17 // size),
                method=name,
                n_resamples=0 if drawn else resamples,
                bootstrap_result=drawn,
                rng=stream.generator(),
            )
        theirs, wanted = [*map(float, drawn.confidence_interval)], question.limit_indices
        pairs = np.array([theirs, intervals[name].bounds]).T[wanted]
        agrees = None
        if np.isfinite(pairs).all():
            pairs = 2 * evidence.estimate - pairs if name == "basic" else pairs
            agrees = all(_errors_apart(evidence, pair, resamples) <= tolerated for pair in pairs)
        lower, upper = (finite(theirs[at]) if at in wanted else None for at in (0, 1))
        found[name] = PeerInterval(lower, upper, agrees)
    return found


def _errors_apart(evidence: Evidence, limits: np.ndarray, resamples: int) -> float:
    """Count the replicates between two limits, in Monte Carlo errors. That suits ties too."""
    distribution = evidence.distribution
    count, rounding = distribution.defined.item(), distribution.rounding.item()
    ends = limits.min() + rounding, limits.max() - rounding
    start, stop = distribution.ordered[0, :count].searchsorted(ends) / count
    share = max(min(stop, 1 - start), evidence.tail)
    return float((stop - start) / np.sqrt(share * (1 - share) * (1 / count + 1 / resamples)))
