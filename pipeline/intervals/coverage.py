"""The coverage check: the methods compared on samples simulated from fits to the data."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bootstrap.resampling import designs_for
from ..bootstrap.streams import Stream
from ..model.messages import message
from ..model.results import Coverage, CoverageCheck
from ..model.samples import Floats
from .catalogue import METHODS
from .evidence import Evidence
from .populations import draw, fit_populations

_MOST_SAMPLES, _FEWEST_SAMPLES = 600, 100
_RESAMPLES = 199  # of each simulated sample, or more at a high level
_SETS_OF_DRAWS = 20  # so that the luck of one set does not decide a percentile's coverage

# The number of samples follows from a model of the cost, never from a clock, so that it repeats.
# Costs are in units of about a nanosecond, for each resample: a fixed part, and one for each value.
_BUDGET = 45e6
_CENSORED_COST = (60, 2.0)
_COST_OF_A_VALUE = 120


def check_coverage(real: Evidence, methods: Sequence[str], stream: Stream) -> CoverageCheck:
    resamples = max(_RESAMPLES, math.ceil(round(5 / real.tail, 6)) - 1)
    count = min(_MOST_SAMPLES, int(_BUDGET / _cost(real, resamples)))
    if skipped := _why_skipped(real, count):
        return CoverageCheck(skipped_for=message(skipped))
    populations = fit_populations(real.samples, real.question.statistic)
    each, generator = math.ceil(count / len(populations)), stream.generator()
    truths = np.repeat([real.resampler.estimate(tables) for tables in populations.values()], each)
    samples = tuple(
        draw([tables[side] for tables in populations.values()], like, each, generator)
        for side, like in enumerate(real.samples)
    )
    question, designs = replace(real.question, resamples=resamples), designs_for(samples, None)
    simulated = replace(real, question=question, samples=samples, designs=tuple(designs))
    if real.resampled:
        simulated = simulated.bootstrapped(replace(stream, sets=_SETS_OF_DRAWS), real.has_error)
    found = dict(zip(methods, map(_coverage, _misses(simulated, methods, truths)), strict=True))
    return CoverageCheck(
        samples=len(truths),
        methods={name: coverage for name, coverage in found.items() if coverage},
        simulated=tuple(message("population", shape=shape) for shape in populations),
    )


def _misses(simulated: Evidence, methods: Sequence[str], truths: Floats) -> Floats:
    """For each method and sample return -1 if the interval lay under the truth, 1 if over, or 0."""
    question, statistic = simulated.question, simulated.question.statistic
    limits = np.array([METHODS[name].limits(simulated).values for name in methods])
    lower, upper, rounding = limits[..., 0], limits[..., 1], 1e-15 * abs(truths)
    too_high = (lower > truths + rounding) & (question.side != "upper")
    too_low = (upper < truths - rounding) & (question.side != "lower")
    answered = (lower <= upper) & np.isfinite(truths)
    if simulated.resampled and not (statistic.probability or statistic.binary):
        answered &= simulated.resampled.standard_error[:, 0] > 0  # or it would be constant
    for sample in simulated.samples:
        if sample.detected is not None:  # without two different detects there is no interval
            lowest = sample.values.min(axis=-1, where=sample.detected, initial=np.inf)
            answered &= lowest < sample.values.max(axis=-1, where=sample.detected, initial=-np.inf)
    return np.where(answered, too_high.astype(float) - too_low, np.nan)


def _coverage(misses: Floats) -> Coverage | None:
    if (answered := int(np.isfinite(misses).sum())) < _FEWEST_SAMPLES // 2:
        return None
    too_low, held, too_high = (int((misses == kind).sum()) / answered for kind in (-1, 0, 1))
    softened = (held * answered + 1) / (answered + 2)  # no miss at all is not proof of none
    return Coverage(held, too_low, too_high, math.sqrt(softened * (1 - softened) / answered))


def _cost(evidence: Evidence, resamples: int) -> float:
    statistic, cost = evidence.question.statistic, 0.0
    for sample in evidence.samples:
        fixed, each = _CENSORED_COST if sample.censored and statistic.is_mean else statistic.cost
        cost += resamples * fixed + len(sample.values) * (resamples * each + _COST_OF_A_VALUE)
    return cost


def _why_skipped(evidence: Evidence, count: int) -> str | None:
    statistic = evidence.question.statistic
    if statistic.user_defined:
        return "not_simulated_own_function"
    if evidence.sample.adjustable:
        return "not_simulated_adjusted"
    if evidence.dependent:
        return "dependent_values"
    if not evidence.independent or evidence.paired_outcomes:
        return "not_simulated_design"
    unfitted = evidence.resampled is None and not statistic.probability
    if unfitted or any(sample.overrange is not None for sample in evidence.samples):
        return "not_simulated_overrange"
    if count < _FEWEST_SAMPLES or evidence.counted:
        return "not_simulated_size"
    for sample in evidence.samples:
        if sample.detected is not None and sample.values.min() <= 0:
            return "not_simulated_nondetects"
        if sample.detected is not None and len(np.unique(sample.values[sample.detected])) < 2:
            return "not_simulated_overrange"
    return None
