"""Checks of what the methods assume, and what the reader should know about the data."""

import math
from collections.abc import Iterator

import numpy as np

from ..intervals.catalogue import METHODS
from ..intervals.evidence import Evidence
from ..intervals.families import check_censored_fits
from ..intervals.order_statistics import extrapolates, shortfall
from ..intervals.stacks import Stack
from ..model.messages import Note, note
from ..model.numerics import dot, finite, frequencies, mean_and_sd
from ..model.results import Checks, Fit, Influence
from ..model.samples import Sample
from ..summarize.goodness_of_fit import FAMILIES, check_fits
from ..summarize.serial import autocorrelation
from ..summarize.skewness import skewness

_SMALL = 10  # values, clusters or blocks
_DRIVING_SHARE = 0.75  # of the estimate's variance
_FEWEST_TO_JUDGE = 8  # whether one value drives the estimate


def check_assumptions(stack: Stack) -> list[Checks]:
    evidence, count = stack.whole, len(stack.rows)
    question, sample = evidence.question, evidence.sample
    counts = sample.counts if evidence.has_counts else None
    assumed = {METHODS[name].assumes for name in question.methods or ()}
    assumed.add(question.statistic.assumes)
    families = [family for family in FAMILIES if question.thorough or family in assumed]
    fits: list[tuple[Fit, ...]] = [()] * count
    skews = correlations = np.full(count, np.nan)
    if families and not evidence.binomial:
        if sample.censored:
            fits = [tuple(check_censored_fits(evidence.family_fits, families))]
        else:
            fits = check_fits(sample.values, families, counts)
        if question.thorough and not sample.censored:
            skews = skewness(evidence.values, frequencies(sample.weights, counts))
    # The order of the rows can show a dependence that neither a design nor their times allow for.
    first = next(iter(stack.rows.values())).sample  # a stack keeps no times
    if evidence.designs[0].summary.independent and first.counts is None and first.times is None:
        correlations = autocorrelation(*sample.variables)
        if sample.paired is not None:  # the estimate suffers only if both columns are dependent
            correlations = correlations[None, abs(correlations).argmin()]
    influences = _most_influential(stack) if question.thorough else [None] * count
    rows = zip(skews.tolist(), fits, influences, correlations.tolist(), strict=True)
    return [Checks(finite(skew), fit, influence, finite(r)) for skew, fit, influence, r in rows]


def _most_influential(stack: Stack) -> list[Influence | None]:
    """Find each sample's most influential value, and the estimate without it."""
    evidence, resampled = stack.whole, stack.whole.resampled
    by_row = resampled and all(jackknife.by_row for jackknife in resampled.jackknives)
    if resampled is None or not by_row or evidence.drawn_together or evidence.binomial:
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
    without = evidence.question.estimate(stacked)[:, 0].tolist()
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


def cautions(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    yield from _about_size(evidence)
    yield from _about_resampling(evidence)
    yield from _about_checks(evidence, checks)
    yield from about_censoring(evidence)


def about_censoring(evidence: Evidence) -> Iterator[Note]:
    if not evidence.censored:
        return
    statistic, samples = evidence.question.statistic, evidence.samples
    over = any(sample.overrange is not None for sample in samples)
    if statistic.binary:
        unknown = sum(sample.count(sample.censoring != 0) for sample in samples)
        yield note("unknown_outcomes", count=unknown, total=sum(each.size for each in samples))
        return
    if any(each.count(each.censoring < 0) > each.size / 2 for each in samples):
        yield note("many_nondetects")
    if over and statistic.is_mean:
        yield note("overrange_mean")
    if statistic.logarithmic:
        code = "lognormal_tails" if evidence.resampled else "median_for_geometric_mean"
        yield note(code, caution=over)


def _about_size(evidence: Evidence) -> Iterator[Note]:
    question, scheme = evidence.question, evidence.designs[0].summary.scheme
    count, unit = min(sample.size for sample in evidence.samples), "value"
    if scheme in ("cluster", "block"):
        count, unit = min(design.units for design in evidence.designs), scheme
    if count < _SMALL:
        yield note("small_sample", unit=unit)
    if (short := shortfall(evidence)) is None:
        return
    label = question.statistic.label
    if extrapolates(evidence) or question.statistic.probability is None:
        yield note("quantile_beyond_sample", label=label, needed=short.needed, count=short.size)
    else:
        facts = short._asdict() | {"label": label, "unit": "time" if evidence.serial else unit}
        yield Note("percentile_not_bounded", values=facts | {"compared": bool(question.contrast)})


def _about_resampling(evidence: Evidence) -> Iterator[Note]:
    if (resampled := evidence.resampled) is None:
        return
    total = evidence.question.resamples
    if undefined := total - resampled.defined.item():
        # The limits of an adjusted difference are not read from the resamples.
        serious = undefined > 0.1 * evidence.tail * total and not evidence.sample.adjustable
        yield note("undefined_replicates", caution=serious, count=undefined, total=total)
    extremes = resampled.ordered.item(0), resampled.ordered.item(total - undefined - 1)
    if evidence.question.statistic.user_defined and resampled.estimate.item() in extremes:
        yield note("extreme_statistic")
    if _denominator_may_be_zero(evidence):
        yield note("unstable_ratio")
    alone = any(stratum.draws == 1 for design in evidence.designs for stratum in design.strata)
    if resampled.design.strata and alone:
        yield note("single_unit_strata")


def _denominator_may_be_zero(evidence: Evidence) -> bool:
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    if contrast and contrast.relative and evidence.distribution.sides:
        baseline = evidence.distribution.sides[1]
        crossed = baseline.replicates.values * np.sign(baseline.estimate) <= 0
        if crossed.mean() > evidence.tail and not statistic.binary:
            return True
    if statistic.denominator is None or evidence.paired_outcomes:
        return False
    for sample in evidence.samples:
        denominator = statistic.denominator(sample)
        if denominator.min() <= 0 <= denominator.max():
            mean, sd = mean_and_sd(denominator, frequencies(sample.weights, sample.counts))
            if abs(mean) < evidence.z * sd / math.sqrt(sample.size):
                return True
    return False


def _about_checks(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    statistic = evidence.question.statistic
    assumed = statistic.assumes == "lognormal"
    if assumed or statistic.is_plain_mean:
        for fit in checks.fits:
            if fit.family == "lognormal" and fit.rejected:
                yield note("not_lognormal", caution=assumed, p_value=fit.p_value, assumed=assumed)
    if (influence := checks.influence) and influence.drives:
        row, sample = influence.row, influence.sample
        yield note("influential_value", label=statistic.label, row=row, sample=sample)
    correlation, size = checks.autocorrelation, evidence.sample.size
    if correlation is not None and abs(correlation) >= max(0.1, 2.6 / math.sqrt(size)):
        yield note("autocorrelation", caution=correlation > 0, correlation=correlation)
