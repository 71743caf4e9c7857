"""The coverage check: the methods compared on samples simulated from fits to the data.

A population is a large table of values. Samples are drawn from the table, so the statistic of the
whole table is exactly the truth that an interval should hold.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import scipy

from ..bootstrap.resampling import designs_for
from ..bootstrap.streams import Stream
from ..model.messages import message
from ..model.numerics import mean_and_sd, relative_logs
from ..model.results import Coverage, CoverageCheck
from ..model.samples import Floats, Sample
from ..summarize.censored import imputed_by_regression, rank_scores
from ..summarize.gamma_fit import gamma_shape
from ..summarize.goodness_of_fit import check_fits, normal_scores
from .catalogue import METHODS
from .evidence import Evidence
from .order_statistics import tail_length

_MOST_SAMPLES, _FEWEST_SAMPLES = 600, 100
_TABLE_SIZE = 8192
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
    names, populations = zip(*_populations(real).items(), strict=True)
    each = math.ceil(count / len(populations))
    truths = np.repeat([real.question.estimate(tables) for tables in populations], each)
    samples, generator = [], stream.generator()
    for side, like in enumerate(real.samples):
        parts = [_draw(tables[side], like, each, generator).columns for tables in populations]
        samples.append(Sample(**{k: np.vstack([part[k] for part in parts]) for k in parts[0]}))
    question = replace(real.question, resamples=resamples)
    designs = tuple(designs_for(samples, None))
    simulated = replace(real, question=question, samples=tuple(samples), designs=designs)
    if real.resampled:
        simulated = simulated.bootstrapped(replace(stream, sets=_SETS_OF_DRAWS), real.has_error)
    found = dict(zip(methods, map(_coverage, _misses(simulated, methods, truths)), strict=True))
    return CoverageCheck(
        samples=len(truths),
        methods={name: coverage for name, coverage in found.items() if coverage},
        simulated=tuple(message("population", shape=name) for name in names),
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
    answered = int(np.isfinite(misses).sum())
    if answered < _FEWEST_SAMPLES // 2:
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
    if evidence.question.statistic.user_defined:
        return "not_simulated_own_function"
    if evidence.dependent:
        return "dependent_values"
    if not evidence.independent or evidence.paired_outcomes or evidence.sample.adjustable:
        return "not_simulated_design"
    if count < _FEWEST_SAMPLES or evidence.has_counts:
        return "not_simulated_size"
    for sample in evidence.samples:
        # Non-detects are filled in from the logarithms of two or more different detects.
        usable = sample.overrange is None and sample.values.min() > 0
        if sample.censored and not (usable and np.unique(sample.values[sample.detected]).size > 1):
            return "not_simulated_overrange"
    return None


def _populations(evidence: Evidence) -> dict[str, list[Sample]]:
    """Return a table for each sample, for each family that fits and for the data's own shape."""
    samples, statistic = evidence.samples, evidence.question.statistic
    if statistic.binary:
        shares = [(sample.values.sum() + 0.5) / (sample.size + 1) for sample in samples]
        grid = np.arange(_TABLE_SIZE) / _TABLE_SIZE
        return {"outcomes": [Sample(1.0 * (grid < share)) for share in shares]}
    filled = [imputed_by_regression(each) if each.censored else each for each in samples]
    # A normal population would put values under zero that the data, or their logs, rule out.
    sds_to_zero = 4 if statistic.logarithmic or samples[0].detected is not None else 2
    plausible = set(_QUANTILES)
    for column in chain.from_iterable(sample.variables for sample in filled):
        passed = {fit.family for fit in check_fits(column)[0] if not fit.rejected}
        plausible &= {"empirical", *passed}
        mean, sd = mean_and_sd(column)
        if column.min() >= 0 and mean < sds_to_zero * sd:
            plausible.discard("normal")
    names = [name for name in _QUANTILES if name in plausible]
    return {name: [_table(_QUANTILES[name], sample) for sample in filled] for name in names}


def _draw(table: Sample, like: Sample, count: int, generator: np.random.Generator) -> Sample:
    """Draw a stack of samples of the size of `like`, with non-detects at its limits."""
    drawn = table.take(generator.integers(_TABLE_SIZE, size=(count, like.size)))
    if like.detected is None:
        return drawn
    limits, seen = np.unique(like.values[~like.detected], return_counts=True)
    # A limit shows only when a value is under it, so it applies more often than it is seen.
    chances = seen / like.size / np.maximum(table.values.searchsorted(limits) / _TABLE_SIZE, 1e-3)
    chances = np.append(chances, max(0, 1 - chances.sum()))
    applied = generator.choice([*limits, 0], (count, like.size), p=chances / chances.sum())
    return Sample(np.maximum(drawn.values, applied), detected=drawn.values >= applied)


def _table(quantiles: Callable[[Floats, Floats], Floats], sample: Sample) -> Sample:
    """Turn normal scores into values. Pairs are joined by a normal copula of their ranks."""
    scores, shuffled = _scores()
    if sample.paired is None:
        return Sample(quantiles(sample.values, scores))
    ranks = np.array([rank_scores(Sample(column)) for column in sample.variables])
    link = np.corrcoef(scipy.special.ndtri(0.5 + ranks * sample.size / (sample.size + 1)))[0, 1]
    partners = np.clip(link * scores + np.sqrt(1 - link**2) * shuffled, scores[0], scores[-1])
    return Sample(quantiles(sample.values, scores), paired=quantiles(sample.paired, partners))


def _normal(values: Floats, scores: Floats) -> Floats:
    mean, sd = mean_and_sd(values)
    return mean + sd * scores


def _lognormal(values: Floats, scores: Floats) -> Floats:
    centre, logs = relative_logs(values)
    return centre * np.exp(_normal(logs, scores))


def _gamma(values: Floats, scores: Floats) -> Floats:
    shape, nodes = gamma_shape(values), np.linspace(-4, 4, 65)  # each quantile is slow
    quantiles = scipy.special.gammaincinv(shape, scipy.special.ndtr(nodes)) / shape
    logs = np.interp(scores, nodes, np.log(np.maximum(quantiles, 1e-100)))
    return np.asarray(mean_and_sd(values)[0] * np.exp(logs))


def _empirical(values: Floats, scores: Floats) -> Floats:
    """Join the sorted values, and continue each end as an exponential tail."""
    ordered, known = np.sort(values), normal_scores(len(values))
    table = np.interp(scores, known, ordered)
    count = tail_length(len(values))
    for sign, outermost in ((-1, ordered[: count + 1]), (1, ordered[: -count - 2 : -1])):
        beyond = sign * scores > known[-1]
        depth = scipy.special.log_ndtr(-known[-1]) - scipy.special.log_ndtr(-sign * scores[beyond])
        excess = depth * np.abs(outermost[:-1] - outermost[-1]).mean()
        if sign * outermost[0] <= 0:  # towards zero, which is approached but not crossed
            table[beyond] *= np.exp(-excess / max(abs(outermost[-1]), np.finfo(float).tiny))
        else:
            table[beyond] += sign * excess
    return table


# From the data and normal scores to the values of a population that is fitted to the data.
_QUANTILES = {"normal": _normal, "gamma": _gamma, "lognormal": _lognormal, "empirical": _empirical}


@cache
def _scores() -> tuple[Floats, Floats]:
    scores = normal_scores(_TABLE_SIZE)
    return scores, np.random.default_rng(0).permutation(scores)
