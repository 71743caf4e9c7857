"""Data for which there is no interval, and why."""

import math
from typing import NamedTuple

import numpy as np

from ..bootstrap.streams import Stream
from ..intervals.censored_ranges import estimate_range, point_estimate
from ..intervals.evidence import Evidence
from ..model.messages import Note, note
from ..model.numerics import is_constant, is_flat
from ..model.results import Status
from ..model.samples import Group

_FEWEST = 3
_SHUFFLES, _SHUFFLES_WITHOUT_CHANGE = 50, 3


class Obstacle(NamedTuple):
    status: Status
    note: Note
    estimable: bool = True  # a point estimate still makes sense


def obstacle_in_censoring(evidence: Evidence) -> Obstacle | None:
    if not evidence.censored:
        return None
    statistic, contrast = evidence.question.statistic, evidence.question.contrast
    first = evidence.sample
    by_counting = statistic.binary or (statistic.probability and contrast)
    if not by_counting and first.detected is not None and not first.detected.any():
        return Obstacle("not_detected", note("not_detected", compared=bool(contrast)), False)
    if not statistic.censorable or (contrast and contrast.joint):
        label = "effect size" if statistic.censorable else statistic.label
        over = all(sample.detected is None for sample in evidence.samples)
        return Obstacle("unavailable", note("censored_statistic", label=label, over=over), False)
    if statistic.binary or statistic.probability or evidence.can_resample:
        ends = estimate_range(evidence)
        if ends == (None, None):
            return Obstacle("unavailable", note("open_on_both_sides"), False)
        if contrast and ends is None and point_estimate(evidence) is None:
            return Obstacle("unavailable", note("undefined_estimate"), False)
        return None
    over = first.overrange is not None and first.values.min() >= 0
    if not contrast and (statistic.logarithmic or (statistic.is_mean and over)):
        return None  # the median bounds it
    return Obstacle("too_few", note("too_few_detects"))


def obstacle_in_data(group: Group, evidence: Evidence) -> Obstacle | None:
    statistic, samples = evidence.question.statistic, evidence.samples
    if (size := min(sample.size for sample in samples)) < _FEWEST:
        return _too_few("value", size, compared=len(samples) > 1)
    for design in evidence.designs:
        if design.units < _FEWEST:
            return _too_few(design.summary.scheme, design.units, compared=len(evidence.designs) > 1)
        if design.freedom < 1:
            return Obstacle("too_few", note("too_few"))
    # Equal outcomes still have limits, and a total varies with its rows' number and weights.
    if statistic.binary or evidence.paired_outcomes or evidence.censored or statistic.summed:
        return None
    # Values that were computed carry the rounding of those that they were computed from.
    scale = float(abs(group.sample.values).max()) if statistic.prepare else 0.0
    flat = [is_constant(column, scale) for sample in samples for column in sample.variables]
    constant = any(flat) if statistic.is_correlation else all(flat)
    return Obstacle("constant", note("constant")) if constant else None


def obstacle_in_replicates(evidence: Evidence) -> Obstacle | None:
    if (distribution := evidence.resampled) is None:
        return None
    question, statistic = evidence.question, evidence.question.statistic
    estimate, defined = distribution.estimate.item(), distribution.defined.item()
    if not math.isfinite(estimate):
        return Obstacle("unavailable", note("undefined_estimate"))
    if (evidence.binomial or evidence.paired_outcomes) and defined > 1:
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
        shuffled = [each.take(generator.permutation(len(each.values))) for each in evidence.samples]
        shifts[at] = (evidence.question.estimate(shuffled) - distribution.estimate).item()
        if at + 1 == _SHUFFLES_WITHOUT_CHANGE and np.abs(shifts).max() <= distribution.rounding:
            return False
    return bool(np.nanmean((shifts / distribution.standard_error) ** 2) > 1 / 4)


def _too_few(unit: str, count: int, compared: bool) -> Obstacle:
    why = note("too_few", unit=unit, count=count, fewest=_FEWEST, compared=compared)
    return Obstacle("too_few", why)
