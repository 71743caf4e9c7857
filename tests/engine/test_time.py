"""Sen's line, dependence in time, and verdicts under a trend."""

import numpy as np
import pytest
from scipy import signal, stats

import bootreport
from bootreport import analyze
from bootreport.decide.trend import trend_in
from bootreport.intervals import sen_slope, trend_line
from bootreport.model.samples import Group, Sample, Threshold
from bootreport.render.wording.messages import worded
from bootreport.stages import analyse
from bootreport.statistics import CONTRASTS, STATISTICS
from bootreport.statistics.question import Question
from bootreport.summarize import serial

QUICK = {"resamples": 499, "methods": "guarded_t"}
# Trichloroethene in a well under treatment, by month, from EPA's Unified Guidance (2009).
FALLING = {
    "values": [54.2, 44.3, 45.4, 38.3, 27.1, 30.2, 28.3, 17.6, 14.7, 4.1],
    "time": [2, 4, 8, 11, 13, 16, 20, 23, 26, 30],
}


def series(rng, n, correlation):
    return signal.lfilter([1], [1, -correlation], rng.normal(size=n + 100))[100:]


def codes(result):
    return {note.code for note in result.notes}


def holds(result, truth):
    lower, upper = result.best.bounds
    return lower <= truth <= upper


def result_of(sample, statistic="mean", baseline=None, **group):
    contrast = baseline and CONTRASTS["difference"]
    question = Question(STATISTICS[statistic], contrast, resamples=499, thorough=False)
    return analyse(Group(sample, baseline=baseline, **group), question)


def all_ends(times, values, sides):
    """Both ends of every pair's range of slopes, by brute force."""
    least, most = np.where(sides < 0, -np.inf, values), np.where(sides > 0, np.inf, values)
    later, earlier = np.nonzero(times[:, None] > times)
    gaps = times[later] - times[earlier]
    ends = [(least[later] - most[earlier]) / gaps, (most[later] - least[earlier]) / gaps]
    return np.sort(np.concatenate(ends))


@pytest.mark.parametrize("n", [7, 30, 401, 1500])
@pytest.mark.parametrize("kind", ["uneven", "tied times", "rounded"])
def test_slope_and_limits_are_scipys(n, kind, monkeypatch):
    monkeypatch.setattr(trend_line, "dependence_of", lambda *_: serial.Dependence())
    rng = np.random.default_rng(n)
    times = rng.permutation(n) // 2.0 if kind == "tied times" else rng.random(n) * n
    values = 5 * times / n + rng.lognormal(size=n)
    values = values.round() if kind == "rounded" else values
    result, expected = analyze(values, "trend", time=times), stats.theilslopes(values, times)
    assert result.estimate == pytest.approx(expected.slope, rel=1e-12)
    assert result.best.bounds == pytest.approx((expected.low_slope, expected.high_slope), rel=1e-12)


@pytest.mark.parametrize("n", [40, 700])
@pytest.mark.parametrize("rounded", [False, True])
def test_ends_with_limits_on_both_sides_are_those_of_every_pair(n, rounded):
    rng = np.random.default_rng(n)
    times, sides = rng.integers(n // 3, size=n) * 1.0, rng.choice([-1, 0, 1], n, p=[0.2, 0.7, 0.1])
    values = (times / n + rng.normal(size=n)).round(0 if rounded else 12)
    sample = Sample(values, detected=sides >= 0, overrange=sides > 0, times=times)
    expected = all_ends(times, values, sides)
    for shares in ([0.48, 0.5, 0.53], [0.01, 0.3, 0.99]):
        ranks = (np.array(shares) * len(expected)).astype(int)
        found = sen_slope.ends_at(sen_slope.Series.of(sample), ranks)
        assert found == pytest.approx(expected[ranks], rel=1e-12)


def test_a_selection_of_the_pairs_comes_within_a_sliver_of_the_interval(monkeypatch):
    monkeypatch.setattr(sen_slope, "_MOST_LISTED", 20_000)
    rng = np.random.default_rng(1)
    times, values = np.arange(2000), rng.normal(size=2000)
    expected = stats.theilslopes(values, times)
    error = analyze(values, "trend", time=times).estimate - expected.slope
    assert abs(error) < 0.01 * (expected.high_slope - expected.low_slope)


def test_dates_give_a_slope_per_year_in_any_order_of_rows():
    rng = np.random.default_rng(2)
    days, values = rng.integers(2000, size=60), rng.normal(size=60).round(1)
    dates, order = np.datetime64("2020-01-01") + days, rng.permutation(60)
    result = analyze(values, "trend", time=dates)
    assert result.estimate == pytest.approx(365.25 * stats.theilslopes(values, days).slope)
    assert analyze(values[order], "trend", time=dates[order]).best == result.best


def test_latest_is_the_end_of_scipys_line_and_of_the_band():
    line = stats.theilslopes(FALLING["values"], FALLING["time"], method="joint")
    result = analyze(statistic="latest", **FALLING)
    assert result.estimate == pytest.approx(line.intercept + 30 * line.slope)
    band = result.band
    assert (band.x[0], band.x[-1]) == (2, 30)
    assert band.middle[0] == pytest.approx(line.intercept + 2 * line.slope)
    assert (band.lower[-1], band.upper[-1]) == pytest.approx(result.best.bounds)


def test_values_over_a_limit_mirror_nondetects():
    rng = np.random.default_rng(3)
    times = np.arange(30.0)
    values = np.maximum(times / 10 + rng.normal(size=30), 0.5) - 2
    for statistic in ("trend", "latest"):
        under = result_of(Sample(values, detected=values > -1.5, times=times), statistic)
        over = result_of(Sample(-values, overrange=values <= -1.5, times=times), statistic)
        assert over.estimate == pytest.approx(-under.estimate)
        assert over.best.bounds == pytest.approx([-limit for limit in under.best.bounds[::-1]])


def test_falling_detection_limits_are_no_trend():
    rng, times, limits = np.random.default_rng(4), np.arange(40), np.repeat([5, 2, 1, 0.2], 10)
    falling = substituted = doubted = 0
    for _ in range(60):
        truth = rng.lognormal(size=40)
        data = {"values": np.maximum(truth, limits), "time": times, "detected": truth > limits}
        falling += analyze(statistic="trend", **data).effect == "lower"
        substituted += stats.theilslopes(data["values"], times).high_slope < 0
        doubted += "trend" in codes(analyze(**data, threshold=4, **QUICK))
    assert substituted > 50 and falling <= 4 and doubted <= 3


@pytest.mark.parametrize("statistic", ["trend", "latest"])
def test_the_line_holds_its_level_in_a_dependent_series(statistic):
    rng, times = np.random.default_rng(5), np.arange(60)
    truth = {"trend": 0.1, "latest": 25.9}[statistic]
    results = (
        analyze(20 + 0.1 * times + series(rng, 60, 0.6), statistic, time=times, methods="sen")
        for _ in range(200)
    )
    assert np.mean([holds(result, truth) for result in results]) > 0.9


def test_a_decay_that_levels_off_over_the_threshold_is_not_below_it():
    rng, times = np.random.default_rng(6), np.arange(32)
    for _ in range(40):
        values = (6 + 100 * np.exp(-times / 5)) * rng.lognormal(0, 0.15, 32)
        assert analyze(values, "latest", time=times, threshold=5).verdict != "below"


@pytest.mark.parametrize(
    ("data", "status"),
    [
        ({"values": [1, 2, 3, 4], "time": [1, 1, 2, 2]}, "too_few"),
        ({"values": [2, 2, 2, 2], "time": [1, 2, 3, 4]}, "constant"),
        ({"values": [4, 3, 2, 1], "time": [1, 2, 3, 4], "detected": [0] * 4}, "not_detected"),
        ({"values": [4, 3, 2, 1], "time": [1, 2, 3, 4], "detected": [0, 0, 1, 1]}, "too_few"),
    ],
)
def test_series_without_a_trend_line(data, status):
    result = analyze(statistic="trend", **data)
    assert (result.status, result.estimate, result.effect) == (status, None, "unclear")


def test_four_values_cannot_bound_a_trend():
    result = analyze([1, 2, 4, 8], "trend", time=[1, 2, 3, 4])
    assert result.best.bounds == (-np.inf, np.inf) and "trend_unbounded" in codes(result)


@pytest.mark.parametrize("key", ["weights", "cluster", "strata", None])
def test_what_a_trend_cannot_take_is_refused(key):
    more = {key: [1, 2] * 5, "time": FALLING["time"]} if key else {}
    with pytest.raises(bootreport.ManifestError, match=key or "time"):
        analyze(FALLING["values"], "trend", **more)


def test_the_variance_is_that_of_the_slowest_cosines():
    values, times = series(np.random.default_rng(7), 400, 0.6), np.arange(400.0)
    (stretches,) = serial.Batches.of(times, values)
    found = serial.dependence_of(stretches, stretches)
    angles = np.pi * np.arange(1, found.freedom + 1)[:, None] * (times + 0.5) / 400
    terms = np.sqrt(2 / 400) * np.cos(angles) @ values
    assert 4 < found.freedom < 100 and found.clear
    assert found.inflation == pytest.approx((terms**2).mean() / values.var(ddof=1))


@pytest.mark.parametrize(("name", "n"), [("median", 60), ("p90", 30), ("p99", 200)])
def test_a_percentiles_limit_under_dependence_is_a_value_or_open(name, n):
    rng = np.random.default_rng(7)
    for _ in range(10):
        values = np.exp(series(rng, n, 0.9) / 2)
        result = analyze(
            values, name, time=np.arange(n), side="upper", resamples=99, cross_check=False
        )
        assert result.best.upper in (None, *values) or not result.design.serial
        if result.best.upper is None:
            assert "longer record" in " ".join(note.text for note in result.notes)


def test_latest_can_clear_a_straight_rise():
    rng, times = np.random.default_rng(8), np.arange(60)
    results = [
        analyze(each, "latest", time=times, threshold=68, methods="sen")
        for each in rng.normal(np.linspace(20, 60, 60), 5, (60, 60))
    ]
    assert np.mean([result.verdict == "below" for result in results]) > 0.6
    assert np.mean([holds(result, 60) for result in results]) > 0.9


@pytest.mark.parametrize(
    ("statistic", "method", "truth"),
    [("mean", "guarded_t", 0), ("median", "interpolated", 0), ("proportion", "wilson", 0.5)],
)
@pytest.mark.parametrize("rows_a_day", [1, 25])
def test_dependence_is_allowed_for_unasked(statistic, method, truth, rows_a_day):
    rng, days, held = np.random.default_rng(8), np.arange(50).repeat(rows_a_day), []
    for _ in range(100):
        values = series(rng, 50, 0.6)[days] + (rows_a_day > 1) * rng.normal(size=len(days))
        values, order = values > 0 if truth else values, rng.permutation(len(days))
        result = analyze(values[order], statistic, resamples=199, methods=method, time=days[order])
        held.append(holds(result, truth))
    assert np.mean(held) >= 0.88


def test_the_effective_size_is_that_of_an_autoregression():
    values = series(np.random.default_rng(9), 20_000, 0.5)
    result = analyze(values, time=np.arange(20_000), resamples=199, cross_check=False)
    assert result.design.serial and result.effective_n == pytest.approx(20_000 / 3, rel=0.4)
    assert result.intervals["student_t"].rejected and result.best.sound


def test_most_independent_samples_get_the_very_limits_that_they_would_without_time():
    rng, same, ratios = np.random.default_rng(10), 0, []
    for _ in range(100):
        values = rng.lognormal(size=12)
        dated, plain = (analyze(values, time=time, **QUICK).best for time in (range(12), None))
        same += dated == plain
        ratios.append(np.ptp(dated.bounds) / np.ptp(plain.bounds))
    assert same > 70 and np.mean(ratios) < 1.2


def test_formula_methods_keep_their_values_and_a_declared_design_is_respected():
    values, times = np.exp(series(np.random.default_rng(11), 40, 0.7)), np.arange(40)
    dated, plain = (analyze(values, time=time, resamples=199) for time in (times, None))
    for method in ("student_t", "land", "gamma_adjusted"):
        assert dated.intervals[method].bounds == plain.intervals[method].bounds
    assert dated.best.upper > plain.best.upper
    declared = analyze(values, time=times, cluster=times // 4, **QUICK)
    assert declared.best == analyze(values, cluster=times // 4, **QUICK).best


def test_a_comparison_allows_for_each_groups_drift_but_not_for_what_they_share():
    rng, days = np.random.default_rng(12), np.arange(30.0).repeat(10)

    def compared(first, second):
        group, baseline = (
            Sample(each.repeat(10) + rng.normal(size=300), times=days) for each in (first, second)
        )
        return result_of(group, baseline=baseline)

    apart = [holds(compared(series(rng, 30, 0.4), series(rng, 30, 0.4)), 0) for _ in range(60)]
    shared = [compared(*2 * [series(rng, 30, 0.4)]).design.serial for _ in range(20)]
    assert np.mean(apart) > 0.87 and sum(shared) <= 4


@pytest.mark.parametrize("statistic", ["mean", "median", "geometric_mean", "trimmed_mean"])
def test_an_average_stands_only_if_latest_agrees(statistic):
    overruled = analyze(statistic=statistic, **FALLING, threshold=9, better="lower")
    assert (overruled.verdict, overruled.attention) == ("inconclusive", True)
    assert "trend" in codes(overruled) and overruled.latest.verdict != "above"
    kept = analyze(statistic=statistic, **FALLING, threshold=90, better="lower")
    assert (kept.verdict, kept.attention, kept.latest.verdict) == ("below", False, "below")
    assert "trend" not in codes(kept)


def test_a_rise_takes_the_all_clear_from_a_percentile_and_a_share_but_hides_no_exceedance():
    rng, times = np.random.default_rng(13), np.arange(600)
    values = times / 100 + rng.normal(size=600)
    assert analyze(values, "p75", threshold=5.5).verdict == "below"
    assert analyze(values, "p75", threshold=5.5, time=times).verdict == "inconclusive"
    assert analyze(values, "p99", threshold=6.2, time=times).verdict == "above"
    share = analyze(values > 4, "proportion", threshold=0.6, time=times)
    assert share.verdict == "inconclusive"


def test_an_earlier_period_is_judged_by_its_own_time():
    sample = Sample(np.array(FALLING["values"]), times=np.array(FALLING["time"], float))
    assert result_of(sample, thresholds=(Threshold(9),), superseded=True).verdict == "above"


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: series(rng, 36, 0),
        lambda rng: series(rng, 36, 0.8),
        lambda rng: np.exp(2 * series(rng, 36, 0.5)),
        lambda rng: 3 * np.sin(np.arange(36) * np.pi / 6 + 7 * rng.random()) + series(rng, 36, 0),
    ],
    ids=["independent", "autocorrelated", "skewed", "seasonal"],
)
def test_a_flat_series_seldom_has_a_clear_trend(draw):
    rng = np.random.default_rng(14)
    found = [trend_in(Sample(draw(rng), times=np.arange(36.0))).clear for _ in range(400)]
    assert np.count_nonzero(found) <= 20


@pytest.mark.parametrize("statistic", ["trend", "latest"])
@pytest.mark.parametrize("n", [30, 500])
@pytest.mark.parametrize(("scale", "origin"), [(1e-200, 0), (1e200, 0), (1, 1.7e12)])
def test_the_line_follows_a_change_of_scale_or_of_origin(statistic, n, scale, origin):
    times = np.arange(float(n))
    values = 10 + times / n + series(np.random.default_rng(15), n, 0.5)
    plain = analyze(values, statistic, time=times)
    moved = analyze(scale * values, statistic, time=origin + times)
    assert np.divide(moved.best.bounds, scale) == pytest.approx(plain.best.bounds)


@pytest.mark.parametrize("n", [12, 1000])
def test_a_perfect_line_has_its_own_slope_and_end(n):
    times = np.arange(n)
    assert analyze(3 + 0.1 * times, "trend", time=times).best.bounds == pytest.approx((0.1, 0.1))
    result = analyze(3 + 0.1 * times, time=times, threshold=500, **QUICK)
    assert result.verdict == "below" and result.latest.estimate == pytest.approx(2.9 + 0.1 * n)


@pytest.mark.parametrize("seed", range(4))
def test_awkward_series_get_ordered_limits_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        n = int(rng.choice([1, 2, 3, 5, 9, 14, 40]))
        times = rng.integers(rng.choice([2, 6, 1000]), size=n).astype(float)
        values = (rng.lognormal(0, 2, n) + rng.choice([0, 1]) * times).round(rng.integers(2))
        sides = rng.choice([-1, 0, 1], n, p=rng.dirichlet([0.5, 2, 0.2]))
        sample = Sample(values, detected=sides >= 0, overrange=sides > 0, times=times)
        for statistic in ("trend", "latest", "mean"):
            result = result_of(sample.take(slice(None)), statistic, thresholds=(Threshold(9),))
            assert all(note.text for note in worded(result).notes)
            if result.status != "ok":
                assert result.notes
            elif statistic != "mean":
                assert result.best.bounds[0] <= result.estimate <= result.best.bounds[1]


def test_days_of_many_trials_count_as_days_where_their_rates_differ():
    rng, days = np.random.default_rng(16), np.arange(30).repeat(2)
    events = rng.binomial(1_000_000, rng.normal(0.1, 0.01, 30))
    counts = np.column_stack([events, 1_000_000 - events]).ravel()
    result = analyze([1, 0] * 30, "proportion", count=counts, time=days, resamples=199)
    by_day = stats.ttest_1samp(events / 1e6, 0).confidence_interval()
    assert np.ptp(result.best.bounds) == pytest.approx(np.ptp(by_day), rel=0.3)


def test_matched_groups_and_weights_allow_for_time_too():
    rng, times = np.random.default_rng(17), np.arange(80.0)
    before = rng.normal(size=80)
    after = Sample(before + series(rng, 80, 0.8), times=times)
    for statistic in ("mean", "median"):
        assert result_of(after, statistic, Sample(before, times=times), matched=True).design.serial
    weighted = {"values": after.values, "weights": rng.uniform(1, 3, 80), **QUICK}
    assert analyze(**weighted, time=times).effective_n < analyze(**weighted).effective_n / 2


@pytest.mark.parametrize("n", [60, 1200])
def test_every_statistic_allows_for_values_that_come_in_spells(statistic, columns, n):
    data, times = columns(n), np.arange(n)
    # Ten stretches, of the lowest values, of the next lowest and so on, in no order.
    times[data["values"].argsort()] = np.array([4, 5, 9, 8, 3, 0, 1, 7, 6, 2]).repeat(n // 10)
    dated = analyze(**data | {"statistic": statistic}, time=times, resamples=99, cross_check=False)
    assert dated.design.serial and dated.effective_n < n


def test_one_period_against_another_allows_for_the_dependence_of_either():
    rng, times = np.random.default_rng(18), np.arange(60.0)
    results = [
        result_of(
            Sample(series(rng, 60, 0), times=times + 60),
            baseline=Sample(series(rng, 60, 0.7), times=times),
        )
        for _ in range(100)
    ]
    assert np.mean([holds(result, 0) for result in results]) > 0.9
    assert np.mean(["serial_dependence" in codes(worded(result)) for result in results]) > 0.9


DECAYING = [42000, 28000, 3100, 1300, 1900, 2100, 140, 450, 200, 480, 420, 260]


def test_a_decay_that_stays_far_over_the_threshold_is_above_it():
    times = np.arange(len(DECAYING))
    assert analyze(DECAYING, time=times, threshold=1).verdict == "above"
    result = analyze(DECAYING, "latest", time=times)
    slope, intercept, *_ = stats.theilslopes(np.log(DECAYING), times, method="joint")
    assert result.estimate == pytest.approx(np.exp(intercept + slope * times[-1]))


@pytest.mark.parametrize("rate", [-0.2, 0.125])
def test_latest_holds_its_level_under_steady_decay_and_growth(rate):
    rng, times = np.random.default_rng(5), np.arange(-23, 1)
    series = np.exp(rate * times + rng.normal(0, 0.4, (200, 24)))
    bounds = np.array([analyze(each, "latest", time=times).best.bounds for each in series])
    assert np.mean((bounds[:, 0] <= 1) & (bounds[:, 1] >= 1)) > 0.9


def test_a_weekly_pattern_is_no_dependence():
    rng, days = np.random.default_rng(3), np.datetime64("2031-03-03") + np.arange(28)
    riders = np.resize([21.0, 21, 22, 21, 20, 7, 6], 28) + rng.normal(0, 0.5, (20, 28))
    for month in riders:
        assert analyze(month, time=days, **QUICK).best == analyze(month, **QUICK).best


def test_independent_rows_of_a_few_days_lose_little():
    rng, days = np.random.default_rng(4), np.arange(7).repeat(100)
    widths = [
        np.ptp(analyze(week, time=days, **QUICK).best.bounds)
        / np.ptp(analyze(week, **QUICK).best.bounds)
        for week in rng.normal(size=(100, 700))
    ]
    assert np.mean(widths) < 1.25


def test_wandering_low_values_do_not_multiply_the_error_that_single_high_ones_make():
    rng = np.random.default_rng(0)
    values = np.exp(signal.lfilter([1], [1, -0.98], rng.normal(0, 0.1, 600)))
    values[rng.choice(600, 12, replace=False)] = rng.uniform(100, 300, 12)
    limit = np.quantile(values, 0.2)
    keys = {"time": np.arange(600), **QUICK}
    censored = analyze(np.maximum(values, limit), detected=values >= limit, **keys)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert np.ptp(censored.best.bounds) < 2 * np.ptp(student)


def test_a_long_run_of_nondetects_bounds_the_present_level():
    found = [0.001, 0.011, 0.014, 1.345, 1.61, 0.13, 0.01, 0.005, 1.27, 0.001, 9.03, 1.08]
    values, detected = np.array(found + [0.001] * 12), np.arange(24) < 12
    result = analyze(values, "latest", time=np.arange(24), detected=detected, threshold=0.7)
    assert (result.best.upper, result.verdict) == (pytest.approx(0.001), "below")
    rebound = analyze([*values, 2.0], "latest", time=np.arange(25), detected=[*detected, True])
    assert rebound.best.upper > 0.001


@pytest.mark.parametrize(("n", "last"), [(36, 2), (60, 3), (365, 4)])
@pytest.mark.parametrize("sign", [1, -1])
def test_latest_is_not_cleared_after_a_late_step(n, last, sign):
    rng, times = np.random.default_rng(19), np.arange(n)
    stepped = 20 + rng.normal(size=(20, n)) + sign * 8 * (times >= n - last)
    found = [analyze(each, "latest", time=times, threshold=20 + sign * 5) for each in stepped]
    assert {result.verdict for result in found} == {"inconclusive"}


def test_latest_reaches_detects_that_end_a_record_of_mostly_nondetects():
    values = np.append(np.resize([1, 1, 1.4, 1, 1.2], 100), [14, 17, 15])
    result = analyze(values, "latest", time=np.arange(103), detected=values > 1, threshold=10)
    assert (result.verdict, result.best.upper) == ("inconclusive", pytest.approx(17, abs=0.1))


def test_an_exponential_rise_seldom_leaves_its_line():
    rng, times = np.random.default_rng(21), np.arange(60)
    rises = 20 * 3 ** (times / 59) * rng.lognormal(0, 0.25, (300, 60))
    found = [analyze(each, "latest", time=times) for each in rises]
    assert sum("leaves_line" in codes(result) for result in found) <= 7  # at a rate of about 1%


def test_a_steady_series_or_one_outlier_seldom_leaves_the_line():
    rng, times = np.random.default_rng(20), np.arange(60)
    found = [analyze(each, "latest", time=times) for each in rng.normal(20, 1, (100, 60))]
    assert sum("leaves_line" in codes(result) for result in found) <= 8
    spike = np.append(np.resize([21.0, 20, 19], 60), 90)
    assert analyze(spike, "latest", time=np.arange(61), threshold=25).verdict == "below"
