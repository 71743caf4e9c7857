"""What a report on one group says."""

import base64
import re
from dataclasses import replace

import numpy as np
import pytest

from bootreport.intervals.catalogue import METHODS
from bootreport.model.messages import Note
from bootreport.model.results import (
    Comparison,
    CoverageCheck,
    Decision,
    DesignSummary,
    Interval,
    PeerInterval,
    Summary,
)
from bootreport.model.samples import Group, Sample
from bootreport.statistics import STATISTICS

VALUES = np.random.default_rng(3).normal(10, 2, 40)


def drawings(page):
    return [base64.b64decode(img["src"].partition(",")[2]).decode() for img in page.all("img")]


def test_the_answer_and_its_evidence(make):
    page = make.html()
    for words in (
        "The average of “Lead” is 4.22 mg/kg.",
        "With 95% confidence, the true average is between 3.23 and 5.83 mg/kg.",
        "not about single values, which run from 0.85 mg/kg to 22.34 mg/kg",
        "Recommended method: BCa. It held the truth most often.",
        "Lognormal rejected (Shapiro-Wilk, p = 0.022)",
        "22.34 mg/kg (row 12), the estimate would be 3.90 mg/kg",
        "a gamma population",
        "simulation error up to 0.9 points",
        "The logarithms are not normal.",
        "57 read, 55 used",
        "No value: 2 rows (rows 4, 9)",
        "9,999 resamples, seed",
        "ab" * 32,
    ):
        assert words in page.text
    for row in (
        ["Lead", "55", "0.85", "1.51", "2.67", "4.40", "4.73", "22.34", "4.63"],
        [
            "Percentile",
            "3.13",
            "5.62",
            "2.49",
            "0.01 / 0.03",
            "91.0%",
            "7.0 / 2.0%",
            "3.14 to 5.60",
        ],
        ["BCa ✓", "3.23", "5.83", "2.59", "0.01 / 0.04", "94.0%", "4.0 / 2.0%", "not available"],
        ["Land †", "3.30", "5.50", "2.20", "", "", "", ""],
        ["Bias", "0.03 mg/kg"],
    ):
        assert row in page.rows
    assert sum("90th percentile" in drawing for drawing in drawings(page)) == 2
    assert all(image["alt"] for image in page.all("img"))


def test_the_brief_names_no_method_and_no_test(make):
    notes = (*make.result().notes, Note("method_dependent", "It would differ under BCa."))
    page = make.html(make.judged("A", "inconclusive", notes=notes))
    for word in ("BCa", "Percentile", "Land", "Shapiro", "ootstrap", "resample", "simulat"):
        assert word in page.text
        assert word not in page.brief
    assert "Treat it as a close call" in page.brief
    assert "2 of 57 rows (4%): no value" in page.brief


@pytest.mark.parametrize(("threshold", "shown"), [(7.0, True), (50.0, False)])
def test_a_caution_reaches_the_brief_only_if_it_could_change_the_verdict(make, threshold, shown):
    notes = (Note("small_sample", "Only a few."),)
    page = make.html(make.judged("A", "below", threshold, notes=notes))
    assert ("Only a few." in page.brief) == shown
    assert "Only a few." in page.text


def test_no_two_kinds_of_line_look_alike(make):
    drawing = [each for each in drawings(make.html()) if "90th percentile" in each][-1]
    lines = re.findall(r'<path d="([^"]*)"[^>]*stroke="#1d2630"', drawing)
    # Lines of one style share a path: the estimate, the percentile, and both limits.
    assert sorted(line.count("M") for line in lines) == [1, 1, 2]


def test_no_answer_from_scipy_is_not_a_disagreement(make):
    page = make.html()
    assert next(row for row in page.rows if row[0] == "BCa ✓")[-1] == "not available"
    assert "differ" not in page.text
    disagreeing = make.result(cross_check={"bca": PeerInterval(1.0, 2.0, False)})
    assert "For BCa, the two differ by more than Monte Carlo error." in make.html(disagreeing).text


@pytest.mark.parametrize(
    ("side", "interval", "words"),
    [
        ("upper", Interval(None, 5.5), "at most 5.50 mg/kg"),
        ("lower", Interval(3.4, None), "at least 3.40 mg/kg"),
    ],
)
def test_a_limit_that_was_not_asked_for_is_not_called_unbounded(make, side, interval, words):
    text = make.html(make.result(side=side, intervals={"bca": interval}, cross_check={})).text
    assert words in text
    assert "unbounded" not in text


def test_an_unbounded_limit_comes_with_its_reason(make):
    intervals = {"bca": Interval(3.0, 6.0), "bootstrap_t": Interval(3.1, None, reason="No spread.")}
    page = make.html(make.result(intervals=intervals, undefined_replicates=12))
    assert ["Bootstrap-t", "3.10", "unbounded"] in [row[:3] for row in page.rows]
    assert "Bootstrap-t: No spread." in page.text
    assert ["Undefined resamples", "12 of 9,999"] in page.rows


def test_every_method_has_a_row(make):
    page = make.html(
        make.result(intervals=dict.fromkeys(METHODS, Interval(3.0, 6.0)), cross_check={})
    )
    assert sum(row[1:3] == ["3.00", "6.00"] for row in page.rows) == len(METHODS)


@pytest.mark.parametrize("statistic", [*STATISTICS, "p99.5"])
def test_prose_holds_no_codes(make, statistic):
    pairs = {"paired_with": "before", "statistics": "slope"}
    assert "_" not in make.html(make.result(statistic=statistic), **pairs).text


@pytest.mark.parametrize(("statistic", "shown"), [("variance", "4.22 (mg/kg)²."), ("cv", "4.22.")])
def test_the_unit_is_that_of_the_statistic(make, statistic, shown):
    assert f"“Lead” is {shown}" in make.html(make.result(statistic=statistic)).text


@pytest.mark.parametrize("status", ["too_few", "constant", "unavailable"])
def test_a_result_without_an_interval_says_why(make, status):
    bare = {"intervals": {}, "recommended": None, "replicates": None, "estimate": None}
    text = make.html(make.result(status=status, notes=(Note(status, "Here is why."),), **bare)).text
    assert "No interval" in text
    assert text.count("Here is why.") == 1
    assert "None" not in text


def test_two_statistics_do_not_repeat_each_other(make):
    text = make.html(make.result(), make.result(statistic="median")).text
    for words in ("assumes a shape", "not about single values, which", "Skewness", "Q-Q plot"):
        assert text.count(words) == 1
    assert text.count("Bootstrap distribution") == 2


def test_a_skipped_coverage_check_says_why(make):
    result = make.result(coverage_check=CoverageCheck(skipped="The sample is large."))
    assert "No simulation. The sample is large." in make.html(result).text


def test_a_verdict_is_never_contradicted_by_rounding(make):
    decision = Decision(5.83, "The upper limit is under it.", 22.34, 9, 0, 3.234, 5.827)
    text = make.html(make.result(verdict="below", decision=decision)).text
    assert "between 3.23 and 5.827 mg/kg" in text
    assert "is below the threshold of 5.83 mg/kg" in text
    assert "9 of the 55 values are over the threshold" in text


@pytest.mark.parametrize(
    ("sample", "design", "keys", "words"),
    [
        (
            {"paired": VALUES[::-1]},
            DesignSummary(),
            {"paired_with": "before", "statistics": "slope"},
            ["The pairs."],
        ),
        (
            {},
            DesignSummary("block", block_length=7),
            {"block": 7},
            ["blocks of 7 consecutive", "The series in order."],
        ),
        (
            {"clusters": np.arange(40) // 5},
            DesignSummary("cluster", 8),
            {"cluster": "school"},
            ["8 clusters (school) were resampled whole", "values by cluster"],
        ),
        (
            {"strata": np.arange(40) // 20},
            DesignSummary("strata", strata=2),
            {"strata": "zone"},
            ["within each of 2 strata (zone)", "values by stratum"],
        ),
    ],
)
def test_a_design_is_named_and_drawn(make, sample, design, keys, words):
    text = make.html(make.result(Group(Sample(VALUES, **sample)), design=design), **keys).text
    assert all(each in text for each in words)


def test_a_comparison_gives_its_direction_and_both_sides(make):
    baseline = Summary(1, 2, 3, 4, 5, 6, 1.5, 5.5)
    result = make.result(
        Group(Sample(VALUES), baseline=Sample(VALUES / 2)),
        labels={"arm": "treated"},
        comparison=Comparison("difference", "control", 40, baseline, 4.0, 8.218),
    )
    text = make.html(result).text
    assert "8.22 mg/kg for “treated” (55 values) and 4.00 mg/kg for “control” (40 values)" in text
    assert "The difference is +4.22 mg/kg" in text
    assert "The groups side by side." in text


def test_non_detects_are_shown_as_such(make):
    result = make.result(
        Group(Sample(VALUES, detected=VALUES > 8)), nondetects=6, censored_means={"ros": 4.1}
    )
    page = make.html(replace(result, summary=replace(result.summary, below_limit=("min",))))
    assert any(row[:3] == ["Lead", "55", "<0.85"] for row in page.rows)
    for words in (
        "Kaplan-Meier",
        "Pale bars",
        "Open dots",
        "Mean by robust ROS 4.10 mg/kg",
    ):
        assert words in page.text


def test_users_text_stays_text(make):
    text = '<i onclick="x">$5 & {{ 7*7 }}</i>'
    result = make.result(unit=text, labels={text: text})
    options = {"title": text, "label": text, "introduction": text + "\x1b\x00"}
    page = make.html(result, **options)
    assert not page.all("i")
    assert page.text.count(text) > 5
    assert "\x1b" not in page.text
    assert text in " ".join(make.pdf(result, **options).pages[0].extract_text().split())


def test_many_statistics_share_one_table_that_hides_no_exceedance(make):
    decision = Decision(5.0, "Too few.", 22.34, 9, 0)
    results = [
        make.result(statistic=name, verdict="too_few", decision=decision)
        for name in ("mean", "median", "p90", "p95")
    ]
    page = make.html(*results)
    assert ["Median", "55", "4.22", "3.23 to 5.83", "5", "22.34", "9", "Too few"] in page.rows
    assert page.text.count("9 of the 55 values are over") == 1
    assert page.text.index("9 of the 55") < page.text.index("The data Summary")


def test_a_verdict_that_rests_on_the_other_limit_shows_it(make):
    decision = Decision(3.0, "The lower limit is over it.", 22.34, 20, 0, 3.4, 5.5)
    result = make.result(
        side="upper", intervals={"bca": Interval(None, 5.5)}, verdict="above", decision=decision
    )
    brief = make.html(result).brief
    assert "the true average is at least 3.40 mg/kg." in brief
    assert "3.40 mg/kg 95% lower limit 5.50 mg/kg 95% upper limit" in brief


def test_small_limits_and_their_errors_share_a_power_of_ten(make):
    intervals = {"bca": Interval(1.07e-7, 4.29e-7, 1.2e-9, 0.0)}
    page = make.html(make.result(estimate=1.79e-7, standard_error=5e-8, intervals=intervals))
    row = next(row for row in page.rows if row[0] == "BCa ✓")
    assert (row[1], row[4]) == ("1.07 × 10⁻⁷", "0.01 × 10⁻⁷ / 0")


def test_the_second_column_of_pairs_is_summarised_on_its_own_scale(make):
    second = Summary(0.00011, 0.00022, 0.00033, 0.00034, 0.00044, 0.00055, 0.0001, 0.0005)
    result = make.result(statistic="correlation", paired_summary=second)
    page = make.html(result, paired_with="zinc", statistics="correlation")
    (row,) = (row for row in page.rows if row[0] == "zinc")
    assert [float(cell) for cell in row[1:5]] == [55, 0.00011, 0.00022, 0.00033]


def test_a_design_says_whether_the_sides_share_their_clusters(make):
    sides = Comparison("difference", "control", 55, make.result().summary, 4.0, 8.2)
    for shared, words in ((True, "both sides together"), (False, "each side on its own")):
        design = DesignSummary("cluster", clusters=12, shared=shared)
        group = Group(Sample(VALUES), baseline=Sample(VALUES))
        result = make.result(group, labels={"arm": "treated"}, comparison=sides, design=design)
        assert words in make.html(result, cluster="plot").text


def test_a_series_is_drawn_with_the_threshold_of_each_statistic(make):
    table = {"year": np.arange(30), "x": np.random.default_rng(0).normal(10, 1, 30)}
    keys = {"statistics": ["mean", "p90"], "threshold": {"mean": 11, "p90": 13}}
    page = make.told(table, column="x", time="year", **keys)
    assert "Threshold 11, Threshold 13 (dashed)" in drawings(page)[0]
