"""The recommended intervals and the verdicts on them, each against its published formula."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, signal, stats

from bootreport import analyze

QUICK = {"resamples": 1999, "cross_check": False}


def recommended(result):
    return result.intervals[result.recommended].bounds


def test_expanded_bca_is_bca_at_hesterbergs_expanded_level():
    x, noise = np.random.default_rng(0).normal(size=(2, 14))
    y = 0.5 * x + noise
    result = analyze(x, "spearman", paired_with=y, recommend="expanded_bca", **QUICK)
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 13) * np.sqrt(14 / 13)) - 1
    plain = analyze(x, "spearman", level, paired_with=y, methods=["bca"], **QUICK)
    assert result.recommended == "expanded_bca"
    assert recommended(result) == approx(plain.intervals["bca"].bounds)


def test_the_lower_limit_allows_for_nondetects_being_zero():
    # Kaplan-Meier says 10.5, but were the non-detects zero the mean would be 4.5.
    values = np.append([10.0] * 30, np.linspace(10.2, 12.3, 20))
    result = analyze(values, detected=values > 10, threshold=8, **QUICK)
    assert recommended(result)[0] < 4.5
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_the_upper_limit_of_lognormal_data_comes_near_lands(side):
    x = np.exp(1.5 * stats.norm.ppf(np.arange(1, 41) / 42))  # its largest value is missing
    result = analyze(x, side=side, **QUICK)
    assert recommended(result)[1] > 0.85 * result.intervals["land"].upper


def test_a_skewed_mean_reaches_further_on_the_side_of_its_tail():
    x = stats.expon.ppf((np.arange(12) + 0.5) / 12) - 1  # of both signs, so not lognormal
    lower, upper = recommended(analyze(x, **QUICK))
    student = stats.ttest_1samp(x, 0).confidence_interval()
    assert student.low < lower < x.mean() and upper > student.high + 0.5 * stats.sem(x)


def test_a_strong_correlation_comes_near_fishers_interval():
    x, noise = np.random.default_rng(4).normal(size=(2, 25))
    y = x + 0.25 * noise
    fisher = np.arctanh(stats.pearsonr(x, y).confidence_interval())
    found = np.arctanh(recommended(analyze(x, "correlation", paired_with=y, **QUICK)))
    assert found == approx(fisher, abs=0.2)


def test_a_share_in_clusters_has_korn_and_graubards_limits():
    events = np.array([0, 1, 1, 2, 4, 5, 7, 9])  # of ten in each cluster
    share = events.mean() / 10
    size = share * (1 - share) / stats.sem(events / 10) ** 2
    size *= (stats.t.ppf(0.975, 79) / stats.t.ppf(0.975, 7)) ** 2
    hits, misses = size * share, size * (1 - share)
    expected = stats.beta.ppf([0.025, 0.975], [hits, hits + 1], [misses + 1, misses])
    values = (np.arange(10) < events[:, None]).ravel()
    result = analyze(values, "proportion", cluster=np.arange(80) // 10, **QUICK)
    assert recommended(result) == approx(expected)


def test_a_ratio_of_shares_solves_donner_and_zous_equation():
    own, other = (stats.binomtest(*k).proportion_ci(method="wilson") for k in ((12, 40), (9, 60)))

    def gap(ratio, first, second):
        return abs(0.3 - ratio * 0.15) - np.hypot(0.3 - first, ratio * (0.15 - second))

    lower = optimize.brentq(gap, 0, 2, (own.low, other.high))
    upper = optimize.brentq(gap, 2, 100, (own.high, other.low))
    result = analyze(np.arange(40) < 12, "proportion", baseline=np.arange(60) < 9, contrast="ratio")
    assert recommended(result) == approx((lower, upper))


def test_a_median_has_hettmansperger_and_sheathers_limits():
    # Of 15 values, the 4th from each end errs on the safe side and the 5th falls short.
    x = np.sort(np.random.default_rng(1).normal(size=15))
    safe, short = stats.binom.cdf([3, 4], 15, 0.5)
    excess = (0.025 - safe) / (short - safe)
    weight = 11 * excess / (4 + 7 * excess)
    expected = x[[3, 11]] + weight * (x[[4, 10]] - x[[3, 11]])
    assert recommended(analyze(x, "median", **QUICK)) == approx(expected)


def test_the_lower_limit_of_a_percentile_does_not_lean_on_a_nondetect():
    values = np.append([5.0] * 8, np.arange(6.0, 18))
    result = analyze(values, "median", detected=values > 5, threshold=4, **QUICK)
    assert (recommended(result)[0], result.verdict) == (0, "inconclusive")


def test_a_percentile_that_no_value_bounds_reaches_past_the_largest():
    x = stats.expon.ppf((np.arange(12) + 0.5) / 12)
    assert recommended(analyze(x, "p99", side="upper", **QUICK))[1] > stats.expon.ppf(0.99) > x[-1]


def test_a_limit_or_a_value_on_the_threshold_is_on_neither_side():
    x = np.arange(1.0, 16)
    for limit in stats.quantile_test(x).confidence_interval():
        result = analyze(x, "median", methods=["order_statistic"], threshold=limit)
        assert (result.verdict, result.decision.exceedances) == ("inconclusive", 15 - limit)


def test_a_small_baseline_is_too_few_for_an_all_clear():
    result = analyze(np.arange(20.0), baseline=[50, 52, 55, 51], threshold=0, **QUICK)
    assert recommended(result)[1] < 0 and result.verdict == "too_few"


def test_a_low_percentile_is_not_above_by_extrapolation():
    result = analyze(
        np.linspace(100, 101, 12), "p5", 0.95, "lower", methods=["interpolated"], threshold=1
    )
    assert result.verdict == "inconclusive"


def test_a_method_whose_assumption_is_rejected_does_not_dissent():
    x = np.random.default_rng(0).gamma(0.4, size=80)
    result = analyze(x, side="upper", threshold=1, **QUICK)
    assert result.intervals["land"].rejected and result.intervals["land"].upper > 1
    assert (result.verdict, result.decision.dissenting) == ("below", ())


@pytest.mark.parametrize("size", [3, 4, 5, 7])
def test_few_normal_values_get_little_more_than_students_width(size):
    ratios = []
    for x in np.random.default_rng(size).normal(10, 2, (40, size)):
        result = analyze(x, methods=["guarded_t"], resamples=399)
        ratios.append(
            np.ptp(recommended(result)) / np.ptp(stats.ttest_1samp(x, 0).confidence_interval())
        )
    assert 1 <= np.median(ratios) < 1.35


def test_few_values_stay_between_student_and_chebyshev():
    x = np.array([120, 125, 190])
    reach = (recommended(analyze(x, side="upper", **QUICK))[1] - x.mean()) / stats.sem(x)
    assert stats.t.ppf(0.95, 2) <= reach <= np.sqrt(19) + 1e-9


def test_a_few_positive_values_do_not_show_that_the_mean_is_positive():
    assert analyze([0.2, 1.4, 1.5], threshold=0, **QUICK).verdict != "above"


def test_a_method_that_has_broken_down_does_not_dissent():
    result = analyze([310, 340, 355], side="upper", threshold=400, min_values=3, **QUICK)
    assert "broken down" in result.intervals["gamma_adjusted"].reason
    assert (result.verdict, result.decision.dissenting) == ("below", ())


def test_a_percentile_that_strata_cannot_bound_is_left_open():
    x = np.random.default_rng(0).lognormal(size=60)
    result = analyze(x, "p99", strata=np.arange(60) % 2, threshold=1.1 * x.max(), **QUICK)
    (note,) = (note for note in result.notes if note.code == "percentile_not_bounded")
    assert (result.best.upper, result.verdict, result.decision.dissenting) == (
        None,
        "inconclusive",
        (),
    )
    assert note.values["needed"] == approx(np.log(0.025) / np.log(0.99), rel=0.06)
    assert analyze(x, "p99", strata=np.arange(60) % 2, threshold=1, **QUICK).verdict == "above"


def test_clusters_of_equal_values_bound_a_median_as_one_value_of_each_would():
    x = np.random.default_rng(0).normal(size=20)
    result = analyze(x.repeat(7), "median", cluster=np.arange(140) // 7, **QUICK)
    assert recommended(result) == tuple(stats.quantile_test(x).confidence_interval())


@pytest.mark.parametrize("sign", [1, -1])
def test_two_medians_are_combined_from_their_own_limits(sign):
    x, y = sign * np.random.default_rng(2).lognormal(size=(2, 25))
    (a, b), own, other = np.median([x, y], 1), *(recommended(analyze(z, "median")) for z in (x, y))

    def limits(ratio):
        reach = np.hypot(np.subtract(own, a), ratio * (np.subtract(other[::-1], b)))
        return a - ratio * b + [-1, 1] * reach

    assert recommended(analyze(x, "median", baseline=y)) == approx(limits(1))
    for ratio in recommended(analyze(x, "median", baseline=y, contrast="ratio")):
        assert np.abs(limits(ratio)).min() == approx(0, abs=1e-9)


def test_a_ratio_whose_denominator_may_be_zero_is_unbounded():
    x, y = np.random.default_rng(0).normal([[5], [0.1]], 1, (2, 15))
    assert recommended(analyze(x, baseline=y, contrast="ratio", **QUICK)) == (-np.inf, np.inf)


def test_unequal_clusters_get_the_jackknifes_error_on_kishs_freedom():
    sizes = np.array([3, 4, 5, 8, 30, 100])
    cluster = np.arange(6).repeat(sizes)
    x = np.random.default_rng(0).normal(size=6)[cluster]
    error = np.sqrt(5 * np.var([x[cluster != each].mean() for each in range(6)]))
    reach = stats.t.ppf(0.975, sizes.sum() ** 2 / (sizes**2).sum()) * error
    found = np.abs(recommended(analyze(x, cluster=cluster, **QUICK)) - x.mean())
    assert found.min() == approx(reach)


def test_blocks_of_one_row_allow_for_the_whole_of_an_ar1_dependence():
    x = signal.lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=2000))
    expected = 2 * 1.96 * stats.sem(x) * np.sqrt(1.6 / 0.4)
    assert np.ptp(recommended(analyze(x, block=1, **QUICK))) == approx(expected, rel=0.1)


def test_a_slope_that_hangs_on_two_points_has_few_degrees_of_freedom():
    x = np.append(np.linspace(-1, 1, 28), [-20, 20])
    y = np.random.default_rng(0).normal(size=30)
    slopes = [np.polyfit(np.delete(x, row), np.delete(y, row), 1)[0] for row in range(30)]
    reach = stats.t.ppf(0.975, (x @ x) ** 2 / (x**4).sum()) * np.sqrt(29 * np.var(slopes))
    assert np.ptp(recommended(analyze(y, "slope", paired_with=x, **QUICK))) >= 1.999 * reach


def test_four_clusters_reach_past_their_resamples():
    x = np.repeat([0.0, 1, 2, 3], 10) + np.random.default_rng(0).normal(0, 0.1, 40)
    result = analyze(x, "trimmed_mean", trim=0, cluster=np.arange(40) // 10, **QUICK)
    expected = stats.ttest_1samp(x.reshape(4, 10).mean(axis=1), 0).confidence_interval()
    assert recommended(result) == approx(expected, abs=0.1)


def test_the_cv_of_lognormal_data_reaches_its_exact_upper_limit():
    logs = stats.norm.ppf((np.arange(20) + 0.5) / 20)
    exact = np.sqrt(np.expm1(19 * logs.var(ddof=1) / stats.chi2.ppf(0.025, 19)))
    assert recommended(analyze(np.exp(logs), "cv", **QUICK))[1] == approx(exact)


def test_two_small_symmetrical_groups_have_welchs_interval():
    x, y = np.array([-3.0, -1, 0, 1, 3]), np.array([-3.0, 0, 1, 2, 5])
    expected = stats.ttest_ind(x, y, equal_var=False).confidence_interval()
    assert recommended(analyze(x, baseline=y, **QUICK)) == approx(expected)


def test_the_cv_of_negative_values_has_the_limits_of_their_sizes():
    values = np.random.default_rng(0).normal(20, 6, 40)
    mirrored, plain = (recommended(analyze(x, "cv", **QUICK)) for x in (-values, values))
    assert mirrored == approx(plain)
