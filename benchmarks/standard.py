"""The standard interval for each statistic: what R's usual function gives, or else BCa."""

import numpy as np
from scipy import stats

from bootreport.intervals.catalogue import METHODS
from bootreport.intervals.evidence import OUTWARD, Evidence
from bootreport.statistics.definitions import LINEAR


def standard_limits(evidence: Evidence) -> np.ndarray:
    """Give both limits for each sample of a stack. None of them allows for dependence in time."""
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    if statistic.binary and not contrast and evidence.independent:
        events, size = evidence.values.sum(axis=-1, keepdims=True), evidence.values.shape[-1]
        lower = stats.beta.ppf(evidence.tail, events, size - events + 1)
        upper = stats.beta.isf(evidence.tail, events + 1, size - events)
        return np.hstack([np.nan_to_num(lower), np.nan_to_num(upper, nan=1)])
    if evidence.censored and statistic.probability:
        return METHODS["order_statistic"].limits(evidence).values
    if evidence.resampled is None:
        return np.full((len(evidence.values), 2), np.nan)
    if evidence.independent and (found := _normal_theory(evidence)) is not None:
        return found
    if evidence.resampled.original.errors is None or statistic.name == "cv":
        return METHODS["bca"].limits(evidence).values
    # Student's, Welch's or Yuen's interval, or the delta method as the survey package has it.
    estimate, distribution = evidence.estimate, evidence.distribution
    shift = OUTWARD * evidence.t_for(distribution.freedom) * distribution.error
    # What may be negative has no logarithm.
    scale = LINEAR if contrast and statistic.no_effect == 0 else evidence.question.scale
    scaled = scale.back(scale.forward(estimate) + shift * scale.derivative(estimate))
    return np.where(np.isnan(scaled), estimate + shift, scaled)


def _normal_theory(evidence: Evidence) -> np.ndarray | None:
    """Give the limits of `var.test`, `cor.test` and `lm`, the chi-square ones, or Hedges'."""
    question, estimate = evidence.question, evidence.distribution.estimate
    sizes = np.array([sample.size for sample in evidence.samples])
    tails = np.array([1 - evidence.tail, evidence.tail])
    power = 0.5 if question.statistic.name == "sd" else 1
    match question.statistic.name, question.contrast and question.contrast.name:
        case "sd" | "variance", None:
            return estimate * ((sizes - 1) / stats.chi2.ppf(tails, sizes - 1)) ** power
        case "sd" | "variance", "ratio":
            return estimate / stats.f.ppf(tails, *(sizes - 1)) ** power
        case "correlation" | "spearman", None:
            return np.tanh(np.arctanh(estimate) + OUTWARD * evidence.z / np.sqrt(sizes - 3))
        case "slope", None:
            fit = stats.linregress(
                np.atleast_2d(evidence.samples[0].second), evidence.values, axis=-1
            )
            return estimate + OUTWARD * evidence.t_for(sizes - 2) * fit.stderr[:, None]
        case _, "hedges_g":
            error = np.sqrt((1 / sizes).sum() + estimate**2 / (2 * sizes.sum()))
            return estimate + OUTWARD * evidence.z * error
    return None
