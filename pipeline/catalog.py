"""The statistics and interval methods by name: what they are called and where they apply."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from .errors import ManifestError, did_you_mean

Scheme = Literal["independent", "cluster", "strata", "block"]


@dataclass(frozen=True)
class StatisticInfo:
    name: str
    label: str  # as it stands inside a sentence
    formula: str
    unit: Literal["same", "squared", "none"] = "same"
    bounds: tuple[float, float] = (-math.inf, math.inf)
    paired: bool = False  # needs a second column
    logarithmic: bool = False  # needs positive values
    studentized: bool = True  # has a standard error formula
    censorable: bool = False  # has an estimate that allows for non-detects
    probability: float | None = None  # of a percentile
    function: Callable[..., Any] | None = None  # the user's own

    @property
    def kind(self) -> str:
        if self.function is not None:
            return "function"
        return self.name if self.probability is None else "quantile"

    @property
    def locates(self) -> bool:
        """Whether it says where the values lie, in their unit, as an action level does."""
        return self.unit == "same" and self.name not in ("sd", "iqr")


@dataclass(frozen=True)
class MethodInfo:
    name: str
    label: str  # as it stands at the head of a table column
    description: str
    resampled: bool = False
    statistics: tuple[str, ...] = ()  # empty: any; "quantile" stands for every percentile
    studentized: bool | None = None  # needs a standard error formula; False: stands in for one
    plain_only: bool = False  # needs one sample of independent values
    comparable: bool = True
    censorable: bool = True
    assumes: Literal["normal", "lognormal", "gamma"] | None = None


_NON_NEGATIVE = (0.0, math.inf)

STATISTICS = {
    info.name: info
    for info in (
        StatisticInfo("mean", "mean", "x̄ = Σxᵢ / n", censorable=True),
        StatisticInfo(
            "median",
            "median",
            "the middle of the sorted values",
            studentized=False,
            censorable=True,
            probability=0.5,
        ),
        StatisticInfo(
            "iqr", "interquartile range", "Q3 − Q1", bounds=_NON_NEGATIVE, studentized=False
        ),
        StatisticInfo(
            "sd", "standard deviation", "s = √(Σ(xᵢ − x̄)² / (n − 1))", bounds=_NON_NEGATIVE
        ),
        StatisticInfo(
            "variance", "variance", "s² = Σ(xᵢ − x̄)² / (n − 1)", "squared", _NON_NEGATIVE
        ),
        StatisticInfo("cv", "coefficient of variation", "s / x̄", "none"),
        StatisticInfo(
            "geometric_mean",
            "geometric mean",
            "exp(Σ ln xᵢ / n)",
            bounds=_NON_NEGATIVE,
            logarithmic=True,
        ),
        StatisticInfo(
            "lognormal_mean",
            "lognormal mean",
            "exp(m + v/2), with m the mean and v the variance (divisor n) of the logarithms",
            bounds=_NON_NEGATIVE,
            logarithmic=True,
        ),
        StatisticInfo(
            "trimmed_mean",
            "trimmed mean",
            "the mean of the values left when the lowest and the highest are set aside",
        ),
        StatisticInfo("proportion", "proportion", "(number of ones) / n", "none", (0.0, 1.0)),
        StatisticInfo("mean_difference", "mean difference", "Σ(xᵢ − yᵢ) / n", paired=True),
        StatisticInfo("ratio_of_means", "ratio of means", "x̄ / ȳ", "none", paired=True),
        StatisticInfo(
            "correlation",
            "correlation",
            "r = Σ(xᵢ − x̄)(yᵢ − ȳ) / √(Σ(xᵢ − x̄)² Σ(yᵢ − ȳ)²)",
            "none",
            (-1.0, 1.0),
            paired=True,
        ),
        StatisticInfo(
            "spearman",
            "rank correlation",
            "the correlation of the ranks, tied values sharing their mean rank",
            "none",
            (-1.0, 1.0),
            paired=True,
            studentized=False,
        ),
    )
}

METHODS = {
    info.name: info
    for info in (
        MethodInfo(
            "percentile",
            "Percentile",
            "The central part of the resampled estimates.",
            resampled=True,
        ),
        MethodInfo(
            "basic",
            "Basic",
            "The percentile interval, reflected about the estimate.",
            resampled=True,
        ),
        MethodInfo(
            "normal",
            "Normal",
            "The estimate plus or minus a normal quantile times the bootstrap standard error.",
            resampled=True,
        ),
        MethodInfo(
            "bca",
            "BCa",
            "The percentile interval, corrected for bias and for skewness.",
            resampled=True,
        ),
        MethodInfo(
            "bootstrap_t",
            "Bootstrap-t",
            "Resamples the estimate's error, measured in its own standard errors.",
            resampled=True,
            studentized=True,
        ),
        MethodInfo(
            "guarded_t",
            "Guarded t",
            "Bootstrap-t, widened to what the skewness of the data calls for, and kept finite.",
            resampled=True,
            studentized=True,
        ),
        MethodInfo(
            "expanded_bca",
            "Expanded BCa",
            "BCa, widened because resampling understates the spread of a small sample.",
            resampled=True,
            studentized=False,
        ),
        MethodInfo(
            "student_t",
            "Student t",
            "The estimate plus or minus a t quantile times the standard error.",
            statistics=("mean", "mean_difference"),
            assumes="normal",
        ),
        MethodInfo(
            "clt",
            "Central limit",
            "The estimate plus or minus a normal quantile times the standard error.",
            statistics=("mean", "mean_difference"),
        ),
        MethodInfo(
            "land",
            "Land",
            "Exact for the mean of a lognormal population.",
            statistics=("mean", "lognormal_mean"),
            plain_only=True,
            censorable=False,
            assumes="lognormal",
        ),
        MethodInfo(
            "gamma",
            "Gamma",
            "Chi-square limits for the mean of a gamma population.",
            statistics=("mean",),
            plain_only=True,
            censorable=False,
            assumes="gamma",
        ),
        MethodInfo(
            "gamma_adjusted",
            "Adjusted gamma",
            "The gamma limits, at a level adjusted for the shape being estimated.",
            statistics=("mean",),
            plain_only=True,
            censorable=False,
            assumes="gamma",
        ),
        MethodInfo(
            "chebyshev",
            "Chebyshev",
            "A cautious bound from Chebyshev's inequality and the estimated standard error.",
            statistics=("mean",),
            plain_only=True,
        ),
        MethodInfo(
            "order_statistic",
            "Order statistic",
            "Two of the sorted values, chosen so that the level holds for any population.",
            statistics=("quantile",),
            plain_only=True,
        ),
        MethodInfo(
            "interpolated",
            "Interpolated",
            "Points between the sorted values, placed so as to meet the level and not exceed it.",
            statistics=("quantile",),
            plain_only=True,
        ),
        MethodInfo(
            "clopper_pearson",
            "Clopper-Pearson",
            "Exact binomial limits, which hold at least as often as the level says.",
            statistics=("proportion",),
            comparable=False,
        ),
        MethodInfo(
            "wilson",
            "Wilson",
            "Binomial score limits; for two groups, those of each are combined.",
            statistics=("proportion",),
        ),
    )
}


@cache
def statistic_info(name: str) -> StatisticInfo:
    """Look up a listed statistic, or describe a percentile such as `p90` or `p99.5`."""
    if name in STATISTICS:
        return STATISTICS[name]
    if (match := re.fullmatch(r"p(\d+(?:\.\d+)?)", name)) is None:
        known = [*STATISTICS, "p90"]
        raise ManifestError(
            f'"{name}" is not a statistic.{did_you_mean(name, known)}'
            f" Choose from {', '.join(known)} (any percentile)."
        )
    percent = float(match[1])
    if not 0 < percent < 100:
        raise ManifestError(f'"{name}" is not a percentile: choose one between p0 and p100.')
    return StatisticInfo(
        name,
        f"{_ordinal(percent)} percentile",
        f"the sorted value at position 1 + {percent / 100:g}(n − 1), interpolated",
        studentized=False,
        censorable=True,
        probability=percent / 100,
    )


@cache
def methods_for(
    kind: str, *, studentized: bool, independent: bool, compared: bool, censored: bool = False
) -> tuple[str, ...]:
    """Name the methods that apply to a kind of statistic, in the order they are shown."""
    return tuple(
        method.name
        for method in METHODS.values()
        if (not method.statistics or kind in method.statistics)
        and method.studentized in (None, studentized)
        and (not method.plain_only or (independent and not compared))
        and (method.comparable or not compared)
        and (method.censorable or not censored)
        and not (censored and kind == "quantile" and method.resampled)
    )


def _ordinal(number: float) -> str:
    text = f"{number:g}"
    if "." in text or text[-2:] in ("11", "12", "13"):
        return f"{text}th"
    return text + {"1": "st", "2": "nd", "3": "rd"}.get(text[-1], "th")
