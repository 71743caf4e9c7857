"""The summary table."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from ..model.numerics import Ranking, finite, frequencies, kish_size, mean_and_sd
from ..model.results import Summary
from ..model.samples import Group, Sample
from .censored import censored_summary

_PERCENTILES = {"q1": 0.25, "median": 0.5, "q3": 0.75, "p90": 0.9}
_UNKNOWN = Summary(min=nan, q1=nan, median=nan, mean=nan, q3=nan, max=nan, sd=None, p90=nan)


class Description(NamedTuple):
    """What one sample holds."""

    n: int
    nondetects: int
    overrange: int
    summary: Summary
    paired_summary: Summary | None
    effective_n: float | None = None


def summarize(groups: Sequence[Group]) -> list[list[Description]]:
    """Describe each side of one group, or the one sample of each of several that can be stacked."""
    if groups[0].withheld:
        return [[Description(sample.size, 0, 0, _UNKNOWN, None) for sample in groups[0].samples]]
    if len(groups) == 1:
        return [[_describe(sample)[0] for sample in groups[0].samples]]
    stack = Sample.stacked([group.sample for group in groups])
    return [[description] for description in _describe(stack)]


def _describe(sample: Sample) -> list[Description]:
    return [
        Description(
            sample.size,
            0 if sample.detected is None else sample.count(~sample.detected),
            0 if sample.overrange is None else sample.count(sample.overrange),
            summary,
            None if sample.paired is None else _summaries(_second_column(sample))[0],
            None if sample.weights is None else kish_size(sample.weights, sample.counts),
        )
        for summary in _summaries(sample)
    ]


def _summaries(sample: Sample) -> list[Summary]:
    if sample.censored:
        return [censored_summary(sample, _PERCENTILES)]
    values = np.atleast_2d(sample.values)
    ranking = Ranking.of(values, sample.weights, sample.counts)
    quantiles = ranking.quantiles(np.array([*_PERCENTILES.values()]), sample.size)
    means, sds = mean_and_sd(values, frequencies(sample.weights, sample.counts))
    return [
        Summary(ordered.item(0), q1, median, mean, q3, ordered.item(-1), finite(sd), p90)
        for ordered, (q1, median, q3, p90), mean, sd in zip(
            ranking.ordered, quantiles.tolist(), means.tolist(), sds.tolist(), strict=True
        )
    ]


def _second_column(sample: Sample) -> Sample:
    return Sample(sample.second, weights=sample.weights, counts=sample.counts)
