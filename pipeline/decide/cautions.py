"""What the reader of an interval should know about the data behind it."""

import math
from collections.abc import Iterator

import numpy as np

from ..intervals.evidence import Evidence
from ..intervals.order import extrapolates, shortfall
from ..model.messages import Note, note
from ..model.numerics import frequencies, mean_and_sd
from ..model.results import Checks
from ..summarize.censored import sides_of

_SMALL = 10
_MANY_CENSORED = 0.5


def cautions(evidence: Evidence, checks: Checks) -> Iterator[Note]:
    yield from _about_size(evidence)
    yield from _about_resampling(evidence)
    yield from _about_checks(evidence, checks)
    yield from about_censoring(evidence)


def about_censoring(evidence: Evidence) -> Iterator[Note]:
    if not evidence.censored:
        return
    statistic, sizes = evidence.question.statistic, [sample.size for sample in evidence.samples]
    counts = np.array(
        [[s.count(sides_of(s) == side) for s in evidence.samples] for side in (-1, 1)]
    )
    if statistic.binary:
        yield note("unknown_outcomes", count=int(counts.sum()), total=sum(sizes))
        return
    under, over = (counts / sizes).max(axis=-1).tolist()
    if under > _MANY_CENSORED:
        yield note("many_nondetects")
    if over and statistic.is_mean:
        yield note("overrange_mean")
    if statistic.logarithmic:
        code = "lognormal_tails" if evidence.resampled else "median_for_geometric_mean"
        yield note(code, caution=bool(over))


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
    alone = any(pool.draws == 1 for design in evidence.designs for pool in design.strata)
    if resampled.design.strata and alone:
        yield note("single_unit_strata")


def _denominator_may_be_zero(evidence: Evidence) -> bool:
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    if contrast and contrast.relative and evidence.distribution.sides:
        baseline = evidence.distribution.sides[1]
        crossed = baseline.replicates.values * np.sign(baseline.estimate) <= 0
        return bool(crossed.mean() > evidence.tail) and not statistic.binary
    if statistic.denominator is None or evidence.paired_outcomes:
        return False
    denominator = statistic.denominator(sample := evidence.sample)
    if denominator.min() > 0 or denominator.max() < 0:
        return False
    mean, sd = mean_and_sd(denominator, frequencies(sample.weights, sample.counts))
    return bool(abs(mean) < evidence.z * sd / math.sqrt(sample.size))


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
