"""What the reader of an interval should know about the data behind it."""

import math
from collections.abc import Iterator

import numpy as np

from ..intervals.evidence import Evidence
from ..intervals.order import extrapolates, shortfall
from ..model.messages import Note, note
from ..model.numerics import frequencies, mean_and_sd
from ..model.results import Checks
from .censoring import censoring_cautions

_SMALL = 10


def cautions(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    yield from _about_size(evidence)
    yield from _about_resampling(evidence)
    yield from _about_shape(evidence, checks)
    yield from _about_order(evidence, checks)
    yield from censoring_cautions(evidence)


def _about_size(evidence: Evidence) -> Iterator[Note]:
    question, scheme = evidence.question, evidence.designs[0].summary.scheme
    size = min(sample.size for sample in evidence.samples)
    count, unit = size, "value"
    if scheme in ("cluster", "block"):
        count, unit = min(design.units for design in evidence.designs), scheme
    if count < _SMALL:
        yield note("small_sample", count=count, unit=unit, compared=len(evidence.designs) > 1)
    if (short := shortfall(evidence)) is None:
        return
    label = question.statistic.label
    if extrapolates(evidence) or question.statistic.probability is None:
        yield note("quantile_beyond_sample", label=label, needed=short.needed, count=short.size)
    else:
        compared = question.contrast is not None
        unit = "time" if evidence.designs[0].summary.serial else unit
        yield note(
            "percentile_not_bounded", label=label, compared=compared, unit=unit, **short._asdict()
        )


def _about_resampling(evidence: Evidence) -> Iterator[Note]:
    if (resampled := evidence.resampled) is None:
        return
    total = evidence.question.resamples
    if undefined := total - resampled.defined.item():
        # The limits of an adjusted difference are not read from the resamples.
        serious = undefined > 0.1 * evidence.tail * total and not evidence.samples[0].adjustable
        yield note("undefined_replicates", caution=serious, count=undefined, total=total)
    if evidence.question.statistic.user_defined and (
        resampled.estimate.item() in resampled.ordered[0, [0, resampled.defined.item() - 1]]
    ):
        yield note("extreme_statistic")
    if _denominator_may_be_zero(evidence):
        yield note("unstable_ratio")
    if resampled.design.strata and (alone := _strata_of_one(evidence)):
        yield note("single_unit_strata", count=alone)


def _denominator_may_be_zero(evidence: Evidence) -> bool:
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    if contrast and contrast.relative and evidence.distribution.sides:
        baseline = evidence.distribution.sides[1]
        crossed = baseline.replicates.values * np.sign(baseline.estimate) <= 0
        return bool(crossed.mean() > evidence.tail) and not statistic.binary
    if statistic.denominator is None or evidence.paired_outcomes:
        return False
    sample = evidence.samples[0]
    denominator = statistic.denominator(sample)
    if denominator.min() > 0 or denominator.max() < 0:
        return False
    mean, sd = mean_and_sd(denominator, frequencies(sample.weights, sample.counts))
    return bool(abs(mean) < evidence.z * sd / math.sqrt(sample.size))


def _strata_of_one(evidence: Evidence) -> int:
    return sum(pool.draws == 1 for design in evidence.designs for pool in design.strata)


def _about_shape(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    statistic = evidence.question.statistic
    assumed = statistic.assumes == "lognormal"
    if assumed or statistic.is_plain_mean:
        for fit in checks.fits:
            if fit.family == "lognormal" and fit.rejected:
                yield note("not_lognormal", caution=assumed, p_value=fit.p_value, assumed=assumed)
    if (influence := checks.influence) and influence.drives:
        yield note(
            "influential_value", label=statistic.label, row=influence.row, sample=influence.sample
        )


def _about_order(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    correlation, size = checks.autocorrelation, evidence.samples[0].size
    if correlation is not None and abs(correlation) >= max(0.1, 2.6 / math.sqrt(size)):
        yield note("autocorrelation", caution=correlation > 0, correlation=correlation)
