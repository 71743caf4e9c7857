"""Tolerance limits against published figures and SciPy, and where they are recommended."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze, stages
from bootreport.intervals.classical import tolerance
from bootreport.intervals.evidence import Evidence
from bootreport.model.samples import Group, Sample
from bootreport.statistics import statistic_named
from bootreport.statistics.question import Question

# US EPA (2009), Unified Guidance, examples 18-1 and 17-3; NIOSH (1989). All by way of EnvStats.
ARSENIC = [12.6, 30.8, 52, 28.1, 33.3, 44, 3, 12.8, 58.1, 12.6, 17.6, 25.3]
CHRYSENE = [19.7, 39.2, 7.8, 12.8, 10.2, 7.2, 16.1, 5.7]
AIR_LEAD = [200, 120, 15, 7, 8, 6, 48, 61, 380, 80, 29, 1000, 350, 1400, 110]
UPPER = {"side": "upper", "resamples": 199, "cross_check": False}
P95 = Question(statistic_named("p95"), side="upper", resamples=99)


def factor(size, probability=0.95, level=0.95):
    return stats.nct.ppf(level, size - 1, stats.norm.ppf(probability) * size**0.5) / size**0.5


def test_the_unified_guidances_example():
    result = analyze(CHRYSENE, "p95", **UPPER)
    assert result.intervals["lognormal_tolerance"].upper == approx(90.9247, abs=1e-4)
    assert result.intervals["normal_tolerance"].rejected


@pytest.mark.parametrize(
    ("family", "there", "back"),
    [
        ("normal", np.array, np.array),
        ("lognormal", np.log, np.exp),
        ("gamma", np.cbrt, lambda y: y**3),
    ],
)
@pytest.mark.parametrize("percent", [10, 50, 99])
def test_both_limits_against_the_noncentral_t(family, there, back, percent):
    y, name = there(np.array(ARSENIC)), f"{family}_tolerance"
    expected = back(y.mean() + y.std(ddof=1) * factor(12, percent / 100, np.array([0.025, 0.975])))
    assert analyze(ARSENIC, f"p{percent}", methods=[name]).intervals[name].bounds == approx(
        expected.clip(0)
    )


@pytest.mark.parametrize("size", [2002, 50_000])
def test_the_factor_of_a_large_sample(size):
    x = stats.zscore(np.random.default_rng(0).normal(size=size), ddof=1)
    found = analyze(x, "p95", 0.9, resamples=999, methods="normal_tolerance").best.bounds
    assert found == approx(factor(size, level=np.array([0.05, 0.95])))


@pytest.mark.parametrize(("low", "high"), [(0.8, np.inf), (0.5, 4)])
@np.errstate(all="ignore")
def test_the_level_holds_under_censoring(low, high):
    x = np.random.default_rng(0).lognormal(size=(1500, 15))
    sample = Sample(x.clip(low, high), detected=x >= low, overrange=x > high)
    lower, upper = tolerance(Evidence.of(P95, Group(sample)), "lognormal").values.T
    truth = np.exp(stats.norm.ppf(0.95))
    assert 0.015 < (lower > truth).mean() < 0.075 and 0.015 < (upper < truth).mean() < 0.06


def test_a_family_is_rejected_under_censoring_too(public):
    values, detected = public("epa09_manganese")
    intervals = analyze(values, "p95", detected=detected, **UPPER).intervals
    assert intervals["normal_tolerance"].rejected and intervals["lognormal_tolerance"].sound


@pytest.mark.parametrize(
    ("values", "keys", "expected"),
    [
        (ARSENIC, {}, "gamma_tolerance"),
        (AIR_LEAD, {}, "lognormal_tolerance"),
        (CHRYSENE, {}, "interpolated"),  # even its logarithms are skewed to the right
        (np.linspace(1, 9, 59), {}, "interpolated"),  # enough values
        ([1, 1.1, 1.2, 1.3, 1.1, 9, 9.1, 9.2, 9.4, 9.3], {}, "interpolated"),  # no family fits
        (AIR_LEAD, {"side": "two-sided"}, "interpolated"),
        (AIR_LEAD, {"side": "lower"}, "interpolated"),
        (AIR_LEAD, {"recommend": "interpolated"}, "interpolated"),
    ],
)
def test_a_family_stands_in_only_beyond_the_sample(values, keys, expected):
    assert analyze(values, "p95", **UPPER | keys).recommended == expected


@pytest.mark.parametrize("values", [ARSENIC, CHRYSENE])
def test_a_family_that_fits_can_clear_a_percentile(values):
    assert analyze(values, "p95", threshold=300, **UPPER).verdict == "below"


def test_no_family_speaks_for_a_tail_that_is_censored():
    x = np.array(AIR_LEAD)
    assert analyze(x, "p5", side="lower").recommended == "lognormal_tolerance"
    assert analyze(x.clip(10), "p5", side="lower", detected=x > 10).recommended == "interpolated"


def test_an_exceedance_still_rests_on_the_sorted_values():
    lower = analyze(ARSENIC, "p95", level=0.9, methods=["interpolated"]).best.lower
    assert analyze(ARSENIC, "p95", threshold=1, **UPPER).decision.lower == approx(lower)


@pytest.mark.parametrize("population", [stats.lognorm(1.5), stats.chi2(3, loc=50)])
def test_the_recommended_limit_holds_whether_or_not_a_family_is_right(population):
    samples = population.rvs((250, 12), random_state=0)
    uppers = np.array([stages.analyse(Group(Sample(x)), P95).best.upper for x in samples])
    assert (uppers > population.ppf(0.95)).mean() > 0.9


@pytest.mark.parametrize("recommend", ["lognormal_tolerance", "proucl"])
def test_a_named_family_gives_the_estimate_too(recommend):
    logs = 2.5 * stats.norm.ppf((np.arange(100) + 0.5) / 100)
    result = analyze(np.exp(logs), "p95", recommend=recommend, **UPPER)
    assert result.recommended == "lognormal_tolerance"
    assert result.estimate == approx(np.exp(stats.norm.ppf(0.95, logs.mean(), logs.std(ddof=1))))


@pytest.mark.parametrize(
    ("population", "method"),
    [(stats.norm(10, 2), "normal_tolerance"), (stats.gamma(0.7), "gamma_tolerance")],
)
def test_proucl_takes_the_first_family_that_fits(population, method):
    values = population.ppf((np.arange(30) + 0.5) / 30)
    assert analyze(values, "p95", recommend="proucl", **UPPER).recommended == method
    assert analyze(values, "p95", recommend="proucl", resamples=199).proucl is None


@pytest.mark.parametrize("recommend", ["order_statistic", "proucl"])
def test_the_largest_value_comes_with_the_confidence_that_it_reaches(recommend):
    values = np.append(np.linspace(1, 1.3, 10), np.linspace(9, 9.4, 10))
    result = analyze(values, "p95", recommend=recommend, threshold=10, **UPPER)
    assert (result.recommended, result.best.upper) == ("order_statistic", 9.4)
    assert f"{1 - 0.95**20:.1%}" in result.notes[0].text and result.verdict == "inconclusive"
