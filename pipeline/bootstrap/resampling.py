"""From samples and an estimator to the bootstrap distribution of the estimate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ..model.samples import Sample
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
    if not shared and not any(any(design.absent) for design in designs):
        return designs
    if not shared and samples[0].weights is None and not summed:
        # These are the arms of a trial, if each was given two clusters or more of every stratum.
        allotted = [design_of(replace(sample, stratum_sizes=None)) for sample in samples]
        if all(stratum.draws > 1 for design in allotted for stratum in design.strata):
            return allotted
    both = design_of(joined(samples, apart=False))
    freedom = min(design.effective_freedom for design in designs)
    return [replace(both, summary=replace(both.summary, shared=True), effective_freedom=freedom)]


def bind(
    statistic: EstimatorFactory,
    sample: Sample,
    design: Design | None = None,
    studentized: bool = False,
) -> Estimator:
    """Make the estimator of a sample. Without a design, its rows are taken as independent."""
    design = design or design_of(replace(sample, clusters=None, strata=None, stratum_sizes=None))
    columns = (sample if design.order is None else sample.take(design.order)).columns
    stacked = {name: np.atleast_2d(columns[name]) for name in _STACKED if name in columns}
    return statistic(Sample(**columns | stacked), design, studentized)


def bootstrap(
    statistic: EstimatorFactory,
    contrast: Operation | EstimatorFactory | None,
    samples: Sequence[Sample],
    designs: Sequence[Design],
    studentized: bool,
    stream: Stream,
    resamples: int = 0,
    threads: int | None = 1,
) -> Distribution:
    """Resample one sample, or a group and its baseline. Either may be a stack of samples.

    If `studentized`, each resample also gets a standard error, which costs several times its
    estimate. With no resamples, this still finds the estimate's error and the jackknife.
    """

    def resample(estimator: Estimator, side: int = 0) -> Distribution:
        return _resample(estimator, stream.branch(side), resamples, threads)

    if contrast is None or len(samples) == 1:
        return resample(bind(statistic, samples[0], designs[0], studentized))
    if isinstance(contrast, Operation):
        if len(designs) == 1:
            return resample(_drawn_together(statistic, contrast, samples, designs[0], studentized))
        group, baseline = (
            resample(bind(statistic, samples[side], designs[side], studentized), side)
            for side in (0, 1)
        )
        return two_groups.contrasted(group, baseline, contrast)

    # The contrast is one statistic of both groups' rows.
    both = joined(samples, apart=len(designs) == 2)
    if len(designs) == 1:
        return resample(bind(contrast, both, designs[0], studentized))
    estimator = bind(contrast, both, two_groups.joined_design(both, *designs), studentized)
    return two_groups.with_two_jackknives(resample(estimator), *designs)


def _drawn_together(
    statistic: EstimatorFactory,
    operation: Operation,
    samples: Sequence[Sample],
    design: Design,
    studentized: bool,
) -> Estimator:
    """Make the estimator of a contrast whose clusters hold rows of both groups."""
    rows = np.arange(design.rows) if design.order is None else design.order
    size = samples[0].values.shape[-1]
    in_group = rows < size
    ordered = samples[0].take(rows[in_group]), samples[1].take(rows[~in_group] - size)
    sides = [bind(statistic, sample) for sample in ordered]
    formulas = [side.formula for side in sides if isinstance(side, Moments)]
    if len(formulas) < 2:
        return two_groups.SharedClusters(sides, in_group, design, operation)
    return Moments(two_groups.joint_formula(formulas, in_group, operation), design, studentized)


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
        skewness=estimator.skewness(),
    )
