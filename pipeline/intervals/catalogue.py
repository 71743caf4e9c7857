"""Every interval method by name, with the conditions under which it applies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ..model.results import Family
from ..statistics import Statistic
from ..statistics.contrasts import ADJUSTED_DIFFERENCE
from ..summarize.goodness_of_fit import FAMILIES
from . import binomial, classical, relations, resampled
from .censored_ranges import median_bound
from .evidence import Evidence, Limits
from .guarded import guarded_t
from .order_statistics import interpolated, order_statistic
from .spread import bonett
from .trend_line import sen


class Need(NamedTuple):
    met: Callable[[Evidence], bool]
    code: str | None = None  # of the message where it is not met; with none, no row is shown


RESAMPLES = Need(lambda data: data.can_resample, "needs_measured_values")
NO_OVERRANGE = Need(lambda data: data.sample.overrange is None, "needs_measured_values")
ERROR_FORMULA = Need(lambda data: data.has_error, "needs_error_formula")
ONE_SAMPLE = Need(lambda data: data.question.contrast is None, "needs_one_sample")
INDEPENDENCE = Need(lambda data: data.independent, "needs_independent_values")
POSITIVE_VALUES = Need(lambda data: data.sample.values.min() > 0, "needs_positive_values")
ADJUSTED = Need(lambda data: bool(data.question.contrast and data.question.contrast.adjusted))
_UNADJUSTED = Need(lambda data: not ADJUSTED.met(data))
_NO_EFFECT_SIZE = Need(lambda data: not (data.question.contrast and data.question.contrast.joint))
_SLOPE_OR_ADJUSTED = Need(lambda data: data.question.statistic.is_slope or ADJUSTED.met(data))
_PLAIN_AND_POSITIVE = (NO_OVERRANGE, ONE_SAMPLE, INDEPENDENCE, POSITIVE_VALUES)


@dataclass(frozen=True, eq=False)
class Method:
    label: str  # as it stands at the head of a table column
    description: str
    limits: Callable[[Evidence], Limits]
    reference: str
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

    def unmet(self, evidence: Evidence) -> Need | None:
        needs = self.needs if self.adjusts else (_UNADJUSTED, *self.needs)
        return next((need for need in needs if not need.met(evidence)), None)

    def applies(self, evidence: Evidence) -> bool:
        return self.suits(evidence.question.statistic) and self.unmet(evidence) is None


# Best first, by true coverage and width over many populations (docs/coverage.md).
RANKING = (
    *("sen", "bonett_price", "clopper_pearson", "wilson", "adjusted_wilson"),
    *("interpolated", "order_statistic"),
    *("lognormal_tolerance", "gamma_tolerance", "normal_tolerance"),
    *("bonett", "fisher_z", "adjusted_t", "robust_t"),
    *("expanded_percentile", "guarded_t", "expanded_bca", "bootstrap_t"),
    *("land", "gamma_adjusted", "student_t", "bca", "gamma"),
    *("percentile", "chebyshev", "normal", "clt", "basic", "median_bound"),
)

# What ProUCL's rules choose among, for a mean and for a percentile, with our own choice last.
PROUCL_METHODS = (
    ("student_t", "gamma", "gamma_adjusted", "land", "bootstrap_t", "guarded_t"),
    (*(f"{family}_tolerance" for family in FAMILIES), "order_statistic", "interpolated"),
)

_DAVISON = "Davison and Hinkley (1997), Bootstrap Methods and their Application, chapter 5"
_HESTERBERG = "Hesterberg (2015), The American Statistician 69"
_PROUCL = "US EPA (2022), ProUCL 5.2 Technical Guide, EPA/600/R-22/190"
_GUIDANCE = "US EPA (2009), Unified Guidance, EPA 530/R-09-007, chapter 17"

# Kinds of method, by what they share.
_bootstrap = partial(Method, reference=_DAVISON, needs=(RESAMPLES,), adjusts=True)
_symmetric = partial(
    Method,
    suits=lambda statistic: statistic.is_mean or statistic.summed,
    needs=(ERROR_FORMULA, _NO_EFFECT_SIZE),
)
_gamma = partial(
    Method,
    suits=lambda statistic: statistic.is_plain_mean,
    needs=_PLAIN_AND_POSITIVE,
    assumes="gamma",
)
_first_choice = partial(Method, may_be_unbounded=True, serial=True)


def _tolerance(family: Family, scale: str, reference: str) -> Method:
    return Method(
        f"{family.capitalize()} tolerance",
        f"Noncentral t limits for a percentile, from the mean and the sd of the {scale}.",
        partial(classical.tolerance, family=family),
        reference,
        suits=lambda statistic: statistic.probability is not None,
        needs=(ONE_SAMPLE, INDEPENDENCE, *([] if family == "normal" else [POSITIVE_VALUES])),
        merit=f"It suits data that follow a {family} distribution.",
        assumes=family,
    )


# In the order in which they are shown.
METHODS: dict[str, Method] = {
    "percentile": _bootstrap(
        "Percentile", "The central part of the resampled estimates.", resampled.percentile
    ),
    "basic": _bootstrap(
        "Basic", "The percentile interval, reflected about the estimate.", resampled.basic
    ),
    "normal": _bootstrap(
        "Normal",
        "The estimate plus or minus a normal quantile times the bootstrap standard error.",
        resampled.normal,
    ),
    "bca": _bootstrap(
        "BCa", "The percentile interval, corrected for bias and for skewness.", resampled.bca
    ),
    "expanded_bca": Method(
        "Expanded BCa",
        "BCa, widened because resampling understates the spread of a small sample.",
        resampled.expanded_bca,
        f"BCa, with the expansion of {_HESTERBERG}",
        needs=(RESAMPLES, Need(lambda data: not data.has_error)),
        merit="It corrects for lopsided data and for the size of the sample.",
        serial=True,
    ),
    "expanded_percentile": Method(
        "Expanded percentile",
        "The percentile interval, widened because resampling understates a small sample's spread.",
        resampled.expanded_percentile,
        _HESTERBERG,
        suits=lambda statistic: statistic.robust,
        needs=(RESAMPLES,),
        merit="It suits a statistic that outliers do not sway, and allows for the sample's size.",
        serial=True,
    ),
    "bootstrap_t": Method(
        "Bootstrap-t",
        "Resamples the estimate's error, measured in its own standard errors.",
        resampled.bootstrap_t,
        _DAVISON,
        suits=lambda statistic: statistic.error_formula is not None,
        needs=(RESAMPLES, ERROR_FORMULA),
    ),
    "guarded_t": _first_choice(
        "Guarded t",
        "Bootstrap-t, widened to what the skewness of the data calls for, and kept finite.",
        guarded_t,
        "bootreport's own variant of bootstrap-t, set out under Methods in its manual",
        suits=lambda statistic: statistic.error_formula is not None,
        needs=(RESAMPLES, ERROR_FORMULA),
        merit="It allows for lopsided data and for extreme values that a sample can miss.",
    ),
    "adjusted_t": _first_choice(
        "Adjusted t",
        "Robust t, moved for the skewness that groups of unequal size leave in a difference.",
        relations.adjusted_t,
        "Robust t, with the term of Johnson (1978), JASA 73",
        suits=lambda statistic: statistic.is_mean,
        needs=(ADJUSTED, RESAMPLES),
        merit="It allows for groups of unequal size and scatter, and for lopsided data.",
        adjusts=True,
    ),
    "adjusted_wilson": _first_choice(
        "Adjusted Wilson",
        "Wilson's limits for the plain difference, scaled as the adjustment scales its error.",
        relations.adjusted_wilson,
        "bootreport's own variant of Wilson, set out under Methods in its manual",
        suits=lambda statistic: statistic.binary,
        needs=(ADJUSTED, RESAMPLES),
        merit="It starts from the counts themselves, so it holds even for rare events.",
        adjusts=True,
    ),
    "student_t": _symmetric(
        "Student t",
        "The estimate plus or minus a t quantile times the standard error.",
        classical.student_t,
        _PROUCL,
        assumes="normal",
    ),
    "clt": _symmetric(
        "Central limit",
        "The estimate plus or minus a normal quantile times the standard error.",
        classical.clt,
        _PROUCL,
    ),
    "land": Method(
        "Land",
        "Exact for the mean of a lognormal population.",
        classical.land,
        "Land (1971), Annals of Mathematical Statistics 42",
        suits=lambda statistic: statistic.is_plain_mean or statistic.assumes == "lognormal",
        needs=_PLAIN_AND_POSITIVE,
        assumes="lognormal",
    ),
    "gamma": _gamma(
        "Gamma", "Chi-square limits for the mean of a gamma population.", classical.gamma, _PROUCL
    ),
    "gamma_adjusted": _gamma(
        "Adjusted gamma",
        "The gamma limits, at a level adjusted for the shape being estimated.",
        partial(classical.gamma, adjusted=True),
        f"Grice and Bain (1980), JASA 75; {_PROUCL}",
    ),
    "chebyshev": Method(
        "Chebyshev",
        "A cautious bound from Chebyshev's inequality and the estimated standard error.",
        classical.chebyshev,
        _PROUCL,
        suits=lambda statistic: statistic.is_plain_mean,
        needs=(ONE_SAMPLE, INDEPENDENCE, ERROR_FORMULA),
        conservative=True,
    ),
    "bonett": _first_choice(
        "Bonett",
        "Limits for the logarithm of the variance, whose error follows from the kurtosis.",
        bonett,
        "Bonett (2006), Computational Statistics and Data Analysis 50",
        suits=lambda statistic: statistic.is_spread,
        merit="It allows for longer tails than a normal distribution has.",
    ),
    "fisher_z": Method(
        "Fisher z",
        "Limits on Fisher's scale, from the larger of the normal and the jackknife's error.",
        relations.fisher_z,
        "Fisher (1921), Metron 1; Hinkley (1978), Biometrika 65",
        suits=lambda statistic: statistic.is_correlation,
        needs=(RESAMPLES,),
        merit="It is all but exact for normal pairs, and widens for data that vary more.",
        serial=True,
    ),
    "robust_t": _first_choice(
        "Robust t",
        "The estimate plus or minus a t quantile times an error that allows for uneven scatter.",
        relations.robust_t,
        "Bell and McCaffrey (2002), Survey Methodology 28",
        suits=lambda statistic: statistic.is_slope or ADJUSTED_DIFFERENCE.suits(statistic),
        needs=(_SLOPE_OR_ADJUSTED, RESAMPLES),
        merit="It holds where the scatter about the fit varies, or a few points have most say.",
        adjusts=True,
    ),
    "order_statistic": Method(
        "Order statistic",
        "Two of the sorted values, chosen so that the level holds for any population.",
        order_statistic,
        "Hahn and Meeker (1991), Statistical Intervals",
        suits=lambda statistic: statistic.probability is not None,
        serial=True,
    ),
    "interpolated": _first_choice(
        "Interpolated",
        "Points between the sorted values, placed so as to meet the level and not exceed it.",
        interpolated,
        "Nyblom (1992), Statistics and Probability Letters 14",
        suits=lambda statistic: statistic.probability is not None,
        merit="It rests on the order of the values, not on the shape of their distribution.",
    ),
    "normal_tolerance": _tolerance("normal", "values", _GUIDANCE),
    "lognormal_tolerance": _tolerance("lognormal", "logarithms", _GUIDANCE),
    "gamma_tolerance": _tolerance(
        "gamma", "cube roots", "Krishnamoorthy, Mathew and Mukherjee (2008), Technometrics 50"
    ),
    "median_bound": _first_choice(
        "Median bound",
        "Limits that follow from those of the median, where almost no value was measured.",
        median_bound,
        "bootreport's own use of order statistics, set out under Methods in its manual",
        suits=lambda each: each.censorable and (each.is_mean or each.logarithmic),
        needs=(Need(lambda data: not data.can_resample),),
        merit="Too few values were measured for any other method; this one needs only their order.",
    ),
    "clopper_pearson": Method(
        "Clopper-Pearson",
        "Binomial limits. For independent values, they hold at least as often as the level says.",
        binomial.clopper_pearson,
        "Clopper and Pearson (1934), Biometrika 26",
        suits=lambda statistic: statistic.binary or statistic.summed,
        needs=(Need(lambda data: data.binomial), ONE_SAMPLE),
        merit="It is worked out from the count itself, so it holds even for rare events.",
        serial=True,
    ),
    "wilson": _first_choice(
        "Wilson",
        "Binomial score limits; for two groups, those of each are combined.",
        binomial.wilson,
        "Wilson (1927), JASA 22; Newcombe (1998), Statistics in Medicine 17",
        suits=lambda statistic: statistic.binary,
        merit="It is worked out from the counts themselves, so it holds even for rare events.",
    ),
    "bonett_price": _first_choice(
        "Bonett-Price",
        "Limits for paired yes/no outcomes, from the numbers of pairs that disagree.",
        binomial.bonett_price,
        "Bonett and Price (2012), Journal of Educational and Behavioral Statistics 37;"
        " (2006), Statistics in Medicine 25",
        suits=lambda statistic: statistic.compares_pairs or statistic.binary,
        needs=(Need(lambda data: data.paired_outcomes),),
        merit="It holds even when few of the pairs disagree.",
    ),
    "sen": _first_choice(
        "Sen",
        "Two of the sorted slopes between pairs of values, widened for dependence in time.",
        sen,
        "Sen (1968), JASA 63; Akritas, Murphy and LaValley (1995), JASA 90",
        suits=lambda statistic: statistic.timed,
        merit="It rests on the order of the values, so skewness, outliers and non-detects do not"
        " mislead it.",
    ),
}


def applicable(evidence: Evidence) -> list[str]:
    """Return the names of the methods that apply, the best first."""
    return [name for name in RANKING if METHODS[name].applies(evidence)]
