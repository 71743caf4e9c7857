"""What an interval method works from and what it returns, for one sample or a stack of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from ..bootstrap.designs import Design, design_of
from ..bootstrap.distribution import Distribution
from ..bootstrap.resampling import bootstrap, designs_for
from ..bootstrap.streams import Stream
from ..bootstrap.two_groups import joined
from ..model.counts import cheapest_form
from ..model.messages import Message
from ..model.numerics import frequencies, is_constant
from ..model.results import Family
from ..model.samples import Bools, Floats, Group, Sample
from ..statistics import STATISTICS, Contrast
from ..statistics.definitions import BINARY
from ..statistics.question import Question
from ..summarize.censored import KaplanMeier, kaplan_meier
from ..summarize.goodness_of_fit import MOST_TESTED
from .families import FamilyFit, censored_lognormal_limit, fit_families, lognormal_limit

OUTWARD = np.array([-1.0, 1.0])  # the direction from an estimate to its lower and upper limit
_FEW_YESES = 10  # the usual least for a normal approximation


class Limits(NamedTuple):
    """A row for each sample: lower, then upper. Infinite is unbounded, and NaN undefined."""

    values: Floats
    mc_errors: Floats = np.full((1, 2), np.nan)  # the sd over seeds, if the limits are resampled
    # Each flaw with the rows that have it. Only a row's first is reported.
    flaws: Sequence[tuple[Bools, Message]] = ()


def widest(first: Floats, second: Floats) -> Floats:
    """Return the lower of two lower limits, and the higher of two upper limits."""
    return np.asarray(OUTWARD * np.maximum(OUTWARD * first, OUTWARD * second))


def may_cross_zero(group: Group) -> bool:
    """Say whether a sample of one sign may come from a quantity that takes the other too.

    It is otherwise taken to keep its sign, as a concentration does. But a threshold at or across
    zero, or a baseline across it, shows that it is more like a profit or a temperature.
    """
    sample = group.sample
    if group.baseline is not None:
        values = np.append(sample.values, group.baseline.values)
        return bool(values.min() < 0 < values.max())
    ends = [end for threshold in group.thresholds for end in threshold.ends]
    if not ends or sample.detected is not None:  # non-detects mark a concentration
        return False
    return bool(min(ends) <= 0 < sample.values.max() or sample.values.min() < 0 <= max(ends))


@dataclass(frozen=True)
class Evidence:
    question: Question
    samples: tuple[Sample, ...]  # one, or a group and its baseline
    designs: tuple[Design, ...]  # one for each sample, or one for both
    paired_outcomes: bool = False  # the statistic compares two columns of zeros and ones
    may_cross_zero: bool = False
    dependent: bool = False  # the values clearly depend on each other in time
    resampled: Distribution | None = None
    part_of: Contrast | None = None  # the contrast that this sample is one side of

    @staticmethod
    def of(question: Question, group: Group) -> Evidence:
        """Prepare a group's samples, and choose the designs by which they are resampled."""
        statistic, contrast = question.statistic, question.contrast
        by_row = group.matched or question.block or statistic.timed or statistic.user_defined
        samples = _with_survey_columns(question.prepared(group), statistic.summed)
        samples = tuple(cheapest_form(sample, expand=bool(by_row)) for sample in samples)
        if group.matched and contrast:
            measured = not any(sample.censored for sample in samples)
            # Two matched means are one statistic of pairs.
            if contrast.of_pairs and measured and (statistic.is_mean or statistic.binary):
                paired = replace(question, statistic=STATISTICS[contrast.of_pairs], contrast=None)
                return Evidence.of(paired, Group(replace(samples[0], paired=samples[1].values)))
            samples, designs = _subjects_as_clusters(samples, question)
        else:
            designs = tuple(designs_for(samples, question.block, statistic.summed))
        outcomes = (
            statistic.compares_pairs
            and not (contrast and (group.matched or contrast.joint))
            and all(BINARY.admits(np.array(sample.variables)).all() for sample in group.samples)
        )
        return Evidence(question, samples, designs, outcomes, may_cross_zero(group))

    @staticmethod
    def planned(question: Question, independent: bool) -> Evidence:
        """Stand in for data that are yet to be read, with values that suit most methods."""
        sample = Sample(np.arange(1.0, 4.0), clusters=None if independent else np.arange(3))
        outcomes = question.statistic.paired or question.contrast is not None
        return Evidence(question, (sample,), (design_of(sample),), paired_outcomes=outcomes)

    def bootstrapped(self, stream: Stream, studentized: bool, threads: int | None = 1) -> Evidence:
        estimators, resamples = self.question.estimators, self.question.resamples
        samples, designs = self.samples, self.designs
        found = bootstrap(*estimators, samples, designs, studentized, stream, resamples, threads)
        return replace(self, resampled=found)

    @cached_property
    def sides(self) -> tuple[Evidence, ...]:
        """The evidence of each sample on its own."""
        if not self.question.contrast:
            return (self,)
        question = replace(self.question, contrast=None)
        side = replace(self, question=question, part_of=self.question.contrast)
        designs = self.designs
        if self.drawn_together:
            inflation = designs[0].inflation
            designs = tuple(replace(design_of(each), inflation=inflation) for each in self.samples)
        distributions = (self.resampled and self.resampled.sides) or (None, None)
        return tuple(
            replace(side, samples=(sample,), designs=(design,), resampled=resampled)
            for sample, design, resampled in zip(self.samples, designs, distributions, strict=True)
        )

    @property
    def drawn_together(self) -> bool:
        """Whether both groups are drawn at once."""
        return len(self.designs) < len(self.samples)

    @property
    def independent(self) -> bool:
        """Whether the values are drawn one by one, and all weigh the same."""
        return all(design.independent for design in self.designs)

    @property
    def serial(self) -> bool:
        """Whether the limits are widened for dependence in time."""
        return self.designs[0].summary.serial

    @property
    def binomial(self) -> bool:
        """Whether it is a share, or a count of yeses, which is a share of the rows drawn.

        Under a design the whole is an estimate too, whose error is negligible only beside that of
        a few yeses.
        """
        question, design, sample = self.question, self.designs[0], self.sample
        if not question.is_count:
            return question.statistic.binary
        if design.summary.independent and sample.weights is None:
            return True
        return sample.count(sample.values > 0) < min(_FEW_YESES, sample.size / design.present / 2)

    @property
    def has_counts(self) -> bool:
        """Whether a row may stand for several values."""
        return any(design.counts is not None for design in self.designs)

    @property
    def censored(self) -> bool:
        return any(sample.censored for sample in self.samples)

    @cached_property
    def can_resample(self) -> bool:
        """Whether censoring leaves a bootstrap. Percentiles and shares are bounded by counting."""
        statistic = self.question.statistic
        if statistic.probability or statistic.binary:
            return not self.censored
        for sample in filter(lambda sample: sample.censored, self.samples):
            censoring = sample.censoring  # for a mean, the limit of a high value will do as a value
            known = sample.values[censoring == 0 if statistic.logarithmic else censoring >= 0]
            if not len(known) or is_constant(known):
                return False
        return True

    @property
    def sample(self) -> Sample:
        return self.samples[0]

    @property
    def values(self) -> Floats:
        return np.atleast_2d(self.sample.values)

    def average(self, scores: Floats) -> Floats:
        """Average a score over the rows of one sample, with its weights and counts."""
        weights = frequencies(self.sample.weights, self.sample.counts)
        return np.asarray(np.average(np.atleast_2d(scores), -1, weights, keepdims=True))

    @cached_property
    def kaplan_meier(self) -> KaplanMeier:
        return kaplan_meier(self.sample)

    @cached_property
    def family_fits(self) -> dict[Family, FamilyFit]:
        return fit_families(self.sample)

    @cached_property
    def lognormal_limit(self) -> Floats:
        """The outer limit of the statistic's size where the values may be lognormal, or NaN."""
        statistic = self.question.statistic
        if statistic.lognormal is None or self.question.contrast or self.sample.size > MOST_TESTED:
            return np.full((len(self.values), 1), np.nan)
        if self.censored:
            return censored_lognormal_limit(self.family_fits, self.tail)
        return lognormal_limit(self.values, statistic, self.tail, compared=bool(self.part_of))

    @property
    def distribution(self) -> Distribution:
        assert self.resampled is not None
        return self.resampled

    @cached_property
    def estimate(self) -> Floats:
        return self.resampled.estimate if self.resampled else self.question.estimate(self.samples)

    @property
    def has_error(self) -> bool:
        """Whether a formula gives the standard error."""
        if self.resampled:
            return self.resampled.original.errors is not None
        formula = self.question.statistic.error_formula
        holds = formula == "any design" or (formula is not None and self.independent)
        return holds and self.can_resample

    @property
    def tail(self) -> float:
        return self.question.tail

    @property
    def z(self) -> float:
        return float(-scipy.special.ndtri(self.tail))

    @property
    def chebyshev(self) -> float:
        """The standard errors out to a limit that holds for any distribution."""
        return float(np.sqrt(1 / self.tail - 1))

    @cached_property
    def t(self) -> Floats:
        """Student's quantile at the design's effective degrees of freedom."""
        return self.t_for(self.distribution.effective_freedom)

    def t_for(self, freedom: Floats | float) -> Floats:
        return np.asarray(-scipy.special.stdtrit(freedom, self.tail))

    @property
    def t_limits(self) -> Floats:
        """The estimate minus and plus t times the larger of two standard errors."""
        return np.asarray(self.estimate + OUTWARD * self.t * self.distribution.cautious_error)


def _with_survey_columns(samples: tuple[Sample, ...], summed: bool) -> tuple[Sample, ...]:
    """Add stratum sizes for a total. Otherwise drop sizes and weights that change nothing."""
    first = samples[0]
    if summed and first.stratum_sizes is None:  # its own rows are then all that were drawn
        return tuple(
            replace(s, stratum_sizes=np.zeros(s.values.shape[-1], np.int64)) for s in samples
        )
    if summed:
        return samples
    if first.stratum_sizes is not None and not first.is_survey:
        samples = tuple(replace(sample, stratum_sizes=None) for sample in samples)
    weighed = (joined(samples, apart=False),) if first.adjustable else samples
    if all(map(_has_needless_weights, weighed)):
        return tuple(replace(sample, weights=None, stratum_sizes=None) for sample in samples)
    return samples


def _has_needless_weights(sample: Sample) -> bool:
    """Say whether the weights are all equal, and do not mark the rows as a survey's domain."""
    if sample.weights is None or sample.weights.min() < sample.weights.max():
        return False
    return sample.stratum_sizes is None or not any(design_of(sample).absent)


def _subjects_as_clusters(
    samples: tuple[Sample, ...], question: Question
) -> tuple[tuple[Sample, ...], tuple[Design, ...]]:
    """Make each matched subject, or each block of them, a cluster that both samples share."""
    first = samples[0]
    (alone,) = designs_for([first], question.block)
    subjects = np.arange(alone.rows) // (alone.summary.block_length or 1)
    clusters = subjects if first.clusters is None else first.clusters
    samples = tuple(replace(side, clusters=clusters, strata=first.strata) for side in samples)
    (both,) = designs_for(samples, None)
    summary = replace(alone.summary, shared=bool(alone.summary.clusters))
    return samples, (replace(both, summary=summary, inflation=alone.inflation),)
