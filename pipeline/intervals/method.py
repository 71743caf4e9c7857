"""What an interval method must say about itself, and the conditions that it can set."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..model.results import Family
from ..statistics import Contrast, Statistic
from ..statistics.adjusted import ADJUSTED_DIFFERENCE
from .evidence import Evidence, Limits


@dataclass(frozen=True)
class Setting:
    """What decides where a method applies. Before the data are read, the defaults hope the best."""

    statistic: Statistic
    contrast: Contrast | None
    independent: bool
    has_error: bool  # by a formula
    resampled: bool = True
    censored: bool = False
    overrange: bool = False
    positive: bool = True
    paired_outcomes: bool = False

    @property
    def adjusted(self) -> bool:
        return self.contrast is ADJUSTED_DIFFERENCE

    @staticmethod
    def planned(statistic: Statistic, contrast: Contrast | None, independent: bool) -> Setting:
        has_error = statistic.error_formula is not None and (
            independent or statistic.error_formula == "any design"
        )
        outcomes = statistic.paired or contrast is not None
        return Setting(statistic, contrast, independent, has_error, paired_outcomes=outcomes)

    @staticmethod
    def of(evidence: Evidence) -> Setting:
        resampled = evidence.resampled
        return Setting(
            evidence.question.statistic,
            evidence.question.contrast,
            evidence.independent,
            has_error=resampled is not None and resampled.original.errors is not None,
            resampled=resampled is not None,
            censored=evidence.censored,
            overrange=any(sample.overrange is not None for sample in evidence.samples),
            positive=bool(evidence.values.min() > 0),
            paired_outcomes=evidence.paired_outcomes,
        )


class Need(NamedTuple):
    met: Callable[[Setting], bool]
    code: str | None  # of the message where it is not; with none, the method is simply not listed


RESAMPLES = Need(lambda setting: setting.resampled, "needs_measured_values")
ERROR_FORMULA = Need(lambda setting: setting.has_error, "needs_error_formula")
ONE_SAMPLE = Need(lambda setting: setting.contrast is None, "needs_one_sample")
INDEPENDENCE = Need(lambda setting: setting.independent, "needs_independent_values")
ADJUSTED = Need(lambda setting: setting.adjusted, None)
_UNADJUSTED = Need(lambda setting: not setting.adjusted, None)
POSITIVE_VALUES = Need(lambda setting: setting.positive, "needs_positive_values")


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    label: str  # as it stands at the head of a table column
    description: str
    merit: str  # why it is recommended, where it is
    reference: str
    rank: float  # lowest first, by true coverage over many populations (docs/coverage.md)
    limits: Callable[[Evidence], Limits]
    suits: Callable[[Statistic], bool] = lambda statistic: not statistic.timed
    needs: tuple[Need, ...] = ()
    assumes: Family | None = None
    may_be_unbounded: bool = False  # an infinite limit is its answer, and no failure
    serial: bool = False  # its limits allow for the design's inflation
    adjusts: bool = False  # it holds for an adjusted difference, as any does that only resamples
    conservative: bool = False  # far wider than its level by design

    @property
    def resampled(self) -> bool:
        return RESAMPLES in self.needs

    @property
    def studentized(self) -> bool:
        """Whether it may read the standard error formula."""
        return ERROR_FORMULA in self.needs or not self.resampled

    def unmet(self, setting: Setting) -> Need | None:
        needs = (
            self.needs if self.adjusts or self.needs == (RESAMPLES,) else (_UNADJUSTED, *self.needs)
        )
        return next((need for need in needs if not need.met(setting)), None)

    def applies(self, setting: Setting) -> bool:
        return self.suits(setting.statistic) and self.unmet(setting) is None
