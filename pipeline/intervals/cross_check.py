"""The same intervals from scipy.stats.bootstrap, with its own draws and its own formulas."""

import math
import warnings
from functools import partial

import numpy as np
import scipy

from ..bootstrap.streams import Stream
from ..model.results import Interval, PeerInterval
from .evidence import Evidence

_METHODS = {"percentile": "percentile", "basic": "basic", "bca": "BCa"}
_LARGEST_FOR_BCA = 5000  # SciPy's jackknife is quadratic
_DRAWS = 400_000
_FEWEST_RESAMPLES = 1999
_TOLERATED_ERRORS = {"percentile": 4, "basic": 4, "bca": 6}  # BCa's bias term adds its own


def cross_check(
    evidence: Evidence, intervals: dict[str, Interval], stream: Stream
) -> dict[str, PeerInterval]:
    """Compare where SciPy can do the same job: independent values, all of them detected."""
    question, samples = evidence.question, evidence.samples
    form, contrast = question.statistic.scipy_form, question.contrast
    paired = samples[0].paired is not None
    plain = all(sample.counts is None and not sample.adjustable for sample in samples)
    if not (form and plain and evidence.independent) or evidence.censored or (paired and contrast):
        return {}
    statistic = contrast.scipy_form(form) if contrast else form
    data = [column for sample in samples for column in sample.variables]
    size = sum(len(sample.values) for sample in samples)
    resamples = min(
        question.resamples, max(_DRAWS // size, _FEWEST_RESAMPLES, int(20 / question.tail))
    )
    run = partial(
        scipy.stats.bootstrap,
        data,
        lambda *columns, axis: statistic(*columns, axis=axis),
        paired=paired,
        confidence_level=1 - 2 * question.tail,
        batch=max(1, 2**17 // size),
        rng=stream.generator(),
    )
    found, drawn = {}, None
    for name, method in _METHODS.items():
        if name not in intervals or (name == "bca" and size > _LARGEST_FOR_BCA):
            continue
        with warnings.catch_warnings(action="ignore"):
            drawn = run(
                method=method, n_resamples=0 if drawn else resamples, bootstrap_result=drawn
            )
        found[name] = _compare(
            name, intervals[name], drawn.confidence_interval, resamples, evidence
        )
    return found


def _compare(
    name: str, ours: Interval, theirs: tuple[float, float], resamples: int, evidence: Evidence
) -> PeerInterval:
    asked = evidence.question.limit_indices
    lower, upper = (
        float(limit) if index in asked and math.isfinite(limit) else None
        for index, limit in enumerate(theirs)
    )
    if not all(math.isfinite(theirs[index] + ours.bounds[index]) for index in asked):
        return PeerInterval(lower, upper, None)
    distribution = evidence.distribution
    count = distribution.defined.item()
    ordered, estimate = distribution.ordered[0, :count], distribution.estimate.item()
    agrees = True
    for index in asked:
        # Count the replicates between the two limits: unlike their distance, that suits ties too.
        pair = np.array([theirs[index], ours.bounds[index]])
        low, high = np.sort(2 * estimate - pair if name == "basic" else pair)
        rounding = distribution.rounding.item()
        start, stop = ordered.searchsorted([low + rounding, high - rounding]) / count
        share = max(min(stop, 1 - start), evidence.tail)
        error = math.sqrt(share * (1 - share) * (1 / count + 1 / resamples))
        agrees &= bool(stop - start <= _TOLERATED_ERRORS[name] * error)
    return PeerInterval(lower, upper, agrees)
