"""Populations fitted to the data, for the coverage check.

Each is a large table of values. Samples are drawn from the table, so the statistic of the whole
table is exactly the truth that an interval should hold.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import scipy

from ..model.numerics import mean_and_sd, relative_logs
from ..model.samples import Floats, Sample
from ..statistics import Statistic
from ..summarize.censored import imputed_by_regression, rank_scores
from ..summarize.goodness_of_fit import check_fits
from ..summarize.shape import gamma_shape, normal_scores
from .order import tail_length

_SIZE = 8192


def fit_populations(samples: Sequence[Sample], statistic: Statistic) -> dict[str, list[Sample]]:
    """Return a table for each sample, for each family that fits and for the data's own shape."""
    if statistic.binary:
        shares = [(sample.values.sum() + 0.5) / (sample.size + 1) for sample in samples]
        return {"outcomes": [Sample(1.0 * (np.arange(_SIZE) < p * _SIZE)) for p in shares]}
    filled = [imputed_by_regression(each) if each.censored else each for each in samples]
    # A normal population would put values under zero that the data, or their logs, rule out.
    sds_to_zero = 4 if statistic.logarithmic or samples[0].detected is not None else 2
    plausible = set(_SHAPES)
    for column in (column for sample in filled for column in sample.variables):
        plausible &= {"empirical", *(f.family for f in check_fits(column)[0] if not f.rejected)}
        mean, sd = mean_and_sd(column)
        if column.min() >= 0 and mean < sds_to_zero * sd:
            plausible.discard("normal")
    shapes = {name: shape for name, shape in _SHAPES.items() if name in plausible}
    return {name: [_table(shape, sample) for sample in filled] for name, shape in shapes.items()}


def draw(
    tables: Sequence[Sample], like: Sample, count: int, generator: np.random.Generator
) -> Sample:
    """Draw `count` samples of the size of `like` from each table, with non-detects at its limits."""
    parts = [table.take(generator.integers(_SIZE, size=(count, like.size))) for table in tables]
    columns = {name: np.vstack([part.columns[name] for part in parts]) for name in parts[0].columns}
    if like.detected is None:
        return Sample(**columns)
    limits, seen = np.unique(like.values[~like.detected], return_counts=True)
    applied = []
    for table in tables:
        # A limit shows only when a value is under it, so it applies more often than it is seen.
        chances = seen / like.size / np.maximum(table.values.searchsorted(limits) / _SIZE, 1e-3)
        chances = np.append(chances, max(0, 1 - chances.sum()))
        applied.append(
            generator.choice([*limits, 0], (count, like.size), p=chances / chances.sum())
        )
    values = columns["values"]
    return Sample(np.maximum(values, np.vstack(applied)), detected=values >= np.vstack(applied))


def _table(shape: Callable[[Floats, Floats], Floats], sample: Sample) -> Sample:
    """Turn normal scores into values. Pairs are joined by a normal copula of their ranks."""
    scores, shuffled = _scores()
    if sample.paired is None:
        return Sample(shape(sample.values, scores))
    ranks = np.array([rank_scores(Sample(column)) for column in sample.variables])
    link = np.corrcoef(scipy.special.ndtri(0.5 + ranks * sample.size / (sample.size + 1)))[0, 1]
    partners = np.clip(link * scores + np.sqrt(1 - link**2) * shuffled, scores[0], scores[-1])
    return Sample(shape(sample.values, scores), paired=shape(sample.paired, partners))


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


_SHAPES = {"normal": _normal, "gamma": _gamma, "lognormal": _lognormal, "empirical": _empirical}


@cache
def _scores() -> tuple[Floats, Floats]:
    scores = normal_scores(_SIZE)
    return scores, np.random.default_rng(0).permutation(scores)
