"""Which checks one result gets."""

import math
from collections.abc import Sequence

import numpy as np

from ..intervals.catalogue import METHODS
from ..intervals.evidence import Evidence
from ..intervals.families import check_censored_fits
from ..intervals.stacks import Stack
from ..model.numerics import dot, finite, frequencies
from ..model.results import Checks, Family, Fit, Influence
from ..model.samples import Floats, Sample
from ..summarize.checks import FAMILIES, autocorrelation, check_fits
from ..summarize.fits import skewness

_DRIVING_SHARE = 0.75  # of the estimate's variance
_FEWEST_TO_JUDGE = 8


def check_assumptions(stack: Stack) -> list[Checks]:
    evidence, count = stack.whole, len(stack.rows)
    question, sample = evidence.question, evidence.samples[0]
    measured = not (sample.censored or question.statistic.binary)
    counts = sample.counts if evidence.counted else None
    fits: list[tuple[Fit, ...]] = [()] * count
    if not question.statistic.binary and (families := _families(evidence)):
        fits = (
            check_fits(sample.values, families, counts)
            if measured
            else [tuple(check_censored_fits(evidence.family_fits, families))]
        )
    skews = correlations = np.full(count, np.nan)
    if measured and question.thorough:
        skews = skewness(evidence.values, frequencies(sample.weights, counts))
    if _in_order(evidence):
        correlations = _serial_dependence(sample)
    influences = _influences(stack) if question.thorough else [None] * count
    return [
        Checks(finite(skew), fit, influence, finite(correlation) if _in_order(own) else None)
        for own, skew, fit, influence, correlation in zip(
            stack.rows.values(),
            skews.tolist(),
            fits,
            influences,
            correlations.tolist(),
            strict=True,
        )
    ]


def _families(evidence: Evidence) -> tuple[Family, ...]:
    question = evidence.question
    if question.thorough:
        return FAMILIES
    assumed = {METHODS[name].assumes for name in question.methods or ()}
    assumed.add(question.statistic.assumes)
    return tuple(family for family in FAMILIES if family in assumed)


def _in_order(evidence: Evidence) -> bool:
    """Whether the order of the rows could show a dependence that no design allows for."""
    sample = evidence.samples[0]
    return (
        evidence.designs[0].summary.independent and not {"counts", "times"} & sample.columns.keys()
    )


def _serial_dependence(sample: Sample) -> Floats:
    """Of pairs, both columns must be dependent for the estimate to be much affected."""
    first = autocorrelation(sample.values)
    if sample.paired is None:
        return first
    second = autocorrelation(sample.paired)
    return np.where(np.isnan(first) | (np.abs(first) <= np.abs(second)), first, second)


def _influences(stack: Stack) -> Sequence[Influence | None]:
    """Find each sample's most influential value, and the estimate without it."""
    evidence, resampled = stack.whole, stack.whole.resampled
    by_row = resampled and all(jackknife.by_row for jackknife in resampled.jackknives)
    if resampled is None or not by_row or evidence.shared or evidence.question.statistic.binary:
        return [None] * len(stack.rows)
    influences = np.hstack(resampled.influences)
    peaks = np.abs(influences).argmax(axis=-1)
    shares = np.abs(influences).max(axis=-1) ** 2 / dot(influences, influences)
    size = resampled.influences[0].shape[-1]
    places = [(0, peak) if peak < size else (1, peak - size) for peak in peaks.tolist()]
    rest = [list(own.samples) for own in stack.rows.values()]
    for samples, (side, index) in zip(rest, places, strict=True):
        samples[side] = samples[side].take(np.arange(len(samples[side].values)) != index)
    without = evidence.resampler.estimate(
        [Sample.stacked(side) for side in zip(*rest, strict=True)]
    )
    can_judge = influences.shape[-1] >= _FEWEST_TO_JUDGE
    return [
        _influence(own.samples[side], index, estimate, can_judge and share > _DRIVING_SHARE)
        if math.isfinite(estimate + share)
        else None
        for own, (side, index), estimate, share in zip(
            stack.rows.values(), places, without[:, 0].tolist(), shares.tolist(), strict=True
        )
    ]


def _influence(sample: Sample, index: int, estimate_without: float, drives: bool) -> Influence:
    return Influence(
        value=sample.columns.get("observed", sample.values).item(index),
        row=None if sample.rows is None else sample.rows.item(index),
        estimate_without=estimate_without,
        drives=drives,
        detected=sample.detected is None or sample.detected.item(index),
        sample=None if sample.names is None else sample.names.item(index),
    )
