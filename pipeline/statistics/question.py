"""The statistic, the level and the other settings of one group's analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..bootstrap.estimator import EstimatorFactory
from ..bootstrap.resampling import bind
from ..bootstrap.two_groups import Operation, joined
from ..model.results import Better, Judge, Side
from ..model.samples import Floats, Group, Sample, Threshold
from .definitions import Bounds, Contrast, Scale, Statistic


@dataclass(frozen=True)
class Question:
    statistic: Statistic
    contrast: Contrast | None = None  # with a baseline
    level: float = 0.95
    side: Side = "two-sided"
    family: int = 1  # how many intervals must hold at once
    resamples: int = 9999
    seed: int = 1
    block: int | Literal["auto"] | None = None
    methods: tuple[str, ...] | None = None
    recommend: str | None = None
    margin: float | None = None
    min_values: int = 8
    better: Better | None = None
    judge: Judge = "interval"
    beside_threshold: bool = False  # another statistic of its group has the threshold
    of_outcomes: bool = False  # the manifest makes each value a yes or a no
    thorough: bool = True  # with every check of the assumptions
    detailed: bool = False  # for full pages, which compare the methods by simulation
    cross_check: bool = False

    @property
    def is_count(self) -> bool:
        """Whether it asks for one group's number of yeses."""
        return self.statistic.summed and self.of_outcomes and not self.contrast

    def prepared(self, group: Group) -> tuple[Sample, ...]:
        prepare = self.statistic.prepare
        return tuple(map(prepare, group.samples)) if prepare else group.samples

    def turned(self, thresholds: Sequence[Threshold]) -> "Question | None":
        """Ask for the other limit, if one limit is held against one number."""
        if self.judge not in ("upper", "lower") or all(len(each.ends) > 1 for each in thresholds):
            return None
        other: Literal["upper", "lower"] = "lower" if self.judge == "upper" else "upper"
        return replace(self, judge=other, side=other)

    @property
    def estimators(self) -> tuple[EstimatorFactory, Operation | EstimatorFactory | None]:
        return self.statistic.estimator, self.contrast.estimator if self.contrast else None

    def estimate(self, samples: Sequence[Sample]) -> Floats:
        """Return the statistic of one sample or the contrast of two, without resampling."""
        statistic, contrast = self.estimators
        if callable(contrast):
            return bind(contrast, joined(samples, apart=False)).estimate().values
        sides = [bind(statistic, sample).estimate().values for sample in samples]
        return contrast.apply(*sides) if contrast else sides[0]

    @cached_property
    def tail(self) -> float:
        """Return the chance that the truth lies beyond one limit; for a family, by Bonferroni."""
        return (1 - self.level) / (2 if self.side == "two-sided" else 1) / self.family

    @cached_property
    def limit_indices(self) -> list[int]:
        """Return the limits to report: 0 is the lower, and 1 the upper."""
        return {"lower": [0], "upper": [1]}.get(self.side, [0, 1])

    @cached_property
    def bounds(self) -> Bounds:
        """Return the range of values that the answer can take."""
        bounds = self.statistic.bounds
        return self.contrast.bounds(bounds) if self.contrast else bounds

    @property
    def scale(self) -> Scale:
        return (self.contrast or self.statistic).scale

    @property
    def no_effect(self) -> float | None:
        return (self.contrast or self.statistic).no_effect
