"""From samples and an estimator to the bootstrap distribution of the estimate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..model.samples import Floats, Sample
from . import two_groups
from .block_length import block_length
from .designs import Design, design_of
from .distribution import Distribution
from .estimator import Estimator, EstimatorFactory
from .moments import Moments
from .streams import Stream
from .two_groups import Operation, joined

_STACKED = ("values", "paired", "detected", "overrange")  # the columns that differ within a stack


def designs_for(
    samples: Sequence[Sample], block: int | Literal["auto"] | None, summed: bool = False
) -> list[Design]:
    """Return each sample's design, or one for both where they are drawn together."""
    length = max(map(block_length, samples)) if block == "auto" else block
    designs = [design_of(sample, length) for sample in samples]
    if len(samples) == 1:
        return designs
    clusters = [sample.clusters for sample in samples if sample.clusters is not None]
    shared = len(clusters) == 2 and np.isin(clusters[0], clusters[1]).any()
    if not shared and not any(design.absent.any() for design in designs):
        return designs
    if not shared and samples[0].weights is None and not summed:
        # These are the arms of a trial, if each was given two clusters or more of every stratum.
        allotted = [design_of(replace(sample, stratum_sizes=None)) for sample in samples]
        if all(pool.draws > 1 for design in allotted for pool in design.strata):
            return allotted
    both = design_of(joined(samples, apart=False))
    freedom = min(design.effective_freedom for design in designs)
    return [replace(both, summary=replace(both.summary, shared=True), effective_freedom=freedom)]


@dataclass(frozen=True)
class Resampler:
    """Works on one sample, or on a group and its baseline. Either may be a stack of samples."""

    statistic: EstimatorFactory
    contrast: Operation | EstimatorFactory | None = None
    studentized: bool = False  # each resample's standard error costs several times its estimate

    def estimate(self, samples: Sequence[Sample]) -> Floats:
        if len(samples) == 1:
            return self.bind(samples[0]).estimate().values
        if isinstance(self.contrast, Operation):
            return self.contrast.apply(self.estimate(samples[:1]), self.estimate(samples[1:]))
        return self._of_both.bind(joined(samples, apart=False)).estimate().values

    def bootstrap(
        self,
        samples: Sequence[Sample],
        designs: Sequence[Design],
        stream: Stream,
        resamples: int,
        threads: int | None,
    ) -> Distribution:
        """Draw the resamples. With none, this still finds the standard error and the jackknife."""
        estimators = self._estimators(samples, designs)
        sides = [
            _resample(estimator, stream.branch(side), resamples, threads)
            for side, estimator in enumerate(estimators)
        ]
        if len(sides) == 2:
            assert isinstance(self.contrast, Operation)
            return two_groups.contrasted(sides[0], sides[1], self.contrast)
        if len(designs) == 2:  # one statistic of both groups, whose rows are drawn apart
            return two_groups.with_two_jackknives(sides[0], *designs)
        return sides[0]

    def _estimators(self, samples: Sequence[Sample], designs: Sequence[Design]) -> list[Estimator]:
        shared = len(designs) < len(samples)
        if callable(self.contrast):
            both = joined(samples, apart=not shared)
            if shared:
                return [self._of_both.bind(both, designs[0])]
            design = design_of(both, survey=designs[0].bootknife or designs[1].bootknife)
            freedom = np.minimum(design.freedom, sum(each.effective_freedom for each in designs))
            inflation = np.maximum(designs[0].inflation, designs[1].inflation)
            design = replace(design, effective_freedom=freedom, inflation=inflation)
            return [self._of_both.bind(both, design)]
        if self.contrast and shared:
            return [self._shared_clusters(samples, designs[0], self.contrast)]
        return [self.bind(*side) for side in zip(samples, designs, strict=True)]

    def _shared_clusters(
        self, samples: Sequence[Sample], design: Design, operation: Operation
    ) -> Estimator:
        rows = np.arange(design.rows) if design.order is None else design.order
        size = samples[0].values.shape[-1]
        in_group = rows < size
        orders = rows[in_group], rows[~in_group] - size
        sides = [
            replace(self, studentized=False).bind(sample.take(order))
            for sample, order in zip(samples, orders, strict=True)
        ]
        formulas = [side.formula for side in sides if isinstance(side, Moments)]
        if len(formulas) < 2:
            return two_groups.SharedClusters(sides, in_group, design, operation)
        formula = two_groups.joint_formula(formulas, in_group, operation)
        return Moments(formula, design, self.studentized)

    @property
    def _of_both(self) -> "Resampler":
        """Return the resampler of a contrast that is one statistic of both groups' rows."""
        assert callable(self.contrast)
        return Resampler(self.contrast, studentized=self.studentized)

    def bind(self, sample: Sample, design: Design | None = None) -> Estimator:
        """Make the estimator of a sample. Without a design, its rows are taken as independent."""
        design = design or design_of(
            replace(sample, clusters=None, strata=None, stratum_sizes=None)
        )
        columns = (sample if design.order is None else sample.take(design.order)).columns
        stacked = {name: np.atleast_2d(columns[name]) for name in _STACKED if name in columns}
        return self.statistic(Sample(**columns | stacked), design, self.studentized)


def _resample(
    estimator: Estimator, stream: Stream, resamples: int, threads: int | None
) -> Distribution:
    design, original, freedom = estimator.design, estimator.estimate(), estimator.freedom
    return Distribution(
        original,
        estimator.replicates(stream, resamples, threads) if resamples else original,
        (estimator.jackknife(),),
        design.summary,
        freedom,
        effective_freedom=estimator.effective_freedom(),
        shrinkage=1.0 if design.bootknife else freedom / (freedom + len(design.strata)),
        inflation=design.inflation,
    )
