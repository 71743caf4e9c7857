"""Data for which there is no interval, and why."""

import math
from typing import NamedTuple

import numpy as np

from ..bootstrap.streams import Stream
from ..intervals.catalogue import answers
from ..intervals.evidence import Evidence
from ..model.messages import Note, note
from ..model.numerics import is_constant, is_flat
from ..model.results import Interval, Status
from ..model.samples import Group

_FEWEST = 3
_SHUFFLES, _SHUFFLES_WITHOUT_CHANGE = 50, 3


class Obstacle(NamedTuple):
    status: Status
    note: Note
    estimable: bool = True  # a point estimate still makes sense


def obstacle_in_data(group: Group, evidence: Evidence) -> Obstacle | None:
    samples = evidence.samples
    if (size := min(sample.size for sample in samples)) < _FEWEST:
        return _too_few("value", size, compared=len(samples) > 1)
    for design in evidence.designs:
        if design.units < _FEWEST and not design.independent:
            return _too_few(design.summary.scheme, design.units, compared=len(evidence.designs) > 1)
        if design.freedom < 1 and not design.independent:
            return Obstacle("too_few", note("too_few"))
    if not (_of_outcomes(evidence) or evidence.censored) and _is_constant(group, evidence):
        return Obstacle("constant", note("constant"))
    return None


def obstacle_in_replicates(evidence: Evidence) -> Obstacle | None:
    if (distribution := evidence.resampled) is None:
        return None
    question, statistic = evidence.question, evidence.question.statistic
    estimate, defined = distribution.estimate.item(), distribution.defined.item()
    if not math.isfinite(estimate):
        return Obstacle("unavailable", note("undefined_estimate"))
    if _of_outcomes(evidence) and defined > 1:
        return None
    if 2 * defined < question.resamples:
        return Obstacle("unavailable", note("undefined_replicates"))
    if statistic.probability or (statistic.of_ranks and not question.contrast):
        return None  # the number of values bounds it, however alike the resamples are
    low, high = distribution.ordered.item(0), distribution.ordered.item(defined - 1)
    # Ratios and sums carry the rounding of a few more steps.
    is_rounded = statistic.summed or statistic.unit not in ("same", "squared")
    size = 100 * abs(estimate) if is_rounded else 0
    perfect = statistic.is_correlation and not question.contrast and abs(estimate) > 1 - 1e-13
    if perfect or is_flat(low, high, size):
        return Obstacle("constant", note("constant", resampled=True))
    if statistic.user_defined and evidence.independent and _depends_on_order(evidence):
        return Obstacle("unavailable", note("depends_on_order"))
    rounding = distribution.rounding.item()
    if statistic.user_defined and not low - rounding <= estimate <= high + rounding:
        return Obstacle("unavailable", note("resamples_miss_estimate"))
    return None


def _depends_on_order(evidence: Evidence) -> bool:
    """Say whether shuffling alone moves the estimate by over half of its standard error."""
    distribution, generator = evidence.distribution, Stream(0).generator()
    shifts = np.zeros(_SHUFFLES)
    for at in range(_SHUFFLES):
        shuffled = [own.take(generator.permutation(len(own.values))) for own in evidence.samples]
        shifts[at] = (evidence.resampler.estimate(shuffled) - distribution.estimate).item()
        if at + 1 == _SHUFFLES_WITHOUT_CHANGE and np.abs(shifts).max() <= distribution.rounding:
            return False
    return bool(np.nanmean((shifts / distribution.standard_error) ** 2) > 1 / 4)


def obstacle_in_intervals(intervals: dict[str, Interval], side: str) -> Obstacle | None:
    if any(answers(name, interval, side) for name, interval in intervals.items()):
        return None
    return Obstacle("unavailable", note("no_interval"))


def _of_outcomes(evidence: Evidence) -> bool:
    """Counts of outcomes have limits even where they are all alike."""
    return evidence.question.statistic.binary or evidence.paired_outcomes


def _is_constant(group: Group, evidence: Evidence) -> bool:
    statistic = evidence.question.statistic
    if statistic.summed:
        return False  # the number of rows, or their weights, may still vary
    # Values that were computed carry the rounding of those that they were computed from.
    size = float(abs(group.sample.values).max()) if statistic.prepare else 0.0
    flat = [is_constant(column, size) for sample in evidence.samples for column in sample.variables]
    return any(flat) if statistic.is_correlation else all(flat)


def _too_few(unit: str, count: int, compared: bool) -> Obstacle:
    return Obstacle(
        "too_few", note("too_few", unit=unit, count=count, fewest=_FEWEST, compared=compared)
    )
