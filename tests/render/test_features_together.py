"""Verdicts and sentences where two features meet."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootreport

NOISE = stats.norm.ppf((np.arange(40) * 7 % 40 + 0.5) / 40)  # mean zero, in no order
ARMS = {"arm": np.repeat(["Old", "New"], 40)}
COMPARED = {"compare": "arm", "baseline": "Old"}


def report(columns, **keys):
    return bootreport.report(pd.DataFrame(columns), resamples=999, **keys)


def shifted(old, new):
    return np.concatenate([old + NOISE, new + NOISE])


def test_a_good_side_that_side_implies_has_a_say_in_adoption():
    table = ARMS | {"sales": shifted(20, 23), "wait": shifted(10, 12)}
    measures = [{"column": "sales", "better": "higher"}, {"column": "wait"}]
    answer = report(table, **COMPARED, side="upper", measure=measures).answer
    assert "is worse on “wait”" in answer
    assert "should not be adopted" in answer


@pytest.mark.parametrize(("sign", "better"), [(1, "higher"), (-1, "lower")])
@pytest.mark.parametrize("spread", ["sd", "iqr", "variance"])
def test_less_spread_beside_a_better_average_is_not_worse(sign, better, spread):
    table = ARMS | {"y": sign * np.concatenate([20 + 5 * NOISE, 25 + NOISE])}
    found = report(table, column="y", **COMPARED, better=better, statistics=["mean", spread])
    assert [result.standing for result in found.results] == ["met", "met"]
    assert "can be adopted" in found.answer


def test_a_spread_beside_a_minimum_for_the_average_must_stay_under_its_threshold():
    keys = {"statistics": ["mean", "sd"], "threshold": {"mean": 15, "sd": 4}, "better": "higher"}
    assert [each.standing for each in report({"y": 20 + NOISE}, **keys).results] == ["met", "met"]


def test_a_rule_that_is_strict_with_the_average_is_so_with_the_spread_beside_it(make):
    keys = {"statistics": ["mean", "sd"], "threshold": {"mean": 15, "sd": 1}, "better": "higher"}
    mean, sd = report({"y": 20 + NOISE}, judge="lower", **keys).results  # the sd is 1.0
    assert (mean.standing, sd.standing, sd.decision.judge) == ("met", "missed", "upper")
    page = make.told({"y": 20 + NOISE}, column="y", judge="lower", **keys)
    assert "95% upper limit of the standard deviation of “y” missed" in page.text


@pytest.mark.parametrize(("change", "level"), [("mean_difference", -1), ("ratio_of_means", 0.95)])
@pytest.mark.parametrize("relation", ["correlation", "slope"])
def test_a_relation_beside_a_change_is_neither_good_nor_bad(change, level, relation):
    table = {"before": 24 + 3 * NOISE, "after": 20 + 3 * NOISE + np.roll(NOISE, 3) / 2}
    keys = {"column": "after", "paired_with": "before", "better": "lower", "threshold": level}
    results = report(table, statistics=[change, relation], **keys).results
    assert [(x.verdict, x.standing) for x in results] == [("below", "met"), (None, None)]


def test_a_threshold_judges_a_total_and_not_the_spread_beside_it():
    found = report({"y": 20 + NOISE}, statistics=["total", "sd"], threshold=100, better="lower")
    assert [result.standing for result in found.results] == ["missed", None]


@pytest.mark.parametrize(("side", "sign", "words"), [("upper", 1, "least"), ("lower", -1, "most")])
def test_a_one_sided_effect_is_given_with_the_limit_that_shows_it(side, sign, words):
    values = shifted(20, 20 + 4 * sign)
    answer = report(ARMS | {"y": values}, column="y", **COMPARED, side=side).answer
    limit = re.search(rf"true difference is at {words} −?([\d.]+)\.", answer)
    welch = stats.ttest_ind(4 + NOISE, NOISE, alternative="greater").confidence_interval().low
    assert float(limit[1]) == pytest.approx(welch, abs=0.06)


@pytest.mark.parametrize("keys", [{"side": "upper"}, {"judge": "upper"}])
def test_a_range_under_one_sided_limits_is_given_with_both(keys):
    answer = report({"y": 7.5 + NOISE}, threshold=[6.5, 8.5], **keys).answer
    limits = re.search(r"at least ([\d.]+) and, taken on its own, at most ([\d.]+)\.", answer)
    expected = stats.t.interval(0.9, 39, 7.5, stats.sem(NOISE))
    assert [float(x) for x in limits.groups()] == pytest.approx(expected, abs=0.05)


def test_a_difference_that_skipped_rows_leave_open_says_so():
    table = ARMS | {"y": [*shifted(20, 24)[:-1], "oops"]}
    answer = report(table, column="y", **COMPARED, skip_unusable=True).answer
    assert "1 row could not be used, and could overturn the result." in answer


@pytest.mark.parametrize(("start", "end"), [("03-01", "05-04"), ("03-25", "04-30")])
def test_a_total_has_no_change_between_a_whole_month_and_part_of_one(start, end):
    days = pd.date_range(f"2026-{start}", f"2026-{end}").repeat(2)
    table = {"day": days, "y": 20 + np.resize(NOISE, len(days))}
    found = report(table, column="y", time="day", period="month", statistics=["total", "mean"])
    total, mean = found.results[-2:]
    assert total.change is None
    assert mean.change.effect == "unclear"


def test_values_over_the_range_are_not_said_to_be_on_the_good_side(make):
    page = make.told({"y": [*(5 + NOISE[:10]).round(1), ">8", ">8"]}, column="y", threshold=10)
    assert "None of the 12 values is known to be over the threshold" in page.brief
    few = report({"y": ["12", "13", ">8"]}, threshold=10, better="higher")
    assert few.results[0].standing == "unsettled"


def test_a_comparison_with_values_over_the_range_gives_bounds_as_bounds(make):
    table = {"arm": np.repeat(["Old", "New"], 8), "y": [4, 6] * 4 + [6, 7, ">9", ">10"] * 2}
    brief = make.told(table, column="y", **COMPARED).brief
    assert re.search(r"is at least 8\.0+ for New \(8 values\) and 5\.0+ for Old", brief)
    assert "60%" not in brief


def test_one_arm_of_non_detects_is_not_said_of_both():
    table = ARMS | {"y": [*(5 + NOISE), *["<1"] * 40]}
    assert "Every value of the compared group is" in report(table, column="y", **COMPARED).answer


def run(folder, columns, keys):
    pd.DataFrame(columns).to_csv(folder / "data.csv", index=False)
    manifest = folder / "manifest.toml"
    manifest.write_text(f'[[dataset]]\nid = "a"\nfile = "data.csv"\ncolumn = "y"\n{keys}')
    return bootreport.run(manifest, folder / "out", formats=["json"], fail_on=["attention"], jobs=1)


def test_arms_of_the_wrong_sizes_need_attention_without_a_good_side(tmp_path):
    keys = 'compare = "arm"\nbaseline = "Old"\nallocation = {Old = 9, New = 1}'
    outcome = run(tmp_path, ARMS | {"y": shifted(20, 20)}, keys)
    assert (outcome.exit_status, outcome.datasets["a"].attention) == (3, 1)
    assert "not of the sizes planned" in outcome.datasets["a"].alerts[0]


def test_an_alert_on_a_range_gives_the_limit_that_is_outside_it(tmp_path):
    outcome = run(tmp_path, {"y": 10 + NOISE}, 'threshold = [9.9, 13]\njudge = "upper"')
    assert "at least 9.7" in outcome.datasets["a"].alerts[0]  # Student's t gives 9.73


def test_a_grid_of_ranges_under_a_limit_rule_gives_both_limits(make):
    table = ARMS | {"site": np.tile(["N", "S"], 40), "y": shifted(20, 23)}
    page = make.told(table, column="y", by=["arm", "site"], threshold=(21, 25), judge="upper")
    row = next(row for row in page.rows if row[0] == "New" and len(row) == 3)
    limits = [float(x) for x in re.fullmatch(r"✓ (\S+) to (\S+)", row[1]).groups()]
    values = 23 + NOISE[::2]
    expected = stats.t.interval(0.9, 19, values.mean(), stats.sem(values))
    assert limits == pytest.approx(expected, abs=0.1)
    assert "Against the low end of a range" in page.brief


def test_the_small_baseline_of_a_ratio_is_not_rounded_to_zero():
    answer = report(ARMS | {"y": shifted(0.08, 3)}, column="y", **COMPARED, contrast="ratio").answer
    assert re.search(r"0\.080? for Old", answer)


def months(bad_cell):
    days = pd.date_range("2026-01-01", "2026-04-30")
    values = [*(10 + 3 * (days.month == 4) + np.resize(NOISE, len(days)))]
    values[bad_cell] = "oops"
    return {"day": days, "y": values}


def test_a_bad_cell_in_the_latest_month_does_not_make_an_earlier_one_current():
    found = report(months(-5), column="y", period="month", threshold=5, better="lower")
    assert [result.group["period"] for result in found.results if result.attention] == ["2026-04"]


def test_a_change_that_skipped_rows_leave_open_says_so():
    answer = report(months(-5), column="y", period="month", skip_unusable=True).answer
    assert "no clear change. 1 row could not be used" in answer


def test_a_withheld_month_is_named_and_not_said_to_have_no_data(make):
    keys = {"period": "month", "compare": "period", "baseline": "previous"}
    brief = make.told(months(-5), column="y", **keys).brief
    assert "leaves no result in April 2026" in brief
    assert "no data for" not in brief
