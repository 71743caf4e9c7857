"""What an interval method says about itself, and the conditions under which it applies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..model.results import Family
from ..statistics import Contrast, Statistic
from .evidence import Evidence, Limits

PROUCL = "proucl"  # stands for the method that ProUCL's rules choose


class Setting(NamedTuple):
    """What decides where a method applies. Before the data are read, the defaults hope the best."""

    statistic: Statistic
    contrast: Contrast | None
    independent: bool
    has_error: bool  # by a formula
    paired_outcomes: bool
    resampled: bool = True
    overrange: bool = False
    positive: bool = True

    @staticmethod
    def planned(statistic: Statistic, contrast: Contrast | None, independent: bool) -> "Setting":
        formula = statistic.error_formula
        has_error = formula == "any design" or (formula is not None and independent)
        paired_outcomes = statistic.paired or contrast is not None
        return Setting(statistic, contrast, independent, has_error, paired_outcomes)

    @staticmethod
    def of(evidence: Evidence) -> "Setting":
        return Setting(
            evidence.question.statistic,
            evidence.question.contrast,
            evidence.independent,
            evidence.has_error,
            evidence.paired_outcomes,
            resampled=evidence.resampled is not None,
            overrange=evidence.sample.overrange is not None,
            positive=bool(evidence.values.min() > 0),
        )


class Need(NamedTuple):
    met: Callable[[Setting], bool]
    code: str | None = None  # of the message where it is not met; with none, no row is shown


RESAMPLES = Need(lambda setting: setting.resampled, "needs_measured_values")
NO_OVERRANGE = Need(lambda setting: not setting.overrange, "needs_measured_values")
ERROR_FORMULA = Need(lambda setting: setting.has_error, "needs_error_formula")
ONE_SAMPLE = Need(lambda setting: setting.contrast is None, "needs_one_sample")
INDEPENDENCE = Need(lambda setting: setting.independent, "needs_independent_values")
POSITIVE_VALUES = Need(lambda setting: setting.positive, "needs_positive_values")
ADJUSTED = Need(lambda setting: bool(setting.contrast and setting.contrast.adjusted))
_UNADJUSTED = Need(lambda setting: not ADJUSTED.met(setting))


@dataclass(frozen=True, eq=False)
class Method:
    label: str  # as it stands at the head of a table column
    description: str
    reference: str
    limits: Callable[[Evidence], Limits]
    suits: Callable[[Statistic], bool] = lambda statistic: not statistic.timed
    needs: tuple[Need, ...] = ()
    merit: str = "Of the methods that were asked for and suit the data, it does best in simulation."
    assumes: Family | None = None
    may_be_unbounded: bool = False  # an infinite limit is its answer, and no failure
    serial: bool = False  # its limits allow for dependence in time
    adjusts: bool = False  # it holds for an adjusted difference
    conservative: bool = False  # far wider than its level by design

    @property
    def resampled(self) -> bool:
        return RESAMPLES in self.needs

    def unmet(self, setting: Setting) -> Need | None:
        needs = self.needs if self.adjusts else (_UNADJUSTED, *self.needs)
        return next((need for need in needs if not need.met(setting)), None)

    def applies(self, setting: Setting) -> bool:
        return self.suits(setting.statistic) and self.unmet(setting) is None
