"""Populations fitted to the data, for the coverage check.

Each is a large table of values. Samples are drawn from the table, so the statistic of the whole
table is exactly the truth that an interval should hold.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from ..model.numerics import mean_and_sd, relative_logs
from ..model.samples import Floats, Sample
from ..statistics import Statistic
from ..summarize.censored import imputed_by_regression
from ..summarize.checks import check_fits
from ..summarize.fits import gamma_shape, normal_scores
from .order import tail_length

Shape: TypeAlias = Callable[[Floats, Floats], Floats]  # from the data and normal scores to values

_SIZE = 8192


class Population(NamedTuple):
    code: str
    tables: tuple[Sample, ...]  # one for each sample that was fitted


def fit_populations(samples: Sequence[Sample], statistic: Statistic) -> list[Population]:
    """Fit each family that no column of the data contradicts, and the data's own shape."""
    if statistic.binary:
        tables = tuple(Sample(_events(sample.values)) for sample in samples)
        return [Population("outcomes", tables)]
    filled = [_without_nondetects(sample) for sample in samples]
    columns = [column for sample in filled for column in sample.variables]
    plausible = set.intersection(
        *({fit.family for fit in check_fits(column)[0] if not fit.rejected} for column in columns)
    )
    # A normal population would put values under zero that the data, or their logs, rule out.
    clearance = 4 if statistic.logarithmic or samples[0].detected is not None else 2
    for column in columns:
        mean, sd = mean_and_sd(column)
        if column.min() >= 0 and mean < clearance * sd:
            plausible.discard("normal")
    return [
        Population(family, tuple(_table(shape, sample) for sample in filled))
        for family, shape in _SHAPES.items()
        if family in plausible or family == "own"
    ]


def draw(table: Sample, like: Sample, count: int, generator: np.random.Generator) -> Sample:
    """Draw a stack of samples of the size of `like`, with non-detects at its limits."""
    rows = generator.integers(_SIZE, size=(count, len(like.values)))
    values = table.values[rows]
    if like.detected is None:
        return Sample(values, paired=None if table.paired is None else table.paired[rows])
    limits, seen = np.unique(like.values[~like.detected], return_counts=True)
    # A limit shows only when a value is under it, so it applies more often than it is seen.
    chances = seen / len(like.values) / np.maximum(table.values.searchsorted(limits) / _SIZE, 1e-3)
    chances = np.append(chances, max(0, 1 - chances.sum()))
    applied = generator.choice(np.append(limits, 0), values.shape, p=chances / chances.sum())
    return Sample(np.maximum(values, applied), detected=values >= applied)


def _table(shape: Shape, sample: Sample) -> Sample:
    scores, independent = _scores()
    if sample.paired is None:
        return Sample(shape(sample.values, scores))
    # Pairs are joined by a normal copula with the data's own rank correlation.
    link = np.corrcoef(_rank_scores(sample.values), _rank_scores(sample.paired))[0, 1]
    partners = np.clip(link * scores + np.sqrt(1 - link**2) * independent, scores[0], scores[-1])
    return Sample(shape(sample.values, scores), paired=shape(sample.paired, partners))


def _normal(values: Floats, scores: Floats) -> Floats:
    mean, sd = mean_and_sd(values)
    return mean + sd * scores


def _lognormal(values: Floats, scores: Floats) -> Floats:
    centre, logs = relative_logs(values)
    return centre * np.exp(_normal(logs, scores))


def _gamma(values: Floats, scores: Floats) -> Floats:
    shape, nodes = gamma_shape(values), np.linspace(-4, 4, 65)
    logs = np.log(
        np.maximum(scipy.special.gammaincinv(shape, scipy.special.ndtr(nodes)) / shape, 1e-100)
    )
    return np.asarray(mean_and_sd(values)[0] * np.exp(np.interp(scores, nodes, logs)))


def _own(values: Floats, scores: Floats) -> Floats:
    """Join the sorted values, and continue each end as an exponential tail."""
    ordered, known = np.sort(values), normal_scores(len(values))
    table = np.interp(scores, known, ordered)
    count = tail_length(len(values))
    for sign, outermost in ((-1, ordered[: count + 1]), (1, ordered[: -count - 2 : -1])):
        beyond = sign * scores > known[-1]
        depth = scipy.special.log_ndtr(-known[-1]) - scipy.special.log_ndtr(-sign * scores[beyond])
        reach = depth * np.abs(outermost[:-1] - outermost[-1]).mean()
        if sign * outermost[0] <= 0:  # towards zero, which is approached but not crossed
            table[beyond] *= np.exp(-reach / max(abs(outermost[-1]), np.finfo(float).tiny))
        else:
            table[beyond] += sign * reach
    return table


_SHAPES: dict[str, Shape] = {
    "normal": _normal,
    "gamma": _gamma,
    "lognormal": _lognormal,
    "own": _own,
}


def _events(values: Floats) -> Floats:
    share = (values.sum() + 0.5) / (len(values) + 1)
    return np.asarray((np.arange(_SIZE) < share * _SIZE).astype(float))


def _without_nondetects(sample: Sample) -> Sample:
    if sample.detected is None:
        return sample
    return imputed_by_regression(sample)


def _rank_scores(values: Floats) -> Floats:
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1
    scores: Floats = scipy.special.ndtri(ranks / (2 * len(values) + 2))
    return scores


@cache
def _scores() -> tuple[Floats, Floats]:
    scores = normal_scores(_SIZE)
    return scores, np.random.default_rng(0).permutation(scores)
