"""The methods for relations, spreads and effect sizes: their formulas, coverage and width."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze
from bootreport.bootstrap.streams import Stream
from bootreport.intervals.catalogue import METHODS, applicable
from bootreport.intervals.evidence import Evidence
from bootreport.model.samples import Group, Sample
from bootreport.statistics import CONTRASTS, STATISTICS
from bootreport.statistics.question import Question

QUICK = {"resamples": 199, "cross_check": False}
# Brownlee's stack loss data (1960), as R has them.
AIR_FLOW = [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70]
STACK_LOSS = [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15]


def best_ranked(name, sample, baseline=None, contrast=None):
    """Give the recommended limits of each sample of a stack."""
    question = Question(STATISTICS[name], contrast and CONTRASTS[contrast], resamples=199)
    evidence = Evidence.of(question, Group(sample, baseline=baseline))
    with np.errstate(all="ignore"):
        evidence = evidence.bootstrapped(Stream(1), True, threads=1)
        return METHODS[applicable(evidence)[0]].limits(evidence).values.T


def held(limits, truth):
    return ((limits[0] <= truth) & (truth <= limits[1])).mean()


def test_a_slope_gets_bell_and_mccaffreys_limits():
    result = analyze(STACK_LOSS, "slope", paired_with=AIR_FLOW, **QUICK)
    assert result.recommended == "robust_t"
    assert result.best.bounds == approx((0.751893164, 1.288725463))  # from references.R


def test_one_point_that_sets_a_slope_does_not_bound_it():
    result = analyze([1, 2, 3, 2, 9], "slope", paired_with=[0, 0, 0, 0, 1], **QUICK)
    assert result.best.bounds == (-np.inf, np.inf)


def test_a_correlation_reaches_as_far_as_fishers_limits_and_further_for_uneven_data():
    x = np.arange(20.0)
    y = x + 8 * (-1) ** x
    even = analyze(y, "correlation", paired_with=x, **QUICK)
    assert even.best.bounds == approx(stats.pearsonr(x, y).confidence_interval())
    uneven = analyze(STACK_LOSS, "correlation", paired_with=AIR_FLOW, **QUICK)
    assert 0.5 < uneven.best.lower < stats.pearsonr(AIR_FLOW, STACK_LOSS).confidence_interval().low


@pytest.mark.parametrize(("size", "effect"), [(4, "unclear"), (15, "higher")])
def test_ranks_in_perfect_order_have_a_lower_limit(size, effect):
    x = np.arange(size)
    result = analyze(x**3, "spearman", paired_with=x, **QUICK)
    assert (result.best.upper, result.effect) == (1, effect) and result.best.lower < 0.995


def test_a_standard_deviation_gets_bonetts_limits():
    x, z = np.array(AIR_FLOW, float), stats.norm.ppf(0.975)
    kurtosis = 21 * ((x - np.median(x)) ** 4).sum() / ((x - x.mean()) ** 2).sum() ** 2
    error = 21 / (21 - z) * np.sqrt((kurtosis - 18 / 21) / 20)
    expected = 21 / (21 - z) * x.var(ddof=1) * np.exp([-z * error, z * error])
    assert analyze(x, "variance", **QUICK).best.bounds == approx(expected)
    assert analyze(x, "sd", **QUICK).best.bounds == approx(np.sqrt(expected))


@pytest.mark.parametrize("name", ["correlation", "slope"])
@pytest.mark.parametrize("population", [stats.norm(), stats.expon()])
def test_a_relation_holds_its_level(name, population):
    x, noise = population.rvs((2, 600, 15), random_state=0)
    assert held(best_ranked(name, Sample(0.6 * x + 0.8 * noise, paired=x)), 0.6) > 0.91


@pytest.mark.parametrize(
    ("population", "widest"), [(stats.norm(), 0.9), (stats.gamma(4), 1.3), (stats.lognorm(1), 3.5)]
)
def test_a_spread_is_wide_only_on_a_long_tail(population, widest):
    limits = best_ranked("sd", Sample(population.rvs((600, 20), random_state=0)))
    assert held(limits, population.std()) > 0.89
    assert np.median(limits[1] - limits[0]) < widest * population.std()


@pytest.mark.parametrize("population", [stats.norm(), stats.lognorm(1)])
def test_an_effect_size_holds_its_level_and_agrees_with_the_difference(population):
    x, y = population.rvs((2, 600, 10), random_state=0)
    groups = Sample(x + population.std()), Sample(y)
    effect, difference = (best_ranked("mean", *groups, kind) for kind in ("hedges_g", "difference"))
    assert held(effect, 1) > 0.9
    assert 0.3 < (effect[0] > 0).mean() < 0.9
    assert ((effect[0] > 0) == (difference[0] > 0)).mean() > 0.97


def test_the_skews_of_like_groups_cancel():
    x, y = np.random.default_rng(0).exponential(size=(2, 600, 12))
    limits = best_ranked("mean", Sample(x), Sample(y), "difference")
    welch = stats.ttest_ind(x, y, axis=1, equal_var=False).confidence_interval()
    assert held(limits, 0) > 0.94
    assert np.median((limits[1] - limits[0]) / (welch.high - welch.low)) < 1.35
