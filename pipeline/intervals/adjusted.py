"""Intervals for an adjusted difference, which start from robust t. See docs/methods.md."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..bootstrap.least_squares import LeastSquares
from ..bootstrap.streams import Stream
from ..bootstrap.two_groups import joined
from ..model.numerics import dot
from ..model.samples import Sample
from ..statistics.contrasts import DIFFERENCE
from ..summarize.fits import skewness
from .binomial import wilson
from .evidence import OUTWARD, Evidence, Limits
from .method import ADJUSTED, RESAMPLES, Method
from .relations import robust_t


def adjusted_t(evidence: Evidence) -> Limits:
    """Move the limits by Johnson's term (1978): all of it outwards, but only half of it inwards."""
    estimate, t = evidence.distribution.estimate, evidence.effective_t
    skew = _skewness(joined(evidence.samples, apart=False))
    shift = OUTWARD * skew * (2 * evidence.z**2 + 1) / 6 / t
    stretch = 1 + np.where(shift > 0, shift, np.fmax(shift, -1) / 2)
    return Limits(estimate + stretch * (robust_t(evidence).values - estimate))


def _skewness(both: Sample) -> float:
    """Give the estimate's, if all units' errors have one shape. A small group cannot show its own.

    It cancels between groups of one size, and within a cluster that holds both.
    """
    fit = LeastSquares(both)
    counts = np.ones(len(fit.shares)) if both.counts is None else both.counts.astype(float)
    parts, errors = fit.shares * fit.basis[-1] / counts, fit.residuals
    variance = dot(counts, parts**2)
    if both.clusters is not None:
        nested = both.clusters + len(counts) * both.columns.get("strata", 0)
        units = np.unique(nested, return_inverse=True)[1]
        errors = np.bincount(units, fit.shares * errors) / np.bincount(units, fit.shares)
        parts, counts = np.bincount(units, counts * parts), np.ones(len(errors))
        variance = max(variance, dot(parts, parts))
    found = skewness(errors[None], counts).item() * dot(counts, parts**3) / variance**1.5
    return float(np.nan_to_num(found).clip(-1, 1))


def adjusted_wilson(evidence: Evidence) -> Limits:
    """Scale the unadjusted score limits by the ratio of the two robust reaches."""
    question, estimate = evidence.question, evidence.distribution.estimate
    samples = tuple(replace(own, values=own.columns["observed"]) for own in evidence.samples)
    plain = replace(
        evidence, question=replace(question, contrast=DIFFERENCE, resamples=0), samples=samples
    ).bootstrapped(Stream(0), True, threads=1)
    own, usual = (
        np.abs(limits - plain.distribution.estimate)
        for limits in (wilson(plain).values, plain.jackknife_t)
    )
    robust = np.abs(robust_t(evidence).values - estimate)
    # Outcomes that the covariates foretell say no more than ones that are all alike.
    alike = evidence.z**2 / (min(sample.size for sample in samples) + evidence.z**2)
    reach = np.maximum(own * np.where(usual > 0, robust / usual, 1), np.minimum(own, alike))
    return Limits(np.clip(estimate + OUTWARD * reach, *question.bounds))


METHODS = (
    Method(
        "adjusted_t",
        "Adjusted t",
        "Robust t, moved for the skewness that groups of unequal size leave in a difference.",
        merit="It allows for groups of unequal size and scatter, and for lopsided data.",
        reference="Robust t, with the term of Johnson (1978), JASA 73",
        rank=4.65,
        limits=adjusted_t,
        suits=lambda statistic: statistic.is_mean,
        needs=(ADJUSTED, RESAMPLES),
        may_be_unbounded=True,
        serial=True,
        adjusts=True,
    ),
    Method(
        "adjusted_wilson",
        "Adjusted Wilson",
        "Wilson's limits for the plain difference, scaled as the adjustment scales its error.",
        merit="It starts from the counts themselves, so it holds even for rare events.",
        reference="bootreport's own variant of Wilson, set out under Methods in its manual",
        rank=2.5,
        limits=adjusted_wilson,
        suits=lambda statistic: statistic.binary,
        needs=(ADJUSTED, RESAMPLES),
        may_be_unbounded=True,
        serial=True,
        adjusts=True,
    ),
)
