"""The user's own rule, ranges, and where a result then stands."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bootreport
from bootreport import analyze

FAST = {"resamples": 999, "cross_check": False}
LEAD = [12.1, 15.3, 9.8, 14.2, 11.7, 13.9, 10.4, 16.6]
LOWER, UPPER = stats.t.interval(0.9, 7, np.mean(LEAD), stats.sem(LEAD))  # each one-sided at 95%
SWING = np.tile([-1.0, 1, -0.5, 0.5, 0], 4)


@pytest.mark.parametrize(
    ("judge", "number"), [("estimate", 13.0), ("upper", UPPER), ("lower", LOWER)]
)
@pytest.mark.parametrize(("shift", "verdict"), [(-0.01, "above"), (0.01, "below")])
def test_the_number_that_the_rule_names_decides(judge, number, shift, verdict):
    keys = {"judge": judge, "better": "lower", "recommend": "student_t"}
    result = analyze(LEAD, threshold=number + shift, **keys, **FAST)
    assert result.decision.judged == pytest.approx(number)
    assert result.side == ("two-sided" if judge == "estimate" else judge)
    assert (result.verdict, result.attention) == (verdict, verdict == "above")


def test_a_standard_for_five_samples_is_judged_on_five():
    counts = [658, 45, 210, 98, 246]
    keys = {"statistic": "geometric_mean", "better": "lower", "judge": "estimate", **FAST}
    assert analyze(counts, threshold=126, **keys).standing == "missed"
    assert analyze(counts, threshold=200, **keys).standing == "met"
    assert analyze(counts, threshold=200, min_values=8, **keys).verdict == "too_few"
    assert analyze(counts[:1], threshold=126, **keys).standing == "missed"  # with no interval


@pytest.mark.parametrize(("better", "verdict"), [("lower", "below"), ("higher", "above")])
def test_a_number_that_equals_its_threshold_meets_it(better, verdict):
    keys = {"threshold": 126, "better": better, "judge": "estimate", **FAST}
    result = analyze([63, 126, 252], "geometric_mean", **keys)
    assert (result.verdict, result.standing) == (verdict, "met")


def test_an_estimate_known_only_by_a_limit_is_judged_where_that_settles_it():
    table = pd.DataFrame({"x": ["300", "500", ">2400", "700"]})
    for threshold, verdict in ((126, "above"), (2000, "inconclusive")):
        (result,) = bootreport.report(table, threshold=threshold, judge="estimate", **FAST).results
        assert result.verdict == verdict


def test_under_a_rule_a_trend_is_only_a_caution():
    rising = np.linspace(0, 20, 40) + np.tile(SWING, 2)
    keys = {"time": np.arange(40), "threshold": 14, "better": "lower", **FAST}
    assert analyze(rising, **keys).verdict == "inconclusive"
    result = analyze(rising, judge="estimate", **keys)
    assert result.verdict == "below"
    assert any(note.code == "trend" and note.caution for note in result.notes)


def test_a_rule_and_a_side_must_agree():
    with pytest.raises(bootreport.ManifestError, match="Remove `side`"):
        analyze(LEAD, judge="upper", side="lower")


@pytest.mark.parametrize(
    ("centre", "verdict", "standing"),
    [
        (7.5, "within", "met"),
        (5.5, "below", "missed"),
        (9.5, "above", "missed"),
        (8.45, "inconclusive", "unsettled"),
        (6.55, "inconclusive", "unsettled"),
    ],
)
def test_a_range_is_met_only_from_within(centre, verdict, standing):
    values = centre + SWING
    result = analyze(values, threshold=(6.5, 8.5), **FAST)
    assert (result.verdict, result.standing) == (verdict, standing)
    assert result.decision.exceedances == (values > 8.5).sum()
    assert result.decision.shortfalls == (values < 6.5).sum()


@pytest.mark.parametrize(
    ("judge", "level", "verdict"),
    [
        ("upper", (LOWER + 0.01, 20), "below"),
        ("upper", (LOWER - 0.01, UPPER + 0.01), "within"),
        ("upper", (0, UPPER - 0.01), "above"),
        ("lower", (UPPER + 0.01, 20), "below"),
        ("lower", (UPPER - 0.01, 20), "within"),
        ("lower", (0, LOWER - 0.01), "above"),
    ],
)
def test_a_one_sided_rule_holds_at_both_ends_of_a_range(judge, level, verdict):
    keys = {"judge": judge, "threshold": level, "recommend": "student_t"}
    assert analyze(LEAD, **keys, **FAST).verdict == verdict


def test_no_trend_beside_a_level_that_is_met_needs_no_attention():
    table = pd.DataFrame({"x": 2 + SWING, "day": np.arange(20)})
    keys = {"column": "x", "time": "day", "threshold": 5, "better": "lower", **FAST}
    report = bootreport.report(table, statistics=["mean", "trend"], **keys)
    assert [result.attention for result in report.results] == [False, None]
    assert report.answer.startswith("The average of “x” met the threshold of 5.")
    assert report.to_frame().standing[0] == "met"


def test_a_few_values_are_within_a_range_only_by_their_own_rule():
    keys = {"threshold": (6.5, 8.5), **FAST}
    assert analyze([7.4, 7.5, 7.6, 7.5], **keys).standing == "too_few"
    assert analyze([7.4, 7.5, 6.4, 7.5], **keys).standing == "unsettled"
    assert analyze([7.4, 7.5, 6.4, 7.5], judge="estimate", **keys).verdict == "within"


@pytest.mark.parametrize(
    ("limit", "keys", "standing"),
    [
        (1, {"threshold": 5, "better": "lower"}, "met"),
        (1, {"threshold": 5, "better": "higher"}, "missed"),
        (1, {"threshold": (2, 5)}, "missed"),
        (3, {"threshold": (2, 5)}, "unsettled"),
        (3, {"threshold": (0, 5)}, "met"),
    ],
)
def test_nothing_detected_is_good_news_only_where_zero_is(limit, keys, standing):
    assert analyze([limit] * 9, detected=[False] * 9, **keys, **FAST).standing == standing


def test_ranges_go_by_label_and_in_a_file(tmp_path):
    table = pd.DataFrame({"x": [*7.5 + SWING, *20 + SWING], "what": np.repeat(["pH", "TSS"], 20)})
    (tmp_path / "levels.csv").write_text("what,threshold\npH,6.5-8.5\nTSS,15\n")
    for threshold in ({"pH": [6.5, 8.5], "TSS": 15}, tmp_path / "levels.csv"):
        keys = {"column": "x", "by": "what", "threshold": threshold, "better": "lower"}
        results = bootreport.report(table, **keys, **FAST).results
        assert [result.verdict for result in results] == ["within", "above"]


@pytest.mark.parametrize("threshold", [[8.5, 6.5], [1, 2, 3], ["a", "b"], [1, 1]])
def test_what_is_no_range_is_refused(threshold):
    with pytest.raises(bootreport.ManifestError, match="range"):
        bootreport.report(pd.DataFrame({"x": LEAD}), threshold=threshold)


def test_equivalence_needs_the_whole_interval_within_the_range():
    keys = {"baseline": 10 + SWING, **FAST}
    result = analyze(10.1 + SWING, threshold=(-1, 1), **keys)
    assert (result.verdict, result.attention) == ("within", False)
    assert result.decision.exceedances is None
    assert analyze(10.1 + SWING, threshold=(-0.2, 0.2), **keys).verdict == "inconclusive"


@pytest.mark.parametrize("statistic", ["sd", "proportion"])
def test_only_a_level_has_exceedances(statistic):
    decision = analyze([0, 1] * 9, statistic, threshold=0.1, **FAST).decision
    assert (decision.exceedances, decision.shortfalls, decision.maximum) == (None, None, None)


@pytest.mark.parametrize(("new", "effect"), [(-5, "higher"), (5, "higher"), (-20, "lower")])
def test_a_smaller_loss_is_better_whatever_its_ratio(new, effect):
    keys = {"better": "higher", **FAST}
    results = [
        analyze(new + SWING, baseline=SWING - 10, contrast="ratio", **keys),
        analyze(new + SWING, "ratio_of_means", paired_with=SWING[::-1] - 10, **keys),
    ]
    assert [(each.effect, each.attention) for each in results] == [(effect, effect == "lower")] * 2
    guarded = analyze(new + SWING, baseline=SWING - 10, contrast="ratio", threshold=1.1, **keys)
    assert guarded.attention == (effect == "lower")


def test_a_lognormal_mean_of_other_data_comes_with_the_plain_mean():
    values = np.r_[np.full(3, 0.01), 10 + np.tile(SWING, 2)]
    result = analyze(values, "lognormal_mean", **FAST)
    assert result.plain_mean.estimate == pytest.approx(values.mean())
    assert result.geometric_sd == pytest.approx(stats.gstd(values))
    assert analyze(values, **FAST).plain_mean is None


def test_a_close_call_at_the_low_end_of_a_range_gets_more_resamples():
    keys = {"judge": "upper", "better": "lower", "methods": "percentile", **FAST}
    lower = analyze(LEAD, threshold=[1, 50], **keys).decision.lower
    assert analyze(LEAD, threshold=[lower, 50], **keys).resamples > FAST["resamples"]


def test_a_limit_that_equals_the_end_of_a_range_but_for_rounding_meets_it():
    values = np.repeat([0.1, 0.2, 0.1 + 0.2], 20)  # the last is 0.30000000000000004
    keys = {"judge": "upper", "better": "lower", "recommend": "order_statistic", **FAST}
    assert analyze(values, "p90", threshold=[0.1, 0.3], **keys).verdict == "within"


def test_an_unsettled_range_is_not_called_a_threshold():
    result = analyze(6.5 + SWING, threshold=(6.5, 8.5), **FAST)
    assert result.decision.reason == "An end of the range lies between the confidence limits."


@pytest.mark.parametrize(("judge", "standing"), [("upper", "missed"), ("lower", "met")])
@pytest.mark.parametrize("paired", [False, True])
def test_a_rule_is_as_strict_with_a_negative_baseline(judge, standing, paired):
    old, new = -20 + 3 * SWING, -19 + 3 * np.roll(SWING, 1)  # a ratio of 0.95
    table = pd.DataFrame({"x": [*old, *new], "arm": ["old"] * 20 + ["new"] * 20})
    keys = {"compare": "arm", "baseline": "old", "contrast": "ratio"}
    if paired:
        table = pd.DataFrame({"x": new, "old": old})
        keys = {"paired_with": "old", "statistics": "ratio_of_means"}
    keys |= {"column": "x", "threshold": 0.95, "better": "lower", "judge": judge}
    found = bootreport.report(table, **keys, **FAST)
    other = "lower" if judge == "upper" else "upper"
    assert (found.results[0].standing, found.results[0].decision.judge) == (standing, other)
    assert f"95% {other} limit" in found.answer


def test_the_cv_of_negative_values_is_that_of_their_sizes():
    result = analyze(np.negative(LEAD), "cv", threshold=0.05, better="lower", **FAST)
    assert result.estimate == pytest.approx(stats.variation(LEAD, ddof=1))
    assert result.standing == "missed"


def test_a_cv_whose_mean_may_be_zero_can_miss_a_limit_but_not_meet_one():
    assert analyze(SWING - 0.2, "cv", threshold=0.1, **FAST).verdict == "above"
    assert analyze(SWING - 0.2, "cv", threshold=1e9, **FAST).verdict == "inconclusive"


def test_a_skipped_row_cannot_bring_a_total_back_under_its_limit():
    table = pd.DataFrame({"x": [*LEAD * 3, "oops"]})  # 312, and one that is unknown
    keys = {"statistics": "total", "skip_unusable": True, **FAST}
    for threshold, verdict in ((200, "above"), (500, "inconclusive")):
        assert bootreport.report(table, threshold=threshold, **keys).results[0].verdict == verdict
