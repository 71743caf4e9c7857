"""The coverage check: the methods compared on samples simulated from fits to the data."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..bootstrap.streams import Stream
from ..model.messages import message
from ..model.results import Coverage, CoverageCheck
from ..model.samples import Floats
from .catalogue import METHODS
from .evidence import Evidence
from .populations import Population, draw, fit_populations

_MOST_SAMPLES, _FEWEST_SAMPLES = 600, 100
_RESAMPLES = (399, 199)  # for each simulated sample: the first that the budget allows

# The number of samples follows from a model of the cost, never from a clock, so that it repeats.
# Costs are in units of about a nanosecond, for each resample: a fixed part, and one for each value.
_BUDGET = 45e6
_CENSORED_COST = (60, 2.0)
_COST_OF_A_VALUE = 120
_SETS_OF_DRAWS = 20  # so that the luck of one set does not decide a percentile's coverage


def check_coverage(evidence: Evidence, methods: Sequence[str], stream: Stream) -> CoverageCheck:
    for usual in _RESAMPLES:
        resamples = max(usual, math.ceil(round(5 / evidence.tail, 6)) - 1)
        count = min(_MOST_SAMPLES, int(_BUDGET / _cost(evidence, resamples)))
        if count == _MOST_SAMPLES:
            break
    if skipped := _why_skipped(evidence, count):
        return CoverageCheck(skipped_for=message(skipped))
    populations = fit_populations(evidence.samples, evidence.question.statistic)
    each = -(-count // len(populations))
    outcomes = np.concatenate(
        [
            _simulate(evidence, methods, population, each, resamples, stream.branch(index))
            for index, population in enumerate(populations)
        ],
        axis=-1,
    )
    found = {name: _shares(row) for name, row in zip(methods, outcomes, strict=True)}
    return CoverageCheck(
        samples=each * len(populations),
        methods={name: coverage for name, coverage in found.items() if coverage},
        simulated=tuple(message("population", shape=each.code) for each in populations),
    )


def _simulate(
    evidence: Evidence,
    methods: Sequence[str],
    population: Population,
    count: int,
    resamples: int,
    stream: Stream,
) -> Floats:
    """For each method and sample give -1 if the interval lay under the truth, 1 if over, or 0."""
    question, generator = evidence.question, stream.generator()
    truth = evidence.resampler.estimate(population.tables).item()
    samples = tuple(
        draw(table, like, count, generator)
        for table, like in zip(population.tables, evidence.samples, strict=True)
    )
    simulated = Evidence.of(replace(question, resamples=resamples), samples)
    if evidence.resampled:
        studentized = evidence.resampled.original.errors is not None
        simulated = simulated.bootstrapped(
            replace(stream, sets=_SETS_OF_DRAWS), studentized, threads=1
        )
    statistic, distribution = question.statistic, simulated.resampled
    lower, upper = np.array([METHODS[name].limits(simulated).values for name in methods]).transpose(
        2, 0, 1
    )
    slack = 1e-15 * abs(truth)
    too_high = (lower > truth + slack) & (question.side != "upper")
    too_low = (upper < truth - slack) & (question.side != "lower")
    answered = (lower <= upper) & math.isfinite(truth)
    if distribution and not (statistic.probability or statistic.binary):
        answered &= distribution.standard_error[:, 0] > 0  # or it would be reported as constant
    for sample in samples:
        if sample.detected is not None:  # without two different detects there is no interval
            lowest = sample.values.min(axis=-1, where=sample.detected, initial=np.inf)
            answered &= lowest < sample.values.max(axis=-1, where=sample.detected, initial=-np.inf)
    return np.where(answered, too_high.astype(float) - too_low, np.nan)


def _shares(outcomes: Floats) -> Coverage | None:
    answered = int(np.isfinite(outcomes).sum())
    if answered < _FEWEST_SAMPLES // 2:
        return None
    too_low, held, too_high = (int((outcomes == kind).sum()) / answered for kind in (-1, 0, 1))
    softened = (held * answered + 1) / (answered + 2)  # no miss at all is not proof of none
    return Coverage(held, too_low, too_high, math.sqrt(softened * (1 - softened) / answered))


def _cost(evidence: Evidence, resamples: int) -> float:
    cost = 0.0
    for sample in evidence.samples:
        statistic = evidence.question.statistic
        fixed, each = _CENSORED_COST if sample.censored and statistic.is_mean else statistic.cost
        cost += resamples * fixed + len(sample.values) * (resamples * each + _COST_OF_A_VALUE)
    return cost


def _why_skipped(evidence: Evidence, count: int) -> str | None:
    if evidence.question.statistic.user_defined:
        return "not_simulated_own_function"
    if evidence.samples[0].adjustable:
        return "not_simulated_adjusted"
    if evidence.dependent:
        return "dependent_values"
    if not evidence.independent or evidence.paired_outcomes:
        return "not_simulated_design"
    unfitted = evidence.resampled is None and not evidence.question.statistic.probability
    if unfitted or any(sample.overrange is not None for sample in evidence.samples):
        return "not_simulated_overrange"
    for sample in evidence.samples:
        if sample.detected is not None and sample.values.min() <= 0:
            return "not_simulated_nondetects"
        if sample.detected is not None and len(set(sample.values[sample.detected])) < 2:
            return "not_simulated_overrange"
    if count < _FEWEST_SAMPLES or evidence.counted:
        return "not_simulated_size"
    return None
