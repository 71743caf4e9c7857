"""What a method works from and what it returns, for one sample or for a stack of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from ..bootstrap.designs import Design, design_of
from ..bootstrap.distribution import Distribution
from ..bootstrap.resampling import Resampler, designs_for
from ..bootstrap.streams import Stream
from ..bootstrap.two_groups import joined
from ..model.counts import cheapest_form
from ..model.messages import Message
from ..model.results import Family
from ..model.samples import Bools, Floats, Group, Sample
from ..statistics import STATISTICS, Contrast
from ..statistics.definitions import BINARY
from ..statistics.question import Question
from ..summarize.checks import FAMILIES
from ..summarize.fits import MOST_TESTED
from .families import FamilyFit, fit_family, lognormal_mean_limit
from .lognormal import lognormal_limit

OUTWARD = np.array([-1.0, 1.0])


class Limits(NamedTuple):
    """A row for each sample: lower, then upper. Infinite is unbounded, and NaN undefined."""

    values: Floats
    errors: Floats | None = None  # Monte Carlo
    flaws: Sequence[Message | None] | None = None  # at most one for each sample

    def flaw_of(self, row: int) -> Message | None:
        return None if self.flaws is None else self.flaws[row]


def first_flaws(*flaws: tuple[Bools, Message]) -> list[Message | None]:
    """Give each sample the first flaw whose condition holds anywhere in its row."""
    found = [rows.any(axis=-1).tolist() for rows, _ in flaws]
    return [flaws[row.index(True)][1] if any(row) else None for row in zip(*found, strict=True)]


@dataclass(frozen=True)
class Evidence:
    question: Question
    samples: tuple[Sample, ...]  # one, or a group and its baseline
    designs: tuple[Design, ...]  # one for each sample, or one for both
    resampled: Distribution | None = None
    unpaired: Evidence | None = None  # the two matched groups, where these are their pairs
    paired_outcomes: bool = False  # the statistic compares two columns of zeros and ones
    dependent: bool = False  # the values clearly depend on each other in time
    within: Contrast | None = None  # of which this is one side

    @staticmethod
    def of(question: Question, samples: tuple[Sample, ...]) -> Evidence:
        return Evidence(question, samples, tuple(designs_for(samples, question.block)))

    @staticmethod
    def of_group(question: Question, group: Group) -> Evidence:
        statistic = question.statistic
        by_row = bool(question.block or statistic.timed or statistic.user_defined)
        samples = question.prepared(group)
        samples = _as_surveyed(samples, statistic.summed)
        samples = tuple(cheapest_form(own, expand=by_row or group.matched) for own in samples)
        if group.matched and question.contrast:
            return _of_matched(question, samples)
        outcomes = (
            statistic.compares_pairs
            and not (question.contrast and callable(question.contrast.estimator))
            and all(BINARY.admits(np.array([s.values, s.second])).all() for s in group.samples)
        )
        designs = tuple(designs_for(samples, question.block, statistic.summed))
        return Evidence(question, samples, designs, paired_outcomes=outcomes)

    def bootstrapped(self, stream: Stream, studentized: bool, threads: int | None) -> Evidence:
        resampler = replace(self.resampler, studentized=studentized)
        resamples = self.question.resamples
        found = resampler.bootstrap(self.samples, self.designs, stream, resamples, threads)
        return replace(self, resampled=found)

    @property
    def compared(self) -> Evidence:
        """Give the evidence whose two samples are the group and its baseline."""
        return self.unpaired or self

    @cached_property
    def sides(self) -> tuple[Evidence, ...]:
        """Give the evidence of each sample on its own, for both of its limits."""
        if not (contrast := self.question.contrast):
            return (self,)
        question = replace(self.question, contrast=None)
        designs = self.designs
        if self.shared:
            inflation = designs[0].inflation
            designs = tuple(replace(design_of(own), inflation=inflation) for own in self.samples)
        resampled = (self.resampled and self.resampled.sides) or (None, None)
        return tuple(
            Evidence(question, (sample,), (design,), own, dependent=self.dependent, within=contrast)
            for sample, design, own in zip(self.samples, designs, resampled, strict=True)
        )

    @property
    def shared(self) -> bool:
        """Whether both groups are drawn at once."""
        return len(self.designs) < len(self.samples)

    @property
    def resampler(self) -> Resampler:
        contrast = self.question.contrast
        return Resampler(
            self.question.statistic.estimator, contrast.estimator if contrast else None
        )

    @property
    def distribution(self) -> Distribution:
        assert self.resampled is not None
        return self.resampled

    @property
    def independent(self) -> bool:
        return all(design.independent for design in self.designs)

    @property
    def counted(self) -> bool:
        """Whether a row may stand for several values."""
        return any(design.counts is not None for design in self.designs)

    @cached_property
    def censored(self) -> bool:
        return any(sample.censored for sample in self.samples)

    @property
    def values(self) -> Floats:
        return np.atleast_2d(self.samples[0].values)

    @cached_property
    def family_fits(self) -> dict[Family, FamilyFit]:
        return {family: fit_family(self.samples[0], family) for family in FAMILIES}

    @cached_property
    def lognormal_limit(self) -> Floats:
        """Give how far from zero one sample's statistic may be, if it may be lognormal; or NaN."""
        statistic, large = self.question.statistic, self.samples[0].size > MOST_TESTED
        if statistic.lognormal is None or self.question.contrast or large:
            return np.full((len(self.values), 1), np.nan)
        if self.censored:  # only a mean gets this far
            return lognormal_mean_limit(self.family_fits, self.tail)
        return lognormal_limit(self.values, statistic, self.tail, compared=bool(self.within))

    @property
    def error(self) -> Floats:
        """Give the standard error by the statistic's formula."""
        assert self.distribution.original.errors is not None
        return self.distribution.original.errors

    @property
    def tail(self) -> float:
        return self.question.tail

    @cached_property
    def z(self) -> float:
        return float(-scipy.special.ndtri(self.tail))

    @cached_property
    def t(self) -> Floats:
        return self.t_for(self.distribution.freedom)

    @cached_property
    def effective_t(self) -> Floats:
        return self.t_for(self.distribution.effective_freedom)

    @property
    def jackknife_t(self) -> Floats:
        """Give the estimate less and plus t cautious standard errors."""
        distribution = self.distribution
        reach = OUTWARD * self.effective_t * distribution.cautious_error
        return np.asarray(distribution.estimate + reach)

    @property
    def chebyshev(self) -> Floats:
        """Give Chebyshev's number of standard errors, or Student's where that is more."""
        return np.asarray(np.maximum(np.sqrt(1 / self.tail - 1), self.effective_t))

    def t_for(self, freedom: Floats | float) -> Floats:
        quantile: Floats = -scipy.special.stdtrit(freedom, self.tail)
        return quantile


def _as_surveyed(samples: tuple[Sample, ...], summed: bool) -> tuple[Sample, ...]:
    """A total is always of a survey's domain, and any other statistic only in a stratified one."""
    first = samples[0]
    if summed and first.stratum_sizes is None:  # its own rows are then all that were drawn
        return tuple(replace(s, stratum_sizes=np.zeros(len(s.values), np.int64)) for s in samples)
    if summed:
        return samples
    if first.stratum_sizes is not None and not first.is_survey:
        samples = tuple(replace(own, stratum_sizes=None) for own in samples)
    weighed = (joined(samples, apart=False),) if first.adjustable else samples
    if all(map(_weighs_the_same, weighed)):
        return tuple(replace(own, weights=None, stratum_sizes=None) for own in samples)
    return samples


def _weighs_the_same(sample: Sample) -> bool:
    """Equal weights say nothing, unless that the rows are a survey's domain."""
    if sample.weights is None or sample.weights.min() < sample.weights.max():
        return False
    return sample.stratum_sizes is None or not design_of(sample).absent.any()


def _of_matched(question: Question, samples: tuple[Sample, ...]) -> Evidence:
    """Two matched means are a statistic of pairs. Otherwise each subject is a shared cluster."""
    statistic, (group, baseline) = question.statistic, samples
    assert question.contrast is not None
    of_pairs = question.contrast.of_pairs
    if (
        of_pairs
        and (statistic.is_mean or statistic.binary)
        and not any(s.censored for s in samples)
    ):
        paired = replace(question, statistic=STATISTICS[of_pairs], contrast=None)
        pairs = Evidence.of_group(paired, Group(replace(group, paired=baseline.values)))
        return replace(pairs, unpaired=Evidence(question, samples, ()))
    (own,) = designs_for(samples[:1], question.block)
    # Blocks of subjects are then laid end to end.
    subjects = np.arange(own.rows) // (own.summary.block_length or 1)
    clusters = subjects if group.clusters is None else group.clusters
    samples = tuple(replace(side, clusters=clusters, strata=group.strata) for side in samples)
    (both,) = designs_for(samples, None)
    both = replace(both, summary=replace(own.summary, shared=bool(own.summary.clusters)))
    return Evidence(question, samples, (replace(both, inflation=own.inflation),))
