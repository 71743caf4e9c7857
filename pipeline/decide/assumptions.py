"""Checks of what the methods assume: a family, no one value that decides, and independence."""

import math

import numpy as np

from ..intervals.catalogue import METHODS
from ..intervals.families import check_censored_fits
from ..intervals.stacks import Stack
from ..model.numerics import dot, finite, frequencies
from ..model.results import Checks, Fit, Influence
from ..model.samples import Sample
from ..summarize.goodness_of_fit import FAMILIES, check_fits
from ..summarize.serial import autocorrelation
from ..summarize.shape import skewness

_DRIVING_SHARE = 0.75  # of the estimate's variance
_FEWEST_TO_JUDGE = 8


def check_assumptions(stack: Stack) -> list[Checks]:
    evidence, count = stack.whole, len(stack.rows)
    question, sample = evidence.question, evidence.sample
    counts = sample.counts if evidence.counted else None
    assumed = {METHODS[name].assumes for name in question.methods or ()}
    assumed.add(question.statistic.assumes)
    families = [family for family in FAMILIES if question.thorough or family in assumed]
    fits: list[tuple[Fit, ...]] = [()] * count
    skews = correlations = np.full(count, np.nan)
    if families and not question.statistic.binary:
        if sample.censored:
            fits = [tuple(check_censored_fits(evidence.family_fits, families))]
        else:
            fits = check_fits(sample.values, families, counts)
        if question.thorough and not sample.censored:
            skews = skewness(evidence.values, frequencies(sample.weights, counts))
    # The order of the rows can show a dependence that neither a design nor their times allow for.
    rows = next(iter(stack.rows.values())).sample
    if evidence.designs[0].summary.independent and rows.counts is None and rows.times is None:
        # Of pairs, both columns must be dependent for the estimate to be much affected.
        first, *others = map(autocorrelation, sample.variables)
        correlations = first
        for second in others:
            correlations = np.where(np.isnan(first) | (abs(first) <= abs(second)), first, second)
    influences = _most_influential(stack) if question.thorough else [None] * count
    skewnesses, neighbours = (map(finite, each.tolist()) for each in (skews, correlations))
    return list(map(Checks, skewnesses, fits, influences, neighbours))


def _most_influential(stack: Stack) -> list[Influence | None]:
    """Find each sample's most influential value, and the estimate without it."""
    evidence, resampled = stack.whole, stack.whole.resampled
    by_row = resampled and all(jackknife.by_row for jackknife in resampled.jackknives)
    if resampled is None or not by_row or evidence.shared or evidence.question.statistic.binary:
        return [None] * len(stack.rows)
    influences, size = np.abs(np.hstack(resampled.influences)), evidence.values.shape[-1]
    shares = (influences.max(axis=-1) ** 2 / dot(influences, influences)).tolist()
    peaks, rests = [], []
    for row, peak in zip(stack.rows.values(), influences.argmax(axis=-1).tolist(), strict=True):
        side, index = (0, peak) if peak < size else (1, peak - size)
        rest = list(row.samples)
        peaks.append((rest[side], index))
        rest[side] = rest[side].take(np.arange(len(rest[side].values)) != index)
        rests.append(rest)
    # The jackknife has these too, but a far outlier costs it their digits.
    stacked = [Sample.stacked(side) for side in zip(*rests, strict=True)]
    without = evidence.resampler.estimate(stacked)[:, 0].tolist()
    return [
        Influence(
            value=sample.columns.get("observed", sample.values).item(index),
            row=None if sample.rows is None else sample.rows.item(index),
            estimate_without=estimate,
            drives=influences.shape[-1] >= _FEWEST_TO_JUDGE and share > _DRIVING_SHARE,
            detected=sample.detected is None or sample.detected.item(index),
            sample=None if sample.names is None else sample.names.item(index),
        )
        if math.isfinite(estimate + share)
        else None
        for (sample, index), estimate, share in zip(peaks, without, shares, strict=True)
    ]
