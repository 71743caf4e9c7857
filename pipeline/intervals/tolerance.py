"""Tolerance limits: confidence limits for a percentile of a normal, gamma or lognormal family."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np
import scipy

from ..model.messages import message
from ..model.results import Family
from ..model.samples import Floats
from .evidence import OUTWARD, Evidence, Limits, first_flaws
from .method import INDEPENDENCE, ONE_SAMPLE, POSITIVE_VALUES, Method

_NEARLY_NORMAL = 2000  # values; SciPy's noncentral t gets slower with the size, and is not needed


def tolerance(family: Family, evidence: Evidence) -> Limits:
    """Give the noncentral t limits: exact without censoring, and with it on effective sizes."""
    question, fit = evidence.question, evidence.family_fits[family]
    probability, size = question.statistic.probability, evidence.samples[0].size
    assert probability is not None
    score = scipy.special.ndtri(probability)
    if evidence.censored:
        sizes = fit.normal.size_for_mean
        factors = tolerance_factors(score + fit.normal.tilt, sizes, fit.freedom, evidence.tail)
    else:
        factors = _exact_factors(float(score), size, evidence.tail)
    limits = fit.back(fit.anchor + factors * fit.sd)
    return Limits(limits, flaws=first_flaws((np.isnan(limits), message("too_few_measured"))))


def fitted_percentile(family: Family, evidence: Evidence) -> Floats:
    fit, score = (
        evidence.family_fits[family],
        scipy.special.ndtri(evidence.question.statistic.probability),
    )
    return fit.back(fit.anchor + (score + fit.normal.tilt) * fit.sd)


def tolerance_factors(score: Floats, size: Floats, freedom: Floats, tail: float) -> Floats:
    """Say how many sample sds from the sample mean the two limits of mean + score × sd lie."""
    root, large = np.sqrt(size), freedom > _NEARLY_NORMAL
    shift = np.where(large, 0, score * root)
    exact = scipy.special.nctdtrit(freedom, shift, np.array([tail, 1 - tail])) / root
    # Taking the sd as normal leaves a quadratic equation.
    spread = scipy.special.ndtri(tail) ** 2
    shrunk, mean = 1 - spread / (2 * freedom), score * (1 + 1 / (4 * freedom))
    reach = np.sqrt(mean**2 - shrunk * (mean**2 - spread / size))
    return np.asarray(np.where(large, (mean + OUTWARD * reach) / shrunk, exact))


@lru_cache(maxsize=256)
def _exact_factors(score: float, size: int, tail: float) -> Floats:
    return tolerance_factors(np.array(score), np.array(size), np.array(size - 1), tail)


def _method(family: Family, rank: float, scale: str, reference: str) -> Method:
    return Method(
        f"{family}_tolerance",
        f"{family.capitalize()} tolerance",
        f"Noncentral t limits for a percentile, from the mean and the sd of the {scale}.",
        merit=f"It suits data that follow a {family} distribution.",
        reference=reference,
        rank=rank,
        limits=partial(tolerance, family),
        suits=lambda statistic: statistic.probability is not None,
        needs=(ONE_SAMPLE, INDEPENDENCE, *([] if family == "normal" else [POSITIVE_VALUES])),
        assumes=family,
    )


_GUIDANCE = "US EPA (2009), Unified Guidance, EPA 530/R-09-007, chapter 17"
METHODS = (
    _method("normal", 4.3, "values", _GUIDANCE),
    _method("lognormal", 4.1, "logarithms", _GUIDANCE),
    _method(
        "gamma", 4.2, "cube roots", "Krishnamoorthy, Mathew and Mukherjee (2008), Technometrics 50"
    ),
)
