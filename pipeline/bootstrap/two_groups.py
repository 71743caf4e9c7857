"""Resampling a group and its baseline, apart or together, for a contrast of the two."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..model.numerics import relative_weights
from ..model.results import DesignSummary
from ..model.samples import Bools, Floats, Ints, Sample
from .designs import Design, design_of
from .distribution import Distribution
from .estimator import Estimates, Estimator
from .formula import Formula, Partials, Size, partial_by_weight
from .jackknife import Jackknife


class Operation(NamedTuple):
    """How two groups' estimates make one."""

    apply: Callable[[Floats, Floats], Floats]
    gradient: Callable[[Floats, Floats], tuple[Floats | float, Floats | float]]


def contrasted(group: Distribution, baseline: Distribution, operation: Operation) -> Distribution:
    """Combine two groups that were resampled independently."""
    (first,), (second,) = group.jackknives, baseline.jackknives
    jackknives = (
        first._replace(values=operation.apply(first.values, baseline.estimate)),
        second._replace(values=operation.apply(group.estimate, second.values)),
    )
    by_group, by_baseline = operation.gradient(group.estimate, baseline.estimate)
    errors = by_group * group.error, by_baseline * baseline.error
    share = (errors[0] / np.hypot(*errors)) ** 2  # the group's, of the contrast's variance
    share[np.isnan(share)] = 0.5

    def satterthwaite(of_group: Floats | float, of_baseline: Floats | float) -> Floats:
        return np.asarray(1 / (share**2 / of_group + (1 - share) ** 2 / of_baseline))

    return Distribution(
        _combined(group.original, baseline.original, operation),
        _combined(group.replicates, baseline.replicates, operation),
        jackknives,
        _summary_of_both(group.design, baseline.design),
        freedom=satterthwaite(group.freedom, baseline.freedom),
        effective_freedom=satterthwaite(group.effective_freedom, baseline.effective_freedom),
        shrinkage=share * group.shrinkage + (1 - share) * baseline.shrinkage,
        inflation=share * group.inflation + (1 - share) * baseline.inflation,
        sides=(group, baseline),
    )


def _summary_of_both(group: DesignSummary, baseline: DesignSummary) -> DesignSummary:
    clusters = (group.clusters or 0) + (baseline.clusters or 0)
    return replace(group, clusters=clusters or None)


def joined(samples: Sequence[Sample], apart: bool) -> Sample:
    """Join a group and its baseline, and mark the rows that are `in_group`.

    Groups that are resampled `apart` get strata of their own, the group's first. Each group
    weighs as much as its rows, except in a regression, which keeps the weights as they are.
    """
    group, baseline = (sample.columns for sample in samples)
    for columns, sample in zip((group, baseline), samples, strict=True):
        if sample.weights is not None and not sample.adjustable:
            columns["weights"] = relative_weights(sample.weights, sample.counts)
    both: dict[str, Any] = {
        name: np.concatenate([group[name], baseline[name]], -1) for name in group.keys() & baseline
    }
    side = np.repeat([0, 1], [sample.values.shape[-1] for sample in samples])
    if apart:
        both.pop("stratum_sizes", None)
        strata = both.get("strata", 0)
        both["strata"] = strata + side * (np.max(strata) + 1)
    return Sample(**both | {"in_group": 1.0 - side})


def joined_design(both: Sample, group: Design, baseline: Design) -> Design:
    """Make one design for two groups that were joined, but are resampled apart."""
    design = design_of(both, survey=group.bootknife or baseline.bootknife)
    freedom = np.minimum(design.freedom, group.effective_freedom + baseline.effective_freedom)
    inflation = np.maximum(group.inflation, baseline.inflation)
    return replace(design, effective_freedom=freedom, inflation=inflation)


def with_two_jackknives(both: Distribution, group: Design, baseline: Design) -> Distribution:
    """Split the jackknife of two groups that were joined, but resampled apart."""
    ((values, starts, counts, *_),) = both.jackknives
    assert starts is not None
    units, strata = group.distinct_units, len(group.strata)
    by_row = group.independent and counts is None
    jackknives = tuple(
        Jackknife(values[:, part], at - at[0], None if counts is None else counts[part], by_row)
        for part, at in ((slice(units), starts[:strata]), (slice(units, None), starts[strata:]))
    )
    summary = _summary_of_both(group.summary, baseline.summary)
    return replace(both, jackknives=jackknives, design=summary)


class SharedClusters(Estimator):
    """A contrast whose clusters hold rows of both groups, and so are drawn for both at once."""

    def __init__(
        self, sides: list[Estimator], in_group: Bools, design: Design, operation: Operation
    ) -> None:
        super().__init__(design)
        self._sides = list(zip(sides, (in_group, ~in_group), strict=True))
        self._apply = operation.apply

    def weighted(self, counts: Ints) -> Estimates:
        values = (
            side.weighted(counts.compress(rows, axis=-1)).values for side, rows in self._sides
        )
        return Estimates(self._apply(*values))


def joint_formula(sides: Sequence[Formula], in_group: Bools, operation: Operation) -> Formula:
    """Write such a contrast of two formulas as one, which gives it a standard error.

    Each side has its own features and a one, all of which are zero in the other side's rows.
    """
    masks = np.array([in_group, ~in_group])
    positions, summed = masks.cumsum(axis=-1) - 1, sides[0].summed

    def features(rows: slice | Ints) -> list[Floats]:
        found = []
        for side, mask, position in zip(sides, masks[:, rows], positions[:, rows], strict=True):
            columns = side.features(position)
            found += [column * mask for column in (*columns, np.ones_like(columns[0]))]
        return found

    def by_side(means: Floats, size: Size) -> tuple[list[Floats], Floats, Floats]:
        """Return the sides' values, the means of their features, and their shares of the rows."""
        halves = means.reshape(2, -1, *means.shape[1:])
        shares = np.ones((2, 1, 1)) if summed else halves[:, -1]
        side_means = halves[:, :-1] / shares[:, None]
        values = [sides[at].value(side_means[at], size * shares[at]) for at in (0, 1)]
        return values, side_means, shares

    def value(means: Floats, size: Size) -> Floats:
        return operation.apply(*by_side(means, size)[0])

    def gradient(means: Floats, value: Floats) -> tuple[Floats, Partials]:
        values, side_means, shares = by_side(means, len(in_group))
        factors, partials = [], []
        for at, outer in enumerate(operation.gradient(*values)):
            factor, inner = sides[at].gradient(side_means[at], values[at])
            factors.append(factor * outer / shares[at])
            partials.append([*inner, 0.0 if summed else partial_by_weight(inner, side_means[at])])
        common = np.abs(factors[0]) + np.abs(factors[1])
        return common, [factors[at] / common * partial for at in (0, 1) for partial in partials[at]]

    return Formula(features, value, gradient, summed=summed)


def _combined(group: Estimates, baseline: Estimates, operation: Operation) -> Estimates:
    values = operation.apply(group.values, baseline.values)
    if group.errors is None or baseline.errors is None:
        return Estimates(values)
    by_group, by_baseline = operation.gradient(group.values, baseline.values)
    return Estimates(values, np.hypot(by_group * group.errors, by_baseline * baseline.errors))
