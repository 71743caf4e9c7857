"""What a statistic and a contrast must say about themselves. No other code tests their names."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ..bootstrap.estimator import EstimatorFactory
from ..bootstrap.two_groups import Operation
from ..model.results import Family
from ..model.samples import Bools, Floats, Sample

Bounds: TypeAlias = tuple[float, float]
SciPyForm: TypeAlias = Callable[..., Any]  # of the columns and `axis`, in NumPy's and SciPy's terms
# The estimate's unit, from the data's. A share is shown as a percentage.
UnitRule: TypeAlias = Literal["same", "squared", "per_paired", "per_time", "share", "none"]

UNBOUNDED = (-math.inf, math.inf)
NON_NEGATIVE = (0.0, math.inf)


class Domain(NamedTuple):
    """The values that a statistic can take in."""

    admits: Callable[[Floats], Bools]
    words: str  # completes "needs ..."


ANY = Domain(np.isfinite, "finite values")
POSITIVE = Domain(lambda values: values > 0, "positive values")
BINARY = Domain(lambda values: (values == 0) | (values == 1), "values of 0 or 1")


class Scale(NamedTuple):
    """A scale on which an estimate is unbounded and its standard error steadier."""

    forward: Callable[[Floats], Floats]
    derivative: Callable[[Floats], Floats | float]
    back: Callable[[Floats], Floats]


LINEAR = Scale(lambda x: x, lambda x: 1.0, lambda x: x)
LOG = Scale(np.log, np.reciprocal, np.exp)  # used only where the estimates are positive
FISHER = Scale(np.arctanh, lambda r: 1 / (1 - r * r), np.tanh)


@dataclass(frozen=True, eq=False)
class Statistic:
    name: str
    label: str  # as it stands inside a sentence
    formula: str
    estimator: EstimatorFactory
    scipy_form: SciPyForm | None

    subject: str = "{label} of {x}"  # its full name, where x is what was measured and y its pair
    unit: UnitRule = "same"
    no_effect: float | None = None  # its value when there is nothing to find
    effect: str = "difference"  # what there is then none of

    domain: Domain = ANY
    paired: bool = False  # needs a second column
    timed: bool = False  # needs the time of each value
    prepare: Callable[[Sample], Sample] | None = None  # makes the values that it is a statistic of
    censorable: bool = False  # its estimator allows for values known only by a limit
    weighable: bool = False  # its estimator takes sampling weights
    summed: bool = False  # grows with the number of rows, which in a subgroup is a matter of chance

    bounds: Bounds = UNBOUNDED
    scale: Scale = LINEAR
    error_formula: Literal["any design", "independent values"] | None = "any design"
    locates: bool = False  # says where the values lie, as an action level does
    is_mean: bool = False  # of the prepared values
    is_correlation: bool = False
    is_slope: bool = False
    of_ranks: bool = False
    robust: bool = False  # outliers do not sway it, and no formula for a percentile fits it
    compares_pairs: bool = False  # is the difference or the ratio of the two columns' means
    probabilities: tuple[float, ...] = ()  # of the percentiles that it is made of
    denominator: Callable[[Sample], Floats] | None = None  # the column whose mean it divides by
    assumes: Family | None = None
    # Its logarithm in a lognormal population, from the mean and the variance of the logarithms.
    lognormal: Callable[[Floats, Floats], Floats] | None = None
    user_defined: bool = False  # the user's function, of which nothing is known
    cost: tuple[float, float] = (60, 0.2)  # nanoseconds for a resample, and for each of its values

    def in_units(self, unit: str | None, paired_unit: str | None) -> "Statistic":
        """Return it as a rate, such as mg per kg, if it divides columns in different units."""
        if self.compares_pairs and self.denominator and unit and paired_unit not in (None, unit):
            return replace(self, unit="per_paired", no_effect=None, effect="rate")
        return self

    @property
    def probability(self) -> float | None:
        """Return the probability of a statistic that is a single percentile."""
        return self.probabilities[0] if len(self.probabilities) == 1 else None

    @property
    def is_plain_mean(self) -> bool:
        """Whether it is the mean of the values themselves, and not of pairs."""
        return self.is_mean and not self.paired

    @property
    def is_spread(self) -> bool:
        """Whether it is a moment that says how far the values lie apart."""
        return self.lognormal is not None and not (self.locates or self.summed)

    @property
    def measures_spread(self) -> bool:
        """Whether it is such a moment, or a distance between percentiles."""
        return self.is_spread or len(self.probabilities) > 1

    @property
    def binary(self) -> bool:
        return self.domain is BINARY

    @property
    def logarithmic(self) -> bool:
        return self.domain is POSITIVE


def main_statistics(statistics: list[Statistic]) -> list[Statistic]:
    """Return those of a list that a threshold and a good side are meant for."""

    def rank(each: Statistic) -> tuple[bool, ...]:
        is_aside = each.measures_spread or each.is_correlation
        return not each.locates, is_aside, each.is_slope, each.summed

    first = min(map(rank, statistics))
    return [each for each in statistics if rank(each) == first]


@dataclass(frozen=True, eq=False)
class Contrast:
    name: str
    label: str  # a template, in which {statistics} is the plural of the statistic's label
    formula: str  # with {formula} of the statistic, {group} and {baseline}
    link: str  # stands between the two groups' names
    no_effect: float
    # An operation on the two groups' estimates; or an estimator of both groups' rows, joined.
    estimator: Operation | EstimatorFactory
    scipy_form: Callable[[SciPyForm], SciPyForm]  # from the statistic's, to one of two samples
    bounds: Callable[[Bounds], Bounds]  # from the statistic's
    keeps_unit: bool = False
    scale: Scale = LINEAR
    suits: Callable[[Statistic], bool] = lambda statistic: True
    takes_blocks: bool = True
    of_pairs: str | None = None  # the statistic that is this contrast of two matched means
    adjustable: bool = False  # the key `adjust` can turn it into the adjusted difference
    adjusted: bool = False  # it allows for covariates

    @property
    def joint(self) -> bool:
        """Whether it is estimated from both groups' rows together, as an effect size is."""
        return callable(self.estimator)

    @property
    def relative(self) -> bool:
        """Whether it divides one group's estimate by the other's."""
        return self.scale is LOG
