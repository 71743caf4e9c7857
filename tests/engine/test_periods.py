"""A period's result is about that period."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from bootreport import analyze, report

MONDAY = np.datetime64("2031-03-03")


def results(days, values, **keys):
    frame = pd.DataFrame({"day": MONDAY + days, "x": values})
    return report(frame, column="x", time="day", resamples=499, **keys).results


@pytest.mark.parametrize("week", [7, 5])
@pytest.mark.parametrize("outage", [(7, 8), (9, 10)])
def test_an_outage_is_a_miss_but_no_proof_of_a_lasting_change(week, outage):
    days = np.array([day for day in range(14) if day % 7 < week]).repeat(100)
    values = np.random.default_rng(0).lognormal(4.6, 0.35, len(days))
    values[np.isin(days, outage)] *= 10
    keys = {"statistics": "p95", "period": "week", "threshold": 300, "better": "lower"}
    before, during = results(days, values, **keys)
    assert (before.verdict, during.verdict) == ("below", "above")
    assert during.best.bounds == analyze(values[days >= 7], "p95", resamples=499).best.bounds
    assert results(days, values, period="week")[1].change.effect == "unclear"


def test_groups_within_a_week_are_compared_over_that_week():
    days, arm = np.arange(7).repeat(100), np.resize(["a", "b"], 700)
    values = np.random.default_rng(0).normal(10 + 5 * ((days == 2) & (arm == "b")))
    table = pd.DataFrame({"day": MONDAY + days, "x": values, "arm": arm})
    keys = {"column": "x", "time": "day", "compare": "arm", "baseline": "a", "resamples": 499}
    assert report(table, period="week", **keys).results[0].effect == "higher"
    assert report(table, **keys).results[0].effect == "unclear"


def test_a_week_under_way_is_about_its_days_so_far():
    days = np.arange(10).repeat(50)
    values = np.random.default_rng(1).normal(10 + 5 * (days == 8))
    assert not results(days, values, period="week")[1].design.serial


@pytest.mark.parametrize("sampled", [[0, 80, 160, 240], [0, 240]])
def test_a_few_days_of_a_year_count_as_so_many(sampled):
    levels = np.array([8.0, 20, 12, 16][: len(sampled)])
    days, values = np.repeat(sampled, 10), np.random.default_rng(2).normal(levels.repeat(10), 0.2)
    (result,) = results(days, 100 + values, period="year", threshold=117)
    by_day = stats.ttest_1samp(levels, 0).confidence_interval()
    assert result.verdict == "inconclusive"
    assert np.ptp(result.best.bounds) == approx(np.ptp(by_day), rel=0.15)


@pytest.mark.parametrize("observed", [5, 15, 26])
def test_the_limits_hold_the_mean_of_the_months_own_days(observed):
    rng = np.random.default_rng(3)
    months = np.arange("2031-03", "2036-03", dtype="datetime64[M]")
    days, values, truths = [], [], []
    for month in months:
        own = np.arange(month, month + 1, dtype="datetime64[D]") - MONDAY
        levels = rng.normal(size=len(own))
        chosen = rng.choice(len(own), observed, replace=False).repeat(8)
        days += [own[chosen]]
        values += [rng.normal(levels[chosen])]
        truths += [levels.mean()]
    found = results(np.concatenate(days), np.concatenate(values), period="month", details=0)
    lower, upper = np.array([result.best.bounds for result in found]).T
    held = (lower < truths) & (truths < upper)
    exact = 2 * 1.96 * np.sqrt((1 - observed / 30.4 + 1 / 8) / observed)
    assert held.mean() > 0.88 and np.median(upper - lower) < 1.5 * exact


def seasonal_year(days):
    days = days - (MONDAY - np.datetime64("2031-01-01")).astype(int)
    values = (
        20 + 3 * np.sin(2 * np.pi * days / 365) + np.random.default_rng(4).normal(0, 0.3, len(days))
    )
    (result,) = results(days, values, period="year", until="2031-12-31")
    return result, np.ptp(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("step", [7, 14, 31])
def test_a_season_adds_nothing_to_a_year_that_was_sampled_evenly(step):
    result, students = seasonal_year(np.arange(3, 365, step))
    assert np.ptp(result.best.bounds) == approx(students, rel=0.15)
    assert result.best.lower < 20 < result.best.upper


def test_a_season_counts_where_half_of_the_year_was_not_sampled():
    result, students = seasonal_year(np.arange(90, 273, 7))
    assert np.ptp(result.best.bounds) > 2 * students


@pytest.mark.parametrize("keys", [{}, {"compare": "period", "baseline": "previous"}])
def test_weekends_do_not_hide_a_change_between_weeks(keys):
    days = np.arange(14).repeat(50)
    values = np.random.default_rng(5).normal(10 + 4 * (days % 7 > 4) + (days >= 7), 0.5)
    latest = results(days, values, period="week", **keys)[-1]
    change = latest if keys else latest.change
    welch = stats.ttest_ind(values[350:], values[:350], equal_var=False).confidence_interval()
    assert change.effect == "higher"
    assert np.ptp(change.best.bounds) == approx(np.ptp(welch), rel=0.15)


def test_the_first_day_of_a_week_is_as_variable_as_the_days_before_it():
    levels = np.array([10.0, 12, 9, 11, 8, 11, 9, 11.5])
    days = np.arange(8).repeat(200)
    values = np.random.default_rng(6).normal(levels[days], 0.5)
    change = results(days, values, period="week")[1].change
    prediction = 2 * stats.t.ppf(0.975, 6) * levels[:7].std(ddof=1) * np.sqrt(1 + 1 / 7)
    assert change.effect == "unclear"
    assert np.ptp(change.best.bounds) == approx(prediction, rel=0.25)


def winters_high(first, last, rise=0):
    """Give a table of daily values that peak each January, and are `rise` higher in 2031."""
    days = pd.date_range(first, last)
    season = 5 * np.cos(2 * np.pi * days.day_of_year / 365)
    noise = np.random.default_rng(7).normal(size=len(days))
    return pd.DataFrame({"day": days, "x": 20 + season + noise + rise * (days.year == 2031)})


@pytest.mark.parametrize(("rise", "effect"), [(0, "unclear"), (-1, "lower")])
@pytest.mark.parametrize(
    ("first", "last", "months"),
    [("2030-01-01", "2031-03-31", [1, 2, 3]), ("2030-10-01", "2031-12-31", [10, 11, 12])],
)
def test_part_of_a_year_is_held_against_the_same_part_of_the_other(
    first, last, months, rise, effect
):
    table = winters_high(first, last, rise)
    found = report(table, column="x", time="day", period="year", resamples=499)
    shared = table[table.day.dt.month.isin(months)]
    before, after = shared.groupby(shared.day.dt.year).x.mean()
    change = found.results[-1].change
    assert (change.estimate, change.effect) == (approx(after - before), effect)
    assert "Since the same part of 2030" in found.answer


@pytest.mark.parametrize(
    ("first", "last"), [("2030-01-01", "2031-01-20"), ("2030-06-01", "2031-03-01")]
)
def test_years_that_share_hardly_any_dates_have_no_change(first, last):
    found = report(winters_high(first, last), column="x", time="day", period="year", resamples=499)
    assert found.results[-1].change is None


@pytest.mark.parametrize(("until", "under_way"), [("2031-03-31", True), ("2031-12-31", False)])
def test_a_year_that_was_asked_for_to_its_end_is_not_under_way(until, under_way):
    table = winters_high("2030-01-01", "2031-03-31")
    found = report(table, column="x", time="day", period="year", until=until, resamples=499)
    assert ("2031 so far" in found.answer) == under_way


def daily(first="2031-01-01", last="2031-03-12", sign=1, **keys):
    """Report the monthly totals of 9, 11 and 10 in turn, so 120 for twelve of them."""
    days = pd.date_range(first, last)
    table = pd.DataFrame({"day": days, "x": sign * np.resize([9.0, 11, 10], len(days))})
    keys = {"column": "x", "time": "day", "period": "month", "statistics": "total"} | keys
    return report(table, resamples=499, **keys)


@pytest.mark.parametrize("judge", ["interval", "estimate", "upper", "lower"])
@pytest.mark.parametrize(
    ("sign", "threshold", "better", "verdict", "attention"),
    [
        (1, 250, "lower", "inconclusive", True),  # on pace for 310
        (1, 400, "lower", "inconclusive", False),
        (1, 250, "higher", "inconclusive", False),
        (1, 400, "higher", "inconclusive", True),
        (1, (50, 200), None, "inconclusive", True),
        (1, 80, "lower", "above", True),
        (1, 80, "higher", "above", False),
        (-1, -80, "higher", "below", True),
        (-1, -250, "higher", "inconclusive", True),
    ],
)
def test_part_of_a_total_is_judged_only_where_the_rest_cannot_overturn_it(
    judge, sign, threshold, better, verdict, attention
):
    march = daily(sign=sign, threshold=threshold, better=better, judge=judge).results[-1]
    assert march.estimate == approx(sign * 120)
    assert (march.verdict, march.attention) == (verdict, attention)


def test_the_total_of_a_period_in_which_the_data_begin_is_not_cleared():
    found = daily("2031-01-20", "2031-02-28", threshold=295, better="lower").results
    assert [each.verdict for each in found] == ["inconclusive", "below"]  # 120 and 280


@pytest.mark.parametrize("contrast", ["difference", "ratio"])
@pytest.mark.parametrize("ends", [("2031-02-01", "2031-03-12"), ("2031-01-20", "2031-02-28")])
def test_fewer_days_are_no_fall_in_a_total(contrast, ends):
    found = daily(*ends, compare="period", baseline="previous", contrast=contrast)
    assert found.results[-1].effect == "unclear"
    assert "part of a period" in found.answer


def test_totals_that_are_shown_to_differ_in_part_of_a_period():
    days = np.arange(11)  # a week, and four days
    keys = {"period": "week", "statistics": "total"}
    values = np.resize([9.0, 11, 10], 11) + 50 * (days >= 7)
    [rise] = results(days, values, compare="period", baseline="previous", **keys)
    assert rise.effect == "higher"
    table = pd.DataFrame({"day": MONDAY + np.tile(days[:4], 4), "arm": ["a"] * 8 + ["b"] * 8})
    table["x"] = np.resize([9.0, 11, 10, 10], 16) + np.repeat([0, 5], 8)
    keys |= {"column": "x", "compare": "arm", "baseline": "a", "threshold": 60, "resamples": 499}
    [arms] = report(table, time="day", **keys).results
    assert (arms.estimate, arms.effect, arms.verdict) == (approx(40), "higher", "inconclusive")


@pytest.mark.parametrize("step", ["h", "D", "B", "W", "MS"])
def test_a_total_of_rows_on_a_schedule_is_as_sure_as_their_mean(step):
    table = pd.DataFrame({"day": pd.date_range(MONDAY, periods=30, freq=step).repeat(2)})
    table["site"], table["x"] = ["a", "b"] * 30, np.resize([9.0, 9, 11, 11, 10, 10], 60)
    keys = {"column": "x", "by": "site", "statistics": "total", "resamples": 499}
    students = stats.ttest_1samp(table.x[::2], 0).confidence_interval()
    assert report(table, **keys).results[0].best.bounds == approx(30 * np.array(students), abs=2)
    assert np.ptp(report(table.drop(20), **keys).results[0].best.bounds) > 100


@pytest.mark.parametrize("spoilt", [[0], [0, 40]])
def test_a_bad_cell_in_the_first_period_withholds_only_that(spoilt):
    values = np.resize([9, 11, 10], 90).astype(object)
    values[spoilt] = "oops"
    table = pd.DataFrame({"day": pd.date_range("2031-01-01", "2031-03-31"), "x": values})
    found = report(table, column="x", time="day", period="month", resamples=499).results
    withheld = [each.standing == "withheld" for each in found]
    assert withheld == [True, len(spoilt) > 1, False]
    assert found[-1].estimate == approx(10)
